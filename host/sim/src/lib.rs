//! The tick, forks, the state hash and saves.
//!
//! Internal to Storm.

mod moment;
mod save;

use std::sync::Arc;

pub use moment::Moment;
pub use save::{SAVE_FORMAT, SaveError, is_save};
use storm_behavior::{Behavior, Direction, Happening, Repertoire, Trace, Turn, Visit, Wish};
use storm_procedure::{Milestone, Procedure, Progress};
use storm_world::{
    Choice, Content, Decree, Deed, Engine, Event, FalseFact, ObjectId, Offer, Outset, Phrase, Plugins,
    Refusal, Request, Value, World,
};

/// A simulation state, with plugin instances that no other simulation uses.
pub struct Simulation {
    moment: Moment,
    plugins: Box<dyn Plugins>,
}

/// All that reaches a world from outside in one tick.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Actors who give up what they are doing. Stops are applied before the requests.
    pub stops: Vec<ObjectId>,
    pub requests: Vec<Request>,
    /// Smart events to start.
    pub wishes: Vec<Wish>,
    /// Entries to set on the blackboards of agents' default trees.
    pub writes: Vec<(ObjectId, Vec<(String, Value)>)>,
    /// Effects that are imposed on the world before trees and requests are run.
    pub decrees: Vec<Decree>,
    /// Answers to the procedure's questions, as they were typed.
    pub answers: Vec<(ObjectId, String)>,
}

/// The results of one tick.
#[derive(Debug)]
pub struct Tick {
    /// For each request, the relation that carries it out, or why none does.
    pub verdicts: Vec<Result<ObjectId, Refusal>>,
    /// For each requested smart event, its number, or why it was dropped.
    pub wishes: Vec<Result<u64, Phrase>>,
    pub decrees: Vec<Result<(), Phrase>>,
    pub events: Vec<Event>,
    pub happenings: Vec<Happening>,
    pub milestones: Vec<Milestone>,
    /// Empty unless the tick was traced.
    pub visits: Vec<Visit>,
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.stops.is_empty()
            && self.requests.is_empty()
            && self.wishes.is_empty()
            && self.writes.is_empty()
            && self.decrees.is_empty()
            && self.answers.is_empty()
    }
}

impl Simulation {
    pub fn start(
        (content, tree_set, procedure): (Arc<Content>, Arc<Repertoire>, Option<Arc<Procedure>>),
        seed: u64,
        mut plugins: Box<dyn Plugins>,
    ) -> Result<(Self, Vec<Event>), Vec<FalseFact>> {
        let Outset { world, events, .. } = Outset::new(content, seed, plugins.as_mut())?;
        Ok((Self { moment: Moment::first(world, tree_set, procedure), plugins }, events))
    }

    /// `plugins` must belong to the state's content.
    pub fn resume(state: Moment, plugins: Box<dyn Plugins>) -> Self {
        Self { moment: state, plugins }
    }

    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    pub fn world(&self) -> &World {
        &self.moment.world
    }

    /// Sets entries on an agent's blackboard, as `Input::writes` does at the start of a tick.
    pub fn write(&mut self, agent: ObjectId, entries: &[(String, Value)]) {
        self.moment.behavior.write(&self.moment.world, agent, entries);
    }

    pub fn tick(&mut self, input: &Input) -> Tick {
        self.traced_tick(input, Trace::None)
    }

    pub fn traced_tick(&mut self, input: &Input, trace: Trace) -> Tick {
        input.writes.iter().for_each(|(agent, entries)| self.write(*agent, entries));
        if let Some(progress) = self.moment.progress.as_mut().filter(|_| !input.decrees.is_empty()) {
            progress.outdate_readings(&self.moment.world);
        }
        let behavior: &mut Behavior = &mut self.moment.behavior;
        let ((mut results, behavior_tick, effect_results), events) =
            Engine::tick(&mut self.moment.world, self.plugins.as_mut(), |engine| {
                let behavior_input: Direction<'_> = Direction {
                    stops: &input.stops,
                    requests: &input.requests,
                    wishes: &input.wishes,
                    trace,
                };
                let effect_results: Vec<Result<(), Phrase>> =
                    input.decrees.iter().map(|effect| engine.decree(effect)).collect();
                let mut behavior_tick: Turn = behavior.think(engine, &behavior_input);
                input.stops.iter().for_each(|actor| engine.stop(*actor));
                let results: Vec<Result<ObjectId, Refusal>> = engine.arbitrate(&behavior_tick.requests);
                engine.step_relations();
                engine.step_activities();
                engine.step_space();
                behavior.observe(engine, &mut behavior_tick, &results);
                (results, behavior_tick, effect_results)
            });
        results.truncate(input.requests.len());
        let Moment { world, progress, .. } = &mut self.moment;
        let milestones = progress.as_mut().map(|progress| {
            let requests = events
                .iter()
                .filter_map(|event| if let Event::Performed(request) = event { Some(request) } else { None });
            progress.observe(world, &requests.collect::<Vec<&Deed>>(), &input.answers)
        });
        Tick {
            milestones: milestones.unwrap_or_default(),
            verdicts: results,
            wishes: behavior_tick.wishes,
            decrees: effect_results,
            events,
            happenings: behavior_tick.happenings,
            visits: behavior_tick.visits,
        }
    }

    /// The world as an actor's request would find it, once the requests of their default tree have been given
    /// up.
    fn yielded(&mut self, actor: ObjectId) -> World {
        self.moment.world.without(&self.moment.behavior.own_requests(actor), self.plugins.as_ref())
    }

    pub fn offers(&mut self, actor: ObjectId) -> Vec<Offer> {
        self.yielded(actor).offers(actor, self.plugins.as_mut())
    }

    /// Also returns the world, which the choices borrow from.
    pub fn choices(&mut self, actor: ObjectId, thing: ObjectId) -> (&World, Vec<Choice<'_>>) {
        (&self.moment.world, self.moment.world.choices(actor, thing, self.plugins.as_mut()))
    }

    pub fn why_not(&mut self, request: &Request) -> Option<Refusal> {
        self.yielded(request.actor).why_not(request, self.plugins.as_mut())
    }

    /// Nothing that happens in the fork can reach this simulation, even through a plugin that hides state.
    pub fn fork(&self) -> Self {
        self.at(self.moment.clone())
    }

    /// A simulation of another state of the same content, with fresh plugin instances.
    pub fn at(&self, state: Moment) -> Self {
        Self { moment: state, plugins: self.plugins.fresh() }
    }

    /// Switches to another state of the same content, and keeps the plugin instances. This is only for
    /// searches: a real run needs fresh instances, from `Simulation::fork_at`.
    pub fn jump(&mut self, state: Moment) {
        self.moment = state;
    }

    /// A digest of the whole state. It does not depend on how the files were written or ordered.
    pub fn hash(&self) -> String {
        let mut hasher: blake3::Hasher = blake3::Hasher::new();
        hasher.update(&serde_json::to_vec(&self.world().snapshot()).unwrap_or_default());
        let trees = Some(self.moment.behavior.record().for_hashing()).filter(|record| !record.is_empty());
        trees.iter().for_each(|record| _ = hasher.update(&serde_json::to_vec(record).unwrap_or_default()));
        let progress: Option<storm_procedure::Record> = self.moment.progress.as_ref().map(Progress::record);
        progress.iter().for_each(|record| _ = hasher.update(&serde_json::to_vec(record).unwrap_or_default()));
        hasher.finalize().to_hex()[..32].to_owned()
    }
}
