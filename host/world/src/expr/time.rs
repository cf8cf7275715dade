//! How an expression depends on the time, while the rest of the state stays the same.

use super::Expression;
use super::node::{Function, Node};
use crate::{Audience, TICKS_PER_SECOND, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeDependence {
    Constant,
    Linear,
    Nonlinear,
}

impl Node {
    pub(super) fn time_dependence(&self) -> TimeDependence {
        use TimeDependence::{Constant, Linear, Nonlinear};
        let is_time = |node: &Self| matches!(node, Self::Function(Function::Time, _));
        match self {
            _ if is_time(self) => Linear,
            Self::Unary("-", inner) => inner.time_dependence(),
            Self::Binary(operator, left, right) => {
                match (*operator, left.time_dependence(), right.time_dependence()) {
                    (_, Constant, Constant) => Constant,
                    ("+" | "-", left, right) => left.max(right),
                    ("*" | "/", other, Constant) | ("*", Constant, other) => other,
                    _ => Nonlinear,
                }
            }
            Self::Choice(test, then, otherwise) if test.time_dependence() == Constant => {
                then.time_dependence().max(otherwise.time_dependence())
            }
            _ if self.with_descendants().into_iter().any(is_time) => Nonlinear,
            _ => Constant,
        }
    }
}

impl Expression {
    pub fn time_dependence(&self) -> TimeDependence {
        self.time_dependence
    }
}

impl World {
    /// For a number that changes steadily with the time: its value at time zero, and its change in each second.
    pub fn ramp(&self, expression: &Expression) -> Option<(f64, f64)> {
        let at = |tick: u32| {
            let mut world = self.clone();
            world.state.tick = tick.into();
            world.evaluate(expression, Audience::Author).ok().map(|value| value.as_number())
        };
        let start = (expression.time_dependence == TimeDependence::Linear).then(|| at(0))??;
        Some((start, at(TICKS_PER_SECOND)? - start)).filter(|(_, rate)| *rate != 0.0)
    }
}
