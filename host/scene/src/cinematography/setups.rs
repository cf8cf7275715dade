//! The cameras that might film a subject.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use storm_protocol::{Stage, Viewpoint};

use super::attention::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Wide,
    TwoShot,
    OverShoulder,
    Close,
    Medium,
    Follow,
    Authored,
}

#[derive(Clone, Copy)]
enum Mount {
    /// The camera stands at this point, and turns to keep its subject in frame.
    Tripod(Vec3),
    /// The camera keeps this offset from its subject.
    Dolly(Vec3),
    Locked(Viewpoint),
}

/// A candidate camera for a shot.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub(super) kind: Kind,
    /// The author's weight for the camera, or 1 for a generated one.
    pub(super) weight: f32,
    mount: Mount,
    fov: f32,
    /// The aim's offset from the subject, which leaves room for a partner.
    lead: Vec3,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Wide => "wide",
            Self::TwoShot => "two-shot",
            Self::OverShoulder => "over the shoulder",
            Self::Close => "close",
            Self::Medium => "medium",
            Self::Follow => "follow",
            Self::Authored => "authored",
        }
    }
}

/// The height that the picture covers at a point's distance, in metres.
pub(super) fn frame_height(view: Viewpoint, point: Vec3) -> f32 {
    2.0 * view.eye.distance(point) * (view.fov / 2.0).tan()
}

fn turned(direction: Vec3, degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * direction
}

impl Setup {
    pub(super) fn view(&self, subject: &Subject) -> Viewpoint {
        let eye = match self.mount {
            Mount::Locked(view) => return view,
            Mount::Tripod(eye) => eye,
            Mount::Dolly(offset) => subject.aim.with_y(0.0) + offset,
        };
        let view = Viewpoint { eye, target: subject.aim + self.lead, fov: self.fov };
        // The head goes on the upper third, unless that would fill the picture with floor.
        let drop = (0.2 * frame_height(view, subject.aim)).min(0.45 * subject.aim.y);
        Viewpoint { target: view.target - Vec3::Y * drop, ..view }
    }

    pub(super) fn distance(&self, subject: &Subject) -> f32 {
        self.view(subject).eye.distance(subject.head)
    }

    /// A copy that does not turn, for a subject that stays in one spot.
    pub(super) fn locked(self, subject: &Subject) -> Self {
        Self { mount: Mount::Locked(self.view(subject)), ..self }
    }

    fn new(kind: Kind, mount: Mount, fov: f32) -> Self {
        Self { kind, weight: 1.0, mount, fov, lead: Vec3::ZERO }
    }

    pub(super) fn authored(stage: &Stage) -> impl Iterator<Item = Self> {
        let weighted = stage.cameras.iter().zip(&stage.camera_weights).filter(|(_, weight)| **weight > 0.0);
        weighted.map(|((_, view), weight)| Self {
            weight: *weight,
            ..Self::new(Kind::Authored, Mount::Locked(*view), view.fov)
        })
    }

    /// Wide shots from far away, and from nearby with a wide lens for use indoors.
    pub(super) fn wide(subject: &Subject, follows: bool) -> impl Iterator<Item = Self> {
        let foot = subject.aim.with_y(0.0);
        let bulk = subject.bulk.max(1.0).sqrt();
        let rings = [(10.5, 3.6, 0.72), (5.8, 3.0, 1.0), (6.0, 8.5, 0.8)];
        rings.into_iter().flat_map(move |(distance, height, fov): (f32, f32, f32)| {
            (0..10).map(move |step| {
                let direction = Quat::from_rotation_y(TAU * (step as f32 + 0.3) / 10.0) * Vec3::Z;
                let offset = (direction * distance + Vec3::Y * height) * bulk;
                let mount = if follows { Mount::Dolly(offset) } else { Mount::Tripod(foot + offset) };
                Self::new(Kind::Wide, mount, fov)
            })
        })
    }

    pub(super) fn following(subject: &Subject) -> impl Iterator<Item = Self> {
        let bulk = subject.bulk.max(1.0);
        (0..12).map(move |step| {
            let offset = (turned(Vec3::Z, 30.0 * step as f32 + 10.0) * 4.6 + Vec3::Y * 1.9) * bulk;
            Self::new(Kind::Follow, Mount::Dolly(offset), 0.7)
        })
    }

    /// Cameras on tripods around a subject, and around the subject and its partner.
    pub(super) fn standing(subject: &Subject) -> Vec<Self> {
        let Subject { aim, facing, bulk, .. } = *subject;
        let lift = |at: Vec3, rise: f32| at.with_y((aim.y + rise).max(1.5 + rise));
        let mut all = Vec::new();
        for degrees in [20.0, -20.0, 55.0, -55.0, 90.0, -90.0, 140.0, -140.0] {
            for (kind, distance, rise, fov) in [(Kind::Close, 2.5, 0.1, 0.62), (Kind::Medium, 3.9, 0.45, 0.7)]
            {
                let eye = lift(aim + turned(facing, degrees) * distance * bulk, rise);
                all.push(Self::new(kind, Mount::Tripod(eye), fov));
            }
        }
        let Some((_, other, is_standing)) = subject.partner else { return all };
        let line = (other - aim).with_y(0.0).normalize_or(facing);
        let apart = other.distance(aim);
        for degrees in [50.0, -50.0, 75.0, -75.0, 100.0, -100.0] {
            for (distance, rise, fov) in [(2.9, 0.3, 0.7), (2.0, 0.9, 0.9)] {
                let spot = aim.midpoint(other) + turned(line, degrees) * (distance * bulk + 0.6 * apart);
                let setup = Self::new(Kind::TwoShot, Mount::Tripod(lift(spot, rise)), fov);
                all.push(Self { lead: (other - aim) * Vec3::new(0.5, 0.3, 0.5), ..setup });
            }
        }
        for side in [1.0, -1.0].into_iter().filter(|_| is_standing) {
            let eye = other + line * 1.5 + turned(line, 90.0 * side) * (0.75 + 0.7 / apart) + Vec3::Y * 0.2;
            let setup = Self::new(Kind::OverShoulder, Mount::Tripod(eye), 0.62);
            all.push(Self { lead: (other - aim) * 0.25, ..setup });
        }
        all
    }
}
