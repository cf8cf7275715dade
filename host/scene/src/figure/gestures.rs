//! Turns a body's acts into the posture that they call for at one instant.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use storm_protocol::{Body, Pose, ShownGesture, ThingId};

use super::Surroundings;
use super::gait::{RUN_SPEED, RUN_THRESHOLD, WALK_SPEED};
use super::posture::{Arm, Hand, Posture, Proportions};
use crate::handle::Grasp;
use crate::motion;

/// Works out one figure's footing and posture for one frame.
pub(super) struct Poser<'a> {
    pub(super) id: ThingId,
    pub(super) body: &'a Body,
    pub(super) around: &'a Surroundings<'a>,
    /// The gestures for which the model has clips.
    pub(super) clips: &'a [(String, u32)],
    pub(super) build: &'a Proportions,
    pub(super) scale: f32,
    pub(super) root: Pose,
    /// Where the figure will stand once it has stepped up to its work.
    pub(super) stance: Pose,
    /// A user's model has no fingers that we can move.
    pub(super) is_model: bool,
    pub(super) seconds: f64,
    pub(super) phase_offset: f32,
}

/// The gestures that put no hand on anything. Any other gesture with a target is work.
const CONTACTLESS_GESTURES: [&str; 15] = [
    "idle", "walk", "run", "carry", "crouch", "sit", "ride", "fall", "look", "inspect", "talk", "point",
    "wave", "aim", "drink",
];

/// A load that is wider than this, in metres, is carried with two hands.
const TWO_HANDED_WIDTH: f32 = 0.35;

/// Turns +Z to a direction, and keeps Y as near to `up` as it can.
pub(super) fn facing(direction: Vec3, up: Vec3) -> Quat {
    let forward = direction.normalize_or(Vec3::Z);
    let left = up.cross(forward).normalize_or(Vec3::X);
    Quat::from_mat3(&glam::Mat3::from_cols(left, forward.cross(left), forward))
}

impl Poser<'_> {
    pub(super) fn does(&self, gesture: &str) -> bool {
        self.body.acts.iter().any(|act| act.gesture == gesture)
    }

    pub(super) fn is_work(&self, act: &ShownGesture) -> bool {
        let is_own_clip = !storm_protocol::GESTURES.contains(&act.gesture.as_str()) && self.has_clip(act);
        let needs_no_target = ["strike", "turn", "steady", "reach", "offer"].contains(&act.gesture.as_str());
        !CONTACTLESS_GESTURES.contains(&act.gesture.as_str())
            && !is_own_clip
            && (act.target.is_some() || needs_no_target)
    }

    fn has_clip(&self, act: &ShownGesture) -> bool {
        self.clips.iter().any(|(gesture, _)| *gesture == act.gesture)
    }

    /// Converts a pose from the world's space to the figure's.
    pub(super) fn to_local(&self, pose: Pose) -> Pose {
        let pose = self.root.inverse() * pose;
        Pose { position: pose.position / self.scale, ..pose }
    }

    pub(super) fn age(&self, act: &ShownGesture) -> f64 {
        motion::age(act, self.seconds)
    }

    /// A sine wave from -1 to 1, with this period in seconds.
    pub(super) fn oscillation(&self, period: f32) -> f32 {
        (TAU * ((self.seconds / f64::from(period)).fract() as f32 + self.phase_offset)).sin()
    }

    /// The point to look at, in the figure's space: another figure's face, or else a thing's middle.
    pub(super) fn sight(&self, target: ThingId) -> Vec3 {
        let thing = self.around.stage.thing(target);
        let usual = (self.around.poses)(target)
            * (Vec3::Y * thing.size.y * if thing.hands.is_empty() { 0.5 } else { 0.92 });
        let neighbour = self.around.neighbours.iter().find(|other| other.id == target);
        self.to_local(Pose::at(neighbour.map_or(usual, |other| other.head))).position
    }

    pub(super) fn held(&self, arm: &Arm) -> Option<ThingId> {
        self.around.held.get(&arm.hand?).copied()
    }

    /// The index of the arm for an act: the act's hand, or else the first empty one. Aiming takes the first
    /// that holds something.
    pub(super) fn arm_for(&self, act: &ShownGesture) -> usize {
        let arms = || self.build.arms.iter();
        let named = act.hand.and_then(|hand| arms().position(|arm| arm.hand == Some(hand)));
        let suits = |arm: &Arm| self.held(arm).is_some() == (act.gesture == "aim");
        named.or_else(|| arms().position(suits)).unwrap_or(0)
    }

    pub(super) fn posture(&self, is_shuffling: bool) -> Posture {
        let mut posture = Posture::standing(self.build);
        posture.hips.y += 0.003 * self.oscillation(3.6);
        posture.gaze.x = 0.12 * self.oscillation(11.0);
        let paces = [
            (self.body.pace > 0.0, self.body.pace / self.scale),
            (self.does("run"), RUN_SPEED),
            (self.does("walk"), WALK_SPEED),
            (is_shuffling, 0.7),
        ];
        let pace = paces.iter().find(|(applies, _)| *applies).map_or(0.0, |(_, pace)| *pace);
        let mut arm_swing: f32 = 0.0;
        if self.does("fall") {
            posture.collapse();
            for (arm, hand) in self.build.arms.iter().zip(&mut posture.hands) {
                let pose = Pose::at(Vec3::new(0.58 * arm.side, 1.15 + 0.2 * arm.side, -0.07));
                *hand = Hand { ik_weight: 0.0, ..self.carrying(self.held(arm), pose) };
            }
            return posture;
        } else if pace > 0.0 {
            arm_swing = posture.stride(pace, self.seconds, self.phase_offset);
        } else if self.does("ride") {
            posture.straddle();
        } else if self.does("sit") {
            posture.sit(self.scale);
        }
        if self.does("crouch") {
            posture.crouch(0.9, self.build);
            posture.lean = 0.5;
        }
        // The trunk is posed first, since every arm hangs from it.
        let tasks: Vec<(usize, Hand, Vec3)> =
            self.body.acts.iter().filter_map(|act| self.pose_work(act, &mut posture)).collect();
        for (position, arm) in self.build.arms.iter().enumerate() {
            posture.hands[position] = self.idle_hand(arm, &posture, pace, arm_swing);
        }
        self.share_load(&mut posture);
        self.body.acts.iter().for_each(|act| self.pose_contactless(act, &mut posture));
        for (arm, hand, spot) in tasks {
            posture.hands[arm] = hand;
            posture.gaze = spot - posture.head(self.build).position;
        }
        self.steady_load(&mut posture);
        posture.gaze = posture.gaze.normalize_or(Vec3::Z);
        posture
    }

    fn idle_hand(&self, arm: &Arm, posture: &Posture, pace: f32, swing: f32) -> Hand {
        let shoulder = posture.shoulder(arm);
        let swing = swing * arm.side;
        let is_tool = self.held(arm).is_some_and(|held| self.around.stage.thing(held).tip != Vec3::ZERO);
        let is_carrying = self.held(arm).is_some() || self.does("carry") || self.does("ride");
        let is_seated = self.does("sit");
        let is_bent = is_seated || posture.hips.y < 0.7 * self.build.hips || posture.lean > 0.35;
        let offset = if is_carrying {
            Vec3::new(0.02 * arm.side, -0.52, 0.46 + 0.03 * swing)
        } else if pace > RUN_THRESHOLD {
            Vec3::new(0.0, -0.5 + 0.15 * swing, 0.2 + 0.36 * swing)
        } else if is_bent || arm.side == 0.0 {
            // The hand rests on the thigh, clear of whatever the figure leans over.
            let up = if is_seated { 0.11 } else { 0.0 };
            let forward = if is_seated || posture.hips.y < 0.7 { 0.3 } else { 0.08 };
            (posture.hips + Vec3::new(0.17 * arm.side, up, forward) - shoulder) / arm.length
        } else {
            Vec3::new(0.085 * arm.side, -0.98 + 0.07 * swing.abs(), 0.07 + 0.32 * swing)
        };
        let rotation = Quat::from_rotation_x(if is_tool { -0.6 } else { 0.0 });
        Hand {
            ik_weight: f32::from(is_carrying && !self.body.acts.iter().any(|act| self.has_clip(act))),
            ..self.carrying(self.held(arm), Pose::new(shoulder + offset * arm.length, rotation))
        }
    }

    /// A wide thing is carried in front, with a free hand under its other end.
    fn share_load(&self, posture: &mut Posture) {
        let arms = || self.build.arms.iter().enumerate();
        let mut loads =
            arms().filter_map(|(index, arm)| Some((index, self.around.stage.thing(self.held(arm)?))));
        let load = loads.find(|(_, thing)| thing.grip.is_none() && thing.size.x > TWO_HANDED_WIDTH);
        let Some((holding, thing)) = load else { return };
        let Some((other, free)) = arms().find(|(_, arm)| self.held(arm).is_none()) else { return };
        let mut hand = posture.hands[holding];
        hand.pose.position = hand.pose.position.with_x(0.0) + Vec3::new(0.0, 0.05, -0.04);
        posture.hands[holding] = hand;
        let across = free.side * (thing.size.x / 2.0 - 0.06).min(0.3);
        hand.pose.position += Vec3::new(across, -thing.size.y / 2.0 - 0.02, 0.07) / self.scale;
        posture.hands[other] =
            Hand { grasp: Grasp::Flat { normal: Vec3::NEG_Y }, load: Default::default(), ..hand };
    }

    /// Poses the gestures that touch nothing.
    fn pose_contactless(&self, act: &ShownGesture, posture: &mut Posture) {
        let sight = act.target.map(|target| self.sight(target));
        if let Some(sight) = sight {
            posture.gaze = sight - posture.head(self.build).position;
        }
        if act.gesture == "talk" {
            posture.mouth = (0.5 + 0.6 * self.oscillation(0.27) * self.oscillation(0.71)).clamp(0.0, 1.0);
        }
        let position = self.arm_for(act);
        let is_posed = !self.has_clip(act) || act.tool.is_some();
        let Some(arm) = self.build.arms.get(position).filter(|_| is_posed) else { return };
        let shoulder = posture.shoulder(arm);
        let direction = sight.map_or(Vec3::Z, |sight| (sight - shoulder).normalize_or(Vec3::Z));
        let sideways =
            |middle: f32, swing: f32, period: f32| arm.side * (middle + swing * self.oscillation(period));
        let mouth = || posture.head(self.build) * Vec3::new(0.03 * arm.side, -0.05, 0.24);
        let offset = match act.gesture.as_str() {
            "point" | "aim" => direction * 0.96,
            "wave" => Vec3::new(sideways(0.42, 0.2, act.beat.unwrap_or(0.6)), 0.55, 0.2),
            "talk" => Vec3::new(sideways(0.15, 0.1, 1.7), -0.36 + 0.1 * self.oscillation(0.9), 0.52),
            "drink" => (mouth() - shoulder) / arm.length,
            _ => return,
        };
        let direction = if act.gesture == "drink" { Vec3::new(0.0, 1.0, 0.7) } else { direction };
        let pose = Pose::new(shoulder + offset * arm.length, facing(direction, Vec3::Y));
        posture.hands[position] = self.carrying(self.held(arm), pose);
        if act.gesture == "point" && self.held(arm).is_none() {
            posture.hands[position].grasp = Grasp::Point;
        }
        if act.gesture == "aim" {
            // Both hands meet in front of the chest.
            let middle = (shoulder + offset * arm.length * 0.88).with_x(direction.x * 0.5);
            for (index, arm) in self.build.arms.iter().enumerate() {
                if index == position || self.held(arm).is_none() {
                    let pose = Pose { position: middle + Vec3::X * 0.025 * arm.side, ..pose };
                    posture.hands[index] = self.carrying(self.held(arm), pose);
                }
            }
        }
    }
}
