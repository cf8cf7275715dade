//! A capacity, a relation through which people act on it, and a node for behavior trees. Make them your own.
//!
//! Storm keeps the fields of these structs between calls, and nothing else. Numbers are in SI units.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Switch};

/// Uses up its grease while its object is switched on.
#[derive(Default, Interface)]
#[storm(id = "bearing@1", commands(Refill))]
struct Greased {
    /// What is left.
    #[storm(unit = "%", default = "100 %", min = "0", max = "100 %")]
    grease: f64,
    /// How long a filling lasts.
    #[storm(unit = "s", default = "10 s", min = "1 s")]
    lasts: f64,
}

/// Fills it up.
#[derive(Message)]
#[storm(of = Greased)]
struct Refill {}

/// Uses up its grease while its object is switched on.
#[derive(Capacity)]
#[storm(handles(Refill))]
struct Bearing {
    #[storm(implements)]
    own: Greased,
    // The standard switch of the same object. `watch` wakes the bearing when it is thrown.
    #[storm(watch)]
    switch: Option<View<Switch>>,
}

impl Behavior for Bearing {
    fn declare(kind: &mut Declaration) {
        kind.guard("switch_on", "self.grease > 0", "dry", "the bearing of {self} is dry");
        kind.wording("squeals", "{self} squeals: its bearing has run dry");
    }

    fn step(&mut self, cx: &mut Context) {
        let is_turning: bool = self.switch.as_ref().is_some_and(|switch| switch.on);
        if !is_turning || self.own.grease == 0.0 {
            return;
        }
        if cx.timer_rang() {
            self.own.grease = (self.own.grease - TICK / self.own.lasts).max(0.0);
        }
        if self.own.grease > 0.0 {
            cx.wake_next_tick();
        } else {
            cx.notice("squeals");
        }
    }
}

impl Handles<Refill> for Bearing {
    fn handle(&mut self, _: Refill, cx: &mut Context) {
        self.own.grease = 1.0;
        cx.wake_next_tick();
    }
}

/// Greases a bearing, with a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} greases {part}", sends(Refill))]
struct Greasing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    part: Role<Greased>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Greasing {
    fn declare(kind: &mut Declaration) {
        let verb: Verb = Verb::new("grease", &["part"]).reach("part").changes(&["bearing.grease"]);
        kind.verb(verb.when("part.grease < 100 %", "full", "the bearing of {part} is full"));
        kind.needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(2.0) {
            cx.send(self.part.id, Refill {});
            cx.finish();
        }
    }
}

/// Succeeds if a bearing has less grease than this.
#[derive(Node)]
#[storm(condition)]
struct RunsLow {
    #[storm(required)]
    part: Role<Greased>,
    #[storm(input, unit = "%", default = "20 %")]
    below: f64,
}

impl Tick for RunsLow {
    fn tick(&mut self, _cx: &mut Turn) -> Status {
        (self.part.grease < self.below).into()
    }
}

storm_sdk::plugin! { interfaces: [Greased], kinds: [Bearing, Greasing], nodes: [RunsLow] }
