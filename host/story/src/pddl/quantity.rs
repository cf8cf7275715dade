//! Arithmetic on numeric fluents, and comparisons of its results.

use itertools::Itertools;
use storm_world::Problem;

use super::formula::{Pattern, Variable};
use super::{Atom, Task, unsupported};
use crate::sexp::Sexp;

/// Numbers that are closer than this differ only by the rounding of binary fractions.
pub(super) const NOISE: f64 = 1e-9;
/// A step's duration is read as a function of this name.
pub(super) const DURATION: &str = "?duration";

#[derive(Clone, Debug)]
pub(super) enum Quantity {
    Number(f64),
    /// `#t`, which stands for one unit of time in a rate of change.
    TimeUnit,
    Function(Pattern),
    Operation(Arithmetic, Vec<Quantity>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    pub(super) relation: Relation,
    pub(super) sides: [Quantity; 2],
}

/// A value, and how fast it changes. The rate is NaN if the change is not linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Linear {
    pub(super) value: f64,
    pub(super) rate: f64,
}

/// Why a quantity or an effect has no value.
pub(super) enum Fault {
    Undefined(Atom),
    DividesByZero,
    Overflows,
    /// One step both assigns the fluent and changes it in another way.
    Clash(Atom),
}

pub(super) fn number(item: &Sexp) -> Option<f64> {
    item.word()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Formats a time or a value, without the rounding noise in its last digits.
pub fn format_number(number: f64) -> String {
    let text = format!("{number:.6}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0" } else { text }.to_owned()
}

impl Linear {
    pub(super) fn constant(value: f64) -> Self {
        Self { value, rate: 0.0 }
    }
}

impl Arithmetic {
    fn of(word: &str) -> Option<Self> {
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide].into_iter().find(|one| one.symbol() == word)
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }

    pub(super) fn apply(self, left: Linear, right: Linear) -> Result<Linear, Fault> {
        let (value, rate) = match self {
            Self::Add => (left.value + right.value, left.rate + right.rate),
            Self::Subtract => (left.value - right.value, left.rate - right.rate),
            Self::Multiply if left.rate != 0.0 && right.rate != 0.0 => (left.value * right.value, f64::NAN),
            Self::Multiply => (left.value * right.value, left.rate * right.value + left.value * right.rate),
            Self::Divide if right.value == 0.0 => return Err(Fault::DividesByZero),
            Self::Divide if right.rate != 0.0 => (left.value / right.value, f64::NAN),
            Self::Divide => (left.value / right.value, left.rate / right.value),
        };
        if value.is_finite() { Ok(Linear { value, rate }) } else { Err(Fault::Overflows) }
    }
}

impl Relation {
    pub(super) fn of(word: &str) -> Option<Self> {
        let all = [Self::Less, Self::AtMost, Self::Equal, Self::AtLeast, Self::Greater];
        all.into_iter().find(|relation| relation.symbol() == word)
    }

    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        }
    }

    /// `difference` is the left side less the right. The tolerance never lets equal sides pass as unequal.
    pub(super) fn holds(self, difference: f64, tolerance: f64) -> bool {
        match self {
            Self::Less => difference < -NOISE,
            Self::AtMost => difference <= tolerance,
            Self::Equal => difference.abs() <= tolerance,
            Self::AtLeast => difference >= -tolerance,
            Self::Greater => difference > NOISE,
        }
    }
}

impl Quantity {
    pub(super) fn evaluate(
        &self,
        bound: &[&str],
        look_up: &mut impl FnMut(&Atom) -> Option<Linear>,
    ) -> Result<Linear, Fault> {
        match self {
            Self::Number(number) => Ok(Linear::constant(*number)),
            Self::TimeUnit => Ok(Linear::constant(1.0)),
            Self::Function(pattern) => {
                let fluent = pattern.ground(bound);
                look_up(&fluent).ok_or(Fault::Undefined(fluent))
            }
            Self::Operation(arithmetic, operands) => {
                let first = operands[0].evaluate(bound, look_up)?;
                operands[1..].iter().try_fold(first, |result, operand| {
                    arithmetic.apply(result, operand.evaluate(bound, look_up)?)
                })
            }
        }
    }

    /// The functions that it reads. The step's duration is not among them.
    pub(super) fn functions(&self) -> Vec<&Pattern> {
        match self {
            Self::Function(pattern) if !self.is_duration() => vec![pattern],
            Self::Operation(_, operands) => operands.iter().flat_map(Self::functions).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn duration() -> Self {
        Self::Function(Pattern { predicate: DURATION.to_owned(), terms: Vec::new() })
    }

    pub(super) fn is_duration(&self) -> bool {
        matches!(self, Self::Function(pattern) if pattern.predicate == DURATION)
    }

    /// The power of `#t` to which the quantity is proportional, if there is one.
    fn power_of_time(&self) -> Option<i32> {
        let Self::Operation(arithmetic, operands) = self else {
            return Some(i32::from(matches!(self, Self::TimeUnit)));
        };
        let powers: Vec<i32> = operands.iter().map(Self::power_of_time).collect::<Option<_>>()?;
        match arithmetic {
            Arithmetic::Add | Arithmetic::Subtract => powers.into_iter().all_equal_value().ok(),
            Arithmetic::Multiply => Some(powers.iter().sum()),
            Arithmetic::Divide => (powers[1] == 0).then_some(powers[0]),
        }
    }
}

impl Comparison {
    pub(super) fn functions(&self) -> impl Iterator<Item = &Pattern> {
        self.sides.iter().flat_map(Quantity::functions)
    }
}

impl Task {
    pub(super) fn quantity(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Quantity, Problem> {
        let quantity = self.arithmetic(item, scope)?;
        if quantity.power_of_time() == Some(0) {
            return Ok(quantity);
        }
        Err(item.error("`#t` stands only in a durative action's effect, outside `at start` and `at end`"))
    }

    /// Reads the amount of a continuous effect, as the change in one unit of time.
    pub(super) fn rate(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Quantity, Problem> {
        let quantity = self.arithmetic(item, scope)?;
        if quantity.power_of_time() == Some(1) {
            return Ok(quantity);
        }
        let problem = item.error("the amount of a continuous effect is `(* #t RATE)`");
        Err(problem.or_help("a change by a fixed amount happens `at start` or `at end`"))
    }

    fn arithmetic(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Quantity, Problem> {
        if let Some(number) = number(item) {
            return Ok(Quantity::Number(number));
        }
        let Some((word, rest)) = item.call() else {
            return match item.name()? {
                name if name == DURATION => Ok(Quantity::duration()),
                name if name == "#t" => Ok(Quantity::TimeUnit),
                name if name.starts_with('?') => Err(unsupported(item, "object fluents")),
                _ => self.function(item, scope).map(Quantity::Function),
            };
        };
        let Some(arithmetic) = Arithmetic::of(&word) else {
            return self.function(item, scope).map(Quantity::Function);
        };
        let mut operands: Vec<_> =
            rest.iter().map(|operand| self.arithmetic(operand, scope)).try_collect()?;
        match (arithmetic, operands.len()) {
            (Arithmetic::Subtract, 1) => {
                operands.push(Quantity::Number(-1.0));
                Ok(Quantity::Operation(Arithmetic::Multiply, operands))
            }
            (_, 2) | (Arithmetic::Add | Arithmetic::Multiply, 1..) => {
                Ok(Quantity::Operation(arithmetic, operands))
            }
            _ => Err(item.error(format!("`{word}` takes two operands"))),
        }
    }

    /// A function with no arguments may be written without its parentheses.
    pub(super) fn function(&mut self, item: &Sexp, scope: &[Variable]) -> Result<Pattern, Problem> {
        match item.list() {
            Err(_) => Ok(Pattern { predicate: self.intern_name(item)?, terms: Vec::new() }),
            Ok(items) if items.iter().any(|item| item.word().is_none()) => {
                Err(unsupported(item, "this operation"))
            }
            Ok(_) => self.pattern(item, scope),
        }
    }

    /// Whether an operand is a number, as far as its form tells. It is an object otherwise.
    pub(super) fn is_numeric(&self, item: &Sexp, scope: &[Variable]) -> bool {
        let is_free = |name: &str| scope.iter().all(|variable| variable.name != name);
        item.name()
            .ok()
            .is_none_or(|name| (name == DURATION && is_free(&name)) || self.function_names.contains(&name))
    }

    pub(super) fn comparison(
        &mut self,
        relation: Relation,
        [left, right]: [&Sexp; 2],
        scope: &[Variable],
    ) -> Result<Comparison, Problem> {
        Ok(Comparison { relation, sides: [self.quantity(left, scope)?, self.quantity(right, scope)?] })
    }

    pub(super) fn format_quantity(&self, quantity: &Quantity, bound: &[&str]) -> String {
        match quantity {
            Quantity::Number(number) => format_number(*number),
            Quantity::TimeUnit => "#t".to_owned(),
            Quantity::Function(_) if quantity.is_duration() => DURATION.to_owned(),
            Quantity::Function(pattern) => self.format_atom(&pattern.ground(bound)),
            Quantity::Operation(arithmetic, operands) => {
                let mut operands = operands.iter().map(|operand| self.format_quantity(operand, bound));
                format!("({} {})", arithmetic.symbol(), operands.join(" "))
            }
        }
    }
}
