//! The rigid link between two threads.

use std::f64::consts::TAU;

use storm_sdk::events::{ChildEnded, Ended};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Advance, Thread};

use crate::fastener::Fastener;
use crate::plausible_torque;
use crate::size::is_left_hand;

/// Two threads that are engaged.
#[derive(Default, Interface)]
#[storm(id = "engaged@1", commands(Twist))]
pub(crate) struct Joint {}

/// Brings the joint to this many turns and this torque.
#[derive(Message)]
#[storm(of = Joint)]
pub(crate) struct Twist {
    pub(crate) turns: f64,
    #[storm(unit = "Nm")]
    pub(crate) torque: f64,
}

#[derive(Message)]
#[storm(starts = "engaged")]
pub(crate) struct StartEngaged {
    pub(crate) part: Id,
    pub(crate) hole: Id,
    pub(crate) turns: f64,
    #[storm(unit = "Nm")]
    pub(crate) torque: f64,
}

#[derive(Message)]
#[storm(starts_child = "screwed")]
struct StartScrewedChild {
    part: Id,
    hole: Id,
}

pub(crate) fn require_mating(kind: &mut Declaration) {
    let gender: &str = "{part} and {hole} both have {part.external ? 'an outer' : 'an inner'} thread";
    kind.requires("part.external != hole.external", "same_gender", gender);
    let fits = "part.size == hole.size || \
                (has(part, thread_form) && any(other in part.thread_form.also_fits: other == hole.size))";
    kind.requires(fits, "wrong_size", "{part} is {part.size}, {hole} is {hole.size}");
}

pub(crate) fn seat_turns(part: &Thread, hole: &Thread) -> f64 {
    part.seat_turns.min(hole.seat_turns)
}

/// A part sits in a thread and moves with it. It passes each turn on to both.
#[derive(Relation)]
#[storm(
    phrase = "{part} is threaded into {hole}",
    handles(Twist, ChildEnded, Ended),
    sends(Advance, StartScrewedChild)
)]
pub(crate) struct Engaged {
    #[storm(exclusive)]
    part: Role<Thread>,
    #[storm(exclusive)]
    hole: Role<Thread>,
    #[storm(of = "part")]
    fastener: Option<View<Fastener>>,
    #[storm(implements)]
    joint: Joint,
    #[storm(min = "0")]
    turns: f64,
    #[storm(unit = "Nm", min = "0")]
    torque: f64,
}

impl Engaged {
    fn transmit(&mut self, turns: f64, torque: f64, cx: &mut Context) {
        let (part, hole): (&Role<Thread>, &Role<Thread>) = (&self.part, &self.hole);
        // A hole whose strength nobody has set is taken to suit the class of its bolt.
        let is_suited = self.fastener.as_ref().is_some_and(|fastener| {
            !fastener.class.is_empty()
                && hole.strip_torque == 3.0 * plausible_torque(1000.0 * fastener.diameter)
        });
        let hole_limit = if is_suited { f64::INFINITY } else { hole.strip_torque };
        let limit = part.strip_torque.min(hole_limit);
        let is_ruined: bool = part.stripped || hole.stripped;
        let strips: bool = torque > limit && !is_ruined;
        if turns > 0.0 && self.turns == 0.0 {
            cx.start(StartScrewedChild { part: part.id, hole: hole.id });
        }
        (self.turns, self.torque) = (turns, if strips || is_ruined { 0.0 } else { torque });
        // The weaker thread gives way. Between equals, it is the part.
        let part_is_weaker: bool = part.strip_torque <= hole_limit;
        cx.send(
            part.id,
            Advance { mate: hole.id, turns, torque: self.torque, strips: strips && part_is_weaker },
        );
        cx.send(
            hole.id,
            Advance { mate: part.id, turns, torque: self.torque, strips: strips && !part_is_weaker },
        );
        let spin = if is_left_hand(&part.size) { TAU * turns } else { -TAU * turns };
        cx.shift(part.id, [0.0, -part.pitch * turns, 0.0], spin);
    }
}

impl Behavior for Engaged {
    fn declare(kind: &mut Declaration) {
        require_mating(kind.fastens("part", "hole", Placement::Socket));
    }

    fn start(&mut self, cx: &mut Context) {
        let turns: f64 = std::mem::take(&mut self.turns).min(seat_turns(&self.part, &self.hole));
        self.transmit(turns, self.torque, cx);
    }
}

impl Handles<Twist> for Engaged {
    fn handle(&mut self, twist: Twist, cx: &mut Context) {
        self.transmit(twist.turns, twist.torque, cx);
    }
}

/// If something else ends `screwed`, the part is left loose in its hole.
impl Handles<ChildEnded> for Engaged {
    fn handle(&mut self, _: ChildEnded, cx: &mut Context) {
        self.transmit(0.0, 0.0, cx);
    }
}

impl Handles<Ended> for Engaged {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        // A thread that has already moved on to another mate is no longer this joint's to reset.
        for (thread, mate) in [(&self.part, self.hole.id), (&self.hole, self.part.id)] {
            if thread.mate == mate || mate.is_none() {
                cx.send(thread.id, Advance { mate: Id::NONE, turns: 0.0, torque: 0.0, strips: false });
            }
        }
    }
}

/// Holds from the first turn until the part is fully unscrewed. Started by itself, it seats the
/// part at `torque`, or else at its rated torque.
#[derive(Relation)]
#[storm(phrase = "{part} is screwed into {hole}", sends(StartEngaged))]
pub(crate) struct Screwed {
    part: Role<Thread>,
    hole: Role<Thread>,
    #[storm(relation_of = "part")]
    joint: Option<Role<Joint>>,
    /// Below zero means the rated torque.
    #[storm(unit = "Nm", default = "-1 Nm")]
    torque: f64,
}

impl Behavior for Screwed {
    fn declare(kind: &mut Declaration) {
        require_mating(kind);
        kind.requires("!joint || engaged(part, hole)", "in_use", "{joint}");
        kind.requires("!screwed(part, hole)", "already_screwed", "{part} is screwed into {hole} already");
        kind.lasts_while("part.turns > 0", "unscrewed", "{part} is unscrewed");
    }

    fn start(&mut self, cx: &mut Context) {
        if self.joint.is_none() {
            let torque: f64 = if self.torque < 0.0 { self.part.rated_torque } else { self.torque };
            cx.start(StartEngaged {
                part: self.part.id,
                hole: self.hole.id,
                turns: seat_turns(&self.part, &self.hole),
                torque,
            });
            cx.finish();
        }
    }
}
