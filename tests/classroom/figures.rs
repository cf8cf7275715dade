//! The trainer's page, both CSV files, the debrief and the statements give the same figures.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::clients::Pipe;
use super::lms::verb;
use super::{Class, join, text};
use crate::support::{Desk, assert_says, node, skip};

/// Of its seven steps, one is optional, one never applies, and two are alternatives.
const JOB: &str = r#"format = 1
title = "Lamps"
imports = ["workshop"]

[capacities.lamp]
fields.lit = false

[verbs.light]
phrase = "{actor} lights {lamp}"
roles.lamp = "lamp"
conditions = [{ when = "!lamp.lit", code = "lit_already", message = "{lamp} is lit already" }]
duration = "0.5 s"
effects = ["lamp.lit"]

[objects]
ana = { is = "fitter" }
ben = { is = "fitter", at = [1.2, 0, 0] }
red = { at = [0.3, 0.9, 0.4], with.lamp = {} }
amber = { at = [0.4, 0.9, 0.4], with.lamp = {} }
green = { at = [0.8, 0.9, 0.4], with.lamp = {} }
blue = { at = [0.9, 0.9, 0.4], with.lamp = {} }
alarm = { at = [0.6, 0.9, 0.4], with.lamp = {} }

[procedure]
roles = { fitter = "ana", helper = "ben" }
sequence = ["begin", "extra", "reset", "sum", "signal", "product"]
rules.alarm = { never = "alarm.lit", say = "The alarm was set off.", severity = "critical" }

[procedure.steps]
begin = { say = "Light the red lamp.", goal = "red.lit", role = "fitter" }
extra = { say = "Light the amber lamp.", goal = "amber.lit", role = "fitter", optional = true }
reset = { say = "Reset the alarm.", goal = "!alarm.lit", when = "alarm.lit" }
sum = { ask = "What is 2 + 2?", answer = "4", role = "fitter", tries = 3 }
signal = { say = "Give a signal", one_of = ["go", "halt"], role = "helper", time_limit = "1 min" }
go = { say = "Light the green lamp.", goal = "green.lit" }
halt = { say = "Light the blue lamp.", goal = "blue.lit" }
product = { ask = "What is 2 * 3?", answer = "6", role = "helper" }
"#;

type Row = BTreeMap<String, String>;

fn desk(roster: &str) -> Desk {
    Desk::with(&[("s.toml", JOB), ("r.csv", &format!("name,role,team,mode\n{roster}\n"))])
}

fn serve(desk: &Desk) -> Class<'_> {
    Class::serve(desk, &["s.toml", "--roster", "r.csv"])
}

/// Each line is given by whoever plays its actor, and a `wait` by both. Gives their `end`s.
fn work_together(class: &Class<'_>, names: [&str; 2], script: &str) -> [Value; 2] {
    let mut pair = names.map(|name| Pipe::open(&class.link(name), &[]));
    for line in script.split("; ") {
        if line.starts_with("wait") {
            pair.iter_mut().for_each(|member| member.write(line));
            pair.iter().for_each(|member| _ = member.until("done"));
        } else {
            pair[usize::from(line.contains("ben"))].perform(&[line]);
        }
    }
    pair.map(Pipe::leave)
}

/// No cell here holds a comma.
fn table(class: &Class<'_>, file: &str) -> Vec<Row> {
    let all = class.read(file);
    let cells =
        |line: &str| line.split(',').map(|cell| cell.trim_matches(['"', '\u{feff}']).to_owned()).collect();
    let mut lines = all.lines().map(cells);
    let headings: Vec<String> = lines.next().unwrap();
    lines.map(|cells| headings.iter().cloned().zip(cells).collect()).collect()
}

fn sum(rows: &[Row], column: &str) -> u64 {
    rows.iter().map(|row| row[column].parse::<u64>().unwrap()).sum()
}

fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    page.split_once(start).unwrap_or_else(|| panic!("no {start} in {page}")).1.split_once(end).unwrap().0
}

/// Gives the trainee's outcome, score, steps done, steps, mistakes and hints, which must be the same everywhere.
#[track_caller]
fn agreed(class: &Class<'_>, name: &str) -> Value {
    let keys = ["outcome", "score", "steps_done", "steps", "mistakes", "hints"];
    let figures = |from: &Value| -> Value { keys.iter().map(|key| from[key].clone()).collect() };
    let card = class.row(name);
    let (attempt, seconds, score) =
        (text(&card["attempt"]), card["seconds"].as_f64().unwrap(), card["score"].as_f64().unwrap());

    let listed = class.get("results")[0]["results"].take();
    let listed = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name && row["attempt"] == attempt)
        .unwrap();
    assert_eq!((figures(listed), &listed["seconds"]), (figures(&card), &card["seconds"]), "the results");

    let rows = |file: &str| -> Vec<Row> {
        table(class, file)
            .into_iter()
            .filter(|row| row["name"] == name && row["attempt"] == attempt)
            .collect()
    };
    let [row] = &rows("results.csv")[..] else { panic!("{name} has not exactly one row") };
    let cells: Value =
        keys.iter().map(|key| row[*key].parse().unwrap_or_else(|_| json!(row[*key]))).collect();
    assert_eq!((cells, &row["seconds"]), (figures(&card), &format!("{seconds:.2}")), "results.csv");

    let steps = rows("steps.csv");
    let done: Vec<_> = steps.iter().filter(|step| step["state"] == "done").collect();
    assert_eq!(
        json!([done.len(), sum(&steps, "mistakes"), sum(&steps, "hints")]),
        json!([card["steps_done"], card["mistakes"], card["hints"]]),
        "steps.csv"
    );

    let debrief = class.read(&format!("attempts/{attempt}/debrief"));
    let is_alone = card["partners"] == json!([]);
    let mut verdicts =
        debrief.split("class=\"verdict ").skip(1).map(|rest| rest.split_once("</section>").unwrap().0);
    let verdict = verdicts.find(|verdict| is_alone || verdict.contains(&format!(">{name} ("))).unwrap();
    let shown = |class: &str| between(verdict, &format!("class=\"{class}\">"), "<");
    let tenths = (seconds * 10.0 + 1e-6) as u64;
    assert_eq!(
        [between(verdict, "", "\""), shown("score"), shown("steps-done"), shown("mistakes"), shown("hints")],
        [
            text(&card["outcome"]),
            format!("{}%", (score * 1e3).round() / 10.0),
            format!("{}/{}", card["steps_done"], card["steps"]),
            card["mistakes"].to_string(),
            card["hints"].to_string()
        ],
        "the debrief"
    );
    assert_eq!(
        between(&debrief, "id=\"report-duration\">", "<"),
        format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
    );

    let file = format!("storm-class/attempts/{attempt}.rec");
    let all = class.desk.storm(&["report", &file, "--xapi", "--json"]).exits(0).end()["statements"].take();
    let with_verb = |wanted: &str| -> Vec<&Value> {
        all.as_array()
            .unwrap()
            .iter()
            .filter(|told| told["actor"]["name"] == name && verb(told) == wanted)
            .collect()
    };
    let performed = done.iter().filter(|step| ["", &row["role"]].contains(&step["step_role"].as_str()));
    assert_eq!(
        json!(["performed", "erred", "consulted"].map(|wanted| with_verb(wanted).len())),
        json!([performed.count(), card["mistakes"], card["hints"]]),
        "the statements"
    );
    let verdicts: Vec<Value> = [with_verb("passed"), with_verb("failed")]
        .concat()
        .iter()
        .map(|told| json!([verb(told), told["result"]["score"]["scaled"], told["result"]["duration"]]))
        .collect();
    let duration = format!("PT{seconds:.2}S");
    match (text(&card["mode"]).as_str(), text(&card["outcome"]).as_str()) {
        ("assess", "passed") => assert_eq!(verdicts, [json!(["passed", score, duration])]),
        ("assess", "failed" | "not_passed") => assert_eq!(verdicts, [json!(["failed", score, duration])]),
        _ => assert_eq!(verdicts, [] as [Value; 0]),
    }
    with_verb("completed").iter().for_each(|told| assert_eq!(told["result"]["duration"], duration));
    figures(&card)
}

fn step(class: &Class<'_>, id: &str) -> Value {
    class.get("results")[0]["steps"].as_array().unwrap().iter().find(|step| step["id"] == id).unwrap().clone()
}

#[test]
fn skipped_and_optional_steps_hints_and_undone_mistakes_are_counted_alike_everywhere() {
    let desk = desk("Plain,fitter,,assess\nKeen,fitter,,practise\nSlow,fitter,,practise");
    let mut class = serve(&desk);
    let finish = "wait until procedure == \"complete\"\nwait 30 s";
    let scripts = [
        ("Plain", format!("ana light red\nana answer 5\nana answer 4\n{finish}")),
        (
            "Keen",
            format!(
                "hint ana exact\nana light red\nana light amber\nwait 1 s\nana answer 5\nrewind 0.5 s\nana answer 4\n{finish}"
            ),
        ),
        ("Slow", "ana light red\nhint\nwait 7 s".to_owned()),
    ];
    let ends = scripts.map(|(name, script)| join(&class.link(name), &[], &script).exits(0).end());
    for _ in ["as it ran", "from the disk"] {
        assert_eq!(agreed(&class, "Plain"), json!(["passed", 0.95, 4, 4, 1, 0]));
        assert_eq!(agreed(&class, "Keen"), json!(["passed", 0.95, 5, 5, 1, 3]));
        assert_eq!(agreed(&class, "Slow"), json!(["incomplete", 0.24, 1, 4, 0, 1]));
        assert_eq!(sum(&table(&class, "results.csv"), "mistakes_undone"), 1);
        assert!(
            class.row("Plain")["seconds"].as_f64().unwrap() < 30.0,
            "the wait after the end is not counted"
        );
        class.kill();
        class = serve(&desk);
    }
    assert_eq!(ends.map(|end| end["score"].clone()), [0.95, 0.95, 0.24]);
    let sum = step(&class, "sum");
    assert_eq!(json!([sum["done"], sum["mistakes"], sum["erred"]]), json!([2, 2, 2]));
}

#[test]
fn each_member_of_a_team_has_their_own_mistakes_and_score() {
    let desk = desk("A,fitter,one,practise\nB,helper,one,practise");
    let mut class = serve(&desk);
    let script = "ana light red; ana answer 5; ana answer 3; ana answer 4; wait 61 s; hint ben; ben light green; ben answer 6";
    let ends = work_together(&class, ["A", "B"], script);
    assert_eq!(ends.map(|end| json!([end["score"], end["mistakes"]])), [json!([0.85, 3]), json!([0.94, 1])]);
    for _ in ["as it ran", "from the disk"] {
        // Both have the step that was late.
        assert_eq!(agreed(&class, "A"), json!(["passed", 0.85, 4, 4, 3, 0]));
        assert_eq!(agreed(&class, "B"), json!(["passed", 0.94, 4, 4, 1, 1]));
        class.kill();
        class = serve(&desk);
    }
    assert_eq!(join(&class.link("B"), &[], "expect score > 0.9").exits(0).end()["score"], 0.94);
    assert_eq!(sum(&table(&class, "results.csv"), "mistakes_shared"), 2);
    let totals = ["sum", "go"]
        .map(|id| step(&class, id))
        .map(|step| json!([step["mistakes"], step["erred"], step["hints"]]));
    assert_eq!(totals, [json!([2, 1, 0]), json!([1, 2, 1])]);
    let debrief = class.read(&format!("attempts/{}/debrief", text(&class.row("A")["attempt"])));
    let mistakes = between(&debrief, "id=\"report-mistakes\"", "</section>");
    assert_eq!(
        ["A (fitter)", "B (helper)", "The whole team"].map(|name| mistakes.matches(name).count()),
        [2, 0, 1]
    );
}

#[test]
fn one_member_s_failure_interrupts_the_partner_and_a_finished_assessment_stays_as_it_is() {
    let desk = desk("A,fitter,one,assess\nB,helper,one,assess\nC,fitter,two,assess\nD,helper,two,assess");
    let class = serve(&desk);
    let afterwards = "ben light green; ben answer 1; ben answer 6; wait 5 s";
    let alarmed = work_together(
        &class,
        ["A", "B"],
        &format!("ana light red; ana answer 4; ben light alarm; {afterwards}"),
    );
    let stumped =
        work_together(&class, ["C", "D"], "ana light red; ana answer 1; ana answer 2; ana answer 3");
    for (name, end) in ["A", "B", "C", "D"].into_iter().zip(alarmed.iter().chain(&stumped)) {
        let card = class.row(name);
        assert_eq!(
            [&end["outcome"], &end["score"], &end["mistakes"]],
            [&card["outcome"], &card["score"], &card["mistakes"]]
        );
    }
    assert_eq!(agreed(&class, "A"), json!(["interrupted", 0.5, 2, 4, 0, 0]));
    assert_eq!(agreed(&class, "B"), json!(["failed", 0.0, 2, 4, 1, 0]));
    assert_eq!(agreed(&class, "C"), json!(["failed", 0.0, 1, 4, 3, 0]));
    assert_eq!(agreed(&class, "D"), json!(["interrupted", 0.25, 1, 4, 0, 0]));
    let totals = class.get("results")[0].take();
    assert_eq!(json!([totals["attempts"], totals["finished"], totals["passed"]]), json!([4, 2, 0]));
}

#[test]
fn demonstrations_and_empty_attempts_are_not_results() {
    let desk = desk("Watcher,fitter,,demonstrate\nIdler,helper,,assess\nWorker,fitter,,assess");
    let class = serve(&desk);
    let finish = "wait until procedure == \"complete\"";
    join(&class.link("Watcher"), &[], finish).exits(0);
    // A virtual teammate does the first steps meanwhile.
    join(&class.link("Idler"), &[], "wait 20 s").exits(0);
    assert_eq!(class.get("results"), json!([]));
    join(&class.link("Worker"), &[], &format!("ana light red\nana answer 4\n{finish}")).exits(0);

    assert_eq!(agreed(&class, "Worker"), json!(["passed", 1.0, 4, 4, 0, 0]));
    assert_eq!(class.get("results")[0]["attempts"], 1);
    for file in ["results.csv", "steps.csv"] {
        assert!(table(&class, file).iter().all(|row| row["name"] == "Worker"), "{file}");
    }
    let watcher = class.row("Watcher");
    assert_eq!(json!([watcher["outcome"], watcher["score"]]), json!(["demonstrated", null]));
    let debrief = class.read(&format!("attempts/{}/debrief", text(&watcher["attempt"])));
    assert!(debrief.contains("Demonstration: not graded") && !debrief.contains("100%</"), "{debrief}");
    for name in ["Watcher", "Idler"] {
        let file = format!("storm-class/attempts/{}.rec", text(&class.row(name)["attempt"]));
        let all = desk.storm(&["report", &file, "--xapi", "--json"]).exits(0).end()["statements"].take();
        assert!(
            all.as_array().unwrap().iter().all(|told| told["result"].get("success").is_none()
                && verb(told) != "performed"
                && verb(told) != "completed"),
            "{all}"
        );
    }
}

#[test]
fn the_results_sort_by_how_many_people_erred_and_lead_to_the_debriefs() {
    if std::process::Command::new("chromium").arg("--version").output().is_err() {
        return skip("there is no chromium");
    }
    let desk = desk("A,fitter,,practise\nB,helper,,practise\nC,helper,,practise");
    let class = serve(&desk);
    join(&class.link("A"), &[], "ana light red\nana answer 1\nana answer 2\nana answer 3").exits(0);
    for name in ["B", "C"] {
        join(&class.link(name), &[], "wait 20 s\nben light green\nben answer 1").exits(0);
    }
    node("playwright-core", "classroom/results.cjs", &[&text(&class.listening["trainer_url"])]);
    assert_says(class.read("results"), &["\"erred\":2"]);
}
