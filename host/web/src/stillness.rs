//! Tells when the picture need not be drawn again, which spares a tablet's battery. A figure that only
//! breathes counts as still.

use glam::{Affine3A, Vec2};
use storm_protocol::{Body, Frame, Viewpoint};
use storm_scene::{Drawing, Lens};

/// Figures and hoses go on moving for about this long after the run's last change, in seconds.
const SETTLING_SECONDS: f32 = 1.5;
/// A camera glides for ever, so a move of less than this share of its distance counts as none.
const SLIGHT: f32 = 5e-4;

#[derive(Default)]
pub(crate) struct Stillness {
    seconds_left: f32,
    tick: u64,
    bodies: Vec<Option<Body>>,
    /// The shapes that belong to no thing, such as the drops of a spray, which move while no body does.
    effects: Vec<Affine3A>,
    view: Option<(Viewpoint, Vec2)>,
}

impl Stillness {
    /// Whether anything has moved lately.
    pub(crate) fn is_moving(&mut self, frame: &Frame, lens: &Lens, drawing: &Drawing, seconds: f32) -> bool {
        let is_active = |body: &Body| body.pace > 0.0 || !body.acts.is_empty();
        let has_ticked = std::mem::replace(&mut self.tick, frame.tick) != frame.tick;
        let has_new_bodies = self.bodies != frame.bodies;
        if has_new_bodies {
            self.bodies.clone_from(&frame.bodies);
        }
        self.seconds_left -= seconds;
        if has_new_bodies || (has_ticked && frame.bodies.iter().flatten().any(is_active)) {
            self.seconds_left = SETTLING_SECONDS;
        }
        let shapes = drawing.shapes.iter().flatten().filter(|shape| shape.thing.is_none());
        let effects: Vec<_> = shapes.map(|shape| shape.matrix).collect();
        let have_effects_moved = effects.len() != self.effects.len()
            || effects.iter().zip(&self.effects).any(|(one, other)| !one.abs_diff_eq(*other, SLIGHT));
        if have_effects_moved {
            self.effects = effects;
        }
        self.has_camera_moved(lens) || have_effects_moved || self.seconds_left > 0.0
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
