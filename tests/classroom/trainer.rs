//! Rosters, orders, results, and the page in a browser.

use serde_json::{Value, json};

use super::clients::Pipe;
use super::{Class, job, join, text};
use crate::support::{Desk, assert_says, node, skip};

const MARKUP: &str = "<img src=x onerror=alert(1)>&amp;";

#[test]
fn a_roster_from_a_spreadsheet_reads_like_a_clean_one() {
    let clean =
        "id,name,language,scenario,role\n007,\"Zoé, cadette\",fr,workshop/hydraulics,helper\n8,B,en,,\n";
    let saved = "\u{feff}Class of May;;;;\r\n;;;;\r\nID;Name;Language;Scenario;Role\r\n\
        007;Zoé, cadette;FR;workshop/hydraulics;helper\r\n;;;;\r\n\r\n8;B;en;;\r\n;;;;";
    let [clean, saved] = [clean, saved].map(|roster| {
        let desk = Desk::with(&[("r.csv", roster)]);
        let mut all =
            Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]).listening["trainees"].take();
        let links: Vec<Value> =
            all.as_array_mut().unwrap().iter_mut().map(|own| own["join_url"].take()).collect();
        assert_ne!(links[0], links[1]);
        all
    });
    assert_eq!(clean, saved);
    assert_says(
        &clean,
        &[
            r#""id":"007","name":"Zoé, cadette","language":"fr","scenario":"workshop/hydraulics","role":"helper""#,
        ],
    );
}

#[test]
fn each_fault_of_a_roster_is_given_with_its_line() {
    let desk = Desk::with(&[(
        "r.csv",
        "id,name,language,scenario,role\n1,A,,,\n1,B,,,\n2,C,xx,,\n3,D,,filtre,\n4,E,,,fiter\n",
    )]);
    let errors =
        desk.storm(&["serve", "workshop/filter", "--roster", "r.csv", "--json"]).exits(2).events("error");
    assert_eq!(errors.iter().map(|own| own["line"].as_u64().unwrap()).collect::<Vec<_>>(), [3, 4, 5, 6]);
    assert_says(&errors[3], &["fitter"]);
    assert!(!desk.path("storm-class/class.json").exists());
}

#[test]
fn a_trainer_pauses_writes_injects_rewinds_and_assigns() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", "A"]);
    let id = class.row("A")["id"].take();
    trainee.perform(&["wait 20 s"]);

    class.order(json!({ "order": "pause", "paused": true }));
    trainee.until("paused");
    trainee.write("ana switch_off pump");
    class.order(json!({ "order": "message", "trainees": [id], "text": "Look up" }));
    assert_eq!(trainee.until("message")["tick"], 600);
    class.order(json!({ "order": "pause", "paused": false }));
    assert_eq!(trainee.until("done")["ok"], true);

    class.order(json!({ "order": "rewind", "trainee": id, "seconds": 10 }));
    trainee.until("rewound");
    class.order(json!({ "order": "inject", "trainee": id, "fault": "bad_seal" }));
    trainee.perform(&["expect pump.on", "wait 3 min"]);
    assert_eq!((&class.row("A")["stuck"], &class.row("A")["score"]), (&json!("idle"), &json!(0.0)));
    let debrief = class.read(&format!("attempts/{}/debrief", text(&class.row("A")["attempt"])));
    assert_says(debrief, &["wound this attempt back", "Spare O-ring A is cut"]);
    class.replay(&class.row("A"));

    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "assess" }));
    assert_says(trainee.until("reassigned"), &["another attempt"]);
    let joined = trainee.until("joined");
    assert_eq!((&joined["scenario"], &joined["mode"]), (&json!("workshop/wheel"), &json!("assess")));
    assert_says(join(&class.link("A"), &["--again"], "").exits(2).stdout, &["only the trainer"]);
}

#[test]
fn names_stay_text_in_every_spreadsheet() {
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    for name in ["=1+1", "@SUM(A1)", "-2", "a\",=1;é"] {
        join(&class.join_url(), &[&format!("--name={name}")], "ana switch_off pump").exits(0);
    }
    for table in ["results.csv", "steps.csv", "links.csv"] {
        assert_says(
            class.read(table),
            &["\u{feff}id,name,", ",\"'=1+1\",", ",\"'@SUM(A1)\",", ",\"'-2\",", ",\"a\"\",=1;é\","],
        );
    }
}

#[test]
fn the_page_works_in_a_browser_and_shows_names_as_text() {
    if std::process::Command::new("chromium").arg("--version").output().is_err() {
        return skip("there is no chromium");
    }
    let desk = Desk::new();
    let class = Class::serve(&desk, &["workshop/filter"]);
    join(&class.join_url(), &["--name", "Done"], &job("filter").join("\n")).exits(0);
    let mut trainee = Pipe::open(&class.join_url(), &["--name", MARKUP]);
    trainee.perform(&["wait 40 s", "hint", "hint", "hint"]);
    if node("playwright-core", "classroom/page.cjs", &[&text(&class.listening["trainer_url"]), MARKUP]) {
        assert_eq!(trainee.until("message")["text"], format!("Trainer: {MARKUP}"));
        _ = ["paused", "resumed", "rewound"].map(|event| trainee.until(event));
        assert_eq!(
            (&class.row("Done")["partners"], &class.row("Done")["mode"]),
            (&json!([]), &json!("practise"))
        );
        assert_eq!(
            (&class.row("New")["role"], &class.row(MARKUP)["role"]),
            (&json!("fitter"), &json!("helper"))
        );
    }
}

#[cfg(unix)]
#[test]
fn a_french_page_on_a_tablet_has_no_english_keeps_the_focus_and_shows_a_hung_server() {
    if std::process::Command::new("chromium").arg("--version").output().is_err() {
        return skip("there is no chromium");
    }
    let roster = "name,scenario,team\nA,diagnosis,\nB,hydraulics,red\nC,hydraulics,red\nD,filter,\n";
    let desk = Desk::with(&[("r.csv", roster)]);
    let arguments = ["workshop/filter", "--roster", "r.csv", "--lang", "fr"];
    let mut class = Class::serve(&desk, &arguments);
    join(&class.link("A"), &[], "ana switch_on pump\nwait 5 s\nhint").exits(0);
    join(&class.link("D"), &[], "ana switch_off pump").exits(0);
    let lost = desk.path(&format!("storm-class/attempts/{}.rec", text(&class.row("D")["attempt"])));
    class.kill();
    std::fs::remove_file(lost).unwrap();
    class = Class::serve(&desk, &arguments);
    let _frozen = Pipe::open(&class.link("B"), &[]);
    class.order(json!({ "order": "pause", "trainees": ["C"], "paused": true }));
    class.order(json!({ "order": "message", "trainees": ["C"], "text": "Bonjour" }));
    let (address, server) = (text(&class.listening["trainer_url"]), class.server.0.id().to_string());
    node("playwright-core", "classroom/french.cjs", &[&address, &server]);
}
