//! The tick, forks, the state hash and saves.
//!
//! Internal to Storm.

mod save;

use std::sync::Arc;

pub use save::{SAVE_FORMAT, SaveError, is_save};
use storm_world::{
    Choice, Content, Engine, Event, FalseFact, ObjectId, Offer, Outset, Plugins, Refusal, Request, World,
};

/// A world and the plugin instances that it alone uses.
pub struct Simulation {
    world: World,
    plugins: Box<dyn Plugins>,
}

/// All that reaches a world from outside in one tick.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Actors who give up what they are doing. This comes before the requests.
    pub stops: Vec<ObjectId>,
    pub requests: Vec<Request>,
}

#[derive(Debug)]
pub struct Tick {
    /// For each request, the relation that carries it out, or why none does.
    pub verdicts: Vec<Result<ObjectId, Refusal>>,
    pub events: Vec<Event>,
}

impl Simulation {
    pub fn start(
        content: Arc<Content>,
        seed: u64,
        mut plugins: Box<dyn Plugins>,
    ) -> Result<(Self, Vec<Event>), Vec<FalseFact>> {
        let Outset { world, events, .. } = Outset::new(content, seed, plugins.as_mut())?;
        Ok((Self { world, plugins }, events))
    }

    /// `plugins` are those of the world's content.
    pub fn resume(world: World, plugins: Box<dyn Plugins>) -> Self {
        Self { world, plugins }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn tick(&mut self, input: &Input) -> Tick {
        let (verdicts, events) = Engine::tick(&mut self.world, self.plugins.as_mut(), |engine| {
            input.stops.iter().for_each(|actor| engine.stop(*actor));
            let verdicts: Vec<Result<ObjectId, Refusal>> = engine.arbitrate(&input.requests);
            engine.step_relations();
            engine.step_activities();
            engine.step_space();
            verdicts
        });
        Tick { verdicts, events }
    }

    pub fn offers(&mut self, actor: ObjectId) -> Vec<Offer> {
        self.world.offers(actor, self.plugins.as_mut())
    }

    /// With the world, which the choices borrow from.
    pub fn choices(&mut self, actor: ObjectId, thing: ObjectId) -> (&World, Vec<Choice<'_>>) {
        (&self.world, self.world.choices(actor, thing, self.plugins.as_mut()))
    }

    pub fn why_not(&mut self, request: &Request) -> Option<Refusal> {
        self.world.why_not(request, self.plugins.as_mut())
    }

    /// Nothing that happens in the fork can reach this simulation, even through a plugin that hides state.
    pub fn fork(&self) -> Self {
        self.at(self.world.clone())
    }

    /// A simulation of another moment of the same content.
    pub fn at(&self, world: World) -> Self {
        Self { world, plugins: self.plugins.fresh() }
    }

    /// A digest of the whole state. It does not depend on how the files were spelled or ordered.
    pub fn hash(&self) -> String {
        let bytes: Vec<u8> = serde_json::to_vec(&self.world.snapshot()).unwrap_or_default();
        blake3::hash(&bytes).to_hex()[..32].to_owned()
    }
}
