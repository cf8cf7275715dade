//! The fast path from one plugin leaf's answer to the run's next call, for leaves whose fields are all
//! numbers.
//!
//! Like `glide`, it takes only the simple steps, and leaves any other to `Walk`.

use storm_world::catalog::Field;
use storm_world::declarations::Shape;
use storm_world::{Catalog, Cue, Reply, Scalar, Value};

use super::links::glide;
use super::scheduler::Batch;
use super::{Scheduler, Step, Task};
use crate::limits::CALLS_PER_TICK;
use crate::memory::{Mark, Memory, Run};
use crate::program::Status::{Failure, Running, Stopping, Success};
use crate::program::{FieldSource, Index, Input, Node, Op, Program, ROOT};

const MAX_FIELDS: usize = 8;

/// A plugin's leaf that has no hooks, and whose fields are all numbers.
pub(crate) struct Relay {
    kind: usize,
    is_condition: bool,
    sources: Box<[NumberSource]>,
}

/// Where one numeric field comes from.
#[derive(Clone, Copy)]
enum NumberSource {
    Number(f64),
    Register(u32),
    /// An entry of the run's own program. The fast path applies only while it holds a number within these
    /// bounds.
    Entry(u32, [f64; 2]),
}

/// For each node of a program, its relay if it can take the fast path.
pub(crate) fn relays(program: &Program, catalog: &Catalog) -> Vec<Option<Relay>> {
    let number_source = |(source, field): (&FieldSource, &Field)| match source {
        FieldSource::Number(number) => Some(NumberSource::Number(*number)),
        FieldSource::Register(register) => Some(NumberSource::Register(*register)),
        FieldSource::Input(Input::Entry(slot))
            if slot.depth == program.depth && field.value_type.is(Scalar::Number) =>
        {
            let bounds = [field.minimum.unwrap_or(f64::MIN), field.maximum.unwrap_or(f64::MAX)];
            Some(NumberSource::Entry(slot.index, bounds))
        }
        _ => None,
    };
    let relay = |node: &Node| {
        let Op::Plugin { kind, fields, .. } = &node.op else { return None };
        let is_plain = node.children.is_empty() && node.hooks.is_none() && fields.len() <= MAX_FIELDS;
        let definition = catalog.node(*kind);
        let sources = fields.iter().zip(&definition.fields).map(number_source).collect::<Option<_>>()?;
        let is_condition = definition.shape == Shape::Condition;
        is_plain.then_some(Relay { kind: kind.index(), is_condition, sources })
    };
    program.nodes.iter().map(relay).collect()
}

/// One run's slices of memory, borrowed separately so that their addresses stay in processor registers.
struct RunSlices<'a> {
    program: &'a Program,
    run: &'a Run,
    task: &'a mut Task,
    marks: &'a mut [Mark],
    registers: &'a mut [f64],
    values: &'a [Option<Value>],
}

impl Scheduler<'_> {
    #[inline(always)]
    fn slices(&mut self, task: usize) -> (RunSlices<'_>, &mut [Batch]) {
        let (Memory { runs, marks, registers, values, .. }, task) =
            (&mut *self.memory, &mut self.tasks[task]);
        let run = &runs[task.run as usize];
        let slices = RunSlices {
            program: &self.programs[run.program as usize],
            marks: &mut marks[run.marks as usize..],
            registers: &mut registers[run.registers as usize..],
            values: &values[run.values as usize..],
            run,
            task,
        };
        (slices, &mut self.batches)
    }

    /// A run's first step in a tick. None if any of its nodes is stopping.
    #[inline]
    pub(super) fn relay_first(&mut self, task: usize) -> Option<Step> {
        let (mut slices, batches) = self.slices(task);
        (slices.run.stopping_ticks == 0).then(|| slices.advance(task, Step::Enter(ROOT), batches))
    }

    /// Takes a plugin's answer, or returns None to leave it to `Walk`. `changed` has the columns that the
    /// plugin wrote, and `row` is this run's row.
    #[inline(always)]
    pub(super) fn relay(
        &mut self,
        (task, node): (usize, Index),
        reply: Reply,
        changed: &[(usize, &[f64])],
        row: usize,
    ) -> Option<Step> {
        let (mut slices, batches) = self.slices(task);
        let relay = slices.program.relays[node as usize].as_ref()?;
        let status = match reply {
            _ if slices.marks[node as usize].is(Stopping) => return None,
            Reply::Success => Success,
            Reply::Failure => Failure,
            Reply::Running if !relay.is_condition => Running,
            _ => return None,
        };
        for (column, numbers) in changed {
            if let NumberSource::Register(register) = relay.sources[*column] {
                slices.registers[register as usize] = numbers[row] + 0.0;
            }
        }
        if status == Running {
            slices.task.wake = 0;
        }
        Some(slices.advance(task, Step::Leave(node, status), batches))
    }
}

impl RunSlices<'_> {
    #[inline(always)]
    fn advance(&mut self, task: usize, step: Step, batches: &mut [Batch]) -> Step {
        match glide(&self.program.links, self.marks, &mut self.task.wake, step) {
            Step::Enter(node) => self.call(task, node, batches).unwrap_or(Step::Enter(node)),
            // Hooks run only after a success or a failure, and the root has no parent to return to.
            Step::Leave(ROOT, Running) if !self.marks[0].is(Stopping) => {
                self.marks[0].set_status(Running);
                Step::Done
            }
            step => step,
        }
    }

    #[inline(always)]
    fn call(&mut self, task: usize, node: Index, batches: &mut [Batch]) -> Option<Step> {
        let relay = self.program.relays[node as usize].as_ref()?;
        let mark = self.marks[node as usize];
        let batch = &mut batches[relay.kind];
        let is_usual =
            mark.count() == 0 && !mark.has_error() && !mark.is(Stopping) && self.task.stopping_nodes == 0;
        if !is_usual || !batch.is_open || self.task.calls >= CALLS_PER_TICK {
            return None;
        }
        let mut numbers: [f64; MAX_FIELDS] = [0.0; MAX_FIELDS];
        for (number, source) in numbers.iter_mut().zip(&relay.sources) {
            *number = match *source {
                NumberSource::Number(number) => number,
                NumberSource::Register(register) => self.registers[register as usize],
                NumberSource::Entry(entry, [least, most]) => match self.values[entry as usize] {
                    Some(Value::Number(number)) if least <= number && number <= most => number,
                    _ => return None,
                },
            };
        }
        self.task.calls += 1;
        batch.rows.push_numbers(&numbers);
        batch.rows.end_row(self.run.agent, if mark.is(Running) { Cue::Tick } else { Cue::Start });
        batch.callers.push((task as u32, node));
        Some(Step::Wait)
    }
}
