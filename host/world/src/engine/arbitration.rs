//! Admits the requests of one tick in a fair order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::assessment::Plan;
use super::{Engine, Refusal, Request};
use crate::catalog::Intrinsic;
use crate::{ObjectId, Phrase, Plugins, Value, World};

/// Consecutive seeds give each actor the first turn equally often, and so on average do any others.
fn first_turn(seed: u64, actors: usize) -> usize {
    let Some(block) = seed.checked_div(actors as u64).filter(|_| actors > 1) else { return 0 };
    let mut bits: [u8; 8] = [0; 8];
    blake3::Hasher::new().update(&block.to_le_bytes()).finalize_xof().fill(&mut bits);
    ((u128::from(seed) + u128::from(u64::from_le_bytes(bits))) % actors as u128) as usize
}

impl Engine<'_> {
    /// Whoever has lost the most contests since last winning one goes first. The seed breaks ties.
    /// Neither the order of the requests nor who stands nearer has any say.
    pub(super) fn admit_fairly(&mut self, requests: &[Request]) -> Vec<Result<ObjectId, Refusal>> {
        let mut actors: Vec<ObjectId> =
            requests.iter().map(|request| request.actor).collect::<BTreeSet<_>>().into_iter().collect();
        let turn: usize = first_turn(self.world.state.seed, actors.len());
        actors.rotate_left(turn);
        actors.sort_by_key(|actor| Reverse(self.world.state.losses.get(actor).copied().unwrap_or(0)));
        let ranks: BTreeMap<ObjectId, usize> = actors.into_iter().zip(0..).collect();
        let mut order: Vec<usize> = (0..requests.len()).collect();
        order.sort_by_key(|position| ranks[&requests[*position].actor]);

        let (mut admitted, mut winners): (Vec<ObjectId>, Vec<ObjectId>) = (Vec::new(), Vec::new());
        let mut verdicts: BTreeMap<usize, Result<ObjectId, Refusal>> = BTreeMap::new();
        for position in order {
            let request: &Request = &requests[position];
            let verdict: Result<ObjectId, Refusal> =
                self.world.assess(request, &admitted, self.plugins).map(|plan| {
                    let relations: Vec<ObjectId> = self.admit(plan);
                    winners.extend(relations.iter().map(|_| request.actor));
                    admitted.extend(&relations);
                    relations[0]
                });
            let blockers = verdict.as_ref().err().into_iter().flat_map(|refusal| &refusal.blockers);
            let beaten_by = blockers
                .filter_map(|blocker| Some(winners[admitted.iter().position(|other| other == blocker)?]));
            for winner in beaten_by.filter(|winner| *winner != request.actor).collect::<BTreeSet<ObjectId>>()
            {
                self.world.state.losses.remove(&winner);
                *self.world.state.losses.entry(request.actor).or_default() += 1;
            }
            verdicts.insert(position, verdict);
        }
        verdicts.into_values().collect()
    }

    /// Gives the requested relation, then its approach if it has one. It claims its objects at
    /// once, so that a contest is decided when it is asked for and not by a race on foot.
    fn admit(&mut self, plan: Plan) -> Vec<ObjectId> {
        let relation: ObjectId = self.open(plan.binding);
        let Some(mut approach) = plan.approach else {
            self.begin(relation, None);
            return vec![relation];
        };
        approach.bond.parent = Some(relation);
        let approach: ObjectId = self.open(approach);
        self.begin(approach, None);
        vec![relation, approach]
    }

    /// Ends whatever an actor has asked for. It comes before [`Engine::arbitrate`].
    pub fn stop(&mut self, actor: ObjectId) {
        self.world.undertakings(actor).into_iter().for_each(|relation| self.give_up(relation));
    }

    /// The same for one request.
    pub fn give_up(&mut self, relation: ObjectId) {
        let actor = self.world.state.bond(relation).and_then(|bond| {
            bond.roles[self.content.catalog.relation(bond.kind).actor_role()?]
                .as_object()
                .filter(|_| bond.verb.is_some())
        });
        if let Some(actor) = actor {
            self.end(relation, Some(Phrase::engine("stopped", [("actor", self.world.mention(actor))])));
        }
    }

    /// Says which event an object is in from now on.
    pub fn cast(&mut self, object: ObjectId, event: Option<&str>) {
        self.world.set_event(object, event);
        self.intrinsic_changed(object, &[Intrinsic::Event]);
    }
}

impl World {
    /// As it would be had these requests just been given up.
    pub fn without(&self, relations: &[ObjectId], plugins: &dyn Plugins) -> Self {
        let mut world: Self = self.clone();
        if !relations.is_empty() {
            let mut plugins: Box<dyn Plugins> = plugins.fresh();
            let mut engine: Engine<'_> = Engine::new(&mut world, &self.content, plugins.as_mut());
            relations.iter().for_each(|relation| engine.give_up(*relation));
            engine.transact(&[]);
        }
        world
    }

    /// Nobody is told, so this is for a world that is being restored.
    pub fn set_event(&mut self, object: ObjectId, event: Option<&str>) {
        match event {
            Some(event) => self.state.events.insert(object, Value::text(event)),
            None => self.state.events.remove(&object),
        };
    }
}
