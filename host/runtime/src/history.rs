//! The past of a run: a copy of the world now and then, and every input in between.

use std::collections::BTreeMap;

use storm_sim::{Input, Simulation};
use storm_world::{TICKS_PER_SECOND, World};

/// Past this many, every other one is dropped, so memory stays level and rewinding far takes longer.
const CHECKPOINTS_AT_MOST: usize = 256;

#[derive(Clone)]
pub(crate) struct History {
    /// Never empty.
    checkpoints: Vec<World>,
    interval: u64,
    /// By the tick that each led to.
    inputs: BTreeMap<u64, Input>,
}

impl History {
    pub(crate) fn starting_at(world: &World) -> Self {
        Self {
            checkpoints: vec![world.clone()],
            interval: u64::from(TICKS_PER_SECOND),
            inputs: BTreeMap::new(),
        }
    }

    pub(crate) fn input_at(&self, tick: u64) -> Option<&Input> {
        self.inputs.get(&tick)
    }

    /// `world` is what `input` has just led to.
    pub(crate) fn record(&mut self, input: &Input, world: &World) {
        if !input.requests.is_empty() || !input.stops.is_empty() {
            self.inputs.insert(world.tick(), input.clone());
        }
        if self.checkpoints.last().is_none_or(|last| world.tick() >= last.tick() + self.interval) {
            self.checkpoints.push(world.clone());
        }
        if self.checkpoints.len() > CHECKPOINTS_AT_MOST {
            self.checkpoints = self.checkpoints.iter().step_by(2).cloned().collect();
            self.interval *= 2;
        }
    }

    /// The simulation as it was at a tick, or at the earliest that is known. What came after is forgotten.
    pub(crate) fn return_to(&mut self, tick: u64, present: &Simulation) -> Simulation {
        let tick: u64 = tick.max(self.checkpoints[0].tick());
        self.checkpoints.retain(|checkpoint| checkpoint.tick() <= tick);
        self.inputs.split_off(&(tick + 1));
        let mut simulation: Simulation = present.at(self.checkpoints[self.checkpoints.len() - 1].clone());
        for next in simulation.world().tick() + 1..=tick {
            simulation.tick(self.inputs.get(&next).unwrap_or(&Input::default()));
        }
        simulation
    }
}
