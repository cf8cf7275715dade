//! Reads materials and their base color textures.
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Root};
use image::RgbaImage;
use image::imageops::thumbnail;

use crate::accessor::Source;
use crate::error::{Result, item};
use crate::{ModelError, container};

/// Larger images are scaled down to this, which every adapter can hold.
const IMAGE_SIDE: u32 = 2048;

#[derive(Default)]
pub struct Material {
    /// Linear, with alpha.
    pub color: Vec4,
    pub emission: Vec3,
    pub is_unlit: bool,
    pub alpha: Alpha,
    pub texture: Option<Texture>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Opaque,
    /// Pixels whose alpha is below this cutoff are not drawn.
    Mask(f32),
    Blend,
}

pub struct Texture {
    pub image: Arc<RgbaImage>,
    pub wrap: [Wrap; 2],
    pub is_pixelated: bool,
    pub(crate) coordinates: u32,
    pub(crate) transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// The decoded images, by index.
type Images = BTreeMap<usize, Arc<RgbaImage>>;

fn base(material: &json::Material) -> ([f32; 4], Option<&Info>) {
    let usual = &material.pbr_metallic_roughness;
    match material.extensions.as_ref().and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
        Some(older) => (older.diffuse_factor.0, older.diffuse_texture.as_ref()),
        None => (usual.base_color_factor.0, usual.base_color_texture.as_ref()),
    }
}

/// The base color images. No others are drawn, so a missing normal map is not an error.
pub(crate) fn used_images(root: &Root) -> impl Iterator<Item = usize> {
    let textures = root.materials.iter().filter_map(|material| base(material).1);
    textures.filter_map(|info| Some(root.textures.get(info.index.value())?.source.value()))
}

pub(crate) fn read_all(source: &Source<'_>) -> Result<Vec<Arc<Material>>> {
    let mut images = Images::new();
    let mut read = |material: &json::Material| {
        let (color, info) = base(material);
        let has_image = |info: &&Info| {
            source
                .root
                .get(info.index)
                .is_none_or(|texture| texture.source.value() != container::NO_IMAGE as usize)
        };
        let info = info.filter(has_image);
        let extensions = material.extensions.as_ref();
        let glass = extensions.and_then(|extensions| extensions.others.get("KHR_materials_transmission"));
        let transmission = glass.and_then(|glass| glass["transmissionFactor"].as_f64()).unwrap_or(0.0);
        let cutoff = material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        Ok(Arc::new(Material {
            color: Vec4::from(color) * Vec3::ONE.extend(1.0 - 0.7 * transmission as f32),
            // Emissive maps are not drawn, and the factor without its map would light the whole surface.
            emission: material
                .emissive_texture
                .as_ref()
                .map_or(material.emissive_factor.0.into(), |_| Vec3::ZERO),
            is_unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
            alpha: match material.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => Alpha::Mask(cutoff),
                Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                _ if transmission > 0.0 => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            texture: info.map(|info| texture(source, info, &mut images)).transpose()?,
        }))
    };
    // Some exporters write a material for each face. Equal ones are shared, so that the faces can be joined.
    let mut distinct: BTreeMap<String, Arc<Material>> = BTreeMap::new();
    let shared = |material: &json::Material| {
        let key = format!("{:?}", json::Material { name: None, ..material.clone() });
        let material = distinct.get(&key).cloned().map_or_else(|| read(material), Ok)?;
        Ok(distinct.entry(key).or_insert(material).clone())
    };
    source.root.materials.iter().map(shared).collect()
}

fn texture(source: &Source<'_>, info: &Info, images: &mut Images) -> Result<Texture> {
    let texture = item(&source.root.textures, info.index.value(), "texture")?;
    let index = texture.source.value();
    let image = images.get(&index).cloned().map_or_else(|| image(source, index).map(Arc::new), Ok)?;
    images.insert(index, image.clone());
    let sampler = texture.sampler.and_then(|sampler| source.root.samplers.get(sampler.value()));
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let uv_transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref());
    Ok(Texture {
        image,
        wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap)),
        is_pixelated: sampler
            .is_some_and(|sampler| sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest))),
        coordinates: uv_transform.and_then(|uv_transform| uv_transform.tex_coord).unwrap_or(info.tex_coord),
        // V runs downwards, so the format's anticlockwise turn is a negative angle.
        transform: uv_transform.map_or(
            Affine2::IDENTITY,
            |TextureTransform { scale, rotation, offset, .. }| {
                Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into())
            },
        ),
    })
}

fn image(source: &Source<'_>, index: usize) -> Result<RgbaImage> {
    let entry = item(&source.root.images, index, "image")?;
    let bytes = match (&entry.uri, entry.buffer_view) {
        (Some(uri), _) => container::fetch(source.files, uri)?,
        (None, Some(view)) => Cow::Borrowed(source.view(view)?),
        (None, None) => Cow::default(),
    };
    let name = entry.uri.clone().filter(|uri| !uri.starts_with("data:")).or(entry.name.clone());
    let name = name.unwrap_or_else(|| index.to_string());
    let decoded = image::load_from_memory(&bytes);
    let image = decoded.map_err(|error| ModelError::Image { name, cause: error.to_string() })?.into_rgba8();
    let width = image.width().min(IMAGE_SIDE);
    let height = image.height().min(IMAGE_SIDE);
    source.charge_budget(u64::from(width * height) / 2)?;
    Ok(if image.dimensions() == (width, height) { image } else { thumbnail(&image, width, height) })
}
