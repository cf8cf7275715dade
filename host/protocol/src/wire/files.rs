//! Takes the models and pictures out of a stage, and puts them back, so that a browser can cache them.

use std::sync::Arc;

use crate::{ModelFiles, Stage};

impl Stage {
    /// The contents of each file, in the order of [`Stage::file_hashes`].
    pub fn files(&self) -> impl Iterator<Item = &Vec<u8>> {
        let of_models =
            self.models.iter().flat_map(|model| [&model.bytes].into_iter().chain(model.resources.values()));
        of_models.chain(&self.pictures)
    }

    /// A copy in which each file is replaced by the next of `contents`, or is empty if they have run out.
    pub fn with_files(&self, mut contents: impl Iterator<Item = Vec<u8>>) -> Self {
        let mut next = || contents.next().unwrap_or_default();
        let replace = |model: &Arc<ModelFiles>| {
            let bytes = next();
            let resources = model.resources.keys().map(|path| (path.clone(), next())).collect();
            Arc::new(ModelFiles { bytes, resources })
        };
        let models = self.models.iter().map(replace).collect();
        Self { models, pictures: self.pictures.iter().map(|_| next()).collect(), ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_return_to_their_places() {
        let resources = [("a.bin".to_owned(), vec![2]), ("b.png".to_owned(), vec![3])].into();
        let model = Arc::new(ModelFiles { bytes: vec![1], resources });
        let stage = Stage { models: vec![model], pictures: vec![vec![4]], ..Stage::default() };
        let emptied = stage.with_files(std::iter::empty());
        assert_eq!(emptied.files().map(Vec::len).collect::<Vec<_>>(), [0; 4]);
        let restored = emptied.with_files(stage.files().cloned());
        assert_eq!((restored.models, restored.pictures), (stage.models, stage.pictures));
    }
}
