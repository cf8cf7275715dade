//! Passes on a change to those that asked to hear of it, and to nobody else.

use super::Engine;
use crate::catalog::{Catalog, InterfaceId, Intrinsic, View};
use crate::state::{Instance, Link, Tie, reason};
use crate::{ObjectId, Value};

impl Engine<'_> {
    /// Writes an instance's fields, each given with its column.
    pub(super) fn write(&mut self, instance: Instance, writes: impl IntoIterator<Item = (usize, Value)>) {
        let Some(row) = self.world.state.row(instance.object, instance.kind) else { return };
        let catalog: &Catalog = &self.content.catalog;
        let mut changed: u128 = 0;
        for (column, value) in writes {
            *self.world.state.table_mut(instance.kind).columns[column].at(row) = value;
            changed |= 1 << column;
        }
        if changed != 0 {
            self.notify(instance.object, |view| {
                let columns: Option<&[usize]> = catalog.kind(instance.kind).columns_of(view.interface);
                columns.is_some_and(|columns| {
                    view.fields.iter().any(|field| changed & (1 << columns[*field]) != 0)
                })
            });
        }
    }

    pub(super) fn intrinsic_changed(&mut self, object: ObjectId, changed: &[Intrinsic]) {
        self.notify(object, |view| {
            view.interface == InterfaceId::OBJECT
                && view.fields.iter().any(|field| changed.contains(&Intrinsic::ALL[*field]))
        });
    }

    pub(super) fn moved(&mut self, object: ObjectId) {
        for object in self.world.state.space.load(object) {
            self.intrinsic_changed(object, &[Intrinsic::Position, Intrinsic::Heading]);
        }
    }

    pub(super) fn carrier_changed(&mut self, object: ObjectId) {
        self.intrinsic_changed(object, &[Intrinsic::Carrier, Intrinsic::Fastening]);
        for object in self.world.state.space.load(object) {
            self.intrinsic_changed(object, &[Intrinsic::Position, Intrinsic::Heading, Intrinsic::Root]);
        }
    }

    pub(super) fn membership_changed(&mut self, relation: Instance) {
        self.world.state.stir(relation, reason::CHANGE);
    }

    fn notify(&mut self, object: ObjectId, is_affected: impl Fn(&View) -> bool) {
        let (state, catalog) = (&self.world.state, &self.content.catalog);
        let Some(entity) = state.entity(object) else { return };
        let watches = |kind, role: Option<usize>| {
            catalog.kind(kind).views.iter().any(|view| view.watched && view.role == role && is_affected(view))
        };
        let siblings = entity
            .makeup
            .kinds
            .iter()
            .filter(|kind| watches(**kind, None))
            .map(|kind| Instance { kind: *kind, object });
        let ties: &[Tie] = state.ties(object);
        let relations =
            ties.iter().filter(|tie| matches!(tie.link, Link::Role(role) if watches(tie.kind, Some(role))));
        let watchers: Vec<Instance> =
            siblings.chain(relations.map(|tie| Instance { kind: tie.kind, object: tie.relation })).collect();
        let has_joint =
            |object: &ObjectId| self.content.spec(*object).is_none_or(|spec| spec.joint.is_some());
        let has_dependents: bool = ties.iter().any(|tie| self.is_reviewed(tie))
            || self.content.parts(object).iter().chain([&object]).any(has_joint);
        if has_dependents {
            self.world.state.unsettled.insert(object);
        }
        for watcher in watchers {
            self.world.state.stir(watcher, reason::CHANGE);
        }
    }
}
