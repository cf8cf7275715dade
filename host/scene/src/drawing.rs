//! Everything in one picture, as lists that need no graphics.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Quat, Vec3, Vec4};
use storm_protocol::{Color, Finish, Primitive, ThingId};

/// An index into the stage's models, and an index into that model's surfaces.
pub type SurfaceId = (usize, usize);

#[derive(Default)]
pub struct Drawing {
    /// The instances of each primitive.
    pub shapes: [Vec<Shape>; 8],
    /// Annotations, such as arrows, for each primitive. They are unshaded, and are drawn over the scene.
    pub marks: [Vec<Shape>; 8],
    /// Things that block the view. They are drawn see-through, and picking ignores them.
    pub ghosts: BTreeSet<ThingId>,
    /// The parts that are being worked on. They are drawn in a color of their own.
    pub accents: BTreeSet<ThingId>,
    pub section: Option<Section>,
    /// The background is white, with no sky, haze or ground.
    pub is_plain: bool,
    pub rigid: BTreeMap<SurfaceId, Vec<(Affine3A, ThingId)>>,
    pub deformed: BTreeMap<SurfaceId, Vec<Deformed>>,
}

/// These things are cut away wherever `plane.dot(point.extend(1.0))` is positive.
pub struct Section {
    pub plane: Vec4,
    pub things: BTreeSet<ThingId>,
}

pub struct Shape {
    /// From the unit box to the world.
    pub matrix: Affine3A,
    pub color: Color,
    pub glows: bool,
    pub finish: Finish,
    /// Whether lines are drawn along its creases and its silhouette.
    pub has_outline: bool,
    /// `None` for a shape that cannot be picked.
    pub thing: Option<ThingId>,
}

/// A skinned or morphed copy of a surface, in world coordinates.
pub struct Deformed {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub thing: ThingId,
}

/// Adds one thing's shapes to a drawing, relative to a transform.
pub(crate) struct Pen<'a> {
    shapes: &'a mut [Vec<Shape>; 8],
    thing: Option<ThingId>,
    pub(crate) frame: Affine3A,
    pub(crate) glows: bool,
    /// Made things have a finish and an outline. People, cords and drops have neither.
    pub(crate) finish: Option<Finish>,
}

impl Drawing {
    pub(crate) fn pen(&mut self, thing: Option<ThingId>, frame: Affine3A) -> Pen<'_> {
        Pen { shapes: &mut self.shapes, thing, frame, glows: false, finish: None }
    }

    /// A pen for annotations, in the world's frame.
    pub(crate) fn marker(&mut self) -> Pen<'_> {
        Pen { shapes: &mut self.marks, thing: None, frame: Affine3A::IDENTITY, glows: true, finish: None }
    }
}

impl Pen<'_> {
    pub(crate) fn within(&mut self, position: Vec3, rotation: Quat) -> Pen<'_> {
        let frame = self.frame * Affine3A::from_rotation_translation(rotation, position);
        Pen { shapes: self.shapes, frame, ..*self }
    }

    pub(crate) fn glowing(&mut self) -> Pen<'_> {
        Pen { shapes: self.shapes, glows: true, ..*self }
    }

    pub(crate) fn shape(
        &mut self,
        primitive: Primitive,
        size: impl Into<Vec3>,
        centre: impl Into<Vec3>,
        color: Color,
    ) {
        // A flat shape keeps some thickness, so that its matrix has an inverse for picking.
        let size = size.into().max(Vec3::splat(1e-4));
        let local = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre.into());
        let shape = Shape {
            matrix: self.frame * local,
            color,
            glows: self.glows,
            finish: self.finish.unwrap_or(Finish::MATTE),
            has_outline: self.finish.is_some() && !self.glows,
            thing: self.thing,
        };
        self.shapes[primitive as usize].push(shape);
    }

    /// Draws a shape from one point to another. A capsule's caps are centred on the points.
    pub(crate) fn rod(&mut self, primitive: Primitive, [from, to]: [Vec3; 2], width: f32, color: Color) {
        let length = from.distance(to) + if primitive == Primitive::Capsule { width } else { 0.0 };
        let rotation = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        self.within(from.midpoint(to), rotation).shape(primitive, [width, length, width], Vec3::ZERO, color);
    }
}
