//! Whole courses, made in real Chromium with no expression typed.

use std::path::PathBuf;

use serde_json::json;

use super::Studio;
use crate::browser::browse;
use crate::support::{Desk, reference};

/// Has a script make a course, and demands that the planner's way through it score full marks in an assessment.
fn make_and_pass(script: &str, model: Option<PathBuf>) {
    let desk = Desk::new();
    let mut command = desk.command(&["studio", "course", "--json"]);
    // One of the two runs has no graphics adapter, so its library has no pictures.
    command.envs(model.is_some().then_some(("VK_ICD_FILENAMES", "none")));
    let studio = Studio::start(command);
    if !browse("axe-core", script, json!({ "link": studio.url, "model": model })) {
        return;
    }
    desk.storm(&["check", "course"]).exits(0);
    for seed in ["0", "1"] {
        desk.storm(&["verify", "course", "--seed", seed, "-o", "way.script"]).exits(0);
        let attempt =
            ["run", "course", "--seed", seed, "--mode", "assess", "--script", "way.script", "--json"];
        let end = desk.storm(&attempt).exits(0).end();
        assert_eq!((&end["procedure"], end["score"].as_f64()), (&json!("complete"), Some(1.0)), "{end}");
    }
}

#[test]
fn a_cad_file_and_eight_pasted_lines_become_a_course() {
    let Some(model) = reference("corpus/cad/as1-oc-214.stp") else { return };
    make_and_pass("studio_cad", Some(model));
}

#[test]
fn library_parts_become_an_electrical_course() {
    make_and_pass("studio_library", None);
}
