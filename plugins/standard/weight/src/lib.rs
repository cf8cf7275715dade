//! Things fall straight down, and then move with what they land on.

use storm_sdk::prelude::*;
use storm_sdk::standard::{StartOn, Surface, Weight};

const GRAVITY: f64 = 9.806_65;
const CONTACT: f64 = 1e-4;

/// Only the carrier is watched, so that being carried about costs nothing.
#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
struct Carried {
    carrier: Id,
}

/// Falls onto what is below when nothing carries it.
#[derive(Capacity)]
#[storm(name = "weight", sends(StartOn))]
struct Falling {
    #[storm(implements)]
    weight: Weight,
    #[storm(unit = "m/s")]
    speed: f64,
    #[storm(watch)]
    carried: View<Carried>,
    body: View<Body>,
}

impl Behavior for Falling {
    fn declare(kind: &mut Declaration) {
        kind.wording("lands", "{self} lands on {self.carrier}")
            .wording("lands_on_ground", "{self} lands on the ground");
    }

    fn step(&mut self, cx: &mut Context) {
        let speed: f64 = std::mem::take(&mut self.speed);
        if self.carried.carrier.is_some() {
            return;
        }
        let elapsed: f64 = if cx.tick() == 0 { 0.0 } else { TICK };
        let drop: f64 = (speed + GRAVITY * elapsed / 2.0) * elapsed;
        let (below, [x, y, z]) = (cx.below::<Surface>(cx.id()), self.body.position);
        if below.distance > drop + CONTACT {
            self.speed = speed + GRAVITY * elapsed;
            cx.place(cx.id(), [x, y - drop, z]);
            return cx.wake_next_tick();
        }
        cx.place(cx.id(), [x, y - below.distance, z]);
        if below.object.is_some() {
            cx.start(StartOn { thing: cx.id(), base: below.object });
        }
        if speed > 0.0 {
            cx.notice(if below.object.is_some() { "lands" } else { "lands_on_ground" });
        }
    }
}

/// A thing rests on another, and moves with it.
#[derive(Relation)]
#[storm(phrase = "{thing} is on {base}")]
struct On {
    thing: Role,
    base: Role,
}

impl Behavior for On {
    fn declare(kind: &mut Declaration) {
        kind.carries("thing", "base", Placement::Top);
    }
}

storm_sdk::plugin! { interfaces: [Weight, Surface], kinds: [Falling, Plain<Surface>, On] }
