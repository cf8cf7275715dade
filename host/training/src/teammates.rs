//! What the virtual teammates do next.

use storm_procedure::Progress;
use storm_sim::SimState;
use storm_world::{CompletedRequest, ObjectId};

use crate::advice::required_steps;
use crate::trial::affects;
use crate::tutor::open_steps;
use crate::{Action, Plan, PlanResult, Planner};

#[derive(Clone, Debug, Default)]
pub struct Decision {
    /// None while it is somebody else's turn.
    pub action: Option<Action>,
    /// None once there is nothing left to do.
    pub outcome: Option<PlanResult>,
}

impl Planner {
    /// Decides the teammates' next action, from the state that the planner was created with. Teammates do the
    /// steps of their own roles, and help with the others. They do a step with no role only if no person is
    /// playing.
    pub fn decide(&mut self, teammates: &[ObjectId], earlier: Option<&Plan>) -> Decision {
        let now = self.state().clone();
        let Some(procedure) = now.progress.as_ref().map(Progress::procedure) else {
            return Decision::default();
        };
        let actors = procedure.actors();
        let mut people = procedure.actors();
        people.retain(|actor| !teammates.contains(actor));
        let state = self.settle(&now, &actors).state;
        let mut due = state.progress.as_ref().map(required_steps).unwrap_or_default();
        let is_theirs =
            |step: &usize| procedure.actor_of(*step).is_some_and(|actor| teammates.contains(&actor));
        if !people.is_empty() && due.iter().any(is_theirs) {
            due.retain(is_theirs);
        }
        let outcome = self.plan_any(&state, &due, if people.is_empty() { &actors } else { &people }, earlier);
        let action = match &outcome {
            Some(PlanResult::Found(plan)) => {
                self.teammate_action(plan, teammates, &now, state.tick() == now.tick())
            }
            _ => None,
        };
        Decision { action, outcome }
    }

    /// The teammates' next action in a plan. Out of turn they only prepare, such as by fetching a tool or
    /// holding a part.
    fn teammate_action(
        &mut self,
        plan: &Plan,
        teammates: &[ObjectId],
        now: &SimState,
        is_still: bool,
    ) -> Option<Action> {
        let is_theirs = |action: &&Action| action.actor().is_none_or(|actor| teammates.contains(&actor));
        if let Some(first) = plan.actions.first().filter(|first| is_still && is_theirs(first)) {
            return Some(first.clone());
        }
        let action @ Action::Request(request) = plan.actions.iter().find(is_theirs)? else { return None };
        let (progress, forecast) = (now.progress.as_ref()?, now.world.forecast(request)?);
        let completed = CompletedRequest::of(request);
        let affects_step = |step: usize| affects(&completed, &forecast, step, progress, &now.world);
        let is_claimed = !forecast.changes_nothing() && progress.procedure().leaves().any(affects_step);
        let mut own_steps =
            open_steps(progress).into_iter().filter(|step| progress.procedure().is_for(*step, request.actor));
        let is_next = plan.actions.first() == Some(action) && (!is_claimed || own_steps.any(affects_step));
        let is_preparation = !is_claimed && !forecast.changes_nothing();
        if now.world.is_at_work(request.actor) || !(is_next || is_preparation) {
            return None;
        }
        let rehearsal = self.rehearse(now, action, Some(plan.step));
        rehearsal.objection().is_none().then(|| action.clone())
    }
}
