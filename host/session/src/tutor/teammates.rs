//! Virtual teammates. They plan in the background from one simulation state, and act a fixed number of
//! ticks later, so the time that planning takes has no effect on the run.

use storm_procedure::Progress;
use storm_sim::{Input, Tick};
use storm_training::{Action, DEFAULT_BUDGET, Decision, Mode, Plan, PlanResult, Planner};
use storm_world::{Event, ObjectId, TICKS_PER_SECOND};

use crate::platform::Task;
use crate::run::Run;
use crate::{Blockage, LessonEvent, Report};
use storm_script::{Command, Expectation};

const REACTION_TICKS: u64 = TICKS_PER_SECOND as u64 / 3;

#[derive(Default)]
pub(crate) struct Teammates {
    /// The decision being planned: the tick at which it takes effect, its task, and whether later events
    /// have made it stale.
    pending_decision: Option<(u64, Task<Decision>, bool)>,
    /// The teammates need not plan again before this tick, unless something happens.
    idle_until: u64,
    pub(crate) plan: Option<Plan>,
    pub(crate) is_stuck: bool,
    /// The script's line `demo` is running.
    has_all_roles: bool,
}

impl Teammates {
    /// Teammates who take every role, for a demonstration.
    pub(crate) fn in_all_roles() -> Self {
        Self { has_all_roles: true, ..Self::default() }
    }

    pub(super) fn forget_plan(&mut self) {
        *self = Self { has_all_roles: self.has_all_roles, ..Self::default() };
    }

    /// The actors whose roles no person is playing.
    pub(crate) fn actors(&self, run: &Run<'_>) -> Vec<ObjectId> {
        let (Some(progress), people) = (&run.state().progress, &run.version().players) else {
            return Vec::new();
        };
        let mut actors = progress.procedure().actors();
        if !self.has_all_roles && run.options.mode != Mode::Demonstrate {
            actors.retain(|actor| {
                !people.is_empty() && (!people.contains(actor) || run.vacated.contains(actor))
            });
        }
        actors
    }

    /// Whether the next tick would have to wait for the teammates to decide.
    pub(crate) fn is_thinking(&self, run: &Run<'_>) -> bool {
        self.pending_decision.as_ref().is_some_and(|(due, task, is_stale)| {
            !is_stale && run.world().tick() + 1 >= *due && !task.is_finished()
        })
    }

    /// How many ticks after `now` will pass before they plan or act, unless something happens.
    pub(crate) fn resting_ticks(&self, now: u64) -> u64 {
        if self.pending_decision.is_some() {
            0
        } else {
            self.idle_until.checked_sub(now + 1).unwrap_or(u64::MAX)
        }
    }

    /// A teammate's input for the next tick, with its command. It is used only in a tick with no input
    /// from a person.
    pub(crate) fn take_input(&mut self, run: &mut Run<'_>) -> Option<(Input, Command)> {
        let next = run.world().tick() + 1;
        let (_, task, is_stale) = self.pending_decision.take_if(|(due, ..)| next >= *due)?;
        if is_stale {
            return None;
        }
        let Decision { action, outcome } = task.join()?;
        let was_stuck = std::mem::take(&mut self.is_stuck);
        let is_certain = matches!(outcome, Some(PlanResult::Stuck(_)));
        match outcome {
            Some(PlanResult::Found(plan)) => self.plan = Some(plan),
            Some(PlanResult::Stuck(impasse) | PlanResult::Undecided(impasse)) => {
                self.is_stuck = true;
                if let Some(progress) = run.state().progress.as_ref().filter(|_| !was_stuck) {
                    let blockage = Blockage::of(&impasse, is_certain, progress, run.world());
                    run.report(Report::Lesson(LessonEvent::Stuck(blockage)));
                }
            }
            _ => {}
        }
        self.idle_until = match &action {
            Some(Action::Wait(ticks)) => next + ticks.saturating_sub(2 * REACTION_TICKS),
            Some(_) => 0,
            None => u64::MAX,
        };
        let action = action.filter(|action| action.actor().is_some())?;
        Some((action.input(), Command::of_action(&action, Expectation::TryBegin, run.world())))
    }

    /// Updates the teammates after a tick, and starts a new decision if it is due.
    pub(crate) fn update(&mut self, run: &Run<'_>, input: &Input, tick: &Tick) {
        let teammates = self.actors(run);
        if teammates.is_empty() || run.state().progress.as_ref().is_none_or(Progress::is_finished) {
            return;
        }
        let has_ended =
            |event: &Event| matches!(event, Event::Performed(_) | Event::Ended { is_requested: true, .. });
        let has_changed = !input.is_empty() || !tick.milestones.is_empty();
        if has_changed || tick.events.iter().any(has_ended) {
            self.idle_until = 0;
            self.pending_decision.iter_mut().for_each(|(.., is_stale)| *is_stale = true);
        }
        let now = run.world().tick();
        if self.pending_decision.is_none()
            && now >= self.idle_until
            && !teammates.iter().any(|teammate| run.world().is_at_work(*teammate))
        {
            let mut planner = Planner::new(&run.simulation, DEFAULT_BUDGET);
            let plan = self.plan.clone();
            let task = run.options.platform.start(move || planner.decide(&teammates, plan.as_ref()));
            self.pending_decision = Some((now + REACTION_TICKS, task, false));
        }
    }

    pub(crate) fn announces_steps(&self, run: &Run<'_>) -> bool {
        self.has_all_roles || matches!(run.options.mode, Mode::Demonstrate | Mode::Guide)
    }
}
