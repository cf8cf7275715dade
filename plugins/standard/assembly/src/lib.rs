//! General assembly: a part fits a seat, is fastened by these bolts, is blocked by that cover.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Component, Hand, Humanoid, Seat, StartHolds};

const CHANGES: [&str; 3] = ["seated", "holds", "graspable.holder"];

/// Nothing can be done with it while a cover is in the way.
#[derive(Capacity)]
struct Covered {
    /// Covers, or the seats that take them.
    pub by: Vec<Id>,
}

impl Behavior for Covered {
    fn declare(kind: &mut Declaration) {
        let cover: &str = "first(cover in self.by: seated(cover, _) || seated(_, cover))";
        kind.guard("*", &["!", cover].concat(), "covered", &["{self} is behind {", cover, "}"].concat());
    }
}

fn require_shape(kind: &mut Declaration) -> &mut Declaration {
    kind.requires(
        "part.shape == seat.accepts",
        "wrong_shape",
        "{part} is a {part.shape}, {seat} takes a {seat.accepts}",
    )
}

fn unbolted(verb: Verb) -> Verb {
    let bolt: &str = "first(bolt in seat.bolts: engaged(bolt, _) || engaged(_, bolt))";
    let text: String = ["{", bolt, "} is still fastened to {", bolt, ".mate}"].concat();
    verb.when(&["!", bolt].concat(), "bolted", &text).changes(&CHANGES)
}

/// A component is in its seat, and moves with it.
#[derive(Relation)]
#[storm(phrase = "{part} is fitted to {seat}")]
struct Seated {
    #[storm(exclusive)]
    part: Role<Component>,
    #[storm(exclusive)]
    seat: Role<Seat>,
}

impl Behavior for Seated {
    fn declare(kind: &mut Declaration) {
        require_shape(kind).fastens("part", "seat", Placement::Socket);
    }
}

#[derive(Message)]
#[storm(starts = "seated")]
struct StartSeated {
    part: Id,
    seat: Id,
}

/// Fits a held component to an empty seat of its shape.
#[derive(Relation)]
#[storm(phrase = "{actor} fits {part} to {seat}", sends(StartSeated))]
struct Fitting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    part: Role<Component>,
    #[storm(exclusive)]
    seat: Role<Seat>,
}

impl Behavior for Fitting {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("insert"));
        require_shape(kind).verb(unbolted(Verb::new("fit", &["part", "seat"]).reach("seat")));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.2) {
            cx.start(StartSeated { part: self.part.id, seat: self.seat.id });
            cx.finish();
        }
    }
}

#[derive(Default, Interface)]
#[storm(id = "seated@1")]
struct Seating {}

/// Takes a component out of its seat, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} takes {part} off {seat}", sends(StartHolds))]
struct Unseating {
    #[storm(actor)]
    actor: Role<Humanoid>,
    part: Role<Component>,
    #[storm(relation_of = "part", exclusive)]
    seating: Role<Seating>,
    #[storm(from = "seating.seat")]
    seat: Role<Seat>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Unseating {
    fn declare(kind: &mut Declaration) {
        let loose: &str = "{part} is not fitted to anything";
        let remove: Verb =
            Verb::new("remove", &["part"]).reach("part").when("seating.part == part", "not_fitted", loose);
        kind.verb(unbolted(remove).when("has(part, graspable)", "not_graspable", "{part} cannot be held"));
        kind.lacking("seating", "not_fitted", loose).needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.2) {
            cx.start(StartHolds { holder: self.actor.id, item: self.part.id, hand: self.hand.id });
            cx.finish();
        }
    }
}

storm_sdk::plugin! {
    interfaces: [Component, Seat],
    kinds: [Plain<Component>, Plain<Seat>, Covered, Seated, Fitting, Unseating],
}
