//! Virtual teammates. They plan on their own thread from one simulation state, and act a fixed number of
//! ticks later, so the time that planning takes has no effect on the run.

use std::thread::{self, JoinHandle};

use storm_procedure::Progress;
use storm_sim::{Input, Tick};
use storm_training::{Action, DEFAULT_BUDGET, Decision, Mode, Plan, PlanResult, Planner};
use storm_world::{Event, ObjectId, TICKS_PER_SECOND, ticks_in};

use super::{Blockage, LessonEvent};
use crate::orders::RESULT_TIMEOUT_SECONDS;
use crate::script::{Command, Expectation};
use crate::session::Halt;
use crate::{Report, Session};

const REACTION_TICKS: u64 = TICKS_PER_SECOND as u64 / 3;

#[derive(Default)]
pub(crate) struct Teammates {
    /// The decision being planned: the tick at which it takes effect, its thread, and whether later events
    /// have made it stale.
    pending_decision: Option<(u64, JoinHandle<Decision>, bool)>,
    /// The teammates need not plan again before this tick, unless something happens.
    idle_until: u64,
    pub(crate) plan: Option<Plan>,
    pub(crate) is_stuck: bool,
    /// The script's line `demo` is running.
    has_all_roles: bool,
}

impl Session<'_> {
    /// The actors whose roles no person is playing.
    pub(crate) fn teammate_actors(&self) -> Vec<ObjectId> {
        let (Some(progress), people) = (&self.state().progress, &self.version().players) else {
            return Vec::new();
        };
        let mut actors = progress.procedure().actors();
        if !self.teammates.has_all_roles && self.options.mode != Mode::Demonstrate {
            actors
                .retain(|actor| !people.is_empty() && (!people.contains(actor) || self.has_vacated(*actor)));
        }
        actors
    }

    /// Whether the next tick would have to wait for the teammates to decide.
    pub fn is_thinking(&self) -> bool {
        self.teammates.pending_decision.as_ref().is_some_and(|(due, thread, is_stale)| {
            !is_stale && self.world().tick() + 1 >= *due && !thread.is_finished()
        })
    }

    /// A teammate's input for the next tick, with its command. It is used only in a tick with no input
    /// from a person.
    pub(crate) fn teammate_input(&mut self) -> Option<(Input, Command)> {
        let next = self.world().tick() + 1;
        let (_, thread, is_stale) = self.teammates.pending_decision.take_if(|(due, ..)| next >= *due)?;
        if is_stale {
            return None;
        }
        let Decision { action, outcome } = thread.join().ok()?;
        let was_stuck = std::mem::replace(
            &mut self.teammates.is_stuck,
            matches!(outcome, Some(PlanResult::Stuck(_) | PlanResult::Undecided(_))),
        );
        match (outcome, &self.state().progress) {
            (Some(PlanResult::Found(plan)), _) => self.teammates.plan = Some(plan),
            (
                Some(ref outcome @ (PlanResult::Stuck(ref impasse) | PlanResult::Undecided(ref impasse))),
                Some(progress),
            ) if !was_stuck => {
                let blockage =
                    Blockage::of(impasse, matches!(outcome, PlanResult::Stuck(_)), progress, self.world());
                self.report(Report::Lesson(LessonEvent::Stuck(blockage)));
            }
            _ => {}
        }
        self.teammates.idle_until = match &action {
            Some(Action::Wait(ticks)) => next + ticks.saturating_sub(2 * REACTION_TICKS),
            Some(_) => 0,
            None => u64::MAX,
        };
        let action = action.filter(|action| action.actor().is_some())?;
        Some((action.input(), Command::of_action(&action, Expectation::TryBegin, self.world())))
    }

    /// Updates the teammates after a tick, and starts a new decision if it is due.
    pub(crate) fn update_teammates(&mut self, input: &Input, tick: &Tick) {
        let teammates = self.teammate_actors();
        if teammates.is_empty() || self.state().progress.as_ref().is_none_or(Progress::is_finished) {
            return;
        }
        let has_ended =
            |event: &Event| matches!(event, Event::Performed(_) | Event::Ended { is_requested: true, .. });
        let has_changed = !input.is_empty() || !tick.milestones.is_empty();
        if has_changed || tick.events.iter().any(has_ended) {
            self.teammates.idle_until = 0;
            self.teammates.pending_decision.iter_mut().for_each(|(.., is_stale)| *is_stale = true);
        }
        let now = self.world().tick();
        if self.teammates.pending_decision.is_none()
            && now >= self.teammates.idle_until
            && !teammates.iter().any(|teammate| self.world().is_at_work(*teammate))
        {
            let mut planner = Planner::new(&self.simulation, DEFAULT_BUDGET);
            let plan = self.teammates.plan.clone();
            self.teammates.pending_decision = Some((
                now + REACTION_TICKS,
                thread::spawn(move || planner.decide(&teammates, plan.as_ref())),
                false,
            ));
        }
    }

    /// Drops all plans, since a rewind, a load or a reload makes them invalid.
    pub(crate) fn forget_plans(&mut self) {
        self.teammates = Teammates { has_all_roles: self.teammates.has_all_roles, ..Teammates::default() };
        self.advised.clear();
    }

    /// The teammates take every role, until the procedure is finished or they are stuck.
    pub(crate) fn demonstrate(&mut self) -> Result<(), Halt> {
        let progress = self.require_procedure()?;
        let is_open = !progress.is_finished();
        self.teammates = Teammates { has_all_roles: true, ..Teammates::default() };
        self.announce_open_steps();
        let mut result = Ok(());
        let mut idle: u64 = 0;
        while is_open
            && result.is_ok()
            && !self.teammates.is_stuck
            && !self.state().progress.as_ref().is_none_or(Progress::is_finished)
        {
            result = self
                .tick(&Input::default(), &[])
                .map(|tick| idle = if tick.milestones.is_empty() { idle + 1 } else { 0 });
            if idle > 2 * ticks_in(RESULT_TIMEOUT_SECONDS) {
                result = Err("the demonstration has done no step for two hours".to_owned().into());
            }
        }
        let is_stuck = std::mem::take(&mut self.teammates).is_stuck;
        if is_stuck { Err("the demonstration has found no way on".to_owned().into()) } else { result }
    }

    pub(crate) fn announces_steps(&self) -> bool {
        self.teammates.has_all_roles || matches!(self.options.mode, Mode::Demonstrate | Mode::Guide)
    }
}
