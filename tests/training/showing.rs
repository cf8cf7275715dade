//! Authoring by doing the job, and by editing in the window.

use std::fs;

use glam::Vec3;
use storm_protocol::{Command, Edit, FieldName, Spot};
use storm_sandbox::Sandbox;
use storm_session::Options;

use crate::live::Watcher;
use crate::support::{Desk, assert_says};

#[test]
fn a_job_done_once_becomes_a_procedure_and_its_test() {
    let desk = Desk::new();
    let job =
        "ana grasp plug\nana insert plug block\nana grasp wrench\nana screw plug torque=35 Nm\ndraft mine";
    desk.play("workshop/plug", job).exits(0);
    let draft = fs::read_to_string(desk.path("mine.toml")).unwrap();
    assert_says(&draft, &["[procedure]", "35 Nm"]);
    assert!(!draft.contains("grasp"), "fetching is implicit:\n{draft}");
    assert_eq!(
        desk.storm(&["run", "mine.toml", "--script", "mine.script", "--json"]).exits(0).end()["score"],
        1.0
    );
    desk.storm(&["verify", "mine.toml"]).exits(0);
    assert_says(desk.play("workshop/plug", job).exits(1).stdout, &["is there already"]);
}

#[test]
fn edits_in_the_window_reach_the_file_and_keep_its_comments() {
    let text = "# Mine.\r\nformat = 1\r\nimports = ['workshop']\r\n\r\n[objects]\r\n# The table.\r\n\
        bench = { is = 'bench' }\r\nwrench = { is = 'wrench', at = [2, 0, 0] }  # Borrowed.\r\n";
    let desk = Desk::with(&[("s.toml", text)]);
    let mut watcher = Watcher::of(&desk.load("s.toml"), Options::new(Sandbox::new));
    let (bench, wrench) = (watcher.id("bench"), watcher.id("wrench"));
    let world = crate::support::start(&desk.load("s.toml"));
    let kinds = &world.world().content().objects[wrench.index()].archetype.kinds;
    let section =
        kinds.iter().position(|kind| &*world.world().catalog().kind(*kind).name.short == "wrench").unwrap();
    let size = FieldName { thing: wrench, section, field: "size".to_owned() };
    let edits = [
        Edit::Add("padlock".to_owned(), Spot { position: Vec3::new(-1.0, 0.0, 1.0), on: None }),
        Edit::Move(wrench, Spot { position: Vec3::new(0.25, 0.9, 0.0), on: Some(bench) }),
        Edit::Set(size.clone(), "19".to_owned()),
    ];
    edits.into_iter().for_each(|edit| drop(watcher.obey(Command::Edit(edit), 0)));
    let read = || fs::read_to_string(desk.path("s.toml")).unwrap();
    let edited = read();
    assert_says(&edited, &["# Mine.\r\n", "# The table.\r\n", "  # Borrowed.\r\n"]);
    desk.play("s.toml", "expect on(wrench, bench) && wrench.wrench.size == 19 mm\nshow padlock").exits(0);

    watcher.obey(Command::Edit(Edit::Set(size, "19 kg".to_owned())), 0);
    assert_eq!(read(), edited);
    (0..3).for_each(|_| drop(watcher.obey(Command::Edit(Edit::Undo), 0)));
    assert_eq!(read(), text);
}
