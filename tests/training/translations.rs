//! `--lang`, and what `check` says is missing.

use super::{bench, play_with};
use crate::support::{Desk, Run, assert_says};

const ONE: &str = "sequence = ['red']\nsteps.red = { say = 'Light the red lamp.', goal = 'red.lit' }";

/// The text under `key` in each event of one kind.
fn texts(run: &Run, event: &str, key: &str) -> Vec<String> {
    run.events(event).iter().map(|event| event[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_host_and_the_library_lack_nothing_in_the_built_in_languages() {
    for tag in ["de", "es", "fr"] {
        let run = Desk::new().storm(&["check", "trades", "--lang", tag, "--all", "--json"]).exits(0);
        assert_eq!(texts(&run, "untranslated", "id"), Vec::<String>::new(), "{tag}");
    }
}

#[test]
fn the_standard_pack_lists_its_own_messages_for_a_new_language() {
    let run = Desk::new().storm(&["check", "standard", "--lang", "nl", "--json"]).exits(0);
    assert!(texts(&run, "untranslated", "id").contains(&"verb-grasp".to_owned()));
    assert_eq!(texts(&run, "untranslated_import", "pack"), ["storm"]);
}

#[test]
fn a_course_in_german_needs_only_its_own_messages() {
    let desk = bench(ONE);
    let check = || desk.storm(&["check", "s.toml", "--lang", "de", "--json"]).exits(0);
    let ids = texts(&check(), "untranslated", "id");
    assert_says(ids.join(" "), &["title", "label-red", "verb-light", "doing_light", "step-red"]);
    assert!(ids.len() < 30, "{ids:?}");
    let catalogue: Vec<String> = ids.iter().map(|id| format!("{id} = Übersetzt")).collect();
    desk.write("s.de.ftl", catalogue.join("\n"));
    assert_eq!(check().end()["untranslated"], 0);
    let run = play_with(&desk, "s.toml", &["--lang", "de"], "checklist\nana light red");
    assert_says(run.stdout, &["Übersetzt", "Die Bewertung ist"]);
}

#[test]
fn a_course_in_arabic_counts_what_its_imports_lack_and_isolates_latin_names() {
    let desk = bench(ONE);
    desk.write("s.ar.ftl", "doing_light = تضيء { $actor } { $lamp }\n");
    let short = desk.storm(&["check", "s.toml", "--json"]).exits(0);
    let long = desk.storm(&["check", "s.toml", "--all", "--json"]).exits(0);
    let lists = |run: &Run, id: &str| texts(run, "untranslated", "id").contains(&id.to_owned());
    assert!(lists(&short, "step-red") && !lists(&short, "doing_light"));
    for id in ["verb-grasp", "ui-hint", "out_of_reach"] {
        assert!(lists(&long, id) && !lists(&short, id), "{id}");
    }
    assert_says(texts(&short, "untranslated_import", "pack").join(" "), &["standard", "storm"]);
    assert!(long.events("untranslated_import").is_empty());
    let run = play_with(&desk, "s.toml", &["--lang", "ar"], "ana light red");
    assert_says(texts(&run, "began", "text").join(" "), &["تضيء", "\u{2068}red\u{2069}"]);
}

#[test]
fn a_scenario_s_pack_counts_as_its_own() {
    let run = Desk::new().storm(&["check", "workshop", "--lang", "nl", "--json"]).exits(0);
    assert_eq!(
        texts(&run, "untranslated_import", "pack"),
        ["electrical", "handling", "mechanical", "standard", "storm"]
    );
}

#[test]
fn the_workshop_lacks_no_french() {
    let end = Desk::new().storm(&["check", "workshop", "--lang", "fr", "--all", "--json"]).exits(0);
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
    assert_says(desk.storm(&["run", "s.toml", "--lang", "nl"]).stderr, &["`nl`", "lang/nl.ftl"]);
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
