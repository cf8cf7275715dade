//! What a viewer is sent and what its commands do, with no graphics.

use std::sync::Arc;

use glam::Vec3;
use storm_pack::Scenario;
use storm_protocol::{Command, FieldName, Frame, MenuItem, Stage, ThingId, Update};
use storm_sandbox::Sandbox;
use storm_session::{ContentVersion, Options, Session};

use crate::support::{Desk, assert_says, load, plug_scenario};

pub(crate) struct Watcher {
    pub(crate) live: Session<'static>,
    pub(crate) log: Vec<String>,
    plot: Vec<[f64; 2]>,
}

/// A session with a viewer open.
pub(crate) fn viewed(scenario: &Arc<Scenario>, options: Options) -> Session<'static> {
    let version = ContentVersion::new(scenario, &options).unwrap();
    let mut session = Session::open(version, options, None, None).unwrap();
    session.open_window(0);
    session
}

impl Watcher {
    pub(crate) fn of(scenario: &Arc<Scenario>, options: Options) -> Self {
        Self { live: viewed(scenario, options), log: Vec::new(), plot: Vec::new() }
    }

    pub(crate) fn id(&self, name: &str) -> ThingId {
        self.live.presenter(0).stage.all().find(|(_, thing)| thing.name == name).unwrap().0
    }

    /// Everything goes through JSON, as it would over a network.
    pub(crate) fn obey(&mut self, command: Command, ticks: u32) -> Frame {
        self.live.apply(0, serde_json::from_str(&serde_json::to_string(&command).unwrap()).unwrap());
        for tick in 0..=ticks {
            if tick > 0 {
                self.live.tick();
            }
            for update in self.live.drain(0, false) {
                match serde_json::from_str(&serde_json::to_string(&update).unwrap()).unwrap() {
                    Update::Log { kept, entries } => {
                        drop(self.log.splice(kept.., entries.into_iter().map(|entry| entry.text)))
                    }
                    Update::Plot { kept, points } => drop(self.plot.splice(kept.., points)),
                    _ => {}
                }
            }
        }
        serde_json::from_str(&serde_json::to_string(&self.live.frame(0)).unwrap()).unwrap()
    }

    pub(crate) fn type_in(&mut self, line: &str, ticks: u32) -> Frame {
        self.obey(Command::Line(line.to_owned()), ticks)
    }

    pub(crate) fn menu(&mut self, thing: &str) -> Vec<MenuItem> {
        self.live.apply(0, Command::Ask(Some(self.id(thing))));
        let Some(Update::Menu(menu)) = self.live.drain(0, true).pop() else { panic!("no menu") };
        menu.items
    }

    pub(crate) fn choose(&mut self, thing: &str, title: &str, values: &[&str], ticks: u32) {
        let menu = self.menu(thing);
        let item = menu
            .iter()
            .find(|item| item.title == title && item.line.is_some())
            .unwrap_or_else(|| panic!("{menu:#?}"));
        self.obey(
            Command::Choose {
                item: item.clone(),
                values: values.iter().map(|value| value.to_string()).collect(),
            },
            ticks,
        );
    }

    #[track_caller]
    pub(crate) fn assert_replays(&self, desk: &Desk, scenario: &str) {
        let outcome = self.live.summary();
        desk.write("did.script", outcome.script.join("\n"));
        assert_eq!(
            desk.storm(&["run", scenario, "--script", "did.script", "--json"]).exits(0).end()["hash"],
            outcome.hash.as_str()
        );
    }
}

fn bodies(frame: &Frame) -> String {
    serde_json::to_string(&frame.bodies).unwrap()
}

#[test]
fn a_menu_offers_what_is_possible_and_explains_the_rest() {
    let scenario = load("workshop/plug".as_ref());
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    let says = |menu: Vec<MenuItem>| {
        menu.iter()
            .map(|item| {
                format!("{}{}: {}\n", if item.line.is_some() { "+" } else { "-" }, item.title, item.words)
            })
            .collect::<String>()
    };
    assert_says(
        says(watcher.menu("plug")),
        &["+Grasp: ana picks up plug", "ana is not holding plug", "plug is not in a thread"],
    );
    watcher.choose("plug", "Grasp", &[], 90);
    watcher.choose("block", "Insert plug", &[], 90);
    watcher.choose("small_wrench", "Grasp", &[], 90);
    assert_says(says(watcher.menu("plug")), &["-Screw: small_wrench is 17 mm, plug needs 24 mm"]);
    assert_says(says(watcher.menu("block")), &["-Screw plug: small_wrench is 17 mm"]);
    watcher.choose("bench", "Put small_wrench", &[], 60);
    watcher.choose("wrench", "Grasp", &[], 90);
    watcher.choose("plug", "Screw", &["35"], 20);
    // She is busy, so this is offered at the price of stopping.
    assert!(watcher.menu("bench").iter().any(|item| item.title == "Put wrench" && item.interrupts));
    watcher.obey(Command::Speed(2.0), 200);
    // That spot is under the bench, so she goes to its edge.
    let frame = watcher.obey(Command::Go(Vec3::new(0.3, 0.0, 0.3)), 200);
    assert!(
        (frame.body(watcher.id("ana")).unwrap().pose.position - Vec3::new(0.3, 0.0, 0.6)).length() < 0.35
    );
    watcher.type_in("show plug.torque", 0);
    assert_eq!(watcher.log.last().unwrap(), "plug.torque = 35 Nm");
    watcher.assert_replays(&Desk::new(), "workshop/plug");
}

#[test]
fn watching_a_script_changes_nothing_and_any_tick_can_be_seen_again() {
    let (desk, scenario) = (Desk::new(), load("workshop".as_ref()));
    let end = desk.storm(&["run", "workshop", "--json"]).end();
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    let seen = [watcher.obey(Command::PlayScript, 137), watcher.obey(Command::Pause(false), 900)];
    for frame in &seen {
        let again = watcher.obey(Command::Seek(frame.tick), 0);
        assert!(again.take != frame.take && bodies(&again) == bodies(frame));
        watcher.menu("pump");
        watcher.type_in("offers ben", 0);
        watcher.type_in("ben nail pump", 0);
    }
    watcher.obey(Command::Seek(500), end["tick"].as_u64().unwrap() as u32 - 500);
    assert_eq!(end["hash"], watcher.live.summary().hash.as_str());
    watcher.assert_replays(&desk, "workshop");

    let stage = serde_json::to_string(&watcher.live.presenter(0).stage).unwrap();
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Stage>(&stage).unwrap()).unwrap(), stage);
}

#[test]
fn acting_in_the_past_replaces_what_came_after_in_the_run_the_log_and_the_plot() {
    let scenario = load("workshop".as_ref());
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    watcher.obey(Command::PlayScript, 1100);
    // It is chosen only now, and still shows the whole run.
    watcher.obey(
        Command::Plot(Some(FieldName {
            thing: watcher.id("unit.gauge"),
            section: 0,
            field: "pressure".to_owned(),
        })),
        30,
    );
    let highest = |plot: &[[f64; 2]]| plot.iter().map(|point| point[1]).fold(0.0, f64::max);
    assert!(watcher.plot[0] == [0.0, 0.0] && (190.0..200.0).contains(&highest(&watcher.plot)));
    assert_says(watcher.log.join("\n"), &["ana switches pump on", "oil drips"]);

    watcher.obey(Command::Seek(700), 0);
    let frame = watcher.type_in("begin ana talk ben say=\"Not \\\"yet\\\" & # so\"", 600);
    assert!(frame.tick == 1300 && frame.clock.last == 1300 && !frame.clock.is_scripted);
    assert!(highest(&watcher.plot) == 0.0 && watcher.plot.last().unwrap()[0] > 43.0, "{:?}", watcher.plot);
    assert!(!watcher.log.join("\n").contains("pump on"));
    assert_says(watcher.log.join("\n"), &["Connect the return line", "Not \"yet\" & # so"]);
    watcher.assert_replays(&Desk::new(), "workshop");
}

#[test]
fn contests_stops_rewinds_and_loads_all_come_out_in_the_script() {
    let (desk, scenario) = (Desk::new(), load("workshop".as_ref()));
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    let save = desk.path("a save").display().to_string();
    for line in [
        "try ana grasp wrench & ben grasp wrench",
        "ana look ben",
        "ana stop",
        "ben walk to=[(1 + 1) * 1 m, 0, 2 m]",
        "rewind 1 s",
        "nonsense",
        "expect false",
    ] {
        watcher.type_in(line, 70);
        watcher.assert_replays(&desk, "workshop");
    }
    for line in [
        format!("save {save}"),
        "ana walk pump".to_owned(),
        format!("load {save}"),
        "ana walk unit".to_owned(),
    ] {
        watcher.type_in(&line, 20);
    }
    watcher.assert_replays(&desk, "workshop");
    assert!(watcher.obey(Command::Seek(0), 0).tick > 300, "the run now starts at the save");
}

#[test]
fn a_trainee_s_frames_menus_and_plots_hold_no_hidden_field() {
    let text = plug_scenario().replace("with.thread.size = \"M16\" }", "with.thread = { size = \"M16\", rated_torque = \"37 Nm\" }, hidden = [\"thread.size\", \"thread.rated_torque\"] }");
    let scenario =
        Desk::with(&[("s.toml", &format!("start = ['holds(ana, small_plug)']\n{text}"))]).load("s.toml");
    for (players, is_shown) in [(vec![], true), (vec!["ana".to_owned()], false)] {
        let mut watcher = Watcher::of(&scenario, Options { players, ..Options::new(Sandbox::new) });
        let frame = watcher.obey(
            Command::Watch {
                actor: Some(watcher.id("ana")),
                selected: Some(watcher.id("block")),
                all_relations: true,
            },
            0,
        );
        let section = frame
            .sheet
            .as_ref()
            .unwrap()
            .sections
            .iter()
            .position(|section| section.capacity == "thread")
            .unwrap();
        watcher.obey(
            Command::Plot(Some(FieldName {
                thing: watcher.id("block"),
                section,
                field: "rated_torque".to_owned(),
            })),
            2,
        );
        assert_eq!(serde_json::to_string(&frame).unwrap().contains("M16"), is_shown);
        assert_eq!(format!("{:?}", watcher.menu("block")).contains("M16"), is_shown);
        assert_eq!(!watcher.plot.is_empty(), is_shown);
    }
}

#[test]
fn plugins_and_content_choose_gestures_by_name() {
    let scenario = r#"
start = ["holds(ana, wrench)", "engaged(plug, block)"]
[verbs.greet]
roles.other = "humanoid"
reach = false
duration = "2 s"
gesture = [{ name = "wave", at = "other" }, { name = "look", by = "other", at = "actor" }]
[verbs.pat]
roles.thing = "weight"
roles.hand = { needs = "hand", resource_of = "actor" }
duration = "1 s"
[objects]
ana = { is = "human", at = [0, 0, 0.7] }
ben = { is = "human", at = [2, 0, 0], gesture = { name = "sit", when = "plug.turns > 0" } }
block = { is = "threaded_block" }
plug = { is = "plug" }
wrench = { is = "wrench" }
"#;
    let scenario = Desk::with(&[("s.toml", scenario)]).load("s.toml");
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    let mut acts = |line: &str| {
        let (frame, stage) = (watcher.type_in(line, 10), watcher.live.presenter(0).stage.clone());
        watcher.type_in("ana stop", 2);
        let name = |thing: Option<ThingId>| thing.map_or("-", |thing| &stage.thing(thing).name);
        let all = stage
            .actors
            .iter()
            .flat_map(|actor| frame.body(*actor).unwrap().acts.iter().map(move |act| (*actor, act)));
        all.map(|(actor, act)| {
            format!(
                "{} {} {} {} {}",
                name(Some(actor)),
                act.gesture,
                name(act.target),
                name(act.hand),
                name(act.tool)
            )
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(acts("ana greet ben"), ["ana wave ben - -", "ben look ana - -"]);
    assert_eq!(acts("ana pat block"), ["ana reach block ana.left_hand -"]);
    assert_eq!(acts("ana screw plug"), ["ana turn plug ana.right_hand wrench", "ben sit - - -"]);
}

#[test]
fn a_story_is_shown_step_by_step_comes_out_as_a_script_and_can_be_told_again() {
    let desk = Desk::with(&[("s.plan", "(take jesse rope)\n(die kid)")]);
    let (scenario, line) = (load("western".as_ref()), format!("story '{}'", desk.path("s.plan").display()));
    let script =
        storm_script::Script::compile(&storm_pack::SourceFile::new("s", &line, 1), &scenario).unwrap();
    let mut watcher = Watcher::of(&scenario, Options::new(Sandbox::new));
    watcher.live.queue(script);
    let captions = |frame: Frame| frame.showings.into_iter().map(|own| own.caption).collect::<Vec<String>>();
    assert_eq!(captions(watcher.obey(Command::Pause(false), 60)), ["Jesse takes a rope", "The Kid dies"]);
    watcher.obey(Command::Pause(false), 900);
    watcher.assert_replays(&desk, "western");
    desk.write("s.plan", "(die rose)");
    assert_eq!(captions(watcher.obey(Command::PlayScript, 60)), ["Rose dies"]);
}
