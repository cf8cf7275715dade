//! Calls a plugin's node: builds the row that it is sent, and acts on its answer.

use storm_world::catalog::{Field, NodeKind};
use storm_world::declarations::Shape;
use storm_world::plugin::Trap;
use storm_world::{Audience, Cue, Fault, NodeColumn, NodeRows, Phrase, Reply, Request, Value};

use super::{Step, Trouble, Walk};
use crate::limits::{CALLS_PER_NODE, CALLS_PER_TICK};
use crate::memory::{Mark, asked};
use crate::program::Status::{Failure, Running, Skipped, Stopping, Success};
use crate::program::{Feed, Index, Input, Node, Op};
use crate::{Happening, Source};

/// A plugin's answer for one row.
pub(super) struct Answer<'a> {
    pub(super) reply: Reply,
    pub(super) columns: &'a [NodeColumn],
    pub(super) row: usize,
}

impl Walk<'_, '_> {
    #[inline]
    pub(super) fn enter_plugin(&mut self, index: Index, mark: Mark) -> Result<Step, Trouble> {
        let cue: Cue = match mark.count() {
            _ if !mark.is(Running) => Cue::Start,
            0 => Cue::Tick,
            _ if !self.node(index).children.is_empty() => Cue::Tick,
            asked::WAITING => return Ok(Step::Leave(index, Running)),
            result => {
                self.mark(index).set_count(0);
                if result == asked::SUCCEEDED { Cue::Succeeded } else { Cue::Failed }
            }
        };
        self.call(index, cue)
    }

    #[inline]
    pub(super) fn call(&mut self, index: Index, cue: Cue) -> Result<Step, Trouble> {
        let Op::Plugin { kind, fields, .. } = &self.node(index).op else { return Ok(Step::Done) };
        self.task().calls += 1;
        if self.task().calls > CALLS_PER_TICK + CALLS_PER_NODE * self.program.nodes.len() as u32 {
            return Err("it made too many calls in one tick, as a node that loops for ever does".to_owned());
        }
        if self.mark(index).is_troubled() && self.phase.memory.faulted.contains(&(self.run, index)) {
            return Err("its plugin has failed here before".to_owned());
        }
        let (position, definition): (usize, &NodeKind) =
            (kind.index(), self.phase.world.catalog().node(*kind));
        self.phase.open_batch(position, definition);
        for (column, (source, field)) in fields.iter().zip(&definition.fields).enumerate() {
            let number: f64 = match source {
                Feed::Number(number) => *number,
                Feed::Word(register) => self.phase.memory.words[self.words + *register as usize],
                Feed::Input(Input::Entry(slot))
                    if let Some(Value::Number(number)) = self.entry(*slot)
                        && field.admits_number(*number) =>
                {
                    *number
                }
                _ => {
                    self.feed(index, (position, column), source, field)?;
                    continue;
                }
            };
            self.phase.batches[position].rows.push_number(column, number);
        }
        self.phase.batches[position].rows.end_row(self.agent, cue);
        self.phase.batches[position].callers.push((self.task as u32, index));
        Ok(Step::Wait)
    }

    #[inline(never)]
    fn feed(
        &mut self,
        node: Index,
        (batch, column): (usize, usize),
        source: &Feed,
        field: &Field,
    ) -> Result<(), Trouble> {
        let value: Result<Value, Trouble> = match source {
            Feed::Input(input) => self.read(input, &field.value_type),
            Feed::Entry { slot, is_read: true } if self.entry(*slot).is_some() => {
                self.read(&Input::Entry(*slot), &field.value_type)
            }
            Feed::Child => Ok(Value::Number(self.mark(node).count() as f64)),
            _ => Ok(field.default.clone()),
        };
        let value =
            value.and_then(|value| field.validate(&value).map(|()| value).map_err(|problem| problem.message));
        let rows: &mut NodeRows = &mut self.phase.batches[batch].rows;
        value.map(|value| rows.push(column, &value)).map_err(|error| {
            rows.abandon_row(column);
            format!("`{}`: {error}", field.name)
        })
    }

    #[inline]
    pub(super) fn take_answer(&mut self, index: Index, answer: Answer<'_>) -> Step {
        let node: &Node = self.node(index);
        let Op::Plugin { fields, is_action, kind } = &node.op else { return Step::Done };
        for (source, column) in fields.iter().zip(answer.columns) {
            match (source, column) {
                (_, NodeColumn::Unchanged) => {}
                (Feed::Word(register), NodeColumn::Numbers(numbers)) => {
                    self.phase.memory.words[self.words + *register as usize] = numbers[answer.row] + 0.0
                }
                _ => {
                    if let Err(error) = self.write_back(source, column, answer.row, answer.reply) {
                        return self.give_up(index, error);
                    }
                }
            }
        }
        if self.mark(index).is(Stopping) {
            return self.still_stopping(index, answer.reply == Reply::Running);
        }
        match answer.reply {
            Reply::Running
                if *is_action || self.phase.world.catalog().node(*kind).shape != Shape::Condition =>
            {
                self.busy(index)
            }
            Reply::Running => self.fault(index, &Trap("a condition cannot be running".to_owned())),
            Reply::Success => self.finish(index, Success),
            Reply::Skipped => self.finish(index, Skipped),
            Reply::Failure => self.finish(index, Failure),
            Reply::TickChild(position) | Reply::HaltChild(position) => {
                self.steer(index, position as usize, answer.reply)
            }
        }
    }

    pub(super) fn take_failure(&mut self, index: Index, answer: Answer<'_>, reason: Option<Phrase>) -> Step {
        reason.into_iter().for_each(|reason| self.explain(index, reason));
        self.take_answer(index, answer)
    }

    /// Takes an answer that makes a request. The node is not called again until the request has ended.
    pub(super) fn take_request(
        &mut self,
        index: Index,
        answer: Answer<'_>,
        request: Option<Request>,
    ) -> Step {
        if !matches!(self.node(index).op, Op::Plugin { is_action: true, .. }) || self.mark(index).is(Stopping)
        {
            return self
                .fault(index, &Trap("only an action makes requests, and not once it is halted".to_owned()));
        }
        let wake: u64 = self.task().wake;
        let step: Step = self.take_answer(index, answer);
        if let (Step::Leave(_, Running), Some(request)) = (step, request) {
            self.task().wake = wake;
            self.ask(index, request);
        }
        step
    }

    /// Stores one field of an answer. Memory is always stored, and an output only if the node succeeded or
    /// gave it a value.
    #[inline(never)]
    fn write_back(
        &mut self,
        source: &Feed,
        column: &NodeColumn,
        row: usize,
        reply: Reply,
    ) -> Result<(), Trouble> {
        let value: Value = match column {
            NodeColumn::Numbers(numbers) => Value::Number(numbers[row] + 0.0),
            NodeColumn::Values(values) => values[row].clone(),
            NodeColumn::Unchanged => return Ok(()),
        };
        match source {
            Feed::Word(register) => self.phase.memory.words[self.words + *register as usize] = value.as_number(),
            Feed::Entry { slot, is_read: true } if self.entry(*slot) != Some(&value) => {
                self.write(*slot, value)?
            }
            Feed::Entry { slot, is_read: false } if reply == Reply::Success || value.is_true() => {
                self.write(*slot, value)?
            }
            _ => {}
        }
        Ok(())
    }

    fn steer(&mut self, index: Index, position: usize, reply: Reply) -> Step {
        let children: &[Index] = &self.node(index).children;
        let Some(child) = children.get(position).copied() else {
            return self
                .fault(index, &Trap(format!("it asked for child {position}, and has {}", children.len())));
        };
        self.mark(index).set_count(position);
        match reply {
            Reply::TickChild(_) => Step::Enter(child),
            _ => self.halting([child], Step::Call(index, Cue::ChildHalted)),
        }
    }

    fn explain(&mut self, node: Index, reason: Phrase) {
        self.phase.note_reason(self.run, &reason.words(Audience::Trainee));
        let source: Source = self.phase.source(self.run, node);
        self.phase.output.happenings.push(Happening::Refused {
            source,
            agent: self.agent,
            request: None,
            reason,
        });
    }

    /// Reports a plugin failure. Until a reload, the node then fails in this run without being called.
    #[cold]
    pub(super) fn fault(&mut self, node: Index, Trap(cause): &Trap) -> Step {
        if let Op::Plugin { kind, .. } = &self.node(node).op {
            let kind: &NodeKind = self.phase.world.catalog().node(*kind);
            self.phase.output.happenings.push(Happening::Fault(Fault {
                plugin: kind.provider.clone(),
                kind: kind.name.short.clone(),
                object: self
                    .agent
                    .map_or_else(|| "a tree with no agent".to_owned(), |agent| self.phase.world.name(agent)),
                cause: cause.clone(),
            }));
        }
        self.mark(node).set_troubled();
        self.phase.memory.faulted.insert((self.run, node));
        self.give_up(node, cause.clone())
    }
}
