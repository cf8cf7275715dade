//! Finds the interactions that get one step done without breaking a rule.
//!
//! From each moment it works back from the goal, through what verbs lack, to the requests that can be made now
//! (`graph`). It tries the most promising on a fork (`rehearsal`), and learns from those that fail (`search`).

mod graph;
mod impasse;
mod rehearsal;
mod search;

pub use impasse::{Impasse, Obstacle};
pub(crate) use rehearsal::{BEAT, Rehearsal};
use storm_sim::{Input, Moment, Simulation};
use storm_world::{Deed, ObjectId, World};

use crate::Action;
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
        self.plan_until(None, moment, step, leads, earlier)
    }

    /// Once `sought` is known to be on the way, that alone is given as the plan.
    pub(crate) fn plan_until(
        &mut self,
        sought: Option<&Deed>,
        moment: &Moment,
        step: usize,
        leads: &[ObjectId],
        earlier: Option<&Plan>,
    ) -> Outcome {
        let earlier: Option<&[Action]> = earlier.filter(|plan| plan.step == step).map(|plan| &*plan.actions);
        // A wait that is no longer needed would pass every time, and so never run out.
        let sooner: Option<&[Action]> =
            if let Some([Action::Wait(_), rest @ ..]) = earlier { Some(rest) } else { None };
        if let Some(actions) =
            sooner.into_iter().chain(earlier).find_map(|own| self.confirm(moment, step, own))
        {
            return Outcome::Found(Plan { step, actions });
        }
        let is_unsafe: bool = moment.progress.iter().any(|progress| progress.breaches().next().is_some());
        // A rule that can never be kept again must not stand in the way of the rest.
        match is_unsafe.then(|| Search::new(self, moment, step, leads, true).run(sought)) {
            Some(found @ Outcome::Found(_)) => found,
            _ => Search::new(self, moment, step, leads, false).run(sought),
        }
    }

    /// As many of these as it takes to do the step, if they do it.
    fn confirm(&mut self, moment: &Moment, step: usize, actions: &[Action]) -> Option<Vec<Action>> {
        let (mut moment, mut done): (Moment, Vec<Action>) = (moment.clone(), Vec::new());
        for action in actions {
            let rehearsal: Rehearsal = self.rehearse(&moment, action, Some(step));
            let is_done: bool = rehearsal.does(step);
            if rehearsal.objection().is_some()
                || (is_done && self.aftermath(&rehearsal).objection().is_some())
            {
                return None;
            }
            done.push(match action {
                Action::Wait(_) => Action::Wait(rehearsal.moment.tick() - moment.tick()),
                other => other.clone(),
            });
            if is_done {
                return Some(done);
            }
            moment = rehearsal.moment;
        }
        None
    }
}
