//! xAPI and cmi5.

use std::io::read_to_string;

use serde_json::{Value, json};

use super::clients::Pipe;
use super::lms::{Fault, Lms, verb};
use super::{Class, eventually, http, job, join, text};
use crate::support::{Desk, assert_says, node};

pub(super) const COURSE: [&str; 3] = ["workshop/filter", "--course", "course.zip"];
pub(super) const NO_LOCKOUT: &str =
    "ana grasp wrench\nana grasp spanner\nana steady unit.head\ntry ana unscrew bowl\nwait 2 s";

pub(super) fn course(desk: &Desk) -> String {
    let mut package = zip::ZipArchive::new(std::fs::File::open(desk.path("course.zip")).unwrap()).unwrap();
    read_to_string(package.by_name("cmi5.xml").unwrap()).unwrap()
}

/// The link that the launch page hands over.
#[track_caller]
fn open(launch: &str) -> String {
    let (status, page) = http(launch, None, &[]);
    assert_eq!(status, 200, "{page}");
    assert_says(&page, &["lang=\"fr-FR\"", "Learner &lt;b&gt;1"]);
    link_on(&page)
}

pub(super) fn link_on(page: &str) -> String {
    page.split("storm join ").nth(1).unwrap().split('<').next().unwrap().to_owned()
}

pub(super) fn validate(desk: &Desk, statements: &[Value]) {
    desk.write("statements.json", json!(statements).to_string());
    node(
        "@learninglocker/xapi-validation",
        "classroom/validate.cjs",
        &[&desk.path("statements.json").display().to_string()],
    );
}

pub(super) fn delivered(class: &Class<'_>) -> Value {
    eventually(|| class.get("state")["statements"]["waiting"] == 0);
    class.get("state")["statements"].take()
}

#[test]
fn an_lms_accepts_a_whole_attempt_across_its_own_outage_and_the_server_s() {
    let (desk, lms, lines) = (Desk::new(), Lms::start(), job("filter"));
    let practice = [&COURSE[..], &["--mode", "practise", "--credit", "practise"]].concat();
    let mut class = Class::serve(&desk, &practice);
    let launch = lms.launch(&course(&desk), "Normal");
    let link = open(&launch);
    assert_eq!(open(&launch), link, "the page can be loaded again");
    let mut trainee = Pipe::open(&link, &[]);
    trainee.perform(&lines[..6]);
    delivered(&class);

    let mut first = Some(Fault::After(503));
    lms.fail(move |_| first.take().or(Some(Fault::Status(503))));
    trainee.perform(&["hint"]);
    trainee.perform(&lines[6..20]);
    eventually(|| class.get("state")["statements"]["trouble"].to_string().contains("HTTP 503"));
    class.kill();
    class = Class::serve(&desk, &practice);
    trainee.perform(&lines[20..]);
    trainee.perform(&["rewind step", "ana inspect unit.head"]);
    assert_eq!(trainee.leave()["passed"], true);
    lms.recover();

    assert_eq!(delivered(&class)["rejected"], 0);
    assert_eq!(lms.verbs(), "initialized completed passed terminated");
    let statements = lms.records().statements.clone();
    let count = |name: &str| statements.iter().filter(|own| verb(own) == name).count();
    assert_eq!(
        (json!(count("performed")), count("consulted")),
        (class.row("Learner <b>1</b>")["steps"].take(), 1)
    );
    validate(&desk, &statements);
}

#[test]
fn browsing_failing_passing_and_coming_back_each_keep_to_the_rules() {
    let (desk, lms, whole) = (Desk::new(), Lms::start(), job("filter").join("\n"));
    let class = Class::serve(&desk, &COURSE);
    let mut expected = String::new();
    for (mode, script, verbs) in [
        ("Browse", whole.as_str(), ""),
        ("Normal", NO_LOCKOUT, "failed "),
        ("Normal", "wait 1 s", ""),
        ("Normal", &whole, "completed passed "),
        ("Normal", NO_LOCKOUT, "scored "),
    ] {
        let link = open(&lms.launch(&course(&desk), mode));
        join(&link, &[], script).exits(0);
        assert_eq!(http(&link, Some(""), &[]).0, 303);
        delivered(&class);
        expected += &format!(" initialized {verbs}terminated");
        assert_eq!(lms.verbs(), expected.trim());
    }
    validate(&desk, &lms.records().statements);
}

#[test]
fn a_launch_is_taken_only_from_an_lms_that_the_server_was_told_of() {
    let (desk, lms) = (Desk::new(), Lms::start());
    Class::serve(&desk, &COURSE).kill();
    let launch = lms.launch(&course(&desk), "Normal");
    let public = ["workshop/filter", "--url", "https://class.example"];
    let mut class = Class::serve(&desk, &public);
    let (status, page) = http(&launch, None, &[]);
    assert_says(format!("{status} {page}"), &["403", &format!("--lms {}", lms.origin)]);
    class.kill();
    let _class = Class::serve(&desk, &[&public[..], &["--lms", &lms.origin]].concat());
    assert!(open(&launch).starts_with("https://class.example/join/"));
}

#[test]
fn a_record_store_gets_each_statement_once_when_its_password_has_been_put_right() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let serve = |password: &str| {
        let mut command = desk.command(&[
            "serve",
            "workshop/filter",
            "--port",
            "0",
            "--json",
            "--credit",
            "practise",
            "--lrs",
            &format!("{}/xapi", lms.origin),
        ]);
        command.env("STORM_LRS_AUTH", password);
        Class::start(&desk, command)
    };
    let mut class = serve("name:wrong");
    join(&class.join_url(), &["--name", "A"], &format!("hint\n{}", job("filter").join("\n"))).exits(0);
    eventually(|| class.get("state")["statements"]["trouble"].to_string().contains("401"));
    for _ in 0..2 {
        class.kill();
        class = serve("name:secret");
        assert_eq!(delivered(&class)["delivered"], lms.records().statements.len());
        assert_eq!(lms.verbs(), "initialized completed passed terminated");
    }
    let recording = format!("storm-class/attempts/{}.rec", text(&class.row("A")["attempt"]));
    let printed: Vec<Value> = serde_json::from_str(
        &desk.storm(&["report", &recording, "--xapi", "--credit", "practise"]).exits(0).stdout,
    )
    .unwrap();
    desk.storm(&["report", &recording, "--xapi", "--credit", "practise", "-o", "a.json"]).exits(0);
    assert_eq!(
        printed,
        serde_json::from_slice::<Vec<Value>>(&std::fs::read(desk.path("a.json")).unwrap()).unwrap()
    );
    let sent = lms.records().statements.clone();
    let ids = |all: &[Value]| all.iter().map(|statement| statement["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids(&printed), ids(&sent));
    validate(&desk, &[printed, sent].concat());
}
