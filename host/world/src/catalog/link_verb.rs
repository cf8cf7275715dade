//! Links verbs, and the guards that capacities put on them.

use itertools::Itertools;

use super::link::{DeclaredKind, LinkProblems, require_identifier};
use super::link_relation::link_conditions;
use super::{Catalog, Field, Formation, Guard, Intrinsic, Kind, KindId, Parameter, Source, Topic, Verb};
use crate::expr::{Effect, Fact, Scope};
use crate::means::Aspect;
use crate::{Dimension, Problem, ValueType, declarations};

impl Catalog {
    pub(super) fn link_verbs(&mut self, entry: &DeclaredKind<'_>, problems: &mut LinkProblems) {
        for declared in entry.declared.relation.iter().flat_map(|relation| &relation.verbs) {
            let verb = self.link_verb(entry.id, declared, problems);
            self.kinds[entry.id.index()].relation.has_reach |= declared.reach.is_some();
            self.verbs.extend(verb);
        }
    }

    fn link_verb(
        &self,
        id: KindId,
        declared: &declarations::Verb,
        problems: &mut LinkProblems,
    ) -> Option<Verb> {
        let kind = self.kind(id);
        let scope = Scope::of_kind(self, id);
        let conditions = link_conditions(&declared.conditions, &scope, problems);
        let mut link =
            |parameter: &declarations::Parameter| self.parameter(kind, parameter, &scope, problems);
        let parameters = declared.parameters.iter().filter_map(&mut link).collect_vec();
        let fixed = |(name, value): &(String, String)| declarations::Parameter {
            name: name.clone(),
            default: Some(value.clone()),
            ..declarations::Parameter::default()
        };
        let sets = declared.sets.iter().filter_map(|set| link(&fixed(set))).collect();
        let stated = |change: &String| problems.ok_or_record_in(change, self.aspect(kind, change));
        let mut aspects = declared.changes.iter().filter_map(stated).collect_vec();
        let effects = kind.relation.recipe.iter().flat_map(|recipe| &recipe.effects);
        aspects.extend(effects.flat_map(|effect| self.changes_of(effect)));
        let driven = parameters.iter().filter_map(|parameter| parameter.driven);
        aspects.extend(driven.filter(|aspect| !aspects.contains(aspect)).collect_vec());
        let reach = declared.reach.as_ref().and_then(|(role, text)| {
            let distance = problems.expression(text, &scope, &ValueType::quantity(Dimension::LENGTH));
            problems.ok_or_record_in(role, kind.relation.role_position(role)).zip(distance)
        });
        let exact_when =
            declared.exact_when.as_ref().and_then(|text| problems.expression(text, &scope, &ValueType::FLAG));
        let zeroes =
            declared.zeroes.as_ref().and_then(|path| problems.ok_or_record_in(path, self.aspect(kind, path)));
        let target = |role: &String| problems.ok_or_record_in(role, kind.relation.role_position(role));
        let verb = Verb {
            name: declared.name.clone(),
            doc: declared.doc.clone(),
            kind: id,
            targets: declared.targets.iter().map(target).collect::<Option<_>>()?,
            reach,
            parameters,
            sets,
            conditions,
            guards: Vec::new(),
            changes: aspects.iter().map(|aspect| self.format_aspect(*aspect)).collect(),
            aspects,
            checked: declared.checked,
            approaches: declared.approaches,
            is_unlisted: declared.unlisted || declared.approaches,
            exact_when,
            zeroes,
        };
        problems.ok_or_record(check_verb(kind, &verb))?;
        Some(verb)
    }

    fn parameter(
        &self,
        kind: &Kind,
        declared: &declarations::Parameter,
        scope: &Scope<'_>,
        problems: &mut LinkProblems,
    ) -> Option<Parameter> {
        let column = problems.ok_or_record(Field::position(&kind.fields, &declared.name))?;
        let value_type = &kind.fields[column].value_type;
        let driven =
            declared.drives.as_ref().and_then(|path| problems.ok_or_record_in(path, self.aspect(kind, path)));
        let mut compile = |text: &Option<String>| problems.expression(text.as_ref()?, scope, value_type);
        Some(Parameter {
            column,
            default: compile(&declared.default),
            minimum: compile(&declared.minimum),
            maximum: compile(&declared.maximum),
            drives: declared.drives.clone(),
            driven,
        })
    }

    /// What an effect changes. A verb declared in TOML need not list its changes, since they follow from its
    /// effects.
    pub(crate) fn changes_of(&self, effect: &Effect) -> Vec<Aspect> {
        match effect {
            Effect::Assign { interface, field, .. } => vec![Aspect::Field(*interface, *field)],
            Effect::Send { topic: Topic::Command(id, _), .. } => {
                (0..self.interface(*id).fields.len()).map(|field| Aspect::Field(*id, field)).collect()
            }
            Effect::Place(_) => vec![Intrinsic::Position.aspect()],
            Effect::Send { .. } => Vec::new(),
            Effect::Start(Fact { kind, .. }) | Effect::End(kind, _) => vec![Aspect::Relation(*kind)],
        }
    }

    fn aspect(&self, kind: &Kind, change: &str) -> Result<Aspect, Problem> {
        let Some((interface, field)) = change.rsplit_once('.') else {
            return self.find_relation(kind.name.pack, change).map(Aspect::Relation);
        };
        let interface = self.find_interface(kind.name.pack, interface)?;
        Ok(Aspect::Field(interface, Field::position(&self.interface(interface).fields, field)?))
    }

    fn format_aspect(&self, aspect: Aspect) -> String {
        match aspect {
            Aspect::Field(id, field) => {
                format!("{}.{}", self.interface(id).name, self.interface(id).fields[field].name)
            }
            Aspect::Relation(kind) | Aspect::Private(kind) => self.kind(kind).name.short.clone(),
            Aspect::Time => "time".to_owned(),
        }
    }

    pub(super) fn link_guards(&mut self, entry: &DeclaredKind<'_>, problems: &mut LinkProblems) {
        let pack = self.kind(entry.id).name.pack;
        for declared in &entry.declared.guards {
            let mut guards: Vec<(usize, Guard)> = Vec::new();
            let mut is_matched = false;
            for (position, verb) in self.verbs.iter().enumerate() {
                let is_meant = verb.name == declared.verb || (declared.verb == "*" && !verb.approaches);
                let role = declared.role.as_deref().map(|role| self.relation(verb.kind).role_position(role));
                let (true, Ok(role)) = (is_meant, role.transpose()) else { continue };
                is_matched = true;
                let scope = Scope::of_guard(self, entry.id, verb.kind, role.is_some());
                let mut guard_problems = LinkProblems::default();
                let conditions = std::slice::from_ref(&declared.condition);
                let Some(condition) = link_conditions(conditions, &scope, &mut guard_problems).pop() else {
                    // A pack that the guard's author never saw may use the verb's name with other roles.
                    if role.is_some() && !self.sees(pack, self.kind(verb.kind).name.pack) {
                        continue;
                    }
                    // The same problem would repeat for every verb that the guard applies to.
                    problems.0.extend(guard_problems.0);
                    break;
                };
                let is_for_contents = declared.contents;
                guards.push((position, Guard { capacity: entry.id, role, is_for_contents, condition }));
            }
            // A plugin may guard the verbs of packs that are not loaded, so it gets a warning. In TOML, an
            // unmatched guard is an error.
            if !is_matched && self.kind(entry.id).code.is_none() {
                problems.ok_or_record_in::<()>(&declared.verb, Err(self.unmatched_guard_problem(declared)));
            } else if !is_matched {
                let kind = self.kind(entry.id);
                let context =
                    format!("a guard of `{}`, in the plugin {}, has no effect", kind.name, kind.provider);
                self.warnings.push(self.unmatched_guard_problem(declared).within(context));
            }
            for (position, guard) in guards {
                self.verbs[position].guards.push(guard);
            }
        }
    }

    fn unmatched_guard_problem(&self, guard: &declarations::Guard) -> Problem {
        let verb = self.verbs().find(|verb| verb.name == guard.verb);
        let role = verb.and_then(|verb| self.relation(verb.kind).role_position(guard.role.as_ref()?).err());
        role.unwrap_or_else(|| Problem::unknown("verb", &guard.verb, self.verbs().map(|verb| &verb.name)))
    }
}

fn check_verb(kind: &Kind, verb: &Verb) -> Result<(), Problem> {
    require_identifier(&verb.name)?;
    let relation = &kind.relation;
    let invalid = |text: &str| Err(Problem::new(format!("the verb `{}` {text}", verb.name)));
    if relation.formation != Formation::Started || relation.actor_role().is_none() {
        return invalid("needs a relation with a role for its actor");
    }
    for (position, role) in relation.roles.iter().enumerate() {
        let mentions = verb.targets.iter().filter(|target| **target == position).count();
        let can_be_named = !role.is_list && matches!(role.source, Source::Named | Source::Held(_));
        if mentions > usize::from(can_be_named) {
            return invalid(&format!("cannot take `{}` as a target", role.name));
        }
        if mentions == 0 && matches!(role.source, Source::Named) && !role.optional {
            return invalid(&format!("has no way to fill `{}`: list it in the targets", role.name));
        }
    }
    let takes_distance =
        verb.parameters.iter().any(|parameter| kind.fields[parameter.column].name == "within");
    if verb.approaches && (verb.targets.len() != 1 || !takes_distance || verb.reach.is_some()) {
        return invalid("approaches, so it needs one target, a `within` parameter and no reach");
    }
    if verb.checked && kind.code.is_none() { invalid("has no code to check it") } else { Ok(()) }
}
