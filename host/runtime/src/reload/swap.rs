//! Takes a session into another edition, or leaves it exactly as it was.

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
        let migration: Result<Reloaded, Diagnostic> = self.migrate(&edition);
        (self.latest, self.has_declined) = (edition.clone(), migration.is_err());
        match migration {
            Ok(Reloaded { moment, events, mut notes }) => {
                let kept: Vec<u64> = moment.behavior.events().map(|(number, _)| number).collect();
                let lost = self.simulation.moment().behavior.events().filter(|(own, _)| !kept.contains(own));
                for (number, tree) in lost {
                    notes.push(format!("the event {} has ended, since its tree is gone", tree.name));
                    self.last_event.take_if(|last| *last == number);
                }
                self.history.record_reload(&moment, &edition);
                self.simulation = edition.simulate(moment);
                self.record_reload();
                self.forget_plans();
                let catalogues: Catalogues = Catalogues(edition.scenario.catalogues.clone());
                self.report(Report::Reloaded { files, notes, catalogues });
                self.narrate(&events, &[]);
            }
            Err(diagnostic) => self.report(Report::ReloadFailed(vec![diagnostic])),
        }
    }

    /// The past has the content of its time, until the run goes on from there.
    pub(crate) fn catch_up(&mut self) {
        if !self.has_declined && !Arc::ptr_eq(self.edition(), &self.latest) {
            self.reload(Reload::Ready { edition: self.latest.clone(), files: Vec::new() });
        }
    }

    fn migrate(&self, new: &Edition) -> Result<Reloaded, Diagnostic> {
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
        let (mut old_code, mut new_code): (Box<dyn Plugins>, Box<dyn Plugins>) =
            (old.plugins(), new.plugins());
        let migration: Reloaded = match self.world().migrate(
            (&old.outset, old_code.as_mut()),
            (&new.outset, new_code.as_mut()),
            &is_recoded,
        ) {
            // Before the first tick there is nothing to keep, so it is as a fresh run would be.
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
            Err(MigrationError::Hook(fault)) => return Err(blame(&fault, "to migrate")),
        };
        if is_recoded.contains(&true) {
            // New code gets one tick on a copy, so that a slip in it costs the scene nothing.
            let mut trial: Simulation = new.simulate(migration.moment.clone());
            let events: Vec<Event> =
                tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
                    let Tick { events, happenings, .. } = trial.tick(&Input::default());
                    let fault = |own: Happening| {
                        if let Happening::Fault(fault) = own { Some(Event::Fault(fault)) } else { None }
                    };
                    events.into_iter().chain(happenings.into_iter().filter_map(fault)).collect()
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
