//! Tools that have a drive, and the sockets and bits that go on a square drive.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, StartHolds, Tool};

use crate::turning::TURNING_VERBS;

const DRIVE_OF_PART: &str = "(has(part, fastener) ? part.fastener.drive : 'hex')";
const NUMBER_OF_PART: &str = "(has(part, fastener) ? part.fastener.number : 0)";
const CHANGES: [&str; 3] = ["socketed", "holds", "graspable.holder"];

/// A tool with a drive. Unless it is a torque wrench, it tightens by feel.
#[derive(Default, Interface)]
#[storm(id = "hand_tool@1")]
pub(crate) struct HandTool {
    /// What it fits. A square drive fits what its socket or bit does.
    #[storm(default = "'hex'", choices("hex", "socket head", "slot", "cross", "Torx", "square"), since = 1)]
    drive: String,
    /// The size of a cross or a Torx drive, such as 2 or 25.
    #[storm(min = "0", since = 1)]
    number: i32,
}

/// A tool with a drive. Unless it is a torque wrench, it tightens by feel.
#[derive(Capacity)]
#[storm(name = "hand_tool")]
pub(crate) struct Driver {
    #[storm(implements)]
    hand_tool: HandTool,
    #[storm(implements)]
    tool: Tool,
}

impl Behavior for Driver {
    fn declare(kind: &mut Declaration) {
        let square = "self.hand_tool.drive == 'square'";
        let has_fitting_bit = format!(
            "any(own in bit: socketed(own, self) && own.bit.drive == {DRIVE_OF_PART} \
             && ({NUMBER_OF_PART} > 0 ? own.bit.number == {NUMBER_OF_PART} : abs(own.bit.size - part.head) < 0.2 mm))"
        );
        let guards = [
            (
                format!("{square} || self.hand_tool.drive == {DRIVE_OF_PART}"),
                "wrong_drive",
                format!("{{part}} has a {{{DRIVE_OF_PART}}} drive, which {{self}} does not fit"),
            ),
            (
                format!("{square} || self.hand_tool.number == {NUMBER_OF_PART}"),
                "wrong_number",
                format!(
                    "{{self}} is number {{self.hand_tool.number}}, {{part}} needs number {{{NUMBER_OF_PART}}}"
                ),
            ),
            (
                format!("!({square}) || {NUMBER_OF_PART} > 0 || {has_fitting_bit}"),
                "wrong_socket",
                format!("{{self}} needs a {{{DRIVE_OF_PART}}} socket of {{part.head}} for {{part}}"),
            ),
            (
                format!("!({square}) || {NUMBER_OF_PART} == 0 || {has_fitting_bit}"),
                "wrong_bit",
                format!(
                    "{{self}} needs a {{{DRIVE_OF_PART}}} bit of number {{{NUMBER_OF_PART}}} for {{part}}"
                ),
            ),
        ];
        for verb in TURNING_VERBS {
            for (expression, code, text) in &guards {
                kind.guard_as(verb, "tool", expression, code, text);
            }
        }
    }
}

/// Makes a tool stop at the torque that it is set to. It only tightens.
#[derive(Default, Interface)]
#[storm(id = "torque_setting@1", commands(SetTorque))]
pub(crate) struct TorqueSetting {
    /// The bottom of its range. The top is the tool's `max_torque`.
    #[storm(unit = "Nm", default = "20 Nm", min = "0", since = 1)]
    min_torque: f64,
    /// What it was last set to.
    #[storm(unit = "Nm", min = "0", since = 1)]
    pub set_torque: f64,
}

/// Sets the torque at which it stops.
#[derive(Message)]
#[storm(of = TorqueSetting, name = "set")]
pub(crate) struct SetTorque {
    #[storm(unit = "Nm")]
    pub torque: f64,
}

/// Makes a tool stop at the torque that it is set to. It only tightens.
#[derive(Capacity)]
#[storm(name = "torque_setting", handles(SetTorque))]
pub(crate) struct Clicking {
    #[storm(implements)]
    setting: TorqueSetting,
}

impl Behavior for Clicking {
    fn declare(kind: &mut Declaration) {
        let range = "{self} can be set from {self.min_torque} to {self.max_torque}";
        kind.guard_as("screw", "tool", "torque >= self.min_torque", "below_range", range);
        for verb in TURNING_VERBS.into_iter().filter(|verb| *verb != "screw") {
            kind.guard_as(
                verb,
                "tool",
                "false",
                "only_tightens",
                "{self} is only for tightening to a torque",
            );
        }
    }
}

impl Handles<SetTorque> for Clicking {
    fn handle(&mut self, command: SetTorque, _: &mut Context) {
        self.setting.set_torque = command.torque;
    }
}

/// Goes on a tool with a square drive, which then fits what this does.
#[derive(Default, Interface)]
#[storm(id = "bit@1")]
pub(crate) struct Bit {
    /// What it fits.
    #[storm(default = "'hex'", choices("hex", "socket head", "slot", "cross", "Torx"), since = 1)]
    drive: String,
    /// The head that it fits, or the width of its blade.
    #[storm(unit = "mm", default = "13 mm", min = "0", since = 1)]
    size: f64,
    /// The size of a cross or a Torx drive, such as 2 or 25.
    #[storm(min = "0", since = 1)]
    number: i32,
}

fn require_square(kind: &mut Declaration) -> &mut Declaration {
    kind.requires("handle.hand_tool.drive == 'square'", "no_square", "{handle} takes no socket")
}

/// A socket or a bit is on a square drive.
#[derive(Relation)]
#[storm(phrase = "{bit} is on {handle}")]
pub(crate) struct Socketed {
    #[storm(exclusive)]
    bit: Role<Bit>,
    #[storm(exclusive)]
    handle: Role<HandTool>,
}

impl Behavior for Socketed {
    fn declare(kind: &mut Declaration) {
        require_square(kind).fastens("bit", "handle", Placement::Socket).handling();
    }
}

#[derive(Message)]
#[storm(starts = "socketed")]
struct StartSocketed {
    bit: Id,
    handle: Id,
}

/// Clicks a held socket or bit onto a square drive.
#[derive(Relation)]
#[storm(phrase = "{actor} puts {bit} on {handle}", sends(StartSocketed))]
pub(crate) struct Socketing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    bit: Role<Bit>,
    #[storm(exclusive)]
    handle: Role<HandTool>,
}

impl Behavior for Socketing {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("insert"));
        require_square(kind).verb(Verb::new("attach", &["bit", "handle"]).reach("handle").changes(&CHANGES));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.start(StartSocketed { bit: self.bit.id, handle: self.handle.id });
            cx.finish();
        }
    }
}

#[derive(Default, Interface)]
#[storm(id = "socketed@1")]
struct Mounting {}

/// Pulls a socket or a bit off its handle, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} pulls {bit} off its handle", sends(StartHolds))]
pub(crate) struct Unsocketing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    bit: Role<Bit>,
    #[storm(relation_of = "bit", exclusive)]
    mounting: Role<Mounting>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Unsocketing {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("detach", &["bit"]).reach("bit").changes(&CHANGES)).needs_free_hand("actor");
        kind.lacking("mounting", "not_socketed", "{bit} is not on a handle");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.6) {
            cx.start(StartHolds { holder: self.actor.id, item: self.bit.id, hand: self.hand.id });
            cx.finish();
        }
    }
}
