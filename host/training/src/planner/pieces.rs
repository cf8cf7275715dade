//! A goal over many objects is planned for one of them at a time, since a search for all would grow with their square.

use std::cmp::Reverse;

use storm_procedure::{Milestone, Progress, Task};
use storm_sim::SimState;
use storm_world::means::Shortfall;
use storm_world::{ObjectId, World};

use super::Rehearsal;

/// A goal that lacks no more pieces than this is planned whole.
const WHOLE_AT_MOST: usize = 3;

/// What a plan must bring about.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub(crate) step: usize,
    /// If this is set, it is enough that the goal lacks fewer pieces than this.
    pub(crate) lacking: Option<usize>,
}

/// How many pieces a step's goal lacks.
pub(crate) fn lacking(state: &SimState, step: usize) -> usize {
    let count = |progress: &Progress| {
        let own = &progress.procedure().steps[step];
        let goal = own.goal.as_ref().filter(|_| matches!(own.task, Task::Reach))?;
        Some(progress.with_closure(goal, &state.world, |closure| closure.shortfall(&state.world)).pieces().len())
    };
    state.progress.as_ref().and_then(count).unwrap_or(0)
}

impl Aim {
    pub(crate) fn whole(step: usize) -> Self {
        Self { step, lacking: None }
    }

    pub(crate) fn from(state: &SimState, step: usize) -> Self {
        Self { step, lacking: Some(lacking(state, step)).filter(|count| *count > WHOLE_AT_MOST) }
    }

    pub(super) fn is_met(self, rehearsal: &Rehearsal) -> bool {
        let is_nearer = |before: usize| {
            let is_kept = rehearsal.state.progress.iter().all(|progress| progress.undone().next().is_none());
            is_kept && !rehearsal.milestones.contains(&Milestone::Failed) && lacking(&rehearsal.state, self.step) < before
        };
        rehearsal.completes(self.step) || self.lacking.is_some_and(is_nearer)
    }
}

/// The piece that is most about the `focus` objects, or else the first.
pub(super) fn next_piece(shortfall: Shortfall, focus: &[ObjectId], world: &World) -> Shortfall {
    let bearing = |piece: &&Shortfall| {
        let needs = if focus.is_empty() { Vec::new() } else { piece.nearest_needs() };
        let about: Vec<_> = needs.into_iter().flat_map(|need| world.objects_of_need(need)).collect();
        Reverse(focus.iter().filter(|object| about.contains(object)).count())
    };
    shortfall.pieces().iter().min_by_key(bearing).cloned().unwrap_or(shortfall)
}
