//! An attempt's progress, for the trainer.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use storm_protocol::Outcome;
use storm_recording::{Attempt, Figures, Header};
use storm_training::Mode;
use storm_world::TICKS_PER_SECOND;

/// A trainee is stuck after this long without finishing a step, or after this many mistakes and hints since
/// the last step.
const STUCK_AFTER_TICKS: u64 = 120 * TICKS_PER_SECOND as u64;
const STUCK_AFTER_INCIDENTS: usize = 3;

/// An attempt's progress. Fields that only a running server knows are not stored.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Summary {
    /// Increases with each summary that the room publishes.
    #[serde(skip)]
    pub(crate) revision: u64,
    pub(crate) started: Option<Timestamp>,
    pub(crate) title: String,
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    pub(crate) has_procedure: bool,
    pub(crate) is_demonstration: bool,
    /// The figures of each seat. A team's recording from release 0.1 has one entry for all seats.
    pub(crate) seats: Vec<Figures>,
    /// The tick at which the last step was done.
    pub(crate) progressed: u64,
    /// Whether each seat is connected. This and `dead_ends` are empty while the room sleeps.
    #[serde(skip)]
    pub(crate) present: Vec<bool>,
    #[serde(skip)]
    pub(crate) dead_ends: Vec<bool>,
    /// Why the attempt cannot continue.
    #[serde(skip)]
    pub(crate) trouble: Option<String>,
}

impl Summary {
    pub(crate) fn of(header: &Header, attempt: &Attempt) -> Self {
        Self {
            started: Some(header.started),
            title: header.title.clone(),
            seed: header.seed,
            tick: attempt.tick,
            has_procedure: attempt.standing.is_some(),
            is_demonstration: header.mode == Mode::Demonstrate.name(),
            seats: (0..attempt.seats()).map(|seat| attempt.figures(seat)).collect(),
            progressed: attempt.steps.iter().filter_map(|run| run.done).max().unwrap_or(0),
            ..Self::default()
        }
    }

    pub(crate) fn figures(&self, seat: usize) -> &Figures {
        static BLANK: LazyLock<Figures> = LazyLock::new(Figures::default);
        self.seats.get(seat).or(self.seats.first()).unwrap_or(&BLANK)
    }

    /// A demonstration has no score.
    pub(crate) fn score(&self, seat: usize) -> Option<f64> {
        self.figures(seat).score.filter(|_| !self.is_demonstration)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.seats.iter().any(|figures| figures.outcome.is_finished() && !figures.has_left)
            || (!self.seats.is_empty() && self.seats.iter().all(|figures| figures.outcome.is_finished()))
    }

    /// A value that changes whenever there is more to report: steps done, mistakes, hints, or the end.
    pub(crate) fn progress_key(&self) -> (usize, usize, usize, bool) {
        let sum = |count: fn(&Figures) -> usize| self.seats.iter().map(count).sum();
        let mistakes = sum(|figures| figures.mistakes.len());
        (sum(|figures| figures.steps_done), mistakes, sum(Figures::hint_count), self.is_finished())
    }

    /// Whether none of the recording could be read.
    pub(crate) fn is_lost(&self) -> bool {
        self.started.is_none() && self.trouble.is_some()
    }

    /// Why the member needs the trainer: `dead_end`, `struggling` or `idle`.
    pub(crate) fn stuck(&self, seat: usize) -> Option<&'static str> {
        let figures = self.figures(seat);
        let since = self.progressed;
        let all = figures.mistakes.iter().chain(&figures.hints);
        let incidents = all.filter(|incident| incident.tick >= since && !incident.is_undone).count();
        let causes = [
            ("dead_end", self.dead_ends.get(seat) == Some(&true)),
            ("struggling", incidents >= STUCK_AFTER_INCIDENTS),
            ("idle", self.tick.saturating_sub(since) >= STUCK_AFTER_TICKS),
        ];
        let is_under_way = self.has_procedure && figures.outcome == Outcome::Incomplete;
        causes.into_iter().find(|(_, holds)| *holds && is_under_way).map(|(cause, _)| cause)
    }
}
