//! Animates a user's model as a figure. Gestures with a clip play it, and the rest move the model's bones.

use glam::{Mat4, Quat, Vec3};
use storm_model::{Model, ModelPose};
use storm_protocol::{Body, ModelUse, Pose, TICKS_PER_SECOND};

use super::gait::{RUN_SPEED, RUN_THRESHOLD, WALK_SPEED};
use super::ik::{elbow_pole, middle_joint};
use super::posture::{Arm, Hand, MAX_STRETCH, Posture, Proportions};
use crate::animation::{FrameTime, eased};

const BLEND_SECONDS: f32 = 0.25;
/// The distance from a hand's bone, which is at the wrist, to what the hand holds.
const PALM: f32 = 0.08;

pub(super) struct AnimatedModel {
    pub(super) model: usize,
    pub(super) clips: Vec<(String, u32)>,
    pub(super) pose: ModelPose,
    /// From the model's space to the figure's.
    placement: Mat4,
    scale: f32,
    /// For each arm: its upper bone, its lower bone and its hand.
    arms: Vec<[usize; 3]>,
    spine: Option<usize>,
    /// The clip, and when it began.
    playing: (Option<usize>, f64),
    fading: Option<ModelPose>,
}

impl AnimatedModel {
    /// Sets `build` to the model's proportions, and keeps only the arms that have bones.
    pub(super) fn new(
        used: &ModelUse,
        pose: Pose,
        scale: f32,
        model: &Model,
        build: &mut Proportions,
    ) -> Option<Self> {
        if used.clips.is_empty() && used.bones.is_empty() {
            return None;
        }
        let placement =
            Mat4::from_scale(Vec3::splat(1.0 / scale)) * Mat4::from(pose.matrix() * used.placement);
        let stance = model.rest();
        let at = |node: usize| placement.transform_point3(stance.matrices[node].w_axis.truncate());
        let chain = |arm: &Arm| {
            let hand = used.bones.iter().find(|(hand, _)| Some(*hand) == arm.hand)?.1 as usize;
            let lower = model.nodes.get(hand)?.parent.unwrap_or(hand);
            Some([model.nodes[lower].parent.unwrap_or(lower), lower, hand])
        };
        build.arms.retain(|arm| chain(arm).is_some());
        let arms: Vec<[usize; 3]> = build.arms.iter().filter_map(chain).collect();
        let spine = spine(model, &arms);
        build.hips = spine.map_or(build.hips, |spine| at(spine).y.max(0.1));
        for (arm, [upper, lower, hand]) in build.arms.iter_mut().zip(arms.iter().map(|bones| bones.map(at))) {
            arm.shoulder = upper - Vec3::Y * build.hips;
            arm.length = upper.distance(lower) + lower.distance(hand) + PALM;
        }
        Some(Self {
            model: used.model as usize,
            clips: used.clips.clone(),
            pose: stance,
            placement,
            scale,
            arms,
            spine,
            playing: (None, f64::MIN),
            fading: None,
        })
    }

    /// Chooses the clip for what the body does. Returns its gesture, its index, its speed, and the tick that
    /// its time counts from.
    fn choose_clip(&self, body: &Body, is_crouching: bool) -> Option<(&str, usize, f32, u64)> {
        let pace = body.pace / self.scale;
        let gaits =
            [("run", pace > RUN_THRESHOLD, pace / RUN_SPEED), ("walk", pace > 0.0, pace / WALK_SPEED)];
        let gaits = gaits.into_iter().filter(|gait| gait.1).map(|(gesture, _, rate)| (gesture, rate, 0));
        let acts = body.acts.iter().rev().map(|act| (act.gesture.as_str(), 1.0, act.since));
        let only = |wanted| acts.clone().filter(move |(gesture, ..)| *gesture == wanted);
        let still =
            is_crouching.then_some("crouch").into_iter().chain(["idle"]).map(|gesture| (gesture, 1.0, 0));
        let mut candidates = only("fall").chain(gaits).chain(only("sit")).chain(acts.clone()).chain(still);
        candidates.find_map(|(wanted, rate, since)| {
            let (gesture, clip) = self.clips.iter().find(|(gesture, _)| gesture == wanted)?;
            Some((gesture.as_str(), *clip as usize, rate, since))
        })
    }

    /// Moves the model, and then moves each of the posture's hands to where the model has it.
    pub(super) fn animate(
        &mut self,
        model: &Model,
        body: &Body,
        build: &Proportions,
        posture: &mut Posture,
        time: FrameTime,
    ) {
        let (gesture, clip, rate, since) =
            self.choose_clip(body, posture.hips.y < 0.75 * build.hips).unwrap_or(("", usize::MAX, 1.0, 0));
        let holds_end = matches!(gesture, "fall" | "sit");
        let is_low = matches!(gesture, "fall" | "sit" | "crouch");
        if self.playing.0 != Some(clip) || time.step.is_none() {
            self.fading = Some(self.pose.clone());
            self.playing = (Some(clip), time.step.map_or(f64::MIN, |step| time.seconds - f64::from(step)));
        }
        let age = time.seconds - self.playing.1;
        let length = model.clips.get(clip).map_or(0.0, |clip| clip.seconds);
        let looped = ((time.seconds - since as f64 / f64::from(TICKS_PER_SECOND)) * f64::from(rate))
            .rem_euclid(f64::from(length.max(1e-3)));
        let stance =
            model.pose_at(Some(clip), if holds_end { age.min(length.into()) } else { looped } as f32);
        self.fading.take_if(|_| age >= f64::from(BLEND_SECONDS));
        let share = eased(age as f32 / BLEND_SECONDS);
        self.pose = self.fading.as_ref().map(|from| model.blend(from, &stance, share)).unwrap_or(stance);

        if let Some(spine) = self.spine.filter(|_| body.pace == 0.0) {
            // A clip for falling, sitting or crouching already leans.
            let lean = if is_low { (posture.lean - 0.5).max(0.0) } else { posture.lean };
            self.turn(model, spine, Quat::from_rotation_x(lean), self.at(spine));
        }
        for (position, (arm, hand)) in build.arms.iter().zip(&mut posture.hands).enumerate() {
            self.reach(model, self.arms[position], arm, hand);
        }
    }

    fn at(&self, node: usize) -> Vec3 {
        self.placement.transform_point3(self.pose.matrices[node].w_axis.truncate())
    }

    /// Rotates a bone and its descendants, and moves the bone to a point.
    fn turn(&mut self, model: &Model, bone: usize, rotation: Quat, to: Vec3) {
        let change = Mat4::from_rotation_translation(rotation, to) * Mat4::from_translation(-self.at(bone));
        let change = self.placement.inverse() * change * self.placement;
        for node in model.subtree(bone) {
            self.pose.matrices[node] = change * self.pose.matrices[node];
        }
    }

    fn reach(&mut self, model: &Model, bones: [usize; 3], arm: &Arm, hand: &mut Hand) {
        let [shoulder, elbow, wrist] = bones.map(|bone| self.at(bone));
        let free = wrist + (wrist - elbow).normalize_or_zero() * PALM;
        let palm =
            shoulder.move_towards(free.lerp(hand.pose.position, hand.ik_weight), MAX_STRETCH * arm.length);
        hand.pose.position = palm;
        if hand.ik_weight > 0.0 {
            let bend = (elbow - shoulder.midpoint(free)).normalize_or_zero();
            let pole = bend.lerp(elbow_pole(arm.side), hand.ik_weight);
            let bent = middle_joint(shoulder, palm, [shoulder.distance(elbow), elbow.distance(free)], pole);
            let arc = |from: Vec3, to: Vec3| {
                Quat::from_rotation_arc(from.normalize_or(Vec3::Y), to.normalize_or(Vec3::Y))
            };
            self.turn(model, bones[0], arc(elbow - shoulder, bent - shoulder), shoulder);
            self.turn(model, bones[1], arc(self.at(bones[2]) - self.at(bones[1]), palm - bent), bent);
            self.turn(model, bones[2], Quat::IDENTITY, palm.move_towards(bent, PALM));
        }
    }
}

/// The lowest bone that carries both arms and no leg.
fn spine(model: &Model, arms: &[[usize; 3]]) -> Option<usize> {
    let [[one, ..], [other, ..], ..] = arms else { return None };
    let chest =
        model.with_parents(*one).find(|bone| model.with_parents(*other).any(|ancestor| ancestor == *bone))?;
    let is_limb = |child: &&usize| !model.nodes[**child].children.is_empty();
    let forks = |bone: &usize| model.nodes[*bone].children.iter().filter(is_limb).count() > 1;
    let below: Vec<usize> = model.with_parents(chest).collect();
    below.array_windows().find(|[_, parent]| forks(parent)).map(|[bone, _]| *bone)
}
