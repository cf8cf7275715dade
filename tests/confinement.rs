//! No path in a pack or a bundle reaches outside it.

use std::fs;

use crate::bundles::rezipped;
use crate::support::{Desk, assert_says, plugin};

fn outside() -> Desk {
    let desk = Desk::with(&[
        ("p/pack.toml", ""),
        ("p/s.toml", ""),
        ("out.toml", ""),
        ("out.script", ""),
        ("out.glb", ""),
    ]);
    desk.write("out.wasm", plugin("cooling"));
    desk
}

/// Each way for a scenario to name a file, with that file's extension.
const NAMINGS: [(&str, &str); 4] = [
    ("plugins = ['PATH']", "wasm"),
    ("imports = ['PATH']", "toml"),
    ("script = 'PATH'", "script"),
    ("types.t.look.model = 'PATH'", "glb"),
];

#[test]
fn a_pack_cannot_name_a_file_outside_it() {
    let desk = outside();
    for (naming, extension) in NAMINGS {
        let whole = desk.path(&format!("out.{extension}")).display().to_string();
        for path in [
            format!("../out.{extension}"),
            format!("..\\out.{extension}"),
            format!("../p/../out.{extension}"),
            whole,
        ] {
            desk.write("p/s.toml", naming.replace("PATH", &path));
            assert_says(desk.storm(&["run", "p"]).exits(2).stderr, &["s.toml:1", "outside the pack `p`"]);
        }
    }
    desk.write("p/s.toml", "");
    for line in ["save ../stolen", "load ../out.toml", "save missing/../../stolen"] {
        desk.write(
            "p/tests/t.script",
            format!("save ../fine.save\n{}", line.replace(" ../", " ../../").replace("g/", "g/../")),
        );
        assert_says(desk.storm(&["test", "p"]).exits(2).stderr, &["t.script:2", "outside the pack `p`"]);
    }
}

#[cfg(unix)]
#[test]
fn nor_can_it_through_a_link() {
    let link = |desk: &Desk, target: &str, name: &str| {
        std::os::unix::fs::symlink(desk.path(target), desk.path(name)).unwrap()
    };
    for (naming, extension) in NAMINGS {
        let desk = outside();
        link(&desk, "", "p/door");
        desk.write("p/s.toml", naming.replace("PATH", &format!("door/out.{extension}")));
        assert_says(desk.storm(&["check", "p"]).exits(2).stderr, &["is a link that leads outside"]);
    }
    for (target, name) in
        [("out.script", "p/s.script"), ("out.toml", "p/t.toml"), ("", "p/types"), ("out.toml", "p/README")]
    {
        let desk = outside();
        link(&desk, target, name);
        assert_says(
            desk.storm(&["bundle", "p", "-o", "b"]).exits(2).stderr,
            &["is a link that leads outside"],
        );
    }
}

#[test]
fn nor_can_a_bundle_that_was_made_by_other_means() {
    let desk = outside();
    desk.write("other/pack.toml", "");
    desk.storm(&["bundle", "p", "-o", "b"]).exits(0);
    let bundle = fs::read(desk.path("b")).unwrap();
    let others = [("imports = ['../../other']", "")].into_iter().chain(NAMINGS);
    for (naming, extension) in others {
        for path in
            [format!("../../out.{extension}"), desk.path(&format!("out.{extension}")).display().to_string()]
        {
            let text = naming.replace("PATH", &path);
            let hash = |text: &str| blake3::hash(text.as_bytes()).to_hex().to_string();
            let listed = |manifest: &str| {
                manifest.replace(
                    &format!("\"p/s.toml\": \"{}", hash("")),
                    &format!("\"p/s.toml\": \"{}", hash(&text)),
                )
            };
            desk.write(
                "made",
                rezipped(&rezipped(&bundle, "p/s.toml", |_| text.clone()), "storm-bundle.json", listed),
            );
            let said = desk.storm(&["run", "made"]).exits(2).stderr;
            assert!(said.contains("outside the pack") || said.contains("there is no pack or file"), "{said}");
        }
    }
}
