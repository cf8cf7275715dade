//! Reads the declaration of a field.
use storm_world::declarations::Field;
use storm_world::{Scalar, Syntax, constant};

use super::expression;
use crate::Diagnostic;
use crate::quantity::{self, expression_text};
use crate::schema::Table;
use crate::tree::{Item, Log, Text, Toml, named};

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
    let is_table = item.table().is_ok();
    if is_table {
        log.check_keys(item, keys);
    }
    let default = if is_table { item.get("default") } else { Some(item) };
    let stated = log.read(item, "type", |item| named("type of field", &item.text()?, &SCALARS));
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
    field.choices = log.texts(item, "choices").into_iter().map(|text| text.value).collect();
    field.formerly = log.texts(item, "formerly").into_iter().map(|text| text.value).collect();
    (field.minimum, field.maximum) =
        (expression(item, "min", log).unwrap_or_default(), expression(item, "max", log).unwrap_or_default());
    Some(field)
}

/// Infers a field's type and unit from a sample value. A text that starts like a number is a quantity.
fn infer(sample: &Item) -> Result<(Scalar, String), Diagnostic> {
    match &sample.value {
        Toml::Flag(_) => Ok((Scalar::Flag, String::new())),
        Toml::Text(text)
            if !text
                .trim_start_matches(['-', '+', '.'])
                .starts_with(|first: char| first.is_ascii_digit()) =>
        {
            Ok((Scalar::Text, String::new()))
        }
        _ => {
            let text = quantity::expression_text(sample)?;
            let (_, value_type) =
                Syntax::parse(&text.value).and_then(|syntax| constant(&syntax, None)).map_err(|problem| {
                    let as_text = "if it is a text, write `{ type = \"text\", default = … }`";
                    let help = problem
                        .help
                        .as_ref()
                        .map_or(as_text.to_owned(), |help| format!("{help} Or, {as_text}"));
                    text.report(problem.help(help))
                })?;
            Ok((Scalar::Number, value_type.unit.symbol()))
        }
    }
}

fn literal(item: &Item, scalar: Scalar) -> Result<String, Diagnostic> {
    match (&item.value, scalar) {
        (Toml::List(items), _) => Ok(format!(
            "[{}]",
            items.iter().map(|item| literal(item, scalar)).collect::<Result<Vec<String>, _>>()?.join(", ")
        )),
        (_, Scalar::Text) => Ok(format!("'{}'", item.text()?.value.replace('\'', "\\'"))),
        _ => Ok(expression_text(item)?.value),
    }
}
