//! Lifting a slung load with a crane, and setting it down.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Seat, StartOn, Surface};

use crate::crane::{Hook, Stance, follow};

/// The height of a sling above its load, and how far a load is raised, in metres.
const SLING: f64 = 0.25;
const LIFT: f64 = 0.6;
const CHANGES: [&str; 3] = ["suspended", "seated", "on"];

/// Can be slung and hoisted, or carried by two people. It needs a `weight`.
#[derive(Default, Interface)]
#[storm(id = "liftable@1")]
pub(crate) struct Liftable {}

/// Refuses a verb while a bolt holds the role's seat.
pub(crate) fn unbolted(verb: Verb, seat: &str) -> Verb {
    let bolt = format!("first(bolt in {seat}.bolts: engaged(bolt, _) || engaged(_, bolt))");
    verb.when(&format!("!{seat} || !{bolt}"), "bolted_down", &format!("{{{bolt}}} still holds {{load}}"))
}

fn within_jib(verb: Verb, role: &str) -> Verb {
    let [x, z] = ["x", "z"].map(|axis| format!("({role}.position.{axis} - hook.owner.position.{axis})"));
    let text = format!("{{{role}}} is beyond the {{hook.owner.crane.jib}} that {{hook.owner}} reaches");
    verb.when(
        &format!("{x} * {x} + {z} * {z} <= hook.owner.crane.jib * hook.owner.crane.jib"),
        "beyond_jib",
        &text,
    )
}

#[derive(Message)]
#[storm(starts = "suspended")]
struct StartSuspended {
    load: Id,
    hook: Id,
}

/// Brings the nearest crane's hook to a slung load, and lifts the load clear.
#[derive(Relation)]
#[storm(phrase = "{actor} hoists {load} with {hook.owner}", sends(StartSuspended))]
pub(crate) struct Hoisting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    load: Role<Liftable>,
    #[storm(from = "first(near in nearby(hook, load, 30 m): true)")]
    hook: Role<Hook>,
    #[storm(from = "seated(load) ? load.carrier : none")]
    seat: Option<Role<Seat>>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(of = "load")]
    stance: View<Stance>,
    #[storm(of = "hook")]
    hanging: View<Body>,
    #[storm(unit = "m", detail)]
    waypoints: Vec<Vector>,
    is_hooked: bool,
}

impl Behavior for Hoisting {
    fn declare(kind: &mut Declaration) {
        let sling = "first(own in sling: slung(own, load))";
        let hoist = Verb::new("hoist", &["load"])
            .within("load", "1.5 m")
            .changes(&CHANGES)
            .when("!suspended(_, hook)", "hook_taken", "{hook.owner} has a load on its hook already")
            .when("slung(_, load)", "not_slung", "{load} has no sling on it")
            .when(
                &format!("!slung(_, load) || load.weight.mass <= {sling}.sling.rated_load"),
                "sling_overloaded",
                &format!("{{load}} weighs {{load.weight.mass}}, and its sling is rated for {{{sling}.sling.rated_load}}"),
            )
            .when(
                "load.weight.mass <= hook.owner.crane.rated_load",
                "crane_overloaded",
                "{load} weighs {load.weight.mass}, and {hook.owner} is rated for {hook.owner.crane.rated_load}",
            );
        kind.verb(unbolted(within_jib(hoist, "load"), "seat")).gesture(Gesture::new("point").at("load"));
        kind.lacking("hook", "no_crane", "there is no crane near {load}").needs_free_hand("actor");
    }

    fn start(&mut self, _: &mut Context) {
        let [x, y, z] = self.stance.position;
        let top = y + self.stance.extent[1] + SLING;
        self.waypoints = vec![[x, top, z], [x, self.hanging.position[1].max(top), z]];
    }

    fn step(&mut self, cx: &mut Context) {
        if !follow(&self.hanging, &mut self.waypoints, cx) {
            return;
        }
        if std::mem::replace(&mut self.is_hooked, true) {
            return cx.finish();
        }
        let [x, y, z] = self.hanging.position;
        self.waypoints = vec![[x, y + LIFT, z]];
        cx.start(StartSuspended { load: self.load.id, hook: self.hook.id });
        cx.wake_next_tick();
    }
}

#[derive(Message)]
#[storm(starts = "standard:seated")]
pub(crate) struct StartSeated {
    part: Id,
    seat: Id,
}

/// Declares a verb twice: to the role `surface`, and to the role `seat`.
pub(crate) fn to_each_place(kind: &mut Declaration, verb: impl Fn(&str) -> Verb) {
    let fits = "has(load, component) && load.component.shape == seat.accepts";
    kind.verb(verb("surface").changes(&CHANGES));
    kind.verb(unbolted(
        verb("seat").changes(&CHANGES).when(fits, "wrong_seat", "{load} does not go on {seat}"),
        "seat",
    ));
}

pub(crate) fn set_down(
    load: Id,
    surface: &Option<Role<Surface>>,
    seat: &Option<Role<Seat>>,
    cx: &mut Context,
) {
    match (seat, surface) {
        (Some(seat), _) => cx.start(StartSeated { part: load, seat: seat.id }),
        (_, Some(surface)) => cx.start(StartOn { thing: load, base: surface.id }),
        _ => {}
    }
    cx.finish();
}

/// Moves a hanging load over a surface or its seat, and lowers it there.
#[derive(Relation)]
#[storm(phrase = "{actor} lowers {load} onto {seat ? seat : surface}", sends(StartOn, StartSeated))]
pub(crate) struct Lowering {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    load: Role<Liftable>,
    surface: Option<Role<Surface>>,
    #[storm(exclusive)]
    seat: Option<Role<Seat>>,
    #[storm(from = "first(near in nearby(hook, load, 30 m): !suspended(load) || suspended(load, near))")]
    hook: Role<Hook>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(of = "load")]
    stance: View<Stance>,
    #[storm(of = "surface")]
    top: Option<View<Stance>>,
    #[storm(of = "seat")]
    base: Option<View<Stance>>,
    #[storm(of = "hook")]
    hanging: View<Body>,
    #[storm(unit = "m", detail)]
    waypoints: Vec<Vector>,
}

impl Behavior for Lowering {
    fn declare(kind: &mut Declaration) {
        to_each_place(kind, |place| {
            let lower = Verb::new("lower", &["load", place]).within(place, "1.5 m");
            within_jib(lower, place).when(
                "suspended(load, hook)",
                "not_suspended",
                "{load} is not hanging from a crane",
            )
        });
        kind.gesture(Gesture::new("point").at("load"));
        kind.lacking("hook", "no_crane", "there is no crane near {load}").needs_free_hand("actor");
    }

    fn start(&mut self, _: &mut Context) {
        let Some(place) = self.base.as_ref().or(self.top.as_ref()) else { return };
        let ([hook_x, height, hook_z], [x, y, z]) = (self.hanging.position, place.position);
        let end = y + place.extent[1] + height - self.stance.position[1];
        let clear = height.max(end + LIFT / 2.0);
        self.waypoints = vec![[x, end, z], [x, clear, z], [hook_x, clear, hook_z]];
    }

    fn step(&mut self, cx: &mut Context) {
        if follow(&self.hanging, &mut self.waypoints, cx) {
            set_down(self.load.id, &self.surface, &self.seat, cx);
        }
    }
}
