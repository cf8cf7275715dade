//! A world in which nothing is due skips its ticks, and nobody can tell.

use std::path::Path;

use storm_protocol::wire::FrameBaseline;
use storm_sandbox::Sandbox;
use storm_session::{Follower, Options, Session};
use storm_sim::Input;

use crate::support::{Desk, asking, load, start};

/// Picks a hammer up, and then waits. Returns the number of skipped ticks, and the tick of the last milestone.
fn skipped_and_last_milestone(procedure: &str) -> (usize, u64) {
    let objects = "[objects]\nana.is = 'human'\nhammer = { is = 'hammer', at = [0.3, 0, 0] }";
    let scenario = Desk::with(&[("s.toml", &format!("{objects}\n[procedure]\n{procedure}"))]).load("s.toml");
    let (mut resting, mut full) = (start(&scenario), start(&scenario));
    let (mut skipped, mut last) = (0, 0);
    for now in 1..=600 {
        let input = if now == 10 { asking(&full, "ana grasp hammer") } else { Input::default() };
        // A simulation that is given a state runs its next tick in full.
        full.set_state(full.state().clone());
        let (tick, expected) = (resting.tick(&input), full.tick(&input));
        assert!(!expected.is_skipped);
        assert_eq!((&tick.milestones, resting.hash()), (&expected.milestones, full.hash()), "tick {now}");
        skipped += usize::from(tick.is_skipped);
        last = if tick.milestones.is_empty() { last } else { now };
    }
    (skipped, last)
}

#[test]
fn a_hold_and_a_time_limit_end_a_rest() {
    let step = "sequence = ['one']\n[procedure.steps.one]\nsay = 'Do it.'";
    for procedure in [
        format!("{step}\ngoal = 'holds(ana, hammer)'\nhold = '10 s'"),
        format!("{step}\ngoal = 'hammer.position.y > 9 m'\ntime_limit = '10 s'"),
        format!("time_limit = '10 s'\n{step}\ngoal = 'hammer.position.y > 9 m'"),
    ] {
        let (skipped, last) = skipped_and_last_milestone(&procedure);
        assert!(skipped > 500 && last > 300, "{skipped} and {last} in {procedure}");
    }
}

#[test]
fn a_procedure_that_reads_the_time_never_rests() {
    let step = "sequence = ['one']\n[procedure.steps.one]\nsay = 'Do it.'";
    for procedure in [
        format!("{step}\ngoal = 'time() >= 10 s'"),
        format!(
            "{step}\ngoal = 'hammer.position.y > 9 m'\n[procedure.rules.late]\nnever = 'time() >= 10 s'\nsay = 'Late.'"
        ),
    ] {
        assert_eq!(skipped_and_last_milestone(&procedure), (0, 300), "{procedure}");
    }
}

#[test]
fn a_fan_turns_in_a_compact_window_that_is_sent_nothing_but_the_time() {
    let scenario = load(Path::new("workshop/filter"));
    let mut session = Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
    let things = session.presenter(0).stage.things.len();
    let (mut server, mut window) = (FrameBaseline::compact(things), FrameBaseline::blank(things));
    let (mut follower, mut earlier) = (Follower::default(), Vec::new());
    for round in 0..4 {
        (0..900).for_each(|_| assert!(session.idle()));
        let delta = server.delta_to_changes(session.follow(0, &mut follower), None).unwrap();
        assert_eq!(delta.has_news(), round == 0);
        let bodies = window.apply(delta).unwrap().bodies;
        assert!(bodies == session.frame(0).bodies && bodies != earlier);
        earlier = bodies;
    }
    assert!(session.resting_ticks() > 900);
}

#[test]
fn only_a_dial_that_is_linear_in_time_has_a_ramp() {
    for (angle, rate) in [
        ("time() * 2 rad / 1 s", Some(2.0)),
        ("1 rad - (time() + 1 s) * 3 rad / 1 s", Some(-3.0)),
        ("self.position.y < 1 m ? time() * 1 rad / 2 s : 0 rad", Some(0.5)),
        ("self.position.y > 1 m ? time() * 1 rad / 2 s : 0 rad", None),
        ("time() < 5 s ? time() * 1 rad / 1 s : 0 rad", None),
        ("min(time(), 5 s) * 1 rad / 1 s", None),
        ("time() * time() * 1 rad / 1 s / 1 s", None),
    ] {
        let look =
            format!("{{ shape = 'box', size = [1, 1, 1], joint = {{ hinge = 'y', by = '{angle}' }} }}");
        let scenario = Desk::with(&[("s.toml", &format!("[objects]\nfan.look = {look}"))]).load("s.toml");
        let session = Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
        let ramps = session.frame(0).bodies.remove(0).unwrap().ramps;
        assert_eq!(ramps.first().map(|ramp| ramp.rate), rate, "{angle}");
    }
}
