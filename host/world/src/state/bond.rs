//! The state of relations, and the references from their participants back to them.

use triomphe::Arc;

use super::State;
use crate::catalog::{Catalog, KindId, VerbId};
use crate::declarations::Access;
use crate::{ObjectId, Value};

/// The state that a relation has in addition to its fields.
#[derive(Clone, Debug)]
pub(crate) struct Bond {
    pub(crate) kind: KindId,
    /// For each role, an object, none or a list.
    pub(crate) roles: Vec<Value>,
    /// The lending relations through which this one uses held objects, each with the role that borrows.
    pub(crate) loans: Vec<(ObjectId, usize)>,
    /// A sub-relation ends with its parent and shares its claims.
    pub(crate) parent: Option<ObjectId>,
    /// The verb that requested the relation, if any.
    pub(crate) verb: Option<VerbId>,
    pub(crate) stage: Stage,
    /// The tick at which the relation began to run.
    pub(crate) since: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// The relation holds its claims while its actor comes into reach.
    Approaching,
    Running,
    /// The relation has released its participants. It is removed once it has received its `ended` message.
    Ended,
}

/// A reference from an object to one relation that depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tie {
    pub(crate) relation: ObjectId,
    pub(crate) kind: KindId,
    pub(crate) link: Link,
    pub(crate) is_exclusive: bool,
}

/// How a relation depends on an object: as a participant, as the lender of a held object, or as its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Link {
    Role(usize),
    Loan,
    Parent,
}

impl Bond {
    pub(crate) fn new(kind: KindId, roles: Vec<Value>) -> Self {
        Self { kind, roles, loans: Vec::new(), parent: None, verb: None, stage: Stage::Running, since: 0 }
    }

    pub(crate) fn participants(&self) -> impl Iterator<Item = ObjectId> {
        self.roles.iter().flat_map(Value::objects)
    }

    fn ties(&self, relation: ObjectId, catalog: &Catalog) -> Vec<(ObjectId, Tie)> {
        let is_exclusive = |role: usize| catalog.relation(self.kind).roles[role].access != Access::Shared;
        let relation_ref = |dependency: Link, is_exclusive: bool| Tie { relation, kind: self.kind, link: dependency, is_exclusive };
        let mut relation_refs: Vec<(ObjectId, Tie)> = Vec::new();
        for (role, value) in self.roles.iter().enumerate() {
            relation_refs.extend(value.objects().map(|object| (object, relation_ref(Link::Role(role), is_exclusive(role)))));
        }
        relation_refs.extend(self.loans.iter().map(|(loan, role)| (*loan, relation_ref(Link::Loan, is_exclusive(*role)))));
        relation_refs.extend(self.parent.map(|parent| (parent, relation_ref(Link::Parent, false))));
        relation_refs
    }
}

impl State {
    pub(crate) fn bond(&self, relation: ObjectId) -> Option<&Bond> {
        self.entity(relation)?.bond.as_ref()
    }

    pub(crate) fn stage(&self, relation: ObjectId) -> Option<Stage> {
        self.bond(relation).map(|relation_state| relation_state.stage)
    }

    /// The relations that depend on an object, sorted by id.
    pub(crate) fn ties(&self, object: ObjectId) -> &[Tie] {
        if self.entity(object).is_some() { self.ties.get(object.slot()) } else { &[] }
    }

    /// Replaces a relation's state, and updates its participants' references to it.
    pub(crate) fn set_bond(&mut self, relation: ObjectId, relation_state: Bond, catalog: &Catalog) {
        let earlier: Vec<(ObjectId, Tie)> =
            self.bond(relation).map(|relation_state| relation_state.ties(relation, catalog)).unwrap_or_default();
        for (object, _) in earlier {
            self.ties.retain(object.slot(), |relation_ref| relation_ref.relation != relation);
        }
        if relation_state.stage != Stage::Ended {
            for (object, relation_ref) in relation_state.ties(relation, catalog) {
                self.ties.insert(object.slot(), relation_ref);
                self.space.heed(object);
            }
        }
        if let Some(entity) = self.entities.at(relation.slot()) {
            Arc::make_mut(entity).bond = Some(relation_state);
        }
    }

    pub(crate) fn edit_bond(&mut self, relation: ObjectId, catalog: &Catalog, edit: impl FnOnce(&mut Bond)) {
        if let Some(mut relation_state) = self.bond(relation).cloned() {
            edit(&mut relation_state);
            self.set_bond(relation, relation_state, catalog);
        }
    }
}
