//! What a plugin or a TOML file declares, before names are resolved. `wit/storm.wit` documents each item.

use serde::{Deserialize, Serialize};

use crate::{Problem, Scalar};

/// What a tree node's field is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flow {
    Memory,
    /// An input port that the tree must set.
    Required,
    Input,
    Output,
    InOut,
    /// How many children the node has.
    Children,
    /// The index of the child that the node last asked for.
    Child,
}

impl Flow {
    pub fn is_port(self) -> bool {
        !matches!(self, Self::Memory | Self::Children | Self::Child)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Action,
    Condition,
    Decorator,
    Control,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub scalar: Scalar,
    pub is_list: bool,
    pub unit: String,
    pub default: String,
    pub minimum: String,
    pub maximum: String,
    pub choices: Vec<String>,
    pub hidden: bool,
    pub detail: bool,
    pub constant: bool,
    pub since: u32,
    pub formerly: Vec<String>,
    /// Only meaningful for a tree node's fields.
    pub flow: Result<Flow, Problem>,
}

impl Field {
    pub fn new(name: &str, scalar: Scalar, unit: &str) -> Self {
        Self {
            name: name.to_owned(),
            doc: String::new(),
            scalar,
            is_list: false,
            unit: unit.to_owned(),
            default: String::new(),
            minimum: String::new(),
            maximum: String::new(),
            choices: Vec::new(),
            hidden: false,
            detail: false,
            constant: false,
            since: 0,
            formerly: Vec::new(),
            flow: Ok(Flow::Memory),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    pub owner: String,
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Field>,
    pub optional: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interface {
    pub name: String,
    pub major: u32,
    pub doc: String,
    pub fields: Vec<Field>,
    pub commands: Vec<Signature>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wording {
    pub code: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Condition {
    pub expression: String,
    pub otherwise: Wording,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    #[default]
    Shared,
    Exclusive,
    Takeover,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Source {
    #[default]
    Named,
    Actor,
    Resource(String),
    Held(String),
    RelationOf(String),
    Expression(String),
    PartsOf(String),
    Members,
    Links,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    pub needs: String,
    pub source: Source,
    pub access: Access,
    pub optional: bool,
    pub is_list: bool,
    pub lacking: Option<Wording>,
    pub occupied: Option<Wording>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub default: Option<String>,
    pub minimum: Option<String>,
    pub maximum: Option<String>,
    pub drives: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verb {
    pub name: String,
    pub doc: String,
    pub targets: Vec<String>,
    pub reach: Option<(String, String)>,
    pub parameters: Vec<Parameter>,
    pub sets: Vec<(String, String)>,
    pub conditions: Vec<Condition>,
    pub changes: Vec<String>,
    pub checked: bool,
    pub approaches: bool,
    pub unlisted: bool,
    pub exact_when: Option<String>,
    pub zeroes: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    Keep,
    Socket,
    Top,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub carried: String,
    pub carrier: String,
    pub placement: Placement,
    pub rigid: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Formation {
    #[default]
    Started,
    Composite,
    Humanoid,
    Spans(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Relation {
    pub formation: Formation,
    pub roles: Vec<Role>,
    pub phrase: String,
    pub symmetric: bool,
    pub attachment: Option<Attachment>,
    pub lends: bool,
    /// It only sets a tool up, so it is no work on the equipment.
    pub handling: bool,
    pub requires: Vec<Condition>,
    pub lasts_while: Vec<Condition>,
    pub verbs: Vec<Verb>,
    /// Only TOML declares this: what a relation with no code does.
    pub recipe: Option<Recipe>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    pub duration: String,
    pub effects: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guard {
    pub verb: String,
    pub role: Option<String>,
    /// It guards what its object carries, instead of the object.
    pub contents: bool,
    pub condition: Condition,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gesture {
    pub name: String,
    pub by: Option<String>,
    pub at: Option<String>,
    pub using: Option<String>,
    pub when: Option<String>,
    pub beat: Option<String>,
    // Only TOML sets this, so it stays out of the description that a component stores.
    #[serde(skip)]
    pub turn: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    pub role: Option<String>,
    pub interface: String,
    pub fields: Vec<Field>,
    pub watched: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kind {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
    pub implements: Vec<String>,
    pub views: Vec<View>,
    pub handles: Vec<Signature>,
    pub sends: Vec<Signature>,
    pub wordings: Vec<Wording>,
    pub guards: Vec<Guard>,
    pub gestures: Vec<Gesture>,
    pub relation: Option<Relation>,
    /// Set if the kind is a tree node, and so neither a capacity nor a relation.
    pub node: Option<Result<Shape, Problem>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub version: String,
    pub doc: String,
    pub interfaces: Vec<Interface>,
    pub kinds: Vec<Kind>,
}
