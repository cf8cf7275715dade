//! A figure's proportions, and the few numbers that pose it.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use storm_protocol::{Pose, ThingId};

use crate::handle::Grasp;

pub(super) const ANKLE: f32 = 0.075;
pub(super) const THIGH: f32 = 0.435;
pub(super) const SHIN: f32 = 0.425;
pub(super) const HIP_SIDE: f32 = 0.095;
/// An arm stretches by up to this factor, so that its hand reaches the work.
pub(super) const MAX_STRETCH: f32 = 1.3;

pub(super) struct Proportions {
    pub(super) hips: f32,
    pub(super) arms: Vec<Arm>,
}

pub(super) struct Arm {
    pub(super) hand: Option<ThingId>,
    /// 1 on the left, -1 on the right, and 0 in front.
    pub(super) side: f32,
    /// Relative to the hips.
    pub(super) shoulder: Vec3,
    /// From the shoulder to the middle of the hand.
    pub(super) length: f32,
}

#[derive(Clone)]
pub(super) struct Posture {
    pub(super) hips: Vec3,
    /// Forwards, in radians.
    pub(super) lean: f32,
    pub(super) twist: f32,
    pub(super) gaze: Vec3,
    /// The ankles, left first.
    pub(super) feet: [Vec3; 2],
    /// One for each arm.
    pub(super) hands: Vec<Hand>,
    /// How open the mouth is. This and `fall` are from 0 to 1.
    pub(super) mouth: f32,
    pub(super) fall: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Hand {
    /// The point that is held. A held tool points along this pose's Z, and the hand itself takes whatever turn
    /// suits its wrist.
    pub(super) pose: Pose,
    /// The thing that goes with the hand, and its pose in metres relative to `pose`.
    pub(super) load: (Option<ThingId>, Pose),
    /// How much this pose overrides a model's clip, from 0 to 1.
    pub(super) ik_weight: f32,
    /// Its directions are relative to `pose`.
    pub(super) grasp: Grasp,
    /// The grasp that the hand is leaving, and how much of that is left.
    pub(super) earlier_grasp: Grasp,
    pub(super) earlier_share: f32,
    /// The turn of a pinch about its own axis, in radians.
    pub(super) roll: f32,
    /// The direction in which the hand is clear of its work, or zero.
    pub(super) outwards: Vec3,
    /// The start and the target of the work that the hand does.
    pub(super) task: Option<(u64, Option<ThingId>)>,
}

impl Hand {
    pub(super) fn blend(&self, other: &Self, share: f32) -> Self {
        let mut pose = self.pose.blend(other.pose, share);
        // A hand that moves far follows an arc, so that it clears the edge of a bench.
        pose.position.y +=
            0.8 * share * (1.0 - share) * (other.pose.position.z - self.pose.position.z).abs().min(0.6);
        // It also leaves its work, and comes to it, from the open side.
        for (near, far) in [(self, other), (other, self)] {
            let gap = near.pose.position - far.pose.position;
            let bulge = gap.dot(near.outwards).max(0.0) + (0.3 * gap.length()).min(0.08);
            pose.position += near.outwards * 2.5 * share * (1.0 - share) * bulge;
        }
        let earlier_grasp = if self.earlier_share > 0.5 { self.earlier_grasp } else { self.grasp };
        Self {
            pose,
            load: (other.load.0, self.load.1.blend(other.load.1, share)),
            ik_weight: self.ik_weight + (other.ik_weight - self.ik_weight) * share,
            earlier_grasp,
            earlier_share: 1.0 - share,
            roll: self.roll + (other.roll - self.roll) * share,
            ..*other
        }
    }
}

impl Proportions {
    /// The standard proportions. A figure with no hands in the simulation still has two arms. Extra arms go
    /// below the first on their side.
    pub(super) fn standard(hands: &[(ThingId, Vec3)]) -> Self {
        let side = |place: &Vec3| if place.x.abs() < 0.02 { 0.0 } else { place.x.signum() };
        let mut sides: Vec<(Option<ThingId>, f32)> =
            hands.iter().map(|(hand, place)| (Some(*hand), side(place))).collect();
        if sides.is_empty() {
            sides = vec![(None, -1.0), (None, 1.0)];
        }
        let arm = |(position, (hand, side)): (usize, &(Option<ThingId>, f32))| {
            let row = sides[..position].iter().filter(|other| other.1 == *side).count() as f32;
            let shoulder =
                if *side == 0.0 { Vec3::new(0.0, 0.4, 0.13) } else { Vec3::new(0.195 * side, 0.475, 0.0) };
            Arm { hand: *hand, side: *side, shoulder: shoulder - Vec3::Y * 0.17 * row, length: 0.62 }
        };
        Self { hips: 0.925, arms: sides.iter().enumerate().map(arm).collect() }
    }
}

impl Posture {
    pub(super) fn standing(build: &Proportions) -> Self {
        Self {
            hips: Vec3::Y * build.hips,
            lean: 0.0,
            twist: 0.0,
            gaze: Vec3::Z,
            feet: [1.0, -1.0].map(|side| Vec3::new(0.11 * side, ANKLE, 0.0)),
            hands: vec![Hand::default(); build.arms.len()],
            mouth: 0.0,
            fall: 0.0,
        }
    }

    /// Sits astride a mount that is at the figure's origin.
    pub(super) fn straddle(&mut self) {
        self.hips = Vec3::Y * 0.1;
        self.feet = [1.0, -1.0].map(|side| Vec3::new(0.43 * side, -0.58, 0.16));
    }

    pub(super) fn torso(&self) -> Pose {
        Pose::new(self.hips, Quat::from_rotation_y(self.twist) * Quat::from_rotation_x(self.lean))
    }

    pub(super) fn shoulder(&self, arm: &Arm) -> Vec3 {
        self.torso() * arm.shoulder
    }

    pub(super) fn neck(&self, build: &Proportions) -> Vec3 {
        self.torso() * (Vec3::Y * (1.5 - build.hips))
    }

    /// The pose of the centre of the head.
    pub(super) fn head(&self, build: &Proportions) -> Pose {
        let yaw = self.gaze.x.atan2(self.gaze.z).clamp(-1.3, 1.3);
        let pitch = (-self.gaze.normalize_or(Vec3::Z).y.asin() * 0.8).clamp(-0.7, 0.6 + self.lean / 2.0);
        Pose::new(self.neck(build), Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch))
            * Pose::at(Vec3::Y * 0.12)
    }

    /// The transform that tips a falling figure onto its back.
    pub(super) fn fall_transform(&self) -> Pose {
        let fall = self.fall * self.fall;
        Pose::new(Vec3::new(0.0, 0.12, 0.45) * fall, Quat::from_rotation_x(-FRAC_PI_2 * fall))
    }

    pub(super) fn keep_hands_in_reach(&mut self, build: &Proportions) {
        let torso = self.torso();
        for (arm, hand) in build.arms.iter().zip(&mut self.hands) {
            hand.pose.position =
                (torso * arm.shoulder).move_towards(hand.pose.position, MAX_STRETCH * arm.length);
        }
    }

    pub(super) fn blend(&self, other: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            hips: self.hips.lerp(other.hips, share),
            lean: mix(self.lean, other.lean),
            twist: mix(self.twist, other.twist),
            gaze: self.gaze.lerp(other.gaze, share),
            feet: [0, 1].map(|foot| self.feet[foot].lerp(other.feet[foot], share)),
            hands: self.hands.iter().zip(&other.hands).map(|(from, to)| from.blend(to, share)).collect(),
            mouth: mix(self.mouth, other.mouth),
            fall: mix(self.fall, other.fall),
        }
    }
}
