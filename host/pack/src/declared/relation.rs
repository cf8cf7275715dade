//! The tables `relations` and `verbs`.
use storm_world::declarations::{
    Access, Attachment, Field, Kind, Parameter, Placement, Recipe, Relation, Role, Source, Verb, Wording,
};

use super::{condition, expression, field};
use crate::appearance::gestures;
use crate::keys;
use crate::tree::{Item, Log, Text, Toml, named};

const ACCESSES: [(&str, Access); 3] =
    [("shared", Access::Shared), ("exclusive", Access::Exclusive), ("takeover", Access::Takeover)];

type MakeSource = fn(String) -> Source;

/// A role is written as the name of an interface, or as a table with more keys.
fn role(name: &Text, item: &Item, default_access: Access, log: &mut Log) -> Role {
    let mut role = Role {
        name: name.value.clone(),
        needs: "storm:object".to_owned(),
        access: default_access,
        ..Role::default()
    };
    if let Toml::Text(needs) = &item.value {
        return Role { needs: needs.clone(), ..role };
    }
    log.check_keys(item, &keys::ROLE);
    let sources: [(&str, MakeSource); 4] = [
        ("held_by", Source::Held),
        ("resource_of", Source::Resource),
        ("relation_of", Source::RelationOf),
        ("from", Source::Expression),
    ];
    for (key, source) in sources {
        role.source = log.string(item, key).map_or(role.source, source);
    }
    let usual = if matches!(role.source, Source::Expression(_)) { Access::Shared } else { default_access };
    role.access = log.read(item, "access", |item| named("access", &item.text()?, &ACCESSES)).unwrap_or(usual);
    role.needs = log.string(item, "needs").unwrap_or(role.needs);
    role.optional = log.read(item, "optional", Item::flag).unwrap_or(false);
    role
}

fn roles(table: &Item, default_access: Access, log: &mut Log) -> Vec<Role> {
    log.entries(table, "roles").iter().map(|(name, item)| role(name, item, default_access, log)).collect()
}

fn placeholders<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    names.map(|name| format!("{{{name}}}")).collect()
}

fn attachment(table: &Item, log: &mut Log) -> Attachment {
    const PLACEMENTS: [(&str, Placement); 3] =
        [("socket", Placement::Socket), ("top", Placement::Top), ("keep", Placement::Keep)];
    log.check_keys(table, &keys::CARRIES);
    Attachment {
        carried: log.string(table, "thing").unwrap_or_default(),
        carrier: log.string(table, "by").unwrap_or_default(),
        placement: log
            .read(table, "at", |item| named("placement", &item.text()?, &PLACEMENTS))
            .unwrap_or(Placement::Socket),
        rigid: false,
    }
}

pub(super) fn relation(name: &Text, table: &Item, log: &mut Log) -> Kind {
    log.check_keys(table, &keys::RELATION);
    let roles = roles(table, Access::Shared, log);
    let plain = format!("{}({})", name.value, placeholders(roles.iter().map(|role| &role.name)).join(", "));
    let relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        symmetric: log.read(table, "symmetric", Item::flag).unwrap_or(false),
        attachment: table.get("carries").map(|carries| attachment(carries, log)),
        ..Relation::default()
    };
    Kind {
        name: name.value.clone(),
        doc: log.string(table, "doc").unwrap_or_default(),
        gestures: gestures(table, log),
        relation: Some(relation),
        ..Kind::default()
    }
}

pub(super) fn verb(name: &Text, table: &Item, log: &mut Log) -> Kind {
    log.check_keys(table, &keys::VERB);
    let actor = Role {
        name: "actor".to_owned(),
        needs: "storm:object".to_owned(),
        source: Source::Actor,
        ..Role::default()
    };
    let roles: Vec<Role> = std::iter::once(actor).chain(roles(table, Access::Exclusive, log)).collect();
    let named: Vec<String> = roles
        .iter()
        .filter(|role| matches!(role.source, Source::Named))
        .map(|role| role.name.clone())
        .collect();
    let reached = match table.get("reach").map(|reach| &reach.value) {
        Some(Toml::Flag(false)) => None,
        Some(Toml::Flag(true)) | None => named.last().cloned(),
        Some(_) => log.string(table, "reach"),
    };
    let targets: Vec<String> = table
        .get("targets")
        .map_or(named, |_| log.texts(table, "targets").into_iter().map(|text| text.value).collect());
    let (fields, parameters): (Vec<Field>, Vec<Parameter>) =
        log.entries(table, "parameters").iter().filter_map(|(name, item)| parameter(name, item, log)).unzip();
    let settings = parameters.iter().map(|parameter| format!("{0}={{{0}}}", parameter.name));
    let plain: Vec<String> = [format!("{{actor}}: {}", name.value)]
        .into_iter()
        .chain(placeholders(targets.iter()))
        .chain(settings)
        .collect();
    let plain = plain.join(" ");
    let mut conditions = Vec::new();
    for item in table.get("conditions").into_iter().flat_map(Item::items) {
        if item.table().is_ok() {
            log.check_keys(item, &keys::CONDITION);
        }
        conditions.extend(condition(item, "condition", log));
    }
    let doc = log.string(table, "doc").unwrap_or_default();
    let within = expression(table, "within", log).unwrap_or_else(|| "actor.humanoid.reach".to_owned());
    let verb = Verb {
        name: name.value.clone(),
        doc: doc.clone(),
        targets,
        reach: reached.map(|role| (role, within)),
        parameters,
        conditions,
        changes: log.texts(table, "changes").into_iter().map(|text| text.value).collect(),
        ..Verb::default()
    };
    let recipe = Recipe {
        duration: expression(table, "duration", log).unwrap_or_else(|| "0".to_owned()),
        effects: log.texts(table, "effects").into_iter().map(|text| text.value).collect(),
    };
    let relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        verbs: vec![verb],
        recipe: Some(recipe),
        ..Relation::default()
    };
    Kind {
        name: format!("doing_{}", name.value),
        doc,
        fields,
        wordings: log
            .string(table, "notice")
            .map(|text| Wording { code: format!("{}_notice", name.value), text })
            .into_iter()
            .collect(),
        gestures: gestures(table, log),
        relation: Some(relation),
        ..Kind::default()
    }
}

fn parameter(name: &Text, item: &Item, log: &mut Log) -> Option<(Field, Parameter)> {
    let mut field = field(name, item, &keys::PARAMETER, log)?;
    let take = |text: &mut String| Some(std::mem::take(text)).filter(|text| !text.is_empty());
    let (default, minimum, maximum) =
        (take(&mut field.default), take(&mut field.minimum), take(&mut field.maximum));
    Some((
        field,
        Parameter { name: name.value.clone(), default, minimum, maximum, drives: log.string(item, "drives") },
    ))
}
