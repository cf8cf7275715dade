//! Arranges a plan's steps and a problem's timed literals in time. The starts and ends at one instant form a
//! "happening", within which they all see the same state and must not interfere.

use std::ops::Range;

use itertools::Itertools;

use super::check::BoundStep;
use super::{SnapAction, Task};
use crate::plan::Plan;

/// Times that are closer than this are one instant, as in VAL with a tolerance of 0.001. VAL's default
/// would refuse LPG's plans, which set steps 0.0002 apart. The margin is for rounding in a sum of times.
const SEPARATION: f64 = 0.0001 - 1e-8;
/// How far an end may be from its true time, when durations are rounded to two decimals and starts to four.
const ROUNDING: f64 = 0.0052;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    Start,
    End,
    /// The whole of something that takes no time.
    Whole,
}

/// The start or the end of a step, or a timed literal.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    time: f64,
    /// The step's place in the order of performance. None for a timed literal.
    pub(super) rank: Option<usize>,
    pub(super) edge: Edge,
    pub(super) snap_action: &'a SnapAction,
}

pub(super) struct Happening<'a> {
    pub(super) time: f64,
    pub(super) points: Vec<Point<'a>>,
    /// The numbers of all the happenings at this time, counted from 1.
    pub(super) instant: Range<usize>,
}

pub(super) fn happenings<'a>(task: &'a Task, plan: &Plan, steps: &[BoundStep<'a>]) -> Vec<Happening<'a>> {
    let starts = start_times(plan, steps);
    let mut points = Vec::new();
    for (time, snap_action) in &task.timed_literals {
        points.push(Point { time: *time, rank: None, edge: Edge::Whole, snap_action });
    }
    let instants = starts.iter().copied().chain(points.iter().map(|point| point.time));
    let instants = instants.sorted_by(f64::total_cmp).collect_vec();
    for (rank, (step, &start)) in steps.iter().zip(&starts).enumerate() {
        let schema = step.definition;
        let edge = if schema.is_durative { Edge::Start } else { Edge::Whole };
        points.push(Point { time: start, rank: Some(rank), edge, snap_action: &schema.start });
        if schema.is_durative {
            let end = start + step.call.duration.unwrap_or(0.0);
            // LPG also keeps its times in single precision.
            let error = ROUNDING + end * 2.0 * f64::from(f32::EPSILON);
            let later = &instants[instants.partition_point(|time| *time <= start.max(end - error))..];
            let met = later.first().filter(|time| plan.is_unseparated && **time < end + error);
            points.push(Point {
                time: *met.unwrap_or(&end),
                rank: Some(rank),
                edge: Edge::End,
                snap_action: &schema.end,
            });
        }
    }
    points.sort_by(|one, other| one.time.total_cmp(&other.time));
    let mut happenings = Vec::new();
    let mut rest = &mut points[..];
    while let Some(&Point { time, .. }) = rest.first() {
        // A huge time is one instant with itself, though adding the separation to it changes nothing.
        let count = rest.partition_point(|point| point.time == time || point.time - time < SEPARATION);
        let (together, later) = rest.split_at_mut(count);
        rest = later;
        // Of two steps that interfere, the error is reported on the one that would be performed later.
        together.sort_by_key(|point| point.rank);
        let mut size = count;
        if plan.is_unseparated {
            // What was under way ends first. Everything else follows, one point at a time.
            together.sort_by_key(|point| point.rank.is_none_or(|rank| starts[rank] >= time));
            size = 1;
        }
        let first = happenings.len() + 1;
        let instant = first..first + count / size;
        let happening =
            |points: &[Point<'a>]| Happening { time, points: points.to_vec(), instant: instant.clone() };
        happenings.extend(together.chunks(size).map(happening));
    }
    happenings
}

fn start_times(plan: &Plan, steps: &[BoundStep<'_>]) -> Vec<f64> {
    // Among instantaneous steps, numbers that order only some of them, or that orderings overrule, are
    // labels.
    let are_labels = steps.iter().all(|step| !step.definition.is_durative)
        && (plan.orderings.is_some() || steps.iter().any(|step| step.call.start.is_none()));
    // As in VAL, steps that have no time start at 1, 2, 3 and so on.
    let mut untimed = 0.0;
    let mut next = || {
        untimed += 1.0;
        untimed
    };
    steps.iter().map(|step| step.call.start.filter(|_| !are_labels).unwrap_or_else(&mut next)).collect()
}
