//! Checks a plan against its domain and problem, before anything is performed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use storm_world::Problem;

use super::formula::{Formula, Variable};
use super::state::{Changes, State, check_atom_limit};
use super::{Atom, Schema, SnapAction, Task, timeline};
use crate::plan::{Call, Plan, Word};

/// The result of checking a plan.
pub struct CheckedPlan {
    pub start: BTreeSet<Atom>,
    /// The steps that can be performed, in sequence.
    pub steps: Vec<CheckedStep>,
    pub(crate) error: Option<PlanError>,
}

/// One step, with the atoms that it reads and changes.
pub struct CheckedStep {
    /// The step's position in the plan.
    pub position: usize,
    pub schema: usize,
    pub arguments: Vec<String>,
    pub read: BTreeSet<Atom>,
    pub changed: Changes,
}

/// Why a plan is not valid.
pub(crate) struct PlanError {
    /// None if the goal is not reached.
    pub(crate) step: Option<usize>,
    pub(crate) condition: String,
    /// The step that made the condition false. None if it was never true.
    pub(crate) cause: Option<usize>,
    /// What is wrong, unless it is just that the condition is false.
    pub(crate) reason: Option<String>,
}

/// A step of the plan, matched to its action schema.
pub(super) struct BoundStep<'a> {
    pub(super) position: usize,
    schema: usize,
    pub(super) definition: &'a Schema,
    arguments: Vec<String>,
    pub(super) call: &'a Call,
}

pub(super) struct Checker<'a> {
    pub(super) task: &'a Task,
    pub(super) state: State<'a>,
    /// For each atom, the sequence number of its last change, and the step that made the change.
    writers: BTreeMap<Atom, (usize, usize)>,
    changes: usize,
}

impl Task {
    fn knows_type(&self, name: &String) -> bool {
        self.types.contains_key(name)
            || self.types.values().chain(self.object_types.values()).any(|types| types.contains(name))
    }

    /// The spans of any problems refer to the plan's file.
    pub fn check(&self, plan: &Plan) -> Result<CheckedPlan, Vec<Problem>> {
        let sequence = plan.sequence().map_err(|cycle| vec![cycle])?.into_iter();
        let (steps, errors): (Vec<_>, Vec<_>) =
            sequence.map(|position| self.bind(position, &plan.steps[position])).partition_result();
        if errors.is_empty() { self.simulate(&steps).map_err(|error| vec![error]) } else { Err(errors) }
    }

    fn bind<'a>(&'a self, position: usize, call: &'a Call) -> Result<BoundStep<'a>, Problem> {
        let named = self.schemas.iter().enumerate().filter(|(_, schema)| schema.name == call.action.key());
        let known = self.schemas.iter().map(|schema| &schema.name);
        let mut error = Problem::unknown("action", &call.action.key(), known).at(call.action.span.clone());
        let arguments = call.arguments.iter().map(Word::key).collect();
        for (schema, definition) in named {
            match self.check_arguments(definition, call) {
                Ok(()) => return Ok(BoundStep { position, schema, definition, arguments, call }),
                Err(problem) => error = problem,
            }
        }
        Err(error)
    }

    fn check_arguments(&self, schema: &Schema, call: &Call) -> Result<(), Problem> {
        call.require_count(schema.parameters.iter().map(|parameter| &parameter.name))?;
        for (word, parameter @ Variable { name, types }) in call.arguments.iter().zip(&schema.parameters) {
            let problem = match word.key() {
                _ if *types == ["expression"] => continue,
                object if !self.object_types.contains_key(&object) => {
                    Problem::unknown("object", &object, &self.objects)
                }
                object if self.fits(&object, parameter) => continue,
                _ => Problem::new(match types.iter().find(|type_name| !self.knows_type(type_name)) {
                    Some(type_name) => format!(
                        "the domain gives {name} the type `{type_name}`, which it does not declare and no object has"
                    ),
                    None => format!(
                        "`{}` is not of the type {}, which {name} needs",
                        word.text,
                        types.join(" or ")
                    ),
                }),
            };
            return Err(problem.at(word.span.clone()));
        }
        Ok(())
    }

    fn simulate(&self, steps: &[BoundStep<'_>]) -> Result<CheckedPlan, Problem> {
        let is_temporal = timeline::is_temporal(steps);
        let mut checker = Checker::new(self)?;
        let start = checker.state.atoms.clone();
        let mut plan_error = if is_temporal { Checker::new(self)?.check_timeline(steps)? } else { None };
        let mut checked_steps = Vec::new();
        let mut kept: usize = 0;
        // A temporal plan was validated above. It is still performed as a sequence.
        for step in steps {
            let mut changed = Changes::new();
            let schema = step.definition;
            for (snap_action, invariant) in [(&schema.start, None), (&schema.end, Some(&schema.invariant))] {
                // The atoms that an invariant reads also order the performance.
                if let Some(invariant) = invariant {
                    checker.test(invariant, Some(step))?;
                }
                let found = checker.test_snap_action(snap_action, step)?;
                plan_error = plan_error.or(found.filter(|_| !is_temporal));
                let effects = checker.state.evaluate_effects(&snap_action.changes, &mut step.names())?;
                for (atom, is_true) in checker.apply(vec![(effects, step)])? {
                    if changed.remove(&atom).is_none() {
                        changed.insert(atom, is_true);
                    }
                }
            }
            if plan_error.as_ref().is_some_and(|plan_error| plan_error.step == Some(step.position)) {
                break;
            }
            let read = std::mem::take(&mut checker.state.read);
            kept += read.len() + changed.len();
            check_atom_limit(kept)?;
            let BoundStep { position, schema, ref arguments, .. } = *step;
            checked_steps.push(CheckedStep { position, schema, arguments: arguments.clone(), read, changed });
        }
        if plan_error.is_none() && !is_temporal {
            plan_error = checker.test(&self.goal, None)?;
        }
        Ok(CheckedPlan { start, steps: checked_steps, error: plan_error })
    }
}

impl BoundStep<'_> {
    pub(super) fn names(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }

    pub(super) fn error(&self, condition: String, reason: String) -> PlanError {
        PlanError { step: Some(self.position), condition, cause: None, reason: Some(reason) }
    }
}

impl<'a> Checker<'a> {
    fn new(task: &'a Task) -> Result<Self, Problem> {
        Ok(Self { task, state: State::initial(task)?, writers: BTreeMap::new(), changes: 0 })
    }

    pub(super) fn test(
        &mut self,
        condition: &Formula,
        step: Option<&'a BoundStep<'_>>,
    ) -> Result<Option<PlanError>, Problem> {
        let falsehood =
            self.state.false_part(condition, &mut step.map(BoundStep::names).unwrap_or_default())?;
        Ok(falsehood.map(|(condition, atoms)| {
            let cause = atoms.iter().filter_map(|atom| self.writers.get(atom)).max().map(|(_, step)| *step);
            PlanError { step: step.map(|step| step.position), condition, cause, reason: None }
        }))
    }

    pub(super) fn test_snap_action(
        &mut self,
        snap_action: &SnapAction,
        step: &'a BoundStep<'_>,
    ) -> Result<Option<PlanError>, Problem> {
        if let Some(plan_error) = self.test(&snap_action.condition, Some(step))? {
            return Ok(Some(plan_error));
        }
        let read = self.state.evaluate_effects(&snap_action.costs, &mut step.names())?;
        let undefined = read.keys().find(|function| !self.task.functions.contains_key(*function));
        Ok(undefined.map(|function| self.undefined(step, function, "cost")))
    }

    pub(super) fn undefined(&self, step: &BoundStep<'_>, function: &Atom, what: &str) -> PlanError {
        let function = self.task.format_atom(function);
        let reason = format!("`{function}` has no value in the problem, so the step has no {what}");
        step.error(function, reason)
    }

    /// Applies the effects of steps that happen together and do not interfere.
    pub(super) fn apply(&mut self, step_effects: Vec<(Changes, &BoundStep<'_>)>) -> Result<Changes, Problem> {
        let mut authors = BTreeMap::new();
        let mut together = Changes::new();
        let mut last = 0;
        for (effects, step) in step_effects {
            authors.extend(effects.keys().map(|atom| (atom.clone(), step.position)));
            together.extend(effects);
            last = step.position;
        }
        let changed = self.state.apply(together)?;
        self.changes += 1;
        // A change to a derived atom is attributed to a step that changed an atom directly.
        let deriver = changed.keys().filter_map(|atom| authors.get(atom).copied()).max().unwrap_or(last);
        for atom in changed.keys() {
            self.writers.insert(atom.clone(), (self.changes, authors.get(atom).copied().unwrap_or(deriver)));
        }
        Ok(changed)
    }
}
