//! Putting a threaded part in by hand, and taking it out.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, StartHolds, Thread};

use crate::joint::{Joint, StartEngaged, require_mating};

const CHANGES: [&str; 4] = ["engaged", "thread.mate", "holds", "graspable.holder"];

/// Engages a held part with a thread that it mates with. The part leaves the hand.
#[derive(Relation)]
#[storm(phrase = "{actor} inserts {part} into {hole}", sends(StartEngaged))]
pub(crate) struct Inserting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    part: Role<Thread>,
    #[storm(exclusive)]
    hole: Role<Thread>,
}

impl Behavior for Inserting {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("insert"));
        let insert: Verb = Verb::new("insert", &["part", "hole"]).reach("hole").changes(&CHANGES);
        require_mating(kind.verb(insert.when(
            "part.carrier != part.owner",
            "built_in",
            "{part} is built into {part.owner}",
        )));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.start(StartEngaged { part: self.part.id, hole: self.hole.id, turns: 0.0, torque: 0.0 });
            cx.finish();
        }
    }
}

/// Takes a fully unscrewed part out of its thread, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} takes {part} out of {hole}", sends(StartHolds))]
pub(crate) struct Withdrawing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Thread>,
    #[storm(relation_of = "part", exclusive)]
    joint: Role<Joint>,
    #[storm(from = "joint.hole")]
    hole: Role<Thread>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Withdrawing {
    fn declare(kind: &mut Declaration) {
        let remove: Verb = on_engaged_part(kind, "remove")
            .when(
                "part.turns == 0",
                "still_screwed",
                "{part} is still screwed into {hole}: {part.turns} turns, at {part.torque}",
            )
            .when("has(part, graspable)", "not_graspable", "{part} cannot be held");
        kind.verb(remove.changes(&CHANGES)).needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.start(StartHolds { holder: self.actor.id, item: self.part.id, hand: self.hand.id });
            cx.finish();
        }
    }
}

/// A verb whose target is the moving half of a joint.
pub(crate) fn on_engaged_part(kind: &mut Declaration, name: &str) -> Verb {
    kind.lacking("joint", "not_engaged", "{part} is not in a thread");
    Verb::new(name, &["part"]).reach("part").when(
        "joint.part == part",
        "fixed_half",
        "{part} stays put: work on {joint.part}",
    )
}
