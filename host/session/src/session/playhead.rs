//! The tick that viewers show, which a lone user can move.
//!
//! A lone user's line is carried out at once, however many ticks it takes. The shown state then catches up by
//! replaying the recorded inputs. So scripts, scrubbing and clicks all work the same way.

use std::collections::VecDeque;
use std::sync::Arc;

use storm_pack::SourceFile;
use storm_procedure::Charge;
use storm_protocol::{Tone, clock};
use storm_recording::{RecordedEvent, Recording};
use storm_script::{Line, Script};
use storm_sim::Simulation;

use super::Session;
use crate::history::History;
use crate::presenter::object;
use crate::view::{Log, UserLine, View};
use crate::{ContentVersion, Reload, Report, ScriptResult};

pub(super) struct Playhead {
    pub(super) speed: f32,
    pub(super) is_paused: bool,
    /// The simulation that is shown, while that is earlier than the end of the run.
    pub(super) past: Option<Simulation>,
    /// Changes at every jump in the shown time.
    pub(super) take: u32,
    /// The latest tick that has been shown. A script line may have run further.
    pub(super) latest_shown_tick: u64,
    /// The session shows a recording, which must not be changed.
    pub(super) is_replay: bool,
    /// The lines that have yet to be played.
    pub(super) script: VecDeque<Line>,
    /// If the window was opened on a story, the story replaces the scenario's own script.
    story: Option<Arc<SourceFile>>,
    /// The line that is being shown, and the tick after which it began.
    playing: Option<(Line, u64)>,
    pub(super) reload_reports: Vec<(u64, Report)>,
    /// The errors that stop the saved files from being reloaded.
    pub(super) reload_errors: Vec<String>,
    pub(super) are_files_broken: bool,
}

/// The end of a run and its history, which are set aside while something is tried at an earlier tick.
type Future = (Simulation, History);

impl Default for Playhead {
    fn default() -> Self {
        Self {
            speed: 1.0,
            is_paused: false,
            past: None,
            take: 0,
            latest_shown_tick: 0,
            is_replay: false,
            script: VecDeque::new(),
            story: None,
            playing: None,
            reload_reports: Vec::new(),
            reload_errors: Vec::new(),
            are_files_broken: false,
        }
    }
}

impl Playhead {
    /// Notes that a tick has been shown. `end` is the run's last tick.
    pub(super) fn settle(&mut self, end: u64) {
        self.past.take_if(|past| past.world().tick() >= end);
        let shown = self.past.as_ref().map_or(end, |past| past.world().tick());
        self.latest_shown_tick = self.latest_shown_tick.max(shown);
        self.playing.take_if(|_| self.past.is_none());
    }

    /// Shows the end of a run that has just jumped to this tick.
    pub(super) fn jump_to(&mut self, tick: u64) {
        self.past = None;
        self.take += 1;
        self.latest_shown_tick = tick;
    }

    fn drop_script(&mut self) {
        self.script.clear();
        self.playing = None;
    }
}

impl Session<'_> {
    /// Plays the script in the viewer, line by line as time passes.
    pub fn queue(&mut self, script: Script) {
        self.playhead.story = script.lone_story();
        self.playhead.script = script.lines.into();
    }

    /// Shows a replayed run from its start, with its recorded log. The run can no longer be changed.
    pub fn play_back(&mut self, recording: &Recording) {
        self.view().log = Log::of(recording.log().iter().filter_map(RecordedEvent::log_entry).collect());
        self.playhead.is_replay = true;
        self.seek(0);
        self.sync_stage();
    }

    pub(super) fn shown(&self) -> &Simulation {
        self.playhead.past.as_ref().unwrap_or(&self.run().simulation)
    }

    pub(super) fn shown_version(&self) -> &Arc<ContentVersion> {
        self.run().history.version_at(self.shown().world().tick())
    }

    /// Whether ticks later than the shown tick have been shown already.
    pub(super) fn is_looking_back(&self) -> bool {
        self.shown().world().tick() < self.playhead.latest_shown_tick
    }

    /// The lone user's view.
    fn view(&mut self) -> &mut View {
        &mut self.seats[0].view
    }

    pub(super) fn log(&mut self, tone: Tone, text: String) {
        let tick = self.shown().world().tick();
        self.view().log.add(tick, tone, text);
    }

    /// Switches the stage if the shown tick has another content version.
    pub(super) fn sync_stage(&mut self) {
        let version = self.shown_version().clone();
        if let Some(earlier) = self.seats[0].switch_stage(version) {
            let stage = &self.seats[0].presenter().stage;
            self.debugger.agent = self.debugger.agent.and_then(|agent| stage.successor(&earlier, agent));
        }
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let last = self.world().tick();
        let tick = tick.clamp(self.run().history.first_tick(), last);
        if tick != self.shown().world().tick() {
            self.playhead.past = (tick < last).then(|| self.run().history.simulation_at(tick));
            self.playhead.latest_shown_tick = self.playhead.latest_shown_tick.max(tick);
            self.playhead.take += 1;
        }
    }

    pub(super) fn back_to_breakpoint(&mut self) {
        self.playhead.is_paused = true;
        match self.debugger.earlier_hit(&self.run().history, self.shown().state()) {
            Ok((tick, visit)) => {
                self.seek(tick);
                self.debugger.check(vec![visit], self.playhead.take, tick);
            }
            Err(notice) => self.log(Tone::Notice, notice),
        }
    }

    /// Rewinds to the start of the step that is shown, and discards the later ticks.
    pub(super) fn back_to_step(&mut self) {
        let actor = self.view().focus.actor.map(object);
        let tick = self.run().history.start_of_step(self.shown().state(), actor);
        let remark = self.interpreter.rewind_to(tick);
        self.playhead.jump_to(tick);
        self.playhead.drop_script();
        self.view().forget_from(tick + 1);
        self.distribute_reports(None);
        self.log(Tone::Answer, remark);
    }

    /// Plays the scenario's own script from the start, on the latest content.
    pub(super) fn restart_script(&mut self) {
        let latest = self.interpreter.latest.clone();
        let file = self.playhead.story.clone().or_else(|| latest.scenario.script.clone());
        let Some(file) = file.filter(|_| latest.presenter().stage.has_script) else { return };
        self.interpreter.restart(latest);
        let recorder = self.interpreter.run.recorder.take();
        if let Err(problem) = self.interpreter.begin_recording(recorder) {
            tracing::error!("the recording has stopped: {problem}");
        }
        self.interpreter.report_start();
        self.playhead.jump_to(0);
        self.view().forget_from(0);
        self.distribute_reports(None);
        self.playhead.drop_script();
        self.playhead.script = self.compile_or_log(&file).into();
        self.playhead.is_paused = false;
    }

    fn compile_or_log(&mut self, file: &Arc<SourceFile>) -> Vec<Line> {
        self.compile(file).map(|script| script.lines).unwrap_or_else(|diagnostics| {
            diagnostics.iter().for_each(|diagnostic| self.log(Tone::Trouble, diagnostic.brief()));
            Vec::new()
        })
    }

    /// Runs the script's next lines, until one of them has left ticks to show.
    pub(super) fn run_queued_lines(&mut self) {
        while self.playhead.past.is_none()
            && let Some(line) = self.playhead.script.pop_front()
        {
            let start = self.world().tick();
            if self.execute_at_playhead(&line, None).0 != ScriptResult::Passed {
                self.playhead.script.clear();
            }
            self.playhead.playing = Some((line, start));
            self.sync_stage();
        }
    }

    /// Runs a lone user's line. If the line changes the run, the rest of the script is dropped.
    pub(super) fn run_user_line(&mut self, line: UserLine) {
        let lines = match line {
            UserLine::Text(text) => self.compile_or_log(&SourceFile::new("the prompt", text.trim(), 1)),
            UserLine::Ready(line) => vec![*line],
        };
        for line in lines {
            // Acting before the end of a finished assessment would undo its result.
            let is_before_result = self.playhead.past.is_some()
                && self.run().require_help_allowed().is_err()
                && !self.is_assessing();
            let localizer = &self.seats[0].localizer;
            if self.playhead.is_replay && (line.advances_run() || line.is_jump()) {
                return self.log(Tone::Notice, localizer.text("only-replay", &[]));
            }
            if line.advances_run() && is_before_result {
                return self.log(Tone::Notice, localizer.text("no-help", &[]));
            }
            if self.execute_at_playhead(&line, Some(0)).1 {
                self.playhead.drop_script();
                self.playhead.is_paused &= line.is_jump();
            }
        }
    }

    /// Makes the shown tick the end of the run, and returns what came after it.
    fn set_future_aside(&mut self) -> Option<Future> {
        let run = &mut self.interpreter.run;
        let past = self.playhead.past.take()?;
        let future = (std::mem::replace(&mut run.simulation, past), run.history.clone());
        run.history.forget_after(run.world().tick());
        Some(future)
    }

    fn restore_future(&mut self, future: Option<Future>) {
        if let Some((end, history)) = future {
            self.playhead.past = Some(std::mem::replace(&mut self.interpreter.run.simulation, end));
            self.interpreter.run.history = history;
        }
    }

    /// Discards what has been shown after this tick.
    fn forget_shown_after(&mut self, tick: u64) {
        self.view().log.drop_from(tick + 1);
        self.view().forget_plot_from(tick);
        self.playhead.latest_shown_tick = tick;
    }

    /// Carries out a line at the shown tick, and also returns whether it changed the run. A change discards the
    /// later ticks, but a query or a refusal keeps them.
    fn execute_at_playhead(&mut self, line: &Line, sender: Option<usize>) -> (ScriptResult, bool) {
        let tick = self.shown().world().tick();
        let is_due = !self.interpreter.is_reload_rejected || self.is_looking_back();
        if line.advances_run() && is_due && !Arc::ptr_eq(self.shown_version(), &self.interpreter.latest) {
            self.set_future_aside();
            self.forget_shown_after(tick);
            self.interpreter.is_reload_rejected = false;
            self.interpreter.reload_latest();
        }
        let before = self.shown().state().clone();
        let undoes_input = self.has_shown_input_after(tick);
        let future = self.set_future_aside();
        let result = self.interpreter.execute(line);
        let last = self.world().tick();
        let has_jumped = line.is_jump() && result == ScriptResult::Passed;
        if has_jumped {
            let is_fresh = self.run().history.first_tick() == last;
            self.playhead.jump_to(last);
            self.view().forget_from(if is_fresh { 0 } else { last + 1 });
        } else if last != tick {
            // Acting differently in the past is charged as a rewind.
            if before.progress.is_some() && undoes_input {
                let actor = self.run().player();
                self.interpreter.run.charge(tick, Charge::Rewind, None, actor, Vec::new());
            }
            self.forget_shown_after(tick);
            self.playhead.past = Some(self.run().simulation.fork_at(before));
        } else {
            self.restore_future(future);
        }
        self.distribute_reports(sender);
        (result, has_jumped || last != tick)
    }

    fn has_shown_input_after(&self, tick: u64) -> bool {
        self.run().history.next_input(tick).is_some_and(|input| input <= self.playhead.latest_shown_tick)
    }

    /// Applies a reload at the shown tick, and resumes a script line that it interrupts. If the user's own later
    /// inputs would be lost, the reload applies at the end of the run instead.
    pub fn reload(&mut self, reload: Reload) {
        let tick = self.shown().world().tick();
        self.playhead.are_files_broken = matches!(reload, Reload::Failed(_));
        let is_before_line = self.playhead.playing.as_ref().is_some_and(|(_, start)| tick < *start);
        let future =
            if is_before_line || self.has_shown_input_after(tick) { None } else { self.set_future_aside() };
        self.interpreter.reload(reload);
        if self.playhead.are_files_broken || self.interpreter.is_reload_rejected {
            self.interpreter.run.reports.iter_mut().for_each(|(at, _)| *at = tick);
            self.restore_future(future);
        } else if self.playhead.past.is_some() {
            self.seek(tick);
            let from = clock(self.world().tick());
            self.log(
                Tone::Notice,
                format!("The edit applies from {from}. Act here to go on with it from now."),
            );
        } else {
            self.forget_shown_after(tick);
            if let Some((mut line, start)) = self.playhead.playing.take_if(|_| future.is_some()) {
                line.elapsed += tick - start;
                self.playhead.script.push_front(line);
            }
        }
        self.distribute_reports(None);
        self.sync_stage();
    }
}
