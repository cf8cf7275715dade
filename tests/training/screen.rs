//! What a technician's viewer is sent: a few actions, plain words, and the procedure's units.

use storm_protocol::{Command, MenuItem};
use storm_sandbox::Sandbox;
use storm_session::Options;
use storm_training::Mode;

use crate::live::Watcher;
use crate::support::{Desk, assert_says, load};

fn technician(job: &str, mode: Mode, language: &str) -> (Watcher, Vec<String>) {
    let scenario = load(format!("workshop/{job}").as_ref());
    let script = scenario
        .script
        .as_ref()
        .unwrap()
        .text
        .lines()
        .filter(|line| line.starts_with("ana ") || line.starts_with("wait "));
    let players = scenario.procedure.as_ref().unwrap().roles.iter().map(|role| role.name.clone()).collect();
    let options =
        Options { players, mode, language: Some(language.to_owned()), ..Options::new(Sandbox::new) };
    (Watcher::of(&scenario, options), script.map(str::to_owned).collect())
}

fn perform(watcher: &mut Watcher, line: &str) {
    let last = watcher.type_in(line, 0).clock.last;
    watcher.obey(Command::Seek(last), 0);
}

fn every_menu(watcher: &mut Watcher) -> Vec<(String, Vec<MenuItem>)> {
    let stage = watcher.live.presenter(0).stage.clone();
    let things = stage.all().filter(|(id, _)| stage.click_target(*id) == *id);
    things.map(|(_, thing)| (thing.label.clone(), watcher.menu(&thing.name))).collect()
}

#[track_caller]
fn assert_plain(text: &str) {
    let letters: Vec<char> = text.chars().collect();
    let has_path = letters
        .windows(3)
        .any(|three| three[1] == '.' && three[0].is_alphabetic() && three[2].is_alphabetic());
    assert!(!has_path && !text.contains(['_', '`', '[', '{']) && !text.contains("graspable"), "{text}");
}

#[test]
fn menus_are_short_and_plain_all_through_the_jobs() {
    for (job, language) in [("filter", "en"), ("wheel", "fr"), ("diagnosis", "en"), ("hydraulics", "fr")] {
        let (mut watcher, script) = technician(job, Mode::Practise, language);
        for (position, line) in script.iter().take(24).enumerate() {
            perform(&mut watcher, line);
            for (label, menu) in if position % 8 == 3 { every_menu(&mut watcher) } else { Vec::new() } {
                if std::env::var_os("SHOW").is_some() {
                    println!("== {job} {line}: {label}");
                    for item in &menu {
                        println!(
                            "  {} {} | {} {:?}",
                            if item.line.is_none() {
                                "-"
                            } else if item.is_folded {
                                "."
                            } else {
                                "+"
                            },
                            item.title,
                            item.words,
                            item.parameters.iter().map(|p| (&p.unit, p.range)).collect::<Vec<_>>()
                        );
                    }
                } else {
                    assert_plain(&label);
                    menu.iter().for_each(|item| assert_plain(&format!("{}: {}", item.title, item.words)));
                }
                let possible = menu.iter().filter(|item| item.line.is_some());
                let shown = possible.clone().filter(|item| !item.is_folded).count();
                assert!(shown <= 4 && (shown > 0 || possible.count() == 0), "{label}: {menu:#?}");
            }
        }
        watcher.log.iter().filter(|entry| !entry.starts_with('>')).for_each(|entry| {
            println!("LOG {entry}");
            if std::env::var_os("SHOW").is_none() {
                assert_plain(entry)
            }
        });
    }
}

#[test]
fn the_filter_job_reads_in_psi_and_a_wrench_keeps_its_size() {
    let (mut watcher, _) = technician("filter", Mode::Practise, "en");
    for line in ["ana read unit.gauge", "ana grasp small_wrench", "ana unscrew bowl"] {
        perform(&mut watcher, line);
    }
    let log = watcher.log.join("\n");
    assert_says(&log, &["3675 psi", "24 mm"]);
    assert!(!log.contains(" bar"), "{log}");
}

#[test]
fn a_value_is_given_in_the_unit_of_the_procedure() {
    let desk = Desk::with(&[(
        "s.toml",
        r#"
[capacities.regulator]
fields.setting = { default = "1 bar" }
[verbs.adjust]
roles.thing = { needs = "regulator" }
parameters.pressure = { unit = "bar", min = "0 bar", max = "10 bar" }
effects = ["thing.setting = pressure"]
[objects]
ana = { is = "human" }
air_regulator = { at = [0.3, 1, 0.3], with.regulator = {} }
[procedure]
sequence = ["set"]
steps.set = { say = "Set 90 psi.", goal = "abs(air_regulator.setting - 90 psi) < 1 psi" }
"#,
    )]);
    let options = Options { players: vec!["ana".to_owned()], ..Options::new(Sandbox::new) };
    let mut watcher = Watcher::of(&desk.load("s.toml"), options);
    let pressure = watcher.menu("air_regulator").remove(0).parameters.remove(0);
    assert!(pressure.unit == "psi" && pressure.is_required, "{pressure:?}");
    assert_eq!(pressure.range.map(|range| range.map(f64::round)), Some([0.0, 145.0]));
    watcher.choose("air_regulator", "Adjust", &["90"], 90);
    assert!(watcher.live.standing().unwrap().score.has_passed, "{:#?}", watcher.log);
}
