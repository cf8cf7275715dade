//! Small models, made for the tests.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::support::Desk;

/// A unit cube that starts at the origin, in `cube.bin`: its corners, and then its triangles.
fn cube() -> Vec<u8> {
    let corners = (0..8).flat_map(|corner: u8| [0, 1, 2].map(|axis| f32::from(corner >> axis & 1)));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    corners
        .flat_map(f32::to_le_bytes)
        .chain(faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]))
        .collect()
}

/// The first node is the scene, and mesh 0 is the cube.
pub(crate) fn document(nodes: Value) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 36, "type": "SCALAR" },
            { "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 96, "byteStride": 12 }, { "buffer": 0, "byteOffset": 96, "byteLength": 36 }],
        "buffers": [{ "uri": "cube.bin", "byteLength": 132 }],
    })
}

pub(crate) fn textured_cube(image: &str) -> Value {
    let mut model = document(json!([{ "mesh": 0 }]));
    model["meshes"][0]["primitives"][0] =
        json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 2 }, "indices": 1, "material": 0 });
    model["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    (model["textures"], model["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": image }]));
    model
}

/// As a CAD program writes it: in millimetres, with Z up, far from the origin, and with names that repeat.
/// The housing is 400 by 200 mm and 150 high, and the cover on it is 20 thick.
pub(crate) fn gearbox() -> Value {
    let block = |name: &str, at: [i32; 3], size: [i32; 3]| json!({ "name": name, "mesh": 0, "translation": at, "scale": size });
    document(json!([
        { "name": "Assembly", "translation": [5000, 0, 300], "children": [1, 2] },
        block("Housing", [0, 0, 0], [400, 200, 150]),
        { "name": "Cover assy <1>", "children": [3, 4, 5] },
        block("Cover", [100, 0, 150], [300, 200, 20]),
        block("M8 bolt", [120, 90, 170], [20, 20, 30]),
        block("M8 bolt", [360, 90, 170], [20, 20, 30]),
    ]))
}

impl Desk {
    pub(crate) fn write_model(&self, folder: &str, name: &str, model: &Value) {
        self.write(&format!("{folder}/{name}"), model.to_string());
        self.write(&format!("{folder}/cube.bin"), cube());
    }

    pub(crate) fn write_texture(&self, name: &str, channels: [bool; 3]) {
        RgbImage::from_pixel(4, 4, Rgb(channels.map(|is_lit| 255 * u8::from(is_lit))))
            .save(self.path(name))
            .unwrap();
    }
}
