//! Going somewhere, and working out where.

use std::f64::consts::TAU;

use storm_sdk::prelude::*;

#[derive(Message)]
#[storm(verb = "walk")]
struct WalkTo {
    goal: Id,
    #[storm(unit = "m")]
    within: f64,
    pace: f64,
}

#[derive(Message)]
#[storm(verb = "walk")]
struct WalkToSpot {
    #[storm(unit = "m")]
    to: Vector,
    #[storm(unit = "m")]
    within: f64,
    pace: f64,
}

/// Walks to a thing, even one that moves, or else to a spot. It fails if there is no way.
#[derive(Node)]
#[storm(sends(WalkTo, WalkToSpot))]
pub(crate) struct GoTo {
    /// Who walks, if not `self`.
    #[storm(input)]
    actor: Id,
    #[storm(input)]
    goal: Id,
    /// Where to go if there is no `goal`.
    #[storm(input, unit = "m", default = "[0, -1e6, 0]")]
    spot: Vector,
    /// How near is near enough. By default 0.9 m from a goal, and right on a spot.
    #[storm(input, unit = "m", min = "0")]
    within: f64,
    /// A share of the usual speed: 2 is a run.
    #[storm(input, default = "1", min = "0.01", max = "10")]
    pace: f64,
}

impl Tick for GoTo {
    fn declare(kind: &mut Declaration) {
        kind.wording("nowhere", "there is neither a goal nor a spot to go to");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        let Self { actor, goal, spot, within, pace } = *self;
        match cx.cue() {
            Cue::Heard(result) => result,
            _ if goal.is_some() => {
                cx.request(actor, WalkTo { goal, within: if within > 0.0 { within } else { 0.9 }, pace })
            }
            _ if spot[1] > -1e6 => cx.request(actor, WalkToSpot { to: spot, within, pace }),
            _ => Status::Refused("nowhere"),
        }
    }
}

/// The spot at an angle and a distance from a centre.
pub(crate) fn beside([x, y, z]: Vector, angle: f64, distance: f64) -> Vector {
    [x + distance * libm::sin(angle), y, z + distance * libm::cos(angle)]
}

fn bearing(from: Vector, to: Vector) -> f64 {
    libm::atan2(to[0] - from[0], to[2] - from[2])
}

/// Finds `self` a place in a ring of people, so that no two have to cross on their way to it.
#[derive(Node)]
#[storm(condition)]
pub(crate) struct PlaceAround {
    #[storm(required, unit = "m")]
    centre: Vector,
    /// All who will stand in the ring.
    #[storm(required)]
    among: Vec<Role<Body>>,
    /// Between two neighbours in it.
    #[storm(input, unit = "m", default = "1.1 m", min = "0")]
    spacing: f64,
    #[storm(output, unit = "m")]
    spot: Vector,
}

impl Tick for PlaceAround {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        let mut ring: Vec<(f64, Id)> =
            self.among.iter().map(|one| (bearing(self.centre, one.position), one.id)).collect();
        ring.sort_by(|one, other| one.0.total_cmp(&other.0));
        let Some(own) = ring.iter().position(|(_, id)| *id == cx.agent()) else { return Status::Failure };
        let step: f64 = TAU / ring.len() as f64;
        // The ring is turned so that, on average, each place is on its own person's side.
        let turn: f64 =
            ring.iter().zip(0..).map(|((angle, _), place)| angle - step * f64::from(place)).sum::<f64>()
                / ring.len() as f64;
        let radius: f64 = if ring.len() > 1 { self.spacing / 2.0 / libm::sin(step / 2.0) } else { 0.0 };
        self.spot = beside(self.centre, turn + step * own as f64, radius);
        Status::Success
    }
}

/// Finds `self` a spot to retreat to. It fails if there is no way to any.
#[derive(Node)]
#[storm(condition)]
pub(crate) struct PlaceAway {
    #[storm(required, unit = "m")]
    from: Vector,
    /// How far to go.
    #[storm(input, unit = "m", default = "4 m", min = "0", max = "1 km")]
    distance: f64,
    #[storm(output, unit = "m")]
    spot: Vector,
    body: View<Body>,
}

impl Tick for PlaceAway {
    fn declare(kind: &mut Declaration) {
        kind.wording("cornered", "{self} has nowhere to go");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        let away: f64 = bearing(self.from, self.body.position) + cx.random() - 0.5;
        let spots = [0.0, 0.6, -0.6, 1.2, -1.2, 1.8, -1.8]
            .map(|turn| beside(self.body.position, away + turn, self.distance));
        let is_near = |spot: &Vector| {
            cx.path_length(cx.agent(), Id::NONE, *spot, 0.0)
                .is_some_and(|length| length <= 1.5 * self.distance)
        };
        let Some(spot) = spots.into_iter().find(is_near) else { return Status::Refused("cornered") };
        self.spot = spot;
        Status::Success
    }
}
