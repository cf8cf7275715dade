//! A folder with a plugin's sources. Its component lies in it, under the folder's name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use crate::tool::folder_of;
use crate::{BuildError, Progress, interpreted, rust, trust};

/// What toolchains leave behind, and nobody edits.
const GENERATED: [&str; 4] = ["target", "node_modules", "__pycache__", "venv"];
const DEPTH: usize = 12;
/// A copy or a checkout writes its files in any order.
const COPYING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
}

pub struct Project {
    folder: PathBuf,
    name: OsString,
    language: Language,
    /// The user has trusted it in this run, whether or not that could be recorded.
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
        let language: Option<Language> = [Language::Rust, Language::JavaScript, Language::Python]
            .into_iter()
            .find(|language| folder.join(language.files().0).is_file());
        let real: Option<PathBuf> = folder.join(".").canonicalize().ok();
        let name: Option<OsString> =
            folder.file_name().or(real.as_deref().and_then(Path::file_name)).map(OsString::from);
        let (language, name) = language.zip(name).ok_or_else(|| BuildError::NoProject(folder.to_owned()))?;
        Ok(Self { folder: folder.to_owned(), name, language, has_consent: false })
    }

    /// The project that builds a file, if it lies in one.
    pub fn of_component(file: &Path) -> Option<Self> {
        Self::at(folder_of(file)).ok().filter(|project| project.component().file_name() == file.file_name())
    }

    pub fn component(&self) -> PathBuf {
        let mut name: OsString = self.name.clone();
        name.push(".wasm");
        self.folder.join(name)
    }

    /// Goes by the path alone, so that it holds for a file that has been deleted.
    pub fn is_source(&self, file: &Path) -> bool {
        let (marker, extension): (&str, &str) = self.language.files();
        file.starts_with(&self.folder)
            && (file.ends_with(marker)
                || file.extension().is_some_and(|own| own == extension || own == "wit"))
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        let (mut files, mut level): (Vec<PathBuf>, Vec<PathBuf>) = (Vec::new(), vec![self.folder.clone()]);
        for _ in 0..DEPTH {
            let entries = std::mem::take(&mut level).into_iter().flat_map(fs::read_dir).flatten().flatten();
            for entry in entries {
                let name: String = entry.file_name().to_string_lossy().into_owned();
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
        self.lags_by(Duration::ZERO)
    }

    fn lags_by(&self, time: Duration) -> bool {
        let modified = |file: &PathBuf| fs::metadata(file).and_then(|about| about.modified()).ok();
        modified(&self.component()).map(|built| built + time)
            < self.sources().iter().map(modified).max().flatten()
    }

    /// Why one of the components that a pack lists is not what the sources beside it would give.
    pub fn outdated(listed: &[&Path]) -> Option<BuildError> {
        listed.iter().find_map(|file| {
            let project: Self = Self::at(folder_of(file)).ok()?;
            let is_own = |other: &&Path| other.file_name() == project.component().file_name();
            match listed.iter().any(is_own) {
                true => (is_own(file) && project.lags_by(COPYING_TIME))
                    .then(|| BuildError::Stale(file.to_path_buf())),
                false => (project.component().is_file())
                    .then(|| BuildError::Unlisted(file.to_path_buf(), project.component())),
            }
        })
    }

    /// Lets it be built, in this run and in later ones. After an error, it can be built in this run alone.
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

    /// It must be trusted. A build that fails leaves the component as it was.
    pub fn build(&self, progress: Progress) -> Result<PathBuf, BuildError> {
        self.require_trust()?;
        let bytes: Vec<u8> = match self.language {
            Language::Rust => rust::component(&self.folder, &rust::build(&self.folder, progress)?)?,
            Language::JavaScript => interpreted::javascript(&self.folder)?,
            Language::Python => interpreted::python(&self.folder)?,
        };
        storm_files::write(&self.component(), &bytes)
            .map_err(|error| BuildError::Io(error.path, error.cause))?;
        Ok(self.component())
    }
}
