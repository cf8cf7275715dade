//! The window's camera, and how the pointer moves it.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};
use kiss3d::egui::{PointerButton, Response, Ui};
use storm_protocol::{ThingId, Viewpoint};
use storm_scene::{Angle, EYES_FOV, Scene, close_up, from_eyes, over_shoulder};

const MIN_ASPECT: f32 = 1.35;
const RADIANS_A_POINT: f32 = 0.006;
const DISTANCES: (f32, f32) = (0.15, 500.0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Orbit,
    Follow,
    FirstPerson,
    /// The camera cuts automatically, to follow a story.
    Film,
}

pub(super) struct CameraRig {
    pub(super) mode: Mode,
    /// The angle that the orbit camera goes to at its next update.
    pending_angle: Option<Angle>,
    orbit: Viewpoint,
    /// The thing that the orbit camera was last sent to.
    subject: Option<ThingId>,
    /// How far the user has turned and zoomed a camera that follows the actor.
    turned: Vec2,
    zoom: f32,
    shown: Option<Viewpoint>,
}

/// Turns and zooms a view about its target, but never under the ground or over the top.
fn orbited(view: Viewpoint, turn: Vec2, zoom: f32) -> Viewpoint {
    let offset = view.eye - view.target;
    let pitch = (offset.normalize_or(Vec3::Z).y.asin() + turn.y).clamp(0.02, 1.55);
    let direction =
        Quat::from_rotation_y(offset.x.atan2(offset.z) - turn.x) * Quat::from_rotation_x(-pitch) * Vec3::Z;
    Viewpoint {
        eye: view.target + direction * (offset.length() * zoom).clamp(DISTANCES.0, DISTANCES.1),
        ..view
    }
}

impl CameraRig {
    pub(super) fn new(angle: Angle) -> Self {
        let (mode, first_angle) = match angle {
            Angle::Follow(_) => (Mode::Follow, Angle::Opening),
            Angle::FirstPerson(_) => (Mode::FirstPerson, Angle::Opening),
            angle => (Mode::Orbit, angle),
        };
        let orbit = Viewpoint { eye: Vec3::ONE, target: Vec3::ZERO, fov: Viewpoint::DEFAULT_FOV };
        Self {
            mode,
            pending_angle: Some(first_angle),
            orbit,
            subject: first_angle.subject(),
            turned: Vec2::ZERO,
            zoom: 1.0,
            shown: None,
        }
    }

    /// After a reload, keeps the camera where it is and maps its subject to the new id.
    pub(super) fn restage(&mut self, same: impl Fn(Option<ThingId>) -> Option<ThingId>) {
        self.subject = same(self.subject);
        self.pending_angle = self.pending_angle.take().map(|angle| match angle.subject() {
            None => angle,
            subject => same(subject).map_or(Angle::Opening, Angle::Close),
        });
    }

    /// If the view is from one of the scenario's cameras and that camera has been edited, moves to its new
    /// viewpoint.
    pub(super) fn follow_cameras(&mut self, earlier: &[(String, Viewpoint)], edited: &[(String, Viewpoint)]) {
        let used = earlier.iter().filter(|(_, view)| view.target == self.orbit.target);
        let mut changed = used.filter_map(|(name, view)| {
            edited.iter().find(|(edited_name, now)| edited_name == name && now != view)
        });
        self.pending_angle =
            changed.next().map(|(_, view)| Angle::Fixed(*view)).or(self.pending_angle.take());
    }

    pub(super) fn switch(&mut self, mode: Mode) {
        (self.mode, self.turned, self.zoom) = (mode, Vec2::ZERO, 1.0);
    }

    pub(super) fn go_to(&mut self, angle: Angle) {
        (self.mode, self.pending_angle, self.subject) = (Mode::Orbit, Some(angle), angle.subject());
    }

    pub(super) fn subject(&self, actor: Option<ThingId>) -> Option<ThingId> {
        if matches!(self.mode, Mode::Orbit | Mode::Film) { self.subject } else { actor }
    }

    pub(super) fn first_person_actor(&self, actor: Option<ThingId>) -> Option<ThingId> {
        actor.filter(|_| self.mode == Mode::FirstPerson)
    }

    pub(super) fn steer(&mut self, ui: &Ui, area: &Response) {
        let drag = Vec2::new(area.drag_delta().x, area.drag_delta().y);
        let turn = if area.dragged_by(PointerButton::Primary) { drag * RADIANS_A_POINT } else { Vec2::ZERO };
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let zoom = if area.hovered() { (-0.012 * scroll).exp() / pinch } else { 1.0 };
        if self.mode == Mode::Film && (drag != Vec2::ZERO || zoom != 1.0) {
            self.mode = Mode::Orbit;
        }
        if !matches!(self.mode, Mode::Orbit | Mode::Film) {
            self.turned = (self.turned + turn).clamp(Vec2::new(f32::MIN, -1.0), Vec2::new(f32::MAX, 1.0));
            return self.zoom = (self.zoom * zoom).clamp(0.55, 10.0);
        }
        if turn != Vec2::ZERO || zoom != 1.0 {
            self.orbit = orbited(self.orbit, turn, zoom);
        } else if drag != Vec2::ZERO {
            let back = self.orbit.eye - self.orbit.target;
            let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
            let metres = 2.0 * back.length() * (self.orbit.fov / 2.0).tan() / area.rect.height();
            let shift = (Vec3::Y.cross(right) * drag.y * 1.5 - right * drag.x) * metres;
            self.orbit =
                Viewpoint { eye: self.orbit.eye + shift, target: self.orbit.target + shift, ..self.orbit };
        }
    }

    /// Jumps to a view. If the user takes over the camera, they continue from there.
    pub(super) fn cut_to(&mut self, view: Viewpoint) {
        (self.orbit, self.shown, self.pending_angle, self.subject) = (view, Some(view), None, None);
    }

    pub(super) fn viewpoint(
        &mut self,
        scene: &Scene,
        actor: Option<ThingId>,
        aspect: f32,
        seconds: f32,
    ) -> Viewpoint {
        self.orbit = match (self.pending_angle.take(), self.shown) {
            (Some(Angle::Close(thing)), Some(shown)) => {
                close_up(scene, thing, shown.eye - shown.target, aspect)
            }
            (Some(angle), _) => angle.viewpoint(scene, aspect),
            (None, _) => self.orbit,
        };
        let (wanted, responsiveness): (Viewpoint, f32) = match (self.mode, actor) {
            (Mode::Follow, Some(actor)) => {
                (orbited(over_shoulder(scene, actor), self.turned, self.zoom), 3.0)
            }
            (Mode::FirstPerson, Some(actor)) => {
                // When the actor walks, the view turns back to face ahead.
                if scene.body(actor).is_some_and(|body| body.pace > 0.0) {
                    self.turned *= (-3.0 * seconds).exp();
                }
                let view = from_eyes(scene, actor);
                let forward = view.target - view.eye;
                let pitch = (forward.normalize().y.asin() + self.turned.y).clamp(-1.45, 1.2);
                let turn = Quat::from_rotation_y(forward.x.atan2(forward.z) + self.turned.x)
                    * Quat::from_rotation_x(-pitch);
                (
                    Viewpoint { target: view.eye + turn * Vec3::Z * forward.length(), fov: EYES_FOV, ..view },
                    10.0,
                )
            }
            _ => (self.orbit, 14.0),
        };
        let mut view =
            self.shown.map_or(wanted, |shown| glide(shown, wanted, 1.0 - (-responsiveness * seconds).exp()));
        if self.first_person_actor(actor).is_some() {
            // Trailing behind the head would show the inside of the neck.
            view = Viewpoint {
                eye: wanted.eye,
                target: wanted.eye + (view.target - view.eye).normalize_or(Vec3::Z) * 1.5,
                ..view
            };
        }
        self.shown = Some(view);
        // Panels that narrow the picture must not cut off the sides of the scene.
        let widening = (MIN_ASPECT / aspect).clamp(1.0, 2.0);
        match self.mode {
            Mode::Orbit => Viewpoint { fov: 2.0 * ((view.fov / 2.0).tan() * widening).atan(), ..view },
            _ => view,
        }
    }
}

/// Interpolates between two views, going around the target and not through it.
fn glide(from: Viewpoint, to: Viewpoint, share: f32) -> Viewpoint {
    let [one, other] = [from, to].map(|view| view.eye - view.target);
    let turn = (other.x.atan2(other.z) - one.x.atan2(one.z) + PI).rem_euclid(TAU) - PI;
    let offset = (Quat::from_rotation_y(turn * share) * one)
        .lerp(Quat::from_rotation_y(turn * (share - 1.0)) * other, share);
    let target = from.target.lerp(to.target, share);
    Viewpoint { eye: target + offset, target, fov: from.fov + (to.fov - from.fov) * share }
}
