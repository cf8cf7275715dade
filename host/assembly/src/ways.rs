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
const FIRST_LEGS: [f32; 5] = [1.1, 0.55, 0.3, 0.15, 0.05];
const WAYS_AT_MOST: usize = 6;
/// How far a part's last leg takes it past its own length.
const CLEARANCE: f32 = 1.2;

/// Where a move starts, its direction and its length.
type Leg = (Vec3, Vec3, f32);

/// Sets the joints and the ways of all parts, and returns the order that they allow. Corners are tried for fasteners,
/// and for any part that would otherwise be stuck.
pub(crate) fn find(parts: &mut [Part], shapes: &[Shape]) -> Order {
    let search = |parts: &mut [Part], wanted: Vec<usize>, is_stuck: bool| {
        let corners = |part: usize| if is_stuck { FIRST_LEGS.len() } else { usize::from(shapes[parts[part].shape].fastener.is_some()) };
        let found: Vec<_> = wanted.par_iter().map(|part| ways_of(parts, shapes, *part, &FIRST_LEGS[..corners(*part)])).collect();
        wanted.iter().zip(found).for_each(|(part, ways)| parts[*part].ways = ways);
        order::find(parts, shapes).stuck
    };
    joints::find(parts, shapes, &[]);
    let mut stuck = search(parts, (0..parts.len()).filter(|part| !parts[*part].is_base).collect(), false);
    if stuck.iter().any(|part| matches!(parts[*part].joint, Joint::On(_))) {
        joints::find(parts, shapes, &stuck);
        stuck = search(parts, stuck, false);
    }
    search(parts, stuck, true);
    let order = order::find(parts, shapes);
    let places = order.places(parts.len());
    for (part, place) in parts.iter_mut().zip(&places) {
        part.ways.retain(|way| place.is_some() && way.blockers.iter().all(|blocker| places[*blocker].is_some()));
        part.ways.sort_by_key(|way| way.blockers.iter().any(|blocker| places[*blocker] > *place));
        part.ways.truncate(WAYS_AT_MOST);
    }
    order::set_supports(parts, shapes, &places);
    order
}

fn directions(parts: &[Part], shapes: &[Shape], part: usize) -> Vec<Vec3> {
    let own = &parts[part];
    match (own.joint, &shapes[own.shape].fastener) {
        (Joint::On(_), _) => return vec![own.axis()],
        (_, Some(screw)) if screw.kind == Kind::Screw && (screw.has_head || own.joint == Joint::Screwed) => return vec![own.axis()],
        _ => {}
    }
    // A part slides off along the bolts and the pins that pass through it.
    let fasteners = own.touches.iter().map(|other| &parts[*other]).filter(|other| shapes[other.shape].fastener.is_some());
    let flats = own.body.normals.windows(2).map(|pair| pair[0].cross(pair[1]).normalize_or_zero());
    let framed = [own.rotation, own.body.rotation].into_iter().flat_map(|turn| [Vec3::Y, Vec3::Z, Vec3::X].map(|axis| turn * axis));
    let axes = [Vec3::Y, Vec3::Z, Vec3::X].into_iter().chain(framed).chain(own.body.normals.iter().copied());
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
        let widths = [across, up, (across + up).normalize()].map(|side| part.body.range(side)).map(|(low, high)| high - low);
        widths.iter().all(|width| (width / widths[0] - 1.0).abs() < 0.16)
    }
}

pub(crate) fn is_stopped(parts: &[Part], shapes: &[Shape], part: usize, (start, direction, length): Leg, other: usize) -> bool {
    let (own, theirs) = (&parts[part], &parts[other]);
    let is_first_leg = start == Vec3::ZERO && own.touches.binary_search(&other).is_ok();
    let may_rub = is_first_leg && (is_axis(own, shapes, direction) || (theirs.joint != Joint::Screwed && is_axis(theirs, shapes, direction)));
    let is_threaded = |fastener: &&Fastener| may_rub && own.axis().dot(direction).abs() > PARALLEL && (fastener.kind == Kind::Screw || own.joint != Joint::Seated);
    let thread = shapes[own.shape].fastener.as_ref().filter(is_threaded).map(|own| (0.3 * own.diameter, 0.53 * own.diameter));
    Sweep { body: &own.body, start, direction, length, thread: thread.map(|radii| (own.origin, radii)), may_rub }.is_stopped_by(&theirs.body)
}

/// The parts that stop a move. None if one of them is the base.
fn blockers(parts: &[Part], shapes: &[Shape], part: usize, leg: Leg) -> Option<Vec<usize>> {
    let is_other = |other: &usize| *other != part && parts[*other].joint != Joint::On(part) && parts[part].joint != Joint::On(*other);
    let (bases, loose): (Vec<_>, Vec<_>) = (0..parts.len()).filter(is_other).partition(|other| parts[*other].is_base);
    let stops = |mover: usize, other: usize| is_stopped(parts, shapes, mover, leg, other);
    if bases.iter().any(|base| stops(part, *base)) {
        return None;
    }
    let mut found: Vec<_> = loose.iter().copied().filter(|other| stops(part, *other)).collect();
    // A nut goes with its bolt, unless it would run into something that the bolt does not.
    let is_caught = |nut: &usize| bases.iter().chain(&loose).any(|other| !found.contains(other) && stops(*nut, *other));
    let caught: Vec<_> = (0..parts.len()).filter(|nut| parts[*nut].joint == Joint::On(part)).filter(is_caught).collect();
    // A screw holds each part that it passes through, even one that could slide off its point.
    let is_screw = |other: &&usize| parts[**other].joint == Joint::Screwed && parts[part].joint == Joint::Seated;
    let grips = |screw: &&usize| {
        let side = parts[**screw].axis().any_orthonormal_vector();
        [side, -side].into_iter().all(|side| is_stopped(parts, shapes, part, (Vec3::ZERO, side, 0.3 * shapes[parts[**screw].shape].size.x), **screw))
    };
    found.extend(caught.iter().chain(parts[part].touches.iter().filter(is_screw).filter(grips)));
    found.sort_unstable();
    found.dedup();
    Some(found)
}

fn ways_of(parts: &[Part], shapes: &[Shape], part: usize, first_legs: &[f32]) -> Vec<Way> {
    let body = &parts[part].body;
    let length = |direction: Vec3| {
        let (low, high) = body.range(direction);
        high - low
    };
    let last_leg = |start: Vec3, direction: Vec3| {
        // It is shown until it is clear of what it touched.
        let touched = parts[part].touches.iter().map(|other| clear_of(body.bounds, parts[*other].body.bounds, start, direction));
        direction * (touched.fold(length(direction), f32::max) + (CLEARANCE - 1.0) * body.bounds.size().max_element())
    };
    let mut ways = Vec::new();
    for direction in directions(parts, shapes, part) {
        let straight = blockers(parts, shapes, part, (Vec3::ZERO, direction, FAR));
        ways.extend(straight.clone().map(|blockers| Way { legs: vec![last_leg(Vec3::ZERO, direction)], blockers }));
        for first in first_legs.iter().map(|share| direction * share * length(direction)).filter(|first| first.length() > body.tolerance) {
            let Some(near) = blockers(parts, shapes, part, (Vec3::ZERO, direction, first.length())) else { continue };
            if straight.as_ref() == Some(&near) {
                continue;
            }
            let sides = distinct(Vec3::AXES.into_iter().chain(Vec3::AXES.map(|axis| parts[part].rotation * axis)));
            for side in sides.into_iter().filter(|side| side.dot(direction).abs() < 0.7) {
                let Some(mut all) = blockers(parts, shapes, part, (first, side, FAR)) else { continue };
                if let Joint::On(host) = parts[part].joint && is_stopped(parts, shapes, part, (first, side, FAR), host) {
                    continue;
                }
                all.extend(&near);
                all.sort_unstable();
                all.dedup();
                ways.push(Way { legs: vec![first, last_leg(first, side)], blockers: all });
            }
        }
    }
    // Of ways with as few blockers, a straight one is best, then one that rises, then a short one.
    let rank = |way: &Way| (way.blockers.len(), way.legs.len(), (-2.0 * way.legs[0].normalize().y).round() as i32, way.legs[0].length() as i64);
    ways.sort_by_key(rank);
    let mut kept: Vec<Way> = Vec::new();
    for way in ways {
        if !kept.iter().any(|better| better.blockers.iter().all(|blocker| way.blockers.contains(blocker))) {
            kept.push(way);
        }
    }
    kept
}

/// How far one box must move to be clear of another.
fn clear_of(own: Bounds, other: Bounds, start: Vec3, direction: Vec3) -> f32 {
    let gaps = Vec3::select(direction.cmpgt(Vec3::ZERO), other.high - own.low - start, other.low - own.high - start) / direction;
    (0..3).filter(|axis| direction[*axis].abs() > 0.01).map(|axis| gaps[axis]).fold(FAR, f32::min)
}

/// The largest of the stuck parts, if the base could be taken away from them all.
pub(crate) fn better_base(parts: &[Part], shapes: &[Shape], stuck: &[usize]) -> Option<usize> {
    let base = parts.iter().position(|part| part.is_base)?;
    let is_free = |way: &Vec3| !stuck.iter().any(|other| is_stopped(parts, shapes, base, (Vec3::ZERO, *way, FAR), *other));
    let largest = stuck.iter().copied().max_by(|one, other| parts[*one].body.area.total_cmp(&parts[*other].body.area))?;
    directions(parts, shapes, base).iter().any(is_free).then_some(largest)
}

/// The pairs of touching parts, among those that are stuck or fixed, that block each other in every direction.
pub(crate) fn locked_pairs(parts: &[Part], shapes: &[Shape], stuck: &[usize]) -> Vec<(usize, usize)> {
    let is_left = |part: usize| parts[part].is_base || stuck.contains(&part);
    let pairs = stuck.iter().flat_map(|one| parts[*one].touches.iter().map(|other| (*one, *other)));
    let pairs: Vec<_> = pairs.filter(|(one, other)| is_left(*other) && (parts[*other].is_base || one < other)).collect();
    let is_held = |one: usize, other: usize| {
        let is_mate = parts[one].joint == Joint::On(other);
        !is_mate && directions(parts, shapes, one).into_iter().all(|way| is_stopped(parts, shapes, one, (Vec3::ZERO, way, FAR), other))
    };
    pairs.into_par_iter().filter(|(one, other)| is_held(*one, *other) && is_held(*other, *one)).collect()
}
