//! Checks the structure of a procedure's table: its keys, and which steps name which. Unused procedures are
//! checked too.

use itertools::Itertools;
use storm_world::Content;
use storm_world::catalog::Name;

use crate::document::Document;
use crate::keys::{self, STEP_KINDS};
use crate::limits::NESTING;
use crate::packs::Packs;
use crate::schema::Table;
use crate::tree::{Item, Log, Text};

pub(super) const GROUPS: [&str; 3] = ["sequence", "any_order", "one_of"];
/// A procedure as it is written, before its steps are expanded.
pub(super) struct Outline<'a> {
    /// None for the scenario's main procedure.
    pub(super) name: Option<Name>,
    pub(super) table: &'a Item,
    pub(super) document: &'a Document,
    pub(super) steps: &'a [(Text, Item)],
    pub(super) is_valid: bool,
}

/// The key that says what kind of step a table is.
pub(super) fn kind_of(step: &Item) -> Option<&'static str> {
    STEP_KINDS.iter().map(|entry| entry.0).find(|key| step.has(key))
}

impl<'a> Outline<'a> {
    pub(super) fn library(packs: &'a Packs, content: &Content, log: &mut Log) -> Vec<Self> {
        let mut library: Vec<Self> = Vec::new();
        for (pack, document) in &packs.documents {
            for (name, table) in log.entries(&document.root, "procedures") {
                let qualified: Name = content.catalog.name(*pack, &name.value);
                if library.iter().flat_map(|other| &other.name).any(|other| other.full == qualified.full) {
                    log.push(name.error(format!("the procedure `{qualified}` is defined twice")));
                    continue;
                }
                library.push(Self::checked(Some(qualified), table, document, &keys::SUB_PROCEDURE, log));
            }
        }
        library
    }

    pub(super) fn main(table: &'a Item, document: &'a Document, log: &mut Log) -> Option<Self> {
        Some(Self::checked(None, table, document, &keys::PROCEDURE, log)).filter(|outline| outline.is_valid)
    }

    /// A reusable procedure with no steps lends its rules to the group that runs it.
    pub(super) fn is_only_rules(&self) -> bool {
        self.name.is_some() && self.table.has("rules") && !GROUPS.iter().any(|key| self.table.has(key))
    }

    pub(super) fn step(&self, name: &str) -> Option<&'a (Text, Item)> {
        self.steps.iter().find(|(key, _)| key.value == name)
    }

    /// A reusable procedure's message ids include its name, because all the procedures of a pack share one
    /// catalogue.
    pub(super) fn message_id(&self, what: &str, name: &str) -> String {
        self.name
            .as_ref()
            .map_or_else(|| format!("{what}-{name}"), |procedure| format!("{what}-{procedure}-{name}"))
    }

    fn checked(
        name: Option<Name>,
        table: &'a Item,
        document: &'a Document,
        allowed: &Table,
        log: &mut Log,
    ) -> Self {
        let errors_before = log.0.len();
        log.check_keys(table, allowed);
        let outline = Self { name, table, document, steps: log.entries(table, "steps"), is_valid: false };
        if let Some(flexible) = table.get("flexible").filter(|_| !table.has("sequence")) {
            log.push(flexible.error("only a `sequence` can be flexible"));
        }
        let lists = GROUPS.iter().filter(|key| table.has(key)).count();
        if table.is_table() && lists != 1 && !outline.is_only_rules() {
            log.push(
                table.error("a procedure needs one list of its steps: `sequence`, `any_order` or `one_of`"),
            );
        }
        outline.steps.iter().for_each(|(name, step)| outline.check_step(name, step, log));
        for (name, rule) in log.entries(table, "rules") {
            log.check_keys(rule, &keys::RULE);
            if rule.has("never") == rule.has("always") {
                log.push(name.error("a rule needs either `never` or `always`"));
            }
            log.texts(rule, "during").iter().for_each(|step| _ = outline.require(step, log));
        }
        let mut reached = Vec::new();
        outline.visit_group(table, &mut Vec::new(), &mut reached, log);
        // Skipped after an earlier error, because a misspelt name also leaves its step out of every list.
        if log.0.len() == errors_before {
            for (name, _) in outline.steps.iter().filter(|(name, _)| !reached.contains(&name.value)) {
                let error =
                    name.error(format!("the step `{}` is in no list, so it would never come", name.value));
                log.push(error.help("add it to a `sequence`, an `any_order` or a `one_of`"));
            }
        }
        Self { is_valid: log.0.len() == errors_before, ..outline }
    }

    fn check_step(&self, name: &Text, step: &Item, log: &mut Log) {
        let Some((kind, extra)) = STEP_KINDS.into_iter().find(|(kind, _)| step.has(kind)) else {
            let of_kinds = STEP_KINDS.iter().flat_map(|(kind, extra)| extra.iter().chain([kind])).copied();
            let errors_before = log.0.len();
            log.allow_only(step, &of_kinds.chain(keys::ANY_STEP.names()).collect_vec());
            let message = "a step needs a `goal`, a `do`, an `ask`, a `run`, or a list of other steps";
            return log.0.extend((log.0.len() == errors_before).then(|| name.error(message)));
        };
        let mut rivals = STEP_KINDS.iter().filter(|(key, _)| *key != kind && !extra.contains(key));
        if let Some((rival, item)) = rivals.find_map(|(key, _)| Some((key, step.get(key)?))) {
            let error = item.error(format!("a step cannot have both `{kind}` and `{rival}`"));
            return log.push(error.help("make two steps of it"));
        }
        log.allow_only(step, &[&[kind], extra, &keys::ANY_STEP.names()].concat());
        if let Some(say) = step.get("say").filter(|_| kind == "ask") {
            log.push(say.error("a question's words are its `ask`, so it takes no `say`"));
        }
        if let Some(Ok(other)) = step.get("keep").map(Item::text) {
            self.require(&other, log);
        }
    }

    fn require(&self, name: &Text, log: &mut Log) -> Option<&'a Item> {
        let unknown = || name.unknown("step", self.steps.iter().map(|(key, _)| &key.value));
        log.ok_or_record(self.step(&name.value).map(|(_, step)| step).ok_or_else(unknown))
    }

    fn visit_group(&self, group: &Item, trail: &mut Vec<String>, reached: &mut Vec<String>, log: &mut Log) {
        for key in GROUPS {
            if let Some(list) = group.get(key).filter(|list| list.items().is_empty()) {
                log.push(list.error("this lists no steps"));
            }
            for name in log.texts(group, key) {
                if trail.contains(&name.value) {
                    let cycle = [trail.join(" → "), name.value.clone()].join(" → ");
                    log.push(name.error(format!("a step cannot be within itself: {cycle}")));
                } else if trail.len() >= NESTING {
                    log.push(name.error(format!("steps can nest {NESTING} deep at most")));
                } else if let Some(step) = self.require(&name, log).filter(|_| !reached.contains(&name.value))
                {
                    reached.push(name.value.clone());
                    trail.push(name.value);
                    self.visit_group(step, trail, reached, log);
                    trail.pop();
                }
            }
        }
    }
}
