//! Reads TOML values as field values, lengths and angles.

use glam::DVec3;
use storm_world::limits::EXTENT;
use storm_world::{Dimension, Pose, Scalar, Syntax, Value, ValueType, constant};

use crate::Diagnostic;
use crate::tree::{Item, Log, Text, Toml};

/// A value as the text of an expression.
pub(crate) fn expression_text(item: &Item) -> Result<Text, Diagnostic> {
    let value = match &item.value {
        Toml::Flag(flag) => flag.to_string(),
        Toml::Number(number) if number.is_finite() => number.to_string(),
        Toml::Text(text) => text.clone(),
        _ => return Err(item.expected("a finite number, or a quantity in quotes")),
    };
    Ok(Text { value, origin: item.origin.clone() })
}

pub(crate) fn find_text(item: &Item, wanted: &str) -> Option<Text> {
    match &item.value {
        Toml::List(items) => items.iter().find_map(|item| find_text(item, wanted)),
        Toml::Table(entries) => {
            entries.iter().filter(|(key, _)| key.value != "doc").find_map(|(_, item)| find_text(item, wanted))
        }
        _ => expression_text(item).ok().filter(|text| text.value == wanted),
    }
}

/// Evaluates an expression that names nothing.
pub(crate) fn evaluate(text: &Text, expected: Option<&ValueType>) -> Result<(Value, ValueType), Diagnostic> {
    text.locate(Syntax::parse(&text.value).and_then(|syntax| constant(&syntax, expected)))
}

pub(crate) fn quantity(item: &Item, expected: &ValueType) -> Result<Value, Diagnostic> {
    let text = expression_text(item)?;
    evaluate(&text, Some(expected)).map(|(value, _)| value).map_err(|error| match item.value {
        // The number lacks its unit, and TOML needs quotes around a number that has one.
        Toml::Number(number) if expected.is_numeric() && expected.unit.dimension != Dimension::NONE => {
            error.help(format!("for example `\"{number} {}\"`", expected.unit.symbol()))
        }
        _ => error,
    })
}

/// Reads a value of any type but an object, since objects can be resolved only once the scenario is complete.
pub(crate) fn value(item: &Item, expected: &ValueType) -> Result<Value, Diagnostic> {
    if expected.is_list {
        let each = expected.clone().listed(false);
        return item.read_items(|item| value(item, &each)).map(Value::list);
    }
    match expected.scalar {
        Scalar::Flag => item.flag().map(Value::Flag),
        Scalar::Text | Scalar::Object => item.text().map(|text| Value::text(text.value)),
        Scalar::Number | Scalar::Integer => quantity(item, expected),
        Scalar::Vector if expected.unit.dimension == Dimension::LENGTH => {
            read_vector(item, metres).map(Value::vector)
        }
        Scalar::Vector => {
            let each = ValueType { scalar: Scalar::Number, ..expected.clone() };
            read_vector(item, |item| Ok(quantity(item, &each)?.as_number())).map(Value::vector)
        }
    }
}

pub(crate) fn read_vector(
    item: &Item,
    read: impl Fn(&Item) -> Result<f64, Diagnostic>,
) -> Result<DVec3, Diagnostic> {
    match item.items() {
        [x, y, z] => Ok(DVec3::new(read(x)?, read(y)?, read(z)?)),
        items => Err(item.error(format!("expected three values, for X, Y and Z, found {}", items.len()))),
    }
}

/// Reads a quantity that must lie within the world's extent. A bare number is in SI units.
fn bounded(item: &Item, dimension: Dimension) -> Result<f64, Diagnostic> {
    let number = match item.value {
        Toml::Number(number) => number,
        _ => quantity(item, &ValueType::quantity(dimension))?.as_number(),
    };
    let is_within = number.abs() <= EXTENT;
    is_within.then_some(number).ok_or_else(|| item.error(format!("this must be a number within ±{EXTENT}")))
}

pub(crate) fn metres(item: &Item) -> Result<f64, Diagnostic> {
    bounded(item, Dimension::LENGTH)
}

pub(crate) fn ticks(item: &Item) -> Result<u64, Diagnostic> {
    match quantity(item, &ValueType::quantity(Dimension::TIME))?.as_number() {
        seconds if (0.0..=1e9).contains(&seconds) => Ok(storm_world::ticks_in(seconds)),
        _ => Err(item.error("a time must be between nothing and thirty years")),
    }
}

pub(crate) fn position(item: &Item) -> Result<DVec3, Diagnostic> {
    read_vector(item, metres)
}

pub(crate) fn size(item: &Item) -> Result<DVec3, Diagnostic> {
    let size = position(item)?;
    if size.min_element() >= 0.0 { Ok(size) } else { Err(item.error("a size cannot be negative")) }
}

/// Reads degrees about Y, or about each of X, Y and Z, and returns radians.
pub(crate) fn turn(item: &Item) -> Result<DVec3, Diagnostic> {
    // A bare number is parsed as a quantity, so that `90` and `"90 deg"` give the same bits.
    let radians = |item: &Item| match item.value {
        Toml::Number(degrees) if degrees.is_finite() => {
            bounded(&Item { value: Toml::Text(format!("{degrees} deg")), ..item.clone() }, Dimension::ANGLE)
        }
        _ => bounded(item, Dimension::ANGLE),
    };
    match item.value {
        Toml::List(_) => read_vector(item, radians),
        _ => Ok(DVec3::Y * radians(item)?),
    }
}

/// Reads a pose from a table's `at` and `turn`.
pub(crate) fn pose(table: &Item, log: &mut Log) -> Pose {
    let at = log.read(table, "at", position).unwrap_or_default();
    Pose::turned(at, log.read(table, "turn", turn).unwrap_or_default())
}

#[cfg(test)]
mod tests;
