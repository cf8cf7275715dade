//! Why a story stopped before its end.

use std::ops::Range;

use storm_world::{Audience, ImposedEffect, Phrase};

use crate::pddl::CheckedPlan;
use crate::plan::{Heading, Plan};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The step's number, label and span. None if the opening or the goal failed.
    pub step: Option<(usize, String, Range<usize>)>,
    pub message: String,
    pub condition: Option<String>,
    /// The number of the step that made the condition false.
    pub cause: Option<usize>,
}

impl Failure {
    pub(crate) fn of_step(heading: Option<&Heading>) -> Self {
        Self {
            step: heading.map(|heading| (heading.number, heading.label.clone(), heading.span.clone())),
            message: heading.map_or("the goal is not reached".to_owned(), |heading| {
                format!("step {}, {}, fails", heading.number, heading.label)
            }),
            condition: None,
            cause: None,
        }
    }

    pub(crate) fn because(self, reason: &str) -> Self {
        Self { message: format!("{}: {reason}", self.message), ..self }
    }

    pub(crate) fn of_condition(self, condition: String, cause: Option<&Heading>) -> Self {
        let since = match cause {
            Some(Heading { number, label, .. }) => format!("Step {number}, {label}, made it false"),
            None => "No step has made it true".to_owned(),
        };
        let reason = format!("`{condition}` is false. {since}");
        self.about(condition, cause).because(&reason)
    }

    fn about(self, condition: String, cause: Option<&Heading>) -> Self {
        Self { condition: Some(condition), cause: cause.map(|cause| cause.number), ..self }
    }

    pub(crate) fn of_effect(self, effect: String) -> Self {
        let reason = format!("it was performed, but `{effect}` is false afterwards");
        Self { condition: Some(effect), ..self.because(&reason) }
    }

    /// Why a plan is not valid for its PDDL. None if it is valid.
    pub fn of_check(plan: &Plan, checked: &CheckedPlan) -> Option<Self> {
        let error = checked.error.as_ref()?;
        let [step, cause] = [error.step, error.cause].map(|position| Some(Heading::of(plan, position?)));
        let failure = Self::of_step(step.as_ref());
        let condition = error.condition.clone();
        Some(match &error.reason {
            Some(reason) => failure.about(condition, cause.as_ref()).because(reason),
            None => failure.of_condition(condition, cause.as_ref()),
        })
    }

    pub(crate) fn of_opening(effect: &ImposedEffect, reason: &Phrase) -> Self {
        let reason = reason.to_english(Audience::Author);
        let message = format!("`{}` cannot be true at the start: {reason}", effect.text());
        Self { message, ..Self::of_step(None) }
    }
}
