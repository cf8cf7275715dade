use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Hasp, Humanoid, Padlock, StartHolds};

const CHANGES: [&str; 3] = ["locks", "holds", "graspable.holder"];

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
}

impl Behavior for Locks {
    fn declare(kind: &mut Declaration) {
        kind.fastens("padlock", "hasp", Placement::Top);
    }
}

#[derive(Message)]
#[storm(starts = "locks")]
struct StartLocks {
    padlock: Id,
    hasp: Id,
    fitter: Id,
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
}

impl Behavior for Locking {
    fn declare(kind: &mut Declaration) {
        kind.verb(Verb::new("lock", &["hasp"]).reach("hasp").changes(&CHANGES));
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(1.0) {
            cx.start(StartLocks { padlock: self.padlock.id, hasp: self.hasp.id, fitter: self.actor.id });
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
