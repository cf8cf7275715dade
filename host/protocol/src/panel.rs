//! What the viewer's panels show. All text is already localized.

use serde::{Deserialize, Serialize};

use crate::ThingId;

/// The details of one thing: its fields and its relations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub thing: ThingId,
    pub type_name: Option<String>,
    pub position: String,
    pub sections: Vec<Section>,
    pub relations: Vec<String>,
}

/// The fields of one capacity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section {
    pub capacity: String,
    pub is_suspended: bool,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub name: String,
    pub label: String,
    pub words: String,
    /// Set only for a number, which can be plotted.
    pub unit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldName {
    pub thing: ThingId,
    /// A position in [`Sheet::sections`].
    pub section: usize,
    pub field: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resource {
    pub thing: ThingId,
    pub label: String,
    /// `free`, `busy` or `holding`.
    pub state: String,
    pub held: Option<ThingId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relation {
    pub words: String,
    pub participants: Vec<ThingId>,
}

/// What an actor can and cannot do with a thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    pub thing: ThingId,
    pub items: Vec<MenuItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MenuItem {
    /// The start of the title. Items with the same verb are adjacent.
    pub verb: String,
    pub title: String,
    /// The item's targets, other than the menu's own thing.
    pub others: Vec<ThingId>,
    /// What would happen, or why the request would be refused.
    pub words: String,
    /// The script line that makes the request. None if the request would be refused.
    pub line: Option<String>,
    /// The actor must first stop what they are doing.
    pub interrupts: bool,
    pub parameters: Vec<Parameter>,
    /// The item is possible, but is not among the few that a technician is shown first.
    #[serde(default)]
    pub is_folded: bool,
}

impl MenuItem {
    /// The item that cancels all of the actor's requests.
    pub fn stop(title: &str, words: String) -> Self {
        Self {
            verb: title.to_owned(),
            title: title.to_owned(),
            others: Vec::new(),
            words,
            line: Some(String::new()),
            interrupts: true,
            parameters: Vec::new(),
            is_folded: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub label: String,
    /// The value that is used if nothing is typed.
    pub usual: String,
    /// The unit that is appended to a bare number.
    pub unit: String,
    /// What is typed is the value itself, and not an expression.
    pub is_text: bool,
    /// The ends of a dial for the value, in `unit`. They give no answer away.
    #[serde(default)]
    pub range: Option<[f64; 2]>,
    /// The item cannot be chosen until this has a value.
    #[serde(default)]
    pub is_required: bool,
}

/// A line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub tick: u64,
    pub tone: Tone,
    pub text: String,
}

/// The category of a log entry, which decides its style.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Heading,
    Action,
    Notice,
    Answer,
    Success,
    Trouble,
}
