//! Takes the steps that have started through their parts.

use itertools::Itertools;
use storm_behavior::SmartEventRequest;
use storm_sim::Tick;
use storm_world::{Expression, ObjectId, Value, World, ticks_in};

use super::progress::Running;
use super::{FINISH_GAP_SECONDS, Progress, StoryCommand};
use crate::action::{Action, Mark, holds};
use crate::failure::Failure;
use crate::limits::ACTION_SECONDS;
use crate::story::{ActionCall, Part, Step, Story, StoryContext};

/// Long enough to read a caption, and longer than the gap between two finishes, so that any two can overlap.
const SHORTEST_STEP_SECONDS: f64 = 3.2;
/// A step lasts this long after making a fact true, so that the change can be seen.
const SETTLING_SECONDS: f64 = 1.0;
/// A story takes precedence over whatever else its actors might do.
const PRIORITY: i64 = 1000;
/// A mark is occupied while somebody stands within this many metres of it.
const MARK_RADIUS: f64 = 0.8;

/// The part of the manager that runs steps. It is cloned to rehearse on a fork.
#[derive(Clone)]
pub(super) struct Performer<'a> {
    pub(super) story: &'a Story,
    pub(super) context: StoryContext<'a>,
    pub(super) progress: Progress,
    /// Problems in steps whose performance is a guess. They do not fail the story.
    pub(super) problems: Vec<(usize, String)>,
    /// In a rehearsal, no further step starts.
    pub(super) is_rehearsal: bool,
}

impl<'a> Performer<'a> {
    fn action(&self, action_call: &ActionCall) -> &'a Action {
        &self.context.actions.0[action_call.action]
    }

    fn action_calls(&self, step: usize, part: usize) -> &'a [ActionCall] {
        self.story.steps[step].parts.get(part).map_or(&[], Part::action_calls)
    }

    pub(super) fn describe(&self, action_call: &ActionCall, condition: &Expression, world: &World) -> String {
        self.action(action_call).format_condition(world, condition, &action_call.arguments)
    }

    fn is_unclaimed(&self, step: usize) -> bool {
        let claims = &self.story.steps[step].claims;
        self.progress.running.keys().all(|other| self.story.steps[*other].claims.is_disjoint(claims))
    }

    /// Whether a running step has come to wait for others that have not finished.
    fn is_waiting(&self, step: usize) -> bool {
        let part = self.story.steps[step].parts.get(self.progress.running[&step].part);
        let is_unfinished = |other: &usize| !self.progress.done.contains(other);
        matches!(part, Some(Part::Outlast(others)) if others.iter().any(is_unfinished))
    }

    /// Whether some step can run or start while the waiting ones go on waiting.
    fn can_go_on(&self) -> bool {
        let may_start = !self.is_rehearsal && self.progress.failure.is_none();
        self.progress.running.keys().any(|step| !self.is_waiting(*step))
            || (may_start && self.progress.ready.iter().any(|step| self.is_unclaimed(*step)))
    }

    pub(super) fn is_free(&self, step: usize, world: &World) -> bool {
        let has_marks = |action_call: &ActionCall| {
            let mut marks = self.action(action_call).marks.iter();
            marks.all(|mark| !matches!(self.choose_mark(mark, action_call, world), Ok(None)))
        };
        self.is_unclaimed(step)
            && self.action_calls(step, 0).iter().all(has_marks)
            && !(self.story.is_sequence && self.would_overtake(step, world))
    }

    /// Whether this step or an unfinished earlier one may change something that the other's objects are in or
    /// on, such as a safe.
    fn would_overtake(&self, step: usize, world: &World) -> bool {
        let encloses = |outer: ObjectId, inner: ObjectId| {
            world.with_carriers(inner).any(|carrier| carrier == outer)
                || (!world.is_humanoid(outer)
                    && world.pose(inner).is_some_and(|pose| world.covers(outer, pose.position)))
        };
        let affects = |one: &Step, other: &Step| {
            let mut wholes = one.claims.iter().map(|claim| self.context.whole(*claim));
            wholes.any(|whole| other.objects().any(|object| encloses(whole, object)))
        };
        let first =
            self.progress.ready.iter().chain(self.progress.running.keys()).copied().min().unwrap_or(step);
        let steps = &self.story.steps;
        let mut earlier = (first..step).filter(|other| !self.progress.done.contains(other));
        earlier.any(|other| affects(&steps[step], &steps[other]) || affects(&steps[other], &steps[step]))
    }

    /// Picks the first mark that no running step has, preferring one that nobody else stands on. None while
    /// running steps have them all.
    fn choose_mark(
        &self,
        mark: &Mark,
        action_call: &ActionCall,
        world: &World,
    ) -> Result<Option<ObjectId>, String> {
        let mut candidates = mark.candidates(world, &action_call.arguments);
        if candidates.is_empty() {
            let among = self.describe(action_call, &mark.among, world);
            return Err(format!("there is no mark for `{}` in `{among}`", mark.name));
        }
        let running = self.progress.running.values();
        candidates.retain(|candidate| running.clone().all(|running| !running.marks.contains(candidate)));
        let is_stranger = |other: ObjectId| {
            world.is_humanoid(other) && !action_call.arguments.contains(&Value::object(other))
        };
        let is_vacant = |candidate: &&ObjectId| {
            let pose = world.pose(**candidate);
            pose.is_some_and(|pose| world.nearby_where(pose.position, MARK_RADIUS, is_stranger).is_empty())
        };
        Ok(candidates.iter().find(is_vacant).or(candidates.first()).copied())
    }

    fn first_false(
        &self,
        action_calls: &'a [ActionCall],
        conditions: fn(&Action) -> &[Expression],
        world: &World,
    ) -> Option<(&'a ActionCall, &'a Expression)> {
        let mut all = action_calls.iter().flat_map(|action_call| {
            conditions(self.action(action_call)).iter().map(move |condition| (action_call, condition))
        });
        all.find(|(action_call, condition)| {
            !self.story.is_checked && !holds(world, condition, &action_call.arguments)
        })
    }

    pub(super) fn false_precondition(
        &self,
        step: usize,
        world: &World,
    ) -> Option<(&'a ActionCall, &'a Expression)> {
        self.first_false(self.action_calls(step, 0), |action| &action.preconditions, world)
    }

    pub(super) fn caption(&self, step: usize, world: &World) -> String {
        let step = &self.story.steps[step];
        let action_caption = |call: &ActionCall| self.action(call).format_caption(world, &call.arguments);
        step.caption
            .clone()
            .or_else(|| step.action_calls().last().map(action_caption))
            .unwrap_or_else(|| step.label().to_owned())
    }

    pub(super) fn start(&mut self, step: usize, world: &World) {
        let after = |seconds: f64| world.tick() + ticks_in(seconds);
        let running = Running {
            lasts_until: after(SHORTEST_STEP_SECONDS),
            deadline: after(ACTION_SECONDS),
            ..Running::default()
        };
        self.progress.ready.remove(&step);
        self.progress.running.insert(step, running);
    }

    /// Fails the story at a step. The other running steps finish, and no more start.
    pub(super) fn fail(&mut self, step: usize, world: &World, explain: impl FnOnce(Failure) -> Failure) {
        self.progress.running.remove(&step);
        self.progress.last_finish = world.tick();
        let heading = &self.story.steps[step].heading;
        self.progress.failure.get_or_insert_with(|| explain(Failure::of_step(Some(heading))));
    }

    pub(super) fn next_command(&mut self, world: &World) -> Option<StoryCommand> {
        for (step, running) in self.progress.running.clone() {
            let command = match self.story.steps[step].parts.get(running.part) {
                Some(Part::Make(effect) | Part::MakeUnless(_, effect)) => {
                    Ok(Some(StoryCommand::Make(effect.clone())))
                }
                Some(Part::Do(action_calls)) => action_calls
                    .get(running.started)
                    .map_or(Ok(None), |action_call| self.start_command(step, action_call, world)),
                Some(Part::Outlast(_)) | None => Ok(None),
            };
            match command {
                Ok(None) => {}
                Ok(command) => {
                    self.progress.commanding_step = Some(step);
                    return command;
                }
                Err(reason) => self.fail(step, world, |failure| failure.because(&reason)),
            }
        }
        None
    }

    fn start_command(
        &mut self,
        step: usize,
        action_call: &ActionCall,
        world: &World,
    ) -> Result<Option<StoryCommand>, String> {
        let action = self.action(action_call);
        let before = self.progress.clone();
        let names = action.parameters.iter().map(|(name, _)| name.clone());
        let mut arguments = names.zip(action_call.arguments.iter().cloned()).collect_vec();
        for mark in &action.marks {
            let Some(chosen) = self.choose_mark(mark, action_call, world)? else {
                self.progress = before;
                return Ok(None);
            };
            self.progress.running.entry(step).or_default().marks.push(chosen);
            arguments.push((mark.name.clone(), Value::object(chosen)));
        }
        arguments.retain(|(name, _)| self.context.tree_set.argument_type(action.tree, name).is_ok());
        let request = SmartEventRequest { tree: action.tree, priority: Some(PRIORITY), arguments };
        Ok(Some(StoryCommand::Start(request)))
    }

    /// Applies a tick's results, and returns the steps that have finished.
    pub(super) fn observe(&mut self, world: &World, tick: &Tick) -> Vec<usize> {
        let commanding_step = self.progress.commanding_step.take();
        let mut finished: Vec<usize> = Vec::new();
        for (step, mut running) in self.progress.running.clone() {
            let result = running.observe(world, tick, commanding_step == Some(step));
            self.progress.running.insert(step, running);
            match result {
                Err(reason) if !self.story.steps[step].is_guessed => {
                    self.fail(step, world, |failure| failure.because(&reason));
                    continue;
                }
                result => self.problems.extend(result.err().map(|reason| (step, reason))),
            }
            finished.extend(self.advance(step, world).then_some(step));
        }
        finished
    }

    /// Moves a step on to its next part, if that is due. Returns whether the step has finished.
    fn advance(&mut self, position: usize, world: &World) -> bool {
        let step = &self.story.steps[position];
        let running = self.progress.running[&position].clone();
        let action_calls = self.action_calls(position, running.part);
        if self.is_waiting(position) && self.can_go_on() {
            self.progress.running.insert(position, Running { deadline: u64::MAX, ..running });
            return false;
        }
        if let Some(part) = step.parts.get(running.part) {
            let commands = if matches!(part, Part::Outlast(_)) { 0 } else { action_calls.len().max(1) };
            if running.started < commands || !running.events.is_empty() {
                return false;
            }
            let unmet = self.first_false(action_calls, |action| &action.effects, world);
            let next_calls = self.action_calls(position, running.part + 1);
            let next = self.first_false(next_calls, |action| &action.preconditions, world);
            let describe = |(action_call, condition)| self.describe(action_call, condition, world);
            match (unmet.map(describe), next.map(describe)) {
                (Some(effect), _) => self.fail(position, world, |failure| failure.of_effect(effect)),
                (_, Some(condition)) => {
                    self.fail(position, world, |failure| failure.because(&format!("`{condition}` is false")))
                }
                _ => {
                    let settling = match part {
                        Part::Do(_) => 0,
                        Part::Outlast(_) => ticks_in(FINISH_GAP_SECONDS),
                        Part::Make(_) | Part::MakeUnless(..) => ticks_in(SETTLING_SECONDS),
                    };
                    let lasts_until = running.lasts_until.max(world.tick() + settling);
                    let deadline = world.tick() + ticks_in(ACTION_SECONDS);
                    let is_needless =
                        |part: &&Part| matches!(part, Part::MakeUnless(check, _) if holds(world, check, &[]));
                    let skipped = step.parts[running.part + 1..].iter().take_while(is_needless).count();
                    let part = running.part + 1 + skipped;
                    let next = Running { part, lasts_until, deadline, ..Running::default() };
                    self.progress.running.insert(position, next);
                    if self.is_waiting(position) {
                        // The marks that this step has left may be all that another was waiting for.
                        self.progress.retry = self.progress.retry.min(world.tick());
                    }
                }
            }
            return false;
        }
        if world.tick() < running.lasts_until {
            return false;
        }
        if let Some(check) = step.checks.iter().find(|check| !holds(world, check, &[])) {
            let check = check.text().replace('`', "");
            if !step.is_guessed {
                self.fail(position, world, |failure| failure.of_effect(check));
                return false;
            }
            self.problems.push((position, format!("`{check}` is false afterwards")));
        }
        let progress = &mut self.progress;
        progress.running.remove(&position);
        progress.done.insert(position);
        progress.last_finish = world.tick();
        let is_ready = |later: &&usize| {
            self.story.steps[**later].after.iter().all(|earlier| progress.done.contains(earlier))
        };
        progress.ready.extend(step.before.iter().filter(is_ready).copied());
        true
    }
}
