//! A nail is tacked, driven by one sub-relation for each blow, and then nailed.

mod verbs;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hammer, Nail, Nailable, SetDepth};

/// Is driven in by blows.
#[derive(Capacity)]
#[storm(name = "nail", handles(SetDepth))]
struct Pin {
    #[storm(implements)]
    nail: Nail,
}

impl Behavior for Pin {}

impl Handles<SetDepth> for Pin {
    fn handle(&mut self, command: SetDepth, _: &mut Context) {
        self.nail.depth = command.depth;
    }
}

/// A nail stands in something, not yet driven home.
#[derive(Relation)]
#[storm(phrase = "{nail} stands in {base}")]
struct Tacked {
    nail: Role<Nail>,
    base: Role<Nailable>,
}

impl Behavior for Tacked {
    fn declare(kind: &mut Declaration) {
        kind.fastens("nail", "base", Placement::Top);
    }
}

/// A nail is driven home.
#[derive(Relation)]
#[storm(phrase = "{nail} is nailed into {base}", sends(SetDepth))]
struct Nailed {
    nail: Role<Nail>,
    base: Role<Nailable>,
}

impl Behavior for Nailed {
    fn declare(kind: &mut Declaration) {
        kind.fastens("nail", "base", Placement::Top);
    }

    fn start(&mut self, cx: &mut Context) {
        sink(self.nail.id, self.nail.length, cx);
    }
}

/// One blow of a hammer.
#[derive(Relation)]
#[storm(phrase = "{hammer} strikes {nail}", sends(SetDepth))]
struct Blow {
    #[storm(exclusive)]
    hammer: Role<Hammer>,
    #[storm(exclusive)]
    nail: Role<Nail>,
    /// Where it leaves the nail.
    #[storm(unit = "mm")]
    depth: f64,
}

impl Behavior for Blow {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("strike").by("hammer").at("nail").using("hammer").beat("0.6 s"));
        kind.wording("blow", "a blow takes {nail} to {depth} of {nail.length}");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.6) {
            sink(self.nail.id, self.depth, cx);
            cx.notice("blow");
            cx.finish();
        }
    }
}

fn sink(nail: Id, depth: f64, cx: &mut Context) {
    cx.send(nail, SetDepth { depth });
    cx.shift(nail, [0.0, -depth, 0.0], 0.0);
}

storm_sdk::plugin! {
    interfaces: [Nail, Hammer, Nailable],
    kinds: [Pin, Plain<Hammer>, Plain<Nailable>, Tacked, Nailed, Blow, verbs::Nailing, verbs::Driving, verbs::Pulling],
}
