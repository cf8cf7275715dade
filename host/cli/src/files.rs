//! The files and folders that commands write.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use storm_world::Problem;

/// Finds out before the work is done that its result could not be written.
pub(crate) fn require_place(path: &Path) -> Result<(), Problem> {
    let has_folder: bool = path::absolute(path).is_ok_and(|path| path.parent().is_some_and(Path::is_dir));
    match (has_folder, path.is_dir()) {
        (true, false) => Ok(()),
        (false, _) => {
            Err(Problem::new(format!("cannot write `{}`: there is no such folder", path.display())))
        }
        (_, true) => Err(Problem::new(format!("cannot write `{}`: it is a folder", path.display()))),
    }
}

/// Only an earlier file of the same `kind`, known by how it starts, may be written over.
pub(crate) fn require_replaceable(path: &Path, start: &[u8], kind: &str) -> Result<(), Problem> {
    require_place(path)?;
    match fs::read(path).is_ok_and(|own| !own.is_empty() && !own.trim_ascii_start().starts_with(start)) {
        true => Err(Problem::new(format!("`{}` is there already, and is not {kind}", path.display()))
            .or_help("choose another name with -o")),
        false => Ok(()),
    }
}

pub(crate) fn unwritable(path: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot write `{}`: {error}", path.display()))
}

/// A file that takes the place of an earlier one only once it is whole.
pub(crate) struct Pending {
    path: PathBuf,
    pub(crate) file: tempfile::NamedTempFile,
}

impl Pending {
    pub(crate) fn new(path: &Path) -> Result<Self, Problem> {
        let real: PathBuf =
            path.canonicalize().or_else(|_| path::absolute(path)).map_err(|error| unwritable(path, error))?;
        // Made as any file is, since a temporary one would be private.
        let file =
            tempfile::Builder::new().make_in(real.parent().unwrap_or(&real), |own| fs::File::create_new(own));
        Ok(Self { file: file.map_err(|error| unwritable(path, error))?, path: real })
    }

    pub(crate) fn keep(self) -> Result<(), Problem> {
        self.file.persist(&self.path).map(drop).map_err(|error| unwritable(&self.path, error.error))
    }
}

pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let mut pending: Pending = Pending::new(path)?;
    pending.file.write_all(bytes).map_err(|error| unwritable(path, error))?;
    pending.keep()
}

/// Fills a folder that is empty or new. `files` is given the folder's own name. A hidden file that is
/// there already, such as a `.gitignore`, is left as it is.
pub(crate) fn populate(
    folder: &Path,
    files: impl FnOnce(&str) -> Vec<(String, Vec<u8>)>,
) -> Result<Vec<String>, Problem> {
    let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if folder.is_file() || fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Err(Problem::new(format!(
            "`{}` is there already, and is not an empty folder",
            folder.display()
        ))
        .or_help("choose another name"));
    }
    let write = || -> io::Result<Vec<String>> {
        fs::create_dir_all(folder)?;
        let real: PathBuf = folder.canonicalize()?;
        let mut written: Vec<String> = Vec::new();
        for (path, bytes) in
            files(&folder.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy())
        {
            let file: PathBuf = folder.join(&path);
            if !file.exists() {
                fs::create_dir_all(file.parent().unwrap_or(folder))?;
                fs::write(file, bytes)?;
                written.push(path);
            }
        }
        Ok(written)
    };
    write().map_err(|error| Problem::new(format!("cannot create `{}`: {error}", folder.display())))
}

/// A path as it can be typed into a shell.
pub(crate) fn shell_word(path: &Path) -> String {
    let text: String = path.display().to_string();
    let is_plain: bool = text.chars().all(|next| next.is_alphanumeric() || "_-./".contains(next));
    if is_plain { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
