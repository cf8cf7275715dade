//! What must hold whatever people ask for, and whatever they type.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use storm_sim::{Input, Simulation};
use storm_world::declarations::Access;
use storm_world::{Event, ObjectId, Offer, Request, World};

use crate::support::{Desk, file, start, wait};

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
                    || tick.request_results.iter().any(Result::is_ok),
                "offers were all refused"
            );
            verbs_used.borrow_mut().extend(input.requests.iter().map(|request| request.verb.clone()));
            for _ in 0..=pause {
                assert_eq!(tick.events.iter().find(|event| matches!(event, Event::PluginFailure(_))), None);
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
