//! Holds a plan against its domain and problem, before anything is performed.

use std::collections::{BTreeMap, BTreeSet};

use storm_world::{Problem, format_number};

use super::formula::Formula;
use super::state::{Changes, State, require_room};
use super::{Atom, Schema, Task};
use crate::plan::{Call, Plan};

/// Planners round their times.
const TOLERANCE: f64 = 0.01;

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
}

struct Bound<'a> {
    position: usize,
    schema: usize,
    arguments: Vec<String>,
    call: &'a Call,
}

struct Checker<'a> {
    task: &'a Task,
    state: State<'a>,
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

    fn bind<'a>(&self, position: usize, call: &'a Call) -> Result<Bound<'a>, Problem> {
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
        let is_temporal: bool = steps
            .iter()
            .any(|step| step.call.duration.is_some() && self.schemas[step.schema].duration.is_some());
        let mut checker: Checker<'_> = Checker::new(self)?;
        let start: BTreeSet<Atom> = checker.state.atoms.clone();
        let mut flaw: Option<Flaw> = if is_temporal { Checker::new(self)?.in_time(steps)? } else { None };
        let (mut passages, mut kept): (Vec<Passage>, usize) = (Vec::new(), 0);
        // A temporal plan has had its verdict. It is performed as a sequence all the same.
        for step in steps {
            let mut changed: Changes = Changes::new();
            let schema: &Schema = &self.schemas[step.schema];
            for (moment, invariant) in [(&schema.start, None), (&schema.end, Some(&schema.invariant))] {
                for condition in invariant.into_iter().chain([&moment.condition]) {
                    let own: Option<Flaw> = checker.test(condition, Some(step))?;
                    flaw = flaw.or(own.filter(|_| !is_temporal));
                }
                let outcome: Changes = checker.state.outcome(&moment.changes, &mut step.names())?;
                for (atom, is_true) in checker.apply(outcome, step)? {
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
    fn names(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }
}

impl<'a> Checker<'a> {
    fn new(task: &'a Task) -> Result<Self, Problem> {
        Ok(Self { task, state: State::first(task)?, writers: BTreeMap::new(), changes: 0 })
    }

    fn test(&mut self, condition: &Formula, step: Option<&'a Bound<'_>>) -> Result<Option<Flaw>, Problem> {
        let falsehood = self.state.falsehood(condition, &mut step.map(Bound::names).unwrap_or_default())?;
        Ok(falsehood.map(|(condition, atoms)| {
            let cause: Option<usize> =
                atoms.iter().filter_map(|atom| self.writers.get(atom)).max().map(|(_, step)| *step);
            Flaw { step: step.map(|step| step.position), condition, cause }
        }))
    }

    fn apply(&mut self, outcome: Changes, step: &Bound<'_>) -> Result<Changes, Problem> {
        let changed: Changes = self.state.apply(outcome)?;
        self.changes += 1;
        self.writers.extend(changed.keys().map(|atom| (atom.clone(), (self.changes, step.position))));
        Ok(changed)
    }

    fn test_duration(&self, step: &Bound<'_>) -> Option<Flaw> {
        let schema: &Schema = &self.task.schemas[step.schema];
        let Some((word, [_, value])) = schema.duration.as_ref()?.call() else { return None };
        let bound = |name: String| {
            schema
                .parameters
                .iter()
                .position(|own| own.name == name)
                .map_or(name, |at| step.arguments[at].clone())
        };
        let (wanted, given): (f64, f64) = (self.task.quantity(value, &bound)?, step.call.duration?);
        let is_false: bool =
            (given > wanted + TOLERANCE && word != ">=") || (given < wanted - TOLERANCE && word != "<=");
        let condition: String = format!("({word} ?duration {})", format_number(wanted));
        (is_false && word != "and").then_some(Flaw { step: Some(step.position), condition, cause: None })
    }

    /// Starts and ends in the order of their times. What happens at one instant sees the same state.
    fn in_time(mut self, steps: &'a [Bound<'_>]) -> Result<Option<Flaw>, Problem> {
        let span = |step: &Bound<'_>| {
            let instant = |time: f64| (time * 1e7).round() as i64;
            let start: f64 = step.call.start.unwrap_or(0.0);
            (instant(start), instant(start + step.call.duration.unwrap_or(0.0)))
        };
        let mut instants: BTreeMap<i64, Vec<(&Bound<'_>, bool)>> = BTreeMap::new();
        for step in steps {
            instants.entry(span(step).0).or_default().push((step, true));
            instants.entry(span(step).1).or_default().push((step, false));
        }
        let mut running: Vec<&Bound<'_>> = Vec::new();
        for (instant, all) in instants {
            let mut outcomes: Vec<(Changes, &Bound<'_>)> = Vec::new();
            for (step, is_start) in all {
                let schema: &Schema = &self.task.schemas[step.schema];
                let moment = if is_start { &schema.start } else { &schema.end };
                if let Some(flaw) =
                    self.test(&moment.condition, Some(step))?.or_else(|| self.test_duration(step))
                {
                    return Ok(Some(flaw));
                }
                outcomes.push((self.state.outcome(&moment.changes, &mut step.names())?, step));
                running.extend(is_start.then_some(step));
            }
            outcomes.into_iter().try_for_each(|(outcome, step)| self.apply(outcome, step).map(drop))?;
            running.retain(|step| span(step).1 > instant);
            for step in &running {
                if let Some(flaw) = self.test(&self.task.schemas[step.schema].invariant, Some(step))? {
                    return Ok(Some(flaw));
                }
            }
        }
        self.test(&self.task.goal, None)
    }
}
