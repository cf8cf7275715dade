use storm_sdk::events::ChildEnded;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Hammer, Hand, Humanoid, Nail, Nailable, SetDepth, StartHolds};

const CHANGES: [&str; 5] = ["nailed", "tacked", "nail.depth", "standard:holds", "standard:graspable.holder"];

#[derive(Message)]
#[storm(starts = "tacked")]
struct StartTacked {
    nail: Id,
    base: Id,
}

#[derive(Message)]
#[storm(starts = "nailed")]
struct StartNailed {
    nail: Id,
    base: Id,
}

#[derive(Message)]
#[storm(starts_child = "blow")]
struct StartBlow {
    hammer: Id,
    nail: Id,
    #[storm(unit = "mm")]
    depth: f64,
}

/// Strikes again, or finishes if the blow before left the nail at its full `depth`.
fn strike(
    hammer: &Role<Hammer>,
    nail: &Role<Nail>,
    base: &Role<Nailable>,
    depth: &mut f64,
    cx: &mut Context,
) {
    if *depth >= nail.length {
        cx.start(StartNailed { nail: nail.id, base: base.id });
        return cx.finish();
    }
    *depth = (*depth + hammer.blow / base.hardness).min(nail.length);
    cx.start(StartBlow { hammer: hammer.id, nail: nail.id, depth: *depth });
}

/// Drives a held nail into something with a held hammer.
#[derive(Relation)]
#[storm(phrase = "{actor} drives {nail} into {base} with {hammer}", handles(ChildEnded))]
#[storm(sends(StartTacked, StartNailed, StartBlow))]
pub(crate) struct Nailing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    base: Role<Nailable>,
    #[storm(held_by = "actor", exclusive)]
    hammer: Role<Hammer>,
    #[storm(held_by = "actor", exclusive)]
    nail: Role<Nail>,
    #[storm(unit = "mm")]
    depth: f64,
}

impl Behavior for Nailing {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look").at("nail"));
        kind.verb(Verb::new("nail", &["base"]).reach("base").changes(&CHANGES));
    }

    fn start(&mut self, cx: &mut Context) {
        cx.start(StartTacked { nail: self.nail.id, base: self.base.id });
        strike(&self.hammer, &self.nail, &self.base, &mut self.depth, cx);
    }
}

impl Handles<ChildEnded> for Nailing {
    fn handle(&mut self, _: ChildEnded, cx: &mut Context) {
        strike(&self.hammer, &self.nail, &self.base, &mut self.depth, cx);
    }
}

/// Drives home a nail that was left standing.
#[derive(Relation)]
#[storm(
    phrase = "{actor} drives {nail} home with {hammer}",
    handles(ChildEnded),
    sends(StartNailed, StartBlow)
)]
pub(crate) struct Driving {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    nail: Role<Nail>,
    #[storm(from = "nail.carrier")]
    base: Role<Nailable>,
    #[storm(held_by = "actor", exclusive)]
    hammer: Role<Hammer>,
    #[storm(unit = "mm")]
    depth: f64,
}

impl Behavior for Driving {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look"));
        let drive: Verb = Verb::new("drive", &["nail"]).reach("nail").changes(&CHANGES[..3]);
        let drive: Verb = drive.when("!nailed(nail, _)", "home_already", "{nail} is driven home already");
        kind.verb(drive.when("tacked(nail, _)", "not_standing", "{nail} is not standing in anything"));
    }

    fn start(&mut self, cx: &mut Context) {
        self.depth = self.nail.depth;
        strike(&self.hammer, &self.nail, &self.base, &mut self.depth, cx);
    }
}

impl Handles<ChildEnded> for Driving {
    fn handle(&mut self, _: ChildEnded, cx: &mut Context) {
        strike(&self.hammer, &self.nail, &self.base, &mut self.depth, cx);
    }
}

/// Pulls a nail out with a held hammer, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} pulls {nail} out with {hammer}", sends(SetDepth, StartHolds))]
pub(crate) struct Pulling {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    nail: Role<Nail>,
    #[storm(held_by = "actor", exclusive)]
    hammer: Role<Hammer>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Pulling {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("turn").using("hammer"));
        let pull: Verb = Verb::new("pull", &["nail"]).reach("nail").changes(&CHANGES);
        kind.verb(pull.when("nailed(nail, _) || tacked(nail, _)", "not_in", "{nail} is not in anything"))
            .needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.5) {
            cx.send(self.nail.id, SetDepth { depth: 0.0 });
            cx.start(StartHolds { holder: self.actor.id, item: self.nail.id, hand: self.hand.id });
            cx.finish();
        }
    }
}
