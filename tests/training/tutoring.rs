//! The modes, mistakes, hints, scores and teammates.

use storm_protocol::{Command, Mark};
use storm_sandbox::Sandbox;
use storm_session::Options;

use super::{bench, charges, play_with, steps};
use crate::live::Watcher;
use crate::support::{Desk, assert_says, file, load};

const TWO: &str = r#"roles = { first = "ana", second = "ben" }
sequence = ["red", "green", "blue"]
steps.red = { say = "Light the red lamp.", hint = "It is on the left.", goal = "red.lit", role = "first" }
steps.green = { say = "Light the green lamp.", goal = "green.lit", role = "second" }
steps.blue = { say = "Light the blue lamp.", goal = "blue.lit", role = "first" }
rules.dark = { never = "bellows.strokes > 0 && !red.lit", say = "Pumped in the dark.", severity = "critical" }"#;

/// Opens the filter with the pump merely switched off.
pub(super) const NO_LOCKOUT: &str = "ana switch_off pump\nana grasp wrench\nana grasp spanner\n\
    ana steady unit.head\nana unscrew bowl\nwait 3 s";

#[test]
fn guiding_blocks_a_mistake_and_practice_lets_it_happen() {
    let desk = bench(TWO);
    let script = "refuse ana light blue because wrong_order\nrefuse ben light red because wrong_role\n\
        refuse ana stroke bellows\nexpect !blue.lit && bellows.strokes == 0 && procedure == 'incomplete'";
    assert_says(
        play_with(&desk, "s.toml", &["--mode", "guide"], script).exits(0).stdout,
        &["Pumped in the dark."],
    );
    let run =
        desk.play("s.toml", "ana light blue\nana stroke bellows\nexpect blue.lit && bellows.strokes == 1");
    assert_eq!(charges(&run), ["order", "critical"]);
    assert!(run.end()["procedure"] == "failed" && run.end()["score"] == 0.0);
}

#[test]
fn hints_go_from_vague_to_exact_and_an_assessment_has_none() {
    let desk = bench(TWO);
    let hints = desk.play("s.toml", &"hint ana\n".repeat(3)).exits(0).results();
    assert!(hints[0]["text"] == "It is on the left." && hints[0]["object"].is_null());
    assert!(hints[1]["object"] == "red" && hints[1]["do"].is_null());
    assert_eq!(hints[2]["do"], "ana light red");
    let flags = ["--mode", "assess", "--as", "first"];
    let run = play_with(&desk, "s.toml", &flags, "ana light blue\nana light red").exits(0);
    assert!(charges(&run).is_empty() && run.events("step").is_empty() && run.end()["mistakes"] == 1);
    for line in ["hint ana", "rewind step", "rewind 1 s", "demo"] {
        let run = play_with(&desk, "s.toml", &flags, line);
        assert_ne!(run.status, 0, "{line}");
    }
}

#[test]
fn the_author_sets_the_score_and_the_trainee_reads_it() {
    let desk = bench(&format!("{TWO}\nscore = {{ order = 0.25, hint = 0.125, pass = 0.9 }}"));
    let run = desk.play("s.toml", "hint ana\nana light blue\nana light red\nben light green\nchecklist");
    assert!(run.end()["score"] == 0.625 && run.end()["passed"] == false, "{}", run.end());
    assert_says(&run.results()[1]["rule"], &["−25% order × 1", "−12.5% hint × 1", "The pass mark is 90%."]);
}

#[test]
fn mistakes_of_tool_and_value_are_told_apart() {
    let secure = "ana apply trailer.body.brake\nana grasp chock\nana fit chock trailer.chock_spot\n";
    let script = format!("{secure}ana grasp torque_wrench\nana slacken nut1");
    assert_eq!(charges(&Desk::new().play("workshop/wheel", &script)), ["tool"]);
    let own = Desk::new().storm(&["run", "workshop/hydraulics", "--json"]).exits(0);
    assert_eq!(charges(&own)[0], "value");
}

#[test]
fn two_valid_orders_of_the_filter_change_get_the_same_score() {
    let script = std::fs::read_to_string(file("content/workshop/filter.script")).unwrap();
    let mut parts: Vec<&str> = script.split("\n\n").collect();
    let element = parts.iter().position(|part| part.contains("fit element_b")).unwrap();
    parts.swap(element, element + 1);
    // Any good spare will do.
    let other = parts.join("\n\n").replace("element_b", "element_c").replace("seal_a", "seal_b");
    let runs = [script, other]
        .map(|own| play_with(&Desk::new(), "workshop/filter", &["--mode", "assess"], &own).exits(0));
    assert_ne!(steps(&runs[0], "done"), steps(&runs[1], "done"));
    assert!(runs.iter().all(|run| run.end()["score"] == 1.0), "{}", runs[1].end());
}

#[test]
fn a_filter_opened_under_pressure_sprays_oil() {
    let script = format!("{NO_LOCKOUT}\nexpect unit.head.spilled > 1 mL && procedure == 'failed'");
    Desk::new().play("workshop/filter", &script).exits(0);
}

#[test]
fn a_teammate_takes_the_other_role_and_waits_for_their_turn() {
    let script =
        "wait 10 s\nexpect !green.lit\nana light red\nwait until green.lit within 10 s\nana light blue";
    let runs = [0, 1].map(|_| play_with(&bench(TWO), "s.toml", &["--as", "first"], script).exits(0).end());
    assert!(runs[0]["score"] == 1.0 && runs[0]["hash"] == runs[1]["hash"]);
}

#[test]
fn a_teammate_helps_with_whichever_fitting_the_person_starts() {
    let script = "ana grasp return.b\nana insert return.b pump.tank.inlet\nana grasp wrench\n\
        wait until steadies(ben, pump.tank.inlet) within 30 s\nana screw return.b torque=40 Nm";
    let run = play_with(&Desk::new(), "workshop/hydraulics", &["--as", "fitter"], script).exits(0);
    assert_eq!((steps(&run, "done").len(), charges(&run).len()), (3, 0));
}

#[test]
fn the_window_and_a_headless_run_give_the_same_log() {
    let desk = bench(TWO);
    let options = Options { players: vec!["first".to_owned()], ..Options::new(Sandbox::new) };
    let mut watcher = Watcher::of(&desk.load("s.toml"), options);
    watcher.type_in("begin ana light blue", 120);
    watcher.type_in("begin ana light red", 300);
    let script = "begin ana light blue\nwait 4 s\nbegin ana light red\nwait 10 s";
    let headless = desk.piping(&["run", "s.toml", "--script", "-", "--as", "first"], script).stdout;
    // A technician's screen has capitals where a sentence would.
    let headless = headless.to_lowercase();
    let mut rest = headless.as_str();
    assert_says(watcher.log.join("\n"), &["Mistake (order)", "✓ Light the green lamp."]);
    for line in watcher.log.iter().filter(|line| !line.contains("begin ana")) {
        rest = rest
            .split_once(&line.trim().to_lowercase())
            .unwrap_or_else(|| panic!("`{line}` is not next in\n{headless}"))
            .1;
    }
}

#[test]
fn the_panel_has_the_checklist_a_hint_that_highlights_and_a_way_back() {
    let options = Options { players: vec!["fitter".to_owned()], ..Options::new(Sandbox::new) };
    let mut watcher = Watcher::of(&load("workshop/filter".as_ref()), options);
    let mut ask = |command| {
        let mut lesson = watcher.obey(command, 0).lesson.unwrap();
        while lesson.is_thinking {
            std::thread::yield_now();
            watcher.live.poll_hints(0);
            lesson = watcher.live.frame(0).lesson.unwrap();
        }
        lesson
    };
    let (vague, closer) = (ask(Command::Hint), ask(Command::Hint));
    assert!(vague.hint.is_some() && vague.highlight.is_none());
    assert_eq!(closer.highlight, Some(watcher.id("pump")));
    let done = |frame: storm_protocol::Frame| {
        frame.lesson.unwrap().checklist.iter().filter(|check| check.mark == Mark::Done).count()
    };
    assert_eq!(done(watcher.type_in("begin ana switch_off pump", 150)), 1);
    assert_eq!(done(watcher.obey(Command::BackToStep, 0)), 0);
}
