//! The page that `report` writes.

use std::fs;
use std::process::Command;

use super::tutoring::NO_LOCKOUT;
use super::{bench, play_with};
use crate::support::{Desk, assert_says, skip};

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
