//! What planners print, PDDL, and worlds that are staged from it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::errands::{DOMAIN, PLAN, PROBLEM};
use crate::stories::{assert_one_thing_at_a_time, overlap, spans};
use crate::support::{Desk, Run, assert_says, reference};

fn errands(plan: &str) -> Desk {
    Desk::with(&[("d.pddl", DOMAIN), ("p.pddl", PROBLEM), ("plan", plan)])
}

fn perform(desk: &Desk, more: &[&str]) -> Run {
    desk.storm(&[&["story", "plan", "--domain", "d.pddl", "--problem", "p.pddl", "--json"], more].concat())
}

pub(crate) fn perform_published(desk: &Desk, folder: &Path, plan: &str, more: &[&str]) -> Run {
    let [plan, domain, problem] =
        [plan, "domain.pddl", "problem.pddl"].map(|own| folder.join(own).display().to_string());
    desk.storm(&[&["story", &plan, "--domain", &domain, "--problem", &problem, "--json"], more].concat())
}

#[test]
fn every_form_of_a_plan_gives_the_same_performance() {
    let forms = [
        format!("\u{feff}{}; cost = 2 (unit cost)", PLAN.replace('\n', "\r\n")),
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
    ];
    let plain = perform(&errands(PLAN), &[]).exits(0);
    assert!(overlap(&spans(&plain)[&1], &spans(&plain)[&2]));
    for form in forms {
        assert_eq!(perform(&errands(&form), &[]).exits(0).end()["hash"], plain.end()["hash"], "{form}");
    }
}

#[test]
fn a_false_literal_comes_with_its_step_its_line_and_its_cause() {
    let end = perform(&errands(&format!("; a comment\n{PLAN}(go home bo mill)")), &[]).exits(1).end();
    assert_eq!([&end["failed_step"], &end["line"], &end["cause"], &end["steps"]], [5, 6, 4, 4]);
    assert_eq!(end["condition"], "(alive Bo)");
    let short =
        perform(&errands("(go mill ada home)\n(grab axe ada mill)\n(rampage ada mill)"), &[]).exits(1).end();
    assert_says(&short["message"], &["the goal is not reached", "(not (alive Bo))"]);
    assert_eq!([&short["steps"], &short["failed_step"]], [&Value::from(3), &Value::Null]);
}

#[test]
fn the_metric_the_broken_preferences_and_the_values_in_a_failure_are_reported() {
    let desk = errands(PLAN);
    desk.replace("p.pddl", "(:goal (and", "(:goal (and (preference homely (at ada home))");
    desk.replace("p.pddl", "minimize (total-cost)", "minimize (+ (total-cost) (* 10 (is-violated homely)))");
    let end = perform(&desk, &[]).exits(0).end();
    assert_eq!(end["metric"], 12.0);
    assert_eq!(end["broken_preferences"], json!({ "homely": 1 }));
    let run = desk.storm(&["story", "plan", "--domain", "d.pddl", "--problem", "p.pddl"]).exits(0);
    assert_says(run.stdout, &["`homely` is broken", "The metric is 12"]);
    desk.replace("d.pddl", "(armed ?w) (at ?w ?p))", "(armed ?w) (< (total-cost) 2))");
    let end = perform(&desk, &[]).exits(1).end();
    assert_eq!([&end["failed_step"], &end["cause"]], [4, 2]);
    assert_eq!([&end["values"], &end["metric"]], [&json!({ "(total-cost)": 2.0 }), &Value::Null]);
}

#[test]
fn a_refusal_names_the_file_that_is_at_fault() {
    let cases = [
        ("d.pddl", "(armed ?w) (at ?w ?p))", "(armed ?w) (oneof (at ?w ?p)))", "uncertainty", 11),
        ("plan", "(rampage", "(riot", "`riot`", 4),
    ];
    for (name, old, new, message, line) in cases {
        let desk = errands(PLAN);
        desk.replace(name, old, new);
        let run = perform(&desk, &[]).exits(2);
        let error = &run.events("error")[0];
        assert_says(&error["message"], &[message]);
        assert_eq!((&error["file"], &error["line"]), (&name.into(), &line.into()));
        assert!(run.events("step_started").is_empty());
    }
}

#[test]
fn the_guessed_mapping_follows_effects_and_can_be_edited_and_given_back() {
    let desk = errands(PLAN);
    let guessed = perform(&desk, &["--write-map", "map.toml"]).exits(0);
    let map = fs::read_to_string(desk.path("map.toml")).unwrap();
    assert_says(
        map,
        &["\"has ?holder ?thing\" = \"?thing with ?holder\"", "agent = \"?w\"", "?w goes to ?to"],
    );
    assert_eq!(perform(&desk, &["--map", "map.toml"]).exits(0).end()["hash"], guessed.end()["hash"]);
    desk.replace("map.toml", "?w goes to ?to", "?w hikes to ?to");
    assert_eq!(
        perform(&desk, &["--map", "map.toml"]).exits(0).events("step_started")[0]["caption"],
        "Ada hikes to Mill"
    );
    assert_says(&perform(&desk, &["--write-map", "map.toml"]).exits(2).stdout, &["is there already"]);
}

#[test]
fn a_checked_plan_can_be_performed_in_an_authored_world() {
    let desk = errands(PLAN);
    desk.write(
        "map.toml",
        "objects = { ada = 'jesse', bo = 'kid', home = 'street', mill = 'store', axe = 'rope' }\n\
         predicates = { 'at ?x ?p' = 'inside(?x, ?p)', 'alive ?x' = '?x.alive' }\n[actions]\n\
         'go ?to ?w ?from' = 'walk ?w ?to'\n'grab ?i ?w ?p' = 'take ?w ?i'\n'rampage ?w ?p' = 'die kid'\n",
    );
    let run = perform(&desk, &["--world", "western", "--map", "map.toml"]).exits(0);
    assert_eq!(run.events("step_started").last().unwrap()["caption"], "The Kid dies");
    desk.replace("map.toml", "'die kid'", "'talk ?w kid'");
    assert_eq!(
        perform(&desk, &["--world", "western", "--map", "map.toml"]).exits(1).end()["condition"],
        "!kid.alive"
    );
}

#[test]
fn every_published_plan_gets_the_validator_s_verdict() {
    let Some(corpus) = reference("corpus/stories") else { return };
    let (desk, table) = (Desk::new(), fs::read_to_string(corpus.join("expected.tsv")).unwrap());
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<&str>>());
    let checked: Vec<Vec<&str>> = rows.filter(|row| row[3] != "not-checked").collect();
    assert!(checked.len() >= 30);
    for row in checked {
        let run =
            perform_published(&desk, &corpus.join(row[0]), row[1], &[]).exits(i32::from(row[3] != "valid"));
        let (key, expected) = match row[3].split_once(':') {
            None => ("steps", row[2]),
            Some(("step", number)) => ("failed_step", number),
            Some(_) => ("line", row[4].split([' ', ':']).nth(1).unwrap()),
        };
        assert_eq!(run.end()[key].to_string(), expected, "{row:?}");
        assert!(!run.stderr.contains("not shown"), "{row:?}: {}", run.stderr);
        assert_one_thing_at_a_time(&run);
    }
}

#[test]
fn a_published_sabre_plan_is_performed_through_a_mapping() {
    let Some(plan) = reference("corpus/stories/sabre-western/solution.sabre.txt") else { return };
    let map = "[objects]\nTimmy = 'kid'\nHank = 'jesse'\nCarl = 'hattie'\nWill = 'sheriff'\nGeneralStore = 'store'\n\
        Jailhouse = 'jail'\nAntivenom = 'purse'\n[actions]\ntravel = 'walk'\nforce_travel = 'escort'\n\
        'snakebite ?who ?at' = ['pose ?who crouch', 'make ?who.wounded']\n'die ?who ?of ?at' = 'die ?who'\n\
        'tie_up ?who ?other ?at' = ['address ?who ?other reach', 'make ?other.bound']\n'take ?who ?item ?from ?at' = 'take ?who ?item'\n";
    let desk = Desk::with(&[("map.toml", map), ("state.toml", "facts = ['stows(Carl, Antivenom)']")]);
    let run = desk.storm(&[
        "story",
        plan.to_str().unwrap(),
        "--map",
        "map.toml",
        "--state",
        "state.toml",
        "--json",
    ]);
    assert_eq!(run.exits(0).end()["steps"], 8);
}

#[test]
fn an_odd_cast_leaves_the_verdict_alone() {
    let desk = errands(PLAN);
    // She is made a horse, which has no hand for the axe.
    desk.write("map.toml", "[objects]\nada = 'horse'");
    assert_eq!(perform(&desk, &["--map", "map.toml"]).exits(0).end()["steps"], 4);
}

#[test]
fn a_domain_in_an_old_encoding_is_read() {
    let desk = errands(PLAN);
    desk.write("d.pddl", [b"; Jos\xe9\n", DOMAIN.as_bytes()].concat());
    perform(&desk, &[]).exits(0);
    desk.write("d.pddl", [DOMAIN.as_bytes(), b"\0"].concat());
    assert_says(perform(&desk, &[]).exits(2).stdout, &["not UTF-8"]);
}

#[test]
fn a_staged_step_that_goes_wrong_is_mended_and_told_of() {
    let desk = errands(PLAN);
    // The step is checked to end at the mill, though nobody walks there.
    desk.write("map.toml", "[actions]\n'go ?to ?w ?from' = 'pose ?w wave'");
    assert_eq!(perform(&desk, &["--map", "map.toml"]).exits(0).end()["steps"], 4);
    desk.write("map.toml", "[predicates]\n'has ?w ?i' = 'holds(?w, mill)'");
    assert_says(
        perform(&desk, &["--map", "map.toml"]).exits(0).stderr,
        &["step 3", "is not shown in full", "graspable"],
    );
}
