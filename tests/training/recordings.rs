//! `--record` and `replay`.

use std::fs;

use serde_json::Value;

use super::{copy_of, play_with};
use crate::support::{Desk, assert_says};

const ATTEMPT: &str = "hint ana\nana switch_off pump\nana open unit.bleed\nrewind step\nana grasp padlock\n\
    ana lock pump\nwait 5 s";

fn record(desk: &Desk) -> Value {
    play_with(desk, "s.toml", &["--as", "fitter", "--record", "a.rec"], ATTEMPT).exits(0).end()
}

#[test]
fn a_replay_is_exact_after_its_files_are_edited_or_gone() {
    let desk = copy_of("filter");
    let end = record(&desk);
    desk.replace("s.toml", "at = [-1, 0, -1.2]", "at = [-2, 0, -1.2]");
    let replay = || desk.storm(&["replay", "a.rec", "--json"]).exits(0).end();
    assert_eq!([&replay()["hash"], &replay()["score"]], [&end["hash"], &end["score"]]);
    fs::remove_file(desk.path("s.toml")).unwrap();
    assert_eq!(replay()["hash"], end["hash"]);
}

#[test]
fn teammates_trees_stories_and_saves_are_replayed() {
    let desk = Desk::new();
    let saving = "ana grasp plug\nsave s.save\nana insert plug block\nload s.save\nwait 2 s";
    let runs: [(&[&str], &str); 4] = [
        (&["run", "workshop/hydraulics", "--demo"], ""),
        (&["run", "market", "--for", "20s"], ""),
        (&["story", "western/holdup"], ""),
        (&["run", "workshop/plug", "--script", "-"], saving),
    ];
    for (number, (arguments, script)) in runs.into_iter().enumerate() {
        let name = format!("{number}.rec");
        let end = desk.piping(&[arguments, &["--json", "--record", &name]].concat(), script).exits(0).end();
        _ = fs::remove_file(desk.path("s.save"));
        assert_eq!(
            desk.storm(&["replay", &name, "--json"]).exits(0).end()["hash"],
            end["hash"],
            "{arguments:?}"
        );
    }
}

#[test]
fn a_file_cut_short_anywhere_is_recovered_or_refused_clearly() {
    let desk = copy_of("filter");
    record(&desk);
    let whole = fs::read(desk.path("a.rec")).unwrap();
    let mut ticks = Vec::new();
    for lost in [whole.len(), whole.len() - 9, whole.len() / 2, 4000, 2500, 1000, 300, 20] {
        desk.write("cut.rec", &whole[..whole.len() - lost]);
        let run = desk.storm(&["replay", "cut.rec", "--json"]);
        match run.status {
            0 => ticks.push(run.end()["tick"].as_u64().unwrap()),
            _ => assert!(lost > 4000 && run.stdout.contains("cut.rec"), "{run:?}"),
        }
    }
    assert!(ticks.len() >= 5 && ticks.first() < ticks.last(), "{ticks:?}");
    assert_eq!(desk.storm(&["replay", "cut.rec", "--json"]).end()["recovered"], true);
    desk.storm(&["report", "cut.rec"]).exits(0);
}

#[test]
fn a_run_that_is_killed_has_recorded_what_it_answered() {
    use std::io::{BufRead, BufReader, Write};
    let desk = copy_of("filter");
    let mut child =
        desk.command(&["run", "s.toml", "--script", "-", "--json", "--record", "a.rec"]).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"ana switch_off pump\nwait 1 s\n").unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(
        lines.map(Result::unwrap).filter(|line| line.contains(r#""event":"done""#)).take(2).count(),
        2
    );
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(super::steps(&desk.storm(&["replay", "a.rec", "--json"]).exits(0), "done").len(), 1);
}

#[test]
fn a_changed_or_newer_recording_is_told_and_none_is_overwritten() {
    let desk = copy_of("filter");
    record(&desk);
    let text = fs::read_to_string(desk.path("a.rec")).unwrap();
    assert_ne!(play_with(&desk, "s.toml", &["--record", "s.toml"], "wait 1 s").status, 0);
    desk.storm(&["check", "s.toml"]).exits(0);
    desk.write("changed.rec", text.replace(r#""name":"switch_off""#, r#""name":"switch_on""#));
    assert_says(
        desk.storm(&["replay", "changed.rec"]).exits(1).stderr,
        &["differs from its recording at tick"],
    );
    desk.write("newer.rec", text.replacen(r#""storm_recording":1"#, r#""storm_recording":2"#, 1));
    assert_says(desk.storm(&["replay", "newer.rec"]).stderr, &["newer"]);
}
