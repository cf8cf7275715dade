//! A tree's parameters: the ports of its `<SubTree>` model.

use itertools::Itertools;
use storm_world::{Problem, Scalar, Unit, ValueType};

use crate::xml::{Attribute, Element};

/// The role in which a smart event claims an argument while it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastRole {
    Actor,
    Prop,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub doc: String,
    pub type_name: String,
    /// None accepts any value.
    pub value_type: Option<ValueType>,
    pub cast_role: Option<CastRole>,
    pub is_output: bool,
    pub(crate) default: Option<Attribute>,
}

impl Parameter {
    pub fn default_text(&self) -> Option<&str> {
        self.default.as_ref().map(|default| default.value.as_str())
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.is_output
    }

    /// Returns None for an element that is not a port, or is a port that an editor added for itself.
    pub(crate) fn read(port: &Element) -> Option<Result<Self, Problem>> {
        let name = port.value("name").filter(|name| port.tag.ends_with("_port") && !name.starts_with('_'))?;
        let typed = port.attribute("type").map_or(Ok((None, None)), |given| {
            type_named(given.value.trim()).map_err(|problem| given.locate(problem))
        });
        Some(typed.map(|(value_type, cast_role)| Self {
            name: name.to_owned(),
            doc: port.text.split_whitespace().join(" "),
            type_name: port.value("type").unwrap_or_default().trim().to_owned(),
            value_type,
            cast_role,
            is_output: port.tag == "output_port",
            default: port.attribute("default").cloned(),
        }))
    }
}

/// Parses a port's type. An unknown type accepts any value, since it may be any C++ type.
fn type_named(name: &str) -> Result<(Option<ValueType>, Option<CastRole>), Problem> {
    const STORM_TYPES: [&str; 9] =
        ["actor", "actors", "prop", "props", "object", "objects", "position", "number", "integer"];
    let item = name.strip_suffix("[]").or_else(|| name.strip_prefix("std::vector<")?.strip_suffix('>'));
    if let Some(item) = item {
        let (value_type, cast_role) =
            if item.contains(['[', '<']) { (None, None) } else { type_named(item.trim())? };
        return Ok((value_type.map(|item_type| item_type.listed(true)), cast_role));
    }
    let cast_role = match name {
        "actor" | "actors" => Some(CastRole::Actor),
        "prop" | "props" => Some(CastRole::Prop),
        _ => None,
    };
    let value_type = match name {
        "actor" | "prop" | "object" => Some(ValueType::OBJECT),
        "actors" | "props" | "objects" => Some(ValueType::OBJECTS),
        "bool" | "flag" => Some(ValueType::FLAG),
        "int" | "integer" | "unsigned" | "unsigned int" | "long" | "size_t" => Some(ValueType::INTEGER),
        "double" | "float" | "number" => Some(ValueType::NUMBER),
        "text" | "string" => Some(ValueType::TEXT),
        "position" => Some(ValueType::POSITION),
        "" => None,
        _ => Unit::parse(name).ok().map(|unit| ValueType { unit, ..ValueType::NUMBER }),
    };
    let may_be_typo =
        name.len() > 3 && name.chars().all(|next| next.is_ascii_lowercase()) && name != "vector";
    let problem = Problem::unknown("type", name, STORM_TYPES);
    match value_type.is_none() && may_be_typo && problem.is_misspelling() {
        true => Err(problem),
        false => Ok((value_type, cast_role)),
    }
}

/// A type's name in a palette.
pub(crate) fn type_name(value_type: &ValueType) -> String {
    let item = match value_type.scalar {
        Scalar::Flag => "bool".to_owned(),
        Scalar::Integer => "int".to_owned(),
        Scalar::Text => "string".to_owned(),
        Scalar::Object => "object".to_owned(),
        Scalar::Vector => "position".to_owned(),
        Scalar::Number => {
            Some(value_type.unit.symbol()).filter(|unit| !unit.is_empty()).unwrap_or("double".to_owned())
        }
    };
    if value_type.is_list { item + "[]" } else { item }
}
