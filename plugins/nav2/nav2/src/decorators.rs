//! Decorators that hold their child back. They start afresh when the host clears `ticked_since_reset`.

use storm_sdk::prelude::*;

/// Keeps rounding from putting a period off by a tick.
const TOLERANCE: f64 = 1e-9;

/// Runs its child at once, and then again each time a period has passed since the child last succeeded.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct RateController {
    /// How many times a second.
    #[storm(input, default = "10", min = "0")]
    hz: f64,
    /// The tick at which the period began.
    since: f64,
    is_child_running: bool,
    ticked_since_reset: bool,
}

impl Tick for RateController {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        if !self.ticked_since_reset || cx.cue() == Cue::Heard(Status::Success) {
            self.since = cx.tick() as f64;
        }
        throttle(
            cx,
            has_period_passed(cx, self.since, self.hz),
            &mut self.ticked_since_reset,
            &mut self.is_child_running,
        )
    }
}

/// Runs its child at once, and then again each time the agent is a distance from where the child last
/// succeeded.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct DistanceController {
    /// In metres.
    #[storm(input, default = "1", min = "0")]
    distance: f64,
    /// Ignored, since a scenario has one frame.
    #[storm(input)]
    #[expect(dead_code, reason = "Nav2's trees may give this port")]
    global_frame: String,
    /// Ignored, since the agent is the robot.
    #[storm(input)]
    #[expect(dead_code, reason = "Nav2's trees may give this port")]
    robot_base_frame: String,
    body: View<Body>,
    #[storm(unit = "m")]
    origin: Vector,
    is_child_running: bool,
    ticked_since_reset: bool,
}

impl Tick for DistanceController {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        if !self.ticked_since_reset || cx.cue() == Cue::Heard(Status::Success) {
            self.origin = self.body.position;
        }
        let is_due = distance_between(self.origin, self.body.position) >= self.distance;
        throttle(cx, is_due, &mut self.ticked_since_reset, &mut self.is_child_running)
    }
}

/// Runs its child at once, and then at a rate that rises with the agent's speed. A new goal starts it afresh.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct SpeedController {
    /// How many times a second, at `min_speed` or below.
    #[storm(input, default = "0.1", min = "0")]
    min_rate: f64,
    /// How many times a second, at `max_speed` or above.
    #[storm(input, default = "1", min = "0")]
    max_rate: f64,
    /// In metres a second.
    #[storm(input)]
    min_speed: f64,
    /// In metres a second.
    #[storm(input, default = "0.5")]
    max_speed: f64,
    /// Ignored, since a simulated speed has no noise.
    #[storm(input)]
    #[expect(dead_code, reason = "older trees of Nav2 give this port")]
    filter_duration: f64,
    #[storm(input)]
    goal: String,
    #[storm(input)]
    goals: String,
    body: View<Body>,
    last_goal: String,
    last_goals: String,
    #[storm(unit = "m")]
    last_position: Vector,
    last_tick: f64,
    rate: f64,
    /// The tick at which the period began.
    since: f64,
    is_child_running: bool,
    ticked_since_reset: bool,
}

impl SpeedController {
    fn rate_at(&self, speed: f64) -> f64 {
        let share = (speed - self.min_speed) / (self.max_speed - self.min_speed).max(TOLERANCE);
        self.min_rate + share.clamp(0.0, 1.0) * (self.max_rate - self.min_rate)
    }
}

impl Tick for SpeedController {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        let now = cx.tick() as f64;
        let is_new_goal =
            is_new_goal(cx, [(&mut self.last_goal, &self.goal), (&mut self.last_goals, &self.goals)]);
        let mut is_due = true;
        if !self.ticked_since_reset || is_new_goal {
            (self.rate, self.since) = (self.max_rate, now);
        } else if has_period_passed(cx, self.since, self.rate) {
            let seconds = (now - self.last_tick).max(1.0) * TICK;
            let speed = distance_between(self.last_position, self.body.position) / seconds;
            (self.rate, self.since) = (self.rate_at(speed), now);
        } else {
            is_due = false;
        }
        (self.last_position, self.last_tick) = (self.body.position, now);
        throttle(cx, is_due, &mut self.ticked_since_reset, &mut self.is_child_running)
    }
}

/// Runs its child at once, and then again each time the goal changes.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct GoalUpdatedController {
    #[storm(input)]
    goal: String,
    #[storm(input)]
    goals: String,
    last_goal: String,
    last_goals: String,
    is_child_running: bool,
    ticked_since_reset: bool,
}

impl Tick for GoalUpdatedController {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        let is_new_goal =
            is_new_goal(cx, [(&mut self.last_goal, &self.goal), (&mut self.last_goals, &self.goals)]);
        throttle(cx, is_new_goal, &mut self.ticked_since_reset, &mut self.is_child_running)
    }
}

/// Runs its child once, and then fails without running it.
#[derive(Node)]
#[storm(decorator)]
pub(crate) struct SingleTrigger {
    is_child_running: bool,
    ticked_since_reset: bool,
}

impl Tick for SingleTrigger {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        match throttle(cx, false, &mut self.ticked_since_reset, &mut self.is_child_running) {
            Status::Running if !self.is_child_running => Status::Failure,
            status => status,
        }
    }
}

/// Ticks the child if the node has been reset, if the child is running, or if it is due. Otherwise it waits.
fn throttle(cx: &Turn, is_due: bool, is_active: &mut bool, is_child_running: &mut bool) -> Status {
    match cx.cue() {
        Cue::Heard(result) => {
            (*is_active, *is_child_running) = (result != Status::Skipped, result == Status::Running);
            result
        }
        _ if !*is_active || *is_child_running || is_due => {
            *is_active = true;
            Status::TickChild(0)
        }
        _ => Status::Running,
    }
}

fn has_period_passed(cx: &Turn, since: f64, rate: f64) -> bool {
    (cx.tick() as f64 - since) * TICK * rate >= 1.0 - TOLERANCE
}

fn distance_between(from: Vector, to: Vector) -> f64 {
    from.iter().zip(to).map(|(from, to)| (to - from) * (to - from)).sum::<f64>().sqrt()
}

/// Brings the remembered goals up to date, and returns whether any had changed. A goal that the child itself
/// sets is noticed in the next tick.
fn is_new_goal(cx: &Turn, goals: [(&mut String, &String); 2]) -> bool {
    let is_new =
        !matches!(cx.cue(), Cue::Heard(_)) && goals.iter().any(|(last, current)| **last != **current);
    if is_new {
        goals.into_iter().for_each(|(last, current)| last.clone_from(current));
    }
    is_new
}
