//! Advances a procedure as the world changes.

use std::cell::OnceCell;
use std::sync::Arc;

use itertools::Itertools;
use storm_world::{CompletedRequest, Datum, ObjectId, Phrase, Value, World};

use crate::progress::{Failure, Watched, time};
use crate::{Formula, Keep, Procedure, Progress, Severity, Step, StepProgress, StepState, Task};

/// Something that happened to the procedure in a tick. The number is a step's position or, for a breach, a
/// rule's.
#[derive(Clone, Debug, PartialEq)]
pub enum Milestone {
    Opened(usize),
    /// The step's verb was done once more, and more repetitions are needed.
    Counted(usize),
    Done(usize),
    Skipped(usize),
    Undone(usize),
    Restored(usize),
    Late(usize, Phrase),
    WrongAnswer(usize, ObjectId, Phrase),
    Breach(usize),
    Failed,
}

/// Applies one tick to a procedure's progress.
struct Tracker<'a> {
    progress: &'a mut Progress,
    procedure: &'a Procedure,
    world: &'a World,
    driven: OnceCell<Option<World>>,
    milestones: Vec<Milestone>,
}

impl Progress {
    /// Starts a procedure, and returns the milestones of reaching its first steps.
    pub fn start(procedure: Arc<Procedure>, world: &World) -> (Self, Vec<Milestone>) {
        let mut progress = Self::blank(procedure);
        let milestones = progress.observe(world, &[], &[]);
        (progress, milestones)
    }

    pub(crate) fn blank(procedure: Arc<Procedure>) -> Self {
        Self {
            steps: Arc::new(vec![StepProgress::default(); procedure.steps.len()]),
            values: Arc::new(vec![None; procedure.variables.len()]),
            breaches: Arc::new(vec![false; procedure.rules.len()]),
            waived: Arc::default(),
            failure: None,
            watched: Arc::default(),
            memos: Arc::default(),
            procedure,
        }
        .with_watched()
    }

    pub(crate) fn with_watched(self) -> Self {
        let is_watched = |(step, progress): (&Step, &StepProgress)| {
            !matches!(step.keep, Keep::No)
                || step.time_limit.is_some()
                || step.is_optional
                || progress.is_undone
        };
        Self {
            watched: self.procedure.steps.iter().zip(self.steps.iter()).positions(is_watched).collect(),
            ..self
        }
    }

    /// Advances the procedure after a tick, given the resulting world and the tick's completed requests and
    /// answers.
    pub fn observe(
        &mut self,
        world: &World,
        requests: &[&CompletedRequest],
        answers: &[(ObjectId, String)],
    ) -> Vec<Milestone> {
        let procedure = &self.procedure.clone();
        let mut tracker =
            Tracker { progress: self, procedure, world, driven: OnceCell::new(), milestones: Vec::new() };
        tracker.open(0);
        tracker.watch_rules();
        tracker.watch_kept_goals();
        if tracker.progress.undone().next().is_none() {
            requests.iter().for_each(|request| tracker.count(request));
            answers.iter().for_each(|(actor, text)| tracker.mark_answer(*actor, text));
            tracker.advance(0);
            // An optional step stays open after its group is done.
            tracker
                .watched()
                .filter(|(_, step)| step.is_optional)
                .for_each(|(step, _)| tracker.advance(step));
        }
        tracker.watch_time();
        tracker.milestones
    }
}

impl<'a> Tracker<'a> {
    fn watched(&self) -> impl Iterator<Item = (usize, &'a Step)> + use<'a> {
        let (watched, steps) = (self.progress.watched.clone(), &self.procedure.steps);
        (0..watched.len()).map(move |place| (watched[place], &steps[watched[place]]))
    }

    fn state(&self, step: usize) -> StepState {
        self.progress.steps[step].stage
    }

    fn edit(&mut self, step: usize) -> &mut StepProgress {
        &mut Arc::make_mut(&mut self.progress.steps)[step]
    }

    fn fail(&mut self, failure: Failure) {
        if self.progress.failure.is_none() {
            self.progress.failure = Some(failure);
            self.milestones.push(Milestone::Failed);
        }
    }

    fn watch_rules(&mut self) {
        for (position, rule) in self.procedure.rules.iter().enumerate() {
            let is_broken = self.state(rule.during) == StepState::Open
                && !self.progress.waived.contains(&position)
                && self.progress.watch(Watched::Rule(position), &rule.condition, self.world)
                    == Some(!rule.is_safe_when);
            if is_broken == self.progress.breaches[position] {
                continue;
            }
            Arc::make_mut(&mut self.progress.breaches)[position] = is_broken;
            self.milestones.extend(is_broken.then_some(Milestone::Breach(position)));
            if is_broken && rule.severity == Severity::Critical {
                self.fail(Failure::Rule(rule.id.clone()));
            }
        }
    }

    fn meets_goal(&mut self, step: usize) -> bool {
        self.procedure.steps[step]
            .goal
            .as_ref()
            .is_none_or(|goal| self.progress.watch(Watched::Goal(step), goal, self.world) == Some(true))
    }

    fn watch_kept_goals(&mut self) {
        for (position, step) in self.watched() {
            if step.goal.is_none() {
                continue;
            }
            let is_undone = self.progress.is_kept(position) && !self.meets_goal(position);
            if is_undone != self.progress.steps[position].is_undone {
                self.edit(position).is_undone = is_undone;
                let milestone = if is_undone { Milestone::Undone } else { Milestone::Restored };
                self.milestones.push(milestone(position));
            }
        }
    }

    fn watch_time(&mut self) {
        for (position, step) in self.watched() {
            let step_progress = &self.progress.steps[position];
            let is_running = step_progress.stage == StepState::Open && !step_progress.is_late;
            let is_exceeded = |limit: &u64| is_running && self.world.tick() > step_progress.since + limit;
            let Some(limit) = step.time_limit.filter(is_exceeded) else { continue };
            self.edit(position).is_late = true;
            let reason = Phrase::engine("late", [("limit", time(limit))]);
            match position {
                0 => self.fail(Failure::Time(limit)),
                _ => self.milestones.push(Milestone::Late(position, reason)),
            }
        }
    }

    /// Counts a completed request towards one step at most.
    fn count(&mut self, request: &CompletedRequest) {
        let mut due = self.progress.due().into_iter();
        let asking = due.find(|step| self.progress.counts_for_step(*step, request, self.world));
        let Some(position) = asking else { return self.read_again(request) };
        self.edit(position).count += 1;
        let count = self.progress.steps[position].count;
        if matches!(self.procedure.steps[position].task, Task::Do { times, .. } if count < times) {
            self.milestones.push(Milestone::Counted(position));
        }
    }

    /// A new reading may change which steps apply.
    fn read_again(&mut self, request: &CompletedRequest) {
        let earlier = self.progress.clone();
        if !self.progress.read_again(request, self.world) {
            return;
        }
        for (position, step) in self.procedure.steps.iter().enumerate() {
            let is_reached = step.parent.is_some_and(|group| self.state(group) == StepState::Open);
            let Some(when) = step.when.as_ref().filter(|_| is_reached) else { continue };
            let applied = earlier.holds(when, self.world);
            match (self.state(position), applied, self.progress.holds(when, self.world)) {
                (StepState::Skipped, false, true) => self.progress.reopen(position),
                (StepState::Open, true, false) if !self.progress.has_begun(position) => self.skip(position),
                _ => {}
            }
        }
    }

    fn mark_answer(&mut self, actor: ObjectId, text: &str) {
        let Some((position, _)) = self.progress.question(actor) else { return };
        let Task::Ask(question) = &self.procedure.steps[position].task else { return };
        let answers = self.progress.right_answers(position, question, self.world);
        let is_right =
            |given: Value| answers.iter().any(|right| question.is_right(&given, right, self.world));
        if question.parse_answer(text, self.world).is_ok_and(is_right) {
            return self.edit(position).is_answered = true;
        }
        self.edit(position).count += 1;
        let reason = Phrase::engine("wrong_answer", [("answer", Datum::text(text))]);
        self.milestones.push(Milestone::WrongAnswer(position, actor, reason));
        if question.tries.is_some_and(|tries| self.progress.steps[position].count >= tries) {
            self.fail(Failure::Tries);
        }
    }

    fn assign(&mut self, variables: &[usize]) {
        for variable in variables {
            let definition = &self.procedure.variables[*variable].definition;
            Arc::make_mut(&mut self.progress.values)[*variable] =
                self.progress.evaluate(definition, self.world);
        }
    }

    fn open(&mut self, position: usize) {
        let step = &self.procedure.steps[position];
        if self.state(position) != StepState::Waiting {
            return;
        }
        self.assign(&step.binds_on_open);
        if step.when.as_ref().is_some_and(|when| !self.progress.holds(when, self.world)) {
            return self.skip(position);
        }
        *self.edit(position) =
            StepProgress { stage: StepState::Open, since: self.world.tick(), ..StepProgress::default() };
        self.milestones.push(Milestone::Opened(position));
    }

    fn skip(&mut self, position: usize) {
        for step in self.procedure.span(position) {
            if matches!(self.state(step), StepState::Waiting | StepState::Open) {
                self.edit(step).stage = StepState::Skipped;
                self.milestones.push(Milestone::Skipped(step));
            }
        }
    }

    /// Opens a step and advances it as far as possible. Returns whether its group may move past it.
    fn try_pass(&mut self, position: usize) -> bool {
        self.open(position);
        self.advance(position);
        self.state(position) != StepState::Open
            || (self.procedure.steps[position].is_optional && !self.progress.has_begun(position))
    }

    /// Advances an open step, and marks it as done if it is complete.
    fn advance(&mut self, position: usize) {
        let step = &self.procedure.steps[position];
        if self.state(position) != StepState::Open {
            return;
        }
        let is_done = match &step.task {
            Task::Sequence => self.follow(&step.children),
            Task::AnyOrder => step.children.iter().filter(|child| !self.try_pass(**child)).count() == 0,
            Task::OneOf => self.choose(&step.children),
            Task::Repeat(until) => self.repeat(step.children[0], until),
            Task::Reach => self.is_reached(position),
            Task::Do { times, .. } => self.progress.steps[position].count >= *times,
            Task::Ask(_) => self.progress.steps[position].is_answered,
        };
        if is_done {
            self.assign(&step.binds);
            self.edit(position).stage = StepState::Done;
            self.milestones.push(Milestone::Done(position));
            self.skip_earlier_optional(position);
        }
    }

    /// Advances a sequence, and returns whether it has come to its end.
    fn follow(&mut self, steps: &[usize]) -> bool {
        let Some(current) = steps.iter().copied().find(|step| !self.take_turn(*step)) else { return true };
        for step in self.procedure.flexible_after(current) {
            self.withdraw_if_undone(step);
            if self.state(step) == StepState::Waiting && self.is_reached(step) {
                self.try_pass(step);
                self.edit(step).is_ahead = true;
            }
        }
        false
    }

    /// Gives a step its turn in a sequence. Returns whether the sequence may move past it.
    fn take_turn(&mut self, step: usize) -> bool {
        self.withdraw_if_undone(step);
        if self.progress.steps[step].is_ahead {
            self.edit(step).is_ahead = false;
        }
        self.state(step) == StepState::Done || self.try_pass(step)
    }

    /// Work that was done ahead may have to make way for an earlier step, so it counts only while it stands.
    fn withdraw_if_undone(&mut self, step: usize) {
        if self.progress.steps[step].is_ahead && !self.meets_goal(step) {
            *self.edit(step) = StepProgress::default();
            self.milestones.push(Milestone::Undone(step));
        }
    }

    /// Advances a choice. The first branch to be begun is taken, and the others are skipped.
    fn choose(&mut self, branches: &[usize]) -> bool {
        let taken = branches.iter().copied().find(|branch| {
            self.try_pass(*branch);
            self.progress.has_begun(*branch) || self.state(*branch) == StepState::Done
        });
        let others = branches.iter().filter(|other| taken.is_some_and(|taken| taken != **other));
        others.for_each(|other| self.skip(*other));
        branches.iter().all(|branch| self.state(*branch) != StepState::Open)
    }

    fn repeat(&mut self, body: usize, until: &Formula) -> bool {
        let is_new = self.state(body) == StepState::Waiting;
        if (is_new || !self.progress.has_begun(body)) && self.progress.holds(until, self.world) {
            self.skip(body);
            return true;
        }
        if !self.try_pass(body) || self.progress.holds(until, self.world) {
            return self.state(body) != StepState::Open;
        }
        // Start at most one pass in a tick, or a pass that takes no time would loop for ever.
        if self.progress.steps[body].since < self.world.tick() {
            self.procedure.span(body).for_each(|step| *self.edit(step) = StepProgress::default());
            self.try_pass(body);
        }
        false
    }

    /// Whether a step's goal has held for long enough. A value that only passes through the range on its way
    /// to another does not count.
    fn is_reached(&mut self, position: usize) -> bool {
        let step = &self.procedure.steps[position];
        let is_met = self.meets_goal(position) && {
            let driven = self.driven.get_or_init(|| self.world.with_driven_targets());
            driven.iter().all(|world| self.progress.meets_goal(position, world))
        };
        let earlier = self.progress.steps[position].holds_since;
        let since = earlier.or(Some(self.world.tick())).filter(|_| is_met);
        if since != earlier && step.hold > 0 {
            self.edit(position).holds_since = since;
        }
        since.is_some_and(|since| self.world.tick() >= since + step.hold)
    }

    /// Skips the optional steps that come before `done` in a sequence and have not been begun.
    fn skip_earlier_optional(&mut self, done: usize) {
        let procedure = self.procedure;
        let tick = self.world.tick();
        if !procedure.steps[done].is_leaf() || self.progress.steps[done].since == tick {
            return;
        }
        for optional in procedure.steps[..done].iter().positions(|step| step.is_optional && step.end <= done)
        {
            let shared = procedure.with_ancestors(optional).find(|group| procedure.steps[*group].end > done);
            let is_earlier =
                shared.is_some_and(|group| matches!(procedure.steps[group].task, Task::Sequence));
            if is_earlier && self.state(optional) == StepState::Open && !self.progress.has_begun(optional) {
                self.skip(optional);
            }
        }
    }
}
