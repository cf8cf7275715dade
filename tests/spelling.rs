//! The hash is of the state, however the files were spelled or saved.

use crate::support::{Desk, assert_says};

const SCENARIO: &str = r#"format = 1
start = ["holds(zoé, wrench)"]

[objects]
"zoé" = { is = "human", at = [0, 0, 1.5], turn = 180 }
bench = { is = "bench" }
wrench = { is = "wrench", with.wrench.size = "19 mm" }
plug = { is = "plug", on = "bench" }
block = { is = "threaded_block", on = "bench" }
"#;
const SCRIPT: &str = "zoé grasp plug\nzoé insert plug block\nzoé screw plug torque=40 Nm\n";

fn hash(name: &str, scenario: impl AsRef<[u8]>, script: impl AsRef<[u8]>) -> String {
    let desk = Desk::new();
    desk.write(name, scenario);
    desk.write("job.txt", script);
    desk.storm(&["run", name, "--script", "job.txt", "--json"]).exits(0).end()["hash"].to_string()
}

#[test]
fn the_way_that_a_file_was_saved_makes_no_difference() {
    let clean = hash("s.toml", SCENARIO, SCRIPT);
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savings: [Saving<'_>; 7] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "  \n\n\t").trim_end().into(),
        &|text| text.replace(" = ", "\t=\t").replace("grasp ", "grasp\t").into(),
        &|text| text.replace('é', "e\u{301}").into(),
        &|text| utf16(text, u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
    ];
    for save in savings {
        assert_eq!(hash("mon atelier/été.toml", save(SCENARIO), save(SCRIPT)), clean);
    }
}

#[test]
fn units_and_the_order_of_objects_make_no_difference_but_values_do() {
    let clean = hash("s.toml", SCENARIO, SCRIPT);
    let (head, objects) = SCENARIO.split_once("[objects]\n").unwrap();
    let reversed = format!("{head}[objects]\n{}", objects.lines().rev().collect::<Vec<&str>>().join("\n"));
    let respelled =
        reversed.replace("19 mm", "1.9cm").replace("1.5]", "\"150 cm\"]").replace("180", "\"180 deg\"");
    for torque in ["torque = 40N·m", "torque=40 N m", "torque=4 daN.m"] {
        assert_eq!(hash("s.toml", &respelled, SCRIPT.replace("torque=40 Nm", torque)), clean);
    }
    assert_ne!(hash("s.toml", SCENARIO, SCRIPT.replace("40", "40.001")), clean);
}

#[test]
fn a_legacy_encoding_is_read_with_a_warning_and_what_is_not_text_is_refused() {
    let desk = Desk::new();
    desk.write("s.toml", b"format = 1\ntitle = \"caf\xe9\"\n");
    let run = desk.storm(&["run", "s.toml"]).exits(0);
    assert_says(run.stdout, &["café"]);
    assert_eq!(run.stderr.matches("`s.toml` is read as windows-1252").count(), 1);
    desk.write("s.toml", b"format = 1\ntitle = \"\0\"\n");
    assert_says(desk.storm(&["check", "s.toml"]).exits(2).stderr, &["s.toml:2", "save the file as UTF-8"]);
}

#[test]
fn a_label_stays_text() {
    let desk = Desk::with(&[(
        "s.toml",
        "[objects]\nana = { is = 'human', label = \"{item} \\u001b[2J\" }\nbox.is = 'thing'\n",
    )]);
    let run = desk.piping(&["run", "s.toml", "--script", "-"], "ana grasp box\n").exits(0);
    assert_says(run.stdout, &["{item} \u{fffd}[2J picks up box"]);
}

#[test]
fn characters_pasted_from_a_document_are_named() {
    let desk = Desk::with(&[("s.toml", "format =\u{a0}1\ntitle = “Pump”\n")]);
    assert_says(desk.storm(&["check", "s.toml"]).exits(2).stderr, &["no-break space", "curly quotes"]);
}

#[test]
fn signs_from_a_typeset_manual_are_read() {
    let script = "expect −40 ℃ == -40 ℉ && 2 k\u{2126} == 2000 ohm && 3 N•m == 3 Nm";
    Desk::new().play("workshop/plug", script).exits(0);
}
