//! Every reader that we wrote is fed mangled input. It may refuse, but not panic or hang.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use proptest::prelude::*;
use storm_files::Location;
use storm_pack::{SourceFile, Target};
use storm_sandbox::Sandbox;
use storm_script::Script;
use storm_session::Options;

use crate::errands::{DOMAIN, PLAN, PROBLEM};
use crate::properties::seeded;
use crate::support::{Desk, LOADER, Stopped, file, load, start, wait};

const PIECES: &str =
    "\" ' ` ( ) [ ] { } < > / . , ; : ? = & ! - \\ \n \0 é 1e999 0 -1 999999999999 ° # self _ $ &#0; nan";
/// What takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(180);

/// Replaces a few characters, or puts one of the text's own words or lines in place of another.
fn mutations(text: String) -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(PIECES.split(' ').chain(["", " "]).collect::<Vec<&str>>());
    prop::collection::vec((0..4, any::<[usize; 2]>(), pieces), 1..4).prop_map(move |edits| {
        let mut text = text.clone();
        for (kind, places, piece) in edits {
            let [start, other] = places.map(|own| text.floor_char_boundary(own % text.len().max(1)));
            let is_part =
                |own: char| if kind == 0 { own != '\n' } else { own.is_alphanumeric() || own == '_' };
            let around = |at: usize| {
                text[..at].trim_end_matches(is_part).len()
                    ..text.len() - text[at..].trim_start_matches(is_part).len()
            };
            let (range, new) = match kind {
                0 | 1 => (around(start), text[around(other)].to_owned()),
                _ => (start..text.floor_char_boundary(start + places[1] % 6), piece.to_owned()),
            };
            text.replace_range(range, &new);
        }
        text
    })
}

fn damage(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    // An archive's directory is at its end.
    (any::<usize>(), any::<u8>(), 0..4).prop_map(move |(place, byte, kind)| {
        let (mut own, from_end) = (bytes.clone(), place % if kind == 1 { 600 } else { bytes.len() });
        own[bytes.len() - 1 - from_end] = byte;
        own.truncate(if kind == 0 { from_end } else { bytes.len() });
        own
    })
}

impl Desk {
    /// Runs the command with one file mangled in many ways, and puts that back.
    fn mangle_with<Bytes: AsRef<[u8]> + std::fmt::Debug>(
        &self,
        name: &str,
        ways: impl Strategy<Value = Bytes>,
        command: &str,
    ) {
        let (sound, arguments) =
            (fs::read(self.path(name)).unwrap(), command.split(' ').collect::<Vec<&str>>());
        self.storm(&arguments).exits(0);
        let test = |bytes: Bytes| {
            self.write(name, bytes);
            let said = fs::File::create(self.path("said")).unwrap();
            let mut storm =
                Stopped(self.command(&arguments).stdout(Stdio::null()).stderr(said).spawn().unwrap());
            let pause = Duration::from_millis(10);
            let status = (0..PATIENCE.as_millis() / pause.as_millis()).find_map(|_| {
                std::thread::sleep(pause);
                storm.0.try_wait().unwrap()
            });
            let said = fs::read_to_string(self.path("said")).unwrap();
            prop_assert!(
                matches!(status.and_then(|own| own.code()), Some(0..=2)) && !said.contains("panicked"),
                "{status:?}: {said}"
            );
            Ok(())
        };
        seeded(40).run(&ways, test).unwrap();
        self.write(name, sound);
    }

    fn mangle(&self, name: &str, command: &str) {
        self.mangle_with(name, mutations(fs::read_to_string(self.path(name)).unwrap()), command);
    }

    fn with_pack(name: &str) -> Self {
        let desk = Self::new();
        desk.copy_folder(&file(&format!("content/{name}")), "p");
        desk.replace("p/pack.toml", &format!("name = \"{name}\""), "name = \"p\"");
        desk
    }
}

#[test]
fn trees_events_and_looks() {
    let desk = Desk::with_pack("market");
    for name in ["trees/villagers.xml", "trees/team.xml", "types/life.toml", "types/props.toml", "pack.toml"]
    {
        desk.mangle(&format!("p/{name}"), "run p --for 2s");
    }
    desk.mangle("p/trees/trade.xml", "tree check p/trees/trade.xml");
}

#[test]
fn pddl_and_plans() {
    let desk = Desk::with(&[("d.pddl", DOMAIN), ("p.pddl", PROBLEM), ("plan", PLAN)]);
    let command = "story plan --domain d.pddl --problem p.pddl";
    ["d.pddl", "p.pddl", "plan"].iter().for_each(|name| desk.mangle(name, command));
    for form in [
        "ff: found legal plan as follows\nstep 0: GO MILL ADA HOME\n 1: GO MILL BO HOME\n 2: GRAB AXE ADA MILL\n 3: RAMPAGE ADA MILL\n",
        "0.0: (go mill ada home) [1.0]\n0.0: (go mill bo home) [1.0]\n1.1: (grab axe ada mill) [1.0]\n2.2: (rampage ada mill) [1.0]",
        "PartialOrderPlan:\n actions:\n 0) go(mill, ada, home)\n 1) go(mill, bo, home)\n 2) grab(axe, ada, mill)\n 3) rampage(ada, mill)\n constraints:\n 0 < 2\n 1 < 3\n 2 < 3\n",
    ] {
        desk.write("plan", form);
        desk.mangle("plan", command);
    }
}

#[test]
fn stories_and_their_mappings() {
    let desk = Desk::with_pack("western");
    desk.mangle("p/stories/last_round.toml", "story p/stories/last_round.toml");
    let command = "story p/stories/last_round.plan --map p/stories/last_round.map.toml --state p/stories/last_round.state.toml";
    ["map.toml", "state.toml"]
        .iter()
        .for_each(|end| desk.mangle(&format!("p/stories/last_round.{end}"), command));
}

#[test]
fn procedures_and_catalogues() {
    let desk = Desk::with_pack("workshop");
    desk.write("a.script", "hint ana\nchecklist\nana switch_on pump");
    for name in ["diagnosis.toml", "diagnosis.fr.ftl", "lang/fr.ftl"] {
        desk.mangle(&format!("p/{name}"), "run p/diagnosis.toml --script a.script --lang fr");
    }
    desk.mangle("p/wheel.toml", "check p/wheel.toml");
}

#[test]
fn recordings_and_bundles() {
    let desk = Desk::with(&[("a.script", "hint ana\nana switch_off pump\nrewind 1 s\nana open unit.bleed")]);
    desk.storm(&["run", "workshop/filter", "--script", "a.script", "--record", "a.rec"]).exits(0);
    let text = fs::read_to_string(desk.path("a.rec")).unwrap();
    // Its files have hashes, so a change to them tests nothing else.
    let (files, rest) = text.split_at(text.find("{\"is\":\"start\"").unwrap());
    for command in ["replay a.rec", "report a.rec", "report a.rec --xapi"] {
        desk.mangle_with(
            "a.rec",
            mutations(rest.to_owned()).prop_map(|own| format!("{files}{own}")),
            command,
        );
    }
    let bundle = fs::read(file("tests/fixtures/bearing-0.1.storm")).unwrap();
    desk.write("b.storm", &bundle);
    desk.mangle_with("b.storm", damage(bundle), "check b.storm");
}

#[cfg(feature = "viewer")]
#[test]
fn models() {
    let desk = Desk::with(&[("s.toml", "[objects]\nbox.look = { model = 'm/box.gltf' }")]);
    desk.write_model("m", "box.gltf", &crate::gltf::gearbox());
    desk.mangle("m/box.gltf", "check s.toml");
}

#[test]
fn a_mangled_script_compiles_or_is_refused_at_a_line() {
    let scenario = load(file("tests/scenarios/bench.toml").as_ref());
    let read = |name: &str| {
        std::fs::read_to_string(file(&format!("tests/scenarios/tests/bench/{name}.script"))).unwrap()
    };
    let test = |text: String| {
        for diagnostic in
            Script::compile(&SourceFile::new("s", &text, 1), &scenario).err().unwrap_or_default()
        {
            assert!(diagnostic.render(false).contains(&format!("s:{}", diagnostic.origin.unwrap().line())));
        }
        Ok(())
    };
    seeded(2000)
        .run(&mutations(read("expressions") + &read("stripping") + &read("rewinding")), test)
        .unwrap();
}

#[test]
fn a_mangled_scenario_runs_or_is_refused_at_a_line() {
    let desk = Desk::new();
    for name in ["declared", "gearbox"] {
        let test = |text: String| {
            desk.write("s.toml", text);
            let loaded = LOADER.lock().unwrap().load(&Target::Scenario(Location::Disk(desk.path("s.toml"))));
            assert!(
                loaded.diagnostics.iter().all(|diagnostic| diagnostic.render(false).contains("s.toml:")),
                "{:?}",
                loaded.diagnostics
            );
            if let Some(scenario) = loaded.scenario.filter(|_| loaded.diagnostics.is_empty()) {
                drop(storm_session::Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}));
            }
            Ok(())
        };
        seeded(400)
            .run(
                &mutations(std::fs::read_to_string(file(&format!("tests/scenarios/{name}.toml"))).unwrap()),
                test,
            )
            .unwrap();
    }
}

#[test]
fn a_mangled_save_runs_on_or_is_refused() {
    let mut simulation = start(&load("workshop/bridge".as_ref()));
    simulation.tick(&crate::support::asking(&simulation, "ana unscrew bt.a"));
    wait(&mut simulation, 10);
    let save = simulation.save().unwrap();
    let digits: Vec<usize> = (1..save.len())
        .filter(|at| save[*at].is_ascii_digit() && !matches!(save[at - 1], b'0'..=b'9' | b'.'))
        .collect();
    let refused = std::cell::Cell::new(0);
    let test = |(position, digit): (usize, u8)| {
        let mut bytes = save.clone();
        bytes[position] = digit;
        match simulation.load(&bytes) {
            Ok(mut loaded) => wait(&mut loaded, 40),
            Err(_) => refused.set(refused.get() + 1),
        }
        Ok(())
    };
    seeded(300).run(&(prop::sample::select(digits), b'0'..=b'9'), test).unwrap();
    assert!(refused.get() > 0);
}
