//! Outboxes that release 0.1 wrote. They are never made again.

use std::fs::read_to_string;

use super::{endpoint, exit, launch, missing, serve};
use crate::classroom::join;
use crate::classroom::learning::delivered;
use crate::classroom::lms::{Lms, verb};
use crate::support::{Desk, file};

fn outbox(name: &str) -> String {
    read_to_string(file(&format!("tests/fixtures/outbox-0.1/{name}.jsonl"))).unwrap()
}

#[test]
fn a_class_keeps_its_identities_and_sends_nothing_again() {
    let (desk, lms) = (Desk::new(), Lms::start());
    desk.copy_folder(&file("tests/fixtures/release-0.1/storm-class"), "storm-class");
    desk.write("storm-class/outbox.jsonl", outbox("delivered"));
    let class = serve(&desk, &["--lrs", &endpoint(&lms)], &[]);
    join(&class.link("Trainee One"), &[], "ana open unit.bleed\nwait 60 s").exits(0);
    delivered(&class);
    let statements = &lms.records().statements;
    assert_eq!(statements.iter().map(verb).collect::<Vec<_>>(), ["performed"]);
    let account = serde_json::json!({ "homePage": "https://storm.invalid/xapi", "name": "guest-4f197ff2-1" });
    assert_eq!(statements[0]["actor"]["account"], account);
}

#[test]
fn a_pass_that_it_set_aside_when_a_token_lapsed_arrives_at_the_next_launch() {
    let (desk, lms) = (Desk::new(), Lms::start());
    serve(&desk, &[], &[]).kill();
    desk.write("storm-class/outbox.jsonl", outbox("lapsed").replace("http://lms.invalid", &lms.origin));
    let class = serve(&desk, &[], &[]);
    assert_eq!(missing(&class, "passed", "rejected")["name"], "Zoe Adams");
    assert_eq!(exit(&launch(&lms, &desk, 1, "Zoe Brown")).0, 303);
    assert_eq!(lms.verbs(), "initialized completed passed terminated");
}
