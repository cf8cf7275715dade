//! Hints, in three levels of detail: the step, then the object, then the exact action.

use storm_language::Localizer;
use storm_procedure::Progress;
use storm_sim::SimState;
use storm_training::{Action, Advice, Impasse, Next};
use storm_world::{Datum, ObjectId, Phrase, TICKS_PER_SECOND, World};

use super::{ActionDescription, StepDescription};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time, and it is boxed in reports")]
pub enum Hint {
    Finished,
    Busy,
    Next {
        /// From 1 to [`Hint::EXACT`].
        level: usize,
        step: StepDescription,
        is_undone: bool,
        /// The hint that the author wrote for the step.
        clue: Option<Phrase>,
        object: Option<Datum>,
        action: Option<ActionDescription>,
        /// The other actor who has to act first, if there is any.
        other: Option<Datum>,
    },
    Blocked(Blockage),
}

/// Why no plan was found for a step, in a form that can be localized.
#[derive(Clone, Debug)]
pub struct Blockage {
    pub step: StepDescription,
    /// False if the planner's budget ran out.
    pub is_certain: bool,
    pub obstacles: Vec<(Option<ActionDescription>, Phrase)>,
    pub damaged: Vec<Datum>,
}

impl Blockage {
    pub fn of(impasse: &Impasse, is_certain: bool, progress: &Progress, world: &World) -> Self {
        let obstacles = impasse.obstacles.iter().map(|obstacle| {
            (
                obstacle.action.as_ref().map(|action| ActionDescription::of(action, world)),
                obstacle.reason.clone(),
            )
        });
        Self {
            step: StepDescription::of(impasse.step, progress, world),
            is_certain,
            obstacles: obstacles.collect(),
            damaged: impasse.damaged.iter().map(|object| world.mention(*object)).collect(),
        }
    }

    pub fn localize(&self, localizer: &Localizer) -> String {
        let lead = localizer.text(
            if self.is_certain { "stuck" } else { "undecided" },
            &[("step", &self.step.localize(localizer))],
        );
        let damaged = (!self.damaged.is_empty()).then(|| {
            localizer.text("damaged", &[("objects", &localizer.datum(&Datum::List(self.damaged.clone())))])
        });
        let reason = self
            .obstacles
            .first()
            .map(|(_, reason)| localizer.text("obstacle", &[("reason", &localizer.localize(reason))]));
        [lead].into_iter().chain(damaged).chain(reason).collect::<Vec<String>>().join(" ")
    }
}

impl Hint {
    pub const EXACT: usize = 3;

    /// `teammates` are the actors that no person plays.
    pub(crate) fn of(
        advice: &Advice,
        level: usize,
        actor: ObjectId,
        teammates: &[ObjectId],
        state: &SimState,
    ) -> Self {
        let (world, Some(progress)) = (&state.world, &state.progress) else {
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
        let other = action.actor().filter(|performer| *performer != actor);
        let pause = Action::Wait(TICKS_PER_SECOND.into());
        let action = if other.is_some_and(|other| teammates.contains(&other)) { &pause } else { action };
        Self::Next {
            level,
            step: StepDescription::of(*step, progress, world),
            is_undone: progress.step_progress(*step).is_undone,
            clue: progress.procedure().steps[*step].hint.as_ref().map(|words| progress.fill(words, world)),
            object: next
                .object()
                .filter(|_| level > 1 && other.is_none())
                .map(|object| world.mention(object)),
            action: (level >= Self::EXACT).then(|| ActionDescription::of(action, world)),
            other: other.map(|other| world.mention(other)),
        }
    }

    /// The name of the object that the hint points to, or of a damaged object.
    pub(crate) fn object(&self) -> Option<&str> {
        let object = match self {
            Self::Next { object, .. } => object.as_ref(),
            Self::Blocked(blockage) => blockage.damaged.first(),
            Self::Finished | Self::Busy => None,
        };
        if let Some(Datum::Object { name, .. }) = object { Some(name) } else { None }
    }

    pub(crate) fn line(&self) -> Option<String> {
        match self {
            Self::Next { action, .. } => action.as_ref().map(|exact| exact.line.clone()),
            _ => None,
        }
    }

    pub fn localize(&self, localizer: &Localizer) -> String {
        let (step, is_undone, clue, object, action, other) = match self {
            Self::Finished => return localizer.text("hint-finished", &[]),
            Self::Busy => return localizer.text("hint-busy", &[]),
            Self::Blocked(blockage) => return blockage.localize(localizer),
            Self::Next { step, is_undone, clue, object, action, other, .. } => {
                (step, is_undone, clue, object, action, other)
            }
        };
        match (other, action, object) {
            (Some(other), ..) => localizer.text(
                "hint-other",
                &[("actor", &localizer.datum(other)), ("step", &step.localize(localizer))],
            ),
            (None, Some(action), _) => action.localize(localizer),
            (None, None, Some(object)) => {
                localizer.text("hint-object", &[("object", &localizer.datum(object))])
            }
            (None, None, None) if *is_undone => {
                localizer.text("hint-again", &[("step", &step.localize(localizer))])
            }
            (None, None, None) => {
                clue.as_ref().map_or_else(|| step.localize(localizer), |clue| localizer.localize(clue))
            }
        }
    }
}
