//! Halts nodes, and runs the cleanup that some of them need.

use storm_world::{Cue, ValueType, seconds_in};

use super::participants::Dispatch;
use super::{Signal, Step, Walk, keeps_position};
use crate::VisitKind;
use crate::limits::STOPPING_TICKS;
use crate::memory::asked;
use crate::program::Status::{Halted, Running, Stopping};
use crate::program::{Index, Op, ROOT};

/// The mark's count in a plugin's node that has been sent its halt.
const HALT_SENT: usize = 1;

impl Walk<'_, '_> {
    /// A run's first step in a tick. Nodes that are still stopping from earlier ticks go first.
    #[inline]
    pub(super) fn begin(&mut self, signal: Signal) -> Step {
        if signal == Signal::Tick && self.scheduler.memory.run(self.run).stopping_ticks == 0 {
            return Step::Enter(ROOT);
        }
        let all = 0..self.program.nodes.len() as Index;
        let mut stops: Vec<Index> = all.filter(|node| self.mark(*node).is(Stopping)).collect();
        if self.scheduler.memory.run(self.run).stopping_ticks > STOPPING_TICKS {
            std::mem::take(&mut stops).into_iter().for_each(|node| self.abandon(node));
            self.scheduler.memory.runs[self.run as usize].stopping_ticks = 0;
        }
        match signal {
            Signal::Halt => self.halt(ROOT, &mut stops),
            Signal::Pause => self.pause(ROOT, &mut stops),
            Signal::Tick | Signal::WindDown => {}
        }
        self.after_stops(stops, if signal == Signal::Tick { Step::Enter(ROOT) } else { Step::Done })
    }

    /// Halts whichever of the nodes are running, and then continues with `next`.
    #[inline]
    pub(super) fn halt_then(&mut self, nodes: impl IntoIterator<Item = Index>, next: Step) -> Step {
        let mut nodes = nodes.into_iter();
        match nodes.find(|node| self.mark(*node).is(Running)) {
            Some(first) => self.halt_all(std::iter::once(first).chain(nodes), next),
            None => next,
        }
    }

    #[inline(never)]
    fn halt_all(&mut self, nodes: impl Iterator<Item = Index>, next: Step) -> Step {
        let mut stops = Vec::new();
        nodes.for_each(|node| self.halt(node, &mut stops));
        if stops.is_empty() { next } else { self.after_stops(stops, next) }
    }

    fn after_stops(&mut self, stops: Vec<Index>, next: Step) -> Step {
        self.task().deferred.extend([next].into_iter().chain(stops.into_iter().rev().map(Step::Stop)));
        Step::Next
    }

    fn cleans_up(&self, op: &Op) -> bool {
        matches!(op, Op::TryCatch { on_halt } if self.read(on_halt, &ValueType::FLAG).is_ok_and(|flag| flag.is_true()))
    }

    /// Halts a node and its descendants. Adds those that need cleanup to `stops`, the deepest first.
    fn halt(&mut self, index: Index, stops: &mut Vec<Index>) {
        let node = self.node(index);
        if !self.mark(index).is(Running) {
            return;
        }
        let catches = self.cleans_up(&node.op);
        // A catch that is already running is left to finish.
        let halted = &node.children[..node.children.len() - usize::from(catches)];
        halted.iter().for_each(|child| self.halt(*child, stops));
        let is_leaf = node.children.is_empty() && !matches!(node.op, Op::ForEach { .. });
        if is_leaf && self.mark(index).count() == asked::WAITING {
            self.withdraw_request(index);
        }
        let has_work = catches || matches!(node.op, Op::Plugin { .. } | Op::ForEach { .. });
        stops.extend(has_work.then_some(index));
        self.reset(index);
        self.mark(index).set_status(if has_work { Stopping } else { Halted });
        if !keeps_position(&node.op, Halted) {
            self.mark(index).set_count(0);
        }
        self.trace(index, VisitKind::Halted);
        if let Some(Err(error)) = node.hooks.as_ref().map(|hooks| self.run_script(&hooks.on_halted)) {
            self.report_error(index, error);
        }
    }

    fn withdraw_request(&mut self, node: Index) {
        if self.scheduler.memory.awaits.contains_key(&(self.run, node)) {
            self.scheduler.memory.release(self.run, node..node + 1, &mut self.scheduler.output.abandoned);
        } else {
            self.scheduler.output.requests.retain(|request| (request.run, request.node) != (self.run, node));
        }
    }

    /// Halts the running leaves but not their ancestors, so that the tree can resume from the same position.
    fn pause(&mut self, index: Index, stops: &mut Vec<Index>) {
        let node = self.node(index);
        let has_result = matches!(node.op, Op::Verb { .. }) && self.mark(index).count() != asked::WAITING;
        if self.cleans_up(&node.op) || (node.children.is_empty() && !has_result) {
            self.halt(index, stops);
        } else if self.mark(index).is(Running) {
            node.children.iter().for_each(|child| self.pause(*child, stops));
        }
    }

    pub(super) fn stop(&mut self, index: Index) -> Step {
        let node = self.node(index);
        match (&node.op, node.children.last()) {
            _ if !self.mark(index).is(Stopping) => Step::Next,
            (Op::Plugin { .. }, _) => {
                let is_halt_sent = self.mark(index).count() == HALT_SENT;
                self.mark(index).set_count(HALT_SENT);
                Step::Call(index, if is_halt_sent { Cue::Stopping } else { Cue::Halt })
            }
            (Op::ForEach { .. }, _) => self.dispatch(index, Dispatch::Halt),
            (Op::TryCatch { .. }, Some(catch)) => Step::Enter(*catch),
            _ => self.stopped(index),
        }
    }

    pub(super) fn still_stopping(&mut self, node: Index, is_stopping: bool) -> Step {
        if !is_stopping {
            return self.stopped(node);
        }
        self.task().stopping_nodes += 1;
        Step::Next
    }

    pub(super) fn stopped(&mut self, node: Index) -> Step {
        self.mark(node).set_status(Halted);
        self.mark(node).set_count(0);
        Step::Next
    }

    /// Cuts short a cleanup that has passed the time limit.
    fn abandon(&mut self, node: Index) {
        let nodes = node..self.program.end_of(node);
        let limit = seconds_in(STOPPING_TICKS.into());
        self.report_error(node, format!("it had not stopped after {limit} s, and was cut short"));
        self.scheduler.memory.release(self.run, nodes.clone(), &mut self.scheduler.output.abandoned);
        for node in nodes {
            if self.mark(node).is(Running) || self.mark(node).is(Stopping) {
                self.stopped(node);
            }
        }
    }
}
