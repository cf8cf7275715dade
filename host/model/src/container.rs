//! Distinguishes glTF from other formats, unwraps GLB, and finds the bytes behind each URI.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::Root;
use serde_json::Value;
use storm_protocol::ModelFiles;

use crate::compression::{DRACO, MESHOPT};
use crate::error::{ModelError, Result};
use crate::material::{color_images, map_images};

/// The size limit for a model, and for each file that it names.
pub const FILE_BYTES: u64 = 512 << 20;

/// The `source` of a texture that has none.
pub(crate) const NO_IMAGE: u32 = u32::MAX;

/// The extensions that a file may require. `KHR_materials_*` are accepted too, since a surface is
/// recognisable without them.
const EXTENSIONS: [&str; 8] = [
    DRACO,
    MESHOPT,
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];
const STEP_ENDINGS: [&str; 3] = ["step", "stp", "p21"];
const OTHER_ENDINGS: [&str; 11] =
    ["gltf", "glb", "iges", "igs", "obj", "stl", "fbx", "dae", "ply", "blend", "3mf"];

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub fn is_step(name: &str) -> bool {
    has_ending(name, &STEP_ENDINGS)
}

/// Whether a file's name is that of a 3D model, in any format.
pub fn is_model(name: &str) -> bool {
    is_step(name) || has_ending(name, &OTHER_ENDINGS)
}

/// What to tell a user whose file is only a Git LFS pointer.
pub const LFS_POINTER: &str = "it is a Git LFS pointer: run `git lfs pull`";

pub fn is_lfs_pointer(text: &str) -> bool {
    text.starts_with("version https://git-lfs")
}

/// The files that a model names, by path from its folder, and whether it needs each of them.
pub fn resource_paths(bytes: &[u8]) -> Result<BTreeMap<String, bool>> {
    let (root, _) = parse(bytes)?;
    let is_file = |uri: &&str| !uri.starts_with("data:");
    let image_uri = |image: usize| root.images.get(image)?.uri.as_deref();
    let maps = map_images(&root).filter_map(image_uri).filter(is_file).filter_map(|uri| path(uri).ok());
    let buffers = root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let needed = buffers.chain(color_images(&root).filter_map(image_uri)).filter(is_file);
    maps.map(|path| Ok((path, false))).chain(needed.map(|uri| Ok((path(uri)?, true)))).collect()
}

fn path(uri: &str) -> Result<String> {
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.starts_with('/') || path.contains(':') { Err(ModelError::Address(path)) } else { Ok(path) }
}

pub(crate) fn fetch<'a>(files: &'a ModelFiles, uri: &str) -> Result<Cow<'a, [u8]>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let encoded = data.split_once(',').map_or("", |(_, encoded)| encoded.trim_end_matches('='));
        let corrupt = |error| ModelError::corrupt(format!("embedded data: {error}"));
        return STANDARD_NO_PAD.decode(encoded).map(Cow::Owned).map_err(corrupt);
    }
    let path = path(uri)?;
    files.resources.get(&path).map(|bytes| Cow::Borrowed(bytes.as_slice())).ok_or(ModelError::Missing(path))
}

/// Returns the document, and the embedded buffer if the file is a GLB.
pub(crate) fn parse(bytes: &[u8]) -> Result<(Root, Option<&[u8]>)> {
    let (text, buffer) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let text = storm_text::decode(text).text;
    let mut document: Value = serde_json::from_str(&text).map_err(|error| match buffer {
        Some(_) => ModelError::corrupt(error.to_string()),
        None => detect_other_format(bytes).unwrap_or_else(|| ModelError::NotGltf(error.to_string())),
    })?;
    match document["asset"]["version"].as_str() {
        Some(version) if version.starts_with('2') => {}
        Some(version) => return Err(ModelError::Version(version.to_owned())),
        None => return Err(ModelError::NotGltf("it has no `asset.version`".to_owned())),
    }
    let required = document["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lacking: Vec<&str> =
        required.filter(|name| !EXTENSIONS.contains(name) && !name.starts_with("KHR_materials_")).collect();
    if !lacking.is_empty() {
        return Err(ModelError::Extension(lacking.join(" and ")));
    }
    normalize(&mut document);
    Ok((serde_json::from_value(document).map_err(|error| ModelError::corrupt(error.to_string()))?, buffer))
}

/// Fills in or removes what glTF lets a file leave out, but the parser requires.
fn normalize(document: &mut Value) {
    simplify(document);
    let mut each = |key: &str, fix: &dyn Fn(&mut Value)| {
        let items = document.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
        items.filter(|item| item.is_object()).for_each(fix);
    };
    each("scenes", &|scene| {
        if scene["nodes"].is_null() {
            scene["nodes"] = Value::Array(Vec::new());
        }
    });
    each("buffers", &|buffer| {
        // Only a reader without meshopt needs a fallback, and its file is often left behind.
        if buffer["extensions"][MESHOPT]["fallback"] == true {
            buffer["uri"] = Value::Null;
        }
    });
    each("textures", &|texture| {
        if texture["source"].is_null() {
            let webp = texture["extensions"]["EXT_texture_webp"]["source"].as_u64();
            texture["source"] = webp.unwrap_or(NO_IMAGE.into()).into();
        }
    });
    each("animations", &|animation| {
        if let Some(channels) = animation["channels"].as_array_mut() {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
    });
}

/// Drops `extras`, which may be of any type, and makes an integer of each number such as `8.0`.
fn simplify(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.remove("extras");
            entries.values_mut().for_each(simplify);
        }
        Value::Array(items) => items.iter_mut().for_each(simplify),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| f64::from(*number as u32) == *number) {
                *value = (whole as u32).into();
            }
        }
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    if let Some(version) = word(4).filter(|version| *version != 2) {
        return Err(ModelError::Version(version.to_string()));
    }
    let text = chunk(12)
        .filter(|_| word(8).is_some_and(|length| length <= bytes.len()))
        .ok_or_else(|| ModelError::corrupt("the file is cut short"))?;
    Ok((text, Some(chunk(20 + text.len()).unwrap_or_default())))
}

fn detect_other_format(bytes: &[u8]) -> Option<ModelError> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let start = start.trim_start();
    let begins = |mark: &str| start.starts_with(mark);
    let is_iges = bytes.get(72..80).is_some_and(|mark| mark.starts_with(b"S") && mark.ends_with(b"1"));
    let not_gltf = |cause: &str| ModelError::NotGltf(cause.to_owned());
    let formats = [
        (start.is_empty(), not_gltf("it is empty")),
        (begins("ISO-10303"), ModelError::Step),
        (is_iges, ModelError::Iges),
        (begins("Kaydara FBX") || begins("; FBX"), ModelError::OtherFormat("an FBX file")),
        (begins("solid"), ModelError::OtherFormat("an STL file")),
        (begins("BLENDER"), ModelError::OtherFormat("a Blender file")),
        (start.lines().any(|line| line.starts_with("v ")), ModelError::OtherFormat("an OBJ file")),
        (is_lfs_pointer(start), not_gltf(LFS_POINTER)),
    ];
    formats.into_iter().find(|(fits, _)| *fits).map(|(_, error)| error)
}
