//! Finds which parts touch, and what each screw and nut is screwed to.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use rayon::prelude::*;
use storm_model::Bounds;

use crate::body::{Span, View, overlap};
use crate::sweep::Sweep;
use crate::ways::is_stopped;
use crate::{Joint, Kind, Part, Shape};

/// Parts touch if they are within this many tolerances, which covers a bolt in its clearance hole.
const GAP: f32 = 12.0;

pub(crate) fn find_touching(parts: &mut [Part]) {
    let later = |one: usize| {
        (one + 1..parts.len()).filter(|other| touch(&parts[one], &parts[*other])).collect::<Vec<_>>()
    };
    for (one, others) in
        (0..parts.len()).into_par_iter().map(later).collect::<Vec<_>>().into_iter().enumerate()
    {
        for other in others {
            parts[one].touches.push(other);
            parts[other].touches.push(one);
        }
    }
}

/// A plain ring or a block with a hole is a washer or a nut only if it is used as one.
pub(crate) fn drop_idle_fasteners(parts: &[Part], shapes: &mut [Shape]) {
    for shape in 0..shapes.len() {
        let Some(fastener) =
            shapes[shape].fastener.as_ref().filter(|fastener| !fastener.is_named && fastener.flats.is_none())
        else {
            continue;
        };
        let is_threaded = |other: &usize| {
            shapes[parts[*other].shape]
                .fastener
                .as_ref()
                .is_some_and(|other| matches!(other.kind, Kind::Screw | Kind::Nut))
        };
        let is_used = |part: usize| match fastener.kind {
            Kind::Nut => host(parts, shapes, part).is_some(),
            Kind::Washer => parts[part].touches.iter().any(is_threaded),
            Kind::Screw | Kind::Pin => true,
        };
        if !(0..parts.len()).filter(|part| parts[*part].shape == shape).any(is_used) {
            shapes[shape].fastener = None;
        }
    }
}

/// `trapped` has the nuts that are known not to come off their bolts, which must be turned instead.
pub(crate) fn find(parts: &mut [Part], shapes: &[Shape], trapped: &[usize]) {
    parts.iter_mut().for_each(|part| part.joint = Joint::Seated);
    let kind = |part: &Part| {
        shapes[part.shape].fastener.as_ref().filter(|_| !part.is_base).map(|fastener| fastener.kind)
    };
    for nut in 0..parts.len() {
        let Some(host) = (kind(&parts[nut]) == Some(Kind::Nut)).then(|| host(parts, shapes, nut)).flatten()
        else {
            continue;
        };
        // It comes off away from a bolt's head, or else towards the nearer end.
        let axis = parts[nut].axis();
        let (low, high) = parts[host].body.range(axis);
        let is_headed = shapes[parts[host].shape].fastener.as_ref().is_some_and(|bolt| bolt.has_head);
        let is_outward = if is_headed {
            parts[host].axis().dot(axis) < 0.0
        } else {
            2.0 * parts[nut].body.centre.dot(axis) > low + high
        };
        parts[nut].joint = Joint::On(host);
        let is_trapped = |parts: &[Part], way: Vec3| {
            let mut around = parts[nut].touches.iter().filter(|other| kind(&parts[**other]).is_none());
            around.any(|other| {
                is_stopped(parts, shapes, nut, (Vec3::ZERO, way, shapes[parts[nut].shape].size.y), *other)
            })
        };
        let outward = if is_outward { axis } else { -axis };
        match [outward, -outward]
            .into_iter()
            .take(if is_headed { 1 } else { 2 })
            .find(|way| !(is_headed && trapped.contains(&nut) || is_trapped(parts, *way)))
        {
            Some(way) if way != axis => turn_over(&mut parts[nut], shapes),
            // The bolt is turned instead, and the nut then lies loose in its pocket.
            None if is_headed => parts[nut].joint = Joint::Seated,
            _ => {}
        }
    }
    for screw in 0..parts.len() {
        let has_nut = parts.iter().any(|other| other.joint == Joint::On(screw));
        if kind(&parts[screw]) == Some(Kind::Screw) && !has_nut {
            parts[screw].joint = Joint::Screwed;
        }
    }
}

fn touch(one: &Part, other: &Part) -> bool {
    let gap = GAP * one.body.tolerance.min(other.body.tolerance);
    let Bounds { low, high } = one.body.bounds;
    let (small, large) = if one.body.area < other.body.area { (one, other) } else { (other, one) };
    let meets = |direction: Vec3| {
        Sweep { body: &small.body, start: Vec3::ZERO, direction, length: gap, thread: None, may_rub: false }
            .is_stopped_by(&large.body)
    };
    let is_near = || {
        small
            .body
            .points()
            .iter()
            .step_by(small.body.points().len().div_ceil(64))
            .any(|point| large.body.distance_to(*point) <= gap / 2.0)
    };
    overlap(Bounds { low: low - gap, high: high + gap }, other.body.bounds)
        && (is_near()
            || Vec3::AXES
                .into_iter()
                .map(|axis| small.rotation * axis)
                .any(|axis| meets(axis) || meets(-axis)))
}

/// The part that fills a nut's bore.
fn host(parts: &[Part], shapes: &[Shape], nut: usize) -> Option<usize> {
    let (part, fastener) = (&parts[nut], shapes[parts[nut].shape].fastener.as_ref()?);
    let view = View::along(part.axis());
    let (centre, aside) = (view.of(part.origin), Vec3::new(0.29, 0.17, 0.0) * fastener.diameter);
    let is_inside =
        |span: &Span| span.0 < centre.z + 0.8 * fastener.length && span.1 > centre.z + 0.2 * fastener.length;
    let fills = |other: &usize| {
        [aside, -aside]
            .iter()
            .all(|side| parts[*other].body.spans(&view, centre + *side).iter().any(is_inside))
    };
    part.touches.iter().copied().find(fills)
}

/// Gives a nut the frame whose origin is on its other face.
fn turn_over(nut: &mut Part, shapes: &[Shape]) {
    nut.origin += nut.axis() * shapes[nut.shape].size.y;
    nut.rotation *= Quat::from_rotation_x(PI);
}
