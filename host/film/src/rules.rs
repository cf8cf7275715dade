//! The caller's rules on which existing files may be replaced.

use std::path::Path;

use storm_files::Batch;

use crate::error::FilmError;

/// A kind of file that filming writes.
#[derive(Clone, Copy)]
pub enum FileKind {
    Film,
    Picture,
    ShotLog,
    Storyboard,
    Subtitles,
}

/// Tells earlier outputs from the user's own files.
pub trait FileRules {
    type Error: From<FilmError>;

    /// Written into the metadata of pictures and films, so that they can be recognised later.
    const MEDIA_SIGNATURE: &str;
    /// The same, as an element in the head of a storyboard's page.
    const STORYBOARD_SIGNATURE: &str;

    /// Whether the path holds an earlier output of this kind.
    fn is_at(&self, kind: FileKind, path: &Path) -> bool;

    /// The error for a path that holds something else.
    fn occupied_error(&self, kind: FileKind, path: &Path) -> Self::Error;

    fn require_replaceable(&self, kind: FileKind, path: &Path) -> Result<(), Self::Error>;

    /// Fails unless the path is in an existing folder, and is not itself a folder.
    fn require_output_path(&self, path: &Path) -> Result<(), Self::Error>;

    /// Checks that this output could be written, without writing it.
    fn check(&self, kind: FileKind, path: &Path) -> Result<(), Self::Error>;

    /// Adds a file to the batch, unless it would replace one of another kind.
    fn add(&self, kind: FileKind, batch: &mut Batch, path: &Path, bytes: &[u8]) -> Result<(), Self::Error>;
}
