//! Judges the values that a request gives, such as a torque.

use storm_procedure::Charge;
use storm_world::means::{Adjustment, Aspect, Change, Read};
use storm_world::{Datum, Phrase, Request, Value, World};

use crate::trial::Trial;
use crate::{Action, Mistake, Plan, PlanResult, Planner};

impl Planner {
    /// Finds a parameter value that fails every open step that it affects. A value that meets any such step
    /// is accepted.
    pub(crate) fn wrong_value(&mut self, trial: &Trial<'_>, earlier: Option<&Plan>) -> Option<Mistake> {
        let missed =
            trial.actor_steps().into_iter().filter_map(|step| Some((step, trial.missed_value(step)?)));
        let missed: Vec<_> = missed.map(|(step, given)| Some((step, given?))).collect::<Option<_>>()?;
        let (step, given) = missed.into_iter().next()?;
        let planned = match self.plan(trial.before, step, &[trial.request.actor], earlier) {
            PlanResult::Found(plan) => planned_value(trial, &plan, &given.parameter),
            PlanResult::Stuck(_) | PlanResult::Undecided(_) => None,
        };
        // The plan itself may pass through this value on the way to the step's target.
        if planned.as_ref() == Some(&given.value) {
            return None;
        }
        let goal = trial.progress.procedure().steps[step].goal.as_ref()?;
        let wanted = planned.unwrap_or_else(|| Datum::text(format!("`{}`", goal.expression.text())));
        Some(trial.value_mistake(step, given, wanted))
    }

    /// Finds a value that does lasting harm, as a torque that strips a thread does. Harm is a flag that the
    /// planned value would have left alone, and would not set back.
    pub(crate) fn harmful_value(&mut self, trial: &Trial<'_>, earlier: Option<&Plan>) -> Option<Mistake> {
        let is_flag = |change: &&Change| matches!(change, Change::Set { after: Value::Flag(_), .. });
        let flags: Vec<_> = trial.changes.iter().filter(is_flag).collect();
        let given = trial.forecast.adjustments.first().filter(|_| !flags.is_empty())?;
        let step = trial.actor_steps().into_iter().find(|step| trial.touches(*step))?;
        let PlanResult::Found(plan) = self.plan(trial.before, step, &[trial.request.actor], earlier) else {
            return None;
        };
        let planned =
            plan.actions.iter().find(|action| action.matches(&trial.completed, &trial.before.world))?;
        let instead = self.rehearse_with_aftermath(trial.before, planned).state.world;
        let afterwards = self.rehearse_with_aftermath(&trial.after, planned).state.world;
        let is_harm = |flag: &&Change| !flag.leads_towards(&instead) && flag.leads_towards(&afterwards);
        let wanted = planned_value(trial, &plan, &given.parameter).filter(|wanted| *wanted != given.value)?;
        flags.iter().any(is_harm).then(|| trial.value_mistake(step, given, wanted))
    }
}

/// The value that a plan gives this parameter, in its first action that matches the trial's request.
fn planned_value(trial: &Trial<'_>, plan: &Plan, parameter: &str) -> Option<Datum> {
    let world = &trial.before.world;
    let Action::Request(request) =
        plan.actions.iter().find(|action| action.matches(&trial.completed, world))?
    else {
        return None;
    };
    let forecast = world.forecast(request)?;
    let adjustment = forecast.adjustments.iter().find(|adjustment| adjustment.parameter == parameter)?;
    let given = trial.forecast.adjustments.iter().find(|other| other.parameter == parameter)?;
    Some(if adjustment.value == given.value {
        given.value.clone()
    } else {
        as_typed(request, adjustment, world)
    })
}

/// The adjusted value, in the unit that the request used.
fn as_typed(request: &Request, adjustment: &Adjustment, world: &World) -> Datum {
    let setting = request.settings.iter().find(|setting| setting.name == adjustment.parameter);
    setting.map_or_else(
        || adjustment.value.clone(),
        |setting| world.datum(&setting.value, &setting.value_type.unit),
    )
}

impl Trial<'_> {
    fn value_mistake(&self, step: usize, given: &Adjustment, wanted: Datum) -> Mistake {
        let value = as_typed(self.request, given, &self.before.world);
        let values = [("parameter", Datum::text(&given.parameter)), ("value", value), ("wanted", wanted)];
        self.mistake(
            Charge::Value,
            Phrase::engine("wrong_value", values),
            Some(step),
            &format!("{:?}", given.value),
        )
    }

    /// None if no parameter affects the step. Otherwise the adjustment that fails the step's goal, if there
    /// is any.
    fn missed_value(&self, step: usize) -> Option<Option<&Adjustment>> {
        let reads = self.progress.reads(step, &self.before.world);
        let mut judged: Vec<_> =
            self.forecast.adjustments.iter().filter(|adjustment| reads.contains(&adjustment.field)).collect();
        let goal = self.progress.procedure().steps[step].goal.as_ref().filter(|_| !judged.is_empty())?;
        let arrived = &self.forecast.adjusted_world;
        let shortfall = self.progress.with_closure(goal, arrived, |closure| closure.shortfall(arrived));
        let lacking = shortfall.nearest_needs().into_iter().flat_map(|need| arrived.fields_read(need));
        let lacking: Vec<_> = lacking
            .map(|(object, interface, field)| Read {
                object: Some(object),
                aspect: Aspect::Field(interface, field),
            })
            .collect();
        judged.retain(|adjustment| adjustment.is_absolute && lacking.contains(&adjustment.field));
        Some(judged.first().copied())
    }
}
