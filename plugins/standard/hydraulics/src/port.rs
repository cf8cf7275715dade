//! Ports, how much they leak, and the couplings between them.

use storm_sdk::events::{RelationEnded, RelationStarted};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Port, Seep, StartCoupled, StartScrewed, Thread};

/// Conductances in m3/s/Pa: of an open port, and of a fitting that is seated with no torque.
const OPEN: f64 = 1e-9;
const SEATED: f64 = 5e-13;
/// A fitting seals at this fraction of its rated torque.
const SEALING: f64 = 0.5;
/// One millilitre a minute.
pub(crate) const VISIBLE_LEAK: f64 = 1e-6 / 60.0;
/// One litre a minute.
const STREAM: f64 = 1e-3 / 60.0;

/// A connection to one chamber of the object that it is a part of. It leaks while it is open or loose.
#[derive(Capacity)]
#[storm(name = "port", handles(Seep, RelationStarted, RelationEnded), sends(StartCoupled))]
pub(crate) struct Fitting {
    #[storm(implements)]
    port: Port,
    coupling: Id,
    /// What has been reported since it was last dry: 1 for a drip, 2 for a stream.
    reported: i32,
    /// The last tick whose leak is in `spilled`.
    counted: f64,
    #[storm(watch)]
    thread: Option<View<Thread>>,
}

impl Fitting {
    fn gap(&self) -> f64 {
        let Some(thread) = self.thread.as_ref().filter(|thread| thread.turns > 0.0) else {
            return if self.port.sealed || self.port.partner.is_some() { 0.0 } else { OPEN };
        };
        let unseated: f64 = (1.0 - thread.turns / thread.seat_turns).max(0.0);
        let slack: f64 = (1.0 - thread.torque / (SEALING * thread.rated_torque)).max(0.0);
        let looseness: f64 = if thread.torque > 0.0 { 0.0 } else { unseated * unseated * unseated };
        SEATED * slack * slack + OPEN * looseness
    }

    fn count_spill(&mut self, cx: &mut Context) {
        if self.port.leak > 0.0 && self.counted < cx.tick() as f64 {
            self.port.spilled += self.port.leak * TICK;
            self.counted = cx.tick() as f64;
            cx.wake_next_tick();
        }
    }
}

impl Behavior for Fitting {
    fn declare(kind: &mut Declaration) {
        kind.wording("drips", "oil drips from {self}").wording("pours", "oil pours from {self}");
        let spans: &str = "!has(self.owner, tether) || all(tip in self.owner.tether.tips: \
                           !tip.fastening || distance(tip, hole) <= self.owner.hose.length)";
        kind.guard_as(
            "insert",
            "part",
            spans,
            "too_short",
            "{self.owner} is {self.owner.hose.length} long, and does not reach {hole}",
        );
        kind.wording("stops_leaking", "{self} stops leaking, having lost {spilled}");
    }

    fn step(&mut self, cx: &mut Context) {
        self.port.gap = self.gap();
        self.count_spill(cx);
        // The engine turns this down if the mate is no port, but a plug.
        if let Some(thread) =
            self.thread.as_ref().filter(|thread| thread.turns > 0.0 && self.coupling.is_none())
        {
            cx.start(StartCoupled { one: cx.id(), other: thread.mate });
        }
    }
}

impl Handles<Seep> for Fitting {
    fn handle(&mut self, seep: Seep, cx: &mut Context) {
        (self.port.pressure, self.port.leak) = (seep.pressure, seep.leak);
        self.count_spill(cx);
        // A coupling is reported once, under the end that is turned.
        let speaks: bool =
            self.port.partner.is_none() || self.thread.as_ref().is_none_or(|thread| thread.external);
        let severity: i32 = i32::from(seep.leak > VISIBLE_LEAK) + i32::from(seep.leak > STREAM);
        if speaks && severity > self.reported {
            cx.notice(if severity == 1 { "drips" } else { "pours" });
            self.reported = severity;
        } else if self.reported > 0 && seep.leak < VISIBLE_LEAK / 2.0 {
            cx.notice("stops_leaking");
            self.reported = 0;
        }
    }
}

impl Handles<RelationStarted> for Fitting {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if let ("standard:coupled", [one, other]) = (started.name.as_str(), started.participants.as_slice()) {
            (self.coupling, self.port.partner) = (cx.sender(), if *one == cx.id() { *other } else { *one });
            self.port.gap = self.gap();
        }
    }
}

impl Handles<RelationEnded> for Fitting {
    fn handle(&mut self, _: RelationEnded, cx: &mut Context) {
        if cx.sender() == self.coupling {
            (self.coupling, self.port.partner) = (Id::NONE, Id::NONE);
            self.port.gap = self.gap();
        }
    }
}

/// Oil passes between two ports. It forms when they are screwed together. Started by itself, it
/// screws them together if their threads mate, and otherwise joins them for good, as a pipe would.
#[derive(Relation)]
#[storm(phrase = "{one} is coupled to {other}", sends(StartScrewed))]
pub(crate) struct Coupled {
    #[storm(exclusive)]
    one: Role<Port>,
    #[storm(exclusive)]
    other: Role<Port>,
    #[storm(of = "one")]
    one_thread: Option<View<Thread>>,
    #[storm(of = "other")]
    other_thread: Option<View<Thread>>,
    #[storm(of = "one")]
    one_body: View<Mounting>,
    #[storm(of = "other")]
    other_body: View<Mounting>,
    /// How tight to make it. Below zero means the rated torque.
    #[storm(unit = "Nm", default = "-1 Nm")]
    torque: f64,
    is_threaded: bool,
    /// Its two ports.
    #[storm(detail)]
    pub ports: Vec<Id>,
}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
pub(crate) struct Mounting {
    pub(crate) owner: Id,
    carrier: Id,
}

impl Behavior for Coupled {
    fn declare(kind: &mut Declaration) {
        kind.symmetric().lasts_while(
            "!is_threaded || screwed(one, other) || screwed(other, one)",
            "uncoupled",
            "{one} is unscrewed",
        );
    }

    fn start(&mut self, cx: &mut Context) {
        self.ports = vec![self.one.id, self.other.id];
        let (Some(one), Some(other)) = (&self.one_thread, &self.other_thread) else { return };
        let is_loose = |body: &Mounting| body.owner.is_none() || body.carrier != body.owner;
        let (part, hole) = if is_loose(&self.one_body) { (one, other) } else { (other, one) };
        let can_mate: bool =
            one.external != other.external && (is_loose(&self.one_body) || is_loose(&self.other_body));
        self.is_threaded = one.mate == other.id || can_mate;
        if can_mate && one.mate != other.id {
            cx.start(StartScrewed { part: part.id, hole: hole.id, torque: self.torque });
        }
    }
}
