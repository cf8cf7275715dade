//! Migrates a session to another content version. If that fails, the session is left exactly as it was.

use std::sync::Arc;

use storm_behavior::BehaviorEvent;
use storm_pack::Diagnostic;
use storm_sim::{Input, SimState, Simulation, Tick};
use storm_world::{Event, Migration, MigrationError, PluginFailure, Plugins, Problem};

use super::Reload;
use crate::{Catalogues, ContentVersion, Report, Session};

struct Reloaded {
    state: SimState,
    events: Vec<Event>,
    notes: Vec<String>,
}

fn plugin_failures(events: &[Event]) -> impl Iterator<Item = &PluginFailure> {
    events
        .iter()
        .filter_map(|event| if let Event::PluginFailure(failure) = event { Some(failure) } else { None })
}

fn failure_diagnostic(
    PluginFailure { plugin, kind, object, cause }: &PluginFailure,
    when: &str,
) -> Diagnostic {
    Problem::new(format!("the plugin {plugin} fails {when}, in `{kind}` for {object}: {cause}")).into()
}

impl Session<'_> {
    /// Applies the reloads that are ready, if the session watches its files.
    pub fn take_reloads(&mut self) {
        while let Some(reload) = self.reloader.as_ref().and_then(super::Reloader::poll) {
            self.reload(reload);
        }
    }

    pub fn reload(&mut self, reload: Reload) {
        let (version, files) = match reload {
            Reload::Ready { version, files } => (version, files),
            Reload::Failed(diagnostics) => return self.report(Report::ReloadFailed(diagnostics)),
        };
        let migration = self.migrate(&version);
        (self.latest, self.is_reload_rejected) = (version.clone(), migration.is_err());
        match migration {
            Ok(Reloaded { state, events, mut notes }) => {
                let kept: Vec<u64> = state.behavior.smart_events().map(|(number, _)| number).collect();
                let lost = self
                    .simulation
                    .state()
                    .behavior
                    .smart_events()
                    .filter(|(number, _)| !kept.contains(number));
                for (number, tree) in lost {
                    notes.push(format!("the event {} has ended, since its tree is gone", tree.name));
                    self.last_event.take_if(|last| *last == number);
                }
                self.history.record_reload(&state, &version);
                self.simulation = version.simulate(state);
                self.record_reload();
                self.forget_plans();
                let catalogues = Catalogues(version.scenario.catalogues.clone());
                self.report(Report::Reloaded { files, notes, catalogues });
                self.report_world_events(&events, &[]);
            }
            Err(diagnostic) => self.report(Report::ReloadFailed(vec![diagnostic])),
        }
    }

    /// Reloads the latest content. A past state keeps its old content version until the run continues from
    /// it.
    pub(crate) fn reload_latest(&mut self) {
        if !self.is_reload_rejected && !Arc::ptr_eq(self.version(), &self.latest) {
            self.reload(Reload::Ready { version: self.latest.clone(), files: Vec::new() });
        }
    }

    fn migrate(&self, new: &ContentVersion) -> Result<Reloaded, Diagnostic> {
        let old = self.version();
        let is_known = |failure: &PluginFailure| {
            plugin_failures(&old.initial.events)
                .any(|known| (&known.kind, &known.object) == (&failure.kind, &failure.object))
        };
        if let Some(failure) = plugin_failures(&new.initial.events).find(|failure| !is_known(failure)) {
            return Err(failure_diagnostic(failure, "at the start"));
        }
        let scenario = &new.scenario;
        let is_recoded: Vec<bool> = scenario
            .plugins
            .iter()
            .map(|plugin| old.scenario.plugins.iter().all(|other| other.hash != plugin.hash))
            .collect();
        let mut old_code: Box<dyn Plugins> = old.plugins();
        let mut new_code: Box<dyn Plugins> = new.plugins();
        let migration = match self.world().migrate(
            (&old.initial, old_code.as_mut()),
            (&new.initial, new_code.as_mut()),
            &is_recoded,
        ) {
            // Before the first tick there is nothing to keep, so the session starts as a fresh run would.
            migrated if self.world().tick() == 0 => Reloaded {
                state: new.first_state.clone(),
                events: new.initial.events.clone(),
                notes: migrated.map(|migration| migration.notes).unwrap_or_default(),
            },
            Ok(Migration { world, events, notes }) => Reloaded {
                state: self.state().migrated(world, scenario.tree_set.clone(), scenario.procedure.clone()),
                events,
                notes,
            },
            Err(MigrationError::Incompatible(problem)) => return Err(problem.into()),
            Err(MigrationError::Fact(fact)) => {
                let help = Some("rewind to a moment that allows it, or start again".to_owned());
                return Err(Diagnostic { help, ..scenario.explain(&fact, "made true now") });
            }
            Err(MigrationError::Hook(failure)) => return Err(failure_diagnostic(&failure, "to migrate")),
        };
        if is_recoded.contains(&true) {
            // New code runs one tick on a copy, so that a bug in it cannot damage the scene.
            let mut trial: Simulation = new.simulate(migration.state.clone());
            let events: Vec<Event> =
                tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
                    let Tick { events, behavior_events, .. } = trial.tick(&Input::default());
                    let as_failure = |event: BehaviorEvent| {
                        if let BehaviorEvent::PluginFailure(failure) = event {
                            Some(Event::PluginFailure(failure))
                        } else {
                            None
                        }
                    };
                    events.into_iter().chain(behavior_events.into_iter().filter_map(as_failure)).collect()
                });
            let is_new_code = |failure: &PluginFailure| {
                scenario
                    .plugins
                    .iter()
                    .zip(&is_recoded)
                    .any(|(plugin, is_new)| *is_new && plugin.description.name == failure.plugin)
            };
            if let Some(failure) = plugin_failures(&events)
                .find(|failure| is_new_code(failure) && !self.world().has_suspended(failure))
            {
                return Err(failure_diagnostic(failure, "on the scene as it is"));
            }
        }
        Ok(migration)
    }
}
