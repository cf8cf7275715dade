//! The components that drive a current.

use std::f64::consts::TAU;

use num_complex::Complex64;
use storm_sdk::prelude::*;
use storm_sdk::standard::Switch;

use crate::element::{Branch, CLOSED, EARTH, Element, Flow, Signal};

const NEUTRAL: i32 = 3;
/// A capacitor whose voltage changes by less than this in a tick has settled.
const SETTLED: f64 = 1e-5;

/// A source between its live poles, from 0, and its neutral or minus pole, 3. It is dead while its object's
/// switch is off.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Supply {
    #[storm(implements)]
    element: Element,
    /// Its RMS voltage with no load. With three phases, this is between two of them.
    #[storm(unit = "V", default = "230 V", min = "0", max = "100 kV")]
    pub rated_voltage: f64,
    /// It has 1 or 3, or with 0 it gives direct current.
    #[storm(default = "1", min = "0", max = "3")]
    pub phases: i32,
    /// The frequency of an alternating supply.
    #[storm(unit = "Hz", default = "50 Hz", min = "1 Hz", max = "10000 Hz")]
    pub frequency: f64,
    /// The internal resistance of each phase.
    #[storm(unit = "ohm", default = "0.2 ohm", min = "0.001 ohm")]
    pub resistance: f64,
    /// Its neutral or minus pole is joined to earth.
    #[storm(default = "true")]
    pub earthed: bool,
    /// The highest current in any phase.
    #[storm(unit = "A")]
    pub current: f64,
    #[storm(watch)]
    switch: Option<View<Switch>>,
}

impl Behavior for Supply {
    fn declare(kind: &mut Declaration) {
        kind.wording("two_phases", "a supply has 1 or 3 phases, or 0 for direct current, and not {phases}");
    }

    fn step(&mut self, cx: &mut Context) {
        if self.phases == 2 && cx.is_new() {
            cx.fail("two_phases");
        }
        let is_on = self.switch.as_ref().is_none_or(|switch| switch.on);
        let voltage = if is_on { self.rated_voltage } else { 0.0 };
        let live = |phase: i32| {
            let ac = match self.phases {
                0 => Complex64::ZERO,
                1 => voltage.into(),
                _ => Complex64::from_polar(voltage / 3_f64.sqrt(), -TAU * f64::from(phase) / 3.0),
            };
            let emf = Signal { dc: if self.phases == 0 { voltage } else { 0.0 }, ac };
            Branch {
                emf,
                ..Branch::resistive([phase, NEUTRAL], if is_on { self.resistance.recip() } else { 0.0 })
            }
        };
        let bond = self.earthed.then(|| Branch::resistive([NEUTRAL, EARTH], CLOSED));
        self.element.emf_frequency = if self.phases == 0 { 0.0 } else { self.frequency };
        self.element.set((0..self.phases.max(1)).map(live).chain(bond));
    }
}

impl Handles<Flow> for Supply {
    fn handle(&mut self, flow: Flow, _: &mut Context) {
        self.current = self.element.currents(&flow).take(self.phases.max(1) as usize).fold(0.0, f64::max);
    }
}

/// Keeps a direct voltage between its poles 0 and 1, and passes alternating current.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Capacitor {
    #[storm(implements)]
    element: Element,
    /// Its size.
    #[storm(unit = "µF", default = "1000 µF", min = "0.1 nF", max = "100000 mF")]
    pub capacitance: f64,
    /// The resistance through which it runs down by itself. Zero means that it has none.
    #[storm(unit = "ohm", min = "0")]
    pub bleeder: f64,
    /// The direct voltage that it is charged to.
    #[storm(unit = "V")]
    pub voltage: f64,
}

impl Behavior for Capacitor {
    /// To direct current it is a step of backward Euler: its present voltage behind a resistance of one tick.
    fn step(&mut self, _: &mut Context) {
        let plates = Branch {
            poles: [0, 1],
            conductance: self.capacitance / TICK,
            capacitance: self.capacitance,
            emf: Signal::direct(self.voltage),
            ..Branch::default()
        };
        let bleeder = (self.bleeder > 0.0).then(|| Branch::resistive([0, 1], self.bleeder.recip()));
        self.element.set([plates].into_iter().chain(bleeder));
    }
}

impl Handles<Flow> for Capacitor {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        let voltage = flow.across(0).dc;
        if (voltage - self.voltage).abs() > SETTLED {
            // No time passes while the world is set up, but the circuit must still wake in the first tick.
            self.voltage = if cx.tick() == 0 { self.voltage.next_up() } else { voltage };
            self.step(cx);
        }
    }
}
