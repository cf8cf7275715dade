//! Follows conditions through time, for invariants, trajectory constraints and preferences.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::{Itertools, chain};
use storm_world::Problem;

use super::formula::Formula;
use super::quantity::{Linear, NOISE};
use super::requirement::{Operator, Requirement};
use super::state::{Binding, Span, State};
use super::{Moment, StateVariable};

/// A stretch of time in which no part of some formulas changes its truth. It lasts until the next one.
#[derive(Clone, Copy)]
pub(super) struct Phase {
    pub(super) start: Moment,
    /// A moment that stands for all of it. It is later than the start if the start itself is left out.
    pub(super) sample: Moment,
}

/// The phase in which a requirement is broken, and the binding for which it is.
pub(super) struct Breach<'a> {
    pub(super) phase: Phase,
    pub(super) bound: Binding<'a>,
}

impl Phase {
    pub(super) fn at(moment: Moment) -> Self {
        Self { start: moment, sample: moment }
    }
}

pub(super) fn not_linear(what: &str) -> Problem {
    Problem::new(format!("Storm does not support continuous change that is not linear ({what})"))
}

impl Requirement {
    /// The phase in which it is broken, given the truths of its formulas in each phase.
    fn broken_phase(&self, phases: &[Phase], truths: &[Vec<bool>]) -> Option<usize> {
        let mut all = 0..phases.len();
        let (first, second) = (&truths[0], &truths[truths.len() - 1]);
        let time = |phase: usize| phases.get(phase).map_or(f64::INFINITY, |phase| phase.start.time);
        // For each phase, the first from it on in which the last formula holds.
        let mut answers = vec![None; phases.len() + 1];
        for phase in all.clone().rev() {
            answers[phase] = if second[phase] { Some(phase) } else { answers[phase + 1] };
        }
        let is_answered = |phase: usize, deadline: f64| {
            answers[phase].is_some_and(|answer| time(answer) <= deadline + NOISE)
        };
        match self.operator {
            Operator::Now | Operator::AtStart | Operator::AtEnd | Operator::OverAll | Operator::Always => {
                all.find(|phase| !first[*phase])
            }
            Operator::Sometime => all.next_back().filter(|_| answers[0].is_none()),
            Operator::Within => {
                let last = all.rfind(|phase| time(*phase) <= self.times[0]).unwrap_or(0);
                (!is_answered(0, self.times[0])).then_some(last)
            }
            Operator::AtMostOnce => {
                all.filter(|phase| first[*phase] && (*phase == 0 || !first[phase - 1])).nth(1)
            }
            Operator::SometimeAfter => all.find(|phase| first[*phase] && answers[*phase].is_none()),
            Operator::SometimeBefore => all
                .find(|phase| first[*phase])
                .filter(|phase| answers[0].is_none_or(|answer| answer >= *phase)),
            Operator::AlwaysWithin => {
                all.find(|phase| first[*phase] && !is_answered(*phase, time(*phase) + self.times[0]))
            }
            Operator::HoldDuring | Operator::HoldAfter => {
                let until = self.times.get(1).copied().unwrap_or(f64::INFINITY);
                let overlaps =
                    |phase: usize| time(phase + 1) > self.times[0] + NOISE && time(phase) < until - NOISE;
                all.find(|phase| !first[*phase] && overlaps(*phase))
            }
        }
    }
}

impl<'a> State<'a> {
    /// The earliest breach of a requirement within the span, under any binding of its variables.
    pub(super) fn first_breach(
        &mut self,
        requirement: &'a Requirement,
        bound: &mut Binding<'a>,
    ) -> Result<Option<Breach<'a>>, Problem> {
        let mut first: Option<Breach<'a>> = None;
        self.for_each_binding(&requirement.variables, bound, |state, bound| {
            if let Some(phase) = state.breach(requirement, bound)?
                && first.as_ref().is_none_or(|first| phase.start < first.phase.start)
            {
                first = Some(Breach { phase, bound: bound.clone() });
            }
            Ok(())
        })?;
        Ok(first)
    }

    fn breach(
        &mut self,
        requirement: &'a Requirement,
        bound: &mut Binding<'a>,
    ) -> Result<Option<Phase>, Problem> {
        let Requirement { operator, formulas, .. } = requirement;
        let moment = match operator {
            Operator::Now => Some(self.now),
            Operator::AtStart => Some(self.span.start),
            Operator::AtEnd => Some(self.span.end),
            _ => None,
        };
        if let Some(moment) = moment {
            return Ok(
                (!self.at(moment, |state| state.holds(&formulas[0], bound))?).then_some(Phase::at(moment))
            );
        }
        let (mut phases, is_linear) = self.phases(formulas, bound, self.span.during.clone())?;
        if !is_linear {
            let mut texts = formulas.iter().map(|formula| self.task.format_formula(formula, bound));
            return Err(not_linear(&format!("in `{}`", texts.join(" "))));
        }
        if *operator == Operator::OverAll {
            // A changing value may touch a strict bound at either end of the step.
            let Span { start, end, .. } = self.span;
            let is_at = |phase: &Phase, moment: Moment| phase.sample.time == moment.time;
            if matches!(&phases[..], [first, second, ..] if is_at(first, start) && second.start == first.start)
            {
                phases.remove(0);
            }
            phases.pop_if(|last| is_at(last, end));
        }
        let truths: Vec<_> =
            formulas.iter().map(|formula| self.truths(formula, bound, &phases)).try_collect()?;
        Ok(requirement.broken_phase(&phases, &truths).map(|phase| phases[phase]))
    }

    pub(super) fn truths(
        &mut self,
        formula: &'a Formula,
        bound: &mut Binding<'a>,
        phases: &[Phase],
    ) -> Result<Vec<bool>, Problem> {
        phases.iter().map(|phase| self.at(phase.sample, |state| state.holds(formula, bound))).collect()
    }

    /// Divides the states after some happenings into phases, at the happenings that change what the formulas
    /// mention, and wherever continuous change makes a comparison's sides cross. Also returns whether all
    /// that change is linear. If it is not, crossings are missing.
    pub(super) fn phases(
        &mut self,
        formulas: &'a [Formula],
        bound: &mut Binding<'a>,
        happenings: Range<usize>,
    ) -> Result<(Vec<Phase>, bool), Problem> {
        let mentioned = self.mentions(formulas, bound)?;
        let changes = mentioned.iter().flat_map(|variable| self.history.changes(variable, &happenings));
        let edges: BTreeSet<usize> =
            chain([happenings.start, happenings.end], changes.map(|(happening, _)| happening)).collect();
        let fluents =
            mentioned.iter().filter(|variable| matches!(variable, StateVariable::Fluent(_))).collect_vec();
        let mut phases = Vec::new();
        let mut is_linear = true;
        for (first, next) in edges.into_iter().tuple_windows() {
            let (opening, closing) = (self.history.after(first), self.history.before(next));
            phases.push(Phase::at(opening));
            let mut values = fluents.iter().filter_map(|fluent| self.history.value(fluent.atom(), opening));
            if values.all(|value| value.rate == 0.0) || closing.time == opening.time {
                continue;
            }
            let differences = self.at(opening, |state| state.differences(formulas, bound))?;
            is_linear &= differences.iter().all(|difference| !difference.rate.is_nan());
            let crossings = differences.iter().map(|Linear { value, rate }| opening.time - value / rate);
            let inside =
                crossings.filter(|time| opening.time + NOISE < *time && *time < closing.time - NOISE);
            let inside = inside.sorted_by(f64::total_cmp).dedup().map(|time| self.history.moment_at(time));
            for (start, end) in chain!([opening], inside, [closing]).tuple_windows() {
                let sample = self.history.moment_at(start.time.midpoint(end.time));
                phases.extend([Phase { start, sample }, Phase::at(end)]);
            }
        }
        Ok((phases, is_linear))
    }

    /// The difference between the sides of each comparison that has a value.
    fn differences(
        &mut self,
        formulas: &'a [Formula],
        bound: &mut Binding<'a>,
    ) -> Result<Vec<Linear>, Problem> {
        let mut differences = Vec::new();
        for formula in formulas {
            self.for_each_leaf(formula, bound, &mut |state, leaf, bound| {
                if let Formula::Compare(comparison) = leaf {
                    differences.extend(state.difference(comparison, bound).ok());
                }
                Ok(())
            })?;
        }
        Ok(differences)
    }
}
