//! The passes of one frame, in their order.

use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;
use wgpu::{BindGroup, Buffer, RenderPass};

use crate::batch::Vertex;
use crate::gpu::begin_pass;
use crate::maps::Maps;
use crate::queue::{Draw, Instance, Layer, Queue};
use crate::shading::{Pass, Shading, Variant};

pub(crate) struct Passes<'a> {
    pub(crate) shading: &'a Shading,
    pub(crate) maps: &'a Maps,
    pub(crate) queue: &'a Queue<'a>,
    pub(crate) instances: Option<&'a Buffer>,
    pub(crate) deformed: Option<&'a Buffer>,
    pub(crate) frame: &'a BindGroup,
    /// The frames of the outer and the inner shadow map, if they are drawn.
    pub(crate) shadow_frames: [Option<&'a BindGroup>; 2],
    pub(crate) has_occlusion: bool,
    pub(crate) has_caps: bool,
    pub(crate) is_plain: bool,
    pub(crate) shows_ids: bool,
    /// The left, top, right and bottom of the area that no panel covers.
    pub(crate) area: [u32; 4],
}

/// A pass that is being recorded.
struct Recorder<'a, 'pass> {
    passes: &'a Passes<'a>,
    target: &'a mut RenderPass<'pass>,
    samples: u32,
}

impl Passes<'_> {
    /// Draws the maps that the picture's shaders read.
    pub(crate) fn draw_maps(&self) {
        let context = Context::get();
        let mut encoder = context.create_command_encoder(None);
        let mut draw_map = |view, frame: &BindGroup, record: &dyn Fn(&mut Recorder<'_, '_>)| {
            let target = &mut begin_pass(&mut encoder, view);
            target.set_bind_group(0, frame, &[]);
            record(&mut Recorder { passes: self, target, samples: 1 });
        };
        let Maps { shadows, depth, noisy_occlusion, occlusion, crossings, .. } = self.maps;
        for (map, layer) in [Layer::OuterShadow, Layer::InnerShadow].into_iter().enumerate() {
            if let Some(frame) = self.shadow_frames[map] {
                draw_map(&shadows[map], frame, &|recorder| recorder.draw_layer(layer, Pass::Depth));
            }
        }
        if self.has_occlusion {
            draw_map(&depth.view, self.frame, &|recorder| {
                recorder.draw_layer(Layer::Solid, Pass::Depth);
                if !self.is_plain {
                    recorder.fill(Pass::GroundDepth);
                }
            });
            for (view, source, pass) in
                [(&noisy_occlusion.view, depth, Pass::Occlusion), (occlusion, noisy_occlusion, Pass::Blur)]
            {
                draw_map(view, self.frame, &|recorder| {
                    recorder.target.set_bind_group(1, &source.group, &[]);
                    recorder.fill(pass);
                });
            }
        }
        if self.has_caps {
            draw_map(crossings, self.frame, &|recorder| recorder.draw_layer(Layer::Cut, Pass::Crossings));
        }
        context.submit([encoder.finish()]);
    }
}

impl Renderer3d for Passes<'_> {
    fn render(
        &mut self,
        _: usize,
        _: &mut dyn Camera3d,
        target: &mut RenderPass<'_>,
        context: &RenderContext,
    ) {
        // The window may have shrunk since the frame was laid out.
        let [left, top, right, bottom] = self.area;
        let right = right.min(context.viewport_width);
        let bottom = bottom.min(context.viewport_height);
        let left = left.min(right);
        let top = top.min(bottom);
        target.set_scissor_rect(left, top, right - left, bottom - top);
        target.set_bind_group(0, self.frame, &[]);
        target.set_bind_group(2, &self.maps.group, &[]);

        let mut recorder = Recorder { passes: self, target, samples: context.sample_count };
        recorder.draw_layer(Layer::Solid, if self.shows_ids { Pass::Id } else { Pass::Solid });
        if self.has_caps {
            recorder.draw_layer(Layer::Cut, Pass::Cap);
        }
        if !self.is_plain {
            recorder.fill(Pass::Ground);
        }
        if self.shows_ids {
            return;
        }
        if !self.is_plain {
            recorder.fill(Pass::Sky);
        }
        recorder.draw_layer(Layer::Outline, Pass::Outline);
        for draw in self.queue.layer(Layer::Translucent) {
            recorder.draw(draw, Pass::TranslucentInside);
            recorder.draw(draw, Pass::TranslucentOutside);
        }
        // Only the nearest face of all the ghosts is blended, so their order does not matter and their insides
        // do not clutter the view.
        recorder.draw_layer(Layer::Ghost, Pass::GhostDepth);
        recorder.draw_layer(Layer::Ghost, Pass::Ghost);
        recorder.draw_layer(Layer::GhostOutline, Pass::GhostOutline);
        recorder.draw_layer(Layer::Mark, Pass::MarkOutline);
        recorder.draw_layer(Layer::Mark, Pass::Mark);
    }
}

impl Recorder<'_, '_> {
    fn fill(&mut self, pass: Pass) {
        self.target.set_pipeline(&self.passes.shading.pipeline(pass, Variant::default(), self.samples));
        self.target.draw(0..3, 0..1);
    }

    fn draw_layer(&mut self, layer: Layer, pass: Pass) {
        self.passes.queue.layer(layer).iter().for_each(|draw| self.draw(draw, pass));
    }

    fn draw(&mut self, draw: &Draw<'_>, pass: Pass) {
        let geometry = &draw.batch.levels[draw.level];
        let triangles = if pass.draws_edges() { geometry.edges.as_ref() } else { Some(&geometry.faces) };
        let Some((triangles, instances)) = triangles.zip(self.passes.instances) else { return };
        let vertices = match draw.deformed.zip(self.passes.deformed) {
            Some((first, deformed)) => deformed.slice((first * size_of::<Vertex>()) as u64..),
            None => triangles.vertices.slice(..),
        };
        self.target.set_pipeline(&self.passes.shading.pipeline(pass, draw.variant, self.samples));
        self.target.set_bind_group(1, &draw.batch.material, &[]);
        self.target
            .set_vertex_buffer(0, instances.slice((draw.instances.start * size_of::<Instance>()) as u64..));
        self.target.set_vertex_buffer(1, vertices);
        self.target.set_vertex_buffer(2, geometry.paint.slice(..));
        self.target.set_index_buffer(triangles.indices.slice(..), wgpu::IndexFormat::Uint32);
        self.target.draw_indexed(0..triangles.index_count, 0, 0..draw.instances.len() as u32);
    }
}
