//! Numeric fluents, continuous change, metrics, and the history that a check leaves.

use storm_story::{Cause, CheckedPlan, Draft, DraftStep, Failure, Moment, Plan, StateVariable, Task};

use crate::{assert_fails, assert_says, check, verdict};

pub(crate) const DOMAIN: &str = "(define (domain tanks) (:types tank)
(:functions (level ?t - tank) (flow) (total-cost))
(:action draw :parameters (?t - tank) :precondition (>= (level ?t) 4)
  :effect (and (decrease (level ?t) 4) (increase (total-cost) 3)))
(:action drip :parameters (?t - tank) :effect (increase (level ?t) 0.1))
(:action swap :parameters (?a ?b - tank) :effect (and (assign (level ?a) (level ?b)) (assign (level ?b) (level ?a))))
(:action pour :parameters (?a ?b - tank) :effect (and (assign (level ?a) 0) (increase (level ?b) (level ?a))))
(:action widen :effect (scale-up flow 2))
(:action halve :parameters (?t - tank) :effect (scale-down (level ?t) 2))
(:durative-action top-up :parameters (?t - tank) :duration (= ?duration (/ (- 10 (level ?t)) 4))
  :effect (at end (increase (level ?t) (* 4 ?duration))))
(:durative-action drain :parameters (?t - tank) :duration (<= ?duration 20)
  :condition (over all (>= (level ?t) 0)) :effect (decrease (level ?t) (* #t (flow))))
(:durative-action fill :parameters (?t - tank) :duration () :condition (over all (> (level ?t) 0))
  :effect (increase (level ?t) (* 3 #t)))
(:durative-action leak :parameters (?t - tank) :duration () :effect (decrease (level ?t) (* #t (level ?t))))
(:durative-action avoid :parameters (?t - tank) :duration ()
  :condition (over all (or (> (level ?t) 7) (< (level ?t) 6)))))";
pub(crate) const PROBLEM: &str = "(define (problem yard) (:objects a b c - tank)
(:init (= (level a) 10) (= (level b) 0) (= (flow) 2)) (:goal (and))
(:metric minimize (+ (total-cost) (* 10 (total-time)))))";

fn reaching(goal: &str, plan: &str) -> Option<Failure> {
    let problem = PROBLEM.replace("(:goal (and))", &format!("(:goal {goal})"));
    verdict(DOMAIN, &problem, &plan.replace(", ", "\n")).expect("a verdict")
}

fn run(plan: &str) -> Option<Failure> {
    reaching("(and)", plan)
}

fn checked(plan: &str) -> CheckedPlan {
    check(DOMAIN, PROBLEM, &plan.replace(", ", "\n")).expect("a verdict").1
}

#[test]
fn effects_read_the_values_from_before_the_step() {
    for (plan, goal) in [
        ("(draw a), (halve a), (widen)", "(and (= (level a) 3) (= flow 4))"),
        ("(swap a b)", "(and (= (level a) 0) (= (level b) 10))"),
        ("(pour a b)", "(and (= (level a) 0) (= (level b) 10))"),
        ("(drip b), (drip b), (drip b)", "(and (= (level b) 0.3) (not (> (level b) 0.3)))"),
        ("0: (draw a), 1: (top-up a) [1]", "(= (level a) 10)"),
    ] {
        assert_eq!(reaching(goal, plan), None, "{plan}");
        assert!(reaching(&format!("(not {goal})"), plan).is_some(), "{plan}");
    }
}

#[test]
fn a_failure_gives_the_values_and_the_step_that_undid_the_condition() {
    let failure = assert_fails(run("(draw a), (draw a), (drip a), (draw a)"), 4, "where `(level a)` is 2.1");
    assert_eq!((failure.condition.as_deref(), failure.cause), (Some("(>= (level a) 4)"), Some(2)));
    assert_eq!(failure.readings[0].value, Some(2.1));
    assert_eq!(assert_fails(run("(drip b), (draw b)"), 2, "No step has made it true").cause, None);
    assert_fails(run("0: (draw a), 1: (top-up a) [2]"), 2, "`(= ?duration 1)`, where `(level a)` is 6");
}

#[test]
fn an_undefined_value_meets_neither_a_condition_nor_its_negation() {
    assert_fails(run("(draw c)"), 1, "`(level c)` has no value");
    assert_fails(run("(drip c)"), 1, "`(level c)` has no value");
    assert_fails(run("(pour a a)"), 1, "`(level a)` is assigned, and is also changed");
    assert!(reaching("(not (> (level c) 0))", "").is_some());
    assert_eq!(reaching("(or (> (level c) 0) (> (level a) 0))", ""), None);
}

#[test]
fn only_increases_and_decreases_may_coincide() {
    assert_eq!(reaching("(= (level b) 0.2)", "0: (drip b), 0: (drip b)"), None);
    for plan in ["0: (drip a), 0: (draw a)", "0: (halve a), 0: (halve a)", "0: (pour a b), 0: (drip a)"] {
        assert_fails(run(plan), 2, "the same instant");
    }
}

#[test]
fn continuous_effects_add_up_and_follow_their_rates() {
    assert_eq!(reaching("(= (level a) 8)", "0: (drain a) [4], 1: (fill a) [2]"), None);
    assert_eq!(reaching("(= (level a) 0)", "0: (drain a) [3], 1: (widen)"), None);
    assert_eq!(reaching("(= (level b) 6)", "0: (fill b) [2]"), None);
    assert_fails(run("0: (drain a) [4], 3.5: (draw a)"), 2, "`(level a)` is 3 and falling");
    assert_fails(run("0: (drain c) [4]"), 1, "`(level c)` has no value");
    let refusal = verdict(DOMAIN, PROBLEM, "0: (leak a) [1]").expect_err("a refusal");
    assert_says(&refusal.message, "not linear");
}

#[test]
fn an_invariant_is_held_between_happenings() {
    assert_eq!(run("0: (drain a) [5]"), None);
    assert_fails(run("0: (drain a) [5.01]"), 1, "just after time 5, where `(level a)` is 0 and falling");
    // Both ends of the step meet the condition.
    let failure = assert_fails(run("0: (avoid a) [4], 1: (drain a) [2.5]"), 1, "at time 2.5");
    assert_eq!(failure.cause, Some(2));
    let failure = assert_fails(run("0: (drain a) [9], 1: (fill a) [1]"), 1, "just after time 6.5");
    assert_eq!(failure.cause, Some(1));
    // The earliest failure counts, and not that of the earliest step.
    assert_fails(run("0: (drain a) [9], 1: (draw b)"), 2, "(level b)");
    assert_fails(run("0: (drain a) [9], 6: (draw b)"), 1, "(level a)");
}

#[test]
fn the_metric_counts_steps_or_time() {
    let metric = |plan| checked(plan).verdict.expect("a valid plan").metric.and_then(|metric| metric.value);
    assert_eq!(metric("(draw a), (draw a)"), Some(26.0));
    assert_eq!(metric("0: (draw a), 1: (drain a) [2.5]"), Some(38.0));
}

#[test]
fn the_history_has_every_value_at_every_moment() {
    let CheckedPlan { history, steps, .. } =
        checked("0: (draw a), 1: (drain a) [2], 4: (draw b), 5: (drip a)");
    let level = vec!["level".to_owned(), "a".to_owned()];
    let at =
        |moment: Moment| history.values(moment).find(|(fluent, _)| **fluent == level).map(|(_, value)| value);
    assert_eq!([steps[0].start, steps[0].end, steps[1].end].map(at), [10.0, 6.0, 2.0].map(Some));
    // The plan fails at time 4, and the history ends there.
    assert_eq!([1.5, 9.0].map(|time| at(history.moment_at(time))), [5.0, 2.0].map(Some));
    let change = history.last_change(&StateVariable::Fluent(level.clone()), history.moment_at(0.5));
    assert_eq!(change, Some((steps[0].end, Cause::Step(0))));
}

#[test]
fn a_fluent_orders_the_performance_only_if_a_step_reads_it() {
    let problem = PROBLEM.replace("(level b) 0", "(level b) 5");
    let task = Task::read_domain(DOMAIN).and_then(|task| task.read_problem(&problem)).expect("valid PDDL");
    let plan = Plan::read("(draw a)\n(draw b)\n(draw a)").expect("a valid plan");
    let checked = task.check(&plan).expect("a verdict");
    let draft = Draft::checked((&task, &plan, &checked), vec![DraftStep::default(); 3], |_| Vec::new());
    let text = format!("{draft:?}");
    let waits = text.split("after: ").skip(1).map(|rest| rest.split(", parts").next());
    assert_eq!(waits.collect::<Vec<_>>(), ["{}", "{}", "{0}"].map(Some));
}
