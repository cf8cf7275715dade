//! Shortest ways around solid objects: A* over the corners of their footprints.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::geometry::{Footprint, Volume};
use crate::{ObjectId, World};

/// Walkers step over what is lower than this.
const STEP_HEIGHT: f64 = 0.15;
/// How far aside a path may stray. A wider search runs only when a narrower one fails.
const DETOURS: [f64; 3] = [4.0, 16.0, 64.0];
const OBSTACLES_AT_MOST: usize = 256;
const DIRECTIONS: u32 = 16;

/// A walk in progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Journey {
    /// It is told of the arrival, and the journey ends with it.
    pub(crate) relation: ObjectId,
    pub(crate) goal: Option<ObjectId>,
    /// The destination, or where the goal was when the way was planned.
    pub(crate) place: DVec2,
    pub(crate) within: f64,
    pub(crate) speed: f64,
    /// The next is last.
    pub(crate) waypoints: Vec<DVec2>,
}

impl World {
    /// The turning points of a way to within reach of `goal`, or of `place` if there is none.
    /// It is empty if the walker is there already.
    pub(crate) fn plan_path(
        &self,
        walker: ObjectId,
        goal: Option<ObjectId>,
        place: DVec2,
        within: f64,
    ) -> Option<Vec<DVec2>> {
        let own: Volume = self.volume(walker)?;
        let (start, clearance): (DVec2, f64) = (own.pose.position.xz(), own.size.xz().max_element() / 2.0);
        let target: Footprint = match goal {
            Some(goal) => self.volume(goal)?.footprint(),
            None => Footprint::point(place),
        };
        let arrives = |spot: DVec2| match goal {
            Some(goal) => self.reaches_from(walker, spot, goal, within),
            None => spot.distance(place) <= within + 1e-6,
        };
        if arrives(start) {
            return Some(Vec::new());
        }
        let end: DVec2 = target.nearest(start);
        // People are walked around where there is room, and brushed past where there is not.
        let attempts = [(DETOURS[0], true)].into_iter().chain(DETOURS.map(|detour| (detour, false)));
        attempts.into_iter().find_map(|(detour, avoids_people)| {
            let (centre, radius): (DVec2, f64) = (start.midpoint(end), start.distance(end) / 2.0 + detour);
            let obstacles: Vec<Footprint> = self.obstacles(walker, centre, radius + clearance, avoids_people);
            let is_open = |spot: DVec2| {
                spot.distance(centre) <= radius
                    && !obstacles.iter().any(|obstacle| obstacle.grown(clearance).contains(spot))
            };
            let fits = |spot: DVec2| is_open(spot) && arrives(spot);
            let exact: Option<DVec2> = Some(place).filter(|place| goal.is_none() && fits(*place));
            let facing: Option<DVec2> = exact.or_else(|| standing_spot(target, start, within, fits));
            // Most walks are straight, and trying the other sides would cost many times more.
            if let Some(spot) = facing.filter(|spot| is_clear(start, *spot, &obstacles, clearance)) {
                return Some(vec![spot]);
            }
            let sides = (0..DIRECTIONS).filter(|_| exact.is_none()).filter_map(|step| {
                let direction: DVec2 = DVec2::from_angle(TAU * f64::from(step) / f64::from(DIRECTIONS));
                standing_spot(
                    target,
                    target.centre + direction * (target.radius() + within + 1.0),
                    within,
                    fits,
                )
            });
            let stands: Vec<DVec2> = facing.into_iter().chain(sides).collect();
            let mut on_the_way: Vec<&Footprint> = obstacles.iter().collect();
            let aside = |obstacle: &Footprint| obstacle.distance(start) + obstacle.distance(end);
            on_the_way.sort_by(|one, other| aside(one).total_cmp(&aside(other)));
            let corners = on_the_way
                .iter()
                .take(OBSTACLES_AT_MOST)
                .flat_map(|obstacle| obstacle.grown(clearance + 0.02).corners());
            search(
                start,
                &corners.filter(|corner| is_open(*corner)).collect::<Vec<DVec2>>(),
                &stands,
                &obstacles,
                clearance,
            )
        })
    }

    /// Whether something solid has come to be where a walker is about to step.
    pub(crate) fn is_step_blocked(&self, walker: ObjectId, next: DVec2) -> bool {
        self.obstacles(walker, next, 0.0, false).iter().any(|obstacle| obstacle.contains(next))
    }

    /// What the walker stands inside is left out, so that it can walk out.
    fn obstacles(
        &self,
        walker: ObjectId,
        centre: DVec2,
        radius: f64,
        includes_people: bool,
    ) -> Vec<Footprint> {
        let Some(own) = self.volume(walker) else { return Vec::new() };
        let counts = |object: ObjectId| {
            (self.is_solid(object) || (includes_people && self.is_humanoid(object)))
                && self.state.space.root(object) != walker
        };
        let volumes = self.around(centre, radius + 1e-6, counts).into_iter().map(|(_, volume)| volume);
        let in_the_way =
            volumes.filter(|volume| volume.top() > own.bottom() + STEP_HEIGHT && volume.bottom() < own.top());
        in_the_way
            .map(Volume::footprint)
            .filter(|obstacle| !obstacle.contains(own.pose.position.xz()))
            .collect()
    }
}

/// The best distance at which to stand from a target, on the side that faces `from`.
fn standing_spot(target: Footprint, from: DVec2, within: f64, fits: impl Fn(DVec2) -> bool) -> Option<DVec2> {
    let edge: DVec2 = target.nearest(from);
    let outward: DVec2 = (from - edge).normalize_or(DVec2::X);
    [0.7, 0.8, 0.9, 0.98, 0.5, 0.3]
        .into_iter()
        .map(|fraction| edge + outward * within * fraction)
        .find(|spot| fits(*spot))
}

/// A walker who stands close to an obstacle may leave through its margin, though not through it.
fn is_clear(from: DVec2, to: DVec2, obstacles: &[Footprint], clearance: f64) -> bool {
    !obstacles.iter().any(|obstacle| {
        let grown: Footprint = obstacle.grown(clearance);
        if grown.contains(from) { obstacle.blocks(from, to) } else { grown.blocks(from, to) }
    })
}

fn search(
    start: DVec2,
    corners: &[DVec2],
    stands: &[DVec2],
    obstacles: &[Footprint],
    clearance: f64,
) -> Option<Vec<DVec2>> {
    let points: Vec<DVec2> = std::iter::once(&start).chain(corners).chain(stands).copied().collect();
    let remaining = |point: &DVec2| stands.iter().map(|stand| stand.distance(*point)).reduce(f64::min);
    let estimates: Vec<f64> = points.iter().map(remaining).collect::<Option<_>>()?;
    let mut reached: Vec<Option<(usize, f64)>> = vec![None; points.len()];
    // Edges are tested only as they are taken, since most never are. Positive floats order as their bits do.
    let mut edges: BinaryHeap<Reverse<(u64, usize, usize)>> = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((_, to, from))) = edges.pop() {
        if reached[to].is_some() || (to != 0 && !is_clear(points[from], points[to], obstacles, clearance)) {
            continue;
        }
        let length: f64 = reached[from].map_or(0.0, |(_, length)| length) + points[from].distance(points[to]);
        reached[to] = Some((from, length));
        if to > corners.len() {
            let back = std::iter::successors(Some(to), |point| reached[*point].map(|(from, _)| from));
            return Some(back.take_while(|point| *point != 0).map(|point| points[point]).collect());
        }
        for next in (1..points.len()).filter(|next| reached[*next].is_none()) {
            edges.push(Reverse((
                (length + points[to].distance(points[next]) + estimates[next]).to_bits(),
                next,
                to,
            )));
        }
    }
    None
}
