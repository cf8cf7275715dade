//! A bare native interpreter over one shared tree: no sandbox, no blackboard, and nothing to save.

use std::ops::Range;

use crate::workload::{AGENTS, BRANCHES, Counts, Crowd, SPEED};

const NODES_AT_MOST: usize = 24;

enum Node {
    /// `true` ends on a success.
    Reactive(bool, Vec<usize>),
    Sequence(Range<usize>),
    Above(usize, f64),
    Act(u32),
}

#[derive(Clone, Default)]
struct Villager {
    senses: [f64; 5],
    /// For each node that is running, one more than its child's position, or its ticks so far.
    progress: [u8; NODES_AT_MOST],
}

pub(crate) struct Floor {
    /// The root is last.
    nodes: Vec<Node>,
    agents: Vec<Villager>,
    counts: Counts,
}

impl Floor {
    pub(crate) fn new() -> Self {
        let mut nodes = Vec::new();
        let mut branches: Vec<usize> = Vec::new();
        for branch in &BRANCHES {
            let acts = nodes.len()..nodes.len() + branch.acts.len();
            nodes.extend(branch.acts.iter().map(|ticks| Node::Act(*ticks)));
            nodes.extend(branch.guards.iter().map(|(sense, limit)| Node::Above(*sense, *limit)));
            nodes.push(Node::Sequence(acts.clone()));
            nodes.push(Node::Reactive(false, (acts.end..nodes.len()).collect()));
            branches.push(nodes.len() - 1);
        }
        nodes.push(Node::Reactive(true, branches));
        Self { nodes, agents: vec![Villager::default(); AGENTS], counts: Counts::default() }
    }
}

fn halt(nodes: &[Node], node: usize, villager: &mut Villager, counts: &mut Counts) {
    match (&nodes[node], usize::from(std::mem::take(&mut villager.progress[node]))) {
        (_, 0) | (Node::Above(..), _) => {}
        (Node::Reactive(_, children), running) => halt(nodes, children[running - 1], villager, counts),
        (Node::Sequence(children), running) => halt(nodes, children.start + running - 1, villager, counts),
        (Node::Act(_), _) => counts.halts += 1,
    }
}

/// None is running.
fn tick(nodes: &[Node], node: usize, villager: &mut Villager, counts: &mut Counts) -> Option<bool> {
    let before: usize = villager.progress[node].into();
    let (progress, result) = match &nodes[node] {
        Node::Above(sense, limit) => {
            counts.tests += 1;
            (0, Some(villager.senses[*sense] > *limit))
        }
        Node::Act(ticks) => {
            (counts.starts, counts.acts) = (counts.starts + u64::from(before == 0), counts.acts + 1);
            (before + 1, (before + 1 == *ticks as usize).then_some(villager.senses[SPEED] > 0.0))
        }
        Node::Sequence(children) => {
            let mut results = (before.max(1)..=children.len())
                .map(|next| (next, tick(nodes, children.start + next - 1, villager, counts)));
            results.find(|(_, result)| *result != Some(true)).unwrap_or((0, Some(true)))
        }
        Node::Reactive(ends_on, children) => {
            let mut results =
                (1..).zip(children).map(|(next, child)| (next, tick(nodes, *child, villager, counts)));
            let (last, result) = results
                .find(|(_, result)| *result != Some(!ends_on))
                .unwrap_or((children.len(), Some(!ends_on)));
            if before > last {
                halt(nodes, children[before - 1], villager, counts);
            }
            (last, result)
        }
    };
    villager.progress[node] = if result.is_none() { progress as u8 } else { 0 };
    result
}

impl Crowd for Floor {
    fn sense(&mut self, agent: usize, senses: [f64; 5]) {
        self.agents[agent].senses = senses;
    }

    fn tick(&mut self) {
        self.agents
            .iter_mut()
            .for_each(|villager| _ = tick(&self.nodes, self.nodes.len() - 1, villager, &mut self.counts));
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}
