//! Reads planners' output. The format is recognised from the content.

mod glaive;
mod lines;

use std::ops::Range;

use storm_world::Problem;

use crate::limits::STEPS;
use crate::sexp::Sexp;

/// The steps that are meant to be performed, as the file has them.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<Call>,
    /// None for a plain sequence.
    pub orderings: Option<Vec<Ordering>>,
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
        let plan = if opening.to_lowercase().starts_with("(define(") {
            glaive::read(text)?
        } else {
            lines::read(text)?
        };
        match plan.steps.get(STEPS) {
            Some(step) => {
                Err(Problem::new(format!("a story can have {STEPS} steps at most")).at(step.span.clone()))
            }
            None => Ok(plan),
        }
    }

    /// The steps' positions in the order of performance: by the orderings if there are any, or else by start
    /// time. Ties keep the order of the file.
    pub fn sequence(&self) -> Result<Vec<usize>, Problem> {
        let mut positions: Vec<usize> = (0..self.steps.len()).collect();
        let start = |position: &usize| self.steps[*position].start.unwrap_or(0.0);
        positions.sort_by(|one, other| start(one).total_cmp(&start(other)));
        match &self.orderings {
            Some(orderings) => {
                crate::order::sort(self.steps.len(), orderings, |step| self.steps[step].to_text())
            }
            None => Ok(positions),
        }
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
        match items.split_first() {
            Some((action, arguments)) if action.word().is_some() => Ok(Self {
                action: word(action),
                arguments: arguments.iter().map(word).collect(),
                span,
                start: None,
                duration: None,
            }),
            _ => Err(Problem::new("expected one step, such as `(walk ana saloon)`").at(span)),
        }
    }

    pub fn to_text(&self) -> String {
        let words = [&self.action].into_iter().chain(&self.arguments).map(|word| word.text.as_str());
        format!("({})", words.collect::<Vec<&str>>().join(" "))
    }

    /// Fails unless the call has one argument for each parameter.
    pub fn require_count(&self, parameters: &[&str]) -> Result<(), Problem> {
        if self.arguments.len() == parameters.len() {
            return Ok(());
        }
        let name = &self.action.text;
        let wanted = parameters.len();
        let given = self.arguments.len();
        let plural = if wanted == 1 { "" } else { "s" };
        let problem = Problem::new(format!("`{name}` takes {wanted} argument{plural}, and is given {given}"));
        Err(problem
            .help((wanted > 0).then(|| format!("they are {}", parameters.join(", "))))
            .at(self.span.clone()))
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
        Self {
            number: position + 1,
            label: plan.steps[position].to_text(),
            span: plan.steps[position].span.clone(),
        }
    }
}
