//! The movements of work, as functions of a gesture's age. The hand and the part that it works both follow
//! these, so they stay together.

use std::f32::consts::{FRAC_PI_3, TAU};

use glam::Vec3;
use storm_protocol::{Pose, ShownGesture, Stage, TICKS_PER_SECOND, ThingId};

use crate::animation::eased;
use crate::handle::Handle;

/// A hand takes this long to come to its work, in seconds.
pub(crate) const REACH_SECONDS: f32 = 0.28;
/// A tool then takes until this age to go onto its target.
const SEATED_SECONDS: f32 = 0.38;
const DEFAULT_BEAT: f32 = 0.8;
/// One stroke brings a hexagon back onto itself, and is about as far as a wrist turns.
pub(crate) const STROKE: f32 = FRAC_PI_3;
/// The share of a stroke in which the target turns. The tool goes back in the rest.
const POWER_SHARE: f32 = 0.65;
/// A part is drawn this far beyond the point at which it comes free, in metres.
const CLEARANCE: f32 = 0.012;

/// How far a gesture has turned things, in radians about the target's axis.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stroke {
    /// The target's turn since the gesture began.
    pub(crate) turned: f32,
    /// The handle's turn since this stroke began.
    pub(crate) swing: f32,
    /// How far the tool or the fingers have let go, from 0 to 1.
    pub(crate) release: f32,
}

/// The moves by which a part leaves its socket, in the frame that it has there.
pub(crate) struct Way(Vec<Vec3>);

/// In seconds.
pub(crate) fn age(act: &ShownGesture, seconds: f64) -> f64 {
    (seconds - act.since as f64 / f64::from(TICKS_PER_SECOND)).max(0.0)
}

/// How far a tool still is from its seat, from 1 to 0.
pub(crate) fn approach(age: f64) -> f32 {
    1.0 - eased((age as f32 - 0.2) / (SEATED_SECONDS - 0.2))
}

/// How much of its way a part has gone, from 0 to 1. It waits for the hand, and arrives just before the beat ends.
pub(crate) fn progress(act: &ShownGesture, age: f64) -> f32 {
    let beat = act.beat.unwrap_or(if act.gesture == "put" { 0.5 } else { DEFAULT_BEAT });
    let start = SEATED_SECONDS.min(0.45 * beat);
    eased((age as f32 - start) / (0.93 * beat - start))
}

impl Stroke {
    pub(crate) fn of(act: &ShownGesture, age: f64) -> Self {
        if act.gesture != "turn" {
            return Self::default();
        }
        let strokes =
            (age - f64::from(SEATED_SECONDS)).max(0.0) / f64::from(act.beat.unwrap_or(DEFAULT_BEAT));
        let phase = strokes.fract() as f32;
        if act.turn == 0.0 {
            return Self { swing: 0.5 * (TAU * phase).sin(), ..Self::default() };
        }
        let (power, back) = (eased(phase / POWER_SHARE), (phase - POWER_SHARE) / (1.0 - POWER_SHARE));
        Self {
            turned: act.turn * STROKE * ((strokes.floor() % 6.0) as f32 + power),
            swing: act.turn * STROKE * (power - eased((back - 0.2) / 0.6)),
            release: eased(3.5 * back.min(1.0 - back)),
        }
    }
}

impl Way {
    /// The holder's exit, or else straight out until the part is clear. `seated` is the
    /// part's pose in the frame of `holder`, whose socket it is.
    pub(crate) fn new([part, holder]: [ThingId; 2], seated: Pose, stage: &Stage, handles: &[Handle]) -> Self {
        let exit = &stage.thing(holder).exit;
        if !exit.is_empty() {
            return Self(exit.iter().map(|leg| seated.rotation.conjugate() * *leg).collect());
        }
        let [own, other] = [part, holder].map(|thing| handles[thing.index()].bounds);
        // A seat such as a shaft reaches out through the part. A whole machine says nothing about its socket.
        let corners = other.corners().into_iter().filter(|_| other.size().max_element() < 0.3);
        let top = corners.map(|corner| (seated.inverse() * corner).y).fold(own.high.y, f32::max);
        Self(vec![Vec3::Y * (top - own.low.y + CLEARANCE).clamp(0.03, 0.3)])
    }

    /// The direction in which the part is going as it comes free.
    pub(crate) fn outwards(&self) -> Vec3 {
        self.0.last().map_or(Vec3::Y, |leg| leg.normalize_or_zero())
    }

    /// The part's offset from its seat, at a share of the whole way out.
    pub(crate) fn at(&self, share: f32) -> Vec3 {
        let mut distance = share * self.0.iter().map(|leg| leg.length()).sum::<f32>();
        let mut offset = Vec3::ZERO;
        for leg in &self.0 {
            offset += leg.clamp_length_max(distance.max(0.0));
            distance -= leg.length();
        }
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_turns_one_way_only_and_only_while_the_tool_is_on_it() {
        let act = ShownGesture { gesture: "turn".to_owned(), turn: -1.0, ..ShownGesture::default() };
        let strokes: Vec<Stroke> = (0..300).map(|step| Stroke::of(&act, f64::from(step) / 100.0)).collect();
        for [before, after] in strokes.array_windows() {
            let (turned, swung) = (after.turned - before.turned, after.swing - before.swing);
            assert!(turned <= 0.0);
            assert!(after.release > 0.0 || (turned - swung).abs() < 1e-4);
        }
        assert!(strokes[299].turned < -3.0 * STROKE);
    }

    #[test]
    fn a_way_finishes_its_first_move_before_it_turns_the_corner() {
        let way = Way(vec![Vec3::Y, Vec3::X * 3.0]);
        assert_eq!(
            [0.0, 0.125, 0.5, 1.0].map(|share| way.at(share)),
            [Vec3::ZERO, Vec3::Y / 2.0, Vec3::new(1.0, 1.0, 0.0), Vec3::new(3.0, 1.0, 0.0)]
        );
    }
}
