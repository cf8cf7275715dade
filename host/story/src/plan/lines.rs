//! Plans with a step on each line, whether alone or in a log.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::chain;
use storm_world::Problem;

use super::{Call, Ordering, Plan, log};

/// A line, without the space around it and the tags that a logger has put before it.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    start: usize,
    /// It ends where the comment starts.
    pub(super) text: &'a str,
    comment_start: usize,
    pub(super) comment: &'a str,
    pub(super) is_tagged: bool,
}

impl<'a> Line<'a> {
    fn new(start: usize, whole: &'a str) -> Self {
        let (start, whole) = without_colours(start, whole);
        // LPG has a semicolon between brackets, where it starts no comment.
        let mut is_bracketed = false;
        let is_comment = |next: char| {
            is_bracketed = next == '[' || (is_bracketed && next != ']');
            next == ';' && !is_bracketed
        };
        let (text, comment) = whole.split_at(whole.find(is_comment).unwrap_or(whole.len()));
        let comment_start = start + text.len();
        let mut line =
            Self { start, text, comment_start, comment: comment.trim_end(), is_tagged: false }.after(0);
        // ROS starts a line with `[node-1] [INFO] [17.5] [planner]: `.
        while let Some((_, rest)) = line.text.strip_prefix('[').and_then(|tagged| tagged.split_once(']'))
            && !rest.is_empty()
        {
            let length = line.text.len() - rest.strip_prefix(':').unwrap_or(rest).len();
            line = Self { is_tagged: true, ..line.after(length) };
        }
        line
    }

    pub(super) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn comment_span(self) -> Range<usize> {
        self.comment_start..self.comment_start + self.comment.len()
    }

    pub(super) fn after(self, count: usize) -> Self {
        let text = self.text[count..].trim_start();
        Self { start: self.start + self.text.len() - text.len(), text: text.trim_end(), ..self }
    }

    pub(super) fn before(self, count: usize) -> Self {
        Self { text: self.text[..count].trim_end(), ..self }
    }

    /// Splits off the line's number, as in `3: …`, `3) …` or `3 (…`.
    pub(super) fn numbered(self) -> Option<(&'a str, Self)> {
        let end = self.text.find([':', ')', '('])?;
        let number = self.text[..end].trim();
        let is_number = number.starts_with(|first: char| first.is_ascii_digit())
            && number.parse().is_ok_and(f64::is_finite);
        is_number.then(|| (number, self.after(end + usize::from(!self.text[end..].starts_with('(')))))
    }

    /// Whether it belongs in a plan, and is neither a step nor an ordering.
    pub(super) fn is_aside(self) -> bool {
        let titles =
            ["PartialOrderPlan:", "SequentialPlan:", "TimeTriggeredPlan:", "actions:", "constraints:"];
        // Sabre gives the reasons for its steps, and ENHSP marks the time between them.
        self.text.is_empty()
            || titles.contains(&self.text)
            || self.text.starts_with('|')
            || self.text.starts_with("goal(")
            || self.text.contains("--waiting--")
    }
}

/// Takes a terminal's colour codes from both ends of a line.
fn without_colours(start: usize, whole: &str) -> (usize, &str) {
    let is_parameter = |next: char| next.is_ascii_digit() || next == ';';
    let mut text = whole.trim_end();
    while let Some(rest) =
        text.strip_suffix('m').and_then(|rest| rest.trim_end_matches(is_parameter).strip_suffix("\x1b["))
    {
        text = rest;
    }
    let end = start + text.len();
    while let Some(rest) =
        text.strip_prefix("\x1b[").and_then(|rest| rest.trim_start_matches(is_parameter).strip_prefix('m'))
    {
        text = rest;
    }
    (end - text.len(), text)
}

/// What follows a step's name and arguments.
#[derive(Default)]
struct Timing {
    start: Option<f64>,
    duration: Option<f64>,
    is_unseparated: bool,
}

impl Timing {
    /// Parses `[2]`, LPG's `[2])` and `[D:2; C:1]`, and PlanSys2's `2` and `[START, 2]`.
    fn read(text: &str) -> Option<Self> {
        let length =
            |text: &str| text.trim().parse().ok().filter(|length: &f64| length.is_finite() && *length >= 0.0);
        if text.is_empty() {
            return Some(Self::default());
        }
        let inside = match text.strip_prefix('[') {
            Some(rest) => rest.strip_suffix(')').unwrap_or(rest).trim_end().strip_suffix(']')?,
            None => text,
        };
        let costed = inside.strip_prefix("D:").and_then(|rest| rest.split_once(';'));
        let (start, duration) = match (costed, inside.split_once(", ")) {
            (Some((duration, _)), _) => (None, duration),
            (None, Some((start, duration))) => (Some(length(start)?), duration),
            (None, None) => (None, inside),
        };
        Some(Self { start, duration: Some(length(duration)?), is_unseparated: costed.is_some() })
    }
}

pub(super) fn read(text: &str) -> Result<Plan, Problem> {
    let line = |start: &mut usize, whole| {
        let line = Line::new(*start, whole);
        *start += str::len(whole);
        Some(line)
    };
    let lines: Vec<Line<'_>> = text.split_inclusive(['\n', '\r']).scan(0, line).collect();
    let is_readable = |line: Line<'_>| line.is_aside() || step(text, line).is_ok();
    let lines = log::find_plan(&lines, is_readable)?.unwrap_or(lines);
    let mut plan = Plan::default();
    let mut numbers: BTreeMap<&str, usize> = BTreeMap::new();
    let mut is_constraint = false;
    for line in lines {
        match line.text {
            "PartialOrderPlan:" => plan.orderings = Some(Vec::new()),
            "constraints:" => is_constraint = true,
            _ if line.is_aside() => {}
            _ if is_constraint => plan.orderings.get_or_insert_default().extend(constraint(line, &numbers)?),
            _ => {
                numbers.extend(line.numbered().map(|(number, _)| (number, plan.steps.len())));
                let (call, timing) = step(text, line)?;
                plan.is_unseparated |= timing.is_unseparated;
                plan.steps.push(call);
            }
        }
    }
    Ok(plan)
}

pub(super) fn unreadable(line: Line<'_>) -> Problem {
    let problem = Problem::new("this is not a step of any form of plan that Storm reads");
    problem.or_help("a step is `(walk ana saloon)`, or `0.5: (walk ana saloon) [2.0]`").at(line.span())
}

fn step(text: &str, line: Line<'_>) -> Result<(Call, Timing), Problem> {
    let (start, rest) = line.numbered().map_or((None, line), |(at, rest)| (at.parse().ok(), rest));
    let closing = rest.text.rfind(')').filter(|_| rest.text.starts_with('(')).map(|at| at + 1);
    let end = rest.text.find('[').or(closing).unwrap_or(rest.text.len());
    let call = Call::read(text, rest.before(end).span())?;
    let is_odd = chain([&call.action], &call.arguments).any(|word| word.text.contains([':', '=']));
    let timing = Timing::read(rest.after(end).text).filter(|_| !is_odd).ok_or_else(|| unreadable(line))?;
    Ok((Call { start: timing.start.or(start), duration: timing.duration, span: line.span(), ..call }, timing))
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
