//! A folder with a plugin's sources. The built component is in that folder, and is named after it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use crate::tool::folder_of;
use crate::{BuildError, Progress, interpreted, rust, trust};

/// Folders that toolchains generate, which hold no sources.
const GENERATED: [&str; 4] = ["target", "node_modules", "__pycache__", "venv"];
const MAX_FOLDER_DEPTH: usize = 12;
/// A copy or a checkout writes files in any order, so a component may be this much older than its sources.
const COPYING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
}

/// A plugin's source folder, and its language.
pub struct Project {
    folder: PathBuf,
    name: OsString,
    language: Language,
    /// The user has trusted the folder in this process, whether or not that could be recorded.
    has_consent: bool,
}

impl Language {
    /// The file that marks a project, and the extension of its code.
    fn files(self) -> (&'static str, &'static str) {
        match self {
            Self::Rust => ("Cargo.toml", "rs"),
            Self::JavaScript => ("plugin.js", "js"),
            Self::Python => ("plugin.py", "py"),
        }
    }
}

impl Project {
    pub fn at(folder: &Path) -> Result<Self, BuildError> {
        let language = [Language::Rust, Language::JavaScript, Language::Python]
            .into_iter()
            .find(|language| folder.join(language.files().0).is_file());
        let real = folder.join(".").canonicalize().ok();
        let name = folder.file_name().or(real.as_deref().and_then(Path::file_name)).map(OsString::from);
        let (language, name) = language.zip(name).ok_or_else(|| BuildError::NoProject(folder.to_owned()))?;
        Ok(Self { folder: folder.to_owned(), name, language, has_consent: false })
    }

    /// The project that builds this component, if there is one.
    pub fn of_component(file: &Path) -> Option<Self> {
        Self::at(folder_of(file)).ok().filter(|project| project.component().file_name() == file.file_name())
    }

    pub fn component(&self) -> PathBuf {
        let mut name = self.name.clone();
        name.push(".wasm");
        self.folder.join(name)
    }

    /// Looks only at the path, so that it also works for a deleted file.
    pub fn is_source(&self, file: &Path) -> bool {
        let (marker, extension) = self.language.files();
        file.starts_with(&self.folder)
            && (file.ends_with(marker)
                || file.extension().is_some_and(|actual| actual == extension || actual == "wit"))
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut level = vec![self.folder.clone()];
        for _ in 0..MAX_FOLDER_DEPTH {
            let entries = std::mem::take(&mut level).into_iter().flat_map(fs::read_dir).flatten().flatten();
            for entry in entries {
                let name = entry.file_name().to_string_lossy().into_owned();
                if !name.starts_with('.') && !GENERATED.contains(&name.as_str()) {
                    if entry.file_type().is_ok_and(|kind| kind.is_dir()) { &mut level } else { &mut files }
                        .push(entry.path());
                }
            }
        }
        files.retain(|file| self.is_source(file));
        files
    }

    /// Whether the component is missing, or older than a source.
    pub fn is_stale(&self) -> bool {
        self.is_stale_by(Duration::ZERO)
    }

    fn is_stale_by(&self, time: Duration) -> bool {
        let modified = |file: &PathBuf| fs::metadata(file).and_then(|about| about.modified()).ok();
        modified(&self.component()).map(|built| built + time)
            < self.sources().iter().map(modified).max().flatten()
    }

    /// The error for the first listed component that is older than the sources beside it, or that they do not
    /// build.
    pub fn outdated(listed: &[&Path]) -> Option<BuildError> {
        listed.iter().find_map(|file| {
            let project = Self::at(folder_of(file)).ok()?;
            let is_built_here = |other: &&Path| other.file_name() == project.component().file_name();
            match listed.iter().any(is_built_here) {
                true => (is_built_here(file) && project.is_stale_by(COPYING_TIME))
                    .then(|| BuildError::Stale(file.to_path_buf())),
                false => (project.component().is_file())
                    .then(|| BuildError::Unlisted(file.to_path_buf(), project.component())),
            }
        })
    }

    /// Allows builds in this process and in later ones. If recording that fails, only this process may build.
    pub fn trust(&mut self) -> io::Result<()> {
        self.has_consent = true;
        trust::grant(&self.folder)
    }

    pub fn revoke_trust(&mut self) -> io::Result<()> {
        self.has_consent = false;
        trust::revoke(&self.folder)
    }

    pub fn require_trust(&self) -> Result<(), BuildError> {
        let is_trusted = self.has_consent || trust::is_granted(&self.folder);
        is_trusted.then_some(()).ok_or_else(|| BuildError::Untrusted(self.folder.clone()))
    }

    /// Builds the component, if the folder is trusted. A failed build leaves the component as it was.
    pub fn build(&self, progress: Progress) -> Result<PathBuf, BuildError> {
        self.build_with(progress, |component| component)
    }

    /// `finish` may add to the component before it is written.
    pub fn build_with(
        &self,
        progress: Progress,
        finish: impl FnOnce(Vec<u8>) -> Vec<u8>,
    ) -> Result<PathBuf, BuildError> {
        self.require_trust()?;
        let bytes = match self.language {
            Language::Rust => rust::component(&self.folder, &rust::build(&self.folder, progress)?)?,
            Language::JavaScript => interpreted::javascript(&self.folder)?,
            Language::Python => interpreted::python(&self.folder)?,
        };
        storm_files::write(&self.component(), &finish(bytes))
            .map_err(|error| BuildError::Io(error.path, error.cause))?;
        Ok(self.component())
    }
}
