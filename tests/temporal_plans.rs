//! Verdicts on plans whose actions take time, through the program. `storm-story` tests the rules one by one.

use std::fs;

use crate::plans::perform_published;
use crate::support::{Desk, assert_says, reference};

#[test]
fn a_verdict_on_overlapping_steps_reaches_the_user() {
    let domain = "(define (domain yard) (:predicates (lit ?p))
(:durative-action flash :parameters (?p) :duration (= ?duration 2) :effect (and (at start (lit ?p)) (at end (not (lit ?p))))))";
    let problem = "(define (problem one) (:domain yard) (:objects shed) (:init) (:goal (and)))";
    let perform = |start: &str| {
        let plan = format!("0: (flash shed) [2]\n{start}: (flash shed) [2]");
        let desk = Desk::with(&[("d.pddl", domain), ("p.pddl", problem), ("plan", &plan)]);
        desk.storm(&["story", "plan", "--domain", "d.pddl", "--problem", "p.pddl", "--json"])
    };
    perform("2.001").exits(0);
    let end = perform("2").exits(1).end();
    assert_eq!([&end["failed_step"], &end["cause"]], [2, 1]);
    assert_eq!(end["condition"], "(lit shed)");
    assert_says(&end["message"], &["the same instant"]);
}

#[test]
fn published_plans_get_their_verdicts() {
    let Some(corpus) = reference("corpus/plans") else { return };
    let table = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let desk = Desk::new();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let run = perform_published(&desk, &corpus.join(row[0]), "plan", &[]);
        // The table takes LPG's word for this plan, in which the car leaves during a visit. VAL refuses it too.
        if row[0] == "road-trip" {
            let end = run.exits(1).end();
            assert_eq!([&end["failed_step"], &end["cause"]], [7, 8]);
        } else {
            run.exits(i32::from(row[2] != "valid"));
        }
    }
}
