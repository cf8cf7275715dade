//! Tells when the picture need not be drawn again, which spares a tablet's battery. A figure that only
//! breathes counts as still.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec2, Vec4};
use storm_protocol::{Body, Frame, Pose, ThingId, Viewpoint};
use storm_scene::{Drawing, Lens};
use wasm_bindgen::prelude::*;

/// Figures and hoses go on moving for about this long after the run's last change, in seconds.
const SETTLING_SECONDS: f32 = 1.5;
/// The picture trails the run, so it shows a dial's last turn up to this much later, in seconds.
const TRAILING_SECONDS: f32 = 0.2;
/// A camera glides for ever and a pressure creeps, so a change of less than this counts as none.
const SLIGHT: f32 = 5e-4;

#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    Still,
    /// Only something such as a fan, a needle or a spray moves.
    Detail,
    /// A highlight has changed, which the user is waiting to see.
    Highlight,
    /// The camera, a figure or a thing moves.
    Broad,
}

#[derive(Default)]
pub(crate) struct Stillness {
    /// The seconds that are left of the last move of a body, and of the last turn of a dial.
    settling: f32,
    turning: f32,
    tick: u64,
    bodies: Vec<Option<Body>>,
    /// The shapes that belong to no thing, such as the drops of a spray, which move while no body does.
    effects: Vec<Affine3A>,
    view: Option<(Viewpoint, Vec2)>,
    /// The ghosts, the accents, the section's plane, and how many shapes the arrows have.
    illustration: (BTreeSet<ThingId>, BTreeSet<ThingId>, Option<Vec4>, usize),
}

impl Stillness {
    /// How much has moved lately.
    pub(crate) fn motion(&mut self, frame: &Frame, lens: &Lens, drawing: &Drawing, seconds: f32) -> Motion {
        let is_active = |body: &Body| body.pace > 0.0 || !body.acts.is_empty();
        let has_ticked = std::mem::replace(&mut self.tick, frame.tick) != frame.tick;
        let pairs = || self.bodies.iter().zip(&frame.bodies);
        let has_moved = self.bodies.len() != frame.bodies.len()
            || pairs().any(|(one, other)| one.as_ref().map(place) != other.as_ref().map(place));
        let dials =
            pairs().filter_map(|(one, other)| Some(one.as_ref()?.dials.iter().zip(&other.as_ref()?.dials)));
        let has_turned = dials.flatten().any(|(one, other)| (one - other).abs() > SLIGHT);
        if has_moved || has_turned {
            self.bodies.clone_from(&frame.bodies);
        }
        let is_working = has_moved || (has_ticked && frame.bodies.iter().flatten().any(is_active));
        self.settling = if is_working { SETTLING_SECONDS } else { self.settling - seconds };
        self.turning = if has_turned { TRAILING_SECONDS } else { self.turning - seconds };
        let have_effects_moved = self.have_effects_moved(drawing);
        let plane = drawing.section.as_ref().map(|section| section.plane);
        let illustration = (
            drawing.ghosts.clone(),
            drawing.accents.clone(),
            plane,
            drawing.marks.iter().map(Vec::len).sum(),
        );
        let is_redrawn = std::mem::replace(&mut self.illustration, illustration) != self.illustration;
        if self.has_camera_moved(lens) || self.settling > 0.0 {
            Motion::Broad
        } else if is_redrawn {
            Motion::Highlight
        } else if have_effects_moved || self.turning > 0.0 {
            Motion::Detail
        } else {
            Motion::Still
        }
    }

    fn have_effects_moved(&mut self, drawing: &Drawing) -> bool {
        let shapes = drawing.shapes.iter().flatten().filter(|shape| shape.thing.is_none());
        let effects: Vec<_> = shapes.map(|shape| shape.matrix).collect();
        let is_same = effects.len() == self.effects.len()
            && effects.iter().zip(&self.effects).all(|(one, other)| one.abs_diff_eq(*other, SLIGHT));
        if !is_same {
            self.effects = effects;
        }
        !is_same
    }

    fn has_camera_moved(&mut self, lens: &Lens) -> bool {
        let is_same = self.view.is_some_and(|(view, screen)| {
            let moved = view.eye.distance(lens.view.eye) + view.target.distance(lens.view.target);
            screen == lens.screen && moved / lens.distance() + (view.fov - lens.view.fov).abs() < SLIGHT
        });
        if !is_same {
            self.view = Some((lens.view, lens.screen));
        }
        !is_same
    }
}

fn place(body: &Body) -> (Pose, Option<ThingId>) {
    (body.pose, body.carrier)
}
