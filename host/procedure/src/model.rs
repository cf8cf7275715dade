//! A procedure in the form that is run, with sub-procedures and counted repeats expanded.

use std::ops::Range;
use std::sync::Arc;

use storm_world::{Expression, ObjectId, Template, Unit};

use crate::{Question, Scoring};

/// The steps that a trainee must carry out, with the rules and the scoring.
#[derive(Default)]
pub struct Procedure {
    /// The first step is the whole procedure. Each step is followed by its descendants.
    pub steps: Vec<Step>,
    pub roles: Vec<Role>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub scoring: Scoring,
    /// The values that a debrief plots, each with its title.
    pub plots: Vec<(TextFormula, Formula)>,
    /// Values that a trainee may read although they could not be seen by eye.
    pub visible: Vec<Formula>,
    pub pictures: Vec<Picture>,
    /// The units that the author writes in, so that hints use them too.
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

/// An expression, with the index of the variable that fills each slot of its scope.
#[derive(Clone)]
pub struct Formula {
    pub expression: Expression,
    pub scope: Arc<[usize]>,
}

/// A text with expressions in it, with the index of the variable that fills each slot of its scope.
#[derive(Clone)]
pub struct TextFormula {
    pub template: Template,
    pub scope: Arc<[usize]>,
}

/// A role, a parameter, the variable of a repeat, or a value that a step binds.
pub struct Variable {
    /// Unique within the procedure.
    pub id: String,
    pub definition: Formula,
    /// Whether it has no value until its step is done.
    pub is_bound_late: bool,
}

/// One step, or a group of steps.
#[derive(Default)]
pub struct Step {
    /// The step's name, prefixed by those of the enclosing sub-procedures and repeat passes. Unique within
    /// the procedure.
    pub id: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The position after the step's last descendant.
    pub end: usize,
    pub task: Task,
    pub say: Option<TextFormula>,
    pub hint: Option<TextFormula>,
    /// What a film and a manual say before the step.
    pub warning: Option<TextFormula>,
    /// Each child is one pass of a repeat.
    pub is_repeat: bool,
    /// What must hold for the step to be done.
    pub goal: Option<Formula>,
    /// For how many ticks the goal must hold.
    pub hold: u64,
    pub keep: Keep,
    pub role: Option<usize>,
    pub is_optional: bool,
    /// The step is a plain goal in a flexible sequence, so it may change places with such steps next to it.
    pub is_flexible: bool,
    /// The step is skipped unless this holds when its turn comes.
    pub when: Option<Formula>,
    pub time_limit: Option<u64>,
    pub picture: Option<usize>,
    /// Tests whether a tool is acceptable. The tool fills one extra slot after the scope.
    pub tool: Option<Formula>,
    /// Objects that may be worked on or with during the step, besides those that its goal needs.
    pub allows: Vec<Formula>,
    /// The variables that get their values when the step opens.
    pub binds_on_open: Vec<usize>,
    /// The variables that get their values when the step is done.
    pub binds: Vec<usize>,
    pub file: String,
    pub line: usize,
}

/// What a step consists of: a group of other steps, or something for the trainee to do.
#[derive(Default)]
pub enum Task {
    #[default]
    Sequence,
    AnyOrder,
    OneOf,
    /// Repeats the step's only child until this holds.
    Repeat(Formula),
    /// The step asks only that its goal holds.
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
    /// Until the turn of the step at this position comes.
    Until(usize),
    ToTheEnd,
}

/// A safety rule.
pub struct Rule {
    pub id: String,
    /// Its key in the scenario's `procedure.rules`. None for the rule of a procedure that a step runs.
    pub key: Option<String>,
    pub condition: Formula,
    /// The value of the condition while the rule is obeyed.
    pub is_safe_when: bool,
    pub severity: Severity,
    pub say: TextFormula,
    /// What a film and a manual say beforehand, in place of `say`.
    pub warning: Option<TextFormula>,
    /// The rule is in force while the step at this position is open.
    pub during: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Minor,
    Serious,
    /// A breach fails the attempt.
    Critical,
}

impl Variable {
    /// The name by which expressions know it.
    pub fn name(&self) -> &str {
        let name = self.id.rsplit('/').next().unwrap_or_default();
        name.split('#').next().unwrap_or(name)
    }
}

impl Step {
    pub fn is_leaf(&self) -> bool {
        matches!(self.task, Task::Reach | Task::Do { .. } | Task::Ask(_))
    }
}

impl Procedure {
    /// The positions of a step and all its descendants.
    pub fn span(&self, step: usize) -> Range<usize> {
        step..self.steps[step].end
    }

    /// The step, its group, that group's group, and so on.
    pub fn with_ancestors(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |step| self.steps[*step].parent)
    }

    /// The later steps of a flexible sequence that may be done before this one.
    pub(crate) fn flexible_after(&self, step: usize) -> impl Iterator<Item = usize> {
        let is_flexible_sibling = move |other: &usize| {
            self.steps[*other].is_flexible && self.steps[*other].parent == self.steps[step].parent
        };
        (step..self.steps.len()).take_while(is_flexible_sibling).skip(1)
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|step| self.steps[*step].is_leaf())
    }

    /// The actors without duplicates, in the order of their roles.
    pub fn actors(&self) -> Vec<ObjectId> {
        let is_first = |(position, role): &(usize, &Role)| {
            self.roles[..*position].iter().all(|earlier| earlier.actor != role.actor)
        };
        self.roles.iter().enumerate().filter(is_first).map(|(_, role)| role.actor).collect()
    }

    /// The actor who has to do a step, or None if anybody may.
    pub fn actor_of(&self, step: usize) -> Option<ObjectId> {
        self.steps[step].role.map(|role| self.roles[role].actor)
    }

    pub fn is_for(&self, step: usize, actor: ObjectId) -> bool {
        self.actor_of(step).is_none_or(|assigned| assigned == actor)
    }
}
