//! Advances a linear hydraulic circuit by backward Euler, which is stable however stiff it is.

use mesh::Network;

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

impl Circuit {
    pub(crate) fn pressures(&self) -> impl Iterator<Item = f64> {
        self.nodes.iter().map(|node| node.pressure)
    }

    pub(crate) fn set_pressures(&mut self, pressures: &[f64]) {
        self.nodes.iter_mut().zip(pressures).for_each(|(node, pressure)| node.pressure = *pressure);
    }

    /// A hash of everything in the circuit, as a whole number that a field can hold.
    pub(crate) fn fingerprint(&self) -> f64 {
        let end = |end: Option<usize>| end.map_or(-1.0, |node| node as f64);
        let nodes =
            self.nodes.iter().flat_map(|node| [node.capacitance, node.pressure, node.regulators.into()]);
        let passages = self
            .passages
            .iter()
            .flat_map(|passage| [end(passage.from), end(passage.to), passage.conductance, passage.lift]);
        // The standard hasher is too slow for a large network's every step.
        let mix = |hash: u64, number: f64| {
            let product = (hash ^ (number + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ (product >> 32)
        };
        (nodes.chain(passages).fold(0, mix) >> 11) as f64
    }

    /// Each node's pressure after `seconds`, and each passage's mean flow during them.
    pub(crate) fn advance(&self, seconds: f64) -> (Vec<f64>, Vec<f64>) {
        let storage: Vec<f64> =
            self.nodes.iter().map(|node| node.capacitance * f64::from(SUBSTEPS) / seconds).collect();
        let mut network = Network::new(storage.clone());
        let mut supply = vec![0.0; self.nodes.len()];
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
                    network.link(near, far, passage.conductance);
                } else {
                    network.grounded[near] += passage.conductance;
                    supply[near] += passage.conductance * far.map_or(0.0, |far| self.nodes[far].pressure);
                }
            }
        }
        let factored = network.factor((0..self.nodes.len()).filter(|node| free(Some(*node)).is_some()));

        let mut pressures: Vec<f64> = self.nodes.iter().map(|node| node.pressure).collect();
        let mut means: Vec<f64> = vec![0.0; pressures.len()];
        for _ in 0..SUBSTEPS {
            let inflows =
                (0..pressures.len()).map(|node| supply[node] + storage[node] * pressures[node]).collect();
            factored.solve(inflows, &mut pressures);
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
