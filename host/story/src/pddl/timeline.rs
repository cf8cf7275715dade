//! Validates a plan whose steps overlap, by the rules of PDDL 2.1. Starts and ends at the same instant form a
//! "happening", within which they all see the same state and must not interfere.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::Problem;

use super::check::{BoundStep, Checker, PlanError};
use super::duration::{DurationError, format_time};
use super::state::Changes;
use super::{Atom, SnapAction};

/// Times that are closer than this are one instant, as in VAL with a tolerance of 0.001. VAL's default
/// would refuse LPG's plans, which set steps 0.0002 apart. The margin is for rounding in a sum of times.
const SEPARATION: f64 = 0.0001 - 1e-8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Start,
    End,
    /// The whole of a step that takes no time.
    Whole,
}

/// The start or the end of a step.
#[derive(Clone, Copy)]
struct Point<'a> {
    time: f64,
    /// The step's place in the order of performance.
    rank: usize,
    step: &'a BoundStep<'a>,
    edge: Edge,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Reads,
    Adds,
    Deletes,
}

/// For each atom, the first point of a happening to use it in each way.
#[derive(Default)]
struct Claims<'a>(BTreeMap<Atom, BTreeMap<Use, Point<'a>>>);

/// Whether a plan has to be checked on a timeline, and not as a sequence.
pub(super) fn is_temporal(steps: &[BoundStep<'_>]) -> bool {
    steps.iter().any(|step| step.definition.duration.is_some())
        || steps.windows(2).any(|pair| {
            let starts = pair[0].call.start.zip(pair[1].call.start);
            starts.is_some_and(|(first, second)| (second - first).abs() < SEPARATION)
        })
}

fn happenings<'a>(steps: &'a [BoundStep<'a>]) -> Vec<Vec<Point<'a>>> {
    let mut points = Vec::new();
    // As in VAL, steps that have no time start at 1, 2, 3 and so on.
    let mut untimed = 0.0;
    for (rank, step) in steps.iter().enumerate() {
        let time = step.call.start.unwrap_or_else(|| {
            untimed += 1.0;
            untimed
        });
        if step.definition.duration.is_none() {
            points.push(Point { time, rank, step, edge: Edge::Whole });
        } else {
            points.push(Point { time, rank, step, edge: Edge::Start });
            let end = time + step.call.duration.unwrap_or(0.0);
            points.push(Point { time: end, rank, step, edge: Edge::End });
        }
    }
    points.sort_by(|one, other| one.time.total_cmp(&other.time));
    let mut happenings: Vec<Vec<Point<'a>>> = Vec::new();
    for point in points {
        match happenings.last_mut() {
            Some(last) if point.time - last[0].time < SEPARATION => last.push(point),
            _ => happenings.push(vec![point]),
        }
    }
    // Of two steps that interfere, the error is reported on the one that would be performed later.
    happenings.iter_mut().for_each(|happening| happening.sort_by_key(|point| point.rank));
    happenings
}

impl<'a> Point<'a> {
    fn snap_action(&self) -> &'a SnapAction {
        if self.edge == Edge::End { &self.step.definition.end } else { &self.step.definition.start }
    }

    fn when(&self) -> &'static str {
        match self.edge {
            Edge::Start => " as it starts",
            Edge::End => " as it ends",
            Edge::Whole => "",
        }
    }
}

impl Use {
    fn verb(self) -> &'static str {
        match self {
            Self::Reads => "depends on",
            Self::Adds => "adds",
            Self::Deletes => "deletes",
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_timeline(mut self, steps: &'a [BoundStep<'a>]) -> Result<Option<PlanError>, Problem> {
        // Steps that are under way, by rank. An invariant holds between a step's start and its end, not at them.
        let mut running = BTreeSet::new();
        for happening in happenings(steps) {
            let mut claims = Claims::default();
            let mut step_effects = Vec::new();
            for point in &happening {
                let effects =
                    self.state.evaluate_effects(&point.snap_action().changes, &mut point.step.names())?;
                let mut plan_error =
                    if point.edge == Edge::Start { self.test_duration(point.step) } else { None };
                if plan_error.is_none() && happening.len() > 1 {
                    plan_error = self.claim(*point, &effects, &mut claims)?;
                }
                if plan_error.is_none() {
                    plan_error = self.test_snap_action(point.snap_action(), point.step)?;
                }
                if plan_error.is_some() {
                    return Ok(plan_error);
                }
                step_effects.push((effects, point.step));
                if point.edge == Edge::Start {
                    running.insert(point.rank);
                } else {
                    running.remove(&point.rank);
                }
            }
            self.apply(step_effects)?;
            for step in running.iter().map(|rank| &steps[*rank]) {
                if let Some(plan_error) = self.test(&step.definition.invariant, Some(step))? {
                    return Ok(Some(plan_error));
                }
            }
        }
        self.test(&self.task.goal, None)
    }

    fn test_duration(&self, step: &BoundStep<'_>) -> Option<PlanError> {
        let Some(duration) = step.call.duration else {
            let reason =
                "its action takes time, and the plan gives no duration, as in `0: (walk ana saloon) [2]`";
            return Some(step.error("?duration".to_owned(), reason.to_owned()));
        };
        let mut constraints = step.definition.duration.iter().flatten();
        let error =
            constraints.find_map(|constraint| constraint.test(self.task, &step.names(), duration).err())?;
        Some(match error {
            DurationError::Unmet(condition) => {
                let duration = format_time(duration);
                let reason = format!("its duration in the plan, {duration}, does not meet `{condition}`");
                step.error(condition, reason)
            }
            DurationError::Undefined(function) => self.undefined(step, &function, "duration"),
            DurationError::DividesByZero => {
                step.error("?duration".to_owned(), "its duration divides by zero, so it has none".to_owned())
            }
        })
    }

    /// Checks for interference. Two points of a happening may use an atom only in the same way, whether or
    /// not its truth changes.
    fn claim(
        &mut self,
        point: Point<'a>,
        effects: &Changes,
        claims: &mut Claims<'a>,
    ) -> Result<Option<PlanError>, Problem> {
        let read = self.state.dependencies(point.snap_action(), &mut point.step.names())?;
        let written =
            effects.iter().map(|(atom, adds)| (atom.clone(), if *adds { Use::Adds } else { Use::Deletes }));
        let uses: Vec<(Atom, Use)> = read.into_iter().map(|atom| (atom, Use::Reads)).chain(written).collect();
        for (atom, usage) in &uses {
            let mut earlier = claims.0.get(atom).into_iter().flatten();
            if let Some((other_usage, other)) = earlier.find(|(other_usage, _)| *other_usage != usage) {
                let condition = self.task.format_atom(atom);
                let reason = format!(
                    "at time {} it {} `{condition}`{}, which step {}, {}, {}{}. They cannot happen at the same instant",
                    format_time(point.time),
                    usage.verb(),
                    point.when(),
                    other.step.position + 1,
                    other.step.call.to_text(),
                    other_usage.verb(),
                    other.when(),
                );
                let cause = Some(other.step.position);
                return Ok(Some(PlanError { cause, ..point.step.error(condition, reason) }));
            }
        }
        for (atom, usage) in uses {
            claims.0.entry(atom).or_default().entry(usage).or_insert(point);
        }
        Ok(None)
    }
}
