//! Trajectory constraints and preferences.

use crate::{assert_fails, assert_says, check, numeric, verdict};

pub(crate) const DOMAIN: &str = "(define (domain lamps) (:types lamp) (:constants a b c - lamp)
(:action on :parameters (?l - lamp) :precondition (preference Dark (forall (?o - lamp) (not (lit ?o))))
  :effect (lit ?l))
(:action off :parameters (?l - lamp) :effect (not (lit ?l)))
(:durative-action read :parameters (?l - lamp) :duration () :condition (preference steady (over all (lit ?l)))))";
pub(crate) const PREFERENCES: &str = "(:goal (and (lit a) (forall (?l - lamp) (preference each (lit ?l)))))
(:constraints (and (preference all (forall (?l - lamp) (sometime (lit ?l))))
  (preference order (sometime-before (lit b) (lit a))) (preference (always (not (lit b))))))
(:metric maximize (- 100 (+ (is-violated each) (* 10 (is-violated dark)) (* 50 (is-violated order)))))";

pub(crate) fn problem(sections: &str) -> String {
    format!("(define (problem room) (:init) {sections})")
}

fn under(constraint: &str, plan: &str) -> Option<storm_story::Failure> {
    let problem = problem(&format!("(:goal (and)) (:constraints {constraint})"));
    verdict(DOMAIN, &problem, &plan.replace(", ", "\n")).expect("a verdict")
}

#[test]
fn a_step_that_does_what_is_forbidden_fails() {
    for (constraint, valid, invalid, step) in [
        ("(always (imply (lit b) (lit a)))", "(on a), (on b)", "(on a), (on b), (off a), (on a)", 3),
        ("(at-most-once (lit a))", "(on a), (on a), (off a)", "(on a), (off a), (on a)", 3),
        ("(sometime-before (lit b) (lit a))", "(on a), (off a), (on b)", "0: (on a), 0: (on b)", 2),
        ("(hold-during 2 4 (lit a))", "1: (on a), 4: (off a)", "1: (on a), 3: (off a)", 2),
        ("(hold-after 2 (lit a))", "2: (on a)", "1: (on a), 9: (off a)", 2),
        ("(forall (?l - lamp) (always (not (lit ?l))))", "(off a)", "(off a), (on c), (on a)", 2),
    ] {
        assert_eq!(under(constraint, valid), None, "{constraint}");
        assert_fails(under(constraint, invalid), step, "it breaks the constraint");
    }
}

#[test]
fn a_demand_that_is_not_met_fails_the_goal() {
    for (constraint, valid, invalid) in [
        ("(sometime (lit a))", "(on a), (off a)", "(on b)"),
        ("(at end (lit a))", "(on a)", "(on a), (off a)"),
        ("(within 2 (lit a))", "(on b), (on a)", "(on b), (on c), (on a)"),
        ("(sometime-after (lit a) (lit b))", "(on a), (off a), (on b)", "(on b), (on a), (off b)"),
        ("(always-within 2 (lit a) (lit b))", "1: (on a), 3: (on b)", "1: (on a), 2: (off a), 4: (on b)"),
        ("(hold-during 2 4 (lit a))", "2: (on a)", "5: (on a)"),
    ] {
        assert_eq!(under(constraint, valid), None, "{constraint}");
        let failure = under(constraint, invalid).expect("an invalid plan");
        assert_eq!((failure.step, failure.condition.as_deref()), (None, Some(constraint)));
    }
}

#[test]
fn a_constraint_sees_values_between_happenings() {
    let constrained = "(:constraints (always (not (= (level a) 7)))) (:goal";
    let problem = numeric::PROBLEM.replace("(:goal", constrained);
    let failure = verdict(numeric::DOMAIN, &problem, "0: (drain a) [4]").expect("a verdict");
    assert_says(&assert_fails(failure, 1, "it breaks").message, "`(level a)` is 7");
}

#[test]
fn preferences_are_counted_and_leave_the_plan_valid() {
    let plan = "0: (on a)\n1: (read a) [3]\n1: (read b) [3]\n2: (on b)\n3: (on a)\n3.5: (off b)";
    let (_, checked) = check(DOMAIN, &problem(PREFERENCES), plan).expect("a verdict");
    let quality = checked.verdict.expect("a valid plan");
    let broken: Vec<_> =
        quality.broken_preferences.iter().map(|(name, count)| (name.as_str(), *count)).collect();
    assert_eq!(broken, [("(always (not (lit b)))", 1), ("Dark", 2), ("all", 1), ("each", 2), ("steady", 1)]);
    assert_eq!(quality.metric.map(|metric| (metric.is_maximized, metric.value)), Some((true, Some(78.0))));
}
