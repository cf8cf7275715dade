//! The tables `relations` and `verbs`.
use itertools::{Itertools, chain};
use storm_world::declarations::{
    Access, Attachment, Field, Kind, Parameter, Placement, Recipe, Relation, Role, Source, Verb, Wording,
};

use super::{condition, expression, field};
use crate::appearance::gestures;
use crate::keys;
use crate::tree::{Item, Log, Text, Toml};

const ACCESSES: [(&str, Access); 3] =
    [("shared", Access::Shared), ("exclusive", Access::Exclusive), ("takeover", Access::Takeover)];

type MakeSource = fn(String) -> Source;

fn any_object(name: &str) -> Role {
    Role { name: name.to_owned(), needs: "storm:object".to_owned(), ..Role::default() }
}

/// A role is written as the name of an interface, or as a table with more keys.
fn role(name: &Text, item: &Item, default_access: Access, log: &mut Log) -> Role {
    let mut role = Role { access: default_access, ..any_object(&name.value) };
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
    role.access = log.choice(item, "access", "access", &ACCESSES).unwrap_or(usual);
    role.needs = log.string(item, "needs").unwrap_or(role.needs);
    role.optional = log.read(item, "optional", Item::flag).unwrap_or(false);
    role
}

fn roles(table: &Item, default_access: Access, log: &mut Log) -> Vec<Role> {
    log.entries(table, "roles").iter().map(|(name, item)| role(name, item, default_access, log)).collect()
}

fn placeholder(name: &String) -> String {
    format!("{{{name}}}")
}

fn attachment(table: &Item, log: &mut Log) -> Attachment {
    const PLACEMENTS: [(&str, Placement); 3] =
        [("socket", Placement::Socket), ("top", Placement::Top), ("keep", Placement::Keep)];
    log.check_keys(table, &keys::CARRIES);
    Attachment {
        carried: log.string(table, "thing").unwrap_or_default(),
        carrier: log.string(table, "by").unwrap_or_default(),
        placement: log.choice(table, "at", "placement", &PLACEMENTS).unwrap_or(Placement::Socket),
        rigid: false,
    }
}

pub(super) fn relation(name: &Text, table: &Item, log: &mut Log) -> Kind {
    log.check_keys(table, &keys::RELATION);
    let roles = roles(table, Access::Shared, log);
    let plain = format!("{}({})", name.value, roles.iter().map(|role| placeholder(&role.name)).join(", "));
    let relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        symmetric: log.read(table, "symmetric", Item::flag).unwrap_or(false),
        handling: log.read(table, "handling", Item::flag).unwrap_or(false),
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
    let actor = Role { source: Source::Actor, ..any_object("actor") };
    let roles: Vec<Role> = std::iter::once(actor).chain(roles(table, Access::Exclusive, log)).collect();
    let named = roles.iter().filter(|role| matches!(role.source, Source::Named));
    let named: Vec<String> = named.map(|role| role.name.clone()).collect();
    let reached = match table.get("reach").map(|reach| &reach.value) {
        Some(Toml::Flag(false)) => None,
        Some(Toml::Flag(true)) | None => named.last().cloned(),
        Some(_) => log.string(table, "reach"),
    };
    let targets = if table.has("targets") { log.strings(table, "targets") } else { named };
    let (fields, parameters): (Vec<Field>, Vec<Parameter>) =
        log.entries(table, "parameters").iter().filter_map(|(name, item)| parameter(name, item, log)).unzip();
    let settings = parameters.iter().map(|parameter| format!("{0}={{{0}}}", parameter.name));
    let plain =
        chain!([format!("{{actor}}: {}", name.value)], targets.iter().map(placeholder), settings).join(" ");
    let mut conditions = Vec::new();
    for item in table.items_at("conditions") {
        if item.is_table() {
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
        changes: log.strings(table, "changes"),
        ..Verb::default()
    };
    let recipe = Recipe {
        duration: expression(table, "duration", log).unwrap_or_else(|| "0".to_owned()),
        effects: log.strings(table, "effects"),
    };
    let relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        verbs: vec![verb],
        recipe: Some(recipe),
        ..Relation::default()
    };
    let notice =
        log.string(table, "notice").map(|text| Wording { code: format!("{}_notice", name.value), text });
    Kind {
        name: format!("doing_{}", name.value),
        doc,
        fields,
        wordings: Vec::from_iter(notice),
        gestures: gestures(table, log),
        relation: Some(relation),
        ..Kind::default()
    }
}

fn parameter(name: &Text, item: &Item, log: &mut Log) -> Option<(Field, Parameter)> {
    let mut field = field(name, item, &keys::PARAMETER, log)?;
    let take = |text: &mut String| Some(std::mem::take(text)).filter(|text| !text.is_empty());
    let [default, minimum, maximum] = [&mut field.default, &mut field.minimum, &mut field.maximum].map(take);
    let drives = log.string(item, "drives");
    Some((field, Parameter { name: name.value.clone(), default, minimum, maximum, drives }))
}
