//! Migrates a session to another content version. If that fails, the session is left exactly as it was.

use std::sync::Arc;

use storm_behavior::Happening;
use storm_pack::{Diagnostic, Scenario};
use storm_sim::{Input, Moment, Simulation, Tick};
use storm_world::{Event, Fault, Migration, MigrationError, Plugins, Problem};

use super::Reload;
use crate::{Catalogues, Edition, Report, Session};

struct Reloaded {
    moment: Moment,
    events: Vec<Event>,
    notes: Vec<String>,
}

fn faults(events: &[Event]) -> impl Iterator<Item = &Fault> {
    events.iter().filter_map(|event| if let Event::Fault(failure) = event { Some(failure) } else { None })
}

fn blame(Fault { plugin, kind, object, cause }: &Fault, when: &str) -> Diagnostic {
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
        let (version, files): (Arc<Edition>, Vec<String>) = match reload {
            Reload::Ready { edition: version, files } => (version, files),
            Reload::Failed(diagnostics) => return self.report(Report::ReloadFailed(diagnostics)),
        };
        let migration: Result<Reloaded, Diagnostic> = self.migrate(&version);
        (self.latest, self.has_declined) = (version.clone(), migration.is_err());
        match migration {
            Ok(Reloaded { moment: state, events, mut notes }) => {
                let kept: Vec<u64> = state.behavior.events().map(|(number, _)| number).collect();
                let lost = self.simulation.moment().behavior.events().filter(|(number, _)| !kept.contains(number));
                for (number, tree) in lost {
                    notes.push(format!("the event {} has ended, since its tree is gone", tree.name));
                    self.last_event.take_if(|last| *last == number);
                }
                self.history.record_reload(&state, &version);
                self.simulation = version.simulate(state);
                self.record_reload();
                self.forget_plans();
                let catalogues: Catalogues = Catalogues(version.scenario.catalogues.clone());
                self.report(Report::Reloaded { files, notes, catalogues });
                self.narrate(&events, &[]);
            }
            Err(diagnostic) => self.report(Report::ReloadFailed(vec![diagnostic])),
        }
    }

    /// Reloads the latest content. A past state keeps its old content version until the run continues from
    /// it.
    pub(crate) fn catch_up(&mut self) {
        if !self.has_declined && !Arc::ptr_eq(self.edition(), &self.latest) {
            self.reload(Reload::Ready { edition: self.latest.clone(), files: Vec::new() });
        }
    }

    fn migrate(&self, new: &Edition) -> Result<Reloaded, Diagnostic> {
        let old: &Edition = self.edition();
        let is_known = |failure: &Fault| {
            faults(&old.outset.events)
                .any(|known| (&known.kind, &known.object) == (&failure.kind, &failure.object))
        };
        if let Some(failure) = faults(&new.outset.events).find(|failure| !is_known(failure)) {
            return Err(blame(failure, "at the start"));
        }
        let scenario: &Scenario = &new.scenario;
        let is_recoded: Vec<bool> = scenario
            .plugins
            .iter()
            .map(|plugin| old.scenario.plugins.iter().all(|other| other.hash != plugin.hash))
            .collect();
        let (mut old_code, mut new_code): (Box<dyn Plugins>, Box<dyn Plugins>) =
            (old.plugins(), new.plugins());
        let migration: Reloaded = match self.world().migrate(
            (&old.outset, old_code.as_mut()),
            (&new.outset, new_code.as_mut()),
            &is_recoded,
        ) {
            // Before the first tick there is nothing to keep, so the session starts as a fresh run would.
            migrated if self.world().tick() == 0 => Reloaded {
                moment: new.first.clone(),
                events: new.outset.events.clone(),
                notes: migrated.map(|migration| migration.notes).unwrap_or_default(),
            },
            Ok(Migration { world, events, notes }) => Reloaded {
                moment: self.moment().migrated(
                    world,
                    scenario.repertoire.clone(),
                    scenario.procedure.clone(),
                ),
                events,
                notes,
            },
            Err(MigrationError::Misfit(problem)) => return Err(problem.into()),
            Err(MigrationError::Fact(fact)) => {
                let help: Option<String> =
                    Some("rewind to a moment that allows it, or start again".to_owned());
                return Err(Diagnostic { help, ..scenario.explain(&fact, "made true now") });
            }
            Err(MigrationError::Hook(failure)) => return Err(blame(&failure, "to migrate")),
        };
        if is_recoded.contains(&true) {
            // New code runs one tick on a copy, so that a bug in it cannot damage the scene.
            let mut trial: Simulation = new.simulate(migration.moment.clone());
            let events: Vec<Event> =
                tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
                    let Tick { events, happenings: behavior_events, .. } = trial.tick(&Input::default());
                    let as_failure = |event: Happening| {
                        if let Happening::Fault(failure) = event { Some(Event::Fault(failure)) } else { None }
                    };
                    events.into_iter().chain(behavior_events.into_iter().filter_map(as_failure)).collect()
                });
            let is_new_code = |failure: &Fault| {
                scenario
                    .plugins
                    .iter()
                    .zip(&is_recoded)
                    .any(|(plugin, is_new)| *is_new && plugin.description.name == failure.plugin)
            };
            if let Some(failure) =
                faults(&events).find(|failure| is_new_code(failure) && !self.world().has_suspended(failure))
            {
                return Err(blame(failure, "on the scene as it is"));
            }
        }
        Ok(migration)
    }
}
