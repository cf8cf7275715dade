//! `--lang`, and what `check` says is missing.

use super::{bench, play_with};
use crate::support::{Desk, assert_says};

const ONE: &str = "sequence = ['red']\nsteps.red = { say = 'Light the red lamp.', goal = 'red.lit' }";

#[test]
fn the_workshop_lacks_no_french() {
    let end = Desk::new().storm(&["check", "workshop", "--lang", "fr", "--json"]).exits(0);
    assert_eq!(end.events("untranslated"), Vec::<serde_json::Value>::new());
}

#[test]
fn a_language_changes_the_words_and_not_the_run() {
    let script = "hint ana\ntry ana open unit.bleed\nana switch_off pump\ntry ana switch_off pump\nchecklist";
    let [english, french] = ["en", "fr_FR.UTF-8"]
        .map(|tag| play_with(&Desk::new(), "workshop/filter", &["--lang", tag], script).exits(0));
    assert_eq!(english.end()["hash"], french.end()["hash"]);
    for (event, key) in [("step", "text"), ("refused", "reason"), ("mistake", "reason"), ("began", "text")] {
        assert_ne!(english.events(event)[0][key], french.events(event)[0][key]);
    }
    assert_ne!(english.results()[0]["text"], french.results()[0]["text"]);
}

#[test]
fn check_lists_what_a_catalogue_lacks() {
    let desk = bench(ONE);
    let lacking =
        || format!("{:?}", desk.storm(&["check", "s.toml", "--lang", "fr", "--json"]).events("untranslated"));
    assert_says(lacking(), &["step-red", "Light the red lamp."]);
    desk.write("s.fr.ftl", "\u{feff}step-red = Allumez la lampe rouge.\r\n");
    assert!(!lacking().contains("step-red"));
    assert_says(
        play_with(&desk, "s.toml", &["--lang", "fr"], "checklist").stdout,
        &["Allumez la lampe rouge."],
    );
}

#[test]
fn a_bad_catalogue_or_an_unknown_language_is_explained() {
    let desk = bench(ONE);
    assert_says(desk.storm(&["run", "s.toml", "--lang", "de"]).stderr, &["`de`", "lang/de.ftl"]);
    desk.write("s.fr.ftl", "title = Lampes\nstep-red Allumez\n");
    assert_says(desk.storm(&["check", "s.toml"]).stderr, &["s.fr.ftl:2", "not Fluent"]);
}

#[test]
fn a_catalogue_is_reloaded_and_another_scenario_s_is_no_hindrance() {
    let desk = bench(ONE);
    desk.write("other.fr.ftl", "title = Autre\n");
    let mut run = crate::watching::Watching::start(&desk, "s.toml");
    desk.write("s.fr.ftl", "title = Lampes\n");
    assert_says(&run.outcome("reloaded")["files"], &["s.fr.ftl"]);
    run.play("ana light red");
    run.edit("s.toml", "Light the red lamp.", "Light it.");
    run.play("expect procedure == 'complete'");
}
