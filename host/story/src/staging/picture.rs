//! Where the logic has each thing, as a story goes on.

use std::collections::BTreeMap;

use super::Stager;
use super::lexicon::Role;
use crate::pddl::{Atom, Passage};

/// For each thing, the atoms that place it and their holders, the latest last. Sloppy domains leave several.
#[derive(Clone, Default)]
pub(super) struct Facts(BTreeMap<String, Vec<(Atom, String)>>);

impl Stager<'_> {
    /// The thing that an atom places, and its place or holder.
    pub(super) fn placing(&self, atom: &Atom) -> Option<[String; 2]> {
        let meaning =
            self.mapping.predicates.get(&atom[0]).filter(|own| own.variables.len() + 1 == atom.len())?;
        let value = |side: &str| {
            let side: String = side.to_lowercase();
            meaning
                .variables
                .iter()
                .position(|own| *own == side)
                .map_or(side, |position| atom[position + 1].clone())
        };
        meaning.whereabouts().map(|sides| sides.map(value)).filter(|[thing, holder]| thing != holder)
    }
}

impl Facts {
    pub(super) fn first(stager: &Stager<'_>) -> Self {
        let mut atoms: Vec<&Atom> =
            stager.checked.start.iter().filter(|atom| stager.placing(atom).is_some()).collect();
        // Of two who have one thing, the one who uses it first is seen with it.
        let first_use = |atom: &&Atom| {
            stager.checked.passages.iter().position(|own| own.read.contains(*atom)).unwrap_or(usize::MAX)
        };
        atoms.sort_by_cached_key(|atom| std::cmp::Reverse(first_use(atom)));
        let mut facts: Self = Self::default();
        atoms.into_iter().for_each(|atom| _ = facts.set(stager, atom, true));
        facts
    }

    fn set(&mut self, stager: &Stager<'_>, atom: &Atom, is_true: bool) -> Option<String> {
        let [thing, holder]: [String; 2] = stager.placing(atom)?;
        let own: &mut Vec<(Atom, String)> = self.0.entry(thing.clone()).or_default();
        own.retain(|(other, _)| other != atom);
        own.extend(is_true.then(|| (atom.clone(), holder)));
        Some(thing)
    }

    /// Gives the things that it has touched, in the order of its arguments.
    pub(super) fn follow(&mut self, stager: &Stager<'_>, passage: &Passage) -> Vec<String> {
        let mut things: Vec<String> =
            passage.changed.iter().filter_map(|(atom, is_true)| self.set(stager, atom, *is_true)).collect();
        things.sort_by_cached_key(|thing| {
            (passage.arguments.iter().position(|own| own == thing), thing.clone())
        });
        things.dedup();
        things
    }

    pub(super) fn holders(&self, thing: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.0.get(thing).into_iter().flatten().map(|(_, holder)| holder.as_str())
    }

    /// A prop that is both in a place and in somebody's hand is in the hand. A horse that is both is in the place.
    pub(super) fn holder(&self, stager: &Stager<'_>, thing: &str) -> Option<&str> {
        let is_prop: bool = stager.is(thing, Role::Prop);
        let staged = || self.holders(thing).filter(|holder| stager.role(holder).is_some());
        staged().rfind(|holder| stager.is(holder, Role::Place) != is_prop).or_else(|| staged().next_back())
    }
}
