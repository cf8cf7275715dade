//! Mangled plans and PDDL may be refused, but cause no panic.

use crate::fuzzing::fuzz;
use crate::{classical, constraints, errands, logs, numeric, temporal, verdict};

const SCRAPS: [&str; 18] = [
    "(", ")", "()", " - ", "?x", ":", ";", "[", "]", "<", ",", "not", "and", "either", "forall", "when", "=",
    "(a)",
];
const TEMPORAL_PLAN: &str = "0: (go ida shed gate) [2.5]\n0: (flash shed) [4]\n1: (watch shed) [2]\n3: (ring gate)\n3.5: (pay shed gate)";
const NUMERIC_PLAN: &str = "0: (drain a) [4]\n1: (fill a) [2]\n5: (pour a b)\n6: (top-up a) [2.5]";
const PARTIAL_PLAN: &str =
    "(define (plan p) (:steps (go mill ada home) (grab axe ada mill)) (:orderings (0 1)))";

fn temporal_domain() -> String {
    temporal::domain("(and (> ?duration 1) (= ?duration (/ (far ?a ?b) speed)))", temporal::OTHERS)
}

/// Mangles one of a domain, a problem and a plan. A refusal must point at a part of some text.
fn mangle(files: [&str; 3], position: usize) {
    fuzz(files[position], &SCRAPS, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let [domain, problem, plan] =
            std::array::from_fn(|file| if file == position { &*text } else { files[file] });
        if let Err(refusal) = verdict(domain, problem, plan) {
            assert!(
                [domain, problem, plan].iter().any(|text| text.get(refusal.span.clone()).is_some()),
                "{refusal:?}"
            );
        }
    });
}

#[test]
fn mangled_plans_never_panic() {
    for plan in classical::forms().iter().map(String::as_str).chain([PARTIAL_PLAN]).chain(logs::LOGS) {
        mangle([errands::DOMAIN, errands::PROBLEM, plan], 2);
    }
    mangle([&temporal_domain(), temporal::PROBLEM, TEMPORAL_PLAN], 2);
    mangle([numeric::DOMAIN, numeric::PROBLEM, NUMERIC_PLAN], 2);
}

#[test]
fn mangled_pddl_never_panics() {
    for position in [0, 1] {
        mangle([errands::DOMAIN, errands::PROBLEM, errands::PLAN], position);
        mangle([&temporal_domain(), temporal::PROBLEM, TEMPORAL_PLAN], position);
        mangle([numeric::DOMAIN, numeric::PROBLEM, NUMERIC_PLAN], position);
        mangle(
            [constraints::DOMAIN, &constraints::problem(constraints::PREFERENCES), "(on a)\n(on b)"],
            position,
        );
    }
}
