//! The `storm` pack: what the host offers to plugins by name.

use super::{Field, Interface, InterfaceId, Name};
use crate::means::Aspect;
use crate::{Dimension, Problem, Unit, Value, ValueType, find_named};

/// A field of `storm:object`. The host computes these; no table stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    Name,
    Position,
    Heading,
    Extent,
    Owner,
    Carrier,
    Fastening,
    Root,
    State,
    Event,
}

/// Something that a plugin asks of the host, as a message of `storm:host@1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Finish,
    Fail,
    Establish,
    Notice,
    End,
    Detach,
    Place,
    Shift,
    Travel,
    Face,
    Remove,
}

/// A notification from the host to a plugin, sent as a message of `storm:events@1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostEvent {
    Ended,
    RelationStarted,
    RelationEnded,
    ChildEnded,
    Arrived,
    Blocked,
}

const METRES: ValueType = ValueType::POSITION;
const ANGLE: ValueType = ValueType::quantity(Dimension::ANGLE);

impl Intrinsic {
    pub(crate) const ALL: [Self; 10] = {
        use Intrinsic::*;
        [Name, Position, Heading, Extent, Owner, Carrier, Fastening, Root, State, Event]
    };

    pub(crate) fn aspect(self) -> Aspect {
        Aspect::Field(InterfaceId::OBJECT, self as usize)
    }

    fn field(self) -> Field {
        let degrees = ValueType { unit: Unit::parse("deg").unwrap_or(ANGLE.unit), ..ANGLE };
        let (name, value_type, doc) = match self {
            Self::Name => ("name", ValueType::TEXT, "Its name in the scenario."),
            Self::Position => ("position", METRES, "The middle of its base, in the world."),
            Self::Heading => ("heading", degrees, "Its turn about Y. At zero it faces +Z."),
            Self::Extent => ("extent", METRES, "Its width, height and depth."),
            Self::Owner => ("owner", ValueType::OBJECT, "The object that it is a part of."),
            Self::Carrier => ("carrier", ValueType::OBJECT, "The object that it moves with."),
            Self::Fastening => {
                ("fastening", ValueType::OBJECT, "The relation that fixes it rigidly to its carrier.")
            }
            Self::Root => ("root", ValueType::OBJECT, "The last of its chain of carriers, or itself."),
            Self::State => ("state", ValueType::TEXT, "`free`, `busy`, or for a resource also `holding`."),
            Self::Event => {
                ("event", ValueType::TEXT, "The tree of the event that it is cast in, or nothing.")
            }
        };
        Field { doc: doc.to_owned(), ..Field::plain(name, value_type) }
    }

    pub(super) fn interface(name: Name) -> Interface {
        Interface {
            name,
            major: 1,
            doc: "What the host knows of every object.".to_owned(),
            fields: Self::ALL.map(Self::field).into(),
            commands: Vec::new(),
        }
    }
}

impl Operation {
    const NAMES: [(&str, Self); 11] = [
        ("finish", Self::Finish),
        ("fail", Self::Fail),
        ("establish", Self::Establish),
        ("notice", Self::Notice),
        ("end", Self::End),
        ("detach", Self::Detach),
        ("place", Self::Place),
        ("shift", Self::Shift),
        ("travel", Self::Travel),
        ("face", Self::Face),
        ("remove", Self::Remove),
    ];

    pub(super) fn find(name: &str) -> Result<Self, Problem> {
        find_named("host operation", name, &Self::NAMES)
    }

    pub(super) fn parameters(self) -> Vec<Field> {
        match self {
            Self::Finish | Self::Establish | Self::End | Self::Detach | Self::Remove => Vec::new(),
            Self::Fail | Self::Notice => vec![Field::plain("code", ValueType::TEXT)],
            Self::Place => vec![Field::plain("position", METRES)],
            Self::Shift => vec![Field::plain("offset", METRES), Field::plain("spin", ANGLE)],
            Self::Face => vec![Field::plain("goal", ValueType::OBJECT)],
            Self::Travel => {
                let speed = Field::plain("speed", ValueType::quantity(Dimension::SPEED));
                vec![
                    Field::plain("goal", ValueType::OBJECT),
                    Field::plain("place", METRES),
                    Field::plain("within", ValueType::quantity(Dimension::LENGTH)),
                    Field { default: Value::Number(1.0), ..speed },
                ]
            }
        }
    }
}

impl HostEvent {
    const NAMES: [(&str, Self); 6] = [
        ("ended", Self::Ended),
        ("relation_started", Self::RelationStarted),
        ("relation_ended", Self::RelationEnded),
        ("child_ended", Self::ChildEnded),
        ("arrived", Self::Arrived),
        ("blocked", Self::Blocked),
    ];

    pub(super) fn find(name: &str) -> Result<Self, Problem> {
        find_named("host event", name, &Self::NAMES)
    }

    pub(super) fn parameters(self) -> Vec<Field> {
        match self {
            Self::Ended | Self::Arrived | Self::Blocked => Vec::new(),
            Self::ChildEnded => vec![Field::plain("ok", ValueType::FLAG)],
            Self::RelationStarted | Self::RelationEnded => {
                vec![Field::plain("name", ValueType::TEXT), Field::plain("participants", ValueType::OBJECTS)]
            }
        }
    }
}
