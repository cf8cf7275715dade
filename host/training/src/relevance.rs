//! Whether a change to the equipment leads to an open step, by the planner's way or by another.

use storm_procedure::StepState;
use storm_sim::SimState;
use storm_world::TICKS_PER_SECOND;
use storm_world::means::{Change, Need};

use crate::planner::lacking;
use crate::trial::Trial;
use crate::tutor::open_steps;
use crate::{Plan, PlanResult, Planner};

/// This many open steps are always planned. The rest are planned only if they are linked to the request.
const STEPS_ALWAYS_PLANNED: usize = 6;
/// A request that at least halves a plan's waiting helps, if the wait is well above this many ticks.
const NOTICEABLE_WAIT: u64 = 5 * TICKS_PER_SECOND as u64;

/// The actions of a plan that change the equipment, and their changes.
type Work = Vec<Vec<Change>>;

/// What a request does for one open step.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Helps,
    /// It puts things back as they were at the start, at no cost to the step.
    Tidies,
    /// It leaves more to do.
    SetsBack,
    Nothing,
}

impl Planner {
    pub(crate) fn leads_to_open_step(&mut self, trial: &Trial<'_>, earlier: Option<&Plan>) -> bool {
        // A wrong part can meet half of a goal, so fitting a part needs more evidence than getting closer.
        let is_plain = trial.request.targets.len() < 2
            && trial.progress.undone().next().is_none()
            && !trial.undoes_a_step();
        let is_progress = |step: usize| {
            trial.advances(step)
                || (is_plain && trial.brings_closer(step))
                || trial.meets_a_piece(step)
                || trial.is_bench_work(step)
        };
        if trial.actor_steps().into_iter().any(is_progress) || trial.is_repair() {
            return true;
        }
        let mut steps = open_steps(trial.progress);
        // An undone step is part of the plan for every other.
        steps
            .retain(|step| !trial.progress.step_progress(*step).is_undone || trial.progress.due().is_empty());
        steps.sort_by_cached_key(|step| {
            (earlier.is_none_or(|plan| plan.step != *step), !trial.touches(*step))
        });
        let mut effects = Vec::new();
        for (rank, step) in steps.into_iter().enumerate() {
            let is_ahead = trial.is_ahead(step);
            let is_touched = trial.touches(step);
            // The declarations alone cannot excuse a request that undoes a step for the sake of one further ahead.
            let is_linked = |planner: &Self| match is_ahead {
                true => !trial.is_out_of_turn() && planner.is_declared_way(trial, step),
                false => is_touched || planner.is_declared_way(trial, step),
            };
            if (is_ahead || rank >= STEPS_ALWAYS_PLANNED) && !is_touched && !is_linked(self) {
                continue;
            }
            match self.within(trial.budget_for(step), |planner| planner.effect_on_plan(trial, step, earlier))
            {
                Some(Effect::Helps) => return true,
                Some(effect) => effects.push(effect),
                None if is_linked(self) => return true,
                None => {}
            }
        }
        // Refitting an old part is tidy for one open step, and may spoil another.
        if effects.contains(&Effect::Tidies) && !effects.contains(&Effect::SetsBack) {
            return true;
        }
        // If no step has a plan, a request is wrong only if it does a later step or undoes an earlier step.
        effects.is_empty() && !trial.is_early() && !trial.undoes_a_step()
    }

    /// Compares the step's plans before and after the request. None if the planner finds no plan for the step.
    fn effect_on_plan(&mut self, trial: &Trial<'_>, step: usize, earlier: Option<&Plan>) -> Option<Effect> {
        let leads = [trial.request.actor];
        let (mut work, mut waiting) = (Work::new(), 0);
        let expansions = self.expansions;
        // What a hint has advised is right, even where a fresh plan would go another way.
        for advised in earlier.filter(|plan| plan.step == step).map(Some).into_iter().chain([None]) {
            let PlanResult::Found(plan) = self.plan(trial.before, step, &leads, advised) else { return None };
            let Some(rest) = self.work_unless_next(trial.before, &plan, Some(trial)) else {
                return Some(Effect::Helps);
            };
            (work, waiting) = (rest, plan.waiting());
        }
        // Anyone may help with a step, but only its role may do what the step itself asks for.
        if !trial.progress.procedure().is_for(step, trial.request.actor) && trial.affects(step) {
            return Some(Effect::Nothing);
        }
        let is_past = trial
            .after
            .progress
            .iter()
            .any(|after| matches!(after.step_progress(step).stage, StepState::Done | StepState::Skipped));
        if is_past || trial.changes.is_empty() {
            return Some(if trial.changes.is_empty() { Effect::Nothing } else { Effect::Helps });
        }
        // Plans for different pieces of a goal cannot be compared, so the pieces are counted.
        if trial.piece_counts(step).is_some() {
            return Some(if trial.meets_a_piece(step) { Effect::Helps } else { Effect::SetsBack });
        }
        // A request that is out of turn must shorten the plan, and a shorter plan needs no long search.
        let is_out_of_turn = trial.is_out_of_turn();
        let budget = is_out_of_turn.then(|| 2 * (self.expansions - expansions));
        let PlanResult::Found(plan) =
            self.within(budget, |planner| planner.plan(&trial.after, step, &leads, None))
        else {
            return Some(Effect::SetsBack);
        };
        let rest = self.work_unless_next(&trial.after, &plan, None)?;
        let is_planned = |change: &Change| work.iter().flatten().any(|planned| change.is_part_of(planned));
        let is_reversed = |change: &Change| rest.iter().flatten().any(|later| change.is_reversed_by(later));
        let is_setback = rest.len() > work.len();
        let is_undone_again = is_setback && trial.changes.iter().any(is_reversed);
        let is_hastened = 2 * plan.waiting() + NOTICEABLE_WAIT <= waiting;
        let helps = rest.len() < work.len()
            || (is_hastened && !is_out_of_turn)
            || (!is_setback && trial.changes.iter().all(is_planned))
            || (!is_undone_again && !is_out_of_turn && self.is_declared_way(trial, step));
        Some(match (helps, is_setback) {
            (true, _) => Effect::Helps,
            (false, true) => Effect::SetsBack,
            (false, false) if trial.is_tidying() => Effect::Tidies,
            (false, false) => Effect::Nothing,
        })
    }

    /// A plan's changes to the equipment. None if the plan reaches the trial's request before it changes
    /// anything.
    fn work_unless_next(&mut self, from: &SimState, plan: &Plan, trial: Option<&Trial<'_>>) -> Option<Work> {
        let (mut state, mut work) = (from.clone(), Work::new());
        for action in &plan.actions {
            let forecast = action.forecast(&state.world);
            let is_same = |trial: &Trial<'_>| {
                let given = trial.forecast.adjustments.iter().map(|adjustment| &adjustment.value);
                let planned = forecast.iter().flat_map(|forecast| &forecast.adjustments);
                action.matches(&trial.completed, &state.world)
                    && given.eq(planned.map(|adjustment| &adjustment.value))
            };
            if work.is_empty() && trial.is_some_and(is_same) {
                return None;
            }
            let next = self.rehearse(&state, action, None).state;
            let changes = forecast.map(|forecast| state.world.changes(&forecast, &next.world));
            work.extend(changes.filter(|changes| !changes.is_empty()));
            state = next;
        }
        Some(work)
    }

    /// Whether the verbs' declarations lead from the step straight to this request, and the request has the
    /// declared effect.
    fn is_declared_way(&self, trial: &Trial<'_>, step: usize) -> bool {
        let (before, after) = (&trial.before.world, &trial.after.world);
        let ways = Self::declared_ways(trial.before, step, &[trial.request.actor]);
        ways.iter().any(|(action, need)| {
            action.matches(&trial.completed, before) && after.gap(need) < before.gap(need)
        })
    }
}

impl Trial<'_> {
    /// How many pieces a goal lacks before the request and after it, if it has several and that changes.
    fn piece_counts(&self, step: usize) -> Option<[usize; 2]> {
        let [before, after] = [self.before, &self.after].map(|state| lacking(state, step));
        (before != after && before.max(after) > 1).then_some([before, after])
    }

    fn meets_a_piece(&self, step: usize) -> bool {
        self.piece_counts(step).is_some_and(|[before, after]| after < before) && !self.undoes_a_step()
    }

    /// Whether the request fits a part to something that a flexible step has yet to put in its place, or takes it
    /// off again, as with a nut on a loose shaft.
    fn is_bench_work(&self, step: usize) -> bool {
        let declared = &self.progress.procedure().steps[step];
        let goal = declared.goal.as_ref().filter(|_| declared.is_flexible && self.touches(step));
        let Some(goal) = goal.filter(|_| !self.undoes_a_step()) else { return false };
        let world = &self.before.world;
        let [before, after] = [world, &self.after.world]
            .map(|world| self.progress.with_closure(goal, world, |closure| closure.shortfall(world)));
        let others =
            self.forecast.involved.iter().filter(|object| self.request.targets.first() != Some(object));
        let hosts: Vec<_> = others.flat_map(|object| world.content().with_owners(*object)).collect();
        let places_host = |need: &Need| {
            matches!(need, Need::Relation { is_wanted: true, pattern, .. }
                if pattern.first().cloned().flatten().and_then(|part| part.as_object()).is_some_and(|part| hosts.contains(&part)))
        };
        let fitted = if after.size() < before.size() { &after } else { &before };
        before.size() != after.size() && fitted.nearest_needs().into_iter().any(places_host)
    }

    fn effects_on_done_steps(&self) -> Vec<[bool; 2]> {
        self.progress.leaves_in(StepState::Done).filter_map(|step| self.effect_on(step)).collect()
    }

    /// Whether the request restores a broken rule or an earlier step, or sets up a reading that a fault has
    /// outdated.
    fn is_repair(&self) -> bool {
        let breaches = self.progress.breaches().count();
        let is_safer = self.after.progress.as_ref().is_some_and(|after| after.breaches().count() < breaches);
        let effects = self.effects_on_done_steps();
        let mut outdated =
            self.progress.procedure().leaves().filter(|step| self.progress.step_progress(*step).is_outdated);
        is_safer
            || (effects.contains(&[false, true]) && !effects.contains(&[true, false]) && !self.is_early())
            || outdated.any(|step| self.effect_on(step) == Some([false, true]))
    }

    /// Whether the request only puts things back as they were at the start, without undoing a step or doing a
    /// later step.
    fn is_tidying(&self) -> bool {
        self.changes.iter().all(|change| change.leads_towards(self.start)) && !self.is_out_of_turn()
    }

    /// Whether the request undoes a finished step, or does work for a later one.
    fn is_out_of_turn(&self) -> bool {
        self.effects_on_done_steps().contains(&[true, false]) || self.is_early()
    }
}
