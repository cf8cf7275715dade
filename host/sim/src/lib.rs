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

/// A moment, and the plugin instances that it alone uses.
pub struct Simulation {
    moment: Moment,
    plugins: Box<dyn Plugins>,
}

/// All that reaches a world from outside in one tick.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Actors who give up what they are doing. This comes before the requests.
    pub stops: Vec<ObjectId>,
    pub requests: Vec<Request>,
    /// Events to start.
    pub wishes: Vec<Wish>,
    /// Entries to set on agents' own blackboards.
    pub writes: Vec<(ObjectId, Vec<(String, Value)>)>,
    /// These come before all else.
    pub decrees: Vec<Decree>,
    /// To the procedure's questions, as they were typed.
    pub answers: Vec<(ObjectId, String)>,
}

#[derive(Debug)]
pub struct Tick {
    /// For each request, the relation that carries it out, or why none does.
    pub verdicts: Vec<Result<ObjectId, Refusal>>,
    /// For each wish, its event's number, or why that was dropped.
    pub wishes: Vec<Result<u64, Phrase>>,
    pub decrees: Vec<Result<(), Phrase>>,
    pub events: Vec<Event>,
    pub happenings: Vec<Happening>,
    pub milestones: Vec<Milestone>,
    /// Of a tick that was traced.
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
        (content, repertoire, procedure): (Arc<Content>, Arc<Repertoire>, Option<Arc<Procedure>>),
        seed: u64,
        mut plugins: Box<dyn Plugins>,
    ) -> Result<(Self, Vec<Event>), Vec<FalseFact>> {
        let Outset { world, events, .. } = Outset::new(content, seed, plugins.as_mut())?;
        Ok((Self { moment: Moment::first(world, repertoire, procedure), plugins }, events))
    }

    /// `plugins` are those of the moment's content.
    pub fn resume(moment: Moment, plugins: Box<dyn Plugins>) -> Self {
        Self { moment, plugins }
    }

    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    pub fn world(&self) -> &World {
        &self.moment.world
    }

    /// Sets entries of an agent's own blackboard, as [`Input::writes`] does at the start of a tick.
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
        let ((mut verdicts, turn, decrees), events) =
            Engine::tick(&mut self.moment.world, self.plugins.as_mut(), |engine| {
                let direction: Direction<'_> = Direction {
                    stops: &input.stops,
                    requests: &input.requests,
                    wishes: &input.wishes,
                    trace,
                };
                let decrees: Vec<Result<(), Phrase>> =
                    input.decrees.iter().map(|own| engine.decree(own)).collect();
                let mut turn: Turn = behavior.think(engine, &direction);
                input.stops.iter().for_each(|actor| engine.stop(*actor));
                let verdicts: Vec<Result<ObjectId, Refusal>> = engine.arbitrate(&turn.requests);
                engine.step_relations();
                engine.step_activities();
                engine.step_space();
                behavior.observe(engine, &mut turn, &verdicts);
                (verdicts, turn, decrees)
            });
        verdicts.truncate(input.requests.len());
        let Moment { world, progress, .. } = &mut self.moment;
        let milestones = progress.as_mut().map(|progress| {
            let deeds = events
                .iter()
                .filter_map(|own| if let Event::Performed(deed) = own { Some(deed) } else { None });
            progress.observe(world, &deeds.collect::<Vec<&Deed>>(), &input.answers)
        });
        Tick {
            milestones: milestones.unwrap_or_default(),
            verdicts,
            wishes: turn.wishes,
            decrees,
            events,
            happenings: turn.happenings,
            visits: turn.visits,
        }
    }

    /// The world as an actor's request would find it: their own tree gives way to that.
    fn yielded(&mut self, actor: ObjectId) -> World {
        self.moment.world.without(&self.moment.behavior.own_requests(actor), self.plugins.as_ref())
    }

    pub fn offers(&mut self, actor: ObjectId) -> Vec<Offer> {
        self.yielded(actor).offers(actor, self.plugins.as_mut())
    }

    /// With the world, which the choices borrow from.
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

    /// A simulation of another moment of the same content.
    pub fn at(&self, moment: Moment) -> Self {
        Self { moment, plugins: self.plugins.fresh() }
    }

    /// Goes to another moment of the same content, and keeps its plugin instances. That is for a search:
    /// a run that matters takes fresh ones, from [`Simulation::at`].
    pub fn jump(&mut self, moment: Moment) {
        self.moment = moment;
    }

    /// A digest of the whole state. It does not depend on how the files were spelled or ordered.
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
