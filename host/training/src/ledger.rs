//! What an attempt has been charged for, and the score that follows.

use serde::{Deserialize, Serialize};
use storm_procedure::{Charge, Progress, Task};

/// The charges of one attempt. A save holds only the entries.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ledger {
    entries: Vec<Entry>,
    /// The actors of the people who are scored separately, by seat. Empty unless there are several.
    #[serde(skip)]
    members: Vec<String>,
    /// The tick and the progress with which an assessment ended.
    #[serde(skip)]
    sealed: Option<(u64, Progress)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    tick: u64,
    charge: Charge,
    step: Option<String>,
    /// Who is charged. A charge with no actor falls on the whole team.
    actor: Option<String>,
    /// Keys for what caused the charge, so that the same mistake is not charged again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    causes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// From 0 to 1.
    pub value: f64,
    pub share_done: f64,
    /// The procedure is complete, and the score is at or above the pass mark.
    pub has_passed: bool,
    /// The procedure has failed, and only partners are to blame.
    pub is_interrupted: bool,
    pub pass: f64,
    /// Every kind of charge, with how often it was made and what each costs.
    pub charges: Vec<(Charge, usize, f64)>,
}

impl Entry {
    /// Whether this charge fails the attempt: a critical rule, or a wrong answer to a question with no tries
    /// left. A charge after the procedure's time limit never does, since the attempt had already failed.
    fn causes_failure(&self, progress: &Progress) -> bool {
        let steps = &progress.procedure().steps;
        let has_no_tries = |position: usize| match &steps[position].task {
            Task::Ask(question) => {
                question.tries.is_some_and(|tries| progress.step_progress(position).count >= tries)
            }
            _ => false,
        };
        let is_in_time =
            steps[0].time_limit.is_none_or(|limit| self.tick <= progress.step_progress(0).since + limit);
        let step = steps.iter().position(|step| Some(&step.id) == self.step.as_ref());
        let is_last_try = self.charge == Charge::Value && step.is_some_and(has_no_tries);
        is_in_time && (self.charge == Charge::Critical || is_last_try)
    }
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Gives each of these actors a separate score.
    pub fn split(&mut self, actors: Vec<String>) {
        self.members = if actors.len() > 1 { actors } else { Vec::new() };
    }

    pub fn seat_of(&self, actor: &str) -> Option<usize> {
        self.members.iter().position(|member| member == actor)
    }

    /// Freezes the score at this progress. Later charges are ignored.
    pub fn seal(&mut self, progress: &Progress, tick: u64) {
        self.sealed.get_or_insert_with(|| (tick, progress.clone()));
    }

    /// The progress to grade at a tick: the sealed progress if the assessment had ended by then, or else
    /// `progress`.
    pub fn graded<'a>(&'a self, progress: &'a Progress, tick: u64) -> &'a Progress {
        self.sealed.as_ref().filter(|(end, _)| *end <= tick).map_or(progress, |(_, sealed)| sealed)
    }

    pub fn charge(&mut self, tick: u64, charge: Charge, step: Option<String>, actor: Option<String>) {
        self.charge_for(tick, charge, step, actor, Vec::new());
    }

    pub fn charge_for(
        &mut self,
        tick: u64,
        charge: Charge,
        step: Option<String>,
        actor: Option<String>,
        causes: Vec<String>,
    ) {
        if self.sealed.is_none() {
            self.entries.push(Entry { tick, charge, step, actor, causes });
        }
    }

    /// Whether the actor has a charge with this cause.
    pub fn has_cause(&self, cause: &str, actor: Option<&str>) -> bool {
        let charged = self.entries.iter().filter(|entry| entry.actor.as_deref() == actor);
        charged.flat_map(|entry| &entry.causes).any(|known| known == cause)
    }

    /// Whether the actor's request in this tick was charged as a mistake of order, part, tool or value.
    pub fn has_mistake_at(&self, tick: u64, actor: &str) -> bool {
        let mut charged =
            self.entries.iter().filter(|entry| entry.tick == tick && entry.actor.as_deref() == Some(actor));
        charged
            .any(|entry| matches!(entry.charge, Charge::Order | Charge::Part | Charge::Tool | Charge::Value))
    }

    /// A rewind removes later mistakes. Other charges stay, since the trainee still knows what the help
    /// showed.
    pub fn forget_after(&mut self, tick: u64) {
        self.sealed.take_if(|(end, _)| *end > tick);
        self.entries.retain(|entry| entry.tick <= tick || !entry.charge.is_mistake());
        self.entries.iter_mut().for_each(|entry| entry.tick = entry.tick.min(tick));
    }

    pub fn hints_for(&self, step: &str) -> usize {
        let hints = self.entries.iter().filter(|entry| entry.charge == Charge::Hint);
        hints.filter(|entry| entry.step.as_deref() == Some(step)).count()
    }

    /// The score at a tick, with everybody's charges. `progress` must be the progress at that tick.
    pub fn score(&self, progress: &Progress, tick: u64) -> Score {
        self.score_with(progress, tick, |_| true)
    }

    /// A score for each seat, which leaves out the other members' charges. Empty unless the ledger has been
    /// split.
    pub fn member_scores(&self, progress: &Progress, tick: u64) -> Vec<Score> {
        let whose = |entry: &Entry| self.seat_of(entry.actor.as_deref()?);
        let score =
            |seat| self.score_with(progress, tick, |entry| whose(entry).is_none_or(|whose| whose == seat));
        (0..self.members.len()).map(score).collect()
    }

    fn score_with(&self, progress: &Progress, tick: u64, counts: impl Fn(&Entry) -> bool) -> Score {
        let progress = self.graded(progress, tick);
        let scoring = &progress.procedure().scoring;
        let (counted, partners): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().filter(|entry| entry.tick <= tick).partition(|entry| counts(entry));
        let count = |charge: Charge| counted.iter().filter(|entry| entry.charge == charge).count();
        let charges: Vec<_> =
            Charge::ALL.iter().map(|(charge, ..)| (*charge, count(*charge), scoring.cost(*charge))).collect();
        let lost: f64 = charges.iter().map(|(_, count, cost)| *count as f64 * cost).sum();
        let is_to_blame = |entries: &[&Entry]| entries.iter().any(|entry| entry.causes_failure(progress));
        let is_interrupted = progress.has_failed() && is_to_blame(&partners) && !is_to_blame(&counted);
        let share_done = progress.share_done();
        let left =
            if progress.has_failed() && !is_interrupted { 0.0 } else { (share_done - lost).clamp(0.0, 1.0) };
        let value = (left * 1e4).round() / 1e4;
        let has_passed = progress.status().passes(value, scoring.pass);
        Score { value, share_done, has_passed, is_interrupted, pass: scoring.pass, charges }
    }
}

impl Score {
    pub fn mistakes(&self) -> usize {
        self.charges.iter().filter(|(charge, ..)| charge.is_mistake()).map(|(_, count, _)| count).sum()
    }
}
