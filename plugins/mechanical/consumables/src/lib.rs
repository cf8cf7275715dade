//! Gaskets, shims, seals and pins, which are spoilt by the work that they do.

use storm_sdk::events::{RelationEnded, RelationStarted};
use storm_sdk::prelude::*;
use storm_sdk::standard::Seat;

const SEATED: &str = "standard:seated";

/// Cannot be fitted again once it has been in service. A part that is only tried in a bolted seat stays good.
#[derive(Default, Interface)]
#[storm(id = "single_use@1", commands(Crush))]
struct SingleUse {
    /// It has been in service, and has been taken out.
    used: bool,
}

/// It has been put in service.
#[derive(Message)]
#[storm(of = SingleUse)]
struct Crush {}

/// Cannot be fitted again once it has been in service. A part that is only tried in a bolted seat stays good.
#[derive(Capacity)]
#[storm(name = "single_use", handles(Crush, RelationStarted, RelationEnded), sends(StartBedding))]
struct Consumable {
    #[storm(implements)]
    single_use: SingleUse,
    is_crushed: bool,
}

impl Behavior for Consumable {
    fn declare(kind: &mut Declaration) {
        for verb in ["fit", "clip", "press_on"] {
            kind.guard_as(
                verb,
                "part",
                "!self.single_use.used",
                "used_up",
                "{self} has been used, and must be renewed",
            );
        }
    }
}

impl Handles<Crush> for Consumable {
    fn handle(&mut self, _: Crush, _: &mut Context) {
        self.is_crushed = true;
    }
}

impl Handles<RelationStarted> for Consumable {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if let (SEATED, [part, seat]) = (started.name.as_str(), started.participants.as_slice())
            && *part == cx.id()
        {
            self.is_crushed |= cx.tick() == 0;
            cx.start(StartBedding { part: *part, seat: *seat });
        }
    }
}

impl Handles<RelationEnded> for Consumable {
    fn handle(&mut self, ended: RelationEnded, cx: &mut Context) {
        if ended.name == SEATED && ended.participants.first() == Some(&cx.id()) {
            self.single_use.used |= self.is_crushed;
        }
    }
}

#[derive(Message)]
#[storm(starts = "bedding")]
struct StartBedding {
    part: Id,
    seat: Id,
}

#[derive(Default, Interface)]
#[storm(id = "standard:thread@1")]
struct Tightness {
    #[storm(unit = "Nm")]
    torque: f64,
}

/// A part that is used once lies in its seat. It is in service as soon as one of the seat's bolts is tightened.
#[derive(Relation)]
#[storm(phrase = "{part} is bedded in {seat}", sends(Crush))]
struct Bedding {
    part: Role<SingleUse>,
    seat: Role<Seat>,
    #[storm(from = "seat.bolts", watch)]
    bolts: Vec<Role<Tightness>>,
}

impl Behavior for Bedding {
    fn declare(kind: &mut Declaration) {
        kind.lasts_while("seated(part, seat)", "taken_out", "{part} is out of {seat}").handling();
    }

    fn step(&mut self, cx: &mut Context) {
        if self.bolts.is_empty() || self.bolts.iter().any(|bolt| bolt.torque > 0.0) {
            cx.send(self.part.id, Crush {});
        }
    }
}

storm_sdk::plugin! { interfaces: [SingleUse], kinds: [Consumable, Bedding] }
