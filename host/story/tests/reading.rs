//! Reading plans and PDDL, and checking one against the other.

use storm_story::{Call, Plan, Task};

const DOMAIN: &str = "(define (domain Rooms)
  (:types room person - object)
  (:predicates (at ?who - person ?where - room) (seen ?where - room))
  (:action Go :parameters (?who - person ?from ?to - room)
    :precondition (and (at ?who ?from) (not (at ?who ?to)))
    :effect (and (not (at ?who ?from)) (at ?who ?to) (when (not (seen ?to)) (seen ?to)))))";
const PROBLEM: &str = "(define (problem Visit) (:domain Rooms)
  (:objects Ana - person hall attic - room)
  (:init (at Ana hall))
  (:goal (at Ana attic)))";
const PLAN: &str = "(go ana hall attic)\n; cost = 1\n";
const TEMPORAL_PLAN: &str = "2.5: (rest ana) [1.0]\n0.0: (go ana hall attic) [2.5]\n";
const PARTIAL_PLAN: &str = "(define (plan p) (:steps (rest ana) (wake ana)) (:orderings (1 0)))";

fn steps(plan: &Plan) -> Vec<String> {
    plan.steps.iter().map(Call::to_text).collect()
}

fn task() -> Task {
    Task::read_domain(DOMAIN).and_then(|task| task.read_problem(PROBLEM)).expect("valid PDDL")
}

fn plan(text: &str) -> Plan {
    Plan::read(text).expect("a valid plan")
}

#[test]
fn each_way_to_write_a_step_gives_the_same_call() {
    for text in ["(go ana hall)", "go ana hall", "go(ana, hall)", "; a comment\n0: (go ana hall) [2]"] {
        assert_eq!(steps(&plan(text)), ["(go ana hall)"], "{text}");
    }
}

#[test]
fn the_last_plan_in_a_log_of_ff_is_read() {
    let log = "step 0: WAIT ANA\n1: GO ANA\n\ntime spent\nstep 0: GO ANA\n1: REACH-GOAL\n\ntime spent\n";
    assert_eq!(steps(&plan(log)), ["(GO ANA)"]);
}

#[test]
fn start_times_and_orderings_decide_the_sequence() {
    assert_eq!(plan(TEMPORAL_PLAN).steps[1].duration, Some(2.5));
    for text in [TEMPORAL_PLAN, PARTIAL_PLAN] {
        assert_eq!(plan(text).sequence().ok(), Some(vec![1, 0]), "{text}");
    }
}

#[test]
fn an_unreadable_step_is_pointed_at() {
    let text = "(rest ana)\n0: (go ana) [soon]\n";
    let problem = Plan::read(text).expect_err("a duration is a number");
    assert_eq!(&text[problem.span], "0: (go ana) [soon]");
}

#[test]
fn names_are_compared_in_lower_case_and_shown_as_typed() {
    let task = task();
    assert_eq!(task.objects, ["ana", "hall", "attic"]);
    assert_eq!(task.original_spelling("ana"), "Ana");
    assert_eq!(task.types_of("ana").first(), Some(&"person"));
}

#[test]
fn a_checked_step_lists_the_atoms_that_it_changes() {
    let checked = task().check(&plan(PLAN)).expect("known actions and objects");
    let changed: Vec<_> = checked.steps[0]
        .changed
        .iter()
        .map(|(atom, is_true)| format!("{} {is_true}", atom.join(" ")))
        .collect();
    assert_eq!(changed, ["at ana attic true", "at ana hall false", "seen attic true"]);
}

#[test]
fn a_problem_is_not_taken_for_a_domain() {
    let help = Task::read_domain(PROBLEM).err().and_then(|problem| problem.help);
    assert_eq!(help.as_deref(), Some("it defines a problem"));
}
