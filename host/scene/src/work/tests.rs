use std::sync::Arc;

use glam::{Vec2, Vec3};
use storm_protocol::{
    Body, Form, Frame, Handling, Look, Piece, Pose, Primitive, Stage, Thing, ThingId, Work,
};

use crate::{Drawing, Lens, Scene, View};

const BASE: ThingId = ThingId(0);
const LID: ThingId = ThingId(1);
const GEAR: ThingId = ThingId(2);
const PLUG: ThingId = ThingId(3);
const LID_SEAT: usize = 4;

/// A block that holds a gear, then a lid over the gear, and a plug that leaves by its side.
fn unit() -> Scene {
    let boxes = [
        ([0.3, 0.1, 0.3], 0.0),
        ([0.3, 0.1, 0.3], 0.1),
        ([0.04, 0.04, 0.04], 0.11),
        ([0.02, 0.02, 0.02], 0.04),
    ];
    let (mut stage, mut frame) = (Stage::default(), Frame::default());
    for (position, (size, height)) in boxes.into_iter().enumerate() {
        let size = Vec3::from(size);
        let shape = Piece::plain(Form::Shape { primitive: Primitive::Box, size, glows: false });
        stage.looks.push(Look { pieces: vec![Piece { pose: Pose::at(Vec3::Y * size.y / 2.0), ..shape }] });
        stage.things.push(Thing { size, look: Some(position as u32), ..Thing::default() });
        let carrier = (position > 0).then(|| ThingId((LID_SEAT + position - 1) as u32));
        let pose = Pose::at(Vec3::Y * (1.0 + height));
        frame.bodies.push(Some(Body { pose, carrier, is_fastened: carrier.is_some(), ..Body::default() }));
    }
    for (filling_order, exit) in [(2, vec![]), (1, vec![]), (3, vec![Vec3::X])] {
        stage.things.push(Thing { owner: Some(BASE), filling_order, exit, ..Thing::default() });
        frame.bodies.push(Some(Body { carrier: Some(BASE), ..Body::default() }));
    }
    let mut scene = Scene::new(Arc::new(stage));
    scene.update(&frame, &frame, 0.0);
    scene
}

fn close_up(scene: &Scene, work: &Work, sees_inside: bool) -> (Lens, Drawing) {
    let screen = Vec2::new(640.0, 360.0);
    let view = scene.work_view(work, screen.x / screen.y, None);
    let lens = Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 };
    let drawing = scene.draw(&View { work: std::slice::from_ref(work), sees_inside, ..View::new(&lens) });
    (lens, drawing)
}

#[test]
fn a_close_up_makes_its_part_large_and_ghosts_only_what_hides_it() {
    let scene = unit();
    let work = Work { handling: Handling::Remove, ..Work::on(GEAR) };
    let (lens, drawing) = close_up(&scene, &work, true);
    let span = 2.0 * scene.work_sphere(&work).radius / lens.distance() / lens.pixel_angle();
    assert!((0.2..0.7).contains(&(span / lens.screen.y)), "{span}");
    assert_eq!(Vec::from_iter(drawing.ghosts), [LID]);
    assert_eq!(Vec::from_iter(drawing.accents), [GEAR]);
    assert!(close_up(&scene, &work, false).1.ghosts.is_empty());
}

#[test]
fn a_covered_part_is_known_to_be_covered_until_its_cover_is_a_ghost() {
    let scene = unit();
    let work = Work::on(GEAR);
    for (sees_inside, is_covered) in [(false, true), (true, false)] {
        let (lens, drawing) = close_up(&scene, &work, sees_inside);
        assert_eq!(scene.is_covered(GEAR, lens.view.eye, &drawing), is_covered);
        assert!(!scene.is_covered(LID, lens.view.eye, &drawing));
    }
}

#[test]
fn an_arrow_points_along_the_way_out() {
    let scene = unit();
    for (part, way) in [(LID, Vec3::Y), (PLUG, Vec3::X)] {
        let (_, drawing) = close_up(&scene, &Work { handling: Handling::Remove, ..Work::on(part) }, true);
        let head = drawing.marks[Primitive::Cone as usize][0].matrix;
        assert!(head.transform_vector3(Vec3::Y).normalize().dot(way) > 0.99);
    }
}

#[test]
fn an_exploded_view_clears_each_part_of_the_earlier_ones_along_its_way() {
    let mut scene = unit();
    assert_eq!(scene.assemblies(), [BASE]);
    assert_eq!(scene.members(BASE), [GEAR, LID, PLUG]);
    scene.explode(Some((BASE, 1.0)));
    let [base, lid, gear, plug] = [BASE, LID, GEAR, PLUG].map(|thing| scene.own_bounds(thing).unwrap());
    assert!(base.high.y < gear.low.y && gear.high.y < lid.low.y);
    assert!(base.high.x < plug.low.x && (plug.low.y - 1.04).abs() < 1e-5);
    scene.explode(None);
    assert_eq!(scene.pose(LID).position, Vec3::Y * 1.1);
}
