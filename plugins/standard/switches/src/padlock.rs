use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Hasp, Humanoid, Padlock, StartHolds};

const CHANGES: [&str; 3] = ["locks", "holds", "graspable.holder"];
/// Metres from one padlock to the next.
const SPACING: f64 = 0.045;

/// Takes padlocks. While one is on, the object cannot be switched, opened or closed.
#[derive(Capacity)]
#[storm(name = "hasp")]
pub(crate) struct Lockable {
    #[storm(implements)]
    hasp: Hasp,
}

impl Behavior for Lockable {
    fn declare(kind: &mut Declaration) {
        for verb in ["switch_on", "switch_off", "open", "close"] {
            kind.guard(
                verb,
                "!locks(_, self)",
                "locked",
                "{self} is locked out with {first(lock in padlock: locks(lock, self))}",
            );
        }
    }
}

/// A padlock is on a hasp. Several can be, one for each person at work.
#[derive(Relation)]
#[storm(phrase = "{padlock} locks {hasp}, fitted by {fitter}")]
pub(crate) struct Locks {
    #[storm(exclusive)]
    padlock: Role<Padlock>,
    hasp: Role<Hasp>,
    fitter: Role<Humanoid>,
    /// How many were there before it. They hang side by side.
    place: f64,
}

impl Behavior for Locks {
    fn declare(kind: &mut Declaration) {
        kind.fastens("padlock", "hasp", Placement::Socket);
    }

    fn start(&mut self, cx: &mut Context) {
        cx.shift(self.padlock.id, [self.place * SPACING, 0.0, 0.0], 0.0);
    }
}

#[derive(Message)]
#[storm(starts = "locks")]
struct StartLocks {
    padlock: Id,
    hasp: Id,
    fitter: Id,
    place: f64,
}

/// Locks a hasp with a held padlock.
#[derive(Relation)]
#[storm(phrase = "{actor} locks {hasp} with {padlock}", sends(StartLocks))]
pub(crate) struct Locking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    hasp: Role<Hasp>,
    #[storm(held_by = "actor", exclusive)]
    padlock: Role<Padlock>,
    place: f64,
}

impl Behavior for Locking {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("insert"));
        kind.verb(
            Verb::new("lock", &["hasp"])
                .reach("hasp")
                .sets("place", "count(other in padlock: locks(other, hasp))")
                .changes(&CHANGES),
        );
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.start(StartLocks {
                padlock: self.padlock.id,
                hasp: self.hasp.id,
                fitter: self.actor.id,
                place: self.place,
            });
            cx.finish();
        }
    }
}

#[derive(Default, Interface)]
#[storm(id = "locks@1")]
struct Lock {}

/// Takes the actor's own padlock off a hasp, into a free hand.
#[derive(Relation)]
#[storm(phrase = "{actor} takes {padlock} off {hasp}", sends(StartHolds))]
pub(crate) struct Unlocking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    hasp: Role<Hasp>,
    #[storm(relation_of = "hasp", exclusive)]
    lock: Role<Lock>,
    #[storm(from = "lock.padlock")]
    padlock: Role<Padlock>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
}

impl Behavior for Unlocking {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("reach").at("padlock"));
        let unlock: Verb = Verb::new("unlock", &["hasp"]).reach("hasp").changes(&CHANGES);
        kind.verb(unlock.when(
            "lock.fitter == actor",
            "not_your_lock",
            "only {lock.fitter}, who fitted {padlock}, may take it off",
        ));
        kind.lacking("lock", "not_locked", "{hasp} is not locked").needs_free_hand("actor");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.start(StartHolds { holder: self.actor.id, item: self.padlock.id, hand: self.hand.id });
            cx.finish();
        }
    }
}
