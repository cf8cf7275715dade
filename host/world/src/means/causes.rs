//! Follows a field back to what could change it from afar: what its capacity watches, the relations that
//! command it, what those watch, and so on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Aspect;
use crate::catalog::{Formation, InterfaceId, Kind, KindId, Topic};
use crate::state::Instance;
use crate::{ObjectId, Value, World};

/// Of one network, only the nearest members count.
const INSTANCES_AT_MOST: usize = 400;

/// What could be changed on which object, with how many links lie between that and the effect.
pub(super) type Levers = BTreeMap<(ObjectId, Aspect), u32>;

/// Whether it hears of changes, and commands an interface of the other.
fn transmits(sender: &Kind, receiver: &Kind) -> bool {
    let is_heard = |topic: Topic| matches!(topic, Topic::Command(interface, _) if receiver.columns_of(interface).is_some());
    sender.views.iter().any(|view| view.watched) && sender.sends.iter().any(|port| is_heard(port.topic))
}

impl World {
    pub(super) fn levers(&self, roots: impl IntoIterator<Item = Instance>) -> Levers {
        let mut queue: VecDeque<(Instance, u32)> = roots.into_iter().map(|root| (root, 1)).collect();
        let (mut levers, mut seen): (Levers, BTreeSet<Instance>) = Default::default();
        while let Some((instance, distance)) = queue.pop_front().filter(|_| seen.len() < INSTANCES_AT_MOST) {
            let kind: &Kind = self.catalog().kind(instance.kind);
            let senders: Vec<KindId> = self
                .catalog()
                .kinds()
                .filter(|(_, other)| transmits(other, kind))
                .map(|(id, _)| id)
                .collect();
            for sender in &senders {
                if self.catalog().relation(*sender).formation == Formation::Started {
                    levers.entry((instance.object, Aspect::Relation(*sender))).or_insert(distance);
                }
            }
            let ties = self.state.ties(instance.object).iter().filter(|tie| senders.contains(&tie.kind));
            for sender in ties.map(|tie| Instance { kind: tie.kind, object: tie.relation }) {
                queue.extend(seen.insert(sender).then_some((sender, distance)));
            }
            for source in self.watched_by(instance).into_iter().filter(|source| seen.insert(*source)) {
                for (interface, columns) in &self.catalog().kind(source.kind).facets {
                    for field in 0..columns.len() {
                        levers.entry((source.object, Aspect::Field(*interface, field))).or_insert(distance);
                    }
                }
                queue.push_back((source, distance + 1));
            }
        }
        levers
    }

    fn watched_by(&self, watcher: Instance) -> Vec<Instance> {
        let roles: &[Value] = self.state.bond(watcher.object).map_or(&[], |bond| &bond.roles);
        let mut sources: Vec<Instance> = Vec::new();
        for view in &self.catalog().kind(watcher.kind).views {
            let objects: Vec<ObjectId> = match view.role {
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
            sends.any(|port| matches!(port.topic, Topic::Start { kind, .. } if kind == started))
        };
        let own = |object: &ObjectId| -> Vec<Instance> {
            let kinds = self.state.entity(*object).into_iter().flat_map(|entity| &entity.makeup.kinds);
            kinds.filter(starts).map(|kind| Instance { kind: *kind, object: *object }).collect()
        };
        objects.iter().flat_map(own).collect()
    }
}
