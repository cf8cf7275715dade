//! The expression language: parsed, checked against the catalog, then evaluated on a world.

mod call;
mod check;
mod dynamic;
mod effect;
mod eval;
mod inputs;
mod join;
mod lexer;
mod member;
mod memo;
mod mixed;
mod node;
mod pieces;
mod reading;
mod scope;
mod shortfall;
mod statement;
mod syntax;
mod template;
#[cfg(test)]
mod tests;
mod time;

use std::sync::Arc;

pub use dynamic::{flag_in, list_items};
pub(crate) use effect::Effect;
pub use effect::{Fact, ImposedEffect};
pub(crate) use eval::Evaluator;
pub use eval::{Audience, EvalError};
pub use inputs::Inputs;
pub use lexer::quoted;
pub use memo::Memo;
use node::Node;
pub use pieces::Piece;
use scope::Known;
pub use scope::Scope;
pub use shortfall::{Atom, Closure};
pub use syntax::{Form, Syntax};
pub use template::{Reason, Template};
pub use time::TimeDependence;

use crate::{Problem, Value, ValueType};

/// An expression whose names, types and units have been checked.
#[derive(Clone, Debug)]
pub struct Expression {
    root: Node,
    value_type: ValueType,
    known: Known,
    text: Arc<str>,
    last_slot: usize,
    time_dependence: TimeDependence,
    /// The operands whose values explain why a condition is false.
    witnesses: Vec<Self>,
}

impl Expression {
    pub fn compile(text: &str, scope: &Scope<'_>, expected: Option<&ValueType>) -> Result<Self, Problem> {
        Self::from_syntax(&Syntax::parse(text)?, text, scope, expected)
    }

    /// `source` is the text that `syntax` was parsed from.
    pub fn from_syntax(
        syntax: &Syntax,
        source: &str,
        scope: &Scope<'_>,
        expected: Option<&ValueType>,
    ) -> Result<Self, Problem> {
        Self::checked(check::Checker::new(scope.clone()), syntax, source, expected)
    }

    /// Like `from_syntax`, but flags, numbers and texts mix as they do in BehaviorTree.CPP.
    pub fn of_tree(
        syntax: &Syntax,
        source: &str,
        scope: &Scope<'_>,
        expected: Option<&ValueType>,
    ) -> Result<Self, Problem> {
        Self::checked(check::Checker::of_tree(scope.clone()), syntax, source, expected)
    }

    /// An expression that has no text of its own.
    fn of_node(root: Node, value_type: ValueType) -> Self {
        Self {
            time_dependence: root.time_dependence(),
            root,
            value_type,
            known: Known::Nothing,
            text: "".into(),
            last_slot: 0,
            witnesses: Vec::new(),
        }
    }

    fn checked(
        mut checker: check::Checker<'_>,
        syntax: &Syntax,
        source: &str,
        expected: Option<&ValueType>,
    ) -> Result<Self, Problem> {
        let typed = match expected {
            Some(expected) => checker.check_as(syntax, expected)?,
            None => checker.check(syntax)?,
        };
        let text = Arc::from(source.get(syntax.span.clone()).unwrap_or_default());
        let last_slot = checker.last_slot;
        Ok(Self { known: typed.known, text, last_slot, ..Self::of_node(typed.node, typed.value_type) })
    }

    /// A condition that can say which values made it false.
    pub fn explainable(syntax: &Syntax, source: &str, scope: &Scope<'_>) -> Result<Self, Problem> {
        let mut expression = Self::from_syntax(syntax, source, scope, Some(&ValueType::FLAG))?;
        let mut operands = Vec::new();
        check::collect_operands(syntax, &mut operands);
        for operand in operands.into_iter().filter(|operand| operand.span != syntax.span) {
            if let Ok(witness) = Self::from_syntax(operand, source, scope, None)
                && !expression.witnesses.iter().any(|earlier| earlier.text == witness.text)
            {
                expression.witnesses.push(witness);
            }
        }
        Ok(expression)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value_type(&self) -> &ValueType {
        &self.value_type
    }

    /// Whether the expression's type is known only when it is evaluated.
    pub fn is_dynamic(&self) -> bool {
        self.known == Known::Dynamic
    }

    pub fn witnesses(&self) -> &[Self] {
        &self.witnesses
    }

    /// The highest slot of its scope that the expression reads.
    pub(crate) fn last_slot(&self) -> usize {
        self.last_slot
    }
}

/// The value of an expression that names nothing, such as `40 Nm`.
pub fn constant(syntax: &Syntax, expected: Option<&ValueType>) -> Result<(Value, ValueType), Problem> {
    let expression = Expression::from_syntax(syntax, "", &Scope::default(), expected)?;
    let value = Evaluator::new(None, Vec::new()).value(&expression);
    let value = value.map_err(|error| Problem::new(error.to_string()).at(syntax.span.clone()))?;
    Ok((value, expression.value_type))
}
