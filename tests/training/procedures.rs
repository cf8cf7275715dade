//! What each kind of step means.

use super::{bench, charges, play_with, steps};
use crate::support::{Desk, assert_says, plug_scenario};

const LAMPS: &str = r#"
[procedure.steps]
red = { say = "Light the red lamp.", goal = "red.lit" }
green = { say = "Light the green lamp.", goal = "green.lit" }
blue = { say = "Light the blue lamp.", goal = "blue.lit" }
"#;

fn lamps(outline: &str) -> Desk {
    bench(&format!("roles.worker = 'ana'\n{outline}\n{LAMPS}"))
}

#[test]
fn a_step_completes_in_the_tick_in_which_its_goal_becomes_true() {
    let run = lamps("sequence = ['red', 'green', 'blue']").play("s.toml", "ana light red").exits(0);
    let done = run.events("step").into_iter().find(|event| event["state"] == "done").unwrap();
    assert_eq!(done["tick"], run.events("ended").last().unwrap()["tick"]);
    assert_eq!(run.end()["procedure"], "incomplete");
}

#[test]
fn several_steps_are_open_at_once_and_any_order_scores_the_same() {
    let desk = lamps("any_order = ['red', 'green', 'blue']");
    let list = desk.play("s.toml", "checklist").exits(0).results().remove(0);
    assert!(list["steps"].as_array().unwrap().iter().all(|step| step["state"] == "open"), "{list}");
    for order in [["red", "green", "blue"], ["blue", "red", "green"]] {
        let run = desk.play("s.toml", &order.map(|lamp| format!("ana light {lamp}\n")).concat()).exits(0);
        assert_eq!(steps(&run, "done"), order);
        assert_eq!(run.end()["score"], 1.0);
    }
}

#[test]
fn a_flexible_sequence_presents_one_order_and_accepts_any() {
    let desk = lamps("sequence = ['red', 'green', 'blue']\nflexible = true");
    let states = |script: &str| {
        let list = desk.play("s.toml", &format!("{script}checklist")).exits(0).results().pop().unwrap();
        list["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["state"].to_string().replace('"', ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(states(""), ["open", "waiting", "waiting"]);
    assert_eq!(states("ana light blue\n"), ["open", "waiting", "done"]);
    assert_eq!(states("ana light blue\nana douse blue\nana light red\n"), ["done", "open", "waiting"]);
    for (mode, told) in [("guide", "blue green red"), ("assess", "red")] {
        let run = play_with(
            &desk,
            "s.toml",
            &["--mode", mode, "--as", "ana"],
            "ana light blue\nana light green\nana light red",
        );
        assert_eq!(
            (steps(&run, "done").join(" "), run.end()["score"].as_f64()),
            (told.to_owned(), Some(1.0))
        );
    }
    assert_eq!(charges(&desk.play("s.toml", "ana light blue\nana douse blue")), ["order"]);
}

#[test]
fn a_step_that_is_no_plain_goal_keeps_its_place_in_a_flexible_sequence() {
    let desk = lamps("sequence = ['red', 'green', 'pump', 'blue']\nflexible = true");
    desk.replace("s.toml", "[procedure.steps]", "[procedure.steps]\npump.do = 'stroke bellows'");
    for early in ["ana light blue", "ana stroke bellows"] {
        assert_eq!(charges(&desk.play("s.toml", early)), ["order"], "{early}");
    }
    let run = desk.play("s.toml", "ana light green\nana light red\nana stroke bellows\nana light blue");
    assert_eq!(run.end()["score"], 1.0);
    assert_says(
        lamps("any_order = ['red', 'green', 'blue']\nflexible = true").storm(&["check", "s.toml"]).stderr,
        &["only a `sequence`"],
    );
}

#[test]
fn a_sub_procedure_of_rules_alone_binds_the_group_that_runs_it() {
    let desk = lamps("sequence = ['first', 'blue']");
    let steps = "[procedures.dark]\nparameters = ['bulb']\nrules.lit = { never = 'bulb.lit', severity = 'critical' }\n\
                 [procedure.steps]\nfirst.sequence = ['careful', 'red', 'green']\ncareful = { run = 'dark', with.bulb = 'blue' }";
    desk.replace("s.toml", "[procedure.steps]", steps);
    assert_eq!(charges(&desk.play("s.toml", "ana light red\nana light blue")), ["critical"]);
    assert_eq!(desk.play("s.toml", "ana light red\nana light green\nana light blue").end()["score"], 1.0);
}

#[test]
fn a_choice_takes_one_branch_and_an_optional_step_may_be_left_out() {
    let desk = lamps("sequence = ['either', 'blue']");
    desk.replace("s.toml", "[procedure.steps]", "[procedure.steps]\neither.one_of = ['red', 'green']");
    let run = desk.play("s.toml", "ana light green\nana light blue").exits(0);
    assert_eq!((steps(&run, "skipped"), run.end()["score"].as_f64()), (vec!["red".to_owned()], Some(1.0)));

    let desk = lamps("sequence = ['red', 'green', 'blue']");
    desk.replace("s.toml", r#"goal = "green.lit""#, r#"goal = "green.lit", optional = true"#);
    for script in ["ana light red\nana light blue", "ana light red\nana light green\nana light blue"] {
        let end = desk.play("s.toml", script).exits(0).end();
        assert!(end["procedure"] == "complete" && end["score"] == 1.0, "{end}");
    }
}

#[test]
fn a_step_may_need_ten_strokes() {
    let desk =
        bench("sequence = ['pump']\nsteps.pump = { say = 'Pump.', do = 'stroke bellows', times = 10 }");
    let after = |count| desk.play("s.toml", &"ana stroke bellows\n".repeat(count)).exits(0).end();
    assert_eq!([&after(9)["procedure"], &after(10)["procedure"]], ["incomplete", "complete"]);
}

#[test]
fn repeats_and_reused_procedures_take_parameters() {
    let desk = bench(
        r#"roles.worker = "ana"
sequence = ["each", "fill"]
steps.each = { run = "blink", with.lamp = "own", repeat = { for = "own", in = ["red", "blue"] } }
steps.fill = { say = "Pump.", do = "stroke bellows", repeat.until = "bellows.strokes >= 3" }

[procedures.blink]
parameters = ["lamp"]
sequence = ["on", "off"]
steps.on = { say = "Light {lamp}.", goal = "lamp.lit" }
steps.off = { say = "Douse {lamp}.", goal = "!lamp.lit" }"#,
    );
    let script = desk.storm(&["verify", "s.toml", "--json"]).exits(0).end()["script"].clone();
    let blinks = ["ana light red", "ana douse red", "ana light blue", "ana douse blue"];
    assert_eq!(script, serde_json::json!([&blinks[..], &["ana stroke bellows"; 3]].concat()));
}

#[test]
fn an_object_that_two_steps_allow_locks_again_after_both() {
    let desk = lamps("sequence = ['both', 'blue', 'pump']");
    desk.replace("s.toml", r#"goal = "red.lit""#, r#"goal = "red.lit", allows = ["bellows"]"#);
    desk.replace("s.toml", r#"goal = "green.lit""#, r#"goal = "green.lit", allows = ["bellows"]"#);
    let more = "both.any_order = ['red', 'green']\npump = { say = 'Pump.', goal = 'bellows.strokes > 5' }";
    desk.replace("s.toml", "[procedure.steps]", &format!("[procedure.steps]\n{more}"));
    let script = "ana stroke bellows\nana light red\nana stroke bellows\nana light green\n\
        refuse ana stroke bellows because wrong_order\nana light blue\nana stroke bellows";
    play_with(&desk, "s.toml", &["--mode", "guide"], script).exits(0);
}

#[test]
fn rewinding_undoes_the_world_and_the_step() {
    let script = "ana light red\nana light green\nexpect step == 'blue'\n\
        rewind step\nexpect step == 'green' && !green.lit && red.lit\n\
        rewind 1 min\nexpect step == 'red' && !red.lit";
    lamps("sequence = ['red', 'green', 'blue']").play("s.toml", script).exits(0);
}

#[test]
fn what_must_be_kept_is_undone_and_has_to_be_put_right() {
    let desk = lamps("sequence = ['red', 'green', 'blue']");
    desk.replace("s.toml", r#"goal = "red.lit""#, r#"goal = "red.lit", keep = true"#);
    let run = desk.play("s.toml", "ana light red\nana douse red\nhint ana exact\nana light red").exits(0);
    assert_eq!([steps(&run, "undone"), steps(&run, "restored")], [["red"], ["red"]]);
    assert_eq!(run.results()[0]["do"], "ana light red");
}

#[test]
fn a_late_step_is_charged_and_a_late_job_fails() {
    let desk = lamps("sequence = ['red', 'green', 'blue']\ntime_limit = '20 s'");
    desk.replace("s.toml", r#"goal = "red.lit""#, r#"goal = "red.lit", time_limit = "2 s""#);
    let run = desk.play("s.toml", "wait 3 s\nana light red\nexpect procedure == 'incomplete'\nwait 20 s");
    assert_eq!((charges(&run)[0].as_str(), run.end()["procedure"].as_str()), ("time", Some("failed")));
}

#[test]
fn steps_inspect_measure_and_ask() {
    let desk = bench(
        r#"roles.worker = "ana"
sequence = ["look", "measure", "size"]
steps.look = { say = "Check the shaft for scoring.", do = "inspect shaft" }
steps.measure = { say = "Measure it.", do = "measure shaft", bind.size = "shaft.measured" }
steps.size = { ask = "How thick is it?", answer = "size", within = "0.1 mm" }"#,
    );
    let things = "caliper = { is = 'caliper', at = [0, 0.9, 0.4] }\n\
        shaft = { at = [0.2, 0.9, 0.5], with.inspectable.finding = 'scored', with.measurable.dimension = '24.93 mm' }";
    desk.replace("s.toml", "[objects]", &format!("[objects]\n{things}"));
    let script =
        "ana inspect shaft\nana grasp caliper\nana measure shaft\nana answer 25.2 mm\nana answer 2.495 cm";
    let run = play_with(&desk, "s.toml", &["--as", "worker"], script).exits(0);
    assert_says(&run.stdout, &["shaft: scored", "shaft measures 24.95 mm"]);
    assert_eq!(
        (charges(&run), run.end()["procedure"].as_str()),
        (vec!["value".to_owned()], Some("complete"))
    );
    desk.storm(&["verify", "s.toml"]).exits(0);
}

#[test]
fn a_deleted_step_is_named_by_file_and_line() {
    let desk = lamps("sequence = ['red', 'green', 'blue']");
    desk.replace("s.toml", "green = { say", "# green = { say");
    let text = std::fs::read_to_string(desk.path("s.toml")).unwrap();
    let line = text.lines().position(|line| line.starts_with("sequence")).unwrap() + 1;
    let run = desk.storm(&["check", "s.toml"]);
    assert_ne!(run.status, 0);
    assert_says(run.stderr, &[&format!("s.toml:{line}"), "`green`"]);
}

#[test]
fn a_run_saved_with_a_plug_half_turned_resumes_identically() {
    let procedure = "[procedure]\nsequence = ['in', 'tight']\n\
        steps.in = { say = 'Start it.', goal = 'engaged(plug)' }\n\
        steps.tight = { say = 'Tighten it.', goal = 'plug.torque > 30 Nm' }";
    let desk = Desk::with(&[("s.toml", &(plug_scenario() + procedure))]);
    let start = "ana grasp plug\nana insert plug block\nana grasp wrench\nhint ana\nbegin ana screw plug torque=35 Nm\n\
        wait until plug.turns > 1\nexpect step == 'tight'\nsave half.save\n";
    let whole = desk.play("s.toml", &format!("{start}wait 20 s")).exits(0).end();
    let resumed = desk.play("s.toml", "load half.save\nwait 20 s").exits(0).end();
    assert_eq!(whole["procedure"], "complete");
    assert_eq!([&whole["hash"], &whole["score"]], [&resumed["hash"], &resumed["score"]]);
}
