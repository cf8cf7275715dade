//! What the panels show, already in words.

use serde::{Deserialize, Serialize};

use crate::ThingId;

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
    /// For a number, which can be plotted.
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
    /// How its title starts. Items with one verb follow one another.
    pub verb: String,
    pub title: String,
    /// Those that it names besides the menu's own thing.
    pub others: Vec<ThingId>,
    /// What would happen, or why it cannot.
    pub words: String,
    /// The script line that does it. None if it would be refused.
    pub line: Option<String>,
    /// The actor must first stop what they are doing.
    pub interrupts: bool,
    pub parameters: Vec<Parameter>,
}

impl MenuItem {
    /// Ends all that the actor has asked for.
    pub fn stop(title: &str, words: String) -> Self {
        Self {
            verb: title.to_owned(),
            title: title.to_owned(),
            others: Vec::new(),
            words,
            line: Some(String::new()),
            interrupts: true,
            parameters: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub label: String,
    /// What it is unless something is typed.
    pub usual: String,
    /// It is added to a bare number.
    pub unit: String,
    /// What is typed is the value itself, and not an expression.
    pub is_text: bool,
}

/// A line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub tick: u64,
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Heading,
    Action,
    Notice,
    Answer,
    Success,
    Trouble,
}
