//! SCORM and LTI, each against an outside implementation of the LMS's side.

use std::process::Command;

use serde_json::Value;

use super::learning::NO_LOCKOUT;
use super::{Class, http, job, text};
use crate::support::{Desk, assert_says, file, node, skip};

/// A folder with the scripts that the tests' learners play.
fn desk_with_scripts() -> Desk {
    let lines = job("filter");
    Desk::with(&[
        ("pass.script", &lines.join("\n")),
        ("start.script", &lines[..6].join("\n")),
        ("rest.script", &lines[6..].join("\n")),
        ("fail.script", NO_LOCKOUT),
    ])
}

/// The folder, and the program with the variables that the tests give it.
fn setup(desk: &Desk) -> String {
    let command = desk.command(&[]);
    let variables = command.get_envs().map(|(name, value)| {
        (name.to_string_lossy().into_owned(), Value::from(value.map(|value| value.to_string_lossy())))
    });
    let variables: serde_json::Map<_, _> = variables.collect();
    let program = command.get_program().to_string_lossy();
    serde_json::json!({ "folder": desk.path(""), "program": program, "variables": variables }).to_string()
}

fn scorm(format: &str) {
    let desk = desk_with_scripts();
    node("scorm-again", "classroom/gradebooks/scorm.cjs", &[&setup(&desk), format]);
}

fn lti(case: &str) {
    let probe = Command::new("python3").args(["-c", "import lti1p3platform"]).output();
    if !probe.is_ok_and(|output| output.status.success()) {
        return skip("python3, or its package lti1p3platform, is missing");
    }
    let desk = desk_with_scripts();
    let script = file("tests/classroom/gradebooks/lti.py");
    let output = Command::new("python3").args(["-B", &script, &setup(&desk), case]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn scorm_1_2_ends_with_the_best_result_across_suspends_and_restarts() {
    scorm("scorm12");
}

#[test]
fn scorm_2004_ends_with_the_best_result_across_suspends_and_restarts() {
    scorm("scorm2004");
}

#[test]
fn an_lti_platform_links_an_activity_and_gets_each_grade_once() {
    lti("grades");
}

#[test]
fn an_lti_launch_that_fails_any_check_enrols_nobody() {
    lti("refusals");
}

#[test]
fn a_wrong_file_of_platforms_is_explained() {
    let platform = r#"
        [[platform]]
        issuer = "https://lms.example"
        client_id = "storm"
        deployments = ["1"]
        login_url = "https://lms.example/login"
        token_url = "https://lms.example/token"
        keys_url = "https://lms.example/keys"
    "#;
    for (contents, words) in [
        (platform.replace("https://lms.example/keys", "http://lms.example/keys"), "https://"),
        (platform.replace("keys_url", "key_url"), "key_url"),
        (platform.replace("[\"1\"]", "[]"), "deployments"),
        (platform.repeat(2), "twice"),
    ] {
        let desk = Desk::with(&[("lti.toml", &contents)]);
        let run = desk.storm(&["serve", "workshop/filter", "--port", "0", "--lti", "lti.toml"]).exits(2);
        assert_says(run.stderr, &["lti.toml", words]);
    }
}

#[test]
fn only_named_origins_may_frame_the_player_and_none_the_trainer_s_page() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter", "--lms", "https://LMS.example/course"]);
    let ancestors = |url: &str| {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let response = agent.get(url).call().unwrap();
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        policy.split_once("frame-ancestors ").unwrap().1.to_owned()
    };
    assert_eq!(ancestors(&class.join_url()), "'self' https://lms.example");
    assert_eq!(ancestors(&text(&class.listening["trainer_url"])), "'none'");
    assert_says(class.read("course.zip?format=scorm2004"), &["imsmanifest.xml", "2004 3rd Edition"]);
    assert_says(class.read("course.zip"), &["cmi5.xml"]);
    let (status, body) = http(&class.address("course.zip?format=scorm"), None, &[]);
    assert_says(format!("{status} {body}"), &["400", "scorm12"]);
}
