//! An index of the facts that nothing changes, which narrows the search for a quantifier's objects.

use std::collections::{BTreeMap, BTreeSet};

use itertools::chain;

use super::formula::{Formula, Pattern, Term};
use super::{Atom, Schema, Task};

pub(super) struct Statics<'a> {
    /// The predicates that are not static.
    changing: BTreeSet<&'a str>,
    /// The facts by their predicate, the position of an argument, and that argument.
    facts: BTreeMap<(&'a str, usize, &'a str), Vec<&'a Atom>>,
}

impl<'a> Statics<'a> {
    pub(super) fn new(task: &'a Task) -> Self {
        let others = chain(&task.axioms, task.timed_literals.iter().map(|(_, literal)| &literal.effects));
        let changes =
            chain(task.schemas.iter().flat_map(Schema::changes), others.flat_map(|effects| &effects.changes));
        let heads = task.derived.iter().flatten().map(|rule| &rule.head);
        let patterns = changes.map(|change| &change.pattern).chain(heads);
        let changing: BTreeSet<&str> =
            patterns.map(|pattern| pattern.predicate.as_str()).chain(["="]).collect();
        let mut facts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for atom in task.start.iter().filter(|atom| !changing.contains(atom[0].as_str())) {
            for (position, argument) in atom[1..].iter().enumerate() {
                facts.entry((atom[0].as_str(), position, argument.as_str())).or_default().push(atom);
            }
        }
        Self { changing, facts }
    }

    /// The only values of the first unbound variable that can give a formula a truth. None if any might.
    pub(super) fn candidates(
        &self,
        formula: &'a Formula,
        truth: bool,
        bound: &[&'a str],
    ) -> Option<Vec<&'a str>> {
        let of = |part| self.candidates(part, truth, bound);
        match (formula, truth) {
            (Formula::Atom(pattern), true) => self.matches(pattern, bound),
            (Formula::Not(inner), _) => self.candidates(inner, !truth, bound),
            (Formula::And(all), true) | (Formula::Or(all), false) => {
                all.iter().filter_map(of).min_by_key(Vec::len)
            }
            (Formula::And(all) | Formula::Or(all), _) => {
                Some(all.iter().map(of).collect::<Option<Vec<_>>>()?.concat())
            }
            (Formula::Exists(_, inner), true) | (Formula::Forall(_, inner), false) => of(inner),
            _ => None,
        }
    }

    fn matches(&self, Pattern { predicate, terms }: &'a Pattern, bound: &[&'a str]) -> Option<Vec<&'a str>> {
        let wanted = terms.iter().position(|term| *term == Term::Variable(bound.len()));
        let wanted = wanted.filter(|_| !self.changing.contains(predicate.as_str()))?;
        let sharing = |(position, term): (usize, &'a Term)| {
            let argument = match term {
                Term::Name(name) => name.as_str(),
                Term::Variable(variable) => bound.get(*variable)?,
                Term::Nested(_) => return None,
            };
            Some(self.facts.get(&(predicate.as_str(), position, argument)).map_or(&[][..], Vec::as_slice))
        };
        let fewest = terms.iter().enumerate().filter_map(sharing).min_by_key(|facts| facts.len())?;
        Some(fewest.iter().filter_map(|atom| Some(atom.get(wanted + 1)?.as_str())).collect())
    }
}
