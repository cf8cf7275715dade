//! Behavior trees, and the multi-actor events that are made of them.
//!
//! Internal to Storm. This crate does no I/O. Control flow is here, and whatever knows a domain is a plugin.

mod builtin;
mod chance;
mod compile;
mod events;
mod file;
mod happening;
mod inspection;
mod library;
pub mod limits;
mod memory;
pub mod palette;
mod parameter;
mod program;
mod record;
mod repertoire;
mod run_record;
mod staging;
mod tick;
mod walk;
mod xml;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use chance::key_of;
pub use compile::{Findings, Setting};
pub use events::{Casting, Cause, Trigger, Wish};
pub use file::{Mention, TreeFile};
pub use happening::{Billing, Contact, Happening, Outcome, Source, Visit};
pub use inspection::{Row, TreeView};
pub use library::{Flaw, Library};
pub use parameter::{Parameter, Part};
pub use program::Status;
pub use record::Record;
pub use repertoire::{Habit, Repertoire, Terms, Tree, Variants};
use storm_world::{ObjectId, Value, World};
pub use tick::{Direction, Turn};

use events::{Plays, Watch};
use memory::{Memory, RunId};
use walk::Order;

/// The trees and events of one moment. Cloning is cheap, and gives an independent copy.
#[derive(Clone)]
pub struct Behavior {
    repertoire: Arc<Repertoire>,
    state: Arc<State>,
}

/// Whose nodes a tick reports. It changes nothing in the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trace {
    #[default]
    None,
    All,
    Of(ObjectId),
}

#[derive(Clone, Copy)]
struct Mind {
    run: RunId,
    /// An event has it, somebody commands it, or it has gone.
    is_away: bool,
}

#[derive(Clone, Default)]
struct State {
    memory: Memory,
    /// For each of the repertoire's agents.
    minds: Vec<Mind>,
    plays: Plays,
    watch: Watch,
    /// The agents whose own trees have yet to stop, with what those do next.
    yielding: BTreeMap<ObjectId, Order>,
    /// The agents who have been commanded, with the tick until which their own trees wait.
    held: BTreeMap<ObjectId, u64>,
    /// The relations whose leaves an edit has taken away.
    orphans: Vec<ObjectId>,
    /// How many objects had gone when that was last looked into.
    removed: usize,
}

impl Behavior {
    pub fn start(repertoire: Arc<Repertoire>, world: &World) -> Self {
        let mut state: State = State::default();
        let programs =
            repertoire.agents.iter().map(|(agent, habit)| repertoire.program_for(Some(*agent), habit.tree));
        state.memory.reserve(programs.clone().map(|program| &repertoire.programs[program as usize]));
        let mind = |((agent, habit), program): (&(ObjectId, Arc<Habit>), _)| {
            let run: RunId = state.memory.open(&repertoire.programs, program, Some(*agent), None);
            state.memory.pass((&repertoire.programs, world), run, &habit.arguments);
            Mind { run, is_away: false }
        };
        state.minds = repertoire.agents.iter().zip(programs).map(mind).collect();
        Self { repertoire, state: Arc::new(state) }
    }

    pub fn repertoire(&self) -> &Arc<Repertoire> {
        &self.repertoire
    }

    /// Sets an entry of an agent's own blackboard, if its tree has that.
    pub fn write(&mut self, world: &World, agent: ObjectId, entries: &[(String, Value)]) {
        if let Some(position) = self.repertoire.agent_position(agent) {
            let state: &mut State = Arc::make_mut(&mut self.state);
            let run: RunId = state.minds[position].run;
            state.memory.pass((&self.repertoire.programs, world), run, entries);
            state.memory.wake(run);
        }
    }

    /// The relations that an agent's own tree has requested, which it gives up when it is commanded.
    pub fn own_requests(&self, agent: ObjectId) -> Vec<ObjectId> {
        let memory: &Memory = &self.state.memory;
        let runs = self
            .repertoire
            .agent_position(agent)
            .map(|position| memory.family(self.state.minds[position].run));
        let awaits =
            runs.into_iter().flatten().flat_map(|run| memory.awaits.range((run, 0)..(run, u32::MAX)));
        awaits.map(|(_, relation)| *relation).collect()
    }

    /// The events that have been asked for and have not ended, by their numbers.
    pub fn events(&self) -> impl Iterator<Item = (u64, &Tree)> {
        self.state.plays.all.iter().map(|(number, play)| (*number, &self.repertoire.trees[play.tree]))
    }
}
