//! Gathers a pack and the packs that it imports into a bundle.

use std::borrow::Cow;
use std::collections::BTreeMap;

use storm_files::bundle::{BUNDLE_BYTES, FORMAT, MANIFEST, Manifest, is_safe_path};
use storm_world::Problem;

use crate::sources::Release;
use crate::{Digest, Location, Sources};

/// Files whose names start with one of these are bundled, although nothing loads them.
const DOCUMENT_PREFIXES: [&str; 5] = ["readme", "license", "licence", "copying", "notice"];

/// An encoded bundle, and a summary of its contents.
pub struct EncodedBundle {
    pub bytes: Vec<u8>,
    pub hash: String,
    /// The name and version of each pack, the main pack first.
    pub packs: Vec<(String, Option<String>)>,
    pub files: Vec<String>,
}

/// `sources` are the files that were read to load `root`, with its scenarios and tests.
pub fn encode_bundle(root: &Location, mut sources: Sources) -> Result<EncodedBundle, Problem> {
    for pack in sources.packs.clone().into_keys().filter(|pack| !pack.is_built_in()) {
        let is_document = |file: &Location| {
            file.is_file()
                && DOCUMENT_PREFIXES.iter().any(|prefix| file.name().to_lowercase().starts_with(prefix))
        };
        for file in pack.entries().into_iter().filter(is_document) {
            sources.read(&file, Some(&pack), BUNDLE_BYTES)?;
        }
    }
    let release = |pack: &Location| {
        let found = sources.packs.iter().find(|(other, _)| other.canonical() == pack.canonical());
        let is_folder_name = |name: &str| is_safe_path(name) && !name.contains('/') && name != MANIFEST;
        found.map(|(_, release)| release).filter(|release| is_folder_name(&release.name)).ok_or_else(|| {
            Problem::new(format!("`{pack}` has no name that a folder could have"))
                .or_help("set `name` in its `pack.toml`")
        })
    };
    let is_bundled = |pack: &Location| !pack.is_built_in() || pack == root;
    let bundled_path = |pack: &Location, file: &Location| -> Result<String, Problem> {
        let inner = pack.path_to(file).filter(|inner| is_safe_path(inner));
        let inner = inner
            .ok_or_else(|| Problem::new(format!("the path of `{file}` would not work on every system")))?;
        Ok(format!("{}/{inner}", release(pack)?.name))
    };
    let mut manifest =
        Manifest { storm_bundle: FORMAT, pack: release(root)?.name.clone(), ..Manifest::default() };
    let mut files: BTreeMap<String, Cow<'_, [u8]>> = BTreeMap::new();
    for (pack, file) in sources.uses.iter().filter(|(pack, _)| is_bundled(pack)) {
        let bytes = file.read(BUNDLE_BYTES).map_err(|error| file.unreadable(&error))?;
        let name = bundled_path(pack, file)?;
        let digest = Digest::of(&bytes);
        if sources.digest(file) != Some(digest) {
            return Err(Problem::new(format!("`{file}` changed while it was being bundled")));
        }
        let Release { name: pack_name, version } = release(pack)?;
        if files.get(&name).is_some_and(|earlier| *earlier != bytes) {
            return Err(Problem::new(format!("two packs named `{pack_name}` differ in `{name}`")));
        }
        manifest.versions.insert(pack_name.clone(), version.as_ref().map(ToString::to_string));
        manifest.files.insert(name.clone(), digest.hash.to_hex().to_string());
        files.insert(name, bytes);
    }
    for ((pack, file, import), found) in &sources.imports {
        if is_bundled(pack) && !found.is_built_in() {
            let imports = manifest.imports.entry(bundled_path(pack, file)?).or_default();
            imports.insert(import.clone(), release(found)?.name.clone());
        }
    }
    let bytes = manifest.encode(&files)?;
    if bytes.len() as u64 > BUNDLE_BYTES {
        return Err(Problem::new(format!("a bundle can have {} MiB at most", BUNDLE_BYTES >> 20)));
    }
    let mut packs: Vec<(String, Option<String>)> = manifest.versions.into_iter().collect();
    packs.sort_by_key(|(name, _)| *name != manifest.pack);
    let hash = blake3::hash(&bytes).to_hex().to_string();
    Ok(EncodedBundle { hash, bytes, packs, files: files.into_keys().collect() })
}
