//! Finds the paths along which each part comes out, and the parts that block each path.

use glam::Vec3;
use rayon::prelude::*;
use storm_model::Bounds;

use crate::body::PARALLEL;
use crate::order::{self, Order};
use crate::sweep::Sweep;
use crate::{Fastener, Joint, Kind, Part, Shape, Way, joints};

/// Far enough to leave any assembly.
const FAR: f32 = 1e7;
/// The shares of its own length that a part may move before it turns a corner.
const FIRST_LEGS: [f32; 4] = [1.1, 0.3, 0.55, 0.1];
const WAYS_AT_MOST: usize = 6;
/// How far a part's last leg takes it past what it touched, as a share of its size.
const CLEARANCE: f32 = 0.2;

/// Where a move starts, its direction and its length.
type Leg = (Vec3, Vec3, f32);

/// Sets the joints and the ways of all parts, and returns the order that they allow. Corners are tried for fasteners,
/// and for any part that would otherwise be stuck.
pub(crate) fn find(parts: &mut [Part], shapes: &[Shape]) -> Order {
    let search = |parts: &mut [Part], wanted: Vec<usize>, first_leg: Option<f32>| {
        let ways = |part: &usize| {
            let search = Search::new(parts, shapes, *part);
            match first_leg {
                Some(share) => Search { ways: parts[*part].ways.clone(), ..search }.with_corners(share).ways,
                None => search.with_straights().ways,
            }
        };
        let found: Vec<_> = wanted.par_iter().map(ways).collect();
        wanted.iter().zip(found).for_each(|(part, ways)| parts[*part].ways = ways);
        order::find(parts, shapes).stuck
    };
    joints::find(parts, shapes, &[]);
    let mut stuck = search(parts, (0..parts.len()).filter(|part| !parts[*part].is_base).collect(), None);
    if stuck.iter().any(|part| matches!(parts[*part].joint, Joint::On(_))) {
        joints::find(parts, shapes, &stuck);
        stuck = search(parts, stuck, None);
    }
    for share in FIRST_LEGS {
        stuck = search(parts, stuck, Some(share));
    }
    let order = order::find(parts, shapes);
    let places = order.places(parts.len());
    for (part, place) in parts.iter_mut().zip(&places) {
        part.ways
            .retain(|way| place.is_some() && way.blockers.iter().all(|blocker| places[*blocker].is_some()));
        part.ways.sort_by_key(|way| {
            (way.blockers.iter().any(|blocker| places[*blocker] > *place), way.legs.len(), way.blockers.len())
        });
        part.ways.truncate(WAYS_AT_MOST);
    }
    order::set_supports(parts, shapes, &places);
    for Part { ways, rests_on, .. } in parts.iter_mut().filter(|part| !part.rests_on.is_empty()) {
        // A part would fall before it could take a way that all its supports block.
        ways.retain(|way| rests_on.iter().any(|support| !way.blockers.contains(support)));
    }
    order
}

fn directions(parts: &[Part], shapes: &[Shape], part: usize) -> Vec<Vec3> {
    let mover = &parts[part];
    match (mover.joint, &shapes[mover.shape].fastener) {
        (Joint::On(_), _) => return vec![mover.axis()],
        (_, Some(screw))
            if screw.kind == Kind::Screw && (screw.has_head || mover.joint == Joint::Screwed) =>
        {
            return vec![mover.axis()];
        }
        _ => {}
    }
    // A part slides off along the bolts and the pins that pass through it.
    let fasteners = mover
        .touches
        .iter()
        .map(|other| &parts[*other])
        .filter(|other| shapes[other.shape].fastener.is_some());
    let flats = mover.body.normals.windows(2).map(|pair| pair[0].cross(pair[1]).normalize_or_zero());
    let framed = [mover.rotation, mover.body.rotation]
        .into_iter()
        .flat_map(|turn| [Vec3::Y, Vec3::Z, Vec3::X].map(|axis| turn * axis));
    let axes =
        [Vec3::Y, Vec3::Z, Vec3::X].into_iter().chain(framed).chain(mover.body.normals.iter().copied());
    distinct(axes.chain(fasteners.map(Part::axis)).chain(flats))
}

/// Both senses of each axis that differs from those before it.
fn distinct(axes: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut kept: Vec<Vec3> = Vec::new();
    for axis in axes.filter(|axis| axis.is_normalized()) {
        if kept.len() < 24 && kept.iter().all(|other| other.dot(axis) < PARALLEL) {
            kept.extend([axis, -axis]);
        }
    }
    kept
}

/// Whether a body is round about a direction, so that an overlap along it is a thread or a press fit.
fn is_axis(part: &Part, shapes: &[Shape], direction: Vec3) -> bool {
    if shapes[part.shape].fastener.is_some() {
        return part.axis().dot(direction).abs() > PARALLEL;
    }
    let [x, y, z] = (part.body.principal.transpose() * direction).abs().to_array();
    let spreads = part.body.spreads;
    let is_even = (spreads.y - spreads.x).min(spreads.z - spreads.y) < 0.03 * spreads.y;
    is_even && x.max(y).max(z) > 0.999 && {
        let (across, up) = direction.any_orthonormal_pair();
        let widths = [across, up, (across + up).normalize()]
            .map(|side| part.body.range(side))
            .map(|(low, high)| high - low);
        widths.iter().all(|width| (width / widths[0] - 1.0).abs() < 0.16)
    }
}

pub(crate) fn is_stopped(
    parts: &[Part],
    shapes: &[Shape],
    part: usize,
    (start, direction, length): Leg,
    other: usize,
) -> bool {
    let (mover, obstacle) = (&parts[part], &parts[other]);
    let is_first_leg = start == Vec3::ZERO && mover.touches.binary_search(&other).is_ok();
    let may_rub = is_first_leg
        && (is_axis(mover, shapes, direction)
            || (obstacle.joint != Joint::Screwed && is_axis(obstacle, shapes, direction)));
    let is_threaded = |fastener: &&Fastener| {
        may_rub
            && mover.axis().dot(direction).abs() > PARALLEL
            && (fastener.kind == Kind::Screw || mover.joint != Joint::Seated)
    };
    let thread = shapes[mover.shape]
        .fastener
        .as_ref()
        .filter(is_threaded)
        .map(|fastener| (0.3 * fastener.diameter, 0.53 * fastener.diameter));
    Sweep {
        body: &mover.body,
        start,
        direction,
        length,
        thread: thread.map(|radii| (mover.origin, radii)),
        may_rub,
    }
    .is_stopped_by(&obstacle.body)
}

/// Looks for the ways of one part.
struct Search<'a> {
    parts: &'a [Part],
    shapes: &'a [Shape],
    part: usize,
    /// The screws that pass through it. They hold it, even if it could slide off their points.
    screws: Vec<usize>,
    ways: Vec<Way>,
}

impl<'a> Search<'a> {
    fn new(parts: &'a [Part], shapes: &'a [Shape], part: usize) -> Self {
        let grips = |screw: &usize| {
            let (side, reach) =
                (parts[*screw].axis().any_orthonormal_vector(), 0.3 * shapes[parts[*screw].shape].size.x);
            [side, -side]
                .into_iter()
                .all(|side| is_stopped(parts, shapes, part, (Vec3::ZERO, side, reach), *screw))
        };
        let is_screw =
            |other: &usize| parts[*other].joint == Joint::Screwed && parts[part].joint == Joint::Seated;
        let screws = parts[part].touches.iter().copied().filter(is_screw).filter(grips).collect();
        Self { parts, shapes, part, screws, ways: Vec::new() }
    }

    /// Adds the parts that stop a move to `found`. None if one is the base, or if a known way needs no more than those.
    fn blockers(&self, leg: Leg, mut found: Vec<usize>) -> Option<Vec<usize>> {
        let Self { parts, shapes, part, .. } = *self;
        let is_needless = |found: &[usize]| {
            self.ways.iter().any(|way| way.blockers.iter().all(|blocker| found.contains(blocker)))
        };
        let is_host = |other: usize| parts[part].joint == Joint::On(other) && leg.0 == Vec3::ZERO;
        let mut others: Vec<_> = (0..parts.len())
            .filter(|other| *other != part && parts[*other].joint != Joint::On(part) && !is_host(*other))
            .collect();
        // The parts that could end the search come first.
        others.sort_by_key(|other| {
            (!parts[*other].is_base, !self.ways.iter().any(|way| way.blockers.contains(other)))
        });
        for other in others.iter().copied() {
            if is_needless(&found) {
                return None;
            } else if !found.contains(&other) && is_stopped(parts, shapes, part, leg, other) {
                found.push(
                    Some(other)
                        .filter(|other| !parts[*other].is_base && parts[part].joint != Joint::On(*other))?,
                );
            }
        }
        // A nut goes with its bolt, unless it would run into something that the bolt does not.
        let is_caught = |nut: &usize| {
            others.iter().any(|other| !found.contains(other) && is_stopped(parts, shapes, *nut, leg, *other))
        };
        found.extend(
            (0..parts.len())
                .filter(|nut| parts[*nut].joint == Joint::On(part))
                .filter(is_caught)
                .collect::<Vec<_>>(),
        );
        found.sort_unstable();
        found.dedup();
        Some(found).filter(|found| !is_needless(found))
    }

    fn length(&self, direction: Vec3) -> f32 {
        let (low, high) = self.parts[self.part].body.range(direction);
        high - low
    }

    /// Adds a way whose last leg starts at `corner`, unless it is blocked or needless.
    fn add(&mut self, corner: Vec3, direction: Vec3, known: Vec<usize>) {
        let Some(blockers) = self.blockers((corner, direction, FAR), known) else { return };
        // The part is shown until it is clear of what it touched.
        let mover = &self.parts[self.part];
        let touched = mover
            .touches
            .iter()
            .map(|other| clear_of(mover.body.bounds, self.parts[*other].body.bounds, corner, direction));
        let last = direction
            * (touched.fold(self.length(direction), f32::max)
                + CLEARANCE * mover.body.bounds.size().max_element());
        self.ways.retain(|way| !blockers.iter().all(|blocker| way.blockers.contains(blocker)));
        self.ways.push(Way {
            legs: [corner, last].into_iter().filter(|leg| *leg != Vec3::ZERO).collect(),
            blockers,
        });
    }

    /// Of ways with the same blockers the first is kept, so those that rise come first, and then short ones.
    fn directions(&self) -> Vec<Vec3> {
        let mut directions = directions(self.parts, self.shapes, self.part);
        directions.sort_by_cached_key(|direction| {
            (direction.y < 0.7, direction.y < -0.7, self.length(*direction) as i64)
        });
        directions
    }

    fn with_straights(mut self) -> Self {
        self.directions()
            .into_iter()
            .for_each(|direction| self.add(Vec3::ZERO, direction, self.screws.clone()));
        // A fastener is small enough to get past what is farther off, but no corner gets it past what it touches.
        let mover = &self.parts[self.part];
        let is_plain = |way: &Way| way.blockers.iter().all(|blocker| mover.touches.contains(blocker));
        if self.shapes[mover.shape].fastener.is_none() || self.ways.iter().any(is_plain) {
            self
        } else {
            self.with_corners(FIRST_LEGS[0])
        }
    }

    /// `share` is the part's first leg, as a share of its own length.
    fn with_corners(mut self, share: f32) -> Self {
        let sides = distinct(
            Vec3::AXES.into_iter().chain(Vec3::AXES.map(|axis| self.parts[self.part].rotation * axis)),
        );
        for direction in self.directions() {
            let length = share * self.length(direction);
            let Some(near) = self.blockers((Vec3::ZERO, direction, length), self.screws.clone()) else {
                continue;
            };
            for side in sides.iter().filter(|side| side.dot(direction).abs() < 0.7) {
                self.add(direction * length, *side, near.clone());
            }
        }
        self
    }
}

/// How far one box must move to be clear of another.
fn clear_of(moving: Bounds, other: Bounds, start: Vec3, direction: Vec3) -> f32 {
    let gaps = Vec3::select(
        direction.cmpgt(Vec3::ZERO),
        other.high - moving.low - start,
        other.low - moving.high - start,
    ) / direction;
    (0..3).filter(|axis| direction[*axis].abs() > 0.01).map(|axis| gaps[axis]).fold(FAR, f32::min)
}

/// The largest of the stuck parts, if the base could be taken away from them all.
pub(crate) fn better_base(parts: &[Part], shapes: &[Shape], stuck: &[usize]) -> Option<usize> {
    let base = parts.iter().position(|part| part.is_base)?;
    let is_free = |way: &Vec3| {
        !stuck.iter().any(|other| is_stopped(parts, shapes, base, (Vec3::ZERO, *way, FAR), *other))
    };
    let largest = stuck
        .iter()
        .copied()
        .max_by(|one, other| parts[*one].body.area.total_cmp(&parts[*other].body.area))?;
    directions(parts, shapes, base).iter().any(is_free).then_some(largest)
}

/// The pairs of touching parts, among those that are stuck or fixed, that block each other in every direction.
pub(crate) fn locked_pairs(parts: &[Part], shapes: &[Shape], stuck: &[usize]) -> Vec<(usize, usize)> {
    let is_left = |part: usize| parts[part].is_base || stuck.contains(&part);
    let pairs = stuck.iter().flat_map(|one| parts[*one].touches.iter().map(|other| (*one, *other)));
    let pairs: Vec<_> =
        pairs.filter(|(one, other)| is_left(*other) && (parts[*other].is_base || one < other)).collect();
    let is_held = |one: usize, other: usize| {
        let is_mate = parts[one].joint == Joint::On(other);
        !is_mate
            && directions(parts, shapes, one)
                .into_iter()
                .all(|way| is_stopped(parts, shapes, one, (Vec3::ZERO, way, FAR), other))
    };
    pairs.into_par_iter().filter(|(one, other)| is_held(*one, *other) && is_held(*other, *one)).collect()
}
