//! What an attempt has been charged for, and the score that follows.

use serde::{Deserialize, Serialize};
use storm_procedure::{Charge, Progress, Scoring};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger(Vec<Entry>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    tick: u64,
    charge: Charge,
    step: Option<String>,
    /// Who is charged. A charge with no actor falls on the whole team.
    actor: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// From 0 to 1.
    pub value: f64,
    pub share_done: f64,
    /// It is complete, and at or above the pass mark.
    pub has_passed: bool,
    pub pass: f64,
    /// Every kind of charge, with how often it was made and what each costs.
    pub charges: Vec<(Charge, usize, f64)>,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn charge(&mut self, tick: u64, charge: Charge, step: Option<String>, actor: Option<String>) {
        self.0.push(Entry { tick, charge, step, actor });
    }

    /// Going back undoes mistakes along with the world, but what was learned from help is not unlearned.
    pub fn forget_after(&mut self, tick: u64) {
        self.0.retain(|entry| entry.tick <= tick || !entry.charge.is_mistake());
        self.0.iter_mut().for_each(|entry| entry.tick = entry.tick.min(tick));
    }

    pub fn hints_for(&self, step: &str) -> usize {
        self.0
            .iter()
            .filter(|entry| entry.charge == Charge::Hint && entry.step.as_deref() == Some(step))
            .count()
    }

    /// As it stood at a tick, whose progress this is.
    pub fn score(&self, progress: &Progress, tick: u64) -> Score {
        let scoring: &Scoring = &progress.procedure().scoring;
        let count =
            |charge: Charge| self.0.iter().filter(|own| own.charge == charge && own.tick <= tick).count();
        let charges: Vec<(Charge, usize, f64)> =
            Charge::ALL.iter().map(|(charge, ..)| (*charge, count(*charge), scoring.cost(*charge))).collect();
        let lost: f64 = charges.iter().map(|(_, count, cost)| *count as f64 * cost).sum();
        let share_done: f64 = progress.share_done();
        let left: f64 = if progress.has_failed() { 0.0 } else { (share_done - lost).clamp(0.0, 1.0) };
        let value: f64 = (left * 1e4).round() / 1e4;
        let has_passed: bool = progress.status() == "complete" && value >= scoring.pass;
        Score { value, share_done, has_passed, pass: scoring.pass, charges }
    }
}

impl Score {
    pub fn mistakes(&self) -> usize {
        self.charges.iter().filter(|(charge, ..)| charge.is_mistake()).map(|(_, count, _)| count).sum()
    }
}
