use std::collections::BTreeMap;

use storm_sdk::prelude::*;

use crate::branch::{Branch, Flow, SetPotential, Terminal};
use crate::solver::{Edge, leaders, potentials};
use crate::wiring::Link;

/// In V and A. Less is rounding error, which would keep a battery awake and a pump running.
const RESOLUTION: f64 = 1e-6;

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
struct Owned {
    owner: Id,
}

/// Solves everything that is connected together. It sets no timer, so it sleeps until something changes.
#[derive(Relation)]
#[storm(phrase = "a circuit links {members}", sends(Flow, SetPotential))]
pub(crate) struct Circuit {
    #[storm(members, watch)]
    members: Vec<Role<Branch>>,
    #[storm(links, watch)]
    links: Vec<Role<Link>>,
    #[storm(parts_of = "members", watch)]
    terminals: Vec<Role<Terminal>>,
    #[storm(of = "terminals")]
    owners: Vec<View<Owned>>,
}

impl Circuit {
    /// Which side each terminal is on. Member `n` has the plus side `2n` and the minus side `2n + 1`.
    fn sides(&self) -> BTreeMap<Id, usize> {
        let members: BTreeMap<Id, usize> = self.members.iter().map(|member| member.id).zip(0..).collect();
        let side = |(terminal, owned): (&Role<Terminal>, &View<Owned>)| {
            Some((terminal.id, 2 * members.get(&owned.owner)? + usize::from(terminal.negative)))
        };
        self.terminals.iter().zip(&self.owners).filter_map(side).collect()
    }
}

impl Behavior for Circuit {
    fn declare(kind: &mut Declaration) {
        kind.spans("connected");
    }

    fn step(&mut self, cx: &mut Context) {
        let sides: BTreeMap<Id, usize> = self.sides();
        let joined = |link: &Role<Link>| {
            Some((*sides.get(link.terminals.first()?)?, *sides.get(link.terminals.last()?)?))
        };
        let nodes: Vec<usize> = leaders(2 * self.members.len(), self.links.iter().filter_map(joined));
        let edge = |(member, ends): (&Role<Branch>, &[usize])| Edge {
            plus: ends[0],
            minus: ends[1],
            conductance: member.conductance,
            source: member.source,
        };
        let edges: Vec<Edge> = self.members.iter().zip(nodes.chunks(2)).map(edge).collect();
        // An open branch can split the circuit into islands, which have no voltage between them.
        let closed = edges.iter().filter(|edge| edge.conductance > 0.0).map(|edge| (edge.plus, edge.minus));
        let grounds: Vec<usize> = leaders(nodes.len(), closed);
        let potentials: Vec<f64> = potentials(&edges, &grounds);

        for (member, edge) in self.members.iter().zip(&edges) {
            let is_one_island: bool = grounds[edge.plus] == grounds[edge.minus];
            let voltage: f64 =
                if is_one_island { potentials[edge.plus] - potentials[edge.minus] } else { 0.0 };
            let current: f64 = edge.conductance * (voltage - edge.source);
            cx.send(member.id, Flow { voltage: tidy(voltage), current: tidy(current) });
        }
        let mut references: BTreeMap<usize, (Id, f64)> = BTreeMap::new();
        for (terminal, side) in sides {
            let node: usize = nodes[side];
            let (reference, zero): (Id, f64) =
                *references.entry(grounds[node]).or_insert((terminal, potentials[node]));
            cx.send(terminal, SetPotential { potential: tidy(potentials[node] - zero), reference });
        }
    }
}

fn tidy(value: f64) -> f64 {
    if value.abs() < RESOLUTION { 0.0 } else { value }
}
