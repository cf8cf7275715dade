//! What behavior trees are made of, besides verbs: going, looking, gesturing and choosing.

mod bearing;
mod choosing;
mod going;

use storm_sdk::Plain;
use storm_sdk::standard::Waypoint;

storm_sdk::plugin! {
    interfaces: [Waypoint],
    kinds: [Plain<Waypoint>, bearing::Facing, bearing::Gesturing],
    nodes: [
        going::GoTo,
        going::PlaceAround,
        going::PlaceAway,
        bearing::LookAt,
        bearing::MakeGesture,
        choosing::ChooseWaypoint,
        choosing::Choose,
        choosing::Chance,
        choosing::Cooldown,
    ],
}
