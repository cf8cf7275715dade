//! Keeps the values that a `do` step has bound up to date, so that the latest reading is the one that counts.

use std::sync::Arc;

use itertools::Itertools;
use storm_world::{CompletedRequest, Value, World};

use crate::{Progress, Question, StepProgress, StepState, Task};

impl Progress {
    /// Call this before a fault is introduced, since the fault may outdate every reading so far.
    pub fn outdate_readings(&mut self, world: &World) {
        let procedure = self.procedure.clone();
        let is_reading = |step: &usize| matches!(procedure.steps[*step].task, Task::Do { .. });
        let readings = self.leaves_in(StepState::Done).filter(is_reading).collect_vec();
        for step in readings.iter().filter(|step| !procedure.steps[**step].binds.is_empty()) {
            Arc::make_mut(&mut self.steps)[*step].is_outdated = true;
        }
        for step in self.due().into_iter().filter(|_| !readings.is_empty()) {
            if let Task::Ask(question) = &procedure.steps[step].task
                && self.steps[step].answer_as_read.is_none()
            {
                let answer =
                    self.evaluate(&question.answer, world).filter(|value| value.as_object().is_none());
                Arc::make_mut(&mut self.steps)[step].answer_as_read = answer;
            }
        }
    }

    /// Whether a completed request is the one that a `do` step asks for, done by the right actor while the
    /// goal holds.
    pub(crate) fn counts_for_step(&self, step: usize, request: &CompletedRequest, world: &World) -> bool {
        self.matches_request(step, request, world)
            && self.procedure.is_for(step, request.actor)
            && self.meets_goal(step, world)
    }

    /// Whether a `do` step names the request's verb and targets.
    pub fn matches_request(&self, step: usize, request: &CompletedRequest, world: &World) -> bool {
        matches!(&self.procedure.steps[step].task, Task::Do { verb, targets, .. }
            if *verb == request.verb && self.objects(targets, world).is_some_and(|objects| request.matches(verb, &objects, world)))
    }

    /// Treats a request that repeats a finished step as a new reading. Returns whether any variable was bound
    /// again.
    pub(crate) fn read_again(&mut self, request: &CompletedRequest, world: &World) -> bool {
        let procedure = self.procedure.clone();
        let mut done = (0..self.steps.len()).rev().filter(|step| self.steps[*step].stage == StepState::Done);
        let Some(reading) = done.find(|step| self.counts_for_step(*step, request, world)) else {
            return false;
        };
        if self.steps.iter().any(|step_progress| step_progress.answer_as_read.is_some()) {
            for step_progress in Arc::make_mut(&mut self.steps) {
                step_progress.answer_as_read = None;
            }
        }
        // Once later work has changed the equipment, the reading records how things were before that work.
        let has_followed = |step: &usize| match self.steps[*step].stage {
            StepState::Open => true,
            StepState::Done => *step > reading,
            StepState::Waiting | StepState::Skipped => false,
        };
        let is_work = |step: usize| match procedure.steps[step].task {
            Task::Ask(_) => false,
            Task::Do { .. } => procedure.steps[step].binds.is_empty(),
            _ => true,
        };
        let is_current =
            self.steps[reading].is_outdated || !procedure.leaves().filter(has_followed).any(is_work);
        let is_renewed = is_current && !procedure.steps[reading].binds.is_empty();
        if is_renewed {
            self.bind_again(reading, world);
        }
        is_renewed
    }

    /// Binds a step's variables again, and with them the variables that are derived from them and read no
    /// field.
    fn bind_again(&mut self, step: usize, world: &World) {
        let procedure = self.procedure.clone();
        let binds = &procedure.steps[step].binds;
        for (position, variable) in procedure.variables.iter().enumerate() {
            let is_derived = || {
                self.values[position].is_some()
                    && variable.definition.scope.iter().any(|source| binds.contains(source))
                    && self.is_fixed(&variable.definition, world)
            };
            if binds.contains(&position) || is_derived() {
                Arc::make_mut(&mut self.values)[position] = self.evaluate(&variable.definition, world);
            }
        }
    }

    /// The answers that count as right: by the latest readings and, until outdated readings are taken again,
    /// by what the instruments show.
    pub(crate) fn right_answers(&self, step: usize, question: &Question, world: &World) -> Vec<Value> {
        let mut present = self.clone();
        for outdated in (0..self.steps.len()).filter(|position| self.steps[*position].is_outdated) {
            if self.meets_goal(outdated, world) {
                present.bind_again(outdated, world);
            }
        }
        let answers = [self, &present].map(|progress| progress.evaluate(&question.answer, world));
        answers.into_iter().flatten().chain(self.steps[step].answer_as_read.clone()).collect()
    }

    /// Gives a skipped step its turn again, ahead of the later steps of its group. Does nothing once one of
    /// those is done.
    pub(crate) fn reopen(&mut self, step: usize) {
        let procedure = self.procedure.clone();
        let Some(group) = procedure.steps[step].parent.map(|parent| &procedure.steps[parent]) else { return };
        let end = if matches!(group.task, Task::Sequence) { group.end } else { procedure.steps[step].end };
        if (step..end).all(|later| self.steps[later].stage != StepState::Done) {
            Arc::make_mut(&mut self.steps)[step..end].fill(StepProgress::default());
        }
    }
}
