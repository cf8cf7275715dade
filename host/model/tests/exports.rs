//! Files as exporters write them, from the reference material.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail there")]

#[path = "../../../tests/reference.rs"]
mod reference;

use std::fs;
use std::path::{Path, PathBuf};

use reference::reference;
use storm_model::{Model, is_model};
use storm_protocol::ModelFiles;

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths.filter(|path| is_model(&path.to_string_lossy())).collect();
    assert!(!models.is_empty(), "{folder:?}");
    models
}

fn read_case(path: &Path) -> Model {
    Model::read(&ModelFiles { bytes: fs::read(path).unwrap(), ..ModelFiles::default() }).unwrap()
}

#[test]
fn files_as_exporters_write_them_have_their_true_size() {
    let Some(cases) = reference("cases") else { return };
    let mut expected = vec![
        (cases.join("gltf-draco/m.glb"), [0.4, 0.29, 0.3]),
        (cases.join("gltf-meshopt/m.glb"), [0.4, 0.29, 0.3]),
        (cases.join("gltf-short-normals/m.gltf"), [0.4, 0.29, 0.3]),
        (cases.join("gltf-edges/bar.gltf"), [1.0, 0.01, 0.01]),
        (cases.join("gltf-edges/origin_point.gltf"), [0.01; 3]),
    ];
    expected.extend(models_in(&cases.join("gltf-json")).into_iter().map(|path| (path, [0.1; 3])));
    for (path, sides) in expected {
        let model = read_case(&path);
        let size = model.bounds(&model.rest(), &model.order).unwrap().size();
        assert!(size.abs_diff_eq(sides.into(), 5e-4), "{path:?} is {size}");
    }
    for path in models_in(&cases.join("gltf-vertex-colors")) {
        assert_eq!(read_case(&path).surfaces[0].material.color.to_array(), [1.0; 4], "{path:?}");
    }
}

#[test]
fn a_primitive_for_each_face_gives_the_surfaces_of_a_merged_export() {
    let Some(cases) = reference("cases") else { return };
    let [faces, merged] = ["faces", "merged"].map(|name| {
        let model = read_case(&cases.join(format!("cad-faces/{name}.glb")));
        model.surfaces.iter().map(|surface| surface.triangles.len()).collect::<Vec<_>>()
    });
    assert_eq!(faces, merged);
    assert_eq!(read_case(&cases.join("gltf-shared-vertices/many_faces.gltf")).surfaces.len(), 1);
}

#[test]
fn damaged_compressed_meshes_never_panic() {
    let Some(cases) = reference("cases") else { return };
    for case in ["gltf-draco", "gltf-meshopt"] {
        let sound = fs::read(cases.join(case).join("m.glb")).unwrap();
        let is_refused = |(position, flip): (usize, u8)| {
            let mut bytes = sound.clone();
            bytes[position] ^= flip;
            Model::read(&ModelFiles { bytes, ..ModelFiles::default() }).is_err()
        };
        let damages = (0..sound.len()).flat_map(|position| [1, 0x80, 0xff].map(|flip| (position, flip)));
        assert!(damages.filter(|damage| is_refused(*damage)).count() > 1000);
    }
}
