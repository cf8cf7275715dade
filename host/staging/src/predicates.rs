//! Guesses which predicates say where things are, from what effects do with them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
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

    /// The objects at one position of a predicate of two arguments.
    fn arguments(&self, predicate: &str, position: usize) -> BTreeSet<&'a str> {
        let atoms = self.atoms().filter(|atom| atom.len() == 3 && atom[0] == predicate);
        atoms.map(|atom| atom[1 + position].as_str()).collect()
    }

    /// The predicates of one argument that an action moves from one object to another.
    pub(crate) fn self_swapping(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let patterns =
            self.task.schemas.iter().flat_map(swaps).map(|(one, other)| (&one.pattern, &other.pattern));
        patterns
            .filter(|(one, other)| {
                one.predicate == other.predicate && one.terms.len() == 1 && one.terms != other.terms
            })
            .map(|(one, _)| one.predicate.as_str())
    }

    /// Whether these objects are typed as places, or facts that never change join some of them both ways, as
    /// roads do.
    fn are_sites(&self, objects: &BTreeSet<&str>) -> bool {
        let sorts: BTreeSet<&str> = objects.iter().map(|object| self.sort(object)).collect();
        let link = |atom: &'a Atom| {
            let (one, other) =
                atom[1..].iter().filter(|end| sorts.contains(self.sort(end))).collect_tuple()?;
            (one != other).then_some((&atom[0], one, other))
        };
        let links: BTreeSet<_> = self.static_facts().filter_map(link).collect();
        let has_roads =
            links.iter().any(|(predicate, one, other)| links.contains(&(*predicate, *other, *one)));
        objects.iter().any(|object| self.is_typed_as(object, "sites"))
            || (has_roads
                && sorts.is_disjoint(&self.scales())
                && !objects.iter().any(|object| self.is_typed_as(object, "values")))
    }

    /// A predicate such as `at-robby` moves between places, and locates an actor that is not an object.
    fn roaming(&self) -> Option<&'a str> {
        let is_on_sites = |predicate: &&str| {
            let atoms = self.atoms().filter(|atom| atom.len() == 2 && atom[0] == **predicate);
            self.checked.start.iter().filter(|atom| atom[0] == **predicate).count() == 1
                && self.are_sites(&atoms.map(|atom| atom[1].as_str()).collect())
        };
        let named = self.self_swapping().find(|predicate| self.hint(predicate) == Some("at"));
        named.or_else(|| self.self_swapping().find(is_on_sites))
    }

    /// Whether effects hand a thing between this interpretation and another predicate that places it.
    fn is_handed(&self, (predicate, thing): Interpretation<'_>, accepted: &BTreeMap<&str, usize>) -> bool {
        let pairs = self.task.schemas.iter().flat_map(swaps);
        pairs.flat_map(|(one, other)| [(one, other), (other, one)]).any(|(known, new)| {
            let placed =
                accepted.get(known.pattern.predicate.as_str()).and_then(|at| known.pattern.terms.get(*at));
            new.pattern.predicate == predicate && placed.is_some() && placed == new.pattern.terms.get(thing)
        })
    }

    fn whereabouts(&self) -> BTreeMap<&'a str, usize> {
        let changing = self.changing_predicates();
        let roaming = self.roaming();
        let unary = |is_wanted: &dyn Fn(&str) -> bool| -> BTreeSet<&str> {
            let atoms = self.atoms().filter(|atom| atom.len() == 2 && is_wanted(&atom[0]));
            atoms.map(|atom| atom[1].as_str()).collect()
        };
        let held = unary(&|predicate| changing.contains(predicate) && self.hint(predicate) == Some("holds"));
        let mut places = unary(&|predicate| Some(predicate) == roaming);
        let binary: BTreeSet<&str> =
            self.atoms().filter(|atom| atom.len() == 3).map(|atom| atom[0].as_str()).collect();
        let mut accepted: BTreeMap<&str, usize> = BTreeMap::new();
        let mut placed: BTreeSet<&str> = BTreeSet::new();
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
                let (predicate, thing) = interpretation;
                let [things, holders] =
                    [thing, 1 - thing].map(|position| self.arguments(predicate, position));
                let is_value = |object: &&str| self.is_typed_as(object, "values");
                // A place is in nobody's hands, what is held is no place, and a colour is nowhere.
                let is_absurd = !things.is_disjoint(&places)
                    || (hint == Some("at") && !holders.is_disjoint(&held))
                    || things.iter().any(is_value);
                // Nor is a holder in what it holds, unless both are of one kind, as in a stack.
                let is_circular = things.is_disjoint(&holders)
                    && accepted.iter().any(|(other, at)| {
                        !self.arguments(other, *at).is_disjoint(&holders)
                            && self.arguments(other, 1 - at).is_superset(&things)
                    });
                let is_handed = self.is_handed(interpretation, &accepted);
                let is_credible = !is_absurd
                    && match hint {
                        // What several always have, or what is named as a quality, is no thing.
                        Some("holds") => {
                            !self.is_named_as(predicate, "values")
                                && (is_usual || support > 0)
                                && (changing.contains(predicate) || counts.values().all(|count| *count == 1))
                        }
                        Some(_) => is_usual || support > 0 || hint == Some("at"),
                        // A colour is swapped for another just as a place is, so more is needed.
                        None => {
                            let is_known = |holder: &&str| places.contains(holder) || placed.contains(holder);
                            (support > 0 && is_single && !is_elsewhere && !is_circular)
                                && (is_handed || holders.iter().any(is_known) || self.are_sites(&holders))
                        }
                    };
                let rank = (
                    is_single,
                    support > 0,
                    hint == Some("at"),
                    hint.is_some(),
                    is_handed,
                    support,
                    is_usual,
                );
                is_credible.then_some((rank, interpretation))
            };
            let Some((_, best)) = open.filter_map(score).max() else { return accepted };
            accepted.insert(best.0, best.1);
            placed.extend(self.location_counts(best).into_keys());
            if self.hint(best.0) == Some("at") {
                places.extend(self.arguments(best.0, 1 - best.1).difference(&placed));
            }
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
        let roaming = self.roaming();
        let is_name = |word: &String| {
            meaning_of(&self.lexicon.whereabouts, word).is_none()
                && !self.lexicon.is(word, "vague")
                && !self.task.objects.contains(word)
        };
        let hand = roaming
            .filter(|predicate| self.hint(predicate).is_some())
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
        let changed = self.checked.steps.iter().flat_map(|step| step.changed.keys());
        let moved: BTreeSet<&str> = changed
            .filter_map(|atom| Some(atom.get(1 + accepted.get(atom[0].as_str())?)?.as_str()))
            .collect();
        for (predicate, thing) in &accepted {
            let holders = self.arguments(predicate, 1 - thing);
            let is_nowhere = 4 * holders.intersection(&placed).count() < holders.len();
            let is_site = self.are_sites(&holders) && holders.is_disjoint(&moved);
            let is_region = self.are_sites(&self.arguments(predicate, *thing));
            let (holder, text) = match self.hint(predicate) {
                Some("holds") if is_nowhere && roaming.is_some() => {
                    ("?holder", format!("?thing with {hand}"))
                }
                Some("at") | None if is_nowhere => ("?place", "?thing at ?place".to_owned()),
                hint @ Some("at" | "inside") if is_site && (hint == Some("at") || !is_region) => {
                    ("?place", "?thing at ?place".to_owned())
                }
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
