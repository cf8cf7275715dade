//! One tick of a walk: along the path, and around the people on it.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::avoidance::{Gait, HalfPlane, Person, give_way};
use super::geometry::Footprint;
use super::path::is_clear;
use super::right_of_way::{Encounters, PASSING};
use crate::state::is_default;
use crate::{ObjectId, Unshared, World, seconds_in, unshared_fields};

/// A walker that is held up plans its path again at this interval, in ticks.
const REPLAN_TICKS: u32 = 15;
/// While a walker's delay is in this range, it pushes past those who stand, instead of avoiding them.
const PUSHING: Range<u32> = 90..120;
/// A corner, or a spot where somebody stands, counts as reached from this many metres.
const NEAR: f64 = 1.0;
/// A walker's course is the direction to the point this many metres along its path. Those who converge on a
/// door from both sides then have much the same course.
const COURSE_LENGTH: f64 = 2.0;
/// The fraction of its radius that a walker keeps clear of a solid, unless its path leads nearer.
const SOLID_CLEARANCE: f64 = 0.8;

/// On stairs and ladders, a walker rises or sinks at this share of its speed at most.
const CLIMBING_PACE: f64 = 0.4;

/// A walk in progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Journey {
    /// The relation that is notified of the arrival. The journey ends when this relation does.
    pub(crate) relation: ObjectId,
    pub(crate) goal: Option<ObjectId>,
    /// The destination, or where the goal was when the path was planned.
    pub(crate) place: DVec2,
    /// The height of the destination.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) level: f64,
    pub(crate) within: f64,
    pub(crate) speed: f64,
    /// The next waypoint is last. With none left, the walker turns to face its goal.
    pub(crate) waypoints: Vec<DVec2>,
    /// The height of each waypoint. It is empty for a walk that keeps to its level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) heights: Vec<f64>,
    pub(crate) velocity: DVec2,
    /// The number of ticks in which the walker made no progress, less those in which it did.
    pub(crate) delay: u32,
    /// Like `delay`, for the ticks in which an oncoming walker was in the way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) standoff: u32,
}

/// A walker's move in one tick.
pub(crate) struct Stride {
    pub(crate) to: DVec2,
    /// Where the walker would like to face.
    pub(crate) ahead: DVec2,
    /// How many waypoints the walker has passed in this stride.
    pub(crate) passed: usize,
    pub(crate) delay: u32,
    pub(crate) standoff: u32,
    pub(crate) result: StrideResult,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StrideResult {
    GoOn,
    PlanAgain,
    /// Somebody stands on the destination, so the walker can get no nearer.
    NearEnough,
}

impl Unshared for Journey {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, waypoints, heights)
    }
}

impl Journey {
    pub(crate) fn new(
        relation: ObjectId,
        goal: Option<ObjectId>,
        place: DVec3,
        within: f64,
        speed: f64,
    ) -> Self {
        Self {
            relation,
            goal,
            place: place.xz(),
            level: place.y,
            within,
            speed,
            waypoints: Vec::new(),
            heights: Vec::new(),
            velocity: DVec2::ZERO,
            delay: 0,
            standoff: 0,
        }
    }

    pub(crate) fn destination(&self) -> DVec3 {
        DVec3::new(self.place.x, self.level, self.place.y)
    }

    /// Takes a stride from a position, and returns the new position.
    pub(crate) fn advance(&mut self, from: DVec3, stride: &Stride) -> DVec3 {
        let left = self.waypoints.len() - stride.passed;
        let height = match (self.waypoints.last(), self.heights.last()) {
            _ if stride.passed > 0 => self.heights.get(left).copied().unwrap_or(from.y),
            (Some(next), Some(height)) => {
                let share = from.xz().distance(stride.to) / from.xz().distance(*next).max(1e-9);
                from.y + (height - from.y) * share.min(1.0)
            }
            _ => from.y,
        };
        self.waypoints.truncate(left);
        self.heights.truncate(left);
        self.velocity = (stride.to - from.xz()) / seconds_in(1) + 0.0;
        self.delay = stride.delay;
        self.standoff = stride.standoff;
        DVec3::new(stride.to.x, height, stride.to.y)
    }

    /// Off the ground, a walker keeps to its route, since giving way could take it over an edge.
    fn climbing(&self, from: DVec3) -> Option<Stride> {
        let (next, height) = self.waypoints.last().zip(self.heights.last())?;
        if from.y == 0.0 && *height == 0.0 {
            return None;
        }
        let (run, rise) = (next.distance(from.xz()), (height - from.y).abs());
        let share = self.speed * seconds_in(1) / run.max(rise / CLIMBING_PACE).max(1e-9);
        let to = if share < 1.0 { from.xz().lerp(*next, share) } else { *next };
        let passed = usize::from(share >= 1.0 || run == 0.0);
        Some(Stride {
            to,
            ahead: *next - from.xz(),
            passed,
            delay: 0,
            standoff: 0,
            result: StrideResult::GoOn,
        })
    }

    /// The point this far along the path from `start`, and the number of waypoints up to it.
    fn along(&self, start: DVec2, mut left: f64) -> (DVec2, usize) {
        let mut to = start;
        let mut passed: usize = 0;
        for next in self.waypoints.iter().rev() {
            if next.distance(to) > left {
                return (to.move_towards(*next, left), passed);
            }
            (left, to, passed) = (left - next.distance(to), *next, passed + 1);
        }
        (to, passed)
    }

    /// None once the walker only turns.
    pub(super) fn gait(&self, start: DVec2) -> Option<Gait> {
        let course = (self.along(start, COURSE_LENGTH).0 - start).normalize_or_zero();
        let Self { velocity, speed, standoff, .. } = *self;
        (!self.waypoints.is_empty()).then_some(Gait { velocity, course, speed, standoff })
    }

    pub(super) fn is_pushing(&self) -> bool {
        PUSHING.contains(&self.delay)
    }

    /// The stride that the walker would take with nobody in the way.
    fn unhindered(&self, start: DVec2) -> Stride {
        let (to, passed) = self.along(start, self.speed * seconds_in(1));
        // A count runs on through its last resort, and otherwise falls.
        let eased = |count: u32, last_resort: Range<u32>| {
            if last_resort.contains(&count) { (count + 1) % last_resort.end } else { count.saturating_sub(1) }
        };
        let (delay, standoff) = (eased(self.delay, PUSHING), eased(self.standoff, PASSING));
        Stride { to, ahead: to - start, passed, delay, standoff, result: StrideResult::GoOn }
    }
}

impl World {
    pub(crate) fn stride(&self, walker: &Person, journey: &Journey, neighbours: &[Person]) -> Stride {
        if let Some(stride) = journey.climbing(walker.position) {
            return stride;
        }
        let free = journey.unhindered(walker.position.xz());
        let (stride, is_queuing) = match journey.waypoints.last() {
            Some(next) if !neighbours.is_empty() => self.sidestep(walker, (journey, *next), neighbours, free),
            _ => (free, false),
        };
        let start = walker.position.xz();
        let room = SOLID_CLEARANCE * walker.radius;
        // A walker caught between a person and a solid can oscillate, and each step forwards would otherwise
        // reduce the delay.
        let has_turned_back =
            (stride.to - start).dot(journey.velocity) < 0.0 && !journey.is_pushing() && !is_queuing;
        let stride =
            Stride { delay: if has_turned_back { journey.delay + 1 } else { stride.delay }, ..stride };
        let solids = self.obstacles_of(walker.object, stride.to, room);
        // After giving way to somebody, the walker may graze a solid. It then slides along the solid.
        let slid = |to: DVec2, solid: &Footprint| {
            let spots = journey.waypoints.iter().chain([&start]);
            let allowed = spots.map(|spot| solid.distance(*spot)).fold(room, f64::min);
            let nearest = solid.nearest(to);
            let is_too_near = nearest.distance(to) + 1e-6 < allowed;
            if is_too_near { nearest + (to - nearest).normalize_or_zero() * allowed } else { to }
        };
        match solids.iter().fold(stride.to, slid) {
            to if solids.iter().any(|solid| solid.contains(to) || solid.contains(stride.to)) => {
                Stride { to: start, passed: 0, result: StrideResult::PlanAgain, ..stride }
            }
            to if to != stride.to => Stride { to, passed: 0, result: StrideResult::PlanAgain, ..stride },
            _ => stride,
        }
    }

    /// Also returns whether the walker is in a queue.
    fn sidestep(
        &self,
        walker: &Person,
        (journey, next): (&Journey, DVec2),
        neighbours: &[Person],
        free: Stride,
    ) -> (Stride, bool) {
        let start = walker.position.xz();
        let wanted = free.ahead / seconds_in(1);
        // What lies beyond the end of the walk is not in the way.
        let horizon = (start.distance(journey.waypoints[0]) / journey.speed).clamp(0.2, 1.0);
        let mut encounters = Encounters::of((walker, journey), neighbours, wanted, horizon);
        if encounters.admit(wanted) {
            return (free, false);
        }
        encounters.limits.sort_by_key(|(duty, _)| *duty);
        let people = encounters.limits.iter().map(|(_, limit)| *limit);
        let solids = self.obstacles_of(walker.object, start, walker.radius + NEAR);
        let limits: Vec<_> =
            solids.iter().map(|solid| HalfPlane::of_solid(walker, *solid)).chain(people).collect();
        let to = start + give_way(encounters.steer(wanted), journey.speed, &limits) * seconds_in(1);

        let is_held_up = next.distance(start) - next.distance(to) < 0.25 * journey.speed * seconds_in(1);
        let delay = match journey.delay.saturating_add(1) {
            _ if !is_held_up || journey.is_pushing() => free.delay,
            // Nobody pushes from within a queue.
            delay if delay == PUSHING.start && encounters.is_queuing => delay - REPLAN_TICKS,
            delay => delay,
        };
        let standoff = encounters.prolong(journey.standoff).filter(|_| is_held_up).unwrap_or(free.standoff);
        let is_on_spot = |other: &Person| {
            let spot = DVec3::new(next.x, other.position.y, next.y);
            other.gait.is_none() && other.position.distance(spot) < walker.radius + other.radius + 0.1
        };
        let (passed, is_taken) = match journey.waypoints.as_slice() {
            _ if next.distance(to) > NEAR => (false, false),
            // A walker who leans on a wall is within its full clearance, and would take any way for clear.
            [.., after, _] => (
                is_clear(to, *after, &solids, SOLID_CLEARANCE * walker.radius)
                    || neighbours.iter().any(is_on_spot),
                false,
            ),
            _ => (false, journey.goal.is_none() && neighbours.iter().any(is_on_spot)),
        };
        let result = match is_held_up && delay.is_multiple_of(REPLAN_TICKS) {
            true if is_taken => StrideResult::NearEnough,
            true => StrideResult::PlanAgain,
            false => StrideResult::GoOn,
        };
        let ahead = to - start + free.ahead / 2.0;
        (Stride { to, ahead, passed: passed.into(), delay, standoff, result }, encounters.is_queuing)
    }
}
