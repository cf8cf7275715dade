use std::sync::Arc;

use storm_behavior::{Behavior, Repertoire};
use storm_world::{ObjectId, World};

/// All the state of a run at one tick. Cloning is cheap, and gives an independent copy.
#[derive(Clone)]
pub struct Moment {
    pub world: World,
    pub behavior: Behavior,
}

impl Moment {
    pub fn first(world: World, repertoire: Arc<Repertoire>) -> Self {
        Self { behavior: Behavior::start(repertoire, &world), world }
    }

    pub fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// Takes its trees and events into edited content, given what its world has become there.
    pub fn migrated(&self, mut world: World, repertoire: Arc<Repertoire>) -> Self {
        let edited = world.content().clone();
        let successor = |object: ObjectId| self.world.content().successor(&edited, object);
        Self {
            behavior: Behavior::restore(repertoire, &mut world, (&self.behavior.record(), &successor), true),
            world,
        }
    }
}
