//! Follows a trainee through the steps, and gives hints.

use storm_language::Voice;
use storm_procedure::{Charge, Milestone, Progress, Question, Stage};
use storm_sim::{Input, Moment, Tick};
use storm_training::{Action, Advice, Mode, Plan, Planner, USUAL_BUDGET};
use storm_world::{Audience, Datum, Deed, Event, ObjectId, Phrase, Value};

use super::{Hint, Move, News, Standing, StepName};
use crate::session::Halt;
use crate::{Answer, Report, Session};

impl Session<'_> {
    pub fn standing(&self) -> Option<Standing> {
        self.own_standing()
    }

    /// Creates a planner on a fork of the current state.
    pub fn planner(&self, budget: usize) -> Planner {
        Planner::new(&self.simulation, budget)
    }

    pub(crate) fn require_procedure(&self) -> Result<&Progress, String> {
        self.moment()
            .progress
            .as_ref()
            .ok_or_else(|| "this needs a procedure, and this scenario has none".to_owned())
    }

    /// Whether somebody is being assessed, and the procedure is still under way.
    pub fn is_assessing(&self) -> bool {
        self.options.mode == Mode::Assess
            && self.moment().progress.as_ref().is_some_and(|progress| progress.status() == "incomplete")
    }

    /// Whether reports must leave out what the trainee could not see, as in an assessment.
    pub(crate) fn is_withholding(&self) -> bool {
        self.is_assessing() && self.audience() == Audience::Trainee
    }

    pub(crate) fn require_help(&self) -> Result<(), String> {
        let is_barred: bool = self.options.mode == Mode::Assess && self.moment().progress.is_some();
        if is_barred { Err(self.voice().text("no-help", &[])) } else { Ok(()) }
    }

    /// The values of `procedure`, `score`, `mistakes` and `step` in a script's expressions.
    pub(crate) fn lesson_slots(&self) -> Vec<Option<Value>> {
        let Some((progress, standing)) = self.moment().progress.as_ref().zip(self.standing()) else {
            return Vec::new();
        };
        let step: &str = progress.current(None).map_or("", |step| &progress.procedure().steps[step].id);
        let is_shown = !self.is_withholding();
        let private = [
            Value::Number(standing.score.value),
            Value::Number(standing.score.mistakes() as f64),
            Value::text(step),
        ];
        [Some(Value::text(standing.status))]
            .into_iter()
            .chain(private.map(|value| is_shown.then_some(value)))
            .collect()
    }

    pub(crate) fn follow_lesson(&mut self, input: &Input, tick: &Tick) {
        let Some(progress) = self.moment().progress.clone() else { return };
        let completed: Vec<&Deed> = tick
            .events
            .iter()
            .filter_map(|event| if let Event::Performed(completed) = event { Some(completed) } else { None })
            .collect();
        let world = self.simulation.world();
        self.advised
            .values_mut()
            .chain(&mut self.crew.plan)
            .for_each(|plan| plan.follow(input, &completed, world));
        for (actor, text) in &input.answers {
            let values = [("actor", self.world().mention(*actor)), ("answer", Datum::text(text))];
            self.report(Report::Notice(Phrase::engine("answered", values)));
        }
        for (mistake, doing) in std::mem::take(&mut self.slips) {
            self.note_mistake(mistake, Some(doing), false);
        }
        self.tell_milestones(&tick.milestones, &progress);
        self.brief_crew(input, tick);
    }

    pub(crate) fn tell_milestones(&mut self, milestones: &[Milestone], progress: &Progress) {
        for milestone in milestones {
            let (state, step): (&str, usize) = match *milestone {
                Milestone::Opened(step) => ("open", step),
                Milestone::Counted(step) => ("counted", step),
                Milestone::Done(step) => ("done", step),
                Milestone::Skipped(step) => ("skipped", step),
                Milestone::Undone(step) => ("undone", step),
                Milestone::Restored(step) => ("restored", step),
                _ => {
                    self.note_milestone(milestone, progress);
                    continue;
                }
            };
            // A step that is done as soon as it opens is not announced.
            let is_announced: bool = self.announces_steps() && progress.standing(step).stage == Stage::Open;
            if step > 0 {
                self.report(Report::Lesson(News::Step {
                    state,
                    step: StepName::of(step, progress, self.world()),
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
                .for_each(|standing| self.report(Report::Lesson(News::Outcome(standing))));
            self.seal_assessment();
        }
    }

    pub(crate) fn announce_open_steps(&mut self) {
        let Some(progress) = self
            .moment()
            .progress
            .clone()
            .filter(|_| self.options.mode != Mode::Demonstrate && self.options.mode != Mode::Guide)
        else {
            return;
        };
        let open = (1..progress.procedure().steps.len())
            .filter(|step| progress.standing(*step).stage == Stage::Open);
        self.tell_milestones(&open.map(Milestone::Opened).collect::<Vec<Milestone>>(), &progress);
    }

    pub(crate) fn checklist(&self) -> Result<Answer, String> {
        self.require_procedure()?;
        if self.is_withholding() {
            return Ok(Answer::Remark(
                self.standing().map(|standing| standing.rule(self.voice(), false).join(" · ")).unwrap_or_default(),
            ));
        }
        Ok(self
            .checklist_of(self.moment(), self.own_actors().first().copied())
            .map_or(Answer::Nothing, |checklist| Answer::Checklist(Box::new(checklist))))
    }

    pub(crate) fn hint(&mut self, actor: Option<ObjectId>, is_exact: bool) -> Result<Answer, String> {
        self.require_procedure().and_then(|_| self.require_help())?;
        let first = || self.edition().scenario.procedure.as_ref()?.roles.first().map(|role| role.actor);
        let actor: ObjectId =
            actor.or(self.own_actors().first().copied()).or_else(first).ok_or("say whom the hint is for")?;
        self.require_own(actor)?;
        let advice: Advice =
            Planner::new(&self.simulation, USUAL_BUDGET).advise(actor, self.advised.get(&actor));
        Ok(Answer::Hint(Box::new(self.give_hint(actor, &advice, is_exact, &self.moment().clone()))))
    }

    pub(crate) fn plan_for(&self, actor: ObjectId) -> Option<Plan> {
        self.advised.get(&actor).cloned()
    }

    pub(crate) fn remember(&mut self, actor: ObjectId, advice: &Advice) {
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
        state: &Moment,
    ) -> Hint {
        let mut level: usize = Hint::EXACT;
        self.remember(actor, advice);
        if let (Advice::Next(next), Some(progress)) = (advice, &state.progress) {
            let step: &str = &progress.procedure().steps[next.step].id;
            let given: usize = self.history.ledger.hints_for(step);
            if !is_exact && self.options.mode != Mode::Guide {
                level = level.min(given + 1);
            }
            (0..level.saturating_sub(given).max(1)).take(if is_exact { Hint::EXACT } else { 1 }).for_each(
                |_| {
                    self.charge_for(
                        state.tick(),
                        Charge::Hint,
                        Some(step.to_owned()),
                        Some(actor),
                        Vec::new(),
                    )
                },
            );
        }
        Hint::of(advice, level, actor, &self.teammates(), state)
    }

    pub(crate) fn reply(&mut self, actor: ObjectId, text: &str) -> Result<(), Halt> {
        let question = self
            .require_procedure()?
            .question(self.commanded(actor)?)
            .ok_or_else(|| Phrase::engine("no_question", []));
        let localizer: &Voice = self.voice();
        let understood = |(_, question): (usize, &Question)| {
            let mut spellings = [text.to_owned(), localizer.in_english(text)].into_iter();
            let found: Option<String> = spellings.find(|spelling| question.read(spelling, self.world()).is_ok());
            found.map_or_else(|| question.read(text, self.world()).map(|_| text.to_owned()), Ok)
        };
        let text: String = question.and_then(understood).map_err(|reason| localizer.say(&reason))?;
        let action: Action = Action::Answer(actor, text);
        self.tick(&action.input(), &[])?;
        self.history.note(self.world().tick(), Move::of(&action, self.world()).line);
        Ok(())
    }

    /// The tick at which the current step opened. If nothing has been done since, the tick at which the
    /// previous step opened.
    pub(crate) fn start_of_step(&self, state: &Moment, actor: Option<ObjectId>) -> u64 {
        let Some(progress) = &state.progress else { return state.tick() };
        let opened = |progress: &Progress| {
            progress
                .due()
                .into_iter()
                .find(|step| actor.is_none_or(|actor| progress.procedure().is_for(*step, actor)))
        };
        let since: u64 = opened(progress)
            .or(progress.current(None))
            .map_or(state.tick(), |step| progress.standing(step).since);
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
            .map(|step| progress.standing(step).since)
            .filter(|opened_at| *opened_at < since);
        earlier.max().unwrap_or(0)
    }
}
