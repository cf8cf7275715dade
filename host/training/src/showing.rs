//! Drafts a procedure's steps from one run of the job. Each step's goal is what one interaction made true.

use itertools::{Itertools, iproduct};
use storm_world::catalog::{InterfaceId, KindId, Verb};
use storm_world::means::Aspect;
use storm_world::{CompletedRequest, ObjectId, Value, World, format_number};

/// How far a trainee's value may be from the demonstrated value, as a share of that value.
const TOLERANCE: f64 = 0.05;

/// A completed request, with the world as it was before and after.
pub struct ObservedRequest {
    pub request: CompletedRequest,
    pub before: World,
    pub after: World,
}

#[derive(PartialEq)]
pub struct DraftedStep {
    pub request: CompletedRequest,
    /// None for an interaction that changes nothing, and is a step for its own sake.
    pub goal: Option<String>,
    pub times: u32,
}

/// Writes an object's name for use in an expression, with backquotes where they are needed.
pub fn quote_path(name: &str) -> String {
    let piece = |piece: &str| {
        let is_plain = piece.starts_with(char::is_alphabetic)
            && piece.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let is_keyword = ["true", "false", "none", "in"].contains(&piece);
        if is_plain && !is_keyword { piece.to_owned() } else { format!("`{piece}`") }
    };
    name.split('.').map(piece).join(".")
}

/// Fetching, putting down and holding steady are left out, since the planner finds those by itself.
pub fn draft(shown: &[ObservedRequest]) -> Vec<DraftedStep> {
    let mut steps: Vec<DraftedStep> = Vec::new();
    for observed in shown {
        let Some(verb) = observed.verb() else { continue };
        let first = &shown[0].before;
        let last = &shown[shown.len() - 1].after;
        let mut facts = observed.relations(verb, first, last);
        facts.extend(observed.fields(verb, facts.is_empty()));
        let goal = (!facts.is_empty()).then(|| facts.join(" && "));
        let step = DraftedStep { request: observed.request.clone(), goal, times: 1 };
        let mut requests = observed.after.active_requests(observed.request.actor).into_iter();
        let is_lasting = requests.any(|relation| observed.after.verb_of(relation) == Some(&verb.name));
        let is_means = |aspect: &Aspect| !matches!(aspect, Aspect::Field(interface, _) if *interface != InterfaceId::OBJECT);
        match steps.last_mut() {
            _ if step.goal.is_none() && (is_lasting || verb.aspects.iter().any(is_means)) => {}
            // Consecutive repeats of a request become one step.
            Some(earlier) if earlier.request == step.request => {
                *earlier = DraftedStep { times: earlier.times + 1, ..step }
            }
            _ => steps.push(step),
        }
    }
    steps
}

impl ObservedRequest {
    pub fn verb(&self) -> Option<&Verb> {
        let catalog = self.after.catalog();
        catalog.verbs().find(|verb| {
            let needs = verb.targets.iter().map(|role| catalog.relation(verb.kind).roles[*role].needs);
            verb.name == self.request.verb
                && verb.targets.len() == self.request.targets.len()
                && needs.zip(&self.request.targets).all(|(needs, target)| self.before.has(*target, needs))
        })
    }

    /// Where a thing is put counts only if it stays there to the end, and was not there at first.
    fn relations(&self, verb: &Verb, first: &World, last: &World) -> Vec<String> {
        let facts = |world: &World| -> Vec<(KindId, String)> {
            let relations = self.request.targets.iter().flat_map(|target| world.relations_of(*target));
            let all = relations.filter_map(|relation| world.roles(relation));
            let declared = all.filter(|(kind, _)| {
                *kind != verb.kind
                    && verb.aspects.contains(&Aspect::Relation(*kind))
                    && !world.catalog().relation(*kind).lends
            });
            declared.map(|(kind, roles)| (kind, predicate(world, kind, roles))).sorted().dedup().collect()
        };
        let (before, after) = (facts(&self.before), facts(&self.after));
        let rests = |kind: KindId| self.after.catalog().relation(kind).is_resting();
        let stays = |fact: &(KindId, String)| facts(last).contains(fact) && !facts(first).contains(fact);
        let begun = after.iter().filter(|fact| !before.contains(fact) && (!rests(fact.0) || stays(fact)));
        let ended = before.iter().filter(|fact| !after.contains(fact) && !rests(fact.0));
        begun.map(|(_, text)| text.clone()).chain(ended.map(|(_, text)| format!("!{text}"))).collect()
    }

    /// Conditions on the fields that changed. A number that no parameter drives is used only with `is_all`,
    /// and only if no other field changed.
    fn fields(&self, verb: &Verb, is_all: bool) -> Vec<String> {
        let mut chief = Vec::new();
        let mut others = Vec::new();
        for (&target, &aspect) in iproduct!(&self.request.targets, &verb.aspects) {
            let Aspect::Field(interface, position) = aspect else { continue };
            let [before, after] =
                [&self.before, &self.after].map(|world| world.read(target, interface, position));
            let Some((before, after)) = before.zip(after).filter(|(one, other)| one != other) else {
                continue;
            };
            let definition = self.after.catalog().interface(interface);
            let field = &definition.fields[position];
            let path = format!("{}.{}.{}", quote_path(&self.after.name(target)), definition.name, field.name);
            let unit = &field.value_type.unit;
            let is_driven = verb.parameters.iter().any(|parameter| parameter.driven == Some(aspect));
            match after {
                _ if field.hidden || interface == InterfaceId::OBJECT => {}
                Value::Flag(flag) => chief.push(format!("{}{path}", if flag { "" } else { "!" })),
                Value::Text(text) => chief.push(format!("{path} == '{}'", text.replace('\'', "\\'"))),
                Value::Number(si) if is_driven => {
                    let margin = format_number(unit.value_in_unit(si).abs() * TOLERANCE);
                    let margin = format!("{margin} {}", unit.symbol());
                    chief.push(format!("abs({path} - {}) <= {}", unit.display(si), margin.trim_end()));
                }
                Value::Number(si) => {
                    let bound = si + TOLERANCE / 5.0 * (before.as_number() - si);
                    let comparison = if si > bound { ">=" } else { "<=" };
                    others.push(format!("{path} {comparison} {}", unit.display(bound)));
                }
                _ => {}
            }
        }
        if chief.is_empty() && is_all { others } else { chief }
    }
}

fn predicate(world: &World, kind: KindId, roles: &[Value]) -> String {
    let is_named = |object: &ObjectId| world.content().spec(*object).is_some() && !world.is_resource(*object);
    let name = |object: ObjectId| quote_path(&world.name(object));
    let listed =
        roles.iter().map(|role| role.as_object().filter(is_named).map_or("_".to_owned(), name)).join(", ");
    format!("{}({})", world.catalog().kind(kind).name, listed.trim_end_matches(", _"))
}
