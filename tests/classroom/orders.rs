//! No order destroys anything in silence.

use serde_json::{Value, json};

use super::clients::Pipe;
use super::{Class, eventually, job, join, text};
use crate::support::{Desk, assert_says};

const TEAM: &str = "id,name,role,team\na,A,fitter,red\nb,B,helper,red\n";

fn result(row: &Value) -> [Value; 6] {
    ["attempt", "outcome", "score", "seconds", "steps_done", "mistakes"].map(|key| row[key].clone())
}

#[test]
fn a_finished_assessment_is_altered_by_no_order_line_or_restart() {
    let critical = "ana grasp wrench\nana grasp spanner\nana steady unit.head\nana unscrew bowl".to_owned();
    for (script, outcome) in [(job("filter").join("\n"), "passed"), (critical, "failed")] {
        let desk = Desk::new();
        let arguments = ["workshop/filter", "--mode", "assess"];
        let mut class = Class::serve(&desk, &arguments);
        let end = join(&class.join_url(), &["--name", "A"], &script).end();
        let row = class.row("A");
        assert_eq!(row["outcome"], outcome);
        let results = class.read("results.csv");

        for order in [
            json!({ "order": "rewind", "trainee": row["id"] }),
            json!({ "order": "rewind", "trainee": row["id"], "seconds": 1000 }),
            json!({ "order": "inject", "trainee": row["id"], "fault": "bad_seal" }),
        ] {
            assert_says(class.refusal(order), &["this assessment is finished"]);
        }
        class.order(json!({ "order": "message", "text": "An afterthought" }));
        let mut trainee = Pipe::open(&class.link("A"), &[]);
        assert_eq!(trainee.say("rewind 1 h")["ok"], false);
        for line in ["ana open unit.bleed", "ana switch_off pump", "ana grasp padlock", "wait 5 min"] {
            trainee.say(line);
        }
        let later = trainee.leave();
        assert_eq!((&later["score"], &later["mistakes"]), (&end["score"], &end["mistakes"]));

        class.kill();
        class = Class::serve(&desk, &arguments);
        join(&class.link("A"), &[], "wait 1 s").exits(0);
        assert_eq!(result(&class.row("A")), result(&row));
        assert_eq!(class.read("results.csv"), results);
        let debrief = class.read(&format!("attempts/{}/debrief", text(&row["attempt"])));
        assert!(!debrief.contains("An afterthought"));
    }
}

#[test]
fn an_injected_fault_outlasts_every_rewind_unless_the_trainer_undoes_it() {
    let desk = Desk::new();
    let mut class = Class::serve(&desk, &["workshop/filter"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", "A"]);
    let id = class.row("A")["id"].take();
    trainee.perform(&["wait 20 s"]);
    class.order(json!({ "order": "inject", "trainee": id, "fault": "bad_seal" }));
    let fault = json!([{ "name": "bad_seal", "label": "Spare O-ring A is cut", "injected": true }]);
    // An author's replay may read what the trainee cannot.
    let is_cut = |class: &Class| {
        let hash = class.replay(&class.row("A"));
        let script = format!("wait {} tick", hash["tick"]);
        hash["hash"] != super::offline("workshop/filter", &[], &script)["hash"]
    };

    class.order(json!({ "order": "rewind", "trainee": id, "seconds": 10 }));
    assert!(is_cut(&class));
    trainee.perform(&["rewind 5 s"]);
    assert!(is_cut(&class));
    assert_eq!(class.row("A")["faults"], fault);
    trainee.leave();

    class.kill();
    class = Class::serve(&desk, &["workshop/filter"]);
    assert_eq!(class.row("A")["faults"], fault);
    class.order(json!({ "order": "rewind", "trainee": id, "seconds": 1 }));
    assert!(is_cut(&class));
    class.order(json!({ "order": "rewind", "trainee": id, "seconds": 1, "undo_faults": true }));
    assert!(!is_cut(&class));
    assert_eq!(class.row("A")["faults"], json!([]));
}

#[test]
fn a_partner_goes_on_with_a_virtual_teammate_when_the_other_is_assigned_or_removed() {
    for order in [
        json!({ "order": "assign", "trainees": ["b"], "scenario": "workshop/nailing", "mode": "practise" }),
        json!({ "order": "remove", "trainee": "b" }),
    ] {
        let desk = Desk::with(&[("r.csv", TEAM)]);
        let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
        let mut fitter = Pipe::open(&class.link("A"), &[]);
        fitter.perform(&["ana grasp wrench"]);
        let attempt = class.row("A")["attempt"].take();

        class.order(order);
        fitter.until("partner_left");
        fitter.perform(&[
            "expect holds(ana, wrench)",
            "ana grasp supply.a",
            "ana insert supply.a pump.outlet",
            "wait until steadies(_, pump.outlet)",
        ]);
        let row = class.row("A");
        assert_eq!((&row["attempt"], &row["partners"]), (&attempt, &json!([])));
        assert_eq!(fitter.leave()["hash"], class.replay(&row)["hash"]);
    }
}

#[test]
fn somebody_who_has_left_a_team_does_not_get_its_pass() {
    let desk = Desk::with(&[("r.csv", TEAM)]);
    let mut class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    join(&class.link("A"), &[], "").exits(0);
    // The room is asleep when the fitter leaves it.
    class.kill();
    class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    class.order(
        json!({ "order": "assign", "trainees": ["a"], "scenario": "workshop/filter", "mode": "guide" }),
    );

    let mut helper = Pipe::open(&class.link("B"), &[]);
    helper.until("partner_left");
    for _ in 0..200 {
        if class.row("B")["outcome"] != "incomplete" {
            break;
        }
        let hint = helper.say("hint exact");
        helper.say(hint["result"]["do"].as_str().unwrap_or("wait 2 s"));
    }
    assert!(class.row("B")["steps_done"] == class.row("B")["steps"], "{}", class.row("B"));
    assert_eq!(class.get("state?trainee=a")["detail"]["attempts"][0]["outcome"], "incomplete");
}

#[test]
fn resume_all_leaves_one_person_s_pause_in_place() {
    let desk = Desk::with(&[("r.csv", "id\na\nb\nc\n")]);
    let class = Class::serve(&desk, &["workshop/nailing", "--roster", "r.csv"]);
    let pause = |trainees: Value, paused: bool| {
        class.order(json!({ "order": "pause", "trainees": trainees, "paused": paused }));
        Value::from(["a", "b", "c"].map(|name| class.row(name)["paused_by"].take()))
    };
    assert_eq!(pause(json!(["a"]), true), json!(["trainer", null, null]));
    assert_eq!(pause(Value::Null, false), json!(["trainer", null, null]));
    assert_eq!(pause(Value::Null, true), json!(["trainer", "class", "class"]));
    assert_eq!(pause(json!(["b"]), false), json!(["trainer", null, "class"]));
    assert_eq!(pause(Value::Null, true), json!(["trainer", "class", "class"]));
    assert_eq!(pause(json!(["c"]), true), json!(["trainer", "class", "trainer"]));
    assert_eq!(pause(Value::Null, false), json!(["trainer", null, "trainer"]));
}

#[test]
fn a_trainee_whose_partner_is_paused_shows_as_paused() {
    let desk = Desk::with(&[("r.csv", TEAM)]);
    let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    class.order(json!({ "order": "pause", "trainees": ["b"], "paused": true }));
    let mut fitter = Pipe::open(&class.link("A"), &[]);
    fitter.until("paused");
    let row = class.row("A");
    assert_eq!(
        (&row["paused"], &row["paused_by"], &row["paused_partners"]),
        (&json!(true), &json!("partner"), &json!(["B"]))
    );
    class.order(json!({ "order": "pause", "trainees": ["a"], "paused": false }));
    fitter.perform(&["ana grasp wrench"]);
    assert_eq!(class.row("B")["paused"], false);
}

#[test]
fn assign_to_all_reaches_those_who_come_later_until_the_command_line_changes() {
    let desk = Desk::with(&[("r.csv", "name\nListed\n")]);
    let mut class = Class::serve(&desk, &["workshop/filter"]);
    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "assess" }));
    join(&class.join_url(), &["--name", "Late"], "").exits(0);
    class.kill();
    class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]);
    class.order(json!({ "order": "add", "name": "Added" }));
    for name in ["Late", "Listed", "Added"] {
        let row = class.row(name);
        assert_eq!((&row["scenario"], &row["mode"]), (&json!("workshop/wheel"), &json!("assess")), "{name}");
    }
    class.kill();
    class = Class::serve(&desk, &["workshop/nailing"]);
    assert_eq!(join(&class.join_url(), &[], "").events("joined")[0]["scenario"], "workshop/nailing");
}

#[test]
fn assign_to_all_keeps_the_teams_that_fit() {
    let desk = Desk::with(&[("r.csv", "name,role,team\nA,helper,red\nB,fitter,red\nC,helper,\n")]);
    let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    let assign = |scenario: &str| {
        class.order(json!({ "order": "assign", "scenario": scenario, "mode": "assess" }));
        join(&class.link("A"), &[], "").exits(0);
        class.row("A")["partners"].take()
    };
    assert_eq!(assign("workshop/hydraulics"), json!(["B"]));
    assert_eq!(["A", "B", "C"].map(|name| text(&class.row(name)["role"])), ["helper", "fitter", "helper"]);
    assert_eq!(assign("workshop/filter"), json!([]));
}

#[test]
fn standard_input_follows_the_trainer_into_the_next_attempt() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", "A"]);
    trainee.perform(&["ana switch_off pump"]);
    class.order(json!({ "order": "assign", "scenario": "workshop/nailing", "mode": "practise" }));
    assert_eq!(trainee.until("joined")["scenario"], "workshop/nailing");
    trainee.perform(&["ana grasp hammer"]);
    class.order(json!({ "order": "assign", "scenario": "workshop/nailing", "mode": "practise" }));
    let end = trainee.leave();
    assert_eq!((&end["ok"], &end["tick"]), (&json!(true), &json!(0)));
}

#[test]
fn a_line_that_has_waited_for_one_attempt_is_not_given_to_the_next() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", "A"]);
    class.order(json!({ "order": "pause", "paused": true }));
    trainee.until("paused");
    trainee.write("ana switch_off pump");
    // The line has to be older than one that could have crossed the order.
    std::thread::sleep(std::time::Duration::from_secs(4));
    class.order(json!({ "order": "assign", "scenario": "workshop/filter", "mode": "assess" }));
    class.order(json!({ "order": "pause", "paused": false }));
    assert_says(trainee.until("done"), &["earlier attempt"]);
    assert_eq!(trainee.leave()["tick"], 0);
}

#[test]
fn messages_wait_in_sight_of_the_trainer_and_none_is_dropped() {
    let desk = Desk::with(&[("r.csv", "id\na\n")]);
    let class = Class::serve(&desk, &["workshop/nailing", "--roster", "r.csv"]);
    class.order(json!({ "order": "message", "text": "Wrong" }));
    assert_eq!(class.get("state?trainee=a")["detail"]["unread"], json!(["Wrong"]));
    class.order(json!({ "order": "unsend", "trainee": "a" }));
    (1..=25).for_each(|number| class.order(json!({ "order": "message", "text": format!("Note {number}") })));
    assert_eq!(class.row("a")["unread"], 25);
    let messages = join(&class.link("a"), &[], "").exits(0).events("message");
    assert_eq!((messages.len(), &messages[0]["text"]), (25, &json!("Trainer: Note 1")));
    eventually(|| class.row("a")["unread"] == 0);
}
