//! A pack and the packs that it imports, as one zip file. Each pack is in a folder of its name.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storm_world::Problem;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::{Location, Store};
use crate::Digest;

pub const BUNDLE_BYTES: u64 = 2 << 30;
const ZIP_SIGNATURE: &[u8; 4] = b"PK\x03\x04";
pub const FORMAT: u64 = 1;
pub const MANIFEST: &str = "storm-bundle.json";
/// The file that makes a folder a pack.
pub const PACK_MANIFEST: &str = "pack.toml";

/// The list of what a bundle holds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub storm_bundle: u64,
    /// The name of the pack that was bundled.
    pub pack: String,
    /// Each pack's version, keyed by its name.
    pub versions: BTreeMap<String, Option<String>>,
    /// The pack that each import refers to, keyed by the importing file and then by the import's text.
    pub imports: BTreeMap<String, BTreeMap<String, String>>,
    /// The BLAKE3 hash of each file.
    pub files: BTreeMap<String, String>,
}

/// A bundle that is held in memory and has been checked against its hashes. It is never unpacked to the disk.
#[derive(Debug)]
pub struct Bundle {
    pub path: PathBuf,
    /// The bundle's path in a recording's archive, if it came from a recording.
    pub(super) archived_at: Option<String>,
    pub digest: Digest,
    manifest: Manifest,
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

/// Whether a relative path stays within its starting folder on every operating system.
pub fn is_safe_path(path: &str) -> bool {
    !path.contains(['\\', ':', '\0']) && path.split('/').all(|step| !["", ".", ".."].contains(&step))
}

impl Manifest {
    /// Writes a bundle. The same files always give the same bytes: entries are sorted, not compressed, and have
    /// no dates.
    pub fn encode(&self, files: &BTreeMap<String, Cow<'_, [u8]>>) -> Result<Vec<u8>, Problem> {
        self.zip(files).map_err(|error| Problem::new(error.to_string()))
    }

    fn zip(&self, files: &BTreeMap<String, Cow<'_, [u8]>>) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o644);
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file(MANIFEST, options)?;
        serde_json::to_writer_pretty(&mut writer, self)?;
        for (name, bytes) in files {
            writer.start_file(name, options)?;
            writer.write_all(bytes)?;
        }
        Ok(writer.finish()?.into_inner())
    }
}

impl Bundle {
    /// Whether a file is a bundle. The first bytes decide, so the file's name does not matter.
    pub fn is_at(path: &Path) -> bool {
        let mut start: [u8; 4] = [0; 4];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *ZIP_SIGNATURE
    }

    /// Reads a bundle, and returns the folder of its main pack.
    pub fn open(path: &Path) -> Result<Location, Problem> {
        let file = Location::Disk(path.to_owned());
        let bytes = file.read(BUNDLE_BYTES).map_err(|error| file.unreadable(&error))?;
        Self::of_bytes(&file, &bytes)
    }

    /// Opens a file on disk or in a recording if it is a bundle, and returns the folder of its main pack.
    pub fn try_open(file: &Location) -> Option<Result<Location, Problem>> {
        if let Location::Stored(Store::Archive(files), path) = file.saved() {
            let bytes = files.get(path).filter(|bytes| bytes.starts_with(ZIP_SIGNATURE))?;
            return Some(Self::of_bytes(file.saved(), bytes));
        }
        file.on_disk().filter(|path| Self::is_at(path)).map(Self::open)
    }

    pub(super) fn of_bytes(file: &Location, bytes: &[u8]) -> Result<Location, Problem> {
        let path = file.on_disk().map_or_else(|| file.to_string().into(), Path::to_owned);
        let mut bundle = Self::read(&path, bytes)
            .map_err(|problem| problem.within(format_args!("cannot use the bundle `{file}`")))?;
        if let Location::Stored(Store::Archive(_), archived_at) = file {
            bundle.archived_at = Some(archived_at.clone());
        }
        let root = bundle.manifest.pack.clone();
        Ok(Location::Stored(Store::Bundle(Arc::new(bundle)), root))
    }

    fn read(path: &Path, bytes: &[u8]) -> Result<Self, Problem> {
        let damaged =
            |cause: &dyn std::fmt::Display| Problem::new(format!("it is damaged or cut short: {cause}"));
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
        if archive.index_for_name(MANIFEST).is_none() {
            return Err(Problem::new(format!("it is a zip file with no `{MANIFEST}`"))
                .or_help("make bundles with `storm bundle`"));
        }
        let mut files: BTreeMap<String, Vec<u8>> = BTreeMap::new();
        let mut room = bytes.len() as u64;
        for position in 0..archive.len() {
            let entry = archive.by_index(position).map_err(|error| match error {
                ZipError::CompressionMethodNotSupported(_) => {
                    Problem::new("it has been compressed").or_help("make it again with `storm bundle`")
                }
                _ => damaged(&error),
            })?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_symlink() || !is_safe_path(name.strip_suffix('/').unwrap_or(&name)) {
                return Err(Problem::new(format!("its entry `{name}` could lead outside it")));
            }
            // The total is limited to the file's size, since overlapping entries could otherwise fill the
            // memory.
            let mut content: Vec<u8> = Vec::new();
            let read = entry.take(room).read_to_end(&mut content);
            room -= read.map_err(|error| damaged(&format!("`{name}`: {error}")))? as u64;
            files.extend((!name.ends_with('/')).then_some((name, content)));
        }
        let listing: serde_json::Value = serde_json::from_slice(&files.remove(MANIFEST).unwrap_or_default())
            .map_err(|error| damaged(&error))?;
        if let Some(format) = listing["storm_bundle"].as_u64().filter(|format| *format != FORMAT) {
            let message = format!("it has format {format}, and this Storm reads format {FORMAT}");
            return Err(Problem::new(message).or_help("use a newer Storm"));
        }
        let manifest: Manifest = serde_json::from_value(listing).map_err(|error| damaged(&error))?;
        let hash_of =
            |name: &String| files.get(name).map(|content| blake3::hash(content).to_hex().to_string());
        let mut names = manifest.files.keys().chain(files.keys());
        if let Some(name) = names.find(|name| hash_of(name).as_ref() != manifest.files.get(*name)) {
            let message =
                format!("`{name}` does not match its hash: it was changed, added or lost after bundling");
            return Err(Problem::new(message));
        }
        if !files.contains_key(&format!("{}/{PACK_MANIFEST}", manifest.pack)) {
            return Err(damaged(&"its pack is missing"));
        }
        Ok(Self { path: path.to_owned(), archived_at: None, digest: Digest::of(bytes), manifest, files })
    }

    /// Encodes the bundle as a zip file again.
    pub(super) fn bytes(&self) -> Result<Vec<u8>, Problem> {
        let files = self.files.iter().map(|(name, bytes)| (name.clone(), bytes.as_slice().into()));
        self.manifest.encode(&files.collect())
    }

    /// The pack that an import in a bundled file refers to. None for a file outside any bundle.
    pub fn imported(file: &Location, import: &str) -> Option<Location> {
        let (bundle, path) = file.in_bundle()?;
        let pack = bundle.manifest.imports.get(path)?.get(import)?;
        Some(Location::Stored(Store::Bundle(bundle.clone()), pack.clone()))
    }
}

impl Ord for Bundle {
    fn cmp(&self, other: &Self) -> Ordering {
        self.digest.hash.as_bytes().cmp(other.digest.hash.as_bytes())
    }
}

impl PartialOrd for Bundle {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Bundle {}
