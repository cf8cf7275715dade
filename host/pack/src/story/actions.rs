//! The table `actions`.

use storm_behavior::Repertoire;
use storm_story::{Action, Actions, Kind, Mark};
use storm_world::catalog::{Name, PackId};
use storm_world::declarations::Wording;
use storm_world::{Content, Expression, Problem, Scope, Template, ValueType};

use crate::Diagnostic;
use crate::packs::Packs;
use crate::tree::{Item, Log, Text};

const KEYS: [&str; 9] =
    ["doc", "parameters", "agent", "target", "preconditions", "marks", "tree", "effects", "caption"];

struct Reader<'a> {
    content: &'a Content,
    repertoire: &'a Repertoire,
    pack: PackId,
}

pub(crate) fn actions(packs: &Packs, content: &Content, repertoire: &Repertoire, log: &mut Log) -> Actions {
    let mut all: Vec<Action> = Vec::new();
    // With no trees at all, their files have faults, which every action would only repeat.
    for (pack, document) in packs.documents.iter().filter(|_| !repertoire.trees.is_empty()) {
        for (name, table) in log.entries(&document.root, "actions") {
            let action: Option<Action> = Reader { content, repertoire, pack: *pack }.action(name, table, log);
            match action {
                Some(own) if all.iter().any(|other| other.name.full == own.name.full) => {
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
        log.allow_only(item, &["among", "only"]);
    }
    let among: Text = log.keep(item.get("among").unwrap_or(item).text())?;
    let among = expression(&among, scope, &ValueType::OBJECT)
        .or_else(|_| expression(&among, scope, &ValueType::OBJECT.listed(true)));
    let only =
        |own: &Item| expression(&own.text()?, &scope.clone().with("it", ValueType::OBJECT), &ValueType::FLAG);
    Some(Mark { name: name.value.clone(), among: log.keep(among)?, only: log.read(item, "only", only) })
}

impl Reader<'_> {
    fn kind(&self, item: &Item) -> Result<Kind, Diagnostic> {
        let (name, catalog): (Text, _) = (item.text()?, &self.content.catalog);
        let typed = catalog.resolve::<&Name>(
            "type or interface",
            self.pack,
            &name.value,
            self.content.types.iter().map(|own| (own, own)),
        );
        match (typed, catalog.find_interface(self.pack, &name.value)) {
            _ if name.value == "text" => Ok(Kind::Text),
            (Ok(own), _) => Ok(Kind::Type(own.clone())),
            (Err(problem), interface) => interface.map(Kind::Interface).map_err(|_| name.report(problem)),
        }
    }

    fn action(&self, name: &Text, table: &Item, log: &mut Log) -> Option<Action> {
        log.allow_only(table, &KEYS);
        let (mut parameters, mut scope): (Vec<(String, Kind)>, Scope<'_>) =
            (Vec::new(), Scope::of_pack_in(self.content, self.pack));
        for (own, item) in log.entries(table, "parameters") {
            let kind: Kind = log.keep(self.kind(item))?;
            scope = scope.with(
                &own.value,
                if matches!(kind, Kind::Text) { ValueType::TEXT } else { ValueType::OBJECT },
            );
            parameters.push((own.value.clone(), kind));
        }
        let position = |item: &Item| {
            let own: Text = item.text()?;
            let found: Option<usize> =
                parameters.iter().position(|(name, kind)| *name == own.value && !matches!(kind, Kind::Text));
            found.ok_or_else(|| {
                own.report(Problem::unknown("parameter", &own.value, parameters.iter().map(|(name, _)| name)))
            })
        };
        let conditions = |key: &str, log: &mut Log| -> Vec<Expression> {
            log.texts(table, key)
                .iter()
                .filter_map(|text| log.keep(expression(text, &scope, &ValueType::FLAG)))
                .collect()
        };
        let marks: Vec<Mark> = log
            .entries(table, "marks")
            .iter()
            .filter_map(|(own, item)| mark(own, item, &scope, log))
            .collect();
        let lacking = || name.report(Problem::new("an action needs a `tree`, which performs it"));
        let named: Text = log.keep(table.get("tree").ok_or_else(lacking).and_then(Item::text))?;
        let tree: usize = log.keep(
            self.repertoire
                .find(self.content, self.pack, &named.value)
                .map_err(|problem| named.report(problem)),
        )?;
        let given: Vec<&str> = parameters
            .iter()
            .map(|(own, _)| own.as_str())
            .chain(marks.iter().map(|own| own.name.as_str()))
            .collect();
        let passing: &str = "an action passes its parameters and marks to its tree by name";
        let is_absent: bool = self.repertoire.trees[tree].absence.is_some();
        log.0.extend(
            self.repertoire
                .require_arguments(tree, &given)
                .err()
                .filter(|_| !is_absent)
                .map(|problem| named.report(problem.or_help(passing))),
        );

        let listed: Vec<String> = parameters.iter().map(|(own, _)| format!("{{{own}}}")).collect();
        let plain: Text = Text { value: format!("{} {}", name.value, listed.join(" ")), ..name.clone() };
        let caption: Text = log.read(table, "caption", Item::text).unwrap_or(plain);
        let wording: Wording = Wording { code: name.value.clone(), text: caption.value.clone() };
        let agent: usize = log.read(table, "agent", position).unwrap_or(0);
        Some(Action {
            name: self.content.catalog.name(self.pack, &name.value),
            doc: log.string(table, "doc").unwrap_or_default(),
            agent,
            target: log.read(table, "target", position).or((0..parameters.len()).find(|own| *own != agent)),
            preconditions: conditions("preconditions", log),
            effects: conditions("effects", log),
            caption: log
                .keep(Template::compile(&wording, &scope).map_err(|problem| caption.report(problem)))?,
            marks,
            tree,
            parameters,
        })
    }
}
