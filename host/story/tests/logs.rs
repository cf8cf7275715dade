//! Plans within planners' logs.

use storm_story::{Call, Plan};

use crate::{assert_fails, assert_says, numeric, temporal, verdict};

/// The last plan of each is `(go a b)` and then `(rest)`.
pub(crate) const LOGS: [&str; 10] = [
    "Number of literals: 9\nb (1.000 | 5.000);;;; Solution Found\n; Cost: 8\n0.000: (go a b)  [5.000]\n5.001: (rest)  [3.000]\n",
    "(G)\n; Plan found with metric 9\n0.000: (go a c)  [5.000]\n\n * All goal deadlines now no later than 9\n(G)\n\
     ; Plan found with metric 8\n2.000: (go a b)  [5.000]\n7.001: (rest)  [1.000]\n(G)\nError: terminate called",
    "; Plan found with metric 9\n0.000: (go a c) [9]\n; Plan found with metric 8\n0.000: (go a b) [5]\n5.001: (rest) [3]",
    "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n 0.0000: (GO A B) [D:5.00; C:1.00]\n \
     5.0000: (REST) [D:3.00; C:1.00]\n\nSolution number: 1\n",
    "Problem Solved\n\nFound Plan:\n0.0: (go a c)\n\nPlan-Length:1\nFound Plan:\n0: (go a b)\n0: -----waiting---- [2.0]\n\
     2.0: (rest)\nPlan-Length:2\nProblem unsolvable",
    "[t=0.1s, 9 KB] Solution found!\ngo a c (7)\n[t=0.1s, 9 KB] Plan length: 1 step(s).\n[t=0.2s, 9 KB] Solution found!\n\
     go a b (1)\nrest  (0)\n[t=0.2s, 9 KB] Plan length: 2 step(s).\nSolution found.",
    "> get plan\nplan: \n0:\t(go a b)\t[5]\n5.001:\t(rest)\t[3]\n> quit",
    "plan:\n0\t(go a b)\t5\n\x1b[1;32m5.001\t(rest)\t3\x1b[0m",
    "[node-1] [INFO] [17.5] [logger]: [Executing Plan] Executing Plan with 2 actions\n\
     [node-1] \t(go a b) [0, 5]\n[node-1] \t(rest) [5.001, 3]\n[node-1] [INFO] [18.5] [logger]: done",
    "An unknown planner, version: 2\n0: (go a c) [9]\nbound: 9\n0: (go a b) [5]\n; a plan found by luck\n5.1: (rest) [3]",
];

#[test]
fn the_last_plan_of_a_log_is_read() {
    for log in LOGS.into_iter().flat_map(|log| [log.to_owned(), log.replace('\n', "\r\n")]) {
        let plan = Plan::read(&log).expect(&log);
        let steps: Vec<String> = plan.steps.iter().map(Call::to_text).collect();
        assert_eq!(steps.concat().to_lowercase(), "(go a b)(rest)", "{log}");
        assert!(log[plan.steps[1].span.clone()].to_lowercase().contains("rest"), "{log}");
    }
    for log in [LOGS[7], LOGS[8]] {
        let rest = &Plan::read(log).expect("a plan").steps[1];
        assert_eq!((rest.start, rest.duration), (Some(5.001), Some(3.0)));
    }
}

#[test]
fn a_log_with_no_plan_is_refused_at_the_line_that_says_so() {
    for (log, line) in [
        ("Number of literals: 9\n;; Problem unsolvable!\n; States: 4", ";; Problem unsolvable!"),
        ("Domain parsed\nProblem unsolvable", "Problem unsolvable"),
        ("[t=0.1s, 9 KB] Search stopped without finding a solution.\nexit code: 12", "Search stopped"),
        ("; Time 0.1\nno solution", "no solution"),
        ("Number of literals: 9\nConstructing lookup tables: [10%]\nb (4.000 | 1.000)", "b (4.000"),
    ] {
        let problem = Plan::read(log).expect_err(log);
        assert_says(&problem.message, "holds no plan");
        assert_says(&log[problem.span], line);
    }
}

#[test]
fn a_log_may_hold_an_empty_plan() {
    for log in [
        "Number of literals: 9\n;;;; Solution Found\n; States evaluated: 1\n",
        "[t=0.1s, 9 KB] Solution found!\n[t=0.1s, 9 KB] Plan length: 0 step(s).\n",
    ] {
        assert!(Plan::read(log).expect(log).steps.is_empty());
    }
}

#[test]
fn a_damaged_line_never_shortens_a_plan_in_silence() {
    for (log, line) in [
        ("0: (go a b) [5]\noops: what\n6: (rest) [3]", "oops: what"),
        ("plan:\n0: (go a b) [5]\noops: what\n6: (rest) [3]", "oops: what"),
        ("plan:\n0: (go a b) [5]\n6: (rest) [3", "6: (rest) [3"),
        ("Solution found!\ngo a b (1) x\nrest (1)\nPlan length: 2 step(s).", "Plan length: 2 step(s)."),
        ("(go a b)\nnote: one\nnote: two\n(rest)", "note: one"),
    ] {
        assert_eq!(&log[Plan::read(log).expect_err(log).span], line);
    }
    let plain = Plan::read("; a plan found by hand\ngo a b\n(rest)\ngo b a").expect("a valid plan");
    assert_eq!(plain.steps.len(), 3);
}

#[test]
fn the_steps_in_a_log_of_lpg_need_no_gaps_and_no_exact_durations() {
    let domain = temporal::domain("(= ?duration (/ 2 3))", temporal::OTHERS);
    let run = |start: &str| {
        let plan =
            format!("0.0000: (go ida shed dock) [D:0.67; C:1]\n{start}: (note ida dock) [D:1.00; C:1]");
        verdict(&domain, temporal::PROBLEM, &plan).expect("a verdict")
    };
    assert_eq!(run("0.6667"), None);
    assert_fails(run("0.6000"), 2, "(at ida dock)");
    let problem =
        numeric::PROBLEM.replace("(level b) 0", "(level b) 0.5").replace("(and)", "(= (level b) 10)");
    assert_eq!(verdict(numeric::DOMAIN, &problem, "0: (top-up b) [D:2.38; C:1]").expect("a verdict"), None);
}
