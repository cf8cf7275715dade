//! One relation over each group of coupled components. It takes longer steps as it settles, and sleeps once nothing
//! changes.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hydraulic, Port, Seep, Settle};

use crate::solver::{Circuit, Node, Passage};

/// Changes below these, in Pa and m3/s, are not worth another step.
const PRESSURE_RESOLUTION: f64 = 1e-4;
const FLOW_RESOLUTION: f64 = 1e-14;
/// A step of several ticks may change a pressure by this share of it, plus this many pascals.
const RELATIVE_STEP: f64 = 1e-4;
const ABSOLUTE_STEP: f64 = 10.0;
const LONGEST_STEP_TICKS: f64 = 30.0;

#[derive(Default, Interface)]
#[storm(id = "coupled@1")]
struct Coupling {
    ports: Vec<Id>,
}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
struct Owned {
    owner: Id,
}

/// Only the gap is watched, since a port's `spilled` changes on every tick of a steady leak.
#[derive(Default, Interface)]
#[storm(id = "standard:port@1")]
struct Opening {
    #[storm(unit = "m3/s/Pa")]
    gap: f64,
}

/// Solves the pressures and flows of everything that is coupled together.
#[derive(Relation)]
#[storm(phrase = "oil links {members}", sends(Settle, Seep))]
pub(crate) struct Network {
    #[storm(members, watch)]
    members: Vec<Role<Hydraulic>>,
    #[storm(links)]
    couplings: Vec<Role<Coupling>>,
    #[storm(parts_of = "members")]
    ports: Vec<Role<Port>>,
    #[storm(of = "ports", watch)]
    openings: Vec<View<Opening>>,
    #[storm(of = "ports")]
    owners: Vec<View<Owned>>,
    /// The flows last sent, in the order of the members' passages.
    #[storm(unit = "L/min")]
    flows: Vec<f64>,
    /// The first member whose lists do not fit together.
    misbuilt: Id,
    /// The fingerprint of the circuit as the last step left it. With another, something has disturbed the circuit.
    expected: f64,
    /// The length of the step that the timer is set for.
    step_ticks: f64,
}

/// Which node of the circuit each chamber and port belongs to. Coupled chambers are one node.
struct Layout {
    /// For each member, the position of its first chamber.
    first: Vec<usize>,
    nodes: Vec<usize>,
    /// For each port, its chamber and its leak. None for a port that opens on no chamber.
    ports: Vec<Option<Outlet>>,
}

#[derive(Clone, Copy)]
struct Outlet {
    chamber: usize,
    /// A coupling leaks as its looser side does, and its two ports share that leak.
    gap: f64,
    sharers: f64,
}

/// Finds an object's position in a list.
struct Positions(Vec<(Id, usize)>);

impl Positions {
    fn of(objects: impl Iterator<Item = Id>) -> Self {
        let mut positions: Vec<_> = objects.zip(0..).collect();
        positions.sort();
        Self(positions)
    }

    fn get(&self, object: Id) -> Option<usize> {
        self.0.binary_search_by_key(&object, |(id, _)| *id).ok().map(|found| self.0[found].1)
    }
}

impl Network {
    fn layout(&self) -> Layout {
        let (mut first, mut count): (Vec<usize>, usize) = (Vec::new(), 0);
        for member in &self.members {
            first.push(count);
            count += member.pressures.len();
        }
        let members = Positions::of(self.members.iter().map(|member| member.id));
        let positions = Positions::of(self.ports.iter().map(|port| port.id));
        let mut owners = self.owners.iter();
        let chamber = |port: &Role<Port>| {
            // Both lists have one order, but a suspended port is only among the owners.
            let owner = owners.find(|owned| owned.id == port.id)?.owner;
            let (member, chamber) = (members.get(owner)?, port.chamber as usize);
            (chamber < self.members[member].pressures.len()).then(|| first[member] + chamber)
        };
        let chambers: Vec<_> = self.ports.iter().map(chamber).collect();
        let outlet = |(port, chamber): (&Role<Port>, &Option<usize>)| {
            let partner = positions.get(port.partner).filter(|partner| chambers[*partner].is_some());
            let (gap, sharers) =
                partner.map_or((port.gap, 1.0), |partner| (port.gap.max(self.ports[partner].gap), 2.0));
            Some(Outlet { chamber: (*chamber)?, gap, sharers })
        };
        let ports = self.ports.iter().zip(&chambers).map(outlet).collect();

        let mut leaders: Vec<usize> = (0..count).collect();
        for coupling in &self.couplings {
            let mut ends = coupling.ports.iter().filter_map(|port| chambers[positions.get(*port)?]);
            if let (Some(one), Some(other)) = (ends.next(), ends.next()) {
                let (one, other): (usize, usize) = (leader(&mut leaders, one), leader(&mut leaders, other));
                leaders[one.max(other)] = one.min(other);
            }
        }
        let (mut nodes, mut node_count): (Vec<usize>, usize) = (Vec::new(), 0);
        for chamber in 0..count {
            let leader: usize = leader(&mut leaders, chamber);
            nodes.push(if leader == chamber { node_count } else { nodes[leader] });
            node_count += usize::from(leader == chamber);
        }
        Layout { first, nodes, ports }
    }

    /// The circuit's passages are the members' own, in order, and then one for each port's leak.
    fn circuit(&self, layout: &Layout) -> Circuit {
        let mut circuit: Circuit = Circuit::default();
        circuit.nodes.resize(layout.nodes.iter().max().map_or(0, |last| last + 1), Node::default());
        for (member, first) in self.members.iter().zip(&layout.first) {
            for (chamber, pressure) in member.pressures.iter().enumerate() {
                let capacitance: f64 = member.capacitances.get(chamber).copied().unwrap_or(0.0);
                circuit.nodes[layout.nodes[first + chamber]].add(
                    capacitance,
                    *pressure,
                    member.regulated.get(chamber) == Some(&true),
                );
            }
            let node = |chamber: Option<&i32>| {
                let chamber: usize =
                    usize::try_from(*chamber?).ok().filter(|chamber| *chamber < member.pressures.len())?;
                Some(layout.nodes[first + chamber])
            };
            circuit.passages.extend(member.conductances.iter().enumerate().map(|(passage, conductance)| {
                Passage {
                    from: node(member.inlets.get(passage)),
                    to: node(member.outlets.get(passage)),
                    conductance: *conductance,
                    lift: member.lifts.get(passage).copied().unwrap_or(0.0),
                }
            }));
        }
        circuit.passages.extend(layout.ports.iter().map(|outlet| Passage {
            from: outlet.map(|outlet| layout.nodes[outlet.chamber]),
            to: None,
            conductance: outlet.map_or(0.0, |outlet| outlet.gap / outlet.sharers),
            lift: 0.0,
        }));
        circuit
    }
}

fn is_sound(member: &Hydraulic) -> bool {
    let (chambers, passages): (usize, usize) = (member.pressures.len(), member.conductances.len());
    member.capacitances.len() == chambers
        && [&member.inlets, &member.outlets]
            .iter()
            .all(|ends| ends.len() == passages && ends.iter().all(|end| *end < chambers as i32))
}

fn leader(leaders: &mut [usize], mut chamber: usize) -> usize {
    while leaders[chamber] != chamber {
        leaders[chamber] = leaders[leaders[chamber]];
        chamber = leaders[chamber];
    }
    chamber
}

fn tidy(value: f64, resolution: f64) -> f64 {
    if value.abs() < resolution { 0.0 } else { value }
}

fn differs(new: &[f64], old: &[f64], resolution: f64) -> bool {
    new.len() != old.len()
        || new
            .iter()
            .zip(old)
            .any(|(new, old)| (new - old).abs() > resolution || (*new == 0.0) != (*old == 0.0))
}

/// The ticks of the next step, given how each pressure has changed in one of `ticks`.
fn next_step(ticks: f64, changes: impl Iterator<Item = (f64, f64)>) -> f64 {
    let share_of_allowed =
        |(old, new): (f64, f64)| (new - old).abs() / (RELATIVE_STEP * new.abs() + ABSOLUTE_STEP);
    let fastest = changes.map(share_of_allowed).fold(0.5, f64::max);
    (ticks / fastest).floor().clamp(1.0, LONGEST_STEP_TICKS)
}

impl Behavior for Network {
    fn declare(kind: &mut Declaration) {
        kind.spans("coupled").wording(
            "misbuilt",
            "{misbuilt} is misbuilt: it needs a capacitance and a pressure for each chamber, and a conductance, \
             an inlet and an outlet for each passage, which name its own chambers",
        );
    }

    fn step(&mut self, cx: &mut Context) {
        // A group forms at the end of a tick whose time its members have already had.
        if cx.is_new() {
            return cx.wake_next_tick();
        }
        let misbuilt: Id =
            self.members.iter().find(|member| !is_sound(member)).map_or(Id::NONE, |member| member.id);
        if std::mem::replace(&mut self.misbuilt, misbuilt) != misbuilt && misbuilt.is_some() {
            cx.notice("misbuilt");
        }
        let layout: Layout = self.layout();
        let mut circuit = self.circuit(&layout);
        let is_disturbed = circuit.fingerprint() != self.expected;
        // The members only took up what the last step sent them.
        if !is_disturbed && !cx.timer_rang() {
            return;
        }
        let ticks = if is_disturbed { 1.0 } else { self.step_ticks.max(1.0) };
        let (mut pressures, flows) = circuit.advance(ticks * TICK);
        // The last tenth of a pascal takes for ever to go, and nobody could measure it.
        pressures.iter_mut().for_each(|pressure| *pressure = tidy(*pressure, 1000.0 * PRESSURE_RESOLUTION));
        self.step_ticks = next_step(ticks, circuit.pressures().zip(pressures.iter().copied()));
        let pressure = |chamber: usize| pressures[layout.nodes[chamber]];
        let flows: Vec<f64> = flows.into_iter().map(|flow| tidy(flow, 100.0 * FLOW_RESOLUTION)).collect();

        let (passages, leaks): (&[f64], &[f64]) = flows.split_at(flows.len() - self.ports.len());
        let mut is_changing: bool = differs(passages, &self.flows, FLOW_RESOLUTION);
        let mut rest: &[f64] = passages;
        let mut settled: Vec<Settle> = Vec::new();
        for (member, first) in self.members.iter().zip(&layout.first) {
            let own: &[f64] = rest.split_off(..member.conductances.len()).unwrap_or_default();
            let settle: Settle = Settle {
                pressures: (*first..first + member.pressures.len()).map(pressure).collect(),
                flows: own.to_vec(),
            };
            is_changing |= differs(&settle.pressures, &member.pressures, ticks * PRESSURE_RESOLUTION);
            settled.push(settle);
        }
        // All or none, so that chambers which are one node never drift apart.
        if is_changing || is_disturbed {
            self.members.iter().zip(settled).for_each(|(member, settle)| cx.send(member.id, settle));
            self.flows = passages.to_vec();
            circuit.set_pressures(&pressures);
        }
        self.expected = circuit.fingerprint();
        for ((port, outlet), leak) in self.ports.iter().zip(&layout.ports).zip(leaks) {
            let Some(outlet) = outlet else { continue };
            let seep = Seep { pressure: pressure(outlet.chamber), leak: leak * outlet.sharers };
            if differs(&[seep.pressure], &[port.pressure], PRESSURE_RESOLUTION)
                || differs(&[seep.leak], &[port.leak], FLOW_RESOLUTION)
            {
                cx.send(port.id, seep);
            }
        }
        if is_changing {
            cx.wake_in(self.step_ticks * TICK);
        }
    }
}
