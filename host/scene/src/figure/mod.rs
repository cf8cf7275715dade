//! Figures: a body's gestures as postures, blended over time, on the built-in shapes or on a user's model.
//!
//! Postures are worked out for a figure of `HEIGHT` at the origin that faces +Z, so its left is +X.

mod body;
mod footing;
mod gait;
mod gestures;
mod head;
mod ik;
mod posture;
mod rigged;
mod work;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use body::{Detail, Dress};
pub(crate) use footing::Neighbour;
use glam::Vec3;
use storm_model::{Model, ModelPose};
use storm_protocol::{Body, ModelUse, Pose, Stage, Thing, ThingId};
pub(crate) use work::{grip_of, resting};

use crate::animation::{FrameTime, eased, hash_to_unit};
use crate::block::Block;
use crate::drawing::Pen;
use footing::Footing;
use gestures::Poser;
use posture::{Posture, Proportions};
use rigged::AnimatedModel;

const HEIGHT: f32 = 1.75;
const BLEND_SECONDS: f32 = 0.32;
const FALL_SECONDS: f32 = 0.8;

pub(crate) struct Surroundings<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) poses: &'a dyn Fn(ThingId) -> Pose,
    /// The thing that each hand holds.
    pub(crate) held: &'a BTreeMap<ThingId, ThingId>,
    pub(crate) blocks: &'a [Block],
    pub(crate) neighbours: &'a [Neighbour],
}

/// The animation state of one humanoid.
pub(crate) struct Figure {
    proportions: Proportions,
    scale: f32,
    footing: Footing,
    /// Where the figure has chosen to stand for its current work.
    workplace: Option<Vec3>,
    root: Pose,
    posture: Posture,
    /// The posture that is being blended from, and when the blend began.
    fading: Option<(Posture, f64)>,
    /// A hash of the figure's acts, and whether it is stepping aside. A change starts a blend.
    signature: (u64, bool),
    animated_model: Option<AnimatedModel>,
}

pub(crate) fn height_of(thing: &Thing) -> f32 {
    if thing.size.y > 0.0 { thing.size.y } else { HEIGHT }
}

impl Figure {
    pub(crate) fn of_shapes(thing: &Thing) -> Self {
        let build = Proportions::standard(&thing.hands);
        Self {
            scale: height_of(thing) / HEIGHT,
            footing: Footing::default(),
            root: Pose::default(),
            posture: Posture::standing(&build),
            fading: None,
            workplace: None,
            signature: (0, false),
            animated_model: None,
            proportions: build,
        }
    }

    /// Returns `None` for a model that has neither clips nor bones.
    pub(crate) fn of_model(thing: &Thing, used: &ModelUse, pose: Pose, model: &Model) -> Option<Self> {
        let mut figure = Self::of_shapes(thing);
        figure.animated_model =
            Some(AnimatedModel::new(used, pose, figure.scale, model, &mut figure.proportions)?);
        figure.posture = Posture::standing(&figure.proportions);
        Some(figure)
    }

    pub(crate) fn model(&self) -> Option<usize> {
        self.animated_model.as_ref().map(|animated| animated.model)
    }

    pub(crate) fn model_pose(&self, model: usize) -> Option<&ModelPose> {
        self.animated_model.as_ref().filter(|animated| animated.model == model).map(|animated| &animated.pose)
    }

    pub(crate) fn root(&self) -> Pose {
        self.root
    }

    fn in_world(&self, pose: Pose) -> Pose {
        let fallen = if self.animated_model.is_some() { pose } else { self.posture.fall_transform() * pose };
        self.root * Pose { position: fallen.position * self.scale, ..fallen }
    }

    pub(crate) fn eyes(&self) -> Pose {
        let position = self.posture.head(&self.proportions) * Vec3::new(0.0, 0.02, 0.1);
        self.in_world(Pose::new(position, gestures::facing(self.posture.gaze, Vec3::Y)))
    }

    pub(crate) fn head(&self) -> Vec3 {
        self.in_world(self.posture.head(&self.proportions)).position
    }

    /// The world pose of a worn thing, given its pose on the upright figure.
    pub(crate) fn worn(&self, upright: Pose) -> Pose {
        let from_hips = upright.position / self.scale - Vec3::Y * self.proportions.hips;
        self.in_world(self.posture.torso() * Pose { position: from_hips, ..upright })
    }

    /// The world pose of each hand that exists in the simulation.
    pub(crate) fn hands(&self) -> impl Iterator<Item = (ThingId, Pose)> {
        let hands = self.proportions.arms.iter().zip(&self.posture.hands);
        hands.filter_map(|(arm, hand)| Some((arm.hand?, self.in_world(hand.pose))))
    }

    pub(crate) fn draw(&self, dress: Dress<'_>, pen: &mut Pen<'_>) {
        pen.frame *=
            glam::Affine3A::from_scale(Vec3::splat(self.scale)) * self.posture.fall_transform().matrix();
        body::draw(&self.posture, &self.proportions, dress, pen);
    }

    pub(crate) fn update(
        &mut self,
        id: ThingId,
        body: &Body,
        around: &Surroundings<'_>,
        model: Option<&Model>,
        time: FrameTime,
    ) {
        let mut poser = Poser {
            id,
            body,
            around,
            clips: self.animated_model.as_ref().map_or(&[], |animated| &animated.clips),
            build: &self.proportions,
            scale: self.scale,
            root: body.pose,
            seconds: time.seconds,
            // Each figure has its own phase, so that a crowd does not breathe and step in unison.
            phase_offset: hash_to_unit(id.0),
        };
        let mut hasher = DefaultHasher::new();
        body.acts.iter().for_each(|act| (&act.gesture, act.target, act.hand).hash(&mut hasher));
        self.proportions.arms.iter().for_each(|arm| poser.held(arm).hash(&mut hasher));
        body.pace.to_bits().hash(&mut hasher);
        if time.step.is_none() {
            self.footing = Footing::default();
        }
        self.workplace.take_if(|_| hasher.finish() != self.signature.0 || time.step.is_none());
        let wanted = poser.footing(self.footing, &mut self.workplace);
        let seconds = time.step.unwrap_or(1.0);
        let is_shuffling = self.footing.approach(wanted, seconds) && body.pace == 0.0;
        self.root = body.pose * self.footing.pose();
        poser.root = self.root;
        let target = poser.posture(is_shuffling);

        let signature = (hasher.finish(), is_shuffling);
        if std::mem::replace(&mut self.signature, signature) != signature {
            self.fading = Some((self.posture.clone(), time.seconds - f64::from(seconds)));
        }
        let share = |(from, start): &(Posture, f64)| {
            (time.seconds - start) as f32
                / if from.fall == target.fall { BLEND_SECONDS } else { FALL_SECONDS }
        };
        self.fading.take_if(|fading| time.step.is_none() || share(fading) >= 1.0);
        let blended = self.fading.as_ref().map(|fading| fading.0.blend(&target, eased(share(fading))));
        self.posture = blended.unwrap_or(target);
        match self.animated_model.as_mut().zip(model) {
            Some((animated, model)) => {
                animated.animate(model, body, &self.proportions, &mut self.posture, time)
            }
            None => self.posture.keep_hands_in_reach(&self.proportions),
        }
    }
}
