//! The user's camera, and how the pointer moves it.

use glam::{Quat, Vec2, Vec3};
use storm_protocol::{ThingId, Viewpoint};

use crate::Scene;
use crate::angle::{Angle, close_up, from_eyes, over_shoulder};
use crate::animation::wrap_angle;

const MIN_ASPECT: f32 = 1.35;
/// The camera looks up at its target only from above this height, in metres.
const LOWEST_EYE: f32 = 0.3;
const RADIANS_A_POINT: f32 = 0.006;
const DISTANCES: (f32, f32) = (0.04, 500.0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CameraMode {
    Orbit,
    Follow,
    FirstPerson,
    /// The camera cuts automatically, to follow a story.
    Film,
    /// The camera goes to a lesson's step, and to the work.
    Work,
}

pub struct CameraRig {
    pub mode: CameraMode,
    /// The angle that the orbit camera goes to at its next update.
    pending_angle: Option<Angle>,
    orbit: Viewpoint,
    /// The thing that the orbit camera was last sent to.
    subject: Option<ThingId>,
    /// How far the user has turned and zoomed a camera that follows the actor.
    turned: Vec2,
    zoom: f32,
    shown: Option<Viewpoint>,
    /// How much the orbit camera's view was last widened, for a narrow picture.
    widening: f32,
}

/// Turns and zooms a view about its target, but never under the ground or over the top.
fn orbited(view: Viewpoint, turn: Vec2, zoom: f32) -> Viewpoint {
    let offset = view.eye - view.target;
    let distance = (offset.length() * zoom).clamp(DISTANCES.0, DISTANCES.1);
    // A close-up may look up at its part from below.
    let lowest = (0.02 + (LOWEST_EYE - view.target.y).min(0.0) / distance).max(-0.9).asin();
    let pitch = (offset.normalize_or(Vec3::Z).y.asin() + turn.y).clamp(lowest, 1.55);
    let rotation = Quat::from_rotation_y(offset.x.atan2(offset.z) - turn.x) * Quat::from_rotation_x(-pitch);
    Viewpoint { eye: view.target + rotation * Vec3::Z * distance, ..view }
}

impl CameraRig {
    pub fn new(angle: Angle) -> Self {
        let (mode, angle) = match angle {
            Angle::Follow(_) => (CameraMode::Follow, Angle::Opening),
            Angle::FirstPerson(_) => (CameraMode::FirstPerson, Angle::Opening),
            Angle::Work => (CameraMode::Work, Angle::Opening),
            angle => (CameraMode::Orbit, angle),
        };
        let orbit = Viewpoint { eye: Vec3::ONE, target: Vec3::ZERO, fov: Viewpoint::DEFAULT_FOV };
        let subject = angle.subject();
        Self {
            mode,
            pending_angle: Some(angle),
            orbit,
            subject,
            turned: Vec2::ZERO,
            zoom: 1.0,
            shown: None,
            widening: 1.0,
        }
    }

    /// After a reload, keeps the camera where it is and maps its subject to the new id.
    pub fn restage(&mut self, same: impl Fn(Option<ThingId>) -> Option<ThingId>) {
        self.subject = same(self.subject);
        self.pending_angle = self.pending_angle.take().map(|angle| match angle.subject() {
            None => angle,
            subject => same(subject).map_or(Angle::Opening, Angle::Close),
        });
    }

    /// If the view is from one of the scenario's cameras and that camera has been edited, moves to its new
    /// viewpoint.
    pub fn follow_cameras(&mut self, earlier: &[(String, Viewpoint)], edited: &[(String, Viewpoint)]) {
        let mut used = earlier.iter().filter(|(_, view)| view.target == self.orbit.target);
        let changed = used.find_map(|old| edited.iter().find(|new| new.0 == old.0 && new.1 != old.1));
        self.pending_angle = changed.map(|(_, view)| Angle::Fixed(*view)).or(self.pending_angle);
    }

    pub fn switch(&mut self, mode: CameraMode) {
        (self.mode, self.turned, self.zoom) = (mode, Vec2::ZERO, 1.0);
    }

    pub fn go_to(&mut self, angle: Angle) {
        (self.mode, self.pending_angle, self.subject) = (CameraMode::Orbit, Some(angle), angle.subject());
    }

    pub fn subject(&self, actor: Option<ThingId>) -> Option<ThingId> {
        if matches!(self.mode, CameraMode::Follow | CameraMode::FirstPerson) { actor } else { self.subject }
    }

    pub fn first_person_actor(&self, actor: Option<ThingId>) -> Option<ThingId> {
        actor.filter(|_| self.mode == CameraMode::FirstPerson)
    }

    /// A drag either turns the view or pans it. It is in the units of `height`, which is the picture's.
    pub fn steer(&mut self, drag: Vec2, is_turning: bool, zoom: f32, height: f32) {
        let turn = if is_turning { drag * RADIANS_A_POINT } else { Vec2::ZERO };
        if matches!(self.mode, CameraMode::Film | CameraMode::Work) && (drag != Vec2::ZERO || zoom != 1.0) {
            // The user carries on from the picture as it is, even in mid-move.
            self.cut_to(widened(self.shown.unwrap_or(self.orbit), self.widening.recip()));
            self.mode = CameraMode::Orbit;
        }
        if matches!(self.mode, CameraMode::Follow | CameraMode::FirstPerson) {
            self.turned = (self.turned + turn).clamp(Vec2::new(f32::MIN, -1.0), Vec2::new(f32::MAX, 1.0));
            self.zoom = (self.zoom * zoom).clamp(0.55, 10.0);
        } else if turn != Vec2::ZERO || zoom != 1.0 {
            self.orbit = orbited(self.orbit, turn, zoom);
        } else if drag != Vec2::ZERO {
            let back = self.orbit.eye - self.orbit.target;
            let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
            let metres = 2.0 * back.length() * (self.orbit.fov / 2.0).tan() / height;
            let shift = (Vec3::Y.cross(right) * drag.y * 1.5 - right * drag.x) * metres;
            self.orbit.eye += shift;
            self.orbit.target += shift;
        }
    }

    /// Jumps to a view. If the user takes over the camera, they continue from there.
    pub fn cut_to(&mut self, view: Viewpoint) {
        (self.orbit, self.shown, self.pending_angle, self.subject) = (view, Some(view), None, None);
    }

    /// Glides to a view.
    pub(super) fn aim(&mut self, view: Viewpoint) {
        (self.orbit, self.subject) = (view, None);
    }

    pub fn viewpoint(
        &mut self,
        scene: &Scene,
        actor: Option<ThingId>,
        aspect: f32,
        seconds: f32,
    ) -> Viewpoint {
        self.orbit = match (self.pending_angle.take(), self.shown) {
            (Some(Angle::Close(thing)), Some(view)) => close_up(scene, thing, view.eye - view.target, aspect),
            (Some(angle), _) => angle.viewpoint(scene, aspect),
            (None, _) => self.orbit,
        };
        let (wanted, responsiveness) = match (self.mode, actor) {
            (CameraMode::Follow, Some(actor)) => {
                (orbited(over_shoulder(scene, actor), self.turned, self.zoom), 3.0)
            }
            (CameraMode::FirstPerson, Some(actor)) => {
                // When the actor walks, the view turns back to face ahead.
                if scene.body(actor).is_some_and(|body| body.pace > 0.0) {
                    self.turned *= (-3.0 * seconds).exp();
                }
                let view = from_eyes(scene, actor);
                let forward = view.target - view.eye;
                let pitch = (forward.normalize().y.asin() + self.turned.y).clamp(-1.45, 1.2);
                let turn = Quat::from_rotation_y(forward.x.atan2(forward.z) + self.turned.x)
                    * Quat::from_rotation_x(-pitch);
                (Viewpoint { target: view.eye + turn * Vec3::Z * forward.length(), ..view }, 10.0)
            }
            (CameraMode::Work, _) => {
                // The camera draws back on a long move, so that the trainee sees where it is going.
                let travel = self.shown.map_or(0.0, |shown| shown.target.distance(self.orbit.target));
                let eye =
                    self.orbit.target + (self.orbit.eye - self.orbit.target).clamp_length_min(2.5 * travel);
                (Viewpoint { eye, ..self.orbit }, 5.0)
            }
            _ => (self.orbit, 14.0),
        };
        let mut view =
            self.shown.map_or(wanted, |shown| glide(shown, wanted, 1.0 - (-responsiveness * seconds).exp()));
        if self.first_person_actor(actor).is_some() {
            // Trailing behind the head would show the inside of the neck.
            view.target = wanted.eye + (view.target - view.eye).normalize_or(Vec3::Z) * 1.5;
            view.eye = wanted.eye;
        }
        self.shown = Some(view);
        // Panels that narrow the picture must not cut off the sides of the scene.
        self.widening = (MIN_ASPECT / aspect).clamp(1.0, 2.0);
        if self.mode == CameraMode::Orbit { widened(view, self.widening) } else { view }
    }
}

fn widened(view: Viewpoint, factor: f32) -> Viewpoint {
    Viewpoint { fov: 2.0 * ((view.fov / 2.0).tan() * factor).atan(), ..view }
}

/// Interpolates between two views, going around the target and not through it.
fn glide(from: Viewpoint, to: Viewpoint, share: f32) -> Viewpoint {
    let [one, other] = [from, to].map(|view| view.eye - view.target);
    let turn = wrap_angle(other.x.atan2(other.z) - one.x.atan2(one.z));
    let offset = (Quat::from_rotation_y(turn * share) * one)
        .lerp(Quat::from_rotation_y(turn * (share - 1.0)) * other, share);
    let target = from.target.lerp(to.target, share);
    Viewpoint { eye: target + offset, target, fov: from.fov + (to.fov - from.fov) * share }
}
