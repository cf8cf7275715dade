//! Constraints on how long an action takes.

use itertools::Itertools;
use storm_world::Problem;

use super::Task;
use super::formula::Variable;
use super::quantity::{Comparison, Fault, Quantity, Relation, format_number, number};
use super::state::State;
use crate::sexp::Sexp;

/// Planners round their durations. This is the tolerance that the plan validator VAL allows for that.
const TOLERANCE: f64 = 0.01;

impl Task {
    /// Reads a `:duration`. Each comparison comes with whether it is made at the step's end.
    pub(super) fn duration_constraints(
        &mut self,
        item: &Sexp,
        scope: &[Variable],
    ) -> Result<Vec<(bool, Comparison)>, Problem> {
        let (word, rest) = item.call().unwrap_or_default();
        let is_endpoint = |when: &Sexp| when.name().is_ok_and(|name| name == "start" || name == "end");
        let comparison = match (word.as_str(), Relation::of(&word), rest) {
            ("and", ..) => {
                let parts = rest.iter().map(|part| self.duration_constraints(part, scope));
                return parts.flatten_ok().try_collect();
            }
            ("at", _, [when, inner]) if is_endpoint(when) => {
                let is_at_end = when.name()? == "end";
                let comparisons = self.duration_constraints(inner, scope)?.into_iter();
                return Ok(comparisons.map(|(_, comparison)| (is_at_end, comparison)).collect());
            }
            (_, Some(relation), [left, right]) => self.comparison(relation, [left, right], scope)?,
            _ if item.list().is_ok_and(<[Sexp]>::is_empty) => return Ok(Vec::new()),
            _ => {
                let length = number(item).ok_or_else(|| {
                    item.error("expected a constraint on the duration, such as `(= ?duration 5)`")
                })?;
                Comparison {
                    relation: Relation::Equal,
                    sides: [Quantity::duration(), Quantity::Number(length)],
                }
            }
        };
        Ok(vec![(false, comparison)])
    }
}

impl State<'_> {
    /// If the step's duration does not meet a constraint, returns the constraint with its values filled in.
    pub(super) fn unmet_duration(
        &mut self,
        Comparison { relation, sides }: &Comparison,
        bound: &[&str],
    ) -> Result<Option<String>, Fault> {
        let values = [self.evaluate(&sides[0], bound)?.value, self.evaluate(&sides[1], bound)?.value];
        if relation.holds(values[0] - values[1], TOLERANCE) {
            return Ok(None);
        }
        let [left, right] = [0, 1].map(|side| match &sides[side] {
            duration if duration.is_duration() => self.task.format_quantity(duration, bound),
            _ => format_number(values[side]),
        });
        Ok(Some(format!("({} {left} {right})", relation.symbol())))
    }

    /// The one duration that the constraints allow, if they fix one and the step's own is close enough to it.
    pub(super) fn exact_duration(&mut self, constraints: &[Comparison], bound: &[&str]) -> Option<f64> {
        let is_exact = |Comparison { relation, sides }: &&Comparison| {
            *relation == Relation::Equal && sides[0].is_duration()
        };
        let exact = self.evaluate(&constraints.iter().find(is_exact)?.sides[1], bound).ok()?.value;
        Relation::Equal.holds(exact - self.span.duration?, TOLERANCE).then_some(exact)
    }
}
