//! All that a circuit knows of a component. Any plugin can implement it.

use storm_sdk::prelude::*;

/// An EMF in series with a resistance, between a plus side and a minus side.
#[derive(Default, Interface)]
#[storm(id = "branch@1", commands(Flow))]
pub(crate) struct Branch {
    /// Its voltage while no current flows.
    #[storm(unit = "V", detail)]
    pub source: f64,
    /// The inverse of its resistance. At zero it is open.
    #[storm(unit = "A/V", min = "0", detail)]
    pub conductance: f64,
    /// Of its plus side over its minus side.
    #[storm(unit = "V")]
    pub voltage: f64,
    /// Into its plus side, so below zero in a battery that discharges.
    #[storm(unit = "A")]
    pub current: f64,
}

/// The circuit's result for this branch.
#[derive(Message)]
#[storm(of = Branch)]
pub(crate) struct Flow {
    #[storm(unit = "V")]
    pub voltage: f64,
    #[storm(unit = "A")]
    pub current: f64,
}

impl Branch {
    pub(crate) fn record(&mut self, flow: Flow) {
        (self.voltage, self.current) = (flow.voltage, flow.current);
    }
}

/// A contact on one side of the branch that it is a direct part of.
#[derive(Default, Interface)]
#[storm(id = "terminal@1", commands(SetPotential))]
pub(crate) struct Terminal {
    /// It is on the minus side.
    pub negative: bool,
    /// Its voltage over its `reference`.
    #[storm(unit = "V", detail)]
    pub potential: f64,
    /// Nothing is earthed, so only terminals that have the same reference can be compared.
    #[storm(detail)]
    pub reference: Id,
}

/// The circuit's result for this terminal.
#[derive(Message)]
#[storm(of = Terminal)]
pub(crate) struct SetPotential {
    #[storm(unit = "V")]
    pub potential: f64,
    pub reference: Id,
}

/// A contact on one side of the branch that it is a direct part of.
#[derive(Capacity)]
#[storm(name = "terminal", handles(SetPotential))]
pub(crate) struct Contact {
    #[storm(implements)]
    terminal: Terminal,
}

impl Behavior for Contact {}

impl Handles<SetPotential> for Contact {
    fn handle(&mut self, command: SetPotential, _: &mut Context) {
        (self.terminal.potential, self.terminal.reference) = (command.potential, command.reference);
    }
}
