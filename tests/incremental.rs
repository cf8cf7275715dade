//! Whatever is remembered from tick to tick, or found by a short cut, agrees with working it out in full.

use std::path::Path;

use storm_protocol::Frame;
use storm_sandbox::Sandbox;
use storm_session::{Follower, Options, ScriptResult, Session};
use storm_world::{Audience, Closure, Expression, Memo, Scope};

use crate::support::load;

fn played(name: &str) -> Session<'static> {
    let scenario = load(Path::new(name));
    let mut session = Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
    let script = session.compile(scenario.script.as_ref().unwrap()).unwrap();
    assert!(session.play(&script) == ScriptResult::Passed, "{name}");
    session
}

#[test]
fn changes_add_up_to_whole_frames_at_any_spacing() {
    for name in ["workshop/filter", "workshop/contactor", "workshop/wheel", "western/town"] {
        let session = played(name);
        let presenter = session.version().presenter();
        let worlds: Vec<_> = session.recent(u64::MAX).step_by(7).collect();
        let shown = || worlds.iter().chain(worlds.iter().rev().step_by(31)).cloned();
        let mut frame = Frame::default();
        for (changes, world) in presenter.changes(shown()).zip(shown()) {
            frame.apply(changes);
            assert!(frame.bodies == presenter.frame(&world).bodies, "{name} at tick {}", world.tick());
        }
    }
}

#[test]
fn a_world_at_rest_changes_only_the_fan_that_turns() {
    let mut session = played("workshop/filter");
    let mut follower = Follower::default();
    (0..900).for_each(|_| assert!(session.idle()));
    assert_eq!(session.follow(0, &mut follower).bodies.len(), session.frame(0).bodies.len());
    assert!(session.idle());
    let changed = session.follow(0, &mut follower).bodies;
    let names: Vec<_> =
        changed.iter().map(|(thing, _)| &session.presenter(0).stage.thing(*thing).name).collect();
    assert_eq!(names, ["pump.motor"]);
}

#[test]
fn joined_and_remembered_conditions_agree_with_a_count() {
    let session = played("workshop/filter");
    let scope = Scope::of_scenario(&session.version().scenario.content);
    for condition in [
        "each in o_ring: seated(each, unit.groove)",
        "each in filter_bowl: engaged(each, unit.head)",
        "each in filter_stand: engaged(bowl, each)",
        "each in wrench: holds(ana, each)",
        "each in [wrench]: each.carrier == bench",
        "each in [bowl, supply.a]: each.torque < 20 Nm",
    ] {
        let [any, count] = [format!("any({condition})"), format!("count({condition}) == 0")]
            .map(|text| Expression::compile(&text, &scope, None).unwrap());
        let closure = Closure { expression: &any, slots: &[] };
        let (mut memo, mut results) = (Memo::new(&closure, session.world()), Vec::new());
        for world in session.recent(u64::MAX) {
            let (result, kept) = memo.result(&closure, &world, || Some(closure.holds(&world)));
            memo = kept.unwrap_or(memo);
            let is_none = world.evaluate(&count, Audience::Author).unwrap().is_true();
            assert_eq!(result, Some(!is_none), "{condition} at tick {}", world.tick());
            results.push(result);
        }
        results.dedup();
        assert!(results.len() > 1, "{condition} never changes");
    }
}
