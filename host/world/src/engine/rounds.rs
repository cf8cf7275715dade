//! Steps instances and delivers their messages in rounds, as one transaction.
//!
//! When anything in a phase fails, the whole phase is undone, the culprits are taken out, and it
//! runs again. So a step and all the commands that it causes commit or vanish together, and the
//! others end up exactly as if the culprit had not stepped.

use std::collections::BTreeSet;

use super::assessment::plugin_fault;
use super::batch::Due;
use super::outcome::{Outgoing, Steps};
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

enum Stepped<'a> {
    /// Of a kind that has no code.
    Declared(&'a [Due]),
    Accepted(&'a [Due], Steps),
    Trapped(&'a Due, Trap),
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
            let mut batches: Vec<Stepped<'_>> = Vec::new();
            for same_kind in round.chunk_by(|one, other| one.instance.kind == other.instance.kind) {
                same_kind.chunks(BATCH_ROWS).for_each(|batch| self.step_batch(batch, &mut batches));
            }
            batches.into_iter().for_each(|batch| self.apply(batch, vetoed, &mut setbacks));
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
        mail.sort_by_key(|letter| (letter.receiver, letter.sender));
        let begun =
            std::mem::take(&mut self.pending.begun).into_iter().map(|instance| (instance, reason::CREATED));
        let addressed = mail.iter().map(|letter| (letter.receiver, 0));
        let mut woken: Vec<(Instance, u8)> = due.iter().copied().chain(begun).chain(addressed).collect();
        woken.sort_by_key(|(instance, _)| *instance);
        let (mut mail, state) = (mail.into_iter().peekable(), &mut self.world.state);
        let mut round: Vec<Due> = Vec::with_capacity(woken.len());
        for same in woken.chunk_by(|one, other| one.0 == other.0) {
            let (instance, reasons): (Instance, u8) =
                (same[0].0, same.iter().fold(0, |all, own| all | own.1));
            let mut letters: Vec<Letter> = Vec::new();
            while let Some(letter) = mail.next_if(|letter| letter.receiver == instance) {
                letters.push(letter);
            }
            let is_suspended: bool = !state.suspended.is_empty()
                && state.suspended.get_mut(&instance).map(|missed| *missed |= reasons).is_some();
            let found = state
                .entity(instance.object)
                .and_then(|entity| Some((entity.row(instance.kind)?, entity.stage())));
            let Some((row, stage)) = found else { continue };
            let (is_farewell, is_waiting): (bool, bool) =
                (stage == Some(Stage::Ended), is_suspended || stage == Some(Stage::Approaching));
            if !is_waiting && !is_farewell {
                round.push(Due { instance, row, reasons, letters, is_farewell });
                continue;
            }
            letters.retain(|letter| match letter.topic {
                Topic::Earlier(_) => !is_farewell,
                Topic::Event(HostEvent::Ended) => !is_waiting && !self.pending.silenced.contains(&instance),
                _ => false,
            });
            round.extend((!letters.is_empty()).then_some(Due {
                instance,
                row,
                reasons: 0,
                letters,
                is_farewell,
            }));
        }
        round
    }

    /// After a trap the batch is halved, until only the instances that fail alone are blamed.
    fn step_batch<'d>(&mut self, batch: &'d [Due], stepped: &mut Vec<Stepped<'d>>) {
        let id: KindId = batch[0].instance.kind;
        if self.content.catalog.kind(id).code.is_none() {
            return stepped.push(Stepped::Declared(batch));
        }
        let outcome: Result<Outcome, Trap> =
            self.world.step_call(id, batch, self.round).and_then(|call| self.plugins.step(call));
        match (outcome.and_then(|outcome| self.world.accept(id, batch, outcome)), batch) {
            (Ok(steps), _) => stepped.push(Stepped::Accepted(batch, steps)),
            (Err(trap), [culprit]) => stepped.push(Stepped::Trapped(culprit, trap)),
            (Err(_), _) => {
                let (first, second): (&[Due], &[Due]) = batch.split_at(batch.len() / 2);
                self.step_batch(first, stepped);
                self.step_batch(second, stepped);
            }
        }
    }

    /// An instance's messages find the writes of those before it made, and its own, and no others.
    fn apply(&mut self, stepped: Stepped<'_>, vetoed: &BTreeSet<Instance>, setbacks: &mut Vec<Setback>) {
        let mut post = |engine: &mut Self, due: &Due, outbox: Result<Vec<Outgoing>, Objection>| {
            let posted =
                outbox.and_then(|outbox| engine.post_outbox(due, outbox, vetoed.contains(&due.instance)));
            setbacks.extend(posted.err().map(|objection| engine.setback(due, objection)));
        };
        match stepped {
            Stepped::Trapped(due, trap) => post(self, due, Err(Objection::Trap(trap))),
            Stepped::Declared(batch) => {
                for due in batch {
                    let outbox = if self.is_alive(due) { self.follow_recipe(due) } else { Ok(Vec::new()) };
                    post(self, due, outbox);
                }
            }
            Stepped::Accepted(batch, mut steps) => {
                let mut first: usize = 0;
                for (place, outbox) in std::mem::take(&mut steps.outboxes) {
                    self.store(batch, &mut steps, first..place + 1);
                    if self.is_alive(&batch[place]) {
                        post(self, &batch[place], Ok(outbox));
                    }
                    first = place + 1;
                }
                self.store(batch, &mut steps, first..batch.len());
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
