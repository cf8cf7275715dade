//! Runs a toolchain's program, and puts what it made in place.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::BuildError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The program's messages go to standard error as they come.
    Shown,
    /// They are kept, and given only if it fails.
    Silent,
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    /// How to install it.
    pub(crate) remedy: &'static str,
}

impl Tool {
    /// Gives its standard output.
    pub(crate) fn run(
        &self,
        command: &mut Command,
        folder: &Path,
        progress: Progress,
    ) -> Result<String, BuildError> {
        let errors: Stdio = if progress == Progress::Shown { Stdio::inherit() } else { Stdio::piped() };
        let output: Output =
            command.current_dir(folder).stdin(Stdio::null()).stderr(errors).output().map_err(|error| {
                match error.kind() {
                    _ if !folder.join(".").is_dir() => BuildError::Io(folder.to_owned(), error),
                    io::ErrorKind::NotFound => BuildError::Missing {
                        what: format!("`{}`", self.name),
                        remedy: self.remedy.to_owned(),
                    },
                    _ => BuildError::Io(self.name.into(), error),
                }
            })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let output: String = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        Err(BuildError::Failed { tool: self.name, folder: folder.to_owned(), output })
    }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whoever reads the file sees the old one or all of the new one.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A temporary file is private to its owner unless it is created like any other.
    let mut file = tempfile::Builder::new().make_in(folder_of(path), |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
