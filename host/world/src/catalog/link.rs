//! Joins the descriptions of all plugins and packs into one catalog.

use std::collections::BTreeSet;

use super::{Catalog, Command, Field, Interface, Intrinsic, KindId, Outline, Pack, PackId};
use crate::{Expression, Gesture, Problem, Scope, Template, ValueType, declarations};

/// One plugin, or the declarations of one TOML file.
#[derive(Clone, Debug)]
pub struct Module {
    pub pack: PackId,
    /// The plugin's position in the `Plugins` that will run it. `None` for a TOML file.
    pub plugin: Option<usize>,
    /// The file that the module comes from.
    pub origin: String,
    pub description: declarations::Description,
    pub outline: Outline,
}

/// A problem in a declaration, with the module and the item where it was found.
#[derive(Clone, Debug)]
pub struct LinkError {
    pub module: usize,
    /// The name of the interface or kind that has the problem.
    pub item: String,
    /// The expression, wording or name that `problem`'s span refers to.
    pub text: Option<String>,
    pub problem: Problem,
}

/// A problem in one declaration, with the piece of text that its span refers to.
pub(super) struct LinkProblem {
    pub(super) text: Option<String>,
    pub(super) problem: Problem,
}

impl From<Problem> for LinkProblem {
    fn from(problem: Problem) -> Self {
        Self { text: None, problem }
    }
}

/// Collects a declaration's problems, so that the first does not hide the rest.
#[derive(Default)]
pub(super) struct LinkProblems(pub(super) Vec<LinkProblem>);

impl LinkProblems {
    pub(super) fn record(&mut self, problem: impl Into<LinkProblem>) {
        self.0.push(problem.into());
    }

    pub(super) fn ok_or_record<T>(&mut self, result: Result<T, impl Into<LinkProblem>>) -> Option<T> {
        result.map_err(|problem| self.record(problem)).ok()
    }

    pub(super) fn ok_or_record_in<T>(&mut self, text: &str, result: Result<T, Problem>) -> Option<T> {
        self.ok_or_record(result.map_err(|problem| LinkProblem { text: Some(text.to_owned()), problem }))
    }

    /// The results that are not problems.
    pub(super) fn successes<T>(&mut self, results: impl Iterator<Item = Result<T, Problem>>) -> Vec<T> {
        results.filter_map(|result| self.ok_or_record(result)).collect()
    }

    pub(super) fn template(
        &mut self,
        wording: &declarations::Wording,
        scope: &Scope<'_>,
    ) -> Option<Template> {
        self.ok_or_record_in(&wording.text, Template::compile(wording, scope))
    }

    pub(super) fn expression(
        &mut self,
        text: &str,
        scope: &Scope<'_>,
        wanted: &ValueType,
    ) -> Option<Expression> {
        self.ok_or_record_in(text, Expression::compile(text, scope, Some(wanted)))
    }
}

/// A kind that has been added to the catalog, with its declaration.
pub(super) struct DeclaredKind<'a> {
    pub(super) id: KindId,
    pub(super) declared: &'a declarations::Kind,
    module: usize,
}

impl Catalog {
    /// Returns a catalog even if there are errors, so that content can be checked against whatever did link.
    /// A catalog with errors must not be run.
    pub fn link(packs: Vec<Pack>, modules: &[Module]) -> (Self, Vec<LinkError>) {
        let mut catalog = Self { packs, ..Self::default() };
        catalog.interfaces.push(Intrinsic::interface(catalog.name(PackId::HOST, "object")));
        let mut errors = Vec::new();
        let mut report = |module: usize, item: &str, problems: LinkProblems| {
            let located =
                |LinkProblem { text, problem }| LinkError { module, item: item.to_owned(), text, problem };
            errors.extend(problems.0.into_iter().map(located));
        };

        let mut definers = vec!["the host"];
        for (position, module) in modules.iter().enumerate() {
            catalog.add_outline(module.pack, &module.outline);
            for declared in &module.description.interfaces {
                let mut problems = LinkProblems::default();
                if problems.ok_or_record(catalog.define_interface(module, declared, &definers)).is_some() {
                    definers.push(&module.origin);
                }
                report(position, &declared.name, problems);
            }
        }

        let mut entries = Vec::new();
        for (position, module) in modules.iter().enumerate() {
            let kinds = (0..).zip(&module.description.kinds);
            for (entry, declared) in kinds.filter(|(_, kind)| kind.node.is_none()) {
                let mut problems = LinkProblems::default();
                let id = problems.ok_or_record(catalog.define_kind(module, entry, declared));
                entries.extend(id.map(|id| DeclaredKind { id, declared, module: position }));
                report(position, &declared.name, problems);
            }
        }

        // Kinds refer to each other, so each pass must finish for all kinds before the next starts.
        let passes: [fn(&mut Self, &DeclaredKind<'_>, &mut LinkProblems); 5] =
            [Self::link_roles, Self::link_behavior, Self::link_verbs, Self::link_guards, Self::link_gestures];
        for pass in passes {
            entries.retain(|entry| {
                let mut problems = LinkProblems::default();
                pass(&mut catalog, entry, &mut problems);
                let declared_roles =
                    entry.declared.relation.as_ref().map_or(0, |relation| relation.roles.len());
                report(entry.module, &entry.declared.name, problems);
                catalog.relation(entry.id).roles.len() == declared_roles
            });
        }
        let packs: Vec<PackId> = catalog.kinds.iter().map(|kind| kind.name.pack).collect();
        catalog.verbs.sort_by_key(|verb| std::cmp::Reverse(packs[verb.kind.index()]));
        for (position, module) in modules.iter().enumerate() {
            for (entry, declared) in (0..).zip(&module.description.kinds) {
                let mut problems = LinkProblems::default();
                catalog.link_node(module, entry, &mut problems);
                report(position, &declared.name, problems);
            }
        }
        (catalog, errors)
    }

    fn link_gestures(&mut self, entry: &DeclaredKind<'_>, problems: &mut LinkProblems) {
        let scope = Scope::of_kind(self, entry.id);
        let located = |(text, problem)| LinkProblem { text: Some(text), problem };
        let compile = |declared| problems.ok_or_record(Gesture::compile(declared, &scope).map_err(located));
        let compiled = entry.declared.gestures.iter().filter_map(compile);
        self.kinds[entry.id.index()].gestures = compiled.collect();
    }

    fn define_interface(
        &mut self,
        module: &Module,
        declared: &declarations::Interface,
        definers: &[&str],
    ) -> Result<(), Problem> {
        let pack_name = &self.packs[module.pack.0].name;
        let short = match declared.name.split_once(':') {
            Some((pack, short)) if pack == pack_name => short,
            Some((pack, _)) => {
                let message = format!("the pack `{pack_name}` cannot define an interface of `{pack}`");
                let help = format!("list the plugin in a pack that has `name = \"{pack}\"`");
                return Err(Problem::new(message).help(help));
            }
            None => &declared.name,
        };
        require_identifier(short)?;
        let interface = Interface {
            name: self.name(module.pack, short),
            major: declared.major,
            doc: declared.doc.clone(),
            fields: Field::link_all(&declared.fields)?,
            commands: declared.commands.iter().map(link_command).collect::<Result<_, _>>()?,
        };
        require_distinct("command", interface.commands.iter().map(|command| command.name.as_str()))?;
        let is_same =
            |other: &Interface| other.name.full == interface.name.full && other.major == interface.major;
        if let Some(earlier) = self.interfaces.iter().position(is_same) {
            return Err(declared_twice(&interface.name.full, definers[earlier], &module.origin));
        }
        self.interfaces.push(interface);
        Ok(())
    }
}

fn link_command(declared: &declarations::Signature) -> Result<Command, Problem> {
    Ok(Command {
        name: declared.name.clone(),
        doc: declared.doc.clone(),
        parameters: Field::link_all(&declared.parameters)?,
        optional: declared.optional,
    })
}

pub(super) fn declared_twice(name: &str, first: &str, second: &str) -> Problem {
    Problem::new(format!("`{name}` is declared twice: by `{first}` and by `{second}`"))
        .or_help("rename one of them, or list each in a pack of its own")
}

pub(super) fn require_identifier(name: &str) -> Result<(), Problem> {
    let starts_well = name.starts_with(|first: char| first.is_alphabetic());
    if starts_well && name.chars().all(|next| next.is_alphanumeric() || next == '_') {
        return Ok(());
    }
    Err(Problem::new(format!("`{name}` cannot be used as a name here"))
        .help("start with a letter, and use only letters, digits and `_`".to_owned()))
}

pub(super) fn require_distinct<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<(), Problem> {
    let mut seen = BTreeSet::new();
    for name in names {
        require_identifier(name)?;
        if !seen.insert(name) {
            return Err(Problem::new(format!("there is more than one {what} named `{name}`")));
        }
    }
    Ok(())
}
