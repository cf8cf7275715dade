//! Carries out script lines on a running scenario.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use storm_pack::{Diagnostic, Scenario};
use storm_sandbox::Sandbox;
use storm_sim::{Input, Simulation, Tick};
use storm_world::{
    Audience, Datum, Event, Expression, ObjectId, Offer, Value, World, format_number, seconds_in,
};

use crate::history::History;
use crate::script::{Line, Statement};
use crate::{Answer, Report, Sheet, spell_name};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seed: Option<u64>,
    /// The only actor who may be commanded. Whoever plays one is a trainee, and sees no hidden field.
    pub player: Option<ObjectId>,
    /// The run stops after this many ticks, even in the middle of a line.
    pub duration: Option<u64>,
    pub measures_ticks: bool,
    /// Setting this fails the line that is running, at its next tick.
    pub interruption: Arc<AtomicBool>,
}

impl Options {
    pub fn audience(&self) -> Audience {
        if self.player.is_some() { Audience::Trainee } else { Audience::Author }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// The run's time was up before the line was done.
    OutOfTime,
}

/// Why a line stopped short.
pub(crate) enum Halt {
    Failed(String),
    OutOfTime,
}

impl From<String> for Halt {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

pub struct Session<'a> {
    pub(crate) simulation: Simulation,
    pub(crate) history: History,
    pub(crate) options: Options,
    listener: Box<dyn FnMut(u64, Report) + 'a>,
    /// While this is set, reports wait here, since what they tell may yet be undone.
    pub(crate) withheld: Option<Vec<(u64, Report)>>,
    ticks_run: u64,
    tick_times: Vec<Duration>,
}

impl<'a> Session<'a> {
    /// `listener` gets each report with its tick, as it happens.
    pub fn start(
        scenario: &Scenario,
        options: Options,
        listener: impl FnMut(u64, Report) + 'a,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (plugins, seed): (Sandbox, u64) =
            (Sandbox::new(&scenario.plugins), options.seed.unwrap_or(scenario.seed));
        let (simulation, events): (Simulation, Vec<Event>) =
            Simulation::start(scenario.content.clone(), seed, Box::new(plugins)).map_err(|facts| {
                facts.iter().map(|fact| scenario.explain(fact)).collect::<Vec<Diagnostic>>()
            })?;
        let history: History = History::starting_at(simulation.world());
        let mut session: Self = Self {
            simulation,
            history,
            options,
            listener: Box::new(listener),
            withheld: None,
            ticks_run: 0,
            tick_times: Vec::new(),
        };
        session.narrate(&events, &[]);
        Ok(session)
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    pub fn hash(&self) -> String {
        self.simulation.hash()
    }

    /// What was asked of the world in a tick of the run so far, if anything was.
    pub fn input_at(&self, tick: u64) -> Option<&Input> {
        self.history.input_at(tick)
    }

    /// The last moments of the run, one for each tick, up to the present.
    pub fn recent(&self, ticks: u64) -> impl Iterator<Item = World> {
        let present: u64 = self.world().tick();
        let mut past: Simulation = self.history.visit(present.saturating_sub(ticks), &self.simulation);
        std::iter::successors(Some(past.world().clone()), move |earlier| {
            (earlier.tick() < present).then(|| {
                self.history.replay(&mut past);
                past.world().clone()
            })
        })
    }

    /// How long each tick took, if the options ask for that.
    pub fn tick_times(&self) -> &[Duration] {
        &self.tick_times
    }

    pub(crate) fn audience(&self) -> Audience {
        self.options.audience()
    }

    pub fn execute(&mut self, line: &Line) -> Verdict {
        let (outcome, verdict): (Result<Answer, String>, Verdict) = match self.answer(&line.statement) {
            Ok(_) if matches!(line.statement, Statement::Heading(_)) => return Verdict::Passed,
            Ok(answer) => (Ok(answer), Verdict::Passed),
            Err(Halt::Failed(message)) => (Err(message), Verdict::Failed),
            Err(Halt::OutOfTime) => return Verdict::OutOfTime,
        };
        self.report(Report::Done { line: line.number, text: line.origin.text().to_owned(), outcome });
        verdict
    }

    /// Lets the rest of the run's duration pass, if it was given one.
    pub fn run_out(&mut self) {
        while self.options.duration.is_some() && self.tick(&Input::default(), &[]).is_ok() {}
    }

    pub(crate) fn report(&mut self, report: Report) {
        let tick: u64 = self.world().tick();
        match &mut self.withheld {
            Some(withheld) => withheld.push((tick, report)),
            None => (self.listener)(tick, report),
        }
    }

    pub(crate) fn release_withheld(&mut self) {
        for (tick, report) in self.withheld.take().unwrap_or_default() {
            (self.listener)(tick, report);
        }
    }

    /// The failures of the `awaited` relations, and of those that `input` starts, are the caller's to report.
    pub(crate) fn tick(&mut self, input: &Input, awaited: &[ObjectId]) -> Result<Tick, Halt> {
        if self.options.duration.is_some_and(|duration| self.ticks_run >= duration) {
            return Err(Halt::OutOfTime);
        }
        if self.options.interruption.swap(false, Ordering::Relaxed) {
            return Err("this was interrupted".to_owned().into());
        }
        #[expect(
            clippy::disallowed_methods,
            reason = "the time is only reported, and never reaches the simulation"
        )]
        let started: Option<Instant> = self.options.measures_ticks.then(Instant::now);
        let tick: Tick = self.simulation.tick(input);
        self.history.record(input, self.simulation.world());
        self.tick_times.extend(started.map(|started| started.elapsed()));
        self.ticks_run += 1;
        let awaited: Vec<ObjectId> = awaited.iter().chain(tick.verdicts.iter().flatten()).copied().collect();
        self.narrate(&tick.events, &awaited);
        Ok(tick)
    }

    fn narrate(&mut self, events: &[Event], awaited: &[ObjectId]) {
        for event in events.iter().cloned() {
            self.report(match event {
                Event::Began { description, is_requested, .. } => Report::Began { description, is_requested },
                Event::Ended { relation, failure: Some(_), .. } if awaited.contains(&relation) => continue,
                Event::Ended { description, is_requested, failure, .. } => {
                    Report::Ended { description, is_requested, failure }
                }
                Event::Notice(phrase) => Report::Notice(phrase),
                Event::Fault(fault) => Report::Fault(fault),
                Event::Established { .. } => continue,
            });
        }
    }

    fn answer(&mut self, statement: &Statement) -> Result<Answer, Halt> {
        let is_for_authors: bool = matches!(statement, Statement::Save(_) | Statement::Load(_));
        if is_for_authors && self.audience() == Audience::Trainee {
            return Err("a save holds hidden fields, so a trainee cannot make or load one".to_owned().into());
        }
        match statement {
            Statement::Heading(text) => self.report(Report::Heading(text.clone())),
            Statement::Do(orders, manner) => self.carry_out(orders, manner)?,
            Statement::Stop(actors) => {
                let stops: Vec<ObjectId> =
                    actors.iter().map(|actor| self.commanded(*actor)).collect::<Result<_, _>>()?;
                let spell = |actor: &ObjectId| format!("{} stop", spell_name(&self.world().name(*actor)));
                let line: String = stops.iter().map(spell).collect::<Vec<String>>().join(" & ");
                self.tick(&Input { stops, requests: Vec::new() }, &[])?;
                self.history.note(self.world().tick(), line);
            }
            Statement::Wait(ticks) => {
                (0..*ticks).try_for_each(|_| self.tick(&Input::default(), &[]).map(|_| ()))?
            }
            Statement::WaitUntil(condition, patience) => self.wait_until(condition, *patience)?,
            Statement::Expect(condition) if self.evaluate(condition)?.is_true() => {
                return Ok(Answer::Confirmed);
            }
            Statement::Expect(condition) => {
                return Err(format!("this is false{}", self.evidence(condition)).into());
            }
            Statement::Show(expression) => {
                return Ok(Answer::Value(
                    self.world().datum(&self.evaluate(expression)?, &expression.value_type().unit),
                ));
            }
            Statement::ShowObject(object) => {
                let sheet: Option<Sheet> = Sheet::of(*object, self.world(), self.audience());
                return Ok(Answer::Sheet(Box::new(
                    sheet.ok_or_else(|| format!("{} is gone", self.world().name(*object)))?,
                )));
            }
            Statement::Offers(actor) => return Ok(self.offers(*actor)),
            Statement::Why(order) => return self.why(order),
            Statement::Save(path) => return Ok(self.save(path)?),
            Statement::Load(path) => return Ok(self.load(path)?),
            Statement::Rewind(ticks) => {
                let present: u64 = self.world().tick();
                self.simulation = self.history.return_to(present.saturating_sub(*ticks), &self.simulation);
                return Ok(Answer::Remark(format!(
                    "went back {} s",
                    format_number(seconds_in(present - self.world().tick()))
                )));
            }
            Statement::Hint => {
                return Err("hints lead through a procedure, and this scenario has none".to_owned().into());
            }
        }
        Ok(Answer::Nothing)
    }

    pub(crate) fn commanded(&self, actor: ObjectId) -> Result<ObjectId, String> {
        match self.options.player {
            Some(player) if player != actor => {
                Err(format!("you play {}, and cannot command anyone else", self.world().name(player)))
            }
            _ => Ok(actor),
        }
    }

    pub(crate) fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        self.world()
            .evaluate(expression, self.audience())
            .map_err(|error| format!("`{}` cannot be worked out: {error}", expression.text()))
    }

    /// The values that a condition came to.
    fn evidence(&self, condition: &Expression) -> String {
        let witness = |witness: &Expression| {
            let datum: Datum = self.world().datum(&self.evaluate(witness).ok()?, &witness.value_type().unit);
            Some(format!("{} is {}", witness.text(), datum.words(self.audience())))
        };
        let values: Vec<String> = condition.witnesses().iter().filter_map(witness).collect();
        if values.is_empty() { String::new() } else { format!(": {}", values.join(", ")) }
    }

    fn wait_until(&mut self, condition: &Expression, patience: u64) -> Result<(), Halt> {
        let deadline: u64 = self.world().tick() + patience;
        while !self.evaluate(condition)?.is_true() {
            if self.world().tick() >= deadline {
                return Err(format!(
                    "this is still false after {} s{}",
                    format_number(seconds_in(patience)),
                    self.evidence(condition)
                )
                .into());
            }
            self.tick(&Input::default(), &[])?;
        }
        Ok(())
    }

    fn offers(&mut self, actor: ObjectId) -> Answer {
        let offers: Vec<Offer> = self.simulation.offers(actor);
        let spell = |object: &ObjectId| spell_name(&self.world().name(*object));
        Answer::Offers {
            actor: spell(&actor),
            offers: offers
                .into_iter()
                .map(|offer| (offer.verb, offer.targets.iter().map(spell).collect()))
                .collect(),
        }
    }
}
