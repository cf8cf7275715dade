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
use crate::loading::loader;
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
    output.end(true, json!({ "files": files }), &text);
    Ok(true)
}

/// Opens a project and records trust in it. Creating a project or asking to build it shows that the user
/// trusts its folder.
fn open_and_trust(folder: &Path) -> Result<Project, BuildError> {
    let mut project = Project::at(folder)?;
    if let Err(error) = project.trust() {
        tracing::warn!(
            "saving will not build `{}`, since trust in it cannot be recorded: {error}",
            folder.display()
        );
    }
    Ok(project)
}

fn set_trust(folder: &Path, is_trusted: bool, output: &Output) -> Result<bool, Failure> {
    let mut project = Project::at(folder)?;
    let (recorded, text) = match is_trusted {
        true => (project.trust(), "is trusted: saving its sources builds it"),
        false => (project.revoke_trust(), "is not trusted: only `storm plugin build` builds it"),
    };
    recorded.map_err(|error| {
        let problem =
            Problem::new(format!("cannot record whether `{}` is trusted: {error}", folder.display()));
        Failure::Machine(
            problem.or_help("set STORM_CONFIG to the absolute path of a folder that is yours alone"),
        )
    })?;
    output.end(true, json!({ "trusted": is_trusted }), &format!("{} {text}.", folder.display()));
    Ok(true)
}

fn build(folder: &Path, output: &Output) -> Result<bool, Failure> {
    let component = compile(&open_and_trust(folder)?, output)?;
    // Loading checks at once that the plugin can describe itself, and fills the cache of compiled code for
    // the next command.
    let plugin = loader()?.plugin(&Location::Disk(component.clone()))?;
    let name = &plugin.description.name;
    let version = &plugin.description.version;
    let details = json!({ "file": component.display().to_string(), "name": name, "version": version, "bytes": plugin.size });
    output.end(
        true,
        details,
        &format!("Built {}: {name} {version}, {} KiB.", component.display(), plugin.size.div_ceil(1024)),
    );
    Ok(true)
}

fn compile(project: &Project, output: &Output) -> Result<PathBuf, BuildError> {
    project.require_trust()?;
    tracing::info!("building {}", project.component().display());
    project.build(if output.is_json() { Progress::Silent } else { Progress::Shown })
}
