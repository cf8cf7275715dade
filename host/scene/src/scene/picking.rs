//! Finds the thing that a ray from the pointer hits.

use glam::{Vec3, Vec3Swizzles};
use storm_model::Bounds;
use storm_protocol::{Primitive, ThingId};

use super::Scene;
use crate::drawing::Drawing;
use crate::lens::Ray;

/// A near miss by this many pixels still finds a small thing, such as a nail.
const SLACK_PIXELS: f32 = 7.0;
/// A thing is small if it is under this size, in metres.
const SMALL: f32 = 0.4;

/// A thing, and how far along the ray it is.
type Hit = (ThingId, f32);

impl Scene {
    pub(crate) fn pick(&self, drawing: &Drawing, ray: Ray, pixel_angle: f32) -> Option<Hit> {
        let is_small = |thing: ThingId| {
            self.extents[thing.index()].is_none_or(|bounds| bounds.size().max_element() < SMALL)
        };
        let mut hits = Vec::new();
        let mut misses = Vec::new();
        for ((_, primitive), shapes) in Primitive::NAMES.iter().zip(&drawing.shapes) {
            for (shape, thing) in shapes.iter().filter_map(|shape| Some((shape, shape.thing?))) {
                let axes = shape.matrix.matrix3;
                let size = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
                let offset = Vec3::from(shape.matrix.translation) - ray.origin;
                let slack = SLACK_PIXELS * pixel_angle * offset.length();
                if offset.cross(ray.direction).length() > size.length() + 2.0 * slack {
                    continue;
                }
                let local = ray.transformed(shape.matrix.inverse());
                hits.extend(intersect_primitive(*primitive, local).map(|distance| (thing, distance)));
                let near_miss = local.entry_distance(0.5 + slack / size).filter(|_| is_small(thing));
                misses.extend(near_miss.map(|distance| (thing, distance)));
            }
        }
        let may_meet = |thing: ThingId| {
            // A clip can take a model some way out of its box.
            let meets = |bounds: Bounds| {
                Ray { origin: ray.origin - bounds.centre(), ..ray }
                    .entry_distance(Vec3::splat(bounds.size().length()))
            };
            self.own_bounds(thing).and_then(meets).is_some()
        };
        let mut try_mesh = |thing: ThingId, positions: &[Vec3], triangles: &[[u32; 3]], ray: Ray| {
            hits.extend(intersect_mesh(positions, triangles, ray).map(|distance| (thing, distance)));
        };
        for (id, copies) in &drawing.rigid {
            let Some(surface) = self.surface(*id) else { continue };
            for (matrix, thing) in copies.iter().filter(|(_, thing)| may_meet(*thing)) {
                try_mesh(*thing, &surface.positions, &surface.triangles, ray.transformed(matrix.inverse()));
            }
        }
        for (id, copies) in &drawing.deformed {
            let Some(surface) = self.surface(*id) else { continue };
            for copy in copies.iter().filter(|copy| may_meet(copy.thing)) {
                try_mesh(copy.thing, &copy.positions, &surface.triangles, ray);
            }
        }
        let is_cut_away = |(thing, distance): Hit| {
            let point = ray.at(distance).extend(1.0);
            drawing
                .section
                .iter()
                .any(|section| section.things.contains(&thing) && section.plane.dot(point) > 0.0)
        };
        hits.retain(|hit| !is_cut_away(*hit));
        // A ghost can be picked only where it hides nothing but scenery.
        let is_behind = |thing: ThingId| !drawing.ghosts.contains(&thing) && is_small(thing);
        let has_solid = hits.iter().chain(&misses).any(|(thing, _)| is_behind(*thing));
        hits.retain(|(thing, _)| !drawing.ghosts.contains(thing) || !(has_solid || self.is_figure(*thing)));
        let nearest = |all: Vec<Hit>| {
            all.into_iter().filter(|hit| hit.1 > 0.0).min_by(|one, other| one.1.total_cmp(&other.1))
        };
        match (nearest(hits), nearest(misses)) {
            (Some(hit), Some(miss)) if !is_small(hit.0) && miss.1 < hit.1 + 0.02 => Some(miss),
            (hit, miss) => hit.or(miss),
        }
    }
}

/// Marches the ray through the unit box, and returns the first distance that is inside the primitive.
pub(crate) fn intersect_primitive(primitive: Primitive, ray: Ray) -> Option<f32> {
    const STEPS: u32 = 24;
    let is_inside = |point: Vec3| {
        let radius = point.xz().length();
        point.abs().max_element() <= 0.501
            && match primitive {
                Primitive::Box => true,
                Primitive::Cylinder | Primitive::Capsule | Primitive::Prism => radius <= 0.501,
                Primitive::Cone => radius <= 0.25 - point.y / 2.0,
                Primitive::Sphere => point.length() <= 0.5,
                Primitive::Wedge => point.y <= -point.z,
                Primitive::Torus => (0.3..=0.501).contains(&radius),
            }
    };
    let enter = ray.entry_distance(Vec3::splat(0.5))?;
    let step = 1.75 / ray.direction.length() / STEPS as f32;
    (0..STEPS).map(|count| enter + step * count as f32).find(|distance| is_inside(ray.at(*distance)))
}

fn intersect_mesh(positions: &[Vec3], triangles: &[[u32; 3]], ray: Ray) -> Option<f32> {
    let meets =
        |triangle: &[u32; 3]| ray.triangle_distance(triangle.map(|corner| positions[corner as usize]));
    triangles.iter().filter_map(meets).reduce(f32::min)
}
