//! What the virtual teammates do next.

use storm_procedure::Progress;
use storm_sim::Moment;
use storm_world::{Deed, ObjectId};

use crate::advice::required;
use crate::planner::Rehearsal;
use crate::trial::bears_on;
use crate::tutor::open_steps;
use crate::{Action, Outcome, Plan, Planner};

#[derive(Clone, Debug, Default)]
pub struct Decision {
    /// None while it is somebody else's turn.
    pub action: Option<Action>,
    /// None once there is nothing left to do.
    pub outcome: Option<Outcome>,
}

impl Planner {
    /// They do the steps of their own roles, and help with the others. A step with no role is theirs only if
    /// nobody else is there. It is for the moment that the planner was made from.
    pub fn decide(&mut self, crew: &[ObjectId], earlier: Option<&Plan>) -> Decision {
        let now: Moment = self.moment().clone();
        let Some(procedure) = now.progress.as_ref().map(Progress::procedure) else {
            return Decision::default();
        };
        let (actors, mut people): (Vec<ObjectId>, Vec<ObjectId>) = (procedure.actors(), procedure.actors());
        people.retain(|actor| !crew.contains(actor));
        let moment: Moment = self.settle(&now, &actors).moment;
        let mut due: Vec<usize> = moment.progress.as_ref().map(required).unwrap_or_default();
        let is_theirs = |step: &usize| procedure.actor_of(*step).is_some_and(|actor| crew.contains(&actor));
        if !people.is_empty() && due.iter().any(is_theirs) {
            due.retain(is_theirs);
        }
        let outcome: Option<Outcome> =
            self.plan_any(&moment, &due, if people.is_empty() { &actors } else { &people }, earlier);
        let action: Option<Action> = match &outcome {
            Some(Outcome::Found(plan)) => self.share_of(plan, crew, &now, moment.tick() == now.tick()),
            _ => None,
        };
        Decision { action, outcome }
    }

    /// Out of turn, a teammate only gets ready: fetches a tool, say, or takes hold of something.
    fn share_of(&mut self, plan: &Plan, crew: &[ObjectId], now: &Moment, is_still: bool) -> Option<Action> {
        let is_theirs = |action: &&Action| action.actor().is_none_or(|actor| crew.contains(&actor));
        if let Some(first) = plan.actions.first().filter(|first| is_still && is_theirs(first)) {
            return Some(first.clone());
        }
        let action @ Action::Request(request) = plan.actions.iter().find(is_theirs)? else { return None };
        let (progress, forecast) = (now.progress.as_ref()?, now.world.forecast(request)?);
        let deed = Deed::of(request);
        let has_say = |step: usize| bears_on(&deed, &forecast, step, progress, &now.world);
        let is_claimed = !forecast.changes_nothing() && progress.procedure().leaves().any(has_say);
        let mut own_steps =
            open_steps(progress).into_iter().filter(|step| progress.procedure().is_for(*step, request.actor));
        let is_next = plan.actions.first() == Some(action) && (!is_claimed || own_steps.any(has_say));
        let is_preparation = !is_claimed && !forecast.changes_nothing();
        if now.world.is_at_work(request.actor) || !(is_next || is_preparation) {
            return None;
        }
        let rehearsal: Rehearsal = self.rehearse(now, action, Some(plan.step));
        rehearsal.objection().is_none().then(|| action.clone())
    }
}
