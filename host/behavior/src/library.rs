//! The trees that a scenario's files define, before they are compiled.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use storm_world::catalog::{Name, PackId};
use storm_world::{Content, Problem};

use crate::limits::TREES;
use crate::xml::Element;
use crate::{Given, Parameter, TreeFile};

/// An error or a warning in a file of trees. Its span counts from the start of the file.
#[derive(Clone, Debug)]
pub struct TreeDiagnostic {
    /// The file's position among the library's files.
    pub file: usize,
    pub problem: Problem,
}

/// One `<BehaviorTree>` element, with its parameters.
pub(crate) struct Definition<'a> {
    pub(crate) name: Name,
    pub(crate) file: usize,
    pub(crate) element: &'a Element,
    pub(crate) parameters: Vec<Parameter>,
    /// The file that declares the parameters.
    pub(crate) model_file: usize,
}

/// All the tree definitions in a set of files.
pub struct Library<'a> {
    pub(crate) content: &'a Content,
    pub(crate) files: &'a [(PackId, TreeFile)],
    pub(crate) definitions: Vec<Definition<'a>>,
    /// The positions of the definitions, by their short names and by their full names.
    named: BTreeMap<String, Vec<usize>>,
    /// What a dry run is told about the program that the trees were written for.
    pub given: Given,
}

impl<'a> Library<'a> {
    pub fn new(
        content: &'a Content,
        files: &'a [(PackId, TreeFile)],
        errors: &mut Vec<TreeDiagnostic>,
    ) -> Self {
        let mut library =
            Self { content, files, definitions: Vec::new(), named: BTreeMap::new(), given: Given::default() };
        let all = || (0..files.len()).flat_map(|file| files[file].1.trees().map(move |tree| (file, tree)));
        match all().nth(TREES) {
            Some((file, element)) => {
                let problem = element.problem(format!("there can be {TREES} trees at most"));
                errors.push(TreeDiagnostic { file, problem });
            }
            None => all().for_each(|(file, element)| library.define(file, element, errors)),
        }
        library
    }

    fn define(&mut self, file: usize, element: &'a Element, errors: &mut Vec<TreeDiagnostic>) {
        let (pack, tree_file) = &self.files[file];
        let mut report = |problem: Problem| errors.push(TreeDiagnostic { file, problem });
        let id = match element.value("ID") {
            Some(id) => id,
            None if tree_file.trees().count() == 1 => "BehaviorTree",
            None => return report(element.problem("a tree needs an `ID` when its file has several")),
        };
        let name = self.content.catalog.name(*pack, id);
        if let Some((_, first)) = self.named(&name.full).find(|(_, other)| other.name.full == name.full) {
            let file_name = &self.files[first.file].1.name;
            let help = format!("the other is in `{file_name}`, on line {}", first.element.line);
            return report(element.problem(format!("the tree `{id}` is defined twice")).help(help));
        }
        let others = (0..self.files.len()).filter(|other| self.files[*other].0 == *pack);
        let model = [file].into_iter().chain(others).find_map(|other| {
            let is_match = |model: &&Element| model.tag == "SubTree" && model.value("ID") == Some(id);
            Some((other, self.files[other].1.models().find(is_match)?))
        });
        let model_file = model.map_or(file, |(file, _)| file);
        let ports = model.into_iter().flat_map(|(_, model)| &model.children).filter_map(Parameter::read);
        let (parameters, problems): (Vec<_>, Vec<_>) = ports.partition_result();
        errors.extend(problems.into_iter().map(|problem| TreeDiagnostic { file: model_file, problem }));
        for text in [&name.short, &name.full] {
            self.named.entry(text.clone()).or_default().push(self.definitions.len());
        }
        self.definitions.push(Definition { name, file, element, parameters, model_file });
    }

    fn named(&self, text: &str) -> impl Iterator<Item = (usize, &Definition<'a>)> + Clone + use<'_, 'a> {
        self.named.get(text).into_iter().flatten().map(|tree| (*tree, &self.definitions[*tree]))
    }

    /// Like `find`, but its error suggests no other name, which would take a look at every tree.
    pub(crate) fn look_up(&self, from: PackId, id: &str) -> Result<usize, Problem> {
        find_tree(self.content, from, id, self.named(id).map(|(tree, definition)| (tree, &definition.name)))
    }

    pub fn find(&self, from: PackId, id: &str) -> Result<usize, Problem> {
        let names = self.definitions.iter().map(|definition| &definition.name).enumerate();
        self.look_up(from, id).or_else(|_| find_tree(self.content, from, id, names))
    }

    /// The trees that a file defines and that no tree uses.
    pub fn top_level_trees(&self, file: usize) -> Vec<usize> {
        let mut open =
            self.definitions.iter().flat_map(|definition| &definition.element.children).collect_vec();
        let mut used = BTreeSet::new();
        while let Some(node) = open.pop() {
            used.extend(node.value("ID").into_iter().chain([node.tag.as_str()]));
            open.extend(&node.children);
        }
        self.defined_in(file)
            .filter(|tree| !used.contains(self.definitions[*tree].name.short.as_str()))
            .collect()
    }

    pub fn defined_in(&self, file: usize) -> impl Iterator<Item = usize> {
        (0..self.definitions.len()).filter(move |tree| self.definitions[*tree].file == file)
    }
}

/// Resolves a tree's ID. The pack's own trees are tried first, since an ID may contain a colon, as C++ names
/// do.
pub(crate) fn find_tree<'a>(
    content: &Content,
    from: PackId,
    id: &str,
    names: impl Iterator<Item = (usize, &'a Name)> + Clone,
) -> Result<usize, Problem> {
    let in_pack = names.clone().find(|(_, name)| name.pack == from && name.short == id);
    in_pack.map_or_else(|| content.catalog.resolve("tree", from, id, names), |(tree, _)| Ok(tree))
}
