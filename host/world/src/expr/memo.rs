//! Remembers a quantified condition's result until something that it reads has changed. A rule over all the parts of
//! a machine would otherwise cost more than the rest of a tick.

use std::sync::Arc;

use super::node::Node;
use super::{Closure, Inputs};
use crate::state::Stamp;
use crate::{Value, World};

/// The last evaluation of one expression.
#[derive(Clone)]
pub struct Memo {
    /// None if the expression is not remembered.
    inputs: Option<Inputs>,
    last: Option<Arc<Evaluation>>,
}

struct Evaluation {
    stamp: Stamp,
    slots: Vec<Option<Value>>,
    result: Option<bool>,
}

impl Memo {
    pub fn new(closure: &Closure<'_>, world: &World) -> Self {
        let nodes = closure.expression.root.with_descendants();
        let is_costly = nodes.iter().any(|node| matches!(node, Node::Quantified(..)));
        Self { inputs: Inputs::of([closure.expression], world.catalog()).filter(|_| is_costly), last: None }
    }

    /// The result of `test`, which evaluates the closure. With it comes the memo to keep, if that has changed.
    pub fn result(
        &self,
        closure: &Closure<'_>,
        world: &World,
        test: impl FnOnce() -> Option<bool>,
    ) -> (Option<bool>, Option<Self>) {
        let Some(inputs) = &self.inputs else { return (test(), None) };
        let is_current = |last: &&Arc<Evaluation>| {
            last.slots == closure.slots && world.state.agrees_with(&last.stamp, inputs)
        };
        let result = match self.last.as_ref().filter(is_current) {
            Some(last) if world.state.has_structure_of(&last.stamp) => return (last.result, None),
            // Other relations have changed, and a new stamp spares looking at them again.
            Some(last) => last.result,
            None => test(),
        };
        let last = Evaluation { stamp: world.state.stamp(inputs), slots: closure.slots.to_vec(), result };
        (result, Some(Self { inputs: self.inputs.clone(), last: Some(Arc::new(last)) }))
    }
}
