//! Places the camera for each setup, and then for each picture.

use storm_protocol::{Viewpoint, Work};
use storm_scene::{Angle, FilmEditor, FilmFrame, Footage, Scene};

use super::{Beat, Setup};
use crate::edited::EditedFrame;

/// In seconds: how long the camera takes to come from the whole scene to a part, and from one part to the next.
const APPROACH: f64 = 0.9;
const PAN: f64 = 0.4;

/// A close-up of the work's parts. With no work, it is the scenario's opening view.
pub fn view_of_work(scene: &Scene, work: &[Work], aspect: f32, previous: Option<Viewpoint>) -> Viewpoint {
    let parts: Vec<_> = work.iter().map(|work| work.part).collect();
    let view = match work {
        [] => None,
        [only] => Some(scene.work_view(only, aspect, previous)),
        [first, ..] => scene.view_of_things(&parts, first.actor, 0.0, aspect, previous),
    };
    view.unwrap_or_else(|| Angle::Opening.viewpoint(scene, aspect))
}

/// Whether one view shows much the same place as the other, from much the same side.
fn is_near(one: Viewpoint, other: Viewpoint) -> bool {
    let [back, other_back] = [one, other].map(|view| view.eye - view.target);
    let distance = back.length().max(other_back.length());
    back.angle_between(other_back) < 1.0 && one.target.distance(other.target) < distance
}

/// A view on the way between two. The distance changes by equal factors, so the approach looks even.
fn between(from: Viewpoint, to: Viewpoint, share: f32) -> Viewpoint {
    let share = share * share * (3.0 - 2.0 * share);
    let [back, last_back] = [from, to].map(|view| view.eye - view.target);
    let [far, near] = [back.length(), last_back.length()];
    let distance = far * (near / far).powf(share);
    // The target must arrive as fast as the picture narrows, or it would be out of the picture on the way.
    let arrived = if (far - near).abs() > 0.2 * far { (far - distance) / (far - near) } else { share };
    let target = from.target.lerp(to.target, arrived);
    let direction = (back / far).slerp(last_back / near, share);
    Viewpoint { eye: target + direction * distance, target, fov: from.fov + (to.fov - from.fov) * share }
}

fn place_cameras(editor: &FilmEditor<'_>, setups: &[Setup]) -> Vec<Viewpoint> {
    let mut scene = Scene::new(editor.stage.clone());
    let mut footage = Footage::new((editor.frames)());
    let mut previous = None;
    let place = |setup: &Setup| {
        footage.advance(&mut scene, setup.tick);
        let view = view_of_work(&scene, &setup.work, editor.aspect, previous);
        previous = Some(view).filter(|_| !setup.work.is_empty());
        view
    };
    setups.iter().map(place).collect()
}

/// A move of the camera that has yet to end.
struct Glide {
    from: Viewpoint,
    /// The number of its first picture, and how many it takes.
    start: usize,
    length: usize,
}

pub(super) fn frame(editor: &FilmEditor<'_>, setups: &[Setup], beats: &[Beat]) -> Vec<EditedFrame> {
    let views = place_cameras(editor, setups);
    let mut scene = Scene::new(editor.stage.clone());
    let mut footage = Footage::new((editor.frames)());
    let mut frames: Vec<EditedFrame> = Vec::new();
    let mut shot = 0;
    for beats in beats.chunk_by(|one, other| one.setup == other.setup) {
        let Setup { work, tick: key_tick } = &setups[beats[0].setup];
        let placed = views[beats[0].setup];
        let glide = frames.last().filter(|_| !work.is_empty()).and_then(|last| {
            let from = last.camera.view;
            let seconds =
                if last.work.is_empty() { APPROACH } else { is_near(from, placed).then_some(PAN)? };
            let total: usize = beats.iter().map(|beat| editor.pictures_in(beat.seconds)).sum();
            Some(Glide { from, start: frames.len(), length: editor.pictures_in(seconds).min(total / 2 + 1) })
        });
        let is_same = |last: &EditedFrame| last.camera.view == placed && last.step == beats[0].step;
        shot += usize::from(!frames.last().is_some_and(is_same));
        for beat in beats {
            let count = editor.pictures_in(beat.seconds);
            let [from, until] = beat.ticks;
            let tick_of = |picture: usize| from + (until - from) * (picture + 1) as f64 / count as f64;
            let lateness = |picture: &usize| ((tick_of(*picture) - key_tick).abs() * 100.0) as u64;
            let still = (0..count).rev().min_by_key(lateness).filter(|_| beat.has_still);
            for picture in 0..count {
                footage.advance(&mut scene, tick_of(picture));
                let mut view = if let [only] = &work[..] { scene.follow_work(placed, only) } else { placed };
                if let Some(Glide { from, start, length }) = glide
                    && frames.len() + 1 < start + length
                {
                    view = between(from, view, (frames.len() + 1 - start) as f32 / length as f32);
                }
                let sphere = work.first().map(|work| scene.work_sphere(work));
                let camera = FilmFrame {
                    tick: tick_of(picture),
                    shot,
                    kind: if work.is_empty() { "wide" } else { "work" },
                    view,
                    showing: beat.step.clone(),
                    head: sphere.map_or(view.target, |sphere| sphere.centre),
                    partner: None,
                    place: None,
                    names_place: false,
                };
                frames.push(EditedFrame {
                    camera,
                    work: work.clone(),
                    sphere,
                    step: beat.step.clone(),
                    is_still: still == Some(picture),
                    texts: beat.texts.clone(),
                });
            }
        }
    }
    frames
}
