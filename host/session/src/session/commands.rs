//! What a viewer does with a session: apply a command, tick, and drain the updates.

use std::sync::Arc;

use storm_pack::Diagnostic;
use storm_protocol::{Clock, Command, Frame, FrameChanges, Stage, Tone, Update};
use storm_world::{Audience, TICKS_PER_SECOND};

use super::Session;
use crate::view::View;
use crate::{Follower, Presenter, Report};

/// The lowest and the highest speed.
const SPEEDS: (f32, f32) = (0.01, 100.0);
/// The range is narrow because all teams share the server's processor time.
const TEAM_SPEEDS: (f32, f32) = (0.1, 4.0);

impl Session<'_> {
    /// Opens a viewer at the seat, and returns the stage to send to it.
    pub fn open_window(&mut self, seat: usize) -> Arc<Stage> {
        self.distribute_reports(None);
        self.seats[seat].open_window();
        let stage = self.presenter(seat).stage.clone();
        // The stage's problems name files, which are on the server for a team.
        if self.is_team() { Arc::new(Stage { problems: Vec::new(), ..Stage::clone(&stage) }) } else { stage }
    }

    pub fn close_window(&mut self, seat: usize) {
        self.seats[seat].has_window = false;
        self.seats[seat].view.reset(None);
        self.playhead.speed = 1.0;
        self.playhead.is_paused = false;
    }

    pub fn presenter(&self, seat: usize) -> &Arc<Presenter> {
        self.seats[seat].presenter()
    }

    /// How fast time passes for viewers. None while it is paused.
    pub fn speed(&self) -> Option<f32> {
        (!self.playhead.is_paused).then_some(self.playhead.speed)
    }

    /// Whether participants are barred from moving time, because others share it or they are being assessed.
    fn is_locked(&self) -> bool {
        self.seats.len() > 1 || (self.is_assessing() && !self.playhead.is_replay)
    }

    fn allows(&self, seat: usize, command: &Command) -> bool {
        let is_author = self.seats[seat].localizer.audience == Audience::Author;
        let may_seek = !self.is_team() && !self.is_locked();
        let is_replay = self.playhead.is_replay;
        match command {
            Command::Pause(_) | Command::Speed(_) => !(self.is_team() && self.is_locked()),
            Command::Seek(_) | Command::Step(_) => may_seek,
            Command::PlayScript => may_seek && !is_replay,
            Command::BackToStep => {
                self.is_team() || (!is_replay && self.run().require_help_allowed().is_ok())
            }
            Command::Hint => !is_replay,
            Command::Edit(_) => is_author && !is_replay,
            // A tree may read hidden fields.
            Command::Trees(_) | Command::Break { .. } | Command::BackToBreak => is_author,
            _ => true,
        }
    }

    /// Carries out a viewer's command. A command that the seat may not give is ignored.
    pub fn apply(&mut self, seat: usize, command: Command) {
        if !self.seats[seat].has_window || !self.allows(seat, &command) {
            return;
        }
        match command {
            Command::Pause(false) if self.playhead.is_replay && self.playhead.past.is_none() => {
                self.seek(0);
                self.playhead.is_paused = false;
            }
            Command::Pause(is_paused) => self.playhead.is_paused = is_paused,
            Command::Speed(speed) if !speed.is_nan() => {
                let (lowest, highest) = if self.is_team() { TEAM_SPEEDS } else { SPEEDS };
                self.playhead.speed = speed.clamp(lowest, highest);
            }
            Command::Seek(tick) => self.seek(tick),
            Command::Step(ticks) => {
                self.playhead.is_paused = true;
                self.seek(self.shown().world().tick().saturating_add_signed(ticks.min(0)));
                (0..ticks.min(TICKS_PER_SECOND.into())).any(|_| self.tick());
            }
            Command::PlayScript => self.restart_script(),
            Command::BackToStep if !self.is_team() => self.back_to_step(),
            Command::Edit(edit) => {
                let shown = self.playhead.past.as_ref().unwrap_or(&self.interpreter.run.simulation);
                match self.editor.apply(&edit, &self.seats[seat].version.scenario.file, shown.world()) {
                    Ok(done) => self.log(Tone::Answer, done),
                    Err(problem) => self.log(Tone::Trouble, problem),
                }
            }
            Command::Trees(agent) => self.debugger.agent = self.presenter(seat).known(agent),
            Command::Break { place, when } => self.debugger.set(place, when),
            Command::BackToBreak => self.back_to_breakpoint(),
            command => {
                let shown = self.playhead.past.as_mut().unwrap_or(&mut self.interpreter.run.simulation);
                for line in self.seats[seat].handle(command, shown) {
                    if self.is_team() {
                        self.run_member_line(seat, 1, line)
                    } else {
                        self.run_user_line(line)
                    }
                }
            }
        }
        self.sync_stage();
    }

    /// Advances the shown time by one tick. Returns true if it paused, at a breakpoint or at the end of a replay.
    pub fn tick(&mut self) -> bool {
        if self.playhead.is_replay && self.playhead.past.is_none() {
            self.playhead.is_paused = true;
            return true;
        }
        if self.is_at_limit() {
            self.fail_waiting_lines("attempt-spent");
            return false;
        }
        self.run_queued_lines();
        let trace = self.debugger.trace();
        let (visits, events) = match &mut self.playhead.past {
            Some(past) => (self.interpreter.run.history.replay(past, trace), Vec::new()),
            None => self.as_member(0, |session| session.interpreter.idle_traced(trace)),
        };
        self.finish_waiting_lines(None, &events);
        self.playhead.settle(self.interpreter.world().tick());
        self.seats.iter_mut().for_each(|seat| seat.view.extend_plot(&self.interpreter.run, 1));
        self.sync_stage();
        let is_hit = self.debugger.check(visits, self.playhead.take, self.shown().world().tick());
        self.playhead.is_paused |= is_hit;
        is_hit
    }

    /// Collects the hints that are ready. Returns whether the frame has changed.
    pub fn poll_hints(&mut self, seat: usize) -> bool {
        let (run, tutor) = (&mut self.interpreter.run, &mut self.interpreter.tutor);
        let has_changed = !self.playhead.is_replay
            && self.seats[seat].view.poll_hints(run, tutor, self.playhead.past.as_ref());
        self.distribute_reports(Some(seat));
        has_changed
    }

    pub fn frame(&self, seat: usize) -> Frame {
        Frame { bodies: self.presenter(seat).frame(self.shown().world()).bodies, ..self.panels(seat) }
    }

    /// The bodies that may have changed since the follower last asked.
    pub fn follow(&self, seat: usize, follower: &mut Follower) -> FrameChanges {
        self.presenter(seat).follow(follower, self.shown().world().clone())
    }

    /// A frame without its bodies.
    pub fn panels(&self, seat: usize) -> Frame {
        let seat = &self.seats[seat];
        let state = self.shown().state();
        let mut frame = self.panels_of(&seat.view, seat.presenter());
        frame.take += seat.stage_changes;
        frame.has_trees = seat.localizer.audience == Audience::Author && !state.behavior.is_dormant();
        frame
    }

    pub(super) fn panels_of(&self, view: &View, presenter: &Presenter) -> Frame {
        let (playhead, history) = (&self.playhead, &self.run().history);
        let state = self.shown().state();
        let mut frame = view.panels(self.run(), state, presenter);
        frame.clock = Clock {
            first: history.first_tick(),
            last: self.world().tick(),
            speed: playhead.speed,
            is_paused: playhead.is_paused,
            is_looking_back: self.is_looking_back(),
            is_scripted: !playhead.script.is_empty() || playhead.is_replay,
            is_locked: self.is_locked(),
            is_present_only: self.is_team(),
            is_still: false,
        };
        frame.take = playhead.take;
        frame.trees = self.debugger.describe(state, playhead.take);
        frame.showings = history.story_log.scenes_between(state.world.content(), frame.tick, frame.tick);
        frame.lesson.iter_mut().for_each(|lesson| lesson.offers_help &= !playhead.is_replay);
        frame.troubles = playhead.reload_errors.clone();
        frame
    }

    /// Takes the unsent stage, log entries and plot points. A long plot is computed a part at each call. With
    /// `looks_at_menu`, also takes the open menu if it has changed.
    pub fn drain(&mut self, seat: usize, looks_at_menu: bool) -> Vec<Update> {
        let is_assessed = self.is_assessing();
        let seat = &mut self.seats[seat];
        let presenter = seat.presenter().clone();
        let mut updates = Vec::new();
        updates.extend(
            std::mem::take(&mut seat.is_stage_unsent).then(|| Update::Stage(presenter.stage.clone())),
        );
        updates.extend(seat.view.take_updates(&self.interpreter.run));
        if looks_at_menu {
            let shown = self.playhead.past.as_mut().unwrap_or(&mut self.interpreter.run.simulation);
            updates
                .extend(seat.view.changed_menu(shown, &presenter.localizer, is_assessed).map(Update::Menu));
        }
        updates
    }

    /// Takes the reports of the reloads since the previous call, so that a terminal can print them too.
    pub fn take_reload_reports(&mut self) -> Vec<(u64, Report)> {
        let reports = std::mem::take(&mut self.playhead.reload_reports);
        if let Some((_, Report::ReloadFailed(diagnostics))) = reports.last() {
            self.playhead.reload_errors = diagnostics.iter().map(Diagnostic::headline).collect();
        }
        if !self.playhead.are_files_broken && !self.interpreter.is_reload_rejected {
            self.playhead.reload_errors.clear();
        }
        reports
    }

    /// Gives the run's new reports to the seats. `sender` has typed or clicked the line that caused them.
    pub(super) fn distribute_reports(&mut self, sender: Option<usize>) {
        let mut reports = std::mem::take(&mut self.interpreter.run.reports);
        if !self.is_team() {
            self.seats[0].localizer = self.interpreter.latest.localizer.clone();
        }
        for (position, seat) in self.seats.iter_mut().enumerate() {
            seat.receive_reports(&reports, position, sender == Some(position));
        }
        reports.retain(|(_, report)| matches!(report, Report::Reloaded { .. } | Report::ReloadFailed(_)));
        self.playhead.reload_reports.extend(reports);
    }
}
