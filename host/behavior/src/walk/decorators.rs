//! Nodes with one child.

use storm_world::{Value, ValueType};

use super::{NodeError, Scheduler, Step, Walk};
use crate::program::Status::{self, Failure, Running, Skipped, Success};
use crate::program::{Index, Input, Op, Slot, Time};

/// The mark's count in a decorator that has entered its child.
const PASSED: usize = 1;
/// The number of rounds that means no limit. Any other negative number means no rounds.
const FOR_EVER: f64 = -1.0;

impl Walk<'_, '_> {
    pub(super) fn enter_decorator(&mut self, index: Index, is_start: bool) -> Result<Step, NodeError> {
        let has_passed = self.mark(index).count() == PASSED;
        let early_exit = match &self.node(index).op {
            Op::Timeout(time) => self.time_out(index, time, is_start)?,
            Op::Equal { values: [one, other], otherwise } => {
                self.task().wake = 0;
                let value = self.read_if_set(one)?;
                match value.map(|value| self.first_equal(&value, std::slice::from_ref(other))) {
                    Some(Ok(0)) => None,
                    _ => Some(self.finish(index, self.status(otherwise)?)),
                }
            }
            Op::Repeat { again_on, rounds } => {
                if is_start {
                    *self.register(index) = 0.0;
                }
                let limit = self.number(rounds)?;
                if let Some(kept) = self.kept_limit(index) {
                    *kept = limit;
                }
                (limit != FOR_EVER && *self.register(index) >= limit).then(|| self.finish(index, *again_on))
            }
            _ if has_passed => None,
            Op::Delay(time) => {
                (!self.has_waited(index, time, is_start)?).then_some(Step::Leave(index, Running))
            }
            Op::RunOnce { then_skip } => {
                match (self.read(then_skip, &ValueType::FLAG)?.is_true(), *self.register(index)) {
                    (_, 0.0) => None,
                    (true, _) => Some(Step::Leave(index, Skipped)),
                    (false, seen) => Some(Step::Leave(index, Status::from_success(seen > 0.0))),
                }
            }
            Op::Precondition { test, otherwise } if !self.holds(test)? => {
                Some(self.return_status(index, self.status(otherwise)?))
            }
            Op::Updated { entry, otherwise } => {
                (!self.is_updated(index, *entry)).then(|| self.return_status(index, *otherwise))
            }
            Op::Loop { queue, item, copy, value, if_empty } => {
                match self.take_next(index, queue, item, *copy, is_start)? {
                    Some(next) => value.map_or(Ok(()), |slot| self.write(slot, next)).map(|()| None)?,
                    None => Some(self.return_status(index, self.status(if_empty)?)),
                }
            }
            Op::SubTree(computed) => {
                for (slot, input) in computed {
                    self.write(*slot, self.read_any(input)?)?;
                }
                None
            }
            _ => None,
        };
        Ok(early_exit.unwrap_or_else(|| {
            self.mark(index).set_count(PASSED);
            Step::Enter(index + 1)
        }))
    }

    pub(super) fn on_decorated_result(
        &mut self,
        index: Index,
        status: Status,
        is_immediate: bool,
    ) -> Result<Step, NodeError> {
        let kept_limit = self.kept_limit(index).map(std::mem::take);
        Ok(match (&self.node(index).op, status) {
            (_, Running) => Step::Leave(index, Running),
            (Op::Map { success, .. }, Success) => self.return_status(index, *success),
            (Op::Map { failure, .. }, Failure) => self.return_status(index, *failure),
            (Op::Map { skipped, .. }, _) => self.return_status(index, *skipped),
            (Op::Repeat { again_on, rounds }, _) if status == *again_on => {
                let limit = match kept_limit {
                    Some(kept) => kept,
                    None => self.number(rounds)?,
                };
                // Counting rounds with no limit to compare against would only make equal states differ.
                if limit != FOR_EVER || !matches!(rounds, Input::Constant(_)) {
                    *self.register(index) += 1.0;
                }
                match limit == FOR_EVER || *self.register(index) < limit {
                    // Waiting for the next tick keeps a loop of instant children from hanging this one.
                    true if is_immediate => self.keep_running(index),
                    true => Step::Enter(index + 1),
                    false => Step::Leave(index, status),
                }
            }
            (Op::RunOnce { .. }, Success | Failure) => {
                *self.register(index) = if status == Success { 1.0 } else { -1.0 };
                Step::Leave(index, status)
            }
            (Op::Loop { .. }, Success | Skipped) => {
                self.mark(index).set_count(0);
                self.keep_running(index)
            }
            _ => Step::Leave(index, status),
        })
    }

    /// The register in which a `Repeat` with a variable limit keeps that limit until its child returns.
    /// `Repeat` must use the value from before the child ran in this tick, whereas a retry reads it again.
    fn kept_limit(&mut self, index: Index) -> Option<&mut f64> {
        let register = self.registers + self.node(index).first_register as usize + 1;
        let op = &self.node(index).op;
        let can_change =
            matches!(op, Op::Repeat { again_on: Success, rounds: Input::Entry(_) | Input::Formula(_) });
        can_change.then(|| &mut self.scheduler.memory.registers[register])
    }

    /// Returns a status from a node. If that is `Running`, the run is woken in the next tick.
    pub(super) fn return_status(&mut self, index: Index, status: Status) -> Step {
        if status == Running { self.keep_running(index) } else { Step::Leave(index, status) }
    }

    /// Whether the node's time is up. When `is_start` is true, it first sets the deadline.
    pub(super) fn has_waited(
        &mut self,
        index: Index,
        time: &Time,
        is_start: bool,
    ) -> Result<bool, NodeError> {
        let now = self.scheduler.world.tick();
        if is_start {
            *self.register(index) = (now + self.ticks(time)?) as f64;
        }
        let due = *self.register(index) as u64;
        if due > now {
            self.wake_at(due);
        } else {
            *self.register(index) = 0.0;
        }
        Ok(due <= now)
    }

    fn time_out(&mut self, index: Index, time: &Time, is_start: bool) -> Result<Option<Step>, NodeError> {
        let is_set = is_start || *self.register(index) != 0.0;
        let is_over = is_set && self.has_waited(index, time, is_start)? && !is_start;
        if is_over {
            self.scheduler
                .set_reason(self.run, &format!("{} ran out of time", self.label(index + 1).title()));
        }
        Ok(is_over.then(|| self.finish(index, Failure)))
    }

    pub(super) fn is_updated(&mut self, index: Index, slot: Slot) -> bool {
        let Scheduler { memory, programs, .. } = &*self.scheduler;
        let (holder, entry) = memory.locate(programs, self.run, slot);
        let writes =
            entry.write_counter.map_or(0.0, |stamp| memory.registers[(holder.registers + stamp) as usize]);
        // A starting value counts as a write.
        let version = self.entry(slot).map(|_| writes + 1.0);
        version.is_some_and(|version| std::mem::replace(self.register(index), version) != version)
    }

    /// Takes a loop's next item. A list in an entry is consumed. A text in an entry is copied first, as in
    /// BehaviorTree.CPP, so the child may change the entry. Any other queue is read from the front at each
    /// start.
    fn take_next(
        &mut self,
        index: Index,
        queue: &Input,
        item: &ValueType,
        copy: Slot,
        is_start: bool,
    ) -> Result<Option<Value>, NodeError> {
        if is_start {
            self.scheduler.memory.values[self.values + copy.index as usize] = None;
        }
        let copied = Input::Entry(copy);
        let queue = if self.entry(copy).is_some() { &copied } else { queue };
        let Some(stored) = self.read_if_set(queue)? else { return Ok(None) };
        let all = self.read(queue, &item.clone().listed(true))?;
        if let (Input::Entry(slot), Some((first, rest))) = (queue, all.items().split_first()) {
            let slot = if matches!(stored, Value::List(_)) { *slot } else { copy };
            return self.write(slot, Value::list(rest.iter().cloned())).map(|()| Some(first.clone()));
        }
        let taken = if is_start { 0.0 } else { *self.register(index) };
        let next = all.items().get(taken as usize).cloned();
        *self.register(index) = taken + f64::from(u8::from(next.is_some()));
        Ok(next)
    }
}
