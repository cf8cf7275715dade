//! Reads planners' output. The format is recognised from the content.

mod glaive;
mod lines;
mod log;

use std::fmt::Display;
use std::ops::Range;

use itertools::{Itertools, chain};
use storm_world::Problem;

use crate::limits::STEPS;
use crate::sexp::Sexp;

/// The steps that are meant to be performed, as the file has them.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<Call>,
    /// None for a plain sequence.
    pub orderings: Option<Vec<Ordering>>,
    /// The plan leaves no gap between a step and those that need it, and rounds its durations, as LPG's log
    /// does.
    pub is_unseparated: bool,
}

/// Says that one step comes before another, by their positions in the plan.
#[derive(Clone, Debug)]
pub struct Ordering {
    pub before: usize,
    pub after: usize,
    pub span: Range<usize>,
}

/// A name as it was typed, with its span.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

/// An action's name with its arguments.
#[derive(Clone, Debug)]
pub struct Call {
    pub action: Word,
    pub arguments: Vec<Word>,
    pub span: Range<usize>,
    /// The start time, in a temporal plan.
    pub start: Option<f64>,
    pub duration: Option<f64>,
}

impl Plan {
    pub fn read(text: &str) -> Result<Self, Problem> {
        let mut written =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
        let opening = written.by_ref().take(2).collect::<String>().replace(char::is_whitespace, "");
        let is_glaive = opening.to_lowercase().starts_with("(define(");
        let plan = if is_glaive { glaive::read(text)? } else { lines::read(text)? };
        let Some(step) = plan.steps.get(STEPS) else { return Ok(plan) };
        Err(Problem::new(format!("a story can have {STEPS} steps at most")).at(step.span.clone()))
    }

    /// The steps' positions in the order of performance: by the orderings if there are any, or else by start
    /// time. Ties keep the order of the file.
    pub fn sequence(&self) -> Result<Vec<usize>, Problem> {
        if let Some(orderings) = &self.orderings {
            return crate::order::sort(self.steps.len(), orderings, |step| self.steps[step].to_text());
        }
        let start = |position: &usize| self.steps[*position].start.unwrap_or(0.0);
        Ok((0..self.steps.len()).sorted_by(|one, other| start(one).total_cmp(&start(other))).collect())
    }
}

impl Call {
    /// Parses `act a b`, `(act a b)` or `act(a, b)` from a span of a longer text.
    pub fn read(text: &str, span: Range<usize>) -> Result<Self, Problem> {
        // Each comma becomes one space, so that spans stay correct.
        let spaced = text[span.clone()].replace(',', " ");
        let shift = |problem: Problem| problem.shifted(span.start);
        let items = Sexp::parse(&spaced, 0..spaced.len()).map_err(shift)?;
        let words = match items.as_slice() {
            [only] if only.word().is_none() => only.list().map_err(shift)?.to_vec(),
            [name, list] if name.word().is_some() && list.word().is_none() => {
                [std::slice::from_ref(name), list.list().map_err(shift)?].concat()
            }
            _ => items,
        };
        let mut call = Self::of(&words, 0..spaced.len()).map_err(shift)?;
        for word in call.arguments.iter_mut().chain([&mut call.action]) {
            word.span = word.span.start + span.start..word.span.end + span.start;
        }
        Ok(Self { span, ..call })
    }

    fn of(items: &[Sexp], span: Range<usize>) -> Result<Self, Problem> {
        let word = |item: &Sexp| Word { text: item.to_text(), span: item.span.clone() };
        let Some((action, arguments)) = items.split_first().filter(|(action, _)| action.word().is_some())
        else {
            return Err(Problem::new("expected one step, such as `(walk ana saloon)`").at(span));
        };
        let arguments = arguments.iter().map(word).collect();
        Ok(Self { action: word(action), arguments, span, start: None, duration: None })
    }

    pub fn to_text(&self) -> String {
        format!("({})", chain([&self.action], &self.arguments).map(|word| &word.text).join(" "))
    }

    /// Fails unless the call has one argument for each parameter.
    pub fn require_count(
        &self,
        mut parameters: impl ExactSizeIterator<Item: Display>,
    ) -> Result<(), Problem> {
        let wanted = parameters.len();
        let given = self.arguments.len();
        if given == wanted {
            return Ok(());
        }
        let name = &self.action.text;
        let plural = if wanted == 1 { "" } else { "s" };
        let problem = Problem::new(format!("`{name}` takes {wanted} argument{plural}, and is given {given}"));
        let help = (wanted > 0).then(|| format!("they are {}", parameters.join(", ")));
        Err(problem.help(help).at(self.span.clone()))
    }
}

impl Word {
    /// The form in which names are compared.
    pub fn key(&self) -> String {
        self.text.to_lowercase()
    }
}

/// Identifies a step in messages.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// Counted from 1, in the order of the file.
    pub number: usize,
    pub label: String,
    pub span: Range<usize>,
}

impl Heading {
    pub fn of(plan: &Plan, position: usize) -> Self {
        let call = &plan.steps[position];
        Self { number: position + 1, label: call.to_text(), span: call.span.clone() }
    }
}
