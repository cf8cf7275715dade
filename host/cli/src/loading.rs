//! Loads scenarios and their scripts, gathering the faults of both.

use std::path::{self, PathBuf};
use std::sync::Arc;

use storm_pack::{Diagnostic, Loaded, Loader, Location, Scenario, SourceFile, Target};
use storm_runtime::{Options, Script};
use storm_sandbox::Compiler;
use storm_world::{ObjectId, Problem, Scope};

use crate::Failure;
use crate::arguments::Play;

/// Which script goes with a scenario.
pub(crate) enum Choice {
    Own,
    File(Location),
    None,
}

pub(crate) fn loader() -> Result<Loader, Failure> {
    let cache: Option<PathBuf> =
        std::env::var_os("STORM_CACHE").and_then(|folder| path::absolute(folder).ok());
    Compiler::new(cache.as_deref())
        .map(Loader::new)
        .map_err(|error| Failure::Machine(Problem::new(error.to_string())))
}

pub(crate) fn load(
    loader: &mut Loader,
    target: &Target,
    choice: &Choice,
) -> Result<(Scenario, Option<Script>), Vec<Diagnostic>> {
    let Loaded { scenario, mut diagnostics } = loader.load(target);
    let file: Option<Arc<SourceFile>> = match choice {
        Choice::Own => scenario.as_ref().and_then(|scenario| scenario.script.clone()),
        Choice::File(location) => {
            SourceFile::read(location).map_err(|diagnostic| diagnostics.push(diagnostic)).ok()
        }
        Choice::None => None,
    };
    let Some(scenario) = scenario else { return Err(diagnostics) };
    // A line about an object that could not be built would only repeat that fault.
    let is_echo = |diagnostic: &Diagnostic| {
        scenario.broken.iter().any(|name| diagnostic.message.starts_with(&format!("{name} has no")))
    };
    let script = file.map(|file| Script::compile(&file, &scenario.content)).transpose();
    let script: Option<Script> = script
        .map_err(|faults| diagnostics.extend(faults.into_iter().filter(|fault| !is_echo(fault))))
        .ok()
        .flatten();
    if diagnostics.is_empty() { Ok((scenario, script)) } else { Err(diagnostics) }
}

pub(crate) fn load_play(
    play: &Play,
    choice: &Choice,
) -> Result<(Scenario, Option<Script>, Options), Failure> {
    let target: Target = Target::Scenario(Target::find(&play.scenario)?.scenario()?);
    let (scenario, script): (Scenario, Option<Script>) = load(&mut loader()?, &target, choice)?;
    let find = |name: &String| {
        Scope::of_scenario(&scenario.content).find_object(name).map_err(|problem| problem.within("--as"))
    };
    let player: Option<ObjectId> = play.player.as_ref().map(find).transpose()?;
    Ok((scenario, script, Options { seed: play.seed, player, ..Options::default() }))
}
