//! Maintains spanning relations: one instance for each group of objects that another relation connects.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Engine;
use super::binding::Binding;
use crate::catalog::{Formation, InterfaceId, KindId, Source};
use crate::state::{Dependency, Instance, RelationState};
use crate::{ObjectId, Value, World};

impl Engine<'_> {
    pub(super) fn regroup_members(&mut self, group: ObjectId) {
        let Some(relation_state) = self.world.state.relation_state(group).cloned() else { return };
        if matches!(self.content.catalog.relation(relation_state.kind).formation, Formation::Spans(_)) {
            relation_state.roles[0].objects().for_each(|member| self.world.mark_for_regrouping(member, None));
            if !relation_state.roles[0].is_true() {
                self.end(group, None);
            }
        }
    }

    /// A group that grows or splits keeps its relation, and so its fields and its timer. A group whose
    /// relation is suspended gets a new one, since the member that caused the failure may have left.
    pub(super) fn update_spans(&mut self) {
        let mut placed = BTreeSet::new();
        let mut kept = BTreeSet::new();
        let mut touched = BTreeSet::new();
        let mut groups = Vec::new();
        for Instance { kind, object } in std::mem::take(&mut self.world.state.regrouped) {
            if placed.contains(&Instance { kind, object }) || !self.world.exists(object) {
                continue;
            }
            let Some(relation_state) = self.world.component(kind, object) else { continue };
            placed.extend(relation_state.roles[0].objects().map(|object| Instance { kind, object }));
            let present = relation_state.roles[0]
                .objects()
                .flat_map(|member| self.world.state.relation_refs(member))
                .filter(|group| group.kind == kind && group.dependency == Dependency::Role(0))
                .map(|group| group.relation)
                .collect_vec();
            let is_reused = |group: &ObjectId| !self.world.is_suspended(*group, kind) && kept.insert(*group);
            let reused = present.iter().copied().find(is_reused);
            touched.extend(present);
            groups.push((reused, relation_state));
        }
        touched.difference(&kept).for_each(|group| self.end(*group, None));
        for (reused, relation_state) in groups {
            let kind = relation_state.kind;
            if let Some(group) = reused {
                self.world.state.set_relation_state(group, relation_state, &self.content.catalog);
                self.membership_changed(Instance { kind, object: group });
            } else {
                let fields = self.content.catalog.kind(kind).defaults();
                let group = self.open(Binding { relation_state, fields, displaced: Vec::new() });
                self.begin(group, None);
            }
        }
    }
}

impl World {
    /// Marks an object's groups for an update: the groups connected by `spanned`, or else all of them.
    pub(super) fn mark_for_regrouping(&mut self, object: ObjectId, spanned: Option<KindId>) {
        for (kind, definition) in self.content.catalog.kinds() {
            if let Formation::Spans(over) = definition.relation.formation
                && spanned.is_none_or(|spanned| spanned == over)
                && let Some(member) =
                    definition.relation.roles.first().and_then(|role| self.member_for(object, role.needs))
            {
                self.state.regrouped.insert(Instance { kind, object: member });
            }
        }
    }

    /// Relations connect parts, such as ports. The group's member is the nearest owner that has the
    /// interface.
    fn member_for(&self, object: ObjectId, interface: InterfaceId) -> Option<ObjectId> {
        self.content.with_owners(object).find(|owner| self.has(*owner, interface))
    }

    fn component(&self, kind: KindId, start: ObjectId) -> Option<RelationState> {
        let relation = self.catalog().relation(kind);
        let Formation::Spans(spanned) = relation.formation else { return None };
        let first = relation.roles.first()?;
        let member_for = |object: ObjectId| self.member_for(object, first.needs);
        let mut members = BTreeSet::from([start]);
        let mut links = BTreeSet::new();
        let mut queue = vec![start];
        while let Some(member) = queue.pop() {
            let parts = self.content.with_parts(member).filter(|part| member_for(*part) == Some(member));
            let relation_refs = parts.flat_map(|part| self.state.relation_refs(part));
            for link in
                relation_refs.filter(|link| link.kind == spanned && self.state.is_running(link.relation))
            {
                links.insert(link.relation);
                let reached = self.state.participants(link.relation).filter_map(member_for);
                queue.extend(reached.filter(|other| members.insert(*other)));
            }
        }
        let mut roles = Vec::new();
        for role in &relation.roles {
            let listed = |objects: &BTreeSet<ObjectId>| {
                Value::of_objects(objects.iter().copied().filter(|object| self.has(*object, role.needs)))
            };
            roles.push(match role.source {
                Source::Links => listed(&links),
                Source::PartsOf(Some(0)) => {
                    let parts = self.parts_with(&roles[0], role.needs);
                    let is_inside =
                        |part: &ObjectId| member_for(*part).is_some_and(|owner| members.contains(&owner));
                    Value::of_objects(parts.objects().filter(is_inside))
                }
                Source::PartsOf(Some(owners)) => self.parts_with(&roles[owners], role.needs),
                _ => listed(&members),
            });
        }
        Some(RelationState::new(kind, roles))
    }
}
