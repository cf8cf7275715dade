//! Moves a session to another content version. If that fails, the session is left exactly as it was.

use std::sync::Arc;

use super::Interpreter;
use crate::Report;
use crate::recorder::Recorder;
use crate::reload::{Reload, Reloaded, migrate};

impl Interpreter<'_> {
    /// Applies the reloads that are ready, if the session watches its files.
    pub(crate) fn take_reloads(&mut self) {
        while let Some(reload) = (self.reloads)() {
            self.reload(reload);
        }
    }

    pub(crate) fn reload(&mut self, reload: Reload) {
        let (version, files) = match reload {
            Reload::Ready { version, files } => (version, files),
            Reload::Failed(diagnostics) => return self.run.report(Report::ReloadFailed(diagnostics)),
        };
        let migration = migrate(self.state(), self.version(), &version);
        (self.latest, self.is_reload_rejected) = (version.clone(), migration.is_err());
        match migration {
            Ok(Reloaded { state, events, mut notes }) => {
                let kept: Vec<u64> = state.behavior.smart_events().map(|(number, _)| number).collect();
                let earlier = self.run.simulation.state().behavior.smart_events();
                for (number, tree) in earlier.filter(|(number, _)| !kept.contains(number)) {
                    notes.push(format!("the event {} has ended, since its tree is gone", tree.name));
                    self.last_event.take_if(|last| *last == number);
                }
                self.run.history.record_reload(&state, &version);
                self.run.simulation = version.simulate(state);
                self.run.record(Recorder::reload);
                self.tutor.forget_plans();
                let catalogues = version.scenario.catalogues.clone();
                self.run.report(Report::Reloaded { files, notes, catalogues });
                self.run.report_world_events(&events, &[]);
            }
            Err(diagnostic) => self.run.report(Report::ReloadFailed(vec![diagnostic])),
        }
    }

    /// Reloads the latest content. A past state keeps its old content version until the run continues from
    /// it.
    pub(crate) fn reload_latest(&mut self) {
        if !self.is_reload_rejected && !Arc::ptr_eq(self.version(), &self.latest) {
            self.reload(Reload::Ready { version: self.latest.clone(), files: Vec::new() });
        }
    }
}
