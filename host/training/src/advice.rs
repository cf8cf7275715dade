//! What one person should do next.

use itertools::Itertools;
use storm_procedure::Progress;
use storm_sim::SimState;
use storm_world::ObjectId;

use crate::tutor::unfinished;
use crate::{Action, Impasse, Plan, PlanResult, Planner};

#[derive(Clone, Debug)]
pub enum Advice {
    Finished,
    /// The person is in the middle of something, or the team is about to finish.
    Busy,
    Next(Next),
    Stuck(Impasse),
    Undecided(Impasse),
}

#[derive(Clone, Debug)]
pub struct Next {
    pub plan: Plan,
    /// The step that the action is for, which may be an earlier one that has been undone.
    pub step: usize,
    pub action: Action,
}

impl Next {
    /// The object that a hint should point to.
    pub fn object(&self) -> Option<ObjectId> {
        if let Action::Request(request) = &self.action { request.targets.last().copied() } else { None }
    }
}

impl Planner {
    /// Plans the first of these steps that can be done. If none can, returns the first undecided result, or
    /// else the first failure.
    pub(crate) fn plan_any(
        &mut self,
        state: &SimState,
        steps: &[usize],
        leads: &[ObjectId],
        earlier: Option<&Plan>,
    ) -> Option<PlanResult> {
        let mut failure = None;
        for &step in steps.iter().sorted_by_key(|step| earlier.is_none_or(|plan| plan.step != **step)) {
            match self.plan(state, step, leads, earlier) {
                found @ PlanResult::Found(_) => return Some(found),
                open @ PlanResult::Undecided(_) if !matches!(failure, Some(PlanResult::Undecided(_))) => {
                    failure = Some(open)
                }
                other => failure = failure.or(Some(other)),
            }
        }
        failure
    }

    /// Advises from the state that the planner was created with.
    pub fn advise(&mut self, actor: ObjectId, earlier: Option<&Plan>) -> Advice {
        let now = self.state().clone();
        let Some(procedure) = unfinished(&now).map(Progress::procedure) else { return Advice::Finished };
        if now.world.is_at_work(actor) {
            return Advice::Busy;
        }
        let state = self.settle(&now, &procedure.actors()).state;
        let Some(progress) = &state.progress else { return Advice::Finished };
        let mut due = required_steps(progress);
        due.sort_by_key(|step| !procedure.is_for(*step, actor));
        match self.plan_any(&state, &due, &[actor], earlier) {
            Some(PlanResult::Found(plan)) => {
                // If the plan starts once the work in progress has finished, the first action is to wait.
                let action = match (plan.actions.first(), state.tick() - now.tick()) {
                    (Some(action), 0) => action.clone(),
                    (_, ticks) => Action::Wait(ticks.max(1)),
                };
                Advice::Next(Next { step: progress.undone().next().unwrap_or(plan.step), action, plan })
            }
            Some(PlanResult::Stuck(impasse)) => Advice::Stuck(impasse),
            Some(PlanResult::Undecided(impasse)) => Advice::Undecided(impasse),
            None => Advice::Busy,
        }
    }
}

/// The steps that are due and not optional.
pub(crate) fn required_steps(progress: &Progress) -> Vec<usize> {
    progress.due().into_iter().filter(|step| !progress.is_optional(*step)).collect()
}
