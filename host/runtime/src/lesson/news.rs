//! What there is to tell of a procedure as it goes.

use serde_json::{Value, json};
use storm_language::Voice;
use storm_procedure::{Charge, Progress, Step, Task};
use storm_protocol::Tone;
use storm_world::{Datum, Phrase, World};

use super::{Blockage, Standing};
use crate::json::{datum, merged, values};

#[derive(Clone, Debug)]
pub enum News {
    /// `state` is `open`, `counted`, `done`, `skipped`, `undone` or `restored`.
    Step { state: &'static str, step: StepName, is_announced: bool },
    /// `doing` describes the action, where one is to blame.
    Mistake {
        charge: Charge,
        reason: Phrase,
        step: Option<String>,
        actor: Option<Datum>,
        doing: Option<Box<super::Move>>,
        is_blocked: bool,
    },
    /// A rule that is broken by an action that has been charged already.
    Breach(Phrase),
    /// All its steps are done, or it has failed.
    Outcome(Standing),
    /// The teammates have found no way on.
    Stuck(Blockage),
}

#[derive(Clone, Debug)]
pub struct StepName {
    pub id: String,
    pub say: Option<Phrase>,
    pub is_group: bool,
    pub role: Option<String>,
    /// So many strokes of so many.
    pub strokes: Option<(u32, u32)>,
    pub file: String,
    pub line: usize,
}

impl StepName {
    pub fn of(position: usize, progress: &Progress, world: &World) -> Self {
        let step: &Step = &progress.procedure().steps[position];
        Self {
            id: step.id.clone(),
            say: progress.say(position, world),
            is_group: !step.is_leaf(),
            role: step.role.map(|role| progress.procedure().roles[role].name.clone()),
            strokes: match step.task {
                Task::Do { times: times @ 2.., .. } => Some((progress.standing(position).count, times)),
                _ => None,
            },
            file: step.file.clone(),
            line: step.line,
        }
    }

    pub fn words(&self, voice: &Voice) -> String {
        let text: String = self.say.as_ref().map_or_else(|| self.id.clone(), |say| voice.say(say));
        self.strokes.iter().fold(text, |text, (count, times)| format!("{text} ({count}/{times})"))
    }
}

impl News {
    /// Whether it would tell somebody who is being assessed how they are doing.
    pub fn is_help(&self) -> bool {
        !matches!(self, Self::Outcome(_))
    }

    pub(crate) fn line(&self, voice: &Voice) -> Option<(Tone, String)> {
        Some(match self {
            Self::Step { step: StepName { say: None, .. }, .. } => return None,
            Self::Step { state, step, is_announced } => match (*state, step.is_group) {
                ("open", true) if *is_announced => (Tone::Heading, step.words(voice)),
                ("open", false) if *is_announced => (Tone::Answer, format!("→ {}", step.words(voice))),
                ("done" | "restored", false) => (Tone::Success, format!("  ✓ {}", step.words(voice))),
                ("undone", _) => {
                    (Tone::Trouble, format!("  {}", voice.text("undone", &[("step", &step.words(voice))])))
                }
                _ => return None,
            },
            // Its refusal says the same.
            Self::Mistake { is_blocked: true, .. } => return None,
            Self::Mistake { charge, reason, .. } => {
                let kind: String = voice.text(&format!("charge-{}", charge.name()), &[]);
                (Tone::Trouble, voice.text("mistake", &[("kind", &kind), ("reason", &voice.say(reason))]))
            }
            Self::Breach(reason) => {
                (Tone::Trouble, format!("  {}", voice.text("breach", &[("reason", &voice.say(reason))])))
            }
            Self::Outcome(standing) => {
                (if standing.score.has_passed { Tone::Success } else { Tone::Trouble }, standing.words(voice))
            }
            Self::Stuck(blockage) => (Tone::Trouble, blockage.words(voice)),
        })
    }

    /// The name of its event, and its keys.
    pub(crate) fn json(&self, voice: &Voice) -> (&'static str, Value) {
        let why = |reason: &Phrase| json!({ "code": *reason.code, "reason": voice.say(reason), "values": values(reason, voice) });
        match self {
            Self::Step { state, step, .. } => {
                let text: Option<String> = step.say.as_ref().map(|say| voice.say(say));
                let count: Option<u32> = step.strokes.map(|(count, _)| count);
                (
                    "step",
                    json!({ "state": state, "step": step.id, "text": text, "group": step.is_group, "role": step.role, "count": count }),
                )
            }
            Self::Mistake { charge, reason, step, actor, doing, is_blocked } => {
                let details: Value = json!({
                    "kind": charge.kind(),
                    "charge": charge.name(),
                    "step": step,
                    "actor": actor.as_ref().map(|own| datum(own, voice)),
                    "request": doing.as_ref().map(|own| &own.line),
                    "doing": doing.as_ref().map(|own| own.words(voice)),
                    "blocked": is_blocked,
                });
                ("mistake", merged(details, why(reason)))
            }
            Self::Breach(reason) => ("breach", why(reason)),
            Self::Outcome(standing) => ("outcome", standing.json(voice)),
            Self::Stuck(blockage) => ("stuck", blockage.json(voice)),
        }
    }
}
