//! Guesses what each object is: by what happens to it, and where that leaves a doubt, by its name.

use std::collections::BTreeSet;

use super::Stager;
use super::lexicon::{Role, meaning_of, words};
use super::picture::Facts;
use crate::mapping::Mapping;

/// What a mapping calls an object that is not staged.
pub(super) const NOTHING: &str = "nothing";

/// The objects of which each is ever true.
#[derive(Default)]
struct Evidence {
    places: BTreeSet<String>,
    things: BTreeSet<String>,
    agents: BTreeSet<String>,
    /// Somebody has it, or it is in something.
    held: BTreeSet<String>,
    owners: BTreeSet<String>,
    containers: BTreeSet<String>,
    /// It goes from one place straight to another.
    movers: BTreeSet<String>,
}

impl Stager<'_> {
    /// The predicates of one argument that hold of it at the start.
    fn said_of(&self, object: &str) -> Vec<&str> {
        let own = self.checked.start.iter().filter(|atom| atom.len() == 2 && atom[1] == object);
        own.map(|atom| atom[0].as_str()).collect()
    }

    /// Its name, that name's words from the last, and then the same of its types and of what the start says that it is.
    fn clues(&self, object: &str) -> Vec<String> {
        let said: Vec<&str> = self.said_of(object);
        let names = [object].into_iter().chain(self.task.types_of(object)).chain(said);
        let own = |name: &str| {
            let own: Vec<String> = words(self.task.spell(name));
            [own.concat()].into_iter().chain(own.into_iter().rev())
        };
        names.flat_map(own).collect()
    }

    fn evidence(&self) -> Evidence {
        let mut found: Evidence = Evidence::default();
        let placings = || self.atoms().filter_map(|atom| Some((atom[0].as_str(), self.placing(atom)?)));
        let is_at = |predicate: &str| self.mapping.predicates[predicate].text.contains(" at ");
        found
            .places
            .extend(placings().filter(|(predicate, _)| is_at(predicate)).map(|(_, [_, holder])| holder));
        found.things.extend(placings().map(|(_, [thing, _])| thing));
        self.add_neighbours(&mut found);
        for (predicate, [thing, holder]) in
            placings().filter(|(_, [_, holder])| !found.places.contains(holder))
        {
            found.held.insert(thing);
            let is_owner: bool =
                self.hint(predicate) == Some("holds") || !self.task.objects.contains(&holder);
            if is_owner { &mut found.owners } else { &mut found.containers }.insert(holder);
        }
        let mut facts: Facts = Facts::first(self);
        for passage in &self.checked.passages {
            let place = |facts: &Facts, thing: &str| {
                facts.holders(thing).find(|own| found.places.contains(*own)).map(str::to_owned)
            };
            let before: Vec<Option<String>> =
                passage.arguments.iter().map(|own| place(&facts, own)).collect();
            facts.follow(self, passage);
            let moved = passage.arguments.iter().zip(before).filter(|(own, from)| {
                from.is_some() && place(&facts, own).is_some_and(|to| Some(to) != *from)
            });
            found.movers.extend(moved.map(|(own, _)| own.clone()));
            found.agents.extend(
                self.task.schemas[passage.schema]
                    .agents
                    .iter()
                    .map(|agent| passage.arguments[*agent].clone()),
            );
        }
        let is_mortal = |predicate: &str| {
            meaning_of(&self.lexicon.states, predicate).is_some_and(|fact| fact.contains("alive"))
        };
        found.agents.extend(
            self.atoms().filter(|atom| atom.len() == 2 && is_mortal(&atom[0])).map(|atom| atom[1].clone()),
        );
        found
    }

    /// What has a place's own type is a place, and in a domain with no types, what is said to be the same.
    fn add_neighbours(&self, found: &mut Evidence) {
        let kinds = |object: &str| -> Vec<&str> {
            let said: Vec<&str> = self.said_of(object);
            self.task.types_of(object).into_iter().filter(|own| *own != "object").chain(said).collect()
        };
        let of_things: BTreeSet<&str> = found.things.iter().flat_map(|thing| kinds(thing)).collect();
        let of_places: BTreeSet<&str> = found
            .places
            .iter()
            .flat_map(|place| kinds(place))
            .filter(|own| !of_things.contains(own))
            .collect();
        found.places.extend(
            self.task
                .objects
                .iter()
                .filter(|own| kinds(own).iter().any(|kind| of_places.contains(kind)))
                .cloned(),
        );
    }

    fn guess_role(&self, object: &String, clues: &[String], found: &Evidence) -> Option<Role> {
        let named =
            |roles: &[Role]| self.lexicon.suggest(clues, roles).and_then(|own| self.lexicon.role_of(own));
        let is = |set: &BTreeSet<String>| set.contains(object);
        let any: Option<Role> = named(&[Role::Person, Role::Animal, Role::Vehicle, Role::Prop]);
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
            // With nothing to place it, only somebody who takes part is worth having on stage.
            () => any.filter(|role| {
                *role == Role::Person
                    && self.checked.passages.iter().any(|own| own.arguments.contains(object))
            })?,
        })
    }

    pub(super) fn guess_cast(&mut self, given: &Mapping) {
        let found: Evidence = self.evidence();
        let extras = found
            .things
            .iter()
            .chain(&found.places)
            .chain(&found.owners)
            .filter(|own| !self.task.objects.contains(own));
        for object in self.task.objects.iter().chain(extras) {
            let clues: Vec<String> = self.clues(object);
            let guess: &str = self
                .guess_role(object, &clues, &found)
                .map_or(NOTHING, |role| self.lexicon.type_for(&clues, role));
            let type_name: &str = given.objects.get(object).map_or(guess, String::as_str);
            self.roles.extend(self.lexicon.role_of(type_name).map(|role| (object.clone(), role)));
            self.mapping.objects.insert(object.clone(), type_name.to_owned());
        }
        if !self.roles.values().any(|role| *role == Role::Place) {
            let name: String = (0..)
                .map(|count| super::STAGE.to_owned() + &"_".repeat(count))
                .find(|own| !self.roles.contains_key(own))
                .unwrap_or_default();
            self.mapping.objects.insert(name.clone(), self.lexicon.type_for(&[], Role::Place).to_owned());
            self.roles.insert(name, Role::Place);
        }
        // A state is shown only on people, so one that nobody has would only clutter the mapping.
        let is_shown = |predicate: &str| {
            self.atoms()
                .any(|atom| atom[0] == predicate && atom.get(1).is_some_and(|own| self.is(own, Role::Person)))
        };
        let idle: Vec<String> = self
            .mapping
            .predicates
            .iter()
            .filter(|(name, own)| own.whereabouts().is_none() && !is_shown(name))
            .map(|(name, _)| name.clone())
            .collect();
        self.mapping.predicates.retain(|name, _| given.predicates.contains_key(name) || !idle.contains(name));
    }
}
