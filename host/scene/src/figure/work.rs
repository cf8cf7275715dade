//! Gestures that put a hand, or the tip of a tool, on something: where the hand must be, and how the
//! rest of the body gets it there.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3};
use storm_protocol::{Pose, ShownGesture, Thing};

use super::gestures::{Poser, facing};
use super::posture::{Arm, Posture};
use crate::animation::eased;

const DEEPEST_LEAN: f32 = 1.15;

/// Where a hand holds a thing. Without a grip, the thing is held from behind. A thing that the hand would
/// hide is held at the fingertips.
pub(crate) fn grip_of(thing: &Thing) -> Pose {
    let grip = thing.grip.unwrap_or(Pose::at(Vec3::new(0.0, thing.size.y / 2.0, -thing.size.z / 2.0)));
    let is_pinched = thing.grip.is_none() || thing.size.max_element() < 0.1;
    grip * Pose::at(Vec3::NEG_Z * if is_pinched { 0.045 } else { 0.0 })
}

/// How a loose thing rests within its box in the simulation.
pub(crate) fn resting(thing: &Thing) -> Pose {
    let lying =
        Pose::new(Vec3::new(0.0, thing.size.z, thing.size.y) / 2.0, Quat::from_rotation_x(-FRAC_PI_2));
    if thing.lies { lying } else { Pose::default() }
}

impl Poser<'_> {
    /// The hand's pose at the instant of contact, and the spot that is worked on.
    pub(super) fn contact(&self, act: &ShownGesture) -> Option<(Pose, Vec3)> {
        let arm = self.build.arms.get(self.arm_for(act))?;
        let shoulder = Vec3::Y * self.build.hips + arm.shoulder;
        let tool = act.tool.or(self.held(arm)).map(|tool| self.around.stage.thing(tool));
        if let Some((landing, tool)) = act.landing.zip(tool) {
            let rest = if act.gesture == "put" { resting(tool) } else { Pose::default() };
            return Some((self.to_local(landing * rest * grip_of(tool)), self.to_local(landing).position));
        }
        let (spot, up) = match act.target {
            Some(target) if act.gesture == "offer" => {
                ((self.sight(target) / 2.0).with_y(shoulder.y - 0.28), Vec3::Y)
            }
            Some(target) => {
                let thing = self.around.stage.thing(target);
                let pose = (self.around.poses)(target);
                let half = thing.size * Vec3::new(0.5, 0.0, 0.5);
                let nearest = (pose.inverse() * (self.root * (shoulder * self.scale)))
                    .clamp(-half, half.with_y(thing.size.y));
                let is_small = thing.size.max_element() < 0.3;
                let point = match (act.gesture.as_str(), thing.grip) {
                    ("turn" | "steady" | "reach", Some(grip)) => grip.position,
                    ("strike" | "turn" | "steady", _) if is_small => Vec3::Y * thing.size.y,
                    (_, grip) => grip.map_or(nearest, |grip| grip.position),
                };
                let axis = self.to_local(pose).rotation * Vec3::Y;
                let up = if act.gesture == "reach" { Vec3::Y } else { axis * axis.y.signum() };
                (self.to_local(pose * Pose::at(point)).position, up)
            }
            None => (Vec3::new(shoulder.x / 2.0, shoulder.y - 0.4, tool.map_or(0.45, |_| 0.62)), Vec3::Y),
        };
        let direction =
            (spot - shoulder).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        let rotation = facing(direction, up);
        // A bare hand touches the thing with its palm, and not with its centre.
        let tip =
            tool.map_or(Vec3::new(0.0, -0.02, 0.02), |tool| grip_of(tool).inverse() * tool.tip / self.scale);
        Some((Pose::new(spot - rotation * tip, rotation), spot))
    }

    /// Bends the body towards an act's work. Returns the arm's index, the hand's current pose, and the spot.
    pub(super) fn pose_work(&self, act: &ShownGesture, posture: &mut Posture) -> Option<(usize, Pose, Vec3)> {
        if let Some(target) = act.target.filter(|_| act.gesture == "inspect") {
            let head = Arm { hand: None, side: 0.0, shoulder: Vec3::Y * 0.7, length: 0.62 };
            self.bend(&head, self.sight(target), posture);
        }
        let (hand, spot) = self.contact(act).filter(|_| self.is_work(act))?;
        let position = self.arm_for(act);
        self.bend(&self.build.arms[position], hand.position, posture);
        let stroke = |usual: f32| (self.age(act) / f64::from(act.beat.unwrap_or(usual))).fract() as f32;
        let moved = match act.gesture.as_str() {
            "strike" => {
                // Up slowly and down fast, to land as the beat ends.
                let phase = stroke(0.6);
                let falling = ((phase - 0.7) / 0.28).min(1.0);
                let raised = if phase < 0.7 { eased(phase / 0.7) } else { 1.0 - falling.powi(2) };
                hand * Pose::new(Vec3::new(0.0, 0.24, -0.04) * raised, Quat::from_rotation_x(-1.1 * raised))
            }
            "turn" => {
                let turn = Quat::from_axis_angle(hand.rotation * Vec3::Y, 0.5 * (TAU * stroke(0.8)).sin());
                Pose::new(spot, turn) * Pose::at(-spot) * hand
            }
            "put" | "insert" => {
                let up = act.landing.map_or(Vec3::Y, |landing| self.to_local(landing).rotation * Vec3::Y);
                let progress = eased(self.age(act) as f32 / act.beat.unwrap_or(0.5));
                Pose::at(up * 0.07 * (1.0 - progress)) * hand
            }
            _ => hand,
        };
        Some((position, moved, spot))
    }

    /// Leans, and also crouches for a low point, by the least amount that lets the arm reach.
    fn bend(&self, arm: &Arm, point: Vec3, posture: &mut Posture) {
        let start = posture.clone();
        let lowness = ((0.8 - point.y) / 0.55).clamp(0.0, 1.0);
        let mut reaches_with = |effort: f32| {
            posture.clone_from(&start);
            posture.lean = start.lean.max(effort * DEEPEST_LEAN * ((1.7 - point.y) / 0.5).clamp(0.3, 1.0));
            posture.twist = start.twist - 0.25 * arm.side * effort;
            if !self.does("sit") && lowness > 0.0 {
                posture.crouch(effort * lowness, self.build);
            }
            posture.shoulder(arm).distance(point) <= 0.92 * arm.length
        };
        let mut least: f32 = 0.05;
        let mut most: f32 = 1.0;
        for _ in 0..10 {
            let effort = least.midpoint(most);
            *if reaches_with(effort) { &mut most } else { &mut least } = effort;
        }
    }
}
