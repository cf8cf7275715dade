use storm_sdk::prelude::*;
use storm_sdk::standard::{Graspable, Hand, Humanoid, StartHolds, StartOn, Surface};

pub(crate) fn require_strength(kind: &mut Declaration, holder: &str) {
    let text: String =
        ["{item} weighs {item.weight.mass}, and {", holder, "} can lift {hand.strength}"].concat();
    kind.requires("!has(item, weight) || item.weight.mass <= hand.strength", "too_heavy", &text);
}

/// Takes a thing in a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} picks up {item}", sends(StartHolds))]
pub(crate) struct Grasping {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    item: Role<Graspable>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Grasping {
    fn declare(kind: &mut Declaration) {
        let grasp: Verb =
            Verb::new("grasp", &["item"]).reach("item").changes(&["holds", "on", "graspable.holder"]);
        kind.verb(grasp.when("!item.fastening", "fastened", "{item.fastening}")).needs_free_hand("actor");
        kind.lasts_while("!item.fastening", "fastened", "{item.fastening}").occupied(
            "item",
            "taken",
            "{item} is taken: {blockers}",
        );
        require_strength(kind, "actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.5) {
            cx.start(StartHolds { holder: self.actor.id, item: self.item.id, hand: self.hand.id });
            cx.finish();
        }
    }
}

/// Puts a held thing down on a surface.
#[derive(Relation)]
#[storm(phrase = "{actor} puts {item} on {surface}", sends(StartOn))]
pub(crate) struct Putting {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    item: Role<Graspable>,
    surface: Role<Surface>,
}

impl Behavior for Putting {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("put"));
        let put: Verb = Verb::new("put", &["item", "surface"]).reach("surface").changes(&[
            "holds",
            "on",
            "graspable.holder",
        ]);
        kind.verb(put.when("surface.root != actor", "carried", "{actor} is carrying {surface}"));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.5) {
            cx.start(StartOn { thing: self.item.id, base: self.surface.id });
            cx.finish();
        }
    }
}

/// Hands a held thing to someone who has a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} gives {item} to {receiver}", sends(StartHolds))]
pub(crate) struct Giving {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    item: Role<Graspable>,
    receiver: Role<Humanoid>,
    #[storm(resource_of = "receiver", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Giving {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("offer").using("item"));
        kind.gesture(Gesture::new("reach").by("receiver").at("item").using("hand"));
        kind.verb(
            Verb::new("give", &["item", "receiver"])
                .reach("receiver")
                .changes(&["holds", "graspable.holder"]),
        );
        require_strength(kind.needs_free_hand("receiver"), "receiver");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.8) {
            cx.start(StartHolds { holder: self.receiver.id, item: self.item.id, hand: self.hand.id });
            cx.finish();
        }
    }
}

/// Lets go of a held thing, which then falls.
#[derive(Relation)]
#[storm(phrase = "{actor} lets go of {item}")]
pub(crate) struct Releasing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(held_by = "actor", exclusive)]
    item: Role<Graspable>,
}

impl Behavior for Releasing {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("release", &["item"]).changes(&["holds", "on", "graspable.holder"]));
    }

    fn step(&mut self, cx: &mut Context) {
        cx.detach(self.item.id);
        cx.finish();
    }
}
