//! The manual's examples run, and its tables agree with the code.

use std::fs;

use crate::support::{Desk, assert_says, code_blocks, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

/// Makes a new pack with the files that a text shows, and gives what its tests say.
fn test_pack(pack: &str, text: &str) -> String {
    let desk = Desk::new();
    desk.storm(&["new", pack]).exits(0);
    // A block that belongs in a file starts with a comment that names it.
    let named =
        code_blocks(text).into_iter().filter_map(|(_, block)| block.strip_prefix("# ")?.split_once('\n'));
    named.filter(|(name, _)| name.starts_with(pack)).for_each(|(name, block)| desk.write(name, block));
    desk.storm(&["test", pack]).exits(0).stdout
}

#[test]
fn the_author_s_guide_makes_a_pack_whose_tests_pass() {
    assert_says(test_pack("garage", &page("docs/authoring.md")), &["service.toml", "0 failed"]);
}

#[test]
fn the_pages_on_procedures_and_translations_make_a_pack_whose_tests_pass() {
    let pages = page("docs/procedures.md") + &page("docs/translations.md");
    assert_says(test_pack("depot", &pages), &["engine_left_on.script", "0 failed"]);
}

#[test]
fn the_pages_on_the_trades_make_a_pack_whose_tests_pass() {
    let pages = page("docs/mechanical.md") + &page("docs/electrical.md");
    assert_says(test_pack("bay", &pages), &["cover.toml", "lamp.toml", "0 failed"]);
}

#[test]
fn the_pages_on_trees_and_events_make_a_pack_whose_tests_pass() {
    let (desk, pages) = (Desk::new(), page("docs/trees.md") + &page("docs/events.md"));
    desk.storm(&["new", "yard"]).exits(0);
    for (_, block) in code_blocks(&pages) {
        let named = block.strip_prefix("# yard/").or(block.strip_prefix("<!-- yard/"));
        if let Some((name, text)) = named.and_then(|named| named.split_once('\n')) {
            desk.write(&format!("yard/{}", name.trim_end_matches(" -->")), text);
        }
    }
    assert_says(desk.storm(&["test", "yard"]).exits(0).stdout, &["porter.toml", "party.toml", "0 failed"]);
}

#[test]
fn the_page_on_stories_makes_a_pack_whose_tests_pass() {
    let (desk, text) = (Desk::new(), page("docs/stories.md"));
    let named =
        code_blocks(&text).into_iter().filter_map(|(_, block)| block.strip_prefix("# ")?.split_once('\n'));
    named.for_each(|(name, block)| desk.write(name, block));
    assert_says(desk.storm(&["test", "tale"]).exits(0).stdout, &["toast.script", "0 failed"]);
    desk.write("tale/stories/hello.plan", "(greet jesse kid)");
    assert_says(desk.storm(&["story", "tale/stories/hello.plan"]).exits(0).stdout, &["Jesse greets the Kid"]);
}

#[test]
fn the_plugin_guide_shows_the_examples_as_they_are() {
    let (guide, source) = (page("docs/plugins.md"), page("plugins/examples/cooling/src/lib.rs"));
    assert!(source.lines().count() <= 34);
    let folders = ["examples/electrics", "testing/cooling_next"]
        .map(|name| repository().join("plugins").join(name).join("src"));
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let sources =
        source + &files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect::<String>();
    for text in [guide, page("docs/reloading.md")] {
        let excerpts = code_blocks(&text).into_iter().filter(|(language, _)| *language == "rust");
        assert_says(&sources, &excerpts.map(|(_, code)| code).collect::<Vec<&str>>());
    }
}

#[test]
fn every_code_of_the_engine_is_listed() {
    let reference = page("docs/scripts.md");
    storm_world::Phrase::engine_wordings()
        .iter()
        .for_each(|(code, _)| assert_says(&reference, &[&format!("`{code}`")]));
}

#[test]
fn the_readme_s_timeline_is_real() {
    let (readme, timeline) = (page("README.md"), Desk::new().storm(&["run", "workshop"]).stdout);
    let excerpt = code_blocks(&readme).into_iter().find(|(language, _)| *language == "text").unwrap().1;
    assert_says(timeline, &excerpt.lines().filter(|line| line.trim() != "…").collect::<Vec<&str>>());
}

#[test]
fn the_pages_on_looks_load_and_name_every_gesture_and_color() {
    let text = page("docs/looks.md");
    let names = storm_protocol::GESTURES.into_iter().chain(storm_protocol::PALETTE.map(|(name, _)| name));
    names.for_each(|name| assert_says(&text, &[&format!("`{name}`")]));
    let examples: String = code_blocks(&text).into_iter().map(|(_, block)| format!("{block}\n")).collect();
    let scenario = examples + "[objects]\nbeacon.is = 'beacon'\nsleeper.is = 'sleeper'\n";
    Desk::with(&[("s.toml", &scenario)]).storm(&["check", "s.toml"]).exits(0);
}
