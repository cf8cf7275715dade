//! Why a story stopped before its end.

use std::ops::Range;

use itertools::Itertools;
use storm_world::{Audience, ImposedEffect, Phrase};

use crate::pddl::{Cause, CheckedPlan, Reading, Reason, format_number};
use crate::plan::{Heading, Plan};

/// The most values that a message gives. A quantifier can mention thousands.
const READINGS_SHOWN: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The step's number, label and span. None if the opening or the goal failed.
    pub step: Option<(usize, String, Range<usize>)>,
    pub message: String,
    pub condition: Option<String>,
    /// The number of the step that made the condition false.
    pub cause: Option<usize>,
    /// The numeric fluents in the condition.
    pub readings: Vec<Reading>,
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
            readings: Vec::new(),
        }
    }

    pub(crate) fn because(self, reason: &str) -> Self {
        Self { message: format!("{}: {reason}", self.message), ..self }
    }

    pub(crate) fn of_condition(self, condition: String, cause: Option<&Heading>) -> Self {
        let reason = format!("`{condition}` is false. {}", blame(cause));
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
        let error = checked.verdict.as_ref().err()?;
        let positions = [error.step, error.cause.and_then(Cause::step)];
        let [step, cause] = positions.map(|position| Some(Heading::of(plan, position?)));
        let (condition, values) = (&error.condition, describe(&error.readings));
        let reason = match (&error.reason, error.cause) {
            (Reason::Other(reason), _) => format!("{reason}{values}"),
            (Reason::False(when), Some(Cause::TimedLiteral(time))) => {
                let time = format_number(time);
                format!("`{condition}` is false{when}{values}. A timed literal made it false at time {time}")
            }
            (Reason::False(when), _) => {
                format!("`{condition}` is false{when}{values}. {}", blame(cause.as_ref()))
            }
        };
        let failure = Self::of_step(step.as_ref()).about(condition.clone(), cause.as_ref()).because(&reason);
        Some(Self { readings: error.readings.clone(), ..failure })
    }

    pub(crate) fn of_opening(effect: &ImposedEffect, reason: &Phrase) -> Self {
        let reason = reason.to_english(Audience::Author);
        let message = format!("`{}` cannot be true at the start: {reason}", effect.text());
        Self { message, ..Self::of_step(None) }
    }
}

fn blame(cause: Option<&Heading>) -> String {
    match cause {
        Some(Heading { number, label, .. }) => format!("Step {number}, {label}, made it false"),
        None => "No step has made it true".to_owned(),
    }
}

/// A clause that gives the values, to follow a condition.
fn describe(readings: &[Reading]) -> String {
    let phrase = |Reading { fluent, value, rate }: &Reading| match value.map(format_number) {
        None => format!("`{fluent}` has no value"),
        Some(value) if *rate > 0.0 => format!("`{fluent}` is {value} and rising"),
        Some(value) if *rate < 0.0 => format!("`{fluent}` is {value} and falling"),
        Some(value) => format!("`{fluent}` is {value}"),
    };
    let mut phrases = readings.iter().take(READINGS_SHOWN).map(phrase).collect_vec();
    phrases.extend((readings.len() > READINGS_SHOWN).then(|| "so on".to_owned()));
    match &phrases[..] {
        [] => String::new(),
        [only] => format!(", where {only}"),
        [earlier @ .., last] => format!(", where {} and {last}", earlier.join(", ")),
    }
}
