//! Finds plugins, summarises them, and tests that they conform.

mod conformance;
mod summary;

use std::path::Path;

pub use conformance::{ConformanceEvent, ConformanceTester};
use storm_files::Location;
use storm_kit::Project;
use storm_pack::{Diagnostic, Loaded, Loader, Target};
use storm_world::Problem;
pub use summary::{needs, offers};

/// Why a plugin could not be examined.
pub enum PluginError {
    Input(Vec<Diagnostic>),
    /// A temporary file could not be written.
    Scratch(Problem),
}

impl<Error: Into<Diagnostic>> From<Error> for PluginError {
    fn from(error: Error) -> Self {
        Self::Input(vec![error.into()])
    }
}

/// The components that a path refers to: the file itself, a project's component, or those that a pack or a
/// bundle lists.
pub fn components(path: &Path, loader: &mut Loader) -> Result<Vec<Location>, PluginError> {
    let file = Location::Disk(path.to_owned());
    if let Ok(project) = Project::at(path) {
        return Ok(vec![Location::Disk(project.component())]);
    }
    let is_text = file.has_extension("toml");
    if file.has_extension("wasm") || (file.is_file() && !is_text && !storm_files::bundle::Bundle::is_at(path))
    {
        return Ok(vec![file]);
    }
    let target = Target::find(path)?;
    let Loaded { sources, diagnostics, .. } = loader.load(&target);
    let is_in_target = |file: &Location| {
        target.pack().map_or(file.on_disk().is_some(), |pack| pack.require_contains(file).is_ok())
    };
    let plugins: Vec<Location> = sources.plugins.into_iter().filter(is_in_target).collect();
    match (plugins.is_empty(), diagnostics.is_empty()) {
        (false, _) => Ok(plugins),
        (true, true) => Err(Problem::new(format!("`{}` has no plugin", path.display()))
            .or_help("start one with `storm plugin new DIR`")
            .into()),
        (true, false) => Err(PluginError::Input(diagnostics)),
    }
}
