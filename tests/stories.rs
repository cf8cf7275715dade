//! The execution manager, in the western.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Desk, Run, assert_says, file};

/// From which tick to which each step ran, with its agent, by its number.
pub(crate) fn spans(run: &Run) -> BTreeMap<u64, (u64, u64, String)> {
    let number = |event: &Value, key: &str| event[key].as_u64().unwrap();
    let ends: BTreeMap<u64, u64> =
        run.events("step_finished").iter().map(|own| (number(own, "step"), number(own, "tick"))).collect();
    let span = |own: &Value| {
        let (step, agent) = (number(own, "step"), own["agent"].as_str().unwrap().to_owned());
        Some((step, (number(own, "tick"), *ends.get(&step)?, agent)))
    };
    run.events("step_started").iter().filter_map(span).collect()
}

pub(crate) fn overlap(one: &(u64, u64, String), other: &(u64, u64, String)) -> bool {
    one.0 < other.1 && other.0 < one.1
}

#[track_caller]
pub(crate) fn assert_one_thing_at_a_time(run: &Run) {
    let spans = spans(run);
    for (number, one) in &spans {
        assert!(
            spans.range(number + 1..).all(|(_, other)| one.2 != other.2 || !overlap(one, other)),
            "step {number}"
        );
    }
}

fn perform(story: &str, more: &[&str]) -> Run {
    Desk::with(&[("s.toml", story)]).storm(&[&["story", "s.toml", "--json"], more].concat())
}

#[test]
fn the_long_story_keeps_its_order_and_overlaps_the_rest() {
    let run = Desk::new().storm(&["story", "western/holdup", "--json"]).exits(0);
    let text = fs::read_to_string(file("content/western/stories/holdup.toml")).unwrap();
    let (story, spans): (toml::Table, _) = (text.parse().unwrap(), spans(&run));
    let started = run.events("step_started");
    let span = |id: &str| {
        let own = started.iter().find(|own| own["label"].as_str().unwrap().starts_with(&format!("{id} ")));
        &spans[&own.unwrap()["step"].as_u64().unwrap()]
    };
    assert!(spans.len() >= 25 && run.end()["steps"] == spans.len());
    for (id, step) in story["steps"].as_table().unwrap() {
        for earlier in step.get("after").and_then(toml::Value::as_array).into_iter().flatten() {
            assert!(span(earlier.as_str().unwrap()).1 <= span(id).0, "{id}");
        }
    }
    for (one, other) in [("plot", "knocks_off"), ("follows", "shops"), ("arrests", "pursues")] {
        assert!(overlap(span(one), span(other)), "{one}, {other}");
    }
    assert_one_thing_at_a_time(&run);
}

#[test]
fn unordered_steps_of_one_body_take_turns_and_others_run_together() {
    let run = perform(
        "[steps]\na = 'walk jesse saloon'\nb = 'walk jesse bank'\nc = 'talk kid jesse'\nd = 'walk rose store'",
        &[],
    );
    let spans = spans(&run.exits(0));
    assert!([(1, 2), (1, 3), (2, 3)].iter().all(|(one, other)| !overlap(&spans[one], &spans[other])));
    assert!(overlap(&spans[&1], &spans[&4]));
}

#[test]
fn a_sequence_overlaps_only_what_is_unrelated() {
    let steps = "steps = ['pour rose whiskey left_glass', 'walk sheriff store', 'drink jesse left_glass']";
    let spans = spans(&perform(steps, &[]).exits(0));
    assert!(overlap(&spans[&1], &spans[&2]) && spans[&1].1 <= spans[&3].0);
}

#[test]
fn of_two_like_glasses_the_one_named_is_in_the_hand() {
    for (named, other) in [("left_glass", "right_glass"), ("right_glass", "left_glass")] {
        let script = format!("story s.plan\nexpect holds(jesse, {named}) && on({other}, saloon.bar)\n");
        let desk = Desk::with(&[("s.plan", &format!("(take jesse {named})")), ("s.script", &script)]);
        desk.storm(&["run", "western", "--script", "s.script"]).exits(0);
    }
}

#[test]
fn a_failure_names_the_step_the_condition_and_the_step_that_made_it_false() {
    let story = "[steps]\nwander = 'walk rose street'\nfall = 'die kid'\nchat = { do = 'talk jesse kid', after = ['fall'] }";
    let end = perform(story, &[]).exits(1).end();
    assert_eq!([&end["failed_step"], &end["line"], &end["cause"], &end["steps"]], [3, 4, 2, 2]);
    assert_says(
        &end["message"],
        &["chat (talk jesse kid)", "`kid.alive` is false", "fall (die kid), made it false"],
    );
}

#[test]
fn another_starting_state_changes_what_is_possible() {
    let desk = Desk::with(&[("empty.toml", "facts = ['peacemaker.rounds = 0']")]);
    let end = desk.storm(&["story", "western/last_round", "--state", "empty.toml", "--json"]).exits(1).end();
    assert_eq!([&end["condition"], &end["cause"]], [&Value::from("peacemaker.rounds > 0"), &Value::Null]);
}

#[test]
fn a_wrong_story_is_refused_by_name_and_line_before_anything_is_performed() {
    let cases = [
        ("a = { do = 'die kid', after = ['b'] }\nb = { do = 'die rose', after = ['a'] }", "cycle", 3),
        ("a = 'walk billy saloon'", "`billy` is not mapped", 3),
        ("a = 'saunter kid saloon'", "`saunter` is not mapped", 3),
        ("a = 'walk kid'", "`walk` takes 2", 3),
        ("a = 'drink kid rope'", "`rope` is no glass", 3),
        ("a = 'die kid'\nb = { do = 'die rose', after = ['c'] }", "unknown step `c`", 4),
    ];
    for (steps, message, line) in cases {
        let run = perform(&format!("[steps]\nfine = 'walk jesse bank'\n{steps}"), &[]).exits(2);
        assert_says(&run.events("error")[0]["message"], &[message]);
        assert_eq!(run.events("error")[0]["line"], line, "{steps}");
        assert!(run.events("step_started").is_empty());
    }
}

#[test]
fn a_new_action_is_content_and_its_effects_are_confirmed() {
    let world = "imports = ['western']\n[objects.ada]\nis = 'character'\n\
        [actions.faint]\nparameters.who = 'character'\ntree = 'Die'\neffects = ['!who.alive']\ncaption = '{who} faints'\n\
        [actions.nap]\nparameters.who = 'character'\ntree = 'Pose'\neffects = ['who.asleep']\n";
    let desk = Desk::with(&[("w.toml", world), ("good", "(faint ada)"), ("bad", "(nap ada)")]);
    assert_says(desk.storm(&["story", "good", "--world", "w.toml"]).exits(0).stdout, &["Ada faints"]);
    assert_says(
        desk.storm(&["story", "bad", "--world", "w.toml"]).exits(1).stderr,
        &["`ada.asleep` is false afterwards"],
    );
}

#[test]
fn the_worlds_pass_their_own_tests() {
    for pack in ["western", "dungeon"] {
        assert_says(Desk::new().storm(&["test", pack]).exits(0).stdout, &["0 failed"]);
    }
}

#[test]
fn the_drawing_of_the_order_keeps_captions_as_text() {
    let desk = Desk::with(&[(
        "s.toml",
        "steps = [{ do = 'die kid', caption = '<b>A & B</b>' }, 'take jesse rope']",
    )]);
    desk.storm(&["story", "s.toml", "--graph", "order.svg"]).exits(0);
    let drawing = fs::read_to_string(desk.path("order.svg")).unwrap();
    assert_says(&drawing, &["&lt;b&gt;A &amp; B", "Jesse takes a rope"]);
    assert_says(desk.storm(&["story", "s.toml", "--graph", "s.toml"]).exits(2).stderr, &["own files"]);
}

#[test]
fn a_sequence_waits_for_the_doors_of_what_its_objects_are_in() {
    let door = "deputy jail.cell.door";
    let cell = format!(
        "steps = ['open {door}', 'walk kid jail.cell', 'close {door}', 'talk jesse kid', 'open {door}', 'walk kid saloon']"
    );
    assert_eq!(perform(&cell, &[]).exits(0).end()["steps"], 6);
    let safe = "steps = ['unlock banker bank.safe safe_key', 'open banker bank.safe', 'take jesse gold', 'close banker bank.safe']";
    let spans = spans(&perform(safe, &[]).exits(0));
    assert!(spans[&2].1 <= spans[&3].0 && spans[&3].1 <= spans[&4].0);
}

#[test]
fn a_story_and_a_scenario_taken_for_each_other_are_told_apart() {
    let desk = Desk::new();
    assert_says(desk.storm(&["run", "western/holdup"]).exits(2).stderr, &["storm story western/holdup"]);
    assert_says(desk.storm(&["story", "western"]).exits(2).stderr, &["is a pack", "holdup`"]);
}
