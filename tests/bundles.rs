//! Versions, and packs as single files.

use std::fs;

use crate::support::{Desk, assert_says, file, plugin};

/// `job` imports `parts`, which has a plugin.
pub(crate) fn two_packs() -> Desk {
    let desk = Desk::with(&[
        ("parts/pack.toml", "name = 'acme'\nversion = '1.4.2'\nplugins = ['bin/hot.wasm']"),
        ("parts/types/pan.toml", "types.pan = { is = 'thing', with.cooling = {} }"),
        ("parts/LICENSE", "Ours."),
        (
            "job/pack.toml",
            "version = '0.3'\ndefault = 'main'\nimports = [{ pack = '../parts', version = '1.2' }, { pack = 'workshop', version = '0.1' }]",
        ),
        ("job/main.toml", "[objects]\nana.is = 'fitter'\npan.is = 'pan'"),
        (
            "job/main.script",
            "save hot.save\nwait 30 s\nana grasp pan\nload hot.save\nrefuse ana grasp pan because too_hot",
        ),
        ("job/other.toml", "title = 'Another'"),
        ("job/tests/cools.script", "wait 1 s\nexpect pan.temperature < 90 °C"),
        ("job/secrets.txt", "not for customers"),
    ]);
    desk.write("parts/bin/hot.wasm", plugin("cooling"));
    desk
}

#[test]
fn a_bundle_is_the_same_bytes_wherever_and_whenever_it_is_made() {
    let (one, other) = (two_packs(), two_packs());
    let end = one.storm(&["bundle", "job", "-o", "a.storm", "--json"]).exits(0).end();
    fs::create_dir(other.path("deep")).unwrap();
    ["job", "parts"]
        .iter()
        .for_each(|pack| fs::rename(other.path(pack), other.path(&format!("deep/{pack}"))).unwrap());
    other.storm(&["bundle", &other.path("deep/parts/../job").display().to_string(), "-o", "b"]).exits(0);
    other.storm(&["bundle", "b", "-o", "c"]).exits(0);
    let bytes = fs::read(one.path("a.storm")).unwrap();
    assert!(bytes == fs::read(other.path("b")).unwrap() && bytes == fs::read(other.path("c")).unwrap());
    assert_eq!(end["packs"].to_string(), r#"{"job":"0.3.0","acme":"1.4.2"}"#);
    assert_says(&end["files"], &["acme/bin/hot.wasm", "acme/LICENSE", "job/tests/cools.script"]);
    assert!(!end["files"].to_string().contains("secrets"));
}

#[test]
fn every_command_takes_a_bundle_with_nothing_else_on_the_disk() {
    let (made, desk) = (two_packs(), Desk::new());
    made.storm(&["bundle", "job", "-o", &desk.path("job.storm").display().to_string()]).exits(0);
    let hash = |desk: &Desk, name| desk.storm(&["run", name, "--json"]).exits(0).end()["hash"].clone();
    assert_eq!(hash(&desk, "job.storm"), hash(&made, "job"));
    assert_says(desk.storm(&["test", "job.storm"]).exits(0).stdout, &["2 passed"]);
    assert_says(desk.storm(&["run", "job.storm/other"]).exits(0).stdout, &["Another"]);
    assert_says(desk.storm(&["run", "job.storm/othre"]).exits(2).stderr, &["did you mean `other`"]);
    assert_says(desk.storm(&["doc", "pan", "--pack", "job.storm"]).exits(0).stdout, &["acme:pan"]);
    desk.storm(&["check", "job.storm"]).exits(0);
    desk.piping(&["shell", "job.storm"], "show pan").exits(0);
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);

    // The pack inside it and the same release on disk are one pack.
    fs::copy(desk.path("job.storm"), made.path("job.storm")).unwrap();
    made.write(
        "mine.toml",
        "imports = [{ pack = 'job.storm', version = '0.3' }, 'parts']\nobjects.p.is = 'pan'",
    );
    made.storm(&["check", "mine.toml"]).exits(0);
    made.replace("parts/pack.toml", "1.4.2", "1.5.0");
    assert_says(
        made.storm(&["check", "mine.toml"]).exits(2).stderr,
        &["`parts` is version 1.5.0 of `acme`", "job.storm/acme", "1.4.2"],
    );
    made.replace("parts/pack.toml", "'1.5.0'", "'1.4.2'\ntypes.pot = {}");
    assert_says(
        made.storm(&["check", "mine.toml"]).exits(2).stderr,
        &["the same version of `acme`, but they differ"],
    );
}

#[cfg(feature = "viewer")]
#[test]
fn a_bundle_holds_the_models_of_types_that_it_does_not_use_itself() {
    let desk =
        Desk::with(&[("p/pack.toml", ""), ("p/types/t.toml", "types.cube.look.model = '../art/m.gltf'")]);
    desk.write_model("p/art", "m.gltf", &crate::gltf::textured_cube("skin.png"));
    desk.write_texture("p/art/skin.png", crate::graphics::RED);
    desk.storm(&["bundle", "p", "-o", "p.storm"]).exits(0);
    fs::remove_dir_all(desk.path("p")).unwrap();
    desk.write("s.toml", "imports = ['p.storm']\nobjects.a.is = 'cube'");
    if crate::graphics::can_draw() {
        assert!(crate::graphics::pure(&desk.shoot("s.toml", "").picture, crate::graphics::RED).len() > 1000);
    }
}

#[test]
fn a_version_that_does_not_fit_is_refused_with_both_numbers() {
    let cases = [
        ("parts/pack.toml", "1.4.2", "2.0.0", "this needs `acme` 1.2, but `../parts` is version 2.0.0"),
        ("parts/pack.toml", "1.4.2", "1.1", "is version 1.1.0"),
        ("parts/pack.toml", "version = '1.4.2'", "", "has no version"),
        ("parts/pack.toml", "1.4.2", "one", "`one` is not a version"),
        ("job/pack.toml", "'1.2'", "'1,2 or so'", "is not a version or a range"),
        ("job/pack.toml", "'0.1'", "'7'", "use a newer Storm"),
    ];
    for (name, old, new, message) in cases {
        let desk = two_packs();
        desk.replace(name, old, new);
        assert_says(desk.storm(&["bundle", "job", "-o", "b"]).exits(2).stderr, &[message]);
        assert!(!desk.path("b").exists());
    }
}

#[test]
fn a_bundle_that_has_been_altered_or_cut_is_refused() {
    let desk = two_packs();
    desk.storm(&["bundle", "job", "-o", "b"]).exits(0);
    let bytes = fs::read(desk.path("b")).unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    let cases = [
        (bytes[..bytes.len() / 2].to_vec(), "damaged or cut short"),
        (flipped, "acme/bin/hot.wasm"),
        (
            rezipped(&bytes, "job/main.toml", |text| text.replace("fitter", "human")),
            "`job/main.toml` does not match its hash",
        ),
        (
            rezipped(&bytes, "job/types/extra.toml", |_| String::new()),
            "`job/types/extra.toml` does not match",
        ),
        (rezipped(&bytes, "../escaped.toml", |_| String::new()), "could lead outside"),
        (rezipped(&bytes, "/escaped.toml", |_| String::new()), "could lead outside"),
        (rezipped(&bytes, "storm-bundle.json", |_| r#"{"storm_bundle":2}"#.to_owned()), "use a newer Storm"),
    ];
    for (altered, message) in cases {
        desk.write("altered", altered);
        assert_says(
            desk.storm(&["run", "altered"]).exits(2).stderr,
            &["cannot use the bundle `altered`", message],
        );
    }
}

/// The bundle with one entry changed or added.
pub(crate) fn rezipped(bundle: &[u8], name: &str, edit: impl Fn(&str) -> String) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bundle)).unwrap();
    let (mut writer, mut text) = (zip::ZipWriter::new(std::io::Cursor::new(Vec::new())), String::new());
    for position in 0..archive.len() {
        let entry = archive.by_index(position).unwrap();
        match entry.name_raw() == name.as_bytes() {
            true => text = std::io::read_to_string(entry).unwrap(),
            false => writer.raw_copy_file(entry).unwrap(),
        }
    }
    writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut writer, edit(&text).as_bytes()).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn bundling_replaces_nothing_but_a_bundle_and_takes_only_a_pack() {
    let desk = two_packs();
    assert_says(desk.storm(&["bundle", "job", "-o", "job/main.toml"]).exits(2).stderr, &["is not a bundle"]);
    assert_says(desk.storm(&["bundle", "job/main.toml", "-o", "b"]).exits(2).stderr, &["is not a pack"]);
    for pack in ["workshop", &file("plugins/examples/electrics")] {
        desk.storm(&["bundle", pack, "-o", "b"]).exits(0);
        assert_says(desk.storm(&["test", "b"]).exits(0).stdout, &["0 failed"]);
    }
}
