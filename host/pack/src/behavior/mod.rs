//! Loads behavior trees, the objects' default trees, and the rules that start smart events.

mod default_trees;
mod files;
mod rules;

use std::collections::BTreeMap;

use default_trees::DefaultTreeBinder;
pub(crate) use default_trees::DefaultTreeSpec;
use files::TreeFiles;
use rules::Rule;
use storm_behavior::{CompileMode, CompileReport, Library, TreeSet};
use storm_world::{Content, ObjectId};

use crate::Sources;
use crate::document::DocumentKind;
use crate::layout::TREES;
use crate::packs::Packs;
use crate::tree::{Item, Log, Text, Toml};

/// Reads the files in each pack's `trees` folder, and the files that its TOML lists.
pub(crate) fn gather(packs: &Packs, sources: &mut Sources, log: &mut Log) -> TreeFiles {
    let mut files = TreeFiles::default();
    for (pack, document) in &packs.documents {
        let folder =
            (document.kind == DocumentKind::Manifest).then(|| document.location.folder().join(TREES));
        let in_folder = folder.map(|folder| sources.list(&folder, "xml")).unwrap_or_default();
        let listed = log.texts(&document.root, "trees");
        let listed = listed.iter().map(|path| (document.path(path), Some(path.origin.clone())));
        for file in in_folder.into_iter().map(|file| (file, None)).chain(listed) {
            files.add(file, (*pack, document.pack.as_ref()), sources, log);
        }
    }
    files
}

/// `root` is the scenario's top-level table. A pack that is loaded by itself has none, and then gets no
/// triggers.
pub(crate) fn assemble(
    packs: &Packs,
    (content, root): (&Content, Option<&Item>),
    agents: &[(ObjectId, &DefaultTreeSpec)],
    sources: &mut Sources,
    log: &mut Log,
) -> TreeSet {
    let files = gather(packs, sources, log);
    let mut findings = CompileReport::default();
    if files.has_unreadable_file {
        return TreeSet::default();
    }
    let library = Library::new(content, &files.parsed, &mut findings.errors);
    let mut tree_set = TreeSet::compile(&library, CompileMode::Scenario, &mut findings);
    DefaultTreeBinder {
        library: &library,
        content,
        tree_set: &mut tree_set,
        findings: &mut findings,
        variants: BTreeMap::new(),
    }
    .assign(agents, log);

    // An importing pack's rule replaces an imported rule of the same name, and `false` removes that rule.
    let mut rules: BTreeMap<&str, Rule<'_>> = BTreeMap::new();
    for (pack, document) in &packs.documents {
        for (name, table) in log.entries(&document.root, "events") {
            if let Some(tree) = log.ok_or_record(name.locate(library.find(*pack, &name.value))) {
                tree_set.trees[tree].settings = rules::terms(tree_set.trees[tree].settings, table, log);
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
        tree_set.is_quiet = log.read(root, "quiet", Item::flag).unwrap_or(false);
        tree_set.triggers =
            rules.values().filter_map(|rule| rule.read(content, &tree_set, &mut findings, log)).collect();
    }
    log.0.extend(findings.errors.iter().chain(findings.unknown.values()).map(|error| files.locate(error)));
    tree_set
}

/// Checks that a tree that is used has its objects and arguments. A missing object is reported where the tree
/// names it.
fn require_usable(
    tree_set: &TreeSet,
    (tree, mention): (usize, &Text),
    given: &[&str],
    findings: &mut CompileReport,
    log: &mut Log,
) {
    match &tree_set.trees[tree].missing_object {
        Some(absence) => findings.errors.push(absence.clone()),
        None => _ = log.ok_or_record(mention.locate(tree_set.require_arguments(tree, given))),
    }
}
