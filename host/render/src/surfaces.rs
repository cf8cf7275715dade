//! Models' surfaces as meshes and finishes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;
use kiss3d::context::Context;
use kiss3d::resource::Texture;
use storm_model::{Alpha, Material, Surface, Wrap};
use wgpu::FilterMode::{Linear, Nearest};
use wgpu::{AddressMode, TextureFormat};

use crate::batch::{Finish, FinishBlock, Mesh, VertexAttributes};
use crate::shading::Pass;

/// The uploaded images. They are keyed by address and never by name, so two images with one name cannot be
/// confused.
#[derive(Default)]
pub(crate) struct Textures(BTreeMap<*const RgbaImage, (Arc<RgbaImage>, Arc<Texture>)>);

impl Textures {
    pub(crate) fn finish(&mut self, material: &Material) -> Finish {
        let block = FinishBlock {
            color: material.color.into(),
            glow: material.emission.into(),
            is_unlit: f32::from(material.is_unlit),
            cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            ..FinishBlock::default()
        };
        let plain =
            plain(if material.alpha == Alpha::Blend { Pass::Translucent } else { Pass::Model }, block);
        let Some(texture) = &material.texture else { return plain };
        let image = &texture.image;
        let (_, sent) = self.0.entry(Arc::as_ptr(image)).or_insert_with(|| {
            let (width, height) = image.dimensions();
            let format = TextureFormat::Rgba8UnormSrgb;
            (image.clone(), Texture::new(width, height, image, format, AddressMode::Repeat, Linear, true, 1))
        });
        let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Mirror => AddressMode::MirrorRepeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
        });
        let sampler = Context::get().device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: if texture.is_pixelated { Nearest } else { Linear },
            min_filter: Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..wgpu::SamplerDescriptor::default()
        });
        Finish { image: sent.clone(), sampler, ..plain }
    }
}

pub(crate) fn plain(pass: Pass, block: FinishBlock) -> Finish {
    let image = Texture::new_default();
    Finish { pass, block, sampler: image.sampler.clone(), image }
}

impl Mesh {
    /// Adds a copy of a surface that has these positions and normals.
    pub(crate) fn append(&mut self, surface: &Surface, positions: &[Vec3], normals: &[Vec3], mark: [f32; 4]) {
        let first = self.positions.len() as u32;
        self.triangles.extend(surface.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
        self.positions.extend(positions);
        self.attributes.extend((0..positions.len()).map(|vertex| VertexAttributes {
            normal: normals.get(vertex).copied().unwrap_or_default().into(),
            coordinates: surface.coordinates.get(vertex).copied().unwrap_or_default().into(),
            color: surface.colors.get(vertex).map_or([1.0; 4], |color| color.to_array()),
            mark,
        }));
    }
}
