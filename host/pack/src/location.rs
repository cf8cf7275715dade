use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

static BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/content.rs"));

/// A file or a folder, on disk or among the built-in packs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Disk(PathBuf),
    /// Its path under `content/`.
    BuiltIn(String),
}

impl Location {
    /// Either kind of slash separates folders, so that a pack works on every system.
    pub(crate) fn join(&self, relative: &str) -> Self {
        let relative: String = relative.replace('\\', "/");
        match self {
            Self::Disk(path) => Self::Disk(path.join(relative)),
            Self::BuiltIn(path) if path.is_empty() => Self::BuiltIn(relative),
            Self::BuiltIn(path) => Self::BuiltIn(format!("{path}/{relative}")),
        }
    }

    pub fn folder(&self) -> Self {
        match self {
            Self::Disk(path) if path.file_name().is_none() => Self::Disk(path.join("..")),
            Self::Disk(path) => Self::Disk(path.parent().map(Path::to_owned).unwrap_or_default()),
            Self::BuiltIn(path) => {
                Self::BuiltIn(path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned())
            }
        }
    }

    pub fn name(&self) -> String {
        let path: &Path = match self {
            Self::Disk(path) => path,
            Self::BuiltIn(path) => Path::new(path),
        };
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        let name: String = self.name();
        name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem).to_owned()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.name().rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn sibling(&self, extension: &str) -> Self {
        self.folder().join(&format!("{}.{extension}", self.stem()))
    }

    /// The same for every way of spelling the path.
    pub(crate) fn identity(&self) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(on_disk(path).canonicalize().unwrap_or_else(|_| path.clone())),
            Self::BuiltIn(_) => self.clone(),
        }
    }

    /// Whether something is this folder or lies within it, once links are followed.
    pub(crate) fn contains(&self, inner: &Self) -> bool {
        match (self.identity(), inner.identity()) {
            (Self::Disk(folder), Self::Disk(inner)) => inner.starts_with(folder),
            (Self::BuiltIn(folder), Self::BuiltIn(inner)) => Path::new(&inner).starts_with(folder),
            _ => false,
        }
    }

    pub(crate) fn is_file(&self) -> bool {
        match self {
            Self::Disk(path) => path.exists() && !path.is_dir(),
            Self::BuiltIn(path) => BUILT_IN.iter().any(|(name, _)| name == path),
        }
    }

    pub(crate) fn is_folder(&self) -> bool {
        match self {
            Self::Disk(path) => on_disk(path).is_dir(),
            Self::BuiltIn(_) => !self.entries().is_empty(),
        }
    }

    /// Sorted, and without the hidden files that editors leave.
    pub(crate) fn entries(&self) -> Vec<Self> {
        let mut names: Vec<String> = match self {
            Self::Disk(path) => {
                let entries = fs::read_dir(on_disk(path)).into_iter().flatten().flatten();
                entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
            }
            Self::BuiltIn(path) => {
                let prefix: String = if path.is_empty() { String::new() } else { format!("{path}/") };
                let inside =
                    BUILT_IN.iter().filter_map(|(name, _)| name.strip_prefix(&prefix)?.split('/').next());
                inside.map(str::to_owned).collect()
            }
        };
        names.sort();
        names.dedup();
        names.iter().filter(|name| !name.starts_with('.')).map(|name| self.join(name)).collect()
    }

    pub(crate) fn files(&self, extension: &str) -> Vec<Self> {
        self.entries().into_iter().filter(|entry| entry.has_extension(extension) && entry.is_file()).collect()
    }

    pub fn read(&self, bytes_at_most: u64) -> io::Result<Cow<'static, [u8]>> {
        let Self::Disk(path) = self else {
            let found = BUILT_IN.iter().find(|(name, _)| *self == Self::BuiltIn((*name).to_owned()));
            return found
                .map(|(_, bytes)| Cow::Borrowed(*bytes))
                .ok_or_else(|| io::ErrorKind::NotFound.into());
        };
        let mut bytes: Vec<u8> = Vec::new();
        io::Read::read_to_end(&mut io::Read::take(fs::File::open(path)?, bytes_at_most + 1), &mut bytes)?;
        if bytes.len() as u64 > bytes_at_most {
            return Err(io::Error::other(format!("it is larger than {} MiB", bytes_at_most >> 20)));
        }
        Ok(Cow::Owned(bytes))
    }

    /// Says why the file could not be read, and what may have been meant.
    pub fn unreadable(&self, error: &io::Error) -> storm_world::Problem {
        if error.kind() != io::ErrorKind::NotFound {
            return storm_world::Problem::new(format!("cannot read `{self}`: {error}"));
        }
        let help: Option<String> =
            storm_world::suggestion(&self.name(), self.folder().entries().iter().map(Self::name));
        storm_world::Problem::new(format!("there is no file `{self}`")).help(help)
    }
}

/// The folder of a bare file name is the empty path, which the system does not accept.
fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disk(path) => on_disk(path).display().fmt(formatter),
            Self::BuiltIn(path) => formatter.write_str(path),
        }
    }
}
