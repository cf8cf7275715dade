//! Finds the interactions that get one step done without breaking a rule.
//!
//! From each moment it works back from the goal, through what verbs lack, to the requests that can be made now
//! (`graph`). It tries the most promising on a fork (`rehearsal`), and learns from those that fail (`search`).
//! Last, it drops the actions that the plan can do without (`pruning`).

mod graph;
mod impasse;
mod pruning;
mod rehearsal;
mod search;

pub use impasse::{Impasse, Obstacle};
pub(crate) use rehearsal::{BEAT, Rehearsal};
use storm_sim::{Input, Moment, Simulation};
use storm_world::means::Need;
use storm_world::{Deed, ObjectId, World};

use crate::Action;
use graph::{Brief, Graph};
use search::Search;

/// Interactions that may be tried for one step.
pub const USUAL_BUDGET: usize = 400;

/// It has plugin instances of its own, so nothing that it tries can reach a run.
pub struct Planner {
    simulation: Simulation,
    budget: usize,
    /// How many interactions it has tried in searches.
    pub expansions: usize,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub step: usize,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Found(Plan),
    /// Every way that the verbs' declarations suggest has been tried.
    Stuck(Impasse),
    /// The budget ran out first.
    Undecided(Impasse),
}

impl Plan {
    /// Takes off what a tick has done of it.
    pub fn follow(&mut self, input: &Input, deeds: &[&Deed], world: &World) {
        match self.actions.first_mut() {
            Some(Action::Wait(left)) if *left > 1 => *left -= 1,
            Some(Action::Wait(_)) => drop(self.actions.remove(0)),
            _ => {}
        }
        let is_done = |action: &Action| match action {
            Action::Stop(actor) => input.stops.contains(actor),
            Action::Answer(actor, _) => input.answers.iter().any(|(own, _)| own == actor),
            other => deeds.iter().any(|deed| other.is(deed, world)),
        };
        self.actions
            .iter()
            .position(is_done)
            .into_iter()
            .for_each(|position| drop(self.actions.remove(position)));
    }
}

impl Planner {
    pub fn new(simulation: &Simulation, budget: usize) -> Self {
        Self { simulation: simulation.fork(), budget, expansions: 0 }
    }

    /// The moment that it was made from, until it has been used.
    pub fn moment(&self) -> &Moment {
        self.simulation.moment()
    }

    /// `leads` do what the step itself asks, unless it has a role, and anyone in the procedure may help.
    /// An earlier plan is kept to while it still works, so that advice does not waver.
    pub fn plan(
        &mut self,
        moment: &Moment,
        step: usize,
        leads: &[ObjectId],
        earlier: Option<&Plan>,
    ) -> Outcome {
        let earlier: Option<&[Action]> = earlier.filter(|plan| plan.step == step).map(|plan| &*plan.actions);
        // A wait that is no longer needed would pass every time, and so never run out.
        let sooner: Option<&[Action]> =
            if let Some([Action::Wait(_), rest @ ..]) = earlier { Some(rest) } else { None };
        let mut remembered = sooner.into_iter().chain(earlier);
        if let Some(done) = remembered.find_map(|actions| self.follow_through(moment, step, actions, None)) {
            return Outcome::Found(Plan {
                step,
                actions: done.into_iter().map(|(_, action)| action).collect(),
            });
        }
        let is_unsafe: bool = moment.progress.iter().any(|progress| progress.breaches().next().is_some());
        // A rule that can never be kept again must not stand in the way of the rest.
        match is_unsafe.then(|| Search::new(self, moment, step, leads, true).run()) {
            Some(found @ Outcome::Found(_)) => found,
            _ => Search::new(self, moment, step, leads, false).run(),
        }
    }

    /// The actions that are declared to meet a need of the step, or a need of one of those, each with that need.
    pub(crate) fn declared_ways(moment: &Moment, step: usize, leads: &[ObjectId]) -> Vec<(Action, Need)> {
        let Some(progress) = &moment.progress else { return Vec::new() };
        let brief = Brief::new(moment, step, leads, false);
        Graph::new(&moment.world, progress, &brief).direct_ways(&moment.world, progress, &brief)
    }
}
