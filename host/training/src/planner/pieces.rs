//! A goal over many objects is planned for one of them at a time, since a search for all would grow with their square.

use std::cmp::Reverse;

use storm_procedure::Task;
use storm_sim::SimState;
use storm_world::{Closure, ObjectId, Piece};

use super::Rehearsal;

/// What a plan must bring about.
#[derive(Clone)]
pub(crate) struct Aim {
    pub(super) step: usize,
    /// The piece of the goal that is enough for now, and how many pieces the goal lacks.
    pub(super) piece: Option<(Piece, usize)>,
}

fn with_goal<Output>(
    state: &SimState,
    step: usize,
    using: impl FnOnce(Closure<'_>) -> Output,
) -> Option<Output> {
    let progress = state.progress.as_ref()?;
    let declared = &progress.procedure().steps[step];
    Some(progress.with_closure(
        declared.goal.as_ref().filter(|_| matches!(declared.task, Task::Reach))?,
        &state.world,
        using,
    ))
}

/// How many pieces a step's goal lacks.
pub(crate) fn lacking(state: &SimState, step: usize) -> usize {
    with_goal(state, step, |goal| goal.unmet_pieces(&state.world).count()).unwrap_or(0)
}

impl Aim {
    pub(super) fn whole(step: usize) -> Self {
        Self { step, piece: None }
    }

    /// The piece that is most about the `focus` objects, or else the first. A goal's last piece is planned with the rest
    /// of the goal.
    pub(super) fn next(state: &SimState, step: usize, focus: &[ObjectId]) -> Self {
        let (world, count) = (&state.world, lacking(state, step));
        let bearing = |piece: &Piece| {
            let shortfall = piece.closure().shortfall(world);
            let about: Vec<_> =
                shortfall.nearest_needs().into_iter().flat_map(|need| world.objects_of_need(need)).collect();
            Reverse(focus.iter().filter(|object| about.contains(object)).count())
        };
        let choose = |goal: Closure<'_>| {
            let mut pieces = goal.unmet_pieces(world).map(|make| make());
            if focus.is_empty() { pieces.next() } else { pieces.min_by_key(bearing) }
        };
        let piece = (count > 1).then(|| with_goal(state, step, choose)).flatten().flatten();
        Self { step, piece: piece.map(|piece| (piece, count)) }
    }

    pub(super) fn is_met(&self, rehearsal: &Rehearsal) -> bool {
        let state = &rehearsal.state;
        let is_nearer = |(piece, before): &(Piece, usize)| {
            piece.closure().holds(&state.world)
                && state.progress.iter().all(|progress| progress.undone().next().is_none())
                && lacking(state, self.step) < *before
        };
        rehearsal.completes(self.step) || self.piece.as_ref().is_some_and(is_nearer)
    }
}
