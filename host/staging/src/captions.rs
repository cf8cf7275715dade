//! Makes an English sentence of an action's name: `take-thing-off-sleeper` is "?person takes ?thing off ?sleeper".

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::Stager;
use crate::actions::{Sample, Transfer};
use crate::lexicon::{Role, words};

fn third_person(verb: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| verb.ends_with(ending));
    match verb.strip_suffix('y') {
        Some(stem) if !ends(&["ay", "ey", "oy", "uy"]) => format!("{stem}ies"),
        _ if ends(&["ss", "sh", "ch", "x", "z", "o"]) => format!("{verb}es"),
        _ if ends(&["s"]) => verb.to_owned(),
        _ => format!("{verb}s"),
    }
}

impl Stager<'_> {
    /// The words of an action's name. A phrasal verb such as `tieup` is split in two.
    pub(crate) fn action_words(&self, action: &str) -> Vec<String> {
        let split = |word: String| {
            let is_joint = |at: &usize| {
                self.lexicon.is(&word[..*at], "phrasal") && self.lexicon.is(&word[*at..], "particles")
            };
            let joint = word.char_indices().map(|(at, _)| at).find(is_joint);
            joint.map_or(vec![word.clone()], |at| vec![word[..at].to_owned(), word[at..].to_owned()])
        };
        words(self.task.original_spelling(action)).into_iter().flat_map(split).collect()
    }

    /// The argument that a word of the action's name stands for: by its parameter's name, or else by its type.
    fn stands_for(&self, sample: &Sample<'_>, word: &str, said: &BTreeSet<usize>) -> Option<usize> {
        let open = || sample.others(said).filter(|position| self.is_thing(&sample.step.arguments[*position]));
        let is_typed =
            |position: &usize| self.task.types_of(&sample.step.arguments[*position]).contains(&word);
        open().find(|position| words(&sample.variable(*position)) == [word]).or_else(|| open().find(is_typed))
    }

    /// A phrase for an object that does not fit into the sentence. None if the step changes nothing about the
    /// object.
    fn aside(&self, sample: &Sample<'_>, object: usize) -> Option<String> {
        let name = &sample.step.arguments[object];
        let variable = sample.variable(object);
        let changed =
            || sample.step.changed.iter().filter(|(atom, _)| atom[0] != "intends" && atom.contains(name));
        let has_lost = changed()
            .any(|(atom, is_true)| !is_true && self.placing(atom).is_some_and(|[_, holder]| holder == *name));
        changed().next().map(|_| match sample.roles[object] {
            Some(role) if role.is_mount() && sample.destination().is_some() => format!("on {variable}"),
            Some(Role::Person) if has_lost => format!("from {variable}"),
            _ => format!("({variable})"),
        })
    }

    pub(crate) fn caption(&self, sample: &Sample<'_>, agent: Option<usize>, target: Option<usize>) -> String {
        let Some((verb, rest)) = sample.words.split_first() else { return sample.schema.name.clone() };
        let (variable, destination) = (|position: usize| sample.variable(position), sample.destination());
        let mut said: BTreeSet<usize> = agent.into_iter().collect();
        let is_noun = self.task.objects.contains(verb) && rest.is_empty();
        // Neither `re-fuel` nor `cleaning` begins with a word that can be conjugated.
        let is_verb = match verb.len() {
            ..=2 => verb == "do" || verb == "go",
            3..=6 => true,
            _ => !verb.ends_with("ing"),
        };
        let is_plain_going = destination.is_some() && self.lexicon.is(verb, "going");
        // In `shoot-person`, the vague word is dropped, since an argument says who is shot.
        let rest = if matches!(rest, [only] if self.lexicon.is(only, "vague")) { &[] } else { rest };
        let extra = || self.implied_actor().filter(|name| *name != crate::STAGEHAND).cloned();
        let mut sentence = match agent.map(variable).or_else(extra) {
            Some(actor) if is_noun => vec![format!("{verb}:"), actor],
            Some(actor) if !is_verb => vec![format!("{actor}:"), verb.clone()],
            Some(actor) if is_plain_going => vec![actor, "goes".to_owned()],
            Some(actor) => vec![actor, third_person(verb)],
            None => vec![verb.clone()],
        };
        // An argument that the action's name already mentions is not repeated.
        let is_mentioned = |position: &usize| {
            let name = &sample.step.arguments[*position];
            let mut alike = self.checked.steps.iter().filter(|step| step.schema == sample.step.schema);
            Some(*position) != agent
                && !name.contains(char::is_numeric)
                && alike.all(|step| step.arguments[*position] == *name)
                && words(name).iter().all(|word| rest.contains(word))
        };
        said.extend((0..sample.roles.len()).filter(is_mentioned).filter(|_| !rest.is_empty()));
        let mentioned = said.clone();
        for word in rest.iter().filter(|_| !is_plain_going) {
            let argument = self.stands_for(sample, word, &said);
            sentence.push(argument.map_or(word.clone(), variable));
            said.extend(argument);
        }
        let is_open =
            rest.last().is_none_or(|word| self.lexicon.is(word, "particles")) && !is_noun && !is_plain_going;
        let gives = self.lexicon.is(verb, "giving");
        let handed = sample
            .prop_transfers()
            .find(|transfer| (transfer.from == agent) == gives || agent.is_none())
            .or(sample.prop_transfers().next());
        let is_on_person = !self.lexicon.is(verb, "taking")
            && sample.step.changed.keys().filter(|atom| atom[0] != "intends").count()
                > 2 * sample.transfers.len()
            && target.is_some_and(|position| sample.is(position, Role::Person));
        let mount = sample.others(&said).find(|position| sample.roles[*position].is_some_and(Role::is_mount));
        let handed = handed.filter(|_| !is_on_person);
        // In `unlock`, it is the place that changes, and the key is only used.
        let altered = sample.others(&said).find(|position| {
            sample.is(*position, Role::Place) && sample.changes(*position) && destination.is_none()
        });
        let altered =
            altered.filter(|_| sample.transfers.is_empty() && !target.is_some_and(|at| sample.changes(at)));
        let object = handed.map(|transfer| transfer.thing).or(altered).or(target).or(mount);
        let object = object.filter(|position| !said.contains(position));
        let place = sample.others(&said).find(|position| sample.is(*position, Role::Place));
        let awaits_destination = destination.is_some() && sentence.last().is_some_and(|word| word == "to");
        match object.or(place.filter(|_| is_open && destination.is_none() && sample.transfers.is_empty())) {
            Some(site)
                if Some(site) != object && agent.is_some_and(|agent| sample.is(agent, Role::Vehicle)) =>
            {
                sentence.push(format!("at {}", variable(site)))
            }
            Some(object) if is_open && !awaits_destination => sentence.push(variable(object)),
            Some(object) if !is_plain_going => sentence.extend(self.aside(sample, object)),
            _ => {}
        }
        said.extend(object);
        if let Some(transfer) = handed {
            let (word, other) =
                if transfer.to == agent { ("from", transfer.from) } else { ("to", transfer.to) };
            let other =
                other.filter(|position| !said.contains(position) && !sample.is(*position, Role::Place));
            sentence.extend(other.map(|position| format!("{word} {}", variable(position))));
        }
        if let Some(destination) = destination.filter(|position| is_plain_going || !said.contains(position)) {
            sentence.pop_if(|word| word == "to");
            sentence.push(format!("to {}", variable(destination)));
        }
        // Whatever else the step acts on follows in brackets. What a person merely has at hand is left out.
        let is_by_person = agent.is_some_and(|agent| sample.is(agent, Role::Person));
        let is_acted_on = |position: &usize| match sample.roles[*position] {
            None => false,
            Some(Role::Place) => {
                let arrives = |transfer: &Transfer| {
                    Some(transfer.thing) == agent && transfer.from.is_none() && transfer.to == Some(*position)
                };
                (destination.is_none() && sample.transfers.is_empty() && sample.changes(*position))
                    || sample.transfers.iter().any(arrives)
            }
            Some(role) => !is_by_person || role == Role::Machine || sample.changes(*position),
        };
        let is_said = |name: &String| {
            sentence.iter().flat_map(|phrase| phrase.split([' ', '(', ')'])).any(|word| word == name)
        };
        let mut unsaid =
            sample.others(&mentioned).filter(is_acted_on).map(variable).filter(|name| !is_said(name));
        let unsaid = unsaid.join(", ");
        match sentence.last_mut() {
            _ if unsaid.is_empty() => {}
            Some(aside) if aside.ends_with(')') => aside.insert_str(aside.len() - 1, &format!(", {unsaid}")),
            _ => sentence.push(format!("({unsaid})")),
        }
        sentence.join(" ")
    }
}
