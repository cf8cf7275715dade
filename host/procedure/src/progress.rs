//! How far a run has come in its procedure, and queries about that.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use storm_protocol::Status;
use storm_world::means::Read;
use storm_world::{
    Audience, Closure, Datum, EvalError, Memo, ObjectId, Phrase, Unshared, Value, World, is_default,
    seconds_in, unshared_fields,
};

use crate::{Formula, Keep, Procedure, Task, TextFormula};

/// The state of a procedure. Cloning is cheap, and gives an independent copy.
#[derive(Clone)]
pub struct Progress {
    pub(crate) procedure: Arc<Procedure>,
    pub(crate) steps: Arc<Vec<StepProgress>>,
    pub(crate) values: Arc<Vec<Option<Value>>>,
    /// For each rule, whether it is being broken.
    pub(crate) breaches: Arc<Vec<bool>>,
    /// The rules that are not watched. Only a planner's fork has any.
    pub(crate) waived: Arc<[usize]>,
    pub(crate) failure: Option<Failure>,
    /// The steps that each tick must look at even when they are not due. A long procedure has few.
    pub(crate) watched: Arc<[usize]>,
    /// A cache, which is neither saved nor hashed.
    pub(crate) memos: Arc<BTreeMap<Watched, Memo>>,
}

/// A condition that is tested in every tick, by the position of its rule or its step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Watched {
    Rule(usize),
    Goal(usize),
}

impl Unshared for StepProgress {}

impl Unshared for Progress {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, steps, values, breaches)
    }
}

/// Why an attempt has failed. A rule is identified by its id, so that the failure survives edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Failure {
    Rule(String),
    /// The time limit, in ticks, was exceeded.
    Time(u64),
    Tries,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    #[default]
    Waiting,
    Open,
    Done,
    Skipped,
}

/// The progress of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StepProgress {
    pub stage: StepState,
    /// The tick at which the step opened.
    pub since: u64,
    /// How many times the step's verb has been done, or how many wrong answers it has had.
    #[serde(skip_serializing_if = "is_default")]
    pub count: u32,
    /// The step's goal must be kept, and has stopped holding.
    #[serde(skip_serializing_if = "is_default")]
    pub is_undone: bool,
    /// The step is done, and its turn in a flexible sequence has not come yet.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_ahead: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_answered: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_late: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) holds_since: Option<u64>,
    /// A fault has been introduced since the step bound its reading.
    #[serde(skip_serializing_if = "is_default")]
    pub is_outdated: bool,
    /// The answer to the step's question from before a fault. It stays right until a reading is taken again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) answer_as_read: Option<Value>,
}

impl Progress {
    pub fn procedure(&self) -> &Arc<Procedure> {
        &self.procedure
    }

    pub fn step_progress(&self, step: usize) -> &StepProgress {
        &self.steps[step]
    }

    /// Whether all the steps are done, even if the attempt has failed.
    pub fn is_finished(&self) -> bool {
        self.steps[0].stage == StepState::Done
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn status(&self) -> Status {
        match (self.has_failed(), self.is_finished()) {
            (true, _) => Status::Failed,
            (false, true) => Status::Complete,
            (false, false) => Status::Incomplete,
        }
    }

    pub fn failure(&self, world: &World) -> Option<Phrase> {
        Some(match self.failure.as_ref()? {
            Failure::Rule(id) => match self.procedure.rules.iter().find(|rule| rule.id == *id) {
                Some(rule) => self.fill(&rule.say, world),
                None => Phrase::engine("called_off", [("problem", Datum::text(id))]),
            },
            Failure::Time(limit) => Phrase::engine("out_of_time", [("limit", time(*limit))]),
            Failure::Tries => Phrase::engine("no_more_tries", []),
        })
    }

    /// The values of a scope's variables. One whose step has not opened yet is evaluated against the current
    /// world.
    pub fn slots(&self, scope: &[usize], world: &World) -> Vec<Option<Value>> {
        self.slots_with(scope, world, &mut BTreeMap::new())
    }

    /// Each definition has all earlier variables in its scope, so `cache` keeps them from being evaluated
    /// repeatedly.
    fn slots_with(
        &self,
        scope: &[usize],
        world: &World,
        cache: &mut BTreeMap<usize, Option<Value>>,
    ) -> Vec<Option<Value>> {
        let value = |variable: &usize| {
            let declared = &self.procedure.variables[*variable];
            if declared.is_bound_late || self.values[*variable].is_some() {
                return self.values[*variable].clone();
            }
            if !cache.contains_key(variable) {
                let slots = self.slots_with(&declared.definition.scope, world, cache);
                let closure = Closure { expression: &declared.definition.expression, slots: &slots };
                cache.insert(*variable, closure.value(world, Audience::Author).ok());
            }
            cache[variable].clone()
        };
        scope.iter().map(value).collect()
    }

    /// Calls `using` with a formula and the current values of its variables.
    pub fn with_closure<Output>(
        &self,
        formula: &Formula,
        world: &World,
        using: impl FnOnce(Closure<'_>) -> Output,
    ) -> Output {
        using(Closure { expression: &formula.expression, slots: &self.slots(&formula.scope, world) })
    }

    pub fn value(&self, formula: &Formula, world: &World, audience: Audience) -> Result<Value, EvalError> {
        self.with_closure(formula, world, |closure| closure.value(world, audience))
    }

    /// The value for an author, or None if the formula cannot be evaluated.
    pub(crate) fn evaluate(&self, formula: &Formula, world: &World) -> Option<Value> {
        self.value(formula, world, Audience::Author).ok()
    }

    /// Tests a condition that seldom changes. A goal that cannot be evaluated is not met, and such a rule has no result.
    pub(crate) fn watch(&mut self, watched: Watched, formula: &Formula, world: &World) -> Option<bool> {
        let closure = Closure { expression: &formula.expression, slots: &self.slots(&formula.scope, world) };
        if !self.memos.contains_key(&watched) {
            Arc::make_mut(&mut self.memos).insert(watched, Memo::new(&closure, world));
        }
        let test = || match watched {
            Watched::Goal(_) => Some(closure.holds(world)),
            Watched::Rule(_) => closure.value(world, Audience::Author).ok().map(|value| value.is_true()),
        };
        let (result, memo) = self.memos[&watched].result(&closure, world, test);
        if let Some(memo) = memo {
            Arc::make_mut(&mut self.memos).insert(watched, memo);
        }
        result
    }

    /// Whether a formula reads no field, so that its value follows from its variables alone.
    pub(crate) fn is_fixed(&self, formula: &Formula, world: &World) -> bool {
        self.with_closure(formula, world, |closure| closure.reads(world).is_empty())
    }

    /// True for a step with no goal.
    pub fn meets_goal(&self, step: usize, world: &World) -> bool {
        self.procedure.steps[step].goal.as_ref().is_none_or(|goal| self.holds(goal, world))
    }

    /// The steps in this state that are not groups.
    pub fn leaves_in(&self, stage: StepState) -> impl Iterator<Item = usize> {
        self.procedure.leaves().filter(move |leaf| self.steps[*leaf].stage == stage)
    }

    pub fn holds(&self, formula: &Formula, world: &World) -> bool {
        self.with_closure(formula, world, |closure| closure.holds(world))
    }

    /// Fills in a text. A value that has yet to be bound is shown as an ellipsis.
    pub fn fill(&self, text: &TextFormula, world: &World) -> Phrase {
        let slots = self.slots(&text.scope, world).into_iter().map(Option::unwrap_or_default);
        let mut phrase = world.fill(&text.template, slots.collect());
        let unknown = phrase.arguments.iter_mut().filter(|argument| argument.datum == Datum::Nothing);
        unknown.for_each(|argument| argument.datum = Datum::text('…'));
        phrase
    }

    /// A step's instruction. A group may have none.
    pub fn say(&self, step: usize, world: &World) -> Option<Phrase> {
        self.procedure.steps[step].say.as_ref().map(|text| self.fill(text, world))
    }

    pub fn reads(&self, step: usize, world: &World) -> Vec<Read> {
        let goal = self.procedure.steps[step].goal.as_ref();
        goal.map(|goal| self.with_closure(goal, world, |closure| closure.reads(world))).unwrap_or_default()
    }

    /// Evaluates formulas to objects. None while any of them has yet to be bound.
    pub fn objects(&self, formulas: &[Formula], world: &World) -> Option<Vec<ObjectId>> {
        formulas.iter().map(|formula| self.evaluate(formula, world)?.as_object()).collect()
    }

    /// Whether a step may be done with this tool.
    pub fn accepts_tool(&self, step: usize, tool: ObjectId, world: &World) -> bool {
        self.procedure.steps[step].tool.as_ref().is_none_or(|test| {
            let mut slots = self.slots(&test.scope, world);
            slots.push(Some(Value::object(tool)));
            Closure { expression: &test.expression, slots: &slots }.holds(world)
        })
    }

    pub fn has_begun(&self, step: usize) -> bool {
        let mut leaves = self.procedure.span(step).filter(|inner| self.procedure.steps[*inner].is_leaf());
        leaves.any(|leaf| self.steps[leaf].stage == StepState::Done || self.steps[leaf].count > 0)
    }

    /// Whether a step is, or is inside, an optional step that has not been begun.
    pub fn is_optional(&self, step: usize) -> bool {
        let mut ancestors = self.procedure.with_ancestors(step);
        ancestors.any(|ancestor| self.procedure.steps[ancestor].is_optional && !self.has_begun(ancestor))
    }

    /// The steps that can be done now, with the optional ones last.
    pub fn due(&self) -> Vec<usize> {
        self.leaves_in(StepState::Open).sorted_by_cached_key(|step| self.is_optional(*step)).collect()
    }

    /// The waiting steps of flexible sequences that may be done now, ahead of their turns.
    pub fn allowed_ahead(&self) -> Vec<usize> {
        let ahead = self.leaves_in(StepState::Open).flat_map(|due| self.procedure.flexible_after(due));
        ahead.filter(|step| self.steps[*step].stage == StepState::Waiting).collect()
    }

    /// The steps that have to be done again before any other step counts.
    pub fn undone(&self) -> impl Iterator<Item = usize> {
        self.watched.iter().copied().filter(|step| self.steps[*step].is_undone)
    }

    /// A copy in which these rules can be broken freely.
    pub fn waiving(&self, rules: Vec<usize>) -> Self {
        Self { waived: rules.into(), ..self.clone() }
    }

    /// The rules that are being broken.
    pub fn breaches(&self) -> impl Iterator<Item = usize> {
        (0..self.breaches.len()).filter(|rule| self.breaches[*rule])
    }

    /// The step that an actor is at, preferring a required step that is theirs to do.
    pub fn current(&self, actor: Option<ObjectId>) -> Option<usize> {
        let mut all: Vec<usize> = self.undone().chain(self.due()).collect();
        all.retain(|step| !self.is_finished() || self.steps[*step].is_undone);
        let is_for_actor = |step: &&usize| actor.is_none_or(|actor| self.procedure.is_for(**step, actor));
        all.iter().find(|step| is_for_actor(step) && !self.is_optional(**step)).or(all.first()).copied()
    }

    /// The question that an actor can answer now.
    pub fn question(&self, actor: ObjectId) -> Option<(usize, &crate::Question)> {
        self.due().into_iter().find_map(|step| match &self.procedure.steps[step].task {
            Task::Ask(question) if self.procedure.is_for(step, actor) => Some((step, question)),
            _ => None,
        })
    }

    /// The share of the required steps that are done. For a choice that is still open, the shortest branch
    /// counts.
    pub fn share_done(&self) -> f64 {
        let (done, all) = self.tally(0);
        if self.is_finished() { 1.0 } else { done as f64 / all.max(done + 1) as f64 }
    }

    /// How many of the required steps within this one are done, and how many there are.
    pub fn tally(&self, position: usize) -> (usize, usize) {
        let step = &self.procedure.steps[position];
        let step_progress = &self.steps[position];
        let within = step.children.iter().filter(|child| !self.procedure.steps[**child].is_optional);
        let within = within.map(|child| self.tally(*child)).filter(|(_, all)| *all > 0);
        match step.task {
            _ if step_progress.stage == StepState::Skipped => (0, 0),
            _ if step.is_leaf() => {
                (usize::from(step_progress.stage == StepState::Done && !step_progress.is_undone), 1)
            }
            Task::OneOf => within.min_by_key(|(_, all)| *all).unwrap_or_default(),
            _ => within.fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1)),
        }
    }

    pub(crate) fn is_kept(&self, step: usize) -> bool {
        self.steps[step].stage == StepState::Done
            && !self.steps[step].is_ahead
            && match self.procedure.steps[step].keep {
                Keep::No => false,
                Keep::Until(other) => self.steps[other].stage == StepState::Waiting,
                Keep::ToTheEnd => !self.is_finished(),
            }
    }
}

pub(crate) fn time(ticks: u64) -> Datum {
    Datum::Quantity(seconds_in(ticks), storm_world::Unit::si(storm_world::Dimension::TIME))
}
