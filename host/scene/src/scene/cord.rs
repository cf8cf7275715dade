//! A hose or a cable: a chain of points that sags, bends, and rests on what is under it.

use std::cell::LazyCell;
use std::f32::consts::{PI, TAU};

use glam::Vec3;
use storm_model::Bounds;
use storm_protocol::{Color, Pose, Primitive};

use crate::animation::eased;
use crate::block::{Block, floor_under};
use crate::drawing::Pen;

/// A link is this many widths long, within these lengths in metres, so a wire bends more tightly than a hose.
const LINK_WIDTHS: f32 = 5.0;
const LINK_LENGTH_RANGE: (f32, f32) = (0.025, 0.06);
/// The points that are tested against the same few boxes.
const RUN: usize = 8;
const LINK_COUNT_RANGE: (usize, usize) = (8, 72);
const STEP_SECONDS: f32 = 1.0 / 60.0;
const FALL_IN_A_STEP: f32 = 9.8 * STEP_SECONDS * STEP_SECONDS;
const DAMPING: f32 = 0.94;
const PASSES: usize = 10;
/// A cord stops being simulated this many steps after its ends last moved.
const SETTLING_STEPS: u32 = 120;
/// The settling steps are shared among all cords, so that laying out a thousand does not stall a frame.
const SETTLING_BUDGET: u32 = 2400;
/// A cord that is stretched by more than this factor has snagged, and is laid out again.
const SNAGGED: f32 = 1.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    /// The cord leaves each end along that end's Y.
    pub(super) ends: [Pose; 2],
    pub(super) length: f32,
    pub(super) width: f32,
}

pub(super) struct Cord {
    span: Span,
    pub(super) points: Vec<Vec3>,
    previous_points: Vec<Vec3>,
    steps_awake: u32,
    seconds_owed: f32,
}

impl Span {
    /// The length to draw. The cord stretches so that it always reaches both ends.
    pub(super) fn length(&self) -> f32 {
        self.length.min(1e3).max(1.05 * self.ends[0].position.distance(self.ends[1].position)).max(0.05)
    }

    fn links(&self) -> usize {
        let link = (LINK_WIDTHS * self.width).clamp(LINK_LENGTH_RANGE.0, LINK_LENGTH_RANGE.1);
        ((self.length() / link) as usize).clamp(LINK_COUNT_RANGE.0, LINK_COUNT_RANGE.1)
    }

    /// The points up to which the cord runs straight out of its ends.
    pub(super) fn stubs(&self) -> [Vec3; 2] {
        self.ends.map(|end| end * (Vec3::Y * (self.length() / self.links() as f32).min(LINK_LENGTH_RANGE.1)))
    }

    /// Slack goes into a sag while there is room below, and then into loops.
    fn laid_out(&self, blocks: &[Block]) -> Vec<Vec3> {
        let links = self.links();
        let [from, to] = self.stubs();
        let length = self.length() - 2.0 * from.distance(self.ends[0].position);
        // The cord climbs a solid that is a little above its ends, but stays under a shelf or a roof.
        let floor = |point: Vec3, line: f32| {
            let is_below = |block: &&Block| block.is_solid || block.pose.position.y + block.reach().y < line;
            floor_under(point.with_y(from.y.max(to.y) + 0.3), self.width, blocks.iter().filter(is_below)).0
        };
        let room = (from.midpoint(to).y - floor(from.midpoint(to), from.y.midpoint(to.y))).max(0.0);
        let along = (to - from).with_y(0.0).normalize_or(Vec3::X);
        let loops = ((length - from.distance(to) - 2.0 * room) / 1.1).ceil().clamp(1.0, links as f32 / 8.0);
        let curve = |slack: f32| {
            let point = |step: usize| {
                let share = step as f32 / (4 * links) as f32;
                let radius = (slack - room).max(0.0) * eased(7.0 * share.min(1.0 - share));
                let angle = TAU * (loops + 0.5) * share;
                let sag = slack.min(room) * (PI * share).sin().max(0.0).sqrt();
                let point = from.lerp(to, share) - Vec3::Y * sag
                    + (along.cross(Vec3::Y) * angle.sin() - along * angle.cos()) * radius;
                if step.is_multiple_of(4 * links) {
                    point
                } else {
                    point.with_y(point.y.max(floor(point, from.lerp(to, share).y)))
                }
            };
            (0..=4 * links).map(point).collect::<Vec<Vec3>>()
        };
        let mut tight: f32 = 0.0;
        let mut loose = self.length();
        for _ in 0..10 {
            let slack = tight.midpoint(loose);
            *if length_of(&curve(slack)) < length { &mut tight } else { &mut loose } = slack;
        }
        [vec![self.ends[0].position], evenly_spaced(&curve(tight), links - 2), vec![self.ends[1].position]]
            .concat()
    }
}

fn length_of(points: &[Vec3]) -> f32 {
    points.array_windows().map(|[one, other]| one.distance(*other)).sum()
}

fn evenly_spaced(path: &[Vec3], links: usize) -> Vec<Vec3> {
    let link = (length_of(path) / links as f32).max(1e-6);
    let mut points = Vec::new();
    let mut travelled: f32 = 0.0;
    for [one, other] in path.array_windows() {
        while points.len() < links && link * points.len() as f32 <= travelled + one.distance(*other) {
            points.push(one.move_towards(*other, link * points.len() as f32 - travelled));
        }
        travelled += one.distance(*other);
    }
    points.resize(links + 1, path[path.len() - 1]);
    points
}

impl Cord {
    /// Advances an `earlier` cord, or lays out a new one. `count` is how many cords the scene has.
    pub(super) fn hang(
        earlier: Option<Self>,
        span: Span,
        blocks: impl FnOnce() -> Vec<Block>,
        seconds: Option<f32>,
        count: usize,
    ) -> Self {
        let has_moved = |(one, other): (&Pose, &Pose)| {
            (*one * Vec3::Y).distance(*other * Vec3::Y) + one.position.distance(other.position) > 1e-3
        };
        let has_changed =
            |old: &Span| old.length != span.length || old.ends.iter().zip(&span.ends).any(has_moved);
        let blocks = LazyCell::new(blocks);
        match (earlier, seconds) {
            (Some(cord), _) if !has_changed(&cord.span) && cord.steps_awake == 0 => return cord,
            (Some(mut cord), Some(seconds)) => {
                if has_changed(&cord.span) {
                    cord.steps_awake = SETTLING_STEPS;
                }
                cord.seconds_owed += seconds;
                let steps = (cord.seconds_owed / STEP_SECONDS) as u32;
                cord.seconds_owed -= steps as f32 * STEP_SECONDS;
                cord.swing(span, steps.min(30), &blocks);
                if length_of(&cord.points) < SNAGGED * span.length() + 0.5 {
                    return cord;
                }
            }
            _ => {}
        }
        let points = span.laid_out(&blocks);
        let mut cord =
            Self { span, previous_points: points.clone(), points, steps_awake: 0, seconds_owed: 0.0 };
        cord.swing(span, (SETTLING_BUDGET / count as u32).min(SETTLING_STEPS), &blocks);
        cord
    }

    /// Moves the ends to the new span gradually, so that a slow frame rate does not whip the cord.
    fn swing(&mut self, span: Span, steps: u32, blocks: &[Block]) {
        let from = self.span.ends;
        for step in 1..=steps {
            let ends = [0, 1].map(|end| from[end].blend(span.ends[end], step as f32 / steps as f32));
            self.span = Span { ends, ..span };
            self.step(blocks);
        }
        self.steps_awake = self.steps_awake.saturating_sub(steps);
        let last = self.points.len() - 1;
        [self.points[0], self.points[last]] = span.ends.map(|end| end.position);
    }

    fn step(&mut self, blocks: &[Block]) {
        let last = self.points.len() - 1;
        let link = self.span.length() / last as f32;
        let margin = 0.6 * self.span.width;
        for (point, earlier) in self.points.iter_mut().zip(&mut self.previous_points) {
            let motion = (*point - std::mem::replace(earlier, *point)) * DAMPING;
            *point += motion - Vec3::Y * FALL_IN_A_STEP;
        }
        let (ends, stubs) = (self.span.ends.map(|end| end.position), self.span.stubs());
        for pass in 0..PASSES {
            // Adjacent points keep their distance. Points 2 and 4 apart also push apart, which makes the cord
            // stiff.
            for (gap, stiffness) in [(2, 0.2), (4, 0.04), (1, 0.5)] {
                for index in 0..=last - gap {
                    let first = if pass % 2 == 0 { index } else { last - gap - index };
                    let between = self.points[first + gap] - self.points[first];
                    let pull = (between - between.normalize_or_zero() * link * gap as f32) * stiffness;
                    self.points[first] += pull;
                    self.points[first + gap] -= pull;
                }
            }
            for (end, [tip, stub, next]) in [[0, 1, 2], [last, last - 1, last - 2]].into_iter().enumerate() {
                (self.points[tip], self.points[stub]) = (ends[end], stubs[end]);
                // The next point leans towards the axis, so the cord curves away from it and does not kink.
                self.points[next] = self.points[next]
                    .lerp(stubs[end] + (stubs[end] - ends[end]).normalize_or_zero() * link, 0.3);
            }
            if pass % 3 == 0 {
                self.rest_on(blocks, margin);
            }
        }
    }

    fn rest_on(&mut self, blocks: &[Block], margin: f32) {
        let end = self.points.len() - 2;
        for first in (2..end).step_by(RUN) {
            let run = first..end.min(first + RUN);
            let Some(bounds) = Bounds::of(self.points[first - 1..run.end].iter().copied()) else { continue };
            let reach = bounds.size() / 2.0 + 2.0 * margin;
            let is_near = |block: &&Block| {
                (block.pose.position - bounds.centre()).abs().cmplt(block.reach() + reach).all()
            };
            let near: Vec<&Block> = blocks.iter().filter(is_near).collect();
            run.for_each(|position| self.rest_point(position, &near, margin));
        }
    }

    fn rest_point(&mut self, position: usize, blocks: &[&Block], margin: f32) {
        let clear = |point: Vec3, earlier: Vec3| {
            let pushed =
                |point: Vec3, block: &&Block| block.push_out(point, earlier, margin).unwrap_or(point);
            blocks.iter().fold(point.with_y(point.y.max(margin)), pushed)
        };
        let (free, earlier) = (self.points[position], self.previous_points[position]);
        let point = clear(free, earlier);
        // Friction: a point that rests on something stays there, unless it is pulled hard.
        let held = point.move_towards(earlier.with_y(point.y), 1.5 * (point.y - free.y).max(0.0));
        // A link can cross a corner with both its points outside.
        let middle = held.midpoint(self.points[position - 1]);
        let lift = clear(middle, earlier.midpoint(self.previous_points[position - 1])) - middle;
        self.points[position] = clear(held + lift, earlier);
    }

    /// `pixels` is the cord's width in the picture.
    pub(super) fn draw(&self, color: Color, pixels: f32, pen: &mut Pen<'_>) {
        let path: Vec<Vec3> = match pixels {
            ..1.5 => self.points.iter().step_by(3).chain(self.points.last()).copied().collect(),
            1.5..10.0 => rounded(&self.points),
            _ => rounded(&rounded(&self.points)),
        };
        path.array_windows().for_each(|ends| pen.rod(Primitive::Capsule, *ends, self.span.width, color));
    }
}

/// Cuts each corner of a path once.
fn rounded(path: &[Vec3]) -> Vec<Vec3> {
    let cut = path.array_windows().flat_map(|[one, other]| [one.lerp(*other, 0.25), one.lerp(*other, 0.75)]);
    path.first().copied().into_iter().chain(cut).chain(path.last().copied()).collect()
}
