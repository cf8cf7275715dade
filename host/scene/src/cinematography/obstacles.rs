//! What can hide a subject or enclose a camera: a box around each shape as it is drawn.

use glam::{Affine3A, Vec2, Vec3};
use storm_protocol::{ThingId, Viewpoint};

use crate::block::Block;
use crate::lens::{Lens, Ray};
use crate::scene::{Scene, View};

#[derive(Clone, Copy)]
struct Obstacle {
    /// From the world to the unit box.
    inverse: Affine3A,
    centre: Vec3,
    size: Vec3,
    radius: f32,
    thing: ThingId,
    /// False for a solid's collision box, which keeps cameras out but may be larger than what is drawn.
    hides: bool,
}

pub(super) struct Obstacles(Vec<Obstacle>);

impl Obstacle {
    fn is_near(&self, start: Vec3, direction: Vec3, length: f32, margin: f32) -> bool {
        let along = (self.centre - start).dot(direction).clamp(0.0, length);
        (start + direction * along).distance_squared(self.centre) < (self.radius + margin).powi(2)
    }
}

impl Obstacles {
    /// The obstacles within `reach` of a point.
    pub(super) fn around(scene: &Scene, point: Vec3, reach: f32) -> Self {
        let view = Viewpoint { eye: point + 3.0, target: point, fov: 0.7 };
        let screen = Vec2::splat(720.0);
        let lens = Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 };
        let near = scene.things_near(point, reach);
        let drawing = scene.draw(&View { only: Some(&near), ..View::new(&lens) });
        let shapes =
            drawing.shapes.iter().flatten().filter_map(|shape| Some((shape.matrix, shape.thing?, true)));
        let rigid = drawing.rigid.values().flatten().map(|(_, thing)| *thing);
        let mut modelled: Vec<ThingId> =
            rigid.chain(drawing.deformed.values().flatten().map(|copy| copy.thing)).collect();
        modelled.sort_unstable();
        modelled.dedup();
        let scaled = |size: Vec3| Affine3A::from_scale(size.max(Vec3::splat(1e-3)));
        let models = modelled.into_iter().filter_map(|thing| {
            let bounds = scene.own_bounds(thing)?;
            Some((Affine3A::from_translation(bounds.centre()) * scaled(bounds.size()), thing, true))
        });
        let is_near =
            |block: &&Block| block.pose.position.distance(point) < reach + block.half.length() + 0.01;
        let solids = scene.blocks.iter().filter(|block| block.is_solid).filter(is_near);
        let solids = solids.map(|block| (block.pose.matrix() * scaled(2.0 * block.half), block.thing, false));
        let obstacle = |(matrix, thing, hides): (Affine3A, ThingId, bool)| {
            let axes = matrix.matrix3;
            let centre: Vec3 = matrix.translation.into();
            let size = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
            let radius = size.length() / 2.0;
            let top = centre.y + (axes.x_axis.y.abs() + axes.y_axis.y.abs() + axes.z_axis.y.abs()) / 2.0;
            let matters = top > 0.08 && radius > 0.02 && centre.distance(point) < reach + radius;
            matters.then(|| Obstacle { inverse: matrix.inverse(), centre, size, radius, thing, hides })
        };
        Self(shapes.chain(models).chain(solids).filter_map(obstacle).collect())
    }

    /// The obstacles that come within `margin` of the line between two points.
    pub(super) fn along(&self, eye: Vec3, point: Vec3, margin: f32) -> Self {
        let (direction, length) = (point - eye).normalize_and_length();
        Self(
            self.0
                .iter()
                .filter(|obstacle| obstacle.is_near(eye, direction, length, margin))
                .copied()
                .collect(),
        )
    }

    /// The distance from the eye to the nearest obstacle or the ground, in metres, up to 1.
    pub(super) fn clearance(&self, eye: Vec3) -> f32 {
        let is_near =
            |obstacle: &&Obstacle| obstacle.centre.distance_squared(eye) < (obstacle.radius + 1.0).powi(2);
        let gap = |obstacle: &Obstacle| {
            ((obstacle.inverse.transform_point3(eye).abs() - 0.5).max(Vec3::ZERO) * obstacle.size).length()
        };
        self.0.iter().filter(is_near).map(gap).fold(eye.y.min(1.0), f32::min)
    }

    /// Whether any obstacle but the `excused` things lies between two points.
    pub(super) fn hide(&self, eye: Vec3, point: Vec3, excused: &[ThingId]) -> bool {
        let (direction, length) = (point - eye).normalize_and_length();
        self.0.iter().any(|obstacle| {
            let local = || Ray { origin: eye, direction }.transformed(obstacle.inverse);
            obstacle.is_near(eye, direction, length, 0.0)
                && obstacle.hides
                && !excused.contains(&obstacle.thing)
                && local().entry_distance(Vec3::splat(0.5)).is_some_and(|distance| distance < length)
        })
    }
}
