//! The tree of an expression whose names and types have been checked.
use crate::catalog::{InterfaceId, KindId};
use crate::space::ClassFilter;
use crate::{ObjectId, Value, ValueType, World};

#[derive(Clone, Debug)]
pub(super) enum Node {
    Constant(Value),
    Slot {
        position: usize,
        hidden: bool,
    },
    List(Vec<Node>),
    Vector(Vec<Node>),
    Axis(Box<Node>, usize),
    /// A field, read through the first of these interfaces that the object has.
    Field(Box<Node>, Vec<(InterfaceId, usize)>),
    /// A field of the kind that the expression belongs to, private or not.
    Own(Box<Node>, KindId, usize),
    /// A part of an object, or a role of a relation.
    Child(Box<Node>, String),
    /// A part of a named object. It is looked up once, since an assembly may have thousands.
    Part(ObjectId),
    /// An argument that is `None` matches anything.
    Predicate(KindId, Vec<Option<Node>>),
    Test(Box<Node>, Class),
    Quantified(Quantifier, Domain, Option<Box<Node>>),
    Function(Function, Vec<Node>),
    /// A class, a place and a distance.
    Nearby(Class, Box<[Node; 2]>),
    Convert(Box<Node>, ValueType),
    /// An operator whose operands are converted to a common type at run time.
    LooseBinary(&'static str, Box<Node>, Box<Node>),
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<Node>, Box<Node>),
    Choice(Box<Node>, Box<Node>, Box<Node>),
}

/// A set of objects that is given by name.
#[derive(Clone, Debug)]
pub(super) enum Class {
    Type(String),
    Interface(InterfaceId),
}

impl Class {
    /// The scenario's objects of this class, some of which may have been removed. None if relations can be of it too.
    pub(super) fn members<'a>(&self, world: &'a World) -> Option<&'a [ObjectId]> {
        let members = world.content.members();
        match self {
            Self::Type(name) => Some(members.of_type.get(name).map_or(&[], Vec::as_slice)),
            Self::Interface(interface) => members.of_interface.get(interface).map(Vec::as_slice),
        }
    }

    pub(super) fn contains(&self, object: ObjectId, world: &World) -> bool {
        match self {
            Self::Type(name) => world.state.entity(object).is_some_and(|entity| entity.archetype.is_a(name)),
            Self::Interface(interface) => world.has(object, *interface),
        }
    }

    pub(super) fn traits(&self) -> ClassFilter {
        match self {
            Self::Type(name) => ClassFilter::of_type(name),
            Self::Interface(interface) => ClassFilter::of_interface(*interface),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Domain {
    Class(Class),
    List(Box<Node>),
}

impl Domain {
    /// A list of named objects is made once, and not at each evaluation.
    pub(super) fn of_list(list: Node) -> Self {
        let named = |item: &Node| match item {
            Node::Constant(value) => Some(value.clone()),
            Node::Part(part) => Some(Value::object(*part)),
            _ => None,
        };
        let items: Option<Vec<_>> =
            if let Node::List(items) = &list { items.iter().map(named).collect() } else { None };
        Self::List(Box::new(items.map_or(list, |items| Node::Constant(Value::list(items)))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    Any,
    All,
    Count,
    First,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Abs,
    Min,
    Max,
    Clamp,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Exp,
    Distance,
    Inside,
    Contains,
    Idle,
    Time,
}
