//! The eight shapes. Each fills the unit box about the origin, and its axis is Y.

use std::f32::consts::{FRAC_PI_2, SQRT_2, TAU};

use glam::{Vec2, Vec3, vec2};
use storm_protocol::Primitive;

use crate::batch::{Mesh, VertexAttributes};

const SIDES: u32 = 16;

/// The mesh, and the `rounding` that the shader gives it.
pub(crate) fn mesh(primitive: Primitive) -> (Mesh, f32) {
    let flat = |point: Vec2| (point, Vec2::ZERO);
    let straight =
        |radius: f32| [vec2(0.0, -0.5), vec2(radius, -0.5), vec2(radius, 0.5), vec2(0.0, 0.5)].map(flat);
    let cone = [vec2(0.0, -0.5), vec2(0.5, -0.5), vec2(0.0, 0.5)].map(flat);
    let arc = |from: f32, to: f32, steps: u32| {
        (0..=steps).map(move |step| Vec2::from_angle(from + (to - from) * step as f32 / steps as f32))
    };
    match primitive {
        Primitive::Box => (lathe(straight(SQRT_2 / 2.0), 4, TAU / 8.0), 0.0),
        Primitive::Cylinder => (lathe(straight(0.5), SIDES, 0.0), 0.0),
        Primitive::Prism => (lathe(straight(0.5), 6, 0.0), 0.0),
        Primitive::Cone => (lathe(cone, SIDES, 0.0), 0.0),
        Primitive::Sphere => (lathe(arc(-FRAC_PI_2, FRAC_PI_2, 6).map(|at| flat(at / 2.0)), 10, 0.0), 0.0),
        Primitive::Wedge => {
            // The wedge's high side is at the back.
            let mut mesh = lathe(straight(SQRT_2 / 2.0), 4, TAU / 8.0);
            mesh.positions.iter_mut().for_each(|point| point.y = point.y.min(-point.z));
            (mesh, 0.0)
        }
        // The shader reshapes the capsule and the torus, so only shadows use these positions unchanged.
        Primitive::Capsule => {
            let cap = |from: f32, height: f32| {
                arc(from, from + FRAC_PI_2, 2)
                    .map(move |direction| (direction * Vec2::new(0.5, 0.3) + Vec2::Y * height, direction))
            };
            (lathe(cap(-FRAC_PI_2, -0.2).chain(cap(0.0, 0.2)), 8, TAU / 16.0), 1.0)
        }
        Primitive::Torus => {
            let tube = |direction: Vec2| (direction * vec2(0.07, 0.5) + Vec2::X * 0.43, direction);
            (lathe(arc(0.0, TAU, 6).map(tube), 20, 0.0), 2.0)
        }
    }
}

/// Revolves a profile about Y. The profile runs upwards on the outside, and each point has a radius, a height
/// and a normal.
fn lathe(profile: impl IntoIterator<Item = (Vec2, Vec2)>, sides: u32, first_angle: f32) -> Mesh {
    let profile = Vec::from_iter(profile);
    let mut mesh = Mesh::default();
    for (point, normal) in &profile {
        for side in 0..sides {
            let direction = Vec2::from_angle(first_angle + TAU * side as f32 / sides as f32);
            let turned = |flat: &Vec2| Vec3::new(flat.x * direction.x, flat.y, flat.x * direction.y);
            mesh.positions.push(turned(point));
            let normal = turned(normal).into();
            mesh.attributes.push(VertexAttributes { normal, color: [1.0; 4], ..Default::default() });
        }
    }
    for (ring, [(low, _), (high, _)]) in (0..).zip(profile.array_windows()) {
        for side in 0..sides {
            let [a, b] = [side, (side + 1) % sides].map(|side| ring * sides + side);
            mesh.triangles.extend((low.x > 1e-5).then_some([a, a + sides, b]));
            mesh.triangles.extend((high.x > 1e-5).then_some([b, a + sides, b + sides]));
        }
    }
    mesh
}
