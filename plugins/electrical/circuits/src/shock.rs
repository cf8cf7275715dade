//! What happens to somebody who touches a live part.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Hand, Humanoid, Legs};

use crate::terminal::Terminal;

/// The highest RMS voltage to earth that is safe to touch.
const SAFE: f64 = 50.0;
const SHOCK: &str = "shock";

/// Declares a verb in which the actor's hand meets the role `post`. Its relation has the field `insulation`.
pub(crate) fn touching(kind: &mut Declaration, verb: Verb) {
    let gloves = "first(own in wearable: wears(actor, own) && own.wearable.insulation > 0)";
    kind.wording(SHOCK, "{actor} gets an electric shock at {post}");
    kind.verb(verb.sets("insulation", &format!("{gloves} ? {gloves}.wearable.insulation : 0 V")));
}

/// Ends the verb with a shock if the voltage is more than the actor's hands stand, and says whether it has.
pub(crate) fn is_shocked(victim: Id, post: Id, voltage: f64, insulation: f64, cx: &mut Context) -> bool {
    let is_live = voltage > SAFE.max(insulation);
    if is_live {
        cx.fail(SHOCK);
        cx.start(StartShocked { victim, post, voltage });
    }
    is_live
}

#[derive(Message)]
#[storm(starts = "shocked")]
pub(crate) struct StartShocked {
    victim: Id,
    post: Id,
    #[storm(unit = "V")]
    voltage: f64,
}

/// Somebody has touched a live part. They drop what they hold, and lie on the floor for five seconds.
#[derive(Relation)]
#[storm(phrase = "{victim} is thrown down by {voltage} from {post}")]
pub(crate) struct Shocked {
    victim: Role<Humanoid>,
    post: Role<Terminal>,
    #[storm(resource_of = "victim", takeover)]
    hand: Option<Role<Hand>>,
    #[storm(resource_of = "victim", takeover)]
    other_hand: Option<Role<Hand>>,
    #[storm(resource_of = "victim", takeover)]
    legs: Option<Role<Legs>>,
    /// The voltage to earth of what was touched.
    #[storm(unit = "V")]
    voltage: f64,
}

impl Behavior for Shocked {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("fall").by("victim"));
        kind.wording("thrown", "{victim} is thrown down by {voltage} from {post}");
    }

    fn start(&mut self, cx: &mut Context) {
        self.voltage = self.voltage.round();
        cx.notice("thrown");
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(5.0) {
            cx.finish();
        }
    }
}

/// Puts a finger on a terminal.
#[derive(Relation)]
#[storm(phrase = "{actor} touches {post}", sends(StartShocked))]
pub(crate) struct Touching {
    #[storm(actor)]
    actor: Role<Humanoid>,
    post: Role<Terminal>,
    #[storm(resource_of = "actor", exclusive)]
    hand: Role<Hand>,
    #[storm(unit = "V")]
    insulation: f64,
}

impl Behavior for Touching {
    fn declare(kind: &mut Declaration) {
        touching(kind.needs_free_hand("actor"), Verb::new("touch", &["post"]).reach("post").unlisted());
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.after(0.6) && !is_shocked(self.actor.id, self.post.id, self.post.voltage, self.insulation, cx) {
            cx.finish();
        }
    }
}
