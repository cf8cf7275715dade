//! Finds what hides a part, by drawing the depth of each thing into a small grid around it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use storm_protocol::{Primitive, ThingId, Work};

use super::Sphere;
use crate::lens::Ray;
use crate::scene::intersect_primitive;
use crate::{Drawing, Scene, Shape};

const SIDE: usize = 24;
const CELLS: usize = SIDE * SIDE;
/// The grid spans this many times the part's sphere, so that it also finds what crowds the picture.
const SPAN: f32 = 1.5;

/// The distance along the line of sight, for each cell. It is infinite where the thing is absent.
type Depths = Box<[f32; CELLS]>;

/// What lies around the line from an eye to a region.
pub(super) struct Sight {
    distance: f32,
    radius: f32,
    part: Depths,
    others: BTreeMap<ThingId, Depths>,
}

/// A perspective grid. Its space has the eye at the origin, Z forwards, and the grid's edges at X or Y = ±Z.
struct Grid {
    from_world: Affine3A,
    eye: Vec3,
    forward: Vec3,
    slope: f32,
    /// Nothing that is further away than this can hide the region.
    far: f32,
}

impl Grid {
    fn new(eye: Vec3, region: Sphere) -> Self {
        let forward = (region.centre - eye).normalize_or(Vec3::NEG_Z);
        let distance = eye.distance(region.centre).max(region.radius);
        let slope = SPAN * region.radius / distance;
        let (right, up) = forward.any_orthonormal_pair();
        let to_world =
            Affine3A::from_cols((right * slope).into(), (up * slope).into(), forward.into(), eye.into());
        Self { from_world: to_world.inverse(), eye, forward, slope, far: distance + region.radius }
    }

    fn may_meet(&self, sphere: Sphere) -> bool {
        let depth = (sphere.centre - self.eye).dot(self.forward);
        let aside = (sphere.centre - self.eye).reject_from_normalized(self.forward).length();
        let reach = sphere.radius + 1.5 * self.slope * (depth + sphere.radius);
        depth + sphere.radius > 0.0 && depth - sphere.radius < self.far && aside < reach
    }

    /// The point at depth 1 in the middle of a cell.
    fn through(cell: usize) -> Vec3 {
        let place = Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32);
        ((place + 0.5) * 2.0 / SIDE as f32 - 1.0).extend(1.0)
    }

    /// The cells that the hull of some points may cover.
    fn cells_under(points: &[Vec3]) -> impl Iterator<Item = usize> + use<> {
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for point in points {
            let place = (point.xy() / point.z + 1.0) * SIDE as f32 / 2.0 - 0.5;
            (low, high) = (low.min(place), high.max(place));
        }
        match points.iter().filter(|point| point.z <= 0.0).count() {
            0 => {}
            behind if behind == points.len() => (low, high) = (Vec2::ONE, Vec2::NEG_ONE),
            _ => (low, high) = (Vec2::ZERO, Vec2::INFINITY),
        }
        let [low, high] =
            [low.ceil(), high.floor() + 1.0].map(|edge| edge.clamp(Vec2::ZERO, Vec2::splat(SIDE as f32)));
        let columns = low.x as usize..high.x as usize;
        (low.y as usize..high.y as usize)
            .flat_map(move |row| columns.clone().map(move |column| row * SIDE + column))
    }

    fn draw_shape(&self, primitive: Primitive, matrix: Affine3A, depths: &mut Depths) {
        let to_grid = self.from_world * matrix;
        let unit_box = storm_model::Bounds { low: Vec3::splat(-0.5), high: Vec3::splat(0.5) };
        let to_shape = to_grid.inverse();
        for cell in Self::cells_under(&unit_box.corners().map(|corner| to_grid.transform_point3(corner))) {
            let ray = Ray { origin: Vec3::ZERO, direction: Self::through(cell) }.transformed(to_shape);
            depths[cell] = depths[cell].min(intersect_primitive(primitive, ray).unwrap_or(f32::INFINITY));
        }
    }

    fn draw_mesh(&self, positions: &[Vec3], triangles: &[[u32; 3]], matrix: Affine3A, depths: &mut Depths) {
        let to_grid = self.from_world * matrix;
        let points: Vec<_> = positions.iter().map(|position| to_grid.transform_point3(*position)).collect();
        for triangle in triangles {
            let corners = triangle.map(|corner| points[corner as usize]);
            for cell in Self::cells_under(&corners) {
                let ray = Ray { origin: Vec3::ZERO, direction: Self::through(cell) };
                depths[cell] = depths[cell].min(ray.triangle_distance(corners).unwrap_or(f32::INFINITY));
            }
        }
    }
}

fn sphere_of_shape(matrix: Affine3A) -> Sphere {
    let size = Vec3::from([matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.length()));
    Sphere { centre: matrix.translation.into(), radius: size.length() / 2.0 }
}

fn empty_depths() -> Depths {
    Box::new([f32::INFINITY; CELLS])
}

impl Sight {
    fn hides(&self, other: &Depths, cell: usize) -> bool {
        other[cell] < self.part[cell] && self.part[cell].is_finite()
    }

    /// The share of the grid that the part would cover if nothing hid it.
    pub(super) fn part_area(&self) -> f32 {
        self.part.iter().filter(|depth| depth.is_finite()).count() as f32 / CELLS as f32
    }

    /// The share of the part that is behind the things which `counts` accepts.
    pub(super) fn hidden_share(&self, counts: impl Fn(ThingId) -> bool) -> f32 {
        let others: Vec<_> = self.others.iter().filter(|(thing, _)| counts(**thing)).collect();
        let hidden = (0..CELLS).filter(|cell| others.iter().any(|(_, other)| self.hides(other, *cell)));
        hidden.count() as f32 / (self.part_area() * CELLS as f32).max(1.0)
    }

    /// Each thing that is near the line of sight.
    pub(super) fn things(&self) -> impl Iterator<Item = ThingId> {
        self.others.keys().copied()
    }

    /// Each thing that stands well in front of the part, with the share of the grid that it covers.
    pub(super) fn crowding(&self) -> impl Iterator<Item = (ThingId, f32)> {
        let near = (self.distance - 2.5 * self.radius).max(0.5 * self.distance);
        let share =
            move |depths: &Depths| depths.iter().filter(|depth| **depth < near).count() as f32 / CELLS as f32;
        self.others.iter().map(move |(thing, depths)| (*thing, share(depths)))
    }
}

impl Scene {
    /// The bounding sphere of each thing that has a model's surfaces in the drawing.
    pub(super) fn model_spheres(&self, drawing: &Drawing) -> BTreeMap<ThingId, Sphere> {
        let things: BTreeSet<_> = drawing.rigid.values().flatten().map(|(_, thing)| *thing).collect();
        let sphere =
            |thing| Some((thing, Sphere::around(&self.piece_corners(thing).flatten().collect::<Vec<_>>())?));
        things.into_iter().filter_map(sphere).collect()
    }

    /// Looks from an eye at the region of some work. A part that is still on its way counts as being there.
    pub(super) fn sight(
        &self,
        work: &Work,
        eye: Vec3,
        drawing: &Drawing,
        model_spheres: &BTreeMap<ThingId, Sphere>,
    ) -> Sight {
        let region = self.work_region(work);
        let grid = Grid::new(eye, region);
        let whole = self.with_built_in_parts(work.part);
        let arrival = self
            .landing(work)
            .map_or(Affine3A::IDENTITY, |pose| (pose * self.pose(work.part).inverse()).matrix());
        let placed =
            |thing: ThingId, matrix: Affine3A| if whole.contains(&thing) { arrival * matrix } else { matrix };
        let mut others: BTreeMap<ThingId, Depths> = BTreeMap::new();
        for ((_, primitive), shapes) in Primitive::NAMES.iter().zip(&drawing.shapes) {
            for (shape, thing) in shapes.iter().filter_map(|shape| Some((shape, shape.thing?))) {
                let matrix = placed(thing, shape.matrix);
                if grid.may_meet(sphere_of_shape(matrix)) {
                    grid.draw_shape(*primitive, matrix, others.entry(thing).or_insert_with(empty_depths));
                }
            }
        }
        for (surface, copies) in
            drawing.rigid.iter().filter_map(|(id, copies)| Some((self.surface(*id)?, copies)))
        {
            for (matrix, thing) in copies {
                if whole.contains(thing)
                    || model_spheres.get(thing).is_none_or(|sphere| grid.may_meet(*sphere))
                {
                    let depths = others.entry(*thing).or_insert_with(empty_depths);
                    grid.draw_mesh(&surface.positions, &surface.triangles, placed(*thing, *matrix), depths);
                }
            }
        }
        for (surface, copies) in
            drawing.deformed.iter().filter_map(|(id, copies)| Some((self.surface(*id)?, copies)))
        {
            for copy in copies {
                let depths = others.entry(copy.thing).or_insert_with(empty_depths);
                grid.draw_mesh(&copy.positions, &surface.triangles, Affine3A::IDENTITY, depths);
            }
        }
        let mut part = empty_depths();
        for depths in whole.iter().filter_map(|thing| others.remove(thing)) {
            part.iter_mut().zip(depths.iter()).for_each(|(nearest, depth)| *nearest = nearest.min(*depth));
        }
        if part.iter().all(|depth| depth.is_infinite()) {
            // A part with no look, such as a hole, is a place on the surface of something else.
            let scale = Affine3A::from_scale(Vec3::splat(2.0 * region.radius));
            grid.draw_shape(Primitive::Sphere, Affine3A::from_translation(region.centre) * scale, &mut part);
        }
        let distance = eye.distance(region.centre);
        if self.is_partly_shown(work) {
            // The rest of a large part can hide its own grip.
            let mut bulk = empty_depths();
            for (depth, before) in part.iter_mut().zip(bulk.iter_mut()) {
                if *depth < distance - SPAN * region.radius {
                    *before = std::mem::replace(depth, distance);
                }
            }
            others.insert(work.part, bulk);
        }
        Sight { distance, radius: region.radius, part, others }
    }

    /// Whether shapes of other things hide all of a thing, as a closed door or a cover does.
    pub(crate) fn is_covered(&self, thing: ThingId, eye: Vec3, drawing: &Drawing) -> bool {
        let Some(bounds) = self.own_bounds(thing) else { return false };
        let is_other = |shape: &&Shape| {
            shape.thing.is_some_and(|other| {
                !drawing.ghosts.contains(&other) && self.stage.with_owners(other).all(|owner| owner != thing)
            })
        };
        let is_blocked = |point: Vec3| {
            let ray = Ray::between(eye, point);
            let direction = ray.direction.normalize_or(Vec3::Z);
            let is_near = |shape: &&Shape| {
                let aside = (Vec3::from(shape.matrix.translation) - eye).cross(direction).length();
                aside < sphere_of_shape(shape.matrix).radius
            };
            Primitive::NAMES.iter().zip(&drawing.shapes).any(|((_, primitive), shapes)| {
                let mut near = shapes.iter().filter(is_near).filter(is_other);
                near.any(|shape| {
                    intersect_primitive(*primitive, ray.transformed(shape.matrix.inverse()))
                        .is_some_and(|share| share < 1.0)
                })
            })
        };
        let corners = bounds.corners().map(|corner| bounds.centre().lerp(corner, 0.6));
        is_blocked(bounds.centre()) && corners.into_iter().all(is_blocked)
    }
}
