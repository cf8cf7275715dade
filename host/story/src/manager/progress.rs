//! How far a story has got.

use std::collections::BTreeMap;

use imbl::OrdSet;
use storm_behavior::{Billing, Happening, Outcome};
use storm_sim::Tick;
use storm_world::{Audience, ObjectId, Phrase, World};

use super::Failure;
use crate::limits::ACTION_SECONDS;
use crate::story::Story;

/// Cloning is cheap, however long the story.
#[derive(Clone)]
pub struct Progress {
    /// How many of the opening's facts have been made.
    pub(super) opened: usize,
    /// Those whose predecessors are done.
    pub(super) ready: OrdSet<usize>,
    pub(super) running: BTreeMap<usize, Running>,
    pub(super) done: OrdSet<usize>,
    /// The tick at which a step last finished.
    pub(super) landed: u64,
    /// No step starts before this tick. It is 0 until the curtain rises.
    pub(super) retry: u64,
    pub(super) failure: Option<Failure>,
    /// The step whose direction the next tick carries.
    pub(super) asking: Option<usize>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Running {
    pub(super) part: usize,
    /// How many of that part's beats have been started.
    pub(super) started: usize,
    pub(super) events: Vec<u64>,
    pub(super) marks: Vec<ObjectId>,
    /// It does not finish before this tick.
    pub(super) lasts_until: u64,
    /// Its part has failed if it is still going on then.
    pub(super) deadline: u64,
}

impl Progress {
    pub(super) fn first(story: &Story) -> Self {
        Self {
            opened: 0,
            ready: (0..story.steps.len()).filter(|step| story.steps[*step].after.is_empty()).collect(),
            running: BTreeMap::new(),
            done: OrdSet::new(),
            landed: 0,
            retry: 0,
            failure: None,
            asking: None,
        }
    }

    /// For two moments of one performance, without going through all its steps.
    pub fn is_level_with(&self, other: &Self) -> bool {
        (self.opened, self.landed, self.retry, &self.running)
            == (other.opened, other.landed, other.retry, &other.running)
    }

    /// After a reload, marks have other ids.
    pub(super) fn without_marks(mut self) -> Self {
        self.running.values_mut().for_each(|running| running.marks.clear());
        self
    }
}

impl Running {
    /// `has_asked` is whether the tick carried this step's direction. It gives the first thing that has gone wrong.
    pub(super) fn hear(&mut self, world: &World, tick: &Tick, has_asked: bool) -> Result<(), String> {
        let (mut faults, words): (Vec<String>, _) =
            (Vec::new(), |reason: &Phrase| reason.words(Audience::Author));
        if has_asked {
            self.started += 1;
            faults.extend(tick.decrees.iter().filter_map(|own| own.as_ref().err().map(words)));
            faults.extend(tick.wishes.iter().filter_map(|own| own.as_ref().err().map(words)));
            self.events.extend(tick.wishes.iter().flatten());
        }
        for happening in &tick.happenings {
            let (event, fault): (&Billing, Option<String>) = match happening {
                Happening::Finished { event, outcome: Outcome::Success, .. } => (event, None),
                Happening::Finished { event, reason, .. } => {
                    (event, reason.clone().or_else(|| Some(format!("its tree {} has failed", event.tree))))
                }
                Happening::Dropped { event, reason } => (event, Some(words(reason))),
                _ => continue,
            };
            if self.events.extract_if(.., |own| *own == event.number).count() > 0 {
                faults.extend(fault);
            }
        }
        if world.tick() > self.deadline {
            self.events.clear();
            faults.push(format!("it has not finished after {ACTION_SECONDS} s"));
        }
        faults.into_iter().next().map_or(Ok(()), Err)
    }
}
