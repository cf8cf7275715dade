//! Misbehaves on request, for the tests of the sandbox and of transactions.

use std::hint::black_box;

use storm_sdk::events::{Ended, RelationEnded, RelationStarted};
use storm_sdk::prelude::*;
use storm_sdk::standard::Humanoid;

/// Counts ticks, and fails in the way that it is told to.
#[derive(Default, Interface)]
#[storm(id = "faulty@1", commands(Poke))]
struct Counts {
    #[storm(choices(
        "never",
        "panic",
        "loop",
        "memory",
        "nan",
        "recursion",
        "flood",
        "output",
        "questions",
        "trespass",
        "vanish"
    ))]
    how: String,
    /// What sets it off: its third tick, its creation, a poke, or hearing a relation start or end.
    #[storm(choices("tick", "creation", "poke", "start", "end"))]
    when: String,
    /// The relation to listen for.
    relation: String,
    /// An object that is not its own.
    victim: Id,
    ticks: i32,
    pokes: i32,
    /// A random number, drawn anew on each tick.
    draw: f64,
}

#[derive(Message)]
#[storm(of = Counts)]
struct Poke {}

#[derive(Capacity)]
#[storm(handles(Poke, RelationStarted, RelationEnded))]
struct Faulty {
    #[storm(implements)]
    counts: Counts,
    ballast: Vec<f64>,
}

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(depth + 1)) + 1 } else { depth }
}

impl Faulty {
    fn fail_on(&mut self, trigger: &str, cx: &mut Context) {
        if self.counts.when != trigger {
            return;
        }
        match self.counts.how.as_str() {
            "panic" => panic!("told to"),
            "loop" => while black_box(true) {},
            "memory" => self.ballast = black_box(Vec::with_capacity(100 << 20)),
            "nan" => self.counts.draw = f64::NAN,
            "recursion" => self.counts.ticks = recurse(0) as i32,
            "flood" => (0..10_000).for_each(|_| cx.notice("noise")),
            "output" => self.ballast = vec![0.0; 600_000],
            "questions" => (0..10_000).for_each(|_| drop(cx.nearby::<Anything>([0.0; 3], 1.0))),
            "trespass" => cx.remove(self.counts.victim),
            "vanish" => cx.remove(cx.id()),
            _ => {}
        }
    }
}

impl Behavior for Faulty {
    fn declare(kind: &mut Declaration) {
        kind.wording("noise", "{self} makes a fuss");
    }

    fn start(&mut self, cx: &mut Context) {
        self.fail_on("creation", cx);
    }

    fn step(&mut self, cx: &mut Context) {
        (self.counts.ticks, self.counts.draw) = (cx.tick() as i32, cx.random());
        if self.counts.ticks == 3 {
            cx.notice("noise");
            self.fail_on("tick", cx);
        }
        cx.wake_next_tick();
    }
}

impl Handles<Poke> for Faulty {
    fn handle(&mut self, _: Poke, cx: &mut Context) {
        self.counts.pokes += 1;
        self.fail_on("poke", cx);
    }
}

impl Handles<RelationStarted> for Faulty {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        if started.name == self.counts.relation && cx.tick() > 0 {
            self.fail_on("start", cx);
        }
    }
}

impl Handles<RelationEnded> for Faulty {
    fn handle(&mut self, ended: RelationEnded, cx: &mut Context) {
        if ended.name == self.counts.relation && cx.tick() > 0 {
            self.fail_on("end", cx);
        }
    }
}

/// Pokes two things in one step.
#[derive(Relation)]
#[storm(phrase = "{actor} pokes {one} and {other}", sends(Poke))]
struct Poking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    one: Role<Counts>,
    other: Role<Counts>,
}

impl Behavior for Poking {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("poke", &["one", "other"]));
    }

    fn step(&mut self, cx: &mut Context) {
        cx.send(self.one.id, Poke {});
        cx.send(self.other.id, Poke {});
        cx.finish();
    }
}

#[derive(Message)]
#[storm(starts = "tied")]
struct StartTied {
    one: Id,
    other: Id,
    panics: String,
}

/// Lasts, and pokes its first object when it ends. It panics when it is told to. With `heir` it leaves
/// a relation that panics, and with `heirs` an endless line of them.
#[derive(Relation)]
#[storm(phrase = "{one} is tied to {other}", handles(Ended), sends(Poke, StartTied))]
struct Tied {
    one: Role<Counts>,
    other: Role<Counts>,
    #[storm(choices("never", "step", "end", "start", "heir", "heirs"))]
    panics: String,
}

impl Behavior for Tied {
    fn start(&mut self, cx: &mut Context) {
        assert!(self.panics != "start", "told to");
        if self.panics == "heirs" && cx.tick() > 0 {
            cx.finish();
        }
    }

    fn step(&mut self, cx: &mut Context) {
        assert!(!(cx.after(1.0) && self.panics == "step"), "told to");
    }
}

impl Handles<Ended> for Tied {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.send(self.one.id, Poke {});
        assert!(self.panics != "end", "told to");
        if self.panics.starts_with("heir") {
            let panics: String = if self.panics == "heir" { "start" } else { "heirs" }.to_owned();
            cx.start(StartTied { one: self.one.id, other: self.other.id, panics });
        }
    }
}

/// Spans whatever is tied together, and panics in a group of three.
#[derive(Relation)]
#[storm(phrase = "{members} are a bundle")]
struct Bundle {
    #[storm(members)]
    members: Vec<Role<Counts>>,
}

impl Behavior for Bundle {
    fn declare(kind: &mut Declaration) {
        kind.spans("tied");
    }

    fn step(&mut self, _: &mut Context) {
        assert!(self.members.len() != 3, "told to");
    }
}

/// A private activity: it has no interface, and reports what stands along the X axis.
#[derive(Capacity)]
struct Lookout {
    seen: Id,
    #[storm(unit = "m")]
    distance: f64,
}

impl Behavior for Lookout {
    fn declare(kind: &mut Declaration) {
        kind.wording("sees", "{self} sees {seen} at {distance}");
    }

    fn start(&mut self, cx: &mut Context) {
        if let Some(hit) = cx.cast_ray([0.0, 1.0, 0.0], [10.0, 1.0, 0.0]) {
            (self.seen, self.distance) = (hit.object, hit.distance);
            cx.notice("sees");
        }
    }
}

storm_sdk::plugin! { interfaces: [Counts], kinds: [Faulty, Poking, Tied, Bundle, Lookout] }
