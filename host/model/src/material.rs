//! Reads materials and their textures.
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};
use image::RgbaImage;
use image::imageops::thumbnail;
use storm_protocol::Finish;

use crate::accessor::Source;
use crate::error::{Result, item};
use crate::{ModelError, container};

/// Larger images are scaled down to this, which every adapter can hold.
const IMAGE_SIDE: u32 = 2048;
/// The limit on all of a model's maps of finish and of normals. Those beyond it are left out.
const MAP_PIXELS_AT_MOST: u32 = 32 * IMAGE_SIDE * IMAGE_SIDE;

#[derive(Default)]
pub struct Material {
    /// Linear, with alpha.
    pub color: Vec4,
    pub emission: Vec3,
    pub is_unlit: bool,
    pub alpha: Alpha,
    pub finish: Finish,
    pub texture: Option<Texture>,
    /// Its green multiplies the roughness, and its blue the metal.
    pub finish_map: Option<Texture>,
    pub normal_map: Option<Texture>,
    pub normal_scale: f32,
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

/// A material's use of a texture: its index, its set of coordinates, and their transform.
type TextureUse = (Index<json::Texture>, u32, Option<TextureTransform>);

struct Reader<'a> {
    source: &'a Source<'a>,
    /// The decoded images, by index.
    images: BTreeMap<usize, Arc<RgbaImage>>,
    map_pixels_left: u32,
}

impl Material {
    /// A material of which only the color is known, as CAD programs write it. A grey is taken for machined metal,
    /// and a strong color for a coating on it.
    pub(crate) fn of_color(color: Vec4) -> Self {
        let saturation = 1.0 - color.truncate().min_element() / color.truncate().max_element().max(1e-6);
        let metal = if saturation < 0.4 { 1.0 } else { 0.3 };
        Self { color, finish: Finish { metal, ..Finish::MACHINED }, ..Self::default() }
    }

    /// All the textures share this one's coordinates and sampler.
    pub fn first_texture(&self) -> Option<&Texture> {
        self.texture.as_ref().or(self.finish_map.as_ref()).or(self.normal_map.as_ref())
    }
}

fn base(material: &json::Material) -> ([f32; 4], Option<&Info>) {
    let usual = &material.pbr_metallic_roughness;
    match material.extensions.as_ref().and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
        Some(older) => (older.diffuse_factor.0, older.diffuse_texture.as_ref()),
        None => (usual.base_color_factor.0, usual.base_color_texture.as_ref()),
    }
}

fn texture_use(info: &Info) -> TextureUse {
    let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.clone());
    (info.index, info.tex_coord, transform)
}

/// The maps of finish and of normals.
fn maps(material: &json::Material) -> [Option<TextureUse>; 2] {
    let normals = material.normal_texture.as_ref().map(|map| {
        let transform =
            map.extensions.as_ref().and_then(|extensions| extensions.others.get("KHR_texture_transform"));
        (
            map.index,
            map.tex_coord,
            transform.and_then(|transform| serde_json::from_value(transform.clone()).ok()),
        )
    });
    [material.pbr_metallic_roughness.metallic_roughness_texture.as_ref().map(texture_use), normals]
}

/// The base color images, which a model cannot do without.
pub(crate) fn color_images(root: &Root) -> impl Iterator<Item = usize> {
    let textures = root.materials.iter().filter_map(|material| base(material).1);
    textures.filter_map(|info| Some(root.get(info.index)?.source.value()))
}

/// The images of finish and of normals, which are left out if they cannot be read.
pub(crate) fn map_images(root: &Root) -> impl Iterator<Item = usize> {
    let textures = root.materials.iter().flat_map(maps).flatten();
    textures.filter_map(|(index, ..)| Some(root.get(index)?.source.value()))
}

/// `material` has all but its finish.
fn finish(written: &json::Material, material: &Material) -> Finish {
    let share = |factor: f32| factor.clamp(0.0, 1.0);
    let extensions = written.extensions.as_ref();
    if let Some(older) = extensions.and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
        let gloss = older.specular_glossiness_texture.as_ref().map_or(older.glossiness_factor.0, |_| 0.4);
        return Finish { metal: 0.0, roughness: share(1.0 - gloss) };
    }
    let usual = &written.pbr_metallic_roughness;
    let stated = Finish { metal: share(usual.metallic_factor.0), roughness: share(usual.roughness_factor.0) };
    // The format's default is a wholly rough metal, which a file has only by saying nothing.
    let is_default = stated == Finish { metal: 1.0, roughness: 1.0 } && material.finish_map.is_none();
    match is_default {
        false => stated,
        true if material.texture.is_some() || material.alpha == Alpha::Blend => Finish::PAINT,
        true => Material::of_color(material.color).finish,
    }
}

pub(crate) fn read_all(source: &Source<'_>) -> Result<Vec<Arc<Material>>> {
    let mut reader = Reader { source, images: BTreeMap::new(), map_pixels_left: MAP_PIXELS_AT_MOST };
    // Some exporters write a material for each face. Equal ones are shared, so that the faces can be joined.
    let mut distinct: BTreeMap<String, Arc<Material>> = BTreeMap::new();
    let shared = |material: &json::Material| {
        let key = format!("{:?}", json::Material { name: None, ..material.clone() });
        let material =
            distinct.get(&key).cloned().map_or_else(|| reader.material(material).map(Arc::new), Ok)?;
        Ok(distinct.entry(key).or_insert(material).clone())
    };
    source.root.materials.iter().map(shared).collect()
}

impl Reader<'_> {
    fn material(&mut self, written: &json::Material) -> Result<Material> {
        let (color, info) = base(written);
        let has_image = |info: &&Info| {
            let texture = self.source.root.get(info.index);
            texture.is_none_or(|texture| texture.source.value() != container::NO_IMAGE as usize)
        };
        let info = info.filter(has_image);
        let extensions = written.extensions.as_ref();
        let glass = extensions.and_then(|extensions| extensions.others.get("KHR_materials_transmission"));
        let transmission = glass.and_then(|glass| glass["transmissionFactor"].as_f64()).unwrap_or(0.0);
        let cutoff = written.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let mut material = Material {
            color: Vec4::from(color) * Vec3::ONE.extend(1.0 - 0.7 * transmission as f32),
            // Emissive maps are not drawn, and the factor without its map would light the whole surface.
            emission: written
                .emissive_texture
                .as_ref()
                .map_or(written.emissive_factor.0.into(), |_| Vec3::ZERO),
            is_unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
            alpha: match written.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => Alpha::Mask(cutoff),
                Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                _ if transmission > 0.0 => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            texture: info.map(|info| self.color_texture(&texture_use(info))).transpose()?,
            normal_scale: written.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            ..Material::default()
        };
        let [finish_map, normal_map] = maps(written);
        material.finish_map = finish_map.and_then(|used| self.map(&used, material.first_texture()));
        material.normal_map = normal_map.and_then(|used| self.map(&used, material.first_texture()));
        Ok(Material { finish: finish(written, &material), ..material })
    }

    fn color_texture(&mut self, used: &TextureUse) -> Result<Texture> {
        let source = self.source;
        texture(source, used, &mut self.images, |index| {
            let image = image(source, index)?;
            source.charge_budget(u64::from(image.width() * image.height()) / 2).map(|()| image)
        })
    }

    /// A surface has one set of texture coordinates, so a map that needs another than `first` is left out.
    fn map(&mut self, used: &TextureUse, first: Option<&Texture>) -> Option<Texture> {
        // An image that cannot be decoded has taken time too, so each is charged in full beforehand.
        let spare = self.map_pixels_left.checked_sub(IMAGE_SIDE * IMAGE_SIDE)?;
        let decode = |index| {
            self.map_pixels_left = spare;
            let image = image(self.source, index)?;
            self.map_pixels_left += IMAGE_SIDE * IMAGE_SIDE - image.width() * image.height();
            Ok(image)
        };
        let map = texture(self.source, used, &mut self.images, decode).ok()?;
        first
            .is_none_or(|first| (first.coordinates, first.transform) == (map.coordinates, map.transform))
            .then_some(map)
    }
}

/// `decode` is called for an image that is not yet among `images`.
fn texture(
    source: &Source<'_>,
    (index, coordinates, transform): &TextureUse,
    images: &mut BTreeMap<usize, Arc<RgbaImage>>,
    decode: impl FnOnce(usize) -> Result<RgbaImage>,
) -> Result<Texture> {
    let texture = item(&source.root.textures, index.value(), "texture")?;
    let index = texture.source.value();
    let image = images.get(&index).cloned().map_or_else(|| decode(index).map(Arc::new), Ok)?;
    images.insert(index, image.clone());
    let sampler = texture.sampler.and_then(|sampler| source.root.samplers.get(sampler.value()));
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Ok(Texture {
        image,
        wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap)),
        is_pixelated: sampler
            .is_some_and(|sampler| sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest))),
        coordinates: transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(*coordinates),
        // V runs downwards, so the format's anticlockwise turn is a negative angle.
        transform: transform.as_ref().map_or(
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
    Ok(if image.dimensions() == (width, height) { image } else { thumbnail(&image, width, height) })
}
