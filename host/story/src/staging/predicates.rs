//! Guesses which predicates say where things are, from what effects do with them.

use std::collections::{BTreeMap, BTreeSet};

use super::lexicon::{meaning_of, words};
use super::{STAGE, STAGEHAND, Stager};
use crate::mapping::Meaning;
use crate::pddl::{Atom, Change, Schema, Term};

/// A predicate of two arguments, and which of them is the thing. The other is where it is.
type Reading<'a> = (&'a str, usize);

/// Each delete of an action, with each of its adds.
fn swaps(schema: &Schema) -> impl Iterator<Item = (&Change, &Change)> {
    let plain =
        move |adds: bool| schema.changes().filter(move |change| change.is_plain() && change.adds == adds);
    plain(false).flat_map(move |deleted| plain(true).map(move |added| (deleted, added)))
}

impl<'a> Stager<'a> {
    /// Every atom that is ever true.
    pub(super) fn atoms(&self) -> impl Iterator<Item = &'a Atom> + use<'a> {
        let added = self
            .checked
            .passages
            .iter()
            .flat_map(|passage| &passage.changed)
            .filter(|(_, is_true)| **is_true);
        self.checked.start.iter().chain(added.map(|(atom, _)| atom))
    }

    /// `at`, `holds` or `inside`, if its name says so: `at`, `lift-at`, `has-car`, but not `in-city`, `held-up` or `has-proposed`.
    pub(super) fn hint(&self, predicate: &str) -> Option<&'a str> {
        let (own, list): (Vec<String>, _) = (words(self.task.spell(predicate)), &self.lexicon.whereabouts);
        let first: Option<&str> = meaning_of(list, own.first()?).filter(|meaning| *meaning != "inside");
        let is_idiom = |word: &String| self.lexicon.is(word, "particles") || word.ends_with("ed");
        meaning_of(list, own.last()?).or(first.filter(|_| !own.last().is_some_and(is_idiom)))
    }

    /// Of each thing that the start gives a place under this reading, how many places.
    fn spread(&self, (predicate, thing): Reading<'_>) -> BTreeMap<&'a str, usize> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for atom in self.checked.start.iter().filter(|atom| atom.len() == 3 && atom[0] == predicate) {
            *counts.entry(&atom[1 + thing]).or_default() += 1;
        }
        counts
    }

    /// The evidence of effects for each reading: a thing leaves one holder for another, or for an accepted predicate.
    fn votes(&self, accepted: &BTreeMap<&str, usize>) -> BTreeMap<Reading<'a>, usize> {
        let mut votes: BTreeMap<Reading<'_>, usize> = BTreeMap::new();
        for (one, other) in
            self.task.schemas.iter().flat_map(swaps).flat_map(|(one, other)| [(one, other), (other, one)])
        {
            let (known, new) = (&one.pattern, &other.pattern);
            for thing in (0..2).filter(|_| new.terms.len() == 2 && known.terms.len() == 2) {
                let is_move: bool = known.predicate == new.predicate
                    && known.terms[thing] == new.terms[thing]
                    && known.terms != new.terms;
                let is_handed: bool = accepted
                    .get(known.predicate.as_str())
                    .is_some_and(|own| known.terms[*own] == new.terms[thing]);
                *votes.entry((&new.predicate, thing)).or_default() +=
                    usize::from(is_move) + usize::from(is_handed);
            }
        }
        votes
    }

    fn whereabouts(&self) -> BTreeMap<&'a str, usize> {
        let binary: BTreeSet<&str> =
            self.atoms().filter(|atom| atom.len() == 3).map(|atom| atom[0].as_str()).collect();
        let (mut accepted, mut placed): (BTreeMap<&str, usize>, BTreeSet<&str>) = Default::default();
        loop {
            let votes: BTreeMap<Reading<'_>, usize> = self.votes(&accepted);
            let open = binary
                .iter()
                .filter(|own| !accepted.contains_key(**own))
                .flat_map(|own| [(*own, 0), (*own, 1)]);
            let score = |reading: Reading<'a>| {
                let (hint, spread) = (self.hint(reading.0), self.spread(reading));
                let support: usize = votes.get(&reading).copied().unwrap_or(0);
                // A thing is in one place, so what another predicate places all along says something else of it.
                let is_elsewhere: bool =
                    2 * spread.keys().filter(|thing| placed.contains(**thing)).count() > spread.len();
                let is_single: bool = 2 * spread.values().filter(|count| **count > 1).count() <= spread.len();
                let is_usual: bool = reading.1 == usize::from(hint == Some("holds"));
                let is_credible: bool = hint.is_some() || (support > 0 && is_single && !is_elsewhere);
                is_credible.then_some((
                    (is_single, support > 0, hint == Some("at"), hint.is_some(), support, is_usual),
                    reading,
                ))
            };
            let Some((_, best)) = open.filter_map(score).max() else { return accepted };
            accepted.insert(best.0, best.1);
            placed.extend(self.spread(best).into_keys());
        }
    }

    /// A predicate of one argument says where a thing is if it trades places with one that does, and never holds beside that.
    fn unary_whereabouts(&self, accepted: &BTreeMap<&str, usize>) -> BTreeSet<&'a str> {
        let mut found: BTreeSet<&str> = BTreeSet::new();
        let thing = |change: &'a Change, found: &BTreeSet<&str>| -> Option<&'a Term> {
            let predicate: &str = &change.pattern.predicate;
            change
                .pattern
                .terms
                .get(accepted.get(predicate).copied().or(found.contains(predicate).then_some(0))?)
        };
        for _ in 0..2 {
            for schema in &self.task.schemas {
                for (known, new) in swaps(schema).flat_map(|(one, other)| [(one, other), (other, one)]) {
                    let (predicate, own): (&str, &[Term]) = (&new.pattern.predicate, &new.pattern.terms);
                    let is_placed = |other: &'a Change| {
                        other.adds == new.adds
                            && other.pattern.predicate != predicate
                            && thing(other, &found) == own.first()
                    };
                    let is_named: bool = self.hint(predicate).is_some() || predicate.starts_with("on");
                    if own.len() == 1
                        && is_named
                        && thing(known, &found) == own.first()
                        && !schema.changes().any(is_placed)
                    {
                        found.insert(predicate);
                    }
                }
            }
        }
        found
    }

    pub(super) fn guess_predicates(&mut self) {
        let accepted: BTreeMap<&str, usize> = self.whereabouts();
        let unary: BTreeSet<&str> = self.unary_whereabouts(&accepted);
        // `at-robby` moves from one place to another, and says where somebody is who is no object.
        let is_roaming = |(one, other): &(&Change, &Change)| {
            one.pattern.predicate == other.pattern.predicate
                && one.pattern.terms.len() == 1
                && self.hint(&one.pattern.predicate) == Some("at")
        };
        let roaming: Option<&str> = self
            .task
            .schemas
            .iter()
            .flat_map(swaps)
            .find(is_roaming)
            .map(|(own, _)| own.pattern.predicate.as_str());
        let is_name = |word: &String| {
            meaning_of(&self.lexicon.whereabouts, word).is_none()
                && !self.lexicon.is(word, "vague")
                && !self.task.objects.contains(word)
        };
        let hand: String =
            roaming.and_then(|own| words(own).into_iter().find(is_name)).unwrap_or(STAGEHAND.to_owned());
        let mut meanings: BTreeMap<String, Meaning> = BTreeMap::new();
        let mut add = |predicate: &str, variables: &[&str], text: String| {
            meanings.insert(
                predicate.to_owned(),
                Meaning { variables: variables.iter().map(|own| own.to_string()).collect(), text },
            )
        };
        let placed: BTreeSet<&str> = self
            .atoms()
            .filter_map(|atom| Some(atom.get(1 + accepted.get(atom[0].as_str())?)?.as_str()))
            .collect();
        for (predicate, thing) in &accepted {
            let own = self.atoms().filter(|atom| atom.len() == 3 && atom[0] == *predicate);
            let holders: BTreeSet<&str> = own.map(|atom| atom[2 - thing].as_str()).collect();
            let is_nowhere: bool = 4 * holders.intersection(&placed).count() < holders.len();
            let (holder, text): (&str, String) = match self.hint(predicate) {
                Some("holds") if is_nowhere && roaming.is_some() => {
                    ("?holder", format!("?thing with {hand}"))
                }
                Some("at") | None if is_nowhere => ("?place", "?thing at ?place".to_owned()),
                _ => ("?holder", "?thing with ?holder".to_owned()),
            };
            add(predicate, &if *thing == 0 { ["?thing", holder] } else { [holder, "?thing"] }, text);
        }
        for predicate in unary {
            let is_held: bool = self.hint(predicate) == Some("holds") || roaming.is_some();
            add(
                predicate,
                &["?thing"],
                if is_held { format!("?thing with {hand}") } else { format!("?thing at {STAGE}") },
            );
        }
        roaming.map(|predicate| add(predicate, &["?place"], format!("{hand} at ?place")));
        let deleted = self.checked.passages.iter().flat_map(|passage| passage.changed.keys());
        for atom in self.atoms().chain(deleted).filter(|atom| (2..=3).contains(&atom.len())) {
            if let Some(fact) = meaning_of(&self.lexicon.states, &words(self.task.spell(&atom[0])).concat()) {
                let variables: Vec<String> =
                    ["?x", "?y"][..atom.len() - 1].iter().map(|own| own.to_string()).collect();
                meanings.entry(atom[0].clone()).or_insert(Meaning { variables, text: fact.to_owned() });
            }
        }
        self.mapping.predicates = meanings;
    }
}
