//! Follows a trainee through the steps, and gives hints.

mod mistakes;
mod teammates;

use std::collections::BTreeMap;

use mistakes::{ForeseenBreach, charge_mistake};
pub(crate) use mistakes::{choose_tool, refusal};
use storm_procedure::{Charge, Milestone, Progress, StepState};
use storm_protocol::event::StepChange;
use storm_sim::{Input, SimState, Tick};
use storm_training::{Advice, DEFAULT_BUDGET, Mistake, Mode, Plan, Planner};
use storm_world::{CompletedRequest, Datum, Event, ObjectId, Phrase};
pub(crate) use teammates::Teammates;

use crate::recorder::Recorder;
use crate::run::Run;
use crate::{ActionDescription, Answer, Hint, LessonEvent, Report, StepDescription};

/// Judges requests, gives hints, and plays the roles that no person plays.
#[derive(Default)]
pub(crate) struct Tutor {
    pub(crate) teammates: Teammates,
    /// The plan that each actor was last advised to follow, without the actions that are already done.
    advised: BTreeMap<ObjectId, Plan>,
    /// The mistakes of accepted requests, which are charged in the next tick.
    pending_mistakes: Vec<(Mistake, ActionDescription)>,
    foreseen_breaches: Vec<ForeseenBreach>,
}

impl Tutor {
    /// Drops all plans, since a rewind, a load or a reload makes them invalid.
    pub(crate) fn forget_plans(&mut self) {
        self.teammates.forget_plan();
        self.advised.clear();
    }

    /// Drops the mistakes of requests that have been judged but will not be made.
    pub(crate) fn forget_pending_mistakes(&mut self) {
        self.pending_mistakes.clear();
    }

    pub(crate) fn update(&mut self, run: &mut Run<'_>, input: &Input, tick: &Tick) {
        let Some(progress) = run.state().progress.clone() else { return };
        let completed: Vec<&CompletedRequest> = tick
            .events
            .iter()
            .filter_map(|event| if let Event::Performed(completed) = event { Some(completed) } else { None })
            .collect();
        let world = run.simulation.world();
        self.advised
            .values_mut()
            .chain(&mut self.teammates.plan)
            .for_each(|plan| plan.advance(input, &completed, world));
        for (actor, text) in &input.answers {
            let values = [("actor", run.world().mention(*actor)), ("answer", Datum::text(text))];
            run.report(Report::Notice(Phrase::engine("answered", values)));
        }
        for (mistake, doing) in std::mem::take(&mut self.pending_mistakes) {
            charge_mistake(run, mistake, Some(doing), false);
        }
        self.report_milestones(run, &tick.milestones, &progress);
        self.teammates.update(run, input, tick);
    }

    pub(crate) fn report_milestones(
        &mut self,
        run: &mut Run<'_>,
        milestones: &[Milestone],
        progress: &Progress,
    ) {
        for milestone in milestones {
            let (state, step) = match *milestone {
                Milestone::Opened(step) => (StepChange::Open, step),
                Milestone::Counted(step) => (StepChange::Counted, step),
                Milestone::Done(step) => (StepChange::Done, step),
                Milestone::Skipped(step) => (StepChange::Skipped, step),
                Milestone::Undone(step) => (StepChange::Undone, step),
                Milestone::Restored(step) => (StepChange::Restored, step),
                _ => {
                    self.charge_milestone(run, milestone, progress);
                    continue;
                }
            };
            // A step that is done as soon as it opens is not announced.
            let is_announced =
                self.teammates.announces_steps(run) && progress.step_progress(step).stage == StepState::Open;
            if step > 0 {
                run.report(Report::Lesson(LessonEvent::Step {
                    state,
                    step: StepDescription::of(step, progress, run.world()),
                    is_announced,
                }));
            }
        }
        if !milestones.is_empty() {
            run.record(Recorder::standing);
        }
        if milestones.contains(&Milestone::Failed) || milestones.contains(&Milestone::Done(0)) {
            run.standing()
                .into_iter()
                .for_each(|standing| run.report(Report::Lesson(LessonEvent::Outcome(standing))));
            run.seal_assessment();
        }
    }

    pub(crate) fn announce_open_steps(&mut self, run: &mut Run<'_>) {
        let is_announced = matches!(run.options.mode, Mode::Demonstrate | Mode::Guide);
        let Some(progress) = run.state().progress.clone().filter(|_| !is_announced) else { return };
        let open = (1..progress.procedure().steps.len())
            .filter(|step| progress.step_progress(*step).stage == StepState::Open);
        self.report_milestones(run, &open.map(Milestone::Opened).collect::<Vec<Milestone>>(), &progress);
    }

    pub(crate) fn hint(
        &mut self,
        run: &mut Run<'_>,
        actor: Option<ObjectId>,
        is_exact: bool,
    ) -> Result<Answer, String> {
        run.require_procedure().and_then(|_| run.require_help_allowed())?;
        let first = || run.version().scenario.procedure.as_ref()?.roles.first().map(|role| role.actor);
        let actor = actor.or(run.player()).or_else(first).ok_or("say whom the hint is for")?;
        run.require_allowed_actor(actor)?;
        let advice = Planner::new(&run.simulation, DEFAULT_BUDGET).advise(actor, self.advised.get(&actor));
        let state = run.state().clone();
        Ok(Answer::Hint(Box::new(self.give_hint(run, actor, &advice, is_exact, &state))))
    }

    pub(crate) fn plan_for(&self, actor: ObjectId) -> Option<Plan> {
        self.advised.get(&actor).cloned()
    }

    pub(crate) fn remember_plan(&mut self, actor: ObjectId, advice: &Advice) {
        if let Advice::Next(next) = advice {
            self.advised.insert(actor, next.plan.clone());
        }
    }

    /// Each hint for a step gives more detail than the previous hint, and each is charged.
    pub(crate) fn give_hint(
        &mut self,
        run: &mut Run<'_>,
        actor: ObjectId,
        advice: &Advice,
        is_exact: bool,
        state: &SimState,
    ) -> Hint {
        let mut level = Hint::EXACT;
        self.remember_plan(actor, advice);
        if let (Advice::Next(next), Some(progress)) = (advice, &state.progress) {
            let step = &progress.procedure().steps[next.step].id;
            let given = run.history.ledger.hints_for(step);
            if !is_exact && run.options.mode != Mode::Guide {
                level = level.min(given + 1);
            }
            for _ in 0..if is_exact { level.saturating_sub(given).max(1) } else { 1 } {
                run.charge(state.tick(), Charge::Hint, Some(step.to_owned()), Some(actor), Vec::new());
            }
        }
        Hint::of(advice, level, actor, &self.teammates.actors(run), state)
    }
}
