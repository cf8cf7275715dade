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
    /// The script line that gives each input.
    lines: BTreeMap<u64, String>,
}

impl History {
    pub(crate) fn starting_at(world: &World) -> Self {
        Self {
            checkpoints: vec![world.clone()],
            interval: u64::from(TICKS_PER_SECOND),
            inputs: BTreeMap::new(),
            lines: BTreeMap::new(),
        }
    }

    pub(crate) fn first_tick(&self) -> u64 {
        self.checkpoints[0].tick()
    }

    /// `line` has just led to `tick`. At the first tick, it is what loaded that world.
    pub(crate) fn note(&mut self, tick: u64, line: String) {
        self.lines.insert(tick, line);
    }

    /// A script that leads to the same state at `end`.
    pub(crate) fn transcript(&self, end: u64) -> Vec<String> {
        let (mut script, mut reached): (Vec<String>, u64) = (Vec::new(), self.first_tick());
        let wait = |ticks: u64| (ticks > 0).then(|| format!("wait {ticks} tick"));
        for (tick, line) in &self.lines {
            script.extend(wait(tick.saturating_sub(reached + 1)).into_iter().chain([line.clone()]));
            reached = *tick;
        }
        script.extend(wait(end.saturating_sub(reached)));
        script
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

    /// The simulation as it was at a tick, or at the earliest that is known.
    pub(crate) fn visit(&self, tick: u64, present: &Simulation) -> Simulation {
        let later: usize = self.checkpoints.partition_point(|checkpoint| checkpoint.tick() <= tick);
        let mut simulation: Simulation = present.at(self.checkpoints[later.saturating_sub(1)].clone());
        while simulation.world().tick() < tick {
            self.replay(&mut simulation);
        }
        simulation
    }

    /// Takes a simulation of the past through its next tick.
    pub(crate) fn replay(&self, past: &mut Simulation) {
        past.tick(self.inputs.get(&(past.world().tick() + 1)).unwrap_or(&Input::default()));
    }

    pub(crate) fn forget_after(&mut self, tick: u64) {
        let tick: u64 = tick.max(self.first_tick());
        self.checkpoints.retain(|checkpoint| checkpoint.tick() <= tick);
        self.inputs.split_off(&(tick + 1));
        self.lines.split_off(&(tick + 1));
    }

    pub(crate) fn return_to(&mut self, tick: u64, present: &Simulation) -> Simulation {
        self.forget_after(tick);
        self.visit(tick, present)
    }
}
