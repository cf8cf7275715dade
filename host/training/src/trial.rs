//! A request that has been tried on a fork, and how it relates to each step.

use itertools::Itertools;
use storm_procedure::{Milestone, Progress, StepState, Task};
use storm_sim::SimState;
use storm_world::means::{Change, Forecast};
use storm_world::{CompletedRequest, ObjectId, Request, World};

use crate::planner::{Rehearsal, unmet_needs};
use crate::tutor::{open_steps, unfinished};

/// A step of a flexible sequence that needs more tries than this is taken to be blocked by the steps before it.
const TRIES_FOR_A_STEP_AHEAD: usize = 32;

pub(crate) struct Trial<'a> {
    pub(crate) request: &'a Request,
    pub(crate) completed: CompletedRequest,
    pub(crate) forecast: Forecast,
    pub(crate) before: &'a SimState,
    pub(crate) progress: &'a Progress,
    pub(crate) after: SimState,
    pub(crate) milestones: Vec<Milestone>,
    pub(crate) changes: Vec<Change>,
    /// The world as the job began.
    pub(crate) start: &'a World,
}

/// Whether a step names the request, or reads something that the request is declared to change.
pub(crate) fn affects(
    completed: &CompletedRequest,
    forecast: &Forecast,
    step: usize,
    progress: &Progress,
    world: &World,
) -> bool {
    progress.matches_request(step, completed, world)
        || progress.reads(step, world).iter().any(|read| forecast.may_change(read))
}

/// Whether a step names the request, or is about an object that the request works on.
pub(crate) fn touches(
    completed: &CompletedRequest,
    forecast: &Forecast,
    step: usize,
    progress: &Progress,
    world: &World,
) -> bool {
    let mut objects = progress.reads(step, world).into_iter().filter_map(|read| read.object);
    progress.matches_request(step, completed, world)
        || objects.any(|object| forecast.involved.contains(&object))
}

impl<'a> Trial<'a> {
    pub(crate) fn new(
        request: &'a Request,
        before: &'a SimState,
        rehearsal: Rehearsal,
        start: &'a World,
    ) -> Option<Self> {
        let forecast = before.world.forecast(request)?;
        Some(Self {
            request,
            completed: CompletedRequest::of(request),
            changes: before.world.changes(&forecast, &rehearsal.state.world),
            forecast,
            before,
            progress: unfinished(before)?,
            after: rehearsal.state,
            milestones: rehearsal.milestones,
            start,
        })
    }

    /// The open steps that the request's actor may do.
    pub(crate) fn actor_steps(&self) -> Vec<usize> {
        let mut steps = open_steps(self.progress);
        steps.retain(|step| self.progress.procedure().is_for(*step, self.request.actor));
        steps
    }

    /// Whether an open step is one that may be done ahead of its turn.
    pub(crate) fn is_ahead(&self, step: usize) -> bool {
        self.progress.step_progress(step).stage == StepState::Waiting
    }

    /// The budget for planning an open step, if it is less than usual.
    pub(crate) fn budget_for(&self, step: usize) -> Option<usize> {
        self.is_ahead(step).then_some(TRIES_FOR_A_STEP_AHEAD)
    }

    /// Whether a step's goal holds before the request, and after it.
    pub(crate) fn effect_on(&self, step: usize) -> Option<[bool; 2]> {
        let goal = self.progress.procedure().steps[step].goal.as_ref()?;
        Some([&self.before.world, &self.after.world].map(|world| self.progress.holds(goal, world)))
    }

    /// Whether the request finishes a step, counts as one of its strokes, or restores it.
    pub(crate) fn advances(&self, step: usize) -> bool {
        let signs = [Milestone::Done(step), Milestone::Counted(step), Milestone::Restored(step)];
        signs.iter().any(|sign| self.milestones.contains(sign))
    }

    pub(crate) fn undoes_a_step(&self) -> bool {
        self.milestones.iter().any(|milestone| matches!(milestone, Milestone::Undone(_)))
    }

    pub(crate) fn affects(&self, step: usize) -> bool {
        affects(&self.completed, &self.forecast, step, self.progress, &self.before.world)
    }

    /// Whether a step reads anything of this object.
    pub(crate) fn is_about(&self, step: usize, object: ObjectId) -> bool {
        self.progress.reads(step, &self.before.world).iter().any(|read| read.object == Some(object))
    }

    pub(crate) fn touches(&self, step: usize) -> bool {
        touches(&self.completed, &self.forecast, step, self.progress, &self.before.world)
    }

    /// Whether a step names the request, or has fewer unmet needs after it.
    pub(crate) fn brings_closer(&self, step: usize) -> bool {
        let lack = |world: &World| unmet_needs(self.progress, step, world);
        match self.progress.procedure().steps[step].task {
            Task::Do { .. } => self.progress.matches_request(step, &self.completed, &self.before.world),
            _ => self.touches(step) && lack(&self.after.world) < lack(&self.before.world),
        }
    }

    /// The steps that must not be worked on yet.
    pub(crate) fn waiting_steps(&self) -> impl Iterator<Item = usize> {
        let allowed = self.progress.allowed_ahead();
        self.progress.leaves_in(StepState::Waiting).filter(move |step| !allowed.contains(step))
    }

    /// Whether the request does work for a step that is not open yet.
    pub(crate) fn is_early(&self) -> bool {
        self.waiting_steps().any(|step| self.brings_closer(step))
    }

    pub(crate) fn is_allowed(&self) -> bool {
        let (progress, world) = (self.progress, &self.before.world);
        let is_open = |step: &usize| {
            progress.step_progress(*step).stage == StepState::Open || progress.step_progress(*step).is_undone
        };
        let open = (0..progress.procedure().steps.len()).filter(is_open).chain(progress.allowed_ahead());
        let formulas = open.flat_map(|step| &progress.procedure().steps[step].allows);
        let objects = formulas.filter_map(|formula| progress.objects(std::slice::from_ref(formula), world));
        let allowed = objects.flatten().collect_vec();
        let mut wholes =
            self.forecast.involved.iter().flat_map(|object| world.content().with_owners(*object));
        wholes.any(|whole| allowed.contains(&whole))
    }

    /// Fetching, holding, putting down and looking are free, unless a step is about that very thing.
    pub(crate) fn is_only_handling(&self) -> bool {
        let is_anothers = |step: &usize| !self.progress.procedure().is_for(*step, self.request.actor);
        let is_placed = |thing: &ObjectId| {
            let [start, before, after] =
                [self.start, &self.before.world, &self.after.world].map(|world| world.support_of(*thing));
            after.is_some() && after != before && after != start
        };
        let fulfils = |step: usize| self.affects(step) && self.effect_on(step) == Some([false, true]);
        let places_early = || self.request.targets.iter().any(is_placed) && self.waiting_steps().any(fulfils);
        let does_anothers =
            || open_steps(self.progress).into_iter().filter(is_anothers).any(|step| self.advances(step));
        let is_inert = self.forecast.changes_nothing() || self.forecast.only_moves();
        self.changes.is_empty() && (is_inert || !(self.undoes_a_step() || does_anothers() || places_early()))
    }
}
