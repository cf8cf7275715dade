//! All that a scenario says of behavior. It does not change during a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use storm_world::catalog::{Name, PackId};
use storm_world::{Content, ObjectId, Problem, TICKS_PER_SECOND, Value, ValueType};

use crate::compile::Compiler;
use crate::library::find_tree;
use crate::program::{Program, ProgramId};
use crate::{Findings, Flaw, Library, Parameter, Setting, Trigger};

#[derive(Default)]
pub struct Repertoire {
    pub trees: Vec<Tree>,
    /// In order of id.
    pub agents: Vec<(ObjectId, Arc<Habit>)>,
    pub triggers: Vec<Trigger>,
    /// The timeline leaves out what trees request.
    pub is_quiet: bool,
    pub(crate) programs: Vec<Program>,
}

pub struct Tree {
    pub name: Name,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub terms: Terms,
    /// It names an object that this scenario lacks.
    pub absence: Option<Flaw>,
    pub(crate) program: ProgramId,
}

/// How a tree runs as an event.
#[derive(Clone, Copy)]
pub struct Terms {
    pub priority: i64,
    /// It goes on when it loses an actor.
    pub is_crowd: bool,
    /// How many ticks it waits for a cast that is busy. With none, it is dropped at once.
    pub patience: u64,
    /// Its actors' own trees go on from where they were, and do not start again.
    pub resumes: bool,
}

/// What an agent does when left alone.
pub struct Habit {
    pub tree: usize,
    pub arguments: Vec<(String, Value)>,
    /// How many ticks its tree waits after it has carried out somebody's request.
    pub pause: u64,
    pub variants: Arc<Variants>,
}

/// The trees as they are for an agent that overrides some.
#[derive(Default)]
pub struct Variants(Vec<ProgramId>);

impl Default for Terms {
    fn default() -> Self {
        Self { priority: 1, is_crowd: false, patience: 0, resumes: false }
    }
}

impl Habit {
    pub const USUAL_PAUSE: u64 = 20 * TICKS_PER_SECOND as u64;
}

impl Repertoire {
    /// With every tree, and as yet nobody to run them. It must not be run unless there are no flaws.
    pub fn compile(library: &Library<'_>, setting: Setting, findings: &mut Findings) -> Self {
        let mut repertoire: Self = Self::default();
        for (tree, definition) in library.definitions.iter().enumerate() {
            let (program, absence): (ProgramId, Option<Flaw>) = Compiler::compile(
                library,
                (tree, &BTreeMap::new()),
                setting,
                (&mut repertoire.programs, findings),
            );
            repertoire.trees.push(Tree {
                name: definition.name.clone(),
                doc: definition
                    .element
                    .value("_description")
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect::<Vec<&str>>()
                    .join(" "),
                parameters: definition.parameters.clone(),
                terms: Terms::default(),
                absence: absence.filter(|_| setting == Setting::Scenario),
                program,
            });
        }
        repertoire
    }

    /// `overrides` gives the tree that stands in for each of some others.
    pub fn vary(
        &mut self,
        library: &Library<'_>,
        overrides: &BTreeMap<usize, usize>,
        findings: &mut Findings,
    ) -> Variants {
        let compile = |tree: usize| {
            Compiler::compile(library, (tree, overrides), Setting::Scenario, (&mut self.programs, findings)).0
        };
        Variants((0..self.trees.len()).map(compile).collect())
    }

    pub fn find(&self, content: &Content, from: PackId, id: &str) -> Result<usize, Problem> {
        find_tree(content, from, id, self.trees.iter().map(|tree| &tree.name))
    }

    /// The type of what a tree can be passed under a name, unless that takes anything.
    pub fn argument_type(&self, tree: usize, name: &str) -> Result<Option<&ValueType>, Problem> {
        self.entry_type(self.trees[tree].program, name)
            .map_err(|problem| problem.within(format_args!("`{}`", self.trees[tree].name)))
    }

    /// The same for an entry of an agent's own tree.
    pub fn own_entry_type(&self, agent: ObjectId, name: &str) -> Option<Result<Option<&ValueType>, Problem>> {
        let tree: usize = self.agents[self.agent_position(agent)?].1.tree;
        Some(self.entry_type(self.program_for(Some(agent), tree), name))
    }

    /// The entries of an agent's own tree that can be set.
    pub fn own_entries(&self, agent: ObjectId) -> impl Iterator<Item = &str> {
        let tree: Option<usize> = self.agent_position(agent).map(|position| self.agents[position].1.tree);
        let program = tree.map(|tree| &self.programs[self.program_for(Some(agent), tree) as usize]);
        program.into_iter().flat_map(Program::open_entries)
    }

    fn entry_type(&self, program: ProgramId, name: &str) -> Result<Option<&ValueType>, Problem> {
        let program: &Program = &self.programs[program as usize];
        let own = || program.entries.iter().filter(|entry| entry.holder.is_none());
        own()
            .find(|entry| entry.name == name)
            .map(|entry| entry.value_type.as_ref())
            .ok_or_else(|| Problem::unknown("parameter", name, program.open_entries()))
    }

    pub fn require_arguments(&self, tree: usize, given: &[&str]) -> Result<(), Problem> {
        let tree: &Tree = &self.trees[tree];
        match tree.parameters.iter().find(|own| own.is_required() && !given.contains(&own.name.as_str())) {
            Some(missing) => Err(Problem::new(format!("`{}` needs `{}`", tree.name, missing.name))),
            None => tree.absence.as_ref().map_or(Ok(()), |absence| {
                Err(absence.problem.clone().at(0..0).within(format_args!("`{}` cannot run here", tree.name)))
            }),
        }
    }

    pub(crate) fn agent_position(&self, agent: ObjectId) -> Option<usize> {
        self.agents.binary_search_by_key(&agent, |(own, _)| *own).ok()
    }

    pub(crate) fn program_for(&self, agent: Option<ObjectId>, tree: usize) -> ProgramId {
        let own = agent.and_then(|agent| self.agents[self.agent_position(agent)?].1.variants.0.get(tree));
        own.copied().unwrap_or(self.trees[tree].program)
    }
}
