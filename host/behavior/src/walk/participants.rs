//! `ForEach`. Each participant is a run of its own, so that a crowd's calls are made together.

use storm_world::{Value, ValueType, list_items};

use super::{Order, Step, Trouble, Walk};
use crate::limits::PARTICIPANTS;
use crate::memory::{Memory, Run, RunId};
use crate::program::Status::{self, Failure, Running, Skipped, Stopping, Success};
use crate::program::{Index, Op, ROOT};

/// A `ForEach` keeps its result as an index into this array, in its mark's count, while it waits for the
/// other participants to stop.
const VERDICTS: [Status; 4] = [Running, Success, Failure, Skipped];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Tick,
    Halt,
}

impl Walk<'_, '_> {
    pub(super) fn enter_for_each(&mut self, index: Index, is_start: bool) -> Result<Step, Trouble> {
        if is_start {
            self.enlist(index)?;
        }
        let dispatch: Turn = if self.mark(index).count() == 0 { Turn::Tick } else { Turn::Halt };
        Ok(self.dispatch(index, dispatch))
    }

    fn enlist(&mut self, node: Index) -> Result<(), Trouble> {
        let Op::ForEach { items, body, item, index, .. } = &self.node(node).op else { return Ok(()) };
        let items: Value = match self.read_any(items)? {
            Value::Text(text) => Value::list(list_items(&text).map(Value::text)),
            other => other,
        };
        let memory: &Memory = self.phase.memory;
        let siblings =
            memory.lineage(self.run).last().filter(|root| *root != self.run).map(|_| self.phase.tasks.len());
        if siblings.unwrap_or(0) + items.items().len() > PARTICIPANTS {
            return Err(format!("a tree can have {PARTICIPANTS} participants at most"));
        }
        let (programs, world) = (self.phase.programs, self.phase.world);
        for (position, value) in items.items().iter().enumerate() {
            // A prop cannot act, so its participant keeps the `self` of the enclosing run.
            let agent = value.as_object().filter(|object| world.is_humanoid(*object)).or(self.agent);
            let participant: RunId = self.phase.memory.open(programs, *body, agent, Some(self.run));
            self.phase.memory.strands.entry((self.run, node)).or_default().push(participant);
            for (slot, value) in [(item, value.clone()), (index, Value::Number(position as f64))] {
                slot.map_or(Ok(()), |slot| {
                    self.phase.memory.set((programs, world), participant, slot, Some(value))
                })?;
            }
        }
        Ok(())
    }

    fn strands(&self, node: Index) -> &[RunId] {
        self.phase.memory.strands.get(&(self.run, node)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn dispatch(&mut self, node: Index, dispatch: Turn) -> Step {
        for participant in self.strands(node).to_vec() {
            let Run { wake, lingered: stopping_ticks, is_dropped, .. } = *self.phase.memory.run(participant);
            let status: Status = self.phase.memory.mark(participant, ROOT).status();
            let signal: Order = match dispatch {
                Turn::Halt if status == Running => Order::Halt,
                Turn::Tick if !status.is_done() && !is_dropped => Order::Tick,
                _ if stopping_ticks > 0 => Order::WindDown,
                _ => continue,
            };
            if signal == Order::Tick && wake > self.phase.world.tick() && !self.is_traced {
                self.wake_at(wake);
            } else {
                self.task().open += 1;
                self.phase.add(participant, signal, Some((self.task as u32, node)));
            }
        }
        if self.task().open == 0 { Step::Join(node) } else { Step::Wait }
    }

    pub(super) fn join(&mut self, node: Index) -> Result<Step, Trouble> {
        let (is_halted, count): (bool, usize) = (self.mark(node).is(Stopping), self.mark(node).count());
        if !is_halted && count == 0 {
            let result: Status = self.verdict(node)?;
            self.mark(node).set_count(VERDICTS.iter().position(|status| *status == result).unwrap_or(0));
            return Ok(if result == Running {
                Step::Leave(node, Running)
            } else {
                self.dispatch(node, Turn::Halt)
            });
        }
        let is_stopping: bool =
            self.strands(node).iter().any(|participant| self.phase.memory.run(*participant).lingered > 0);
        if !is_stopping {
            self.phase.memory.release(self.run, node..node + 1, &mut self.phase.output.abandoned);
        }
        Ok(match is_halted {
            true => self.still_stopping(node, is_stopping),
            false => self.give(node, if is_stopping { Running } else { VERDICTS[count % VERDICTS.len()] }),
        })
    }

    fn verdict(&self, node: Index) -> Result<Status, Trouble> {
        let Op::ForEach { is_race, .. } = &self.node(node).op else { return Ok(Failure) };
        let (memory, is_race): (&Memory, bool) =
            (self.phase.memory, self.read(is_race, &ValueType::FLAG)?.is_true());
        let present = self.strands(node).iter().filter(|participant| !memory.run(**participant).is_dropped);
        let mut all = present.map(|participant| memory.mark(*participant, ROOT).status());
        Ok(match all.clone().find(|status| *status == Failure || (is_race && *status == Success)) {
            Some(decisive) => decisive,
            None if all.clone().any(|status| !status.is_done()) => Running,
            None if all.clone().next().is_some() && all.all(|status| status == Skipped) => Skipped,
            None => Success,
        })
    }
}
