//! Turns a job that has been done once into steps: each is what one interaction has made true.

use storm_world::catalog::{Field, InterfaceId, KindId, Verb};
use storm_world::means::Aspect;
use storm_world::{Deed, ObjectId, Value, World, format_number};

/// How far from the value that was shown a later attempt may be.
const TOLERANCE: f64 = 0.05;

/// A request, with the world as it was made and as it was carried out.
pub struct Shown {
    pub deed: Deed,
    pub before: World,
    pub after: World,
}

#[derive(PartialEq)]
pub struct Drafted {
    pub deed: Deed,
    /// None for an interaction that changes nothing, and is a step for its own sake.
    pub goal: Option<String>,
    pub times: u32,
}

/// A name as an expression has it.
pub fn spell(name: &str) -> String {
    let piece = |piece: &str| {
        let is_plain: bool = piece.starts_with(char::is_alphabetic)
            && piece.chars().all(|own| own.is_alphanumeric() || own == '_');
        if is_plain && !["true", "false", "none", "in"].contains(&piece) {
            piece.to_owned()
        } else {
            format!("`{piece}`")
        }
    };
    name.split('.').map(piece).collect::<Vec<String>>().join(".")
}

/// Fetching, putting down and holding steady are left out, since they are the planner's to find.
pub fn draft(shown: &[Shown]) -> Vec<Drafted> {
    let mut steps: Vec<Drafted> = Vec::new();
    for one in shown {
        let Some(verb) = one.verb() else { continue };
        let (first, last): (&World, &World) = (&shown[0].before, &shown[shown.len() - 1].after);
        let mut facts: Vec<String> = one.relations(verb, first, last);
        facts.extend(one.fields(verb, facts.is_empty()));
        let step: Drafted = Drafted {
            deed: one.deed.clone(),
            goal: (!facts.is_empty()).then(|| facts.join(" && ")),
            times: 1,
        };
        let is_lasting: bool = one
            .after
            .undertakings(one.deed.actor)
            .into_iter()
            .any(|own| one.after.verb_of(own) == Some(&verb.name));
        let is_means = |aspect: &Aspect| !matches!(aspect, Aspect::Field(interface, _) if *interface != InterfaceId::OBJECT);
        match steps.last_mut() {
            _ if step.goal.is_none() && (is_lasting || verb.aspects.iter().any(is_means)) => {}
            // The same thing over and over is one step.
            Some(earlier) if earlier.deed == step.deed => {
                *earlier = Drafted { times: earlier.times + 1, ..step }
            }
            _ => steps.push(step),
        }
    }
    steps
}

impl Shown {
    fn verb(&self) -> Option<&Verb> {
        let catalog = self.after.catalog();
        catalog.verbs().find(|verb| {
            let needs = verb.targets.iter().map(|role| catalog.relation(verb.kind).roles[*role].needs);
            verb.name == self.deed.verb
                && verb.targets.len() == self.deed.targets.len()
                && needs.zip(&self.deed.targets).all(|(needs, target)| self.before.has(*target, needs))
        })
    }

    /// Where a thing is put counts only if it stays there to the end, and was not there at first.
    fn relations(&self, verb: &Verb, first: &World, last: &World) -> Vec<String> {
        let facts = |world: &World| -> Vec<(KindId, String)> {
            let all = self
                .deed
                .targets
                .iter()
                .flat_map(|target| world.relations_of(*target))
                .filter_map(|own| world.roles(own));
            let declared = all.filter(|(kind, _)| {
                *kind != verb.kind
                    && verb.aspects.contains(&Aspect::Relation(*kind))
                    && !world.catalog().relation(*kind).lends
            });
            let mut facts: Vec<(KindId, String)> =
                declared.map(|(kind, roles)| (kind, predicate(world, kind, roles))).collect();
            facts.sort();
            facts.dedup();
            facts
        };
        let (before, after) = (facts(&self.before), facts(&self.after));
        let rests = |kind: KindId| self.after.catalog().relation(kind).is_resting();
        let stays = |fact: &(KindId, String)| facts(last).contains(fact) && !facts(first).contains(fact);
        let begun = after.iter().filter(|own| !before.contains(own) && (!rests(own.0) || stays(own)));
        let ended = before.iter().filter(|own| !after.contains(own) && !rests(own.0));
        begun.map(|(_, text)| text.clone()).chain(ended.map(|(_, text)| format!("!{text}"))).collect()
    }

    /// A number that no parameter drives counts only with `is_all`, where nothing else tells what was done.
    fn fields(&self, verb: &Verb, is_all: bool) -> Vec<String> {
        let (mut chief, mut others): (Vec<String>, Vec<String>) = Default::default();
        for (target, aspect) in
            self.deed.targets.iter().flat_map(|target| verb.aspects.iter().map(move |own| (*target, *own)))
        {
            let Aspect::Field(interface, position) = aspect else { continue };
            let [before, after] =
                [&self.before, &self.after].map(|world| world.read(target, interface, position));
            let Some((before, after)) = before.zip(after).filter(|(one, other)| one != other) else {
                continue;
            };
            let definition = self.after.catalog().interface(interface);
            let field: &Field = &definition.fields[position];
            let path: String =
                format!("{}.{}.{}", spell(&self.after.name(target)), definition.name, field.name);
            let unit = &field.value_type.unit;
            match after {
                _ if field.hidden || interface == InterfaceId::OBJECT => {}
                Value::Flag(flag) => chief.push(format!("{}{path}", if flag { "" } else { "!" })),
                Value::Text(text) => chief.push(format!("{path} == '{}'", text.replace('\'', "\\'"))),
                Value::Number(si) if verb.parameters.iter().any(|own| own.driven == Some(aspect)) => {
                    let margin: String =
                        format!("{} {}", format_number(unit.express(si).abs() * TOLERANCE), unit.symbol());
                    chief.push(format!("abs({path} - {}) <= {}", unit.display(si), margin.trim_end()));
                }
                Value::Number(si) => {
                    let bound: f64 = si + TOLERANCE / 5.0 * (before.as_number() - si);
                    others.push(format!(
                        "{path} {} {}",
                        if si > bound { ">=" } else { "<=" },
                        unit.display(bound)
                    ));
                }
                _ => {}
            }
        }
        if chief.is_empty() && is_all { others } else { chief }
    }
}

fn predicate(world: &World, kind: KindId, roles: &[Value]) -> String {
    let is_named = |object: &ObjectId| world.content().spec(*object).is_some() && !world.is_resource(*object);
    let names = roles
        .iter()
        .map(|role| role.as_object().filter(is_named).map_or("_".to_owned(), |own| spell(&world.name(own))));
    let listed: String = names.collect::<Vec<String>>().join(", ");
    format!("{}({})", world.catalog().kind(kind).name, listed.trim_end_matches(", _"))
}
