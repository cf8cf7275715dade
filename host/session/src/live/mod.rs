//! A scenario that runs for a viewer.
//!
//! A script line is carried out at once, however many ticks it takes. The state that the viewer shows then
//! catches up by replaying the recorded inputs. So scripts, scrubbing and clicks all work the same way.

mod debugger;
mod playhead;
mod reloading;

use std::collections::VecDeque;
use std::sync::Arc;

use storm_pack::{Diagnostic, Loader, Scenario, SourceFile};
use storm_protocol::{Clock, Command, Frame, Menu, Tone, Update};
use storm_recording::{Recording, Sink};
use storm_world::Audience;

use crate::editing::Editor;
use crate::view::{Playback, UserLine};
use crate::{
    ContentVersion, Line, Options, Presenter, ReplayError, Script, ScriptResult, Session, Standing,
    recorded_scenario,
};
use debugger::Debugger;
use playhead::Playhead;

const SPEEDS: (f32, f32) = (0.01, 100.0);

/// Runs a scenario for one viewer: takes its commands, and makes its frames.
pub struct LiveSession {
    playhead: Playhead,
    /// The content version of the viewer's stage. The ids in the viewer's commands refer to it.
    stage_version: Arc<ContentVersion>,
    stage_changes: u32,
    is_stage_unsent: bool,
    /// The errors that stop the saved files from being reloaded.
    reload_errors: Vec<String>,
    are_files_broken: bool,
    /// The lines that have yet to be played.
    script: VecDeque<Line>,
    /// If the window was opened on a story, the story replaces the scenario's own script.
    story: Option<Arc<SourceFile>>,
    /// The line that is being shown, and the tick after which it began.
    playing: Option<(Line, u64)>,
    playback: Playback,
    debugger: Debugger,
    editor: Editor,
    /// The session shows a recording, which must not be changed.
    is_replay: bool,
}

/// The state of a run when its viewer closed.
pub struct RunSummary {
    pub tick: u64,
    pub standing: Option<Standing>,
    pub hash: String,
    /// Running these lines with the same seed gives the same hash.
    pub script: Vec<String>,
}

impl LiveSession {
    /// Starts a session, and records to the sink if there is one.
    pub fn start(
        scenario: &Arc<Scenario>,
        options: Options,
        script: Option<Script>,
        sink: Option<Box<dyn Sink>>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let version = ContentVersion::new(scenario, &options)?;
        let session = Session::open(version, options, sink, None)?;
        Ok(Self::of(Playhead::new(session), script))
    }

    /// Opens a recording for playback, positioned at its start.
    pub fn replay(recording: &Recording, loader: &mut Loader, options: Options) -> Result<Self, ReplayError> {
        let mut playhead = Playhead::new(Session::replay(
            recording,
            &mut |content| recorded_scenario(content, recording, loader),
            options,
            None,
        )?);
        playhead.show_recorded(&recording.log());
        Ok(Self { is_replay: true, ..Self::of(playhead, None) })
    }

    /// Ends the recording. Returns the error if it could not be written in full.
    pub fn end_recording(&mut self) -> Option<String> {
        self.playhead.session.end_recording(true)
    }

    /// Whether seeking and rewinding are forbidden, as they are during an assessment.
    fn is_locked(&self) -> bool {
        !self.is_replay && self.playhead.session.is_assessing()
    }

    fn of(mut playhead: Playhead, script: Option<Script>) -> Self {
        let version = playhead.version().clone();
        playhead.view.focus.actor = version.presenter().stage.actors.first().copied();
        Self {
            playhead,
            stage_version: version,
            stage_changes: 0,
            is_stage_unsent: false,
            reload_errors: Vec::new(),
            are_files_broken: false,
            playing: None,
            story: script.as_ref().and_then(Script::lone_story),
            script: script.map(|script| script.lines.into()).unwrap_or_default(),
            playback: Playback::new(SPEEDS),
            debugger: Debugger::default(),
            editor: Editor::default(),
            is_replay: false,
        }
    }

    /// The content version of the tick that is shown.
    pub fn version(&self) -> &Arc<ContentVersion> {
        &self.stage_version
    }

    pub fn presenter(&self) -> &Presenter {
        self.stage_version.presenter()
    }

    pub fn is_paused(&self) -> bool {
        self.playback.is_paused
    }

    pub fn speed(&self) -> f32 {
        self.playback.speed
    }

    pub fn summary(&self) -> RunSummary {
        self.playhead.summary()
    }

    pub fn handle_command(&mut self, command: Command) {
        match command {
            Command::Seek(_) | Command::Step(_) | Command::BackToStep | Command::PlayScript
                if self.is_locked() => {}
            Command::Hint | Command::BackToStep | Command::PlayScript | Command::Edit(_)
                if self.is_replay => {}

            Command::BackToStep if self.playhead.session.run.require_help_allowed().is_err() => {}
            Command::BackToStep => {
                self.playhead.back_to_step();
                (self.script, self.playing) = Default::default();
            }
            Command::Edit(_) if self.presenter().localizer.audience == Audience::Trainee => {}
            Command::Edit(edit) => {
                match self.editor.apply(&edit, &self.stage_version.scenario.file, self.playhead.world()) {
                    Ok(done) => self.playhead.add_log_entry(Tone::Answer, done),
                    Err(problem) => self.playhead.add_log_entry(Tone::Trouble, problem),
                }
            }
            Command::PlayScript => self.play_own_script(),

            Command::Step(ticks) if ticks < 0 => {
                self.playback.is_paused = true;
                self.playhead.seek(self.playhead.world().tick().saturating_add_signed(ticks));
            }
            Command::Step(ticks) => {
                self.playback.is_paused = true;
                (0..ticks.min(storm_world::TICKS_PER_SECOND.into())).any(|_| self.advance());
            }

            Command::Seek(tick) => self.playhead.seek(tick),

            // A tree may read hidden fields.
            Command::Trees(_) | Command::Break { .. } | Command::BackToBreak
                if self.presenter().localizer.audience == Audience::Trainee => {}
            Command::Trees(agent) => self.debugger.agent = self.presenter().known(agent),
            Command::Break { place, when } => self.debugger.set(place, when),
            Command::BackToBreak => self.back_to_breakpoint(),
            command => {
                let (view, shown) = self.playhead.view_and_simulation();
                for line in view.handle(command, shown, self.stage_version.presenter(), &mut self.playback) {
                    self.run_user_line(line);
                }
            }
        }
        self.sync_stage();
    }

    fn compile(&mut self, file: &Arc<SourceFile>) -> Vec<Line> {
        let compile = |version: &ContentVersion| Script::compile(file, &version.scenario);
        let script = compile(self.playhead.latest())
            .or_else(|diagnostics| compile(&self.stage_version).map_err(|_| diagnostics));
        script.map(|script| script.lines).unwrap_or_else(|diagnostics| {
            diagnostics
                .iter()
                .for_each(|diagnostic| self.playhead.add_log_entry(Tone::Trouble, diagnostic.brief()));
            Vec::new()
        })
    }

    /// Runs a line from the user. If the line changes the run, the rest of the script is dropped.
    fn run_user_line(&mut self, line: UserLine) {
        let lines = match line {
            UserLine::Text(text) => self.compile(&SourceFile::new("the prompt", text.trim(), 1)),
            UserLine::Ready(line) => vec![*line],
        };
        for line in lines {
            if self.is_replay && (line.advances_run() || line.is_jump()) {
                return self
                    .playhead
                    .add_log_entry(Tone::Notice, self.stage_version.localizer.text("only-replay", &[]));
            }
            if line.advances_run() && self.playhead.is_before_assessment_end() {
                return self
                    .playhead
                    .add_log_entry(Tone::Notice, self.stage_version.localizer.text("no-help", &[]));
            }
            if self.playhead.execute(&line, false).1 {
                (self.script, self.playing) = Default::default();
                self.playback.is_paused = line.is_jump() && self.playback.is_paused;
            }
        }
    }

    fn play_own_script(&mut self) {
        let latest = self.playhead.latest().clone();
        let file = self.story.clone().or_else(|| latest.scenario.script.clone());
        if let Some(file) = file.as_ref().filter(|_| latest.presenter().stage.has_script) {
            self.playhead.restart();
            (self.script, self.playing, self.playback.is_paused) = (self.compile(file).into(), None, false);
        }
    }

    /// Advances by one tick. Returns true if it paused, at a breakpoint or at the end of a replay.
    pub fn advance(&mut self) -> bool {
        if self.is_replay && self.playhead.is_at_end() {
            self.playback.is_paused = true;
            return true;
        }
        while self.playhead.is_at_end()
            && let Some(line) = self.script.pop_front()
        {
            let start = self.playhead.world().tick();
            if self.playhead.execute(&line, true).0 != ScriptResult::Passed {
                self.script.clear();
            }
            self.playing = Some((line, start));
        }
        self.sync_stage();
        let visits = self.playhead.advance(self.debugger.trace());
        self.playing.take_if(|_| self.playhead.is_at_end());
        self.sync_stage();

        self.check_breakpoints(visits)
    }

    /// Whether the run must wait for its teammates to decide. The window and its menus go on meanwhile.
    pub fn is_thinking(&self) -> bool {
        self.playhead.is_at_end() && self.playhead.session.is_thinking()
    }

    /// Collects the hints that are ready. Returns whether the frame has changed.
    pub fn poll_hints(&mut self) -> bool {
        !self.is_replay && self.playhead.poll_hints()
    }

    pub fn frame(&self) -> Frame {
        let mut frame =
            self.playhead.view.frame(&self.playhead.session, self.playhead.state(), self.presenter());
        let (first, last) = self.playhead.span();
        frame.clock = Clock {
            first,
            last,
            is_looking_back: self.playhead.is_looking_back(),
            is_scripted: !self.script.is_empty() || self.is_replay,
            is_locked: self.is_locked(),
            ..self.playback.clock()
        };
        frame.take = self.playhead.take + self.stage_changes;
        let behavior = &self.playhead.state().behavior;
        frame.has_trees = self.presenter().localizer.audience == Audience::Author && !behavior.is_dormant();
        frame.trees = self.debugger.describe(self.playhead.state(), self.playhead.take);
        frame.showings = self.playhead.history().story_log.scenes_between(
            self.playhead.world().content(),
            frame.tick,
            frame.tick,
        );

        frame.lesson.iter_mut().for_each(|lesson| lesson.offers_help &= !self.is_replay);
        frame.troubles = self.reload_errors.clone();

        frame
    }

    /// The requested menu, if it has changed since it was last returned.
    pub fn changed_menu(&mut self) -> Option<Menu> {
        let is_assessed = self.playhead.session.is_assessing();
        let (view, shown) = self.playhead.view_and_simulation();
        view.changed_menu(shown, &self.stage_version.presenter().localizer, is_assessed)
    }

    /// Takes the unsent stage, log entries and plot points. A long plot is computed a part at each call.
    pub fn take_updates(&mut self) -> Vec<Update> {
        let stage =
            std::mem::take(&mut self.is_stage_unsent).then(|| Update::Stage(self.presenter().stage.clone()));
        stage.into_iter().chain(self.playhead.view.take_updates(&self.playhead.session)).collect()
    }
}
