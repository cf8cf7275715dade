//! Capacities, relations and verbs that are declared in TOML. They become the same declarations
//! that a plugin gives, and are linked by the same code.

mod field;
mod outline;
mod relation;

use field::field;
pub(crate) use outline::outline;
use relation::{relation, verb};
use storm_world::catalog::LinkError;
use storm_world::declarations::{Condition, Description, Field, Gesture, Guard, Interface, Kind, Wording};

use crate::appearance::gestures;
use crate::document::Document;
use crate::quantity::{expression_text, find_text};
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, Origin, keys};

/// One file's declarations, and where each was written.
pub(crate) struct Declared {
    pub(crate) description: Description,
    tables: Vec<(String, Origin, Item)>,
}

impl Declared {
    pub(crate) fn read(document: &Document, log: &mut Log) -> Self {
        let description = Description { name: document.location.to_string(), ..Description::default() };
        let mut declared = Self { description, tables: Vec::new() };
        for (name, table) in log.entries(&document.root, "capacities") {
            log.check_keys(table, &keys::CAPACITY);
            declared.capacity(name, table, gestures(table, log), log);
        }
        for (name, table) in log.entries(&document.root, "types") {
            if has_own_capacity(table) {
                // A type's gestures belong to its objects, and may name others.
                declared.capacity(name, table, Vec::new(), log);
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

    fn capacity(&mut self, name: &Text, table: &Item, gestures: Vec<Gesture>, log: &mut Log) {
        let fields = log.entries(table, "fields").iter();
        let fields: Vec<Field> =
            fields.filter_map(|(name, item)| field(name, item, &keys::FIELD, log)).collect();
        let guards = table.items_at("guards").iter().filter_map(|item| guard(name, item, log)).collect();
        let doc = log.string(table, "doc").unwrap_or_default();
        self.description.interfaces.push(Interface {
            name: name.value.clone(),
            major: 1,
            doc: doc.clone(),
            fields: fields.clone(),
            commands: Vec::new(),
        });
        let implements = vec![name.value.clone()];
        let kind =
            Kind { name: name.value.clone(), doc, fields, guards, gestures, implements, ..Kind::default() };
        self.add(name, table, kind);
    }

    pub(crate) fn locate(&self, error: LinkError) -> Diagnostic {
        let Some((_, name, table)) = self.tables.iter().find(|(item, ..)| *item == error.item) else {
            return error.problem.into();
        };
        let found = error.text.and_then(|text| find_text(table, &text));
        found.map_or_else(|| name.report(error.problem.clone()), |text| text.report(error.problem.clone()))
    }
}

/// A type with fields or guards also declares a capacity of the same name.
pub(crate) fn has_own_capacity(table: &Item) -> bool {
    table.get("fields").or(table.get("guards")).is_some()
}

fn expression(table: &Item, key: &str, log: &mut Log) -> Option<String> {
    log.read(table, key, expression_text).map(|text| text.value)
}

/// A condition is an expression, or a table that also gives its code and message.
fn condition(item: &Item, default_code: &str, log: &mut Log) -> Option<Condition> {
    let when = if item.is_table() { item.get("when") } else { Some(item) };
    let Some(when) = when else {
        return log.fail(item.error("this needs a `when`: the expression that must hold"));
    };
    let expression = log.ok_or_record(expression_text(when))?.value;
    let plain = || format!("it needs {}", expression.replace(['{', '}'], ""));
    let text = log.string(item, "message").unwrap_or_else(plain);
    let code = log.string(item, "code").unwrap_or_else(|| default_code.to_owned());
    Some(Condition { expression, otherwise: Wording { code, text } })
}

fn guard(capacity: &Text, table: &Item, log: &mut Log) -> Option<Guard> {
    log.check_keys(table, &keys::GUARD);
    let condition = condition(table, &capacity.value, log)?;
    let verb = log.string(table, "verb").unwrap_or_else(|| "*".to_owned());
    let contents = log.read(table, "contents", Item::flag).unwrap_or(false);
    Some(Guard { verb, role: log.string(table, "role"), contents, condition })
}
