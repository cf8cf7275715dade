//! Reads a model with the files that it names.

use std::borrow::Cow;
use std::sync::Arc;

use storm_model::{FILE_BYTES, Model, ModelError};
use storm_protocol::ModelFiles;
use storm_world::Problem;

use crate::tree::{Item, Text, Toml};
use crate::{Diagnostic, Location, Scenario, Sources};

pub struct ReadModel {
    pub files: Arc<ModelFiles>,
    pub model: Model,
}

/// A model may name files in its `pack`. Without one: in its own folder, and in `near` if it lies there.
pub fn read_model(
    file: &Location,
    pack: Option<&Location>,
    near: &Location,
    sources: &mut Sources,
) -> Result<ReadModel, Problem> {
    let unusable = |problem: Problem| problem.within(format_args!("cannot use the model `{file}`"));
    let faulty = |error: ModelError| unusable(Problem::new(error.to_string()).help(error.help()));
    let mut read = |file: &Location| sources.read(file, pack, FILE_BYTES).map(Cow::into_owned);
    let mut files: ModelFiles = ModelFiles { bytes: read(file)?, ..ModelFiles::default() };
    let bounds: Location = pack
        .or(Some(near))
        .filter(|wider| wider.contains(&file.folder()))
        .map_or(file.folder(), Clone::clone);
    for path in storm_model::resource_paths(&files.bytes).map_err(faulty)? {
        let resource: Location = file.folder().join(&path);
        if resource.is_file() && !bounds.contains(&resource) {
            let problem: Problem = Problem::new(format!("it names `{path}`, which is outside `{bounds}`"));
            return Err(unusable(
                problem.help("move that file beside the model, or export one GLB".to_owned()),
            ));
        }
        files.resources.insert(path, read(&resource).map_err(unusable)?);
    }
    Ok(ReadModel { model: Model::read(&files).map_err(faulty)?, files: Arc::new(files) })
}

/// Each model that a file names, whether or not an object has that look.
pub(super) fn model_paths(item: &Item) -> Vec<Text> {
    match &item.value {
        Toml::List(items) => items.iter().flat_map(model_paths).collect(),
        Toml::Table(entries) => {
            let open =
                entries.iter().filter(|(name, _)| !super::NAMED_BY_AUTHORS.contains(&name.value.as_str()));
            let own: Option<Text> = item.get("model").and_then(|path| path.text().ok());
            open.flat_map(|(_, item)| model_paths(item)).chain(own).collect()
        }
        _ => Vec::new(),
    }
}

impl Scenario {
    /// Reads the models of types that it has no object of too, since those who import it may have.
    pub fn read_all_models(&self, sources: &mut Sources) -> Vec<Diagnostic> {
        let read = |path: &Text| {
            let (folder, pack): (&Location, Option<&Location>) = self.appearances.home(path)?;
            Some(path.report(read_model(&folder.join(&path.value), pack, folder, sources).err()?))
        };
        self.appearances.model_paths.iter().filter_map(read).collect()
    }
}
