//! Facing and gesturing: two verbs, and the leaves that request them.

use storm_sdk::events::Arrived;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Gaze, Humanoid, Legs};

/// How often someone who faces a thing checks whether it has moved, in seconds.
const GLANCE: f64 = 0.4;
const GESTURES: [&str; 9] = ["talk", "point", "wave", "offer", "reach", "inspect", "aim", "crouch", "strike"];

/// Turns to something and keeps facing it, for a time or until it is stopped.
#[derive(Relation)]
#[storm(phrase = "{actor} faces {sight}", handles(Arrived))]
pub(crate) struct Facing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    sight: Role,
    #[storm(resource_of = "actor", takeover)]
    gaze: Role<Gaze>,
    /// With legs that are busy, only the head turns.
    #[storm(resource_of = "actor")]
    legs: Option<Role<Legs>>,
    #[storm(of = "legs")]
    occupation: Option<View<Occupation>>,
    /// How long it lasts. 0 is until it is stopped.
    #[storm(unit = "s", min = "0")]
    time: f64,
    #[storm(unit = "s")]
    elapsed: f64,
}

#[derive(Default, Interface)]
#[storm(id = "storm:object@1")]
struct Occupation {
    state: String,
}

impl Behavior for Facing {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look").at("sight"));
        let face: Verb = Verb::new("face", &["sight"]).parameter(Parameter::new("time", "0")).unlisted();
        kind.verb(
            face.when("sight.root != actor", "carried", "{sight} goes wherever {actor} does")
                .changes(&["object.heading"]),
        );
    }

    fn step(&mut self, cx: &mut Context) {
        if self.time > 0.0 && self.elapsed >= self.time {
            return cx.finish();
        }
        if self.occupation.as_ref().is_some_and(|legs| legs.state == "free") {
            cx.face(self.actor.id, self.sight.id);
        } else if self.time == 0.0 && cx.is_new() {
            cx.establish();
        }
        let wait: f64 = if self.time > 0.0 { GLANCE.min(self.time - self.elapsed) } else { GLANCE };
        self.elapsed += if self.time > 0.0 { wait + 1e-9 } else { 0.0 };
        cx.wake_in(wait);
    }
}

impl Handles<Arrived> for Facing {
    fn handle(&mut self, _: Arrived, cx: &mut Context) {
        if self.time == 0.0 {
            cx.establish();
        }
    }
}

/// Makes a gesture, for a time or until it is stopped. It changes nothing else.
#[derive(Relation)]
#[storm(phrase = "{actor} gestures: {sign}")]
pub(crate) struct Gesturing {
    #[storm(actor)]
    actor: Role<Humanoid>,
    /// Which gesture.
    #[storm(choices("talk", "point", "wave", "offer", "reach", "inspect", "aim", "crouch", "strike"))]
    pub sign: String,
    /// What it is aimed at.
    at: Id,
    /// How long it lasts. 0 is until it is stopped.
    #[storm(unit = "s", min = "0")]
    time: f64,
}

impl Behavior for Gesturing {
    fn declare(kind: &mut Declaration) {
        for name in GESTURES {
            kind.gesture(Gesture::new(name).at("at").when(&["sign == '", name, "'"].concat()));
        }
        let gesture: Verb = Verb::new("gesture", &[]).parameter(Parameter::required("sign")).unlisted();
        kind.verb(gesture.parameter(Parameter::new("at", "none")).parameter(Parameter::new("time", "2 s")));
    }

    fn step(&mut self, cx: &mut Context) {
        if self.time == 0.0 {
            cx.establish();
        } else if cx.after(self.time) {
            cx.finish();
        }
    }
}

#[derive(Message)]
#[storm(verb = "face")]
struct RequestFace {
    sight: Id,
    #[storm(unit = "s")]
    time: f64,
}

/// Turns to something, and keeps facing it.
#[derive(Node)]
#[storm(sends(RequestFace))]
pub(crate) struct LookAt {
    /// Who looks, if not `self`.
    #[storm(input)]
    actor: Id,
    #[storm(required)]
    sight: Id,
    /// How long. 0 is until it is halted.
    #[storm(input, unit = "s", min = "0")]
    time: f64,
}

impl Tick for LookAt {
    fn declare(kind: &mut Declaration) {
        kind.wording("nothing_there", "there is nothing to look at");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        match cx.cue() {
            Cue::Heard(result) => result,
            _ if self.sight.is_none() => Status::Refused("nothing_there"),
            _ => cx.request(self.actor, RequestFace { sight: self.sight, time: self.time }),
        }
    }
}

#[derive(Message)]
#[storm(verb = "gesture")]
struct RequestGesture {
    sign: String,
    at: Id,
    #[storm(unit = "s")]
    time: f64,
}

/// Makes one of some gestures, chosen at random.
#[derive(Node)]
#[storm(name = "Gesture", sends(RequestGesture))]
pub(crate) struct MakeGesture {
    /// Who makes it, if not `self`.
    #[storm(input)]
    actor: Id,
    #[storm(
        required,
        choices("talk", "point", "wave", "offer", "reach", "inspect", "aim", "crouch", "strike")
    )]
    signs: Vec<String>,
    /// What it is aimed at.
    #[storm(input)]
    at: Id,
    /// How long. 0 is until it is halted.
    #[storm(input, unit = "s", default = "2 s", min = "0")]
    time: f64,
    /// The time varies by up to this share, either way.
    #[storm(input, min = "0", max = "0.9")]
    spread: f64,
}

impl Tick for MakeGesture {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        if let Cue::Heard(result) = cx.cue() {
            return result;
        }
        let Some(sign) = self.signs.get((cx.random() * self.signs.len() as f64) as usize) else {
            return Status::Failure;
        };
        let time: f64 = self.time * (1.0 + self.spread * (2.0 * cx.random() - 1.0));
        cx.request(self.actor, RequestGesture { sign: sign.clone(), at: self.at, time })
    }
}
