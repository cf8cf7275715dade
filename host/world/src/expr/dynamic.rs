//! Dynamically typed values, such as the entries of a tree's blackboard, which are converted when they are
//! used.

use glam::DVec3;
use itertools::Itertools;

use super::{Syntax, constant};
use crate::{ObjectId, Scalar, Value, ValueType, World, format_number};

/// The items of `a;b;c`, or of `[a, b, c]`.
pub fn list_items(text: &str) -> impl Iterator<Item = &str> {
    let inner = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let separator = if inner.is_some() { ',' } else { ';' };
    inner.unwrap_or(text).split(separator).map(str::trim).filter(|item| !item.is_empty())
}

/// Parses a plain number or a quantity, and returns it in SI units.
pub(super) fn number_in(text: &str) -> Option<f64> {
    let quantity =
        || constant(&Syntax::parse(text).ok()?, None).ok().filter(|(_, value_type)| value_type.is_numeric());
    let plain: Option<f64> = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    plain.or_else(|| Some(quantity()?.0.as_number())).map(|number| number + 0.0)
}

pub(super) fn is_numeral(text: &str) -> bool {
    matches!(text, "true" | "false") || number_in(text).is_some()
}

/// Equality within the tolerance that BehaviorTree.CPP uses.
pub(super) fn are_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= f64::from(f32::EPSILON)
}

/// Turns the text `true` or `false` into a flag when `other` is a number or a flag.
pub(super) fn truth_as_flag(value: &Value, other: &Value) -> Value {
    match (value.as_text(), other) {
        (text @ ("true" | "false"), Value::Number(_) | Value::Flag(_)) => Value::Flag(text == "true"),
        _ => value.clone(),
    }
}

/// Six decimals, as BehaviorTree.CPP writes, with no trailing zeros.
fn numeral(number: f64) -> String {
    if number.abs() < 1e-4 {
        return format_number(number);
    }
    format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn flag_in(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" => Some(true),
        "false" => Some(false),
        other => number_in(other).map(|number| number != 0.0),
    }
}

impl World {
    /// Converts a value to another type, if it has an obvious meaning in that type.
    pub fn convert(&self, value: &Value, wanted: &ValueType) -> Option<Value> {
        if wanted.admits(value) {
            return Some(value.clone());
        }
        if wanted.is_list {
            let each = wanted.clone().listed(false);
            let items = match value {
                Value::Text(text) => list_items(text).map(Value::text).collect(),
                other => other.items().to_vec(),
            };
            let converted: Option<Vec<_>> = items.iter().map(|item| self.convert(item, &each)).collect();
            return converted.map(Value::list);
        }
        let converted = match (wanted.scalar, value) {
            (Scalar::Flag, Value::Text(text)) => Value::Flag(flag_in(text).unwrap_or(!text.is_empty())),
            (Scalar::Flag, other) => Value::Flag(other.is_true()),
            (Scalar::Text, Value::Number(number)) => Value::text(numeral(*number)),
            (Scalar::Text, other) => Value::text(format_value(other, Some(self))),
            (Scalar::Number | Scalar::Integer, Value::Flag(_)) => Value::Number(value.as_number()),
            (Scalar::Number | Scalar::Integer, Value::Text(text)) => {
                Value::Number(number_in(text).or_else(|| text.parse::<bool>().ok().map(f64::from))?)
            }
            (Scalar::Object, Value::Text(name)) => Value::object(self.content.find(name.trim())?),
            (Scalar::Object, Value::Number(number)) => Value::object(self.content.find(&numeral(*number))?),
            (Scalar::Vector, Value::Object(object)) => Value::vector(self.pose((*object)?)?.position),
            (Scalar::Vector, Value::Text(text)) => vector(list_items(text).map(number_in))?,
            (Scalar::Vector, Value::List(items)) => {
                vector(items.iter().map(|item| matches!(item, Value::Number(_)).then(|| item.as_number())))?
            }
            _ => return None,
        };
        wanted.admits(&converted).then_some(converted)
    }

    /// Whether a `Switch` node treats two values as equal, either as texts or as numbers. Two texts are not
    /// parsed as quantities, so `5m` is not `5`.
    pub fn is_same_case(&self, one: &Value, other: &Value) -> bool {
        let are_texts = matches!((one, other), (Value::Text(_), Value::Text(_)));
        let number = |value: &Value| match value {
            Value::Text(text) if are_texts => text.parse().ok(),
            Value::Text(text) => number_in(text),
            Value::Number(_) | Value::Flag(_) => Some(value.as_number()),
            _ => None,
        };
        self.convert(one, &ValueType::TEXT) == self.convert(other, &ValueType::TEXT)
            || number(one).zip(number(other)).is_some_and(|(one, other)| are_close(one, other))
    }

    /// Formats a value with no unit, as the `..` operator does.
    pub fn format_value(&self, value: &Value) -> String {
        format_value(value, Some(self))
    }
}

fn vector(numbers: impl Iterator<Item = Option<f64>>) -> Option<Value> {
    let numbers: [f64; 3] = numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?;
    Some(Value::vector(DVec3::from_array(numbers)))
}

pub(super) fn format_value(value: &Value, world: Option<&World>) -> String {
    let name = |object: ObjectId| world.map(|world| world.name(object));
    match value {
        Value::Text(text) => text.to_string(),
        Value::Flag(flag) => flag.to_string(),
        Value::Number(number) => format_number(*number),
        Value::Object(object) => object.and_then(name).unwrap_or_else(|| "none".to_owned()),
        Value::Vector(vector) => vector.to_array().map(format_number).join(", "),
        Value::List(items) => items.iter().map(|item| format_value(item, world)).join(", "),
    }
}

/// The type that a tree's operator converts both operands to.
pub(super) fn common_type(operator: &str, left: &Value, right: &Value) -> Option<ValueType> {
    let either = |is: fn(&Value) -> bool| is(left) || is(right);
    let both = |is: fn(&Value) -> bool| is(left) && is(right);
    let is_countable =
        |value: &Value| matches!(value, Value::Flag(_)) || number_in(value.as_text()).is_some();
    match operator {
        "&" | "|" | "^" if both(|value| matches!(value, Value::Flag(_))) => Some(ValueType::FLAG),
        "-" | "&" | "|" | "^" => Some(ValueType::NUMBER),
        _ if either(|value| matches!(value, Value::Number(_))) => Some(ValueType::NUMBER),
        _ if either(|value| matches!(value, Value::Flag(_))) => {
            Some(if operator == "+" || both(is_countable) { ValueType::NUMBER } else { ValueType::FLAG })
        }
        _ if either(|value| matches!(value, Value::Text(_))) => Some(ValueType::TEXT),
        _ => None,
    }
}
