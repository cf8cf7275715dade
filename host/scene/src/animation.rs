//! Time, easing and repeatable noise, for everything that moves.

use std::f32::consts::{PI, TAU};

/// The time that is shown, and how far it has moved since the scene was last updated.
#[derive(Clone, Copy)]
pub(crate) struct FrameTime {
    pub(crate) seconds: f64,
    /// The seconds since the last update. `None` after a jump, across which nothing is blended.
    pub(crate) step: Option<f32>,
}

/// Smoothstep: eases in and out from 0 to 1.
pub(crate) fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The same angle, from -π to π.
pub(crate) fn wrap_angle(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// Hashes an integer to a number from 0 to 1.
pub(crate) fn hash_to_unit(number: u32) -> f32 {
    let mixed = (number ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}
