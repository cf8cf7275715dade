//! Finds the steps at which each safety rule matters: those that leave the job one change away from a breach.

use std::collections::BTreeSet;

use storm_language::Localizer;
use storm_procedure::{Procedure, Progress, Rule, Severity, StepState};
use storm_protocol::{DoneStep, Warning};
use storm_world::World;

pub(super) struct Hazards {
    warnings: Vec<Warning>,
    /// For each rule that is in force, how many things would have to change to break it.
    margins: Vec<Option<usize>>,
    /// The rules whose margin has fallen since the latest step was done.
    met: BTreeSet<usize>,
    /// Each warning's text, with the top-level steps in which it has been given.
    given: BTreeSet<(String, usize)>,
}

impl Hazards {
    pub(super) fn new(progress: &Progress, world: &World, localizer: &Localizer) -> Self {
        let rules = &progress.procedure().rules;
        let warning = |rule: &Rule| {
            let text = match &rule.warning {
                Some(warning) => localizer.localize(&progress.fill(warning, world)),
                // A rule's `say` tells of a breach that has happened.
                None => {
                    let breach = localizer.localize(&progress.fill(&rule.say, world));
                    localizer.text("film-avoid", &[("breach", &breach)])
                }
            };
            Warning { text, is_minor: rule.severity == Severity::Minor }
        };
        let mut hazards = Self {
            warnings: rules.iter().map(warning).collect(),
            margins: vec![None; rules.len()],
            met: BTreeSet::new(),
            given: BTreeSet::new(),
        };
        hazards.measure(progress, world);
        hazards
    }

    pub(super) fn measure(&mut self, progress: &Progress, world: &World) {
        for (position, rule) in progress.procedure().rules.iter().enumerate() {
            let is_in_force = progress.step_progress(rule.during).stage == StepState::Open;
            let earlier = self.margins[position];
            if !is_in_force && earlier.is_none() {
                continue;
            }
            let margin = progress.with_closure(&rule.condition, world, |condition| {
                condition.shortfall_of(world, !rule.is_safe_when).size()
            });
            if margin <= 1 && earlier.is_some_and(|earlier| margin < earlier) {
                self.met.insert(position);
            }
            self.margins[position] = is_in_force.then_some(margin);
        }
    }

    /// The rules to warn of before a step that has just been done. Each comes once in a top-level step.
    pub(super) fn take_met(&mut self, step: usize, procedure: &Procedure) -> Vec<usize> {
        let top = procedure.with_ancestors(step).take_while(|group| *group != 0).last().unwrap_or(step);
        let met = std::mem::take(&mut self.met).into_iter();
        met.filter(|rule| self.given.insert((self.warnings[*rule].text.clone(), top))).collect()
    }

    /// A rule that no step has come near is given to the first step during which it is in force.
    pub(super) fn finish(self, steps: &mut [DoneStep], procedure: Option<&Procedure>) -> Vec<Warning> {
        let Some(procedure) = procedure else { return self.warnings };
        let mut given: BTreeSet<_> = self.given.into_iter().map(|(text, _)| text).collect();
        for (position, rule) in procedure.rules.iter().enumerate() {
            let span = procedure.span(rule.during);
            if !given.contains(&self.warnings[position].text)
                && let Some(step) =
                    steps.iter_mut().find(|step| step.position.is_some_and(|at| span.contains(&at)))
            {
                given.insert(self.warnings[position].text.clone());
                step.rules.push(position);
            }
        }
        self.warnings
    }
}
