//! Which shot may follow which.

use glam::{Vec3, Vec3Swizzles};

use super::attention::Subject;
use super::scoring::WIDE_SHOT_HEIGHT;
use super::setups::{Kind, Setup, frame_height};
use super::total_cost;

const BROKEN_RULE_COST: f32 = 20_000.0;
/// The cosine of the least turn at a cut, the sine within which a camera is on the pair's line, and the least
/// ratio of sizes. Each is a little stricter than its rule.
const TURNED_ENOUGH: f32 = 0.82;
const NEUTRAL: f32 = 0.05;
const RESIZED_ENOUGH: f32 = 2.1;
/// Two subjects that are nearer than this, in metres, are a pair whatever they are doing.
const PAIRED: f32 = 7.0;

/// One camera on one side of a cut.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    kind: Kind,
    to_head: Vec3,
    forward: Vec3,
    height: f32,
    /// The camera's side of the pair's line: 1, -1, or 0 for a neutral shot or no pair.
    side: f32,
}

/// The subjects before and after a cut.
pub(super) struct Cut<'a>(pub(super) [&'a Subject; 2]);

impl Cut<'_> {
    /// The line between the pair that both shots show, before or after the cut.
    fn line(&self, is_after: bool) -> Option<[Vec3; 2]> {
        let [one, other] = self.0;
        let partner = |subject: &Subject| subject.partner.map(|(thing, ..)| thing);
        if one.thing != other.thing {
            return (one.head.distance(other.head) < PAIRED).then_some([one.head, other.head]);
        }
        let subject = self.0[usize::from(is_after)];
        subject.partner.filter(|_| partner(one) == partner(other)).map(|(_, at, _)| [subject.head, at])
    }

    pub(super) fn edge(&self, setup: &Setup, is_after: bool) -> Edge {
        let subject = self.0[usize::from(is_after)];
        let view = setup.view(subject);
        let side = |[one, other]: [Vec3; 2]| {
            let along = (other - one).xz().normalize_or_zero();
            let out = (view.eye - one.midpoint(other)).xz().normalize_or_zero();
            Some(along.perp_dot(out)).filter(|sine| sine.abs() > NEUTRAL).map_or(0.0, f32::signum)
        };
        Edge {
            kind: setup.kind,
            to_head: (subject.head - view.eye).normalize_or_zero(),
            forward: (view.target - view.eye).normalize_or_zero(),
            height: frame_height(view, subject.head),
            side: self.line(is_after).map_or(0.0, side),
        }
    }

    pub(super) fn cost(&self, before: &Edge, after: &Edge) -> f32 {
        let [one, other] = self.0;
        let has_turned = before.to_head.dot(after.to_head) < TURNED_ENOUGH
            && before.forward.dot(after.forward) < TURNED_ENOUGH;
        let is_resized = before.height.max(after.height) > RESIZED_ENOUGH * before.height.min(after.height);
        let is_jump =
            !has_turned && !is_resized && (one.thing == other.thing || one.head.distance(other.head) < 2.0);
        0.9 + total_cost(&[
            (is_jump, BROKEN_RULE_COST),
            (before.side * after.side < 0.0, BROKEN_RULE_COST),
            (one.place != other.place && after.height < WIDE_SHOT_HEIGHT, 0.8),
            (before.kind == after.kind, 0.5),
        ])
    }
}
