//! Reads the declaration of a field.
use storm_world::Scalar;
use storm_world::declarations::Field;

use super::expression;
use crate::Diagnostic;
use crate::quantity::{self, expression_text};
use crate::schema::Table;
use crate::tree::{Item, Log, Text, Toml};

const SCALARS: [(&str, Scalar); 6] = [
    ("flag", Scalar::Flag),
    ("number", Scalar::Number),
    ("integer", Scalar::Integer),
    ("text", Scalar::Text),
    ("object", Scalar::Object),
    ("vector", Scalar::Vector),
];

/// A field is written as its default value, or as a table with more keys.
pub(super) fn field(name: &Text, item: &Item, keys: &Table, log: &mut Log) -> Option<Field> {
    let default = log.alone_or_at(item, "default", keys);
    let stated = log.choice(item, "type", "type of field", &SCALARS);
    let sample =
        default.or(item.get("min")).or(item.get("choices")).and_then(|sample| sample.items().first());
    let (scalar, unit) = match sample.filter(|_| !matches!(stated, Some(Scalar::Text | Scalar::Object))) {
        Some(sample) => log.ok_or_record(infer(sample))?,
        None => (Scalar::Number, String::new()),
    };
    let mut field =
        Field::new(&name.value, stated.unwrap_or(scalar), &log.string(item, "unit").unwrap_or(unit));
    let has_items = default.is_some_and(|default| matches!(default.value, Toml::List(_)));
    field.is_list = log.read(item, "list", Item::flag).unwrap_or(has_items && field.scalar != Scalar::Vector);
    field.default =
        default.and_then(|default| log.ok_or_record(literal(default, field.scalar))).unwrap_or_default();
    field.doc = log.string(item, "doc").unwrap_or_default();
    field.hidden = log.read(item, "hidden", Item::flag).unwrap_or(false);
    field.choices = log.strings(item, "choices");
    field.formerly = log.strings(item, "formerly");
    field.minimum = expression(item, "min", log).unwrap_or_default();
    field.maximum = expression(item, "max", log).unwrap_or_default();
    Some(field)
}

/// Infers a field's type and unit from a sample value. A text that starts like a number is a quantity.
fn infer(sample: &Item) -> Result<(Scalar, String), Diagnostic> {
    let is_numeric = |text: &str| {
        text.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
    };
    match &sample.value {
        Toml::Flag(_) => Ok((Scalar::Flag, String::new())),
        Toml::Text(text) if !is_numeric(text) => Ok((Scalar::Text, String::new())),
        _ => {
            let (_, value_type) = quantity::evaluate(&expression_text(sample)?, None).map_err(|error| {
                let as_text = "if it is a text, write `{ type = \"text\", default = … }`";
                let help =
                    error.help.as_ref().map_or(as_text.to_owned(), |help| format!("{help} Or, {as_text}"));
                error.help(help)
            })?;
            Ok((Scalar::Number, value_type.unit.symbol()))
        }
    }
}

fn literal(item: &Item, scalar: Scalar) -> Result<String, Diagnostic> {
    match (&item.value, scalar) {
        (Toml::List(_), _) => Ok(format!("[{}]", item.read_items(|item| literal(item, scalar))?.join(", "))),
        (_, Scalar::Text) => Ok(format!("'{}'", item.text()?.value.replace('\'', "\\'"))),
        _ => Ok(expression_text(item)?.value),
    }
}
