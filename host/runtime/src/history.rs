//! The past of a run: a copy of the world now and then, and every input and reload in between.

use std::collections::BTreeMap;
use std::sync::Arc;

use storm_behavior::{Trace, Visit};
use storm_sim::{Input, Moment, Simulation};
use storm_training::Ledger;
use storm_world::TICKS_PER_SECOND;

use crate::Edition;
use crate::performing::Chronicle;

/// Past this many, every other one is dropped, so memory stays level and rewinding far takes longer.
const CHECKPOINTS_AT_MOST: usize = 256;
/// Each keeps its content and its code in memory, so what came before these is forgotten.
const EDITIONS_AT_MOST: usize = 16;

/// In a crowd, every agent has moved between any two, so they share little.
fn checkpoints_at_most(moment: &Moment) -> usize {
    const AGENTS_KEPT: usize = 256_000;
    (AGENTS_KEPT / moment.behavior.repertoire().agents.len().max(1))
        .clamp(EDITIONS_AT_MOST + 8, CHECKPOINTS_AT_MOST)
}

#[derive(Clone)]
struct Checkpoint {
    moment: Moment,
    edition: Arc<Edition>,
    /// The tick before does not lead to it, so it cannot be dropped.
    is_fresh_start: bool,
}

#[derive(Clone)]
pub(crate) struct History {
    /// Never empty, and no two have the same tick.
    checkpoints: Vec<Checkpoint>,
    interval: u64,
    /// By the tick that each led to.
    inputs: BTreeMap<u64, Input>,
    /// The script line that gives each input, from the tick `origin` on.
    lines: BTreeMap<u64, String>,
    origin: u64,
    pub(crate) chronicle: Chronicle,
    pub(crate) ledger: Ledger,
}

impl History {
    pub(crate) fn starting_at(moment: &Moment, edition: &Arc<Edition>) -> Self {
        Self {
            checkpoints: vec![Checkpoint {
                moment: moment.clone(),
                edition: edition.clone(),
                is_fresh_start: true,
            }],
            interval: u64::from(TICKS_PER_SECOND),
            inputs: BTreeMap::new(),
            lines: BTreeMap::new(),
            origin: moment.tick(),
            chronicle: Chronicle::default(),
            ledger: Ledger::default(),
        }
    }

    pub(crate) fn first_tick(&self) -> u64 {
        self.checkpoints[0].moment.tick()
    }

    /// `line` has just led to `tick`. At the first tick, it is what loaded that world.
    pub(crate) fn note(&mut self, tick: u64, line: String) {
        self.lines.insert(tick, line);
    }

    /// A script that leads to the same state at `end`, unless there have been reloads.
    pub(crate) fn transcript(&self, end: u64) -> Vec<String> {
        self.readable_transcript(end, &BTreeMap::new())
    }

    /// `ends` has the tick in which each input's request was carried out. If nothing else is asked before that,
    /// its line waits for it.
    pub(crate) fn readable_transcript(&self, end: u64, ends: &BTreeMap<u64, u64>) -> Vec<String> {
        let (mut script, mut reached): (Vec<String>, u64) = (Vec::new(), self.origin);
        let wait = |ticks: u64| (ticks > 0).then(|| format!("wait {ticks} tick"));
        if self
            .checkpoints
            .iter()
            .any(|checkpoint| checkpoint.is_fresh_start && checkpoint.moment.tick() > self.origin)
        {
            script.push(
                "# The files were edited during this run, so playing it again may end differently."
                    .to_owned(),
            );
        }
        for (tick, line) in &self.lines {
            script.extend(wait(tick.saturating_sub(reached + 1)));
            let done: Option<u64> =
                ends.get(tick).copied().filter(|done| self.next_input(*tick).is_none_or(|next| next > *done));
            let whole: Option<&str> = line
                .trim_start_matches("try ")
                .strip_prefix("begin ")
                .filter(|own| done.is_some() && !own.contains(" & "));
            script.push(whole.unwrap_or(line).to_owned());
            reached = whole.and(done).unwrap_or(*tick);
        }
        script.extend(wait(end.saturating_sub(reached)));
        script
    }

    pub(crate) fn input_at(&self, tick: u64) -> Option<&Input> {
        self.inputs.get(&tick)
    }

    /// The next tick after this one that anything was asked in.
    pub(crate) fn next_input(&self, tick: u64) -> Option<u64> {
        self.inputs.range(tick + 1..).next().map(|(tick, _)| *tick)
    }

    /// The last tick up to this one that anything was asked in.
    pub(crate) fn last_input(&self, tick: u64) -> Option<u64> {
        self.inputs.range(..=tick).next_back().map(|(tick, _)| *tick)
    }

    fn checkpoint(&self, tick: u64) -> &Checkpoint {
        let later: usize = self.checkpoints.partition_point(|checkpoint| checkpoint.moment.tick() <= tick);
        &self.checkpoints[later.saturating_sub(1)]
    }

    pub(crate) fn edition_at(&self, tick: u64) -> &Arc<Edition> {
        &self.checkpoint(tick).edition
    }

    /// The tick since which the content has been as it is at this one.
    pub(crate) fn edition_start(&self, tick: u64) -> u64 {
        let starts = self.checkpoints.iter().filter(|checkpoint| checkpoint.is_fresh_start);
        starts.map(|start| start.moment.tick()).rfind(|start| *start <= tick).unwrap_or(self.first_tick())
    }

    /// `moment` is what `input` has just led to.
    pub(crate) fn record(&mut self, input: &Input, moment: &Moment) {
        if !input.is_empty() {
            self.inputs.insert(moment.tick(), input.clone());
        }
        let last: &Checkpoint = self.checkpoint(moment.tick());
        if moment.tick() >= last.moment.tick() + self.interval {
            self.checkpoints.push(Checkpoint {
                moment: moment.clone(),
                edition: last.edition.clone(),
                is_fresh_start: false,
            });
        }
        if self.checkpoints.len() > checkpoints_at_most(moment) {
            let mut is_kept = [true, false].into_iter().cycle();
            self.checkpoints.retain(|checkpoint| is_kept.next() == Some(true) || checkpoint.is_fresh_start);
            self.interval *= 2;
        }
    }

    /// `moment` takes the place of the last moment.
    pub(crate) fn record_reload(&mut self, moment: &Moment, edition: &Arc<Edition>) {
        self.checkpoints.retain(|checkpoint| checkpoint.moment.tick() < moment.tick());
        self.checkpoints.push(Checkpoint {
            moment: moment.clone(),
            edition: edition.clone(),
            is_fresh_start: true,
        });
        let starts = self.checkpoints.iter().enumerate().filter(|(_, checkpoint)| checkpoint.is_fresh_start);
        if let Some((oldest, _)) = starts.rev().nth(EDITIONS_AT_MOST - 1) {
            self.checkpoints.drain(..oldest);
            self.inputs = self.inputs.split_off(&self.first_tick());
        }
    }

    /// The simulation as it was at a tick, or at the earliest that is known.
    pub(crate) fn visit(&self, tick: u64) -> Simulation {
        let Checkpoint { moment, edition, .. } = self.checkpoint(tick);
        let mut simulation: Simulation = edition.simulate(moment.clone());
        while simulation.world().tick() < tick {
            self.replay(&mut simulation, Trace::None);
        }
        simulation
    }

    /// Takes a simulation of the past through its next tick.
    pub(crate) fn replay(&self, past: &mut Simulation, trace: Trace) -> Vec<Visit> {
        let tick: u64 = past.world().tick() + 1;
        match self.checkpoint(tick) {
            Checkpoint { moment, edition, is_fresh_start: true } if moment.tick() == tick => {
                *past = edition.simulate(moment.clone());
                Vec::new()
            }
            _ => past.traced_tick(self.inputs.get(&tick).unwrap_or(&Input::default()), trace).visits,
        }
    }

    pub(crate) fn forget_after(&mut self, tick: u64) {
        let tick: u64 = tick.max(self.first_tick());
        self.checkpoints.retain(|checkpoint| checkpoint.moment.tick() <= tick);
        self.inputs.split_off(&(tick + 1));
        self.lines.split_off(&(tick + 1));
        self.chronicle.forget_after(tick);
        self.ledger.forget_after(tick);
    }

    pub(crate) fn return_to(&mut self, tick: u64) -> Simulation {
        self.forget_after(tick);
        self.visit(tick)
    }
}
