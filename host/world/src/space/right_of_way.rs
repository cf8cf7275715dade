//! Who gives way to whom, where walkers meet.
//!
//! Avoidance alone lets people walk on each other's heels, and jams in a door. So a walker also keeps a time gap to
//! those ahead, as in the collision-free speed model (Tordeux and others, 2016), and that gap sets the flow.

use glam::{DVec2, Vec3Swizzles};

use super::Journey;
use super::avoidance::{HalfPlane, Person};

/// The seconds that a walker keeps behind somebody who goes the same way. It is fitted to the flows that
/// `docs/performance.md` cites.
const TIME_GAP: f64 = 0.42;
/// With their shoulders turned, two walkers can come this near, as a share of their radii.
const SQUEEZE: f64 = 0.8;
/// A walker who has to give way leaves this much room, as a share of both radii.
const BERTH: f64 = 1.4;
/// Oncoming walkers contest the way from this distance, as a share of both radii.
const CONTEST: f64 = 2.0;
/// After this many ticks of a standoff, one side backs away.
const YIELDING: u32 = 30;
/// Whoever gives way would like this share of their velocity, backwards and to the side.
const BACKING: DVec2 = DVec2::new(-0.2, 0.4);
/// Those who are this near behind them, as a share of both radii, back away at this share of their speed. A crowd
/// would otherwise pin its front rank in the door.
const PRESSED: (f64, f64) = (1.2, 0.3);
/// A walker whose standoff has lasted into this range passes through, since the other side has nowhere to go.
pub(super) const PASSING: std::ops::Range<u32> = 450..480;
/// In a standoff, the way belongs to whoever heads more in this direction. It is the same for all, so a whole
/// stream passes while the other waits.
const PRIORITY: DVec2 = DVec2::new(0.8, 0.6);
/// The cosine and sine of a small turn. All walkers give way to the same side, which prevents deadlocks.
const SIDESTEP: DVec2 = DVec2::new(0.96, 0.28);
/// Among this many walkers, those who meet head on keep to one side from afar, and so form lanes.
const THRONG: usize = 3;
/// The cosine and sine of that turn.
const LANE_CHANGE: DVec2 = DVec2::new(0.88, 0.474_973_683_481_516_7);
/// Two courses are head on if the cosine between them is below this.
const HEAD_ON: f64 = -0.7;

/// Why a velocity is ruled out. A walker who cannot meet all its limits meets the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Duty {
    Contact,
    Yielding,
    Following,
    Avoiding,
}

/// What its neighbours demand of one walker.
#[derive(Default)]
pub(super) struct Encounters {
    pub(super) limits: Vec<(Duty, HalfPlane)>,
    sidesteps: bool,
    changes_lane: bool,
    /// Somebody ahead keeps the walker to less than half its speed.
    pub(super) is_queuing: bool,
    is_contested: bool,
    is_yielding: bool,
    is_pressed: bool,
}

impl Encounters {
    /// The walker would like the velocity `wanted`, and avoids collisions within `horizon` seconds.
    pub(super) fn of(
        (walker, journey): (&Person, &Journey),
        neighbours: &[Person],
        wanted: DVec2,
        horizon: f64,
    ) -> Self {
        let mut encounters = Self { limits: Vec::with_capacity(2 * neighbours.len()), ..Self::default() };
        let walkers = neighbours.iter().filter(|other| other.gait.is_some()).count();
        let course = walker.gait.map_or(DVec2::ZERO, |gait| gait.course);
        for other in neighbours {
            let avoid = |encounters: &mut Self| {
                let limit = HalfPlane::of_person(walker, other, horizon);
                encounters.sidesteps |= !limit.admits(wanted);
                encounters.limits.push((Duty::Avoiding, limit));
            };
            // A walker must be able to catch up with its goal, and does not queue behind it.
            let Some(other_gait) = other.gait.filter(|_| journey.goal != Some(other.object)) else {
                if !journey.is_pushing() {
                    avoid(&mut encounters);
                }
                continue;
            };
            let other_course = other_gait.course;
            let alignment = course.dot(other_course);
            if alignment <= 0.0 && PASSING.contains(&journey.standoff) {
                continue;
            }
            let offset = (other.position - walker.position).xz();
            let (distance, radii) = (offset.length(), walker.radius + other.radius);
            let towards = if distance > 1e-9 { offset / distance } else { walker.side_of(other) };
            // The last two figures are the seconds in which to close the gap, and the top speed of a retreat.
            let keep = |room: f64, seconds: f64, retreat: f64| {
                HalfPlane::of_approach(towards, ((distance - room * radii) / seconds).max(-retreat))
            };
            encounters.limits.push((Duty::Contact, keep(SQUEEZE, 0.15, 0.5)));
            if alignment > 0.0 {
                // Both walkers work out the same lead, with opposite signs, so exactly one follows.
                let lead = offset.dot(course + other_course);
                if lead > 0.0 || (lead == 0.0 && other.object < walker.object) {
                    let limit = keep(1.0, TIME_GAP, 0.3);
                    encounters.is_pressed |= distance < PRESSED.0 * radii
                        && (other_gait.standoff >= YIELDING || other_gait.velocity.dot(other_course) < 0.0);
                    encounters.is_queuing |= !limit.admits(wanted / 2.0);
                    encounters.sidesteps |= other_gait.speed < 0.9 * journey.speed && !limit.admits(wanted);
                    encounters.limits.push((Duty::Following, limit));
                }
            } else if offset.dot(course - other_course) > 0.0 {
                let is_near = distance < CONTEST * radii;
                encounters.is_contested |= is_near;
                if is_near && journey.standoff.max(other_gait.standoff) >= YIELDING {
                    encounters.sidesteps = true;
                    if (other_course - course).dot(PRIORITY) > 0.0 {
                        encounters.is_yielding = true;
                        encounters.limits.push((Duty::Yielding, keep(BERTH, TIME_GAP, 0.6)));
                    }
                } else if walkers >= THRONG && alignment < HEAD_ON {
                    encounters.changes_lane = true;
                } else {
                    avoid(&mut encounters);
                }
            }
        }
        encounters
    }

    pub(super) fn admit(&self, wanted: DVec2) -> bool {
        !self.is_yielding && !self.changes_lane && self.limits.iter().all(|(_, limit)| limit.admits(wanted))
    }

    /// The velocity to come as near to as the limits allow.
    pub(super) fn steer(&self, wanted: DVec2) -> DVec2 {
        match self {
            Self { is_yielding: true, .. } => wanted.rotate(BACKING),
            Self { is_pressed: true, .. } => wanted * -PRESSED.1,
            Self { changes_lane: true, .. } => wanted.rotate(LANE_CHANGE),
            Self { sidesteps: true, .. } => wanted.rotate(SIDESTEP),
            _ => wanted,
        }
    }

    /// The walker's standoff after a tick in which it is held up. `None` if nobody contests its way.
    pub(super) fn prolong(&self, standoff: u32) -> Option<u32> {
        // Whoever waits for their turn never comes to pass through the others.
        let is_patient = (self.is_yielding || self.is_queuing) && standoff >= 2 * YIELDING;
        (self.is_contested && standoff < PASSING.start).then(|| standoff + u32::from(!is_patient))
    }
}
