//! The execution manager: it starts every step whose predecessors are done and whose actors and marks are free.

mod performer;
mod progress;

use performer::Performer;
pub use progress::Progress;
use storm_behavior::SmartEventRequest;
use storm_sim::{Input, Simulation, Tick};
use storm_world::{ImposedEffect, World, ticks_in};

use crate::failure::Failure;
use crate::story::{Story, StoryContext};
use crate::world_history::WorldHistory;

/// The least time between the ends of two steps, so that one camera can show both ends.
const FINISH_GAP_SECONDS: f64 = 2.4;
/// The pause before the first step and after the last.
const MARGIN_SECONDS: f64 = 1.2;

/// What a story asks of one tick. There is one command at most, so that each tick is also a script line.
#[derive(Clone, Debug)]
pub enum StoryCommand {
    Start(SmartEventRequest),
    Make(ImposedEffect),
}

/// Something that happened to a step, which is given by its position in the story.
#[derive(Clone, Debug)]
pub enum StoryEvent {
    Started(usize, String),
    Finished(usize),
    /// A guessed performance went wrong, for this reason. The story carries on.
    Improvised(usize, String),
}

/// Performs a story from outside the simulation, by giving one command at most for each tick.
pub struct Manager<'a> {
    performer: Performer<'a>,
    history: WorldHistory,
    events: Vec<StoryEvent>,
}

impl StoryCommand {
    pub fn input(command: Option<Self>) -> Input {
        match command {
            Some(Self::Start(request)) => Input { smart_events: vec![request], ..Input::default() },
            Some(Self::Make(effect)) => Input { imposed_effects: vec![effect], ..Input::default() },
            None => Input::default(),
        }
    }
}

impl<'a> Manager<'a> {
    /// Resumes from `progress` if that is given.
    pub fn new(story: &'a Story, context: StoryContext<'a>, progress: Option<Progress>) -> Self {
        let progress = progress.map_or_else(|| Progress::initial(story), Progress::without_marks);
        let performer = Performer { story, context, progress, problems: Vec::new(), is_rehearsal: false };
        Self { performer, history: WorldHistory::default(), events: Vec::new() }
    }

    pub fn progress(&self) -> &Progress {
        &self.performer.progress
    }

    pub fn take_events(&mut self) -> Vec<StoryEvent> {
        let problems =
            self.performer.problems.drain(..).map(|(step, reason)| StoryEvent::Improvised(step, reason));
        problems.chain(self.events.drain(..)).collect()
    }

    /// Once the story is over: how many steps were performed, and why it failed if it did.
    pub fn result(&self, world: &World) -> Option<(usize, Option<Failure>)> {
        let story = self.performer.story;
        let progress = self.progress();
        let has_nothing_left = progress.failure.is_some()
            || (progress.ready.is_empty() && progress.opened == story.opening.len());
        let is_over = has_nothing_left
            && progress.running.is_empty()
            && world.tick() >= progress.last_finish + ticks_in(MARGIN_SECONDS);
        is_over.then(|| (progress.done.len(), progress.failure.clone().or_else(|| story.plan_error.clone())))
    }

    /// The command for the next tick, if any.
    pub fn next_command(&mut self, simulation: &Simulation) -> Option<StoryCommand> {
        let story = self.performer.story;
        let world = simulation.world();
        let progress = &mut self.performer.progress;
        if let Some((effect, _)) = story.opening.get(progress.opened).filter(|_| progress.failure.is_none()) {
            return Some(StoryCommand::Make(effect.clone()));
        }
        if progress.retry == 0 {
            progress.retry = world.tick() + ticks_in(MARGIN_SECONDS);
        }
        if progress.failure.is_none() && world.tick() >= progress.retry {
            self.start_steps(simulation);
        }
        self.performer.next_command(world)
    }

    pub fn observe(&mut self, world: &World, tick: &Tick) {
        let story = self.performer.story;
        let progress = &mut self.performer.progress;
        if let Some((effect, is_needed)) =
            story.opening.get(progress.opened).filter(|_| progress.failure.is_none())
        {
            progress.opened += 1;
            let refusal =
                tick.effect_results.first().and_then(|result| result.as_ref().err()).filter(|_| *is_needed);
            return progress.failure = refusal.map(|reason| Failure::of_opening(effect, reason));
        }
        for step in self.performer.observe(world, tick) {
            self.events.push(StoryEvent::Finished(step));
            self.performer.progress.retry = world.tick();
            self.record_history(world);
        }
    }

    fn record_history(&mut self, world: &World) {
        if !self.performer.story.is_checked {
            self.history.push(world, self.progress().running.keys().copied().collect());
        }
    }

    fn start_steps(&mut self, simulation: &Simulation) {
        let story = self.performer.story;
        let world = simulation.world();
        // A waiting step is tried again only when another finishes, unless it is merely delayed below.
        self.performer.progress.retry = u64::MAX;
        for step in self.progress().ready.clone() {
            if !self.performer.is_free(step, world) {
                continue;
            }
            if let Some((action_call, condition)) = self.performer.false_precondition(step, world) {
                let progress = self.progress();
                let earlier = progress.ready.iter().chain(progress.running.keys()).any(|other| *other < step);
                if story.is_sequence && earlier {
                    continue;
                }
                let holds = |world: &World| crate::action::holds(world, condition, &action_call.arguments);
                let cause = self.history.culprit(story, &story.steps[step], holds);
                let cause = cause.map(|cause| &story.steps[cause].heading);
                let text = self.performer.describe(action_call, condition, world);
                return self.performer.fail(step, world, |failure| failure.of_condition(text, cause));
            }
            match self.delay(step, simulation) {
                0 => {
                    self.events.push(StoryEvent::Started(step, self.performer.caption(step, world)));
                    self.performer.start(step, world);
                    self.record_history(world);
                }
                delay => return self.performer.progress.retry = world.tick() + delay,
            }
        }
    }

    /// How many ticks a step should wait so as not to finish close to another. It rehearses the running steps
    /// on a fork to find out.
    fn delay(&self, step: usize, simulation: &Simulation) -> u64 {
        if self.progress().running.is_empty() {
            return 0;
        }
        let mut fork = simulation.fork();
        let mut rehearsal = Performer { is_rehearsal: true, ..self.performer.clone() };
        rehearsal.start(step, fork.world());
        let mut last: (u64, Option<usize>) = (self.progress().last_finish, None);
        while !rehearsal.progress.running.is_empty() {
            let tick = fork.tick(&StoryCommand::input(rehearsal.next_command(fork.world())));
            // A step that outlasts others ends when they do, which no delay would change.
            let has_own_end = |step: &usize| !self.performer.story.steps[*step].outlasts_others();
            for finished in rehearsal.observe(fork.world(), &tick).into_iter().filter(has_own_end) {
                let gap = ticks_in(FINISH_GAP_SECONDS);
                let apart = fork.world().tick() - last.0;
                if apart < gap {
                    // If this step would finish first, it has to wait until after the other.
                    return if last.1 == Some(step) { gap + apart } else { (gap - apart).max(5) };
                }
                last = (fork.world().tick(), Some(finished));
            }
        }
        // A step that would make another go wrong, such as by taking its spot, waits.
        let number = self.performer.story.steps[step].number();
        let failed = rehearsal.progress.failure.and_then(|failure| failure.step);
        let has_upset = rehearsal.problems.iter().any(|(other, _)| *other != step)
            || failed.is_some_and(|(other, ..)| other != number);
        if has_upset { ticks_in(FINISH_GAP_SECONDS) } else { 0 }
    }
}
