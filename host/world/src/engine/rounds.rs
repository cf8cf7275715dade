//! Steps instances and delivers their messages in rounds, as one transaction.
//!
//! When anything in a phase fails, the whole phase is undone, the culprits are taken out, and it
//! runs again. So a step and all the commands that it causes commit or vanish together, and the
//! others end up exactly as if the culprit had not stepped.

use std::collections::BTreeSet;

use super::assessment::plugin_fault;
use super::batch::{Due, Row, Step};
use super::{Engine, Event, Fault, Letter, Pending};
use crate::catalog::{HostEvent, Kind, KindId, Topic};
use crate::limits::{BATCH_ROWS, ROUNDS_PER_PHASE};
use crate::plugin::{Outcome, Trap};
use crate::state::{Instance, Stage, State, reason};
use crate::{Audience, Phrase};

/// Why a step cannot stand.
pub(super) enum Objection {
    /// The plugin is at fault.
    Trap(Trap),
    /// The world did not allow what the step asked for.
    Refused(Phrase),
}

struct Setback {
    /// What to take out. A relation that is new in this phase leads back to whoever started it.
    culprit: Instance,
    reason: Phrase,
    fault: Option<Fault>,
    /// The culprit had ended already, and failed only on being told so.
    is_farewell: bool,
}

impl Engine<'_> {
    pub(super) fn transact(&mut self, due: &[(Instance, u8)]) {
        let next_phase: u32 = self.round + ROUNDS_PER_PHASE;
        // Capacities whose starts came to nothing. They go on, without those starts.
        let mut vetoed: BTreeSet<Instance> = BTreeSet::new();
        while !due.is_empty() || !self.pending.mail.is_empty() || !self.pending.begun.is_empty() {
            self.pending.origins.clear();
            let checkpoint: (State, Pending, usize, u32) =
                (self.world.state.clone(), self.pending.clone(), self.events.len(), self.round);
            let setbacks: Vec<Setback> = self.run_rounds(due, &vetoed);
            if setbacks.is_empty() {
                break;
            }
            (self.world.state, self.pending, self.round) = (checkpoint.0, checkpoint.1, checkpoint.3);
            self.events.truncate(checkpoint.2);
            let vetoed_before: BTreeSet<Instance> = vetoed.clone();
            // Each case takes something out for good, so the phase runs only so many times.
            for Setback { culprit, reason, fault, is_farewell } in setbacks {
                let is_first_refusal: bool = fault.is_none() && !vetoed_before.contains(&culprit);
                self.events.extend(fault.map(Event::Fault));
                // A migration reaches even a suspended instance, so it would be tried for ever.
                self.pending.mail.retain(|letter| {
                    letter.receiver != culprit || !matches!(letter.topic, Topic::Earlier(_))
                });
                if is_farewell || self.world.state.stage(culprit.object) == Some(Stage::Ended) {
                    self.pending.silenced.insert(culprit);
                } else if is_first_refusal && !self.world.is_passing(culprit.object) {
                    vetoed.insert(culprit);
                } else {
                    self.suspend(culprit, &reason);
                }
            }
        }
        self.round = next_phase;
        self.pending.silenced.clear();
        for relation in std::mem::take(&mut self.pending.ended) {
            self.world.state.remove(relation, self.content);
        }
    }

    fn run_rounds(&mut self, due: &[(Instance, u8)], vetoed: &BTreeSet<Instance>) -> Vec<Setback> {
        let mut setbacks: Vec<Setback> = Vec::new();
        let mut round: Vec<Due> = self.take_round(due);
        for _ in 0..ROUNDS_PER_PHASE {
            if round.is_empty() {
                return setbacks;
            }
            self.round += 1;
            // Every call comes before any write, so each round reads only the one before it.
            let mut steps: Vec<Result<Step, Trap>> = Vec::with_capacity(round.len());
            for same_kind in round.chunk_by(|one, other| one.instance.kind == other.instance.kind) {
                same_kind.chunks(BATCH_ROWS).for_each(|batch| self.step_batch(batch, &mut steps));
            }
            for (due, step) in round.iter().zip(steps) {
                let applied: Result<(), Objection> = step
                    .map_err(Objection::Trap)
                    .and_then(|step| self.apply(due, step, vetoed.contains(&due.instance)));
                setbacks.extend(applied.err().map(|objection| self.setback(due, objection)));
            }
            // What follows a failed step is not to be trusted, so no further blame is given.
            if !setbacks.is_empty() {
                return setbacks;
            }
            round = self.take_round(&[]);
        }
        // Only relations send commands, so while one is still being answered, the loop is its doing.
        let is_relation = |due: &Due| self.content.catalog.kind(due.instance.kind).is_relation();
        let blames_relations: bool = round.iter().any(is_relation);
        let looping = round.iter().filter(|due| is_relation(due) == blames_relations);
        let trap =
            || Objection::Trap(Trap(format!("its messages went on for more than {ROUNDS_PER_PHASE} rounds")));
        looping.map(|due| self.setback(due, trap())).collect()
    }

    /// Sorted by kind and object, with each one's letters sorted by sender.
    fn take_round(&mut self, due: &[(Instance, u8)]) -> Vec<Due> {
        let mut mail: Vec<Letter> = std::mem::take(&mut self.pending.mail);
        mail.sort_by_key(|letter| letter.sender);
        let begun =
            std::mem::take(&mut self.pending.begun).into_iter().map(|instance| (instance, reason::CREATED));
        let woken = due.iter().copied().chain(begun).map(|(instance, reasons)| (instance, reasons, None));
        let mut entries: Vec<(Instance, u8, Option<Letter>)> =
            woken.chain(mail.into_iter().map(|letter| (letter.receiver, 0, Some(letter)))).collect();
        entries.sort_by_key(|entry| entry.0);
        let mut round: Vec<Due> = Vec::new();
        for (instance, reasons, letter) in entries {
            if let Some(missed) = self.world.state.suspended.get_mut(&instance) {
                *missed |= reasons;
            }
            let state: &State = &self.world.state;
            let stage: Option<Stage> = state.stage(instance.object);
            let is_farewell: bool = stage == Some(Stage::Ended);
            let is_told: bool =
                letter.as_ref().is_some_and(|letter| letter.topic == Topic::Event(HostEvent::Ended));
            let inherits: bool =
                letter.as_ref().is_some_and(|letter| matches!(letter.topic, Topic::Earlier(_)));
            let is_waiting: bool =
                state.suspended.contains_key(&instance) || stage == Some(Stage::Approaching);
            if state.entity(instance.object).is_none()
                || (is_waiting && !inherits)
                || (is_farewell && (!is_told || self.pending.silenced.contains(&instance)))
            {
                continue;
            }
            match round.last_mut().filter(|last| last.instance == instance) {
                Some(last) => {
                    last.reasons |= reasons;
                    last.letters.extend(letter);
                }
                None => {
                    round.push(Due { instance, reasons, letters: letter.into_iter().collect(), is_farewell })
                }
            }
        }
        round
    }

    /// After a trap the batch is halved, until only the instances that fail alone are blamed.
    fn step_batch(&mut self, batch: &[Due], steps: &mut Vec<Result<Step, Trap>>) {
        let id: KindId = batch[0].instance.kind;
        let kind: &Kind = self.content.catalog.kind(id);
        if kind.code.is_none() {
            return steps.extend(batch.iter().map(|_| Ok(Step::default())));
        }
        let rows: Vec<Row<'_>> = batch.iter().map(Row::Live).collect();
        let outcome: Result<Outcome, Trap> =
            self.world.call(id, &rows, self.round).and_then(|call| self.plugins.step(call));
        match outcome.and_then(|outcome| self.world.accept(id, batch, &outcome)) {
            Ok(accepted) => steps.extend(accepted.into_iter().map(Ok)),
            Err(trap) if batch.len() == 1 => steps.push(Err(trap)),
            Err(_) => {
                let (first, second): (&[Due], &[Due]) = batch.split_at(batch.len() / 2);
                self.step_batch(first, steps);
                self.step_batch(second, steps);
            }
        }
    }

    fn setback(&self, due: &Due, objection: Objection) -> Setback {
        let instance: Instance = due.instance;
        let origins = std::iter::successors(Some(instance), |instance| {
            self.pending.origins.get(&instance.object).copied()
        });
        let culprit: Instance = origins.last().unwrap_or(instance);
        let kind: &Kind = self.content.catalog.kind(instance.kind);
        let is_farewell: bool = due.is_farewell && culprit == instance;
        match objection {
            Objection::Refused(reason) => Setback { culprit, reason, fault: None, is_farewell },
            Objection::Trap(Trap(cause)) => Setback {
                culprit,
                is_farewell,
                reason: plugin_fault(&kind.provider, &cause),
                fault: Some(Fault {
                    plugin: kind.provider.clone(),
                    kind: kind.name.short.clone(),
                    object: self.world.mention(instance.object).words(Audience::Trainee),
                    cause,
                }),
            },
        }
    }
}
