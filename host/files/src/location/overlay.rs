//! Unsaved edits, which are read in place of the files that they belong to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Location;

/// The contents of edited and new files, keyed by their canonical locations.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlay(BTreeMap<Location, Arc<[u8]>>);

impl Overlay {
    pub(super) fn get(&self, file: &Location) -> Option<&[u8]> {
        self.0.get(&file.canonical()).map(|bytes| &**bytes)
    }

    /// The names of a folder's entries that are edited files, or that hold some.
    pub(super) fn names_in(&self, folder: &Location) -> Vec<String> {
        let folder = folder.canonical();
        let inside = self.0.keys().filter_map(|file| folder.path_to(file)).filter(|path| !path.is_empty());
        inside.filter_map(|path| path.split('/').next().map(str::to_owned)).collect()
    }
}

impl Location {
    /// This location as it would be if the edits were saved. They replace any earlier edits.
    pub fn with_edits(&self, edits: impl IntoIterator<Item = (Self, Arc<[u8]>)>) -> Self {
        let edits = edits.into_iter().map(|(file, bytes)| (file.saved().canonical(), bytes));
        Self::Edited(Arc::new(Overlay(edits.collect())), Box::new(self.saved().clone()))
    }

    /// This location without its unsaved edits.
    pub fn saved(&self) -> &Self {
        if let Self::Edited(_, saved) = self { saved } else { self }
    }

    /// Whether this file's contents come from an unsaved edit.
    pub fn is_edited(&self) -> bool {
        matches!(self, Self::Edited(overlay, saved) if overlay.get(saved).is_some())
    }
}
