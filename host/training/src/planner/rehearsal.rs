//! Carries out one action on the planner's fork, just as a script's line would.

use storm_procedure::Milestone;
use storm_sim::{Input, SimState, Tick};
use storm_world::means::Need;
use storm_world::{Event, ObjectId, Phrase, TICKS_PER_SECOND, World};

use super::Planner;
use crate::Action;

const SECOND: u64 = TICKS_PER_SECOND as u64;
/// Waits are multiples of this many ticks. It is also how long an action's consequences are watched for.
pub(crate) const WAIT_INTERVAL: u64 = SECOND / 2;
const LONGEST_ACTION: u64 = 600 * SECOND;
const LONGEST_WAIT: u64 = 3600 * SECOND;
/// A change that needs longer than this is slow, like pressure that only a leak lets off.
const SHORT_WAIT: u64 = 60 * SECOND;
/// A wait is abandoned after this many ticks without progress.
const STALL_TIMEOUT: u64 = 2 * SECOND;

/// The result of trying an action on the planner's fork.
pub(crate) struct Rehearsal {
    /// The state after the action.
    pub(crate) state: SimState,
    pub(crate) refusal: Option<Phrase>,
    /// The first rule that the action broke, and the state in which it broke.
    pub(crate) breach: Option<(usize, SimState)>,
    pub(crate) milestones: Vec<Milestone>,
    /// The description of the request's relation.
    pub(crate) description: Option<Phrase>,
}

pub(crate) fn broken_rules(milestones: &[Milestone]) -> impl Iterator<Item = usize> {
    milestones
        .iter()
        .filter_map(|milestone| if let Milestone::Breach(rule) = milestone { Some(*rule) } else { None })
}

impl Rehearsal {
    /// A skipped step counts too, since another branch of a choice may have been done instead.
    pub(crate) fn completes(&self, step: usize) -> bool {
        [Milestone::Done(step), Milestone::Skipped(step)].iter().any(|sign| self.milestones.contains(sign))
    }

    /// Why the action is unacceptable: it broke a rule, was refused, was a wrong answer or failed the
    /// procedure.
    pub(crate) fn objection(&self) -> Option<Phrase> {
        let broken = self.breach.as_ref().and_then(|(rule, state)| {
            let progress = state.progress.as_ref()?;
            Some(progress.fill(&progress.procedure().rules[*rule].say, &state.world))
        });
        let wrong = || {
            self.milestones.iter().find_map(|milestone| match milestone {
                Milestone::WrongAnswer(.., reason) => Some(reason.clone()),
                Milestone::Failed => self.state.progress.as_ref()?.failure(&self.state.world),
                _ => None,
            })
        };
        broken.or_else(|| self.refusal.clone()).or_else(wrong)
    }
}

impl Planner {
    /// Puts the fork in this state, and starts a rehearsal from there.
    fn begin(&mut self, state: &SimState) -> Rehearsal {
        self.simulation.set_state(state.clone());
        let state = state.clone();
        Rehearsal { state, refusal: None, breach: None, milestones: Vec::new(), description: None }
    }

    fn tick(&mut self, input: &Input, rehearsal: &mut Rehearsal) -> Tick {
        let mut tick = self.simulation.tick(input);
        if let Some(rule) = broken_rules(&tick.milestones).next().filter(|_| rehearsal.breach.is_none()) {
            rehearsal.breach = Some((rule, self.simulation.state().clone()));
        }
        rehearsal.milestones.append(&mut tick.milestones);
        for failure in tick.plugin_failures(input, self.simulation.world()) {
            if !self.plugin_failures.iter().any(|known| known.source() == failure.source()) {
                self.plugin_failures.push(failure);
            }
        }
        tick
    }

    fn with_final_state(&self, rehearsal: Rehearsal) -> Rehearsal {
        Rehearsal { state: self.simulation.state().clone(), ..rehearsal }
    }

    fn wait_interval(&mut self, rehearsal: &mut Rehearsal) {
        (0..WAIT_INTERVAL).for_each(|_| drop(self.tick(&Input::default(), rehearsal)));
    }

    /// With a `step`, a wait ends once the step is done, and any action ends once a rule is broken.
    pub(crate) fn rehearse(&mut self, state: &SimState, action: &Action, step: Option<usize>) -> Rehearsal {
        let mut rehearsal = self.begin(state);
        let is_over =
            |so_far: &Rehearsal| step.is_some_and(|step| so_far.breach.is_some() || so_far.completes(step));
        match action {
            Action::Wait(ticks) => {
                while self.simulation.world().tick() < state.tick() + ticks && !is_over(&rehearsal) {
                    self.wait_interval(&mut rehearsal);
                }
            }
            Action::Request(_) => self.run_request(&action.input(), &mut rehearsal, step.is_some()),
            Action::Stop(_) | Action::Answer(..) => drop(self.tick(&action.input(), &mut rehearsal)),
        }
        self.with_final_state(rehearsal)
    }

    fn run_request(&mut self, input: &Input, rehearsal: &mut Rehearsal, stops_at_breach: bool) {
        let mut tick = self.tick(input, rehearsal);
        let requested = match tick.request_results.remove(0) {
            Ok(relation) => relation,
            Err(refusal) => return rehearsal.refusal = Some(refusal.reason),
        };
        for _ in 0..LONGEST_ACTION {
            for event in tick.events {
                match event {
                    Event::Began { relation, description, .. } if relation == requested => {
                        rehearsal.description = Some(description)
                    }
                    Event::Established { relation } if relation == requested => return,
                    Event::Ended { relation, failure, .. } if relation == requested => {
                        return rehearsal.refusal = failure;
                    }
                    _ => {}
                }
            }
            if stops_at_breach && rehearsal.breach.is_some() {
                return;
            }
            tick = self.tick(&Input::default(), rehearsal);
        }
        rehearsal.refusal = Some(Phrase::engine("endless", []));
    }

    /// Lets a short time pass after an action, to see its consequences.
    pub(crate) fn aftermath(&mut self, rehearsal: &Rehearsal) -> Rehearsal {
        let is_still = rehearsal.state.world.next_due().is_none();
        self.rehearse(&rehearsal.state, &Action::Wait(if is_still { 0 } else { WAIT_INTERVAL }), None)
    }

    /// Rehearses an action and its consequences, and merges the two results.
    pub(crate) fn rehearse_with_aftermath(&mut self, state: &SimState, action: &Action) -> Rehearsal {
        let mut rehearsal = self.rehearse(state, action, None);
        let later = self.aftermath(&rehearsal);
        rehearsal.milestones.extend(later.milestones);
        Rehearsal { state: later.state, breach: rehearsal.breach.or(later.breach), ..rehearsal }
    }

    /// Runs until none of the actors is at work, so that a plan starts from the result of their work.
    pub(crate) fn settle(&mut self, state: &SimState, actors: &[ObjectId]) -> Rehearsal {
        let mut rehearsal = self.begin(state);
        for _ in 0..LONGEST_ACTION {
            if !actors.iter().any(|actor| self.simulation.world().is_at_work(*actor)) {
                break;
            }
            self.tick(&Input::default(), &mut rehearsal);
        }
        self.with_final_state(rehearsal)
    }

    /// Lets time pass while the need comes closer to being met. Without progress, it still waits `at_least`
    /// ticks. None if the progress is slow, and the caller is not patient.
    pub(super) fn await_need(
        &mut self,
        state: &SimState,
        need: Option<&Need>,
        at_least: u64,
        step: usize,
        is_patient: bool,
    ) -> Option<Rehearsal> {
        let mut rehearsal = self.begin(state);
        let gap = |world: &World| need.map_or(1.0, |need| world.gap(need));
        let follows_clock = need.is_some_and(|need| state.world.reads_time(need));
        let mut best = gap(&state.world);
        let mut since = state.tick();
        loop {
            self.wait_interval(&mut rehearsal);
            let world = self.simulation.world();
            let now = gap(world);
            let waited = world.tick() - state.tick();
            // Progress counts only if, at this rate, the need would be met in the time that is left.
            let is_met_within = |limit: u64| {
                (best - now) * limit.saturating_sub(waited) as f64 > now * (world.tick() - since) as f64
            };
            let is_nearer = is_met_within(LONGEST_WAIT);
            let is_slow = is_nearer && !follows_clock && !is_met_within(SHORT_WAIT);
            let is_asleep = world.next_due().is_some_and(|tick| tick > world.tick() + 1);
            let is_at_work = matches!(need, Some(Need::Relation { .. })) && waited < LONGEST_ACTION;
            if is_nearer || is_asleep || is_at_work {
                (best, since) = (now, world.tick());
            }
            let is_hopeless =
                world.tick() >= since + STALL_TIMEOUT || (world.next_due().is_none() && !follows_clock);
            if now == 0.0
                || rehearsal.completes(step)
                || rehearsal.objection().is_some()
                || waited >= LONGEST_WAIT.max(at_least)
                || (is_hopeless && waited >= at_least)
            {
                return Some(self.with_final_state(rehearsal));
            }
            if is_slow && !is_patient && waited >= STALL_TIMEOUT.max(at_least) {
                return None;
            }
        }
    }
}
