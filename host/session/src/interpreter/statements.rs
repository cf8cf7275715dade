//! What each statement of the script language does.

use storm_pack::Diagnostic;
use storm_procedure::{Charge, Progress, Question};
use storm_sim::Input;
use storm_training::Action;
use storm_world::{
    Audience, Closure, Expression, ObjectId, Phrase, Problem, Value, format_number, seconds_in, ticks_in,
};

use super::requests::RESULT_TIMEOUT_SECONDS;
use super::{Halt, Interpreter, Waiting, require_effects_applied};
use crate::drafting::write_draft;
use crate::recorder::Recorder;
use crate::tutor::Teammates;
use crate::{Answer, Report, Sheet};
use storm_script::script_name;
use storm_script::{Command, Expectation, Statement};

/// Why a trainee may not use the statement, if it is only for authors.
fn refusal_for_trainees(statement: &Statement) -> Option<&'static str> {
    use Statement::{Demo, Draft, Inject, Load, Make, Save, ShowTrees, Start, Story};
    Some(match statement {
        Save(_) | Load(_) => "a save holds hidden fields, so a trainee cannot make or load one",
        Start(..) => "an event commands others, so a trainee cannot start one",
        Demo | Draft(_) => "this line is for authors, and you play a role",
        Make(_) | Story(..) | Inject(_) => "only an author can change the world from outside",
        ShowTrees(_) => "a tree may read hidden fields, so a trainee cannot see one",
        _ => return None,
    })
}

impl Interpreter<'_> {
    /// Executes a statement. `elapsed` is how many of its ticks had passed before a reload interrupted it.
    pub(super) fn execute_statement(&mut self, statement: &Statement, elapsed: u64) -> Result<Answer, Halt> {
        if let Some(refusal) = refusal_for_trainees(statement)
            && self.run.audience() == Audience::Trainee
        {
            return Err(refusal.into());
        }
        match statement {
            Statement::Heading(text) => self.run.report(Report::Heading(text.clone())),
            Statement::Do(request_lines, expectation) if elapsed > 0 => {
                self.resume_requests(request_lines, expectation)?
            }
            Statement::Do(request_lines, expectation) => self.execute_requests(request_lines, expectation)?,
            Statement::Stop(actors) => {
                let stops: Vec<ObjectId> = actors
                    .iter()
                    .map(|actor| self.run.require_commandable(*actor))
                    .collect::<Result<_, _>>()?;
                let command = Command::stop(&stops, self.world());
                self.tick(&Input { stops, ..Input::default() }, &[])?;
                self.run.record_command(command);
            }
            Statement::Start(start, expectation) => self.start_event(start, expectation, elapsed > 0)?,
            Statement::Make(effect) => self.impose_effect(effect)?,
            Statement::Story(_, bound) => self.perform_story(bound, elapsed > 0)?,
            Statement::UnreadStory(_) => return Err("this story has not been read".into()),
            Statement::Set(agent, entries) => self.set_entries(*agent, entries)?,
            Statement::ShowTrees(agent) => {
                return Ok(Answer::Trees(self.state().behavior.inspect(self.world(), *agent)));
            }
            Statement::Wait(ticks) => self.wait(ticks.saturating_sub(elapsed))?,
            Statement::WaitUntil(condition, timeout) => self.wait_until(condition, *timeout)?,
            Statement::Expect(condition) if self.evaluate(condition)?.is_true() => {
                return Ok(Answer::Confirmed);
            }
            Statement::Expect(condition) => {
                return Err(format!("this is false{}", self.evidence(condition)).into());
            }
            Statement::Show(expression) => {
                self.require_in_sight(expression)?;
                return Ok(Answer::Value(
                    self.world().datum(&self.evaluate(expression)?, &expression.value_type().unit),
                ));
            }
            Statement::ShowObject(object) => {
                let sheet = Sheet::of(*object, self.version(), self.world(), self.run.audience());
                return Ok(Answer::Sheet(Box::new(
                    sheet.ok_or_else(|| format!("{} is gone", self.world().name(*object)))?,
                )));
            }
            Statement::Offers(actor) => return Ok(self.offers(*actor)),
            Statement::Why(request_line) => return self.why(request_line),
            Statement::Save(path) => return Ok(self.save(path)?),
            Statement::Load(path) => return Ok(self.load(path)?),
            Statement::Rewind(ticks) => return Ok(self.rewind(*ticks)?),
            Statement::Hint(actor, is_exact) => {
                return Ok(self.tutor.hint(&mut self.run, *actor, *is_exact)?);
            }
            Statement::Checklist => return Ok(self.checklist()?),
            Statement::Reply(actor, text) => self.answer_question(*actor, text)?,
            Statement::Demo => {
                self.run.require_help_allowed().map_err(Halt::from).and_then(|()| self.demonstrate())?
            }
            Statement::Draft(name) => return Ok(write_draft(&self.run, name)?),
            Statement::Inject(name) => self.inject(name)?,
        }
        Ok(Answer::Nothing)
    }

    fn answer_question(&mut self, actor: ObjectId, text: &str) -> Result<(), Halt> {
        let question = self
            .run
            .require_procedure()?
            .question(self.run.require_commandable(actor)?)
            .ok_or_else(|| Phrase::engine("no_question", []));
        let localizer = self.run.localizer();
        let understood = |(_, question): (usize, &Question)| {
            let mut spellings = [text.to_owned(), localizer.delocalize(text)].into_iter();
            let found = spellings.find(|spelling| question.parse_answer(spelling, self.world()).is_ok());
            found.map_or_else(|| question.parse_answer(text, self.world()).map(|_| text.to_owned()), Ok)
        };
        let text = question.and_then(understood).map_err(|reason| localizer.localize(&reason))?;
        let action = Action::Answer(actor, text);
        self.tick(&action.input(), &[])?;
        self.run.record_command(Command::of_action(&action, Expectation::Plain, self.world()));
        Ok(())
    }

    /// The values of `procedure`, `score`, `mistakes` and `step` in a script's expressions.
    fn lesson_slots(&self) -> Vec<Option<Value>> {
        let Some((progress, standing)) = self.state().progress.as_ref().zip(self.run.standing()) else {
            return Vec::new();
        };
        let step = progress.current(None).map_or("", |step| &progress.procedure().steps[step].id);
        let is_shown = !self.run.is_withholding();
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

    fn checklist(&self) -> Result<Answer, String> {
        self.run.require_procedure()?;
        let list = self.run.checklist_of(self.state(), self.run.player());
        Ok(match list {
            Some(_) if self.run.is_withholding() => {
                let rule =
                    self.run.standing().map(|standing| standing.scoring_rule(self.run.localizer(), false));
                Answer::Remark(rule.unwrap_or_default().join(" · "))
            }
            Some(list) => Answer::Checklist(Box::new(list)),
            None => Answer::Nothing,
        })
    }

    /// The teammates take every role, until the procedure is finished or they are stuck.
    pub(crate) fn demonstrate(&mut self) -> Result<(), Halt> {
        let progress = self.run.require_procedure()?;
        let is_open = !progress.is_finished();
        if is_open {
            self.run.begin_demonstration();
        }
        self.tutor.teammates = Teammates::in_all_roles();
        self.tutor.announce_open_steps(&mut self.run);
        let mut result = Ok(());
        let mut idle: u64 = 0;
        while is_open
            && result.is_ok()
            && !self.tutor.teammates.is_stuck
            && !self.state().progress.as_ref().is_none_or(Progress::is_finished)
        {
            result = self
                .tick(&Input::default(), &[])
                .map(|tick| idle = if tick.milestones.is_empty() { idle + 1 } else { 0 });
            if idle > 2 * ticks_in(RESULT_TIMEOUT_SECONDS) {
                result = Err("the demonstration has done no step for two hours".into());
            }
        }
        let is_stuck = std::mem::take(&mut self.tutor.teammates).is_stuck;
        if is_stuck { Err("the demonstration has found no way on".into()) } else { result }
    }

    /// Injects one of the scenario's faults, which takes a tick.
    pub(crate) fn inject(&mut self, name: &str) -> Result<(), Halt> {
        let faults = &self.world().content().faults;
        let unknown = || {
            Diagnostic::from(Problem::unknown("fault", name, faults.iter().map(|fault| &fault.name))).brief()
        };
        let effects = faults.iter().find(|fault| fault.name == name).ok_or_else(unknown)?.effects.clone();
        let tick = self.tick(&Input { imposed_effects: effects, ..Input::default() }, &[])?;
        self.run.record_command(Command::Inject(name.to_owned()));
        require_effects_applied(tick)
    }

    /// Rewinds by `ticks`, or else to the start of the step.
    fn rewind(&mut self, ticks: Option<u64>) -> Result<Answer, String> {
        self.run.require_help_allowed()?;
        let tick = match ticks {
            Some(ticks) => self.world().tick().saturating_sub(ticks),
            None => {
                self.run.require_procedure()?;
                self.run.history.start_of_step(self.state(), self.run.player())
            }
        };
        Ok(Answer::Remark(self.rewind_to(tick)))
    }

    /// Rewinds without charging the trainee.
    pub(crate) fn rewind_uncharged(&mut self, wanted: u64) {
        (self.run.simulation, self.is_reload_rejected) = (self.run.history.return_to(wanted), false);
        self.tutor.forget_plans();
        self.run.record(Recorder::rewind);
    }

    /// Rewinds and charges for it. Returns a remark on how far it went.
    pub(crate) fn rewind_to(&mut self, wanted: u64) -> String {
        let present = self.world().tick();
        self.rewind_uncharged(wanted);
        let reached = self.world().tick();
        if reached < present && self.state().progress.is_some() {
            self.run.charge(reached, Charge::Rewind, None, self.run.player(), Vec::new());
        }
        // Rewinding to tick 0 means starting again, so the latest content is loaded.
        if reached == 0 {
            self.reload_latest();
        }
        let localizer = self.run.localizer();
        let seconds = (seconds_in(present - reached) * 100.0).round() / 100.0;
        let time = format!("{} s", localizer.number(format_number(seconds)));
        localizer.text(if reached > wanted { "went-back-to-limit" } else { "went-back" }, &[("time", &time)])
    }

    /// A trainee reads only what a person standing there could see.
    fn require_in_sight(&self, expression: &Expression) -> Result<(), String> {
        let Some(visibility) = self.version().visibility(self.run.audience()) else { return Ok(()) };
        let reads = Closure { expression, slots: &self.lesson_slots() }.reads(self.world());
        if reads.iter().all(|read| visibility.shows(read, self.world())) {
            return Ok(());
        }
        Err(self.run.localizer().text("out-of-sight", &[("expression", expression.text())]))
    }

    pub(super) fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        if self.run.is_withholding() {
            self.require_in_sight(expression)?;
        }
        Closure { expression, slots: &self.lesson_slots() }.value(self.world(), self.run.audience()).map_err(
            |error| match error {
                // The only slots here are the lesson's, which are unset during an assessment.
                storm_world::EvalError::Unset(_) => self.run.localizer().text("no-help", &[]),
                _ => format!("`{}` cannot be worked out: {error}", expression.text()),
            },
        )
    }

    /// Formats the values inside a condition, to explain why it is false.
    fn evidence(&self, condition: &Expression) -> String {
        let witness = |witness: &Expression| {
            let datum = self.world().datum(&self.evaluate(witness).ok()?, &witness.value_type().unit);
            Some(format!("{} is {}", witness.text(), datum.to_english(self.run.audience())))
        };
        let values: Vec<String> = condition.witnesses().iter().filter_map(witness).collect();
        if values.is_empty() { String::new() } else { format!(": {}", values.join(", ")) }
    }

    fn wait_until(&mut self, condition: &Expression, timeout: u64) -> Result<(), Halt> {
        let deadline = self.world().tick() + timeout;
        while !self.check_condition(condition, timeout, deadline)? {
            self.defer(|| Waiting::Condition { deadline })?;
            self.tick(&Input::default(), &[])?;
        }
        Ok(())
    }

    /// Whether the condition holds. If it is still false at the deadline, that is an error.
    pub(super) fn check_condition(
        &self,
        condition: &Expression,
        timeout: u64,
        deadline: u64,
    ) -> Result<bool, String> {
        let is_true = self.evaluate(condition)?.is_true();
        if is_true || self.world().tick() < deadline {
            return Ok(is_true);
        }
        let time = format_number(seconds_in(timeout));
        Err(format!("this is still false after {time} s{}", self.evidence(condition)))
    }

    fn offers(&mut self, actor: ObjectId) -> Answer {
        let offers = self.run.simulation.offers(actor);
        let name = |object: &ObjectId| script_name(&self.world().name(*object));
        Answer::Offers {
            actor: name(&actor),
            offers: offers
                .into_iter()
                .map(|offer| (offer.verb, offer.targets.iter().map(name).collect()))
                .collect(),
        }
    }
}
