//! Advice, told as far as has been asked for: the step, then the thing, then the very action.

use serde_json::{Value, json};
use storm_language::Voice;
use storm_procedure::Progress;
use storm_sim::Moment;
use storm_training::{Action, Advice, Impasse, Next};
use storm_world::{Datum, ObjectId, Phrase, TICKS_PER_SECOND, World};

use super::{Move, StepName};
use crate::json::{datum, merged};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time, and it is boxed in reports")]
pub enum Hint {
    Finished,
    Busy,
    Next {
        /// From 1 to [`Hint::EXACT`].
        level: usize,
        step: StepName,
        is_undone: bool,
        /// The author's own.
        clue: Option<Phrase>,
        object: Option<Datum>,
        action: Option<Move>,
        /// Somebody else has to act first.
        other: Option<Datum>,
    },
    Blocked(Blockage),
}

/// Why there is no way on.
#[derive(Clone, Debug)]
pub struct Blockage {
    pub step: StepName,
    /// Otherwise the planner's budget ran out.
    pub is_certain: bool,
    pub obstacles: Vec<(Option<Move>, Phrase)>,
    pub damaged: Vec<Datum>,
}

impl Blockage {
    pub fn of(impasse: &Impasse, is_certain: bool, progress: &Progress, world: &World) -> Self {
        let obstacles = impasse
            .obstacles
            .iter()
            .map(|own| (own.action.as_ref().map(|action| Move::of(action, world)), own.reason.clone()));
        Self {
            step: StepName::of(impasse.step, progress, world),
            is_certain,
            obstacles: obstacles.collect(),
            damaged: impasse.damaged.iter().map(|object| world.mention(*object)).collect(),
        }
    }

    pub fn words(&self, voice: &Voice) -> String {
        let lead: String = voice
            .text(if self.is_certain { "stuck" } else { "undecided" }, &[("step", &self.step.words(voice))]);
        let damaged = (!self.damaged.is_empty())
            .then(|| voice.text("damaged", &[("objects", &voice.datum(&Datum::List(self.damaged.clone())))]));
        let reason = self
            .obstacles
            .first()
            .map(|(_, reason)| voice.text("obstacle", &[("reason", &voice.say(reason))]));
        [lead].into_iter().chain(damaged).chain(reason).collect::<Vec<String>>().join(" ")
    }

    pub fn json(&self, voice: &Voice) -> Value {
        let obstacle = |(action, reason): &(Option<Move>, Phrase)| json!({ "request": action.as_ref().map(|own| &own.line), "code": *reason.code, "reason": voice.say(reason) });
        json!({
            "verdict": if self.is_certain { "stuck" } else { "undecided" },
            "step": self.step.id,
            "text": self.words(voice),
            "file": self.step.file,
            "line": self.step.line,
            "refusals": self.obstacles.iter().map(obstacle).collect::<Value>(),
            "damaged": self.damaged.iter().map(|own| datum(own, voice)).collect::<Value>(),
        })
    }
}

impl Hint {
    pub const EXACT: usize = 3;

    /// `crew` are those who act by themselves.
    pub(crate) fn of(
        advice: &Advice,
        level: usize,
        actor: ObjectId,
        crew: &[ObjectId],
        moment: &Moment,
    ) -> Self {
        let (world, Some(progress)): (&World, _) = (&moment.world, &moment.progress) else {
            return Self::Finished;
        };
        let next @ Next { step, action, .. } = match advice {
            Advice::Finished => return Self::Finished,
            Advice::Busy => return Self::Busy,
            Advice::Stuck(impasse) => return Self::Blocked(Blockage::of(impasse, true, progress, world)),
            Advice::Undecided(impasse) => {
                return Self::Blocked(Blockage::of(impasse, false, progress, world));
            }
            Advice::Next(next) => next,
        };
        let other: Option<ObjectId> = action.actor().filter(|own| *own != actor);
        let pause: Action = Action::Wait(TICKS_PER_SECOND.into());
        let action: &Action = if other.is_some_and(|other| crew.contains(&other)) { &pause } else { action };
        Self::Next {
            level,
            step: StepName::of(*step, progress, world),
            is_undone: progress.standing(*step).is_undone,
            clue: progress.procedure().steps[*step].hint.as_ref().map(|words| progress.fill(words, world)),
            object: next
                .object()
                .filter(|_| level > 1 && other.is_none())
                .map(|object| world.mention(object)),
            action: (level >= Self::EXACT).then(|| Move::of(action, world)),
            other: other.map(|other| world.mention(other)),
        }
    }

    /// The name of the thing to turn to, or of one that is damaged.
    pub(crate) fn object(&self) -> Option<&str> {
        let object: Option<&Datum> = match self {
            Self::Next { object, .. } => object.as_ref(),
            Self::Blocked(blockage) => blockage.damaged.first(),
            Self::Finished | Self::Busy => None,
        };
        if let Some(Datum::Object { name, .. }) = object { Some(name) } else { None }
    }

    pub(crate) fn line(&self) -> Option<String> {
        match self {
            Self::Next { action, .. } => action.as_ref().map(|own| own.line.clone()),
            _ => None,
        }
    }

    pub fn words(&self, voice: &Voice) -> String {
        let (step, is_undone, clue, object, action, other) = match self {
            Self::Finished => return voice.text("hint-finished", &[]),
            Self::Busy => return voice.text("hint-busy", &[]),
            Self::Blocked(blockage) => return blockage.words(voice),
            Self::Next { step, is_undone, clue, object, action, other, .. } => {
                (step, is_undone, clue, object, action, other)
            }
        };
        match (other, action, object) {
            (Some(other), ..) => {
                voice.text("hint-other", &[("actor", &voice.datum(other)), ("step", &step.words(voice))])
            }
            (None, Some(action), _) => action.words(voice),
            (None, None, Some(object)) => voice.text("hint-object", &[("object", &voice.datum(object))]),
            (None, None, None) if *is_undone => voice.text("hint-again", &[("step", &step.words(voice))]),
            (None, None, None) => clue.as_ref().map_or_else(|| step.words(voice), |clue| voice.say(clue)),
        }
    }

    pub(crate) fn json(&self, voice: &Voice) -> Value {
        let details: Value = match self {
            Self::Finished => json!({ "verdict": "finished" }),
            Self::Busy => json!({ "verdict": "busy" }),
            Self::Blocked(blockage) => blockage.json(voice),
            Self::Next { level, step, object, .. } => {
                let object: Option<Value> = object.as_ref().map(|own| datum(own, voice));
                json!({ "verdict": "next", "level": level, "step": step.id, "object": object, "do": self.line() })
            }
        };
        merged(json!({ "text": self.words(voice) }), details)
    }
}
