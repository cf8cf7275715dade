//! Guesses which predicates say where things are, from what effects do with them.

use std::collections::{BTreeMap, BTreeSet};

use storm_story::{Atom, Change, PredicateMapping, Schema, Term};

use crate::lexicon::{meaning_of, words};
use crate::{STAGE, STAGEHAND, Stager};

/// A predicate of two arguments, and which argument is the thing. The other argument is its location.
type Interpretation<'a> = (&'a str, usize);

/// Every pair of an unconditional delete effect and an unconditional add effect of an action.
fn swaps(schema: &Schema) -> impl Iterator<Item = (&Change, &Change)> {
    let plain = move |adds: bool| {
        schema.changes().filter(move |change| change.is_unconditional() && change.adds == adds)
    };
    plain(false).flat_map(move |deleted| plain(true).map(move |added| (deleted, added)))
}

impl<'a> Stager<'a> {
    /// Every atom that is ever true.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = &'a Atom> + use<'a> {
        let added = self.checked.steps.iter().flat_map(|step| &step.changed).filter(|(_, is_true)| **is_true);
        self.checked.start.iter().chain(added.map(|(atom, _)| atom))
    }

    /// `at`, `holds` or `inside`, if the predicate's name suggests one: `at`, `lift-at` and `has-car` do, but
    /// `in-city`, `held-up` and `has-proposed` do not.
    pub(crate) fn hint(&self, predicate: &str) -> Option<&'a str> {
        let parts = words(self.task.original_spelling(predicate));
        let list = &self.lexicon.whereabouts;
        let first = meaning_of(list, parts.first()?).filter(|meaning| *meaning != "inside");
        let is_idiom = |word: &String| self.lexicon.is(word, "particles") || word.ends_with("ed");
        meaning_of(list, parts.last()?).or(first.filter(|_| !parts.last().is_some_and(is_idiom)))
    }

    /// Under this interpretation, how many locations each thing has at the start.
    fn location_counts(&self, (predicate, thing): Interpretation<'_>) -> BTreeMap<&'a str, usize> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for atom in self.checked.start.iter().filter(|atom| atom.len() == 3 && atom[0] == predicate) {
            *counts.entry(&atom[1 + thing]).or_default() += 1;
        }
        counts
    }

    /// Counts the effects that support each interpretation: a thing leaves one holder for another, or for an
    /// accepted predicate.
    fn votes(&self, accepted: &BTreeMap<&str, usize>) -> BTreeMap<Interpretation<'a>, usize> {
        let mut votes: BTreeMap<Interpretation<'_>, usize> = BTreeMap::new();
        for (one, other) in
            self.task.schemas.iter().flat_map(swaps).flat_map(|(one, other)| [(one, other), (other, one)])
        {
            let (known, new) = (&one.pattern, &other.pattern);
            for thing in (0..2).filter(|_| new.terms.len() == 2 && known.terms.len() == 2) {
                let is_move = known.predicate == new.predicate
                    && known.terms[thing] == new.terms[thing]
                    && known.terms != new.terms;
                let is_handed = accepted
                    .get(known.predicate.as_str())
                    .is_some_and(|position| known.terms[*position] == new.terms[thing]);
                *votes.entry((&new.predicate, thing)).or_default() +=
                    usize::from(is_move) + usize::from(is_handed);
            }
        }
        votes
    }

    fn whereabouts(&self) -> BTreeMap<&'a str, usize> {
        let binary: BTreeSet<&str> =
            self.atoms().filter(|atom| atom.len() == 3).map(|atom| atom[0].as_str()).collect();
        let mut accepted: BTreeMap<&str, usize> = BTreeMap::new();
        let mut placed = BTreeSet::new();
        loop {
            let votes = self.votes(&accepted);
            let open = binary.iter().filter(|predicate| !accepted.contains_key(**predicate));
            let open = open.flat_map(|predicate| [(*predicate, 0), (*predicate, 1)]);
            let score = |interpretation: Interpretation<'a>| {
                let (hint, counts) = (self.hint(interpretation.0), self.location_counts(interpretation));
                let support = votes.get(&interpretation).copied().unwrap_or(0);
                // A thing has one location, so if another predicate already places these things, this one
                // means something else.
                let is_elsewhere =
                    2 * counts.keys().filter(|thing| placed.contains(**thing)).count() > counts.len();
                let is_single = 2 * counts.values().filter(|count| **count > 1).count() <= counts.len();
                let is_usual = interpretation.1 == usize::from(hint == Some("holds"));
                let is_credible = hint.is_some() || (support > 0 && is_single && !is_elsewhere);
                let rank = (is_single, support > 0, hint == Some("at"), hint.is_some(), support, is_usual);
                is_credible.then_some((rank, interpretation))
            };
            let Some((_, best)) = open.filter_map(score).max() else { return accepted };
            accepted.insert(best.0, best.1);
            placed.extend(self.location_counts(best).into_keys());
        }
    }

    /// A predicate of one argument gives a location if effects swap it with a known location predicate, and
    /// never set both together.
    fn unary_whereabouts(&self, accepted: &BTreeMap<&str, usize>) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let thing = |change: &'a Change, found: &BTreeSet<&str>| -> Option<&'a Term> {
            let predicate: &str = &change.pattern.predicate;
            let position = accepted.get(predicate).copied().or(found.contains(predicate).then_some(0))?;
            change.pattern.terms.get(position)
        };
        for _ in 0..2 {
            for schema in &self.task.schemas {
                for (known, new) in swaps(schema).flat_map(|(one, other)| [(one, other), (other, one)]) {
                    let predicate: &str = &new.pattern.predicate;
                    let terms = &new.pattern.terms;
                    let is_placed = |other: &'a Change| {
                        other.adds == new.adds
                            && other.pattern.predicate != predicate
                            && thing(other, &found) == terms.first()
                    };
                    let is_named = self.hint(predicate).is_some() || predicate.starts_with("on");
                    if terms.len() == 1
                        && is_named
                        && thing(known, &found) == terms.first()
                        && !schema.changes().any(is_placed)
                    {
                        found.insert(predicate);
                    }
                }
            }
        }
        found
    }

    pub(crate) fn guess_predicates(&mut self) {
        let accepted = self.whereabouts();
        let unary = self.unary_whereabouts(&accepted);
        // A predicate such as `at-robby` moves between places, and locates an actor that is not an object.
        let is_roaming = |(one, other): &(&Change, &Change)| {
            one.pattern.predicate == other.pattern.predicate
                && one.pattern.terms.len() == 1
                && self.hint(&one.pattern.predicate) == Some("at")
        };
        let roaming = self.task.schemas.iter().flat_map(swaps).find(is_roaming);
        let roaming = roaming.map(|(change, _)| change.pattern.predicate.as_str());
        let is_name = |word: &String| {
            meaning_of(&self.lexicon.whereabouts, word).is_none()
                && !self.lexicon.is(word, "vague")
                && !self.task.objects.contains(word)
        };
        let hand = roaming
            .and_then(|predicate| words(predicate).into_iter().find(is_name))
            .unwrap_or(STAGEHAND.to_owned());
        let meaning = |variables: &[&str], text| PredicateMapping {
            variables: variables.iter().map(|variable| variable.to_string()).collect(),
            text,
        };
        let mut meanings = BTreeMap::new();
        let mut add = |predicate: &str, variables: &[&str], text: String| {
            meanings.insert(predicate.to_owned(), meaning(variables, text))
        };
        let placed: BTreeSet<&str> = self
            .atoms()
            .filter_map(|atom| Some(atom.get(1 + accepted.get(atom[0].as_str())?)?.as_str()))
            .collect();
        for (predicate, thing) in &accepted {
            let atoms = self.atoms().filter(|atom| atom.len() == 3 && atom[0] == *predicate);
            let holders: BTreeSet<&str> = atoms.map(|atom| atom[2 - thing].as_str()).collect();
            let is_nowhere = 4 * holders.intersection(&placed).count() < holders.len();
            let (holder, text) = match self.hint(predicate) {
                Some("holds") if is_nowhere && roaming.is_some() => {
                    ("?holder", format!("?thing with {hand}"))
                }
                Some("at") | None if is_nowhere => ("?place", "?thing at ?place".to_owned()),
                _ => ("?holder", "?thing with ?holder".to_owned()),
            };
            add(predicate, &if *thing == 0 { ["?thing", holder] } else { [holder, "?thing"] }, text);
        }
        for predicate in unary {
            let is_held = self.hint(predicate) == Some("holds") || roaming.is_some();
            let text = if is_held { format!("?thing with {hand}") } else { format!("?thing at {STAGE}") };
            add(predicate, &["?thing"], text);
        }
        roaming.map(|predicate| add(predicate, &["?place"], format!("{hand} at ?place")));
        let deleted = self.checked.steps.iter().flat_map(|checked_step| checked_step.changed.keys());
        for atom in self.atoms().chain(deleted).filter(|atom| (2..=3).contains(&atom.len())) {
            let name = words(self.task.original_spelling(&atom[0])).concat();
            if let Some(fact) = meaning_of(&self.lexicon.states, &name) {
                let variables = &["?x", "?y"][..atom.len() - 1];
                meanings.entry(atom[0].clone()).or_insert(meaning(variables, fact.to_owned()));
            }
        }
        self.mapping.predicates = meanings;
    }
}
