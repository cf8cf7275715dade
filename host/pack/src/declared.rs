//! Capacities, relations and verbs that are declared in TOML. They become the same declarations
//! that a plugin gives, and are linked by the same code.

use storm_world::catalog::LinkError;
use storm_world::declarations::{
    Access, Condition, Description, Field, Guard, Interface, Kind, Parameter, Recipe, Relation, Role, Source,
    Verb, Wording,
};
use storm_world::{Problem, Scalar, Syntax, constant};

use crate::document::Document;
use crate::look::named;
use crate::quantity::{self, expression_text};
use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, Origin};

const FIELD_KEYS: [&str; 10] =
    ["default", "type", "unit", "list", "doc", "min", "max", "choices", "hidden", "formerly"];
const SCALARS: [(&str, Scalar); 6] = [
    ("flag", Scalar::Flag),
    ("number", Scalar::Number),
    ("integer", Scalar::Integer),
    ("text", Scalar::Text),
    ("object", Scalar::Object),
    ("vector", Scalar::Vector),
];
const ACCESSES: [(&str, Access); 3] =
    [("shared", Access::Shared), ("exclusive", Access::Exclusive), ("takeover", Access::Takeover)];

/// One file's declarations, and where each was written.
pub(crate) struct Declared {
    pub(crate) description: Description,
    tables: Vec<(String, Origin, Item)>,
}

impl Declared {
    pub(crate) fn read(document: &Document, log: &mut Log) -> Self {
        let description: Description =
            Description { name: document.location.to_string(), ..Description::default() };
        let mut declared: Self = Self { description, tables: Vec::new() };
        for (name, table) in log.entries(&document.root, "capacities") {
            log.allow_only(table, &["doc", "fields", "guards"]);
            declared.capacity(name, table, log);
        }
        // A type with fields of its own has a capacity of its own name.
        for (name, table) in log.entries(&document.root, "types") {
            if table.get("fields").or(table.get("guards")).is_some() {
                declared.capacity(name, table, log);
            }
        }
        for (name, table) in log.entries(&document.root, "relations") {
            declared.add(name, table, relation(name, table, log));
        }
        for (name, table) in log.entries(&document.root, "verbs") {
            declared.add(name, table, verb(name, table, log));
        }
        declared
    }

    fn add(&mut self, name: &Text, table: &Item, kind: Kind) {
        self.tables.push((kind.name.clone(), name.origin.clone(), table.clone()));
        self.description.kinds.push(kind);
    }

    fn capacity(&mut self, name: &Text, table: &Item, log: &mut Log) {
        let fields: Vec<Field> = log
            .entries(table, "fields")
            .iter()
            .filter_map(|(name, item)| field(name, item, &FIELD_KEYS, log))
            .collect();
        let guards: Vec<Guard> = table
            .get("guards")
            .into_iter()
            .flat_map(Item::items)
            .filter_map(|item| guard(name, item, log))
            .collect();
        let (own, doc): (String, String) = (name.value.clone(), log.string(table, "doc").unwrap_or_default());
        self.description.interfaces.push(Interface {
            name: own.clone(),
            major: 1,
            doc: doc.clone(),
            fields: fields.clone(),
            commands: Vec::new(),
        });
        self.add(
            name,
            table,
            Kind { name: own.clone(), doc, fields, guards, implements: vec![own], ..Kind::default() },
        );
    }

    pub(crate) fn locate(&self, error: LinkError) -> Diagnostic {
        let Some((_, name, table)) = self.tables.iter().find(|(item, ..)| *item == error.item) else {
            return error.problem.into();
        };
        let found: Option<Text> = error.text.and_then(|text| find_text(table, &text));
        found.map_or_else(|| name.report(error.problem.clone()), |text| text.report(error.problem.clone()))
    }
}

fn find_text(item: &Item, wanted: &str) -> Option<Text> {
    match &item.value {
        Toml::List(items) => items.iter().find_map(|item| find_text(item, wanted)),
        Toml::Table(entries) => {
            entries.iter().filter(|(key, _)| key.value != "doc").find_map(|(_, item)| find_text(item, wanted))
        }
        _ => expression_text(item).ok().filter(|text| text.value == wanted),
    }
}

fn expression(table: &Item, key: &str, log: &mut Log) -> Option<String> {
    log.read(table, key, expression_text).map(|text| text.value)
}

/// A field is its default value, or a table that says more.
fn field(name: &Text, item: &Item, keys: &[&str], log: &mut Log) -> Option<Field> {
    let is_table: bool = item.table().is_ok();
    if is_table {
        log.allow_only(item, keys);
    }
    let default: Option<&Item> = if is_table { item.get("default") } else { Some(item) };
    let stated: Option<Scalar> =
        log.read(item, "type", |item| named("type of field", &item.text()?, &SCALARS));
    let sample: Option<&Item> =
        default.or(item.get("min")).or(item.get("choices")).and_then(|sample| sample.items().first());
    let (scalar, unit): (Scalar, String) =
        match sample.filter(|_| !matches!(stated, Some(Scalar::Text | Scalar::Object))) {
            Some(sample) => log.keep(infer(sample))?,
            None => (Scalar::Number, String::new()),
        };
    let mut field: Field =
        Field::new(&name.value, stated.unwrap_or(scalar), &log.string(item, "unit").unwrap_or(unit));
    let has_items: bool = default.is_some_and(|default| matches!(default.value, Toml::List(_)));
    field.is_list = log.read(item, "list", Item::flag).unwrap_or(has_items && field.scalar != Scalar::Vector);
    field.default = default.and_then(|default| log.keep(literal(default, field.scalar))).unwrap_or_default();
    field.doc = log.string(item, "doc").unwrap_or_default();
    field.hidden = log.read(item, "hidden", Item::flag).unwrap_or(false);
    field.choices = log.texts(item, "choices").into_iter().map(|text| text.value).collect();
    field.formerly = log.texts(item, "formerly").into_iter().map(|text| text.value).collect();
    (field.minimum, field.maximum) =
        (expression(item, "min", log).unwrap_or_default(), expression(item, "max", log).unwrap_or_default());
    Some(field)
}

/// A text that starts like a number is a quantity.
fn infer(sample: &Item) -> Result<(Scalar, String), Diagnostic> {
    match &sample.value {
        Toml::Flag(_) => Ok((Scalar::Flag, String::new())),
        Toml::Text(text)
            if !text
                .trim_start_matches(['-', '+', '.'])
                .starts_with(|first: char| first.is_ascii_digit()) =>
        {
            Ok((Scalar::Text, String::new()))
        }
        _ => {
            let text: Text = quantity::expression_text(sample)?;
            let (_, value_type) =
                Syntax::parse(&text.value).and_then(|syntax| constant(&syntax, None)).map_err(|problem| {
                    let help: String = problem.help.clone().unwrap_or_else(|| {
                        "if it is a text, write `{ type = \"text\", default = … }`".to_owned()
                    });
                    text.report(problem.help(help))
                })?;
            Ok((Scalar::Number, value_type.unit.symbol()))
        }
    }
}

fn literal(item: &Item, scalar: Scalar) -> Result<String, Diagnostic> {
    match (&item.value, scalar) {
        (Toml::List(items), _) => Ok(format!(
            "[{}]",
            items.iter().map(|item| literal(item, scalar)).collect::<Result<Vec<String>, _>>()?.join(", ")
        )),
        (_, Scalar::Text) => Ok(format!("'{}'", item.text()?.value.replace('\'', "\\'"))),
        _ => Ok(expression_text(item)?.value),
    }
}

/// A condition is an expression, or a table that also gives its code and message.
fn condition(item: &Item, default_code: &str, log: &mut Log) -> Option<Condition> {
    let when: Option<&Item> = if item.table().is_ok() { item.get("when") } else { Some(item) };
    let when: &Item = log.keep(when.ok_or_else(|| {
        item.origin.report(Problem::new("this needs a `when`: the expression that must hold"))
    }))?;
    let expression: String = log.keep(expression_text(when))?.value;
    let text: String = log
        .string(item, "message")
        .unwrap_or_else(|| format!("it needs {}", expression.replace(['{', '}'], "")));
    Some(Condition {
        expression,
        otherwise: Wording {
            code: log.string(item, "code").unwrap_or_else(|| default_code.to_owned()),
            text,
        },
    })
}

fn guard(capacity: &Text, table: &Item, log: &mut Log) -> Option<Guard> {
    log.allow_only(table, &["verb", "role", "when", "code", "message"]);
    let condition: Condition = condition(table, &capacity.value, log)?;
    Some(Guard {
        verb: log.string(table, "verb").unwrap_or_else(|| "*".to_owned()),
        role: log.string(table, "role"),
        condition,
    })
}

/// A role is the name of an interface, or a table that says more.
fn role(name: &Text, item: &Item, default_access: Access, log: &mut Log) -> Role {
    let mut role: Role = Role {
        name: name.value.clone(),
        needs: "storm:object".to_owned(),
        access: default_access,
        ..Role::default()
    };
    if let Toml::Text(needs) = &item.value {
        return Role { needs: needs.clone(), ..role };
    }
    log.allow_only(item, &["needs", "held_by", "resource_of", "relation_of", "from", "access", "optional"]);
    let sources: [(&str, fn(String) -> Source); 4] = [
        ("held_by", Source::Held),
        ("resource_of", Source::Resource),
        ("relation_of", Source::RelationOf),
        ("from", Source::Expression),
    ];
    for (key, source) in sources {
        role.source = log.string(item, key).map_or(role.source, source);
    }
    let usual: Access =
        if matches!(role.source, Source::Expression(_)) { Access::Shared } else { default_access };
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

fn relation(name: &Text, table: &Item, log: &mut Log) -> Kind {
    log.allow_only(table, &["doc", "roles", "phrase", "symmetric"]);
    let roles: Vec<Role> = roles(table, Access::Shared, log);
    let plain: String =
        format!("{}({})", name.value, placeholders(roles.iter().map(|role| &role.name)).join(", "));
    let relation: Relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        symmetric: log.read(table, "symmetric", Item::flag).unwrap_or(false),
        ..Relation::default()
    };
    Kind {
        name: name.value.clone(),
        doc: log.string(table, "doc").unwrap_or_default(),
        relation: Some(relation),
        ..Kind::default()
    }
}

fn verb(name: &Text, table: &Item, log: &mut Log) -> Kind {
    log.allow_only(
        table,
        &[
            "doc",
            "phrase",
            "roles",
            "targets",
            "reach",
            "within",
            "duration",
            "parameters",
            "conditions",
            "effects",
        ],
    );
    let actor: Role = Role {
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
    let reached: Option<String> = match table.get("reach").map(|reach| &reach.value) {
        Some(Toml::Flag(false)) => None,
        Some(Toml::Flag(true)) | None => named.last().cloned(),
        Some(_) => log.string(table, "reach"),
    };
    let targets: Vec<String> = table
        .get("targets")
        .map_or(named, |_| log.texts(table, "targets").into_iter().map(|text| text.value).collect());
    let plain: String =
        format!("{{actor}}: {} {}", name.value, placeholders(targets.iter()).join(" ")).trim_end().to_owned();
    let (fields, parameters): (Vec<Field>, Vec<Parameter>) =
        log.entries(table, "parameters").iter().filter_map(|(name, item)| parameter(name, item, log)).unzip();
    let mut conditions: Vec<Condition> = Vec::new();
    for item in table.get("conditions").into_iter().flat_map(Item::items) {
        if item.table().is_ok() {
            log.allow_only(item, &["when", "code", "message"]);
        }
        conditions.extend(condition(item, "condition", log));
    }
    let doc: String = log.string(table, "doc").unwrap_or_default();
    let within: String =
        expression(table, "within", log).unwrap_or_else(|| "actor.humanoid.reach".to_owned());
    let verb: Verb = Verb {
        name: name.value.clone(),
        doc: doc.clone(),
        targets,
        reach: reached.map(|role| (role, within)),
        parameters,
        conditions,
        ..Verb::default()
    };
    let recipe: Recipe = Recipe {
        duration: expression(table, "duration", log).unwrap_or_else(|| "0".to_owned()),
        effects: log.texts(table, "effects").into_iter().map(|text| text.value).collect(),
    };
    let relation: Relation = Relation {
        roles,
        phrase: log.string(table, "phrase").unwrap_or(plain),
        verbs: vec![verb],
        recipe: Some(recipe),
        ..Relation::default()
    };
    Kind { name: format!("doing_{}", name.value), doc, fields, relation: Some(relation), ..Kind::default() }
}

fn parameter(name: &Text, item: &Item, log: &mut Log) -> Option<(Field, Parameter)> {
    let mut field: Field =
        field(name, item, &["default", "type", "unit", "doc", "min", "max", "choices", "drives"], log)?;
    let take = |text: &mut String| Some(std::mem::take(text)).filter(|text| !text.is_empty());
    let (default, minimum, maximum) =
        (take(&mut field.default), take(&mut field.minimum), take(&mut field.maximum));
    Some((
        field,
        Parameter { name: name.value.clone(), default, minimum, maximum, drives: log.string(item, "drives") },
    ))
}
