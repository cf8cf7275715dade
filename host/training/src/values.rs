//! Judges the values that a request gives, such as a torque.

use std::collections::BTreeMap;

use itertools::Itertools;
use storm_procedure::Charge;
use storm_world::means::{Adjustment, Aspect, Change, Read};
use storm_world::{Datum, Phrase, Request, Value, World};

use crate::trial::Trial;
use crate::{Action, Mistake, Plan, PlanResult, Planner};

impl Planner {
    /// Finds a value that fails the open steps, or else one that does lasting harm. Both tests compare the
    /// value with a plan's, and they share the plan if they are about the same step.
    pub(crate) fn value_mistake(&mut self, trial: &Trial<'_>, earlier: Option<&Plan>) -> Option<Mistake> {
        let mut plans = BTreeMap::new();
        let mut planned_request = |planner: &mut Self, step: usize| {
            plans.entry(step).or_insert_with(|| planner.planned_request(trial, step, earlier)).clone()
        };
        if let Some((step, given)) = trial.failing_value()
            && let Some(mistake) = trial.wrong_value(step, given, planned_request(self, step))
        {
            return Some(mistake);
        }
        let given = trial.forecast.adjustments.first().filter(|_| trial.changed_flags().next().is_some())?;
        let step = trial.actor_steps().into_iter().find(|step| trial.touches(*step))?;
        let planned = planned_request(self, step)?;
        let wanted = trial.planned_value(&planned, given).filter(|wanted| *wanted != given.value)?;
        self.does_harm(trial, &Action::Request(planned)).then(|| trial.value_mistake(step, given, wanted))
    }

    /// Plans a step, and returns the plan's first request that matches the trial's.
    fn planned_request(&mut self, trial: &Trial<'_>, step: usize, earlier: Option<&Plan>) -> Option<Request> {
        let plan = |planner: &mut Self| planner.plan(trial.before, step, &[trial.request.actor], earlier);
        let PlanResult::Found(plan) = self.within(trial.budget_for(step), plan) else {
            return None;
        };
        let action =
            plan.actions.into_iter().find(|action| action.matches(&trial.completed, &trial.before.world));
        if let Action::Request(request) = action? { Some(request) } else { None }
    }

    /// Whether the request does lasting harm, as a torque that strips a thread does. Harm is a flag that the
    /// planned action would have left alone, and would not set back.
    fn does_harm(&mut self, trial: &Trial<'_>, planned: &Action) -> bool {
        let instead = self.rehearse_with_aftermath(trial.before, planned).state.world;
        let afterwards = self.rehearse_with_aftermath(&trial.after, planned).state.world;
        trial.changed_flags().any(|flag| !flag.leads_towards(&instead) && flag.leads_towards(&afterwards))
    }
}

/// The adjusted value, in the unit that the request used.
fn as_typed(request: &Request, adjustment: &Adjustment, world: &World) -> Datum {
    match request.settings.iter().find(|setting| setting.name == adjustment.parameter) {
        Some(setting) => world.datum(&setting.value, &setting.value_type.unit),
        None => adjustment.value.clone(),
    }
}

impl Trial<'_> {
    fn changed_flags(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| matches!(change, Change::Set { after: Value::Flag(_), .. }))
    }

    /// A value that fails every open step that it affects, with the first of those steps. A value that meets
    /// any such step is accepted.
    fn failing_value(&self) -> Option<(usize, &Adjustment)> {
        let missed = self.actor_steps().into_iter().filter_map(|step| Some((step, self.missed_value(step)?)));
        let missed: Vec<_> = missed.map(|(step, given)| Some((step, given?))).collect::<Option<_>>()?;
        missed.into_iter().next()
    }

    fn wrong_value(&self, step: usize, given: &Adjustment, planned: Option<Request>) -> Option<Mistake> {
        let wanted = match planned.and_then(|request| self.planned_value(&request, given)) {
            // The plan itself may pass through this value on the way to the step's target.
            Some(value) if value == given.value => return None,
            Some(value) => value,
            None => Datum::Relation(Box::new(Phrase::engine("other_value", []))),
        };
        Some(self.value_mistake(step, given, wanted))
    }

    /// The value that a planned request has for the same parameter as `given`.
    fn planned_value(&self, planned: &Request, given: &Adjustment) -> Option<Datum> {
        let world = &self.before.world;
        let adjustments = world.forecast(planned)?.adjustments;
        let adjustment = adjustments.into_iter().find(|other| other.parameter == given.parameter)?;
        Some(if adjustment.value == given.value {
            adjustment.value
        } else {
            as_typed(planned, &adjustment, world)
        })
    }

    fn value_mistake(&self, step: usize, given: &Adjustment, wanted: Datum) -> Mistake {
        let value = as_typed(self.request, given, &self.before.world);
        let values = [("parameter", Datum::text(&given.parameter)), ("value", value), ("wanted", wanted)];
        let reason = Phrase::engine("wrong_value", values);
        self.mistake(Charge::Value, reason, Some(step), &format!("{:?}", given.value))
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
        let read = |(object, id, field)| Read { object: Some(object), aspect: Aspect::Field(id, field) };
        let lacking = lacking.map(read).collect_vec();
        judged.retain(|adjustment| adjustment.is_absolute && lacking.contains(&adjustment.field));
        Some(judged.first().copied())
    }
}
