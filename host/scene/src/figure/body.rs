//! Draws the built-in people and robot from primitives.

use glam::{Quat, Vec3};
use storm_protocol::Primitive::{Box, Capsule, Cylinder, Sphere};
use storm_protocol::{Color, Outfit, Style, palette};

use super::hand::{PALM, PosedHand};
use super::head;
use super::ik::{elbow_pole, middle_joint};
use super::posture::{ANKLE, Arm, HIP_SIDE, Hand, Posture, Proportions, SHIN, THIGH};
use crate::drawing::Pen;

const WRIST_WIDTH: f32 = 0.048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// With fingers.
    Close,
    Full,
    /// For a figure that is seen from its own eyes. It has fingers too.
    Headless,
    /// A few simple shapes.
    Distant,
}

/// What a figure wears, and how closely it is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Dress<'a> {
    pub(crate) outfit: &'a Outfit,
    pub(crate) detail: Detail,
}

pub(super) fn draw(posture: &Posture, build: &Proportions, dress: Dress<'_>, pen: &mut Pen<'_>) {
    let Dress { outfit, detail } = dress;
    let torso = posture.torso();
    trunk(outfit, detail, &mut pen.within(torso.position, torso.rotation));
    for (side, ankle) in [1.0, -1.0].into_iter().zip(posture.feet) {
        leg(posture.hips + Vec3::X * HIP_SIDE * side, ankle, dress, pen);
    }
    for (proportions, hand) in build.arms.iter().zip(&posture.hands) {
        arm(proportions, posture.shoulder(proportions), hand, dress, pen);
    }
    if detail != Detail::Headless {
        let head = posture.head(build);
        let mut pen = pen.within(head.position, head.rotation);
        head::draw(outfit, posture.mouth, detail == Detail::Distant, &mut pen);
    }
}

fn trunk(outfit: &Outfit, detail: Detail, pen: &mut Pen<'_>) {
    if detail == Detail::Distant {
        return pen.shape(Box, [0.35, 0.58, 0.21], [0.0, 0.25, 0.0], outfit.shirt);
    }
    if outfit.style == Style::Robot {
        pen.shape(Box, [0.3, 0.13, 0.19], [0.0, 0.02, 0.0], outfit.skin);
        pen.shape(Cylinder, [0.15, 0.62, 0.15], [0.0, 0.29, 0.0], outfit.trousers);
        pen.shape(Box, [0.36, 0.33, 0.25], [0.0, 0.365, 0.0], outfit.shirt);
        pen.shape(Box, [0.26, 0.26, 0.08], [0.0, 0.37, -0.15], outfit.trousers);
        pen.shape(Box, [0.2, 0.1, 0.01], [0.0, 0.28, 0.125], palette("black"));
        return pen.glowing().shape(Box, [0.12, 0.025, 0.012], [0.0, 0.28, 0.128], head::LAMP_COLOR);
    }
    pen.shape(Capsule, [0.34, 0.25, 0.225], [0.0, 0.0, 0.0], outfit.trousers);
    pen.shape(Cylinder, [0.335, 0.035, 0.225], [0.0, 0.075, 0.0], palette("black"));
    pen.shape(Cylinder, [0.33, 0.38, 0.22], [0.0, 0.27, 0.0], outfit.shirt);
    pen.shape(Sphere, [0.335, 0.19, 0.225], [0.0, 0.455, 0.0], outfit.shirt);
    pen.rod(Capsule, [Vec3::new(-0.15, 0.47, 0.0), Vec3::new(0.15, 0.47, 0.0)], 0.125, outfit.shirt);
    if detail != Detail::Headless {
        pen.shape(Cylinder, [0.09, 0.1, 0.09], [0.0, 0.56, 0.0], outfit.skin);
    }
}

/// Draws two bones, and for a robot their joints too.
fn limb(joints: [Vec3; 3], widths: [f32; 2], color: Color, dress: Dress<'_>, pen: &mut Pen<'_>) {
    let Dress { outfit, detail } = dress;
    let is_robot = outfit.style == Style::Robot;
    for (ends, width) in joints.array_windows().zip(widths) {
        match detail {
            Detail::Distant => pen.rod(Box, *ends, 0.85 * width, if is_robot { outfit.skin } else { color }),
            _ if is_robot => {
                pen.rod(Cylinder, *ends, 0.7 * width, outfit.skin);
                pen.shape(Sphere, [1.15 * width; 3], ends[0], outfit.trousers);
            }
            _ => pen.rod(Capsule, *ends, width, color),
        }
    }
}

fn leg(hip: Vec3, ankle: Vec3, dress @ Dress { outfit, detail }: Dress<'_>, pen: &mut Pen<'_>) {
    let knee = middle_joint(hip, ankle, [THIGH, SHIN], Vec3::new(hip.x * 2.0, 0.3, 1.0));
    limb([hip, knee, ankle + Vec3::Y * 0.02], [0.155, 0.12], outfit.trousers, dress, pen);
    if detail != Detail::Distant {
        let color = if outfit.style == Style::Robot { outfit.shirt } else { [0x3a, 0x2f, 0x2a] };
        // A lifted foot points its toes down.
        let mut foot = pen.within(ankle, Quat::from_rotation_x(((ankle.y - ANKLE) * 3.0).min(0.6)));
        foot.shape(Box, [0.105, 0.055, 0.25], [0.0, 0.0275 - ANKLE, 0.055], color);
        foot.shape(Box, [0.1, 0.06, 0.14], [0.0, 0.075 - ANKLE, 0.005], color);
    }
}

fn elbow(arm: &Arm, shoulder: Vec3, end: Vec3, short_by: f32) -> Vec3 {
    middle_joint(shoulder, end, [0.47 * arm.length, 0.53 * arm.length - short_by], elbow_pole(arm.side))
}

/// The elbow and the hand. The hand is turned to suit an arm that ends at what it holds, and the arm then goes to its wrist.
fn posed_arm(arm: &Arm, shoulder: Vec3, hand: &Hand) -> (Vec3, PosedHand) {
    let held = hand.pose.position;
    let posed =
        PosedHand::new(hand, (held - elbow(arm, shoulder, held, 0.0)).normalize_or(Vec3::Z), arm.side);
    (elbow(arm, shoulder, posed.wrist.position, PALM.z), posed)
}

fn arm(
    arm: &Arm,
    shoulder: Vec3,
    hand: &Hand,
    dress @ Dress { outfit, detail }: Dress<'_>,
    pen: &mut Pen<'_>,
) {
    let mut sleeve =
        |elbow: Vec3, end: Vec3| limb([shoulder, elbow, end], [0.098, 0.076], outfit.shirt, dress, pen);
    if detail == Detail::Distant {
        let elbow = elbow(arm, shoulder, hand.pose.position, 0.0);
        return sleeve(elbow, hand.pose.position.move_towards(elbow, PALM.z));
    }
    let (elbow, hand) = posed_arm(arm, shoulder, hand);
    let is_robot = outfit.style == Style::Robot;
    let color = if is_robot { outfit.trousers } else { outfit.skin };
    let wrist = hand.wrist.position;
    let cuff = wrist.move_towards(elbow, if is_robot || detail == Detail::Full { 0.02 } else { 0.075 });
    sleeve(elbow, cuff);
    if detail == Detail::Full {
        return hand.draw_mitten(color, pen);
    }
    pen.rod(Capsule, [cuff, wrist], WRIST_WIDTH, color);
    hand.draw(color, 0.0, pen);
}

pub(super) fn glove(arm: &Arm, shoulder: Vec3, hand: &Hand, color: Color, pen: &mut Pen<'_>) {
    let (elbow, hand) = posed_arm(arm, shoulder, hand);
    let wrist = hand.wrist.position;
    pen.rod(Capsule, [wrist.move_towards(elbow, 0.06), wrist], WRIST_WIDTH + 0.01, color);
    hand.draw(color, 0.003, pen);
}
