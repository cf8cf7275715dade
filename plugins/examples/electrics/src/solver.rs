//! Nodal analysis, on plain numbers.

/// The current from `plus` to `minus` is `conductance` times their voltage less `source`.
pub(crate) struct Edge {
    pub plus: usize,
    pub minus: usize,
    pub conductance: f64,
    pub source: f64,
}

/// For each of `count` items, the lowest item that the pairs join it to.
pub(crate) fn leaders(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut leaders: Vec<usize> = (0..count).collect();
    for (one, other) in pairs {
        let (low, high): (usize, usize) =
            (leaders[one].min(leaders[other]), leaders[one].max(leaders[other]));
        leaders.iter_mut().filter(|leader| **leader == high).for_each(|leader| *leader = low);
    }
    leaders
}

/// Each node's potential over its ground. Every island needs its own ground, or it has no solution.
pub(crate) fn potentials(edges: &[Edge], grounds: &[usize]) -> Vec<f64> {
    // Each row says that the currents out of one node sum to zero. Its last cell is the right-hand side.
    let count: usize = grounds.len();
    let mut rows: Vec<Vec<f64>> = vec![vec![0.0; count + 1]; count];
    for edge in edges.iter().filter(|edge| edge.plus != edge.minus) {
        for (node, other, source) in
            [(edge.plus, edge.minus, edge.source), (edge.minus, edge.plus, -edge.source)]
        {
            rows[node][node] += edge.conductance;
            rows[node][other] -= edge.conductance;
            rows[node][count] += edge.conductance * source;
        }
    }
    // The matrix is diagonally dominant, so elimination needs no search for pivots.
    let unknowns: Vec<usize> = (0..count).filter(|node| grounds[*node] != *node).collect();
    for (done, &pivot) in unknowns.iter().enumerate() {
        let above: Vec<f64> = rows[pivot].clone();
        for &node in &unknowns[done + 1..] {
            let factor: f64 = rows[node][pivot] / above[pivot];
            if factor != 0.0 {
                rows[node].iter_mut().zip(&above).for_each(|(cell, above)| *cell -= factor * above);
            }
        }
    }
    let mut potentials: Vec<f64> = vec![0.0; count];
    for &node in unknowns.iter().rev() {
        let known: f64 = rows[node].iter().zip(&potentials).map(|(cell, potential)| cell * potential).sum();
        potentials[node] = (rows[node][count] - known) / rows[node][node];
    }
    potentials
}
