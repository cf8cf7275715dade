//! Means-ends analysis: what must change for a condition to hold, and which requests might change it.
//!
//! Everything here follows from what verbs and capacities declare. It only proposes, and a planner tries each
//! proposal on a fork.

mod causes;
mod changes;
mod forecast;
mod resting;
mod tools;
mod values;
mod ways;

use std::sync::Arc;

pub use changes::{Change, RelationKey};
pub use forecast::{Adjustment, Forecast};
pub use ways::{Means, MeansQuery, Way};

use itertools::Itertools;

use crate::catalog::{Formation, InterfaceId, KindId};
pub use crate::expr::Atom;
pub use crate::expr::Reason;
use crate::{Catalog, ObjectId, Phrase, Value, World};

/// Something that a verb can change, and that an expression can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Field(InterfaceId, usize),
    Relation(KindId),
    /// A field that only this kind's own code knows.
    Private(KindId),
    Time,
}

impl Aspect {
    /// The aspect for one of a kind's columns.
    pub fn of_column(catalog: &Catalog, kind: KindId, column: usize) -> Self {
        let public = catalog.kind(kind).interface_columns.iter().find_map(|(interface, columns)| {
            Some(Self::Field(*interface, columns.iter().position(|other| *other == column)?))
        });
        public.unwrap_or(Self::Private(kind))
    }
}

/// An aspect of one object that an expression reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    /// `None` if it could be any object.
    pub object: Option<ObjectId>,
    pub aspect: Aspect,
}

/// One unmet requirement. It can be tested against any simulation state of the same content.
#[derive(Clone, Debug)]
pub enum Need {
    /// A relation must exist, or must not. In the pattern, `None` matches anything.
    Relation {
        kind: KindId,
        pattern: Vec<Option<Value>>,
        is_wanted: bool,
    },
    Held {
        holder: ObjectId,
        item: ObjectId,
    },
    /// The object must be in some relation that has this interface.
    Joined {
        object: ObjectId,
        interface: InterfaceId,
    },
    /// An atomic condition must have its wanted result.
    Truth(Arc<Atom>),
}

/// An and/or tree of the needs that must be met for a condition to hold.
#[derive(Clone, Debug)]
pub enum Shortfall {
    /// Every part is needed. An empty list means that nothing is lacking.
    All(Vec<Self>),
    /// One part is enough. An empty list means that the condition cannot be met.
    Any(Vec<Self>),
    Need(Need),
    /// A shortfall with the refusal that it causes.
    Because(Reason, Box<Self>),
}

impl Shortfall {
    pub const NONE: Self = Self::All(Vec::new());
    pub const IMPOSSIBLE: Self = Self::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::All(parts.into_iter().filter(|part| !part.is_none()).collect())
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().collect();
        // Hopeless alternatives are kept only to explain why there is no other.
        if !parts.iter().all(Self::is_hopeless) {
            parts.retain(|part| !part.is_hopeless());
        }
        if parts.iter().any(Self::is_none) { Self::NONE } else { Self::Any(parts) }
    }

    /// Whether it needs a change to something that never changes.
    pub(crate) fn is_hopeless(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(Self::is_hopeless),
            Self::Any(parts) => !parts.is_empty() && parts.iter().all(Self::is_hopeless),
            Self::Need(need) => matches!(need, Need::Truth(atom) if atom.is_fixed),
            Self::Because(..) => false,
        }
    }

    pub fn because(self, reason: impl FnOnce() -> Phrase) -> Self {
        self.with_reason(|| Reason::Filled(reason()))
    }

    pub(crate) fn with_reason(self, reason: impl FnOnce() -> Reason) -> Self {
        if self.is_none() { self } else { Self::Because(reason(), Box::new(self)) }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    /// The smallest number of needs that must be met.
    pub fn size(&self) -> usize {
        match self {
            Self::All(parts) => parts.iter().map(Self::size).sum(),
            Self::Any(parts) => parts.iter().map(Self::size).min().unwrap_or(1),
            Self::Need(_) => 1,
            Self::Because(_, inner) => inner.size(),
        }
    }

    pub fn needs(&self) -> Vec<&Need> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::needs).collect(),
            Self::Need(need) => vec![need],
            Self::Because(_, inner) => inner.needs(),
        }
    }

    /// The needs of the alternatives that lack the least.
    pub fn nearest_needs(&self) -> Vec<&Need> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::nearest_needs).collect(),
            Self::Any(parts) => {
                let least = self.size();
                parts.iter().filter(|part| part.size() == least).flat_map(Self::nearest_needs).collect()
            }
            Self::Need(need) => vec![need],
            Self::Because(_, inner) => inner.nearest_needs(),
        }
    }

    /// Replaces each need with a shortfall.
    pub fn map(&self, replace: &impl Fn(&Need) -> Self) -> Self {
        match self {
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map(replace))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map(replace))),
            Self::Need(need) => replace(need),
            Self::Because(reason, inner) => inner.map(replace).with_reason(|| reason.clone()),
        }
    }
}

impl Need {
    /// A key that identifies the need in any simulation state.
    pub fn key(&self) -> String {
        match self {
            Self::Truth(atom) => atom.key.clone(),
            other => format!("{other:?}"),
        }
    }
}

impl World {
    /// How far a need is from being met, in a unit that depends on the need. Zero means that it is met.
    pub fn gap(&self, need: &Need) -> f64 {
        let is_met = match need {
            Need::Relation { kind, pattern, is_wanted } => {
                self.matching_relations(*kind, pattern).is_empty() != *is_wanted
            }
            Need::Held { holder, item } => self.lent_to(*holder).iter().any(|(lent, _)| lent == item),
            Need::Joined { object, interface } => {
                self.relations_of(*object).into_iter().any(|relation| self.has(relation, *interface))
            }
            Need::Truth(atom) => return atom.gap(self),
        };
        f64::from(u8::from(!is_met))
    }

    /// Whether a need is to take something up or to put it down.
    pub fn is_about_hands(&self, need: &Need) -> bool {
        matches!(need, Need::Held { .. })
            || matches!(need, Need::Relation { kind, .. } if self.catalog().relation(*kind).lends)
    }

    /// The objects that a need is about, the most important first.
    pub fn objects_of_need(&self, need: &Need) -> Vec<ObjectId> {
        let mut objects = match need {
            Need::Relation { pattern, .. } => pattern.iter().flatten().flat_map(Value::objects).collect(),
            Need::Held { holder, item } => vec![*item, *holder],
            Need::Joined { object, .. } => vec![*object],
            Need::Truth(atom) => atom.objects(self),
        };
        objects.retain(|object| self.content.spec(*object).is_some() && !self.is_resource(*object));
        objects.sort_by_key(|object| self.content.is_humanoid(*object));
        objects
    }

    /// The stored fields that a need reads, each with its object.
    pub fn fields_read(&self, need: &Need) -> Vec<(ObjectId, InterfaceId, usize)> {
        let Need::Truth(atom) = need else { return Vec::new() };
        let stored = |read: Read| match read.aspect {
            Aspect::Field(interface, field) if interface != InterfaceId::OBJECT => {
                Some((read.object?, interface, field))
            }
            _ => None,
        };
        atom.reads(self).into_iter().filter_map(stored).collect()
    }

    pub(crate) fn is_constant(&self, read: Read) -> bool {
        let Read { object: Some(object), aspect: Aspect::Field(interface, field) } = read else {
            return false;
        };
        self.locate(object, interface, field)
            .is_some_and(|(kind, column)| self.catalog().kind(kind).fields[column].is_constant)
    }

    /// Whether a field has the value that the scenario's files give it.
    pub fn is_as_authored(&self, object: ObjectId, interface: InterfaceId, field: usize) -> bool {
        let Some((kind, column)) = self.locate(object, interface, field) else { return true };
        let default = &self.catalog().kind(kind).fields[column].default;
        let authored = self.content.spec(object).map(|spec| spec.setting(kind, column).unwrap_or(default));
        authored.is_none_or(|authored| self.state.cell(object, kind, column) == Some(authored))
    }

    /// A comparable summary of an object's state: its started relations, and the fields that verbs can
    /// change. What it rests on is left out, since one place to put an object down is as good as another.
    pub fn state_summary(&self, object: ObjectId) -> Vec<String> {
        let mut facts = Vec::new();
        for relation in self.relations_of(object) {
            let Some(relation_state) = self.state.relation_state(relation) else { continue };
            let relation = self.catalog().relation(relation_state.kind);
            if relation.formation == Formation::Started && !relation.is_resting() {
                let lasting = relation_state.participants().filter(|participant| {
                    self.content.spec(*participant).is_some() && !self.is_resource(*participant)
                });
                facts.push(format!("{:?}{:?}", relation_state.kind, lasting.collect::<Vec<_>>()));
            }
        }
        for aspect in self.catalog().verbs().flat_map(|verb| &verb.aspects) {
            if let Aspect::Field(interface, field) = *aspect
                && interface != InterfaceId::OBJECT
                && let Some(value) =
                    self.read(object, interface, field).filter(|value| !matches!(value, Value::List(_)))
            {
                facts.push(format!("{aspect:?}{}", self.format_value(&value)));
            }
        }
        facts.into_iter().sorted().dedup().collect()
    }

    /// The need for a relation to end. The relation is identified by its roles, since it may have another id
    /// in a fork.
    pub(crate) fn need_to_end(&self, relation: ObjectId) -> Shortfall {
        let Some(relation_state) = self.state.relation_state(relation) else { return Shortfall::NONE };
        let lasting = |role: &Value| {
            role.as_object().filter(|object| self.content.spec(*object).is_some()).map(Value::object)
        };
        let pattern: Vec<Option<Value>> = relation_state.roles.iter().map(lasting).collect();
        Shortfall::Need(Need::Relation { kind: relation_state.kind, pattern, is_wanted: false })
    }

    pub(crate) fn need_to_end_all(&self, relations: impl IntoIterator<Item = ObjectId>) -> Shortfall {
        Shortfall::all(relations.into_iter().map(|relation| self.need_to_end(relation)))
    }

    /// Whether the actor has a request in progress that will end by itself.
    pub fn is_at_work(&self, actor: ObjectId) -> bool {
        self.active_requests(actor).into_iter().any(|relation| self.state.is_under_way(relation))
    }

    /// The next tick in which anything steps or moves by itself.
    pub fn next_due(&self) -> Option<u64> {
        self.state.next_due()
    }

    pub fn reads_time(&self, need: &Need) -> bool {
        matches!(need, Need::Truth(atom) if atom.reads(self).iter().any(|read| read.aspect == Aspect::Time))
    }
}
