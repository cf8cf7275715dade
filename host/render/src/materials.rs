//! Materials and their textures, on the adapter.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use kiss3d::context::Context;
use kiss3d::resource::Texture;
use storm_model::{Alpha, Material, Wrap};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::FilterMode::{Linear, Nearest};
use wgpu::{AddressMode, BindGroup, BufferUsages, TextureFormat};

use crate::gpu;
use crate::shading::Shading;

/// The shader's `Material`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialBlock {
    color: [f32; 4],
    glow: [f32; 3],
    is_unlit: f32,
    finish: [f32; 2],
    cutoff: f32,
    normal_scale: f32,
    rounding: f32,
    has_finish_map: f32,
    padding: [f32; 2],
}

/// An image's address, and whether it holds colors. A name would not do, since two images may have one name.
type ImageKey = (*const RgbaImage, bool);

pub(crate) struct Textures {
    white: Arc<Texture>,
    uploaded: BTreeMap<ImageKey, (Arc<RgbaImage>, Arc<Texture>)>,
}

impl Textures {
    pub(crate) fn new() -> Self {
        Self { white: Texture::new_default(), uploaded: BTreeMap::new() }
    }

    pub(crate) fn bind(&mut self, shading: &Shading, material: &Material, rounding: f32) -> BindGroup {
        let block = MaterialBlock {
            color: material.color.into(),
            glow: material.emission.into(),
            is_unlit: f32::from(material.is_unlit),
            finish: [material.finish.metal, material.finish.roughness],
            cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            normal_scale: material.normal_map.as_ref().map_or(0.0, |_| material.normal_scale),
            rounding,
            has_finish_map: f32::from(material.finish_map.is_some()),
            padding: [0.0; 2],
        };
        let block = gpu::buffer(&[block], BufferUsages::UNIFORM);
        let maps = [(&material.texture, true), (&material.finish_map, false), (&material.normal_map, false)];
        let [color, finish, normal] = maps.map(|(map, is_color)| match map {
            Some(map) => self.upload(&map.image, is_color),
            None => self.white.clone(),
        });
        let sampler = material.first_texture().map_or(self.white.sampler.clone(), sampler);
        let resources = [
            block.as_entire_binding(),
            TextureView(&color.view),
            TextureView(&finish.view),
            TextureView(&normal.view),
            Sampler(&sampler),
        ];
        gpu::group(&shading.material_layout, 0, &resources)
    }

    fn upload(&mut self, image: &Arc<RgbaImage>, is_color: bool) -> Arc<Texture> {
        let (_, texture) = self.uploaded.entry((Arc::as_ptr(image), is_color)).or_insert_with(|| {
            let (width, height) = image.dimensions();
            let format = if is_color { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            (image.clone(), Texture::new(width, height, image, format, AddressMode::Repeat, Linear, true, 1))
        });
        texture.clone()
    }
}

fn sampler(texture: &storm_model::Texture) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    Context::get().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if texture.is_pixelated { Nearest } else { Linear },
        min_filter: Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..wgpu::SamplerDescriptor::default()
    })
}
