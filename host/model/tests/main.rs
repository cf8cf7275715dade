//! Models, read and posed without graphics.

#[path = "../../../tests/fuzzing.rs"]
mod fuzzing;

use fuzzing::fuzz;
use storm_model::{Model, resource_paths};
use storm_protocol::ModelFiles;

/// A skinned triangle with a morph target and a clip. The buffer is `buffer()`.
const DOCUMENT: &str = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,1]}],
"nodes":[{"mesh":0,"skin":0,"weights":[1]},{"children":[2],"scale":[1,1,1]},{"rotation":[0,0,0,1]}],
"skins":[{"joints":[1,2]}],"materials":[{"alphaMode":"MASK"}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":3,"WEIGHTS_0":4},"indices":1,"mode":4,"material":0,"targets":[{"POSITION":0}]}]}],
"animations":[{"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}],"samplers":[{"input":2,"output":0,"interpolation":"LINEAR"}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
{"bufferView":1,"componentType":5121,"count":3,"type":"SCALAR"},
{"bufferView":0,"byteOffset":4,"componentType":5126,"count":3,"type":"SCALAR"},
{"bufferView":1,"byteOffset":4,"componentType":5121,"count":3,"type":"VEC4"},
{"bufferView":1,"byteOffset":16,"componentType":5121,"normalized":true,"count":3,"type":"VEC4"}],
"bufferViews":[{"buffer":0,"byteLength":36,"byteStride":12},{"buffer":0,"byteOffset":36,"byteLength":28}],
"buffers":[{"byteLength":64}]}"#;
const SCRAPS: [&str; 14] = [
    "[]",
    "{}",
    "null",
    ",",
    "1",
    "2",
    "3",
    "5",
    "1e38",
    "5125",
    "MAT4",
    "CUBICSPLINE",
    "weights",
    "rotation",
];

fn buffer() -> Vec<u8> {
    let corners = [0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 2.0, 0.0].into_iter().flat_map(f32::to_le_bytes);
    corners.chain([0, 1, 2, 0]).chain([0, 1, 0, 0].repeat(3)).chain([255, 0, 0, 0].repeat(3)).collect()
}

fn glb(document: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let chunk = |kind: &[u8], data: &[u8]| [&word(data.len()), kind, data].concat();
    let chunks = [chunk(b"JSON", document), chunk(b"BIN\0", &buffer())].concat();
    [b"glTF".as_slice(), &word(2), &word(12 + chunks.len()), &chunks].concat()
}

fn embedded(bytes: Vec<u8>) -> ModelFiles {
    ModelFiles { bytes, ..ModelFiles::default() }
}

/// A model that is accepted must be usable without further checks.
fn read_and_pose(files: &ModelFiles) {
    _ = resource_paths(&files.bytes);
    let Ok(model) = Model::read(files) else { return };
    for clip in 0..model.clips.len() {
        let pose = model.blend(&model.rest(), &model.pose_at(Some(clip), 0.5), 0.5);
        model.bounds(&pose, &model.order);
    }
}

#[test]
fn a_binary_container_is_read_unless_it_is_cut_short() {
    let bytes = glb(DOCUMENT.as_bytes());
    let model = Model::read(&embedded(bytes.clone())).expect("a valid model");
    assert_eq!((model.nodes.len(), model.clips.len(), model.is_skinned()), (3, 1, true));
    assert!((0..bytes.len()).all(|length| Model::read(&embedded(bytes[..length].to_vec())).is_err()));
}

#[test]
fn mangled_models_never_panic() {
    fuzz(glb(DOCUMENT.as_bytes()), &SCRAPS, |bytes| read_and_pose(&embedded(bytes.to_vec())));
    fuzz(DOCUMENT, &SCRAPS, |document| read_and_pose(&embedded(glb(document))));
}
