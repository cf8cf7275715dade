//! Reads a model with the files that it names.

use std::borrow::Cow;
use std::sync::Arc;

use storm_model::{FILE_BYTES, Model, ModelError};
use storm_protocol::ModelFiles;
use storm_world::Problem;

use super::Appearances;
use crate::tree::{Item, Text, Toml};
use crate::{Diagnostic, Location, Sources};

/// A parsed model, and the files that it was read from.
pub struct LoadedModel {
    pub files: Arc<ModelFiles>,
    pub model: Model,
}

/// The files that a model names must be in its `pack`. Without a pack they must be in `near`, if that
/// contains the model, or else in the model's folder.
pub fn read_model(
    file: &Location,
    pack: Option<&Location>,
    near: &Location,
    sources: &mut Sources,
) -> Result<LoadedModel, Problem> {
    let unusable = |problem: Problem| problem.within(format_args!("cannot use the model `{file}`"));
    let invalid = |error: ModelError| unusable(Problem::new(error.to_string()).help(error.help()));
    let mut read = |file: &Location| sources.read(file, pack, FILE_BYTES).map(Cow::into_owned);
    let mut files = ModelFiles { bytes: read(file)?, ..ModelFiles::default() };
    let wider = pack.unwrap_or(near);
    let bounds = if wider.contains(&file.folder()) { wider.clone() } else { file.folder() };
    for (path, is_needed) in storm_model::resource_paths(&files.bytes).map_err(invalid)? {
        let resource = file.folder().join(&path);
        if !is_needed {
            let bytes = bounds.contains(&resource).then(|| read(&resource).ok()).flatten();
            files.resources.extend(bytes.map(|bytes| (path, bytes)));
            continue;
        }
        if resource.is_file() && !bounds.contains(&resource) {
            let problem = Problem::new(format!("it names `{path}`, which is outside `{bounds}`"));
            return Err(unusable(problem.or_help("move that file beside the model, or export one GLB")));
        }
        files.resources.insert(path, read(&resource).map_err(unusable)?);
    }
    Ok(LoadedModel { model: Model::read(&files).map_err(invalid)?, files: Arc::new(files) })
}

/// The path of each model that a TOML file names, whether or not an object has that look.
pub(super) fn model_paths(item: &Item) -> Vec<Text> {
    match &item.value {
        Toml::List(items) => items.iter().flat_map(model_paths).collect(),
        Toml::Table(entries) => {
            let searched =
                entries.iter().filter(|(name, _)| !super::NAMED_BY_AUTHORS.contains(&name.value.as_str()));
            let model_path = item.get("model").and_then(|path| path.text().ok());
            searched.flat_map(|(_, item)| model_paths(item)).chain(model_path).collect()
        }
        _ => Vec::new(),
    }
}

impl Appearances {
    pub(crate) fn read_all_models(&self, sources: &mut Sources) -> Vec<Diagnostic> {
        let read = |path: &Text| {
            let (folder, pack) = self.path_context(path)?;
            Some(path.report(read_model(&folder.join(&path.value), pack, folder, sources).err()?))
        };
        self.model_paths.iter().filter_map(read).collect()
    }
}
