//! Advances a linear hydraulic circuit by backward Euler, which is stable however stiff it is.

use std::collections::BTreeSet;

/// One factorisation serves them all. With 32, a decay that takes a second is 0.05% off after that second.
const SUBSTEPS: u32 = 32;
/// Every node has some give, so that one which is closed off still has a pressure.
const LEAST_CAPACITANCE: f64 = 1e-18;

#[derive(Default)]
pub(crate) struct Circuit {
    pub(crate) nodes: Vec<Node>,
    pub(crate) passages: Vec<Passage>,
}

/// Chambers that are joined with no resistance.
#[derive(Clone, Default)]
pub(crate) struct Node {
    capacitance: f64,
    pressure: f64,
    regulators: u32,
}

/// An end that is `None` is the outside, at no pressure.
pub(crate) struct Passage {
    pub(crate) from: Option<usize>,
    pub(crate) to: Option<usize>,
    pub(crate) conductance: f64,
    pub(crate) lift: f64,
}

impl Node {
    /// Joined chambers share their oil. Regulated ones overrule the rest, and meet half way.
    pub(crate) fn add(&mut self, capacitance: f64, pressure: f64, is_regulated: bool) {
        let capacitance: f64 = capacitance.max(LEAST_CAPACITANCE);
        self.capacitance += capacitance;
        self.regulators += u32::from(is_regulated);
        let share: f64 = match (is_regulated, self.regulators) {
            (true, regulators) => 1.0 / f64::from(regulators),
            (false, 0) => capacitance / self.capacitance,
            (false, _) => 0.0,
        };
        self.pressure =
            if share == 1.0 { pressure } else { self.pressure + share * (pressure - self.pressure) };
    }
}

/// A node, and the conductance to it. Lists of them are sorted by node.
type Edge = (usize, f64);

/// A node as it was when it was eliminated.
struct Pivot {
    node: usize,
    total: f64,
    edges: Vec<Edge>,
}

impl Circuit {
    /// Each node's pressure after `seconds`, and each passage's mean flow during them.
    pub(crate) fn advance(&self, seconds: f64) -> (Vec<f64>, Vec<f64>) {
        let storage: Vec<f64> =
            self.nodes.iter().map(|node| node.capacitance * f64::from(SUBSTEPS) / seconds).collect();
        let (mut grounded, mut supply): (Vec<f64>, Vec<f64>) = (storage.clone(), vec![0.0; self.nodes.len()]);
        let mut edges: Vec<Vec<Edge>> = vec![Vec::new(); self.nodes.len()];
        let free = |end: Option<usize>| end.filter(|node| self.nodes[*node].regulators == 0);
        for passage in
            self.passages.iter().filter(|passage| passage.conductance > 0.0 && passage.from != passage.to)
        {
            for (near, far, lift) in
                [(passage.from, passage.to, -passage.lift), (passage.to, passage.from, passage.lift)]
            {
                let Some(near) = free(near) else { continue };
                supply[near] += passage.conductance * lift;
                if let Some(far) = free(far) {
                    edges[near] = merged(&edges[near], &[(far, passage.conductance)], 1.0, [near; 2]);
                } else {
                    grounded[near] += passage.conductance;
                    supply[near] += passage.conductance * far.map_or(0.0, |far| self.nodes[far].pressure);
                }
            }
        }
        let pivots: Vec<Pivot> =
            eliminate((0..self.nodes.len()).filter(|node| free(Some(*node)).is_some()), edges, grounded);

        let mut pressures: Vec<f64> = self.nodes.iter().map(|node| node.pressure).collect();
        let mut means: Vec<f64> = vec![0.0; pressures.len()];
        for _ in 0..SUBSTEPS {
            let mut inflows: Vec<f64> =
                (0..pressures.len()).map(|node| supply[node] + storage[node] * pressures[node]).collect();
            for pivot in &pivots {
                let passed_on: f64 = inflows[pivot.node] / pivot.total;
                pivot
                    .edges
                    .iter()
                    .for_each(|(other, conductance)| inflows[*other] += conductance * passed_on);
            }
            for pivot in pivots.iter().rev() {
                let drawn: f64 =
                    pivot.edges.iter().map(|(other, conductance)| conductance * pressures[*other]).sum();
                pressures[pivot.node] = (inflows[pivot.node] + drawn) / pivot.total;
            }
            means
                .iter_mut()
                .zip(&pressures)
                .for_each(|(mean, pressure)| *mean += pressure / f64::from(SUBSTEPS));
        }
        let mean = |end: Option<usize>| end.map_or(0.0, |node| means[node]);
        let flows = self
            .passages
            .iter()
            .map(|passage| passage.conductance * (mean(passage.from) - mean(passage.to) + passage.lift));
        (pressures, flows.collect())
    }
}

/// Replaces each node by a mesh between its neighbours, taking those with the fewest first to keep
/// the mesh sparse. It only ever adds positive numbers, so conductances of any spread lose no accuracy.
fn eliminate(
    nodes: impl Iterator<Item = usize>,
    mut edges: Vec<Vec<Edge>>,
    mut grounded: Vec<f64>,
) -> Vec<Pivot> {
    let mut queue: BTreeSet<(usize, usize)> = nodes.map(|node| (edges[node].len(), node)).collect();
    let mut pivots: Vec<Pivot> = Vec::with_capacity(queue.len());
    while let Some((_, node)) = queue.pop_first() {
        let star: Vec<Edge> = std::mem::take(&mut edges[node]);
        let total: f64 = grounded[node] + star.iter().map(|edge| edge.1).sum::<f64>();
        for (other, conductance) in star.iter().copied() {
            queue.remove(&(edges[other].len(), other));
            grounded[other] += conductance * grounded[node] / total;
            edges[other] = merged(&edges[other], &star, conductance / total, [node, other]);
            queue.insert((edges[other].len(), other));
        }
        pivots.push(Pivot { node, total, edges: star });
    }
    pivots
}

/// `own` plus `scale` times `added`, with no edges to the nodes in `without`.
fn merged(own: &[Edge], added: &[Edge], scale: f64, without: [usize; 2]) -> Vec<Edge> {
    let mut sum: Vec<Edge> = Vec::with_capacity(own.len() + added.len());
    let mut own = own.iter().copied().peekable();
    for (node, conductance) in added {
        sum.extend(std::iter::from_fn(|| own.next_if(|edge| edge.0 < *node)));
        sum.push((
            *node,
            conductance * scale + own.next_if(|edge| edge.0 == *node).map_or(0.0, |edge| edge.1),
        ));
    }
    sum.extend(own);
    sum.retain(|edge| !without.contains(&edge.0));
    sum
}
