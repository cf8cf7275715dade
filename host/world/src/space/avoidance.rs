//! Keeps walkers apart, by optimal reciprocal collision avoidance (van den Berg and others, 2011).
//!
//! Each neighbour rules out a half-plane of velocities, and the walker takes the remaining velocity nearest
//! to the one it wants. All walkers decide from the same state, so their order does not matter.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::geometry::Footprint;
use crate::ObjectId;

/// What two people leave between them, in metres.
const GAP: f64 = 0.06;
/// The seconds allowed to separate from an overlapping person, and the least time in which to reach a wall.
const REACTION: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct Person {
    pub(crate) object: ObjectId,
    pub(crate) position: DVec3,
    pub(crate) radius: f64,
    /// `None` for somebody who stands, or only turns.
    pub(crate) gait: Option<Gait>,
}

/// What others can see of a walk. It is copied from the journey, so that a neighbour is read from one place.
#[derive(Clone, Copy)]
pub(crate) struct Gait {
    pub(super) velocity: DVec2,
    pub(super) course: DVec2,
    pub(super) speed: f64,
    pub(super) standoff: u32,
}

/// The velocities on the side of `point` towards which `normal` points.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    point: DVec2,
    normal: DVec2,
}

impl Person {
    fn velocity(&self) -> DVec2 {
        self.gait.map_or(DVec2::ZERO, |gait| gait.velocity)
    }

    /// The direction in which somebody on the same spot is taken to be, so that the two part.
    pub(super) fn side_of(&self, other: &Self) -> DVec2 {
        if self.object < other.object { DVec2::X } else { DVec2::NEG_X }
    }
}

impl HalfPlane {
    /// The velocities that go in a direction at no more than this speed.
    pub(super) fn of_approach(direction: DVec2, speed: f64) -> Self {
        Self { point: direction * speed, normal: -direction }
    }

    pub(super) fn admits(self, velocity: DVec2) -> bool {
        (velocity - self.point).dot(self.normal) >= -1e-9
    }

    /// The velocities that keep two people apart for `horizon` seconds. If both walk, each makes half of the
    /// change.
    pub(super) fn of_person(walker: &Person, other: &Person, horizon: f64) -> Self {
        let offset = (other.position - walker.position).xz();
        let reach = walker.radius + other.radius + GAP;
        let share: f64 = if other.gait.is_some() { 0.5 } else { 1.0 };
        let span = offset.length_squared();
        if span <= reach * reach {
            let normal = -offset.normalize_or(walker.side_of(other));
            return Self { point: normal * (share * (reach - span.sqrt()) / REACTION).min(0.5), normal };
        }
        let closing = walker.velocity() - other.velocity();
        let from_cap = closing - offset / horizon;
        let along = from_cap.dot(offset);
        let (change, normal) = if along < 0.0 && along * along > reach * reach * from_cap.length_squared() {
            let normal = from_cap.normalize();
            (normal * reach / horizon - from_cap, normal)
        } else {
            let side: f64 = if offset.perp_dot(from_cap) > 0.0 { 1.0 } else { -1.0 };
            let tangent = offset.rotate(DVec2::new((span - reach * reach).sqrt(), side * reach)) / span;
            (tangent * closing.dot(tangent) - closing, tangent.perp() * side)
        };
        Self { point: walker.velocity() + change * share, normal }
    }

    pub(super) fn of_solid(walker: &Person, solid: Footprint) -> Self {
        let away = walker.position.xz() - solid.nearest(walker.position.xz());
        let normal = away.normalize_or((walker.position.xz() - solid.centre).normalize_or(DVec2::X));
        Self { point: -normal * (away.length() - walker.radius).max(0.0) / REACTION, normal }
    }
}

/// The velocity within `speed` and the limits that is nearest to `wanted`. If no velocity meets all the
/// limits, the walker meets the earlier ones and slows down.
pub(super) fn give_way(wanted: DVec2, speed: f64, limits: &[HalfPlane]) -> DVec2 {
    let mut best = wanted;
    for (count, limit) in limits.iter().enumerate() {
        if !limit.admits(best) {
            match on_edge(*limit, &limits[..count], wanted, speed) {
                Some(velocity) => best = velocity,
                None => return best * 0.25,
            }
        }
    }
    best
}

fn on_edge(limit: HalfPlane, others: &[HalfPlane], wanted: DVec2, speed: f64) -> Option<DVec2> {
    let foot = limit.normal * limit.point.dot(limit.normal);
    let direction = limit.normal.perp();
    let room = Some(speed * speed - foot.length_squared()).filter(|room| *room >= 0.0)?.sqrt();
    let mut least = -room;
    let mut most = room;
    for other in others {
        let slope = direction.dot(other.normal);
        let shortfall = (other.point - foot).dot(other.normal);
        match slope {
            _ if slope > 1e-9 => least = least.max(shortfall / slope),
            _ if slope < -1e-9 => most = most.min(shortfall / slope),
            _ if shortfall > 0.0 => return None,
            _ => {}
        }
    }
    (least <= most).then(|| foot + direction * wanted.dot(direction).clamp(least, most))
}
