//! Figures: what a body's gestures come to, blended over time, on our own shapes or on a user's model.
//!
//! All is worked out for a figure of [`HEIGHT`] at the origin that faces +Z, so that its left is +X.

mod body;
mod gait;
mod gestures;
mod head;
mod ik;
mod posture;
mod puppet;
mod work;

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use body::Detail;
use glam::{Quat, Vec3};
use storm_model::{Model, Stance};
use storm_protocol::{Body, ModelUse, Outfit, Pose, Stage, Thing, ThingId};
pub(crate) use work::grip_of;

use crate::scene::{Block, Moment, Pen, eased, scatter};
use gestures::Director;
use posture::{Build, Posture};
use puppet::Puppet;

const HEIGHT: f32 = 1.75;
const BLEND_SECONDS: f32 = 0.32;
const FALL_SECONDS: f32 = 0.8;
/// How fast a figure turns and steps towards its work, in radians and metres a second.
const TURNING: f32 = 8.0;
const STEPPING: f32 = 1.6;

pub(crate) struct Surroundings<'a> {
    pub(crate) stage: &'a Stage,
    /// Of things as they were last drawn.
    pub(crate) poses: &'a dyn Fn(ThingId) -> Pose,
    /// By hand.
    pub(crate) held: &'a BTreeMap<ThingId, ThingId>,
    pub(crate) blocks: &'a [Block],
    pub(crate) people: &'a [(ThingId, Vec3)],
}

pub(crate) struct Figure {
    build: Build,
    scale: f32,
    /// The run lets an actor work from anywhere in reach, facing any way. The figure turns and steps
    /// in by this much, and stays so until it walks.
    footing: Footing,
    root: Pose,
    posture: Posture,
    /// What is being blended from, and since when.
    fading: Option<(Posture, f64)>,
    /// Changes whenever what it does changes.
    signature: u64,
    puppet: Option<Puppet>,
}

#[derive(Clone, Copy, Default)]
struct Footing {
    step: Vec3,
    yaw: f32,
}

pub(crate) fn height_of(thing: &Thing) -> f32 {
    if thing.size.y > 0.0 { thing.size.y } else { HEIGHT }
}

fn shortest(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl Figure {
    pub(crate) fn of_shapes(thing: &Thing) -> Self {
        let build: Build = Build::usual(&thing.hands);
        Self {
            scale: height_of(thing) / HEIGHT,
            footing: Footing::default(),
            root: Pose::default(),
            posture: Posture::standing(&build),
            fading: None,
            signature: 0,
            puppet: None,
            build,
        }
    }

    /// None for a model that has nothing to move.
    pub(crate) fn of_model(thing: &Thing, used: &ModelUse, pose: Pose, model: &Model) -> Option<Self> {
        let mut figure: Self = Self::of_shapes(thing);
        figure.puppet = Some(Puppet::new(used, pose, figure.scale, model, &mut figure.build)?);
        figure.posture = Posture::standing(&figure.build);
        Some(figure)
    }

    pub(crate) fn model(&self) -> Option<usize> {
        self.puppet.as_ref().map(|puppet| puppet.model)
    }

    pub(crate) fn stance_of(&self, model: usize) -> Option<&Stance> {
        self.puppet.as_ref().filter(|puppet| puppet.model == model).map(|puppet| &puppet.stance)
    }

    pub(crate) fn root(&self) -> Pose {
        self.root
    }

    fn in_world(&self, pose: Pose) -> Pose {
        let fallen: Pose = if self.puppet.is_some() { pose } else { self.posture.tumble() * pose };
        self.root * Pose { position: fallen.position * self.scale, ..fallen }
    }

    pub(crate) fn eyes(&self) -> Pose {
        self.in_world(self.posture.head(&self.build) * Pose::at(Vec3::new(0.0, 0.02, 0.1)))
    }

    /// Each that the run knows of, in the world.
    pub(crate) fn hands(&self) -> impl Iterator<Item = (ThingId, Pose)> {
        self.build
            .arms
            .iter()
            .zip(&self.posture.hands)
            .filter_map(|(arm, hand)| Some((arm.hand?, self.in_world(hand.pose))))
    }

    pub(crate) fn draw(&self, outfit: &Outfit, detail: Detail, pen: &mut Pen<'_>) {
        pen.frame *= glam::Affine3A::from_scale(Vec3::splat(self.scale)) * self.posture.tumble().matrix();
        body::draw(&self.posture, &self.build, outfit, detail, pen);
    }

    pub(crate) fn update(
        &mut self,
        id: ThingId,
        body: &Body,
        around: &Surroundings<'_>,
        model: Option<&Model>,
        moment: Moment,
    ) {
        let clipped: &[(String, u32)] = self.puppet.as_ref().map_or(&[], |puppet| &puppet.clips);
        let mut director: Director<'_> = Director {
            id,
            body,
            around,
            clipped,
            build: &self.build,
            scale: self.scale,
            root: body.pose,
            seconds: moment.seconds,
            // So that a crowd does not breathe and step in time.
            offset: scatter(id.0),
        };
        let wanted: Footing =
            if body.pace > 0.0 { Footing::default() } else { director.footing(self.footing) };
        let (seconds, earlier): (f32, Footing) = (moment.step.unwrap_or(f32::MAX), self.footing);
        let turn: f32 = shortest(wanted.yaw - earlier.yaw);
        self.footing = Footing {
            step: earlier.step.move_towards(wanted.step, STEPPING * seconds.min(10.0)),
            yaw: shortest(earlier.yaw + turn.abs().min(TURNING * seconds.min(10.0)).copysign(turn)),
        };
        let is_shuffling: bool = self.footing.step.distance(wanted.step) > 0.02
            || shortest(wanted.yaw - self.footing.yaw).abs() > 0.2;
        self.root = body.pose * Pose::new(self.footing.step, Quat::from_rotation_y(self.footing.yaw));
        director.root = self.root;
        let target: Posture = director.posture(is_shuffling);

        let mut hasher: DefaultHasher = DefaultHasher::new();
        body.acts.iter().for_each(|act| {
            (&act.gesture, act.target.map(|id| id.0), act.hand.map(|id| id.0)).hash(&mut hasher)
        });
        self.build.arms.iter().for_each(|arm| {
            arm.hand.and_then(|hand| around.held.get(&hand)).map(|id| id.0).hash(&mut hasher)
        });
        (body.pace.to_bits(), is_shuffling).hash(&mut hasher);
        if std::mem::replace(&mut self.signature, hasher.finish()) != self.signature {
            self.fading = Some((self.posture.clone(), moment.seconds - f64::from(seconds.min(1.0))));
        }
        let share = |(from, start): &(Posture, f64)| {
            (moment.seconds - start) as f32
                / if from.fall == target.fall { BLEND_SECONDS } else { FALL_SECONDS }
        };
        self.fading.take_if(|fading| moment.step.is_none() || share(fading) >= 1.0);
        self.posture = self
            .fading
            .as_ref()
            .map(|fading| fading.0.blend(&target, eased(share(fading))))
            .unwrap_or(target);
        match self.puppet.as_mut().zip(model) {
            Some((puppet, model)) => puppet.follow(model, body, &self.build, &mut self.posture, moment),
            None => self.posture.keep_hands_in_reach(&self.build),
        }
    }
}
