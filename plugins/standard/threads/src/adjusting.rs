//! Work on a `fastener` that stops short of screwing and unscrewing it, or goes past its torque.

use std::f64::consts::{PI, TAU};

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Thread, Tool, Work};

use crate::fastener::{Fastener, Mark};
use crate::handling::on_engaged_part;
use crate::joint::{Joint, Twist, seat_turns};
use crate::turning::{CHANGES, turning_verb, twist};

/// Turns a second, with the fingers.
const FINGER_SPEED: f64 = 3.0;
/// A half turn past its torque adds this share of the torque at which a fastener breaks.
const HALF_TURN_LOAD: f64 = 0.3;

/// Runs a slack fastener in or out with the fingers. It holds no torque.
#[derive(Relation)]
#[storm(phrase = "{actor} runs {part} {inwards ? 'in' : 'out'} by hand", sends(Twist))]
pub(crate) struct Spinning {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Fastener>,
    #[storm(of = "part")]
    thread: View<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    inwards: bool,
}

impl Behavior for Spinning {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn")).needs_free_hand("actor");
        let inwards = on_engaged_part(kind, "hand_tighten").sets("inwards", "true").when(
            "part.turns < min(part.seat_turns, hole.seat_turns)",
            "hand_tight",
            "{part} is as far in as fingers take it",
        );
        let outwards = on_engaged_part(kind, "hand_loosen")
            .when("part.turns > 0", "not_screwed", "{part} is not screwed in")
            .when("part.torque == 0", "needs_tool", "{part} is at {part.torque}, which takes a tool");
        for verb in [inwards, outwards] {
            kind.verb(verb.changes(&["screwed", "thread.turns"]));
        }
    }

    fn step(&mut self, cx: &mut Context) {
        let end = if self.inwards { seat_turns(&self.thread, &self.hole) } else { 0.0 };
        let left = end - self.thread.turns;
        if left == 0.0 {
            return cx.finish();
        }
        let most = FINGER_SPEED * TICK;
        let turns = if left.abs() <= most { end } else { self.thread.turns + most.copysign(left) };
        cx.send(self.joint.id, Twist { turns, torque: 0.0 });
        cx.wake_next_tick();
    }
}

/// Takes the torque off a fastener with a held tool, and backs it out by some turns.
#[derive(Relation)]
#[storm(phrase = "{actor} slackens {part} with {tool}", sends(Twist, Work))]
pub(crate) struct Slackening {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Fastener>,
    #[storm(of = "part")]
    thread: View<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Tool>,
    /// How many turns to back it out by.
    by: f64,
}

impl Behavior for Slackening {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn"));
        let slacken = turning_verb(kind, "slacken")
            .parameter(Parameter::new("by", "min(0.5, part.turns)").between("0", "part.turns"))
            .when("part.turns > 0", "not_screwed", "{part} is not screwed in")
            .when(
                "part.torque <= tool.max_torque",
                "too_tight",
                "{part} is at {part.torque}, and {tool} gives {tool.max_torque}",
            );
        kind.verb(slacken.changes(&CHANGES).zeroes("thread.torque"));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8 + self.by * TAU / self.tool.speed) {
            twist(self.joint.id, &self.thread, self.tool.id, (self.thread.turns - self.by).max(0.0), 0.0, cx);
            cx.finish();
        }
    }
}

/// Turns a tightened fastener through a further angle, with a held tool. Too much breaks it.
#[derive(Relation)]
#[storm(phrase = "{actor} turns {part} a further {angle} with {tool}", sends(Twist, Work, Mark))]
pub(crate) struct Angling {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Fastener>,
    #[storm(of = "part")]
    thread: View<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Tool>,
    /// How far to turn it.
    #[storm(unit = "deg")]
    angle: f64,
}

impl Behavior for Angling {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn"));
        let angle = Parameter::required("angle").between("1 deg", "360 deg").drives("fastener.angle");
        let verb = turning_verb(kind, "angle_tighten").parameter(angle).when(
            "part.torque > 0",
            "not_torqued",
            "{part} must first be brought to its torque",
        );
        kind.verb(verb.changes(&["fastener.angle", "thread.stripped"]));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0 + self.angle) {
            // A procedure judges the torque and the angle apart, so the torque stays what the wrench gave.
            let (angle, limit) = (self.part.angle + self.angle, self.thread.strip_torque);
            let load = self.thread.torque + HALF_TURN_LOAD * limit * angle / PI;
            let torque = if load > limit { load } else { self.thread.torque };
            twist(self.joint.id, &self.thread, self.tool.id, self.thread.turns, torque, cx);
            cx.send(self.part.id, Mark { angle });
            cx.finish();
        }
    }
}
