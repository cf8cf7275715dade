//! Chooses among the verbs that share a name.

use itertools::Itertools;

use crate::catalog::{InterfaceId, Verb, VerbId};
use crate::{ObjectId, World};

impl World {
    /// The verbs that a request may mean, in the order in which they are tried.
    ///
    /// A verb that applies to a target itself rules out those that apply only to its parts, even if it is then
    /// refused. Otherwise `remove relay` could take out one of the relay's screws.
    pub(crate) fn overloads(&self, name: &str, targets: &[ObjectId]) -> Vec<(VerbId, &Verb)> {
        let is_meant =
            |verb: &Verb| verb.name == name && !verb.approaches && verb.targets.len() == targets.len();
        let mut overloads = self.catalog().all_verbs().filter(|(_, verb)| is_meant(verb)).collect_vec();
        if overloads.len() > 1 {
            let fewest = overloads.iter().filter_map(|(_, verb)| self.parts_needed(verb, targets)).min();
            overloads.retain(|(_, verb)| self.parts_needed(verb, targets) == fewest);
        }
        overloads
    }

    /// The interface that each of a verb's targets must have.
    pub(crate) fn target_interfaces(&self, verb: &Verb) -> impl Iterator<Item = InterfaceId> {
        let roles = &self.catalog().relation(verb.kind).roles;
        verb.targets.iter().map(|role| roles[*role].needs)
    }

    /// How many targets would have to stand for one of their parts. None if the verb does not apply at all.
    pub(super) fn parts_needed(&self, verb: &Verb, targets: &[ObjectId]) -> Option<usize> {
        let needs_part = |(interface, target): (InterfaceId, &ObjectId)| {
            Some(usize::from(self.implementers(*target, interface).first()? != target))
        };
        self.target_interfaces(verb).zip(targets).map(needs_part).sum()
    }
}
