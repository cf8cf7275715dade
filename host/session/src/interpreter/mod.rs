//! A running scenario: its ticks, its history, and the reports that it sends to a listener.

mod reloading;
mod replay;
mod requests;
mod saves;
mod smart_events;
mod statements;
mod stories;
mod waiting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use replay::{Divergence, ReplayError, recorded_scenario};
use storm_behavior::{BehaviorEvent, Trace, Visit};
use storm_files::Location;
use storm_pack::{Diagnostic, Scenario, SourceFile};
use storm_procedure::Progress;
use storm_recording::Sink;
use storm_sim::{Input, SimState, Tick};
use storm_training::Planner;
use storm_world::{ObjectId, Problem, World};
pub(crate) use waiting::Waiting;

use crate::history::History;
use crate::recorder::Recorder;
use crate::run::{Listener, Run};
use crate::script::{Line, Script, Statement};
use crate::tutor::Tutor;
use crate::{Answer, ContentVersion, Options, Reload, Report, Standing};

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
    pub(crate) run: Run<'a>,
    pub(crate) tutor: Tutor,
    /// The most recently loaded content version. A past state may have an earlier version.
    pub(crate) latest: Arc<ContentVersion>,
    /// The state could not be migrated to `latest`. The migration is tried again after a rewind or a load.
    pub(crate) is_reload_rejected: bool,
    reloads: Box<dyn FnMut() -> Option<Reload> + 'a>,
    /// The saves that the scripts of a bundle or a built-in pack have made. They stay in memory, since such
    /// packs are read-only.
    kept_saves: BTreeMap<Location, Vec<u8>>,
    /// For the last line that made requests: each actor's name and verb, and the tick of its result.
    results: Vec<(String, String, u64)>,
    /// The number of the last smart event that a line started.
    last_event: Option<u64>,
    /// While a story is performed: the smart events that it has started. The timeline shows the story's steps
    /// instead of them.
    story_events: Option<BTreeSet<u64>>,
    /// The tick count after the latest step.
    last_tick: u64,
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
        Self::open(ContentVersion::new(scenario, &options)?, options, None, Some(Box::new(listener)))
    }

    /// Starts a session that records to any sink. With no listener, reports wait for `drain_reports`.
    pub fn open(
        version: Arc<ContentVersion>,
        options: Options,
        sink: Option<Box<dyn Sink>>,
        listener: Option<Listener<'a>>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let recorder = sink.map(|sink| Recorder::open(sink, &version, &options));
        let mut session = Self::new(version, options, listener);
        session.begin_recording(recorder).map_err(|problem| vec![problem.into()])?;
        session.report_start();
        Ok(session)
    }

    /// Records a start at tick 0. If that fails, the recorder is dropped.
    pub(crate) fn begin_recording(&mut self, mut recorder: Option<Recorder>) -> Result<(), Problem> {
        if let Some(recorder) = &mut recorder {
            recorder.begin(&self.run.simulation, &self.run.history)?;
        }
        self.run.recorder = recorder;
        Ok(())
    }

    /// Reports the initial events and the first open steps.
    pub(crate) fn report_start(&mut self) {
        let version = self.version().clone();
        self.run.report_world_events(&version.initial.events, &[]);
        if let Some(procedure) = version.scenario.procedure.clone() {
            let (progress, milestones) = Progress::start(procedure, self.world());
            self.tutor.report_milestones(&mut self.run, &milestones, &progress);
        }
        self.run.flush_recording();
    }

    pub(crate) fn restart(&mut self, version: Arc<ContentVersion>) {
        (self.run.simulation, self.run.history) = (
            version.simulate(version.first_state.clone()),
            History::starting_at(&version.first_state, &version),
        );
        (self.latest, self.is_reload_rejected, self.last_event) = (version, false, None);
        self.tutor.forget_plans();
    }

    fn new(version: Arc<ContentVersion>, options: Options, listener: Option<Listener<'a>>) -> Self {
        Self {
            run: Run::new(&version, options, listener),
            tutor: Tutor::default(),
            latest: version,
            is_reload_rejected: false,
            reloads: Box::new(|| None),
            kept_saves: BTreeMap::new(),
            results: Vec::new(),
            last_event: None,
            story_events: None,
            last_tick: 0,
            ticks_run: 0,
            tick_times: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        self.run.world()
    }

    pub fn state(&self) -> &SimState {
        self.run.simulation.state()
    }

    /// The content version of the current state.
    pub fn version(&self) -> &Arc<ContentVersion> {
        self.run.version()
    }

    /// Applies the reloads that `poll` returns from here on, between lines and during waits.
    pub fn watch(&mut self, poll: impl FnMut() -> Option<Reload> + 'a) {
        self.reloads = Box::new(poll);
    }

    /// Compiles against the latest content, or else the current state's. So after a rewind, a line may name
    /// objects of either.
    pub fn compile(&self, file: &Arc<SourceFile>) -> Result<Script, Vec<Diagnostic>> {
        Script::compile(file, &self.latest.scenario)
            .or_else(|diagnostics| Script::compile(file, &self.version().scenario).map_err(|_| diagnostics))
    }

    pub fn hash(&self) -> String {
        self.run.simulation.hash()
    }

    /// The reports since the last call, if the session has no listener.
    pub fn drain_reports(&mut self) -> Vec<(u64, Report)> {
        std::mem::take(&mut self.run.reports)
    }

    pub fn standing(&self) -> Option<Standing> {
        self.run.standing()
    }

    pub fn standing_of(&self, seat: usize) -> Option<Standing> {
        self.run.team_standing().map(|standing| standing.for_member(seat))
    }

    pub fn is_assessing(&self) -> bool {
        self.run.is_assessing()
    }

    /// Whether the next tick would have to wait for the teammates to decide.
    pub fn is_thinking(&self) -> bool {
        self.tutor.teammates.is_thinking(&self.run)
    }

    /// Creates a planner on a fork of the current state.
    pub fn planner(&self, budget: usize) -> Planner {
        Planner::new(&self.run.simulation, budget)
    }

    /// Why the recording has stopped, if it has.
    pub fn recording_error(&self) -> Option<String> {
        self.run.recorder.as_ref()?.error()
    }

    /// Ends the recording. Returns the error if it could not be written in full.
    pub fn end_recording(&mut self, ok: bool) -> Option<String> {
        self.run.record(|recorder, simulation, history| recorder.end(ok, simulation, history));
        self.recording_error()
    }

    /// The input of a past tick, if it had any.
    pub fn input_at(&self, tick: u64) -> Option<&Input> {
        self.run.history.input_at(tick)
    }

    /// The world at each of the last `ticks` ticks, up to the present.
    pub fn recent(&self, ticks: u64) -> impl Iterator<Item = World> {
        let present = self.world().tick();
        let mut past = self.run.history.simulation_at(present.saturating_sub(ticks));
        std::iter::successors(Some(past.world().clone()), move |earlier| {
            (earlier.tick() < present).then(|| {
                self.run.history.replay(&mut past, Trace::None);
                past.world().clone()
            })
        })
    }

    /// How long each tick took, if the options ask for that.
    pub fn tick_times(&self) -> &[Duration] {
        &self.tick_times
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
        self.run.report(Report::Done { line: line.number, text: line.origin.text().to_owned(), outcome });
        self.run.flush_recording();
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
        while self.run.options.duration.is_some() && self.idle() {}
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

    /// Advances by one tick. The caller reports the failures of the `awaited` relations, and of those that
    /// `input` starts.
    pub(crate) fn tick(&mut self, input: &Input, awaited: &[ObjectId]) -> Result<Tick, Halt> {
        self.traced_tick(input, awaited, Trace::None)
    }

    fn traced_tick(&mut self, input: &Input, awaited: &[ObjectId], trace: Trace) -> Result<Tick, Halt> {
        if self.run.options.duration.is_some_and(|duration| self.ticks_run >= duration) {
            return Err(Halt::OutOfTime);
        }
        if self.run.options.interruption.swap(false, Ordering::Relaxed) {
            return Err("this was interrupted".to_owned().into());
        }
        if self.last_tick != self.world().tick() {
            self.tutor.forget_plans();
        }
        let from_teammate =
            input.is_empty().then(|| self.tutor.teammates.take_input(&mut self.run)).flatten();
        let input = from_teammate.as_ref().map_or(input, |(teammate_input, _)| teammate_input);
        let uptime = self.run.options.platform.uptime;
        let started = self.run.options.measures_ticks.then(uptime);
        let mut tick = self.run.simulation.traced_tick(input, trace);
        self.run.history.record(input, self.run.simulation.state());
        self.tick_times.extend(started.map(|started| uptime().saturating_sub(started)));
        (self.ticks_run, self.last_tick) = (self.ticks_run + 1, self.world().tick());
        self.run.record(|recorder, simulation, _| recorder.tick(input, simulation));
        if let Some((_, command)) = &from_teammate {
            self.run.record_command(command.clone());
            tick.request_results.clear();
        }
        let mut awaited: Vec<ObjectId> =
            awaited.iter().chain(tick.request_results.iter().flatten()).copied().collect();
        if let Some(turn) = &mut self.run.turn {
            awaited.extend(&turn.awaited);
            turn.events.clone_from(&tick.events);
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
        self.run.report_world_events(&tick.events, &awaited);
        self.report_behavior_events(tick.behavior_events.iter().filter(is_late));
        self.tutor.update(&mut self.run, input, &tick);
        self.run.flush_recording();
        Ok(tick)
    }

    fn report_behavior_events<'h>(&mut self, behavior_events: impl Iterator<Item = &'h BehaviorEvent>) {
        let is_quiet = self.run.simulation.state().behavior.tree_set().is_quiet;
        for behavior_event in behavior_events {
            if let (BehaviorEvent::Started(event) | BehaviorEvent::Finished { event, .. }, Some(story_events)) =
                (behavior_event, &self.story_events)
                && story_events.contains(&event.number)
            {
                continue;
            }
            self.run.report(Report::from_tree(behavior_event.clone(), self.world(), is_quiet));
        }
    }
}
