//! Loads scenarios and their scripts, and gathers the diagnostics of both.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use storm_authoring::{Reloader, ScriptChoice, load};
use storm_files::Location;
use storm_kit::{BuildError, Project};
use storm_pack::{Loader, Scenario, Sources, Target};
use storm_recording::Sink;
use storm_sandbox::{Compiler, Sandbox};
use storm_script::Script;
use storm_session::{ContentVersion, Options};
use storm_training::Mode;
use storm_world::Problem;

use crate::Failure;
use crate::arguments::{Play, Record};

pub(crate) fn loader() -> Result<Loader, Failure> {
    compiler().map(Loader::new)
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("STORM_CACHE").and_then(|folder| path::absolute(folder).ok());
    chosen.or_else(storm_files::cache_folder)
}

pub(crate) fn compiler() -> Result<Compiler, Failure> {
    let compiler = Compiler::new(cache_folder().as_deref());
    compiler.map_err(|error| Failure::machine(error.to_string(), None))
}

pub(crate) fn require_current_plugins(sources: &Sources) -> Result<(), BuildError> {
    let listed: Vec<&Path> = sources.plugins.iter().filter_map(Location::on_disk).collect();
    Project::outdated(&listed).map_or(Ok(()), Err)
}

pub(crate) fn warn_if_outdated(sources: &Sources) {
    if let Err(error) = require_current_plugins(sources) {
        tracing::warn!("{error}: {}", error.help().unwrap_or_default());
    }
}

/// A scenario that is ready to be played.
pub(crate) struct Playable {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) script: Option<Script>,
    pub(crate) options: Options,
    pub(crate) reload_source: ReloadSource,
}

/// What is needed to load a scenario again.
pub(crate) struct ReloadSource {
    loader: Loader,
    file: Location,
    sources: Sources,
}

impl Playable {
    pub(crate) fn require_procedure(&self) -> Result<(), Problem> {
        let problem = Problem::new(format!("`{}` has no procedure", self.scenario.file));
        self.scenario.procedure.as_ref().map(drop).ok_or_else(|| {
            problem.or_help("give it a `[procedure]`, or do the job in `storm shell` and `draft` one")
        })
    }

    /// Creates the file to record to, if `--record` was given. It first checks that the run can start.
    pub(crate) fn create_recording(&mut self, record: &Record) -> Result<Option<Box<dyn Sink>>, Failure> {
        let Some(path) = &record.file else { return Ok(None) };
        self.options.trainee = record.trainee.clone();
        ContentVersion::new(&self.scenario, &self.options)?;
        Ok(Some(Box::new(crate::files::recording::create(path)?)))
    }
}

impl ReloadSource {
    pub(crate) fn watch(self, version: &ContentVersion, options: &Options) -> Reloader {
        Reloader::start(self.loader, self.file, self.sources, version, options.clone())
    }
}

pub(crate) fn load_play(play: &Play, choice: &ScriptChoice) -> Result<Playable, Failure> {
    let options = Options {
        seed: play.seed,
        players: play.players.clone(),
        mode: play.mode.unwrap_or_default(),
        language: play.language.tag.clone(),
        ..Options::new(Sandbox::new)
    };
    let mut playable = load_scenario(Target::find(&play.scenario)?.scenario()?, choice, options)?;
    let is_trainee = !play.players.is_empty() || play.mode.is_some_and(|mode| mode != Mode::Demonstrate);
    // With the scenario's own seed, a trainee would meet the same fault in every attempt.
    if is_trainee && play.seed.is_none() && draws_faults(&playable.scenario) {
        let seed = getrandom::u32()
            .map_err(|error| Failure::machine(format!("cannot draw a seed: {error}"), None))?;
        playable.options.seed = Some(seed.into());
    }
    Ok(playable)
}

pub(crate) fn draws_faults(scenario: &Scenario) -> bool {
    scenario.content.drawn_fault(0).is_some()
}

pub(crate) fn load_scenario(
    file: Location,
    choice: &ScriptChoice,
    options: Options,
) -> Result<Playable, Failure> {
    let mut loader = loader()?;
    let mut sources = Sources::default();
    let (scenario, script) = load(&mut loader, &Target::Scenario(file.clone()), choice, &mut sources)?;
    warn_if_outdated(&sources);
    Ok(Playable { scenario, script, options, reload_source: ReloadSource { loader, file, sources } })
}
