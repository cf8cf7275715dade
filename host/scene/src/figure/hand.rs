//! Shapes a hand round what it holds, and draws it.
//!
//! A hand's own frame is at its wrist, with the fingers along +Z and the back of the hand towards +Y. Its joints
//! are worked out for a right hand, whose thumb is towards +X, and are mirrored for a left one.

use glam::{Mat3, Quat, Vec2, Vec3};
use storm_protocol::Primitive::{Capsule, Sphere};
use storm_protocol::{Color, Pose};

use super::gestures::facing;
use super::ik::middle_joint;
use super::posture::Hand;
use crate::drawing::Pen;
use crate::handle::Grasp;

/// Each finger's knuckle and length, from the index finger. Lengths are in metres.
const FINGERS: [(Vec3, f32); 4] = [
    (Vec3::new(0.029, 0.0, 0.092), 0.088),
    (Vec3::new(0.009, 0.002, 0.095), 0.095),
    (Vec3::new(-0.010, 0.0, 0.091), 0.089),
    (Vec3::new(-0.028, -0.003, 0.083), 0.072),
];
/// The shares of a finger's length that its three bones have.
const BONES: [f32; 3] = [0.48, 0.3, 0.22];
const THUMB_ROOT: Vec3 = Vec3::new(0.019, -0.009, 0.022);
const THUMB: [f32; 3] = [0.049, 0.035, 0.027];
const FINGER_WIDTH: f32 = 0.0175;
const PALM_THICKNESS: f32 = 0.027;
/// The middle of an empty hand.
pub(super) const PALM: Vec3 = Vec3::new(0.0, 0.0, 0.075);
/// The way that a pinch points, and the way from its thumb to its fingers.
const PINCH_FORWARD: Vec3 = Vec3::new(0.0, -0.6, 0.8);
const PINCH_ACROSS: Vec3 = Vec3::new(-0.436, 0.72, 0.54);
/// How far a wrist bends from its easy position, in radians.
const WRIST_BEND: f32 = 1.05;

/// The four joints of each finger and of the thumb, which is last, from the root to the tip.
type Digits = [[Vec3; 4]; 5];

/// One grasp, as a certain arm makes it.
struct Shaped {
    grasp: Grasp,
    wrist: Pose,
    /// The point that is held, for a right hand.
    centre: Vec3,
    /// How far a handle slants from across the palm towards the fingertips, in radians.
    slant: f32,
}

/// A hand on its arm, part of the way from one grasp to another.
pub(super) struct PosedHand {
    pub(super) wrist: Pose,
    grasps: [Shaped; 2],
    share: f32,
    /// 1 for a right hand, and -1 for a left.
    mirror: f32,
}

/// The shortest turn from one direction towards another, as far as a wrist goes.
fn bent(from: Vec3, to: Vec3) -> Quat {
    let axis = from.cross(to).normalize_or(from.any_orthonormal_vector());
    Quat::from_axis_angle(axis, from.angle_between(to).min(WRIST_BEND))
}

impl Shaped {
    /// Whatever the grasp leaves free is used to keep the wrist in line with `forearm`.
    fn new(grasp: Grasp, hand: &Hand, forearm: Vec3, mirror: f32) -> Self {
        let mirrored = Vec3::new(mirror, 1.0, 1.0);
        let easy = |outwards: f32| facing(forearm, Vec3::new(-mirror * outwards, 1.0, 0.0));
        let grasp = grasp.transformed(hand.pose.rotation, 1.0);
        let mut slant = 0.0;
        let (rotation, centre) = match grasp {
            Grasp::Relaxed => (easy(2.0), PALM),
            Grasp::Point => (easy(0.6), PALM),
            Grasp::Wrap { axis, width } => {
                slant = forearm.dot(axis).clamp(0.1, 0.6).asin();
                let square = forearm.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
                let forward = square * slant.cos() + axis * slant.sin();
                let across = (axis * slant.cos() - square * slant.sin()) * mirror;
                let rotation = Quat::from_mat3(&Mat3::from_cols(across, forward.cross(across), forward));
                (rotation, Vec3::new(0.0, -(PALM_THICKNESS + width) / 2.0, 0.088 - 0.15 * width))
            }
            Grasp::Pinch { side, across, width } => {
                let easy = easy(0.5) * Quat::from_rotation_x(-0.25);
                let aimed = bent(easy * PINCH_FORWARD, -side) * easy;
                let (forward, closing) = (aimed * PINCH_FORWARD, aimed * (PINCH_ACROSS * mirrored));
                let wanted = across * across.dot(closing).signum();
                let twist = if across == Vec3::ZERO {
                    0.0
                } else {
                    closing.cross(wanted).dot(forward).atan2(closing.dot(wanted))
                };
                let rotation =
                    Quat::from_axis_angle(side, hand.roll) * Quat::from_axis_angle(forward, twist) * aimed;
                (rotation, Vec3::new(0.018, -0.064 + 0.1 * width, 0.124 + 0.12 * width))
            }
            Grasp::Flat { normal } => {
                let forward = (forearm + Vec3::Y * 0.3).reject_from_normalized(normal);
                let flat = facing(forward.normalize_or(normal.any_orthonormal_vector()), normal);
                (flat, PALM.with_y(-0.6 * PALM_THICKNESS))
            }
        };
        Self {
            grasp,
            wrist: Pose::new(hand.pose.position - rotation * (centre * mirrored), rotation),
            centre,
            slant,
        }
    }

    fn digits(&self) -> Digits {
        let all = |finger: &dyn Fn(usize) -> [Vec3; 4], thumb: [Vec3; 4]| {
            [finger(0), finger(1), finger(2), finger(3), thumb]
        };
        let thumb_to =
            |tip: Vec3, heading: Vec3| reaching(THUMB_ROOT, THUMB, tip, heading, Vec3::new(1.0, -0.5, -0.4));
        match self.grasp {
            Grasp::Relaxed => all(
                &|finger| curled(finger, [0.25, 0.45, 0.3].map(|angle| angle + 0.08 * finger as f32)),
                thumb_to(Vec3::new(0.043, -0.04, 0.122), Vec3::Z),
            ),
            Grasp::Point => all(
                &|finger| curled(finger, if finger == 0 { [0.1, 0.05, 0.05] } else { [1.35, 1.6, 0.9] }),
                thumb_to(Vec3::new(0.018, -0.05, 0.095), Vec3::NEG_X),
            ),
            Grasp::Flat { .. } => all(
                &|finger| curled(finger, [0.0, 0.12, 0.08]),
                thumb_to(Vec3::new(0.08, -0.008, 0.112), Vec3::new(0.4, 0.0, 0.9)),
            ),
            Grasp::Wrap { width, .. } => {
                let radius = (width + FINGER_WIDTH) / 2.0;
                let (along, behind) = (
                    Vec3::new(self.slant.cos(), 0.0, self.slant.sin()),
                    Vec3::new(self.slant.sin(), 0.0, -self.slant.cos()),
                );
                let middle = |finger: usize| {
                    Vec2::new(self.centre.z + FINGERS[finger].0.x * self.slant.tan(), self.centre.y)
                };
                let tip =
                    self.centre + along * (0.058 - 0.4 * width) + (behind * 0.6 - Vec3::Y * 0.8) * radius;
                all(&|finger| wrapped(finger, middle(finger), radius), thumb_to(tip, along))
            }
            Grasp::Pinch { width, .. } => {
                let radius = (width + 0.85 * FINGER_WIDTH) / 2.0;
                // More fingers join in on something wider, and spread round it.
                let closed = if width < 0.012 {
                    1
                } else if width < 0.035 {
                    2
                } else {
                    4
                };
                let finger = |finger: usize| {
                    if finger >= closed {
                        return curled(finger, [0.75, 1.35, 0.8].map(|angle| angle + 0.08 * finger as f32));
                    }
                    let spread = (finger as f32 - (closed - 1) as f32 * 0.35) * (0.019 / radius).min(1.1);
                    let outwards = Quat::from_axis_angle(PINCH_FORWARD, spread) * PINCH_ACROSS;
                    let (knuckle, length) = FINGERS[finger];
                    let heading = PINCH_FORWARD - outwards;
                    reaching(
                        knuckle,
                        BONES.map(|share| share * length),
                        self.centre + outwards * radius,
                        heading,
                        Vec3::new(0.0, 1.0, 0.6),
                    )
                };
                all(
                    &finger,
                    thumb_to(self.centre - PINCH_ACROSS * radius, PINCH_FORWARD + PINCH_ACROSS * 0.5),
                )
            }
        }
    }
}

/// Builds a finger from its knuckle. `bend` gives each bone's angle down from +Z, from its index, its root and the
/// angle of the bone before.
fn flexed(finger: usize, bend: impl Fn(usize, Vec3, f32) -> f32) -> [Vec3; 4] {
    let (knuckle, length) = FINGERS[finger];
    let (mut joints, mut angle) = ([knuckle; 4], 0.0);
    for (bone, share) in BONES.into_iter().enumerate() {
        angle = bend(bone, joints[bone], angle);
        joints[bone + 1] =
            joints[bone] + Vec3::new(knuckle.x * angle.cos(), -angle.sin(), angle.cos()) * share * length;
    }
    joints
}

fn curled(finger: usize, angles: [f32; 3]) -> [Vec3; 4] {
    flexed(finger, |bone, _, before| before + angles[bone])
}

/// Each bone bends until it touches a circle, whose `middle` is given as Z and Y.
fn wrapped(finger: usize, middle: Vec2, radius: f32) -> [Vec3; 4] {
    flexed(finger, |_, root, before| {
        let to_middle = middle - Vec2::new(root.z, root.y);
        let touching =
            to_middle.angle_to(Vec2::from_angle(-before)) - (radius / to_middle.length()).min(1.0).asin();
        before + touching.clamp(0.0, 1.75)
    })
}

/// A digit whose last bone points along `heading` and ends at `tip`, or as near as it reaches.
fn reaching(root: Vec3, bones: [f32; 3], tip: Vec3, heading: Vec3, pole: Vec3) -> [Vec3; 4] {
    let last = root.move_towards(tip - heading.normalize() * bones[2], 1.05 * (bones[0] + bones[1]));
    [root, middle_joint(root, last, [bones[0], bones[1]], pole), last, last.move_towards(tip, 1.1 * bones[2])]
}

impl PosedHand {
    /// `side` is the arm's, and `forearm` is the unit vector from its elbow towards the hand.
    pub(super) fn new(hand: &Hand, forearm: Vec3, side: f32) -> Self {
        let mirror = if side > 0.0 { -1.0 } else { 1.0 };
        let grasps = [hand.earlier_grasp, hand.grasp].map(|grasp| Shaped::new(grasp, hand, forearm, mirror));
        let share = 1.0 - hand.earlier_share;
        Self { wrist: grasps[0].wrist.blend(grasps[1].wrist, share), grasps, share, mirror }
    }

    /// Draws the hand as one lump with a thumb, for a figure whose fingers would be too small to see.
    pub(super) fn draw_mitten(&self, color: Color, pen: &mut Pen<'_>) {
        let mut pen = pen.within(self.wrist.position, self.wrist.rotation);
        pen.shape(Sphere, [0.088, 0.06, 0.16], [0.0, -0.012, 0.06], color);
        let thumb = [THUMB_ROOT, Vec3::new(0.04, -0.04, 0.095)];
        pen.rod(Capsule, thumb.map(|joint| joint.with_x(joint.x * self.mirror)), 0.026, color);
    }

    /// `padding` is added to every width, so that a glove covers the hand.
    pub(super) fn draw(&self, color: Color, padding: f32, pen: &mut Pen<'_>) {
        let mut pen = pen.within(self.wrist.position, self.wrist.rotation);
        pen.shape(Sphere, Vec3::new(0.078, 0.034, 0.115) + padding, [0.0, -0.001, 0.048], color);
        let mut bone = |ends: [Vec3; 2], width: f32| {
            pen.rod(Capsule, ends.map(|joint| joint.with_x(joint.x * self.mirror)), width + padding, color);
        };
        let [from, to] = self.grasps.each_ref().map(Shaped::digits);
        for (digit, (from, to)) in from.into_iter().zip(to).enumerate() {
            let joints = [0, 1, 2, 3].map(|joint| from[joint].lerp(to[joint], self.share));
            let widths = if digit == 4 {
                [0.03, 0.0215, 0.0195]
            } else {
                [1.1, 1.0, 0.9].map(|share| share * (FINGER_WIDTH - 0.0005 * digit as f32))
            };
            joints.array_windows().zip(widths).for_each(|(ends, width)| bone(*ends, width));
            // A bone in the palm carries each finger, and a web joins the thumb to the palm.
            let (root, end) = match digit {
                4 => (Vec3::new(0.024, -0.002, 0.062), joints[0].lerp(joints[1], 0.85)),
                _ => (Vec3::new(0.5 * joints[0].x, 0.0, 0.012), joints[0] - Vec3::Z * 0.003),
            };
            bone([root, end], PALM_THICKNESS - 0.003);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shaped(grasp: Grasp) -> Shaped {
        Shaped::new(grasp, &Hand::default(), Vec3::Z, 1.0)
    }

    #[test]
    fn fingers_close_round_a_handle_without_going_into_it() {
        for width in [0.012, 0.027, 0.06] {
            let hand = shaped(Grasp::Wrap { axis: Vec3::X, width });
            for finger in &hand.digits()[..4] {
                let gaps = finger.map(|joint| (hand.wrist * joint).with_x(0.0).length() - width / 2.0);
                assert!(
                    gaps.iter().all(|gap| *gap > 0.3 * FINGER_WIDTH) && gaps[3] < FINGER_WIDTH,
                    "{width}: {gaps:?}"
                );
            }
        }
    }

    #[test]
    fn a_thumb_and_a_finger_meet_a_part_from_opposite_sides() {
        for width in [0.005, 0.017, 0.05, 0.08] {
            let hand = shaped(Grasp::Pinch { side: Vec3::Y, across: Vec3::ZERO, width });
            let [finger, .., thumb] = hand.digits().map(|digit| hand.wrist * digit[3]);
            let gaps = [finger, thumb].map(|tip| tip.length() - width / 2.0);
            assert!(gaps.iter().all(|gap| (0.002..0.012).contains(gap)), "{width}: {gaps:?}");
            assert!(finger.angle_between(thumb) > 2.3, "{width}");
        }
    }
}
