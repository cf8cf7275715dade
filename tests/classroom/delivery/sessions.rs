//! What one cmi5 session cannot deliver, the next one does.

use super::{exit, launch, missing, serve, tally, whole_job};
use crate::classroom::clients::Pipe;
use crate::classroom::learning::{NO_LOCKOUT, course, delivered, validate};
use crate::classroom::lms::{Fault, Lms, verb};
use crate::classroom::{eventually, http, join, text};
use crate::support::{Desk, assert_says, node};

#[test]
fn a_pass_that_a_lapsed_token_kept_back_arrives_at_the_next_launch_for_credit() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let mut class = serve(&desk, &[], &[]);
    let link = launch(&lms, &desk, 1, "Zoe <b>Adams");
    delivered(&class);
    lms.expire_tokens();
    join(&link, &[], &whole_job()).exits(0);
    let pass = missing(&class, "passed", "held");
    assert_eq!((&pass["name"], pass["score"].as_f64()), (&"Zoe <b>Adams".into(), Some(1.0)));
    assert_says(&pass["why"], &["401", "launches the course again"]);
    node(
        "playwright-core",
        "classroom/delivery.cjs",
        &[&text(&class.listening["trainer_url"]), "Zoe <b>Adams"],
    );
    let (status, page) = exit(&link);
    assert_says(format!("{status} {page}"), &["200", "Ce lancement a expiré", "/back"]);

    class.kill();
    class = serve(&desk, &[], &[]);
    assert_eq!(http(&lms.launch(&course(&desk), "Browse"), None, &[]).0, 200);
    assert_eq!(exit(&link).0, 303);
    assert_eq!(lms.verbs(), "initialized initialized terminated");
    assert_eq!(exit(&launch(&lms, &desk, 1, "Zoe Brown")).0, 303);
    assert_eq!(lms.verbs(), "initialized initialized terminated initialized completed passed terminated");
    assert_eq!(delivered(&class)["missing"], serde_json::json!([]));
    validate(&desk, &lms.records().statements);
}

#[test]
fn a_failure_is_sent_though_the_trainee_starts_again_and_the_pass_follows_in_the_next_session() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let class = serve(&desk, &[], &[]);
    let link = launch(&lms, &desk, 1, "Zoe Adams");
    let mut first = Pipe::open(&link, &[]);
    first.perform(&NO_LOCKOUT.lines().collect::<Vec<_>>());
    drop(first);
    join(&link, &["--again"], &whole_job()).exits(0);
    let (status, page) = exit(&link);
    assert_says(format!("{status} {page}"), &["200", "Relancez le cours", "/back"]);
    assert_eq!(lms.verbs(), "initialized failed completed terminated");
    assert_says(&missing(&class, "passed", "held")["why"], &["one result for each launch"]);

    let link = launch(&lms, &desk, 1, "Zoe Brown");
    join(&link, &[], &whole_job()).exits(0);
    assert_eq!(exit(&link).0, 303);
    assert_eq!(lms.verbs(), "initialized failed completed terminated initialized passed scored terminated");
    validate(&desk, &lms.records().statements);
}

#[test]
fn an_undelivered_failure_never_takes_the_place_of_a_pass() {
    for (script, verbs) in [(String::new(), "failed"), (whole_job(), "completed scored passed")] {
        let (desk, lms) = (Desk::new(), Lms::start());
        let class = serve(&desk, &[], &[]);
        let link = launch(&lms, &desk, 1, "Zoe");
        delivered(&class);
        lms.expire_tokens();
        join(&link, &[], NO_LOCKOUT).exits(0);
        let link = launch(&lms, &desk, 1, "Zoe");
        join(&link, &[], &script).exits(0);
        assert_eq!(exit(&link).0, 303);
        let sorted = |verbs: &str| {
            let mut verbs: Vec<_> = verbs.split(' ').map(str::to_owned).collect();
            verbs.sort();
            verbs
        };
        assert_eq!(sorted(&lms.verbs()), sorted(&format!("initialized initialized {verbs} terminated")));
    }
}

#[test]
fn an_lms_that_loses_its_answers_and_refuses_what_it_has_already_still_gets_the_pass() {
    let (desk, lms) = (Desk::new(), Lms::start());
    lms.records().is_strict = true;
    let mut to_lose = vec!["initialized", "completed", "terminated"];
    lms.fail(move |verbs| {
        let position = to_lose.iter().position(|name| verbs.contains(name))?;
        to_lose.remove(position);
        Some(Fault::After(504))
    });
    let class = serve(&desk, &[], &[]);
    let link = launch(&lms, &desk, 1, "Zoe");
    join(&link, &[], &whole_job()).exits(0);
    eventually(|| exit(&link).0 == 303);
    assert_eq!(lms.verbs(), "initialized completed passed terminated");
    assert_says(&missing(&class, "completed", "rejected")["why"], &["403", "may be there already"]);
    assert_eq!(tally(&class)["waiting"], 0);
}

#[test]
fn the_learner_returns_to_the_lms_only_once_it_has_terminated() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let mut outage = 0..3;
    lms.fail(move |verbs| (verbs == ["terminated"]).then(|| outage.next())?.map(|_| Fault::Status(503)));
    let _class = serve(&desk, &[], &[]);
    assert_eq!(exit(&launch(&lms, &desk, 1, "Zoe")).0, 303);
    assert_eq!(lms.records().statements.iter().map(verb).collect::<Vec<_>>(), ["initialized", "terminated"]);
}
