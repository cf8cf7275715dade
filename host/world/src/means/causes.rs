//! Traces a field back to its indirect causes: the fields that its capacity watches, the relations that send
//! it commands, the fields that those relations watch, and so on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;

use super::Aspect;
use crate::catalog::{Formation, InterfaceId, Kind, KindId, Topic};
use crate::state::{Instance, RelationRef};
use crate::{ObjectId, Value, World};

/// Limits the search to the nearest instances of a large network.
const INSTANCES_AT_MOST: usize = 400;

/// The aspects of objects that could affect a field, each with its number of links from the field.
pub(super) type IndirectCauses = BTreeMap<(ObjectId, Aspect), u32>;

/// Whether `sender` watches some field, and sends commands to an interface of `receiver`.
fn transmits(sender: &Kind, receiver: &Kind) -> bool {
    let is_received = |topic: Topic| matches!(topic, Topic::Command(interface, _) if receiver.columns_of(interface).is_some());
    sender.views.iter().any(|view| view.watched)
        && sender.sends.iter().any(|layout| is_received(layout.topic))
}

impl World {
    pub(super) fn indirect_causes(&self, roots: impl IntoIterator<Item = Instance>) -> IndirectCauses {
        let mut queue: VecDeque<(Instance, u32)> = roots.into_iter().map(|root| (root, 1)).collect();
        let mut causes = IndirectCauses::default();
        let mut seen = BTreeSet::new();
        while let Some((instance, distance)) = queue.pop_front().filter(|_| seen.len() < INSTANCES_AT_MOST) {
            let kind = self.catalog().kind(instance.kind);
            let senders = self.catalog().kinds().filter(|(_, other)| transmits(other, kind));
            let senders = senders.map(|(id, _)| id).collect_vec();
            for sender in &senders {
                if self.catalog().relation(*sender).formation == Formation::Started {
                    causes.entry((instance.object, Aspect::Relation(*sender))).or_insert(distance);
                }
            }
            let relations = self.state.relation_refs(instance.object).iter().map(RelationRef::instance);
            for sender in relations.filter(|relation| senders.contains(&relation.kind)) {
                queue.extend(seen.insert(sender).then_some((sender, distance)));
            }
            for source in self.watched_by(instance).into_iter().filter(|source| seen.insert(*source)) {
                for (interface, columns) in &self.catalog().kind(source.kind).interface_columns {
                    for field in 0..columns.len() {
                        causes.entry((source.object, Aspect::Field(*interface, field))).or_insert(distance);
                    }
                }
                queue.push_back((source, distance + 1));
            }
        }
        causes
    }

    fn watched_by(&self, watcher: Instance) -> Vec<Instance> {
        let roles = self.roles(watcher.object).map_or(&[][..], |(_, roles)| roles);
        let mut sources = Vec::new();
        for view in &self.catalog().kind(watcher.kind).views {
            let objects = match view.role {
                _ if !view.watched || view.interface == InterfaceId::OBJECT => continue,
                Some(role) => roles.get(role).into_iter().flat_map(Value::objects).collect(),
                None => vec![watcher.object],
            };
            sources.extend(objects.into_iter().filter_map(|object| self.provider(object, view.interface)));
        }
        sources
    }

    /// The capacities of these objects that start a kind of relation by themselves.
    pub(super) fn starters(&self, objects: &[ObjectId], started: KindId) -> Vec<Instance> {
        let starts = |kind: &&KindId| {
            let mut sends = self.catalog().kind(**kind).sends.iter();
            sends.any(|layout| matches!(layout.topic, Topic::Start { kind, .. } if kind == started))
        };
        let starters_on = |&object: &ObjectId| {
            self.state.kinds(object).iter().filter(starts).map(move |&kind| Instance { kind, object })
        };
        objects.iter().flat_map(starters_on).collect()
    }
}
