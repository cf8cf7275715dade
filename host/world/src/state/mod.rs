//! All that changes in a run. Copies share their memory until they differ.

mod field_mapping;
mod merge;
mod paged;
mod relation_state;
mod restore;
mod schedule;
mod snapshot;
mod stamp;
mod table;

use imbl::{OrdMap, OrdSet};
use triomphe::Arc;

pub(crate) use field_mapping::MigrationData;
pub(crate) use merge::{Merged, Successors};
pub(crate) use paged::{Lists, Paged, adjoins};
pub(crate) use relation_state::{Dependency, RelationPhase, RelationRef, RelationState};
pub use restore::RestoreError;
pub(crate) use schedule::reason;
pub use snapshot::{Snapshot, is_default};
pub(crate) use stamp::Stamp;
pub(crate) use table::{Row, Table};

use crate::catalog::{Catalog, InterfaceId, KindId};
use crate::space::Space;
use crate::{Archetype, Content, ObjectId, Unshared, Value, unshared_fields};

/// One capacity of one object, or a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Instance {
    pub(crate) kind: KindId,
    pub(crate) object: ObjectId,
}

/// A live object or relation.
#[derive(Clone)]
pub(crate) struct Entity {
    id: ObjectId,
    pub(crate) archetype: std::sync::Arc<Archetype>,
    /// Each kind of the archetype, with the entity's row in that kind's table.
    rows: Vec<(KindId, u32)>,
    relation_state: Option<RelationState>,
}

/// The mutable half of a world.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub(crate) tick: u64,
    pub(crate) seed: u64,
    entities: Paged<Option<Arc<Entity>>>,
    /// The scenario's objects have the first slots, and relations the rest.
    slot_count: u32,
    /// For each slot that a relation has vacated, the generation of its next id.
    vacancies: OrdMap<u32, u32>,
    tables: Arc<Vec<Arc<Table>>>,
    relation_refs: Lists<RelationRef>,
    /// The instances whose timers are set, by tick.
    agenda: OrdMap<u64, Arc<Vec<Instance>>>,
    /// The instances that step at the next opportunity, each with its `reason` bits.
    woken: OrdMap<Instance, u8>,
    /// Each suspended instance, with the reasons for the steps that it has missed. It gets those reasons when
    /// it is revived.
    pub(crate) suspended: OrdMap<Instance, u8>,
    pub(crate) space: Space,
    /// Objects that changed since their relations' conditions were last tested.
    pub(crate) unsettled: OrdSet<ObjectId>,
    /// Objects whose connected component may have changed, with the kind that spans it.
    pub(crate) regrouped: OrdSet<Instance>,
    /// How many contests each actor has lost since last winning one.
    pub(crate) losses: OrdMap<ObjectId, u32>,
    /// How many of the scenario's objects have gone.
    pub(crate) removed: usize,
    /// For each object cast in a smart event, the name of that event's tree. It is not saved, since it
    /// follows from the saved smart events.
    pub(crate) smart_events: OrdMap<ObjectId, Value>,
}

impl Unshared for Instance {}

impl Unshared for Entity {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, rows, relation_state)
    }
}

impl Unshared for State {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, entities, vacancies, tables, relation_refs, agenda, woken, suspended)
            + unshared_fields!(self, other, space, unsettled, regrouped, losses, smart_events)
    }
}

impl Entity {
    pub(crate) fn row(&self, kind: KindId) -> Option<usize> {
        self.rows.iter().find(|(other, _)| *other == kind).map(|(_, row)| *row as usize)
    }

    pub(crate) fn phase(&self) -> Option<RelationPhase> {
        self.relation_state.as_ref().map(|relation_state| relation_state.phase)
    }
}

impl State {
    pub(crate) fn new(content: &Content, seed: u64) -> Self {
        Self {
            seed,
            slot_count: content.objects.len() as u32,
            tables: Arc::new(vec![Arc::default(); content.catalog.kinds().count()]),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn entity(&self, id: ObjectId) -> Option<&Entity> {
        self.entities.get(id.slot())?.as_deref().filter(|entity| entity.id == id)
    }

    /// Empty for an object that has gone.
    pub(crate) fn kinds(&self, id: ObjectId) -> &[KindId] {
        self.entity(id).map_or(&[], |entity| &entity.archetype.kinds)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> + Clone {
        (0..self.slot_count as usize).filter_map(|slot| Some(self.entities.get(slot)?.as_ref()?.id))
    }

    /// Whether the host ever gave out this id.
    pub(crate) fn has_issued(&self, id: ObjectId) -> bool {
        let current =
            || self.entities.get(id.slot()).and_then(Option::as_ref).map(|entity| entity.id.generation());
        let last = || self.vacancies.get(&(id.slot() as u32)).map(|next| next.saturating_sub(1));
        id.slot() < self.slot_count as usize
            && (id.generation() == 0 || id.generation() <= current().or_else(last).unwrap_or(0))
    }

    pub(crate) fn new_relation_id(&mut self) -> ObjectId {
        if let Some((slot, generation)) = self.vacancies.get_min().copied() {
            self.vacancies.remove(&slot);
            return ObjectId::new(slot, generation);
        }
        self.slot_count += 1;
        ObjectId::new(self.slot_count - 1, 0)
    }

    /// `fields` has the values for each kind of `archetype`.
    pub(crate) fn insert(
        &mut self,
        id: ObjectId,
        archetype: std::sync::Arc<Archetype>,
        fields: Vec<Vec<Value>>,
    ) {
        let values = archetype.kinds.iter().zip(fields);
        let rows = values.map(|(kind, values)| (*kind, self.table_mut(*kind).insert(values))).collect();
        *self.entities.at(id.slot()) = Some(Arc::new(Entity { id, archetype, rows, relation_state: None }));
    }

    /// Removes one of the scenario's objects, with its body and the relation that it forms over its parts.
    pub(crate) fn remove_object(&mut self, object: ObjectId, content: &Content) {
        self.mark_ended(object, &content.catalog);
        self.space.remove(object);
        self.remove(object, content);
    }

    pub(crate) fn remove(&mut self, id: ObjectId, content: &Content) {
        let Some(entity) = self.entity(id).cloned() else { return };
        for (kind, row) in entity.rows {
            let instance = Instance { kind, object: id };
            self.table_mut(kind).remove(row);
            self.woken.remove(&instance);
            self.suspended.remove(&instance);
        }
        *self.entities.at(id.slot()) = None;
        self.unsettled.remove(&id);
        self.losses.remove(&id);
        if content.spec(id).is_none() {
            self.vacancies.insert(id.slot() as u32, id.generation().wrapping_add(1));
        } else {
            self.removed += 1;
        }
    }

    pub(crate) fn row(&self, object: ObjectId, kind: KindId) -> Option<usize> {
        self.entity(object)?.row(kind)
    }

    /// The row that has an interface's fields for an object. The host's own interface has none.
    pub(crate) fn row_with<'a>(
        &'a self,
        object: ObjectId,
        id: InterfaceId,
        catalog: &'a Catalog,
    ) -> Option<Row<'a>> {
        let entity = self.entity(object)?;
        let kind = entity.archetype.provider(id)?;
        Some(Row {
            table: self.table(kind),
            columns: catalog.kind(kind).columns_of(id)?,
            index: entity.row(kind)?,
        })
    }

    pub(crate) fn table(&self, kind: KindId) -> &Table {
        &self.tables[kind.index()]
    }

    pub(crate) fn table_mut(&mut self, kind: KindId) -> &mut Table {
        Arc::make_mut(&mut Arc::make_mut(&mut self.tables)[kind.index()])
    }

    pub(crate) fn cell(&self, object: ObjectId, kind: KindId, column: usize) -> Option<&Value> {
        let row = self.row(object, kind)?;
        self.table(kind).columns[column].get(row)
    }

    pub(crate) fn fields(&self, object: ObjectId, kind: KindId) -> impl Iterator<Item = &Value> {
        let row = self.row(object, kind);
        self.table(kind).columns.iter().filter_map(move |column| column.get(row?))
    }
}
