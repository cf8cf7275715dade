//! When a procedure can change although its world does not.

use std::sync::Arc;

use itertools::chain;
use storm_world::TimeDependence;

use crate::{Procedure, Progress, StepState, Task};

impl Procedure {
    fn reads_time(&self) -> bool {
        let steps = self.steps.iter().flat_map(|step| {
            step.goal.iter().chain(if let Task::Repeat(until) = &step.task { Some(until) } else { None })
        });
        let rules = self.rules.iter().map(|rule| &rule.condition);
        let plots = self.plots.iter().map(|(_, plot)| plot);
        chain!(steps, rules, plots, self.variables.iter().map(|variable| &variable.definition))
            .any(|formula| formula.expression.time_dependence() != TimeDependence::Constant)
    }
}

impl Progress {
    /// The next tick after `now` in which the time alone may change something, given that the tick `now` has not
    /// changed this from `earlier`.
    pub fn next_deadline(&self, earlier: &Self, now: u64) -> Option<u64> {
        if !Arc::ptr_eq(&self.steps, &earlier.steps) || self.procedure.reads_time() {
            return Some(now + 1);
        }
        let deadlines = self.procedure.steps.iter().zip(self.steps.iter()).flat_map(|(step, progress)| {
            let limit = step.time_limit.filter(|_| progress.stage == StepState::Open);
            [
                limit.map(|limit| progress.since + limit + 1),
                progress.holds_since.map(|since| since + step.hold),
            ]
        });
        deadlines.flatten().filter(|deadline| *deadline > now).min()
    }
}
