//! Steps instances and delivers their messages in rounds, as one transaction.
//!
//! When anything in a phase fails, the whole phase is undone, the culprits are taken out, and the phase runs
//! again. So a step and all the commands that it causes are committed or discarded together, and other
//! instances end up exactly as if the culprit had not stepped.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::assessment::plugin_failure_phrase;
use super::batch::DueInstance;
use super::output::{AcceptedOutput, Outgoing};
use super::{Engine, Event, PluginFailure};
use crate::catalog::{HostEvent, Topic};
use crate::limits::{BATCH_ROWS, ROUNDS_PER_PHASE};
use crate::plugin::Trap;
use crate::state::{Instance, RelationPhase, reason};
use crate::{Audience, Phrase};

/// Why a step must be rolled back.
pub(super) enum StepError {
    /// The plugin failed.
    Trap(Trap),
    /// The world did not allow what the step asked for.
    Refused(Phrase),
}

enum Stepped<'a> {
    /// Instances of a kind that has no code.
    Declared(&'a [DueInstance]),
    Accepted(&'a [DueInstance], AcceptedOutput),
    Trapped(&'a DueInstance, Trap),
}

/// A failed step, and who is to blame for it.
struct StepFailure {
    /// The instance to take out. For a relation that is new in this phase, it is the instance that started
    /// the relation.
    culprit: Instance,
    reason: Phrase,
    plugin_failure: Option<PluginFailure>,
    /// The culprit had already ended, and failed only in its `ended` handler.
    has_ended: bool,
}

impl Engine<'_> {
    pub(super) fn transact(&mut self, due: &[(Instance, u8)]) {
        let next_phase = self.round + ROUNDS_PER_PHASE;
        // Capacities that started a relation which was then refused. They step again, but their starts are
        // ignored.
        let mut vetoed = BTreeSet::new();
        while !due.is_empty() || !self.pending.envelopes.is_empty() || !self.pending.begun.is_empty() {
            self.pending.origins.clear();
            let checkpoint = (self.world.state.clone(), self.pending.clone(), self.events.len(), self.round);
            let failures = self.run_rounds(due, &vetoed);
            if failures.is_empty() {
                break;
            }
            (self.world.state, self.pending, self.round) = (checkpoint.0, checkpoint.1, checkpoint.3);
            self.events.truncate(checkpoint.2);
            let vetoed_before = vetoed.clone();
            // Each branch takes something out permanently, so the number of retries is bounded.
            for StepFailure { culprit, reason, plugin_failure, has_ended } in failures {
                let is_first_refusal = plugin_failure.is_none() && !vetoed_before.contains(&culprit);
                self.events.extend(plugin_failure.map(Event::PluginFailure));
                // A migration hook runs even on a suspended instance, so it would otherwise be retried for
                // ever.
                self.pending.envelopes.retain(|envelope| {
                    envelope.receiver != culprit || !matches!(envelope.topic, Topic::MigrationHook(_))
                });
                if has_ended || self.world.state.phase(culprit.object) == Some(RelationPhase::Ended) {
                    self.pending.silenced.insert(culprit);
                } else if is_first_refusal && !self.world.is_started_relation(culprit.object) {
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

    fn run_rounds(&mut self, due: &[(Instance, u8)], vetoed: &BTreeSet<Instance>) -> Vec<StepFailure> {
        let mut failures = Vec::new();
        let mut round = self.take_round(due);
        for _ in 0..ROUNDS_PER_PHASE {
            if round.is_empty() {
                return failures;
            }
            self.round += 1;
            // All calls come before any write, so a round reads only the results of the previous round.
            let mut batches = Vec::new();
            for same_kind in round.chunk_by(|one, other| one.instance.kind == other.instance.kind) {
                same_kind.chunks(BATCH_ROWS).for_each(|batch| self.step_batch(batch, &mut batches));
            }
            batches.into_iter().for_each(|batch| self.apply(batch, vetoed, &mut failures));
            // Steps after a failure may fail because of it, so stop before blaming them.
            if !failures.is_empty() {
                return failures;
            }
            round = self.take_round(&[]);
        }
        // The rounds have run out. Only relations send commands, so any relation that is still stepping is
        // blamed for the loop.
        let is_relation = |due: &DueInstance| self.content.catalog.kind(due.instance.kind).is_relation();
        let blames_relations = round.iter().any(is_relation);
        let looping = round.iter().filter(|due| is_relation(due) == blames_relations);
        let trap =
            || StepError::Trap(Trap(format!("its messages went on for more than {ROUNDS_PER_PHASE} rounds")));
        looping.map(|due| self.assign_blame(due, trap())).collect()
    }

    /// The instances that step in the next round, sorted by kind and object. Each one's messages are sorted
    /// by sender.
    fn take_round(&mut self, due: &[(Instance, u8)]) -> Vec<DueInstance> {
        let mut queued = std::mem::take(&mut self.pending.envelopes);
        queued.sort_by_key(|envelope| (envelope.receiver, envelope.sender));
        let begun =
            std::mem::take(&mut self.pending.begun).into_iter().map(|instance| (instance, reason::CREATED));
        let addressed = queued.iter().map(|envelope| (envelope.receiver, 0));
        let mut woken: Vec<(Instance, u8)> = due.iter().copied().chain(begun).chain(addressed).collect();
        woken.sort_by_key(|(instance, _)| *instance);
        let mut queued = queued.into_iter().peekable();
        let state = &mut self.world.state;
        let mut round = Vec::with_capacity(woken.len());
        for same in woken.chunk_by(|one, other| one.0 == other.0) {
            let instance = same[0].0;
            let reasons: u8 = same.iter().fold(0, |all, entry| all | entry.1);
            let mut envelopes =
                queued.peeking_take_while(|envelope| envelope.receiver == instance).collect_vec();
            let is_suspended = !state.suspended.is_empty()
                && state.suspended.get_mut(&instance).map(|missed| *missed |= reasons).is_some();
            let Some(entity) = state.entity(instance.object) else { continue };
            let Some(row) = entity.row(instance.kind) else { continue };
            let phase = entity.phase();
            let has_ended = phase == Some(RelationPhase::Ended);
            let is_waiting = is_suspended || phase == Some(RelationPhase::Approaching);
            if !is_waiting && !has_ended {
                round.push(DueInstance { instance, row, reasons, envelopes, has_ended });
                continue;
            }
            envelopes.retain(|envelope| match envelope.topic {
                Topic::MigrationHook(_) => !has_ended,
                Topic::Event(HostEvent::Ended) => !is_waiting && !self.pending.silenced.contains(&instance),
                _ => false,
            });
            if !envelopes.is_empty() {
                round.push(DueInstance { instance, row, reasons: 0, envelopes, has_ended });
            }
        }
        round
    }

    /// After a trap the batch is halved, until only the instances that fail alone are blamed.
    fn step_batch<'d>(&mut self, batch: &'d [DueInstance], stepped: &mut Vec<Stepped<'d>>) {
        let id = batch[0].instance.kind;
        if self.content.catalog.kind(id).code.is_none() {
            return stepped.push(Stepped::Declared(batch));
        }
        let output = self.world.step_call(id, batch, self.round).and_then(|call| self.plugins.step(call));
        match (output.and_then(|output| self.world.accept(id, batch, output)), batch) {
            (Ok(steps), _) => stepped.push(Stepped::Accepted(batch, steps)),
            (Err(trap), [culprit]) => stepped.push(Stepped::Trapped(culprit, trap)),
            (Err(_), _) => {
                let (first, second) = batch.split_at(batch.len() / 2);
                self.step_batch(first, stepped);
                self.step_batch(second, stepped);
            }
        }
    }

    /// Applies a batch in order. An instance's messages see its own writes and those of earlier instances,
    /// but not those of later ones.
    fn apply(&mut self, stepped: Stepped<'_>, vetoed: &BTreeSet<Instance>, failures: &mut Vec<StepFailure>) {
        let mut post = |engine: &mut Self, due: &DueInstance, outbox: Result<Vec<Outgoing>, StepError>| {
            let posted =
                outbox.and_then(|outbox| engine.post_outbox(due, outbox, vetoed.contains(&due.instance)));
            failures.extend(posted.err().map(|error| engine.assign_blame(due, error)));
        };
        match stepped {
            Stepped::Trapped(due, trap) => post(self, due, Err(StepError::Trap(trap))),
            Stepped::Declared(batch) => {
                for due in batch {
                    let outbox = if self.is_alive(due) { self.follow_recipe(due) } else { Ok(Vec::new()) };
                    post(self, due, outbox);
                }
            }
            Stepped::Accepted(batch, mut output) => {
                let mut first: usize = 0;
                for (place, outbox) in std::mem::take(&mut output.outboxes) {
                    self.store(batch, &mut output, first..place + 1);
                    if self.is_alive(&batch[place]) {
                        post(self, &batch[place], Ok(outbox));
                    }
                    first = place + 1;
                }
                self.store(batch, &mut output, first..batch.len());
            }
        }
    }

    fn assign_blame(&self, due: &DueInstance, error: StepError) -> StepFailure {
        let instance = due.instance;
        let origins =
            std::iter::successors(Some(instance), |last| self.pending.origins.get(&last.object).copied());
        let culprit = origins.last().unwrap_or(instance);
        let kind = self.content.catalog.kind(instance.kind);
        let has_ended = due.has_ended && culprit == instance;
        let (reason, plugin_failure) = match error {
            StepError::Refused(reason) => (reason, None),
            StepError::Trap(Trap(cause)) => {
                let reason = plugin_failure_phrase(&kind.provider, &cause);
                let object = self.world.mention(instance.object).to_english(Audience::Trainee);
                let plugin = kind.provider.clone();
                (reason, Some(PluginFailure { plugin, kind: kind.name.short.clone(), object, cause }))
            }
        };
        StepFailure { culprit, reason, plugin_failure, has_ended }
    }
}
