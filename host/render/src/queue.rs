//! Culls the copies of each batch, and sorts them into the layers that the passes draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use storm_model::Bounds;
use storm_protocol::{Finish, ThingId};
use storm_scene::{Deformed, Drawing, Lens, Shape};

use crate::batch::{self, Batch, Vertex};
use crate::coloring::Coloring;
use crate::primitives;
use crate::shading::Variant;
use crate::shadows::Shadows;

/// Outlines fade in as a thing's width grows over this range of pixels, since they would blacken a thinner one.
const OUTLINED_WIDTHS: Range<f32> = 4.0..20.0;
/// A long shape whose top is lower than this is part of the floor. In metres.
const FLOOR_HEIGHT: f32 = 0.035;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    OuterShadow,
    InnerShadow,
    Solid,
    /// The solids that the section cuts.
    Cut,
    Outline,
    Translucent,
    Ghost,
    GhostOutline,
    Mark,
}

const LAYERS: usize = Layer::Mark as usize + 1;

/// The shader's `Instance`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Instance {
    rows: [[f32; 4]; 3],
    color: [f32; 3],
    flags: f32,
    finish: [f32; 2],
    outline: f32,
    number: f32,
}

/// One draw call.
pub(crate) struct Draw<'a> {
    pub(crate) batch: &'a Batch,
    pub(crate) level: usize,
    pub(crate) variant: Variant,
    pub(crate) instances: Range<usize>,
    /// Where a deformed copy's vertices start.
    pub(crate) deformed: Option<usize>,
    distance: f32,
}

/// A copy of a batch, and where it is drawn.
struct Placed {
    instance: Instance,
    layers: [bool; LAYERS],
    level: usize,
    variant: Variant,
    deformed: Option<usize>,
    distance: f32,
}

/// The four sides of what a camera or a shadow map takes in.
struct Frustum([Vec4; 4]);

pub(crate) struct Queue<'a> {
    drawing: &'a Drawing,
    coloring: Coloring<'a>,
    eye: Vec3,
    pixel_angle: f32,
    view: Frustum,
    shadows: [Option<Frustum>; 2],
    layers: [Vec<Draw<'a>>; LAYERS],
    pub(crate) instances: Vec<Instance>,
    pub(crate) deformed: Vec<Vertex>,
}

impl Frustum {
    fn new(matrix: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| matrix.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    fn meets(&self, centre: Vec3, half: Vec3) -> bool {
        self.0.iter().all(|side| side.dot(centre.extend(1.0)) + side.truncate().abs().dot(half) >= 0.0)
    }
}

impl<'a> Queue<'a> {
    pub(crate) fn new(drawing: &'a Drawing, lens: &Lens, shadows: &Shadows, coloring: Coloring<'a>) -> Self {
        let regions = [Some(shadows.outer), shadows.inner];
        Self {
            drawing,
            coloring,
            eye: lens.view.eye,
            pixel_angle: lens.pixel_angle(),
            view: Frustum::new(lens.matrix()),
            shadows: regions.map(|region| Some(Frustum::new(region?.matrix))),
            layers: Default::default(),
            instances: Vec::new(),
            deformed: Vec::new(),
        }
    }

    pub(crate) fn layer(&self, layer: Layer) -> &[Draw<'a>] {
        &self.layers[layer as usize]
    }

    /// Floors and walls are listed first and hide least, so the shapes are drawn from the last.
    pub(crate) fn add_shapes(&mut self, batch: &'a Batch, shapes: &[Shape]) {
        let copies = shapes.iter().rev().map(|shape| self.place(batch, batch.bounds, shape)).collect();
        self.add(batch, copies);
    }

    pub(crate) fn add_marks(&mut self, batch: &'a Batch, marks: &[Shape]) {
        let layers = std::array::from_fn(|layer| layer == Layer::Mark as usize);
        let copies = marks.iter().map(|mark| Placed { layers, ..self.place(batch, batch.bounds, mark) });
        self.add(batch, copies.collect());
    }

    /// `is_figure` tells which things are people, who have no outlines.
    pub(crate) fn add_rigid(
        &mut self,
        batch: &'a Batch,
        copies: &[(Affine3A, ThingId)],
        is_figure: impl Fn(ThingId) -> bool,
    ) {
        let place = |&(matrix, thing): &(Affine3A, ThingId)| {
            self.place(
                batch,
                batch.bounds,
                &Shape { has_outline: !is_figure(thing), ..model_copy(matrix, thing) },
            )
        };
        self.add(batch, copies.iter().rev().map(place).collect());
    }

    pub(crate) fn add_deformed(&mut self, batch: &'a Batch, copy: &Deformed) {
        let Some(bounds) = Bounds::of(copy.positions.iter().copied()) else { return };
        let mut placed = self.place(batch, bounds, &model_copy(Affine3A::IDENTITY, copy.thing));
        if placed.layers.contains(&true) {
            placed.deformed = Some(self.deformed.len());
            self.deformed.extend(batch::vertices(&copy.positions, &copy.normals));
            self.add(batch, vec![placed]);
        }
    }

    /// Puts the translucent copies in order, from the farthest.
    pub(crate) fn sort(&mut self) {
        self.layers[Layer::Translucent as usize]
            .sort_by(|one, other| other.distance.total_cmp(&one.distance));
    }

    fn place(&self, batch: &Batch, bounds: Bounds, shape: &Shape) -> Placed {
        let Drawing { ghosts, accents, section, .. } = self.drawing;
        let is_ghost = shape.thing.is_some_and(|thing| ghosts.contains(&thing));
        let is_accented = shape.thing.is_some_and(|thing| accents.contains(&thing));
        let is_cut =
            shape.thing.zip(section.as_ref()).is_some_and(|(thing, section)| section.things.contains(&thing));

        let axes = shape.matrix.matrix3;
        let centre = shape.matrix.transform_point3(bounds.centre());
        let half = axes.abs().mul_vec3(bounds.size() / 2.0);
        let distance = centre.distance(self.eye);
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let pixels = scale * bounds.size() / (distance * self.pixel_angle);
        let width = pixels.x.min(pixels.y).max(pixels.x.max(pixels.y).min(pixels.z));
        let outline = (width - OUTLINED_WIDTHS.start) / (OUTLINED_WIDTHS.end - OUTLINED_WIDTHS.start);

        let is_seen = self.view.meets(centre, half);
        let is_translucent = batch.is_translucent && !self.coloring.shows_ids();
        let is_solid = !is_ghost && !is_translucent;
        // A floor or a path has nothing beneath it to shade, and outlines would show where its pieces overlap.
        let is_floor = batch.is_primitive && centre.y + half.y < FLOOR_HEIGHT && half.max_element() > 0.5;
        let [in_outer, in_inner] = self.shadows.each_ref().map(|region| {
            is_solid && !is_floor && region.as_ref().is_some_and(|region| region.meets(centre, half))
        });
        let mut layers = [false; LAYERS];
        for (layer, is_in) in [
            (Layer::OuterShadow, in_outer),
            (Layer::InnerShadow, in_inner),
            (Layer::Solid, is_seen && is_solid),
            (Layer::Cut, is_seen && !is_ghost && !batch.is_translucent && is_cut),
            (Layer::Outline, is_seen && !is_ghost && !is_floor && shape.has_outline && outline > 0.0),
            (Layer::Translucent, is_seen && !is_ghost && is_translucent),
            (Layer::Ghost, is_seen && is_ghost),
            (Layer::GhostOutline, is_seen && is_ghost && outline > 0.0),
        ] {
            layers[layer as usize] = is_in;
        }

        let (color, highlight) = self.coloring.of(shape.thing, shape.color);
        let is_mirrored = axes.determinant() < 0.0;
        let flags = [shape.glows, is_accented, is_cut, is_mirrored];
        let flags = flags.into_iter().rfold(u32::from(highlight), |flags, flag| flags << 1 | u32::from(flag));
        let matrix = Mat4::from(shape.matrix);
        let instance = Instance {
            rows: [0, 1, 2].map(|row| matrix.row(row).into()),
            color,
            flags: flags as f32,
            finish: [shape.finish.metal, shape.finish.roughness],
            outline: outline.min(1.0),
            number: shape.thing.map_or(0, |thing| thing.0 % 62) as f32,
        };
        let level = primitives::level_for(pixels.x.max(pixels.z)).min(batch.levels.len() - 1);
        // A closed model may be a room with the camera in it.
        let is_entered = !batch.is_primitive && (self.eye - centre).abs().cmple(half).all();
        let is_closed = batch.variant.is_closed && !is_mirrored && !is_entered;
        let variant = Variant { is_closed, clips: batch.variant.clips || is_cut, ..batch.variant };
        Placed { instance, layers, level, variant, deformed: None, distance }
    }

    fn add(&mut self, batch: &'a Batch, mut copies: Vec<Placed>) {
        copies.sort_by_key(|copy| (copy.level, copy.variant));
        // Translucent copies are drawn one by one, so that they can be sorted.
        let is_alike = |one: &Placed, other: &Placed| {
            (one.level, one.variant) == (other.level, other.variant) && !batch.is_translucent
        };
        for alike in copies.chunk_by(is_alike) {
            let Placed { level, variant, deformed, distance, .. } = alike[0];
            for (layer, draws) in self.layers.iter_mut().enumerate() {
                let first = self.instances.len();
                self.instances
                    .extend(alike.iter().filter(|copy| copy.layers[layer]).map(|copy| copy.instance));
                let instances = first..self.instances.len();
                if !instances.is_empty() {
                    draws.push(Draw { batch, level, variant, instances, deformed, distance });
                }
            }
        }
    }
}

/// A shape whose color and finish leave those of a model's material as they are.
fn model_copy(matrix: Affine3A, thing: ThingId) -> Shape {
    let finish = Finish { metal: 1.0, roughness: 1.0 };
    Shape { matrix, color: [255; 3], glows: false, finish, has_outline: false, thing: Some(thing) }
}
