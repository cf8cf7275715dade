//! Trees, who runs them, and what starts them as events.

mod alone;
mod files;
mod habits;
mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use alone::LoneTrees;
use files::TreeFiles;
pub(crate) use habits::HabitText;
use habits::Habits;
use rules::Rule;
use storm_behavior::{Findings, Library, Repertoire, Setting};
use storm_world::Content;

use crate::document::Purpose;
use crate::layout::TREES;
use crate::packs::Packs;
use crate::tree::{Item, Log, Text, Toml};
use crate::{Blueprint, Location, Sources};

/// Those in each pack's folder of trees, and those that its files list.
fn gather(packs: &Packs, sources: &mut Sources, log: &mut Log) -> TreeFiles {
    let mut files: TreeFiles = TreeFiles::default();
    for (pack, document) in &packs.documents {
        let folder: Option<Location> =
            (document.purpose == Purpose::Manifest).then(|| document.location.folder().join(TREES));
        let own: Vec<Location> = folder.map(|folder| sources.list(&folder, "xml")).unwrap_or_default();
        let listed: Vec<Text> = log.texts(&document.root, "trees");
        let listed = listed.iter().map(|path| (document.path(path), Some(path.origin.clone())));
        for file in own.into_iter().map(|file| (file, None)).chain(listed) {
            files.add(file, (*pack, document.pack.as_ref()), sources, log);
        }
    }
    files
}

/// `root` is the scenario's own table. A pack by itself has none, and then nothing is started.
pub(crate) fn assemble(
    packs: &Packs,
    (content, root): (&Content, Option<&Item>),
    blueprints: &[Arc<Blueprint>],
    sources: &mut Sources,
    log: &mut Log,
) -> Repertoire {
    let (files, mut findings): (TreeFiles, Findings) = (gather(packs, sources, log), Findings::default());
    if files.is_garbled {
        return Repertoire::default();
    }
    let library: Library<'_> = Library::new(content, &files.parsed, &mut findings.flaws);
    let mut repertoire: Repertoire = Repertoire::compile(&library, Setting::Scenario, &mut findings);
    Habits {
        library: &library,
        content,
        repertoire: &mut repertoire,
        findings: &mut findings,
        variants: BTreeMap::new(),
    }
    .assign(blueprints, log);

    // An importing pack's rule takes the place of one with the same name, and `false` takes that away.
    let mut rules: BTreeMap<&str, Rule<'_>> = BTreeMap::new();
    for (pack, document) in &packs.documents {
        for (name, table) in log.entries(&document.root, "events") {
            if let Some(tree) =
                log.keep(library.find(*pack, &name.value).map_err(|problem| name.report(problem)))
            {
                repertoire.trees[tree].terms = rules::terms(repertoire.trees[tree].terms, table, log);
            }
        }
        for (key, is_director) in [("triggers", false), ("directors", true)] {
            for (name, table) in log.entries(&document.root, key) {
                match table.value {
                    Toml::Flag(false) => rules.remove(name.value.as_str()),
                    _ => rules.insert(&name.value, Rule { name, table, pack: *pack, is_director }),
                };
            }
        }
    }
    if let Some(root) = root {
        repertoire.is_quiet = log.read(root, "quiet", Item::flag).unwrap_or(false);
        repertoire.triggers =
            rules.values().filter_map(|rule| rule.read(content, &repertoire, &mut findings, log)).collect();
    }
    log.0.extend(findings.flaws.iter().chain(findings.unknown.values()).map(|flaw| files.locate(flaw)));
    repertoire
}

/// A tree that is used must have what it needs. An object that it lacks is reported where the tree names it.
fn require_usable(
    repertoire: &Repertoire,
    (tree, mention): (usize, &Text),
    given: &[&str],
    findings: &mut Findings,
    log: &mut Log,
) {
    match &repertoire.trees[tree].absence {
        Some(absence) => findings.flaws.push(absence.clone()),
        None => {
            _ = log.keep(repertoire.require_arguments(tree, given).map_err(|problem| mention.report(problem)))
        }
    }
}
