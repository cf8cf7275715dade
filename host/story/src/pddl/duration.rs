//! Constraints on how long an action takes, and the arithmetic in them.

use itertools::Itertools;
use storm_world::Problem;

use super::formula::{Pattern, Variable};
use super::{Atom, Task, unsupported};
use crate::sexp::Sexp;

/// Planners round their durations. This is the tolerance that the plan validator VAL allows for that.
const TOLERANCE: f64 = 0.01;

/// The only function that an effect may change.
pub(super) const TOTAL_COST: &str = "total-cost";

pub(super) enum Quantity {
    Number(f64),
    Duration,
    Function(Pattern),
    /// `+`, `-`, `*` or `/`, over two operands or more.
    Operation(String, Vec<Quantity>),
}

/// One comparison of a `:duration`. No function in it ever changes, so `at start` and `at end` mean the same.
pub(super) struct Constraint {
    operator: String,
    sides: [Quantity; 2],
}

/// Why a step cannot take the time that the plan gives it.
pub(super) enum DurationError {
    /// The constraint that is not met, with its values filled in.
    Unmet(String),
    Undefined(Atom),
    DividesByZero,
}

pub(super) fn number(item: &Sexp) -> Option<f64> {
    item.word()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Formats a time or a duration, without the rounding noise in its last digits.
pub(super) fn format_time(time: f64) -> String {
    format!("{time:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl Task {
    pub(super) fn constraints(
        &mut self,
        item: &Sexp,
        scope: &[Variable],
    ) -> Result<Vec<Constraint>, Problem> {
        let (word, rest) = item.call().unwrap_or_default();
        let is_endpoint = |when: &Sexp| when.name().is_ok_and(|name| name == "start" || name == "end");
        let constraint = match (word.as_str(), rest) {
            ("and", _) => {
                return rest.iter().map(|part| self.constraints(part, scope)).flatten_ok().try_collect();
            }
            ("at", [when, inner]) if is_endpoint(when) => return self.constraints(inner, scope),
            ("=" | "<=" | ">=" | "<" | ">", [left, right]) => Constraint {
                sides: [self.quantity(left, scope)?, self.quantity(right, scope)?],
                operator: word,
            },
            _ if item.list().is_ok_and(<[Sexp]>::is_empty) => return Ok(Vec::new()),
            _ => {
                let length = number(item).ok_or_else(|| {
                    item.error("expected a constraint on the duration, such as `(= ?duration 5)`")
                })?;
                Constraint { operator: "=".to_owned(), sides: [Quantity::Duration, Quantity::Number(length)] }
            }
        };
        let reads_cost = |side: &Quantity| side.functions().iter().any(|read| read.predicate == TOTAL_COST);
        if constraint.sides.iter().any(reads_cost) {
            return Err(
                item.error("Storm does not support numeric fluents: this duration reads `total-cost`")
            );
        }
        Ok(vec![constraint])
    }

    pub(super) fn quantity(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Quantity, Problem> {
        if let Some(number) = number(item) {
            return Ok(Quantity::Number(number));
        }
        let Some((word, rest)) = item.call() else {
            return match item.name()? {
                name if name == "?duration" => Ok(Quantity::Duration),
                name if name == "#t" => Err(unsupported(item, "continuous effects")),
                name if name.starts_with('?') => {
                    Err(item.error(format!("`{name}` is an object, not a number")))
                }
                _ => {
                    Ok(Quantity::Function(Pattern { predicate: self.intern_name(item)?, terms: Vec::new() }))
                }
            };
        };
        match (word.as_str(), rest) {
            ("-", [only]) => {
                Ok(Quantity::Operation(word, vec![Quantity::Number(0.0), self.quantity(only, scope)?]))
            }
            ("-" | "/", [_, _]) | ("+" | "*", [_, _, ..]) => {
                let operands = rest.iter().map(|operand| self.quantity(operand, scope));
                Ok(Quantity::Operation(word, operands.collect::<Result<_, _>>()?))
            }
            ("+" | "-" | "*" | "/", _) => Err(item.error(format!("`{word}` takes two operands"))),
            _ if rest.iter().any(|argument| argument.word().is_none()) => {
                Err(unsupported(item, "this operation"))
            }
            _ => self.pattern(item, scope).map(Quantity::Function),
        }
    }

    fn value(&self, quantity: &Quantity, arguments: &[&str], duration: f64) -> Result<f64, DurationError> {
        match quantity {
            Quantity::Number(number) => Ok(*number),
            Quantity::Duration => Ok(duration),
            Quantity::Function(pattern) => {
                let function = pattern.ground(arguments);
                self.functions.get(&function).copied().ok_or(DurationError::Undefined(function))
            }
            Quantity::Operation(operator, operands) => {
                let first = self.value(&operands[0], arguments, duration)?;
                operands[1..].iter().try_fold(first, |result, operand| {
                    let operand = self.value(operand, arguments, duration)?;
                    match operator.as_str() {
                        "+" => Ok(result + operand),
                        "-" => Ok(result - operand),
                        "*" => Ok(result * operand),
                        _ if operand == 0.0 => Err(DurationError::DividesByZero),
                        _ => Ok(result / operand),
                    }
                })
            }
        }
    }
}

impl Quantity {
    pub(super) fn functions(&self) -> Vec<&Pattern> {
        match self {
            Self::Number(_) | Self::Duration => Vec::new(),
            Self::Function(pattern) => vec![pattern],
            Self::Operation(_, operands) => operands.iter().flat_map(Self::functions).collect(),
        }
    }
}

impl Constraint {
    pub(super) fn test(&self, task: &Task, arguments: &[&str], duration: f64) -> Result<(), DurationError> {
        let left = task.value(&self.sides[0], arguments, duration)?;
        let right = task.value(&self.sides[1], arguments, duration)?;
        let is_met = match self.operator.as_str() {
            "<" => left < right,
            ">" => left > right,
            "<=" => left - right <= TOLERANCE,
            ">=" => right - left <= TOLERANCE,
            _ => (left - right).abs() < TOLERANCE,
        };
        if is_met {
            return Ok(());
        }
        let [left, right] =
            [(&self.sides[0], left), (&self.sides[1], right)].map(|(side, value)| match side {
                Quantity::Duration => "?duration".to_owned(),
                _ => format_time(value),
            });
        Err(DurationError::Unmet(format!("({} {left} {right})", self.operator)))
    }
}
