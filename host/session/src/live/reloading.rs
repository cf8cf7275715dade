//! Updates a viewer's stage after a reload, and when it looks back at ticks that had earlier content.

use std::sync::Arc;

use storm_pack::Diagnostic;
use storm_protocol::ThingId;

use super::LiveSession;
use crate::{Reload, Report};

impl LiveSession {
    /// Applies a reload. A script line that the reload interrupts is resumed where it was.
    pub fn reload(&mut self, reload: Reload) {
        let tick = self.playhead.world().tick();
        self.are_files_broken = matches!(reload, Reload::Failed(_));
        let is_before_line = self.playing.as_ref().is_some_and(|(_, start)| tick < *start);
        if self.playhead.reload(reload, is_before_line)
            && let Some((mut line, start)) = self.playing.take()
        {
            line.elapsed += tick - start;
            self.script.push_front(line);
        }
        self.sync_stage();
    }

    /// Takes the reports of the reloads since the previous call.
    pub fn take_reload_reports(&mut self) -> Vec<(u64, Report)> {
        let reports = std::mem::take(&mut self.playhead.reload_reports);
        if let Some((_, Report::ReloadFailed(diagnostics))) = reports.last() {
            self.reload_errors = diagnostics.iter().map(Diagnostic::headline).collect();
        }
        if !self.are_files_broken && !self.playhead.session.is_reload_rejected {
            self.reload_errors.clear();
        }
        reports
    }

    /// Switches the stage if the shown tick has another content version, and maps the selections to the new
    /// ids.
    pub(super) fn sync_stage(&mut self) {
        if Arc::ptr_eq(&self.stage_version, self.playhead.version()) {
            return;
        }
        let earlier = std::mem::replace(&mut self.stage_version, self.playhead.version().clone());
        let stage = &self.stage_version.presenter().stage;
        let same = |thing: Option<ThingId>| stage.successor(&earlier.presenter().stage, thing?);
        let view = &mut self.playhead.view;
        view.focus.actor = stage.actor_for(same(view.focus.actor));
        view.focus.selected = same(view.focus.selected);
        view.forget_hints();
        view.close_menu();
        self.debugger.agent = same(self.debugger.agent);
        (self.is_stage_unsent, self.stage_changes) = (true, self.stage_changes + 1);
    }
}
