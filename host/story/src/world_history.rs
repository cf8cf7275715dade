//! Finds the step that made a condition false.

use std::collections::VecDeque;

use storm_world::{ObjectId, World};

use crate::story::{Step, Story};

const WORLDS_KEPT: usize = 4000;

/// The world as it was whenever a step started or finished, with the steps that were running from then on.
#[derive(Default)]
pub(crate) struct WorldHistory(VecDeque<(World, Vec<usize>)>);

impl WorldHistory {
    pub(crate) fn push(&mut self, world: &World, running: Vec<usize>) {
        self.0.push_back((world.clone(), running));
        if self.0.len() > WORLDS_KEPT {
            self.0.pop_front();
        }
    }

    /// Of the steps that were running when a condition last held, the one that shares most objects with
    /// `failed`.
    pub(crate) fn culprit(
        &self,
        story: &Story,
        failed: &Step,
        holds: impl Fn(&World) -> bool,
    ) -> Option<usize> {
        let (_, running) = self.0.iter().rfind(|(world, _)| holds(world))?;
        let is_shared = |object: &ObjectId| failed.objects().any(|other| other == *object);
        let shared = |step: &usize| story.steps[*step].objects().filter(is_shared).count();
        running.iter().copied().max_by_key(shared)
    }
}
