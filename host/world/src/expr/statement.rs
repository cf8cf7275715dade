//! Inspects the statements of a tree's script, in which an assignment can appear inside an expression.

use super::syntax::{Form, Syntax};

impl Syntax {
    /// The placeholder names that `split_operands` gives the operands. No blackboard entry can have these
    /// names.
    pub const OPERANDS: [&str; 2] = ["#left", "#right"];

    /// Whether the expression, or one of its operands, assigns to a name.
    pub fn assigns(&self) -> bool {
        match &self.form {
            Form::Assignment(_, target, _) => matches!(target.form, Form::Name(_)),
            Form::Unary(_, operand) => operand.assigns(),
            Form::Binary(_, left, right) => left.assigns() || right.assigns(),
            Form::Choice(test, then, otherwise) => test.assigns() || then.assigns() || otherwise.assigns(),
            _ => false,
        }
    }

    /// The three parts of `test ? then : otherwise`.
    pub fn as_choice(&self) -> Option<[&Self; 3]> {
        let Form::Choice(test, then, otherwise) = &self.form else { return None };
        Some([test, then, otherwise])
    }

    /// An operator's operands, and the same operation on the names in `OPERANDS`.
    pub fn split_operands(&self) -> Option<(Vec<&Self>, Self)> {
        let [first, second] = Self::OPERANDS
            .map(|name| Box::new(Self { form: Form::Name(name.to_owned()), span: self.span.clone() }));
        let (operands, form) = match &self.form {
            Form::Unary(operator, operand) => (vec![&**operand], Form::Unary(operator, first)),
            Form::Binary(operator, left, right) => {
                (vec![&**left, &**right], Form::Binary(operator, first, second))
            }
            _ => return None,
        };
        Some((operands, Self { form, span: self.span.clone() }))
    }
}
