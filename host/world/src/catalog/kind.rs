//! Interfaces, and the kinds that implement them.
use super::{Field, Formation, HostEvent, InterfaceId, KindId, Name, Operation, Relation};
use crate::Value;
use crate::expr::Template;

/// A versioned set of fields and commands that several kinds can implement.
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
    /// The fields that the plugin declares, then the fields of its interfaces that the plugin does not
    /// declare.
    pub fields: Vec<Field>,
    /// How many of `fields`, from the start, the plugin declares.
    pub(crate) declared_fields: usize,
    /// Each interface that it implements, with the columns of that interface's fields.
    pub(crate) interface_columns: Vec<(InterfaceId, Vec<usize>)>,
    pub(crate) views: Vec<View>,
    pub(crate) handles: Vec<MessageLayout>,
    pub(crate) sends: Vec<MessageLayout>,
    pub wordings: Vec<Template>,
    pub gestures: Vec<crate::Gesture>,
    pub(crate) relation: Relation,
}

/// Locates a kind's code: the plugin's position, and the kind's position in that plugin's description.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Code {
    pub(crate) plugin: usize,
    pub(crate) entry: u32,
}

/// The fields of one interface that a kind reads, on its own object or on the objects in one role.
#[derive(Debug)]
pub(crate) struct View {
    pub(crate) role: Option<usize>,
    pub(crate) interface: InterfaceId,
    pub(crate) fields: Vec<usize>,
    /// A change to one of the fields makes the reader step.
    pub(crate) watched: bool,
}

/// Identifies what a message means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Command(InterfaceId, usize),
    Operation(Operation),
    Event(HostEvent),
    /// A migration hook, which receives the fields of an earlier version of the kind. The number is the
    /// hook's position in `handles`.
    MigrationHook(usize),
    /// Its arguments are the relation's roles and then its fields.
    Start {
        kind: KindId,
        is_child: bool,
    },
}

/// Maps one plugin's arguments for a message onto its definition, which may have grown since the plugin was
/// built.
#[derive(Debug)]
pub(crate) struct MessageLayout {
    pub(crate) topic: Topic,
    /// All the parameters of the loaded definition.
    pub(crate) parameters: Vec<Field>,
    /// The position in `parameters` of each of the plugin's arguments.
    pub(crate) positions: Vec<usize>,
}

impl Kind {
    /// Changes are tracked as one bit for each field.
    pub(crate) const FIELDS_AT_MOST: usize = 128;

    pub fn is_relation(&self) -> bool {
        self.relation.formation != Formation::Capacity
    }

    /// Whether content gives this kind to objects. The engine creates the instances of all other kinds.
    pub fn is_given_by_content(&self) -> bool {
        matches!(self.relation.formation, Formation::Capacity | Formation::Composite | Formation::Humanoid)
    }

    /// Whether this is a relation that an object forms over its own parts. An object can have only one.
    pub fn is_composite(&self) -> bool {
        self.relation.is_composite()
    }

    pub fn interfaces(&self) -> impl Iterator<Item = InterfaceId> {
        self.interface_columns.iter().map(|entry| entry.0)
    }

    /// The position of the plugin that steps this kind.
    pub fn plugin(&self) -> Option<usize> {
        self.code.map(|code| code.plugin)
    }

    /// The interface fields that the plugin does not declare, although the interface has always had them.
    pub fn undeclared_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields[self.declared_fields..].iter().filter(|field| field.since == 0)
    }

    pub fn is_public(&self, column: usize) -> bool {
        self.interface_columns.iter().any(|entry| entry.1.contains(&column))
    }

    pub(crate) fn columns_of(&self, interface: InterfaceId) -> Option<&[usize]> {
        self.interface_columns.iter().find(|entry| entry.0 == interface).map(|entry| entry.1.as_slice())
    }

    pub(crate) fn handler(&self, topic: Topic) -> Option<usize> {
        self.handles.iter().position(|layout| layout.topic == topic)
    }

    pub(crate) fn defaults(&self) -> Vec<Value> {
        self.fields.iter().map(|field| field.default.clone()).collect()
    }
}
