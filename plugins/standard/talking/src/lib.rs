//! Talking and looking. Ears are a resource, so noise can take them away from a conversation.

mod noise;

use storm_sdk::prelude::*;
use storm_sdk::standard::{Ears, Gaze, Humanoid, Voice};

const WORDS_A_SECOND: f64 = 2.5;

/// Talks to someone. With `say` it lasts as long as the words; without, until it is stopped or broken off.
#[derive(Relation)]
#[storm(
    phrase = "{actor} {say == '' ? 'talks' : 'says'} to {listener}{say == '' ? '' : ': “' .. say .. '”'}"
)]
struct Talking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    listener: Role<Humanoid>,
    #[storm(resource_of = "actor", takeover)]
    voice: Role<Voice>,
    #[storm(resource_of = "listener", exclusive)]
    ears: Role<Ears>,
    /// The words.
    pub say: String,
}

impl Behavior for Talking {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("talk").at("listener"));
        kind.gesture(Gesture::new("look").by("listener").at("actor"));
        let talk: Verb =
            Verb::new("talk", &["listener"]).within("listener", "voice.range").changes(&["talking"]);
        kind.verb(talk.parameter(Parameter::new("say", "''"))).occupied(
            "ears",
            "cannot_hear",
            "{listener} cannot listen: {blockers}",
        );
    }

    fn step(&mut self, cx: &mut Context) {
        match self.say.split_whitespace().count() {
            0 => cx.establish(),
            words if cx.after(0.5 + words as f64 / WORDS_A_SECOND) => cx.finish(),
            _ => {}
        }
    }
}

/// Keeps the actor's eyes on something, until it stops or looks elsewhere.
#[derive(Relation)]
#[storm(phrase = "{actor} looks at {sight}")]
struct Looking {
    #[storm(actor)]
    actor: Role<Humanoid>,
    sight: Role,
    #[storm(resource_of = "actor", takeover)]
    gaze: Role<Gaze>,
}

impl Behavior for Looking {
    fn declare(kind: &mut Declaration) {
        kind.gesture(Gesture::new("look").at("sight"));
        let look: Verb = Verb::new("look", &["sight"]).changes(&["looking"]);
        kind.verb(look.when("sight.owner != actor", "own_part", "{sight} is a part of {actor}"));
    }

    fn start(&mut self, cx: &mut Context) {
        cx.establish();
    }
}

storm_sdk::plugin! {
    interfaces: [Voice, Ears, Gaze],
    kinds: [Plain<Voice>, Plain<Ears>, Plain<Gaze>, Talking, Looking, noise::Noise, noise::Deafens],
}
