use std::f64::consts::PI;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Drive, Hydraulic, Pump, SetValve, Settle, Switch, Valve};

/// Mineral oil: 870 kg/m3 at 46 mm2/s, in Pa·s.
const VISCOSITY: f64 = 870.0 * 46e-6;
const BULK_MODULUS: f64 = 1.5e9;
/// The oil in a small component's chamber, in cubic metres.
const POCKET: f64 = 1e-5;
const OUTSIDE: i32 = -1;

fn chambers(count: usize, capacitance: f64, pressure: f64, is_regulated: bool) -> Hydraulic {
    Hydraulic {
        capacitances: vec![capacitance; count],
        pressures: vec![pressure; count],
        regulated: vec![is_regulated; count],
        ..Hydraulic::default()
    }
}

fn set_passage(hydraulic: &mut Hydraulic, inlet: i32, outlet: i32, conductance: f64, lift: f64) {
    (hydraulic.inlets, hydraulic.outlets) = (vec![inlet], vec![outlet]);
    (hydraulic.conductances, hydraulic.lifts) = (vec![conductance], vec![lift]);
}

/// The inverse of the Hagen-Poiseuille resistance.
fn laminar_conductance(bore: f64, length: f64) -> f64 {
    PI * bore * bore * bore * bore / (128.0 * VISCOSITY * length)
}

/// Keeps the network's pressures, and copies what people read into the public fields.
macro_rules! settles {
    ($kind:ty, |$own:ident, $pressures:pat_param, $flows:pat_param| $copy:expr) => {
        impl Handles<Settle> for $kind {
            fn handle(&mut self, settle: Settle, _: &mut Context) {
                let ($own, $pressures, $flows) = (&mut *self, &settle.pressures, &settle.flows);
                $copy;
                $own.hydraulic.pressures = settle.pressures;
            }
        }
    };
}

/// Keeps one pressure whatever flows.
#[derive(Capacity)]
#[storm(handles(Settle))]
pub(crate) struct Source {
    #[storm(implements)]
    hydraulic: Hydraulic,
    /// What it keeps.
    #[storm(unit = "bar", min = "-1 bar", max = "100000 bar")]
    pub pressure: f64,
}

impl Behavior for Source {
    fn step(&mut self, _: &mut Context) {
        self.hydraulic = chambers(1, 0.0, self.pressure, true);
    }
}

settles!(Source, |own, _, _| {});

/// Is open to the air, and takes or gives any amount of oil.
#[derive(Capacity)]
#[storm(handles(Settle))]
pub(crate) struct Tank {
    #[storm(implements)]
    hydraulic: Hydraulic,
}

impl Behavior for Tank {
    fn start(&mut self, _: &mut Context) {
        self.hydraulic = chambers(1, 0.0, 0.0, true);
    }
}

settles!(Tank, |own, _, _| {});

/// One closed chamber. It keeps its pressure when it is shut off, and bleeds down as exp(-t/RC).
#[derive(Capacity)]
#[storm(handles(Settle))]
pub(crate) struct Vessel {
    #[storm(implements)]
    hydraulic: Hydraulic,
    /// The oil in it.
    #[storm(unit = "L", default = "0.05 L", min = "0")]
    pub volume: f64,
    /// The bulk modulus of its contents. Gas, as in an accumulator, makes it far lower.
    #[storm(unit = "MPa", default = "1500 MPa", min = "1 Pa")]
    pub stiffness: f64,
    /// Setting it traps that pressure at the start.
    #[storm(unit = "bar")]
    pub pressure: f64,
}

impl Behavior for Vessel {
    fn step(&mut self, _: &mut Context) {
        self.hydraulic = chambers(1, self.volume / self.stiffness, self.pressure, false);
    }
}

settles!(Vessel, |own, pressures, _| own.pressure = pressures[0]);

/// Shows the pressure at its port.
#[derive(Capacity)]
#[storm(handles(Settle))]
pub(crate) struct Gauge {
    #[storm(implements)]
    hydraulic: Hydraulic,
    /// What it shows.
    #[storm(unit = "bar")]
    pub pressure: f64,
}

impl Behavior for Gauge {
    fn step(&mut self, _: &mut Context) {
        self.hydraulic = chambers(1, POCKET / BULK_MODULUS, self.pressure, false);
    }
}

settles!(Gauge, |own, pressures, _| own.pressure = pressures[0]);

/// A laminar line from chamber 0 to chamber 1.
#[derive(Capacity)]
#[storm(handles(Settle))]
pub(crate) struct Hose {
    #[storm(implements)]
    hydraulic: Hydraulic,
    /// From end to end.
    #[storm(unit = "m", default = "2 m", min = "1 mm", max = "100 km")]
    pub length: f64,
    /// Its inner diameter.
    #[storm(unit = "mm", default = "6 mm", min = "0.01 mm", max = "10 m")]
    pub bore: f64,
    /// From end `a` to end `b`.
    #[storm(unit = "L/min")]
    pub flow: f64,
    /// Half way along.
    #[storm(unit = "bar")]
    pub pressure: f64,
}

impl Behavior for Hose {
    fn step(&mut self, _: &mut Context) {
        let volume: f64 = PI / 4.0 * self.bore * self.bore * self.length;
        let ends: Vec<f64> = std::mem::take(&mut self.hydraulic.pressures);
        self.hydraulic = chambers(2, volume / 2.0 / BULK_MODULUS, self.pressure, false);
        // Unless it is the pressure that has been edited, each end keeps its own.
        if matches!(ends[..], [a, b] if a.midpoint(b) == self.pressure) {
            self.hydraulic.pressures = ends;
        }
        set_passage(&mut self.hydraulic, 0, 1, laminar_conductance(self.bore, self.length), 0.0);
    }
}

settles!(Hose, |own, pressures, flows| (own.pressure, own.flow) =
    (pressures[0].midpoint(pressures[1]), flows[0]));

/// A laminar passage from chamber 0 to chamber 1 that can be closed.
#[derive(Capacity)]
#[storm(name = "valve", handles(Settle, SetValve))]
pub(crate) struct Stopcock {
    #[storm(implements)]
    hydraulic: Hydraulic,
    #[storm(implements)]
    valve: Valve,
}

impl Behavior for Stopcock {
    fn start(&mut self, _: &mut Context) {
        self.hydraulic = chambers(2, POCKET / BULK_MODULUS, 0.0, false);
    }

    fn step(&mut self, cx: &mut Context) {
        self.handle(SetValve { open: self.valve.open }, cx);
    }
}

impl Handles<SetValve> for Stopcock {
    fn handle(&mut self, command: SetValve, _: &mut Context) {
        self.valve.open = command.open;
        let conductance: f64 =
            if command.open { laminar_conductance(self.valve.bore, self.valve.length) } else { 0.0 };
        set_passage(&mut self.hydraulic, 0, 1, conductance, 0.0);
    }
}

settles!(Stopcock, |own, _, flows| own.valve.flow = flows[0]);

/// Draws oil from a reservoir of its own. It runs unless its object has a switch that is off.
#[derive(Capacity)]
#[storm(name = "pump", handles(Settle, Drive))]
pub(crate) struct PowerPump {
    #[storm(implements)]
    hydraulic: Hydraulic,
    #[storm(implements)]
    pump: Pump,
    #[storm(watch)]
    switch: Option<View<Switch>>,
}

impl PowerPump {
    /// Its delivery falls in a line from the rated flow to nothing at the setting. A check valve
    /// keeps oil from running back, which is what traps pressure when it stops.
    fn deliver(&mut self) {
        let pump: &mut Pump = &mut self.pump;
        pump.running = pump.drive > 0.0 && self.switch.as_ref().is_none_or(|switch| switch.on);
        let is_open: bool = pump.running && pump.pressure <= pump.setting * (1.0 + 1e-6);
        let conductance: f64 = if is_open { pump.drive * pump.rated_flow / pump.setting } else { 0.0 };
        set_passage(&mut self.hydraulic, OUTSIDE, 0, conductance, pump.setting);
    }
}

impl Behavior for PowerPump {
    fn step(&mut self, _: &mut Context) {
        self.hydraulic = chambers(1, 10.0 * POCKET / BULK_MODULUS, self.pump.pressure, false);
        self.deliver();
    }
}

impl Handles<Drive> for PowerPump {
    fn handle(&mut self, command: Drive, _: &mut Context) {
        self.pump.drive = command.drive.clamp(0.0, 1.0);
        self.deliver();
    }
}

settles!(PowerPump, |own, pressures, flows| {
    (own.pump.pressure, own.pump.flow) = (pressures[0], flows[0]);
    own.deliver();
});
