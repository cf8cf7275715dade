//! Draws faces, hair and hats, relative to the centre of the head.

use glam::{Quat, Vec3};
use storm_protocol::Primitive::{Box, Capsule, Cylinder, Sphere, Wedge};
use storm_protocol::{Color, Hat, Outfit, Style, palette};

use crate::drawing::Pen;

pub(super) const LAMP_COLOR: Color = [0x6f, 0xe8, 0xf0];

pub(super) fn draw(outfit: &Outfit, mouth: f32, is_distant: bool, pen: &mut Pen<'_>) {
    if is_distant {
        pen.shape(Box, [0.18, 0.2, 0.19], [0.0, -0.02, 0.0], outfit.skin);
        let top = if outfit.hat == Hat::None { outfit.hair } else { outfit.hat_color };
        return pen.shape(Box, [0.2, 0.08, 0.21], [0.0, 0.1, -0.005], top);
    }
    match outfit.style {
        Style::Person => face(outfit, mouth, pen),
        Style::Robot => visor(outfit, mouth, pen),
    }
    hat(outfit.hat, outfit.hat_color, pen);
}

fn face(outfit: &Outfit, mouth: f32, pen: &mut Pen<'_>) {
    pen.shape(Capsule, [0.2, 0.245, 0.21], Vec3::ZERO, outfit.skin);
    pen.shape(Wedge, [0.028, 0.04, 0.026], [0.0, -0.008, 0.108], outfit.skin);
    pen.shape(Box, [0.046, 0.007 + 0.02 * mouth, 0.012], [0.0, -0.054, 0.083], [0x6b, 0x2f, 0x2c]);
    for side in [-1.0, 1.0] {
        pen.shape(Box, [0.017, 0.022, 0.012], [0.038 * side, 0.016, 0.094], palette("black"));
        pen.shape(Box, [0.018, 0.04, 0.028], [0.096 * side, 0.0, -0.005], outfit.skin);
    }
    pen.shape(Capsule, [0.205, 0.19, 0.17], [0.0, 0.015, -0.04], outfit.hair);
    if outfit.hat == Hat::None {
        let mut crown = pen.within(Vec3::new(0.0, 0.068, -0.008), Quat::from_rotation_x(-0.3));
        crown.shape(Sphere, [0.222, 0.14, 0.235], Vec3::ZERO, outfit.hair);
    }
    if outfit.has_long_hair {
        pen.rod(Capsule, [Vec3::new(0.0, 0.0, -0.125), Vec3::new(0.0, -0.13, -0.15)], 0.07, outfit.hair);
    }
}

fn visor(outfit: &Outfit, mouth: f32, pen: &mut Pen<'_>) {
    pen.shape(Box, [0.24, 0.18, 0.2], [0.0, -0.005, 0.0], outfit.skin);
    pen.shape(Box, [0.2, 0.125, 0.01], [0.0, -0.005, 0.1], palette("black"));
    pen.rod(Cylinder, [Vec3::X * -0.135, Vec3::X * 0.135], 0.08, outfit.shirt);
    pen.glowing().shape(Box, [0.07, 0.006 + 0.025 * mouth, 0.012], [0.0, -0.042, 0.102], LAMP_COLOR);
    for side in [-0.048, 0.048] {
        pen.glowing().shape(Box, [0.036, 0.04, 0.012], [side, 0.017, 0.102], LAMP_COLOR);
    }
    if outfit.hat == Hat::None {
        pen.shape(Cylinder, [0.012, 0.07, 0.012], [0.06, 0.12, -0.03], outfit.trousers);
        pen.shape(Sphere, [0.03; 3], [0.06, 0.16, -0.03], palette("red"));
    }
}

fn hat(hat: Hat, color: Color, pen: &mut Pen<'_>) {
    let mut pen = pen.within(Vec3::new(0.0, 0.06, -0.008), Quat::from_rotation_x(-0.14));
    match hat {
        Hat::None => {}
        Hat::Helmet => {
            pen.shape(Sphere, [0.225, 0.16, 0.245], [0.0, 0.025, 0.0], color);
            pen.shape(Cylinder, [0.245, 0.016, 0.29], [0.0, 0.0, 0.018], color);
            pen.shape(Sphere, [0.05, 0.175, 0.24], [0.0, 0.03, 0.0], color);
        }
        Hat::Cap => {
            pen.shape(Sphere, [0.22, 0.14, 0.24], [0.0, 0.015, 0.0], color);
            pen.shape(Cylinder, [0.17, 0.012, 0.17], [0.0, 0.0, 0.1], color);
        }
        Hat::Brimmed => {
            pen.shape(Cylinder, [0.37, 0.012, 0.39], Vec3::ZERO, color);
            pen.shape(Cylinder, [0.2, 0.1, 0.22], [0.0, 0.05, 0.0], color);
            pen.shape(Cylinder, [0.206, 0.024, 0.226], [0.0, 0.018, 0.0], [0x3a, 0x2f, 0x2a]);
        }
        Hat::Beanie => {
            pen.shape(Sphere, [0.215, 0.17, 0.235], [0.0, 0.022, 0.0], color);
            pen.shape(Cylinder, [0.222, 0.04, 0.24], [0.0, 0.005, 0.0], color);
        }
    }
}
