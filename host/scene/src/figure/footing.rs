//! Where a figure stands. The simulation lets an actor work from anywhere in reach, facing in any direction.
//! To look natural, the figure turns and steps up to its work, and stays there until it walks.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, Vec3Swizzles};
use storm_protocol::{Pose, ThingId};

use super::gestures::Poser;
use super::posture::Hand;
use crate::animation::wrap_angle;
use crate::lens::Ray;

/// The preferred distance from a figure to its working hand, in metres.
const WORK_DISTANCE: f32 = 0.42;
/// How far a figure may step from its position in the simulation.
const MAX_OFFSET: f32 = 1.1;
/// The distances that a figure keeps from solid things, and from other figures.
const CLEARANCE: f32 = 0.19;
const PERSONAL_SPACE: f32 = 0.52;
/// Up to this angle in radians, a figure that looks at something turns only its head.
const HEAD_TURN_LIMIT: f32 = 0.7;
/// In radians a second and metres a second.
const TURN_SPEED: f32 = 9.0;
const STEP_SPEED: f32 = 2.2;

/// A figure's offset from its pose in the simulation, in metres and radians.
#[derive(Clone, Copy, Default)]
pub(super) struct Footing {
    pub(super) offset: Vec3,
    yaw: f32,
}

/// Another figure to keep clear of, in world coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub(crate) id: ThingId,
    pub(crate) feet: Vec3,
    pub(crate) head: Vec3,
    pub(crate) is_busy: bool,
}

impl Footing {
    pub(super) fn pose(self) -> Pose {
        Pose::new(self.offset, Quat::from_rotation_y(self.yaw))
    }

    /// Moves towards `wanted`. Returns whether it is still on its way.
    pub(super) fn approach(&mut self, wanted: Self, seconds: f32) -> bool {
        self.offset = self.offset.move_towards(wanted.offset, STEP_SPEED * seconds);
        let turn = wrap_angle(wanted.yaw - self.yaw).clamp(-TURN_SPEED * seconds, TURN_SPEED * seconds);
        self.yaw = wrap_angle(self.yaw + turn);
        self.offset.distance(wanted.offset) > 0.02 || wrap_angle(wanted.yaw - self.yaw).abs() > 0.2
    }
}

impl Poser<'_> {
    /// The footing for the last act that has a target. `chosen` remembers the spot for as long as the acts
    /// stay the same.
    pub(super) fn footing(&self, present: Footing, chosen: &mut Option<Vec3>) -> Footing {
        if self.body.pace > 0.0 || self.does("sit") || self.does("fall") {
            return Footing::default();
        }
        // A held thing turns with the figure, so turning towards it would never end.
        let is_held = |target: ThingId| self.build.arms.iter().any(|arm| self.held(arm) == Some(target));
        let acts = self.body.acts.iter().rev().filter_map(|act| Some((act, act.target?)));
        let mut acts = acts.filter(|(_, target)| *target != self.id && !is_held(*target));
        let Some((act, target)) = acts.clone().find(|(act, _)| self.is_work(act)).or(acts.next()) else {
            return Footing { offset: self.step_aside(present.offset), ..present };
        };
        let contact = self.contact(act).filter(|_| self.is_work(act));
        let spot = contact.map_or(self.sight(target), |contact| contact.1).with_y(0.0) * self.scale;
        let bearing = |from: Vec3| {
            if spot.distance(from) < 0.05 { present.yaw } else { (spot.x - from.x).atan2(spot.z - from.z) }
        };
        // A tool that is seated on its target lies across the body, so it takes up less of the distance.
        let share = |hand: Hand| if hand.outwards == Vec3::ZERO { 1.0 } else { 0.6 };
        let tool = contact.map(|(hand, spot)| share(hand) * hand.pose.position.xz().distance(spot.xz()));
        let Some(tool) = tool.or((act.gesture == "inspect").then_some(0.2)) else {
            let turn = wrap_angle(bearing(present.offset) - present.yaw);
            let allowed = if act.gesture == "look" { HEAD_TURN_LIMIT } else { 0.1 };
            let yaw = present.yaw + turn - turn.clamp(-allowed, allowed);
            return Footing { offset: self.step_aside(present.offset), yaw };
        };
        let comfortable = (WORK_DISTANCE + tool) * self.scale;
        let work = contact.map_or((self.sight(target), Vec3::ZERO), |(hand, spot)| (spot, hand.outwards));
        let step = *chosen.get_or_insert_with(|| self.place_to_work(present.offset, work, comfortable));
        Footing { offset: step, yaw: bearing(step) }
    }

    fn can_step(&self, from: Vec3, to: Vec3) -> bool {
        let [start, end] = [from, to].map(|step| self.root * step.with_y(0.4 * self.scale));
        let mut solids = self.around.blocks.iter().filter(|block| block.is_solid);
        to.length() <= MAX_OFFSET * self.scale
            && solids.all(|block| {
                let is_beside = block.contains(end, CLEARANCE * self.scale);
                !is_beside && block.ray_entry(Ray::between(start, end), 0.05).is_none_or(|share| share > 1.0)
            })
    }

    /// How far a point intrudes into another figure's personal space.
    fn crowding(&self, step: Vec3, other: &Neighbour) -> f32 {
        let distance = |point: Vec3| (self.root * step).xz().distance(point.xz());
        (PERSONAL_SPACE * self.scale - distance(other.feet).min(distance(other.head))).max(0.0)
    }

    /// Chooses where to stand, from a fan of spots around the work. `outwards` is the side that the work is open to.
    fn place_to_work(&self, present: Vec3, (work, outwards): (Vec3, Vec3), comfortable: f32) -> Vec3 {
        let spot = work.with_y(0.0) * self.scale;
        let back = (present - spot).normalize_or(Vec3::NEG_Z);
        let directions = (-5..=5).map(|turn: i8| Quat::from_rotation_y(0.3 * f32::from(turn)) * back);
        let spots = directions.flat_map(|direction| {
            [0.0, 0.1, 0.2, 0.3, 0.45].map(|further| spot + direction * (comfortable + further))
        });
        let cost = |step: &Vec3| {
            let others = self.around.neighbours.iter().filter(|other| other.id != self.id);
            // An idle figure will step aside, so crowding it costs less.
            let crowding = others.map(|other| {
                (self.crowding(*step, other) + self.crowding(step.lerp(spot, 0.4), other))
                    * if other.is_busy { 8.0 } else { 2.0 }
            });
            let awkwardness =
                outwards.with_y(0.0).length() - outwards.dot((*step - spot).normalize_or_zero());
            step.distance(present)
                + 1.5 * awkwardness
                + 3.0 * (step.distance(spot) - comfortable).abs()
                + crowding.sum::<f32>()
        };
        let open = spots.filter(|step| self.can_step(present, *step));
        open.chain([present]).min_by(|one, other| cost(one).total_cmp(&cost(other))).unwrap_or(present)
    }

    /// A spot that is out of the way of busy figures, if there is one.
    fn step_aside(&self, present: Vec3) -> Vec3 {
        let others = || self.around.neighbours.iter().filter(|other| other.id != self.id && other.is_busy);
        let crowding = |step: &Vec3| others().map(|other| self.crowding(*step, other)).sum::<f32>();
        if crowding(&present) < 0.03 {
            return present;
        }
        let directions = (0..12_u8).map(|hour| Quat::from_rotation_y(TAU * f32::from(hour) / 12.0) * Vec3::Z);
        let steps = directions.map(|direction| present + direction * crowding(&present).min(0.3));
        let open = [present].into_iter().chain(steps.filter(|step| self.can_step(present, *step)));
        open.min_by(|one, other| crowding(one).total_cmp(&crowding(other))).unwrap_or(present)
    }
}
