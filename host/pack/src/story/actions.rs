//! The table `actions`.

use storm_behavior::TreeSet;
use storm_story::{Action, Actions, Mark, ParameterKind};
use storm_world::catalog::{Name, PackId};
use storm_world::declarations::Wording;
use storm_world::{Content, Expression, Problem, Scope, Template, ValueType};

use crate::packs::Packs;
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, keys};

struct Reader<'a> {
    content: &'a Content,
    tree_set: &'a TreeSet,
    pack: PackId,
}

pub(crate) fn actions(packs: &Packs, content: &Content, tree_set: &TreeSet, log: &mut Log) -> Actions {
    let mut all: Vec<Action> = Vec::new();
    // An empty tree set means that the tree files have errors, which every action would only repeat.
    for (pack, document) in packs.documents.iter().filter(|_| !tree_set.trees.is_empty()) {
        for (name, table) in log.entries(&document.root, "actions") {
            let action: Option<Action> = Reader { content, tree_set, pack: *pack }.action(name, table, log);
            match action {
                Some(action) if all.iter().any(|other| other.name.full == action.name.full) => {
                    log.0.push(
                        name.report(Problem::new(format!("the action `{}` is declared twice", name.value))),
                    );
                }
                action => all.extend(action),
            }
        }
    }
    Actions(all)
}

fn expression(text: &Text, scope: &Scope<'_>, wanted: &ValueType) -> Result<Expression, Diagnostic> {
    Expression::compile(&text.value, scope, Some(wanted)).map_err(|problem| text.report(problem))
}

fn mark(name: &Text, item: &Item, scope: &Scope<'_>, log: &mut Log) -> Option<Mark> {
    if item.table().is_ok() {
        log.check_keys(item, &keys::MARK);
    }
    let among = log.ok_or_record(item.get("among").unwrap_or(item).text())?;
    let among = expression(&among, scope, &ValueType::OBJECT)
        .or_else(|_| expression(&among, scope, &ValueType::OBJECT.listed(true)));
    let only = |item: &Item| {
        expression(&item.text()?, &scope.clone().with("it", ValueType::OBJECT), &ValueType::FLAG)
    };
    Some(Mark {
        name: name.value.clone(),
        among: log.ok_or_record(among)?,
        only: log.read(item, "only", only),
    })
}

impl Reader<'_> {
    fn kind(&self, item: &Item) -> Result<ParameterKind, Diagnostic> {
        let name = item.text()?;
        let catalog = &self.content.catalog;
        let typed = catalog.resolve::<&Name>(
            "type or interface",
            self.pack,
            &name.value,
            self.content.types.iter().map(|type_name| (type_name, type_name)),
        );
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
            scope = scope.with(
                &parameter.value,
                if matches!(kind, ParameterKind::Text) { ValueType::TEXT } else { ValueType::OBJECT },
            );
            parameters.push((parameter.value.clone(), kind));
        }
        let position = |item: &Item| {
            let parameter = item.text()?;
            let found = parameters
                .iter()
                .position(|(name, kind)| *name == parameter.value && !matches!(kind, ParameterKind::Text));
            found.ok_or_else(|| {
                parameter.report(Problem::unknown(
                    "parameter",
                    &parameter.value,
                    parameters.iter().map(|(name, _)| name),
                ))
            })
        };
        let conditions = |key: &str, log: &mut Log| -> Vec<Expression> {
            log.texts(table, key)
                .iter()
                .filter_map(|text| log.ok_or_record(expression(text, &scope, &ValueType::FLAG)))
                .collect()
        };
        let marks: Vec<Mark> = log
            .entries(table, "marks")
            .iter()
            .filter_map(|(name, item)| mark(name, item, &scope, log))
            .collect();
        let missing = || name.report(Problem::new("an action needs a `tree`, which performs it"));
        let named = log.ok_or_record(table.get("tree").ok_or_else(missing).and_then(Item::text))?;
        let tree = log.ok_or_record(
            self.tree_set
                .find(self.content, self.pack, &named.value)
                .map_err(|problem| named.report(problem)),
        )?;
        let given: Vec<&str> = parameters
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(marks.iter().map(|mark| mark.name.as_str()))
            .collect();
        let passing = "an action passes its parameters and marks to its tree by name";
        let is_absent = self.tree_set.trees[tree].missing_object.is_some();
        log.0.extend(
            self.tree_set
                .require_arguments(tree, &given)
                .err()
                .filter(|_| !is_absent)
                .map(|problem| named.report(problem.or_help(passing))),
        );

        let listed: Vec<String> = parameters.iter().map(|(name, _)| format!("{{{name}}}")).collect();
        let plain = Text { value: format!("{} {}", name.value, listed.join(" ")), ..name.clone() };
        let caption = log.read(table, "caption", Item::text).unwrap_or(plain);
        let wording = Wording { code: name.value.clone(), text: caption.value.clone() };
        let agent = log.read(table, "agent", position).unwrap_or(0);
        Some(Action {
            name: self.content.catalog.name(self.pack, &name.value),
            doc: log.string(table, "doc").unwrap_or_default(),
            agent,
            target: log
                .read(table, "target", position)
                .or((0..parameters.len()).find(|index| *index != agent)),
            preconditions: conditions("preconditions", log),
            effects: conditions("effects", log),
            caption: log.ok_or_record(
                Template::compile(&wording, &scope).map_err(|problem| caption.report(problem)),
            )?,
            marks,
            tree,
            parameters,
        })
    }
}
