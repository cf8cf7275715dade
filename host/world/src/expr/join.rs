//! Answers `any(each in TYPE: relation(each, other))` from the relations of `other`. A machine may have hundreds of
//! one type of part, and a goal asks this for each of their places.

use super::Evaluator;
use super::node::{Class, Domain, Node};
use crate::catalog::KindId;
use crate::{ObjectId, Value};

/// A quantifier over a class, whose condition only relates each member to objects that are already known.
pub(super) struct Join<'a> {
    class: &'a Class,
    kind: KindId,
    arguments: &'a [Option<Node>],
    /// The position of the member among the arguments.
    role: usize,
}

impl<'a> Join<'a> {
    /// `slot` is the position of the quantifier's variable.
    pub(super) fn of(domain: &'a Domain, condition: &'a Node, slot: usize) -> Option<Self> {
        let (Domain::Class(class), Node::Predicate(kind, arguments)) = (domain, condition) else {
            return None;
        };
        let role = arguments.iter().position(
            |argument| matches!(argument, Some(Node::Slot { position, .. }) if *position == slot),
        )?;
        let join = Self { class, kind: *kind, arguments, role };
        let is_known = |argument: &Node| match argument {
            Node::Slot { position, .. } => *position < slot,
            other => matches!(other, Node::Constant(_) | Node::Part(_)),
        };
        (join.others().next().is_some() && join.others().all(is_known)).then_some(join)
    }

    fn others(&self) -> impl Iterator<Item = &'a Node> {
        let others = self.arguments.iter().enumerate().filter(|(role, _)| *role != self.role);
        others.filter_map(|(_, argument)| argument.as_ref())
    }
}

impl Evaluator<'_> {
    /// The only members that can meet the join's condition. None if its other arguments cannot be evaluated.
    pub(super) fn joined(&mut self, join: &Join<'_>) -> Option<Vec<Value>> {
        let world = self.world().ok()?;
        let mut pattern = vec![None; join.arguments.len()];
        for (role, argument) in join.arguments.iter().enumerate().filter(|(role, _)| *role != join.role) {
            pattern[role] = argument.as_ref().map(|argument| self.eval(argument)).transpose().ok()?;
        }
        let participants =
            world.relations_like(join.kind, &pattern).flat_map(|relation| world.state.participants(relation));
        // A whole counts as related when one of its parts is.
        let wholes = participants.flat_map(|participant| world.content.with_owners(participant));
        Some(wholes.filter(|whole| join.class.contains(*whole, world)).map(Value::object).collect())
    }

    /// Whether the join reads the relations of its members alone, whichever objects they are related to.
    pub(super) fn reads_only_members(&self, join: &Join<'_>) -> bool {
        let Ok(world) = self.world() else { return false };
        let are_things = |members: &[ObjectId]| !members.iter().any(|member| world.is_humanoid(*member));
        join.role == 0 && join.class.members(world).is_some_and(are_things)
    }
}
