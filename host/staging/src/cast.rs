//! Guesses each object's type from what happens to it, and where that leaves a doubt, from its name.

use std::collections::BTreeSet;

use itertools::chain;
use storm_story::{Atom, Mapping};

use crate::Stager;
use crate::lexicon::{Role, meaning_of, words};
use crate::locations::Locations;

/// The type that a mapping gives an object that is not staged.
pub(crate) const NOTHING: &str = "nothing";

/// The objects, grouped by what is true of them at any point in the story.
#[derive(Default)]
struct Evidence {
    places: BTreeSet<String>,
    things: BTreeSet<String>,
    agents: BTreeSet<String>,
    /// Objects that somebody has, or that are in something.
    held: BTreeSet<String>,
    owners: BTreeSet<String>,
    containers: BTreeSet<String>,
    /// Objects that go from one place straight to another.
    movers: BTreeSet<String>,
}

impl Stager<'_> {
    /// The predicates of one argument that hold for an object at the start.
    fn unary_predicates(&self, object: &str) -> Vec<&str> {
        let atoms = self.checked.start.iter().filter(|atom| atom.len() == 2 && atom[1] == object);
        atoms.map(|atom| atom[0].as_str()).collect()
    }

    /// The words that hint at an object's type, best first: its name and that name's words in reverse, and
    /// then the same for its types and its unary predicates.
    fn clues(&self, object: &str) -> Vec<String> {
        let predicates = self.unary_predicates(object);
        let names = [object].into_iter().chain(self.task.types_of(object)).chain(predicates);
        let name_clues = |name: &str| {
            let parts = words(self.task.original_spelling(name));
            [parts.concat()].into_iter().chain(parts.into_iter().rev())
        };
        names.flat_map(name_clues).collect()
    }

    fn evidence(&self) -> Evidence {
        let mut found = Evidence::default();
        let placings = || self.atoms().filter_map(|atom| Some((atom[0].as_str(), self.placing(atom)?)));
        let is_at = |predicate: &str| self.mapping.predicates[predicate].text.contains(" at ");
        found.places = placings().filter(|(predicate, _)| is_at(predicate)).map(|(_, [_, at])| at).collect();
        found.things.extend(placings().map(|(_, [thing, _])| thing));
        self.add_similar_places(&mut found);
        for (predicate, [thing, holder]) in
            placings().filter(|(_, [_, holder])| !found.places.contains(holder))
        {
            found.held.insert(thing);
            let is_owner = self.hint(predicate) == Some("holds") || !self.task.objects.contains(&holder);
            if is_owner { &mut found.owners } else { &mut found.containers }.insert(holder);
        }
        let mut locations = Locations::initial(self);
        for checked_step in &self.checked.steps {
            let place = |locations: &Locations, thing: &str| {
                locations.holders(thing).find(|holder| found.places.contains(*holder)).map(str::to_owned)
            };
            let before: Vec<Option<String>> =
                checked_step.arguments.iter().map(|argument| place(&locations, argument)).collect();
            locations.apply_step(self, checked_step);
            let moved = checked_step.arguments.iter().zip(before).filter(|(argument, from)| {
                from.is_some() && place(&locations, argument).is_some_and(|to| Some(to) != *from)
            });
            found.movers.extend(moved.map(|(argument, _)| argument.clone()));
            let agents = &self.task.schemas[checked_step.schema].agents;
            found.agents.extend(agents.iter().map(|agent| checked_step.arguments[*agent].clone()));
        }
        let is_mortal = |predicate: &str| {
            meaning_of(&self.lexicon.states, predicate)
                .is_some_and(|fact| fact.contains(&self.vocabulary.states.living))
        };
        let mortals = self.atoms().filter(|atom| atom.len() == 2 && is_mortal(&atom[0]));
        found.agents.extend(mortals.map(|atom| atom[1].clone()));
        found
    }

    /// Also counts as a place each object that has a type or a unary predicate that known places have and
    /// things do not.
    fn add_similar_places(&self, found: &mut Evidence) {
        let kinds = |object: &String| -> Vec<&str> {
            let types = self.task.types_of(object).into_iter().filter(|type_name| *type_name != "object");
            types.chain(self.unary_predicates(object)).collect()
        };
        let of_things: BTreeSet<&str> = found.things.iter().flat_map(kinds).collect();
        let mut of_places: BTreeSet<&str> = found.places.iter().flat_map(kinds).collect();
        of_places.retain(|kind| !of_things.contains(kind));
        let is_similar = |object: &&String| kinds(object).iter().any(|kind| of_places.contains(kind));
        found.places.extend(self.task.objects.iter().filter(is_similar).cloned());
    }

    fn guess_role(&self, object: &String, clues: &[String], found: &Evidence) -> Option<Role> {
        let named = |roles: &[Role]| {
            self.lexicon.suggest(clues, roles).and_then(|type_name| self.lexicon.role_of(type_name))
        };
        let is = |set: &BTreeSet<String>| set.contains(object);
        let any = named(&[Role::Person, Role::Animal, Role::Vehicle, Role::Prop]);
        Some(match () {
            () if is(&found.places) => Role::Place,
            () if is(&found.agents) => Role::Person,
            () if !self.task.objects.contains(object) => named(&[Role::Vehicle]).unwrap_or(Role::Person),
            () if is(&found.owners) => named(&[Role::Person, Role::Vehicle]).unwrap_or(Role::Person),
            () if is(&found.movers) && is(&found.containers) => {
                named(&[Role::Vehicle, Role::Animal]).unwrap_or(Role::Vehicle)
            }
            () if is(&found.movers) => any.unwrap_or(Role::Person),
            () if is(&found.things) || is(&found.containers) => any.unwrap_or(Role::Prop),
            // An object with no location is staged only if it is a person who takes part in a step.
            () => any.filter(|role| {
                *role == Role::Person && self.checked.steps.iter().any(|step| step.arguments.contains(object))
            })?,
        })
    }

    pub(crate) fn guess_cast(&mut self, given: &Mapping) {
        let found = self.evidence();
        let located = chain!(&found.things, &found.places, &found.owners);
        let extras = located.filter(|object| !self.task.objects.contains(object));
        for object in self.task.objects.iter().chain(extras) {
            let clues = self.clues(object);
            let role = self.guess_role(object, &clues, &found);
            let guess = role.map_or(NOTHING, |role| self.lexicon.type_for(&clues, role));
            let type_name = given.objects.get(object).map_or(guess, String::as_str);
            self.roles.extend(self.lexicon.role_of(type_name).map(|role| (object.clone(), role)));
            self.mapping.objects.insert(object.clone(), type_name.to_owned());
        }
        if self.places().next().is_none() {
            let mut names = (0..).map(|count| crate::STAGE.to_owned() + &"_".repeat(count));
            let name = names.find(|name| !self.roles.contains_key(name)).unwrap_or_default();
            self.mapping.objects.insert(name.clone(), self.lexicon.type_for(&[], Role::Place).to_owned());
            self.roles.insert(name, Role::Place);
        }
        // States are shown only on people, so a state that no person has would only clutter the mapping.
        let is_of_person = |atom: &&Atom| atom.get(1).is_some_and(|subject| self.is(subject, Role::Person));
        let shown: BTreeSet<&String> = self.atoms().filter(is_of_person).map(|atom| &atom[0]).collect();
        self.mapping.predicates.retain(|name, meaning| {
            given.predicates.contains_key(name) || meaning.whereabouts().is_some() || shown.contains(name)
        });
    }
}
