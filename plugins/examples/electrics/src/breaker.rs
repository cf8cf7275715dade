use storm_sdk::prelude::*;
use storm_sdk::standard::{SetSwitch, Switch};

use crate::branch::{Branch, Flow};

/// Of closed contacts, in Ω.
const RESISTANCE: f64 = 0.005;

/// Conducts while its object's switch is on, and throws it off above its rating.
#[derive(Capacity)]
#[storm(handles(Flow), sends(StartTripping))]
pub(crate) struct Breaker {
    #[storm(implements)]
    branch: Branch,
    /// The most that it carries, either way.
    #[storm(unit = "A", default = "16 A", min = "0")]
    pub rating: f64,
    #[storm(watch)]
    switch: View<Switch>,
}

impl Behavior for Breaker {
    fn declare(kind: &mut Declaration) {
        kind.wording("trips", "{self} trips: {abs(self.current)} is over its {self.rating}");
    }

    fn step(&mut self, cx: &mut Context) {
        self.branch.conductance = if self.switch.on { 1.0 / RESISTANCE } else { 0.0 };
        if self.switch.on && self.branch.current.abs() > self.rating {
            cx.notice("trips");
            cx.start(StartTripping { breaker: cx.id() });
        }
    }
}

impl Handles<Flow> for Breaker {
    fn handle(&mut self, flow: Flow, cx: &mut Context) {
        self.branch.record(flow);
        self.step(cx);
    }
}

#[derive(Message)]
#[storm(starts = "tripping")]
struct StartTripping {
    breaker: Id,
}

/// Throws a breaker's switch off. It is a relation because a capacity cannot send commands.
#[derive(Relation)]
#[storm(phrase = "{breaker} trips", sends(SetSwitch))]
pub(crate) struct Tripping {
    breaker: Role<Switch>,
}

impl Behavior for Tripping {
    fn step(&mut self, cx: &mut Context) {
        cx.send(self.breaker.id, SetSwitch { on: false });
        cx.finish();
    }
}
