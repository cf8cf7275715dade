//! How relations are tied to their participants.

use triomphe::Arc;

use super::State;
use crate::catalog::{Catalog, KindId, VerbId};
use crate::declarations::Access;
use crate::{ObjectId, Value};

/// What makes an object a relation.
#[derive(Clone, Debug)]
pub(crate) struct Bond {
    pub(crate) kind: KindId,
    /// For each role, an object, none or a list.
    pub(crate) roles: Vec<Value>,
    /// The lending relations through which it uses held objects, each with the role that borrows.
    pub(crate) loans: Vec<(ObjectId, usize)>,
    /// A sub-relation ends with its parent and shares its claims.
    pub(crate) parent: Option<ObjectId>,
    /// The verb that requested it, if one did.
    pub(crate) verb: Option<VerbId>,
    pub(crate) stage: Stage,
    /// The tick at which it began to run.
    pub(crate) since: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// It holds its claims while its actor comes into reach.
    Approaching,
    Running,
    /// It binds nothing any more, and goes once it has been told.
    Ended,
}

/// An object's entry for one relation that depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tie {
    pub(crate) relation: ObjectId,
    pub(crate) kind: KindId,
    pub(crate) link: Link,
    pub(crate) is_exclusive: bool,
}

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
        let tie = |link: Link, is_exclusive: bool| Tie { relation, kind: self.kind, link, is_exclusive };
        let mut ties: Vec<(ObjectId, Tie)> = Vec::new();
        for (role, value) in self.roles.iter().enumerate() {
            ties.extend(value.objects().map(|object| (object, tie(Link::Role(role), is_exclusive(role)))));
        }
        ties.extend(self.loans.iter().map(|(loan, role)| (*loan, tie(Link::Loan, is_exclusive(*role)))));
        ties.extend(self.parent.map(|parent| (parent, tie(Link::Parent, false))));
        ties
    }
}

impl State {
    pub(crate) fn bond(&self, relation: ObjectId) -> Option<&Bond> {
        self.entity(relation)?.bond.as_ref()
    }

    pub(crate) fn stage(&self, relation: ObjectId) -> Option<Stage> {
        self.bond(relation).map(|bond| bond.stage)
    }

    /// Sorted by relation.
    pub(crate) fn ties(&self, object: ObjectId) -> &[Tie] {
        if self.entity(object).is_some() { self.ties.get(object.slot()) } else { &[] }
    }

    /// Replaces a relation's bond and keeps every participant's ties in step with it.
    pub(crate) fn set_bond(&mut self, relation: ObjectId, bond: Bond, catalog: &Catalog) {
        let earlier: Vec<(ObjectId, Tie)> =
            self.bond(relation).map(|bond| bond.ties(relation, catalog)).unwrap_or_default();
        for (object, _) in earlier {
            self.ties.retain(object.slot(), |tie| tie.relation != relation);
        }
        if bond.stage != Stage::Ended {
            for (object, tie) in bond.ties(relation, catalog) {
                self.ties.insert(object.slot(), tie);
                self.space.heed(object);
            }
        }
        if let Some(entity) = self.entities.at(relation.slot()) {
            Arc::make_mut(entity).bond = Some(bond);
        }
    }

    pub(crate) fn edit_bond(&mut self, relation: ObjectId, catalog: &Catalog, edit: impl FnOnce(&mut Bond)) {
        if let Some(mut bond) = self.bond(relation).cloned() {
            edit(&mut bond);
            self.set_bond(relation, bond, catalog);
        }
    }
}
