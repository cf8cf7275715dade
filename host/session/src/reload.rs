//! Reloads, and the migration of a state to their content. The state itself is left as it was.

use std::sync::Arc;

use storm_behavior::BehaviorEvent;
use storm_pack::Diagnostic;
use storm_sim::{Input, SimState};
use storm_world::plugin::Plugin;
use storm_world::{Event, Migration, MigrationError, PluginFailure, Problem};
use tracing::subscriber::NoSubscriber;

use crate::ContentVersion;

/// The result of loading files that have changed.
pub enum Reload {
    Ready { version: Arc<ContentVersion>, files: Vec<String> },
    Failed(Vec<Diagnostic>),
}

pub(crate) struct Reloaded {
    pub(crate) state: SimState,
    pub(crate) events: Vec<Event>,
    pub(crate) notes: Vec<String>,
}

fn plugin_failures(events: &[Event]) -> impl Iterator<Item = &PluginFailure> {
    events
        .iter()
        .filter_map(|event| if let Event::PluginFailure(failure) = event { Some(failure) } else { None })
}

fn failure_diagnostic(failure: &PluginFailure, when: &str) -> Diagnostic {
    let PluginFailure { plugin, kind, object, cause } = failure;
    Problem::new(format!("the plugin {plugin} fails {when}, in `{kind}` for {object}: {cause}")).into()
}

pub(crate) fn migrate(
    state: &SimState,
    old: &ContentVersion,
    new: &ContentVersion,
) -> Result<Reloaded, Diagnostic> {
    let is_known = |failure: &PluginFailure| {
        plugin_failures(&old.initial.events)
            .any(|known| (&known.kind, &known.object) == (&failure.kind, &failure.object))
    };
    if let Some(failure) = plugin_failures(&new.initial.events).find(|failure| !is_known(failure)) {
        return Err(failure_diagnostic(failure, "at the start"));
    }
    let scenario = &new.scenario;
    let is_new = |plugin: &Arc<Plugin>| old.scenario.plugins.iter().all(|other| other.hash != plugin.hash);
    let is_recoded: Vec<bool> = scenario.plugins.iter().map(is_new).collect();
    let (mut old_code, mut new_code) = (old.plugins(), new.plugins());
    let migration = match state.world.migrate(
        (&old.initial, &mut *old_code),
        (&new.initial, &mut *new_code),
        &is_recoded,
    ) {
        // Before the first tick there is nothing to keep, so the session starts as a fresh run would.
        migrated if state.world.tick() == 0 => Reloaded {
            state: new.first_state.clone(),
            events: new.initial.events.clone(),
            notes: migrated.map(|migration| migration.notes).unwrap_or_default(),
        },
        Ok(Migration { world, events, notes }) => Reloaded {
            state: state.migrated(world, scenario.tree_set.clone(), scenario.procedure.clone()),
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
        let mut trial = new.simulate(migration.state.clone());
        let tick = tracing::subscriber::with_default(NoSubscriber::new(), || trial.tick(&Input::default()));
        let of_trees = tick.behavior_events.iter().filter_map(|event| match event {
            BehaviorEvent::PluginFailure(failure) => Some(failure),
            _ => None,
        });
        let is_new_code = |failure: &PluginFailure| {
            scenario.plugins.iter().any(|plugin| is_new(plugin) && plugin.description.name == failure.plugin)
        };
        let mut failures = plugin_failures(&tick.events).chain(of_trees);
        if let Some(failure) =
            failures.find(|failure| is_new_code(failure) && !state.world.has_suspended(failure))
        {
            return Err(failure_diagnostic(failure, "on the scene as it is"));
        }
    }
    Ok(migration)
}
