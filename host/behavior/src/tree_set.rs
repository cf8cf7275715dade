//! A scenario's compiled trees, agents and triggers. None of this changes during a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use storm_world::catalog::{Name, PackId};
use storm_world::{Content, ObjectId, Problem, TICKS_PER_SECOND, Value, ValueType};

use crate::compile::Compiler;
use crate::library::find_tree;
use crate::program::{Program, ProgramId};
use crate::{CompileMode, CompileReport, Library, Parameter, TreeDiagnostic, Trigger};

/// All the behavior that a scenario defines.
#[derive(Default)]
pub struct TreeSet {
    pub trees: Vec<Tree>,
    /// Each agent's default tree, sorted by the agent's id.
    pub agents: Vec<(ObjectId, Arc<DefaultTree>)>,
    pub triggers: Vec<Trigger>,
    /// Whether the timeline leaves out what trees request.
    pub is_quiet: bool,
    pub(crate) programs: Vec<Program>,
}

pub struct Tree {
    pub name: Name,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub settings: SmartEventSettings,
    /// The error to report on use, if the tree names an object that this scenario lacks.
    pub missing_object: Option<TreeDiagnostic>,
    pub(crate) program: ProgramId,
}

/// How a tree runs as a smart event.
#[derive(Clone, Copy)]
pub struct SmartEventSettings {
    pub priority: i64,
    /// Whether the smart event carries on when it loses an actor.
    pub is_crowd: bool,
    /// How many ticks it waits for a busy cast. With 0, it is dropped at once.
    pub wait_ticks: u64,
    /// Whether its actors' default trees resume afterwards, instead of starting again.
    pub resumes: bool,
}

/// The tree that an agent runs when it is neither in a smart event nor under command.
pub struct DefaultTree {
    pub tree: usize,
    pub arguments: Vec<(String, Value)>,
    /// How many ticks the tree waits after the agent has carried out a command.
    pub pause: u64,
    pub variants: Arc<Variants>,
}

/// The program of each tree for an agent that overrides some trees. Empty if it overrides none.
#[derive(Default)]
pub struct Variants(Vec<ProgramId>);

impl Default for SmartEventSettings {
    fn default() -> Self {
        Self { priority: 1, is_crowd: false, wait_ticks: 0, resumes: false }
    }
}

impl DefaultTree {
    pub const DEFAULT_PAUSE: u64 = 20 * TICKS_PER_SECOND as u64;
}

impl TreeSet {
    /// Compiles every tree, and leaves the agents and triggers empty. The result must not be run if there
    /// were errors.
    pub fn compile(library: &Library<'_>, mode: CompileMode, report: &mut CompileReport) -> Self {
        let mut tree_set = Self::default();
        for (tree, definition) in library.definitions.iter().enumerate() {
            let (program, missing_object) =
                Compiler::compile(library, (tree, &BTreeMap::new()), mode, (&mut tree_set.programs, report));
            let description = definition.element.value("_description").unwrap_or_default();
            tree_set.trees.push(Tree {
                name: definition.name.clone(),
                doc: description.split_whitespace().join(" "),
                parameters: definition.parameters.clone(),
                settings: SmartEventSettings::default(),
                missing_object: missing_object.filter(|_| mode == CompileMode::Scenario),
                program,
            });
        }
        tree_set
    }

    /// Compiles every tree again with `overrides`, which maps trees to their replacements.
    pub fn compile_variants(
        &mut self,
        library: &Library<'_>,
        overrides: &BTreeMap<usize, usize>,
        report: &mut CompileReport,
    ) -> Variants {
        let compile = |tree: usize| {
            Compiler::compile(library, (tree, overrides), CompileMode::Scenario, (&mut self.programs, report))
                .0
        };
        Variants((0..self.trees.len()).map(compile).collect())
    }

    pub fn find(&self, content: &Content, from: PackId, id: &str) -> Result<usize, Problem> {
        find_tree(content, from, id, self.trees.iter().map(|tree| &tree.name).enumerate())
    }

    /// The type of a tree's parameter, or None if it accepts any value.
    pub fn argument_type(&self, tree: usize, name: &str) -> Result<Option<&ValueType>, Problem> {
        self.entry_type(self.trees[tree].program, name)
            .map_err(|problem| problem.within(format_args!("`{}`", self.trees[tree].name)))
    }

    /// The type of an entry of an agent's default tree. The outer None means that the agent has no such tree.
    pub fn agent_entry_type(
        &self,
        agent: ObjectId,
        name: &str,
    ) -> Option<Result<Option<&ValueType>, Problem>> {
        let tree = self.agents[self.agent_position(agent)?].1.tree;
        Some(self.entry_type(self.program_for(Some(agent), tree), name))
    }

    /// The entries of an agent's default tree that can be set.
    pub fn agent_entries(&self, agent: ObjectId) -> impl Iterator<Item = &str> {
        let tree = self.agent_position(agent).map(|position| self.agents[position].1.tree);
        let program = tree.map(|tree| &self.programs[self.program_for(Some(agent), tree) as usize]);
        program.into_iter().flat_map(Program::public_entries)
    }

    fn entry_type(&self, program: ProgramId, name: &str) -> Result<Option<&ValueType>, Problem> {
        let program = &self.programs[program as usize];
        let unknown = || Problem::unknown("parameter", name, program.public_entries());
        let slot = program.find_entry(name).ok_or_else(unknown)?;
        Ok(program.entries[slot.index as usize].value_type.as_ref())
    }

    pub fn require_arguments(&self, tree: usize, given: &[&str]) -> Result<(), Problem> {
        let Tree { name, parameters, missing_object, .. } = &self.trees[tree];
        let mut required = parameters.iter().filter(|parameter| parameter.is_required());
        if let Some(missing) = required.find(|parameter| !given.contains(&parameter.name.as_str())) {
            return Err(Problem::new(format!("`{name}` needs `{}`", missing.name)));
        }
        let Some(TreeDiagnostic { problem, .. }) = missing_object else { return Ok(()) };
        Err(problem.clone().at(0..0).within(format_args!("`{name}` cannot run here")))
    }

    pub(crate) fn agent_position(&self, agent: ObjectId) -> Option<usize> {
        self.agents.binary_search_by_key(&agent, |(id, _)| *id).ok()
    }

    pub(crate) fn program_for(&self, agent: Option<ObjectId>, tree: usize) -> ProgramId {
        let variant = agent.and_then(|agent| self.agents[self.agent_position(agent)?].1.variants.0.get(tree));
        variant.copied().unwrap_or(self.trees[tree].program)
    }
}
