//! Verdicts on plans whose actions take no time.

use crate::errands::{DOMAIN, PLAN, PROBLEM};
use crate::{assert_fails, assert_says, verdict};

/// `PLAN` as each planner prints it.
pub(crate) fn forms() -> [String; 6] {
    [
        format!("{}; cost = 2 (unit cost)", PLAN.replace('\n', "\r\n")),
        "ff: parsing domain file\nff: found legal plan as follows\n\nstep    0: GO MILL ADA HOME\n        1: GO MILL BO HOME\n        \
         2: GRAB AXE ADA MILL\n        3: RAMPAGE ADA MILL\n\ntime spent:    0.00 seconds\n"
            .to_owned(),
        "0.000: (go mill ada home) [1.0])\n0.000: (go mill bo home) [1.0]\n1.001: (grab axe ada mill) [1.0]\n2.002: (rampage ada mill) [1.0]"
            .to_owned(),
        format!("(define (plan p) (:problem q) (:steps (non-executed (grab axe bo mill)) {PLAN}))"),
        "PartialOrderPlan:\n  actions:\n    0) go(mill, ada, home)\n    1) go(mill, bo, home)\n    2) grab(axe, ada, mill)\n    \
         3) rampage(ada, mill)\n  constraints:\n    0 < 2\n    1 < 3\n    2 < 3\n"
            .to_owned(),
        "go(Mill, Ada, Home)\n| grab(Axe, Bo, Mill)\ngo(Mill, Bo, Home)\ngrab(Axe, Ada, Mill)\nrampage(Ada, Mill)\ngoal(alive(Bo) == False)".to_owned(),
    ]
}

fn line_of(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}

#[test]
fn every_form_of_a_plan_gives_the_same_valid_steps() {
    for form in forms() {
        let plan = storm_story::Plan::read(&form).expect("a valid plan");
        let steps: String = plan.steps.iter().map(|step| step.to_text().to_lowercase() + "\n").collect();
        assert_eq!(steps, PLAN);
        assert_eq!(verdict(DOMAIN, PROBLEM, &form).expect("a verdict"), None, "{form}");
    }
}

#[test]
fn what_is_unsupported_or_wrong_is_refused_by_name_and_line() {
    let cases = [
        ("d.pddl", "(armed ?w) (at ?w ?p))", "(armed ?w) (oneof (at ?w ?p)))", "uncertainty", 11),
        ("d.pddl", "(:action grab", "(:process grab", ":process", 9),
        ("plan", "(grab axe ada mill)", "(grab axe ada)", "`grab` takes 3", 3),
        ("plan", "(grab axe", "(grab saw", "`saw`", 3),
        ("plan", "(rampage", "(riot", "`riot`", 4),
    ];
    for (name, old, new, message, line) in cases {
        let changed = if name == "plan" { PLAN } else { DOMAIN }.replace(old, new);
        let (domain, plan) = if name == "plan" { (DOMAIN, &*changed) } else { (&*changed, PLAN) };
        let refusal = verdict(domain, PROBLEM, plan).expect_err("a refusal");
        assert_says(&refusal.message, message);
        assert_eq!(line_of(&changed, refusal.span.start), line);
    }
}

#[test]
fn a_precondition_determines_the_local_variables() {
    let domain = DOMAIN.replace("?w - person ?from - place)", "?w - person) :vars (?from - place)");
    let run = |plan| verdict(&domain, PROBLEM, plan).expect("a verdict");
    assert_eq!(run("(go mill ada)\n(go mill bo)\n(grab axe ada mill)\n(rampage ada mill)"), None);
    assert_fails(run("(go mill ada)\n(go mill ada)"), 2, "(at Ada ?from)");
}

#[test]
fn a_recursive_predicate_follows_each_change() {
    let domain = "(define (domain grid)
      (:derived (live ?x) (or (source ?x) (exists (?y) (and (wire ?y ?x) (live ?y)))))
      (:action cut :parameters (?x ?y) :effect (not (wire ?x ?y)))
      (:action use :parameters (?x) :precondition (live ?x)))";
    let problem = "(define (problem ring) (:objects a b c d)
      (:init (source d) (wire d c) (wire c b) (wire b a) (wire a c)) (:goal (and)))";
    let failure = verdict(domain, problem, "(use a)\n(cut d c)\n(use d)\n(use a)").expect("a verdict");
    assert_eq!(assert_fails(failure, 4, "(live a)").cause, Some(2));
    // Wires that nothing cuts are found through an index, which must keep to their direction.
    let fixed = domain.replace("(not (wire ?x ?y))", "(not (source ?x))");
    let problem = problem.replace("(wire c b)", "(wire b c)");
    assert_fails(verdict(&fixed, &problem, "(use c)\n(use b)").expect("a verdict"), 2, "(live b)");
}
