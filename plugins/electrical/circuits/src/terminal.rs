//! The points at which components are joined, and the faults that they can hide.

use storm_sdk::prelude::*;

/// A contact on one pole of the component that it is a direct part of.
#[derive(Default, Interface)]
#[storm(id = "terminal@1", commands(Energise))]
pub(crate) struct Terminal {
    /// Which of its owner's poles it is on, from 0. Pole -1 is the earth.
    #[storm(min = "-1", max = "1000", detail)]
    pub pole: i32,
    /// What its screw takes. With `none`, it takes a probe but no wire.
    #[storm(default = "'cross'", choices("cross", "slot", "Torx", "socket head", "hex", "none"))]
    screw: String,
    /// The size of a cross or a Torx screw.
    #[storm(default = "2", min = "0")]
    screw_number: i32,
    /// The size of the tool for any other screw.
    #[storm(unit = "mm", default = "3.5 mm", min = "0")]
    screw_size: f64,
    /// Its RMS voltage to earth.
    #[storm(unit = "V")]
    pub voltage: f64,
    /// A fault: it is cut off from its component.
    #[storm(hidden)]
    broken: bool,
    /// A fault: the resistance between it and its component.
    #[storm(unit = "ohm", min = "0", hidden)]
    contact_resistance: f64,
    /// A fault: a terminal of the same circuit that it is shorted to.
    #[storm(hidden)]
    shorted_to: Id,
    /// A fault: its resistance to earth. Zero means that it is insulated.
    #[storm(unit = "ohm", min = "0", hidden)]
    earth_leak: f64,
}

/// The circuit's result for this terminal.
#[derive(Message)]
#[storm(of = Terminal)]
pub(crate) struct Energise {
    #[storm(unit = "V")]
    pub voltage: f64,
}

/// A contact on one pole of the component that it is a direct part of.
#[derive(Capacity)]
#[storm(name = "terminal", handles(Energise))]
pub(crate) struct Post {
    #[storm(implements)]
    terminal: Terminal,
}

impl Behavior for Post {}

impl Handles<Energise> for Post {
    fn handle(&mut self, command: Energise, _: &mut Context) {
        self.terminal.voltage = command.voltage;
    }
}

/// Current passes between two terminals. Wires, plugs and probes each make one.
#[derive(Relation)]
#[storm(phrase = "{one} is in contact with {other}")]
pub(crate) struct Contact {
    one: Role<Terminal>,
    other: Role<Terminal>,
    /// The two, for the circuit to read.
    #[storm(detail)]
    pub terminals: Vec<Id>,
}

impl Behavior for Contact {
    fn declare(kind: &mut Declaration) {
        kind.symmetric();
    }

    fn step(&mut self, _: &mut Context) {
        self.terminals = vec![self.one.id, self.other.id];
    }
}

#[derive(Message)]
#[storm(starts_child = "contact")]
pub(crate) struct MakeContact {
    pub one: Id,
    pub other: Id,
}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
pub(crate) struct Owned {
    pub owner: Id,
}
