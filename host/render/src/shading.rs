//! The pipelines of `shading.wgsl`, and what a whole frame shares.
//!
//! kiss3d's own material is not used: it bends the normals of stretched instances, has no vertex colors
//! and no way to show ids, and does far more for each pixel than this style needs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use kiss3d::context::Context;
use kiss3d::resource::{RenderContext, ShadowResources, multisample_state};
use wgpu::VertexStepMode::{Instance, Vertex};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, BufferUsages, RenderPass, RenderPipeline,
    vertex_attr_array,
};

use crate::batch::Finish;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct FrameBlock {
    pub(crate) view_projection: [f32; 16],
    pub(crate) inverse: [f32; 16],
    pub(crate) eye: [f32; 3],
    pub(crate) shows_ids: f32,
    pub(crate) to_sun: [f32; 3],
    pub(crate) texel: f32,
    pub(crate) haze_distance: f32,
    pub(crate) has_soft_shadows: f32,
    pub(crate) padding: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pass {
    Backdrop,
    /// A closed primitive of one color.
    Shape,
    Model,
    Translucent,
}

pub(crate) struct Shading {
    module: wgpu::ShaderModule,
    layouts: [BindGroupLayout; 2],
    block: wgpu::Buffer,
    /// The frame's bind group, with the shadow map that it was made for.
    frame_group: RefCell<Option<(wgpu::TextureView, BindGroup)>>,
    pipelines: RefCell<BTreeMap<(Pass, u32), RenderPipeline>>,
    /// Excludes the area that panels cover.
    scissor: Cell<[u32; 4]>,
}

fn layout(bindings: &[BindingType]) -> BindGroupLayout {
    let entry = |(binding, kind): (u32, &BindingType)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty: *kind,
        count: None,
    };
    let entries = &Vec::from_iter((0..).zip(bindings).map(entry));
    Context::get().device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn group<const COUNT: usize>(layout: &BindGroupLayout, resources: [BindingResource<'_>; COUNT]) -> BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &Vec::from_iter((0..).zip(resources).map(entry));
    Context::get().device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

impl Shading {
    pub(crate) fn new() -> Self {
        let context = Context::get();
        let uniform = wgpu::BufferBindingType::Uniform;
        let block = BindingType::Buffer { ty: uniform, has_dynamic_offset: false, min_binding_size: None };
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let depth = texture(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
        let image =
            texture(wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2);
        Self {
            module: context.device.create_shader_module(wgpu::include_wgsl!("shading.wgsl")),
            layouts: [
                layout(&[block, block, depth, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]),
                layout(&[block, image, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]),
            ],
            block: context.create_buffer_simple(None, size_of::<FrameBlock>() as u64, usage),
            frame_group: RefCell::default(),
            pipelines: RefCell::default(),
            scissor: Cell::default(),
        }
    }

    pub(crate) fn begin(&self, block: &FrameBlock, scissor: [u32; 4]) {
        Context::get().queue.write_buffer(&self.block, 0, bytemuck::bytes_of(block));
        self.scissor.set(scissor);
    }

    pub(crate) fn finish_group(&self, finish: &Finish) -> BindGroup {
        let bytes = bytemuck::bytes_of(&finish.block);
        let block = Context::get().create_buffer_init(None, bytes, BufferUsages::UNIFORM);
        let image = BindingResource::TextureView(&finish.image.view);
        group(&self.layouts[1], [block.as_entire_binding(), image, BindingResource::Sampler(&finish.sampler)])
    }

    /// Sets the pipeline, the frame's bind group and the scissor. The caller sets the finish's group and the
    /// buffers.
    pub(crate) fn bind(
        &self,
        pass: Pass,
        shadow: &ShadowResources,
        context: &RenderContext,
        target: &mut RenderPass<'_>,
    ) {
        let mut frame_group = self.frame_group.borrow_mut();
        frame_group.take_if(|(map, _)| *map != shadow.atlas);
        let (_, frame_group) = frame_group.get_or_insert_with(|| {
            let resources = [
                self.block.as_entire_binding(),
                shadow.uniform.as_entire_binding(),
                BindingResource::TextureView(&shadow.atlas),
                BindingResource::Sampler(&shadow.compare_sampler),
            ];
            (shadow.atlas.clone(), group(&self.layouts[0], resources))
        });
        let mut pipelines = self.pipelines.borrow_mut();
        let pipeline = pipelines.entry((pass, context.sample_count));
        target.set_pipeline(pipeline.or_insert_with(|| self.pipeline(pass, context)));
        target.set_bind_group(0, &*frame_group, &[]);
        // The window may have shrunk since the frame was laid out.
        let [left, top, right, bottom] = self.scissor.get();
        let right = right.min(context.viewport_width);
        let bottom = bottom.min(context.viewport_height);
        let left = left.min(right);
        let top = top.min(bottom);
        target.set_scissor_rect(left, top, right - left, bottom - top);
    }

    fn pipeline(&self, pass: Pass, context: &RenderContext) -> RenderPipeline {
        let device = Context::get().device;
        let attributes: [(_, &[wgpu::VertexAttribute]); 5] = [
            (Vertex, &vertex_attr_array![0 => Float32x3]),
            (Vertex, &vertex_attr_array![1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Float32x4]),
            (Instance, &vertex_attr_array![5 => Float32x3]),
            (Instance, &vertex_attr_array![6 => Float32x3, 7 => Float32x3, 8 => Float32x3]),
            (Instance, &vertex_attr_array![9 => Float32x4]),
        ];
        let buffers = attributes.map(|(step_mode, attributes)| {
            let array_stride: u64 = attributes.iter().map(|attribute| attribute.format.size()).sum();
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        });
        let (vertex, fragment, buffers): (&str, &str, &[_]) = match pass {
            Pass::Backdrop => ("screen", "ground_and_sky", &[]),
            Pass::Shape => ("solid", "plain", &buffers),
            Pass::Model | Pass::Translucent => ("solid", "textured", &buffers),
        };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &self.layouts.each_ref().map(Some),
            ..wgpu::PipelineLayoutDescriptor::default()
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex),
                buffers,
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(fragment),
                targets: &[Some(wgpu::ColorTargetState {
                    format: context.surface_format,
                    blend: (pass == Pass::Translucent).then_some(wgpu::BlendState::ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::COLOR,
                })],
                compilation_options: Default::default(),
            }),
            // Users' models are often open or wound either way, so both their sides are drawn.
            primitive: wgpu::PrimitiveState {
                cull_mode: (pass == Pass::Shape).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: Context::depth_format(),
                depth_write_enabled: Some(pass != Pass::Translucent),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
            }),
            multisample: multisample_state(context.sample_count),
            multiview_mask: None,
            cache: None,
        })
    }
}
