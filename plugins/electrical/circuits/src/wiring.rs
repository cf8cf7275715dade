//! Wires in screw terminals.

use storm_sdk::events::RelationStarted;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid};

use crate::shock::{StartShocked, is_shocked, touching};
use crate::terminal::{MakeContact, Terminal};

/// How far a wire springs out of its terminal, in metres.
const SPRING: f64 = 0.03;

/// The end of a wire, which goes into a terminal.
#[derive(Default, Interface)]
#[storm(id = "wire_end@1")]
pub(crate) struct WireEnd {
    /// The terminal that it was in at the start.
    home: Id,
}

/// The end of a wire, which goes into a terminal.
#[derive(Capacity)]
#[storm(name = "wire_end", handles(RelationStarted))]
pub(crate) struct End {
    #[storm(implements)]
    end: WireEnd,
}

impl Behavior for End {}

impl Handles<RelationStarted> for End {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if let ("electrical:connected", [_, post], 0) =
            (started.name.as_str(), started.participants.as_slice(), cx.tick())
        {
            self.end.home = *post;
        }
    }
}

fn require_clamp(kind: &mut Declaration) -> &mut Declaration {
    kind.requires("post.terminal.screw != 'none'", "no_clamp", "{post} takes no wire")
}

/// The end of a wire is clamped in a terminal.
#[derive(Relation)]
#[storm(phrase = "{end} is connected to {post}", sends(MakeContact))]
pub(crate) struct Connected {
    #[storm(exclusive)]
    end: Role<WireEnd>,
    post: Role<Terminal>,
}

impl Behavior for Connected {
    fn declare(kind: &mut Declaration) {
        require_clamp(kind).fastens("end", "post", Placement::Socket);
    }

    fn start(&mut self, cx: &mut Context) {
        cx.start(MakeContact { one: self.end.id, other: self.post.id });
    }
}

#[derive(Message)]
#[storm(starts = "connected")]
struct StartConnected {
    end: Id,
    post: Id,
}

/// Connects the end of a wire to the terminal that the wire's `from` or `to` names, if it names one.
#[derive(Relation)]
#[storm(phrase = "{end} is laid", sends(StartConnected))]
pub(crate) struct Laying {
    end: Role<WireEnd>,
    #[storm(from = "end.terminal.pole == 0 ? end.owner.wire.from : end.owner.wire.to")]
    post: Option<Role>,
}

impl Behavior for Laying {
    fn declare(kind: &mut Declaration) {
        kind.requires(
            "!post || has(post, terminal)",
            "no_terminal",
            "{end.owner} goes to {post}, which is not a terminal",
        );
    }

    fn start(&mut self, cx: &mut Context) {
        if let Some(post) = &self.post {
            cx.start(StartConnected { end: self.end.id, post: post.id });
        }
        cx.finish();
    }
}

#[derive(Default, Interface)]
#[storm(id = "standard:hand_tool@1")]
struct Driver {}

/// Declares a verb in which the role `tool` works the screw of the role `post`.
fn with_screwdriver(kind: &mut Declaration, verb: Verb) {
    let is_numbered = "(post.screw == 'cross' || post.screw == 'Torx')";
    let verb = verb
        .changes(&["connected", "contact"])
        .when(
            "tool.hand_tool.drive == post.screw",
            "terminal_drive",
            "{post} has a {post.screw} screw, which {tool} does not fit",
        )
        .when(
            &format!("!{is_numbered} || tool.hand_tool.number == post.screw_number"),
            "terminal_number",
            "{tool} is number {tool.hand_tool.number}, {post} needs number {post.screw_number}",
        )
        .when(
            &format!("{is_numbered} || abs(tool.tool.size - post.screw_size) < 0.2 mm"),
            "terminal_size",
            "{tool} is {tool.tool.size}, {post} needs {post.screw_size}",
        );
    kind.gesture(Gesture::new("reach").at("end").using("hand"))
        .gesture(Gesture::new("turn").at("post").using("tool"));
    kind.lacking("tool", "no_screwdriver", "{actor} holds no screwdriver for {post}")
        .needs_free_hand("actor");
    touching(kind, verb);
}

/// Puts the end of a wire into a terminal with one hand, and tightens the screw with a held screwdriver.
#[derive(Relation)]
#[storm(phrase = "{actor} connects {end} to {post}", sends(StartConnected, StartShocked))]
pub(crate) struct Connecting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    end: Role<WireEnd>,
    #[storm(of = "end")]
    core: View<Terminal>,
    post: Role<Terminal>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Driver>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(unit = "V")]
    insulation: f64,
}

impl Behavior for Connecting {
    fn declare(kind: &mut Declaration) {
        let reaches = "all(other in wire_end: other.owner != end.owner || other == end || !other.fastening \
                       || distance(other, post) <= end.owner.wire.length)";
        let connect = Verb::new("connect", &["end", "post"])
            .reach("post")
            .when(
                "count(other in wire_end: connected(other, post)) < 2",
                "terminal_full",
                "{post} has two wires in it already",
            )
            .when(
                reaches,
                "too_short",
                "{end.owner} is {end.owner.wire.length} long, and does not reach {post}",
            );
        with_screwdriver(require_clamp(kind), connect);
    }

    fn step(&mut self, cx: &mut Context) {
        let voltage = self.post.voltage.max(self.core.voltage);
        if cx.after(2.0) && !is_shocked(self.actor.id, self.post.id, voltage, self.insulation, cx) {
            cx.start(StartConnected { end: self.end.id, post: self.post.id });
            cx.finish();
        }
    }
}

#[derive(Default, Interface)]
#[storm(id = "connected@1")]
struct Clamping {}

/// Slackens a terminal with a held screwdriver, and pulls one wire out. The wire stays beside the terminal.
#[derive(Relation)]
#[storm(phrase = "{actor} disconnects {end} from {post}", sends(StartShocked, StartSpringing))]
pub(crate) struct Disconnecting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    end: Role<WireEnd>,
    #[storm(relation_of = "end", exclusive)]
    clamping: Role<Clamping>,
    #[storm(from = "clamping.post")]
    post: Role<Terminal>,
    #[storm(held_by = "actor", exclusive)]
    tool: Role<Driver>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(of = "actor")]
    standing: View<Body>,
    #[storm(of = "end")]
    hanging: View<Body>,
    #[storm(unit = "V")]
    insulation: f64,
}

impl Behavior for Disconnecting {
    fn declare(kind: &mut Declaration) {
        kind.lacking("clamping", "not_connected", "{end} is not connected");
        with_screwdriver(kind, Verb::new("disconnect", &["end"]).reach("end"));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.6) && !is_shocked(self.actor.id, self.post.id, self.post.voltage, self.insulation, cx) {
            let ([x, y, z], [actor_x, _, actor_z]) = (self.hanging.position, self.standing.position);
            let share = SPRING / libm::hypot(actor_x - x, actor_z - z).max(SPRING);
            // Ending the connection would end this relation too, as a failure, so a new one does that.
            cx.start(StartSpringing {
                end: self.end.id,
                to: [x + share * (actor_x - x), y, z + share * (actor_z - z)],
            });
            cx.finish();
        }
    }
}

#[derive(Message)]
#[storm(starts = "springing")]
struct StartSpringing {
    end: Id,
    #[storm(unit = "m")]
    to: Vector,
}

/// The end of a wire comes out of its terminal.
#[derive(Relation)]
#[storm(phrase = "{end} springs free")]
pub(crate) struct Springing {
    end: Role<WireEnd>,
    #[storm(unit = "m")]
    to: Vector,
}

impl Behavior for Springing {
    fn start(&mut self, cx: &mut Context) {
        cx.detach(self.end.id);
        cx.place(self.end.id, self.to);
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(TICK) {
            cx.finish();
        }
    }
}
