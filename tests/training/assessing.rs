//! An assessment gives nothing away, and marks the answers that the trainee could have known.

use std::collections::BTreeSet;

use storm_protocol::{Command, FieldName, Update};
use storm_sandbox::Sandbox;
use storm_session::Options;
use storm_training::Mode;

use super::{bench, charges, play_with, steps};
use crate::live::Watcher;
use crate::support::{Desk, assert_says, file, load};

const ASSESSED: [&str; 4] = ["--as", "fitter", "--mode", "assess"];

fn filter_job_until(line: &str) -> String {
    let script = std::fs::read_to_string(file("content/workshop/filter.script")).unwrap();
    script.split_once(line).unwrap().0.to_owned()
}

#[test]
fn a_trainee_reads_only_what_a_person_could_see() {
    for mode in ["guide", "practise", "assess"] {
        let script = "show element_a\nshow bowl\nshow unit\nshow unit.gauge\nshow unit.bleed.open\nana inspect element_a\n\
            show element_a.seen";
        let run =
            play_with(&Desk::new(), "workshop/filter", &["--as", "fitter", "--mode", mode], script).exits(0);
        let [element, bowl, unit, gauge, is_open, finding] = &run.results()[..] else {
            panic!("{}", run.stdout)
        };
        assert!(element["capacities"]["filter_element"].get("sound").is_none(), "{element}");
        let thread = bowl["capacities"]["thread"].as_object().unwrap();
        assert!(
            thread.contains_key("head") && thread.keys().all(|field| !field.contains("torque")),
            "{bowl}"
        );
        assert!(unit["capacities"]["vessel"].get("pressure").is_none(), "{unit}");
        assert!(gauge["capacities"]["gauge"]["pressure"]["value"].is_number(), "{gauge}");
        assert!(*is_open == false && *finding == "its pleats are crushed");
    }
    let author = Desk::new().play("workshop/filter", "show element_a.sound\nshow bowl.rated_torque").exits(0);
    assert!(author.results()[0] == false && author.results()[1]["value"] == 40.0);
}

#[test]
fn no_line_of_an_assessed_trainee_reveals_an_answer() {
    let lines = [
        "show element_a.sound",
        "show bowl.rated_torque",
        "show unit.pressure",
        "show first(spare in filter_element: spare.sound)",
        "expect bowl.torque > 39 Nm",
        "wait until element_b.sound",
        "ana screw bowl torque=bowl.rated_torque",
    ];
    for line in lines {
        assert_says(
            play_with(&Desk::new(), "workshop/filter", &ASSESSED, line).exits(1).stdout,
            &["cannot be seen"],
        );
    }
    let run =
        play_with(&Desk::new(), "workshop/filter", &ASSESSED, "why ana remove bowl\ntry ana remove bowl");
    assert_says(&run.stdout, &["still screwed"]);
    assert!(!run.stdout.contains("Nm"), "{}", run.stdout);
}

#[test]
fn a_pack_keeps_its_secrets_without_saying_so_and_can_list_what_is_visible() {
    let scenario = "[types.fuse]\nis = 'thing'\nfields = { blown = false, rating = '5 A', make = 'Acme' }\n\
        with.component.shape = 'blade'\n\
        [objects]\nida = { is = 'human' }\nfuse = { is = 'fuse', at = [1, 0, 0] }\n\
        holder = { at = [2, 1, 0], with.seat.accepts = 'blade' }\n\
        [procedure]\nsequence = ['fit']\nsteps.fit.goal = 'seated(fuse, holder) && !fuse.blown'\n";
    let fields = |extra: &str| {
        let desk = Desk::with(&[("s.toml", &format!("{scenario}{extra}"))]);
        let run = play_with(&desk, "s.toml", &["--as", "ida", "--mode", "assess"], "show fuse").exits(0);
        run.results()[0]["capacities"]["fuse"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(fields(""), ["make"]);
    assert_eq!(fields("visible = ['fuse.rating']"), ["rating", "make"]);
}

#[test]
fn an_assessed_trainee_gives_the_torque() {
    let start = filter_job_until("ana screw bowl");
    let script =
        format!("{start}refuse ana screw bowl because missing_parameter\nana screw bowl torque=40 Nm");
    let end = play_with(&Desk::new(), "workshop/filter", &ASSESSED, &script).exits(0).end();
    assert_eq!(end["mistakes"], 0);
    let practice =
        play_with(&Desk::new(), "workshop/filter", &["--as", "fitter"], &format!("{start}ana screw bowl"));
    assert_eq!(steps(&practice.exits(0), "done").last().unwrap(), "close_up");
}

#[test]
fn a_value_that_a_declared_verb_sets_is_asked_for_and_judged() {
    let desk =
        bench("sequence = ['set']\nsteps.set = { say = 'Set the timer.', goal = 'timer.delay == 7 s' }");
    let verb = "[capacities.timer]\nfields.delay = '0 s'\n[verbs.dial]\nroles.timer = 'timer'\n\
        parameters.delay = '7 s'\neffects = ['timer.delay = delay']\n[objects]\ntimer.with.timer = {}";
    desk.replace("s.toml", "[objects]", verb);
    let script =
        "refuse ana dial timer because missing_parameter\nana dial timer delay=5 s\nana dial timer delay=7 s";
    let run = play_with(&desk, "s.toml", &["--mode", "assess"], script).exits(0);
    assert_eq!(
        (charges(&run), run.end()["procedure"].as_str()),
        (vec!["value".to_owned()], Some("complete"))
    );
    assert_says(&run.events("mistake")[0]["reason"], &["5 s", "7 s"]);
}

#[test]
fn an_assessments_menu_and_plots_tell_no_value() {
    let options =
        Options { players: vec!["fitter".to_owned()], mode: Mode::Assess, ..Options::new(Sandbox::new) };
    let mut watcher = Watcher::of(&load("workshop/filter".as_ref()), options);
    for line in filter_job_until("ana screw bowl").lines().filter(|line| !line.starts_with('#')) {
        watcher.type_in(line, 0);
        while watcher.live.frame(0).tick < watcher.live.frame(0).clock.last {
            watcher.live.tick();
        }
    }
    let items = watcher.menu("bowl");
    let screw = items.iter().find(|item| item.title == "Screw").unwrap();
    assert!(screw.line.is_some() && screw.parameters[0].name == "torque", "{screw:?}");
    assert!(!format!("{items:?}").contains("40"), "{items:#?}");
    let mut plotted = |thing: &str| {
        let thing = watcher.id(thing);
        watcher
            .live
            .apply(0, Command::Plot(Some(FieldName { thing, section: 0, field: "pressure".to_owned() })));
        watcher
            .live
            .drain(0, false)
            .iter()
            .any(|update| matches!(update, Update::Plot { points, .. } if !points.is_empty()))
    };
    assert_eq!([plotted("unit.gauge"), plotted("unit")], [true, false]);
}

#[test]
fn a_trainee_who_gives_no_seed_gets_a_fresh_one_that_is_recorded() {
    let desk = Desk::new();
    let seed = |flags: &[&str]| {
        play_with(&desk, "workshop/diagnosis", flags, "").exits(0).end()["seed"].as_u64().unwrap()
    };
    let seeds: BTreeSet<_> = (0..3).map(|_| seed(&["--as", "technician"])).collect();
    assert_eq!(seeds.len(), 3);
    assert_eq!([seed(&[]), seed(&["--as", "technician", "--seed", "7"])], [0, 7]);
    let recorded = seed(&["--mode", "assess", "--record", "a.rec"]);
    assert_says(std::fs::read_to_string(desk.path("a.rec")).unwrap(), &[&format!("\"seed\":{recorded},")]);
    desk.storm(&["replay", "a.rec"]).exits(0);
}

/// Plays the diagnosis whose drawn fault is this one, from the first two readings on.
fn diagnose(fault: &str, rest: &str) -> crate::support::Run {
    let content = &load("workshop/diagnosis".as_ref()).content;
    let seed = (0..3).find(|seed| content.drawn_fault(*seed).unwrap().name == fault).unwrap();
    let script = format!("ana switch_on pump\nwait 4 s\nana read rig.before\nana read rig.after\n{rest}");
    play_with(&Desk::new(), "workshop/diagnosis", &["--seed", &seed.to_string()], &script).exits(0)
}

#[test]
fn after_an_injected_fault_the_latest_reading_counts() {
    let drop = "show rig.before.pressure - rig.after.pressure\n";
    let inject = "inject filter\nwait 4 s\n";
    let read = "ana read rig.before\nana read rig.after\n";
    let drops = diagnose("relief", &format!("{drop}{inject}{drop}")).results();
    let [old, new] = [0, 1]
        .map(|at| format!("ana answer {} {}\n", drops[at]["value"], drops[at]["unit"].as_str().unwrap()));
    let mistakes = |rest: String| charges(&diagnose("relief", &rest)).len();
    assert_eq!(mistakes(format!("{inject}{read}{new}ana answer filter\nexpect step == 'stop'")), 0);
    assert_eq!(mistakes(format!("{inject}{read}{old}")), 1);
    assert_eq!([mistakes(format!("{inject}{old}")), mistakes(format!("{inject}{new}"))], [0, 0]);
}

#[test]
fn a_test_that_a_fault_has_outdated_can_be_made_again() {
    let first = "ana answer 2 bar\n";
    let test = "ana close rig.load\nwait 3 s\nana read rig.before\nana open rig.load\n";
    let run = diagnose(
        "pump",
        &format!("{first}{test}inject relief\nwait 3 s\n{test}ana answer relief\nexpect step == 'stop'"),
    );
    assert_eq!(charges(&run), [""; 0]);
}

#[test]
fn a_reading_from_before_some_work_is_not_overwritten_by_a_later_look() {
    let desk = bench(
        "sequence = ['look', 'pump', 'ask']\nsteps.look = { do = 'inspect bellows', bind.first = 'bellows.strokes' }\n\
        steps.pump.goal = 'bellows.strokes == 2'\nsteps.ask = { ask = 'How many at first?', answer = 'first' }",
    );
    desk.replace("s.toml", "with.bellows = {}", "with.bellows = {}, with.inspectable = {}");
    let script = "ana inspect bellows\nana stroke bellows\nana inspect bellows\nana stroke bellows\nana inspect bellows\nana answer 0";
    assert_eq!(desk.play("s.toml", script).exits(0).end()["score"], 1.0);
}
