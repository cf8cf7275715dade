//! Users' glTF files: sound, damaged, and from CAD programs.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use storm_model::Model;
use storm_protocol::ModelFiles;

use crate::gltf::{gearbox, textured_cube};
use crate::graphics::{BLUE, GREEN, MAGENTA, RED, can_draw, distance, middle, pure};
use crate::support::{Desk, assert_says, reference};

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_model = |path: &Path| path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb");
    entries
        .flat_map(|path| {
            if path.is_dir() {
                models_in(&path)
            } else {
                is_model(&path).then_some(path).into_iter().collect()
            }
        })
        .collect()
}

#[test]
fn every_model_of_the_corpus_draws() {
    let Some(corpus) = reference("corpus").filter(|_| can_draw()) else { return };
    let (desk, all) = (Desk::new(), models_in(&corpus));
    assert!(all.len() > 25);
    for path in all {
        let (name, path) = (path.file_stem().unwrap().to_str().unwrap(), path.to_str().unwrap());
        let shot = desk.shoot(path, "--at 0.3s");
        let [left, top, right, bottom] = shot.extent(name);
        assert!(
            shot.pixels(name) > 3000 && left > 0.0 && top > 0.0 && right < 639.0 && bottom < 479.0,
            "{path}"
        );
    }
}

#[test]
fn a_character_plays_its_clips_and_holds_things_in_its_own_hand() {
    let Some(corpus) = reference("corpus").filter(|_| can_draw()) else { return };
    for (file, hands) in
        [("mannequin.glb", ""), ("robot.glb", ", hands = { right_hand = 'Palm2.R', left_hand = 'Palm2.L' }")]
    {
        let look =
            format!("look = {{ model = '{}'{hands} }}", corpus.join("characters").join(file).display());
        let scenario = format!(
            "[objects]\nana = {{ is = 'human', {look} }}\nfallen = {{ is = 'human', at = [0, 0, -3], turn = 90, gesture = 'fall', {look} }}\n\
             post = {{ is = 'crate', at = [0, 0, 0.8] }}\nball = {{ is = 'thing', on = 'post', size = [0.05, 0.05, 0.05], at = [0, 0, -0.15] }}\n"
        );
        let desk = Desk::with(&[("s.toml", &scenario), ("s.script", "wait 1 s\nana grasp ball\n")]);
        let [idle, reaching, holding] = ["0.5s", "1.5s", "3s"]
            .map(|at| desk.shoot("s.toml", &format!("--at {at} --camera -7,1,-1:0,0.9,-1")));
        let height = |name| idle.extent(name)[3] - idle.extent(name)[1];
        assert!(
            (height("ana") - 165.0).abs() < 20.0 && height("fallen") < 0.75 * height("ana"),
            "{file}: {} {}",
            height("ana"),
            height("fallen")
        );
        assert!(reaching.extent("ana")[2] + 3.0 >= idle.extent("ball")[0], "{file} must touch the ball");
        assert!(distance(holding.centre("ball"), idle.centre("ball")) > 12.0, "{file} must lift it");
        assert_eq!(idle.end["nodes"], holding.end["nodes"]);
    }
}

#[test]
fn a_changed_texture_is_redrawn_and_two_models_never_share_one() {
    if !can_draw() {
        return;
    }
    let scenario = "[objects]\none = { at = [-1, 0, 0], look.model = 'one/m.gltf' }\nother = { at = [1, 0, 0], look.model = 'other/m.gltf' }";
    let desk = Desk::with(&[("s.toml", scenario)]);
    // The two files are the same to the byte, and so are the names of their images.
    for (folder, color) in [("one", RED), ("other", BLUE)] {
        desk.write_model(folder, "m.gltf", &textured_cube("skin.png"));
        desk.write_texture(&format!("{folder}/skin.png"), color);
    }
    let shot = desk.shoot("s.toml", "");
    assert!(distance(middle(&pure(&shot.picture, RED)), shot.centre("one")) < 5.0);
    assert!(distance(middle(&pure(&shot.picture, BLUE)), shot.centre("other")) < 5.0);
    desk.write_texture("one/skin.png", GREEN);
    let picture = desk.shoot("s.toml", "").picture;
    assert!(
        pure(&picture, RED).is_empty()
            && pure(&picture, GREEN).len() > 5000
            && pure(&picture, BLUE).len() > 5000
    );
}

#[test]
fn a_missing_or_corrupt_model_names_the_file_and_the_object() {
    let objects = ["gone.glb", "cut.glb", "part.step", "a/far.gltf", "a/web.gltf", "a/blank.gltf"]
        .map(|file| format!("look.model = '{file}'"));
    let mut scenario: String = objects
        .iter()
        .enumerate()
        .map(|(number, look)| format!("objects.o{number} = {{ at = [{number}, 0, 0], {look} }}\n"))
        .collect();
    scenario += "objects.o6.look = { model = 'a/box.gltf', node = 'Huosing' }\nobjects.o7.look = { model = 'a/box.gltf', node = 'M8 bolt' }\n";
    let desk = Desk::with(&[
        ("pack/s.toml", &scenario),
        ("pack/part.step", "ISO-10303-21;\nHEADER;\n"),
        ("pack/a/skin.png", "not a picture"),
    ]);
    desk.write("pack/cut.glb", b"glTF\x02\0\0\0\xff\xff\0\0\xff\0\0\0JSON{");
    desk.write_texture("secret.png", RED);
    for (name, model) in [
        ("far", textured_cube("../../secret.png")),
        ("web", textured_cube("file:///x.png")),
        ("blank", textured_cube("skin.png")),
        ("box", gearbox()),
    ] {
        desk.write_model("pack/a", &format!("{name}.gltf"), &model);
    }
    let expected: [&[&str]; 8] = [
        &["o0: ", "gone.glb"],
        &["o1: ", "cut.glb", "cut short"],
        &["o2: ", "part.step", "STEP", "storm new"],
        &["o3: ", "far.gltf", "outside"],
        &["o4: ", "web.gltf", "file:///x.png"],
        &["o5: ", "blank.gltf", "skin.png"],
        &["o6: ", "`Housing`"],
        &["o7: ", "give its number instead: 4, 5"],
    ];
    let errors = desk.storm(&["check", "pack/s.toml", "--json"]).exits(2).events("error");
    assert_eq!(errors.len(), expected.len(), "{errors:#?}");
    for (line, (error, words)) in (1..).zip(errors.iter().zip(expected)) {
        assert_says(error["message"].as_str().unwrap(), words);
        assert_eq!(error["line"], line);
    }
    desk.storm(&["run", "pack/s.toml"]).exits(0);
    assert_says(desk.storm(&["shot", "pack/part.step", "-o", "a.png"]).exits(2).stderr, &["part.step"]);
    if can_draw() {
        assert_says(
            desk.storm(&["shot", "pack/s.toml", "-o", "a.png"]).exits(2).stderr,
            &["o0: ", "gone.glb"],
        );
        assert!(pure(&desk.picture("a.png"), MAGENTA).len() > 2000);
    }
}

#[test]
fn no_damage_to_a_model_causes_a_panic() {
    let desk = Desk::new();
    let mut sound = textured_cube("skin.png");
    sound["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "children": [1], "weights": [0.5] }, { "rotation": [0, 0, 0, 1] }]);
    sound["skins"] = json!([{ "joints": [1], "inverseBindMatrices": 0 }]);
    let primitive = &mut sound["meshes"][0]["primitives"][0];
    (primitive["attributes"]["JOINTS_0"], primitive["attributes"]["WEIGHTS_0"]) = (json!(3), json!(3));
    (primitive["targets"], primitive["mode"]) = (json!([{ "POSITION": 0 }]), json!(4));
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5121 }, "values": { "bufferView": 0 } });
    sound["accessors"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "componentType": 5121, "count": 8, "type": "VEC4", "sparse": sparse }));
    sound["animations"] = json!([{ "samplers": [{ "input": 2, "output": 3 }], "channels": [{ "sampler": 0, "target": { "node": 1, "path": "weights" } }] }]);
    desk.write_model(".", "m.gltf", &sound);
    desk.write_texture("skin.png", RED);
    let resources =
        ["cube.bin", "skin.png"].map(|name| (name.to_owned(), fs::read(desk.path(name)).unwrap()));
    let is_read = |document: &Value| {
        let model = Model::read(&ModelFiles {
            bytes: document.to_string().into_bytes(),
            resources: resources.clone().into(),
        });
        model.inspect(|model| _ = model.bounds(&model.pose_at(Some(0), 0.5), &model.order)).is_ok()
    };
    fn places(value: &Value, path: String) -> Vec<String> {
        let inner: Vec<(String, &Value)> = match value {
            Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), value)).collect(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(position, item)| (position.to_string(), item)).collect()
            }
            _ => Vec::new(),
        };
        inner
            .into_iter()
            .flat_map(|(key, value)| places(value, format!("{path}/{key}")))
            .chain([path.clone()])
            .collect()
    }
    assert!(is_read(&sound));
    let damages = json!([
        0,
        1,
        2,
        3,
        7,
        5125,
        -1,
        4_000_000_000_u64,
        u64::MAX,
        1e300,
        null,
        "",
        "MAT4",
        "rotation",
        [],
        [0, 0],
        {}
    ]);
    let mut refused = 0;
    for place in places(&sound, String::new()) {
        for damage in damages.as_array().unwrap() {
            let mut damaged = sound.clone();
            *damaged.pointer_mut(&place).unwrap() = damage.clone();
            refused += u32::from(!is_read(&damaged));
        }
    }
    assert!(refused > 1000, "{refused}");
}

#[test]
fn a_cad_assembly_is_drafted_in_its_true_size_and_comes_apart() {
    let desk = Desk::new();
    desk.write_model("cad", "Gear box.gltf", &gearbox());
    assert_says(
        desk.storm(&["new", "--from", "cad/Gear box.gltf", "--up", "z"]).exits(0).stdout,
        &["millimetres", "'Gear box'"],
    );
    fs::remove_dir_all(desk.path("cad")).unwrap();
    desk.storm(&["test", "Gear box"]).exits(0);
    let script = "expect gear_box.extent == [0.4 m, 0.2 m, 0.2 m] && gear_box.cover.extent == [0.3 m, 0.02 m, 0.2 m]\n\
                  expect abs(gear_box.m8_bolt_2.position.x - gear_box.position.x - 170 mm) < 0.01 mm\n\
                  ana remove gear_box.m8_bolt_1\nana walk to=[-2.5, 0, 2]\nwait 1 s\n";
    desk.write("take.script", script);
    desk.storm(&["run", "Gear box", "--script", "take.script"]).exits(0);
    let swap = "ana remove gear_box.m8_bolt_2\nana fit gear_box.m8_bolt_1 gear_box.m8_bolt_2_seat\n";
    desk.play("Gear box", &format!("{script}{swap}")).exits(0);
    if !can_draw() {
        return;
    }
    // The front is 1.1 m away, where a metre is 600 pixels.
    let [whole, apart] = ["", "--script take.script"]
        .map(|script| desk.shoot("Gear box", &format!("{script} --camera 0,1.05,1.2:0,1.05,0")));
    let [housing, cover, bolt, other] =
        ["housing", "cover", "m8_bolt_1", "m8_bolt_2"].map(|part| format!("gear_box.{part}"));
    let near =
        |one: [f64; 4], other: [f64; 4]| one.iter().zip(other).all(|(one, other)| (one - other).abs() <= 2.0);
    assert!(near(whole.extent(&housing), [200.0, 240.0, 440.0, 330.0]), "{:?}", whole.extent(&housing));
    assert!(near(whole.extent(&cover), [260.0, 228.0, 440.0, 240.0]), "{:?}", whole.extent(&cover));
    assert!(whole.pixels(&bolt) > 100 && apart.pixels(&bolt) == 0 && whole.pixels(&other) > 100);
    assert!(desk.shoot("Gear box", &format!("--script take.script --camera {bolt}")).pixels(&bolt) > 100);
    assert_eq!(whole.pixels("gear_box"), 0, "what its parts show must not be drawn twice");
}

#[test]
fn drafts_of_large_and_oddly_named_assemblies_pass_their_own_test() {
    let (desk, mut model) = (Desk::new(), gearbox());
    (model["nodes"][1]["name"], model["nodes"][3]["name"], model["nodes"][4]["name"]) =
        (json!("Geha\u{308}use"), json!("轴 \"1\""), json!(""));
    desk.write_model(".", "human.gltf", &model);
    desk.storm(&["new", "--from", "human.gltf", "--unit", "cm"]).exits(0);
    assert_says(desk.storm(&["run", "human"]).exits(0).stdout, &["ana takes 轴 \"1\" off"]);
    desk.storm(&["check", "human"]).exits(0);
}

/// The size that `storm shot` reports, to the millimetre, and its warnings.
fn measure(desk: &Desk, path: &Path, more: &[&str]) -> (Vec<f64>, Vec<Value>) {
    let arguments = ["shot", path.to_str().unwrap(), "-o", "a.png", "--size", "160x120", "--json"];
    let run = desk.storm(&[&arguments, more].concat()).exits(0);
    let sides = run.events("model")[0]["size"].as_array().unwrap().clone();
    (sides.iter().map(|side| (side.as_f64().unwrap() * 1e3).round()).collect(), run.events("warning"))
}

#[test]
fn a_draft_names_parts_after_their_meshes_and_lets_copies_swap() {
    let Some(cases) = reference("cases") else { return };
    let desk = Desk::new();
    let draft = |name: &str, model: &str| {
        desk.storm(&["new", name, "--from", cases.join(model).to_str().unwrap()]).exits(0)
    };
    draft("named", "part-names-from-meshes/m.gltf");
    desk.play("named", "ana remove m.pin\nana remove m.cover\nshow m.housing").exits(0);
    draft("copies", "identical-parts-swap/m.gltf");
    desk.play("copies", &fs::read_to_string(cases.join("identical-parts-swap/swap.script")).unwrap())
        .exits(0);
    draft("shared", "gltf-shared-vertices/two_parts.gltf");
    desk.play("shared", "ana remove two_parts.knob\nexpect two_parts.housing.extent.x == 0.3 m").exits(0);
}

#[test]
fn a_building_stays_in_metres_and_a_doubtful_unit_is_pointed_out() {
    let Some(stand) = reference("cases/cad-units/stand.glb").filter(|_| can_draw()) else { return };
    let (desk, mut building) = (Desk::new(), gearbox());
    assert_eq!(measure(&desk, &stand, &[]), (vec![200.0, 300.0, 100.0], Vec::new()));
    assert_says(&measure(&desk, &stand, &["--unit", "mm"]).1[0]["message"], &["implausible"]);
    building["nodes"][0]["scale"] = json!([0.1575, 0.1575, 0.1575]);
    desk.write_model(".", "building.gltf", &building);
    let (size, warnings) = measure(&desk, &desk.path("building.gltf"), &[]);
    assert_eq!((size[0], warnings.len()), (63_000.0, 1));
}
