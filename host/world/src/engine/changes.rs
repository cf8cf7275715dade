//! Schedules a step for the instances that watch a changed field.

use itertools::Itertools;

use super::Engine;
use crate::catalog::{InterfaceId, Intrinsic, KindId, View};
use crate::space::Body;
use crate::state::{Dependency, Instance, reason};
use crate::{ObjectId, Value};

fn views_any(view: &View, changed: &[Intrinsic]) -> bool {
    view.interface == InterfaceId::OBJECT
        && view.fields.iter().any(|field| changed.contains(&Intrinsic::ALL[*field]))
}

impl Engine<'_> {
    pub(super) fn write(&mut self, instance: Instance, column: usize, value: Value) {
        let Some(row) = self.world.state.row(instance.object, instance.kind) else { return };
        *self.world.state.table_mut(instance.kind).columns[column].at(row) = value;
        self.fields_changed(instance, 1 << column);
    }

    /// `changed` has a bit for each column.
    pub(super) fn fields_changed(&mut self, instance: Instance, changed: u128) {
        let catalog = &self.content.catalog;
        let may_be_watched = || {
            self.content.is_watched(instance.kind)
                || !self.world.state.relation_refs(instance.object).is_empty()
                || self.content.has_joints(instance.object) != Some(false)
        };
        if changed != 0 && may_be_watched() {
            self.notify(instance.object, Some((instance.kind, changed)), |view| {
                let Some(columns) = catalog.kind(instance.kind).columns_of(view.interface) else {
                    return false;
                };
                view.fields.iter().any(|field| changed & (1 << columns[*field]) != 0)
            });
        }
    }

    pub(super) fn intrinsic_changed(&mut self, object: ObjectId, changed: &[Intrinsic]) {
        self.notify(object, None, |view| views_any(view, changed));
    }

    pub(super) fn move_body(&mut self, object: ObjectId, body: Body) {
        self.world.state.space.set(object, body);
        if self.world.state.space.is_unwatched(object) {
            return;
        }
        let mut is_watched = false;
        for object in self.world.state.space.with_carried(object) {
            is_watched |=
                self.notify(object, None, |view| views_any(view, &[Intrinsic::Position, Intrinsic::Heading]));
        }
        if !is_watched {
            self.world.state.space.mark_unwatched(object);
        }
    }

    pub(super) fn carrier_changed(&mut self, object: ObjectId) {
        self.intrinsic_changed(object, &[Intrinsic::Carrier, Intrinsic::Fastening]);
        for object in self.world.state.space.with_carried(object) {
            self.intrinsic_changed(object, &[Intrinsic::Position, Intrinsic::Heading, Intrinsic::Root]);
        }
    }

    pub(super) fn membership_changed(&mut self, relation: Instance) {
        self.world.state.wake(relation, reason::CHANGE);
    }

    /// Wakes the watchers of the affected views. Returns whether the object has any such watcher, joint or
    /// condition that depends on the change. `columns` are given if only fields have changed.
    fn notify(
        &mut self,
        object: ObjectId,
        columns: Option<(KindId, u128)>,
        is_affected: impl Fn(&View) -> bool,
    ) -> bool {
        let (state, catalog) = (&self.world.state, &self.content.catalog);
        let Some(entity) = state.entity(object) else { return false };
        let watches = |kind, role: Option<usize>| {
            catalog.kind(kind).views.iter().any(|view| view.watched && view.role == role && is_affected(view))
        };
        let watching = entity.archetype.kinds.iter().copied().filter(|kind| watches(*kind, None));
        let mut watchers = watching.map(|kind| Instance { kind, object }).collect_vec();
        // An object with no spec is a relation, whose own conditions may read the changed field.
        let mut has_dependents = self.content.has_joints(object).unwrap_or(true);
        for relation_ref in state.relation_refs(object) {
            has_dependents |= self.is_reviewed(relation_ref)
                && columns.is_none_or(|columns| self.content.may_lapse_with(relation_ref.kind, columns));
            if matches!(relation_ref.dependency, Dependency::Role(role) if watches(relation_ref.kind, Some(role)))
            {
                watchers.push(relation_ref.instance());
            }
        }
        if has_dependents {
            self.world.state.unsettled.insert(object);
        }
        watchers.iter().for_each(|watcher| self.world.state.wake(*watcher, reason::CHANGE));
        has_dependents || !watchers.is_empty()
    }
}
