//! Executes script lines on a run, and makes its ticks.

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
use storm_procedure::Progress;
use storm_sim::{Input, SimState, Tick};
use storm_world::{Audience, ObjectId, Problem, World};
pub(crate) use waiting::Waiting;

use crate::history::History;
use crate::recorder::Recorder;
use crate::run::{Listener, Run};
use crate::tutor::Tutor;
use crate::{Answer, ContentVersion, Options, Reload, Report};
use storm_script::{Line, Statement};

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

impl From<&str> for Halt {
    fn from(message: &str) -> Self {
        Self::Failed(message.to_owned())
    }
}

fn require_effects_applied(tick: Tick) -> Result<(), Halt> {
    match tick.effect_results.into_iter().find_map(Result::err) {
        Some(reason) => Err(format!("this cannot be: {}", reason.to_english(Audience::Author)).into()),
        None => Ok(()),
    }
}

/// Changes a run, one line or one tick at a time. It knows nothing of who is watching.
pub(crate) struct Interpreter<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) tutor: Tutor,
    /// The most recently loaded content version. A past state may have an earlier version.
    pub(crate) latest: Arc<ContentVersion>,
    /// The state could not be migrated to `latest`. The migration is tried again after a rewind or a load.
    pub(crate) is_reload_rejected: bool,
    pub(crate) reloads: Box<dyn FnMut() -> Option<Reload> + Send + 'a>,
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
    pub(crate) tick_times: Vec<Duration>,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(
        version: Arc<ContentVersion>,
        options: Options,
        listener: Option<Listener<'a>>,
    ) -> Self {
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

    /// Records a start at tick 0. If that fails, the recorder is dropped.
    pub(crate) fn begin_recording(&mut self, mut recorder: Option<Recorder>) -> Result<(), Problem> {
        let result = recorder
            .iter_mut()
            .try_for_each(|recorder| recorder.begin(&self.run.simulation, &self.run.history));
        self.run.recorder = recorder.filter(|_| result.is_ok());
        result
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
        self.run.simulation = version.simulate(version.first_state.clone());
        self.run.history = History::starting_at(&version.first_state, &version);
        self.latest = version;
        self.is_reload_rejected = false;
        self.last_event = None;
        self.tutor.forget_plans();
    }

    pub(crate) fn world(&self) -> &World {
        self.run.world()
    }

    pub(crate) fn state(&self) -> &SimState {
        self.run.simulation.state()
    }

    pub(crate) fn version(&self) -> &Arc<ContentVersion> {
        self.run.version()
    }

    pub(crate) fn execute(&mut self, line: &Line) -> ScriptResult {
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

    /// Advances by one tick with no input, and polls for no reloads. Returns the tree nodes that it visited.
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
            return Err("this was interrupted".into());
        }
        if self.last_tick != self.world().tick() {
            self.tutor.forget_plans();
        }
        let from_teammate =
            input.is_empty().then(|| self.tutor.teammates.take_input(&mut self.run)).flatten();
        let input = from_teammate.as_ref().map_or(input, |(teammate_input, _)| teammate_input);
        let uptime = self.run.options.platform.uptime;
        let started = self.run.options.measures_ticks.then(uptime);
        let mut tick = self.run.tick(input, trace);
        self.tick_times.extend(started.map(|started| uptime().saturating_sub(started)));
        (self.ticks_run, self.last_tick) = (self.ticks_run + 1, self.world().tick());
        self.run.record(|recorder, simulation, _| recorder.tick(input, tick.is_skipped, simulation));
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
        if let Some(story_events) = &mut self.story_events {
            story_events.extend(tick.smart_event_results.iter().flatten());
        }
        // Leaf failures are reported after the world's events, and other behavior events before them, as they
        // happen in a tick.
        let is_late = |event: &&BehaviorEvent| matches!(event, BehaviorEvent::Refused { .. });
        self.report_behavior_events(tick.behavior_events.iter().filter(|event| !is_late(event)));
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
