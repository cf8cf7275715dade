//! Continuous effects, which add to the rates of fluents while their steps are under way.

use std::collections::{BTreeMap, BTreeSet};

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
    /// The flows into each fluent.
    active: BTreeMap<Atom, Vec<Flow<'a>>>,
    /// For each fluent, those whose rates have been computed from it.
    readers: BTreeMap<Atom, BTreeSet<Atom>>,
    /// The fluents whose rates must be computed again, each with what has made that necessary.
    stale: BTreeMap<Atom, Cause>,
    started: usize,
}

impl<'a> Flows<'a> {
    /// Starts a step's flows, and adds the fluents that they change to `updated`.
    pub(super) fn start(
        &mut self,
        state: &mut State<'a>,
        (step, bound): (&'a BoundStep<'a>, &mut Binding<'a>),
        updated: &mut BTreeSet<Atom>,
    ) -> Result<(), Problem> {
        step.definition.flows.iter().try_for_each(|update| {
            state.for_each_firing(&update.enclosure, bound, |state, bound| {
                let fluent = update.fluent.ground(bound);
                for function in update.amount.functions() {
                    self.readers.entry(function.ground(bound)).or_default().insert(fluent.clone());
                }
                updated.insert(fluent.clone());
                self.stale.insert(fluent.clone(), Cause::Step(step.position));
                let flow = Flow { step, update, bound: bound.clone(), duration: state.span.duration };
                self.active.entry(fluent).or_default().push(flow);
                self.started += 1;
                check_atom_limit(self.started)
            })
        })
    }

    /// Stops a step's flows, whose fluents are among `updated`.
    pub(super) fn stop(&mut self, step: &BoundStep<'_>, updated: &BTreeSet<Atom>) {
        for fluent in updated {
            let Some(flows) = self.active.get_mut(fluent) else { continue };
            flows.retain(|flow| flow.step.position != step.position);
            self.stale.insert(fluent.clone(), Cause::Step(step.position));
        }
    }

    /// Notes that a discrete effect has changed a fluent.
    pub(super) fn invalidate(&mut self, fluent: &Atom, cause: Cause) {
        let readers = self.readers.get(fluent).into_iter().flatten();
        self.stale.extend(readers.map(|reader| (reader.clone(), cause)));
    }

    /// Sets the rates that hold from the present happening on. Returns an error if one has no value.
    pub(super) fn set_rates(&mut self, state: &mut State<'a>) -> Result<Option<PlanError>, Problem> {
        let stale = std::mem::take(&mut self.stale);
        let mut error = None;
        for (fluent, cause) in &stale {
            let mut shares = Vec::new();
            for Flow { step, update, bound, duration } in &self.active[fluent] {
                state.count_work()?;
                state.span.duration = *duration;
                match state.adjustment(update, bound) {
                    Ok(Adjustment::By(share) | Adjustment::To(share)) => shares.push((share, step.position)),
                    Err(fault) => {
                        let step = Some(step.position);
                        error = error.or(Some(PlanError { step, ..state.fault_error(&fault, "effect") }));
                    }
                }
            }
            let rate: f64 = shares.iter().map(|(share, _)| share).sum();
            // The change is put down to the step that drives it most.
            let driver = shares.iter().max_by(|one, other| (one.0 * rate).total_cmp(&(other.0 * rate)));
            let cause = driver.map_or(*cause, |(_, position)| Cause::Step(*position));
            if let Some(current) =
                state.history.value(fluent, state.now).filter(|current| current.rate != rate)
            {
                let value = Linear { rate, ..current };
                state.history.assign(fluent.clone(), value, state.now.happening, Some(cause));
            }
        }
        let readers = stale.keys().filter_map(|fluent| self.readers.get(fluent)).flatten();
        for fluent in stale.keys().chain(readers) {
            for Flow { step, update, bound, duration } in &self.active[fluent] {
                state.span.duration = *duration;
                if state.evaluate(&update.amount, bound).is_ok_and(|amount| amount.rate != 0.0) {
                    let reason = format!("the rate of `{}` changes too", state.task.format_atom(fluent));
                    return Err(not_linear(&reason).at(step.call.span.clone()));
                }
            }
        }
        Ok(error)
    }
}
