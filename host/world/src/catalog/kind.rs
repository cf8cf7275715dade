use super::{Field, Formation, HostEvent, InterfaceId, KindId, Name, Operation, Relation};
use crate::Value;
use crate::expr::Template;

#[derive(Debug)]
pub struct Interface {
    pub name: Name,
    pub major: u32,
    pub doc: String,
    pub fields: Vec<Field>,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Field>,
    pub optional: bool,
}

/// A capacity or a relation: a table of fields, and the code that steps it.
#[derive(Debug)]
pub struct Kind {
    pub name: Name,
    pub doc: String,
    /// The plugin's name, or for a kind declared in TOML, the pack's.
    pub provider: String,
    /// The file that declares it.
    pub origin: String,
    pub(crate) code: Option<Code>,
    /// Those that its code declares, then those that its interfaces have gained since it was built.
    pub fields: Vec<Field>,
    pub(crate) declared_fields: usize,
    /// Each interface that it implements, with the columns of that interface's fields.
    pub(crate) facets: Vec<(InterfaceId, Vec<usize>)>,
    pub(crate) views: Vec<View>,
    pub(crate) handles: Vec<Port>,
    pub(crate) sends: Vec<Port>,
    pub wordings: Vec<Template>,
    pub gestures: Vec<crate::Gesture>,
    pub(crate) relation: Relation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Code {
    pub(crate) plugin: usize,
    pub(crate) entry: u32,
}

#[derive(Debug)]
pub(crate) struct View {
    pub(crate) role: Option<usize>,
    pub(crate) interface: InterfaceId,
    pub(crate) fields: Vec<usize>,
    pub(crate) watched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Command(InterfaceId, usize),
    Operation(Operation),
    Event(HostEvent),
    /// Fields as an earlier version of the kind had them. The number is its place in `handles`.
    Earlier(usize),
    /// Its arguments are the relation's roles and then its fields.
    Start {
        kind: KindId,
        is_child: bool,
    },
}

/// How one plugin spells a message whose definition may have grown since it was built.
#[derive(Debug)]
pub(crate) struct Port {
    pub(crate) topic: Topic,
    /// The whole definition.
    pub(crate) parameters: Vec<Field>,
    /// Where each of the plugin's arguments is in it.
    pub(crate) positions: Vec<usize>,
}

impl Kind {
    /// Changes are tracked as one bit for each field.
    pub(crate) const FIELDS_AT_MOST: usize = 128;

    pub fn is_relation(&self) -> bool {
        self.relation.formation != Formation::Capacity
    }

    /// Whether content gives it to objects, as opposed to the engine creating it.
    pub fn is_given(&self) -> bool {
        matches!(self.relation.formation, Formation::Capacity | Formation::Composite | Formation::Humanoid)
    }

    /// An object can be only one such relation.
    pub fn is_composite(&self) -> bool {
        self.relation.is_composite()
    }

    pub fn interfaces(&self) -> impl Iterator<Item = InterfaceId> {
        self.facets.iter().map(|facet| facet.0)
    }

    /// The position of the plugin that steps it.
    pub fn plugin(&self) -> Option<usize> {
        self.code.map(|code| code.plugin)
    }

    /// The fields that its interfaces have always had, and that its code does not know.
    pub fn overlooked_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields[self.declared_fields..].iter().filter(|field| field.since == 0)
    }

    pub fn is_public(&self, column: usize) -> bool {
        self.facets.iter().any(|facet| facet.1.contains(&column))
    }

    pub(crate) fn columns_of(&self, interface: InterfaceId) -> Option<&[usize]> {
        self.facets.iter().find(|facet| facet.0 == interface).map(|facet| facet.1.as_slice())
    }

    pub(crate) fn handler(&self, topic: Topic) -> Option<usize> {
        self.handles.iter().position(|port| port.topic == topic)
    }

    pub(crate) fn defaults(&self) -> Vec<Value> {
        self.fields.iter().map(|field| field.default.clone()).collect()
    }
}
