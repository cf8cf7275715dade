use storm_sdk::events::Ended;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Drive, Pump};

use crate::branch::{Branch, Flow};

/// A permanent-magnet motor at steady speed, under a torque that is proportional to that speed.
/// Its current and its speed are then both proportional to its voltage.
#[derive(Capacity)]
#[storm(handles(Flow))]
pub(crate) struct Motor {
    #[storm(implements)]
    branch: Branch,
    /// What it is made for.
    #[storm(unit = "V", default = "24 V", min = "1 V")]
    pub rated_voltage: f64,
    /// What it draws at that voltage.
    #[storm(unit = "A", default = "10 A", min = "1 mA")]
    pub rated_current: f64,
    /// How fast it turns at that voltage.
    #[storm(unit = "rpm", default = "3000 rpm", min = "1 rpm")]
    pub rated_speed: f64,
    /// Below zero, it turns backwards.
    #[storm(unit = "rpm")]
    pub speed: f64,
}

impl Behavior for Motor {
    fn step(&mut self, _: &mut Context) {
        self.branch.conductance = self.rated_current / self.rated_voltage;
        self.speed = self.rated_speed * self.branch.voltage / self.rated_voltage;
    }
}

impl Handles<Flow> for Motor {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        self.branch.record(flow);
        self.step(cx);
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
        let drive: f64 = (self.motor.speed / self.motor.rated_speed).clamp(0.0, 1.0);
        cx.send(self.pump.id, Drive { drive });
    }
}

impl Handles<Ended> for Drives {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.send(self.pump.id, Drive { drive: 0.0 });
    }
}
