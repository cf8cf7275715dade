//! Takes a session into another edition, or leaves it exactly as it was.

use std::sync::Arc;

use storm_pack::{Diagnostic, Scenario};
use storm_sim::{Input, Simulation};
use storm_world::{Event, Fault, Migration, MigrationError, Problem};

use super::Reload;
use crate::{Edition, Report, Session};

fn faults(events: &[Event]) -> impl Iterator<Item = &Fault> {
    events.iter().filter_map(|event| if let Event::Fault(fault) = event { Some(fault) } else { None })
}

fn blame(Fault { plugin, kind, object, cause }: &Fault, when: &str) -> Diagnostic {
    Problem::new(format!("the plugin {plugin} fails {when}, in `{kind}` for {object}: {cause}")).into()
}

impl Session<'_> {
    /// Applies what its reloader has ready, if it has one.
    pub fn take_reloads(&mut self) {
        while let Some(reload) = self.reloader.as_ref().and_then(super::Reloader::poll) {
            self.reload(reload);
        }
    }

    pub fn reload(&mut self, reload: Reload) {
        let (edition, files): (Arc<Edition>, Vec<String>) = match reload {
            Reload::Ready { edition, files } => (edition, files),
            Reload::Failed(diagnostics) => return self.report(Report::ReloadFailed(diagnostics)),
        };
        match self.migrate(&edition) {
            Ok(Migration { world, events, notes }) => {
                self.history.record_reload(&world, &edition);
                (self.simulation, self.latest) = (edition.simulate(world), edition);
                self.report(Report::Reloaded { files, notes });
                self.narrate(&events, &[]);
            }
            Err(diagnostic) => self.report(Report::ReloadFailed(vec![diagnostic])),
        }
    }

    /// The past has the content of its time, until the run goes on from there.
    pub(crate) fn catch_up(&mut self) {
        if self.is_behind() {
            let edition: Arc<Edition> = std::mem::replace(
                &mut self.latest,
                self.history.edition_at(self.simulation.world().tick()).clone(),
            );
            self.reload(Reload::Ready { edition, files: Vec::new() });
        }
    }

    pub(crate) fn is_behind(&self) -> bool {
        !Arc::ptr_eq(self.edition(), &self.latest)
    }

    fn migrate(&self, new: &Edition) -> Result<Migration, Diagnostic> {
        let old: &Edition = self.edition();
        let is_known = |fault: &Fault| {
            faults(&old.outset.events)
                .any(|known| (&known.kind, &known.object) == (&fault.kind, &fault.object))
        };
        if let Some(fault) = faults(&new.outset.events).find(|fault| !is_known(fault)) {
            return Err(blame(fault, "at the start"));
        }
        let scenario: &Scenario = &new.scenario;
        let is_recoded: Vec<bool> = scenario
            .plugins
            .iter()
            .map(|plugin| old.scenario.plugins.iter().all(|other| other.hash != plugin.hash))
            .collect();
        let migration: Migration = self
            .world()
            .migrate(
                (&old.outset, old.plugins().as_mut()),
                (&new.outset, new.plugins().as_mut()),
                &is_recoded,
            )
            .map_err(|error| match error {
                MigrationError::Misfit(problem) => problem.into(),
                MigrationError::Fact(fact) => scenario.explain(&fact, "made true now"),
                MigrationError::Hook(fault) => blame(&fault, "to migrate"),
            })?;
        if is_recoded.contains(&true) {
            // New code gets one tick on a copy, so that a slip in it costs the scene nothing.
            let mut trial: Simulation = new.simulate(migration.world.clone());
            let events: Vec<Event> =
                tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
                    trial.tick(&Input::default()).events
                });
            let is_new_code = |fault: &Fault| {
                scenario
                    .plugins
                    .iter()
                    .zip(&is_recoded)
                    .any(|(plugin, is_new)| *is_new && plugin.description.name == fault.plugin)
            };
            if let Some(fault) =
                faults(&events).find(|fault| is_new_code(fault) && !self.world().has_suspended(fault))
            {
                return Err(blame(fault, "on the scene as it is"));
            }
        }
        Ok(migration)
    }
}
