//! Plans with a step on each line: Fast Downward, pyperplan, FF, temporal planners, unified-planning and Sabre.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::chain;
use storm_world::Problem;

use super::{Call, Ordering, Plan};

/// A line, without its comment and the space around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn after(self, count: usize) -> Self {
        let text = self.text[count..].trim_start();
        Self { start: self.start + self.text.len() - text.len(), text: text.trim_end() }
    }

    /// Splits off the line's number, as in `3: …` or `3) …`.
    fn numbered(self) -> Option<(&'a str, Self)> {
        let number = self.text.split([':', ')']).next()?;
        let is_number = number.starts_with(|first: char| first.is_ascii_digit())
            && number.trim().parse().is_ok_and(f64::is_finite);
        (is_number && number.len() < self.text.len()).then(|| (number.trim(), self.after(number.len() + 1)))
    }

    /// If this is the first line of a plan from FF, the text after `step`.
    fn ff_opening(self) -> Option<Self> {
        let rest =
            self.text.get(..4).filter(|word| word.eq_ignore_ascii_case("step")).map(|_| self.after(4))?;
        rest.numbered().filter(|(number, _)| *number == "0").map(|_| rest)
    }
}

pub(super) fn read(text: &str) -> Result<Plan, Problem> {
    let line = |start: &mut usize, whole| {
        let whole: &str = whole;
        let trimmed = Line { start: *start, text: whole.split(';').next().unwrap_or_default() }.after(0);
        *start += whole.len();
        Some(trimmed)
    };
    let mut lines: Vec<Line<'_>> =
        text.split_inclusive('\n').scan(0, line).filter(|line| !line.text.is_empty()).collect();
    // A log may hold several plans, each better than the one before.
    if let Some((at, first)) =
        lines.iter().enumerate().rev().find_map(|(at, line)| Some((at, line.ff_opening()?)))
    {
        let later = lines[at + 1..].iter().copied().take_while(|line| line.numbered().is_some());
        lines = [first].into_iter().chain(later).filter(|line| !line.text.ends_with("REACH-GOAL")).collect();
    }
    let mut plan = Plan::default();
    let mut numbers: BTreeMap<&str, usize> = BTreeMap::new();
    let mut is_constraint = false;
    for line in lines {
        match line.text {
            "PartialOrderPlan:" => plan.orderings = Some(Vec::new()),
            "SequentialPlan:" | "TimeTriggeredPlan:" | "actions:" => {}
            "constraints:" => is_constraint = true,
            other if other.starts_with('|') || other.starts_with("goal(") => {}
            _ if is_constraint => plan.orderings.get_or_insert_default().extend(constraint(line, &numbers)?),
            _ => {
                numbers.extend(line.numbered().map(|(number, _)| (number, plan.steps.len())));
                plan.steps.push(step(text, line)?);
            }
        }
    }
    Ok(plan)
}

fn step(text: &str, line: Line<'_>) -> Result<Call, Problem> {
    let (start, rest) = line.numbered().map_or((None, line), |(at, rest)| (Some(at), rest));
    let (call, timing) =
        rest.text.split_once('[').map_or((rest.text, None), |(call, timing)| (call, Some(timing)));
    let duration = |timing: &str| {
        let (inside, beyond) = timing.split_once(']')?;
        // LPG adds a stray `)`.
        let length: f64 = inside.trim().parse().ok()?;
        (matches!(beyond.trim(), "" | ")") && length.is_finite() && length >= 0.0).then_some(length)
    };
    let unreadable = || {
        let problem = Problem::new("this is not a step of any form of plan that Storm reads");
        problem.or_help("a step is `(walk ana saloon)`, or `0.5: (walk ana saloon) [2.0]`").at(line.span())
    };
    let call = Call::read(text, rest.start..rest.start + call.trim_end().len())?;
    if chain([&call.action], &call.arguments).any(|word| word.text.contains([':', '='])) {
        return Err(unreadable());
    }
    Ok(Call {
        start: start.and_then(|start| start.parse().ok()),
        duration: timing.map(|timing| duration(timing).ok_or_else(unreadable)).transpose()?,
        span: line.span(),
        ..call
    })
}

/// Parses an ordering constraint, such as `7 < 8 ,9`.
fn constraint(line: Line<'_>, numbers: &BTreeMap<&str, usize>) -> Result<Vec<Ordering>, Problem> {
    let error = |message: String| Problem::new(message).at(line.span());
    let find = |number: &str| {
        let number = number.trim();
        numbers.get(number).copied().ok_or_else(|| error(format!("there is no step `{number}`")))
    };
    let malformed = || error("expected a constraint, such as `7 < 8`".to_owned());
    let (before, later) = line.text.split_once('<').ok_or_else(malformed)?;
    let ordering =
        |after: &str| Ok(Ordering { before: find(before)?, after: find(after)?, span: line.span() });
    later.split(',').map(ordering).collect()
}
