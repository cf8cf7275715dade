//! A procedure as it is run: sub-procedures and counted repeats are spelled out.

use std::ops::Range;
use std::sync::Arc;

use storm_world::{Expression, ObjectId, Template, Unit};

use crate::{Question, Scoring};

pub struct Procedure {
    /// The first is the whole. Each is followed by those within it.
    pub steps: Vec<Step>,
    pub roles: Vec<Role>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub scoring: Scoring,
    /// What a debrief plots, each with its title.
    pub plots: Vec<(Words, Formula)>,
    /// What a trainee may read although it could not be seen by eye.
    pub visible: Vec<Formula>,
    pub pictures: Vec<Picture>,
    /// Those that its author writes in, so that hints use them too.
    pub units: Vec<Unit>,
}

pub struct Role {
    pub name: String,
    pub actor: ObjectId,
}

pub struct Picture {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// An expression, with the variable that stands in each slot of its scope.
#[derive(Clone)]
pub struct Formula {
    pub expression: Expression,
    pub scope: Arc<[usize]>,
}

/// A text with expressions in it, and its variables likewise.
#[derive(Clone)]
pub struct Words {
    pub template: Template,
    pub scope: Arc<[usize]>,
}

/// A role, a parameter, the variable of a repeat, or what a step binds.
pub struct Variable {
    /// No two are alike.
    pub id: String,
    pub definition: Formula,
    /// It has no value before its step is done.
    pub is_bound_late: bool,
}

#[derive(Default)]
pub struct Step {
    /// Its name, after those of the sub-procedures and passes that it is in. No two are alike.
    pub id: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The position after the last step within it.
    pub end: usize,
    pub task: Task,
    pub say: Option<Words>,
    pub hint: Option<Words>,
    /// What must hold for it to be done.
    pub goal: Option<Formula>,
    /// For so many ticks.
    pub hold: u64,
    pub keep: Keep,
    pub role: Option<usize>,
    pub is_optional: bool,
    /// It is skipped unless this holds at its turn.
    pub when: Option<Formula>,
    pub time_limit: Option<u64>,
    pub picture: Option<usize>,
    /// Whether a tool will do, which has one more slot.
    pub tool: Option<Formula>,
    /// Objects that may be worked on or with during it, beside those that its goal needs.
    pub allows: Vec<Formula>,
    /// The variables that get their values as it opens, and those that do as it is done.
    pub takes: Vec<usize>,
    pub binds: Vec<usize>,
    pub file: String,
    pub line: usize,
}

#[derive(Default)]
pub enum Task {
    #[default]
    Sequence,
    AnyOrder,
    OneOf,
    /// Its one child, until this holds.
    Repeat(Formula),
    /// Nothing but its goal.
    Reach,
    Do {
        verb: String,
        targets: Vec<Formula>,
        times: u32,
    },
    Ask(Question),
}

/// How long a goal must stay true once its step is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    #[default]
    No,
    /// Until this step's turn comes.
    Until(usize),
    ToTheEnd,
}

pub struct Rule {
    pub id: String,
    pub condition: Formula,
    /// What the condition is while the rule is kept.
    pub is_safe_when: bool,
    pub severity: Severity,
    pub say: Words,
    /// It is in force while this step is open.
    pub during: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Minor,
    Serious,
    /// It fails the attempt.
    Critical,
}

impl Step {
    pub fn is_leaf(&self) -> bool {
        matches!(self.task, Task::Reach | Task::Do { .. } | Task::Ask(_))
    }
}

impl Procedure {
    /// A step and all within it.
    pub fn span(&self, step: usize) -> Range<usize> {
        step..self.steps[step].end
    }

    /// The step, its group, that group's group, and so on.
    pub fn with_groups(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |step| self.steps[*step].parent)
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|step| self.steps[*step].is_leaf())
    }

    /// Each once, in the order of their roles.
    pub fn actors(&self) -> Vec<ObjectId> {
        let mut actors: Vec<ObjectId> = Vec::new();
        self.roles
            .iter()
            .for_each(|role| actors.extend((!actors.contains(&role.actor)).then_some(role.actor)));
        actors
    }

    /// Who has to do a step, if it matters.
    pub fn actor_of(&self, step: usize) -> Option<ObjectId> {
        self.steps[step].role.map(|role| self.roles[role].actor)
    }

    pub fn is_for(&self, step: usize, actor: ObjectId) -> bool {
        self.actor_of(step).is_none_or(|own| own == actor)
    }
}
