//! The record store that `--lrs` names.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use super::{endpoint, missing, serve, tally, whole_job};
use crate::classroom::learning::{NO_LOCKOUT, delivered};
use crate::classroom::lms::{Fault, Lms};
use crate::classroom::{PATIENCE, eventually, join};
use crate::support::{Desk, assert_says};

#[test]
fn a_mistyped_address_delivers_nothing_and_loses_nothing() {
    let (desk, lms) = (Desk::new(), Lms::start());
    for path in ["page", "blank", "list", "bad", "nothing"] {
        let class = serve(&desk, &["--mode", "assess", "--lrs", &format!("{}/{path}", lms.origin)], &[]);
        if path == "page" {
            join(&class.join_url(), &[], &whole_job()).exits(0);
        }
        eventually(|| tally(&class)["trouble"].is_string());
        assert_says(
            &missing(&class, "passed", "waiting")["why"],
            &[path, "does not answer as a record store"],
        );
        assert_eq!((&tally(&class)["delivered"], &tally(&class)["rejected"]), (&json!(0), &json!(0)));
    }
    // Each store that the class is given gets all of it.
    for store in [lms, Lms::start()] {
        let class = serve(&desk, &["--lrs", &endpoint(&store)], &[]);
        assert_eq!(delivered(&class)["delivered"], store.records().statements.len());
        assert_eq!(store.verbs(), "initialized completed passed terminated");
    }
}

#[test]
fn a_statement_that_the_store_refuses_blocks_no_other_and_arrives_once_it_is_taken() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let class = serve(&desk, &["--mode", "assess", "--lrs", &endpoint(&lms)], &[]);
    for (earlier, status) in [400, 403, 409, 413, 422, 500].into_iter().enumerate() {
        lms.fail(move |verbs| verbs.contains(&"failed").then_some(Fault::Status(status)));
        join(&class.join_url(), &["--name", &format!("Trainee {status}")], NO_LOCKOUT).exits(0);
        let outcome = missing(&class, "failed", "rejected");
        assert_eq!(outcome["name"], format!("Trainee {status}"));
        assert_says(&outcome["why"], &[&format!("HTTP {status}")]);
        eventually(|| lms.verbs().matches("terminated").count() == earlier + 1);
        lms.recover();
        eventually(|| tally(&class)["rejected"] == 0);
        assert_eq!(lms.verbs().matches("failed").count(), earlier + 1);
    }
}

#[test]
fn a_store_that_refuses_everything_for_a_while_keeps_it_all_waiting() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let class = serve(&desk, &["--mode", "assess", "--lrs", &endpoint(&lms)], &[]);
    lms.fail(|_| Some(Fault::Status(403)));
    join(&class.join_url(), &[], NO_LOCKOUT).exits(0);
    eventually(|| tally(&class)["trouble"].is_string());
    assert_says(&missing(&class, "failed", "waiting")["why"], &["403", "STORM_LRS_AUTH"]);
    lms.recover();
    eventually(|| lms.verbs().split(' ').count() == 3);
}

/// Only a try that comes too soon fails this, so a slow machine cannot.
#[test]
fn retry_after_is_obeyed_as_seconds_and_as_a_date() {
    let (desk, lms) = (Desk::new(), Lms::start());
    let (sender, tries) = mpsc::channel();
    let mut waits = ["1", "Sun, 06 Nov 1994 08:49:39 GMT"].into_iter();
    lms.fail(move |_| {
        _ = sender.send(storm_recording::now());
        waits.next().map(Fault::Busy)
    });
    let class = serve(&desk, &["--lrs", &endpoint(&lms)], &[]);
    join(&class.join_url(), &[], "ana switch_off pump").exits(0);
    let [first, second, third] = [(); 3].map(|()| tries.recv_timeout(PATIENCE).unwrap());
    assert!(second >= first + Duration::from_secs(1) && third >= second + Duration::from_secs(2));
    assert_eq!(delivered(&class)["delivered"], lms.records().statements.len());
}

#[test]
fn a_trainee_whose_name_changes_is_not_reported_twice() {
    let (desk, lms) = (Desk::with(&[("class.csv", "id,name\n7,Zoe Adams")]), Lms::start());
    let flags = ["--mode", "assess", "--roster", "class.csv", "--lrs", &endpoint(&lms)];
    let mut class = serve(&desk, &flags, &[]);
    join(&class.link("Zoe Adams"), &[], NO_LOCKOUT).exits(0);
    delivered(&class);
    class.kill();
    desk.write("class.csv", "id,name\n7,Zoe Brown");
    class = serve(&desk, &flags, &[]);
    assert_eq!(class.row("Zoe Brown")["outcome"], "failed");
    delivered(&class);
    assert_eq!((lms.verbs().as_str(), lms.records().resent), ("initialized failed terminated", 0));
}
