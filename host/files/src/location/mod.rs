//! One kind of path for files on disk, in the built-in packs, in bundles, in recordings and in memory.

pub mod archive;
pub mod bundle;
mod overlay;
mod store;

use std::borrow::Cow;
use std::io::Read;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use bundle::Bundle;
use overlay::Overlay;
pub use store::{Files, Store};
use storm_world::{Problem, Suggestion};

/// A file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Disk(PathBuf),
    /// A path in a store. It has no `.`, and `..` only at the start, where it matches no file.
    Stored(Store, String),
    /// Another location, seen through unsaved edits. Every location that is reached from it sees them too.
    Edited(Arc<Overlay>, Box<Self>),
}

impl Location {
    pub fn built_in(path: &str) -> Self {
        Self::Stored(Store::BuiltIn, String::new()).join(path)
    }

    /// The folder that holds these files, which exist only in memory.
    pub fn in_memory<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let files = files.into_iter().map(|(path, text)| (path.to_owned(), text.as_bytes().into()));
        Self::Stored(Store::Memory(Arc::new(files.collect())), String::new())
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.saved(), Self::Stored(Store::BuiltIn, _))
            || matches!(self.saved(), Self::Stored(Store::Archive(_), path) if path.starts_with(archive::BUILT_IN))
    }

    pub fn on_disk(&self) -> Option<&Path> {
        if let Self::Disk(path) = self.saved() { Some(on_disk(path)) } else { None }
    }

    /// The bundle that holds this location, and the location's path in it.
    pub fn in_bundle(&self) -> Option<(&Arc<Bundle>, &str)> {
        if let Self::Stored(Store::Bundle(bundle), path) = self.saved() { Some((bundle, path)) } else { None }
    }

    /// Either kind of slash separates folders, so that a pack works on every system.
    pub fn join(&self, relative: &str) -> Self {
        let relative = relative.replace('\\', "/");
        match self {
            Self::Disk(path) => Self::Disk(path.join(relative)),
            Self::Edited(overlay, saved) => Self::Edited(overlay.clone(), Box::new(saved.join(&relative))),
            Self::Stored(store @ Store::Archive(files), path)
                if !path.is_empty() && (relative.starts_with('/') || relative.get(1..3) == Some(":/")) =>
            {
                Self::Stored(store.clone(), String::new()).join(&archive::locate(files, &relative))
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
            Self::Edited(overlay, saved) => Self::Edited(overlay.clone(), Box::new(saved.folder())),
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
            Self::Edited(_, saved) => return saved.name(),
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

    pub fn sibling(&self, extension: &str) -> Self {
        self.folder().join(&format!("{}.{extension}", self.stem()))
    }

    /// The canonical location, which is the same however the path is written. The file need not exist, and
    /// unsaved edits are left behind.
    pub fn canonical(&self) -> Self {
        let Self::Disk(path) = self.saved() else { return self.saved().clone() };
        let path = path::absolute(on_disk(path)).unwrap_or_else(|_| path.clone());
        let resolved = path
            .ancestors()
            .find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
        Self::Disk(without_dots(&resolved.unwrap_or(path)))
    }

    /// Whether `inner` is this folder or lies within it, once links are followed.
    pub fn contains(&self, inner: &Self) -> bool {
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
    pub fn path_to(&self, inner: &Self) -> Option<String> {
        let plain = |path: &PathBuf| path::absolute(on_disk(path)).ok().map(|path| without_dots(&path));
        let (folder, inner) = match (self.saved(), inner.saved()) {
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
            Self::Edited(_, saved) => self.is_edited() || saved.is_file(),
        }
    }

    pub fn is_folder(&self) -> bool {
        match self {
            Self::Disk(path) => on_disk(path).is_dir(),
            Self::Stored(..) => !self.entries().is_empty(),
            Self::Edited(overlay, saved) => saved.is_folder() || !overlay.names_in(saved).is_empty(),
        }
    }

    /// The folder's entries, sorted, and without the hidden files that editors leave.
    pub fn entries(&self) -> Vec<Self> {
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
            Self::Edited(overlay, saved) => {
                saved.entries().iter().map(Self::name).chain(overlay.names_in(saved)).collect()
            }
        };
        names.sort();
        names.dedup();
        names.iter().filter(|name| !name.starts_with('.')).map(|name| self.join(name)).collect()
    }

    pub fn files(&self, extension: &str) -> Vec<Self> {
        self.entries().into_iter().filter(|entry| entry.has_extension(extension) && entry.is_file()).collect()
    }

    pub fn read(&self, bytes_at_most: u64) -> io::Result<Cow<'static, [u8]>> {
        let too_large = || {
            io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is larger than {} MiB", bytes_at_most >> 20),
            )
        };
        let bytes: Cow<'static, [u8]> = match self {
            Self::Disk(path) if fs::metadata(path)?.len() > bytes_at_most => return Err(too_large()),
            Self::Disk(path) => {
                let mut bytes = Vec::new();
                fs::File::open(path)?.take(bytes_at_most + 1).read_to_end(&mut bytes)?;
                Some(bytes.into())
            }
            Self::Stored(store, path) => store.read(path),
            Self::Edited(overlay, saved) => match overlay.get(saved) {
                Some(bytes) => Some(bytes.to_vec().into()),
                None => return saved.read(bytes_at_most),
            },
        }
        .ok_or(io::ErrorKind::NotFound)?;
        if bytes.len() as u64 > bytes_at_most {
            return Err(too_large());
        }
        Ok(bytes)
    }

    /// Explains why the file could not be read, and suggests a similar name if the file is missing.
    pub fn unreadable(&self, error: &io::Error) -> Problem {
        if error.kind() != io::ErrorKind::NotFound {
            return Problem::new(format!("cannot read `{self}`: {error}"));
        }
        let nearby = Suggestion::find(&self.name(), self.folder().entries().iter().map(Self::name));
        Problem::new(format!("there is no file `{self}`")).suggest(nearby)
    }
}

/// The folder of a bare file name is the empty path, which the system does not accept.
fn on_disk(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn without_dots(path: &Path) -> PathBuf {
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
            Self::Stored(Store::BuiltIn | Store::Memory(_), path) => formatter.write_str(path),
            Self::Edited(_, saved) => saved.fmt(formatter),
            Self::Stored(Store::Archive(_), path) => {
                formatter.write_str(path.split_once('/').map_or(path, |(_, inner)| inner))
            }
            Self::Stored(Store::Bundle(bundle), path) => {
                write!(formatter, "{}/{path}", bundle.path.display())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Location) -> Vec<String> {
        folder.entries().iter().map(Location::name).collect()
    }

    #[test]
    fn a_path_that_climbs_out_of_a_folder_is_refused() {
        let pack = Location::in_memory([("pack/a.toml", "a"), ("b.toml", "b")]).join("pack");
        assert!(pack.require_contains(&pack.join("types\\..\\a.toml")).is_ok());
        let problem = pack.require_contains(&pack.join("../b.toml")).unwrap_err();
        assert_eq!(problem.message, "`b.toml` is outside the pack `pack`");
        assert!(!pack.join("/b.toml").is_file());
    }

    #[test]
    fn unsaved_edits_replace_and_add_files_and_leave_the_disk_alone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.toml"), "saved").unwrap();
        fs::write(folder.path().join("b.toml"), "untouched").unwrap();
        let saved = Location::Disk(folder.path().to_owned());
        let edits = ["a.toml", "types/new.toml"].map(|path| (saved.join(path), b"edited".as_slice().into()));
        let edited = saved.with_edits(edits);

        assert_eq!(names(&edited), ["a.toml", "b.toml", "types"]);
        assert_eq!(names(&edited.join("types")), ["new.toml"]);
        assert_eq!(&*edited.join("b.toml").sibling("toml").read(100).unwrap(), b"untouched");
        assert_eq!(&*edited.join("./a.toml").read(100).unwrap(), b"edited");
        assert!(edited.join("a.toml").read(3).is_err());
        assert_eq!(&*saved.join("a.toml").read(100).unwrap(), b"saved");
    }
}
