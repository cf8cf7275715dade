//! Finds the part of a state that expressions can read, so that they need not be evaluated while it stays the same.

use std::sync::Arc;

use itertools::Itertools;

use super::Expression;
use super::node::{Class, Domain, Function, Node};
use crate::World;
use crate::catalog::{Catalog, InterfaceId, Intrinsic, KindId};

/// What some expressions may read, besides which of the scenario's objects there are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Inputs {
    pub(crate) columns: Arc<[(KindId, usize)]>,
    /// The kinds whose relations count. None if any relation may, and what carries what.
    pub(crate) kinds: Option<Arc<[KindId]>>,
}

impl Inputs {
    /// None if an expression reads a pose, the time or a smart event, which no stamp covers.
    pub fn of<'a>(expressions: impl IntoIterator<Item = &'a Expression>, catalog: &Catalog) -> Option<Self> {
        let nodes =
            expressions.into_iter().flat_map(|expression| expression.root.with_descendants()).collect_vec();
        let columns: Vec<_> = nodes.iter().map(|node| columns_of(node, catalog)).collect::<Option<_>>()?;
        let columns: Arc<[_]> = columns.concat().into_iter().sorted().dedup().collect();
        let kinds: Option<Vec<_>> = nodes.iter().map(|node| kinds_of(node, catalog)).collect();
        let kinds =
            kinds.map(|kinds| kinds.concat().into_iter().chain(columns.iter().map(|(kind, _)| *kind)));
        Some(Self { kinds: kinds.map(|kinds| kinds.sorted().dedup().collect()), columns })
    }

    /// Whether the expressions may have different values in two states of one run.
    pub fn may_differ(&self, one: &World, other: &World) -> bool {
        !one.state.differs_only_in_poses(&other.state)
            && !one.state.agrees_with(&other.state.stamp(self), self)
    }
}

impl Expression {
    /// Whether it reads the fields of the objects in its own slots alone.
    pub(crate) fn reads_only_slots(&self) -> bool {
        self.root.with_descendants().into_iter().all(|node| match node {
            Node::Field(object, _) | Node::Own(object, ..) => matches!(**object, Node::Slot { .. }),
            Node::Predicate(_, arguments) => {
                matches!(arguments.iter().flatten().next(), Some(Node::Slot { .. }))
            }
            other => !matches!(other, Node::Quantified(..)),
        })
    }
}

fn intrinsics(node: &Node) -> impl Iterator<Item = Intrinsic> {
    let candidates = if let Node::Field(_, candidates) = node { &candidates[..] } else { &[] };
    let own = candidates.iter().filter(|(interface, _)| *interface == InterfaceId::OBJECT);
    own.map(|(_, field)| Intrinsic::ALL[*field])
}

/// The columns that a node itself reads.
fn columns_of(node: &Node, catalog: &Catalog) -> Option<Vec<(KindId, usize)>> {
    use Intrinsic::{Event, Heading, Position};
    let stored = |(interface, field): (InterfaceId, usize)| {
        catalog.kinds().filter_map(move |(id, kind)| Some((id, kind.columns_of(interface)?[field])))
    };
    match node {
        _ if intrinsics(node).any(|intrinsic| matches!(intrinsic, Position | Heading | Event)) => None,
        Node::Field(_, candidates) => Some(candidates.iter().copied().flat_map(stored).collect()),
        Node::Own(_, kind, column) => Some(vec![(*kind, *column)]),
        Node::Nearby(..) | Node::Function(Function::Distance | Function::Inside | Function::Time, _) => None,
        _ => Some(Vec::new()),
    }
}

/// The kinds whose relations a node itself looks for.
fn kinds_of(node: &Node, catalog: &Catalog) -> Option<Vec<KindId>> {
    match node {
        _ if intrinsics(node).any(|intrinsic| intrinsic != Intrinsic::Owner) => None,
        Node::Predicate(kind, _) => Some(vec![*kind]),
        Node::Test(_, Class::Interface(id)) | Node::Quantified(_, Domain::Class(Class::Interface(id)), _) => {
            let providers = catalog.kinds().filter(|(_, kind)| kind.columns_of(*id).is_some());
            (*id != InterfaceId::OBJECT).then(|| providers.map(|(kind, _)| kind).collect())
        }
        // A conversion may name a relation.
        Node::Child(..) | Node::Function(Function::Idle, _) | Node::Convert(..) | Node::LooseBinary(..) => {
            None
        }
        _ => Some(Vec::new()),
    }
}
