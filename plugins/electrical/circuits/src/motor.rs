//! Motors at their steady speed, and the pumps that they drive.

use std::f64::consts::TAU;

use num_complex::Complex64;
use storm_sdk::events::Ended;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Drive, Pump};

use crate::element::{Branch, Element, Flow};

/// An induction motor turns above this share of its rated voltage.
const STARTS_AT: f64 = 0.7;
const STAR_POINT: i32 = 3;

/// A motor under its rated load. It has the poles 0 and 1, or with three phases the poles 0 to 2, in star.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Motor {
    #[storm(implements)]
    element: Element,
    /// It takes 1 or 3, or with 0 direct current.
    #[storm(default = "3", min = "0", max = "3")]
    pub phases: i32,
    /// The voltage that it is made for. With three phases, this is between two of them.
    #[storm(unit = "V", default = "400 V", min = "1 V")]
    pub rated_voltage: f64,
    /// What each phase draws at that voltage.
    #[storm(unit = "A", default = "3.4 A", min = "1 mA")]
    pub rated_current: f64,
    /// The cosine of the angle by which an alternating current lags.
    #[storm(default = "0.8", min = "0.05", max = "1")]
    pub power_factor: f64,
    /// What a meter finds in one winding of an alternating-current motor.
    #[storm(unit = "ohm", default = "4.5 ohm", min = "0.001 ohm")]
    pub winding: f64,
    /// How fast it turns at its rated voltage.
    #[storm(unit = "rpm", default = "1440 rpm", min = "1 rpm")]
    pub rated_speed: f64,
    /// Below zero, it turns backwards.
    #[storm(unit = "rpm")]
    pub speed: f64,
    /// The highest RMS current in any phase.
    #[storm(unit = "A")]
    pub current: f64,
    /// It draws current and does not turn.
    pub stalled: bool,
}

impl Motor {
    fn phase_voltage(&self) -> f64 {
        if self.phases > 1 { self.rated_voltage / 3_f64.sqrt() } else { self.rated_voltage }
    }

    /// Its speed, as a share of the rated speed.
    fn pace(&self, flow: &Flow) -> f64 {
        // Three phases make a field that turns forwards and one that turns backwards. With a phase lost, they cancel.
        let field = |way: f64| {
            let turned =
                |phase: u8| flow.across(phase.into()).ac * Complex64::cis(way * TAU * f64::from(phase) / 3.0);
            (0..3).map(turned).sum::<Complex64>().norm() / 3.0
        };
        let share = match self.phases {
            0 => return flow.across(0).dc / self.rated_voltage,
            1 => flow.across(0).ac.norm(),
            _ => field(1.0) - field(-1.0),
        } / self.phase_voltage();
        if share.abs() > STARTS_AT { share.signum() } else { 0.0 }
    }
}

impl Behavior for Motor {
    fn declare(kind: &mut Declaration) {
        kind.wording("starts", "{self} starts").wording("reverses", "{self} starts backwards");
        kind.wording("stops", "{self} stops").wording("hums", "{self} hums, and does not turn");
    }

    fn step(&mut self, _: &mut Context) {
        let size = self.rated_current / self.phase_voltage();
        let winding = |poles: [i32; 2]| Branch {
            admittance: Complex64::from_polar(size, -libm::acos(self.power_factor)),
            ..Branch::resistive(poles, self.winding.recip())
        };
        match self.phases {
            0 => self.element.set([Branch::resistive([0, 1], size)]),
            1 => self.element.set([winding([0, 1])]),
            _ => self.element.set((0..3).map(|phase| winding([phase, STAR_POINT]))),
        }
    }
}

impl Handles<Flow> for Motor {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        let pace = self.pace(&flow);
        let speed = if pace.abs() < 0.05 { 0.0 } else { pace * self.rated_speed };
        self.current = self.element.highest_current(&flow);
        let is_stalled = speed == 0.0 && self.current > 0.3 * self.rated_current;
        let news = [
            (is_stalled && !self.stalled, "hums"),
            (speed > 0.0 && self.speed <= 0.0, "starts"),
            (speed < 0.0 && self.speed >= 0.0, "reverses"),
            (speed == 0.0 && self.speed != 0.0, "stops"),
        ];
        if let Some((_, code)) = news.into_iter().find(|(has_happened, _)| *has_happened && cx.tick() > 0) {
            cx.notice(code);
        }
        (self.speed, self.stalled) = (speed, is_stalled);
    }
}

#[derive(Default, Interface)]
#[storm(id = "motor@1")]
struct Shaft {
    #[storm(unit = "rpm")]
    speed: f64,
    #[storm(unit = "rpm")]
    rated_speed: f64,
}

/// A motor turns a pump, which delivers in full at the motor's rated speed, and nothing backwards.
#[derive(Relation)]
#[storm(phrase = "{motor} drives {pump}", handles(Ended), sends(Drive))]
pub(crate) struct Drives {
    #[storm(exclusive, watch)]
    motor: Role<Shaft>,
    #[storm(exclusive)]
    pump: Role<Pump>,
}

impl Behavior for Drives {
    fn step(&mut self, cx: &mut Context) {
        cx.send(self.pump.id, Drive { drive: (self.motor.speed / self.motor.rated_speed).clamp(0.0, 1.0) });
    }
}

impl Handles<Ended> for Drives {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.send(self.pump.id, Drive { drive: 0.0 });
    }
}
