//! Poses the legs and the trunk for walking, running, crouching, sitting and falling.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::posture::{ANKLE, Posture, Proportions, SHIN, THIGH};
use crate::animation::eased;

/// In metres a second, for a figure of the standard height.
pub(super) const WALK_SPEED: f32 = 1.4;
pub(super) const RUN_SPEED: f32 = 3.8;
pub(super) const RUN_THRESHOLD: f32 = 2.4;
/// In metres.
const SEAT_HEIGHT: f32 = 0.45;

impl Posture {
    /// Poses a stride. The foot on the ground moves back at exactly `pace`, so it does not slide. Returns how
    /// far the left arm swings forward, from -1 to 1.
    pub(super) fn stride(&mut self, pace: f32, seconds: f64, offset: f32) -> f32 {
        let is_running = pace > RUN_THRESHOLD;
        let step = (0.3 + 0.24 * pace).min(1.3);
        let (grounded, lift): (f32, f32) = if is_running { (0.3, 0.3) } else { (0.52, 0.04 + 0.04 * pace) };
        let phase = (seconds * f64::from(pace / (2.0 * step)) + f64::from(offset)).fract() as f32;
        for (foot, phase) in self.feet.iter_mut().zip([phase, (phase + 0.5).fract()]) {
            let swing = ((phase - grounded) / (1.0 - grounded)).max(0.0);
            let forward =
                if phase < grounded { 1.0 - 2.0 * phase / grounded } else { 2.0 * eased(swing) - 1.0 };
            *foot =
                Vec3::new(foot.x * 0.8, ANKLE + lift * (PI * swing).sin(), forward * grounded * step - 0.04);
        }
        let spread = grounded * step * if is_running { 1.0 } else { 0.75 + 0.25 * (2.0 * TAU * phase).cos() };
        self.hips.y = self.hips.y.min(ANKLE + ((THIGH + SHIN).powi(2) - spread * spread).max(0.0).sqrt());
        self.hips.y += if is_running { 0.02 - 0.035 * (2.0 * TAU * (phase - 0.15)).cos() } else { 0.0 };
        self.lean += if is_running { 0.22 } else { 0.04 };
        let swing = -(TAU * phase).cos() * (pace / WALK_SPEED).min(1.0);
        self.twist -= 0.1 * swing;
        swing
    }

    /// `depth` is from 0 to 1.
    pub(super) fn crouch(&mut self, depth: f32, build: &Proportions) {
        let height = self.hips.y.min(build.hips * (1.0 - 0.58 * depth));
        self.hips = Vec3::new(0.0, height, self.hips.z.min(-0.17 * depth));
        self.feet.iter_mut().for_each(|foot| foot.x = foot.x.signum() * (0.11 + 0.06 * depth));
    }

    /// The seat's height does not depend on `scale`, so a short figure's feet dangle.
    pub(super) fn sit(&mut self, scale: f32) {
        self.hips = Vec3::Y * (SEAT_HEIGHT / scale + 0.09);
        self.feet.iter_mut().for_each(|foot| *foot = Vec3::new(foot.x, ANKLE.max(self.hips.y - 0.465), 0.44));
    }

    pub(super) fn collapse(&mut self) {
        self.fall = 1.0;
        self.feet = [Vec3::new(0.2, ANKLE, -0.03), Vec3::new(-0.14, ANKLE + 0.14, -0.05)];
        self.gaze = Vec3::new(0.7, 0.0, 1.0);
    }
}
