//! Orders the steps, and turns the signs as each step starts and ends.

use std::collections::BTreeSet;

use itertools::Itertools;
use storm_story::{CheckedStep, Draft, DraftPart, DraftStep, Moment};

use crate::Stager;
use crate::signs::Signs;

/// The moment just after a step starts.
pub(crate) fn begun(step: &CheckedStep) -> Moment {
    Moment { happening: step.start.happening + 1, ..step.start }
}

/// `bodies` has, for each step, the bodies that its performance needs.
pub(crate) fn draft(
    stager: &Stager<'_>,
    signs: &Signs,
    mut steps: Vec<DraftStep>,
    mut bodies: Vec<Vec<String>>,
) -> Draft {
    let checked = &stager.checked.steps;
    let is_temporal = checked.iter().any(|step| step.end.time > step.start.time);
    for (position, (step, checked_step)) in steps.iter_mut().zip(checked).enumerate() {
        let [start, end] = [begun(checked_step).happening, checked_step.end.happening];
        if start < end {
            step.parts.splice(..0, signs.turn(start).map(|(_, part)| part));
        }
        let later = checked.iter().enumerate().skip(position + 1);
        let overlapping = later.take_while(|(_, other)| begun(other).happening < end);
        // A step that needs the same body cannot start meanwhile, so it is not waited for.
        let needed: BTreeSet<&String> = bodies[position].iter().collect();
        let is_apart = |other: usize| !bodies[other].iter().any(|body| needed.contains(body));
        let within = overlapping.filter(|(other, times)| times.end.happening < end && is_apart(*other));
        let within = within.map(|(other, _)| other).collect_vec();
        step.parts.extend((!within.is_empty()).then_some(DraftPart::Outlast(within)));
        for (owner, part) in signs.turn(end) {
            step.parts.push(part);
            // With no times to keep, the steps that turn one sign take turns.
            bodies[position].extend((!is_temporal).then(|| format!("(sign of {owner})")));
        }
    }
    let (plan, bodies) = ((stager.task, stager.plan, stager.checked), |step: usize| bodies[step].clone());
    if is_temporal { Draft::timed(plan, steps, bodies) } else { Draft::checked(plan, steps, bodies) }
}
