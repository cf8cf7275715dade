//! Solves a group of joined components, once for direct current and once for alternating current.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use mesh::{Network, Number};
use num_complex::Complex64;
use storm_sdk::prelude::*;

use crate::element::{Branch, CLOSED, EARTH, Element, Flow, Signal};
use crate::terminal::{Energise, Owned};

/// Every node leaks a little to earth, in A/V, so that one which is cut off still has a voltage.
const LEAK: f64 = 1e-12;
/// The conductance of a short circuit, in A/V.
const SHORT: f64 = 100.0;

/// The fields of a terminal that shape the circuit.
#[derive(Default, Interface)]
#[storm(id = "terminal@1")]
struct Tap {
    pole: i32,
    broken: bool,
    #[storm(unit = "ohm")]
    contact_resistance: f64,
    shorted_to: Id,
    #[storm(unit = "ohm")]
    earth_leak: f64,
}

#[derive(Default, Interface)]
#[storm(id = "contact@1")]
struct Link {
    terminals: Vec<Id>,
}

/// A node, or with `None` the earth.
type Node = Option<usize>;

#[derive(Default)]
struct Netlist {
    /// A member's poles are keyed by the member, and a faulty terminal by itself.
    nodes: BTreeMap<(Id, i32), usize>,
    branches: Vec<([Node; 2], Branch)>,
}

impl Netlist {
    fn node(&mut self, object: Id, pole: i32) -> Node {
        let next = self.nodes.len();
        (pole > EARTH).then(|| *self.nodes.entry((object, pole)).or_insert(next))
    }

    fn join(&mut self, ends: [Node; 2], conductance: f64) {
        self.branches.push((ends, Branch::resistive([0; 2], conductance)));
    }

    /// Each node's potential. `norton` gives a branch's admittance and its EMF.
    fn solve<Value: Number + PartialEq>(&self, norton: impl Fn(&Branch) -> (Value, Value)) -> Vec<Value> {
        let (zero, count) = (Value::default(), self.nodes.len());
        let mut potentials = vec![zero; count];
        if self.branches.iter().all(|(_, branch)| norton(branch).1 == zero) {
            return potentials;
        }
        let mut network = Network::new(vec![LEAK.into(); count]);
        let mut inflows = vec![zero; count];
        for ([start, end], branch) in self.branches.iter().filter(|([start, end], _)| start != end) {
            let (admittance, emf) = norton(branch);
            for (near, far, sign) in [(start, end, 1.0), (end, start, -1.0)] {
                let Some(near) = near.filter(|_| admittance != zero) else { continue };
                inflows[near] = inflows[near] + admittance * emf * sign.into();
                match far {
                    Some(far) => network.link(near, *far, admittance),
                    None => network.grounded[near] = network.grounded[near] + admittance,
                }
            }
        }
        network.factor(0..count).solve(inflows, &mut potentials);
        potentials
    }
}

/// Solves everything that is joined together. It sleeps until something changes.
#[derive(Relation)]
#[storm(phrase = "a circuit links {members}", sends(Flow, Energise))]
pub(crate) struct Circuit {
    #[storm(members, watch)]
    members: Vec<Role<Element>>,
    #[storm(links, watch)]
    links: Vec<Role<Link>>,
    #[storm(parts_of = "members", watch)]
    terminals: Vec<Role<Tap>>,
    #[storm(of = "terminals")]
    owners: Vec<View<Owned>>,
}

impl Circuit {
    /// The members' branches come first, in order. The map has the node of each terminal.
    fn netlist(&self) -> (Netlist, BTreeMap<Id, Node>) {
        let mut netlist = Netlist::default();
        for member in &self.members {
            for branch in member.branches() {
                let ends = branch.poles.map(|pole| netlist.node(member.id, pole));
                netlist.branches.push((ends, branch));
            }
        }
        let mut nodes = BTreeMap::new();
        for (terminal, owned) in self.terminals.iter().zip(&self.owners) {
            let inner = netlist.node(owned.owner, terminal.pole);
            let is_faulty = terminal.broken || terminal.contact_resistance > 0.0;
            let outer = if is_faulty { netlist.node(terminal.id, i32::MAX) } else { inner };
            if is_faulty && !terminal.broken {
                netlist.join([inner, outer], terminal.contact_resistance.recip().min(CLOSED));
            }
            if terminal.earth_leak > 0.0 {
                netlist.join([outer, None], terminal.earth_leak.recip().min(SHORT));
            }
            nodes.insert(terminal.id, outer);
        }
        let contacts = self
            .links
            .iter()
            .filter_map(|link| Some(([*link.terminals.first()?, *link.terminals.last()?], CLOSED)));
        let shorts = self.terminals.iter().map(|terminal| ([terminal.id, terminal.shorted_to], SHORT));
        for ([one, other], conductance) in contacts.chain(shorts) {
            if let Some((one, other)) = nodes.get(&one).zip(nodes.get(&other)) {
                netlist.join([*one, *other], conductance);
            }
        }
        (netlist, nodes)
    }
}

impl Behavior for Circuit {
    fn declare(kind: &mut Declaration) {
        kind.spans("contact");
    }

    fn step(&mut self, cx: &mut Context) {
        let (netlist, nodes) = self.netlist();
        let pulsation = TAU * self.members.iter().map(|member| member.emf_frequency).fold(0.0, f64::max);
        let dc = netlist.solve(|branch| (branch.conductance, branch.emf.dc));
        let ac = netlist.solve(|branch| {
            (branch.admittance + Complex64::I * pulsation * branch.capacitance, branch.emf.ac)
        });
        let potential =
            |node: Node| node.map(|node| Signal { dc: dc[node], ac: ac[node] }).unwrap_or_default();

        let mut drops = netlist.branches.iter().map(|(ends, _)| {
            let [start, end] = ends.map(potential);
            Vector::from(Signal { dc: start.dc - end.dc, ac: start.ac - end.ac })
        });
        for member in &self.members {
            cx.send(member.id, Flow { drops: drops.by_ref().take(member.branches().count()).collect() });
        }
        for (terminal, node) in nodes {
            cx.send(terminal, Energise { voltage: potential(node).rms() });
        }
    }
}
