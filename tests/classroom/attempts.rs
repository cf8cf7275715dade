//! Trainees at work, alone and together.

use std::collections::BTreeSet;
use std::thread;

use serde_json::json;

use super::clients::{Pipe, Socket};
use super::{Class, job, join, offline, text};
use crate::support::{Desk, assert_says};

#[test]
fn thirty_finish_at_once_with_their_offline_hashes_beside_one_who_floods_and_one_who_does_not_read() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    let link = class.join_url();
    let (_deaf, _) = Socket::greet(&link, "deaf", true);
    let (mut flood, _) = Socket::greet(&link, "flood", false);
    (1..=1000).for_each(|number| flood.say(number, "offers ana"));
    flood.until("throttled");

    let scripts: Vec<String> =
        (1..=30).map(|own| format!("wait {own}00 ms\n{}", job("filter").join("\n"))).collect();
    let ends: Vec<_> = thread::scope(|scope| {
        let all: Vec<_> =
            scripts.iter().map(|script| scope.spawn(|| join(&link, &[], script).exits(0).end())).collect();
        all.into_iter().map(|own| own.join().unwrap()).collect()
    });
    for (script, end) in scripts.iter().zip(&ends) {
        let alone = offline("workshop/filter", &[], script);
        assert_eq!(
            (&end["hash"], &end["tick"], &end["procedure"]),
            (&alone["hash"], &alone["tick"], &json!("complete"))
        );
    }
    assert_eq!(ends.iter().map(|end| text(&end["hash"])).collect::<BTreeSet<_>>().len(), 30);
    assert_eq!(class.get("results")[0]["passed"], 30);
}

#[test]
fn a_virtual_teammate_does_the_same_as_offline() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/hydraulics"]);
    let script = "ana grasp wrench\nana grasp supply.a\nana insert supply.a pump.outlet\n\
        wait until steadies(_, pump.outlet)\nana screw supply.a torque=40 Nm\nhint\nwait 5 s\nrewind 2 s\nwait 3 s";
    let run = join(&class.join_url(), &["--as", "fitter"], script).exits(0);
    assert_says(&run.stdout, &["ben"]);
    let (end, alone) = (run.end(), offline("workshop/hydraulics", &["--as", "fitter"], script));
    assert_eq!((&end["hash"], &end["score"]), (&alone["hash"], &alone["score"]));
}

#[test]
fn two_people_finish_the_two_role_procedure_each_in_their_language() {
    let desk = Desk::with(&[("r.csv", "name,role,team,language\nA,fitter,one,en\nB,helper,one,fr\n")]);
    let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    let mut pair = ["A", "B"].map(|name| Pipe::open(&class.link(name), &[]));
    assert_says(pair[1].say("ana grasp wrench"), &["\"ok\":false"]);
    assert_says(pair[1].say("rewind 1 s"), &["vous partagez ce monde"]);
    let verdict = desk.storm(&["verify", "workshop/hydraulics", "--json"]).exits(0).end();
    for line in verdict["script"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .filter(|line| !line.starts_with('#') && !line.is_empty())
    {
        pair[usize::from(line.split(' ').any(|word| word == "ben"))].perform(&[&line]);
    }
    let [one, other] = pair.map(Pipe::leave);
    assert_eq!(
        (&one["procedure"], &one["score"], &one["hash"]),
        (&json!("complete"), &json!(1.0), &other["hash"])
    );
    assert_eq!((&class.row("B")["outcome"], &class.row("B")["partners"]), (&json!("passed"), &json!(["A"])));
    assert_eq!(class.replay(&class.row("A"))["hash"], one["hash"]);
}

#[test]
fn a_window_is_sent_a_stage_and_then_only_what_changes() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let (mut window, _) = Socket::greet(&class.join_url(), "A", true);
    let things = window.until("stage")["stage"]["things"].as_array().unwrap().len();
    assert_eq!(window.until("frame")["bodies"].as_array().unwrap().len(), things);
    window.send(json!({ "is": "command", "number": 1, "command": { "line": "ana grasp hammer" } }));
    assert_eq!(window.until("ack")["number"], 1);
    let moved: Vec<usize> =
        (0..20).map(|_| window.until("frame")["bodies"].as_array().unwrap().len()).collect();
    assert!(
        moved.iter().all(|count| *count < things) && moved.iter().any(|count| *count > 0),
        "{moved:?} of {things}"
    );
}

#[test]
fn one_s_own_link_leads_back_to_the_attempt_or_on_to_another() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/nailing"]);
    let link =
        text(&join(&class.join_url(), &[], "ana grasp hammer").exits(0).events("joined")[0]["join_url"]);
    assert_ne!(link, class.join_url());
    let end = join(&link, &[], "ana nail plank").exits(0).end();
    assert_eq!(end["hash"], offline("workshop/nailing", &[], "ana grasp hammer\nana nail plank")["hash"]);
    assert_says(join(&link, &["--again"], "ana nail plank").exits(1).stdout, &["ana holds no hammer"]);
}
