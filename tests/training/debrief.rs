//! The page that `report` writes.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::tutoring::NO_LOCKOUT;
use super::{bench, play_with};
use crate::support::{Desk, assert_says, file, skip};

#[test]
fn a_skipped_lockout_fails_the_assessment_and_the_report_says_why() {
    let desk = Desk::new();
    let flags = ["--mode", "assess", "--as", "fitter", "--record", "a.rec"];
    let end = play_with(&desk, "workshop/filter", &flags, NO_LOCKOUT).end();
    assert!(end["procedure"] == "failed" && end["score"] == 0.0, "{end}");
    desk.storm(&["report", "a.rec"]).exits(0);
    let page = fs::read_to_string(desk.path("a.html")).unwrap();
    let why = "The filter was open while the pump was not locked out.";
    assert_says(&page, &["Procedure failed", why, "What followed", "System pressure", "<svg"]);
    assert!(!page.contains("src=") && !page.contains("<link") && !page.contains("<script"));
}

#[test]
fn markup_stays_text_in_a_browser() {
    const MARKUP: &str =
        "</title></svg></td><img src=x onerror=alert(1)><script>document.write(6*7)</script>&lt;";
    let desk = bench(&format!(
        "roles.worker = 'ana'\nsequence = ['red', 'green']\nplots = {{ '{MARKUP} plot' = 'bellows.strokes' }}\n\
        steps.red = {{ say = '{MARKUP} step', hint = '{MARKUP} hint', goal = 'red.lit' }}\n\
        steps.green = {{ say = 'Green.', goal = 'green.lit' }}\n\
        rules.no = {{ never = 'blue.lit', say = '{MARKUP} rule', severity = 'minor' }}"
    ));
    desk.replace("s.toml", "format = 1", &format!("format = 1\ntitle = '{MARKUP} title'"));
    let flags = ["--record", "a.rec", "--trainee", &format!("{MARKUP} name")];
    play_with(&desk, "s.toml", &flags, "hint ana\nana light blue\nana light red").exits(0);
    desk.storm(&["report", "a.rec"]).exits(0);

    let profile = format!("--user-data-dir={}", desk.path("profile").display());
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
    let Ok(output) = browser.args([&profile, "--dump-dom"]).arg(desk.path("a.html")).output() else {
        return skip("there is no chromium");
    };
    // The browser writes text with escapes, and elements without.
    let (document, as_text) = (
        String::from_utf8(output.stdout).unwrap(),
        MARKUP.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
    );
    for place in ["name", "title", "step", "hint", "rule", "plot"] {
        assert_says(&document, &[&format!("{as_text} {place}")]);
    }
    assert!(!document.contains("<img") && !document.contains("<script"), "{document}");
}

const TWO_LAMPS: &str = "roles.worker = 'ana'\nsequence = ['red', 'sum']\n\
    steps.red = { say = 'Red.', goal = 'red.lit' }\nsteps.sum = { ask = 'Two and two?', answer = '4' }";

/// An assessment with one mistake, as the lines of its recording.
fn assessed(desk: &Desk) -> Vec<String> {
    let flags = ["--mode", "assess", "--as", "worker", "--record", "a.rec"];
    play_with(desk, "s.toml", &flags, "ana light red\nana answer 5\nana answer 4\nwait 2 s").exits(0);
    fs::read_to_string(desk.path("a.rec")).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn any_one_damaged_line_is_named_and_gives_the_true_result_or_none() {
    let desk = bench(TWO_LAMPS);
    let lines = assessed(&desk);
    let is_file = |position: &usize| *position > 1 && lines[*position].starts_with(r#"{"is":"file""#);
    let mut unknown = Vec::new();
    for position in (0..lines.len()).filter(|position| !is_file(position)) {
        let mut damaged = lines.clone();
        damaged[position].replace_range(2..12, "\0\0\0\0");
        desk.write("d.rec", damaged.join("\n") + "\n");
        let run = desk.storm(&["report", "d.rec", "--json"]).exits(0);
        let (end, page) = (run.end(), fs::read_to_string(desk.path("d.html")).unwrap());
        assert_eq!(end["damaged"], json!([position + 1]));
        assert_says(&run.stderr, &[&format!("line {} is damaged", position + 1)]);
        assert_says(&page, &[&format!("Line {} of this recording is damaged", position + 1)]);
        if end["score"].is_null() {
            assert!(end["procedure"].is_null() && page.contains("The result is not known"), "{end}");
            unknown.push(position);
        } else {
            assert_eq!(json!([end["procedure"], end["score"]]), json!(["complete", 0.95]), "line {position}");
        }
    }
    let last_standing = lines.iter().rposition(|line| line.starts_with(r#"{"is":"standing""#)).unwrap();
    // The line after it tells the outcome. Until then, another standing might follow.
    assert_eq!(unknown, [0, last_standing, last_standing + 1]);
    assert_says(desk.storm(&["replay", "d.rec"]).exits(2).stderr, &["is damaged", "storm report"]);
}

#[test]
fn nothing_that_follows_an_assessment_s_outcome_changes_its_figures() {
    let desk = bench(TWO_LAMPS);
    let lines = assessed(&desk);
    let figures = |lines: &[String]| {
        desk.write("b.rec", lines.join("\n") + "\n");
        desk.storm(&["report", "b.rec", "--json"]).exits(0).end()["members"][0].take()
    };
    let first = |piece: &str| lines.iter().find(|line| line.contains(piece)).unwrap().clone();
    let expected = figures(&lines);
    assert_eq!(json!([expected["outcome"], expected["mistakes"]]), json!(["passed", 1]));
    let sequels = [
        vec![r#"{"is":"back","tick":0}"#.to_owned(), first(r#""is":"standing""#)],
        vec![first(r#""is":"start""#), first(r#""is":"outline""#), first(r#""is":"standing""#)],
        vec![first(r#""event":"mistake""#), r#"{"is":"mark","tick":9000}"#.to_owned()],
    ];
    for sequel in sequels {
        assert_eq!(figures(&[lines.clone(), sequel].concat()), expected);
    }
}

#[test]
fn a_recording_of_release_0_1_has_its_figures() {
    let desk = Desk::new();
    let old =
        file("tests/fixtures/release-0.1/storm-class/attempts/ef0f68a9-8704-4a6b-a722-68d60ef8d86e.rec");
    let end = desk.storm(&["report", &old, "-o", "a.html", "--json"]).exits(0).end();
    let figures = &end["members"][0];
    assert_eq!(
        json!([figures["outcome"], figures["steps"], figures["hints"], end["damaged"]]),
        json!(["incomplete", 16, 1, []])
    );
}

#[test]
fn a_french_debrief_has_no_english() {
    let desk = Desk::new();
    let flags = ["--lang", "fr", "--as", "fitter", "--record", "a.rec"];
    play_with(&desk, "workshop/hydraulics", &flags, "hint ana exact\nshow pump\nana switch_off pump")
        .exits(1);
    desk.storm(&["report", "a.rec"]).exits(0);
    let page = fs::read_to_string(desk.path("a.html")).unwrap();
    assert_says(&page, &["monteur", "compte pour 3 indices", "a échoué"]);
    assert!(!["fitter", "FAILED", "refused", "power_unit"].iter().any(|word| page.contains(word)), "{page}");
}

#[test]
fn a_recorded_demonstration_earns_nobody_a_pass() {
    let desk = super::bench("sequence = ['red']\nsteps.red.goal = 'red.lit'");
    let flags = "run s.toml --demo --mode assess --trainee Zofia --record a.rec --json";
    assert_eq!(desk.storm(&flags.split(' ').collect::<Vec<_>>()).exits(0).end()["outcome"], "demonstrated");
    let end = desk.storm(&["report", "a.rec", "--xapi", "--json"]).exits(0).end();
    assert!(end["members"][0]["outcome"] == "demonstrated" && end["members"][0]["name"] == "Zofia", "{end}");
    assert!(!end["statements"].to_string().contains("verbs/passed"), "{end}");
}
