//! Solves a network of conductances by the star-mesh transform. It only ever adds conductances, so values of
//! any spread lose no accuracy.

use std::collections::BTreeSet;
use std::iter::Sum;
use std::ops::{Add, Div, Mul};

/// A real conductance, or a complex admittance.
pub trait Number:
    Copy + Default + Sum + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self> + From<f64>
{
}

impl<Any> Number for Any where
    Any: Copy + Default + Sum + Add<Output = Any> + Mul<Output = Any> + Div<Output = Any> + From<f64>
{
}

/// A node, and the conductance to it. Lists of them are sorted by node.
type Edge<Value> = (usize, Value);

pub struct Network<Value> {
    edges: Vec<Vec<Edge<Value>>>,
    /// Each node's conductance to the reference. Every island needs some, or it has no solution.
    pub grounded: Vec<Value>,
}

/// A network whose nodes have been eliminated. It can be solved for any inflows.
pub struct Factored<Value>(Vec<Pivot<Value>>);

/// A node as it was when it was eliminated.
struct Pivot<Value> {
    node: usize,
    total: Value,
    edges: Vec<Edge<Value>>,
}

impl<Value: Number> Network<Value> {
    pub fn new(grounded: Vec<Value>) -> Self {
        Self { edges: vec![Vec::new(); grounded.len()], grounded }
    }

    /// Adds one direction of a conductance. The caller adds the other.
    pub fn link(&mut self, near: usize, far: usize, conductance: Value) {
        let edges = &mut self.edges[near];
        match edges.binary_search_by_key(&far, |edge| edge.0) {
            _ if far == near => {}
            Ok(place) => edges[place].1 = conductance + edges[place].1,
            Err(place) => edges.insert(place, (far, conductance)),
        }
    }

    /// Replaces each node by a mesh between its neighbours, taking those with the fewest first to keep
    /// the mesh sparse.
    pub fn factor(self, nodes: impl Iterator<Item = usize>) -> Factored<Value> {
        let Self { mut edges, mut grounded } = self;
        let mut queue: BTreeSet<_> = nodes.map(|node| (edges[node].len(), node)).collect();
        let mut pivots = Vec::with_capacity(queue.len());
        while let Some((_, node)) = queue.pop_first() {
            let star = std::mem::take(&mut edges[node]);
            let total = grounded[node] + star.iter().map(|edge| edge.1).sum();
            for (other, conductance) in star.iter().copied() {
                queue.remove(&(edges[other].len(), other));
                grounded[other] = grounded[other] + conductance * grounded[node] / total;
                edges[other] = merged(&edges[other], &star, conductance / total, [node, other]);
                queue.insert((edges[other].len(), other));
            }
            pivots.push(Pivot { node, total, edges: star });
        }
        Factored(pivots)
    }
}

impl<Value: Number> Factored<Value> {
    /// Sets the potential of each eliminated node.
    pub fn solve(&self, mut inflows: Vec<Value>, potentials: &mut [Value]) {
        for pivot in &self.0 {
            let passed_on = inflows[pivot.node] / pivot.total;
            for (other, conductance) in &pivot.edges {
                inflows[*other] = inflows[*other] + *conductance * passed_on;
            }
        }
        for pivot in self.0.iter().rev() {
            let drawn =
                pivot.edges.iter().map(|(other, conductance)| *conductance * potentials[*other]).sum();
            potentials[pivot.node] = (inflows[pivot.node] + drawn) / pivot.total;
        }
    }
}

/// `own` plus `scale` times `added`, with no edges to the nodes in `without`.
fn merged<Value: Number>(
    own: &[Edge<Value>],
    added: &[Edge<Value>],
    scale: Value,
    without: [usize; 2],
) -> Vec<Edge<Value>> {
    let mut sum = Vec::with_capacity(own.len() + added.len());
    let mut own = own.iter().copied().peekable();
    for (node, conductance) in added {
        sum.extend(std::iter::from_fn(|| own.next_if(|edge| edge.0 < *node)));
        let present = own.next_if(|edge| edge.0 == *node).map_or(Value::default(), |edge| edge.1);
        sum.push((*node, *conductance * scale + present));
    }
    sum.extend(own);
    sum.retain(|edge| !without.contains(&edge.0));
    sum
}
