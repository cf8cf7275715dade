//! The tables `events`, `triggers` and `directors`.

use std::ops::RangeInclusive;

use itertools::Itertools;
use storm_behavior::{
    Casting, Cause, CompileReport, NodeSource, SmartEventSettings, TreeSet, Trigger, random_key,
};
use storm_world::catalog::{Name, PackId};
use storm_world::{Content, Expression, ObjectId, Scope, TICKS_PER_SECOND, ValueType};

use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, keys, quantity};

const DEFAULT_PATIENCE: u64 = 60 * TICKS_PER_SECOND as u64;

fn priority(item: &Item) -> Result<i64, Diagnostic> {
    match item.value {
        Toml::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => Ok(number as i64),
        _ => Err(item.expected("a whole number")),
    }
}

/// Reads an entry of `events`. A key that it leaves out keeps the value from an imported pack.
pub(super) fn terms(earlier: SmartEventSettings, table: &Item, log: &mut Log) -> SmartEventSettings {
    log.check_keys(table, &keys::EVENT);
    let mut choice = |key: &str, options: [&str; 2]| {
        log.choice(table, key, key, &[(options[0], false), (options[1], true)])
    };
    let waits = choice("blocked", ["drop", "wait"]);
    let resumes = choice("afterwards", ["restart", "resume"]);
    let patience = log.read(table, "patience", quantity::ticks);
    SmartEventSettings {
        priority: log.read(table, "priority", priority).unwrap_or(earlier.priority),
        is_crowd: log.read(table, "crowd", Item::flag).unwrap_or(earlier.is_crowd),
        wait_ticks: match waits {
            Some(false) => 0,
            Some(true) => patience.unwrap_or(DEFAULT_PATIENCE),
            None => patience.unwrap_or(earlier.wait_ticks),
        },
        resumes: resumes.unwrap_or(earlier.resumes),
    }
}

/// One entry of `triggers` or `directors`.
pub(super) struct Rule<'a> {
    pub(super) name: &'a Text,
    pub(super) table: &'a Item,
    pub(super) pack: PackId,
    pub(super) is_director: bool,
}

impl Rule<'_> {
    /// Returns None after an error, and also if `around` names only types that have no object in the
    /// scenario.
    pub(super) fn read(
        &self,
        content: &Content,
        tree_set: &TreeSet,
        findings: &mut CompileReport,
        log: &mut Log,
    ) -> Option<Trigger> {
        let Self { name, table, pack, .. } = *self;
        log.check_keys(table, if self.is_director { &keys::DIRECTOR } else { &keys::TRIGGER });
        let started =
            log.ok_or_record(self.require("start", "the tree of its event").and_then(Item::text))?;
        let tree = log.ok_or_record(started.locate(tree_set.find(content, pack, &started.value)))?;
        let anchors = match table.get("around") {
            Some(item) => log.ok_or_record(self.anchors(item, content))?.into_iter().map(Some).collect(),
            None => vec![None],
        };
        let (cause, mut scope) = log.ok_or_record(self.cause(content, *anchors.first()?))?;
        let when = log.read(table, "when", |item| expression(item, &scope, Some(&ValueType::FLAG)));
        let wanted = |name: &Text| name.locate(tree_set.argument_type(tree, &name.value));

        let mut castings = Vec::new();
        for (name, item) in log.entries(table, "cast") {
            let is_list = log.ok_or_record(wanted(name))?.is_none_or(|wanted| wanted.is_list);
            castings.push(casting(name, item, is_list, &scope, log)?);
            scope = scope.with(&name.value, ValueType::OBJECT.listed(is_list));
        }
        let mut arguments = Vec::new();
        for (name, item) in log.entries(table, "with") {
            let wanted = log.ok_or_record(wanted(name))?;
            let is_place = wanted.is_some_and(|wanted| wanted.agrees_with(&ValueType::POSITION));
            let as_object = |error: Diagnostic| {
                expression(item, &scope, Some(&ValueType::OBJECT)).ok().filter(|_| is_place).ok_or(error)
            };
            let argument = log.ok_or_record(expression(item, &scope, wanted).or_else(as_object))?;
            scope = scope.with(&name.value, argument.value_type().clone());
            arguments.push((name.value.clone(), argument));
        }
        let given = ["cast", "with"].into_iter().flat_map(|key| table.entries_at(key));
        let given: Vec<&str> = given.map(|(name, _)| name.value.as_str()).collect();
        super::require_usable(tree_set, (tree, &started), &given, findings, log);

        let key = |anchor: Option<ObjectId>| {
            random_key(&[&name.value, anchor.map_or("", |anchor| &content.objects[anchor.slot()].name)])
        };
        Some(Trigger {
            source: NodeSource {
                tree: started.value,
                node: name.value.clone(),
                file: name.origin.file.name.clone(),
                line: name.origin.line(),
            },
            tree,
            priority: log.read(table, "priority", priority),
            cause,
            anchors: anchors.into_iter().map(|anchor| (anchor, key(anchor))).collect(),
            when,
            castings,
            arguments,
            preempts: log.read(table, "preempts", Item::flag).unwrap_or(false),
        })
    }

    fn require(&self, key: &str, meaning: &str) -> Result<&Item, Diagnostic> {
        self.table.get(key).ok_or_else(|| self.name.error(format!("this needs `{key}`: {meaning}")))
    }

    /// The objects that `around` names, either directly or by their type.
    fn anchors(&self, item: &Item, content: &Content) -> Result<Vec<ObjectId>, Diagnostic> {
        let mut anchors = Vec::new();
        for name in item.items().iter().map(Item::text) {
            let name = name?;
            let types = content.types.iter().map(|type_name| (type_name, type_name));
            match content.catalog.resolve::<&Name>("type or object", self.pack, &name.value, types) {
                Ok(type_name) => {
                    let all = content.objects.iter().positions(|spec| spec.archetype.is_a(&type_name.full));
                    anchors.extend(all.map(ObjectId::authored));
                }
                Err(problem) => anchors.push(content.find(&name.value).ok_or_else(|| name.report(problem))?),
            }
        }
        Ok(anchors)
    }

    /// What fires the rule, and the scope that its expressions start with.
    fn cause<'c>(
        &self,
        content: &'c Content,
        anchor: Option<ObjectId>,
    ) -> Result<(Cause, Scope<'c>), Diagnostic> {
        let scope = Scope::of_pack_in(content, self.pack);
        let Some(after) = self.table.get("after") else {
            let cause = match self.is_director {
                true => Cause::Every(quantity::ticks(self.require("every", "how often it tries")?)?.max(1)),
                false => self
                    .require("when", "a condition, unless it comes `after` a verb")
                    .map(|_| Cause::Change)?,
            };
            return Ok(match anchor {
                Some(anchor) => (cause, scope.with_like("self", anchor)),
                None => (cause, scope.with("", ValueType::OBJECT)),
            });
        };
        let name = after.text()?;
        let unknown = || name.unknown("verb", content.catalog.verbs().map(|verb| &verb.name));
        let verb = content.catalog.verbs().find(|verb| verb.name == name.value).ok_or_else(unknown)?;
        if let Some(around) = self.table.get("around") {
            return Err(around.error(
                "a trigger that comes `after` a verb sees its `actor` and targets, and has no `around`",
            ));
        }
        let targets =
            verb.targets.iter().map(|role| content.catalog.relation(verb.kind).roles[*role].name.as_str());
        let scope = targets
            .fold(scope.with("actor", ValueType::OBJECT), |scope, name| scope.with(name, ValueType::OBJECT));
        Ok((Cause::Verb(name.value.clone(), verb.targets.len()), scope))
    }
}

/// A TOML list stands for a list of expressions.
fn expression(item: &Item, scope: &Scope<'_>, wanted: Option<&ValueType>) -> Result<Expression, Diagnostic> {
    let joined = item.read_items(quantity::expression_text)?.iter().map(|piece| &piece.value).join(", ");
    let value = if matches!(item.value, Toml::List(_)) { format!("[{joined}]") } else { joined };
    Expression::compile(&value, scope, wanted).map_err(|problem| item.origin.report_in(&value, problem))
}

fn casting(name: &Text, item: &Item, is_list: bool, scope: &Scope<'_>, log: &mut Log) -> Option<Casting> {
    let Some(among) = log.alone_or_at(item, "among", &keys::CAST) else {
        return log.fail(name.error("this needs `among`, such as `nearby(human, self, 10 m)`"));
    };
    let among = expression(among, scope, Some(&ValueType::OBJECT))
        .or_else(|_| expression(among, scope, Some(&ValueType::OBJECT.listed(true))));
    let count = |item: &Item| -> Result<RangeInclusive<usize>, Diagnostic> {
        match item.read_items(Item::whole_number)?.as_slice() {
            [only] if is_list => Ok(*only as usize..=*only as usize),
            [least, most] if is_list && least <= most => Ok(*least as usize..=*most as usize),
            _ if is_list => Err(item.error("write a count, or `[least, most]`")),
            _ => Err(item.error(format!("`{}` takes one object, so it has no `count`", name.value))),
        }
    };
    Some(Casting {
        name: name.value.clone(),
        among: log.ok_or_record(among)?,
        only: log.read(item, "only", |only| {
            expression(only, &scope.clone().with("it", ValueType::OBJECT), Some(&ValueType::FLAG))
        }),
        count: log.read(item, "count", count).unwrap_or(1..=if is_list { usize::MAX } else { 1 }),
        is_list,
    })
}
