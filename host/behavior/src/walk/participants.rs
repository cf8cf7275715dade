//! `ForEach`. Each participant is a run of its own, so that a crowd's calls are made together.

use storm_world::{Value, ValueType, list_items};

use super::{NodeError, Signal, Step, Walk};
use crate::limits::PARTICIPANTS;
use crate::memory::{Memory, Run, RunId};
use crate::program::Status::{self, Failure, Running, Skipped, Stopping, Success};
use crate::program::{Index, Op, ROOT};

/// A `ForEach` keeps its result as an index into this array, in its mark's count, while it waits for the
/// other participants to stop.
const RESULTS: [Status; 4] = [Running, Success, Failure, Skipped];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dispatch {
    Tick,
    Halt,
}

impl Walk<'_, '_> {
    pub(super) fn enter_for_each(&mut self, index: Index, is_start: bool) -> Result<Step, NodeError> {
        if is_start {
            self.open_participants(index)?;
        }
        let dispatch = if self.mark(index).count() == 0 { Dispatch::Tick } else { Dispatch::Halt };
        Ok(self.dispatch(index, dispatch))
    }

    fn open_participants(&mut self, node: Index) -> Result<(), NodeError> {
        let Op::ForEach { items, body, item, index, .. } = &self.node(node).op else { return Ok(()) };
        let items = match self.read_any(items)? {
            Value::Text(text) => Value::list(list_items(&text).map(Value::text)),
            other => other,
        };
        let is_participant = self.scheduler.memory.run(self.run).parent != self.run;
        let siblings = if is_participant { self.scheduler.tasks.len() } else { 0 };
        if siblings + items.items().len() > PARTICIPANTS {
            return Err(format!("a tree can have {PARTICIPANTS} participants at most"));
        }
        let (programs, world) = (self.scheduler.programs, self.scheduler.world);
        for (position, value) in items.items().iter().enumerate() {
            // A prop cannot act, so its participant keeps the `self` of the enclosing run.
            let agent = value.as_object().filter(|object| world.is_humanoid(*object)).or(self.agent);
            let participant = self.scheduler.memory.open(programs, *body, agent, Some(self.run));
            self.scheduler.memory.participants.entry((self.run, node)).or_default().push(participant);
            for (slot, value) in [(item, value.clone()), (index, Value::Number(position as f64))] {
                slot.map_or(Ok(()), |slot| {
                    self.scheduler.memory.set((programs, world), participant, slot, Some(value))
                })?;
            }
        }
        Ok(())
    }

    fn participants(&self, node: Index) -> &[RunId] {
        self.scheduler.memory.participants.get(&(self.run, node)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn dispatch(&mut self, node: Index, dispatch: Dispatch) -> Step {
        for participant in self.participants(node).to_vec() {
            let Run { wake, stopping_ticks, is_dropped, .. } = *self.scheduler.memory.run(participant);
            let status = self.scheduler.memory.mark(participant, ROOT).status();
            let signal = match dispatch {
                Dispatch::Halt if status == Running => Signal::Halt,
                Dispatch::Tick if !status.is_done() && !is_dropped => Signal::Tick,
                _ if stopping_ticks > 0 => Signal::WindDown,
                _ => continue,
            };
            if signal == Signal::Tick && wake > self.scheduler.world.tick() && !self.is_traced {
                self.wake_at(wake);
            } else {
                self.task().pending += 1;
                self.scheduler.add(participant, signal, Some((self.task as u32, node)));
            }
        }
        if self.task().pending == 0 { Step::Join(node) } else { Step::Wait }
    }

    pub(super) fn join(&mut self, node: Index) -> Result<Step, NodeError> {
        let is_halted = self.mark(node).is(Stopping);
        let count = self.mark(node).count();
        if !is_halted && count == 0 {
            let result = self.for_each_result(node)?;
            self.mark(node).set_count(RESULTS.iter().position(|status| *status == result).unwrap_or(0));
            return Ok(match result {
                Running => Step::Leave(node, Running),
                _ => self.dispatch(node, Dispatch::Halt),
            });
        }
        let memory = &*self.scheduler.memory;
        let is_stopping = self.participants(node).iter().any(|run| memory.run(*run).stopping_ticks > 0);
        if !is_stopping {
            self.scheduler.memory.release(self.run, node..node + 1, &mut self.scheduler.output.abandoned);
        }
        let status = if is_stopping { Running } else { RESULTS[count % RESULTS.len()] };
        Ok(if is_halted { self.still_stopping(node, is_stopping) } else { self.return_status(node, status) })
    }

    fn for_each_result(&self, node: Index) -> Result<Status, NodeError> {
        let Op::ForEach { is_race, .. } = &self.node(node).op else { return Ok(Failure) };
        let memory: &Memory = self.scheduler.memory;
        let is_race = self.read(is_race, &ValueType::FLAG)?.is_true();
        let present =
            self.participants(node).iter().filter(|participant| !memory.run(**participant).is_dropped);
        let mut all = present.map(|participant| memory.mark(*participant, ROOT).status());
        Ok(match all.clone().find(|status| *status == Failure || (is_race && *status == Success)) {
            Some(decisive) => decisive,
            None if all.clone().any(|status| !status.is_done()) => Running,
            None if all.clone().next().is_some() && all.all(|status| status == Skipped) => Skipped,
            None => Success,
        })
    }
}
