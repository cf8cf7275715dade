//! Finds the fields and relations that an expression reads, in every branch, and the values that it compares
//! them with.

use itertools::Itertools;

use super::Evaluator;
use super::join::Join;
use super::node::{Domain, Function, Node, Quantifier};
use crate::catalog::Intrinsic;
use crate::means::{Aspect, Read};
use crate::{ObjectId, Value};

impl Node {
    /// The number of nodes in the tree.
    pub(super) fn size(&self) -> usize {
        self.with_descendants().len()
    }

    pub(super) fn with_descendants(&self) -> Vec<&Self> {
        let mut nodes = vec![self];
        let mut next = 0;
        while let Some(node) = nodes.get(next).copied() {
            nodes.extend(node.children());
            if let Self::Quantified(_, domain, condition) = node {
                nodes.extend(condition.as_deref());
                nodes.extend(if let Domain::List(list) = domain { Some(&**list) } else { None });
            }
            next += 1;
        }
        nodes
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Constant(_) | Self::Part(_) | Self::Slot { .. } | Self::Quantified(..) => Vec::new(),
            Self::List(items) | Self::Vector(items) | Self::Function(_, items) => items.iter().collect(),
            Self::Axis(inner, _)
            | Self::Field(inner, _)
            | Self::Own(inner, ..)
            | Self::Child(inner, _)
            | Self::Test(inner, _)
            | Self::Convert(inner, _)
            | Self::Unary(_, inner) => vec![inner],
            Self::Predicate(_, arguments) => arguments.iter().flatten().collect(),
            Self::Nearby(_, arguments) => arguments.iter().collect(),
            Self::LooseBinary(_, left, right) | Self::Binary(_, left, right) => vec![left, right],
            Self::Choice(test, then, otherwise) => vec![test, then, otherwise],
        }
    }
}

impl Evaluator<'_> {
    /// Calls `visit` on a node and, if it returns true, on the node's children in turn. A quantifier's
    /// condition is visited once for each item.
    pub(super) fn walk(&mut self, node: &Node, visit: &mut impl FnMut(&mut Self, &Node) -> bool) {
        if !visit(self, node) {
            return;
        }
        node.children().into_iter().for_each(|child| self.walk(child, visit));
        if let Node::Quantified(_, domain, Some(condition)) = node {
            for item in self.items(domain).unwrap_or_default() {
                self.slots.push(item);
                self.walk(condition, visit);
                self.slots.pop();
            }
        }
    }

    pub(super) fn reads(&mut self, node: &Node) -> Vec<Read> {
        let (mut reads, mut joins) = (Vec::new(), Vec::new());
        self.walk(node, &mut |this, node| {
            // Inside another quantifier, such a join reads the same for each of the outer items.
            if joins.contains(&std::ptr::from_ref(node)) {
                return false;
            }
            if let Node::Quantified(_, domain, Some(condition)) = node
                && Join::of(domain, condition, this.slots.len())
                    .is_some_and(|join| this.reads_only_members(&join))
            {
                joins.push(std::ptr::from_ref(node));
            }
            reads.extend(this.direct_reads(node));
            true
        });
        reads.into_iter().sorted().dedup().collect()
    }

    /// What a node reads of the objects that each `first(…)` in it finds. None if there is no `first`, or one finds nothing.
    pub(super) fn reads_of_found(&mut self, node: &Node) -> Option<Vec<Read>> {
        let (mut reads, mut found) = (Vec::new(), Vec::new());
        self.walk(node, &mut |this, node| {
            let is_search = matches!(node, Node::Quantified(Quantifier::First, ..));
            match is_search {
                true => found.push(this.node_value(node).is_ok_and(|value| value.as_object().is_some())),
                false => reads.extend(this.direct_reads(node)),
            }
            !is_search
        });
        (!found.is_empty() && !found.contains(&false)).then(|| reads.into_iter().sorted().dedup().collect())
    }

    /// Adds the objects that a node names. Those that a quantifier draws from a whole type are not named.
    pub(super) fn add_named_objects(&mut self, node: &Node, found: &mut Vec<ObjectId>) {
        match node {
            Node::Constant(_) | Node::Part(_) | Node::Slot { hidden: false, .. } | Node::Child(..) => {
                found.extend(self.node_value(node).ok().and_then(|value| value.as_object()));
            }
            Node::Quantified(_, domain, Some(condition)) => {
                let listed =
                    matches!(domain, Domain::List(_)).then(|| self.items(domain).unwrap_or_default());
                for item in listed.unwrap_or(vec![Value::default()]) {
                    self.slots.push(item);
                    self.add_named_objects(condition, found);
                    self.slots.pop();
                }
            }
            _ => node.children().into_iter().for_each(|child| self.add_named_objects(child, found)),
        }
    }

    fn direct_reads(&mut self, node: &Node) -> Vec<Read> {
        let Ok(world) = self.world() else { return Vec::new() };
        // `Some(None)` is an unbound slot, which could be any object. `None` means that there is no object to
        // read.
        let mut find = |node: &Node| -> Option<Option<ObjectId>> {
            self.node_value(node).map_or(Some(None), |value| value.as_object().map(Some))
        };
        let read = |object: Option<ObjectId>, aspect: Aspect| Read { object, aspect };
        match node {
            Node::Field(object, candidates) => {
                let Some(object) = find(object) else { return Vec::new() };
                let is_present = |interface| object.is_none_or(|object| world.has(object, interface));
                let present = candidates.iter().filter(|candidate| is_present(candidate.0));
                present.map(|(interface, field)| read(object, Aspect::Field(*interface, *field))).collect()
            }
            Node::Own(object, kind, column) => {
                let aspect = Aspect::of_column(world.catalog(), *kind, *column);
                Vec::from_iter(find(object).map(|object| read(object, aspect)))
            }
            Node::Predicate(kind, arguments) => {
                let mut objects: Vec<_> = arguments.iter().flatten().filter_map(find).collect();
                objects.sort_by_key(|object| object.is_some_and(|object| world.is_humanoid(object)));
                let Some(Some(subject)) = objects.first() else {
                    return vec![read(None, Aspect::Relation(*kind))];
                };
                let whole = world.content.with_parts(*subject);
                whole.map(|object| read(Some(object), Aspect::Relation(*kind))).collect()
            }
            Node::Function(Function::Time, _) => vec![read(None, Aspect::Time)],
            Node::Function(Function::Distance | Function::Inside, arguments) => {
                let objects = arguments.iter().filter_map(find);
                objects.map(|object| read(object, Intrinsic::Position.aspect())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Looks at the comparisons that read something in `changing`. Returns the values of their largest
    /// subexpressions that do not change, and then the current values of the fields that do.
    pub(super) fn comparands(&mut self, root: &Node, changing: &[Read]) -> (Vec<Value>, Vec<Value>) {
        let depends =
            |this: &mut Self, node: &Node| this.reads(node).iter().any(|read| changing.contains(read));
        let mut values = Vec::new();
        let mut present = Vec::new();
        self.walk(root, &mut |this, node| {
            let is_logic =
                matches!(node, Node::Binary("&&" | "||", ..) | Node::Unary("!", _) | Node::Quantified(..));
            if is_logic || !depends(this, node) {
                return is_logic;
            }
            this.walk(node, &mut |this, piece| {
                let is_open = depends(this, piece);
                let is_leaf = matches!(piece, Node::Field(..) | Node::Own(..));
                let value = this.node_value(piece).ok().filter(|_| !this.read_hidden);
                // A field's current value is needed too, for a parameter that is added to the field.
                match is_open {
                    true => present.extend(value.filter(|_| is_leaf)),
                    false => values.extend(value),
                }
                is_open && !is_leaf
            });
            false
        });
        (values, present)
    }
}
