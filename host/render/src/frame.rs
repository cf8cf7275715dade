//! The uniforms that all of a pass's draws share.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec4};
use kiss3d::context::Context;
use storm_scene::{Drawing, Lens};
use wgpu::{BindGroup, Buffer, BufferUsages};

use crate::gpu;
use crate::quality::Quality;
use crate::shading::Shading;
use crate::shadows::{Shadows, TO_SUN};

/// Lines are one pixel wide in a picture whose shorter side is up to this, and grow with a larger one.
const THIN_LINES_SIDE: f32 = 720.0;
/// About how far apart the lines of a hatching are, in widths of a line.
const HATCH_SPACING: f32 = 9.0;

/// The shader's `Frame`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameBlock {
    view_projection: [f32; 16],
    to_shadow: [f32; 16],
    rays: [[f32; 4]; 3],
    section: [f32; 4],
    eye: [f32; 3],
    pixel_angle: f32,
    to_sun: [f32; 3],
    haze_density: f32,
    inner_shadow: [f32; 3],
    texel: f32,
    screen: [f32; 2],
    depth_terms: [f32; 2],
    line_width: f32,
    hatch_spacing: f32,
    shows_ids: f32,
    padding: f32,
}

impl FrameBlock {
    pub(crate) fn new(
        lens: &Lens,
        drawing: &Drawing,
        shadows: &Shadows,
        quality: Quality,
        shows_ids: bool,
    ) -> Self {
        let projection = lens.projection();
        let to_screen = Mat3::from_cols(
            projection.x_axis.truncate(),
            projection.y_axis.truncate(),
            projection.z_axis.truncate().with_z(-1.0),
        );
        let rays = Mat3::from_quat(lens.rotation()) * to_screen.inverse();
        let plane = drawing.section.as_ref().map_or(Vec4::Y, |section| section.plane);
        let line_width = (lens.screen.min_element() / THIN_LINES_SIDE).max(1.0);
        let hatch_spacing = HATCH_SPACING * line_width * lens.pixel_angle() * lens.distance();
        Self {
            view_projection: lens.matrix().to_cols_array(),
            to_shadow: shadows.to_outer_map().to_cols_array(),
            rays: [0, 1, 2].map(|column| rays.col(column).extend(0.0).into()),
            section: (plane / plane.truncate().length()).into(),
            eye: lens.view.eye.into(),
            pixel_angle: lens.pixel_angle(),
            to_sun: TO_SUN.normalize().into(),
            haze_density: if drawing.is_plain { 0.0 } else { 1.0 / (45.0 + 5.0 * lens.distance()) },
            inner_shadow: shadows.outer_to_inner().into(),
            texel: 2.0 * shadows.outer.radius / quality.shadow_side() as f32,
            screen: lens.screen.into(),
            depth_terms: [-projection.z_axis.z, projection.w_axis.z],
            line_width,
            // The hatching keeps still on the part while the camera moves a little.
            hatch_spacing: hatch_spacing.log2().round().exp2(),
            shows_ids: f32::from(shows_ids),
            padding: 0.0,
        }
    }

    /// The same frame for another camera, such as the sun.
    pub(crate) fn seen_through(&self, matrix: Mat4) -> Self {
        Self { view_projection: matrix.to_cols_array(), ..*self }
    }

    /// Cut faces can be seen only from the side that has been cut away.
    pub(crate) fn faces_section(&self) -> bool {
        Vec4::from(self.section).dot(Vec3::from(self.eye).extend(1.0)) > 0.0
    }
}

pub(crate) struct FrameUniform {
    buffer: Buffer,
    group: BindGroup,
}

impl FrameUniform {
    pub(crate) fn new(shading: &Shading) -> Self {
        let buffer = gpu::buffer(&[FrameBlock::zeroed()], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { group: gpu::group(&shading.frame_layout, 0, &[buffer.as_entire_binding()]), buffer }
    }

    pub(crate) fn write(&self, block: &FrameBlock) -> &BindGroup {
        Context::get().write_buffer(&self.buffer, 0, bytemuck::bytes_of(block));
        &self.group
    }
}
