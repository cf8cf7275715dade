//! A running scenario: its ticks, its history, and the reports that it sends to a listener.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use storm_behavior::{BehaviorEvent, Trace, Visit};
use storm_language::Localizer;
use storm_pack::{Diagnostic, Location, Scenario, SourceFile};
use storm_procedure::Progress;
use storm_sim::{Input, SimState, Simulation, Tick};
use storm_training::{Mistake, Plan, Visibility};
use storm_world::{Audience, Event, ObjectId, World};

use crate::history::History;
use crate::lesson::{ActionDescription, ForeseenBreach, Teammates};
use crate::party::{SharedContext, Waiting};
use crate::record::Recorder;
use crate::script::{Command, Line, Script, Statement};
use crate::{Answer, ContentVersion, Options, Reloader, Report};

/// How a script line ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptResult {
    Passed,
    Failed,
    /// The run's time was up before the line was done.
    OutOfTime,
}

/// Why a line stopped before it was done.
pub(crate) enum Halt {
    Failed(String),
    OutOfTime,
    /// In a shared session a line cannot advance time, so it waits.
    Deferred(Waiting),
}

impl From<String> for Halt {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

/// One run of a scenario. It executes script lines, keeps the history, and reports what happens.
pub struct Session<'a> {
    pub(crate) simulation: Simulation,
    pub(crate) history: History,
    pub(crate) options: Options,
    /// The most recently loaded content version. A past state may have an earlier version.
    pub(crate) latest: Arc<ContentVersion>,
    /// The state could not be migrated to `latest`. The migration is tried again after a rewind or a load.
    pub(crate) is_reload_rejected: bool,
    pub(crate) reloader: Option<Reloader>,
    /// The saves that the scripts of a bundle or a built-in pack have made. They stay in memory, since such
    /// packs are read-only.
    pub(crate) kept_saves: BTreeMap<Location, Vec<u8>>,
    /// For the last line that made requests: each actor's name and verb, and the tick of its result.
    pub(crate) results: Vec<(String, String, u64)>,
    /// The number of the last smart event that a line started.
    pub(crate) last_event: Option<u64>,
    /// While a story is performed: the smart events that it has started. The timeline shows the story's steps
    /// instead of them.
    pub(crate) story_events: Option<BTreeSet<u64>>,
    pub(crate) recorder: Option<Recorder>,
    pub(crate) teammates: Teammates,
    pub(crate) shared: Option<SharedContext>,
    /// The plan that each actor was last advised to follow, without the actions that are already done.
    pub(crate) advised: BTreeMap<ObjectId, Plan>,
    /// The mistakes of accepted requests, which are charged in the next tick.
    pub(crate) pending_mistakes: Vec<(Mistake, ActionDescription)>,
    pub(crate) foreseen_breaches: Vec<ForeseenBreach>,
    /// The tick count after the latest step.
    last_tick: u64,
    pub(crate) listener: Box<dyn FnMut(u64, Report) + 'a>,
    /// While this is set, reports are held here, since the ticks that they describe may yet be undone.
    pub(crate) withheld: Option<Vec<(u64, Report)>>,
    ticks_run: u64,
    tick_times: Vec<Duration>,
}

impl<'a> Session<'a> {
    /// `listener` gets each report with its tick, as it happens.
    pub fn start(
        scenario: &Arc<Scenario>,
        options: Options,
        listener: impl FnMut(u64, Report) + 'a,
    ) -> Result<Self, Vec<Diagnostic>> {
        Self::recorded(ContentVersion::new(scenario, &options)?, options, None, listener)
    }

    /// Starts a session, and records to the file if a file is given.
    pub fn recorded(
        version: Arc<ContentVersion>,
        options: Options,
        file: Option<File>,
        listener: impl FnMut(u64, Report) + 'a,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut session = Self::new(version, options, listener);
        file.map_or(Ok(()), |file| session.start_recording(file)).map_err(|problem| vec![problem.into()])?;
        session.report_start();
        Ok(session)
    }

    /// Reports the initial events and the first open steps.
    pub(crate) fn report_start(&mut self) {
        let version = self.version().clone();
        self.report_world_events(&version.initial.events, &[]);
        if let Some(procedure) = version.scenario.procedure.clone() {
            let (progress, milestones) = Progress::start(procedure, self.world());
            self.report_milestones(&milestones, &progress);
        }
        self.flush_recording();
    }

    pub(crate) fn restart(&mut self, version: Arc<ContentVersion>) {
        (self.simulation, self.history) = (
            version.simulate(version.first_state.clone()),
            History::starting_at(&version.first_state, &version),
        );
        (self.latest, self.is_reload_rejected, self.last_event) = (version, false, None);
        self.forget_plans();
    }

    pub(crate) fn new(
        version: Arc<ContentVersion>,
        options: Options,
        listener: impl FnMut(u64, Report) + 'a,
    ) -> Self {
        Self {
            simulation: version.simulate(version.first_state.clone()),
            history: History::starting_at(&version.first_state, &version),
            options,
            latest: version.clone(),
            is_reload_rejected: false,
            reloader: None,
            kept_saves: BTreeMap::new(),
            results: Vec::new(),
            last_event: None,
            story_events: None,
            recorder: None,
            teammates: Teammates::default(),
            shared: None,
            advised: BTreeMap::new(),
            pending_mistakes: Vec::new(),
            foreseen_breaches: Vec::new(),
            last_tick: 0,
            listener: Box::new(listener),
            withheld: None,
            ticks_run: 0,
            tick_times: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    pub fn state(&self) -> &SimState {
        self.simulation.state()
    }

    /// The content version of the current state.
    pub fn version(&self) -> &Arc<ContentVersion> {
        self.history.version_at(self.world().tick())
    }

    /// Applies the reloader's changes from here on, between lines and during waits.
    pub fn watch(&mut self, reloader: Reloader) {
        self.reloader = Some(reloader);
    }

    /// Compiles against the latest content, or else the current state's. So after a rewind, a line may name
    /// objects of either.
    pub fn compile(&self, file: &Arc<SourceFile>) -> Result<Script, Vec<Diagnostic>> {
        Script::compile(file, &self.latest.scenario)
            .or_else(|diagnostics| Script::compile(file, &self.version().scenario).map_err(|_| diagnostics))
    }

    pub fn hash(&self) -> String {
        self.simulation.hash()
    }

    /// The input of a past tick, if it had any.
    pub fn input_at(&self, tick: u64) -> Option<&Input> {
        self.history.input_at(tick)
    }

    /// The world at each of the last `ticks` ticks, up to the present.
    pub fn recent(&self, ticks: u64) -> impl Iterator<Item = World> {
        let present = self.world().tick();
        let mut past = self.history.simulation_at(present.saturating_sub(ticks));
        std::iter::successors(Some(past.world().clone()), move |earlier| {
            (earlier.tick() < present).then(|| {
                self.history.replay(&mut past, Trace::None);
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

    /// The localizer of whoever sent the current line.
    pub(crate) fn localizer(&self) -> &Localizer {
        self.shared.as_ref().map_or(&self.version().localizer, |shared| &shared.localizer)
    }

    /// The actors that the current line may command. If this is empty, it may command them all.
    pub(crate) fn allowed_actors(&self) -> &[ObjectId] {
        self.shared.as_ref().map_or(&self.version().players, |shared| std::slice::from_ref(&shared.actor))
    }

    pub fn execute(&mut self, line: &Line) -> ScriptResult {
        let result = self.perform_line(line);
        self.finish_line(line, result)
    }

    pub(crate) fn finish_line(&mut self, line: &Line, result: Result<Answer, Halt>) -> ScriptResult {
        let (outcome, script_result) = match result {
            Ok(_) if matches!(line.statement, Statement::Heading(_)) => return ScriptResult::Passed,
            Ok(answer) => (Ok(answer), ScriptResult::Passed),
            Err(Halt::Failed(message)) => (Err(message), ScriptResult::Failed),
            Err(Halt::OutOfTime | Halt::Deferred(_)) => return ScriptResult::OutOfTime,
        };
        self.report(Report::Done { line: line.number, text: line.origin.text().to_owned(), outcome });
        self.flush_recording();
        script_result
    }

    /// The teammates take every role, and finish the procedure if they can.
    pub fn run_demonstration(&mut self) -> Result<(), String> {
        match self.demonstrate() {
            Err(Halt::Failed(message)) => Err(message),
            _ => Ok(()),
        }
    }

    /// Lets the rest of the run's duration pass, if it was given one.
    pub fn run_remaining_duration(&mut self) {
        while self.options.duration.is_some() && self.idle() {}
    }

    /// Advances by one tick with no input. Returns false if the run is over or has been interrupted.
    pub fn idle(&mut self) -> bool {
        self.wait(1).is_ok()
    }

    /// Like `idle`, for a session that watches no files. Returns the tree nodes that the tick visited.
    pub(crate) fn idle_traced(&mut self, trace: Trace) -> Vec<Visit> {
        let version = self.version().clone();
        self.reload_latest();
        // In other content, the agent may have another id.
        let trace = if Arc::ptr_eq(&version, self.version()) { trace } else { Trace::None };
        self.traced_tick(&Input::default(), &[], trace).map(|tick| tick.visits).unwrap_or_default()
    }

    /// A wait names no object, so it is the only line during which a reload can be applied.
    pub(crate) fn wait(&mut self, ticks: u64) -> Result<(), Halt> {
        for _ in 0..ticks {
            self.defer(|| Waiting::Time { until: self.world().tick() + ticks })?;
            self.take_reloads();
            self.reload_latest();
            self.tick(&Input::default(), &[])?;
        }
        Ok(())
    }

    pub(crate) fn perform_line(&mut self, line: &Line) -> Result<Answer, Halt> {
        self.take_reloads();
        if line.advances_run() {
            self.reload_latest();
        }
        let reread = line.reparse(&self.version().scenario)?;
        self.execute_statement(reread.as_ref().unwrap_or(&line.statement), line.elapsed)
    }

    /// Records the command that the latest tick has carried out.
    pub(crate) fn record_command(&mut self, command: Command) {
        self.history.record_command(self.world().tick(), command);
    }

    pub(crate) fn report(&mut self, report: Report) {
        let tick = self.world().tick();
        match &mut self.withheld {
            Some(withheld) => withheld.push((tick, report)),
            None => self.publish(tick, report),
        }
    }

    pub(crate) fn release_withheld(&mut self) {
        for (tick, report) in self.withheld.take().unwrap_or_default() {
            self.publish(tick, report);
        }
    }

    fn publish(&mut self, tick: u64, mut report: Report) {
        self.record_report(tick, &report);
        match &mut report {
            _ if !self.is_withholding() => {}
            Report::Lesson(lesson_event) if lesson_event.is_help() => return,
            Report::Refused { reason, .. }
            | Report::LeafFailed { reason, .. }
            | Report::Ended { failure: Some(reason), .. }
            | Report::Done { outcome: Ok(Answer::Why { reason: Some(reason), .. }), .. } => {
                Visibility::conceal(reason)
            }
            _ => {}
        }
        (self.listener)(tick, report);
    }

    /// Advances by one tick. The caller reports the failures of the `awaited` relations, and of those that
    /// `input` starts.
    pub(crate) fn tick(&mut self, input: &Input, awaited: &[ObjectId]) -> Result<Tick, Halt> {
        self.traced_tick(input, awaited, Trace::None)
    }

    fn traced_tick(&mut self, input: &Input, awaited: &[ObjectId], trace: Trace) -> Result<Tick, Halt> {
        if self.options.duration.is_some_and(|duration| self.ticks_run >= duration) {
            return Err(Halt::OutOfTime);
        }
        if self.options.interruption.swap(false, Ordering::Relaxed) {
            return Err("this was interrupted".to_owned().into());
        }
        if self.last_tick != self.world().tick() {
            self.forget_plans();
        }
        let from_teammate = input.is_empty().then(|| self.teammate_input()).flatten();
        let input = from_teammate.as_ref().map_or(input, |(teammate_input, _)| teammate_input);
        #[expect(
            clippy::disallowed_methods,
            reason = "the time is only reported, and never reaches the simulation"
        )]
        let started = self.options.measures_ticks.then(Instant::now);
        let mut tick = self.simulation.traced_tick(input, trace);
        self.history.record(input, self.simulation.state());
        self.tick_times.extend(started.map(|started| started.elapsed()));
        (self.ticks_run, self.last_tick) = (self.ticks_run + 1, self.world().tick());
        self.record_tick(input);
        if let Some((_, command)) = &from_teammate {
            self.record_command(command.clone());
            tick.request_results.clear();
        }
        let mut awaited: Vec<ObjectId> =
            awaited.iter().chain(tick.request_results.iter().flatten()).copied().collect();
        if let Some(shared) = &mut self.shared {
            awaited.extend(&shared.awaited);
            shared.events.clone_from(&tick.events);
        }
        self.story_events
            .iter_mut()
            .for_each(|events| events.extend(tick.smart_event_results.iter().flatten()));
        // Leaf failures are reported after the world's events, and other behavior events before them, as they
        // happen in a tick.
        let is_late =
            |behavior_event: &&BehaviorEvent| matches!(behavior_event, BehaviorEvent::Refused { .. });
        self.report_behavior_events(
            tick.behavior_events.iter().filter(|behavior_event| !is_late(behavior_event)),
        );
        self.report_world_events(&tick.events, &awaited);
        self.report_behavior_events(tick.behavior_events.iter().filter(is_late));
        self.update_lesson(input, &tick);
        self.flush_recording();
        Ok(tick)
    }

    fn report_behavior_events<'h>(&mut self, behavior_events: impl Iterator<Item = &'h BehaviorEvent>) {
        let is_quiet = self.simulation.state().behavior.tree_set().is_quiet;
        for behavior_event in behavior_events {
            if let (BehaviorEvent::Started(event) | BehaviorEvent::Finished { event, .. }, Some(story_events)) =
                (behavior_event, &self.story_events)
                && story_events.contains(&event.number)
            {
                continue;
            }
            self.report(Report::from_tree(behavior_event.clone(), self.world(), is_quiet));
        }
    }

    pub(crate) fn report_world_events(&mut self, events: &[Event], awaited: &[ObjectId]) {
        for event in events.iter().cloned() {
            self.report(match event {
                Event::Began { description, is_requested, .. } => Report::Began { description, is_requested },
                Event::Ended { relation, failure: Some(_), .. } if awaited.contains(&relation) => continue,
                Event::Ended { description, is_requested, failure, .. } => {
                    Report::Ended { description, is_requested, failure }
                }
                Event::Notice(phrase) => Report::Notice(phrase),
                Event::PluginFailure(failure) => Report::PluginFailure(failure),
                Event::Established { .. } | Event::Performed(_) => continue,
            });
        }
    }
}
