//! The two probes of an instrument, which stay on the terminals that they are put on.

use storm_sdk::prelude::*;
use storm_sdk::standard::Humanoid;

use crate::terminal::{MakeContact, Owned, Terminal};

/// Has parts that are probes.
#[derive(Default, Interface)]
#[storm(id = "leads@1")]
pub(crate) struct Leads {
    /// How far a probe can be from it.
    #[storm(unit = "m", default = "2 m", min = "0.1 m")]
    lead_length: f64,
}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
struct Carried {
    carrier: Id,
}

/// A terminal on a lead. It goes back to its instrument when it is on nothing else.
#[derive(Capacity)]
#[storm(name = "test_probe", sends(StartStowed))]
pub(crate) struct Probe {
    /// The tick in which it was put on a terminal, or zero while it is stowed.
    #[storm(detail)]
    pub placed: f64,
    #[storm(watch)]
    carried: View<Carried>,
    owned: View<Owned>,
}

impl Behavior for Probe {
    fn step(&mut self, cx: &mut Context) {
        let carrier = self.carried.carrier;
        self.placed = if carrier.is_none() || carrier == self.owned.owner { 0.0 } else { cx.tick() as f64 };
        if carrier.is_none() {
            cx.start(StartStowed { probe: cx.id(), instrument: self.owned.owner });
        }
    }
}

#[derive(Message)]
#[storm(starts = "stowed")]
struct StartStowed {
    probe: Id,
    instrument: Id,
}

/// A probe is clipped to the side of its instrument.
#[derive(Relation)]
#[storm(phrase = "{probe} is stowed on {instrument}")]
pub(crate) struct Stowed {
    probe: Role<Terminal>,
    instrument: Role<Leads>,
}

impl Behavior for Stowed {
    fn declare(kind: &mut Declaration) {
        kind.carries("probe", "instrument", Placement::Socket).handling();
    }

    fn start(&mut self, cx: &mut Context) {
        cx.shift(self.probe.id, [if self.probe.pole == 0 { 0.052 } else { -0.052 }, 0.0, 0.0], 0.0);
    }
}

#[derive(Default, Interface)]
#[storm(id = "test_probe@1")]
struct Tip {}

/// A probe is on a terminal. It comes off when its instrument is taken away.
#[derive(Relation)]
#[storm(phrase = "{probe} is on {post}", sends(MakeContact))]
pub(crate) struct Probes {
    probe: Role<Tip>,
    post: Role<Terminal>,
    #[storm(from = "probe.owner")]
    instrument: Role<Leads>,
}

impl Behavior for Probes {
    fn declare(kind: &mut Declaration) {
        kind.carries("probe", "post", Placement::Socket).handling();
        kind.lasts_while(
            "distance(instrument, post) <= instrument.lead_length",
            "pulled_off",
            "{probe} is pulled off {post}",
        );
    }

    fn start(&mut self, cx: &mut Context) {
        cx.start(MakeContact { one: self.probe.id, other: self.post.id });
    }
}

#[derive(Message)]
#[storm(starts = "probes")]
struct StartProbes {
    probe: Id,
    post: Id,
}

/// Puts a probe of a held instrument on a terminal. If both are in use, the one that was placed first moves.
#[derive(Relation)]
#[storm(phrase = "{actor} puts {probe} on {post}", sends(StartProbes))]
pub(crate) struct Probing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    post: Role<Terminal>,
    #[storm(held_by = "actor", exclusive)]
    instrument: Role<Leads>,
    #[storm(
        from = "first(one in test_probe: one.owner == instrument && all(other in test_probe: other.owner != instrument || other.placed >= one.placed))"
    )]
    probe: Role<Tip>,
}

impl Behavior for Probing {
    fn declare(kind: &mut Declaration) {
        let probe = Verb::new("probe", &["post"])
            .reach("post")
            .changes(&["probes"])
            .when("!has(post, test_probe)", "own_probe", "{post} is a probe itself")
            .when("!probes(_, post)", "probed_already", "a probe is on {post} already");
        kind.verb(probe).lacking("instrument", "no_instrument", "{actor} holds no instrument with probes");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.start(StartProbes { probe: self.probe.id, post: self.post.id });
            cx.finish();
        }
    }
}

/// Takes a probe off a terminal, and stows it.
#[derive(Relation)]
#[storm(phrase = "{actor} takes {probe} off {post}")]
pub(crate) struct Unprobing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    post: Role<Terminal>,
    #[storm(from = "first(one in test_probe: probes(one, post))")]
    probe: Role<Tip>,
    is_off: bool,
}

impl Behavior for Unprobing {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("unprobe", &["post"]).reach("post").changes(&["probes"]));
        kind.lacking("probe", "not_probed", "no probe is on {post}");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.timer_rang() && self.is_off {
            cx.finish();
        } else if cx.after(0.4) {
            self.is_off = true;
            cx.detach(self.probe.id);
            cx.wake_in(0.2);
        }
    }
}
