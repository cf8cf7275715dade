//! The table `actions`.

use itertools::Itertools;
use storm_behavior::TreeSet;
use storm_story::{Action, Actions, Mark, ParameterKind};
use storm_world::catalog::{Name, PackId};
use storm_world::declarations::Wording;
use storm_world::{Content, Expression, Scope, Template, ValueType};

use crate::packs::Packs;
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, keys};

struct Reader<'a> {
    content: &'a Content,
    tree_set: &'a TreeSet,
    pack: PackId,
}

pub(crate) fn read(packs: &Packs, content: &Content, tree_set: &TreeSet, log: &mut Log) -> Actions {
    let mut all: Vec<Action> = Vec::new();
    // An empty tree set means that the tree files have errors, which every action would only repeat.
    for (pack, document) in packs.documents.iter().filter(|_| !tree_set.trees.is_empty()) {
        for (name, table) in log.entries(&document.root, "actions") {
            let reader = Reader { content, tree_set, pack: *pack };
            let Some(action) = reader.action(name, table, log) else { continue };
            if all.iter().any(|other| other.name.full == action.name.full) {
                log.push(name.error(format!("the action `{}` is declared twice", name.value)));
            } else {
                all.push(action);
            }
        }
    }
    Actions(all)
}

fn expression(text: &Text, scope: &Scope<'_>, wanted: &ValueType) -> Result<Expression, Diagnostic> {
    text.locate(Expression::compile(&text.value, scope, Some(wanted)))
}

fn mark(name: &Text, item: &Item, scope: &Scope<'_>, log: &mut Log) -> Option<Mark> {
    let among = log.alone_or_at(item, "among", &keys::MARK).unwrap_or(item);
    let among = log.ok_or_record(among.text())?;
    let among = expression(&among, scope, &ValueType::OBJECT)
        .or_else(|_| expression(&among, scope, &ValueType::OBJECT.listed(true)));
    let only = |item: &Item| {
        expression(&item.text()?, &scope.clone().with("it", ValueType::OBJECT), &ValueType::FLAG)
    };
    let among = log.ok_or_record(among)?;
    Some(Mark { name: name.value.clone(), among, only: log.read(item, "only", only) })
}

impl Reader<'_> {
    fn kind(&self, item: &Item) -> Result<ParameterKind, Diagnostic> {
        let name = item.text()?;
        let catalog = &self.content.catalog;
        let types = self.content.types.iter().map(|type_name| (type_name, type_name));
        let typed = catalog.resolve::<&Name>("type or interface", self.pack, &name.value, types);
        match (typed, catalog.find_interface(self.pack, &name.value)) {
            _ if name.value == "text" => Ok(ParameterKind::Text),
            (Ok(type_name), _) => Ok(ParameterKind::Type(type_name.clone())),
            (Err(problem), interface) => {
                interface.map(ParameterKind::Interface).map_err(|_| name.report(problem))
            }
        }
    }

    fn action(&self, name: &Text, table: &Item, log: &mut Log) -> Option<Action> {
        log.check_keys(table, &keys::ACTION);
        let mut parameters = Vec::new();
        let mut scope = Scope::of_pack_in(self.content, self.pack);
        for (parameter, item) in log.entries(table, "parameters") {
            let kind = log.ok_or_record(self.kind(item))?;
            let is_text = matches!(kind, ParameterKind::Text);
            scope = scope.with(&parameter.value, if is_text { ValueType::TEXT } else { ValueType::OBJECT });
            parameters.push((parameter.value.clone(), kind));
        }
        let names = || parameters.iter().map(|(name, _)| name.as_str());
        let position = |item: &Item| {
            let parameter = item.text()?;
            let is_meant =
                |(name, kind): &(String, _)| *name == parameter.value && !matches!(kind, ParameterKind::Text);
            parameters.iter().position(is_meant).ok_or_else(|| parameter.unknown("parameter", names()))
        };
        let conditions = |key: &str, log: &mut Log| -> Vec<Expression> {
            let texts = log.texts(table, key);
            texts
                .iter()
                .filter_map(|text| log.ok_or_record(expression(text, &scope, &ValueType::FLAG)))
                .collect()
        };
        let marks = log.entries(table, "marks").iter();
        let marks = marks.filter_map(|(name, item)| mark(name, item, &scope, log)).collect_vec();
        let missing = || name.error("an action needs a `tree`, which performs it");
        let named = log.ok_or_record(table.get("tree").ok_or_else(missing).and_then(Item::text))?;
        let tree =
            log.ok_or_record(named.locate(self.tree_set.find(self.content, self.pack, &named.value)))?;
        let given = names().chain(marks.iter().map(|mark| mark.name.as_str())).collect_vec();
        if self.tree_set.trees[tree].missing_object.is_none()
            && let Err(problem) = self.tree_set.require_arguments(tree, &given)
        {
            let help = "an action passes its parameters and marks to its tree by name";
            log.push(named.report(problem.or_help(help)));
        }

        let listed = names().map(|name| format!("{{{name}}}")).join(" ");
        let plain = Text { value: format!("{} {listed}", name.value), ..name.clone() };
        let caption = log.read(table, "caption", Item::text).unwrap_or(plain);
        let wording = Wording { code: name.value.clone(), text: caption.value.clone() };
        let agent = log.read(table, "agent", position).unwrap_or(0);
        let other = (0..parameters.len()).find(|index| *index != agent);
        Some(Action {
            name: self.content.catalog.name(self.pack, &name.value),
            doc: log.string(table, "doc").unwrap_or_default(),
            agent,
            target: log.read(table, "target", position).or(other),
            preconditions: conditions("preconditions", log),
            effects: conditions("effects", log),
            caption: log.ok_or_record(caption.locate(Template::compile(&wording, &scope)))?,
            marks,
            tree,
            parameters,
        })
    }
}
