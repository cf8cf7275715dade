//! Turning a part with a tool. These relations bind the joint, itself a relation, and command it.

use std::f64::consts::TAU;
use std::ops::Range;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Humanoid, Thread, Tool, Work};

use crate::handling::on_engaged_part;
use crate::joint::{Joint, Twist, seat_turns};
use crate::tools::{HandTool, SetTorque, TorqueSetting};

/// Seconds to bring a joint from seated to its rated torque, or back.
const TIGHTENING: f64 = 0.8;
pub(crate) const CHANGES: [&str; 3] = ["screwed", "thread.turns", "thread.torque"];
/// The verbs that put a tool on a part.
pub(crate) const TURNING_VERBS: [&str; 5] = ["screw", "unscrew", "steady", "slacken", "angle_tighten"];
/// Tightening by feel misses by a share in this range, either way.
const FEEL: Range<f64> = 0.12..0.3;

fn with_fitting_tool(kind: &mut Declaration, verb: Verb) -> Verb {
    kind.lacking("tool", "no_tool", "{actor} holds no tool to turn {part} with");
    verb.when(
        "tool.size == 0 || abs(tool.size - part.head) < 0.2 mm",
        "wrong_tool",
        "{tool} is {tool.size}, {part} needs {part.head}",
    )
}

pub(crate) fn turning_verb(kind: &mut Declaration, name: &str) -> Verb {
    let verb: Verb = on_engaged_part(kind, name);
    let backup: [&str; 3] = [
        "!hole.needs_backup || steadies(_, hole)",
        "needs_backup",
        "{hole} turns with it, unless someone steadies it with a second wrench",
    ];
    let running: [&str; 3] = ["tool.speed > 0", "tool_stopped", "{tool} does not turn"];
    let mut verb: Verb = with_fitting_tool(kind, verb);
    for [expression, code, text] in [running, backup] {
        kind.lasts_while(expression, code, text);
        verb = verb.when(expression, code, text);
    }
    verb
}

pub(crate) fn twist(joint: Id, part: &Thread, tool: Id, turns: f64, torque: f64, cx: &mut Context) {
    cx.send(joint, Twist { turns, torque });
    cx.send(tool, Work { angle: (turns - part.turns) * TAU, torque: torque.max(part.torque) });
}

/// Screws an engaged part in with a held tool, and tightens it. Too much torque strips the thread.
#[derive(Relation)]
#[storm(phrase = "{actor} tightens {part} to {torque} with {tool}", sends(Twist, Work, SetTorque))]
pub(crate) struct Screwing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Tool>,
    #[storm(of = "tool")]
    hand_tool: Option<View<HandTool>>,
    #[storm(of = "tool")]
    setting: Option<View<TorqueSetting>>,
    /// What to tighten it to.
    #[storm(unit = "Nm")]
    torque: f64,
    /// The share by which the hand misses that torque.
    #[storm(hidden, detail)]
    error: f64,
}

impl Behavior for Screwing {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn"));
        let torque: Parameter = Parameter::new("torque", "part.rated_torque")
            .between("0", "tool.max_torque")
            .drives("thread.torque");
        let screw: Verb =
            turning_verb(kind, "screw").changes(&CHANGES).parameter(torque).changes(&["thread.stripped"]);
        let screw: Verb = screw.when(
            "part.torque <= torque",
            "tighter_already",
            "{part} is at {part.torque} already: unscrew it first",
        );
        let screw = screw.exact_when("!has(tool, hand_tool) || has(tool, torque_setting)");
        let ruined: &str = "the thread of {part.stripped ? part : hole} is stripped";
        kind.verb(screw.when(
            "part.turns < min(part.seat_turns, hole.seat_turns) || !(part.stripped || hole.stripped)",
            "stripped",
            ruined,
        ));
    }

    fn start(&mut self, cx: &mut Context) {
        if self.setting.is_some() {
            cx.send(self.tool.id, SetTorque { torque: self.torque });
        } else if self.hand_tool.is_some() {
            let draw = 2.0 * cx.random() - 1.0;
            self.error = (FEEL.start + (FEEL.end - FEEL.start) * draw.abs()).copysign(draw);
        }
    }

    fn step(&mut self, cx: &mut Context) {
        let end = (self.torque * (1.0 + self.error)).min(self.tool.max_torque.max(self.torque));
        let (part, seated): (&Thread, f64) = (&self.part, seat_turns(&self.part, &self.hole));
        if part.turns < seated {
            let turns: f64 = (part.turns + self.tool.speed / TAU * TICK).min(seated);
            twist(self.joint.id, part, self.tool.id, turns, 0.0, cx);
        } else if part.torque < end && !part.stripped && !self.hole.stripped {
            let rise = self.torque.max(part.rated_torque) * TICK / TIGHTENING;
            // One pull by feel gives one torque. A ramp would pass through a goal's band on its way to a miss.
            let torque = if self.error == 0.0 { (part.torque + rise).min(end) } else { end };
            twist(self.joint.id, part, self.tool.id, seated, torque, cx);
        } else {
            return cx.finish();
        }
        cx.wake_next_tick();
    }
}

/// Unscrews a part with a held tool, until it only sits in its thread.
#[derive(Relation)]
#[storm(phrase = "{actor} unscrews {part} with {tool}", sends(Twist, Work))]
pub(crate) struct Unscrewing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Tool>,
}

impl Behavior for Unscrewing {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn"));
        let unscrew: Verb = turning_verb(kind, "unscrew")
            .changes(&CHANGES)
            .zeroes("thread.torque")
            .when("part.turns > 0", "not_screwed", "{part} is not screwed in")
            .when(
                "part.torque <= tool.max_torque",
                "too_tight",
                "{part} is at {part.torque}, and {tool} gives {tool.max_torque}",
            );
        kind.verb(unscrew);
    }

    fn step(&mut self, cx: &mut Context) {
        let part: &Thread = &self.part;
        if part.torque > 0.0 {
            let torque: f64 = (part.torque - part.rated_torque.max(part.torque) * TICK / TIGHTENING).max(0.0);
            twist(self.joint.id, part, self.tool.id, part.turns, torque, cx);
        } else if part.turns > 0.0 {
            twist(
                self.joint.id,
                part,
                self.tool.id,
                (part.turns - self.tool.speed / TAU * TICK).max(0.0),
                0.0,
                cx,
            );
        } else {
            return cx.finish();
        }
        cx.wake_next_tick();
    }
}

/// Holds a fitting still with a held tool, until the actor stops, walks off or steadies another.
#[derive(Relation)]
#[storm(phrase = "{actor} steadies {part} with {tool}")]
pub(crate) struct Steadies {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Thread>,
    #[storm(held_by = "actor", takeover)]
    tool: Role<Tool>,
}

impl Behavior for Steadies {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("steady"));
        let steady: Verb = Verb::new("steady", &["part"]).reach("part").changes(&["steadies"]);
        let steady: Verb = with_fitting_tool(
            kind,
            steady.when("part.needs_backup", "steady_already", "{part} needs no steadying"),
        );
        kind.verb(steady);
    }

    fn start(&mut self, cx: &mut Context) {
        cx.establish();
    }
}
