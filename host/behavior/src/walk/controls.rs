//! Nodes with several children: which child to tick, and what to do with its result.

use storm_world::{Cue, Value, ValueType};

use super::{NodeError, Step, Walk};
use crate::program::Status::{self, Failure, Running, Skipped, Stopping, Success};
use crate::program::{Index, Input, Op, SeriesKind, Slot};
use crate::random::{Random, random_key};

impl Walk<'_, '_> {
    pub(super) fn enter_control(&mut self, index: Index, is_start: bool) -> Result<Step, NodeError> {
        let node = self.node(index);
        Ok(match &node.op {
            Op::Shuffle { weights, order, .. } => {
                if is_start {
                    self.shuffle(index, weights.as_ref(), *order)?;
                }
                self.next_shuffled(index, *order, 0)
            }
            Op::Parallel { .. } | Op::ParallelAll { .. } | Op::Race => {
                if is_start {
                    self.reset_children(index);
                } else if !matches!(node.op, Op::Race) {
                    self.reset_skipped_children(index);
                }
                self.next_parallel(index, 0)?
            }
            Op::IfThenElse | Op::TryCatch { .. } => Step::Enter(node.children[self.mark(index).count()]),
            Op::WhileDoElse => Step::Enter(index + 1),
            Op::Switch { variable, cases } => {
                let chosen = match self.read_if_set(variable)? {
                    Some(value) => self.first_equal(&value, cases)?,
                    None => cases.len(),
                };
                self.branch(index, chosen, 0)
            }
            _ => self.enter_decorator(index, is_start)?,
        })
    }

    /// Decides a node's next step once its child at `position` has returned `status`. `is_immediate` means
    /// that the child was not running before.
    #[inline]
    pub(super) fn on_child_result(
        &mut self,
        index: Index,
        position: usize,
        status: Status,
        is_immediate: bool,
    ) -> Result<Step, NodeError> {
        let node = self.node(index);
        let next = node.children.get(position + 1).copied();
        Ok(match node.op {
            Op::Reactive { .. } if status == Running => {
                // The earlier children must be tested again in the next tick.
                if position > 0 {
                    self.task().wake = 0;
                }
                self.halt_then(node.children[position + 1..].iter().copied(), Step::Leave(index, Running))
            }
            Op::Reactive { ends_on } if status == ends_on => self.finish(index, status),
            Op::Reactive { ends_on } => {
                next.map_or_else(|| self.exhausted(index, &node.children, ends_on), Step::Enter)
            }
            Op::Series { ends_on, .. } if status == Running || status == ends_on => {
                Step::Leave(index, status)
            }
            Op::Series { ends_on, kind: pace } => match next {
                None => self.exhausted(index, &node.children, ends_on),
                Some(next) => {
                    self.mark(index).set_count(position + 1);
                    let waits = pace != SeriesKind::Plain && is_immediate && status != Skipped;
                    if waits { self.keep_running(index) } else { Step::Enter(next) }
                }
            },
            _ => return self.on_child_result_uncommon(index, position, status, is_immediate),
        })
    }

    fn on_child_result_uncommon(
        &mut self,
        index: Index,
        position: usize,
        status: Status,
        is_immediate: bool,
    ) -> Result<Step, NodeError> {
        let node = self.node(index);
        let last = node.children.len() - 1;
        Ok(match node.op {
            Op::Shuffle { ends_on, .. } if status == Running || status == ends_on => {
                Step::Leave(index, status)
            }
            Op::Shuffle { order, .. } => self.next_shuffled(index, order, 1),
            Op::Race if status == Success || status == Failure => self.finish(index, status),
            // A threshold of 0 is met as soon as the first child has been ticked.
            Op::Parallel { .. } if status != Running || position == 0 => {
                match self.parallel_result(index)? {
                    Some(result) => self.finish(index, result),
                    None => self.next_parallel(index, position + 1)?,
                }
            }
            Op::Parallel { .. } | Op::ParallelAll { .. } | Op::Race => {
                self.next_parallel(index, position + 1)?
            }
            Op::WhileDoElse if status == Running => self.keep_running(index),
            Op::IfThenElse if status == Running => Step::Leave(index, Running),
            Op::IfThenElse | Op::WhileDoElse if position == 0 => match status {
                Success => self.branch(index, 1, 1),
                Failure if last == 2 => self.branch(index, 2, 1),
                _ => self.finish(index, status),
            },
            Op::IfThenElse | Op::WhileDoElse | Op::Switch { .. } => Step::Leave(index, status),
            Op::TryCatch { .. } if self.mark(index).is(Stopping) => {
                self.still_stopping(index, status == Running)
            }
            Op::TryCatch { .. } => match status {
                Running => Step::Leave(index, Running),
                _ if position == last => Step::Leave(index, Failure),
                Success | Skipped if position + 1 == last => {
                    self.exhausted(index, &node.children[..last], Failure)
                }
                _ => {
                    let next = if status == Failure { last } else { position + 1 };
                    self.mark(index).set_count(next);
                    Step::Enter(node.children[next])
                }
            },
            Op::Plugin { .. } => match status {
                Success => Step::Call(index, Cue::Succeeded),
                Failure => Step::Call(index, Cue::Failed),
                Running => Step::Call(index, Cue::StillRunning),
                _ => Step::Call(index, Cue::Skipped),
            },
            _ => self.on_decorated_result(index, status, is_immediate)?,
        })
    }

    /// The result of a node that has run all its children without ending early.
    #[inline]
    fn exhausted(&mut self, index: Index, children: &[Index], ends_on: Status) -> Step {
        let are_skipped = children.iter().all(|child| self.mark(*child).is(Skipped));
        Step::Leave(index, if are_skipped { Skipped } else { ends_on.opposite() })
    }

    /// Ticks one child, after halting the others from `first` on.
    fn branch(&mut self, index: Index, chosen: usize, first: usize) -> Step {
        let node = self.node(index);
        if !matches!(node.op, Op::IfThenElse) {
            self.task().wake = 0;
        }
        self.mark(index).set_count(chosen);
        let others = node.children[first..].iter().copied().filter(|child| *child != node.children[chosen]);
        self.halt_then(others, Step::Enter(node.children[chosen]))
    }

    fn reset_children(&mut self, index: Index) {
        for child in &self.node(index).children {
            if !self.mark(*child).is(Stopping) {
                self.mark(*child).set_status(Status::Idle);
            }
        }
    }

    /// A child that was skipped has not finished, so it is tried again on each tick.
    fn reset_skipped_children(&mut self, index: Index) {
        for child in &self.node(index).children {
            if self.mark(*child).is(Skipped) {
                self.mark(*child).set_status(Status::Idle);
            }
        }
    }

    fn count_children(&mut self, index: Index, status: Status) -> usize {
        self.node(index).children.iter().filter(|child| self.mark(**child).is(status)).count()
    }

    /// A number of children, and whether it was negative, and so counted back from all of them.
    fn threshold(&self, index: Index, input: &Input) -> Result<(usize, bool), NodeError> {
        let given = self.number(input)?;
        let children = self.node(index).children.len();
        Ok((if given < 0.0 { children as f64 + given + 1.0 } else { given } as usize, given < 0.0))
    }

    fn parallel_result(&mut self, index: Index) -> Result<Option<Status>, NodeError> {
        let Op::Parallel { successes, failures } = &self.node(index).op else { return Ok(None) };
        let (needed, counts_skipped) = self.threshold(index, successes)?;
        let (fatal, _) = self.threshold(index, failures)?;
        let [succeeded, failed, skipped] =
            [Success, Failure, Skipped].map(|status| self.count_children(index, status));
        let children = self.node(index).children.len();
        Ok(match succeeded + if counts_skipped { skipped } else { 0 } {
            enough if enough >= needed => Some(Success),
            _ if failed >= fatal || children - failed < needed => Some(Failure),
            _ => None,
        })
    }

    /// Enters the next unfinished child of a parallel node. If none is left in this tick, returns the node's
    /// status.
    fn next_parallel(&mut self, index: Index, from: usize) -> Result<Step, NodeError> {
        let node = self.node(index);
        if let Some(next) = node.children[from..].iter().find(|child| !self.mark(**child).status().is_done())
        {
            return Ok(Step::Enter(*next));
        }
        let status = match &node.op {
            _ if node.children.iter().any(|child| !self.mark(*child).status().is_done()) => Running,
            _ if self.count_children(index, Skipped) == node.children.len() => Skipped,
            Op::ParallelAll { failures } => {
                Status::from_success(self.count_children(index, Failure) < self.threshold(index, failures)?.0)
            }
            _ => self.parallel_result(index)?.unwrap_or(Failure),
        };
        if status == Running && !matches!(node.op, Op::Race) && self.count_children(index, Skipped) > 0 {
            return Ok(self.keep_running(index));
        }
        Ok(Step::Leave(index, status))
    }

    fn shuffle(&mut self, index: Index, weights: Option<&Input>, order: Slot) -> Result<(), NodeError> {
        let children = self.node(index).children.len();
        let given = weights.map(|weights| self.read(weights, &ValueType::NUMBER.listed(true))).transpose()?;
        let weights =
            given.map_or(vec![1.0; children], |all| all.items().iter().map(Value::as_number).collect());
        if weights.len() != children {
            return Err(format!("it has {} weights for {children} children", weights.len()));
        }
        let agent = self.agent.map(|agent| self.scheduler.world.name(agent)).unwrap_or_default();
        let mut random =
            Random::for_tick(self.scheduler.world, random_key(&[&agent, &self.label(index).path]));
        self.reset_children(index);
        let positions = random.shuffle(&weights).into_iter().map(|position| Value::Number(position as f64));
        self.write(order, Value::list(positions))
    }

    /// Drops `passed` children from the front of the remaining order, and ticks the next child.
    fn next_shuffled(&mut self, index: Index, order: Slot, passed: usize) -> Step {
        let node = self.node(index);
        let stored = &mut self.scheduler.memory.values[self.values + order.index as usize];
        if passed > 0 {
            *stored = stored.take().map(|all| Value::list(all.items().iter().skip(passed).cloned()));
        }
        let next =
            stored.as_ref().and_then(|all| node.children.get(all.items().first()?.as_number() as usize));
        match (next, &node.op) {
            (Some(next), _) => Step::Enter(*next),
            (None, Op::Shuffle { ends_on, .. }) if self.count_children(index, ends_on.opposite()) > 0 => {
                Step::Leave(index, ends_on.opposite())
            }
            (None, _) => Step::Leave(index, Skipped),
        }
    }
}
