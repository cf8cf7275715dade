//! A load that two people carry between them.

use storm_sdk::events::{Arrived, Blocked};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Legs, Seat, StartOn, Surface};

use crate::hoisting::{Liftable, StartSeated, set_down, to_each_place, unbolted};

/// Their pace under the load, in metres a second, and its height above their feet.
const SPEED: f64 = 0.7;
const HEIGHT: f64 = 0.7;
/// How near the helper keeps to the load, in metres.
const BESIDE: f64 = 0.45;

/// A load moves with the person who leads in carrying it.
#[derive(Relation)]
#[storm(phrase = "{leader} bears {load}")]
pub(crate) struct Borne {
    load: Role<Liftable>,
    leader: Role<Humanoid>,
    #[storm(of = "load")]
    lying: View<Body>,
    #[storm(of = "leader")]
    standing: View<Body>,
}

impl Behavior for Borne {
    fn declare(kind: &mut Declaration) {
        kind.carries("load", "leader", Placement::Keep);
    }

    fn start(&mut self, cx: &mut Context) {
        cx.shift(self.load.id, [0.0, self.standing.position[1] + HEIGHT - self.lying.position[1], 0.0], 0.0);
    }
}

#[derive(Message)]
#[storm(starts_child = "borne")]
struct StartBorne {
    load: Id,
    leader: Id,
}

/// Carries a load to a surface or its seat, with the nearest other person. Both need both hands free.
#[derive(Relation)]
#[storm(
    phrase = "{actor} and {helper} carry {load} to {seat ? seat : surface}",
    handles(Arrived, Blocked),
    sends(StartBorne, StartOn, StartSeated)
)]
pub(crate) struct Carrying {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    load: Role<Liftable>,
    surface: Option<Role<Surface>>,
    #[storm(exclusive)]
    seat: Option<Role<Seat>>,
    #[storm(from = "seated(load) ? load.carrier : none")]
    old_seat: Option<Role<Seat>>,
    #[storm(from = "first(other in nearby(humanoid, load, 20 m): other != actor)")]
    helper: Role<Humanoid>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(resource_of = "actor", exclusive)]
    other_hand: Role<Hand>,
    #[storm(resource_of = "helper", exclusive)]
    helping_hand: Role<Hand>,
    #[storm(resource_of = "helper", exclusive)]
    other_helping_hand: Role<Hand>,
    #[storm(resource_of = "helper", exclusive)]
    helping_legs: Role<Legs>,
    is_lifted: bool,
}

impl Behavior for Carrying {
    fn declare(kind: &mut Declaration) {
        to_each_place(kind, |place| {
            let carry = Verb::new("carry", &["load", place]).reach("load").when(
                "load.weight.mass <= hand.strength + helping_hand.strength",
                "too_heavy_for_two",
                "{load} weighs {load.weight.mass}, and two people can lift {hand.strength + helping_hand.strength}",
            );
            unbolted(carry, "old_seat").when("!suspended(load)", "on_the_hook", "{load} hangs from a crane")
        });
        kind.lacking("helper", "no_helper", "{load} takes two people, and nobody else is near")
            .needs_free_hand("actor");
        kind.wording("no_way_with_load", "{actor} and {helper} find no way to carry {load}");
        for person in ["actor", "helper"] {
            kind.gesture(Gesture::new("steady").by(person).at("load"));
        }
    }

    /// The helper comes to the load, and then keeps up with it.
    fn step(&mut self, cx: &mut Context) {
        cx.travel(self.helper.id, self.load.id, [0.0; 3], BESIDE, self.helping_legs.speed);
    }
}

impl Handles<Arrived> for Carrying {
    fn handle(&mut self, _: Arrived, cx: &mut Context) {
        if cx.sender() == self.actor.id {
            return set_down(self.load.id, &self.surface, &self.seat, cx);
        }
        if !std::mem::replace(&mut self.is_lifted, true) {
            let place = self.seat.as_ref().map(|seat| seat.id).or(self.surface.as_ref().map(|top| top.id));
            cx.start(StartBorne { load: self.load.id, leader: self.actor.id });
            cx.travel(self.actor.id, place.unwrap_or_default(), [0.0; 3], self.actor.reach, SPEED);
        }
        cx.wake_in(0.2);
    }
}

impl Handles<Blocked> for Carrying {
    fn handle(&mut self, _: Blocked, cx: &mut Context) {
        // The load may be over something that the helper cannot stand beside.
        match self.is_lifted && cx.sender() == self.helper.id {
            true => cx.wake_in(0.2),
            false => cx.fail("no_way_with_load"),
        }
    }
}
