//! The files and folders that commands write.

mod kind;
pub(crate) mod recording;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path};

#[cfg(feature = "viewer")]
pub(crate) use kind::{MEDIA_SIGNATURE, STORYBOARD_SIGNATURE};
pub(crate) use kind::{OutputKind, PROOF_PREAMBLE};
use storm_files::{Batch, WriteError};
pub(crate) use storm_kit::shell_word;
use storm_world::Problem;

use crate::Failure;

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        let problem = Problem::new(error.to_string());
        match error.cause.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::Machine(problem.or_help("make room, or write to another disk"))
            }
            _ => problem.into(),
        }
    }
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> Failure {
    WriteError { path: path.to_owned(), cause }.into()
}

/// Checks that the path is in an existing folder and is not itself a folder, so that a command fails before
/// doing its work.
pub(crate) fn require_output_path(path: &Path) -> Result<(), Problem> {
    let has_folder = path::absolute(path).is_ok_and(|path| path.parent().is_some_and(Path::is_dir));
    let cause = match (has_folder, path.is_dir()) {
        (true, false) => return Ok(()),
        (false, _) => "there is no such folder",
        (_, true) => "it is a folder",
    };
    Err(Problem::new(format!("cannot write `{}`: {cause}", path.display())))
}

pub(crate) fn require_empty(folder: &Path) -> Result<(), Problem> {
    let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if folder.is_file() || fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_visible)) {
        let message = format!("`{}` is there already, and is not an empty folder", folder.display());
        return Err(Problem::new(message).or_help("choose another name"));
    }
    Ok(())
}

/// Fills a folder that is empty or new. `files` receives the folder's name. An existing hidden file, such as
/// a `.gitignore`, is left as it is.
pub(crate) fn populate(
    folder: &Path,
    files: impl FnOnce(&str) -> Vec<(String, Vec<u8>)>,
) -> Result<Vec<String>, Failure> {
    require_empty(folder)?;
    let real = folder.canonicalize().unwrap_or_default();
    let name = folder.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
    let mut batch = Batch::default();
    let mut written = Vec::new();
    for (path, bytes) in files(&name).into_iter().filter(|(path, _)| !folder.join(path).exists()) {
        batch.write_new(&folder.join(&path), &bytes)?;
        written.push(path);
    }
    batch.commit()?;
    Ok(written)
}
