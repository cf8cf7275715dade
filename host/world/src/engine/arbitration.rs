//! Admits the requests of one tick in a fair order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::assessment::Admission;
use super::{Engine, Refusal, Request};
use crate::catalog::Intrinsic;
use crate::{ObjectId, Phrase, Plugins, Value, World};

/// The position of the actor who goes first. Over consecutive seeds each actor goes first equally often, and
/// over other seeds that holds on average.
fn first_turn(seed: u64, actors: usize) -> usize {
    let Some(block) = seed.checked_div(actors as u64).filter(|_| actors > 1) else { return 0 };
    let mut bits: [u8; 8] = [0; 8];
    blake3::Hasher::new().update(&block.to_le_bytes()).finalize_xof().fill(&mut bits);
    ((u128::from(seed) + u128::from(u64::from_le_bytes(bits))) % actors as u128) as usize
}

impl Engine<'_> {
    /// Whoever has lost the most contests since last winning one goes first, and the seed breaks ties. The
    /// order of the requests and the distance to the target do not matter.
    ///
    /// Returns, for each request, the relation that carries it out, or the refusal.
    pub fn arbitrate(&mut self, requests: &[Request]) -> Vec<Result<ObjectId, Refusal>> {
        let mut actors = requests.iter().map(|request| request.actor).sorted().dedup().collect_vec();
        let turn = first_turn(self.world.state.seed, actors.len());
        actors.rotate_left(turn);
        actors.sort_by_key(|actor| Reverse(self.world.state.losses.get(actor).copied().unwrap_or(0)));
        let ranks: BTreeMap<ObjectId, usize> = actors.into_iter().zip(0..).collect();
        let order = (0..requests.len()).sorted_by_key(|position| ranks[&requests[*position].actor]);

        let mut admitted = Vec::new();
        let mut winners = Vec::new();
        let mut results: BTreeMap<usize, Result<ObjectId, Refusal>> = BTreeMap::new();
        for position in order {
            let request = &requests[position];
            let result = self.world.assess(request, &admitted, self.plugins).map(|plan| {
                let relations = self.admit(plan);
                winners.extend(relations.iter().map(|_| request.actor));
                admitted.extend(&relations);
                relations[0]
            });
            let blockers = result.as_ref().err().into_iter().flat_map(|refusal| &refusal.blockers);
            let beaten_by = blockers
                .filter_map(|blocker| Some(winners[admitted.iter().position(|other| other == blocker)?]));
            for winner in beaten_by.filter(|winner| *winner != request.actor).sorted().dedup() {
                self.world.state.losses.remove(&winner);
                *self.world.state.losses.entry(request.actor).or_default() += 1;
            }
            results.insert(position, result);
        }
        results.into_values().collect()
    }

    /// Returns the requested relation, then the sub-relation that walks to the target, if one is needed. The
    /// relation claims its objects at once, so that the first to arrive has no advantage.
    fn admit(&mut self, plan: Admission) -> Vec<ObjectId> {
        let relation = self.open(plan.binding);
        let Some(mut approach) = plan.approach else {
            self.begin(relation, None);
            return vec![relation];
        };
        approach.relation_state.parent = Some(relation);
        let approach = self.open(approach);
        self.begin(approach, None);
        vec![relation, approach]
    }

    /// Ends every relation that an actor has requested. Call this before `arbitrate` in a tick.
    pub fn stop(&mut self, actor: ObjectId) {
        self.world.active_requests(actor).into_iter().for_each(|relation| self.cancel_request(relation));
    }

    /// Ends one requested relation.
    pub fn cancel_request(&mut self, relation: ObjectId) {
        let relation_state = self.world.state.relation_state(relation);
        let requested = relation_state.filter(|relation_state| relation_state.verb.is_some());
        if let Some(actor) = requested.and_then(|requested| requested.actor(&self.content.catalog)) {
            self.end(relation, Some(Phrase::engine("stopped", [("actor", self.world.mention(actor))])));
        }
    }

    /// Sets the smart event that an object is cast in, and notifies the object's watchers.
    pub fn cast(&mut self, object: ObjectId, event: Option<&str>) {
        self.world.set_event(object, event);
        self.intrinsic_changed(object, &[Intrinsic::Event]);
    }
}

impl World {
    /// A copy of the world in which these requested relations have been cancelled.
    pub fn without(&self, relations: &[ObjectId], plugins: &dyn Plugins) -> Self {
        let mut world = self.clone();
        if !relations.is_empty() {
            let mut plugins: Box<dyn Plugins> = plugins.fresh();
            let mut engine = Engine::new(&mut world, &self.content, plugins.as_mut());
            relations.iter().for_each(|relation| engine.cancel_request(*relation));
            engine.transact(&[]);
        }
        world
    }

    /// Like `Engine::cast`, but notifies no watcher. For a world that is being restored.
    pub fn set_event(&mut self, object: ObjectId, event: Option<&str>) {
        match event {
            Some(event) => self.state.smart_events.insert(object, Value::text(event)),
            None => self.state.smart_events.remove(&object),
        };
    }
}
