//! A class's folder that has lost something.

use std::fs;

use serde_json::json;

use super::clients::Pipe;
use super::{Class, http, job, join, text};
use crate::support::{Desk, assert_says, file};

const ASSESSED: [&str; 3] = ["workshop/filter", "--mode", "assess"];

#[test]
fn a_recording_that_is_missing_or_cut_short_keeps_its_pass_and_is_left_alone() {
    let desk = Desk::new();
    let mut class = Class::serve(&desk, &ASSESSED);
    join(&class.join_url(), &["--name", "A"], &job("filter").join("\n")).exits(0);
    let (row, results) = (class.row("A"), class.read("results.csv"));
    let attempt = text(&row["attempt"]);
    let path = desk.path(&format!("storm-class/attempts/{attempt}.rec"));
    let whole = fs::read_to_string(&path).unwrap();
    let last_mark = whole.rfind("{\"is\":\"mark\"").unwrap();
    let earlier_mark = whole[..last_mark].rfind("{\"is\":\"mark\"").unwrap();
    let after_a_mark = earlier_mark + whole[earlier_mark..].find('\n').unwrap() + 1;
    let garbled = whole.replacen("{\"is\":\"input\"", "{\"is\";\"input\"", 1);

    for (left, cause) in [
        (None, "is missing"),
        (Some(""), "is cut short"),
        (Some(&whole[..40]), "is cut short"),
        (Some(&whole[..after_a_mark]), "is cut short"),
        (Some(&whole[..after_a_mark + 5]), "is cut short"),
        (Some(&garbled), "is damaged"),
    ] {
        class.kill();
        left.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        class = Class::serve(&desk, &ASSESSED);
        assert_says(join(&class.link("A"), &[], "wait 1 s").exits(3).stdout, &[cause]);
        assert_eq!(http(&class.address(&format!("attempts/{attempt}/plan.svg")), None, &[]).0, 404);
        let damaged = class.row("A");
        assert_says(&damaged["trouble"], &[&attempt, cause, "backup"]);
        assert_eq!((&damaged["outcome"], &damaged["score"]), (&json!("passed"), &row["score"]));
        assert_eq!(class.read("results.csv"), results);
        assert_eq!(fs::read_to_string(&path).ok().as_deref(), left);
    }

    class.order(json!({ "order": "assign", "scenario": "workshop/filter", "mode": "assess" }));
    join(&class.link("A"), &[], "wait 1 s").exits(0);
    assert_eq!(class.get("state")["troubles"][0]["attempt"], attempt);
    assert_eq!(fs::read_to_string(&path).unwrap(), garbled);
    fs::write(&path, &whole).unwrap();
    assert_eq!(class.get("state")["troubles"], json!([]));
}

#[test]
fn nothing_is_acknowledged_into_a_recording_that_is_deleted_while_it_is_open() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", "A"]);
    trainee.perform(&["ana grasp hammer"]);
    let path = desk.path(&format!("storm-class/attempts/{}.rec", text(&class.row("A")["attempt"])));
    fs::rename(&path, desk.path("moved.rec")).unwrap();
    assert_says(trainee.until("error"), &["is missing"]);
    assert_says(&class.row("A")["trouble"], &["is missing"]);
    fs::rename(desk.path("moved.rec"), &path).unwrap();
    join(&class.link("A"), &[], "expect holds(ana, hammer)").exits(0);
}

#[test]
fn the_last_release_s_recordings_are_guarded_too() {
    for length in [None, Some(0), Some(30_000)] {
        let desk = Desk::new();
        desk.copy_folder(&file("tests/fixtures/release-0.1/storm-class"), "storm-class");
        let path = fs::read_dir(desk.path("storm-class/attempts")).unwrap().next().unwrap().unwrap().path();
        let whole = fs::read(&path).unwrap();
        let left = length.map(|length: usize| whole[..length.min(whole.len() - 5)].to_vec());
        left.as_ref().map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        let class = Class::serve(&desk, &["workshop/filter"]);
        join(&class.link("Trainee One"), &[], "wait 1 s").exits(3);
        assert_says(&class.row("Trainee One")["trouble"], &["backup"]);
        assert_eq!(fs::read(&path).ok(), left);

        fs::write(&path, whole).unwrap();
        assert_eq!(class.row("Trainee One")["steps_done"], 2);
    }
}

#[test]
fn a_folder_that_has_lost_its_register_starts_no_empty_class() {
    let desk = Desk::new();
    let mut class = Class::serve(&desk, &["workshop/nailing"]);
    let path = desk.path("storm-class/class.json");
    let earlier = fs::read(&path).unwrap();
    join(&class.join_url(), &["--name", "A"], "ana grasp hammer").exits(0);
    class.kill();

    fs::remove_file(&path).unwrap();
    let run = desk.storm(&["serve", "workshop/nailing", "--port", "0"]).exits(2);
    assert_says(run.stderr, &["class.json", "is missing", "backup", "--data"]);
    assert!(!path.exists());

    fs::write(&path, earlier).unwrap();
    class = Class::serve(&desk, &["workshop/nailing"]);
    assert_says(&class.get("state")["troubles"], &["does not list 1 of the recordings"]);
}

#[test]
fn a_recording_that_is_cut_and_has_lost_its_checkpoint_is_reported_and_left_alone() {
    let desk = Desk::new();
    let mut class = Class::serve(&desk, &ASSESSED);
    join(&class.join_url(), &["--name", "A"], &job("filter").join("\n")).exits(0);
    let row = class.row("A");
    let attempt = text(&row["attempt"]);
    let path = desk.path(&format!("storm-class/attempts/{attempt}.rec"));
    class.kill();
    let whole = fs::read_to_string(&path).unwrap();
    let first_mark = whole.find("{\"is\":\"mark\"").unwrap();
    let cut = &whole[..first_mark + whole[first_mark..].find('\n').unwrap() + 1];
    fs::write(&path, cut).unwrap();
    fs::remove_file(desk.path(&format!("storm-class/checkpoints/{attempt}.json"))).unwrap();

    class = Class::serve(&desk, &ASSESSED);
    join(&class.link("A"), &[], "wait 1 s").exits(3);
    assert_says(&class.row("A")["trouble"], &[&attempt, "may be cut short"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), cut);
    fs::write(&path, &whole).unwrap();
    assert_eq!(class.get("state")["troubles"], json!([]));
    assert_eq!(class.row("A")["outcome"], "passed");
}
