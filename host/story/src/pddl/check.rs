//! Holds a plan against its domain and problem, before anything is performed.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::Problem;

use super::formula::Formula;
use super::state::{Changes, State, require_room};
use super::{Atom, Moment, Schema, Task, timeline};
use crate::plan::{Call, Plan};

pub struct Checked {
    pub(crate) start: BTreeSet<Atom>,
    /// The steps that can be performed, in sequence.
    pub(crate) passages: Vec<Passage>,
    pub(crate) flaw: Option<Flaw>,
}

/// One step, as the logic has it.
pub(crate) struct Passage {
    /// In the plan.
    pub(crate) position: usize,
    pub(crate) schema: usize,
    pub(crate) arguments: Vec<String>,
    pub(crate) read: BTreeSet<Atom>,
    pub(crate) changed: Changes,
}

pub(crate) struct Flaw {
    /// None for the goal.
    pub(crate) step: Option<usize>,
    pub(crate) condition: String,
    /// The step that made it false, unless it never was true.
    pub(crate) cause: Option<usize>,
    /// What is wrong, unless it is just that the condition is false.
    pub(crate) reason: Option<String>,
}

pub(super) struct Bound<'a> {
    pub(super) position: usize,
    schema: usize,
    pub(super) definition: &'a Schema,
    arguments: Vec<String>,
    pub(super) call: &'a Call,
}

pub(super) struct Checker<'a> {
    pub(super) task: &'a Task,
    pub(super) state: State<'a>,
    /// How many changes had come before each atom's last, and which step made that.
    writers: BTreeMap<Atom, (usize, usize)>,
    changes: usize,
}

impl Task {
    fn knows_type(&self, name: &String) -> bool {
        self.types.contains_key(name)
            || self.types.values().chain(self.object_types.values()).any(|own| own.contains(name))
    }

    /// Spans are the plan's.
    pub fn check(&self, plan: &Plan) -> Result<Checked, Vec<Problem>> {
        let (mut steps, mut faults): (Vec<Bound<'_>>, Vec<Problem>) = Default::default();
        for position in plan.sequence().map_err(|cycle| vec![cycle])? {
            self.bind(position, &plan.steps[position])
                .map_or_else(|fault| faults.push(fault), |step| steps.push(step));
        }
        if faults.is_empty() { self.follow(&steps).map_err(|fault| vec![fault]) } else { Err(faults) }
    }

    fn bind<'a>(&'a self, position: usize, call: &'a Call) -> Result<Bound<'a>, Problem> {
        let named = self.schemas.iter().enumerate().filter(|(_, schema)| schema.name == call.action.key());
        let known = self.schemas.iter().map(|schema| &schema.name);
        let mut fault: Problem =
            Problem::unknown("action", &call.action.key(), known).at(call.action.span.clone());
        for (schema, own) in named {
            match self.admit(own, call) {
                Ok(()) => {
                    return Ok(Bound {
                        position,
                        schema,
                        definition: own,
                        arguments: call.arguments.iter().map(|word| word.key()).collect(),
                        call,
                    });
                }
                Err(problem) => fault = problem,
            }
        }
        Err(fault)
    }

    fn admit(&self, schema: &Schema, call: &Call) -> Result<(), Problem> {
        call.require_count(&schema.parameter_names())?;
        for (word, parameter) in call.arguments.iter().zip(&schema.parameters) {
            let problem: Problem = match word.key() {
                _ if parameter.types == ["expression"] => continue,
                name if !self.object_types.contains_key(&name) => {
                    Problem::unknown("object", &name, &self.objects)
                }
                name if self.fits(&name, parameter) => continue,
                _ if let Some(own) = parameter.types.iter().find(|own| !self.knows_type(own)) => {
                    Problem::new(format!(
                        "the domain gives {} the type `{own}`, which it does not declare and no object has",
                        parameter.name
                    ))
                }
                _ => Problem::new(format!(
                    "`{}` is not of the type {}, which {} needs",
                    word.text,
                    parameter.types.join(" or "),
                    parameter.name
                )),
            };
            return Err(problem.at(word.span.clone()));
        }
        Ok(())
    }

    fn follow(&self, steps: &[Bound<'_>]) -> Result<Checked, Problem> {
        let is_temporal = timeline::is_temporal(steps);
        let mut checker: Checker<'_> = Checker::new(self)?;
        let start: BTreeSet<Atom> = checker.state.atoms.clone();
        let mut flaw: Option<Flaw> = if is_temporal { Checker::new(self)?.in_time(steps)? } else { None };
        let (mut passages, mut kept): (Vec<Passage>, usize) = (Vec::new(), 0);
        // A temporal plan has had its verdict. It is performed as a sequence all the same.
        for step in steps {
            let mut changed: Changes = Changes::new();
            let schema: &Schema = step.definition;
            for (moment, invariant) in [(&schema.start, None), (&schema.end, Some(&schema.invariant))] {
                // What a step relies on throughout orders the performance too.
                if let Some(invariant) = invariant {
                    checker.test(invariant, Some(step))?;
                }
                let found = checker.test_moment(moment, step)?;
                flaw = flaw.or(found.filter(|_| !is_temporal));
                let outcome: Changes = checker.state.outcome(&moment.changes, &mut step.names())?;
                for (atom, is_true) in checker.apply(vec![(outcome, step)])? {
                    if changed.remove(&atom).is_none() {
                        changed.insert(atom, is_true);
                    }
                }
            }
            if flaw.as_ref().is_some_and(|flaw| flaw.step == Some(step.position)) {
                break;
            }
            let (position, schema, read) =
                (step.position, step.schema, std::mem::take(&mut checker.state.read));
            kept += read.len() + changed.len();
            require_room(kept)?;
            passages.push(Passage { position, schema, arguments: step.arguments.clone(), read, changed });
        }
        if flaw.is_none() && !is_temporal {
            flaw = checker.test(&self.goal, None)?;
        }
        Ok(Checked { start, passages, flaw })
    }
}

impl Bound<'_> {
    pub(super) fn names(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }

    pub(super) fn flaw(&self, condition: String, reason: String) -> Flaw {
        Flaw { step: Some(self.position), condition, cause: None, reason: Some(reason) }
    }
}

impl<'a> Checker<'a> {
    fn new(task: &'a Task) -> Result<Self, Problem> {
        Ok(Self { task, state: State::first(task)?, writers: BTreeMap::new(), changes: 0 })
    }

    pub(super) fn test(
        &mut self,
        condition: &Formula,
        step: Option<&'a Bound<'_>>,
    ) -> Result<Option<Flaw>, Problem> {
        let falsehood = self.state.falsehood(condition, &mut step.map(Bound::names).unwrap_or_default())?;
        Ok(falsehood.map(|(condition, atoms)| {
            let cause: Option<usize> =
                atoms.iter().filter_map(|atom| self.writers.get(atom)).max().map(|(_, step)| *step);
            Flaw { step: step.map(|step| step.position), condition, cause, reason: None }
        }))
    }

    pub(super) fn test_moment(
        &mut self,
        moment: &Moment,
        step: &'a Bound<'_>,
    ) -> Result<Option<Flaw>, Problem> {
        if let Some(flaw) = self.test(&moment.condition, Some(step))? {
            return Ok(Some(flaw));
        }
        let read = self.state.outcome(&moment.costs, &mut step.names())?;
        let undefined = read.keys().find(|function| !self.task.functions.contains_key(*function));
        Ok(undefined.map(|function| self.undefined(step, function, "cost")))
    }

    pub(super) fn undefined(&self, step: &Bound<'_>, function: &Atom, what: &str) -> Flaw {
        let function = self.task.spell_atom(function);
        let reason = format!("`{function}` has no value in the problem, so the step has no {what}");
        step.flaw(function, reason)
    }

    /// The outcomes of steps that happen together, and do not interfere.
    pub(super) fn apply(&mut self, outcomes: Vec<(Changes, &Bound<'_>)>) -> Result<Changes, Problem> {
        let mut authors = BTreeMap::new();
        let mut together = Changes::new();
        let mut last = 0;
        for (outcome, step) in outcomes {
            authors.extend(outcome.keys().map(|atom| (atom.clone(), step.position)));
            together.extend(outcome);
            last = step.position;
        }
        let changed = self.state.apply(together)?;
        self.changes += 1;
        // What is derived is put down to the step that changed something directly.
        let deriver = changed.keys().filter_map(|atom| authors.get(atom).copied()).max().unwrap_or(last);
        for atom in changed.keys() {
            self.writers.insert(atom.clone(), (self.changes, authors.get(atom).copied().unwrap_or(deriver)));
        }
        Ok(changed)
    }
}
