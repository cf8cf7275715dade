//! The components that only resist.

use storm_sdk::prelude::*;

use crate::element::{Branch, Element, Flow};

/// The resistivity of copper at 20 °C, in Ω·m.
const COPPER: f64 = 1.72e-8;

/// A resistance between its poles 0 and 1, such as a lamp or a heater.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Load {
    #[storm(implements)]
    element: Element,
    /// The voltage that it is made for.
    #[storm(unit = "V", default = "230 V", min = "1 mV")]
    pub rated_voltage: f64,
    /// What it takes at that voltage.
    #[storm(unit = "W", default = "5 W", min = "0.000001 W")]
    pub rated_power: f64,
    /// Its resistance. At zero, this follows from its ratings.
    #[storm(unit = "ohm", min = "0")]
    pub resistance: f64,
    /// The RMS voltage across it.
    #[storm(unit = "V")]
    pub voltage: f64,
    /// The RMS current through it.
    #[storm(unit = "A")]
    pub current: f64,
    /// It has more than half of its rated voltage.
    pub lit: bool,
}

impl Behavior for Load {
    fn step(&mut self, _: &mut Context) {
        let rated = self.rated_voltage * self.rated_voltage / self.rated_power;
        let resistance = if self.resistance > 0.0 { self.resistance } else { rated };
        self.element.set([Branch::resistive([0, 1], resistance.max(1e-4).recip())]);
    }
}

impl Handles<Flow> for Load {
    fn handle(&mut self, flow: Flow, _: &mut Context) {
        self.voltage = flow.across(0).rms();
        self.current = self.element.highest_current(&flow);
        self.lit = self.voltage > self.rated_voltage / 2.0;
    }
}

/// A length of copper between its poles 0 and 1.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Wire {
    #[storm(implements)]
    element: Element,
    /// The terminal that its first end starts in.
    pub from: Id,
    /// The terminal that its second end starts in.
    pub to: Id,
    /// Its length from end to end.
    #[storm(unit = "m", default = "2 m", min = "1 cm", max = "10 km")]
    pub length: f64,
    /// The area of its cross-section.
    #[storm(unit = "mm2", default = "1.5 mm2", min = "0.01 mm2", max = "1000 mm2")]
    pub section: f64,
    /// The RMS current through it.
    #[storm(unit = "A")]
    pub current: f64,
}

impl Behavior for Wire {
    fn step(&mut self, _: &mut Context) {
        self.element.set([Branch::resistive([0, 1], self.section / (COPPER * self.length))]);
    }
}

impl Handles<Flow> for Wire {
    fn handle(&mut self, flow: Flow, _: &mut Context) {
        self.current = self.element.highest_current(&flow);
    }
}
