//! Splits a condition of the form `all(…)` into one condition for each of its objects.

use super::node::{Node, Quantifier};
use super::{Closure, Evaluator, Expression};
use crate::{Value, World};

/// The condition of an `all(…)`, for one of its objects.
#[derive(Clone)]
pub struct Piece {
    expression: Expression,
    slots: Vec<Option<Value>>,
}

impl Piece {
    pub fn closure(&self) -> Closure<'_> {
        Closure { expression: &self.expression, slots: &self.slots }
    }
}

/// Each `all(…)` that the whole condition needs, with the condition on its objects.
fn universals(node: &Node) -> Vec<(&Node, &Node)> {
    match node {
        Node::Binary("&&", left, right) => [universals(left), universals(right)].concat(),
        Node::Quantified(Quantifier::All, _, Some(condition)) => vec![(node, condition)],
        _ => Vec::new(),
    }
}

impl Evaluator<'_> {
    fn objects_of(&mut self, universal: &Node) -> Vec<Value> {
        let Node::Quantified(_, domain, _) = universal else { return Vec::new() };
        self.items(domain).unwrap_or_default()
    }

    fn holds_for(&mut self, condition: &Node, item: &Value) -> bool {
        self.slots.push(item.clone());
        let holds = self.node_value(condition).is_ok_and(|value| value.is_true());
        self.slots.pop();
        holds
    }
}

impl Closure<'_> {
    /// The pieces that do not hold, in order. Each is made only when its function is called.
    pub fn unmet_pieces<'a>(&'a self, world: &'a World) -> impl Iterator<Item = impl FnOnce() -> Piece> {
        universals(&self.expression.root).into_iter().flat_map(move |(universal, condition)| {
            let mut evaluator = self.evaluator(world);
            let unmet = evaluator
                .objects_of(universal)
                .into_iter()
                .filter(move |item| !evaluator.holds_for(condition, item));
            unmet.map(move |item| {
                move || Piece {
                    expression: Expression {
                        root: condition.clone(),
                        time_dependence: condition.time_dependence(),
                        ..self.expression.clone()
                    },
                    slots: self.slots.iter().cloned().chain([Some(item)]).collect(),
                }
            })
        })
    }

    /// Work goes through an `all(…)` from its start, so its last object shows soonest that it does not hold.
    pub(super) fn lacks_last_piece(&self, evaluator: &mut Evaluator<'_>) -> bool {
        let Node::Quantified(Quantifier::All, domain, Some(condition)) = &self.expression.root else {
            return false;
        };
        evaluator.last_item(domain).is_some_and(|item| !evaluator.holds_for(condition, &item))
    }
}
