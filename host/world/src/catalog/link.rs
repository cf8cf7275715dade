//! Joins the descriptions of all plugins and packs into one catalog.

use std::collections::BTreeSet;

use super::{Catalog, Command, Field, Interface, Intrinsic, KindId, Outline, Pack, PackId};
use crate::{Problem, declarations};

/// One plugin, or the declarations of one TOML file.
#[derive(Clone, Debug)]
pub struct Module {
    pub pack: PackId,
    /// The plugin's position in the [`crate::Plugins`] that will run it. TOML has none.
    pub plugin: Option<usize>,
    /// The file that it comes from.
    pub origin: String,
    pub description: declarations::Description,
    pub outline: Outline,
}

#[derive(Clone, Debug)]
pub struct LinkError {
    pub module: usize,
    /// The interface or kind at fault.
    pub item: String,
    /// The expression, wording or name in it that `problem`'s span counts from.
    pub text: Option<String>,
    pub problem: Problem,
}

/// A fault of one declaration, with the piece of text that it is in.
pub(super) struct Fault {
    pub(super) text: Option<String>,
    pub(super) problem: Problem,
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { text: None, problem }
    }
}

/// Collects a declaration's faults, so that one does not hide the next.
#[derive(Default)]
pub(super) struct Faults(pub(super) Vec<Fault>);

impl Faults {
    pub(super) fn keep<Item>(&mut self, result: Result<Item, impl Into<Fault>>) -> Option<Item> {
        result.map_err(|fault| self.0.push(fault.into())).ok()
    }

    pub(super) fn keep_in<Item>(&mut self, text: &str, result: Result<Item, Problem>) -> Option<Item> {
        self.keep(result.map_err(|problem| Fault { text: Some(text.to_owned()), problem }))
    }
}

/// A kind that has a place in the catalog, and what it was declared as.
pub(super) struct Entry<'a> {
    pub(super) id: KindId,
    pub(super) declared: &'a declarations::Kind,
    module: usize,
}

impl Catalog {
    /// Always gives a catalog, so that content can be checked against whatever did link.
    /// It must not be run unless there are no errors.
    pub fn link(packs: Vec<Pack>, modules: &[Module]) -> (Self, Vec<LinkError>) {
        let mut catalog: Self = Self { packs, ..Self::default() };
        catalog.interfaces.push(Intrinsic::interface(catalog.name(PackId::HOST, "object")));
        let mut errors: Vec<LinkError> = Vec::new();
        let mut report = |module: usize, item: &str, faults: Faults| {
            let located =
                |Fault { text, problem }| LinkError { module, item: item.to_owned(), text, problem };
            errors.extend(faults.0.into_iter().map(located));
        };

        let mut definers: Vec<&str> = vec!["the host"];
        for (position, module) in modules.iter().enumerate() {
            catalog.add_outline(module.pack, &module.outline);
            for declared in &module.description.interfaces {
                let mut faults: Faults = Faults::default();
                if faults.keep(catalog.define_interface(module, declared, &definers)).is_some() {
                    definers.push(&module.origin);
                }
                report(position, &declared.name, faults);
            }
        }

        let mut entries: Vec<Entry<'_>> = Vec::new();
        for (position, module) in modules.iter().enumerate() {
            for (entry, declared) in
                (0..).zip(&module.description.kinds).filter(|(_, kind)| kind.node.is_none())
            {
                let mut faults: Faults = Faults::default();
                let id: Option<KindId> = faults.keep(catalog.define_kind(module, entry, declared));
                entries.extend(id.map(|id| Entry { id, declared, module: position }));
                report(position, &declared.name, faults);
            }
        }

        // Each stage needs the one before it to be done for all kinds, since they refer to each other.
        let stages: [fn(&mut Self, &Entry<'_>, &mut Faults); 5] =
            [Self::link_roles, Self::link_behavior, Self::link_verbs, Self::link_guards, Self::link_gestures];
        for stage in stages {
            entries.retain(|entry| {
                let mut faults: Faults = Faults::default();
                stage(&mut catalog, entry, &mut faults);
                let declared_roles: usize =
                    entry.declared.relation.as_ref().map_or(0, |relation| relation.roles.len());
                report(entry.module, &entry.declared.name, faults);
                catalog.relation(entry.id).roles.len() == declared_roles
            });
        }
        let packs: Vec<PackId> = catalog.kinds.iter().map(|kind| kind.name.pack).collect();
        catalog.verbs.sort_by_key(|verb| std::cmp::Reverse(packs[verb.kind.index()]));
        for (position, module) in modules.iter().enumerate() {
            for (entry, declared) in (0..).zip(&module.description.kinds) {
                let mut faults: Faults = Faults::default();
                catalog.link_node(module, entry, &mut faults);
                report(position, &declared.name, faults);
            }
        }
        (catalog, errors)
    }

    fn link_gestures(&mut self, entry: &Entry<'_>, faults: &mut Faults) {
        let scope: crate::Scope<'_> = crate::Scope::of_kind(self, entry.id);
        let compiled = entry.declared.gestures.iter().filter_map(|declared| {
            faults.keep(
                crate::Gesture::compile(declared, &scope)
                    .map_err(|(text, problem)| Fault { text: Some(text), problem }),
            )
        });
        self.kinds[entry.id.index()].gestures = compiled.collect();
    }

    fn define_interface(
        &mut self,
        module: &Module,
        declared: &declarations::Interface,
        definers: &[&str],
    ) -> Result<(), Problem> {
        let pack_name: &str = &self.packs[module.pack.0].name;
        let short: &str = match declared.name.split_once(':') {
            Some((pack, short)) if pack == pack_name => short,
            Some((pack, _)) => {
                return Err(Problem::new(format!(
                    "the pack `{pack_name}` cannot define an interface of `{pack}`"
                ))
                .help(format!("list the plugin in a pack that has `name = \"{pack}\"`")));
            }
            None => &declared.name,
        };
        require_identifier(short)?;
        let interface: Interface = Interface {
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
            return Err(claimed_twice(&interface.name.full, definers[earlier], &module.origin));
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

pub(super) fn claimed_twice(name: &str, first: &str, second: &str) -> Problem {
    Problem::new(format!("`{name}` is declared twice: by `{first}` and by `{second}`"))
        .or_help("rename one of them, or list each in a pack of its own")
}

pub(super) fn require_identifier(name: &str) -> Result<(), Problem> {
    let starts_well: bool = name.starts_with(|first: char| first.is_alphabetic());
    if starts_well && name.chars().all(|next| next.is_alphanumeric() || next == '_') {
        return Ok(());
    }
    Err(Problem::new(format!("`{name}` cannot be used as a name here"))
        .help("start with a letter, and use only letters, digits and `_`".to_owned()))
}

pub(super) fn require_distinct<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<(), Problem> {
    let mut seen: BTreeSet<&str> = BTreeSet::new();
    for name in names {
        require_identifier(name)?;
        if !seen.insert(name) {
            return Err(Problem::new(format!("there is more than one {what} named `{name}`")));
        }
    }
    Ok(())
}
