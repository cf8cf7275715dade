//! What a manual says, and what it must not.

use std::fs;

use super::{assert_in_order, job};
use crate::graphics::can_draw;
use crate::support::{Desk, Run, assert_says};

fn manual(desk: &Desk, scenario: &str, more: &[&str]) -> Run {
    desk.storm(&[&["manual", scenario, "-o", "m.html", "--quality", "low", "--json"], more].concat())
}

/// The page's body, without the contents of its pictures.
fn body(desk: &Desk) -> String {
    let page = fs::read_to_string(desk.path("m.html")).unwrap();
    let mut pieces = page.split_once("<body>").unwrap().1.split(";base64,");
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| &piece[piece.find('"').unwrap()..])).collect()
}

#[test]
fn a_manual_shows_every_branch_and_nothing_that_depends_on_the_fault() {
    if !can_draw() {
        return;
    }
    let desk = job();
    let end = manual(&desk, "job.toml", &[]).exits(0).end();
    let body = body(&desk);
    assert_in_order(
        &body,
        &[
            "Check &lt;b&gt;two&lt;/b&gt; pins",
            "may differ",
            "Safety",
            "Tools",
            "&lt;script&gt;caliper",
            "Warning: Keep the key",
            "Lock it.",
            "A pin was measured",
            "Measure the left pin.",
            "Measure the right pin.",
            "Are both pins over 11.8 mm?",
            "Yes",
            "No",
            "Note … mm in the log.",
            "Only if: right measured ≤ 11.8 mm",
            "Take the worn pin away.",
            "Way 1 of 2",
            "Take the padlock off.",
            "Way 2 of 2",
            "Check the left pin again.",
            "Job card",
            "(if it applies)",
            "Signature",
        ],
    );
    for secret in ["11.3", "12 mm", "In this case", "<script", "http"] {
        assert!(!body.contains(secret), "{secret}");
    }
    let steps: Vec<_> =
        body.split("<article").skip(1).map(|step| step.split("</article>").next().unwrap()).collect();
    assert!(steps.iter().all(|step| step.matches("<img").count() == 1));
    assert!(end["steps"] == 9 && steps.len() == 9);
    assert_eq!(end["pictures"], body.matches("<img src=\"data:image/jpeg\"").count());
}

#[test]
fn a_manual_numbers_an_assembly_s_parts_in_the_reader_s_language() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    manual(&desk, "workshop/brakes", &["--lang", "fr"]).exits(0);
    let body = body(&desk);
    assert_in_order(&body, &["Outils", "Vue éclatée", "Procédure", "30 Nm", "Fiche de travail"]);
    let exploded = body.split("class=\"exploded\"").nth(1).unwrap().split("</section>").next().unwrap();
    let rows = exploded.matches("<td class=\"narrow\">").count() / 2;
    assert!(rows >= 4 && exploded.matches("<text").count() == rows, "{exploded}");
}

#[test]
fn a_manual_runs_from_right_to_left_and_replaces_only_a_manual() {
    if !can_draw() {
        return;
    }
    let scenario = "[objects]\nana.is = 'human'\nbreaker = { is = 'switch', at = [0, 1, 0.4] }\n\
        [procedure]\nsequence = ['start']\nsteps.start.goal = 'breaker.on'";
    let desk =
        Desk::with(&[("s.toml", scenario), ("s.ar.ftl", "step-start = شغّل القاطع"), ("m.html", "<p>Mine")]);
    assert_says(manual(&desk, "s.toml", &[]).exits(2).stdout, &["is not a manual"]);
    desk.write("m.html", "");
    manual(&desk, "s.toml", &[]).exits(0);
    manual(&desk, "s.toml", &["--lang", "ar"]).exits(0);
    let page = fs::read_to_string(desk.path("m.html")).unwrap();
    assert_says(&page, &["<html lang=\"ar\" dir=\"rtl\">", "شغّل القاطع"]);
    desk.replace("s.toml", "'breaker.on'", "'breaker.on && !breaker.on'");
    assert_says(manual(&desk, "s.toml", &[]).exits(1).stdout, &["storm verify"]);
    assert_eq!(fs::read_to_string(desk.path("m.html")).unwrap(), page);
    assert_says(manual(&desk, "western", &[]).exits(2).stdout, &["has no procedure"]);
}
