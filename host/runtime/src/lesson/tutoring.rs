//! Follows a trainee through the steps, and gives hints.

use storm_procedure::{Charge, Milestone, Progress, Question, StepState};
use storm_protocol::event::StepChange;
use storm_sim::{Input, SimState, Tick};
use storm_training::{Action, Advice, DEFAULT_BUDGET, Mode, Plan, Planner};
use storm_world::{Audience, CompletedRequest, Datum, Event, ObjectId, Phrase, Value};

use super::{Hint, LessonEvent, Standing, StepDescription};
use crate::script::{Command, Expectation};
use crate::session::Halt;
use crate::{Answer, Report, Session};

impl Session<'_> {
    pub fn standing(&self) -> Option<Standing> {
        self.sender_standing()
    }

    /// Creates a planner on a fork of the current state.
    pub fn planner(&self, budget: usize) -> Planner {
        Planner::new(&self.simulation, budget)
    }

    pub(crate) fn require_procedure(&self) -> Result<&Progress, String> {
        self.state()
            .progress
            .as_ref()
            .ok_or_else(|| "this needs a procedure, and this scenario has none".to_owned())
    }

    /// Whether somebody is being assessed, and the procedure is still under way.
    pub fn is_assessing(&self) -> bool {
        self.options.mode == Mode::Assess
            && self.state().progress.as_ref().is_some_and(|progress| !progress.status().is_finished())
    }

    /// Whether reports must leave out what the trainee could not see, as in an assessment.
    pub(crate) fn is_withholding(&self) -> bool {
        self.is_assessing() && self.audience() == Audience::Trainee
    }

    pub(crate) fn require_help_allowed(&self) -> Result<(), String> {
        let is_barred = self.options.mode == Mode::Assess && self.state().progress.is_some();
        if is_barred { Err(self.localizer().text("no-help", &[])) } else { Ok(()) }
    }

    /// The values of `procedure`, `score`, `mistakes` and `step` in a script's expressions.
    pub(crate) fn lesson_slots(&self) -> Vec<Option<Value>> {
        let Some((progress, standing)) = self.state().progress.as_ref().zip(self.standing()) else {
            return Vec::new();
        };
        let step = progress.current(None).map_or("", |step| &progress.procedure().steps[step].id);
        let is_shown = !self.is_withholding();
        let private = [
            Value::Number(standing.score.value),
            Value::Number(standing.score.mistakes() as f64),
            Value::text(step),
        ];
        [Some(Value::text(standing.status.name()))]
            .into_iter()
            .chain(private.map(|value| is_shown.then_some(value)))
            .collect()
    }

    pub(crate) fn update_lesson(&mut self, input: &Input, tick: &Tick) {
        let Some(progress) = self.state().progress.clone() else { return };
        let completed: Vec<&CompletedRequest> = tick
            .events
            .iter()
            .filter_map(|event| if let Event::Performed(completed) = event { Some(completed) } else { None })
            .collect();
        let world = self.simulation.world();
        self.advised
            .values_mut()
            .chain(&mut self.teammates.plan)
            .for_each(|plan| plan.advance(input, &completed, world));
        for (actor, text) in &input.answers {
            let values = [("actor", self.world().mention(*actor)), ("answer", Datum::text(text))];
            self.report(Report::Notice(Phrase::engine("answered", values)));
        }
        for (mistake, doing) in std::mem::take(&mut self.pending_mistakes) {
            self.charge_mistake(mistake, Some(doing), false);
        }
        self.report_milestones(&tick.milestones, &progress);
        self.update_teammates(input, tick);
    }

    pub(crate) fn report_milestones(&mut self, milestones: &[Milestone], progress: &Progress) {
        for milestone in milestones {
            let (state, step) = match *milestone {
                Milestone::Opened(step) => (StepChange::Open, step),
                Milestone::Counted(step) => (StepChange::Counted, step),
                Milestone::Done(step) => (StepChange::Done, step),
                Milestone::Skipped(step) => (StepChange::Skipped, step),
                Milestone::Undone(step) => (StepChange::Undone, step),
                Milestone::Restored(step) => (StepChange::Restored, step),
                _ => {
                    self.charge_milestone(milestone, progress);
                    continue;
                }
            };
            // A step that is done as soon as it opens is not announced.
            let is_announced =
                self.announces_steps() && progress.step_progress(step).stage == StepState::Open;
            if step > 0 {
                self.report(Report::Lesson(LessonEvent::Step {
                    state,
                    step: StepDescription::of(step, progress, self.world()),
                    is_announced,
                }));
            }
        }
        if !milestones.is_empty() {
            self.record_standing();
        }
        if milestones.contains(&Milestone::Failed) || milestones.contains(&Milestone::Done(0)) {
            self.standing()
                .into_iter()
                .for_each(|standing| self.report(Report::Lesson(LessonEvent::Outcome(standing))));
            self.seal_assessment();
        }
    }

    pub(crate) fn announce_open_steps(&mut self) {
        let Some(progress) = self
            .state()
            .progress
            .clone()
            .filter(|_| self.options.mode != Mode::Demonstrate && self.options.mode != Mode::Guide)
        else {
            return;
        };
        let open = (1..progress.procedure().steps.len())
            .filter(|step| progress.step_progress(*step).stage == StepState::Open);
        self.report_milestones(&open.map(Milestone::Opened).collect::<Vec<Milestone>>(), &progress);
    }

    pub(crate) fn checklist(&self) -> Result<Answer, String> {
        self.require_procedure()?;
        if self.is_withholding() {
            return Ok(Answer::Remark(
                self.standing()
                    .map(|standing| standing.scoring_rule(self.localizer(), false).join(" · "))
                    .unwrap_or_default(),
            ));
        }
        Ok(self
            .checklist_of(self.state(), self.allowed_actors().first().copied())
            .map_or(Answer::Nothing, |checklist| Answer::Checklist(Box::new(checklist))))
    }

    pub(crate) fn hint(&mut self, actor: Option<ObjectId>, is_exact: bool) -> Result<Answer, String> {
        self.require_procedure().and_then(|_| self.require_help_allowed())?;
        let first = || self.version().scenario.procedure.as_ref()?.roles.first().map(|role| role.actor);
        let actor = actor
            .or(self.allowed_actors().first().copied())
            .or_else(first)
            .ok_or("say whom the hint is for")?;
        self.require_allowed_actor(actor)?;
        let advice = Planner::new(&self.simulation, DEFAULT_BUDGET).advise(actor, self.advised.get(&actor));
        Ok(Answer::Hint(Box::new(self.give_hint(actor, &advice, is_exact, &self.state().clone()))))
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
        actor: ObjectId,
        advice: &Advice,
        is_exact: bool,
        state: &SimState,
    ) -> Hint {
        let mut level = Hint::EXACT;
        self.remember_plan(actor, advice);
        if let (Advice::Next(next), Some(progress)) = (advice, &state.progress) {
            let step = &progress.procedure().steps[next.step].id;
            let given = self.history.ledger.hints_for(step);
            if !is_exact && self.options.mode != Mode::Guide {
                level = level.min(given + 1);
            }
            (0..level.saturating_sub(given).max(1)).take(if is_exact { Hint::EXACT } else { 1 }).for_each(
                |_| self.charge(state.tick(), Charge::Hint, Some(step.to_owned()), Some(actor), Vec::new()),
            );
        }
        Hint::of(advice, level, actor, &self.teammate_actors(), state)
    }

    pub(crate) fn answer_question(&mut self, actor: ObjectId, text: &str) -> Result<(), Halt> {
        let question = self
            .require_procedure()?
            .question(self.require_commandable(actor)?)
            .ok_or_else(|| Phrase::engine("no_question", []));
        let localizer = self.localizer();
        let understood = |(_, question): (usize, &Question)| {
            let mut spellings = [text.to_owned(), localizer.delocalize(text)].into_iter();
            let found = spellings.find(|spelling| question.parse_answer(spelling, self.world()).is_ok());
            found.map_or_else(|| question.parse_answer(text, self.world()).map(|_| text.to_owned()), Ok)
        };
        let text = question.and_then(understood).map_err(|reason| localizer.localize(&reason))?;
        let action = Action::Answer(actor, text);
        self.tick(&action.input(), &[])?;
        self.record_command(Command::of_action(&action, Expectation::Plain, self.world()));
        Ok(())
    }

    /// The tick at which the current step opened. If nothing has been done since, the tick at which the
    /// previous step opened.
    pub(crate) fn start_of_step(&self, state: &SimState, actor: Option<ObjectId>) -> u64 {
        let Some(progress) = &state.progress else { return state.tick() };
        let opened = |progress: &Progress| {
            progress
                .due()
                .into_iter()
                .find(|step| actor.is_none_or(|actor| progress.procedure().is_for(*step, actor)))
        };
        let since = opened(progress)
            .or(progress.current(None))
            .map_or(state.tick(), |step| progress.step_progress(step).since);
        // A fault that the trainer has injected does not count as an action of the trainee.
        let inputs = std::iter::successors(self.history.last_input(state.tick()), |tick| {
            self.history.last_input(tick.checked_sub(1)?)
        });
        let mut recent =
            inputs.take_while(|tick| *tick > since).filter_map(|tick| self.history.input_at(tick));
        if recent
            .any(|input| !(input.requests.is_empty() && input.answers.is_empty() && input.stops.is_empty()))
        {
            return since;
        }
        let earlier = progress
            .procedure()
            .leaves()
            .map(|step| progress.step_progress(step).since)
            .filter(|opened_at| *opened_at < since);
        earlier.max().unwrap_or(0)
    }
}
