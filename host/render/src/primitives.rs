//! The eight shapes. Each fills the unit box about the origin, and its axis is Y.

use std::f32::consts::{FRAC_PI_2, SQRT_2, TAU};

use glam::{Vec2, Vec3, vec2};
use storm_protocol::Primitive;

#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    /// A zero normal gives flat shading.
    pub(crate) normals: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// The `fineness` of each level of detail.
pub(crate) fn levels(primitive: Primitive) -> &'static [u32] {
    if matches!(primitive, Primitive::Box | Primitive::Prism | Primitive::Wedge) { &[1] } else { &[1, 2, 4] }
}

/// The level of detail for a shape that is this many pixels wide.
pub(crate) fn level_for(pixels: f32) -> usize {
    usize::from(pixels > 24.0) + usize::from(pixels > 120.0)
}

/// How the shader reshapes it. It knows the radii of these two meshes.
pub(crate) fn rounding(primitive: Primitive) -> f32 {
    match primitive {
        Primitive::Capsule => 1.0,
        Primitive::Torus => 2.0,
        _ => 0.0,
    }
}

pub(crate) fn mesh(primitive: Primitive, fineness: u32) -> Mesh {
    let flat = |point: Vec2| (point, Vec2::ZERO);
    let straight =
        |radius: f32| [vec2(0.0, -0.5), vec2(radius, -0.5), vec2(radius, 0.5), vec2(0.0, 0.5)].map(flat);
    let arc = |centre: Vec2, radii: Vec2, [from, to]: [f32; 2], steps: u32| {
        (0..=steps * fineness).map(move |step| {
            let direction = Vec2::from_angle(from + (to - from) * step as f32 / (steps * fineness) as f32);
            (centre + direction * radii, (direction / radii).normalize())
        })
    };
    let [base, low_rim, high_rim, top] = straight(0.5);
    match primitive {
        Primitive::Box => lathe(straight(SQRT_2 / 2.0), 4, TAU / 8.0),
        Primitive::Prism => lathe(straight(0.5), 6, 0.0),
        Primitive::Cylinder => {
            let profile = [base, low_rim, (low_rim.0, Vec2::X), (high_rim.0, Vec2::X), high_rim, top];
            lathe(profile, 12 * fineness, 0.0)
        }
        Primitive::Cone => {
            // The tip has no normal, so that each triangle is shaded by those of the rim alone.
            lathe([base, low_rim, (low_rim.0, vec2(1.0, 0.5).normalize()), top], 16 * fineness, 0.0)
        }
        Primitive::Sphere => {
            lathe(arc(Vec2::ZERO, Vec2::splat(0.5), [-FRAC_PI_2, FRAC_PI_2], 6), 10 * fineness, 0.0)
        }
        Primitive::Wedge => {
            // The wedge's high side is at the back.
            let mut mesh = lathe(straight(SQRT_2 / 2.0), 4, TAU / 8.0);
            mesh.positions.iter_mut().for_each(|point| point.y = point.y.min(-point.z));
            mesh
        }
        Primitive::Capsule => {
            let cap = |height: f32, angles| arc(Vec2::Y * height, vec2(0.5, 0.25), angles, 2);
            lathe(cap(-0.25, [-FRAC_PI_2, 0.0]).chain(cap(0.25, [0.0, FRAC_PI_2])), 8 * fineness, TAU / 16.0)
        }
        Primitive::Torus => lathe(arc(Vec2::X * 0.375, vec2(0.125, 0.5), [0.0, TAU], 6), 16 * fineness, 0.0),
    }
}

/// Revolves a profile about Y. The profile runs upwards on the outside, and each point has a radius, a height
/// and a normal. A point that is given twice makes a crease.
fn lathe(profile: impl IntoIterator<Item = (Vec2, Vec2)>, sides: u32, first_angle: f32) -> Mesh {
    let profile = Vec::from_iter(profile);
    let mut mesh = Mesh::default();
    for (point, normal) in &profile {
        for side in 0..sides {
            let direction = Vec2::from_angle(first_angle + TAU * side as f32 / sides as f32);
            let turned = |flat: &Vec2| Vec3::new(flat.x * direction.x, flat.y, flat.x * direction.y);
            mesh.positions.push(turned(point));
            mesh.normals.push(turned(normal));
        }
    }
    for (ring, [(low, _), (high, _)]) in (0..).zip(profile.array_windows()) {
        for side in (0..sides).filter(|_| low != high) {
            let [a, b] = [side, (side + 1) % sides].map(|side| ring * sides + side);
            mesh.triangles.extend((low.x > 1e-5).then_some([a, a + sides, b]));
            mesh.triangles.extend((high.x > 1e-5).then_some([b, a + sides, b + sides]));
        }
    }
    mesh
}
