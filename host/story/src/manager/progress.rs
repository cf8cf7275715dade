//! How far a story has got.

use std::collections::BTreeMap;

use imbl::OrdSet;
use itertools::Itertools;
use storm_behavior::{BehaviorEvent, EndStatus};
use storm_sim::Tick;
use storm_world::{Audience, ObjectId, Phrase, World};

use crate::failure::Failure;
use crate::limits::ACTION_SECONDS;
use crate::story::Story;

/// The state of a story's performance. Cloning is cheap, however long the story.
#[derive(Clone, Default)]
pub struct Progress {
    /// How many of the opening's facts have been applied.
    pub(super) opened: usize,
    /// The steps that have not started and whose predecessors are done.
    pub(super) ready: OrdSet<usize>,
    pub(super) running: BTreeMap<usize, Running>,
    pub(super) done: OrdSet<usize>,
    /// The tick at which a step last finished.
    pub(super) last_finish: u64,
    /// No step starts before this tick. It is 0 until the opening is over.
    pub(super) retry: u64,
    pub(super) failure: Option<Failure>,
    /// The step whose command the next tick carries.
    pub(super) commanding_step: Option<usize>,
}

/// The progress of one running step.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Running {
    pub(super) part: usize,
    /// How many of the current part's action calls have been started.
    pub(super) started: usize,
    pub(super) events: Vec<u64>,
    pub(super) marks: Vec<ObjectId>,
    /// The step does not finish before this tick.
    pub(super) lasts_until: u64,
    /// The current part fails if it is still running after this tick.
    pub(super) deadline: u64,
}

impl Progress {
    pub(super) fn initial(story: &Story) -> Self {
        Self {
            ready: story.steps.iter().positions(|step| step.after.is_empty()).collect(),
            ..Self::default()
        }
    }

    /// Whether two states of the same performance are at the same point. It does not compare every step.
    pub fn is_at_same_point(&self, other: &Self) -> bool {
        (self.opened, self.last_finish, self.retry, &self.running)
            == (other.opened, other.last_finish, other.retry, &other.running)
    }

    /// Forgets the marks that are taken, since their ids change in a reload.
    pub(super) fn without_marks(mut self) -> Self {
        self.running.values_mut().for_each(|running| running.marks.clear());
        self
    }
}

impl Running {
    /// Applies a tick's results, and returns the first error. `has_command` is whether the tick carried this
    /// step's command.
    pub(super) fn observe(&mut self, world: &World, tick: &Tick, has_command: bool) -> Result<(), String> {
        let mut errors = Vec::new();
        let describe = |reason: &Phrase| reason.to_english(Audience::Author);
        if has_command {
            self.started += 1;
            let of_effects = tick.effect_results.iter().filter_map(|result| result.as_ref().err());
            let of_events = tick.smart_event_results.iter().filter_map(|result| result.as_ref().err());
            errors.extend(of_effects.chain(of_events).map(describe));
            self.events.extend(tick.smart_event_results.iter().flatten());
        }
        for behavior_event in &tick.behavior_events {
            let (event, error) = match behavior_event {
                BehaviorEvent::Finished { event, status: EndStatus::Success, .. } => (event, None),
                BehaviorEvent::Finished { event, reason, .. } => {
                    (event, reason.clone().or_else(|| Some(format!("its tree {} has failed", event.tree))))
                }
                BehaviorEvent::Dropped { event, reason } => (event, Some(describe(reason))),
                _ => continue,
            };
            if self.events.extract_if(.., |number| *number == event.number).count() > 0 {
                errors.extend(error);
            }
        }
        if world.tick() > self.deadline {
            self.events.clear();
            errors.push(format!("it has not finished after {ACTION_SECONDS} s"));
        }
        errors.into_iter().next().map_or(Ok(()), Err)
    }
}
