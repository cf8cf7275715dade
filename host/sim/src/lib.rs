//! The tick, forks, the state hash and saves.
//!
//! Internal to Storm.

mod save;
mod state;

use std::io::{BufWriter, Write};
use std::sync::Arc;

pub use save::{SAVE_FORMAT, SaveError, is_save};
use serde::Serialize;
pub use state::SimState;
use storm_behavior::{BehaviorEvent, BehaviorInput, Fingerprints, SmartEventRequest, Trace, TreeSet, Visit};
use storm_procedure::{Milestone, Procedure, Progress};
use storm_world::{
    Choice, Content, Engine, Event, ImposedEffect, InitialState, ObjectId, Offer, Phrase, PluginFailure,
    Plugins, Refusal, Request, SetupError, Value, World,
};

/// BLAKE3 hashes many kibibytes at once much faster than one at a time.
const HASH_BUFFER_BYTES: usize = 32 << 10;

/// A simulation state, with plugin instances that no other simulation uses.
pub struct Simulation {
    state: SimState,
    plugins: Box<dyn Plugins>,
    /// Without input, the ticks before this one change nothing but the time.
    rests_until: u64,
}

/// All that reaches a world from outside in one tick.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Actors who give up what they are doing. Stops are applied before the requests.
    pub stops: Vec<ObjectId>,
    pub requests: Vec<Request>,
    /// Smart events to start.
    pub smart_events: Vec<SmartEventRequest>,
    /// Entries to set on the blackboards of agents' default trees.
    pub writes: Vec<(ObjectId, Vec<(String, Value)>)>,
    /// Effects that are imposed on the world before trees and requests are run.
    pub imposed_effects: Vec<ImposedEffect>,
    /// Answers to the procedure's questions, as they were typed.
    pub answers: Vec<(ObjectId, String)>,
}

/// The results of one tick.
#[derive(Debug, Default)]
pub struct Tick {
    /// For each request, the relation that carries it out, or why none does.
    pub request_results: Vec<Result<ObjectId, Refusal>>,
    /// For each requested smart event, its number, or why it was dropped.
    pub smart_event_results: Vec<Result<u64, Phrase>>,
    pub effect_results: Vec<Result<(), Phrase>>,
    pub events: Vec<Event>,
    pub behavior_events: Vec<BehaviorEvent>,
    pub milestones: Vec<Milestone>,
    /// Empty unless the tick was traced.
    pub visits: Vec<Visit>,
    /// Nothing was due, so only the time has changed.
    pub is_skipped: bool,
}

impl Tick {
    /// The failures of steps and of tree nodes, and those of the checks that refused the input's requests.
    pub fn plugin_failures(&self, input: &Input, world: &World) -> Vec<PluginFailure> {
        let steps = self.events.iter().filter_map(|event| match event {
            Event::PluginFailure(failure) => Some(failure.clone()),
            _ => None,
        });
        let nodes = self.behavior_events.iter().filter_map(|event| match event {
            BehaviorEvent::PluginFailure(failure) => Some(failure.clone()),
            _ => None,
        });
        let results = input.requests.iter().zip(&self.request_results);
        let checks =
            results.filter_map(|(request, result)| result.as_ref().err()?.plugin_failure(request, world));
        steps.chain(nodes).chain(checks).collect()
    }
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.stops.is_empty()
            && self.requests.is_empty()
            && self.smart_events.is_empty()
            && self.writes.is_empty()
            && self.imposed_effects.is_empty()
            && self.answers.is_empty()
    }
}

impl Simulation {
    pub fn start(
        (content, tree_set, procedure): (Arc<Content>, Arc<TreeSet>, Option<Arc<Procedure>>),
        seed: u64,
        mut plugins: Box<dyn Plugins>,
    ) -> Result<(Self, Vec<Event>), Vec<SetupError>> {
        let InitialState { world, events, .. } = InitialState::new(content, seed, plugins.as_mut())?;
        Ok((Self::resume(SimState::initial(world, tree_set, procedure), plugins), events))
    }

    /// `plugins` must belong to the state's content.
    pub fn resume(state: SimState, plugins: Box<dyn Plugins>) -> Self {
        Self { state, plugins, rests_until: 0 }
    }

    pub fn state(&self) -> &SimState {
        &self.state
    }

    pub fn world(&self) -> &World {
        &self.state.world
    }

    /// Sets entries on an agent's blackboard, as `Input::writes` does at the start of a tick.
    pub fn write(&mut self, agent: ObjectId, entries: &[(String, Value)]) {
        self.state.behavior.write(&self.state.world, agent, entries);
    }

    pub fn tick(&mut self, input: &Input) -> Tick {
        self.traced_tick(input, Trace::None)
    }

    /// How many of the next ticks will change nothing but the time, unless they have input.
    pub fn resting_ticks(&self) -> u64 {
        self.rests_until.saturating_sub(self.state.tick() + 1)
    }

    pub fn traced_tick(&mut self, input: &Input, trace: Trace) -> Tick {
        if input.is_empty() && self.resting_ticks() > 0 {
            Engine::skip_tick(&mut self.state.world);
            return Tick { is_skipped: true, ..Tick::default() };
        }
        let now = self.state.tick() + 1;
        let due = self.world().next_due().unwrap_or(u64::MAX);
        let is_idle = due > now + 1 && input.is_empty() && self.state.behavior.is_dormant();
        let earlier = self.state.progress.as_ref().filter(|_| is_idle).cloned();
        let tick = self.run_tick(input, trace);
        let progress = self.state.progress.as_ref().zip(earlier);
        let deadline = progress.and_then(|(progress, earlier)| progress.next_deadline(&earlier, now));
        self.rests_until = if is_idle { due.min(deadline.unwrap_or(u64::MAX)) } else { 0 };
        tick
    }

    fn run_tick(&mut self, input: &Input, trace: Trace) -> Tick {
        input.writes.iter().for_each(|(agent, entries)| self.write(*agent, entries));
        if let Some(progress) = self.state.progress.as_mut().filter(|_| !input.imposed_effects.is_empty()) {
            progress.outdate_readings(&self.state.world);
        }
        let behavior = &mut self.state.behavior;
        let phases = |engine: &mut Engine<'_>| {
            let Input { stops, requests, smart_events, imposed_effects, .. } = input;
            let effect_results = imposed_effects.iter().map(|effect| engine.impose(effect)).collect();
            let mut behavior_tick =
                behavior.tick_trees(engine, &BehaviorInput { stops, requests, smart_events, trace });
            stops.iter().for_each(|actor| engine.stop(*actor));
            let results = engine.arbitrate(&behavior_tick.requests);
            engine.step_relations();
            engine.step_activities();
            engine.step_space();
            behavior.observe(engine, &mut behavior_tick, &results);
            (results, behavior_tick, effect_results)
        };
        let ((mut results, behavior_tick, effect_results), events) =
            Engine::tick(&mut self.state.world, self.plugins.as_mut(), phases);
        results.truncate(input.requests.len());
        let SimState { world, progress, .. } = &mut self.state;
        let requests = events
            .iter()
            .filter_map(|event| if let Event::Performed(request) = event { Some(request) } else { None });
        let milestones = progress
            .as_mut()
            .map(|progress| progress.observe(world, &Vec::from_iter(requests), &input.answers));
        Tick {
            milestones: milestones.unwrap_or_default(),
            request_results: results,
            smart_event_results: behavior_tick.smart_event_results,
            effect_results,
            events,
            behavior_events: behavior_tick.behavior_events,
            visits: behavior_tick.visits,
            is_skipped: false,
        }
    }

    /// The world as an actor's request would find it, once the requests of their default tree have been given
    /// up.
    fn world_for_request(&mut self, actor: ObjectId) -> World {
        self.state.world.without(&self.state.behavior.default_tree_requests(actor), self.plugins.as_ref())
    }

    pub fn offers(&mut self, actor: ObjectId) -> Vec<Offer> {
        self.world_for_request(actor).offers(actor, self.plugins.as_mut())
    }

    /// Also returns the world, which the choices borrow from.
    pub fn choices(&mut self, actor: ObjectId, thing: ObjectId) -> (&World, Vec<Choice<'_>>) {
        (&self.state.world, self.state.world.choices(actor, thing, self.plugins.as_mut()))
    }

    pub fn why_not(&mut self, request: &Request) -> Option<Refusal> {
        self.world_for_request(request.actor).why_not(request, self.plugins.as_mut())
    }

    /// Nothing that happens in the fork can reach this simulation, even through a plugin that hides state.
    pub fn fork(&self) -> Self {
        self.fork_at(self.state.clone())
    }

    /// A simulation of another state of the same content, with fresh plugin instances.
    pub fn fork_at(&self, state: SimState) -> Self {
        Self::resume(state, self.plugins.fresh())
    }

    /// Switches to another state of the same content, and keeps the plugin instances. This is only for
    /// searches: a real run needs fresh instances, from `Simulation::fork_at`.
    pub fn set_state(&mut self, state: SimState) {
        (self.state, self.rests_until) = (state, 0);
    }

    pub fn release_idle_plugins(&mut self) {
        self.plugins.release_idle();
    }

    /// A digest of the whole state. It does not depend on how the files were written or ordered.
    pub fn hash(&self) -> String {
        fn feed(hasher: &mut impl Write, part: Option<impl Serialize>) {
            part.iter().for_each(|part| _ = serde_json::to_writer(&mut *hasher, part));
        }
        let mut hasher = blake3::Hasher::new();
        let mut buffer = BufWriter::with_capacity(HASH_BUFFER_BYTES, &mut hasher);
        feed(&mut buffer, Some(self.world().streamed_snapshot()));
        feed(&mut buffer, self.state.behavior.streamed_record(Fingerprints::Cleared));
        feed(&mut buffer, self.state.progress.as_ref().map(Progress::record));
        drop(buffer);
        hasher.finalize().to_hex()[..32].to_owned()
    }
}
