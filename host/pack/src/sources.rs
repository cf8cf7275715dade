//! The files that a load has read or looked for. A reload watches these files, and a bundle holds them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use storm_world::Problem;

use crate::limits::TEXT_FILE_BYTES;
use crate::{Diagnostic, Digest, Location, SourceFile};

/// Reads files for a load, and remembers each of them.
#[derive(Clone, Default)]
pub struct Sources {
    /// None for a file that was looked for and could not be read.
    digests: BTreeMap<Location, Option<Digest>>,
    /// The contents of the files on disk, since the files may change before a recording needs them.
    disk_contents: BTreeMap<Location, Arc<[u8]>>,
    /// Where the built-in packs are, if not in this program.
    pub(crate) built_in: Option<Location>,
    /// Folders that were listed, each with a name prefix and an extension. A new file that matches would be
    /// loaded.
    folders: BTreeSet<(Location, String, &'static str)>,
    /// Each pack, with a file that it has used.
    pub(crate) uses: BTreeSet<(Location, Location)>,
    pub(crate) packs: BTreeMap<Location, Release>,
    /// The pack that each import found, keyed by the importing pack, the importing file and the import's
    /// text.
    pub(crate) imports: BTreeMap<(Location, Location, String), Location>,
    /// The components that were listed, whether or not they exist.
    pub plugins: BTreeSet<Location>,
}

/// A pack's name and version.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Release {
    pub(crate) name: String,
    pub(crate) version: Option<semver::Version>,
}

impl Sources {
    /// Reads a file and records it. The file must lie within `pack`, if there is one.
    pub fn read(
        &mut self,
        file: &Location,
        pack: Option<&Location>,
        bytes_at_most: u64,
    ) -> Result<Cow<'static, [u8]>, Problem> {
        pack.map_or(Ok(()), |pack| pack.require_contains(file))?;
        let bytes = file.read(bytes_at_most);
        self.digests.insert(file.clone(), bytes.as_deref().ok().map(Digest::of));
        let bytes = bytes.map_err(|error| file.unreadable(&error))?;
        self.disk_contents.extend(file.on_disk().map(|_| (file.clone(), Arc::from(&*bytes))));
        self.uses.extend(pack.map(|pack| (pack.clone(), file.clone())));
        Ok(bytes)
    }

    pub fn read_text(
        &mut self,
        file: &Location,
        pack: Option<&Location>,
    ) -> Result<Arc<SourceFile>, Diagnostic> {
        let mut text = SourceFile::decode(&file.to_string(), &self.read(file, pack, TEXT_FILE_BYTES)?, 1)?;
        if let Some(text) = Arc::get_mut(&mut text) {
            text.home = pack.map(|pack| (file.folder(), pack.clone()));
        }
        Ok(text)
    }

    /// Whether a file exists. A missing file is recorded, so that creating it causes a reload.
    pub(crate) fn check_exists(&mut self, file: &Location) -> bool {
        if !file.is_file() {
            self.digests.entry(file.clone()).or_default();
        }
        file.is_file()
    }

    pub(crate) fn list(&mut self, folder: &Location, extension: &'static str) -> Vec<Location> {
        self.list_named(folder, "", extension)
    }

    /// Lists a folder and records it. The caller must read every file in the list, since the reloader takes
    /// an unread file for a new one, and would reload for ever.
    pub(crate) fn list_named(
        &mut self,
        folder: &Location,
        prefix: &str,
        extension: &'static str,
    ) -> Vec<Location> {
        self.folders.insert((folder.clone(), prefix.to_owned(), extension));
        matching_files(folder, prefix, extension)
    }

    pub(crate) fn digest(&self, file: &Location) -> Option<Digest> {
        *self.digests.get(file)?
    }

    pub(crate) fn built_in(&self, path: &str) -> Location {
        self.built_in.as_ref().map_or_else(|| Location::built_in(path), |root| root.join(path))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Location> {
        self.digests.iter().filter(|(_, digest)| digest.is_some()).map(|(file, _)| file)
    }

    /// Each file that was read, with the contents that it had then.
    pub(crate) fn contents(&self) -> impl Iterator<Item = (&Location, Result<Arc<[u8]>, Problem>)> {
        let stored =
            |file: &Location| file.read(u64::MAX - 1).map(Arc::from).map_err(|error| file.unreadable(&error));
        self.files()
            .map(move |file| (file, self.disk_contents.get(file).cloned().map_or_else(|| stored(file), Ok)))
    }

    pub fn merge(&mut self, other: &Self) {
        let Self { digests, disk_contents: kept, folders, uses, packs, imports, plugins, .. } = other.clone();
        self.digests.extend(digests);
        self.disk_contents.extend(kept);
        self.folders.extend(folders);
        self.uses.extend(uses);
        self.packs.extend(packs);
        self.imports.extend(imports);
        self.plugins.extend(plugins);
    }

    /// The files on disk, with their digests from when they were read. A bundle counts as one file, and a file
    /// that was read from an unsaved edit does not count.
    pub fn on_disk(&self) -> BTreeMap<PathBuf, Option<Digest>> {
        let on_disk = |(file, digest): (&Location, &Option<Digest>)| match file.saved() {
            Location::Disk(path) => (!file.is_edited()).then(|| (path.clone(), *digest)),
            _ => file.in_bundle().map(|(bundle, _)| (bundle.path.clone(), Some(bundle.digest))),
        };
        self.digests.iter().filter_map(on_disk).collect()
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().filter_map(|(folder, ..)| folder.on_disk().map(PathBuf::from))
    }

    /// The matching files that the listed folders currently hold.
    pub fn listed(&self) -> impl Iterator<Item = PathBuf> {
        let on_disk = self.folders.iter().filter(|(folder, ..)| folder.on_disk().is_some());
        let files = on_disk.flat_map(|(folder, prefix, extension)| matching_files(folder, prefix, extension));
        files.filter(|file| !file.is_edited()).filter_map(|file| file.on_disk().map(PathBuf::from))
    }
}

fn matching_files(folder: &Location, prefix: &str, extension: &str) -> Vec<Location> {
    folder.files(extension).into_iter().filter(|file| file.stem().starts_with(prefix)).collect()
}
