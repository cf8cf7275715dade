use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, StartHolds};

use crate::branch::Terminal;

const CHANGES: [&str; 5] = ["connected", "holds", "graspable.holder", "branch.voltage", "branch.current"];

/// A terminal on the end of a conductor, which goes into another terminal.
#[derive(Default, Interface)]
pub(crate) struct Plug {}

fn require_fit(kind: &mut Declaration) -> &mut Declaration {
    kind.requires("!has(post, plug)", "two_plugs", "{plug} and {post} are both plugs")
}

/// A plug is in a terminal, and current can pass between them.
#[derive(Relation)]
#[storm(phrase = "{plug} is connected to {post}")]
pub(crate) struct Connected {
    #[storm(exclusive)]
    plug: Role<Plug>,
    #[storm(exclusive)]
    post: Role<Terminal>,
    /// The two, for the circuit to read.
    #[storm(detail)]
    pub terminals: Vec<Id>,
}

impl Behavior for Connected {
    fn declare(kind: &mut Declaration) {
        require_fit(kind).fastens("plug", "post", Placement::Socket);
    }

    fn step(&mut self, _: &mut Context) {
        self.terminals = vec![self.plug.id, self.post.id];
    }
}

/// How other relations see a connection.
#[derive(Default, Interface)]
#[storm(id = "connected@1")]
pub(crate) struct Link {
    pub terminals: Vec<Id>,
}

#[derive(Message)]
#[storm(starts = "connected")]
struct StartConnected {
    plug: Id,
    post: Id,
}

/// Pushes a held plug into a free terminal.
#[derive(Relation)]
#[storm(phrase = "{actor} connects {plug} to {post}", sends(StartConnected))]
pub(crate) struct Connecting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    plug: Role<Plug>,
    #[storm(exclusive)]
    post: Role<Terminal>,
}

impl Behavior for Connecting {
    fn declare(kind: &mut Declaration) {
        let connect: Verb = Verb::new("connect", &["plug", "post"]).reach("post").changes(&CHANGES).when(
            "all(end in plug: end.owner != plug.owner || !end.fastening \
             || distance(end, post) <= plug.owner.conductor.length)",
            "too_short",
            "{plug.owner} is {plug.owner.conductor.length} long, and does not reach {post}",
        );
        require_fit(kind).verb(connect).gesture(Gesture::new("insert"));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.start(StartConnected { plug: self.plug.id, post: self.post.id });
            cx.finish();
        }
    }
}

/// Pulls a plug out, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} disconnects {plug}", sends(StartHolds))]
pub(crate) struct Disconnecting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    plug: Role<Plug>,
    #[storm(relation_of = "plug", exclusive)]
    connection: Role<Link>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Disconnecting {
    fn declare(kind: &mut Declaration) {
        let unloaded: &str = "abs(plug.owner.current) < 0.1 A";
        let arcs: &str = "{plug.owner} carries {abs(plug.owner.current)}, and would arc";
        let disconnect: Verb = Verb::new("disconnect", &["plug"]).reach("plug").changes(&CHANGES);
        kind.verb(disconnect.when(unloaded, "under_load", arcs)).needs_free_hand("actor");
        kind.lasts_while(unloaded, "under_load", arcs);
        kind.lacking("connection", "not_connected", "{plug} is not connected");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.start(StartHolds { holder: self.actor.id, item: self.plug.id, hand: self.hand.id });
            cx.finish();
        }
    }
}
