//! Removes needless actions from a plan, by action elimination.

use itertools::Itertools;
use storm_sim::SimState;
use storm_world::{ObjectId, World};

use super::{Aim, Planner, Rehearsal};
use crate::Action;

/// An action, and the tools that the plan uses for it.
#[derive(Clone, PartialEq)]
pub(super) struct ActionWithTools {
    action: Action,
    tools: Vec<ObjectId>,
}

impl ActionWithTools {
    pub(super) fn at(world: &World, action: &Action) -> Self {
        let tools = action.forecast(world).map(|forecast| forecast.tools).unwrap_or_default();
        Self { action: action.clone(), tools }
    }
}

impl Planner {
    /// Leaves out each action in turn, with those that then cannot be done as planned, and keeps the result
    /// if it still does the step. A long plan is pruned only as far as the budget goes.
    pub(super) fn pruned(
        &mut self,
        start: &SimState,
        aim: &Aim,
        mut plan: Vec<ActionWithTools>,
    ) -> Vec<Action> {
        let (mut state, mut kept, mut trials_left) = (start.clone(), 0, self.budget);
        while kept + 1 < plan.len() && trials_left > 0 {
            let is_repeat = kept > 0 && plan[kept] == plan[kept - 1];
            let rest = if is_repeat { &[] } else { &plan[kept + 1..] };
            trials_left = trials_left.saturating_sub(rest.len());
            let actions: Vec<_> = rest.iter().map(|planned| planned.action.clone()).collect();
            let is_as_planned = |position: usize, world: &World| {
                ActionWithTools::at(world, &actions[position]) == rest[position]
            };
            match self.try_actions(&state, aim, &actions, Some(&is_as_planned)) {
                Some(done) => {
                    let shorter =
                        |(position, action): (usize, _)| ActionWithTools { action, ..rest[position].clone() };
                    plan.splice(kept.., done.into_iter().map(shorter).collect_vec());
                }
                None => {
                    state = self.rehearse(&state, &plan[kept].action, Some(aim.step)).state;
                    kept += 1;
                }
            }
        }
        plan.into_iter().map(|planned| planned.action).collect()
    }

    /// Tries the actions in order until the step is done, and returns those that it used, each with its
    /// position. None if they do not do the step. With a `filter`, actions that fail the filter or are
    /// refused are skipped.
    pub(super) fn try_actions(
        &mut self,
        state: &SimState,
        aim: &Aim,
        actions: &[Action],
        filter: Option<&Filter<'_>>,
    ) -> Option<Vec<(usize, Action)>> {
        let (mut state, mut done) = (state.clone(), Vec::new());
        for (position, action) in actions.iter().enumerate() {
            if filter.is_some_and(|admits| !admits(position, &state.world)) {
                continue;
            }
            let rehearsal = self.rehearse(&state, action, Some(aim.step));
            if filter.is_some() && rehearsal.refusal.is_some() && rehearsal.breach.is_none() {
                continue;
            }
            let is_done = aim.is_met(&rehearsal);
            let objects = |rehearsal: &Rehearsal| rehearsal.objection().is_some();
            if objects(&rehearsal) || (is_done && objects(&self.aftermath(&rehearsal))) {
                return None;
            }
            let taken = match action {
                Action::Wait(_) => Action::Wait(rehearsal.state.tick() - state.tick()),
                other => other.clone(),
            };
            done.push((position, taken));
            if is_done {
                return Some(done);
            }
            state = rehearsal.state;
        }
        None
    }
}

type Filter<'a> = dyn Fn(usize, &World) -> bool + 'a;
