//! `storm plugin`: the commands for plugin authors.

mod conformance;
mod info;

use std::path::{Path, PathBuf};

use serde_json::json;
use storm_authoring::plugin::PluginError;
use storm_files::Location;
use storm_kit::{BuildError, Language, Progress, Project};
use storm_world::Problem;

use crate::Failure;
use crate::arguments::{PluginCommand, Template};
use crate::files::{populate, shell_word};
use crate::loading::{compiler, loader};
use crate::output::Output;

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        let problem = Problem::new(error.to_string()).help(error.help());
        if matches!(error, BuildError::Missing { .. }) { Self::Machine(problem) } else { problem.into() }
    }
}

impl From<PluginError> for Failure {
    fn from(error: PluginError) -> Self {
        match error {
            PluginError::Input(diagnostics) => Self::Input(diagnostics),
            PluginError::Scratch(problem) => Self::Machine(problem),
        }
    }
}

pub(crate) fn plugin(command: &PluginCommand, output: &Output) -> Result<bool, Failure> {
    match command {
        PluginCommand::New { folder, template } => new(folder, *template, output),
        PluginCommand::Build { folder } => build(folder, output),
        PluginCommand::Trust { folder, revoke } => set_trust(folder, !revoke, output),
        PluginCommand::Test { folder } => conformance::test(folder, output),
        PluginCommand::Info { file } => info::info(file, output),
    }
}

fn new(folder: &Path, template: Template, output: &Output) -> Result<bool, Failure> {
    let (language, source) = match template {
        Template::Rust => (Language::Rust, "src/lib.rs"),
        Template::Js => (Language::JavaScript, "plugin.js"),
        Template::Python => (Language::Python, "plugin.py"),
    };
    let files = populate(folder, |name| storm_kit::scaffold(name, language))?;
    open_and_trust(folder)?;
    let word = shell_word(folder);
    let text = format!(
        "Created {}. The plugin is {source}, its scenario demo.toml, and its scripts demo.script and tests/.\n\
         Next: `storm plugin build {word}`, then `storm view {word}` or `storm plugin test {word}`.",
        folder.display()
    );
    Ok(output.end(true, json!({ "files": files }), &text))
}

/// Opens a project and records trust in it. Creating a project or asking to build it shows that the user
/// trusts its folder.
fn open_and_trust(folder: &Path) -> Result<Project, BuildError> {
    let mut project = Project::at(folder)?;
    if let Err(error) = project.trust() {
        let folder = folder.display();
        tracing::warn!("saving will not build `{folder}`, since trust in it cannot be recorded: {error}");
    }
    Ok(project)
}

fn set_trust(folder: &Path, is_trusted: bool, output: &Output) -> Result<bool, Failure> {
    let mut project = Project::at(folder)?;
    let (recorded, text) = match is_trusted {
        true => (project.trust(), "is trusted: saving its sources builds it"),
        false => (project.revoke_trust(), "is not trusted: only `storm plugin build` builds it"),
    };
    let folder = folder.display();
    recorded.map_err(|error| {
        let help = "set STORM_CONFIG to the absolute path of a folder that is yours alone";
        Failure::machine(format!("cannot record whether `{folder}` is trusted: {error}"), Some(help))
    })?;
    Ok(output.end(true, json!({ "trusted": is_trusted }), &format!("{folder} {text}.")))
}

fn build(folder: &Path, output: &Output) -> Result<bool, Failure> {
    let component = compile(&open_and_trust(folder)?, output)?;
    // Loading checks at once that the plugin can describe itself, and fills the cache of compiled code for
    // the next command.
    let plugin = loader()?.plugin(&Location::Disk(component.clone()))?;
    let name = &plugin.description.name;
    let version = &plugin.description.version;
    let file = component.display().to_string();
    let details = json!({ "file": file, "name": name, "version": version, "bytes": plugin.size });
    Ok(output.end(
        true,
        details,
        &format!("Built {file}: {name} {version}, {} KiB.", plugin.size.div_ceil(1024)),
    ))
}

fn compile(project: &Project, output: &Output) -> Result<PathBuf, Failure> {
    project.require_trust()?;
    tracing::info!("building {}", project.component().display());
    let (compiler, name) = (compiler()?, Location::Disk(project.component()).stem());
    // A component that cannot describe itself is written as it is, and loading it then says why.
    let finish = |code: Vec<u8>| compiler.with_description(&name, &code).unwrap_or(code);
    Ok(project.build_with(if output.is_json() { Progress::Silent } else { Progress::Shown }, finish)?)
}
