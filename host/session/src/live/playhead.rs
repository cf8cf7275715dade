//! A run, the tick of it that is being shown, and its log.

use std::sync::Arc;

use storm_behavior::{Trace, Visit};
use storm_procedure::Charge;
use storm_protocol::{Entry, Tone, clock};
use storm_sim::{SimState, Simulation};
use storm_world::World;

use super::RunSummary;
use crate::history::History;
use crate::presenter::object;
use crate::view::{Log, View};
use crate::{Answer, ContentVersion, Line, Reload, Report, ScriptResult, Session};

/// A session, and the position in it that the viewer shows.
pub(super) struct Playhead {
    /// The session is always at the latest tick of the run.
    pub(super) session: Session<'static>,
    /// The simulation that is shown, while that is earlier than the session.
    past: Option<Simulation>,
    pub(super) view: View,
    pub(super) take: u32,
    /// The latest tick that has been shown. A script line may have run further.
    latest_shown_tick: u64,
    /// Reports of reloads, which are also printed in the terminal.
    pub(super) reload_reports: Vec<(u64, Report)>,
}

impl Playhead {
    pub(super) fn new(session: Session<'static>) -> Self {
        let mut playhead = Self {
            session,
            past: None,
            view: View::new(),
            take: 0,
            latest_shown_tick: 0,
            reload_reports: Vec::new(),
        };
        playhead.log_reports(true);
        playhead
    }

    pub(super) fn restart(&mut self) {
        self.session.restart(self.latest().clone());
        let recorder = self.session.run.recorder.take();
        if let Err(problem) = self.session.begin_recording(recorder) {
            tracing::error!("the recording has stopped: {problem}");
        }
        self.session.report_start();
        (self.past, self.take, self.latest_shown_tick) = (None, self.take + 1, 0);
        self.view.forget_plot_from(0);
        self.view.log.drop_from(0);
        self.log_reports(true);
    }

    /// Shows a replayed run from its start, with its recorded log.
    pub(super) fn show_recorded(&mut self, log: &[storm_recording::RecordedEvent]) {
        let entry = |recorded: &storm_recording::RecordedEvent| {
            recorded.line.clone().map(|(tone, text)| Entry {
                tick: recorded.tick,
                tone,
                text: text.trim_start().to_owned(),
            })
        };
        self.view.log = Log::of(log.iter().filter_map(entry).collect());
        self.seek(0);
    }

    /// Polls the coach, and returns whether the lesson panel has changed.
    pub(super) fn poll_hints(&mut self) -> bool {
        let has_changed = self.view.poll_hints(&mut self.session, self.past.as_ref());
        self.log_reports(true);
        has_changed
    }

    /// Rewinds to the start of the step that is shown, and discards the later ticks.
    pub(super) fn back_to_step(&mut self) {
        let actor = self.view.focus.actor.map(object);
        self.view.forget_hints();
        let tick = self.session.run.history.start_of_step(self.state(), actor);
        let Answer::Remark(remark) = self.session.rewind_to(tick) else { return };
        (self.past, self.take, self.latest_shown_tick) = (None, self.take + 1, tick);
        self.view.forget_plot_from(0);
        self.view.log.drop_from(tick + 1);
        self.log_reports(true);
        self.add_log_entry(Tone::Answer, remark);
    }

    pub(super) fn latest(&self) -> &Arc<ContentVersion> {
        &self.session.latest
    }

    /// The content version of the tick that is shown.
    pub(super) fn version(&self) -> &Arc<ContentVersion> {
        self.session.run.history.version_at(self.world().tick())
    }

    /// Whether ticks later than the shown tick have been shown already.
    pub(super) fn is_looking_back(&self) -> bool {
        self.world().tick() < self.latest_shown_tick
    }

    /// Whether acting at the shown tick would undo the end of an assessment.
    pub(super) fn is_before_assessment_end(&self) -> bool {
        self.past.is_some()
            && self.session.run.require_help_allowed().is_err()
            && !self.session.is_assessing()
    }

    pub(super) fn state(&self) -> &SimState {
        self.past.as_ref().map_or(self.session.state(), Simulation::state)
    }

    pub(super) fn world(&self) -> &World {
        &self.state().world
    }

    pub(super) fn view_and_simulation(&mut self) -> (&mut View, &mut Simulation) {
        (&mut self.view, self.past.as_mut().unwrap_or(&mut self.session.run.simulation))
    }

    pub(super) fn history(&self) -> &History {
        &self.session.run.history
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.past.is_none()
    }

    pub(super) fn span(&self) -> (u64, u64) {
        (self.session.run.history.first_tick(), self.session.world().tick())
    }

    pub(super) fn summary(&self) -> RunSummary {
        let tick = self.session.world().tick();
        RunSummary {
            standing: self.session.standing(),
            tick,
            hash: self.session.hash(),
            script: self.session.run.history.transcript(tick),
        }
    }

    pub(super) fn advance(&mut self, trace: Trace) -> Vec<Visit> {
        let visits = match &mut self.past {
            Some(past) => self.session.run.history.replay(past, trace),
            None => self.session.idle_traced(trace),
        };
        self.log_reports(true);
        self.past.take_if(|past| past.world().tick() >= self.session.world().tick());
        self.latest_shown_tick = self.latest_shown_tick.max(self.world().tick());
        self.view.extend_plot(&self.session, 1);
        visits
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let (first, last) = self.span();
        let tick = tick.clamp(first, last);
        if tick != self.world().tick() {
            self.past = (tick < last).then(|| self.session.run.history.simulation_at(tick));
            self.latest_shown_tick = self.latest_shown_tick.max(tick);
            self.take += 1;
        }
    }

    /// Carries out a line at the shown tick, and also returns whether it changed the run. A change discards
    /// the later ticks, but a query or a refusal keeps them.
    pub(super) fn execute(&mut self, line: &Line, is_scripted: bool) -> (ScriptResult, bool) {
        let is_due = !self.session.is_reload_rejected || self.is_looking_back();
        if line.advances_run() && is_due && !Arc::ptr_eq(self.version(), self.latest()) {
            self.truncate();
            self.session.is_reload_rejected = false;
            self.session.reload_latest();
        }
        let before = self.state().clone();
        let future = self.past.take().map(|past| {
            (std::mem::replace(&mut self.session.run.simulation, past), self.session.run.history.clone())
        });
        self.session.run.history.forget_after(before.tick());
        let script_result = self.session.execute(line);
        let has_jumped = line.is_jump() && script_result == ScriptResult::Passed;
        let has_changed = has_jumped || self.session.world().tick() != before.tick();
        if has_jumped {
            self.take += 1;
            self.view.forget_plot_from(0);
            let (first, last) = self.span();
            self.view.log.drop_from(if first == last { 0 } else { last + 1 });
            self.latest_shown_tick = last;
        } else if has_changed {
            // Acting differently in the past is charged as a rewind.
            if before.progress.is_some()
                && future
                    .as_ref()
                    .and_then(|(_, history)| history.next_input(before.tick()))
                    .is_some_and(|input_tick| input_tick <= self.latest_shown_tick)
            {
                let actor = self.session.run.allowed_actors().first().copied();
                self.session.run.charge(before.tick(), Charge::Rewind, None, actor, Vec::new());
            }
            if future.is_some() {
                self.view.forget_plot_from(before.tick() + 1);
            }
            self.view.log.drop_from(before.tick() + 1);
            self.latest_shown_tick = before.tick();
            self.past = Some(self.session.run.simulation.fork_at(before));
        } else if let Some((end, history)) = future {
            self.past = Some(std::mem::replace(&mut self.session.run.simulation, end));
            self.session.run.history = history;
        }
        self.log_reports(is_scripted);
        (script_result, has_changed)
    }

    /// Makes the shown tick the end of the run.
    fn truncate(&mut self) {
        let tick = self.world().tick();
        if let Some(past) = self.past.take() {
            self.session.run.simulation = past;
            self.session.run.history.forget_after(tick);
            self.view.log.drop_from(tick + 1);
        }
        self.latest_shown_tick = tick;
        self.view.forget_plot_from(tick);
    }

    /// Applies a reload at the shown tick, and returns whether that discarded later ticks. With
    /// `keeps_future`, or if the user's own later inputs would be lost, the reload applies at the end of the
    /// run instead.
    pub(super) fn reload(&mut self, reload: Reload, keeps_future: bool) -> bool {
        let tick = self.world().tick();
        let has_loaded = matches!(reload, Reload::Ready { .. });
        let keeps_future = keeps_future
            || self.session.run.history.next_input(tick).is_some_and(|input| input <= self.latest_shown_tick);
        let future = self.past.take_if(|_| !keeps_future).map(|past| {
            let future =
                (std::mem::replace(&mut self.session.run.simulation, past), self.session.run.history.clone());
            self.session.run.history.forget_after(tick);
            future
        });
        self.session.reload(reload);
        let has_applied = has_loaded && !self.session.is_reload_rejected;
        let has_cut = has_applied && future.is_some();
        if has_applied && self.past.is_none() {
            self.view.log.drop_from(tick + 1);
            self.truncate();
        } else if has_applied {
            let (first, last) = self.span();
            self.seek(tick.max(first));
            self.add_log_entry(
                Tone::Notice,
                format!("The edit applies from {}. Act here to go on with it from now.", clock(last)),
            );
        } else {
            self.session.run.reports.iter_mut().for_each(|(at, _)| *at = tick);
            if let Some((end, history)) = future {
                self.past = Some(std::mem::replace(&mut self.session.run.simulation, end));
                self.session.run.history = history;
            }
        }
        self.log_reports(true);
        has_cut
    }

    pub(super) fn add_log_entry(&mut self, tone: Tone, text: String) {
        self.view.log.add(self.world().tick(), tone, text);
    }

    fn log_reports(&mut self, is_scripted: bool) {
        let mut reports = self.session.drain_reports();
        self.view.log.add_reports(&reports, &self.session.latest.localizer, is_scripted);
        reports.retain(|(_, report)| matches!(report, Report::Reloaded { .. } | Report::ReloadFailed(_)));
        self.reload_reports.extend(reports);
    }
}
