//! Continuous effects, which add to the rates of fluents while their steps are under way.

use std::collections::BTreeMap;

use storm_world::Problem;

use super::apply::Adjustment;
use super::check::BoundStep;
use super::effect::Update;
use super::quantity::Linear;
use super::state::{Binding, State, check_atom_limit};
use super::trajectory::not_linear;
use super::{Atom, Cause, PlanError};

/// One continuous effect of a step that is under way.
struct Flow<'a> {
    step: &'a BoundStep<'a>,
    update: &'a Update,
    bound: Binding<'a>,
    duration: Option<f64>,
}

#[derive(Default)]
pub(super) struct Flows<'a> {
    active: Vec<Flow<'a>>,
    /// The fluents whose flows have stopped since the rates were last set, each with the step that has ended.
    stopped: BTreeMap<Atom, usize>,
}

impl<'a> Flows<'a> {
    /// Starts a step's flows, and returns the fluents that they change.
    pub(super) fn start(
        &mut self,
        state: &mut State<'a>,
        step: &'a BoundStep<'a>,
        bound: &mut Binding<'a>,
    ) -> Result<Vec<Atom>, Problem> {
        let mut fluents = Vec::new();
        for update in &step.definition.flows {
            state.for_each_firing(&update.enclosure, bound, |state, bound| {
                fluents.push(update.fluent.ground(bound));
                self.active.push(Flow { step, update, bound: bound.clone(), duration: state.span.duration });
                check_atom_limit(self.active.len())
            })?;
        }
        Ok(fluents)
    }

    pub(super) fn stop(&mut self, step: &BoundStep<'_>) {
        for flow in self.active.extract_if(.., |flow| flow.step.position == step.position) {
            self.stopped.insert(flow.update.fluent.ground(&flow.bound), step.position);
        }
    }

    /// Sets the rates that hold from the present happening on. Returns an error if one has no value.
    pub(super) fn set_rates(&mut self, state: &mut State<'a>) -> Result<Option<PlanError>, Problem> {
        let stopped = std::mem::take(&mut self.stopped).into_iter();
        let mut shares: BTreeMap<Atom, Vec<(f64, usize)>> =
            stopped.map(|(fluent, position)| (fluent, vec![(0.0, position)])).collect();
        let mut error = None;
        for Flow { step, update, bound, duration } in &self.active {
            state.count_work()?;
            state.span.duration = *duration;
            match state.adjustment(update, bound) {
                Ok(Adjustment::By(rate) | Adjustment::To(rate)) => {
                    shares.entry(update.fluent.ground(bound)).or_default().push((rate, step.position));
                }
                Err(fault) => {
                    let step = Some(step.position);
                    error = error.or(Some(PlanError { step, ..state.fault_error(&fault, "effect") }));
                }
            }
        }
        for (fluent, shares) in shares {
            let rate: f64 = shares.iter().map(|(share, _)| share).sum();
            // The change is put down to the step that drives it most.
            let driver = shares.iter().max_by(|one, other| (one.0 * rate).total_cmp(&(other.0 * rate)));
            let cause = driver.map(|(_, position)| Cause::Step(*position));
            if let Some(current) =
                state.history.value(&fluent, state.now).filter(|current| current.rate != rate)
            {
                state.history.assign(fluent, Linear { rate, ..current }, state.now.happening, cause);
            }
        }
        for Flow { step, update, bound, duration } in &self.active {
            state.span.duration = *duration;
            if state.evaluate(&update.amount, bound).is_ok_and(|amount| amount.rate != 0.0) {
                let fluent = state.task.format_atom(&update.fluent.ground(bound));
                return Err(
                    not_linear(&format!("the rate of `{fluent}` changes too")).at(step.call.span.clone())
                );
            }
        }
        Ok(error)
    }
}
