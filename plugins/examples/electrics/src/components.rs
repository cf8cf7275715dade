use storm_sdk::prelude::*;

use crate::branch::{Branch, Flow};

/// The resistivity of copper at 20 °C, in Ω·m.
const COPPER: f64 = 1.72e-8;

/// A length of copper.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Conductor {
    #[storm(implements)]
    branch: Branch,
    /// From end to end.
    #[storm(unit = "m", default = "1 m", min = "1 cm", max = "10 km")]
    pub length: f64,
    /// The area of its cross-section.
    #[storm(unit = "mm2", default = "4 mm2", min = "0.01 mm2", max = "1000 mm2")]
    pub section: f64,
}

impl Behavior for Conductor {
    fn step(&mut self, _: &mut Context) {
        self.branch.conductance = self.section / (COPPER * self.length);
    }
}

impl Handles<Flow> for Conductor {
    fn handle(&mut self, flow: Flow, _: &mut Context) {
        self.branch.record(flow);
    }
}

/// Keeps its EMF until it is flat, and then cuts itself off, as a protected lithium battery does.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Battery {
    #[storm(implements)]
    branch: Branch,
    /// Its voltage with no load.
    #[storm(unit = "V", default = "24 V", min = "0", max = "10 kV")]
    pub emf: f64,
    /// Its internal resistance.
    #[storm(unit = "ohm", default = "0.05 ohm", min = "0.0001 ohm", max = "1 kΩ")]
    pub resistance: f64,
    /// What is left in it.
    #[storm(unit = "Ah", default = "20 Ah", min = "0")]
    pub charge: f64,
}

impl Behavior for Battery {
    fn declare(kind: &mut Declaration) {
        kind.wording("flat", "{self} is flat");
    }

    fn step(&mut self, cx: &mut Context) {
        // An edit also causes a step, in which no time has passed.
        if cx.timer_rang() && self.charge > 0.0 {
            self.charge = (self.charge + self.branch.current * TICK).max(0.0);
            if self.charge == 0.0 {
                cx.notice("flat");
            } else if self.branch.current != 0.0 {
                cx.wake_next_tick();
            }
        }
        self.branch.source = self.emf;
        self.branch.conductance = if self.charge > 0.0 { 1.0 / self.resistance } else { 0.0 };
    }
}

impl Handles<Flow> for Battery {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        // Setting a timer that is already running would put it off.
        if self.branch.current == 0.0 && flow.current != 0.0 {
            cx.wake_next_tick();
        }
        self.branch.record(flow);
    }
}
