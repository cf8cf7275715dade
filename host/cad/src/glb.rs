//! Rewrites the kernel's GLB, which has a primitive for each face and is named for occurrences, as a small one
//! whose nodes have their products' names.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};
use storm_model::{Alpha, Bounds, Model, Surface};
use storm_protocol::ModelFiles;
use storm_world::Problem;

/// Starts the name of a node whose own name is in a list.
pub(crate) const MARK: &str = "storm-name-";
const FLOAT: u32 = 5126;
const SHORT: u32 = 5123;
const INTEGER: u32 = 5125;

#[derive(Default)]
struct Writer {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    /// Each written surface's primitive, and each material's index, by their places in the model.
    primitives: BTreeMap<usize, Value>,
    material_indices: BTreeMap<usize, usize>,
}

/// `faces` has the number of faces of each solid.
pub(crate) fn compact(glb: Vec<u8>, faces: &[usize], names: &[String]) -> Result<Vec<u8>, Problem> {
    let files = ModelFiles { bytes: split_bodies(&glb, faces).unwrap_or(glb), ..ModelFiles::default() };
    let model = Model::read(&files).map_err(|error| Problem::new(error.to_string()))?;
    let (rest, mut writer) = (model.rest(), Writer::default());
    let (mut nodes, mut meshes) = (Vec::new(), Vec::new());
    for (index, node) in model.nodes.iter().enumerate() {
        let parent = node.parent.map_or(Mat4::IDENTITY, |parent| rest.matrices[parent].inverse());
        let matrix = (parent * rest.matrices[index]).to_cols_array();
        let listed = node.name.strip_prefix(MARK).and_then(|place| names.get(place.parse::<usize>().ok()?));
        let mut written = json!({ "name": listed.unwrap_or(&node.name), "matrix": matrix });
        if !node.children.is_empty() {
            written["children"] = json!(node.children);
        }
        if node.has_faces() {
            let primitives: Vec<_> =
                node.surfaces.iter().map(|index| writer.primitive(*index, &model.surfaces[*index])).collect();
            written["mesh"] = json!(meshes.len());
            meshes.push(json!({ "primitives": primitives }));
        }
        nodes.push(written);
    }
    let tops: Vec<_> = model.order.iter().filter(|node| model.nodes[**node].parent.is_none()).collect();
    let document = json!({
        "asset": { "version": "2.0", "generator": "Storm" },
        "scenes": [{ "nodes": tops }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": writer.materials,
        "accessors": writer.accessors,
        "bufferViews": writer.views,
        "buffers": [{ "byteLength": writer.buffer.len() }],
    });
    Ok(container(&document, &writer.buffer))
}

/// A file of one product may still be an assembly, with a body for each part. This gives each body a node.
fn split_bodies(glb: &[u8], faces: &[usize]) -> Option<Vec<u8>> {
    let length = u32::from_le_bytes(*glb.get(12..)?.first_chunk()?) as usize;
    let mut document: Value = serde_json::from_slice(glb.get(20..20 + length)?).ok()?;
    let nodes = document["nodes"].as_array()?.clone();
    let is_face = |primitive: &Value| primitive["mode"].as_u64().is_none_or(|mode| mode == 4);
    let faces_of = |node: &Value| {
        let primitives = document["meshes"][node["mesh"].as_u64()? as usize]["primitives"].as_array()?;
        Some(primitives.iter().filter(|primitive| is_face(primitive)).cloned().collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let mut drawn = nodes.iter().enumerate().filter_map(|(index, node)| Some((index, faces_of(node)?)));
    let (Some((owner, mut primitives)), None, 2..) = (drawn.next(), drawn.next(), faces.len()) else {
        return None;
    };
    if primitives.len() != faces.iter().sum::<usize>() {
        return None;
    }
    let body = |count: &usize| json!({ "primitives": primitives.drain(..count).collect::<Vec<_>>() });
    let first = document["meshes"].as_array()?.len();
    document["meshes"].as_array_mut()?.extend(faces.iter().map(body));
    let bodies = (first..first + faces.len()).map(|mesh| json!({ "name": "body", "mesh": mesh }));
    document["nodes"].as_array_mut()?.extend(bodies);
    document["nodes"][owner].as_object_mut()?.remove("mesh");
    document["nodes"][owner]["children"] = (nodes.len()..nodes.len() + faces.len()).collect();
    Some(container(&document, glb.get(28 + length..)?))
}

fn container(document: &Value, buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8], padding: u8| {
        let length = bytes.len().next_multiple_of(4);
        [&(length as u32).to_le_bytes(), kind, bytes, &[padding; 3][..length - bytes.len()]].concat()
    };
    let chunks = [chunk(b"JSON", document.to_string().as_bytes(), b' '), chunk(b"BIN\0", buffer, 0)].concat();
    [b"glTF", &2_u32.to_le_bytes()[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}

impl Writer {
    fn accessor(&mut self, bytes: &[u8], mut accessor: Value) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() }));
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        accessor["bufferView"] = json!(self.accessors.len());
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn vectors(&mut self, vectors: &[Vec3]) -> usize {
        let numbers: Vec<_> = vectors.iter().flat_map(Vec3::to_array).collect();
        let Bounds { low, high } =
            Bounds::of(vectors.iter().copied()).unwrap_or(Bounds { low: Vec3::ZERO, high: Vec3::ZERO });
        let accessor = json!({
            "componentType": FLOAT, "type": "VEC3", "count": vectors.len(), "min": low.to_array(), "max": high.to_array(),
        });
        self.accessor(bytemuck::cast_slice(&numbers), accessor)
    }

    fn primitive(&mut self, index: usize, surface: &Surface) -> Value {
        if let Some(written) = self.primitives.get(&index) {
            return written.clone();
        }
        let mut attributes = json!({ "POSITION": self.vectors(&surface.positions) });
        if !surface.normals.is_empty() {
            attributes["NORMAL"] = json!(self.vectors(&surface.normals));
        }
        let corners = surface.triangles.as_flattened();
        let (kind, width) = if surface.positions.len() < 1 << 16 { (SHORT, 2) } else { (INTEGER, 4) };
        let bytes: Vec<_> =
            corners.iter().flat_map(|corner| corner.to_le_bytes().into_iter().take(width)).collect();
        let indices =
            self.accessor(&bytes, json!({ "componentType": kind, "type": "SCALAR", "count": corners.len() }));
        let material =
            *self.material_indices.entry(Arc::as_ptr(&surface.material).addr()).or_insert_with(|| {
                self.materials.push(json!({
                    "pbrMetallicRoughness": { "baseColorFactor": surface.material.color.to_array() },
                    "alphaMode": if surface.material.alpha == Alpha::Blend { "BLEND" } else { "OPAQUE" },
                }));
                self.materials.len() - 1
            });
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
        self.primitives.insert(index, primitive.clone());
        primitive
    }
}
