//! Shows how to join the standard plugins from outside: a new tool for their relations, a guard on
//! one of their verbs, and a verb and an interface of our own.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Tool, Work};

/// A battery-powered tool. The standard `screw` and `unscrew` use it as they would a wrench.
#[derive(Capacity)]
#[storm(handles(Work))]
struct PowerDriver {
    #[storm(implements)]
    tool: Tool,
    /// What is left in its battery.
    #[storm(unit = "%", default = "100 %", min = "0", max = "100 %")]
    pub charge: f64,
}

impl Behavior for PowerDriver {
    fn declare(kind: &mut Declaration) {
        kind.default("speed", "600 rpm").wording("flat", "the battery of {self} is flat");
    }
}

impl Handles<Work> for PowerDriver {
    fn handle(&mut self, work: Work, cx: &mut Context) {
        self.charge = (self.charge - 2e-4 * (work.angle.abs() + work.torque * TICK)).max(0.0);
        if self.charge == 0.0 {
            self.tool.speed = 0.0;
            cx.notice("flat");
        }
    }
}

/// Keeps a threaded part from being unscrewed.
#[derive(Default, Interface)]
#[storm(id = "lock_nut@1", commands(SetJammed))]
struct Jam {
    /// It is run up against the part.
    jammed: bool,
}

/// Runs the nut up or backs it off.
#[derive(Message)]
#[storm(of = Jam)]
struct SetJammed {
    jammed: bool,
}

/// Keeps a threaded part from being unscrewed.
#[derive(Capacity)]
#[storm(handles(SetJammed))]
struct LockNut {
    #[storm(implements)]
    jam: Jam,
}

impl Behavior for LockNut {
    fn declare(kind: &mut Declaration) {
        kind.guard("unscrew", "!self.jammed", "lock_nut", "the lock nut of {self} is jammed against it");
    }
}

impl Handles<SetJammed> for LockNut {
    fn handle(&mut self, command: SetJammed, _: &mut Context) {
        self.jam.jammed = command.jammed;
    }
}

/// Runs a lock nut up, or backs it off, with a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} {jams ? 'jams' : 'frees'} the lock nut of {part}", sends(SetJammed))]
struct Jamming {
    #[storm(actor)]
    actor: Role<Humanoid>,
    #[storm(exclusive)]
    part: Role<Jam>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    jams: bool,
}

impl Behavior for Jamming {
    fn declare(kind: &mut Declaration) {
        let verb = |name: &str| Verb::new(name, &["part"]).reach("part").changes(&["lock_nut.jammed"]);
        kind.verb(verb("jam").sets("jams", "true").when(
            "screwed(part, _)",
            "not_screwed",
            "{part} is not screwed in",
        ));
        kind.verb(verb("unjam").when("part.jammed", "not_jammed", "the lock nut of {part} is free"))
            .needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.send(self.part.id, SetJammed { jammed: self.jams });
            cx.finish();
        }
    }
}

storm_sdk::plugin! { interfaces: [Jam], kinds: [PowerDriver, LockNut, Jamming] }
