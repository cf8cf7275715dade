//! Loads a scenario and its script, and gathers the diagnostics of both.

use std::sync::Arc;

use storm_files::Location;
use storm_pack::{Diagnostic, Loaded, Loader, Scenario, SourceFile, Sources, Target};
use storm_script::Script;

/// Which script goes with a scenario.
pub enum ScriptChoice {
    /// The scenario's own script.
    Own,
    /// A script that the user names, which may use any file.
    File(Location),
    /// A script of the scenario's pack, which may use only that pack's files.
    Test(Location),
    None,
}

pub fn load(
    loader: &mut Loader,
    target: &Target,
    choice: &ScriptChoice,
    sources: &mut Sources,
) -> Result<(Arc<Scenario>, Option<Script>), Vec<Diagnostic>> {
    let Loaded { scenario, mut diagnostics, sources: read, .. } = loader.load(target);
    sources.merge(&read);
    let mut keep = |read: Result<Arc<SourceFile>, Diagnostic>| {
        read.map_err(|diagnostic| diagnostics.push(diagnostic)).ok()
    };
    let file = match choice {
        ScriptChoice::Own => scenario.as_ref().and_then(|scenario| scenario.script.clone()),
        ScriptChoice::File(file) => keep(Sources::default().read_text(file, None)),
        ScriptChoice::Test(file) => keep(sources.read_text(file, target.pack().as_ref())),
        ScriptChoice::None => None,
    };
    let Some(scenario) = scenario else { return Err(diagnostics) };
    // An error about an object that could not be built would only repeat the error in the object's
    // definition.
    let is_consequence = |diagnostic: &Diagnostic| matches!(diagnostic.code.as_deref(), Some(storm_world::Code::NoMember { object }) if scenario.broken.contains(object));
    let script = file.and_then(|file| {
        let record =
            |errors: Vec<_>| diagnostics.extend(errors.into_iter().filter(|error| !is_consequence(error)));
        Script::compile(&file, &scenario).map_err(record).ok()
    });
    if diagnostics.is_empty() { Ok((scenario, script)) } else { Err(diagnostics) }
}

pub fn load_without_script(loader: &mut Loader, target: &Target) -> Result<Arc<Scenario>, Vec<Diagnostic>> {
    load(loader, target, &ScriptChoice::None, &mut Sources::default()).map(|(scenario, _)| scenario)
}
