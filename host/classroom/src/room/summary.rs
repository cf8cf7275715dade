//! How an attempt stands, for the trainer.

use jiff::Timestamp;
use serde::Serialize;
use storm_recording::{Attempt, Header, Incident, OutlineStep, Standing, StepRun};
use storm_world::{TICKS_PER_SECOND, seconds_in};

/// Somebody is stuck after so long without finishing a step, or after so many mistakes and hints since the last.
const STUCK_AFTER_TICKS: u64 = 120 * TICKS_PER_SECOND as u64;
const STUCK_AFTER_INCIDENTS: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct Summary {
    /// It grows with each one of the same room.
    pub(crate) revision: u64,
    pub(crate) started: Option<Timestamp>,
    pub(crate) title: String,
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    /// None without a procedure.
    pub(crate) standing: Option<Standing>,
    pub(crate) steps: Vec<StepResult>,
    pub(crate) mistakes: Vec<Slip>,
    pub(crate) hints: usize,
    /// When the last step was done, and the mistakes and hints since.
    pub(super) progressed: (u64, usize),
    /// For each seat. They are empty while the room sleeps.
    pub(crate) present: Vec<bool>,
    pub(super) dead_ends: Vec<bool>,
    /// Why it cannot go on.
    pub(crate) trouble: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct StepResult {
    pub(crate) id: String,
    pub(crate) text: String,
    /// As it was before this attempt chose among things.
    #[serde(skip)]
    pub(crate) wording: String,
    pub(crate) role: Option<String>,
    /// `waiting`, `open`, `done` or `skipped`.
    pub(crate) state: &'static str,
    pub(crate) seconds: Option<f64>,
    pub(crate) mistakes: usize,
    pub(crate) hints: usize,
    #[serde(skip)]
    is_optional: bool,
}

#[derive(Clone, Serialize)]
pub(crate) struct Slip {
    seconds: f64,
    charge: String,
    text: String,
    doing: Option<String>,
    undone: bool,
}

impl Summary {
    pub(crate) fn of(header: &Header, attempt: &Attempt) -> Self {
        let step = |(position, step, run): (usize, &OutlineStep, &StepRun)| {
            let count = |all: &[Incident]| all.iter().filter(|own| own.step == Some(position)).count();
            StepResult {
                id: step.id.clone(),
                text: attempt.text_of(position).to_owned(),
                wording: step.text.clone(),
                role: step.role.clone(),
                state: match (run.done, run.opened) {
                    (Some(_), _) => "done",
                    _ if run.is_skipped => "skipped",
                    (_, Some(_)) => "open",
                    _ => "waiting",
                },
                seconds: run.done.map(|done| seconds_in(done.saturating_sub(run.opened.unwrap_or(done)))),
                mistakes: count(&attempt.mistakes),
                hints: count(&attempt.hints),
                is_optional: step.is_optional,
            }
        };
        let slip = |own: &Incident| Slip {
            seconds: seconds_in(own.tick),
            charge: own.charge.clone(),
            text: own.text.clone(),
            doing: own.request.clone(),
            undone: own.is_undone,
        };
        let last: u64 = attempt.steps.iter().filter_map(|run| run.done).max().unwrap_or(0);
        let since =
            attempt.mistakes.iter().chain(&attempt.hints).filter(|own| own.tick >= last && !own.is_undone);
        Self {
            started: Some(header.started),
            title: header.title.clone(),
            seed: header.seed,
            tick: attempt.tick,
            standing: attempt.standing.clone(),
            steps: attempt.leaves().map(step).collect(),
            mistakes: attempt.mistakes.iter().map(slip).collect(),
            hints: attempt.hints.len(),
            progressed: (last, since.count()),
            ..Self::default()
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.standing.as_ref().is_some_and(|own| own.procedure != "incomplete")
    }

    /// `passed`, `not_passed`, `failed` or `incomplete`.
    pub(crate) fn outcome(&self) -> &'static str {
        match self.standing.as_ref().map(|own| (own.procedure.as_str(), own.passed)) {
            Some(("complete", true)) => "passed",
            Some(("complete", false)) => "not_passed",
            Some(("failed", _)) => "failed",
            _ => "incomplete",
        }
    }

    /// How long the job took, or has taken so far.
    pub(crate) fn seconds(&self) -> f64 {
        seconds_in(self.standing.as_ref().filter(|_| self.is_finished()).map_or(self.tick, |own| own.tick))
    }

    pub(crate) fn steps_done(&self) -> usize {
        self.steps.iter().filter(|step| step.state == "done").count()
    }

    /// The role's own, or else the one that it waits for.
    pub(crate) fn step_of(&self, role: &str) -> Option<&StepResult> {
        let open = self.steps.iter().filter(|step| step.state == "open" && !self.is_finished());
        open.min_by_key(|step| (step.is_optional, step.role.as_deref().is_some_and(|own| own != role)))
    }

    /// Why they need the trainer: `dead_end`, `struggling` or `idle`.
    pub(crate) fn stuck(&self, seat: usize) -> Option<&'static str> {
        let (since, incidents): (u64, usize) = self.progressed;
        let causes = [
            ("dead_end", self.dead_ends.get(seat) == Some(&true)),
            ("struggling", incidents >= STUCK_AFTER_INCIDENTS),
            ("idle", self.tick.saturating_sub(since) >= STUCK_AFTER_TICKS),
        ];
        let is_under_way: bool = self.standing.is_some() && !self.is_finished();
        causes.into_iter().find(|(_, holds)| *holds && is_under_way).map(|(cause, _)| cause)
    }
}
