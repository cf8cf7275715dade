//! Which instances have to step, and when. An instance that is not scheduled costs nothing.

use itertools::Itertools;
use triomphe::Arc;

use super::{Dependency, Instance, RelationPhase, State, adjoins};
use crate::ObjectId;
use crate::catalog::KindId;

/// Why an instance steps. The bits are part of the plugin contract.
pub(crate) mod reason {
    pub(crate) const CREATED: u8 = 1;
    pub(crate) const TIMER: u8 = 2;
    pub(crate) const CHANGE: u8 = 4;
}

impl State {
    pub(super) fn timer(&self, instance: Instance) -> u64 {
        let row = self.row(instance.object, instance.kind);
        row.and_then(|row| self.table(instance.kind).timers.get(row).copied()).unwrap_or(0)
    }

    /// An earlier timer's entry stays on the agenda, and is dropped when it turns out to be stale.
    pub(crate) fn set_timer(&mut self, instance: Instance, tick: u64) {
        if let Some(row) = self.row(instance.object, instance.kind) {
            self.set_timers(row, tick, std::iter::once(instance));
        }
    }

    /// Sets the timers of instances of one kind, whose rows are consecutive on one page and start at `row`.
    pub(crate) fn set_timers(
        &mut self,
        row: usize,
        tick: u64,
        instances: impl ExactSizeIterator<Item = Instance> + Clone,
    ) {
        let Some(first) = instances.clone().next() else { return };
        self.table_mut(first.kind).timers.page_from_mut(row)[..instances.len()].fill(tick);
        Arc::make_mut(self.agenda.entry(tick).or_insert_with(|| Arc::new(Vec::new()))).extend(instances);
    }

    pub(crate) fn is_due(&self, instance: Instance) -> bool {
        self.timer(instance) > self.tick || self.woken.contains_key(&instance)
    }

    /// Whether a relation is making progress by itself. Otherwise it lasts until something ends it.
    pub(crate) fn is_under_way(&self, relation: ObjectId) -> bool {
        let Some(relation_state) = self.relation_state(relation) else { return false };
        let relation_refs = self.relation_refs(relation).iter();
        let mut children = relation_refs.filter(|relation_ref| relation_ref.dependency == Dependency::Parent);
        relation_state.phase == RelationPhase::Approaching
            || self.is_due(Instance { kind: relation_state.kind, object: relation })
            || self.space.journeys.iter().any(|(_, journey)| journey.relation == relation)
            || children.any(|relation_ref| self.is_under_way(relation_ref.relation))
    }

    /// The next tick in which anything steps or moves.
    pub(crate) fn next_due(&self) -> Option<u64> {
        let is_settled = self.unsettled.is_empty() && self.regrouped.is_empty();
        let is_active = !is_settled || !self.woken.is_empty() || !self.space.journeys.is_empty();
        is_active.then_some(self.tick + 1).or(self.agenda.get_min().map(|(tick, _)| *tick))
    }

    pub(crate) fn wake(&mut self, instance: Instance, reason: u8) {
        *self.woken.entry(instance).or_default() |= reason;
    }

    pub(crate) fn take_woken(&mut self, is_wanted: impl Fn(Instance) -> bool) -> Vec<(Instance, u8)> {
        let woken = self.woken.iter().map(|(instance, reasons)| (*instance, *reasons));
        let due = woken.filter(|(instance, _)| is_wanted(*instance)).collect_vec();
        for (instance, _) in &due {
            self.woken.remove(instance);
        }
        due
    }

    /// Takes the instances that are due and `is_wanted`, with their reasons.
    pub(crate) fn take_due(&mut self, is_wanted: impl Fn(Instance) -> bool) -> Vec<(Instance, u8)> {
        let mut due = self.take_woken(&is_wanted);
        let listed = self.agenda.get(&self.tick);
        let has_any = listed.is_some_and(|listed| listed.iter().any(|instance| is_wanted(*instance)));
        let Some(listed) = has_any.then(|| self.agenda.remove(&self.tick)).flatten() else { return due };
        let mut rows: Vec<(KindId, usize)> = Vec::with_capacity(listed.len());
        let mut others = Vec::new();
        due.reserve(listed.len());
        for instance in listed.iter().copied() {
            if !is_wanted(instance) {
                others.push(instance);
            } else if let Some(row) = self.row(instance.object, instance.kind)
                && self.table(instance.kind).timers.get(row) == Some(&self.tick)
            {
                rows.push((instance.kind, row));
                due.push((instance, reason::TIMER));
            }
        }
        for group in rows.chunk_by(|one, next| one.0 == next.0 && adjoins(one.1, next.1)) {
            self.table_mut(group[0].0).timers.page_from_mut(group[0].1)[..group.len()].fill(0);
        }
        if !others.is_empty() {
            self.agenda.insert(self.tick, Arc::new(others));
        }
        due
    }
}
