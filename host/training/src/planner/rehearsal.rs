//! Carries out one action on the planner's fork, just as a script's line would.

use storm_procedure::Milestone;
use storm_sim::{Input, Moment, Tick};
use storm_world::means::Need;
use storm_world::{Event, ObjectId, Phrase, TICKS_PER_SECOND, World};

use super::Planner;
use crate::Action;

const SECOND: u64 = TICKS_PER_SECOND as u64;
/// Waits are multiples of this, and so is the look at what follows an action.
pub(crate) const BEAT: u64 = SECOND / 2;
const LONGEST_ACTION: u64 = 600 * SECOND;
const LONGEST_WAIT: u64 = 3600 * SECOND;
/// A wait is given up after this long without coming nearer.
const PATIENCE: u64 = 2 * SECOND;

pub(crate) struct Rehearsal {
    /// Where it has led.
    pub(crate) moment: Moment,
    pub(crate) refusal: Option<Phrase>,
    /// The first rule that it broke, with the moment of that.
    pub(crate) breach: Option<(usize, Moment)>,
    pub(crate) milestones: Vec<Milestone>,
    /// What the request was described as.
    pub(crate) description: Option<Phrase>,
}

impl Rehearsal {
    fn at(moment: &Moment) -> Self {
        Self {
            moment: moment.clone(),
            refusal: None,
            breach: None,
            milestones: Vec::new(),
            description: None,
        }
    }

    /// Another branch of a choice may be what gets done.
    pub(crate) fn does(&self, step: usize) -> bool {
        self.milestones
            .iter()
            .any(|own| matches!(own, Milestone::Done(own) | Milestone::Skipped(own) if *own == step))
    }

    /// Why it must not be done.
    pub(crate) fn objection(&self) -> Option<Phrase> {
        let broken = self.breach.as_ref().and_then(|(rule, moment)| {
            let progress = moment.progress.as_ref()?;
            Some(progress.fill(&progress.procedure().rules[*rule].say, &moment.world))
        });
        let wrong = || {
            self.milestones.iter().find_map(|milestone| match milestone {
                Milestone::WrongAnswer(.., reason) => Some(reason.clone()),
                Milestone::Failed => self.moment.progress.as_ref()?.failure(&self.moment.world),
                _ => None,
            })
        };
        broken.or_else(|| self.refusal.clone()).or_else(wrong)
    }
}

impl Planner {
    fn tick(&mut self, input: &Input, rehearsal: &mut Rehearsal) -> Tick {
        let mut tick: Tick = self.simulation.tick(input);
        let broken = tick
            .milestones
            .iter()
            .find_map(|own| if let Milestone::Breach(rule) = own { Some(*rule) } else { None });
        if let Some(rule) = broken.filter(|_| rehearsal.breach.is_none()) {
            rehearsal.breach = Some((rule, self.simulation.moment().clone()));
        }
        rehearsal.milestones.append(&mut tick.milestones);
        tick
    }

    fn ended(&self, rehearsal: Rehearsal) -> Rehearsal {
        Rehearsal { moment: self.simulation.moment().clone(), ..rehearsal }
    }

    fn beat(&mut self, rehearsal: &mut Rehearsal) {
        (0..BEAT).for_each(|_| drop(self.tick(&Input::default(), rehearsal)));
    }

    /// With a `step`, a wait ends once that is done, and anything ends once a rule is broken.
    pub(crate) fn rehearse(&mut self, moment: &Moment, action: &Action, step: Option<usize>) -> Rehearsal {
        let mut rehearsal: Rehearsal = Rehearsal::at(moment);
        self.simulation.jump(moment.clone());
        let is_over = |own: &Rehearsal| step.is_some_and(|step| own.breach.is_some() || own.does(step));
        match action {
            Action::Wait(ticks) => {
                while self.simulation.world().tick() < moment.tick() + ticks && !is_over(&rehearsal) {
                    self.beat(&mut rehearsal);
                }
            }
            Action::Request(_) => self.see_through(&action.input(), &mut rehearsal, step.is_some()),
            Action::Stop(_) | Action::Answer(..) => drop(self.tick(&action.input(), &mut rehearsal)),
        }
        self.ended(rehearsal)
    }

    fn see_through(&mut self, input: &Input, rehearsal: &mut Rehearsal, stops_at_breach: bool) {
        let mut tick: Tick = self.tick(input, rehearsal);
        let own: ObjectId = match tick.verdicts.remove(0) {
            Ok(relation) => relation,
            Err(refusal) => return rehearsal.refusal = Some(refusal.reason),
        };
        for _ in 0..LONGEST_ACTION {
            for event in tick.events {
                match event {
                    Event::Began { relation, description, .. } if relation == own => {
                        rehearsal.description = Some(description)
                    }
                    Event::Established { relation } if relation == own => return,
                    Event::Ended { relation, failure, .. } if relation == own => {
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

    /// What follows an action in the moments after it.
    pub(crate) fn aftermath(&mut self, rehearsal: &Rehearsal) -> Rehearsal {
        let is_still: bool = rehearsal.moment.world.next_due().is_none();
        self.rehearse(&rehearsal.moment, &Action::Wait(if is_still { 0 } else { BEAT }), None)
    }

    /// An action and what follows it, as one.
    pub(crate) fn rehearse_with_aftermath(&mut self, moment: &Moment, action: &Action) -> Rehearsal {
        let mut rehearsal = self.rehearse(moment, action, None);
        let later = self.aftermath(&rehearsal);
        rehearsal.milestones.extend(later.milestones);
        Rehearsal { moment: later.moment, breach: rehearsal.breach.or(later.breach), ..rehearsal }
    }

    /// Until nobody is at work, so that a plan starts from what their work leads to.
    pub(crate) fn settle(&mut self, moment: &Moment, actors: &[ObjectId]) -> Rehearsal {
        let mut rehearsal: Rehearsal = Rehearsal::at(moment);
        self.simulation.jump(moment.clone());
        for _ in 0..LONGEST_ACTION {
            if !actors.iter().any(|actor| self.simulation.world().is_at_work(*actor)) {
                break;
            }
            self.tick(&Input::default(), &mut rehearsal);
        }
        self.ended(rehearsal)
    }

    /// Lets time pass for as long as that brings a need nearer, or else for `at_least` so many ticks.
    pub(super) fn await_need(
        &mut self,
        moment: &Moment,
        need: Option<&Need>,
        at_least: u64,
        step: usize,
    ) -> Rehearsal {
        let mut rehearsal: Rehearsal = Rehearsal::at(moment);
        self.simulation.jump(moment.clone());
        let gap = |world: &World| need.map_or(1.0, |need| world.gap(need));
        let follows_clock: bool = need.is_some_and(|need| moment.world.reads_time(need));
        let (mut best, mut since): (f64, u64) = (gap(&moment.world), moment.tick());
        loop {
            self.beat(&mut rehearsal);
            let world: &World = self.simulation.world();
            let (now, waited): (f64, u64) = (gap(world), world.tick() - moment.tick());
            // At this rate it must get there in the time that is left.
            let is_nearer: bool = (best - now) * LONGEST_WAIT.saturating_sub(waited) as f64
                > now * (world.tick() - since) as f64;
            let is_asleep: bool = world.next_due().is_some_and(|tick| tick > world.tick() + 1);
            let is_at_work: bool = matches!(need, Some(Need::Relation { .. })) && waited < LONGEST_ACTION;
            if is_nearer || is_asleep || is_at_work {
                (best, since) = (now, world.tick());
            }
            let is_hopeless: bool =
                world.tick() >= since + PATIENCE || (world.next_due().is_none() && !follows_clock);
            if now == 0.0
                || rehearsal.does(step)
                || rehearsal.objection().is_some()
                || waited >= LONGEST_WAIT.max(at_least)
                || (is_hopeless && waited >= at_least)
            {
                return self.ended(rehearsal);
            }
        }
    }
}
