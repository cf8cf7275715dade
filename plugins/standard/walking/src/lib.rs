//! Walking. The host finds the way; these relations claim the legs and say how fast they go.

use storm_sdk::Hit;
use storm_sdk::events::{Arrived, Blocked};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Humanoid, Legs};

const NO_PATH: &str = "no_path";
const OFF_THE_GROUND: &str = "off_the_ground";
/// How far above or below a floor a spot on it may be given, in metres.
const LEEWAY: f64 = 0.5;

/// Walks up to something, going around what is in the way. It replaces an earlier walk.
#[derive(Relation)]
#[storm(phrase = "{actor} walks to {goal}", handles(Arrived, Blocked))]
struct Walking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    goal: Role,
    #[storm(resource_of = "actor", takeover)]
    legs: Role<Legs>,
    /// How near is near enough.
    #[storm(unit = "m", min = "0")]
    within: f64,
    /// A share of the usual speed: 2 is a run.
    #[storm(default = "1", min = "0.01", max = "10")]
    pace: f64,
}

/// Brings an actor into reach of what it was asked to work on. Unlike a walk, it displaces nothing.
#[derive(Relation)]
#[storm(phrase = "{actor} walks to {goal}", handles(Arrived, Blocked))]
struct Approaching {
    #[storm(actor)]
    actor: Role<Humanoid>,
    goal: Role,
    #[storm(resource_of = "actor", exclusive)]
    legs: Role<Legs>,
    #[storm(unit = "m", min = "0")]
    within: f64,
    /// A share of the usual speed: 2 is a run.
    #[storm(default = "1", min = "0.01", max = "10")]
    pace: f64,
}

/// Walks to a spot on the ground.
#[derive(Relation)]
#[storm(phrase = "{actor} walks to {to}", handles(Arrived, Blocked))]
struct Going {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(resource_of = "actor", takeover)]
    legs: Role<Legs>,
    #[storm(of = "actor")]
    body: View<Body>,
    /// The spot.
    #[storm(unit = "m")]
    to: Vector,
    /// How near is near enough.
    #[storm(unit = "m", min = "0")]
    within: f64,
    /// A share of the usual speed: 2 is a run.
    #[storm(default = "1", min = "0.01", max = "10")]
    pace: f64,
}

fn to_goal(kind: &mut Declaration, verb: Verb) {
    let within: Parameter = Parameter::new("within", "actor.reach").between("0", "1 km");
    kind.wording(NO_PATH, "{actor} finds no place to stand within reach of {goal}");
    kind.verb(verb.parameter(within).parameter(Parameter::new("pace", "1")).when(
        "goal.root != actor",
        "carried",
        "{goal} goes wherever {actor} does",
    ));
}

/// The three differ only in their declarations and in where they lead.
macro_rules! journey {
    ($kind:ty, $declare:expr, $destination:expr $(, $is_on_a_floor:expr)?) => {
        impl Behavior for $kind {
            fn declare(kind: &mut Declaration) {
                $declare(kind);
            }

            fn check(&self, cx: &Context) -> Result<(), &'static str> {
                let (goal, place): (Id, Vector) = $destination(self);
                let is_on_the_map: bool = place.iter().all(|metres| metres.abs() <= 1e6);
                $(if is_on_the_map && !$is_on_a_floor(self, cx) {
                    return Err(OFF_THE_GROUND);
                })?
                is_on_the_map
                    .then(|| cx.path_length(self.actor.id, goal, place, self.within))
                    .flatten()
                    .map(|_| ())
                    .ok_or(NO_PATH)
            }

            fn start(&mut self, cx: &mut Context) {
                let (goal, place): (Id, Vector) = $destination(&*self);
                cx.travel(self.actor.id, goal, place, self.within, self.legs.speed * self.pace);
            }
        }

        impl Handles<Arrived> for $kind {
            fn handle(&mut self, _: Arrived, cx: &mut Context) {
                cx.finish();
            }
        }

        impl Handles<Blocked> for $kind {
            fn handle(&mut self, _: Blocked, cx: &mut Context) {
                cx.fail(NO_PATH);
            }
        }
    };
}

fn verb(name: &str, targets: &[&str]) -> Verb {
    Verb::new(name, targets).checked().changes(&["object.position"])
}

journey!(Walking, |kind| to_goal(kind, verb("walk", &["goal"])), |own: &Walking| (own.goal.id, [0.0; 3]));
journey!(Approaching, |kind| to_goal(kind, verb("approach", &["goal"]).approaches()), |own: &Approaching| (
    own.goal.id,
    [0.0; 3]
));
journey!(Going, to_spot, |own: &Going| (Id::NONE, own.to), is_on_a_floor);

/// The spot may be on the actor's own level, on the ground, or on top of a solid.
fn is_on_a_floor(going: &Going, cx: &Context) -> bool {
    let [x, y, z] = going.to;
    let is_on_top = |hit: Hit| hit.distance > 0.0;
    (y - going.body.position[1]).abs() < LEEWAY
        || y.abs() < LEEWAY
        || cx.cast_ray([x, y + LEEWAY / 2.0, z], [x, y - LEEWAY / 2.0, z]).is_some_and(is_on_top)
}

fn to_spot(kind: &mut Declaration) {
    let within: Parameter = Parameter::new("within", "0").between("0", "1 km");
    kind.wording(NO_PATH, "{actor} finds no way to {to}");
    let walk: Verb = verb("walk", &[])
        .parameter(Parameter::required("to"))
        .parameter(within)
        .parameter(Parameter::new("pace", "1"));
    kind.wording(OFF_THE_GROUND, "{to} is not on the ground: Y is up").verb(walk);
}

storm_sdk::plugin! { interfaces: [Legs], kinds: [Plain<Legs>, Walking, Approaching, Going] }
