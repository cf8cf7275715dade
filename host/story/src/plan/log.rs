//! Finds the plan in a planner's log. It goes by the forms of lines, and by the phrases that planners share.

use itertools::Itertools;
use storm_world::Problem;

use super::lines::{Line, unreadable};

/// What planners print before a plan.
const HEADINGS: [&str; 8] = [
    "solution found",
    "plan found",
    "found plan",
    "found new plan",
    "plan computed",
    "rescheduled plan",
    "problem solved",
    "executing plan",
];
const FAILURES: [&str; 9] = [
    "unsolvable",
    "no solution",
    "no plan",
    "plan not found",
    "without finding a solution",
    "limit has been reached",
    "can not be reached",
    "cannot be reached",
    "simplified to false",
];
/// What planners print when the goal holds from the start.
const EMPTY_PLANS: [&str; 4] = ["plan length: 0 ", "plan-length:0", "no action in solution", "empty plan"];

/// The forms of step that stand out from a log's other lines, the most distinctive first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `0.5: (walk ana saloon) [2]`
    Timed,
    /// `walk ana saloon (1)`, from Fast Downward.
    Costed,
    /// `(walk ana saloon)`
    Bare,
}

/// Steps that follow each other with nothing between them but comments and blank lines.
struct Block<'a> {
    steps: Vec<Line<'a>>,
    has_heading: bool,
    /// The first line since the block before that is no step.
    interruption: Option<Line<'a>>,
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

fn is_heading(text: &str) -> bool {
    text.eq_ignore_ascii_case("plan:") || (says(text, &HEADINGS) && !says(text, &FAILURES))
}

fn opens_call(text: &str) -> bool {
    let inside = text.strip_prefix('(').unwrap_or_default().trim_start();
    // OPTIC prints `(G)` whenever its search reaches the goal.
    inside.starts_with(|first: char| first.is_alphabetic() || first == '_') && !text.starts_with("(G)")
}

fn time(line: &Line<'_>) -> Option<f64> {
    line.numbered()?.0.parse().ok()
}

impl Form {
    /// The step on a line, if it has this form. It may still be malformed, which reading it will report.
    fn step(self, line: Line<'_>) -> Option<Line<'_>> {
        match self {
            Self::Timed => {
                let rest = line
                    .text
                    .trim_start_matches(|next: char| next.is_ascii_digit() || ".,:e+- \t".contains(next));
                (line.text.starts_with(|first: char| first.is_ascii_digit()) && opens_call(rest))
                    .then_some(line)
            }
            Self::Costed => {
                let (call, cost) = line.text.strip_suffix(')')?.rsplit_once('(')?;
                let is_plain = call.ends_with(char::is_whitespace)
                    && call
                        .chars()
                        .all(|next| next.is_alphanumeric() || next.is_whitespace() || "-_".contains(next));
                (is_plain && !line.is_tagged && cost.parse::<u64>().is_ok()).then(|| line.before(call.len()))
            }
            Self::Bare => opens_call(line.text).then_some(line),
        }
    }

    fn blocks<'a>(self, lines: &[Line<'a>]) -> Vec<Block<'a>> {
        let mut blocks: Vec<Block<'a>> = Vec::new();
        let (mut has_heading, mut interruption) = (false, None);
        for &line in lines {
            let open = blocks.last_mut().filter(|_| interruption.is_none());
            // A line that looks like a step is never dropped from a plan for having another form.
            let is_akin = open.is_some() && (line.numbered().is_some() || opens_call(line.text));
            let Some(step) = self.step(line).or(is_akin.then_some(line)) else {
                has_heading |= is_heading(line.text) || is_heading(line.comment);
                interruption = interruption.or((!line.text.is_empty()).then_some(line));
                continue;
            };
            match open {
                // OPTIC's headings are comments, but a comment in the middle of a plan starts no other.
                Some(block) if !(has_heading && block.is_restarted_by(&step)) => block.steps.push(step),
                _ => blocks.push(Block { steps: vec![step], has_heading, interruption }),
            }
            (has_heading, interruption) = (false, None);
        }
        blocks
    }
}

impl Block<'_> {
    /// Fast Downward's steps look much like its other lines, so a damaged one is noticed by the count after
    /// them.
    fn require_stated_length(&self, lines: &[Line<'_>]) -> Result<(), Problem> {
        let stated = lines.iter().rev().find_map(|line| {
            let (count, _) = line.text.strip_prefix("Plan length: ")?.split_once(" step")?;
            Some((line.span(), count.parse::<usize>().ok()?))
        });
        let found = self.steps.len();
        match stated {
            Some((span, count)) if span.start > self.steps[0].span().start && count != found => Err(
                Problem::new(format!("the plan has {count} steps by this line, and Storm can read {found}"))
                    .at(span),
            ),
            _ => Ok(()),
        }
    }

    fn is_restarted_by(&self, step: &Line<'_>) -> bool {
        let [first, last] = [self.steps.first(), self.steps.last()].map(|line| time(line?));
        time(step).is_some_and(|time| Some(time) <= first || Some(time) < last)
    }
}

/// If the lines are a log, returns the steps of its last plan, since each is better than the one before.
/// `is_readable` tells whether a plan with no log around it could have a line.
pub(super) fn find_plan<'a>(
    lines: &[Line<'a>],
    is_readable: impl Fn(Line<'a>) -> bool,
) -> Result<Option<Vec<Line<'a>>>, Problem> {
    if let Some(steps) = ff_plan(lines) {
        return Ok(Some(steps));
    }
    // One odd line is a mistake in a plan, and several are a log.
    let is_noise = |line: &&Line<'a>| {
        !line.text.is_empty() && Form::Timed.step(**line).is_none() && !is_readable(**line)
    };
    let noise = lines.iter().filter(is_noise).take(2).count();
    let may_be_log = noise > 0 || lines.iter().any(|line| is_heading(line.text));
    for form in [Form::Timed, Form::Costed, Form::Bare] {
        let mut blocks = form.blocks(lines);
        let is_announced =
            may_be_log && blocks.iter().any(|block| block.has_heading && block.interruption.is_some());
        let is_log = match form {
            Form::Timed => is_announced || noise > 1 || blocks.iter().skip(1).any(|block| block.has_heading),
            Form::Costed => {
                is_announced
                    || lines
                        .iter()
                        .all(|line| line.text.is_empty() || line.is_tagged || form.step(*line).is_some())
            }
            Form::Bare => is_announced,
        };
        match blocks.pop() {
            Some(_) if !is_log && form == Form::Costed => {}
            Some(_) if !is_log => return Ok(None),
            Some(Block { steps, has_heading: false, interruption: Some(line) })
                if blocks.last().is_some_and(|earlier| !earlier.is_restarted_by(&steps[0])) =>
            {
                return Err(unreadable(line));
            }
            Some(block) => return block.require_stated_length(lines).map(|()| Some(block.steps)),
            None => {}
        }
    }
    without_steps(lines, noise)
}

/// FF numbers its steps, and puts `step` before the first.
fn ff_plan<'a>(lines: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    let opening = |line: &Line<'a>| {
        let rest =
            line.text.get(..4).filter(|word| word.eq_ignore_ascii_case("step")).map(|_| line.after(4))?;
        rest.numbered().filter(|(number, _)| *number == "0").map(|_| rest)
    };
    let (at, first) = lines.iter().enumerate().rev().find_map(|(at, line)| Some((at, opening(line)?)))?;
    let later = lines[at + 1..].iter().copied().filter(|line| !line.text.is_empty());
    let steps = [first].into_iter().chain(later.take_while(|line| line.numbered().is_some()));
    Some(steps.filter(|line| !line.text.ends_with("REACH-GOAL")).collect())
}

/// Tells apart a log whose plan is empty, a log that has none, and a plan whose steps have no distinctive
/// form.
fn without_steps<'a>(lines: &[Line<'a>], noise: usize) -> Result<Option<Vec<Line<'a>>>, Problem> {
    let last_text = lines.iter().rposition(|line| !line.text.is_empty());
    let ends_with_heading = lines[last_text.unwrap_or(0)..].iter().any(|line| is_heading(line.comment));
    if lines.iter().any(|line| says(line.text, &EMPTY_PLANS)) || (noise > 0 && ends_with_heading) {
        return Ok(Some(Vec::new()));
    }
    let trusts_comments = noise > 0 || last_text.is_none();
    let failure = |line: &Line<'a>| match line {
        _ if says(line.text, &FAILURES) => Some(line.span()),
        _ => (trusts_comments && says(line.comment, &FAILURES)).then(|| line.comment_span()),
    };
    if let Some(span) = lines.iter().rev().find_map(failure) {
        return Err(Problem::new("this log holds no plan: the planner says that it found none").at(span));
    }
    let written = lines.iter().filter(|line| !line.text.is_empty()).collect_vec();
    // A list of steps starts with one, whatever is wrong further on.
    let is_list = written
        .first()
        .is_some_and(|line| line.numbered().is_some() || line.is_aside() || line.text.ends_with(')'));
    let Some(last) = written.last().filter(|_| noise > 1 && !is_list) else { return Ok(None) };
    let help = "the planner may have stopped early, or have written its plan to a file of its own";
    Err(Problem::new("this log holds no plan in any form that Storm reads").or_help(help).at(last.span()))
}
