//! The fast path through plain sequences and fallbacks, which make up most of most trees.
//!
//! It takes only the steps that need nothing but marks. Scripts, halts and skips are left to `Walk`.

use super::Step;
use crate::memory::Mark;
use crate::program::Status::{self, Failure, Running, Stopping, Success};
use crate::program::{Index, Node, Op, ROOT, SeriesKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Other,
    Series,
    Reactive,
}

/// What the fast path needs to know about a node.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    parent: Index,
    /// The next sibling, or `ROOT` if there is none.
    next: Index,
    position: u16,
    flow: Flow,
    /// The parent's flow. It is `Other` if this node is the root, has hooks, or keeps its position after a
    /// failure.
    parent_flow: Flow,
    /// The result that ends the parent.
    ends_on: Status,
}

fn flow(node: &Node) -> (Flow, Status) {
    match node.op {
        Op::Series { ends_on, kind: SeriesKind::Plain } => (Flow::Series, ends_on),
        Op::Reactive { ends_on } => (Flow::Reactive, ends_on),
        _ => (Flow::Other, Failure),
    }
}

pub(crate) fn links(nodes: &[Node]) -> Vec<Link> {
    let link = |(index, node): (usize, &Node)| {
        let parent = &nodes[node.parent as usize];
        let is_bare = node.hooks.is_none();
        let (parent_flow, ends_on) = flow(parent);
        let is_plain = is_bare && index != ROOT as usize && !super::keeps_position(&node.op, Failure);
        Link {
            parent: node.parent,
            next: parent.children.get(usize::from(node.position) + 1).copied().unwrap_or(ROOT),
            position: node.position,
            flow: if is_bare { flow(node).0 } else { Flow::Other },
            parent_flow: if is_plain { parent_flow } else { Flow::Other },
            ends_on,
        }
    };
    nodes.iter().enumerate().map(link).collect()
}

/// Takes as many steps as the fast path can, and returns the first that it cannot.
#[inline(always)]
pub(super) fn glide(links: &[Link], marks: &mut [Mark], wake: &mut u64, step: Step) -> Step {
    let (mut index, status) = match step {
        Step::Enter(index) => return descend(links, marks, index),
        Step::Leave(index, status @ (Running | Success | Failure)) => (index, status),
        _ => return step,
    };
    loop {
        let link = links[index as usize];
        let mark = marks[index as usize];
        let is_last = status == Running || status == link.ends_on;
        // While one child of a reactive node runs, no other does.
        let may_halt = link.parent_flow == Flow::Reactive && is_last && !mark.is(Running);
        if link.parent_flow == Flow::Other
            || mark.is(Stopping)
            || (may_halt && is_running(links, marks, link.next))
        {
            return Step::Leave(index, status);
        }
        marks[index as usize].set_status(status);
        if status != Running {
            marks[index as usize].set_count(0);
        } else if link.parent_flow == Flow::Reactive && link.position > 0 {
            *wake = 0;
        }
        if !is_last && link.next != ROOT {
            if link.parent_flow == Flow::Series {
                marks[link.parent as usize].set_count(usize::from(link.position) + 1);
            }
            return descend(links, marks, link.next);
        }
        index = link.parent;
    }
}

#[inline(always)]
fn descend(links: &[Link], marks: &[Mark], mut index: Index) -> Step {
    loop {
        let link = links[index as usize];
        let mark = marks[index as usize];
        if link.flow == Flow::Other || mark.is(Stopping) {
            return Step::Enter(index);
        }
        index += 1;
        if link.flow == Flow::Series {
            (0..mark.count()).for_each(|_| index = links[index as usize].next);
        }
    }
}

/// Whether this node or a later sibling is running.
#[inline(always)]
fn is_running(links: &[Link], marks: &[Mark], mut index: Index) -> bool {
    while index != ROOT && !marks[index as usize].is(Running) {
        index = links[index as usize].next;
    }
    index != ROOT
}
