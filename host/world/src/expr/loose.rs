//! Values whose types are known only as they are used, as those of a tree's blackboard are.

use glam::DVec3;

use super::{Syntax, constant};
use crate::{ObjectId, Scalar, Value, ValueType, World, format_number};

/// The items of `a;b;c`, or of `[a, b, c]`.
pub fn list_items(text: &str) -> impl Iterator<Item = &str> {
    let inner: Option<&str> = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let separator: char = if inner.is_some() { ',' } else { ';' };
    inner.unwrap_or(text).split(separator).map(str::trim).filter(|item| !item.is_empty())
}

/// Plain numbers and quantities, in SI units.
pub(super) fn number_in(text: &str) -> Option<f64> {
    let quantity = || constant(&Syntax::parse(text).ok()?, None).ok().filter(|(_, own)| own.is_numeric());
    let plain: Option<f64> = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    plain.or_else(|| Some(quantity()?.0.as_number())).map(|number| number + 0.0)
}

pub fn flag_in(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" => Some(true),
        "false" => Some(false),
        other => number_in(other).map(|number| number != 0.0),
    }
}

impl World {
    /// A value as another type, where it has an obvious meaning in that.
    pub fn convert(&self, value: &Value, wanted: &ValueType) -> Option<Value> {
        if wanted.admits(value) {
            return Some(value.clone());
        }
        if wanted.is_list {
            let each: ValueType = wanted.clone().listed(false);
            let items: Vec<Value> = match value {
                Value::Text(text) => list_items(text).map(Value::text).collect(),
                other => other.items().to_vec(),
            };
            return items
                .iter()
                .map(|item| self.convert(item, &each))
                .collect::<Option<Vec<Value>>>()
                .map(Value::list);
        }
        let converted: Value = match (wanted.scalar, value) {
            (Scalar::Flag, Value::Text(text)) => Value::Flag(flag_in(text).unwrap_or(!text.is_empty())),
            (Scalar::Flag, other) => Value::Flag(other.is_true()),
            (Scalar::Text, other) => Value::text(spell(other, Some(self))),
            (Scalar::Number | Scalar::Integer, Value::Flag(_)) => Value::Number(value.as_number()),
            (Scalar::Number | Scalar::Integer, Value::Text(text)) => Value::Number(number_in(text)?),
            (Scalar::Object, Value::Text(name)) => Value::object(self.content.find(name.trim())?),
            (Scalar::Vector, Value::Object(object)) => Value::vector(self.pose((*object)?)?.position),
            (Scalar::Vector, Value::Text(text)) => vector(list_items(text).map(number_in))?,
            (Scalar::Vector, Value::List(items)) => {
                vector(items.iter().map(|item| matches!(item, Value::Number(_)).then(|| item.as_number())))?
            }
            _ => return None,
        };
        wanted.admits(&converted).then_some(converted)
    }

    /// With no unit, as `..` joins it.
    pub fn spell(&self, value: &Value) -> String {
        spell(value, Some(self))
    }
}

fn vector(numbers: impl Iterator<Item = Option<f64>>) -> Option<Value> {
    let numbers: [f64; 3] = numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?;
    Some(Value::vector(DVec3::from_array(numbers)))
}

pub(super) fn spell(value: &Value, world: Option<&World>) -> String {
    let name = |object: ObjectId| world.map(|world| world.name(object));
    match value {
        Value::Text(text) => text.to_string(),
        Value::Flag(flag) => flag.to_string(),
        Value::Number(number) => format_number(*number),
        Value::Object(object) => object.and_then(name).unwrap_or_else(|| "none".to_owned()),
        Value::Vector(vector) => vector.to_array().map(format_number).join(", "),
        Value::List(items) => items.iter().map(|item| spell(item, world)).collect::<Vec<String>>().join(", "),
    }
}

/// The type in which an operator takes two values, neither of which had one beforehand.
pub(super) fn common_type(operator: &str, left: &Value, right: &Value) -> Option<ValueType> {
    let either = |is: fn(&Value) -> bool| is(left) || is(right);
    match operator {
        "-" => Some(ValueType::NUMBER),
        _ if either(|value| matches!(value, Value::Number(_))) => Some(ValueType::NUMBER),
        _ if either(|value| matches!(value, Value::Flag(_))) => Some(ValueType::FLAG),
        _ if either(|value| matches!(value, Value::Text(_))) => Some(ValueType::TEXT),
        _ => None,
    }
}
