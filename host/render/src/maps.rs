//! The textures that are drawn before the picture, and read while it is shaded.

use glam::UVec2;
use kiss3d::context::Context;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BindGroup, FilterMode};

use crate::gpu;
use crate::quality::Quality;
use crate::shading::{FIRST_FILTER_BINDING, OCCLUSION_FORMAT, PAIR_FORMAT, Shading};

/// The sizes of the maps that follow the picture's. One that is not in use has no size.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct MapSizes {
    pub(crate) occlusion: UVec2,
    pub(crate) crossings: UVec2,
}

pub(crate) struct Maps {
    sizes: MapSizes,
    shadow_texture: wgpu::Texture,
    /// The outer and the inner one.
    pub(crate) shadows: [wgpu::TextureView; 2],
    pub(crate) depth: FilterSource,
    pub(crate) noisy_occlusion: FilterSource,
    pub(crate) occlusion: wgpu::TextureView,
    pub(crate) crossings: wgpu::TextureView,
    pub(crate) group: BindGroup,
}

/// A texture, and the bind group through which a filter reads it.
pub(crate) struct FilterSource {
    pub(crate) view: wgpu::TextureView,
    pub(crate) group: BindGroup,
}

impl Maps {
    pub(crate) fn new(shading: &Shading, quality: Quality) -> Self {
        let shadow_texture = gpu::target(UVec2::splat(quality.shadow_side()), 2, Context::depth_format());
        Self::with_sizes(shading, shadow_texture, MapSizes::default())
    }

    pub(crate) fn resize(&mut self, shading: &Shading, sizes: MapSizes) {
        if self.sizes != sizes {
            *self = Self::with_sizes(shading, self.shadow_texture.clone(), sizes);
        }
    }

    fn with_sizes(shading: &Shading, shadow_texture: wgpu::Texture, sizes: MapSizes) -> Self {
        let sampler = |filter, compare| {
            let description = wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                compare,
                ..Default::default()
            };
            Context::get().create_sampler(&description)
        };
        let target = |size, format| gpu::target(size, 1, format).create_view(&Default::default());
        let source = |format| {
            let view = target(sizes.occlusion, format);
            let resources = [TextureView(&view), Sampler(&sampler(FilterMode::Nearest, None))];
            FilterSource { group: gpu::group(&shading.filter_layout, FIRST_FILTER_BINDING, &resources), view }
        };
        let layer = |base_array_layer| {
            shadow_texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        let occlusion = target(sizes.occlusion, OCCLUSION_FORMAT);
        let crossings = target(sizes.crossings, PAIR_FORMAT);
        let resources = [
            TextureView(&shadow_texture.create_view(&Default::default())),
            Sampler(&sampler(FilterMode::Linear, Some(wgpu::CompareFunction::LessEqual))),
            TextureView(&occlusion),
            Sampler(&sampler(FilterMode::Linear, None)),
            TextureView(&crossings),
        ];
        Self {
            sizes,
            group: gpu::group(&shading.maps_layout, 0, &resources),
            shadows: [0, 1].map(layer),
            depth: source(Context::depth_format()),
            noisy_occlusion: source(PAIR_FORMAT),
            occlusion,
            crossings,
            shadow_texture,
        }
    }
}
