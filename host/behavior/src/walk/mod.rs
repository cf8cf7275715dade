//! Takes one run through its nodes, until it must wait for a plugin or for its participants, or its tick is
//! over.
//!
//! There is no call stack to keep: each node knows its parent, and its mark records its progress.

mod calls;
mod controls;
mod decorators;
mod glide;
mod halting;
mod leaves;
mod participants;
mod relay;
mod rounds;
mod values;

use storm_world::{Cue, ObjectId};

use crate::memory::{Mark, RunId};
use crate::program::{Hooks, Index, Label, Node, Op, Program, ROOT, Status};
use crate::{Contact, Happening, Source, Visit};
pub(crate) use glide::{Link, links};
pub(crate) use relay::{Relay, relays};
pub(crate) use rounds::{Ask, Order, Output, Phase};

/// The message for an error that a node met while running.
type Trouble = String;

/// What a walk does next.
#[derive(Clone, Copy)]
enum Step {
    Enter(Index),
    /// The node has returned this status.
    Leave(Index, Status),
    /// The node must not start yet. Its parent treats it as running.
    Hold(Index),
    Call(Index, Cue),
    /// The node has been halted, and needs cleanup.
    Stop(Index),
    /// All the participants of a `ForEach` have been ticked.
    Join(Index),
    /// Continue with the latest deferred step.
    Next,
    /// Wait for a plugin's answer or for participants. The scheduler then resumes the walk.
    Wait,
    Done,
}

/// A run's temporary state within one tick.
struct Task {
    run: RunId,
    /// The steps that are deferred until some nodes have stopped, as a stack.
    later: Vec<Step>,
    wake: u64,
    /// How many of the run's nodes will still be stopping after this tick.
    lingering: u16,
    calls: u32,
    /// The task that waits for this one, with its `ForEach` node.
    parent: Option<(u32, Index)>,
    /// How many participants this task is waiting for.
    open: u32,
}

/// A cursor that takes one run through its program.
struct Walk<'a, 'b> {
    phase: &'b mut Phase<'a>,
    program: &'a Program,
    task: usize,
    run: RunId,
    agent: Option<ObjectId>,
    /// Where the run's slices of the shared arrays start.
    marks: usize,
    words: usize,
    values: usize,
    is_traced: bool,
}

impl<'a> Walk<'a, '_> {
    #[inline]
    fn node(&self, node: Index) -> &'a Node {
        &self.program.nodes[node as usize]
    }

    fn label(&self, node: Index) -> &'a Label {
        &self.program.labels[node as usize]
    }

    #[inline]
    fn mark(&mut self, node: Index) -> &mut Mark {
        &mut self.phase.memory.marks[self.marks + node as usize]
    }

    #[inline]
    fn word(&mut self, node: Index) -> &mut f64 {
        let register: usize = self.node(node).word as usize;
        &mut self.phase.memory.words[self.words + register]
    }

    #[inline]
    fn task(&mut self) -> &mut Task {
        &mut self.phase.tasks[self.task]
    }

    /// Makes sure that the run wakes by `tick`.
    #[inline]
    fn wake_at(&mut self, tick: u64) {
        self.task().wake = self.task().wake.min(tick);
    }

    /// Returns `Running` from a node that has work to do in the next tick.
    #[inline]
    fn busy(&mut self, node: Index) -> Step {
        self.task().wake = 0;
        Step::Leave(node, Status::Running)
    }

    fn go(&mut self, mut step: Step) {
        loop {
            if !self.is_traced {
                let (marks, wake): (&mut [Mark], &mut u64) =
                    (&mut self.phase.memory.marks[self.marks..], &mut self.phase.tasks[self.task].wake);
                step = glide::glide(&self.program.links, marks, wake, step);
            }
            step = match step {
                Step::Enter(node) => self.enter(node).unwrap_or_else(|error| self.give_up(node, error)),
                Step::Leave(node, status) => self.leave(node, status),
                Step::Hold(node) => {
                    self.task().wake = 0;
                    self.tell_parent(node, Status::Running, false)
                }
                Step::Call(node, cue) => {
                    self.call(node, cue).unwrap_or_else(|error| self.give_up(node, error))
                }
                Step::Stop(node) => self.stop(node),
                Step::Join(node) => self.join(node).unwrap_or_else(|error| self.give_up(node, error)),
                Step::Next => self.task().later.pop().unwrap_or(Step::Done),
                Step::Wait => return,
                Step::Done => return self.phase.finish(self.task),
            }
        }
    }

    #[inline]
    fn enter(&mut self, index: Index) -> Result<Step, Trouble> {
        let (node, mark): (&Node, Mark) = (self.node(index), *self.mark(index));
        let is_start: bool = !mark.is(Status::Running);
        if mark.is(Status::Stopping) || (is_start && self.must_hold(&node.op)) {
            return Ok(Step::Hold(index));
        }
        if let Some(hooks) = &node.hooks
            && let Some(step) = self.before(index, hooks, is_start)?
        {
            return Ok(step);
        }
        self.trace(index, if is_start { Contact::Started } else { Contact::Ticked });
        match &node.op {
            Op::Reactive { .. } => Ok(Step::Enter(index + 1)),
            Op::Series { .. } => Ok(Step::Enter(node.children[mark.count()])),
            Op::Plugin { .. } => self.enter_plugin(index, mark),
            _ if node.children.is_empty() => self.enter_leaf(index, is_start),
            _ => self.enter_control(index, is_start),
        }
    }

    /// While a node is still stopping, no action starts except as part of its cleanup.
    #[inline]
    fn must_hold(&mut self, op: &Op) -> bool {
        self.task().lingering > 0
            && self.task().later.is_empty()
            && matches!(
                op,
                Op::Verb { .. } | Op::Plugin { is_action: true, .. } | Op::ForEach { .. } | Op::Mock(_)
            )
    }

    fn before(&mut self, node: Index, hooks: &Hooks, is_start: bool) -> Result<Option<Step>, Trouble> {
        for (test, result) in hooks.shortcuts.iter().filter(|_| is_start) {
            if self.holds(test)? {
                return Ok(Some(Step::Leave(node, *result)));
            }
        }
        let Some(test) = &hooks.lasts_while else { return Ok(None) };
        self.task().wake = 0;
        Ok((!self.holds(test)?).then(|| self.halting([node], Step::Leave(node, Status::Skipped))))
    }

    #[inline]
    fn leave(&mut self, index: Index, mut status: Status) -> Step {
        let (node, before): (&Node, Mark) = (self.node(index), *self.mark(index));
        if let Some(hooks) =
            node.hooks.as_ref().filter(|_| matches!(status, Status::Success | Status::Failure))
        {
            let hook = if status == Status::Success { &hooks.on_success } else { &hooks.on_failure };
            if let Err(error) = self.perform(hook).and_then(|()| self.perform(&hooks.post)) {
                self.complain(index, error);
                status = Status::Failure;
            }
        }
        if !before.is(Status::Stopping) {
            self.mark(index).set_status(status);
            if status != Status::Running && before.count() != 0 && !keeps_place(&node.op, status) {
                self.mark(index).set_count(0);
            }
        }
        self.trace(index, Contact::Gave(status));
        self.tell_parent(index, status, !before.is(Status::Running))
    }

    #[inline]
    fn tell_parent(&mut self, child: Index, status: Status, is_immediate: bool) -> Step {
        if child == ROOT {
            if status != Status::Running {
                self.task().wake = 0;
            }
            return Step::Done;
        }
        let Node { parent, position, .. } = *self.node(child);
        self.hear(parent, usize::from(position), status, is_immediate)
            .unwrap_or_else(|error| self.give_up(parent, error))
    }

    /// Ends a node, after halting those of its children that are still running.
    #[inline]
    fn finish(&mut self, node: Index, status: Status) -> Step {
        self.halting(self.node(node).children.iter().copied(), Step::Leave(node, status))
    }

    #[cold]
    fn give_up(&mut self, node: Index, error: Trouble) -> Step {
        self.complain(node, error);
        if self.mark(node).is(Status::Stopping) {
            return self.stopped(node);
        }
        self.phase.memory.release(self.run, node..node + 1, &mut self.phase.output.abandoned);
        self.finish(node, Status::Failure)
    }

    fn complain(&mut self, node: Index, problem: Trouble) {
        self.phase.note_reason(self.run, &problem);
        if !self.mark(node).is_troubled() {
            self.mark(node).set_troubled();
            let source: Source = self.phase.source(self.run, node);
            self.phase.output.happenings.push(Happening::Trouble { source, agent: self.agent, problem });
        }
    }

    #[inline]
    fn trace(&mut self, node: Index, kind: Contact) {
        if self.is_traced {
            self.record(node, kind);
        }
    }

    #[cold]
    fn record(&mut self, node: Index, kind: Contact) {
        let (visited, label): (&Node, &Label) = (self.node(node), self.label(node));
        self.phase.output.visits.push(Visit {
            agent: self.agent,
            name: label.title().to_owned(),
            place: label.place.clone(),
            is_leaf: visited.children.is_empty() && !matches!(visited.op, Op::ForEach { .. }),
            is_root: node == ROOT && self.program.depth == 0,
            what: kind,
        });
    }
}

fn keeps_place(op: &Op, status: Status) -> bool {
    matches!(op, Op::Series { pace: crate::program::Pace::Remembering, .. })
        && matches!(status, Status::Failure | Status::Halted)
}
