//! The pipelines of the shaders.
//!
//! kiss3d's own material is not used: it bends the normals of stretched instances, has no vertex colors, no
//! sections and no way to show ids, and does more for each pixel than a software adapter can afford.

use std::cell::RefCell;
use std::collections::BTreeMap;

use kiss3d::context::Context;
use kiss3d::resource::multisample_state;
use wgpu::VertexStepMode::{Instance, Vertex};
use wgpu::{
    BindGroupLayout, BindingType, BlendState, ColorWrites, CompareFunction, Face, RenderPipeline,
    SamplerBindingType, TextureFormat, TextureSampleType, TextureViewDimension, VertexAttribute,
    VertexBufferLayout, vertex_attr_array,
};

use crate::gpu::layout;
use crate::quality::Quality;

const SOURCE: &str = concat!(
    include_str!("shaders/frame.wgsl"),
    include_str!("shaders/lighting.wgsl"),
    include_str!("shaders/instance.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/outline.wgsl"),
    include_str!("shaders/backdrop.wgsl"),
    include_str!("shaders/occlusion.wgsl"),
);

/// The format of the crossings of a section, and of the occlusion before it is blurred.
pub(crate) const PAIR_FORMAT: TextureFormat = TextureFormat::Rg16Float;
pub(crate) const OCCLUSION_FORMAT: TextureFormat = TextureFormat::R8Unorm;
/// A filter's bindings follow a material's, since both are group 1 of one module.
pub(crate) const FIRST_FILTER_BINDING: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pass {
    // These draw on textures that the picture's passes read.
    Depth,
    GroundDepth,
    Occlusion,
    Blur,
    Crossings,
    // These draw the picture.
    Solid,
    Id,
    Cap,
    Ground,
    Sky,
    Outline,
    TranslucentInside,
    TranslucentOutside,
    GhostDepth,
    Ghost,
    GhostOutline,
    MarkOutline,
    Mark,
}

/// What a pass's pipelines differ in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variant {
    /// Users' models are often open or wound either way, so only a closed mesh has its backs culled.
    pub(crate) is_closed: bool,
    pub(crate) has_textures: bool,
    /// Whether a section or a cut-out discards fragments.
    pub(crate) clips: bool,
}

pub(crate) struct Shading {
    module: wgpu::ShaderModule,
    quality: Quality,
    pub(crate) frame_layout: BindGroupLayout,
    pub(crate) material_layout: BindGroupLayout,
    pub(crate) filter_layout: BindGroupLayout,
    pub(crate) maps_layout: BindGroupLayout,
    /// By the number of samples too. Each is compiled when it is first used.
    pipelines: RefCell<BTreeMap<(Pass, Variant, u32), RenderPipeline>>,
}

impl Pass {
    pub(crate) fn draws_edges(self) -> bool {
        matches!(self, Self::Outline | Self::GhostOutline | Self::MarkOutline)
    }

    fn covers_screen(self) -> bool {
        matches!(self, Self::GroundDepth | Self::Occlusion | Self::Blur | Self::Ground | Self::Sky)
    }

    fn entry_points(self, variant: Variant) -> (&'static str, Option<&'static str>) {
        let (vertex, fragment) = match self {
            Self::Depth if !variant.clips => return ("depth_vertex", None),
            Self::GroundDepth => return ("ground_vertex", None),
            Self::Depth => ("surface_vertex", "depth_fragment"),
            Self::Occlusion => ("screen_vertex", "occlusion_fragment"),
            Self::Blur => ("screen_vertex", "blur_fragment"),
            Self::Crossings => ("surface_vertex", "crossing_fragment"),
            Self::Solid => ("surface_vertex", "solid_fragment"),
            Self::Id | Self::GhostDepth => ("surface_vertex", "flat_fragment"),
            Self::Cap => ("surface_vertex", "cap_fragment"),
            Self::Ground => ("ground_vertex", "ground_fragment"),
            Self::Sky => ("screen_vertex", "sky_fragment"),
            Self::Outline => ("outline_vertex", "outline_fragment"),
            Self::TranslucentInside | Self::TranslucentOutside => ("surface_vertex", "translucent_fragment"),
            Self::Ghost => ("surface_vertex", "ghost_fragment"),
            Self::GhostOutline => ("ghost_outline_vertex", "outline_fragment"),
            Self::MarkOutline => ("mark_outline_vertex", "outline_fragment"),
            Self::Mark => ("mark_vertex", "flat_fragment"),
        };
        (vertex, Some(fragment))
    }

    fn is_blended(self) -> bool {
        self.draws_edges() || matches!(self, Self::TranslucentInside | Self::TranslucentOutside | Self::Ghost)
    }

    fn color_target(self) -> Option<wgpu::ColorTargetState> {
        let sum =
            wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let (format, blend) = match self {
            Self::Depth | Self::GroundDepth => return None,
            Self::Occlusion => (PAIR_FORMAT, None),
            Self::Blur => (OCCLUSION_FORMAT, None),
            Self::Crossings => (PAIR_FORMAT, Some(BlendState { color: sum, alpha: sum })),
            _ => (Context::render_format(), self.is_blended().then_some(BlendState::ALPHA_BLENDING)),
        };
        let write_mask = if self == Self::GhostDepth { ColorWrites::empty() } else { ColorWrites::ALL };
        Some(wgpu::ColorTargetState { format, blend, write_mask })
    }

    fn depth_test(self) -> Option<wgpu::DepthStencilState> {
        let passes_equal = self == Self::Sky || self.is_blended();
        // Two pipelines need not round alike, so a ghost's depth is put a little behind the ghost.
        let constant = if self == Self::GhostDepth { 4 } else { 0 };
        (!matches!(self, Self::Occlusion | Self::Blur | Self::Crossings)).then(|| wgpu::DepthStencilState {
            format: Context::depth_format(),
            depth_write_enabled: Some(!passes_equal),
            depth_compare: Some(if passes_equal {
                CompareFunction::LessEqual
            } else {
                CompareFunction::Less
            }),
            stencil: wgpu::StencilState::default(),
            bias: wgpu::DepthBiasState { constant, ..Default::default() },
        })
    }

    fn culled_face(self, variant: Variant) -> Option<Face> {
        match self {
            Self::TranslucentInside => Some(Face::Front),
            Self::TranslucentOutside => Some(Face::Back),
            _ => (variant.is_closed && !variant.clips && !self.draws_edges()).then_some(Face::Back),
        }
    }

    fn vertex_buffers(self) -> Vec<Option<VertexBufferLayout<'static>>> {
        const VERTEX: &[VertexAttribute] = &vertex_attr_array![0 => Float32x3, 1 => Float32x3];
        const PAINT: &[VertexAttribute] = &vertex_attr_array![2 => Float32x2, 3 => Float32x4];
        const EDGE: &[VertexAttribute] =
            &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Snorm8x4, 3 => Snorm8x4];
        const INSTANCE: &[VertexAttribute] = &vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4];
        let buffers: &[_] = match self {
            _ if self.covers_screen() => &[],
            _ if self.draws_edges() => &[(Instance, INSTANCE), (Vertex, EDGE)],
            _ => &[(Instance, INSTANCE), (Vertex, VERTEX), (Vertex, PAINT)],
        };
        let layout = |&(step_mode, attributes): &(_, &'static [VertexAttribute])| {
            let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
            Some(VertexBufferLayout { array_stride, step_mode, attributes })
        };
        buffers.iter().map(layout).collect()
    }
}

impl Shading {
    pub(crate) fn new(quality: Quality) -> Self {
        let uniform = wgpu::BufferBindingType::Uniform;
        let block = BindingType::Buffer { ty: uniform, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let shadows = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
        let [image, exact_image] = [true, false]
            .map(|filterable| texture(TextureSampleType::Float { filterable }, TextureViewDimension::D2));
        let [smooth, exact, comparing] =
            [SamplerBindingType::Filtering, SamplerBindingType::NonFiltering, SamplerBindingType::Comparison]
                .map(BindingType::Sampler);
        Self {
            module: Context::get().create_shader_module(None, SOURCE),
            quality,
            frame_layout: layout(0, &[block]),
            material_layout: layout(0, &[block, image, image, image, smooth]),
            filter_layout: layout(FIRST_FILTER_BINDING, &[exact_image, exact]),
            maps_layout: layout(0, &[shadows, comparing, image, smooth, image]),
            pipelines: RefCell::default(),
        }
    }

    pub(crate) fn pipeline(&self, pass: Pass, variant: Variant, samples: u32) -> RenderPipeline {
        let mut pipelines = self.pipelines.borrow_mut();
        pipelines
            .entry((pass, variant, samples))
            .or_insert_with(|| self.compile(pass, variant, samples))
            .clone()
    }

    fn compile(&self, pass: Pass, variant: Variant, samples: u32) -> RenderPipeline {
        let context = Context::get();
        let frame = Some(&self.frame_layout);
        let bind_group_layouts: &[_] = match pass {
            Pass::GroundDepth => &[frame],
            Pass::Occlusion | Pass::Blur => &[frame, Some(&self.filter_layout)],
            Pass::Depth | Pass::Crossings => &[frame, Some(&self.material_layout)],
            Pass::Ground | Pass::Sky => &[frame, None, Some(&self.maps_layout)],
            _ => &[frame, Some(&self.material_layout), Some(&self.maps_layout)],
        };
        let layout = context.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        let constants = &[
            ("IS_HIGH_QUALITY", f64::from(self.quality == Quality::High)),
            ("HAS_TEXTURES", f64::from(variant.has_textures)),
            ("CLIPS", f64::from(variant.clips)),
        ];
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let (vertex, fragment) = pass.entry_points(variant);
        let targets = &Vec::from_iter(pass.color_target().map(Some));
        context.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex),
                buffers: &pass.vertex_buffers(),
                compilation_options: options.clone(),
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                targets,
                compilation_options: options,
            }),
            primitive: wgpu::PrimitiveState { cull_mode: pass.culled_face(variant), ..Default::default() },
            depth_stencil: pass.depth_test(),
            multisample: multisample_state(samples),
            multiview_mask: None,
            cache: None,
        })
    }
}
