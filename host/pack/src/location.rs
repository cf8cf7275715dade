//! One kind of path for files on disk, in the built-in packs, in bundles and in recordings.
use std::borrow::Cow;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use storm_world::Problem;

use crate::{Archive, Bundle, archive};

static BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/content.rs"));

/// A file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Disk(PathBuf),
    /// A path in a store. It has no `.`, and `..` only at the start, where it matches no file.
    Stored(Store, String),
}

/// A read-only set of files in memory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    /// The files under `content/`, which are embedded in the program.
    BuiltIn,
    Bundle(Arc<Bundle>),
    /// One file that Storm has generated, as its name and its text.
    Generated(Arc<(String, String)>),
    /// The files in a recording.
    Archive(Arc<Archive>),
}

impl Store {
    fn files(&self) -> Box<dyn Iterator<Item = (&str, &[u8])> + '_> {
        match self {
            Self::BuiltIn => Box::new(BUILT_IN.iter().copied()),
            Self::Archive(archive) => {
                Box::new(archive.files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)))
            }
            Self::Generated(file) => Box::new([(file.0.as_str(), file.1.as_bytes())].into_iter()),
            Self::Bundle(bundle) => {
                Box::new(bundle.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())))
            }
        }
    }
}

impl Location {
    pub(crate) fn built_in(path: &str) -> Self {
        Self::Stored(Store::BuiltIn, String::new()).join(path)
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self, Self::Stored(Store::BuiltIn, _))
            || matches!(self, Self::Stored(Store::Archive(_), path) if path.starts_with(archive::BUILT_IN))
    }

    pub fn on_disk(&self) -> Option<&Path> {
        if let Self::Disk(path) = self { Some(on_disk(path)) } else { None }
    }

    /// Either kind of slash separates folders, so that a pack works on every system.
    pub fn join(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match self {
            Self::Disk(path) => Self::Disk(path.join(relative)),
            Self::Stored(store @ Store::Archive(archive), path)
                if !path.is_empty() && (relative.starts_with('/') || relative.get(1..3) == Some(":/")) =>
            {
                Self::Stored(store.clone(), String::new()).join(&archive.locate(&relative))
            }
            Self::Stored(store, _) if relative.starts_with('/') => {
                Self::Stored(store.clone(), format!("..{relative}"))
            }
            Self::Stored(store, path) => {
                let mut steps = Vec::new();
                for step in path.split('/').chain(relative.split('/')) {
                    match step {
                        "" | "." => {}
                        ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
                        step => steps.push(step),
                    }
                }
                Self::Stored(store.clone(), steps.join("/"))
            }
        }
    }

    pub fn folder(&self) -> Self {
        match self {
            Self::Disk(path) if path.file_name().is_none() => Self::Disk(path.join("..")),
            Self::Disk(path) => Self::Disk(path.parent().map(Path::to_owned).unwrap_or_default()),
            Self::Stored(store, path) => {
                Self::Stored(store.clone(), path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned())
            }
        }
    }

    pub fn name(&self) -> String {
        let path = match self {
            Self::Disk(path) => path,
            Self::Stored(_, path) => Path::new(path),
        };
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        let name = self.name();
        name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem).to_owned()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.name().rsplit_once('.').is_some_and(|(_, actual)| actual.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn sibling(&self, extension: &str) -> Self {
        self.folder().join(&format!("{}.{extension}", self.stem()))
    }

    /// The canonical location, which is the same however the path is written. The file need not exist.
    pub(crate) fn canonical(&self) -> Self {
        let Self::Disk(path) = self else { return self.clone() };
        let path = path::absolute(on_disk(path)).unwrap_or_else(|_| path.clone());
        let resolved = path
            .ancestors()
            .find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
        Self::Disk(without_dots(&resolved.unwrap_or(path)))
    }

    /// Whether `inner` is this folder or lies within it, once links are followed.
    pub(crate) fn contains(&self, inner: &Self) -> bool {
        self.canonical().path_to(&inner.canonical()).is_some()
    }

    /// Refuses a file that is not within this pack's folder.
    pub fn require_contains(&self, file: &Self) -> Result<(), Problem> {
        if self.contains(file) {
            return Ok(());
        }
        let how = if self.path_to(file).is_some() { "is a link that leads" } else { "is" };
        Err(Problem::new(format!("`{file}` {how} outside the pack `{self}`"))
            .or_help("a pack uses only its own files: copy it in"))
    }

    /// The relative path from this folder to a location within it, without following links.
    pub(crate) fn path_to(&self, inner: &Self) -> Option<String> {
        let plain = |path: &PathBuf| path::absolute(on_disk(path)).ok().map(|path| without_dots(&path));
        let (folder, inner) = match (self, inner) {
            (Self::Disk(folder), Self::Disk(inner)) => (plain(folder)?, plain(inner)?),
            (Self::Stored(one, folder), Self::Stored(other, inner)) if one == other => {
                (folder.into(), inner.into())
            }
            _ => return None,
        };
        let steps = inner.strip_prefix(folder).ok()?.iter().map(|step| step.to_string_lossy());
        Some(steps.collect::<Vec<Cow<'_, str>>>().join("/"))
    }

    /// Reads the bundle from the disk again, and returns the same location in it. Other locations are
    /// unchanged.
    pub fn reopened(&self) -> Result<Self, Problem> {
        let Self::Stored(Store::Bundle(bundle), path) = self else { return Ok(self.clone()) };
        Ok(Bundle::open(&bundle.path)?.join(path.split_once('/').map_or("", |(_, inner)| inner)))
    }

    pub fn is_file(&self) -> bool {
        match self {
            Self::Disk(path) => path.exists() && !path.is_dir(),
            Self::Stored(store, path) => store.files().any(|(name, _)| name == path),
        }
    }

    pub(crate) fn is_folder(&self) -> bool {
        match self {
            Self::Disk(path) => on_disk(path).is_dir(),
            Self::Stored(..) => !self.entries().is_empty(),
        }
    }

    /// The folder's entries, sorted, and without the hidden files that editors leave.
    pub(crate) fn entries(&self) -> Vec<Self> {
        let mut names: Vec<String> = match self {
            Self::Disk(path) => {
                let entries = fs::read_dir(on_disk(path)).into_iter().flatten().flatten();
                entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
            }
            Self::Stored(store, path) => {
                let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
                let inside =
                    store.files().filter_map(|(name, _)| name.strip_prefix(&prefix)?.split('/').next());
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
        let bytes: Cow<'static, [u8]> = match self {
            Self::Disk(path) => {
                let mut bytes: Vec<u8> = Vec::new();
                io::Read::read_to_end(
                    &mut io::Read::take(fs::File::open(path)?, bytes_at_most + 1),
                    &mut bytes,
                )?;
                Some(bytes.into())
            }
            Self::Stored(Store::BuiltIn, path) => {
                BUILT_IN.iter().find(|(name, _)| name == path).map(|(_, bytes)| (*bytes).into())
            }
            Self::Stored(store, path) => {
                store.files().find(|(name, _)| name == path).map(|(_, bytes)| bytes.to_vec().into())
            }
        }
        .ok_or(io::ErrorKind::NotFound)?;
        if bytes.len() as u64 > bytes_at_most {
            return Err(io::Error::other(format!("it is larger than {} MiB", bytes_at_most >> 20)));
        }
        Ok(bytes)
    }

    /// Explains why the file could not be read, and suggests a similar name if the file is missing.
    pub fn unreadable(&self, error: &io::Error) -> Problem {
        if error.kind() != io::ErrorKind::NotFound {
            return Problem::new(format!("cannot read `{self}`: {error}"));
        }
        let help = storm_world::suggestion(&self.name(), self.folder().entries().iter().map(Self::name));
        Problem::new(format!("there is no file `{self}`")).help(help)
    }
}

/// The folder of a bare file name is the empty path, which the system does not accept.
fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        if step == Component::ParentDir { _ = plain.pop() } else { plain.push(step) }
    }
    plain
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disk(path) => on_disk(path).display().fmt(formatter),
            Self::Stored(Store::BuiltIn | Store::Generated(_), path) => formatter.write_str(path),
            Self::Stored(Store::Archive(_), path) => {
                formatter.write_str(path.split_once('/').map_or(path, |(_, inner)| inner))
            }
            Self::Stored(Store::Bundle(bundle), path) => {
                write!(formatter, "{}/{path}", bundle.path.display())
            }
        }
    }
}
