//! The types of a tree's operators. As in BehaviorTree.CPP, a flag is the number 0 or 1, and a numeric text
//! is compared with a number by its value. Quantities and objects keep the strict rules.

use super::check::Typed;
use super::dynamic::is_numeral;
use super::node::Node;
use super::scope::Known;
use super::syntax::COMPARISONS;
use crate::{Problem, Scalar, Value, ValueType};

impl Typed {
    /// Whether this is a flag, a text, a number with no dimension, or a dynamically typed entry.
    pub(super) fn is_plain(&self) -> bool {
        self.is_dynamic()
            || [ValueType::FLAG, ValueType::NUMBER, ValueType::TEXT]
                .iter()
                .any(|plain| self.value_type.agrees_with(plain))
    }

    fn is(&self, scalar: Scalar) -> bool {
        !self.is_dynamic() && self.value_type.is(scalar)
    }

    /// Whether this is a constant text that no number can equal.
    fn is_non_numeric_text(&self) -> bool {
        matches!(&self.node, Node::Constant(Value::Text(text)) if !is_numeral(text))
    }

    pub(super) fn converted(self, wanted: ValueType) -> Self {
        Self::new(Node::Convert(Box::new(self.node), wanted.clone()), wanted)
    }

    /// Converts a flag or a numeric text constant to a number. Anything else is returned unchanged.
    pub(super) fn into_number(self) -> Self {
        let is_numeral = matches!(self.node, Node::Constant(Value::Text(_))) && !self.is_non_numeric_text();
        if self.is(Scalar::Flag) || is_numeral { self.converted(ValueType::NUMBER) } else { self }
    }
}

/// A comparison, a sum, a difference or a bitwise operation. Both operands are plain.
pub(super) fn binary(operator: &'static str, left: Typed, right: Typed) -> Result<Typed, Problem> {
    let misuse = |left: &Typed, right: &Typed| {
        Problem::new(format!("`{operator}` cannot be used on {} and {}", left.value_type, right.value_type))
    };
    let is_dynamic = left.is_dynamic() || right.is_dynamic();
    let texts = [&left, &right].into_iter().filter(|operand| operand.is(Scalar::Text)).count();
    let (value_type, known) = if COMPARISONS.contains(&operator) {
        if !is_dynamic && texts == 1 && (left.is_non_numeric_text() || right.is_non_numeric_text()) {
            return Err(misuse(&left, &right));
        }
        (ValueType::FLAG, Known::Nothing)
    } else if texts > 0 {
        let [left, right] = [left, right].map(|operand| operand.convert_if_dynamic(&ValueType::TEXT));
        if operator != "+" || !left.is(Scalar::Text) || !right.is(Scalar::Text) {
            return Err(misuse(&left, &right));
        }
        let node = Node::Binary(operator, Box::new(left.node), Box::new(right.node));
        return Ok(Typed::new(node, ValueType::TEXT));
    } else if is_dynamic {
        (ValueType::NUMBER, Known::Dynamic)
    } else if left.is(Scalar::Flag) && right.is(Scalar::Flag) && !matches!(operator, "+" | "-") {
        (ValueType::FLAG, Known::Nothing)
    } else {
        (ValueType::NUMBER, Known::Nothing)
    };
    let node = Node::LooseBinary(operator, Box::new(left.node), Box::new(right.node));
    Ok(Typed { node, value_type, known })
}
