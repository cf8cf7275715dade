use crate::{Id, Interface, Message};

/// Anything with oil in it, as the network sees it: chambers, and passages between them.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:hydraulic@1", commands(Settle))]
pub struct Hydraulic {
    /// For each chamber, its volume over its stiffness.
    #[storm(unit = "m3/Pa", min = "0", detail)]
    pub capacitances: Vec<f64>,
    /// For each chamber.
    #[storm(unit = "bar", detail)]
    pub pressures: Vec<f64>,
    /// For each chamber, whether it keeps its pressure whatever flows.
    #[storm(detail)]
    pub regulated: Vec<bool>,
    /// For each passage, the chamber that it starts in. Below zero is the outside, at no pressure.
    #[storm(detail)]
    pub inlets: Vec<i32>,
    /// For each passage, the chamber that it ends in.
    #[storm(detail)]
    pub outlets: Vec<i32>,
    /// For each passage, its flow for each unit of pressure.
    #[storm(unit = "m3/s/Pa", min = "0", detail)]
    pub conductances: Vec<f64>,
    /// For each passage, the pressure that it adds, as a pump does.
    #[storm(unit = "bar", detail)]
    pub lifts: Vec<f64>,
}

/// The network's result for this tick.
#[derive(Message)]
#[storm(of = Hydraulic)]
pub struct Settle {
    /// For each chamber.
    #[storm(unit = "bar")]
    pub pressures: Vec<f64>,
    /// For each passage.
    #[storm(unit = "L/min")]
    pub flows: Vec<f64>,
}

/// A connection to one chamber of the object that it is a part of.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:port@1", commands(Seep))]
pub struct Port {
    /// Which of its owner's chambers it opens into, from 0.
    #[storm(min = "0", detail)]
    pub chamber: i32,
    /// It closes by itself while nothing is screwed to it.
    pub sealed: bool,
    /// The port that it is coupled to.
    pub partner: Id,
    /// The pressure behind it.
    #[storm(unit = "bar")]
    pub pressure: f64,
    /// What escapes here. Both ports of a coupling show the coupling's leak.
    #[storm(unit = "L/min")]
    pub leak: f64,
    /// What has escaped here so far.
    #[storm(unit = "L")]
    pub spilled: f64,
    /// Its leak for each unit of pressure.
    #[storm(unit = "m3/s/Pa", min = "0", detail)]
    pub gap: f64,
}

/// The network's result for this port.
#[derive(Message)]
#[storm(of = Port)]
pub struct Seep {
    #[storm(unit = "bar")]
    pub pressure: f64,
    #[storm(unit = "L/min")]
    pub leak: f64,
}

/// Draws oil from a reservoir of its own. It runs unless its object has a switch that is off.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:pump@1", commands(Drive))]
pub struct Pump {
    /// The pressure at which it stops delivering.
    #[storm(unit = "bar", default = "200 bar", min = "0.001 bar")]
    pub setting: f64,
    /// What it delivers against no pressure.
    #[storm(unit = "L/min", default = "20 L/min", min = "0")]
    pub rated_flow: f64,
    /// How fast it is driven, from 0 to 1.
    #[storm(default = "1", min = "0", max = "1")]
    pub drive: f64,
    /// It is switched on and driven.
    pub running: bool,
    /// At its outlet.
    #[storm(unit = "bar")]
    pub pressure: f64,
    /// What it delivers now.
    #[storm(unit = "L/min")]
    pub flow: f64,
}

/// Sets how fast the pump is driven, as a motor would.
#[derive(Message)]
#[storm(of = Pump)]
pub struct Drive {
    pub drive: f64,
}

/// A laminar passage from chamber 0 to chamber 1 that can be closed.
#[derive(Clone, Debug, Default, Interface)]
#[storm(id = "standard:valve@1", commands(SetValve))]
pub struct Valve {
    /// Its position.
    pub open: bool,
    /// Of its passage.
    #[storm(unit = "mm", default = "6 mm", min = "0.01 mm", max = "10 m")]
    pub bore: f64,
    /// Of its passage.
    #[storm(unit = "mm", default = "100 mm", min = "0.1 mm")]
    pub length: f64,
    /// From chamber 0 to chamber 1.
    #[storm(unit = "L/min")]
    pub flow: f64,
}

/// Opens or closes the valve.
#[derive(Message)]
#[storm(of = Valve, name = "set")]
pub struct SetValve {
    pub open: bool,
}

/// Joins two ports. If their threads mate, it screws them together too.
#[derive(Message)]
#[storm(starts = "standard:coupled")]
pub struct StartCoupled {
    pub one: Id,
    pub other: Id,
}
