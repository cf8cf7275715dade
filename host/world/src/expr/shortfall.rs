//! Breaks a false condition down into the changes that would make it true.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::node::{Function, Node, Quantifier};
use super::syntax::COMPARISONS;
use super::{Evaluator, Expression};
use crate::means::{Need, Read, Shortfall};
use crate::{Audience, EvalError, ObjectId, Phrase, Value, World};

/// An expression, with values for those slots of its scope that are bound.
#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub expression: &'a Expression,
    pub slots: &'a [Option<Value>],
}

/// An indivisible condition, such as a comparison or a flag, with the values of its slots and the wanted
/// result.
#[derive(Debug)]
pub struct Atom {
    node: Node,
    slots: Vec<Value>,
    is_wanted: bool,
    pub(crate) key: String,
    /// Nothing can change its result.
    pub(crate) is_fixed: bool,
    /// It is about a field of what `first(…)` finds, and a verb sets that field. So it is met by work on that object,
    /// and not by putting another in its place.
    keeps_found: bool,
}

impl Closure<'_> {
    pub(super) fn evaluator<'w>(&self, world: &'w World) -> Evaluator<'w> {
        Evaluator::with_slots(world, self.slots.iter().cloned())
    }

    pub fn value(&self, world: &World, audience: Audience) -> Result<Value, EvalError> {
        let mut evaluator = self.evaluator(world);
        let value = evaluator.value(self.expression);
        if evaluator.read_hidden && audience == Audience::Trainee { Err(EvalError::Hidden) } else { value }
    }

    /// False if the expression cannot be evaluated.
    pub fn holds(&self, world: &World) -> bool {
        let mut evaluator = self.evaluator(world);
        !self.lacks_last_piece(&mut evaluator)
            && evaluator.value(self.expression).is_ok_and(|value| value.is_true())
    }

    pub fn shortfall(&self, world: &World) -> Shortfall {
        self.shortfall_of(world, true)
    }

    /// What would have to change for the expression to evaluate to `is_wanted`.
    pub fn shortfall_of(&self, world: &World, is_wanted: bool) -> Shortfall {
        self.evaluator(world).shortfall(self.expression, is_wanted)
    }

    pub fn reads(&self, world: &World) -> Vec<Read> {
        self.evaluator(world).reads(&self.expression.root)
    }

    /// The objects that the expression names.
    pub fn objects(&self, world: &World) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        self.evaluator(world).add_named_objects(&self.expression.root, &mut objects);
        objects
    }

    pub(crate) fn comparands(&self, world: &World, changing: &[Read]) -> Vec<Value> {
        self.evaluator(world).comparands(&self.expression.root, changing).0
    }
}

impl Atom {
    fn evaluator<'w>(&self, world: &'w World) -> Evaluator<'w> {
        Evaluator::new(Some(world), self.slots.clone())
    }

    pub(crate) fn reads(&self, world: &World) -> Vec<Read> {
        let mut evaluator = self.evaluator(world);
        let of_found = self.keeps_found.then(|| evaluator.reads_of_found(&self.node)).flatten();
        of_found.unwrap_or_else(|| evaluator.reads(&self.node))
    }

    pub(crate) fn objects(&self, world: &World) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        self.evaluator(world).walk(&self.node, &mut |this, node| {
            let object = this.node_value(node).ok().and_then(|value| value.as_object());
            objects.extend(object);
            object.is_none()
        });
        let read = self.reads(world).into_iter().filter_map(|read| read.object);
        objects.into_iter().chain(read).unique().collect()
    }

    /// The values that the atom compares the `changing` fields with, then the differences between those
    /// values and the fields' current values.
    pub(crate) fn comparands(&self, world: &World, changing: &[Read]) -> Vec<Value> {
        let (named, present) = self.evaluator(world).comparands(&self.node, changing);
        let is_number = |value: &&Value| matches!(value, Value::Number(_));
        let steps = iproduct!(named.iter().filter(is_number), present.iter().filter(is_number))
            .map(|(bound, now)| Value::Number((bound.as_number() - now.as_number()).abs()));
        named.iter().cloned().chain(steps).collect()
    }

    pub(crate) fn gap(&self, world: &World) -> f64 {
        let mut evaluator = self.evaluator(world);
        if evaluator.evaluates_to(&self.node, self.is_wanted) {
            return 0.0;
        }
        let Node::Binary(_, left, right) = &self.node else { return 1.0 };
        match (evaluator.node_value(left), evaluator.node_value(right)) {
            (Ok(Value::Number(one)), Ok(Value::Number(other))) => (one - other).abs().max(f64::MIN_POSITIVE),
            _ => 1.0,
        }
    }
}

impl Evaluator<'_> {
    pub(crate) fn shortfall(&mut self, expression: &Expression, is_wanted: bool) -> Shortfall {
        self.node_shortfall(&expression.root, is_wanted)
    }

    fn evaluates_to(&mut self, node: &Node, is_wanted: bool) -> bool {
        self.node_value(node).is_ok_and(|value| value.is_true()) == is_wanted
    }

    fn node_shortfall(&mut self, node: &Node, is_wanted: bool) -> Shortfall {
        let (false, Ok(world)) = (self.evaluates_to(node, is_wanted), self.world()) else {
            return Shortfall::NONE;
        };
        let joined = |is_all: bool, parts: Vec<Shortfall>| {
            if is_all { Shortfall::all(parts) } else { Shortfall::any(parts) }
        };
        match node {
            Node::Unary("!", inner) if self.node_value(inner).is_ok() => {
                self.node_shortfall(inner, !is_wanted)
            }
            Node::Binary(operator @ ("&&" | "||"), left, right) => {
                let (is_all, first) =
                    ((*operator == "&&") == is_wanted, self.node_shortfall(left, is_wanted));
                if is_all && first.is_hopeless() {
                    first
                } else {
                    joined(is_all, vec![first, self.node_shortfall(right, is_wanted)])
                }
            }
            Node::Choice(test, then, otherwise) if self.is_fixed(test) => {
                let branch = if self.evaluates_to(test, true) { then } else { otherwise };
                self.node_shortfall(branch, is_wanted)
            }
            Node::Choice(test, then, otherwise) => Shortfall::any([
                Shortfall::all([self.node_shortfall(test, true), self.node_shortfall(then, is_wanted)]),
                Shortfall::all([self.node_shortfall(test, false), self.node_shortfall(otherwise, is_wanted)]),
            ]),
            Node::Quantified(quantifier, ..) if *quantifier != Quantifier::Count => {
                joined((*quantifier == Quantifier::All) == is_wanted, self.item_shortfalls(node, is_wanted))
            }
            Node::Binary(operator, left, right)
                if COMPARISONS.contains(operator)
                    && matches!(**left, Node::Quantified(Quantifier::Count, ..)) =>
            {
                let [count, bound] =
                    [left, right].map(|side| self.node_value(side).map_or(0.0, |value| value.as_number()));
                let must_rise = count < bound || (count == bound && operator.starts_with('>') == is_wanted);
                let parts = self.item_shortfalls(left, must_rise);
                Shortfall::Any(parts.into_iter().filter(|part| !part.is_none()).collect())
            }
            Node::Predicate(kind, arguments) => {
                let value = |argument: &Option<Node>| {
                    argument.as_ref().map(|operand| self.node_value(operand)).transpose()
                };
                match arguments.iter().map(value).collect::<Result<Vec<Option<Value>>, EvalError>>() {
                    Ok(pattern) if is_wanted => {
                        Shortfall::Need(Need::Relation { kind: *kind, pattern, is_wanted })
                    }
                    Ok(pattern) => world.need_to_end_all(world.matching_relations(*kind, &pattern)),
                    Err(_) => self.atom(node, is_wanted),
                }
            }
            Node::Function(Function::Idle, actor) if is_wanted => {
                let actor = self.node_value(&actor[0]).ok().and_then(|value| value.as_object());
                world.need_to_end_all(actor.into_iter().flat_map(|actor| world.active_requests(actor)))
            }
            _ => match self.node_value(node).ok().and_then(|value| value.as_object()) {
                Some(relation) if world.is_started_relation(relation) => world.need_to_end(relation),
                _ => self.atom(node, is_wanted),
            },
        }
    }

    /// The shortfall of a quantifier's condition for each of its items.
    fn item_shortfalls(&mut self, quantified: &Node, is_wanted: bool) -> Vec<Shortfall> {
        let Node::Quantified(_, domain, Some(condition)) = quantified else {
            return vec![Shortfall::IMPOSSIBLE];
        };
        let items = self.items(domain).unwrap_or_default();
        let item_shortfall = |item: Value| {
            self.slots.push(item);
            let shortfall = self.node_shortfall(condition, is_wanted);
            self.slots.pop();
            shortfall
        };
        items.into_iter().map(item_shortfall).collect()
    }

    /// Whether a condition is only about what objects are, and about fields that never change.
    fn is_fixed(&mut self, node: &Node) -> bool {
        let Ok(world) = self.world() else { return false };
        let mut is_plain = true;
        self.walk(node, &mut |_, piece| {
            is_plain &= !matches!(piece, Node::Function(..) | Node::Predicate(..));
            is_plain
        });
        is_plain && self.reads(node).into_iter().all(|read| world.is_constant(read))
    }

    /// A condition that reads a hidden field is reported as impossible, or a hint would reveal the field.
    fn atom(&mut self, node: &Node, is_wanted: bool) -> Shortfall {
        if self.node_value(node).is_ok() && self.read_hidden {
            return Shortfall::IMPOSSIBLE.because(|| Phrase::engine("hidden_field", []));
        }
        let given = self.slots.len();
        let mut key = format!("{is_wanted}{node:?}");
        self.walk(node, &mut |this, piece| {
            if let Node::Slot { position, .. } = piece
                && *position < given
            {
                key += &format!("{:?}", this.slots[*position]);
            }
            true
        });
        let world = self.world().ok();
        let is_set_by_verb = |read: &Read| {
            world.is_some_and(|world| world.catalog().verbs().any(|verb| verb.aspects.contains(&read.aspect)))
        };
        let atom = Atom {
            keeps_found: self.reads_of_found(node).is_some_and(|reads| reads.iter().any(is_set_by_verb)),
            node: node.clone(),
            slots: self.slots.clone(),
            is_wanted,
            key,
            is_fixed: self.is_fixed(node),
        };
        Shortfall::Need(Need::Truth(Arc::new(atom)))
    }
}
