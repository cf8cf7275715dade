//! Puts pictures on the canvas. kiss3d draws off screen, since its own window would restyle the page and take
//! its input.

use glam::{Mat4, UVec2};
use kiss3d::context::Context;
use wasm_bindgen::JsError;
use wgpu::{BindingResource, TextureView};

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(crate) struct Compositor {
    surface: wgpu::Surface<'static>,
    size: UVec2,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    placement: wgpu::Buffer,
    /// The frame that is being put together.
    frame: Option<wgpu::SurfaceTexture>,
}

impl Compositor {
    pub(crate) fn new(surface: wgpu::Surface<'static>) -> Self {
        let context = Context::get();
        let module = context.create_shader_module(None, include_str!("compositor.wgsl"));
        let pipeline = context.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                targets: &[Some(FORMAT.into())],
                compilation_options: Default::default(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampler = context.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let placement = context.create_buffer_simple(None, size_of::<Mat4>() as u64, usage);
        Self { surface, size: UVec2::ZERO, pipeline, sampler, placement, frame: None }
    }

    /// Starts a frame, and gives the canvas this size in pixels.
    pub(crate) fn begin(&mut self, size: UVec2) -> Result<(), JsError> {
        let context = Context::get();
        let lost = || JsError::new("the canvas cannot be drawn on");
        self.frame = None;
        if std::mem::replace(&mut self.size, size) != size {
            let usual = self.surface.get_default_config(&context.adapter, size.x, size.y).ok_or_else(lost)?;
            self.surface.configure(&context.device, &wgpu::SurfaceConfiguration { format: FORMAT, ..usual });
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(lost());
        };
        self.frame = Some(frame);
        Ok(())
    }

    /// Draws a picture within a viewport, which is a left, a top, a width and a height. The identity fills it.
    pub(crate) fn add(&self, picture: &TextureView, placement: Mat4, [x, y, width, height]: [u32; 4]) {
        let Some(frame) = &self.frame else { return };
        let context = Context::get();
        context.write_buffer(
            &self.placement,
            0,
            placement.to_cols_array().map(f32::to_le_bytes).as_flattened(),
        );
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let group = context.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                entry(0, self.placement.as_entire_binding()),
                entry(1, BindingResource::TextureView(picture)),
                entry(2, BindingResource::Sampler(&self.sampler)),
            ],
        });
        let mut encoder = context.create_command_encoder(None);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        pass.draw(0..4, 0..1);
        drop(pass);
        context.submit([encoder.finish()]);
    }

    pub(crate) fn present(&mut self) {
        self.frame.take().into_iter().for_each(|frame| Context::get().queue.present(frame));
    }
}
