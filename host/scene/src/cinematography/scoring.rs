//! Scores one view of a subject. Costs are per second, and lower is better.

use glam::{Vec2, Vec3};
use storm_protocol::{ThingId, Viewpoint};

use super::attention::Subject;
use super::obstacles::Obstacles;
use super::setups::{Kind, Setup, frame_height};
use super::total_cost;

/// The costs of breaking the rules, from the most serious.
const INSIDE_OBSTACLE_COST: f32 = 100_000.0;
const NOT_WIDE_COST: f32 = 2_000.0;
pub(super) const HIDDEN_COST: f32 = 60.0;
/// In metres: the space that a camera keeps clear, and the least height that a wide shot covers at its
/// subject.
const CLEARANCE: f32 = 0.35;
pub(super) const WIDE_SHOT_HEIGHT: f32 = 6.0;
/// In metres: the furthest that an obstacle counts as near to the camera, and that the chest is from the head.
const NOTICED: f32 = 0.7;

pub(super) struct ViewScorer<'a> {
    pub(super) obstacles: Obstacles,
    pub(super) subject: &'a Subject,
    pub(super) aspect: f32,
    /// The subject's place has not been shown yet, so the shot must be wide.
    pub(super) needs_wide: bool,
}

/// The camera's right, up and forward axes.
fn axes(view: Viewpoint) -> [Vec3; 3] {
    let forward = (view.target - view.eye).normalize_or(Vec3::NEG_Z);
    let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
    [right, right.cross(forward), forward]
}

impl ViewScorer<'_> {
    /// Projects a point to the picture, whose edges are at -1 and 1.
    fn on_screen(&self, view: Viewpoint, point: Vec3) -> Option<Vec2> {
        let [x, y, depth] = axes(view).map(|axis| axis.dot(point - view.eye));
        (depth > 0.3).then(|| Vec2::new(x / self.aspect, y) / depth / (view.fov / 2.0).tan())
    }

    fn shows(&self, view: Viewpoint, point: Vec3, obstacles: &Obstacles, excused: &[ThingId]) -> bool {
        self.on_screen(view, point).is_some_and(|at| at.abs().max_element() < 0.9)
            && !obstacles.hide(view.eye, point, excused)
    }

    pub(super) fn cost(&self, setup: &Setup) -> f32 {
        let subject = self.subject;
        let view = setup.view(self.subject);
        let height = frame_height(view, subject.head);
        let [right, ..] = axes(view);
        let ahead = |side: f32| view.eye.lerp(view.target + right * side * 0.3 * height * self.aspect, 0.6);
        // Every line of sight below stays this near to the line to the head, so most obstacles are tested only once.
        let strays = [1.0, -1.0].map(|side| ahead(side).distance(view.eye.lerp(subject.head, 0.6)));
        let apart = subject.partner.map_or(0.0, |(_, at, _)| at.distance(subject.head));
        let margin = strays[0].max(strays[1]).max(apart).max(NOTICED);
        let obstacles = &self.obstacles.along(view.eye, subject.head, margin + 0.01);
        let clearance = obstacles.clearance(view.eye);
        let breaches = [
            (clearance < CLEARANCE, INSIDE_OBSTACLE_COST),
            (self.needs_wide && height < WIDE_SHOT_HEIGHT, NOT_WIDE_COST),
            (!self.shows(view, subject.head, obstacles, &[subject.thing]), HIDDEN_COST),
        ];
        let breached = total_cost(&breaches);
        if breaches[0].0 || breaches[2].0 {
            return breached + 5.0;
        }
        let back = (view.eye - subject.head).normalize_or(Vec3::Z);
        let standing = subject.partner.map_or(2.4, |(_, at, _)| 2.2 + 0.4 * at.distance(subject.head));
        let ideal = subject.bulk * if subject.is_moving { 4.2 } else { standing };
        let subjects = [subject.thing, subject.partner.map_or(subject.thing, |(other, ..)| other)];
        let beside = |side: f32| obstacles.hide(view.eye, ahead(side), &subjects);
        let chest = subject.head - Vec3::Y * (0.3 * subject.head.y).min(0.6);
        let hides_ear =
            |side: f32| obstacles.hide(view.eye, subject.head + right * 0.16 * side, &subjects[..1]);
        let penalties = [
            (subject.partner.is_some_and(|(_, at, _)| !self.shows(view, at, obstacles, &subjects[1..])), 1.3),
            (!self.shows(view, chest, obstacles, &subjects[..1]), 0.6),
            (hides_ear(1.0) || hides_ear(-1.0), 1.5),
            (beside(1.0), 0.5),
            (beside(-1.0), 0.5),
            (clearance < NOTICED, 0.3),
            (subject.partner.is_some() && !matches!(setup.kind, Kind::TwoShot | Kind::OverShoulder), 0.25),
        ];
        breached
            + total_cost(&penalties)
            + (height / ideal).ln().abs()
            + 0.45 * (0.5 - subject.facing.dot(back)).max(0.0)
            + 1.2 * (back.y - 0.35).max(0.0)
            + 0.4 * (view.fov - 0.7).max(0.0)
            - 0.5 * setup.weight.ln()
    }
}
