//! What each statement of the script language does.

use storm_pack::Diagnostic;
use storm_procedure::Charge;
use storm_sim::Input;
use storm_training::Mode;
use storm_world::{
    Audience, Closure, Datum, Expression, ObjectId, Problem, Value, format_number, seconds_in,
};

use crate::party::Waiting;
use crate::script::{Command, Statement};
use crate::session::Halt;
use crate::{Answer, Report, Session, Sheet, script_name};

impl Session<'_> {
    /// Executes a statement. `elapsed` is how many of its ticks had passed before a reload interrupted it.
    pub(crate) fn execute_statement(&mut self, statement: &Statement, elapsed: u64) -> Result<Answer, Halt> {
        let is_for_authors = matches!(statement, Statement::Save(_) | Statement::Load(_));
        if is_for_authors && self.audience() == Audience::Trainee {
            return Err("a save holds hidden fields, so a trainee cannot make or load one".to_owned().into());
        }
        match statement {
            Statement::Heading(text) => self.report(Report::Heading(text.clone())),
            Statement::Do(request_lines, expectation) if elapsed > 0 => {
                self.resume_requests(request_lines, expectation)?
            }
            Statement::Do(request_lines, expectation) => self.execute_requests(request_lines, expectation)?,
            Statement::Stop(actors) => {
                let stops: Vec<ObjectId> =
                    actors.iter().map(|actor| self.require_commandable(*actor)).collect::<Result<_, _>>()?;
                let command = Command::stop(&stops, self.world());
                self.tick(&Input { stops, ..Input::default() }, &[])?;
                self.record_command(command);
            }
            Statement::Start(start, expectation) => self.start_event(start, expectation, elapsed > 0)?,
            Statement::Demo | Statement::Draft(_) if self.audience() == Audience::Trainee => {
                return Err("this line is for authors, and you play a role".to_owned().into());
            }
            Statement::Make(_) | Statement::Story(..) | Statement::Inject(_)
                if self.audience() == Audience::Trainee =>
            {
                return Err("only an author can change the world from outside".to_owned().into());
            }
            Statement::Make(effect) => self.impose_effect(effect)?,
            Statement::Story(_, bound) => self.perform_story(bound, elapsed > 0)?,
            Statement::UnreadStory(_) => return Err("this story has not been read".to_owned().into()),
            Statement::Set(agent, entries) => self.set_entries(*agent, entries)?,
            Statement::ShowTrees(_) if self.audience() == Audience::Trainee => {
                return Err("a tree may read hidden fields, so a trainee cannot see one".to_owned().into());
            }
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
                let sheet = Sheet::of(*object, self.version(), self.world(), self.audience());
                return Ok(Answer::Sheet(Box::new(
                    sheet.ok_or_else(|| format!("{} is gone", self.world().name(*object)))?,
                )));
            }
            Statement::Offers(actor) => return Ok(self.offers(*actor)),
            Statement::Why(request_line) => return self.why(request_line),
            Statement::Save(path) => return Ok(self.save(path)?),
            Statement::Load(path) => return Ok(self.load(path)?),
            Statement::Rewind(ticks) => {
                self.require_help_allowed()?;
                let present = self.world().tick();
                let step = || {
                    self.require_procedure()
                        .map(|_| self.start_of_step(self.state(), self.allowed_actors().first().copied()))
                };
                return Ok(
                    self.rewind_to(ticks.map_or_else(step, |ticks| Ok(present.saturating_sub(ticks)))?)
                );
            }
            Statement::Hint(actor, is_exact) => return Ok(self.hint(*actor, *is_exact)?),
            Statement::Checklist => return Ok(self.checklist()?),
            Statement::Reply(actor, text) => self.answer_question(*actor, text)?,
            Statement::Demo => {
                self.require_help_allowed().map_err(Halt::from).and_then(|()| self.demonstrate())?
            }
            Statement::Draft(name) => return Ok(self.draft(name)?),
            Statement::Inject(name) => self.inject(name)?,
        }
        Ok(Answer::Nothing)
    }

    /// Injects one of the scenario's faults, which takes a tick.
    pub(crate) fn inject(&mut self, name: &str) -> Result<(), Halt> {
        let defects = &self.world().content().defects;
        let unknown = || {
            Diagnostic::from(Problem::unknown("fault", name, defects.iter().map(|defect| &defect.name)))
                .brief()
        };
        let effects = defects.iter().find(|defect| defect.name == name).ok_or_else(unknown)?.effects.clone();
        let refusal = self
            .tick(&Input { imposed_effects: effects, ..Input::default() }, &[])?
            .effect_results
            .into_iter()
            .find_map(Result::err);
        self.record_command(Command::Inject(name.to_owned()));
        refusal.map_or(Ok(()), |reason| {
            Err(format!("this cannot be: {}", reason.to_english(Audience::Author)).into())
        })
    }

    /// Rewinds without charging the trainee.
    pub(crate) fn rewind_uncharged(&mut self, wanted: u64) {
        (self.simulation, self.is_reload_rejected) = (self.history.return_to(wanted), false);
        self.forget_plans();
        self.record_rewind();
    }

    pub(crate) fn rewind_to(&mut self, wanted: u64) -> Answer {
        let present = self.world().tick();
        self.rewind_uncharged(wanted);
        let reached = self.world().tick();
        if reached < present && self.state().progress.is_some() {
            self.charge(reached, Charge::Rewind, None, self.allowed_actors().first().copied(), Vec::new());
        }
        // Rewinding to tick 0 means starting again, so the latest content is loaded.
        if reached == 0 {
            self.reload_latest();
        }
        let localizer = self.localizer();
        let time = format!(
            "{} s",
            localizer.number(format_number((seconds_in(present - reached) * 100.0).round() / 100.0))
        );
        Answer::Remark(
            localizer
                .text(if reached > wanted { "went-back-to-limit" } else { "went-back" }, &[("time", &time)]),
        )
    }

    pub(crate) fn require_allowed_actor(&self, actor: ObjectId) -> Result<(), String> {
        let (players, localizer) = (self.allowed_actors(), self.localizer());
        if players.is_empty() || players.contains(&actor) {
            return Ok(());
        }
        let allowed = Datum::List(players.iter().map(|player| self.world().mention(*player)).collect());
        Err(localizer.text("not-your-actor", &[("actor", &localizer.datum(&allowed))]))
    }

    pub(crate) fn require_commandable(&self, actor: ObjectId) -> Result<ObjectId, String> {
        if self.options.mode == Mode::Demonstrate
            && self.state().progress.as_ref().is_some_and(|progress| !progress.is_finished())
        {
            return Err(self.localizer().text("only-watch", &[]));
        }
        self.require_allowed_actor(actor).map(|()| actor)
    }

    /// A trainee reads only what a person standing there could see.
    fn require_in_sight(&self, expression: &Expression) -> Result<(), String> {
        let Some(visibility) = self.version().visibility(self.audience()) else { return Ok(()) };
        let reads = Closure { expression, slots: &self.lesson_slots() }.reads(self.world());
        match reads.iter().all(|read| visibility.shows(read, self.world())) {
            true => Ok(()),
            false => Err(self.localizer().text("out-of-sight", &[("expression", expression.text())])),
        }
    }

    pub(crate) fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        if self.is_withholding() {
            self.require_in_sight(expression)?;
        }
        Closure { expression, slots: &self.lesson_slots() }.value(self.world(), self.audience()).map_err(
            |error| match error {
                // The only slots here are the lesson's, which are unset during an assessment.
                storm_world::EvalError::Unset(_) => self.localizer().text("no-help", &[]),
                _ => format!("`{}` cannot be worked out: {error}", expression.text()),
            },
        )
    }

    /// Formats the values inside a condition, to explain why it is false.
    fn evidence(&self, condition: &Expression) -> String {
        let witness = |witness: &Expression| {
            let datum = self.world().datum(&self.evaluate(witness).ok()?, &witness.value_type().unit);
            Some(format!("{} is {}", witness.text(), datum.to_english(self.audience())))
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
    pub(crate) fn check_condition(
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
        let offers = self.simulation.offers(actor);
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
