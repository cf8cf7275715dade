//! The STORM engine: it deduces what is possible, arbitrates requests, and animates relations.

mod arbitration;
mod assessment;
mod batch;
mod binding;
mod changes;
mod choices;
mod columns;
mod completed;
mod event;
mod final_checks;
mod humanoid;
mod initial_state;
mod lifecycle;
mod migration;
mod nodes;
mod offers;
mod operations;
mod output;
mod overloads;
mod rearrangement;
mod recipe;
mod revision;
mod rounds;
mod spans;
mod surroundings;
mod travel;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};

pub use assessment::{Refusal, Request, Setting};
pub(crate) use binding::RelaxedBinding;
pub use choices::Choice;
pub use completed::CompletedRequest;
pub use event::{Event, PluginFailure};
pub use initial_state::{InitialState, SetupError, SetupErrorSource};
pub use migration::{Migration, MigrationError};
pub use nodes::{Cue, NodeAnswers, NodeColumn, NodeRows, Reply};
pub use offers::Offer;

use crate::catalog::Topic;
use crate::state::Instance;
use crate::{Content, ObjectId, Plugins, Value, World};

/// Takes a world through one tick. The phases must be called in this order: `arbitrate`, `step_relations`,
/// `step_activities` and `step_space`.
pub struct Engine<'a> {
    world: &'a mut World,
    /// The world's content, borrowed separately so that it can be read while the state changes.
    content: &'a Content,
    plugins: &'a mut dyn Plugins,
    pending: Pending,
    events: Vec<Event>,
    /// An input to plugins' random numbers, so that each round draws new ones. Each phase starts from a fixed
    /// count, so that an object's numbers do not depend on how many rounds other objects took.
    round: u32,
}

/// Work that is always done before a phase ends, so that it is never part of a save.
#[derive(Clone, Default)]
struct Pending {
    envelopes: Vec<Envelope>,
    /// Relations that have just begun and have yet to take their first step.
    begun: Vec<Instance>,
    /// Relations that have ended and have yet to be removed.
    ended: Vec<ObjectId>,
    /// Ended relations that do not get their `ended` message, because handling it made them fail.
    silenced: BTreeSet<Instance>,
    /// For each relation that is new in this phase, the instance that started it.
    origins: BTreeMap<ObjectId, Instance>,
    /// Capacities that have failed while the world is being set up.
    rejections: Vec<SetupError>,
}

/// A queued message, with its sender and receiver.
#[derive(Clone)]
struct Envelope {
    receiver: Instance,
    sender: Option<ObjectId>,
    topic: Topic,
    arguments: Vec<Value>,
}

impl<'a> Engine<'a> {
    fn new(world: &'a mut World, content: &'a Content, plugins: &'a mut dyn Plugins) -> Self {
        Self { content, world, plugins, pending: Pending::default(), events: Vec::new(), round: 0 }
    }

    /// Runs `phases` as the next tick, and returns their result with the tick's events.
    pub fn tick<Output>(
        world: &mut World,
        plugins: &mut dyn Plugins,
        phases: impl FnOnce(&mut Engine<'_>) -> Output,
    ) -> (Output, Vec<Event>) {
        world.state.tick += 1;
        let content = world.content.clone();
        let mut engine = Engine::new(world, &content, plugins);
        (phases(&mut engine), engine.events)
    }

    /// Passes a tick in which nothing is due.
    pub fn skip_tick(world: &mut World) {
        world.state.tick += 1;
    }

    /// Gives access to trees, which read the world and call plugins before anything changes.
    pub fn world_and_plugins(&mut self) -> (&World, &mut dyn Plugins) {
        (self.world, self.plugins)
    }

    /// Gives access to the world and the tick's events, once the tick's work is done.
    pub fn world_and_events(&mut self) -> (&World, &mut [Event]) {
        (self.world, &mut self.events)
    }

    pub fn step_relations(&mut self) {
        self.step_due(true);
    }

    pub fn step_activities(&mut self) {
        self.step_due(false);
    }

    pub fn step_space(&mut self) {
        self.advance_journeys();
        self.settle();
    }

    fn step_due(&mut self, are_relations: bool) {
        let catalog = &self.content.catalog;
        let due =
            self.world.state.take_due(|instance| catalog.kind(instance.kind).is_relation() == are_relations);
        self.transact(&due);
    }
}
