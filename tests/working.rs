//! How hands, tools, parts and hoses are posed, judged at every tick and with no graphics.

use std::sync::Arc;

use glam::{Quat, Vec3};
use storm_pack::{Scenario, SourceFile};
use storm_protocol::{Form, Frame, Hat, Pose, Stage, ThingId};
use storm_sandbox::Sandbox;
use storm_scene::{Footage, Scene};
use storm_session::{Options, ScriptResult, Session};

use crate::support::{Desk, assert_says, load};

const BOLTS: &str = r#"
imports = ["mechanical"]
start = ["screwed(small, block.a)", "screwed(left, block.b)", "screwed(cap, block.c)", "socketed(socket, ratchet)"]
[objects]
ana = { is = "human", at = [0, 0, 0.9], turn = 180 }
bench = { is = "bench" }
small = { is = "hex_bolt", with.thread.size = "M6" }
left = { is = "hex_bolt", with.thread.size = "M10 LH" }
cap = { is = "cap_screw" }
spanner = { is = "spanner", on = "bench", with.tool.size = "10 mm" }
large = { is = "spanner", on = "bench" }
ratchet = { is = "ratchet", on = "bench" }
socket = { is = "socket" }
key = { is = "hex_key", on = "bench" }
[objects.block]
on = "bench"
at = [0, 0, 0.2]
size = [0.2, 0.1, 0.1]
parts.a = { is = "tapped_hole", at = [-0.05, 0.1, 0], with.thread.size = "M6" }
parts.b = { is = "tapped_hole", at = [0, 0.05, 0.05], turn = [90, 0, 0], with.thread.size = "M10 LH" }
parts.c = { is = "tapped_hole", at = [0.05, 0.1, 0], with.thread.size = "M8" }
"#;

/// Plays the lines, and shows each tick to `watch`. Returns the stage.
fn play(scenario: &Arc<Scenario>, lines: &str, mut watch: impl FnMut(&Scene, &Frame)) -> Arc<Stage> {
    let mut session = Session::start(scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
    let script = session.compile(&SourceFile::new("lines", lines, 1)).unwrap();
    assert!(session.play(&script) == ScriptResult::Passed, "{lines}");
    let presenter = session.version().presenter();
    let mut scene = Scene::new(presenter.stage.clone());
    let mut footage = Footage::new(Box::new(presenter.changes(session.recent(u64::MAX))));
    let (mut wound, mut followed) = (Scene::new(presenter.stage.clone()), Frame::default());
    for (changes, world) in presenter.changes(session.recent(u64::MAX)).zip(session.recent(u64::MAX)) {
        let frame = presenter.frame(&world);
        followed.apply(changes);
        assert_eq!(followed.bodies, frame.bodies, "a kept body is out of date");
        scene.update(&frame, &frame, frame.tick as f64);
        footage.advance(&mut wound, frame.tick as f64);
        assert!(scene.stage.all().all(|(thing, _)| scene.pose(thing) == wound.pose(thing)));
        watch(&scene, &frame);
    }
    scene.stage
}

fn find(stage: &Stage, name: &str) -> ThingId {
    stage.all().find(|(_, thing)| thing.name == name).unwrap().0
}

#[test]
fn a_fastener_turns_the_right_way_and_only_with_the_tool_on_its_head() {
    let scenario = Desk::with(&[("s.toml", BOLTS)]).load("s.toml");
    for (tool, tip, bolt, loosening) in [
        ("spanner", "spanner", "small", 1.0),
        ("ratchet", "socket", "left", -1.0),
        ("key", "key", "cap", 1.0),
    ] {
        let mut earlier: Option<Quat> = None;
        let mut totals = [0.0_f32; 2];
        play(
            &scenario,
            &format!("ana grasp {tool}\nana unscrew {bolt}\nana screw {bolt}"),
            |scene, frame| {
                let [ana, tip, bolt] = ["ana", tip, bolt].map(|name| find(&scene.stage, name));
                let head = scene.contact(bolt);
                let turn = earlier.replace(head.rotation).map_or(0.0, |earlier| {
                    let pointer = earlier.conjugate() * head.rotation * Vec3::Z;
                    pointer.x.atan2(pointer.z)
                });
                if turn.abs() > 0.01 {
                    let gap = head.position.distance(scene.pose(tip) * scene.stage.thing(tip).tip);
                    let declared = frame.body(ana).unwrap().acts[0].turn;
                    assert!(gap < 0.001 && turn * declared > 0.0, "{tool} at {}: {gap} {turn}", frame.tick);
                    totals[usize::from(totals[1] != 0.0 || turn * loosening < 0.0)] += turn * loosening;
                }
            },
        );
        assert!(totals[0] > 2.0 && totals[1] < -2.0, "{tool}: {totals:?}");
    }
}

#[test]
fn spanners_and_bolts_are_drawn_at_their_sizes() {
    let stage = play(&Desk::with(&[("s.toml", BOLTS)]).load("s.toml"), "", |_, _| {});
    let sizes = |name: &str| {
        stage.look(find(&stage, name)).unwrap().pieces.iter().filter_map(|piece| match piece.form {
            Form::Shape { size, .. } => Some((piece.pose.position, size)),
            _ => None,
        })
    };
    for (spanner, bolt, flats) in [("spanner", "small", 0.01), ("large", "left", 0.017)] {
        let jaws = sizes(spanner).filter(|(at, _)| at.x != 0.0);
        let opening = jaws.map(|(at, size)| 2.0 * at.x.abs() - size.x).fold(f32::MAX, f32::min);
        let head = sizes(bolt).map(|(_, size)| size.x).fold(0.0, f32::max) * 0.75_f32.sqrt();
        assert!((head - flats).abs() < 1e-5 && (flats..1.03 * flats).contains(&opening), "{head} {opening}");
    }
}

#[test]
fn a_part_leaves_its_seat_along_its_axis_and_comes_back_the_same_way() {
    let out_and_in = "ana grasp spanner\nana unscrew small\nana remove small\nana put small bench\nana grasp small\nana insert small block.a\nwait 0.5 s";
    let from_cad = "ana grasp spanner_17\nana unscrew gearbox.m10_nut\nana remove gearbox.m10_nut\nana put gearbox.m10_nut tray\n\
        ana remove gearbox.m10_washer\nwait 0.5 s\nana fit gearbox.m10_washer gearbox.m10_washer_seat\nwait 0.5 s";
    for (scenario, lines, part, clear) in [
        (Desk::with(&[("s.toml", BOLTS)]).load("s.toml"), out_and_in, "small", 0.03),
        (load("gearbox".as_ref()), from_cad, "gearbox.m10_washer", 0.015),
    ] {
        let mut path: Vec<Pose> = Vec::new();
        play(&scenario, lines, |scene, _| path.push(scene.pose(find(&scene.stage, part))));
        let offsets: Vec<Vec3> = path.iter().map(|pose| path[0].inverse() * pose.position).collect();
        assert!(
            offsets.iter().any(|offset| offset.length() > 0.2) && offsets.last().unwrap().length() < 0.01
        );
        let is_near = |offset: &&Vec3| offset.length() < clear;
        let going: Vec<Vec3> = offsets.iter().take_while(is_near).copied().collect();
        let coming: Vec<Vec3> = offsets.iter().rev().take_while(is_near).copied().collect();
        for run in [going, coming] {
            assert!(run.last().unwrap().y > clear / 2.0, "{part} must be seen on its way: {run:?}");
            for [one, next] in run.array_windows() {
                assert!(
                    next.with_y(0.0).length() < 0.001 && one.distance(*next) < 0.01,
                    "{part}: {one} {next}"
                );
            }
        }
    }
}

#[test]
fn a_hose_keeps_out_of_shapes_that_have_no_box_and_leaves_its_ends_straight() {
    let scenario = r#"
start = ["coupled(hose.a, left.p1)", "coupled(hose.b, right.p1)"]
[objects]
left = { is = "junction", at = [-0.5, 1, 0] }
right = { is = "junction", at = [0.5, 1, 0] }
hose = { is = "hose", with.hose.length = "1.6 m" }
beam = { look = { shape = "box", size = [0.3, 0.1, 3], at = [-0.135, 1, 0] } }
"#;
    play(&Desk::with(&[("s.toml", scenario)]).load("s.toml"), "wait 0.2 s", |scene, _| {
        let points = scene.cord_points(find(&scene.stage, "hose")).next().unwrap();
        let along = points.array_windows().flat_map(|[one, other]| [*one, one.midpoint(*other)]);
        let over_beam: Vec<Vec3> = along.filter(|point| (point.x + 0.135).abs() < 0.15).collect();
        assert!(!over_beam.is_empty() && over_beam.iter().all(|point| point.y > 1.055), "{over_beam:?}");
        for [tip, next] in [[0, 2], [points.len() - 1, points.len() - 3]] {
            assert!((points[next] - points[tip]).angle_between(Vec3::Y) < 0.5);
        }
    });
}

#[test]
fn only_a_lesson_with_no_set_gets_a_workshop_and_work_clothes() {
    let objects = "[objects]\nana.is = 'human'\nben = { is = 'human', at = [1, 0, 0], look = { figure = 'person', hat = 'cap' } }\nlamp.is = 'switch'\n";
    let lesson = "[procedure]\nsequence = ['on']\nsteps.on = { say = 'Switch it on.', goal = 'lamp.on' }\n";
    let staged = |text: String| {
        let stage = play(&Desk::with(&[("s.toml", &text)]).load("s.toml"), "", |_, _| {});
        let has_helmet = |name: &str| matches!(stage.look(find(&stage, name)).unwrap().pieces[0].form, Form::Figure(outfit) if outfit.hat == Hat::Helmet);
        [!stage.backdrop.is_empty(), has_helmet("ana"), has_helmet("ben")]
    };
    assert_eq!(staged(format!("{objects}{lesson}")), [true, true, false]);
    assert_eq!(staged(format!("{objects}wall = {{ is = 'wall', at = [0, 0, -2] }}\n{lesson}")), [false; 3]);
    assert_eq!(staged(objects.to_owned()), [false; 3]);
}

#[test]
fn wrong_texts_lengths_and_gestures_are_named() {
    let scenario = r#"
gestures.screwnig = "turn"
gestures.valving = { name = "turn", turn = "closes" }
[objects]
a.look = { text = "圧", height = 0.01 }
b.look = { text = "V", number = 1, height = 0.01 }
c.look = { text = ["1", "2"], height = 0.01 }
d = { is = "wrench", tip = [0, "self.weight.mass", 0] }
"#;
    let run = Desk::with(&[("s.toml", scenario)]).storm(&["check", "s.toml"]);
    let pieces = [
        "`screwing`",
        "`closes`",
        "cannot write `圧`",
        "each needs the other",
        "a list of texts",
        "self.weight.mass",
    ];
    assert_says(run.stderr, &pieces);
}
