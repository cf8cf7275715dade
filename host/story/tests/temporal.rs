//! Verdicts on plans whose actions take time.

use storm_story::Failure;
use storm_world::Problem;

use crate::{assert_fails, assert_says, verdict};

const GO: &str = "(:durative-action go :parameters (?w - worker ?a ?b - place) :duration DURATION
  :condition (at start (at ?w ?a)) :effect (and (at start (not (at ?w ?a))) (at end (at ?w ?b))))";
pub(crate) const OTHERS: &str = "(:derived (manned ?p - place) (exists (?w - worker) (at ?w ?p)))
(:durative-action note :parameters (?w - worker ?p - place) :duration (= ?duration 1)
  :condition (at start (at ?w ?p)) :effect (at end (checked ?p)))
(:durative-action watch :parameters (?p - place) :duration (>= ?duration 0) :condition (over all (lit ?p)) :effect ())
(:durative-action flash :parameters (?p - place) :duration () :condition ()
  :effect (and (at start (lit ?p)) (at end (not (lit ?p)))))
(:action light :parameters (?p - place) :effect (lit ?p))
(:action douse :parameters (?p - place) :effect (not (lit ?p)))
(:action glance :parameters (?p - place) :precondition (or (lit gate) (lit ?p)) :effect (checked ?p))
(:action ring :parameters (?p - place) :precondition (manned ?p) :effect (checked ?p))
(:action peek :parameters (?p - place) :effect (when (lit ?p) (checked ?p)))
(:action pay :parameters (?a ?b - place) :effect (when (lit ?a) (increase (total-cost) (* 2 (far ?a ?b)))))";
pub(crate) const PROBLEM: &str = "(define (problem one) (:domain yard) (:objects ida joe - worker shed dock - place)
(:init (at ida shed) (at joe shed) (lit gate) (= (far shed gate) 10) (= (speed) 4) (= (none) 0)) (:goal (and)))";

pub(crate) fn domain(duration: &str, others: &str) -> String {
    format!(
        "(define (domain yard) (:types worker place) (:constants gate - place)
(:functions (far ?a ?b - place) (speed) (none) (total-cost))\n{}\n{others})",
        GO.replace("DURATION", duration)
    )
}

fn check(duration: &str, others: &str, plan: &str) -> Result<Option<Failure>, Problem> {
    verdict(&domain(duration, others), PROBLEM, plan)
}

fn lasting(duration: &str, length: &str) -> Option<Failure> {
    check(duration, "", &format!("0: (go ida shed gate) [{length}]")).expect("a verdict")
}

fn overlapping(plan: &str) -> Option<Failure> {
    check("(= ?duration 5)", OTHERS, &plan.replace(", ", "\n")).expect("a verdict")
}

#[test]
fn every_form_of_a_duration_constraint_is_held() {
    for (constraint, valid, invalid, unmet) in [
        ("(and (>= ?duration 4) (<= ?duration 6))", "6.005", "9", "(<= ?duration 6)"),
        ("(and (and (>= ?duration 4)) (<= ?duration 6))", "3.995", "3.98", "(>= ?duration 4)"),
        ("(and (at start (>= ?duration 4)) (AT END (<= ?DURATION 6)))", "4", "7", "(<= ?duration 6)"),
        ("(at end (= ?duration 5))", "5.009", "5.02", "(= ?duration 5)"),
        ("(< ?duration 6)", "5.999", "6", "(< ?duration 6)"),
        ("(> ?duration 4)", "9", "4", "(> ?duration 4)"),
        ("(>= 6 ?duration)", "1", "7", "(>= 6 ?duration)"),
        ("(= ?duration (/ (far ?a ?b) speed))", "2.5", "10", "(= ?duration 2.5)"),
        ("(= ?duration (+ (- (speed)) (* 2 3 4) (- 3 2)))", "21", "29", "(= ?duration 21)"),
        ("5", "5", "4", "(= ?duration 5)"),
    ] {
        assert_eq!(lasting(constraint, valid), None);
        assert_eq!(assert_fails(lasting(constraint, invalid), 1, invalid).condition.as_deref(), Some(unmet));
    }
}

#[test]
fn a_step_with_no_duration_or_no_cost_is_not_applicable() {
    assert_fails(lasting("(= ?duration (far ?b ?a))", "1"), 1, "`(far gate shed)` has no value");
    assert_fails(
        lasting("(and (>= ?duration 1) (<= ?duration (* 0 limit)))", "1"),
        1,
        "`(limit)` has no value",
    );
    assert_fails(lasting("(<= ?duration (/ 1 (none)))", "1"), 1, "divides by zero");
    assert_fails(overlapping("0: (light shed), 1: (go ida shed dock)"), 2, "gives no duration");
    assert_fails(overlapping("(go ida shed dock)"), 1, "gives no duration");
    assert_eq!(overlapping("(pay dock shed), (light shed), (pay shed gate)"), None);
    assert_fails(overlapping("(light dock), (pay dock shed)"), 2, "`(far dock shed)` has no value");
}

#[test]
fn what_cannot_be_checked_is_refused() {
    for (duration, others, says) in [
        ("(or (= ?duration 1) (= ?duration 2))", "", "a constraint on the duration"),
        ("(= ?duration (max (speed) 1))", "", "`max`"),
        ("(= ?duration (far ?a ?c))", "", "`?c`"),
        ("()", "(:action idle :precondition (> #t 4))", "`#t`"),
        ("()", "(:action idle :parameters (?w ?p) :effect (assign (site ?w) ?p))", "object fluents"),
        ("()", "(:event slip :parameters ())", "processes and events"),
        ("()", "(:durative-action idle :effect (increase (speed) 2))", "(* #t RATE)"),
        ("()", "(:durative-action idle :effect (when (at end (lit gate)) (at start (lit gate))))", "later"),
        ("()", "(:constraints (always (sometime (lit gate))))", "`sometime`"),
        ("()", "(:constraints (within (lit gate)))", "(within TIME CONDITION)"),
        ("()", "(:durative-action idle :effect (over all (lit gate)))", "not `over all`"),
    ] {
        let refusal = check(duration, others, "0: (go ida shed gate) [1]").expect_err("a refusal");
        assert_says(&refusal.message, says);
    }
}

#[test]
fn steps_that_interfere_cannot_happen_at_one_instant() {
    for (plan, atom) in [
        ("0: (note ida shed) [1], 0: (go ida shed dock) [5]", "(at ida shed)"),
        ("0: (go ida shed dock) [5], 0: (note ida shed) [1]", "(at ida shed)"),
        ("0: (go ida shed dock) [5], 0: (go ida shed gate) [5]", "(at ida shed)"),
        ("0: (note ida shed) [1], 0.00005: (go ida shed dock) [5]", "(at ida shed)"),
        ("0.1: (go ida shed dock) [5], 5.1: (note ida dock) [1]", "(at ida dock)"),
        ("0: (flash shed) [2], 2: (flash shed) [2]", "(lit shed)"),
        ("3: (light shed), 3: (douse shed)", "(lit shed)"),
        // Neither a true alternative nor an effect that changes nothing excuses it.
        ("0: (glance shed), 0: (douse shed)", "(lit shed)"),
        ("0: (glance shed), 0: (light gate)", "(lit gate)"),
        ("0: (ring shed), 0: (go joe shed dock) [5]", "(at joe shed)"),
        ("0: (peek gate), 0: (douse gate)", "(lit gate)"),
    ] {
        let failure = assert_fails(overlapping(plan), 2, "the same instant");
        assert_eq!((failure.condition.as_deref(), failure.cause), (Some(atom), Some(1)), "{plan}");
    }
    assert_fails(overlapping("0: (flash shed) [0]"), 1, "the same instant");
}

#[test]
fn steps_that_agree_or_are_set_apart_are_valid() {
    for plan in [
        "0: (note ida shed) [1], 0: (note ida shed) [1], 0: (go joe shed dock) [5]",
        "0: (note ida shed) [1], 0.0001: (go ida shed dock) [5], 5.0002: (note ida dock) [1]",
        "0: (light shed), 0: (light shed), 1: (douse gate), 1: (douse gate)",
        "0: (peek shed), 0: (light shed)",
    ] {
        assert_eq!(overlapping(plan), None);
    }
}

#[test]
fn an_invariant_holds_between_the_start_and_the_end() {
    assert_eq!(overlapping("0: (watch shed) [4], 0: (flash shed) [4]"), None);
    let failure = assert_fails(overlapping("0: (flash shed) [4], 1: (watch shed) [3.001]"), 2, "(lit shed)");
    assert_eq!(failure.cause, Some(1));
    assert_fails(overlapping("0: (watch shed) [4], 0.001: (flash shed) [9]"), 1, "(lit shed)");
    assert_fails(overlapping("0: (watch gate) [4], 1: (douse gate), 1.001: (light gate)"), 1, "(lit gate)");
}

#[test]
fn a_timed_literal_opens_and_closes_a_window() {
    let problem = PROBLEM.replace("(lit gate)", "(at 10 (lit dock)) (at 20 (not (lit dock)))");
    let run = |plan| verdict(&domain("()", OTHERS), &problem, plan).expect("a verdict");
    assert_eq!(run("10: (watch dock) [10]"), None);
    assert_eq!(run("10.001: (glance dock)"), None);
    assert_fails(run("9: (watch dock) [3]"), 1, "No step has made it true");
    assert_fails(run("18: (watch dock) [3]"), 1, "A timed literal made it false at time 20");
    assert_fails(run("10: (glance dock)"), 1, "which a timed literal adds");
}

#[test]
fn an_effect_at_the_end_may_depend_on_the_start_or_the_whole_step() {
    let problem = PROBLEM.replace("(:goal (and))", "(:goal (checked gate))");
    let is_checked = |timing: &str, plan: &str| {
        let survey = format!(
            "{OTHERS} (:durative-action survey :duration (= ?duration 4)
              :effect (forall (?p - place) (when ({timing} (lit ?p)) (at end (checked ?p)))))"
        );
        let plan = format!("1: (survey) [4]\n{plan}");
        verdict(&domain("()", &survey), &problem, &plan).expect("a verdict").is_none()
    };
    let plans =
        ["", "2: (douse gate)", "2: (douse gate)\n3: (light gate)", "0: (douse gate)\n3: (light gate)"];
    assert_eq!(plans.map(|plan| is_checked("at start", plan)), [true, true, true, false]);
    assert_eq!(plans.map(|plan| is_checked("over all", plan)), [true, false, false, false]);
    assert_eq!(plans.map(|plan| is_checked("at end", plan)), [true, false, true, true]);
}
