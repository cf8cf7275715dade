//! Holding, and the verbs that move things in and out of hands.

mod verbs;

use storm_sdk::events::{RelationEnded, RelationStarted};
use storm_sdk::prelude::*;
use storm_sdk::standard::{Graspable, Hand, Humanoid};

/// Can be taken in one hand.
#[derive(Capacity)]
#[storm(name = "graspable", handles(RelationStarted, RelationEnded))]
struct Item {
    #[storm(implements)]
    graspable: Graspable,
    /// In a hand-over, the end of one hold may be heard after the start of the next.
    hold: Id,
}

impl Behavior for Item {}

impl Handles<RelationStarted> for Item {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if let ("standard:holds", [holder, item, ..]) =
            (started.name.as_str(), started.participants.as_slice())
            && *item == cx.id()
        {
            (self.graspable.holder, self.hold) = (*holder, cx.sender());
        }
    }
}

impl Handles<RelationEnded> for Item {
    fn handle(&mut self, _: RelationEnded, cx: &mut Context) {
        if cx.sender() == self.hold {
            (self.graspable.holder, self.hold) = (Id::NONE, Id::NONE);
        }
    }
}

/// A hand holds a thing, which lends its capacities to the holder.
#[derive(Relation)]
#[storm(phrase = "{holder} holds {item}")]
struct Holds {
    holder: Role<Humanoid>,
    #[storm(takeover)]
    item: Role<Graspable>,
    #[storm(resource_of = "holder", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Holds {
    fn declare(kind: &mut Declaration) {
        kind.carries("item", "hand", Placement::Socket).lends().needs_free_hand("holder");
        verbs::require_strength(kind, "holder");
    }
}

storm_sdk::plugin! {
    interfaces: [Hand, Graspable],
    kinds: [Plain<Hand>, Item, Holds, verbs::Grasping, verbs::Putting, verbs::Giving, verbs::Releasing],
}
