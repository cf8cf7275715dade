//! Moves walkers along their paths.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use imbl::OrdMap;

use super::Engine;
use crate::catalog::HostEvent;
use crate::space::{Body, Journey};
use crate::state::Instance;
use crate::{ObjectId, Pose, seconds_in};

/// Radians a second.
const TURNING_RATE: f64 = 2.0 * TAU;
/// A goal that moves this many metres gets a new path.
const GOAL_DRIFT: f64 = 0.5;

impl Engine<'_> {
    /// Plans a journey, or plans it again from where the walker is now.
    pub(super) fn set_out(&mut self, walker: ObjectId, mut journey: Journey) {
        if let Some(pose) = journey.goal.and_then(|goal| self.world.pose(goal)) {
            journey.place = pose.position.xz();
        }
        let is_free: bool = self.world.state.space.body(walker).is_some_and(|body| body.carrier.is_none());
        match self.world.plan_path(walker, journey.goal, journey.place, journey.within) {
            Some(waypoints) if waypoints.is_empty() => {
                self.report(walker, journey.relation, HostEvent::Arrived)
            }
            Some(waypoints) if is_free => {
                let earlier: Option<Journey> = self.world.state.space.journeys.get(&walker).cloned();
                if let Some(earlier) = earlier.filter(|earlier| earlier.relation != journey.relation) {
                    self.report(walker, earlier.relation, HostEvent::Blocked);
                }
                self.world.state.space.journeys.insert(walker, Journey { waypoints, ..journey });
            }
            _ => self.report(walker, journey.relation, HostEvent::Blocked),
        }
    }

    fn report(&mut self, walker: ObjectId, relation: ObjectId, event: HostEvent) {
        let journeys: &mut OrdMap<ObjectId, Journey> = &mut self.world.state.space.journeys;
        if journeys.get(&walker).is_some_and(|journey| journey.relation == relation) {
            journeys.remove(&walker);
        }
        if let Some(kind) = self.world.state.bond(relation).map(|bond| bond.kind) {
            self.post(Instance { kind, object: relation }, Some(walker), event, Vec::new());
        }
    }

    pub(super) fn advance_journeys(&mut self) {
        for (walker, journey) in self.world.state.space.journeys.clone() {
            self.advance(walker, journey);
        }
    }

    fn advance(&mut self, walker: ObjectId, mut journey: Journey) {
        let Some(body) = self.world.state.space.body(walker).filter(|body| body.carrier.is_none()) else {
            return self.report(walker, journey.relation, HostEvent::Blocked);
        };
        let start: DVec2 = body.frame.position.xz();
        let (mut here, mut stride): (DVec2, f64) = (start, journey.speed * seconds_in(1));
        while let Some(next) = journey.waypoints.last().copied().filter(|next| next.distance(here) <= stride)
        {
            (stride, here) = (stride - next.distance(here), next);
            journey.waypoints.pop();
        }
        if let Some(next) = journey.waypoints.last() {
            here = here.move_towards(*next, stride);
        }
        if self.world.is_step_blocked(walker, here) {
            return self.set_out(walker, journey);
        }
        let goal: Option<DVec2> =
            journey.goal.and_then(|goal| self.world.pose(goal)).map(|pose| pose.position.xz());
        let ahead: DVec2 =
            goal.filter(|_| journey.waypoints.is_empty()).map_or(here - start, |goal| goal - here);
        let (heading, limit): (f64, f64) = (body.frame.heading(), TURNING_RATE * seconds_in(1));
        let turn: f64 = if ahead.length() < 1e-9 {
            0.0
        } else {
            (libm::atan2(ahead.x, ahead.y) - heading + PI).rem_euclid(TAU) - PI
        };
        let frame: Pose = Pose::facing(
            DVec3::new(here.x, body.frame.position.y, here.y),
            heading + turn.clamp(-limit, limit),
        );
        self.world.state.space.set(walker, Body { frame, ..body });
        self.moved(walker);

        let has_drifted: bool = goal.is_some_and(|goal| goal.distance(journey.place) > GOAL_DRIFT);
        if has_drifted || (journey.waypoints.is_empty() && turn.abs() <= limit) {
            return self.set_out(walker, journey);
        }
        self.world.state.space.journeys.insert(walker, journey);
    }
}
