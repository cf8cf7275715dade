//! Runs a toolchain's program.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::BuildError;

/// Whether a build's messages are shown while it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The program's messages go to standard error as they come.
    Shown,
    /// The messages are captured, and returned only if the program fails.
    Silent,
}

/// An external program that a build needs.
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    /// How to install the program.
    pub(crate) remedy: &'static str,
}

impl Tool {
    /// Runs the command in a folder, and returns its standard output.
    pub(crate) fn run(
        &self,
        command: &mut Command,
        folder: &Path,
        progress: Progress,
    ) -> Result<String, BuildError> {
        let errors = if progress == Progress::Shown { Stdio::inherit() } else { Stdio::piped() };
        command.current_dir(folder).stdin(Stdio::null()).stderr(errors);
        let output = command.output().map_err(|error| match error.kind() {
            _ if !folder.join(".").is_dir() => BuildError::Io(folder.to_owned(), error),
            io::ErrorKind::NotFound => {
                BuildError::Missing { what: format!("`{}`", self.name), remedy: self.remedy.to_owned() }
            }
            _ => BuildError::Io(self.name.into(), error),
        })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let output = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        Err(BuildError::Failed { tool: self.name, folder: folder.to_owned(), output })
    }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A path, quoted if necessary so that it can be typed into a shell.
pub fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|next| next.is_alphanumeric() || "_-./".contains(next));
    if is_plain { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
