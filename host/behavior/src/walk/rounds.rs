//! Advances many runs together: each to its next plugin node, then one call for each kind of node, and again.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::vec::IntoIter;

use storm_world::catalog::{NodeId, NodeKind};
use storm_world::{NodeAnswers, NodeColumn, NodeRows, ObjectId, Plugins, Request, Value, World};

use super::calls::Answer;
use super::{Step, Task, Walk};
use crate::events::Plays;
use crate::memory::{Memory, Run, RunId};
use crate::program::{Index, Label, Program};
use crate::{Happening, Repertoire, Source, Trace, Visit};

/// So many runs are taken through their tick together. Their state then stays in the processor's cache.
const COHORT: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    Tick,
    Halt,
    /// Halts the leaves, so that it can go on from the same place.
    Pause,
    /// Only what is stopping goes on.
    WindDown,
}

/// A leaf's request.
pub(crate) struct Ask {
    pub(crate) run: RunId,
    pub(crate) node: Index,
    pub(crate) request: Request,
    /// It is part of stopping, so it does not wait for that to end.
    pub(crate) is_cleanup: bool,
}

#[derive(Default)]
pub(crate) struct Output {
    pub(crate) asks: Vec<Ask>,
    /// The relations that nobody waits for any more.
    pub(crate) abandoned: Vec<ObjectId>,
    pub(crate) happenings: Vec<Happening>,
    pub(crate) visits: Vec<Visit>,
}

#[derive(Default)]
pub(super) struct Batch {
    pub(super) rows: NodeRows,
    /// For each row, its task and its node.
    pub(super) callers: Vec<(u32, Index)>,
    pub(super) is_open: bool,
}

enum Turn {
    Begin(Order),
    Join(Index),
}

/// The part of a tick in which trees run. They all see the world as it was when that began.
pub(crate) struct Phase<'a> {
    pub(super) world: &'a World,
    pub(super) repertoire: &'a Repertoire,
    pub(super) programs: &'a [Program],
    pub(super) memory: &'a mut Memory,
    pub(super) plays: &'a mut Plays,
    pub(super) output: &'a mut Output,
    trace: Trace,
    pub(super) tasks: Vec<Task>,
    ready: VecDeque<(usize, Turn)>,
    /// For each kind of node.
    pub(super) batches: Vec<Batch>,
    opened: Vec<usize>,
}

impl<'a> Phase<'a> {
    pub(crate) fn new(
        (repertoire, world): (&'a Repertoire, &'a World),
        (memory, plays): (&'a mut Memory, &'a mut Plays),
        output: &'a mut Output,
        trace: Trace,
    ) -> Self {
        let (tasks, ready, batches, opened) = Default::default();
        Self {
            world,
            repertoire,
            programs: &repertoire.programs,
            memory,
            plays,
            output,
            trace,
            tasks,
            ready,
            batches,
            opened,
        }
    }

    pub(crate) fn carry_out(&mut self, orders: &[(RunId, Order)], plugins: &mut dyn Plugins) {
        let kinds: Vec<NodeId> = self.world.catalog().nodes().map(|(id, _)| id).collect();
        self.batches.resize_with(kinds.len(), Batch::default);
        for cohort in orders.chunks(COHORT) {
            self.tasks.clear();
            cohort.iter().for_each(|(run, order)| self.add(*run, *order, None));
            for round in 1.. {
                while let Some((task, turn)) = self.ready.pop_front() {
                    let is_plain: bool =
                        matches!(turn, Turn::Begin(Order::Tick)) && self.trace == Trace::None;
                    let step: Step = match (is_plain.then(|| self.relay_first(task)).flatten(), turn) {
                        (Some(step), _) => step,
                        (None, Turn::Begin(order)) => self.walk(task).begin(order),
                        (None, Turn::Join(node)) => Step::Join(node),
                    };
                    self.go_on(task, step);
                }
                if self.opened.is_empty() {
                    break;
                }
                self.opened.sort_unstable();
                let taken =
                    self.opened.drain(..).map(|kind| (kinds[kind], std::mem::take(&mut self.batches[kind])));
                for (kind, batch) in taken.collect::<Vec<(NodeId, Batch)>>() {
                    self.call(kind, batch, round, plugins);
                }
            }
        }
    }

    #[inline]
    pub(super) fn add(&mut self, run: RunId, order: Order, parent: Option<(u32, Index)>) {
        self.ready.push_back((self.tasks.len(), Turn::Begin(order)));
        self.tasks.push(Task {
            run,
            later: Vec::new(),
            wake: u64::MAX,
            lingering: 0,
            calls: 0,
            parent,
            open: 0,
        });
    }

    #[inline]
    fn walk(&mut self, task: usize) -> Walk<'a, '_> {
        let run: RunId = self.tasks[task].run;
        let Run { agent, program, marks, words, values, .. } = *self.memory.run(run);
        let is_traced: bool = match self.trace {
            Trace::None => false,
            Trace::All => true,
            Trace::Of(traced) => self.involves(run, traced),
        };
        let [marks, words, values]: [usize; 3] = [marks, words, values].map(|start| start as usize);
        Walk {
            program: &self.programs[program as usize],
            phase: self,
            task,
            run,
            agent,
            marks,
            words,
            values,
            is_traced,
        }
    }

    /// Whether it is the actor's own run or their part in an event, or what all of that event share.
    fn involves(&self, run: RunId, actor: ObjectId) -> bool {
        self.memory.run(run).agent == Some(actor)
            || self.plays.of(actor).is_some_and(|play| play.run == Some(run))
    }

    #[inline]
    pub(super) fn open_batch(&mut self, position: usize, kind: &NodeKind) {
        if !self.batches[position].is_open {
            let room: usize = self.tasks.len();
            self.batches[position] =
                Batch { rows: NodeRows::new(kind, room), callers: Vec::with_capacity(room), is_open: true };
            self.opened.push(position);
        }
    }

    fn call(&mut self, kind: NodeId, batch: Batch, round: u32, plugins: &mut dyn Plugins) {
        for (rows, answers) in self.world.call_node(kind, batch.rows, round, plugins) {
            let callers = batch.callers[rows].iter().map(|(task, node)| (*task as usize, *node));
            let NodeAnswers { replies, columns, reasons, requests } = match answers {
                Ok(answers) => answers,
                Err(trap) => {
                    for (task, node) in callers {
                        let mut walk: Walk<'a, '_> = self.walk(task);
                        let step: Step = walk.fault(node, &trap);
                        walk.go(step);
                    }
                    continue;
                }
            };
            let changed: Option<Vec<(usize, &[f64])>> =
                numbers_in(&columns).filter(|_| self.trace == Trace::None);
            let (mut reasons, mut requests) =
                (reasons.into_iter().peekable(), requests.into_iter().peekable());
            for (row, ((task, node), reply)) in callers.zip(replies).enumerate() {
                let answer = || Answer { reply, columns: &columns, row };
                let step: Step = match (is_next(&mut reasons, row), is_next(&mut requests, row)) {
                    (false, false) => match changed
                        .as_ref()
                        .and_then(|changed| self.relay((task, node), reply, changed, row))
                    {
                        Some(step) => step,
                        None => self.walk(task).take_answer(node, answer()),
                    },
                    (true, _) => {
                        self.walk(task).take_failure(node, answer(), reasons.next().map(|(_, reason)| reason))
                    }
                    (_, true) => self.walk(task).take_request(
                        node,
                        answer(),
                        requests.next().map(|(_, request)| request),
                    ),
                };
                self.go_on(task, step);
            }
        }
    }

    #[inline(always)]
    fn go_on(&mut self, task: usize, step: Step) {
        match step {
            Step::Wait => {}
            Step::Done => self.finish(task),
            _ => self.walk(task).go(step),
        }
    }

    /// A run's turn is over.
    #[inline]
    pub(super) fn finish(&mut self, task: usize) {
        let Task { run, wake, lingering, parent, .. } = self.tasks[task];
        let own: &mut Run = &mut self.memory.runs[run as usize];
        (own.wake, own.lingered) =
            if lingering > 0 { (0, own.lingered.saturating_add(1)) } else { (wake, 0) };
        if let Some((waiting, node)) = parent {
            let above: &mut Task = &mut self.tasks[waiting as usize];
            (above.wake, above.open) = (above.wake.min(own.wake), above.open - 1);
            if above.open == 0 {
                self.ready.push_back((waiting as usize, Turn::Join(node)));
            }
        }
    }

    /// Whether a task is a participant in something that is being stopped.
    pub(super) fn is_cleaning_up(&self, task: usize) -> bool {
        self.tasks[task].parent.is_some_and(|(above, _)| {
            !self.tasks[above as usize].later.is_empty() || self.is_cleaning_up(above as usize)
        })
    }

    pub(super) fn note_reason(&mut self, run: RunId, reason: &str) {
        self.memory.note_reason((self.programs, self.world), run, reason);
    }

    pub(super) fn source(&self, run: RunId, node: Index) -> Source {
        self.repertoire.source(self.memory.run(run), node)
    }
}

/// The columns that have changed, with their positions, if they are all of numbers.
fn numbers_in(columns: &[NodeColumn]) -> Option<Vec<(usize, &[f64])>> {
    let changed = columns.iter().enumerate().filter(|(_, column)| !matches!(column, NodeColumn::Unchanged));
    changed
        .map(
            |(at, column)| {
                if let NodeColumn::Numbers(numbers) = column { Some((at, &numbers[..])) } else { None }
            },
        )
        .collect()
}

#[inline]
fn is_next<Item>(items: &mut Peekable<IntoIter<(usize, Item)>>, row: usize) -> bool {
    items.peek().is_some_and(|(own, _)| *own == row)
}

impl Memory {
    pub(crate) fn note_reason(&mut self, (programs, world): (&[Program], &World), run: RunId, reason: &str) {
        let root: RunId = self.lineage(run).last().unwrap_or(run);
        if let Some(slot) = programs[self.run(root).program as usize].reason {
            _ = self.set((programs, world), root, slot, Some(Value::text(reason)));
        }
    }
}

impl Repertoire {
    pub(crate) fn source(&self, run: &Run, node: Index) -> Source {
        let program: &Program = &self.programs[run.program as usize];
        let label: &Label = &program.labels[node as usize];
        Source {
            tree: self.trees[program.tree].name.short.clone(),
            node: label.title().to_owned(),
            file: label.file.to_string(),
            line: label.line,
        }
    }
}
