//! Finds which parts are copies of one shape, and gives each a frame that is alike for all of them.

use glam::{Affine3A, Mat3, Quat, Vec3};
use rayon::prelude::*;
use storm_model::{Bounds, Model};

use crate::fastener::recognise;
use crate::grouping::Group;
use crate::profile::Profile;
use crate::{Body, Choices, Designation, Joint, Part, Shape, Vocabulary};

/// How many points of each body must lie on the other, and how many turns are tried.
const SAMPLES: usize = 300;
const TURNS: usize = 96;

pub(crate) fn parts(
    model: &Model,
    placement: Affine3A,
    groups: Vec<Group>,
    words: &Vocabulary,
    choices: &Choices,
) -> (Vec<Part>, Vec<Shape>) {
    let rest = model.rest();
    let with_body = |group: Group| Some((Body::of(model, &rest, placement, &group.meshes)?, group));
    let bodies: Vec<_> = groups.into_par_iter().filter_map(with_body).collect();
    // Each shape's first part, and what the author has said of any of its copies.
    let (mut originals, mut copies) = (Vec::<(usize, Option<&Designation>)>::new(), Vec::new());
    for (position, (body, group)) in bodies.iter().enumerate() {
        let mut turns = originals.iter().map(|(first, _)| turn_between(&bodies[*first].0, body)).enumerate();
        let copied = turns.find_map(|(shape, turn)| Some((shape, Some(turn?))));
        let (shape, turn) = copied.unwrap_or((originals.len(), None));
        originals.extend(turn.is_none().then_some((position, None)));
        let designation = model.with_parents(group.nodes[0]).find_map(|node| choices.designated.get(&node));
        originals[shape].1 = designation.or(originals[shape].1);
        copies.push((shape, turn));
    }
    let measure = |(first, designation): (usize, _)| {
        let (body, group) = &bodies[first];
        let (shape, origin, rotation) = measure(body, group, words, designation);
        (shape, (body.centre, origin, rotation))
    };
    let (shapes, frames): (Vec<_>, Vec<_>) = originals.into_iter().map(measure).unzip();
    let mut parts = Vec::new();
    for ((body, group), (shape, turn)) in bodies.into_iter().zip(copies) {
        let (centre, origin, rotation) = frames[shape];
        let (origin, rotation) =
            turn.map_or((origin, rotation), |turn| (body.centre + turn * (origin - centre), turn * rotation));
        let (touches, rests_on, ways) = Default::default();
        parts.push(Part {
            group,
            body: body.into(),
            shape,
            origin,
            rotation,
            joint: Joint::Seated,
            is_base: false,
            touches,
            rests_on,
            ways,
        });
    }
    (parts, shapes)
}

/// A new shape, and the frame of its first part.
fn measure(
    body: &Body,
    group: &Group,
    words: &Vocabulary,
    designation: Option<&Designation>,
) -> (Shape, Vec3, Quat) {
    let may_fasten = group.meshes.len() == 1 || words.kind(&group.name).is_some() || designation.is_some();
    let profile = may_fasten.then(|| Profile::of(body)).flatten();
    let (profile, fastener) =
        profile.map(|profile| recognise(profile, &group.name, words, designation)).unzip();
    let (profile, fastener) = (profile, fastener.flatten());
    let axis = profile.as_ref().filter(|_| fastener.is_some()).map(|profile| profile.axis);
    let rotation = axis.map_or_else(|| square_frame(body), |axis| Quat::from_rotation_arc(Vec3::Y, axis));
    let local =
        Bounds::of(body.points().iter().map(|point| rotation.inverse() * *point)).unwrap_or(body.bounds);
    let origin = profile
        .filter(|_| fastener.is_some())
        .map_or(rotation * local.base_centre(), |profile| profile.origin);
    (Shape { size: local.size(), fastener, designation: designation.cloned() }, origin, rotation)
}

/// The assembly's own frame, unless the part is askew in it. A part that is put down then lies on a face.
fn square_frame(body: &Body) -> Quat {
    let volume = |turn: Quat| {
        Bounds::of(body.points().iter().map(|point| turn.inverse() * *point))
            .map_or(0.0, |bounds| bounds.size().element_product())
    };
    let flat =
        body.normals.first().map(|normal| Quat::from_rotation_arc(Vec3::Y, *normal * normal.y.signum()));
    let least =
        flat.into_iter().chain([body.rotation]).min_by(|one, other| volume(*one).total_cmp(&volume(*other)));
    least.filter(|turn| volume(*turn) < 0.8 * volume(Quat::IDENTITY)).unwrap_or_default()
}

/// The turn about its centre that lays one body on another. A mirror image has none.
fn turn_between(one: &Body, other: &Body) -> Option<Quat> {
    let is_near = |one: f32, other: f32| (one - other).abs() <= 0.01 * one.max(other);
    if !is_near(one.area, other.area) || !one.spreads.abs_diff_eq(other.spreads, 0.005 * one.spreads.z) {
        return None;
    }
    let lies_on = |from: &Body, to: &Body, turn: Quat| {
        let mut samples = from.points().iter().step_by(from.points().len().div_ceil(SAMPLES));
        samples.all(|point| to.distance_to(to.centre + turn * (*point - from.centre)) <= from.tolerance)
    };
    let fits =
        |turn: &Quat| turn.is_finite() && lies_on(one, other, *turn) && lies_on(other, one, turn.inverse());
    let given = [Quat::IDENTITY, other.rotation * one.rotation.inverse()];
    given.into_iter().find(fits).or_else(|| likely_turns(one, other).find(fits))
}

/// Each turn that takes two outlying points of one body to two like points of the other.
fn likely_turns<'a>(one: &'a Body, other: &'a Body) -> impl Iterator<Item = Quat> + 'a {
    let offsets = |body: &'a Body| body.points().iter().map(|point| *point - body.centre);
    let best = |score: &dyn Fn(Vec3) -> f32| {
        offsets(one).max_by(|one, other| score(*one).total_cmp(&score(*other))).unwrap_or_default()
    };
    let far = best(&|point| point.length());
    let wide = best(&|point| point.cross(far).length());
    let frame = |first: Vec3, second: Vec3| {
        let (x, z) = (first.normalize(), first.cross(second).normalize());
        Mat3::from_cols(x, z.cross(x), z)
    };
    let like = move |point: Vec3| {
        let mut found: Vec<_> = offsets(other)
            .filter(|offset| (offset.length() - point.length()).abs() <= one.tolerance)
            .collect();
        found.sort_by_key(|offset| offset.to_array().map(f32::to_bits));
        found.dedup();
        found
    };
    let seconds = like(wide);
    let pairs = like(far).into_iter().flat_map(move |first| {
        let is_apart = |second: &Vec3| (second.distance(first) - wide.distance(far)).abs() <= one.tolerance;
        seconds
            .iter()
            .copied()
            .filter(is_apart)
            .map(|second| frame(first, second))
            .take(8)
            .collect::<Vec<_>>()
    });
    let frames = pairs.filter(|frame| frame.is_finite()).take(TURNS);
    frames.map(move |target| Quat::from_mat3(&(target * frame(far, wide).transpose())).normalize())
}
