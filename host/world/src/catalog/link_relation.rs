//! Links a relation's roles, attachment and conditions.

use super::link::{DeclaredKind, LinkProblems, require_distinct};
use super::{Attachment, Catalog, Condition, Formation, KindId, Recipe, Relation, Role, Source};
use crate::declarations::{self, Access};
use crate::expr::{Effect, Expression, Scope, Template};
use crate::{Dimension, Problem, ValueType};

impl Relation {
    pub(crate) fn role_position(&self, name: &str) -> Result<usize, Problem> {
        let names = || self.roles.iter().map(|role| &role.name);
        names().position(|role| role == name).ok_or_else(|| Problem::unknown("role", name, names()))
    }
}

impl Catalog {
    pub(super) fn link_roles(&mut self, entry: &DeclaredKind<'_>, problems: &mut LinkProblems) {
        let Some(declared) = &entry.declared.relation else { return };
        let pack = self.kind(entry.id).name.pack;
        if let declarations::Formation::Spans(name) = &declared.formation
            && let Some(spanned) = problems.ok_or_record(self.find_relation(pack, name))
        {
            self.kinds[entry.id.index()].relation.formation = Formation::Spans(spanned);
        }
        let roles = declared.roles.iter().map(|role| role.name.as_str());
        let fields = self.kind(entry.id).fields.iter().map(|field| field.name.as_str());
        problems.ok_or_record(require_distinct("role or field", roles.chain(fields).chain(["self"])));
        for role in &declared.roles {
            let Some(needs) = problems.ok_or_record_in(&role.needs, self.find_interface(pack, &role.needs))
            else {
                return;
            };
            let relation = &mut self.kinds[entry.id.index()].relation;
            let Some(source) = problems.ok_or_record(link_source(relation, role)) else { return };
            relation.roles.push(Role {
                name: role.name.clone(),
                needs,
                source,
                access: role.access,
                optional: role.optional,
                is_list: role.is_list,
                lacking: None,
                occupied: None,
            });
        }
        problems.ok_or_record(check_formation(self.relation(entry.id)));
    }

    pub(super) fn link_relation(
        &mut self,
        id: KindId,
        declared: &declarations::Relation,
        problems: &mut LinkProblems,
    ) {
        for (position, role) in declared.roles.iter().enumerate() {
            self.link_role_texts(id, position, role, problems);
        }
        let scope = Scope::of_kind(self, id);
        let phrase =
            declarations::Wording { code: self.kind(id).name.short.clone(), text: declared.phrase.clone() };
        let phrase = problems.template(&phrase, &scope).unwrap_or_default();
        let requires = link_conditions(&declared.requires, &scope, problems);
        let lasts_while = link_conditions(&declared.lasts_while, &scope, problems);
        let recipe = declared.recipe.as_ref().and_then(|recipe| link_recipe(recipe, &scope, problems));
        let relation = &mut self.kinds[id.index()].relation;
        let attachment = declared.attachment.as_ref().map(|attachment| link_attachment(relation, attachment));
        relation.attachment = attachment.and_then(|attachment| problems.ok_or_record(attachment));
        relation.phrase = phrase;
        relation.requires = requires;
        relation.lasts_while = lasts_while;
        relation.symmetric = declared.symmetric;
        relation.lends = declared.lends;
        relation.is_handling = declared.handling;
        relation.recipe = recipe;
        if declared.lends && declared.attachment.is_none() {
            problems.record(Problem::new("a relation that lends must attach what it lends to a resource"));
        }
        if declared.symmetric && relation.roles.len() < 2 {
            problems.record(Problem::new("a symmetric relation needs two roles"));
        }
    }

    fn link_role_texts(
        &mut self,
        id: KindId,
        position: usize,
        declared: &declarations::Role,
        problems: &mut LinkProblems,
    ) {
        let scope = Scope::of_kind(self, id);
        let mut source = None;
        if let declarations::Source::Expression(text) = &declared.source {
            let expected = ValueType::OBJECT.listed(declared.is_list);
            source = match problems.expression(text, &scope, &expected) {
                Some(expression) if expression.last_slot() > position => problems
                    .ok_or_record_in(text, Err(Problem::new("a role can use only the roles before it"))),
                expression => expression.map(Source::Expression),
            };
        }
        let scope = scope.with("blockers", ValueType::OBJECTS);
        let lacking = declared.lacking.as_ref().and_then(|wording| problems.template(wording, &scope));
        let occupied = declared.occupied.as_ref().and_then(|wording| problems.template(wording, &scope));
        let role = &mut self.kinds[id.index()].relation.roles[position];
        role.lacking = lacking;
        role.occupied = occupied;
        if let Some(source) = source {
            role.source = source;
        }
    }
}

fn link_source(relation: &Relation, declared: &declarations::Role) -> Result<Source, Problem> {
    let within = |problem: Problem| {
        problem.within(format_args!("`{}` can use only the roles before it", declared.name))
    };
    let earlier = |name: &str| relation.role_position(name).map_err(within);
    let (source, can_be_list, must_be_list) = match &declared.source {
        // An expression is compiled once all relations have their roles.
        declarations::Source::Named | declarations::Source::Expression(_) => (Source::Named, true, false),
        declarations::Source::Actor => (Source::Actor, false, false),
        declarations::Source::Resource(role) => (Source::Resource(earlier(role)?), false, false),
        declarations::Source::Held(role) => (Source::Held(earlier(role)?), false, false),
        declarations::Source::RelationOf(role) => (Source::RelationOf(earlier(role)?), false, false),
        declarations::Source::PartsOf(role) if role == "self" => (Source::PartsOf(None), true, true),
        declarations::Source::PartsOf(role) => (Source::PartsOf(Some(earlier(role)?)), true, true),
        declarations::Source::Members => (Source::Members, true, true),
        declarations::Source::Links => (Source::Links, true, true),
    };
    if (declared.is_list && !can_be_list) || (!declared.is_list && must_be_list) {
        let negation = if must_be_list { "" } else { " not" };
        return Err(Problem::new(format!("the role `{}` must{negation} be a list", declared.name)));
    }
    Ok(source)
}

fn check_formation(relation: &Relation) -> Result<(), Problem> {
    let is_span = matches!(relation.formation, Formation::Spans(_));
    for (position, role) in relation.roles.iter().enumerate() {
        let fits = match role.source {
            Source::Members => is_span && position == 0,
            Source::Links => is_span && position > 0,
            Source::PartsOf(None) => relation.is_composite(),
            Source::PartsOf(Some(_)) => true,
            _ => relation.formation == Formation::Started,
        };
        if !fits || (relation.formation != Formation::Started && role.access != Access::Shared) {
            let message = format!("the role `{}` does not suit how the relation is formed", role.name);
            let help = "a spanning relation has `members` first, then `links` and `parts_of`; \
                              a composite has `parts_of`; all are shared";
            return Err(Problem::new(message).help(help.to_owned()));
        }
    }
    if relation.roles.is_empty() { Err(Problem::new("a relation needs at least one role")) } else { Ok(()) }
}

fn link_attachment(relation: &Relation, declared: &declarations::Attachment) -> Result<Attachment, Problem> {
    let single = |name: &str| {
        let position = relation.role_position(name)?;
        let role = &relation.roles[position];
        if role.is_list || role.optional {
            return Err(Problem::new(format!("`{name}` is attached, so it must be exactly one object")));
        }
        Ok(position)
    };
    Ok(Attachment {
        carried: single(&declared.carried)?,
        carrier: single(&declared.carrier)?,
        placement: declared.placement,
        rigid: declared.rigid,
    })
}

pub(super) fn link_conditions(
    declared: &[declarations::Condition],
    scope: &Scope<'_>,
    problems: &mut LinkProblems,
) -> Vec<Condition> {
    let mut link = |declared: &declarations::Condition| {
        let text = &declared.expression;
        let otherwise = &declared.otherwise;
        let expression = Expression::compile(text, scope, Some(&ValueType::FLAG));
        let template = Template::compile(otherwise, scope);
        // A refusal's wording often repeats its condition's expression, and so has the same error. Report it
        // once.
        let is_duplicate =
            matches!((&expression, &template), (Err(one), Err(other)) if one.message == other.message);
        let expression = problems.ok_or_record_in(text, expression);
        let otherwise = if is_duplicate { None } else { problems.ok_or_record_in(&otherwise.text, template) };
        let (expression, otherwise) = expression.zip(otherwise)?;
        let roles_needed = expression.last_slot().max(otherwise.last_slot()).min(scope.role_count + 1);
        Some(Condition { expression, otherwise, roles_needed })
    };
    declared.iter().filter_map(&mut link).collect()
}

fn link_recipe(
    declared: &declarations::Recipe,
    scope: &Scope<'_>,
    problems: &mut LinkProblems,
) -> Option<Recipe> {
    let effect = |text: &String| problems.ok_or_record_in(text, Effect::compile(text, scope));
    let effects = declared.effects.iter().filter_map(effect).collect();
    let duration = problems.expression(&declared.duration, scope, &ValueType::quantity(Dimension::TIME))?;
    Some(Recipe { duration, effects })
}
