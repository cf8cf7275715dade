//! What must hold whatever people ask for, and whatever they type.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use storm_pack::{Location, SourceFile, Target};
use storm_runtime::Script;
use storm_sim::{Input, Simulation};
use storm_world::declarations::Access;
use storm_world::{Event, ObjectId, Offer, Request, World};

use crate::support::{Desk, LOADER, file, load, start, wait};

pub(crate) fn seeded(cases: u32) -> TestRunner {
    let cases = std::env::var("STORM_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

const PLAYGROUND: &str = r#"
start = ["coupled(hose.a, pump.p1)"]

[verbs.destroy]
roles.victim = "faulty"
effects = ["victim.poke()"]

[objects]
ana = { is = "human", at = [0, 0, 1] }
ben = { is = "human", at = [1, 0, 1] }
robot = { is = "three_armed_robot", at = [-1, 0, 1] }
bench = { is = "bench" }
engine = { is = "engine", at = [2.5, 0, 0], with.noise.range = "2 m" }
hammer = { is = "hammer", on = "bench", with.faulty = { how = "vanish", when = "poke" } }
nail = { is = "nail", on = "bench" }
plank = { is = "plank", on = "bench", with.surface = {}, with.faulty = { how = "vanish", when = "poke" } }
wrench = { is = "wrench", on = "bench" }
plug = { is = "plug", on = "bench", with.thread.size = "M16", with.lock_nut = {} }
block = { is = "threaded_block", on = "bench", with.thread.size = "M16", with.faulty = { how = "vanish", when = "poke" } }
padlock = { is = "padlock", on = "bench" }
pump = { is = "pump", on = "bench", parts.p3 = false, parts.p4 = false }
hose = { is = "hose", on = "bench", with.faulty = { how = "vanish", when = "poke" } }
"#;

pub(crate) fn playground() -> String {
    let (robot, driver, faulty) = (
        file("tests/scenarios/types/robot.toml"),
        file("tests/scenarios/plugins/power_driver.wasm"),
        file("tests/scenarios/plugins/faulty.wasm"),
    );
    format!("imports = ['{robot}']\nplugins = ['{driver}', '{faulty}']\n{PLAYGROUND}")
}

fn authored(world: &World) -> Vec<ObjectId> {
    world.objects().filter(|object| world.content().spec(*object).is_some()).collect()
}

fn request(actor: ObjectId, offer: &Offer) -> Request {
    Request { actor, verb: offer.verb.clone(), targets: offer.targets.clone(), settings: Vec::new() }
}

pub(crate) fn assert_coherent(world: &World) {
    let resources: BTreeSet<ObjectId> = world.objects().flat_map(|object| world.resources(object)).collect();
    let mut claims: BTreeMap<ObjectId, ObjectId> = BTreeMap::new();
    for relation in world.objects() {
        let Some((kind, filled)) = world.roles(relation) else { continue };
        for (role, value) in world.catalog().relation(kind).roles.iter().zip(filled) {
            for participant in value.objects() {
                assert!(world.exists(participant), "{} outlives its {}", world.name(relation), role.name);
                let rival = (role.access != Access::Shared && resources.contains(&participant))
                    .then(|| claims.insert(participant, relation))
                    .flatten();
                assert_eq!(
                    rival.map(|rival| world.name(rival)),
                    None,
                    "{} is also in {}",
                    world.name(participant),
                    world.name(relation)
                );
            }
        }
    }
    assert!(resources.iter().all(|resource| world.held_by(*resource).len() <= 1));
}

fn assert_offers_are_all_that_would_be_accepted(simulation: &mut Simulation, actor: ObjectId) {
    let world = simulation.world().clone();
    let (objects, offers): (Vec<ObjectId>, BTreeSet<Offer>) =
        (authored(&world), simulation.offers(actor).into_iter().collect());
    let mut accepted: BTreeSet<Offer> = BTreeSet::new();
    for verb in world.catalog().verbs().filter(|verb| !verb.is_unlisted) {
        let extend = |tuples: Vec<Vec<ObjectId>>, _| {
            tuples
                .iter()
                .flat_map(|tuple| objects.iter().map(|next| [&tuple[..], &[*next]].concat()))
                .collect()
        };
        let tried = verb
            .targets
            .iter()
            .fold(vec![Vec::new()], extend)
            .into_iter()
            .map(|targets| Offer { verb: verb.name.clone(), targets });
        accepted.extend(tried.filter(|offer| simulation.why_not(&request(actor, offer)).is_none()));
    }
    assert_eq!(offers.difference(&accepted).next(), None, "offered, but refused");
    // A request can name a whole in place of its part. Offers name the part.
    let stands_for = |whole: &ObjectId, part: &ObjectId| {
        whole == part || world.name(*part).starts_with(&(world.name(*whole) + "."))
    };
    for extra in accepted.difference(&offers) {
        let is_covered = |offer: &Offer| {
            offer.verb == extra.verb
                && extra.targets.iter().zip(&offer.targets).all(|(whole, part)| stands_for(whole, part))
        };
        assert!(offers.iter().any(is_covered), "accepted, but not offered: {extra:?}");
    }
}

#[test]
fn random_commands_keep_the_world_coherent_and_the_offers_exact() {
    let scenario = Desk::with(&[("s.toml", &playground())]).load("s.toml");
    let actors = ["ana", "ben", "robot"].map(|name| scenario.content.find(name).unwrap());
    let verbs_used = std::cell::RefCell::new(BTreeSet::new());
    // In each turn, each actor draws a verb and then one of its offers, so that rare verbs get their share.
    let turns = prop::collection::vec(([any::<(usize, usize)>(); 3], 0..60_u32), 80);
    let test = |turns: Vec<([(usize, usize); 3], u32)>| {
        let mut simulation = start(&scenario);
        for (turn, (draws, pause)) in turns.into_iter().enumerate() {
            let mut input = Input::default();
            for (actor, (verb, choice)) in actors.into_iter().zip(draws) {
                let mut offers = simulation.offers(actor);
                offers.retain(|offer| {
                    choice % 8 == 0
                        || !["destroy", "poke", "release", "put", "give", "walk", "look"]
                            .contains(&offer.verb.as_str())
                });
                let groups: Vec<&[Offer]> = offers.chunk_by(|one, other| one.verb == other.verb).collect();
                match groups.get(verb % (groups.len() + 1)) {
                    Some(group) => input.requests.push(request(actor, &group[choice / 8 % group.len()])),
                    None => input.stops.push(actor),
                }
            }
            let mut tick = simulation.tick(&input);
            assert!(
                !input.stops.is_empty()
                    || input.requests.is_empty()
                    || tick.verdicts.iter().any(Result::is_ok),
                "offers were all refused"
            );
            verbs_used.borrow_mut().extend(input.requests.iter().map(|request| request.verb.clone()));
            for _ in 0..=pause {
                assert_eq!(tick.events.iter().find(|event| matches!(event, Event::Fault(_))), None);
                assert_coherent(simulation.world());
                tick = simulation.tick(&Input::default());
            }
            if turn % 16 == 15 {
                assert_offers_are_all_that_would_be_accepted(&mut simulation, actors[turn % 3]);
                let mut loaded = simulation.load(&simulation.save().unwrap()).unwrap();
                [&mut simulation, &mut loaded].into_iter().for_each(|each| wait(each, 20));
                assert_eq!(loaded.hash(), simulation.hash());
            }
        }
        Ok(())
    };
    seeded(24).run(&turns, test).unwrap();
    let unused: Vec<&str> =
        ["grasp", "give", "nail", "insert", "screw", "unscrew", "remove", "lock", "talk", "destroy"]
            .into_iter()
            .filter(|verb| !verbs_used.borrow().contains(*verb))
            .collect();
    assert!(unused.is_empty(), "the commands never came to {unused:?}");
}

/// Cuts, repeats and replaces a few pieces of a text.
fn mutations(text: String) -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(
        &[
            "",
            "\"",
            "'",
            "`",
            "(",
            ")",
            "[",
            "]",
            "{",
            "}",
            ".",
            ",",
            "=",
            "&",
            "!",
            "-",
            "\n",
            " ",
            "é",
            "1e999",
            "0",
            "999999999999",
            "°",
            "#",
            "self",
            "_",
        ][..],
    );
    prop::collection::vec((any::<usize>(), 0..6_usize, pieces), 1..4).prop_map(move |edits| {
        let mut text = text.clone();
        for (position, length, piece) in edits {
            let start = text.floor_char_boundary(position % text.len());
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
        }
        text
    })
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
                drop(storm_runtime::Session::start(&scenario, Default::default(), |_, _| {}));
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
