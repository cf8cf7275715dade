//! What users had with release 0.1 still works. These fixtures are never made again: a later release adds its own.

use std::fs;

use serde_json::json;

use crate::classroom::{Class, join};
use crate::support::{Desk, assert_says, file};

fn release() -> Desk {
    let desk = Desk::new();
    desk.copy_folder(&file("tests/fixtures/release-0.1"), ".");
    desk
}

#[test]
fn its_packs_bundles_and_plugins_pass_their_own_tests() {
    for pack in ["garage", "workshop.storm", "market.storm", "western.storm", "electrics.storm"] {
        let end = release().storm(&["test", pack, "--json"]).exits(0).end();
        assert!(end["passed"].as_u64() > Some(0) && end["failed"] == 0, "{pack}: {end}");
    }
}

#[test]
fn its_saves_load_whole_and_run_on() {
    let job = "load workshop.save\nexpect screwed(supply.a, pump.outlet) && holds(ana, wrench)\ndemo\nexpect procedure == 'complete'";
    release().play("workshop.storm", job).exits(0);
    let run = release().play("market.storm", "load market.save\nexpect time() == 60 s\nwait 60 s").exits(0);
    assert!(run.events("trouble").is_empty() && !run.events("finished").is_empty());
}

#[test]
fn its_recording_replays_and_its_class_goes_on() {
    let desk = release();
    let recording = fs::read_dir(desk.path("storm-class/attempts"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .display()
        .to_string();
    assert_eq!(desk.storm(&["replay", &recording, "--json"]).exits(0).end()["recovered"], false);
    desk.storm(&["report", &recording, "-o", "a.html"]).exits(0);
    assert_says(
        fs::read_to_string(desk.path("a.html")).unwrap(),
        &["Trainee One", "Change a pressure filter"],
    );

    let class = Class::serve(&desk, &["workshop/filter"]);
    assert_eq!(
        (&class.row("Trainee One")["steps_done"], &class.row("Trainee One")["hints"]),
        (&json!(2), &json!(1))
    );
    join(&class.link("Trainee One"), &[], "expect locks(padlock, pump)\nana open unit.bleed").exits(0);
}
