//! Reads a model with the files that it names.

use std::borrow::Cow;
use std::sync::Arc;

use storm_model::{FILE_BYTES, Model, ModelError};
use storm_protocol::ModelFiles;
use storm_world::Problem;

use crate::Location;

pub struct ReadModel {
    pub files: Arc<ModelFiles>,
    pub model: Model,
}

/// A model may name files in its own folder, and in `pack` if it lies there. Each file that was tried
/// is added to `tried`.
pub fn read_model(file: &Location, pack: &Location, tried: &mut Vec<Location>) -> Result<ReadModel, Problem> {
    let unusable = |problem: Problem| problem.within(format_args!("cannot use the model `{file}`"));
    let faulty = |error: ModelError| unusable(Problem::new(error.to_string()).help(error.help()));
    let mut read = |file: &Location| {
        tried.push(file.clone());
        file.read(FILE_BYTES).map(Cow::into_owned).map_err(|error| file.unreadable(&error))
    };
    let mut files: ModelFiles = ModelFiles { bytes: read(file)?, ..ModelFiles::default() };
    let bounds: Location = if pack.contains(&file.folder()) { pack.clone() } else { file.folder() };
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
