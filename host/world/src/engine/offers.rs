//! Deduces what an actor can do now.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::assessment::with_verb;
use super::binding::{Binding, Given};
use crate::catalog::{InterfaceId, Source};
use crate::{ObjectId, Plugins, World};

/// A request that would be accepted now, with no further arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    pub verb: String,
    pub targets: Vec<ObjectId>,
}

impl World {
    /// Covers the objects within the scenario's horizon, and the verbs that have no required parameter.
    ///
    /// One spatial query groups the neighbours by interface. Each verb then tries only the objects that have
    /// the interface that a role needs, and drops a partial binding at its first false condition.
    pub fn offers(&self, actor: ObjectId, plugins: &mut dyn Plugins) -> Vec<Offer> {
        let Some(pose) = self.pose(actor).filter(|_| self.is_humanoid(actor)) else { return Vec::new() };
        let mut neighbours: BTreeMap<InterfaceId, Vec<ObjectId>> = BTreeMap::new();
        for object in self.nearby(pose.position, self.content.horizon, InterfaceId::OBJECT) {
            let interfaces =
                self.state.entity(object).into_iter().flat_map(|entity| entity.archetype.interfaces());
            for interface in interfaces.chain([InterfaceId::OBJECT]) {
                neighbours.entry(interface).or_default().push(object);
            }
        }
        let mut bindings = Vec::new();
        for (id, verb) in self.catalog().all_verbs().filter(|(_, verb)| !verb.is_unlisted) {
            let mut binder = self.binder(id, actor);
            binder.explains = false;
            for position in &verb.targets {
                let role = &self.catalog().relation(verb.kind).roles[*position];
                if matches!(role.source, Source::Named) {
                    binder.given[*position] =
                        Given::Among(neighbours.get(&role.needs).map_or(&[], Vec::as_slice));
                }
            }
            bindings.extend(with_verb(binder.bind().unwrap_or_default(), id));
        }
        let offer = |binding: Binding| {
            let verb = self.catalog().verb(binding.relation_state.verb?);
            let targets = verb.targets.iter().map(|role| binding.relation_state.object(*role));
            Some(Offer { verb: verb.name.clone(), targets: targets.collect::<Option<_>>()? })
        };
        let plans = self.check_and_approach(bindings, &[], plugins).into_iter().flatten();
        plans.filter_map(|plan| offer(plan.binding)).sorted().dedup().collect()
    }
}
