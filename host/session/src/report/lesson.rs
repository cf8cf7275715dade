//! The events of a procedure that are reported as it runs.

use storm_protocol::event::StepChange;

use storm_language::Localizer;
use storm_procedure::{Charge, Progress, Task};
use storm_protocol::Tone;
use storm_world::{Datum, Phrase, World};

use super::checklist::charge_name;
use super::{Blockage, Standing};

#[derive(Clone, Debug)]
pub enum LessonEvent {
    Step {
        state: StepChange,
        step: StepDescription,
        is_announced: bool,
    },
    /// `doing` describes the action that is to blame, if there is any.
    Mistake {
        charge: Charge,
        reason: Phrase,
        step: Option<String>,
        actor: Option<Datum>,
        doing: Option<Box<super::ActionDescription>>,
        is_blocked: bool,
    },
    /// A rule is broken by an action that has been charged already.
    Breach(Phrase),
    /// The procedure is complete, or has failed.
    Outcome(Standing),
    /// The teammates have found no plan.
    Stuck(Blockage),
}

#[derive(Clone, Debug)]
pub struct StepDescription {
    pub id: String,
    pub say: Option<Phrase>,
    pub is_group: bool,
    pub role: Option<String>,
    /// For a step that takes several strokes: the number done, and the number needed.
    pub strokes: Option<(u32, u32)>,
    pub file: String,
    pub line: usize,
}

impl StepDescription {
    pub fn of(position: usize, progress: &Progress, world: &World) -> Self {
        let step = &progress.procedure().steps[position];
        Self {
            id: step.id.clone(),
            say: progress.say(position, world),
            is_group: !step.is_leaf(),
            role: step.role.map(|role| progress.procedure().roles[role].name.clone()),
            strokes: match step.task {
                Task::Do { times: times @ 2.., .. } => Some((progress.step_progress(position).count, times)),
                _ => None,
            },
            file: step.file.clone(),
            line: step.line,
        }
    }

    pub fn localize(&self, localizer: &Localizer) -> String {
        let text = self.say.as_ref().map_or_else(|| self.id.clone(), |say| localizer.localize(say));
        self.strokes.iter().fold(text, |text, (count, times)| format!("{text} ({count}/{times})"))
    }
}

impl LessonEvent {
    /// Whether the event would show a trainee who is being assessed how they are doing.
    pub fn is_help(&self) -> bool {
        !matches!(self, Self::Outcome(_))
    }

    pub(crate) fn line(&self, localizer: &Localizer) -> Option<(Tone, String)> {
        let with_reason = |id: &str, kind: &str, reason: &Phrase| {
            localizer.text(id, &[("kind", kind), ("reason", &localizer.localize(reason))])
        };
        Some(match self {
            Self::Step { step: StepDescription { say: None, .. }, .. } => return None,
            Self::Step { state, step, is_announced } => {
                let words = step.localize(localizer);
                match (*state, step.is_group) {
                    (StepChange::Open, true) if *is_announced => (Tone::Heading, words),
                    (StepChange::Open, false) if *is_announced => (Tone::Answer, format!("→ {words}")),
                    (StepChange::Done | StepChange::Restored, false) => {
                        (Tone::Success, format!("  ✓ {words}"))
                    }
                    (StepChange::Undone, _) => {
                        (Tone::Trouble, format!("  {}", localizer.text("undone", &[("step", &words)])))
                    }
                    _ => return None,
                }
            }
            // The request's refusal already gives the reason.
            Self::Mistake { is_blocked: true, .. } => return None,
            Self::Mistake { charge, reason, .. } => {
                (Tone::Trouble, with_reason("mistake", &charge_name(*charge, localizer), reason))
            }
            Self::Breach(reason) => (Tone::Trouble, format!("  {}", with_reason("breach", "", reason))),
            Self::Outcome(standing) if standing.score.has_passed => {
                (Tone::Success, standing.localize(localizer))
            }
            Self::Outcome(standing) => (Tone::Trouble, standing.localize(localizer)),
            Self::Stuck(blockage) => (Tone::Trouble, blockage.localize(localizer)),
        })
    }
}
