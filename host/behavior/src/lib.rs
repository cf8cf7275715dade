//! Behavior trees, and smart events, which are trees for several actors.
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

/// The state of all trees and smart events. Cloning is cheap, and gives an independent copy.
#[derive(Clone)]
pub struct Behavior {
    repertoire: Arc<Repertoire>,
    state: Arc<State>,
}

/// Whose nodes a tick reports on. Tracing changes nothing in the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trace {
    #[default]
    None,
    All,
    Of(ObjectId),
}

/// The state of an agent's default tree.
#[derive(Clone, Copy)]
struct Mind {
    run: RunId,
    /// The agent is in a smart event, is under command, or has been removed.
    is_away: bool,
}

#[derive(Clone, Default)]
struct State {
    memory: Memory,
    /// One for each of the tree set's agents, in the same order.
    minds: Vec<Mind>,
    plays: Plays,
    watch: Watch,
    /// The agents whose default trees have yet to stop, each with the next signal for that tree.
    yielding: BTreeMap<ObjectId, Order>,
    /// The agents that have been commanded, each with the tick until which its default tree waits.
    held: BTreeMap<ObjectId, u64>,
    /// The relations whose leaves an edit has removed. The next tick ends them.
    orphans: Vec<ObjectId>,
    /// The world's count of removed objects when it was last checked.
    removed: usize,
}

impl Behavior {
    pub fn start(tree_set: Arc<Repertoire>, world: &World) -> Self {
        let mut state: State = State::default();
        let programs =
            tree_set.agents.iter().map(|(agent, default_tree)| tree_set.program_for(Some(*agent), default_tree.tree));
        state.memory.reserve(programs.clone().map(|program| &tree_set.programs[program as usize]));
        let start_agent = |((agent, default_tree), program): (&(ObjectId, Arc<Habit>), _)| {
            let run: RunId = state.memory.open(&tree_set.programs, program, Some(*agent), None);
            state.memory.pass((&tree_set.programs, world), run, &default_tree.arguments);
            Mind { run, is_away: false }
        };
        state.minds = tree_set.agents.iter().zip(programs).map(start_agent).collect();
        Self { repertoire: tree_set, state: Arc::new(state) }
    }

    pub fn repertoire(&self) -> &Arc<Repertoire> {
        &self.repertoire
    }

    /// Sets entries on the blackboard of an agent's default tree. Unknown names are ignored.
    pub fn write(&mut self, world: &World, agent: ObjectId, entries: &[(String, Value)]) {
        if let Some(position) = self.repertoire.agent_position(agent) {
            let state: &mut State = Arc::make_mut(&mut self.state);
            let run: RunId = state.minds[position].run;
            state.memory.pass((&self.repertoire.programs, world), run, entries);
            state.memory.wake(run);
        }
    }

    /// The relations that an agent's default tree has requested, which it gives up when it is commanded.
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

    /// The smart events that have been requested and have not ended, with their numbers.
    pub fn events(&self) -> impl Iterator<Item = (u64, &Tree)> {
        self.state.plays.all.iter().map(|(number, smart_event)| (*number, &self.repertoire.trees[smart_event.tree]))
    }
}
