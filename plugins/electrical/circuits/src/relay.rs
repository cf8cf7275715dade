//! Relays and contactors.

use num_complex::Complex64;
use storm_sdk::prelude::*;

use crate::element::{Branch, Element, Flow};

/// The shares of the coil's rated voltage at which it pulls in, and at which it drops out.
const PULLS_IN: f64 = 0.8;
const DROPS_OUT: f64 = 0.5;

/// A coil between its poles 0 and 1 works contacts between 2 and 3, 4 and 5, and so on. Those that are normally
/// open come first.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Relay {
    #[storm(implements)]
    element: Element,
    /// The voltage that its coil is made for.
    #[storm(unit = "V", default = "24 V", min = "1 V")]
    pub coil_voltage: f64,
    /// What a meter finds in its coil.
    #[storm(unit = "ohm", default = "640 ohm", min = "0.1 ohm")]
    pub coil_resistance: f64,
    /// What its coil draws from an alternating supply. At zero, the coil is a plain resistance.
    #[storm(unit = "mA", min = "0")]
    pub coil_current: f64,
    /// How many of its contacts are normally open.
    #[storm(default = "1", min = "0", max = "16")]
    pub makes: i32,
    /// How many of its contacts are normally closed.
    #[storm(min = "0", max = "16")]
    pub breaks: i32,
    /// Its coil has pulled its contacts over.
    pub pulled_in: bool,
    /// The coil has enough voltage, and the contacts follow in the next tick.
    is_pulling: bool,
}

impl Behavior for Relay {
    fn declare(kind: &mut Declaration) {
        kind.wording("pulls_in", "{self} pulls in").wording("drops_out", "{self} drops out");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.timer_rang() && self.pulled_in != self.is_pulling {
            self.pulled_in = self.is_pulling;
            cx.notice(if self.pulled_in { "pulls_in" } else { "drops_out" });
        }
        let resistance = self.coil_resistance;
        let impedance = if self.coil_current > 0.0 { self.coil_voltage / self.coil_current } else { 0.0 };
        let reactance = (impedance * impedance - resistance * resistance).max(0.0).sqrt();
        let admittance = Complex64::new(resistance, reactance).inv();
        let coil = Branch { admittance, ..Branch::resistive([0, 1], resistance.recip()) };
        let contact = |way: i32| Branch::contact(2 + 2 * way, self.pulled_in == (way < self.makes));
        self.element.set([coil].into_iter().chain((0..self.makes + self.breaks).map(contact)));
    }
}

impl Handles<Flow> for Relay {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        let share = flow.across(0).rms() / self.coil_voltage;
        self.is_pulling = share >= if self.pulled_in { DROPS_OUT } else { PULLS_IN };
        if self.is_pulling != self.pulled_in {
            cx.wake_next_tick();
        }
    }
}
