//! Tells cheaply that part of a state has not changed. Storage is copied on write, so a part that is still shared
//! with a stamp is unchanged.

use triomphe::Arc;

use super::{Entity, Lists, Paged, RelationRef, State};
use crate::catalog::KindId;
use crate::{Inputs, ObjectId, Value};

/// Which objects and relations there are, what carries what, and some columns of their fields.
pub(crate) struct Stamp {
    entities: Paged<Option<Arc<Entity>>>,
    removed: usize,
    relation_refs: Lists<RelationRef>,
    carried: Lists<ObjectId>,
    /// None for a kind that has had no instance.
    columns: Vec<Option<Paged<Value>>>,
}

impl State {
    fn column(&self, (kind, column): &(KindId, usize)) -> Option<&Paged<Value>> {
        self.table(*kind).columns.get(*column)
    }

    pub(crate) fn stamp(&self, inputs: &Inputs) -> Stamp {
        Stamp {
            entities: self.entities.clone(),
            removed: self.removed,
            relation_refs: self.relation_refs.clone(),
            carried: self.space.carried.clone(),
            columns: inputs.columns.iter().map(|column| self.column(column).cloned()).collect(),
        }
    }

    /// Whether no relation has changed, and nothing has gone or changed its carrier.
    pub(crate) fn has_structure_of(&self, stamp: &Stamp) -> bool {
        self.entities.is_shared_with(&stamp.entities)
            && self.relation_refs.is_shared_with(&stamp.relation_refs)
            && self.space.carried.is_shared_with(&stamp.carried)
    }

    /// Whether the inputs that a stamp was made with are still the same.
    pub(crate) fn agrees_with(&self, stamp: &Stamp, inputs: &Inputs) -> bool {
        let is_same = |(column, stamped): (_, &Option<Paged<Value>>)| match (self.column(column), stamped) {
            (Some(now), Some(stamped)) => now.is_shared_with(stamped),
            (now, stamped) => now.is_none() && stamped.is_none(),
        };
        inputs.columns.iter().zip(&stamp.columns).all(is_same)
            && (self.has_structure_of(stamp)
                || inputs.kinds.as_ref().is_some_and(|kinds| self.has_same_instances(stamp, kinds)))
    }

    fn has_same_instances(&self, stamp: &Stamp, kinds: &[KindId]) -> bool {
        let counts = |entity: &Arc<Entity>| entity.archetype.kinds.iter().any(|kind| kinds.contains(kind));
        let is_same = |slot: usize| match [&self.entities, &stamp.entities]
            .map(|entities| entities.get(slot).and_then(Option::as_ref))
        {
            [Some(now), Some(stamped)] if Arc::ptr_eq(now, stamped) => true,
            either => !either.into_iter().flatten().any(counts),
        };
        self.removed == stamp.removed && self.entities.unshared_indices(&stamp.entities).all(is_same)
    }

    /// Whether no field, relation or carrier has changed.
    pub(crate) fn differs_only_in_poses(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
            && self.has_same_entities(other)
            && self.space.carried.is_shared_with(&other.space.carried)
    }

    pub(crate) fn has_same_entities(&self, other: &Self) -> bool {
        self.entities.is_shared_with(&other.entities)
    }

    /// The slots of the objects for which a relation has started, changed or ended since an earlier state.
    pub(crate) fn slots_related_since(&self, earlier: &Self) -> impl Iterator<Item = usize> {
        self.relation_refs.unshared_indices(&earlier.relation_refs)
    }
}
