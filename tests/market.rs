//! The market, left alone for half an hour.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, Vec3Swizzles};
use storm_behavior::BehaviorEvent;
use storm_sim::{Input, Simulation};
use storm_world::ObjectId;

use crate::support::{Desk, load, start, value};

/// Two people whose centres are nearer than this are seen to overlap.
const OVERLAP: f64 = 0.35;

fn all(simulation: &Simulation, kind: &str) -> Vec<ObjectId> {
    value(simulation, &format!("nearby({kind}, well, 1000 m)")).objects().collect()
}

#[test]
fn the_market_s_own_scripts_pass() {
    assert_eq!(Desk::new().storm(&["test", "market", "--json"]).exits(0).end()["failed"], 0);
}

#[test]
fn five_minutes_show_every_tree() {
    let scenario = load("market".as_ref());
    for seed in 0..4 {
        let plugins = Box::new(storm_sandbox::Sandbox::new(&scenario.plugins));
        let mut simulation = Simulation::start(scenario.simulation_inputs(), seed, plugins).unwrap().0;
        let mut started = BTreeSet::new();
        for happening in (0..9000).flat_map(|_| simulation.tick(&Input::default()).behavior_events) {
            match happening {
                BehaviorEvent::Started(event) => _ = started.insert(event.tree),
                BehaviorEvent::NodeError { .. } | BehaviorEvent::PluginFailure(_) => panic!("{happening:?}"),
                _ => {}
            }
        }
        let trees = "Conversation Argument Haggle ExchangeItem ShakeHands CrowdDisperse Approach Follow FollowTarget Pickup RespondToTeam Chase";
        let missing: Vec<&str> = trees.split(' ').filter(|tree| !started.contains(*tree)).collect();
        assert!(missing.is_empty(), "with seed {seed}, {missing:?} never start");
    }
}

#[test]
fn half_an_hour_loses_nothing_and_traps_nobody() {
    const TICKS: u64 = 30 * 60 * 30;
    let mut simulation = start(&load("market".as_ref()));
    let (villagers, goods, stalls) =
        (all(&simulation, "villager"), all(&simulation, "goods"), all(&simulation, "stall"));
    let people = [all(&simulation, "local"), all(&simulation, "team")].concat();
    assert!(villagers.len() >= 40 && goods.len() >= 20 && stalls.len() == 6);
    let coins = |simulation: &Simulation| -> f64 {
        let names = all(simulation, "local").into_iter().map(|local| simulation.world().name(local));
        names.map(|name| value(simulation, &format!("{name}.coins")).as_number()).sum()
    };
    let (wealth, mut sales, mut broken_off) = (coins(&simulation), 0, 0);
    let (mut input, mut under_way) = (Input::default(), BTreeMap::new());
    let mut rested: BTreeMap<ObjectId, (DVec2, u64)> = BTreeMap::new();
    let (mut overlaps, mut overlapping, mut longest) = (BTreeMap::new(), 0, 0);
    for tick in 1..=TICKS {
        for happening in simulation.tick(&std::mem::take(&mut input)).behavior_events {
            match happening {
                BehaviorEvent::Started(event) => _ = under_way.insert(event.number, (tick, event)),
                BehaviorEvent::Finished { event, status: outcome, .. } => {
                    under_way.remove(&event.number);
                    sales += u32::from(event.tree == "ExchangeItem" && outcome.name() == "success");
                    broken_off += u32::from(event.tree == "ExchangeItem" && outcome.name() == "preempted");
                }
                BehaviorEvent::NodeError { .. } | BehaviorEvent::PluginFailure(_) => panic!("{happening:?}"),
                _ => {}
            }
        }
        let world = simulation.world();
        for (since, event) in under_way.values() {
            assert!(tick - since < 30 * 150, "{event:?} has not ended");
            // Every third exchange is broken off, each at another point.
            if event.tree == "ExchangeItem"
                && event.number % 3 == 0
                && tick - since == 10 + event.number * 7 % 80
            {
                input
                    .stops
                    .extend(world.content().find(&event.cast[1].to_english(storm_world::Audience::Author)));
            }
        }
        let spots: Vec<DVec2> =
            people.iter().map(|person| world.pose(*person).unwrap().position.xz()).collect();
        for (one, (person, spot)) in people.iter().zip(&spots).enumerate() {
            for stall in &stalls {
                let pose = world.pose(*stall).unwrap();
                let within =
                    (pose.rotation.inverse() * (world.pose(*person).unwrap().position - pose.position)).abs();
                assert!(
                    within.x > 1.3 || within.z > 0.4,
                    "{} is in {} at tick {tick}",
                    world.name(*person),
                    world.name(*stall)
                );
            }
            for other in (0..one).filter(|other| spots[*other].distance(*spot) < OVERLAP) {
                let (since, last) = overlaps.entry((one, other)).or_insert((tick, tick));
                (*since, *last) = (if *last + 1 < tick { tick } else { *since }, tick);
                (overlapping, longest) = (overlapping + 2, longest.max(tick + 1 - *since));
            }
            let rest = rested.entry(*person).or_insert((*spot, tick));
            if rest.0.distance(*spot) > 1.0 || !villagers.contains(person) {
                *rest = (*spot, tick);
            }
            assert!(tick - rest.1 < 30 * 150, "{} is stuck at tick {tick}", world.name(*person));
        }
        if tick % 300 == 0 {
            assert_eq!((coins(&simulation), all(&simulation, "goods").len()), (wealth, goods.len()));
            let cast: usize = under_way.values().map(|(_, event)| event.cast.len()).sum();
            let busy = value(&simulation, "count(other in nearby(local, well, 1000 m): other.event != '')")
                .as_number();
            assert!(busy as usize <= cast + 4, "{busy} are cast, and events have {cast}");
        }
    }
    let astray = "count(ware in nearby(goods, well, 1000 m): !ware.holder && !on(ware, _))";
    assert_eq!(value(&simulation, astray).as_number(), 0.0);
    let share = overlapping as f64 / (TICKS as f64 * people.len() as f64);
    println!(
        "{sales} exchanges, {broken_off} broken off; overlapping {:.4}% of the time, at most {longest} ticks",
        100.0 * share
    );
    assert!(sales > 50 && broken_off > 10);
    assert!(share < 0.004 && longest < 90);
}
