//! What is refused, and that the class goes on.

use serde_json::json;
use tungstenite::Message;

use super::clients::{Pipe, Socket};
use super::{Class, http, join, text};
use crate::support::{Desk, assert_says};

#[test]
fn wrong_tokens_origins_and_messages_are_refused_while_a_trainee_goes_on() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let (link, trainer) = (class.join_url(), text(&class.listening["trainer_url"]));
    assert!(link.starts_with("http://127.0.0.1:"));
    let mut bystander = Pipe::open(&link, &["--name", "A"]);
    bystander.perform(&["ana grasp hammer"]);

    for wrong in [format!("{link}0"), trainer.replace("/trainer/", "/join/")] {
        assert_says(join(&wrong, &[], "").exits(2).stdout, &["this link is not one of this class"]);
    }
    for trainee in [link.clone(), class.link("A")].map(|own| own.replace("/join/", "/trainer/")) {
        for (path, body) in [("", None), ("/state", None), ("/results.csv", None), ("/orders", Some("{}"))] {
            assert_eq!(http(&format!("{trainee}{path}"), body, &[]).0, 403);
        }
    }
    assert_eq!(Socket::dial(&link, Some("https://elsewhere.example")).err(), Some(403));
    assert!(Socket::dial(&link, link.split("/join").next()).is_ok());
    let pause = json!({ "order": "pause", "paused": true }).to_string();
    assert_eq!(
        http(&class.address("orders"), Some(&pause), &[("Origin", "https://elsewhere.example")]).0,
        403
    );
    assert_eq!(http(&class.address("orders"), Some("{"), &[]).0, 400);

    let line = |number: u64, text: &str| {
        Message::text(json!({ "is": "line", "number": number, "text": text }).to_string())
    };
    for (message, code) in [
        (Message::text("{"), "malformed"),
        (Message::text(r#"{"is":"line","number":"one"}"#), "malformed"),
        (Message::binary(vec![0, 1]), "malformed"),
        (line(7, "wait 1 s"), "malformed"),
        (line(1, &"x".repeat(20_000)), "too_large"),
    ] {
        let (mut socket, _) = Socket::greet(&link, "B", false);
        socket.0.send(message).unwrap();
        assert_eq!(socket.until("refused")["code"], code);
    }
    let mut later = Socket::dial(&link, None).unwrap();
    later.send(json!({ "is": "hello", "protocol": 2 }));
    assert_says(later.until("refused"), &["update the server's Storm"]);

    bystander.perform(&["ana nail plank", "expect nailed(nail, plank)"]);
    assert_eq!(bystander.leave()["ok"], true);
}

#[test]
fn a_trainee_has_one_actor_and_none_of_an_author_s_lines() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/hydraulics"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--as", "fitter"]);
    let others =
        ["ben grasp spanner", "ana grasp wrench & ben grasp spanner", "begin ben grasp spanner", "ben stop"];
    let authors = [
        "save a.save",
        "load a.save",
        "draft a.toml",
        "make pump.on",
        "inject power_cut",
        "demo",
        "story a.plan",
        "trees ben",
    ];
    for line in others.into_iter().chain(authors) {
        let done = trainee.say(line);
        assert_eq!(done["ok"], false, "{done}");
    }
    assert_eq!(trainee.leave()["tick"], 0);
    assert!(!desk.path("a.save").exists() && !desk.path("a.toml").exists());
}

#[test]
fn nothing_that_a_trainee_is_sent_gives_a_hidden_fault_away() {
    let desk = Desk::with(&[("r.csv", "name,seed\nA,0\nB,1\nC,2\n")]);
    let class = Class::serve(&desk, &["workshop/diagnosis", "--roster", "r.csv", "--mode", "assess"]);
    let lines = [
        "show pump",
        "show rig.filter",
        "show pump.setting",
        "expect rig.filter.bore > 2 mm",
        "offers ana",
        "checklist",
        "hint",
    ];
    let sent = ["A", "B", "C"].map(|name| {
        let (mut script, welcome) = Socket::greet(&class.link(name), name, false);
        assert!(welcome.get("seed").is_none());
        (1..).zip(lines).for_each(|(number, line)| script.say(number, line));
        let all = std::iter::from_fn(|| script.receive())
            .take_while(|own| own["is"] != "done" || own["number"] != lines.len());
        let mut all: Vec<_> = all.filter(|own| own["is"] == "event").collect();
        let (mut window, _) = Socket::greet(&class.link(name), name, true);
        all.extend([window.until("stage"), window.until("frame")["bodies"].take()]);
        all
    });
    assert!(sent[0] == sent[1] && sent[1] == sent[2] && sent[0].len() > lines.len());
    let all = serde_json::to_string(&sent[0]).unwrap();
    for secret in ["Worn pump", "inlet - outlet", "115 bar"] {
        assert!(!all.contains(secret), "{secret}");
    }
}

#[test]
fn a_link_that_is_replaced_or_opened_elsewhere_ends_its_connection() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let (mut first, welcome) = Socket::greet(&class.join_url(), "A", false);
    let link = class.link("A");
    let (mut second, _) = Socket::greet(&link, "A", false);
    assert_eq!(first.until("refused")["code"], "replaced");
    class.order(json!({ "order": "new_link", "trainee": welcome["trainee"] }));
    assert_eq!(second.until("refused")["code"], "token");
    assert_eq!(Socket::dial(&link, None).err(), Some(403));
    assert_eq!(Socket::greet(&class.link("A"), "A", false).1["attempt"], welcome["attempt"]);
}

#[test]
fn hidden_faults_are_spread_evenly_and_differ_from_class_to_class_unless_a_seed_is_given() {
    let draw = |flags: &[&str], count: usize| {
        let desk = Desk::new();
        let class = Class::serve(&desk, &[&["workshop/diagnosis"], flags].concat());
        let attempt = |number: usize| {
            let name = format!("Trainee {number}");
            let sent = join(&class.join_url(), &["--name", &name], "wait 1 s\nchecklist").exits(0).stdout;
            let row = class.row(&name);
            let (seed, fault) = (row["seed"].as_u64().unwrap(), text(&row["faults"][0]["name"]));
            assert!(seed == 7 || !sent.contains(&seed.to_string()), "{sent}");
            // An attempt with a seed of the trainer's leaves no gap in the others' turn.
            if number == 0 {
                let scenario = "workshop/diagnosis";
                class.order(json!({
                    "order": "assign", "trainees": [row["id"]], "scenario": scenario, "mode": "guide", "seed": 7,
                }));
                join(&class.link(&name), &[], "").exits(0);
            }
            (seed, fault)
        };
        (0..count).map(attempt).collect::<Vec<_>>()
    };
    let drawn = draw(&[], 6);
    for round in drawn.chunks(3) {
        let mut faults: Vec<_> = round.iter().map(|(_, fault)| fault).collect();
        faults.sort();
        assert_eq!(faults, ["filter", "pump", "relief"]);
    }
    assert_ne!(draw(&[], 1)[0].0, drawn[0].0);
    let given = draw(&["--seed", "7"], 2);
    assert!(given[0].0 == 7 && given[0] == given[1]);
}
