//! Builds Storm's own plugins into the components that are committed beside the content.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::{BuildError, Progress, rust};

/// Each folder of plugin crates, and where their components go. A crate that is also a pack keeps its
/// component in its own folder.
const GROUPS: [(&str, &str); 7] = [
    ("plugins/standard", "content/standard/plugins"),
    ("plugins/electrical", "content/electrical/plugins"),
    ("plugins/handling", "content/handling/plugins"),
    ("plugins/mechanical", "content/mechanical/plugins"),
    ("plugins/nav2", "content/nav2/plugins"),
    ("plugins/examples", "tests/scenarios/plugins"),
    ("plugins/testing", "tests/scenarios/plugins"),
];

/// What every plugin is built from, besides its own folder.
const SHARED_SOURCES: [&str; 5] =
    ["wit", "plugins/sdk", "plugins/mesh", "plugins/Cargo.toml", "plugins/Cargo.lock"];

/// A plugin of this repository.
pub struct Source {
    pub name: String,
    folder: PathBuf,
    pub component: PathBuf,
}

impl Source {
    pub fn all(repository: &Path) -> io::Result<Vec<Self>> {
        let mut sources = Vec::new();
        for (group, destination) in GROUPS {
            for folder in sorted_entries(&repository.join(group))? {
                let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let is_pack = folder.join("pack.toml").is_file();
                let destination = if is_pack { folder.clone() } else { repository.join(destination) };
                sources.push(Self { component: destination.join(format!("{name}.wasm")), name, folder });
            }
        }
        Ok(sources)
    }

    /// Whether the committed component was built from the current sources, SDK and WIT.
    pub fn is_fresh(&self, repository: &Path) -> io::Result<bool> {
        Ok(fs::read_to_string(self.stamp())?.trim() == self.hash(repository)?)
    }

    fn stamp(&self) -> PathBuf {
        self.component.with_extension("sources")
    }

    fn hash(&self, repository: &Path) -> io::Result<String> {
        let mut hasher = blake3::Hasher::new();
        let crate_sources = ["Cargo.toml", "build.rs", "src"].map(|name| self.folder.join(name));
        let shared = SHARED_SOURCES.map(|shared| repository.join(shared));
        for path in shared.iter().chain(&crate_sources).filter(|path| path.exists()) {
            hash_path(path, &mut hasher)?;
        }
        Ok(hasher.finalize().to_hex().to_string())
    }
}

/// `finish` has the last word on each component, as in [`crate::Project::build_with`].
pub fn rebuild(repository: &Path, finish: impl Fn(Vec<u8>) -> Vec<u8>) -> Result<Vec<Source>, BuildError> {
    let built = rust::build(&repository.join("plugins"), Progress::Shown)?;
    let failed = |error: io::Error| BuildError::Io(repository.to_owned(), error);
    let sources = Source::all(repository).map_err(failed)?;
    for source in &sources {
        fs::write(&source.component, finish(rust::component(&source.folder, &built)?)).map_err(failed)?;
        source.hash(repository).and_then(|hash| fs::write(source.stamp(), hash + "\n")).map_err(failed)?;
    }
    Ok(sources)
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries: Vec<PathBuf> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    entries.retain(|entry| {
        !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "target")
    });
    entries.sort();
    Ok(entries)
}

pub(crate) fn hash_path(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|entry| hash_path(entry, hasher));
    }
    hasher.update(&fs::read(path)?);
    Ok(())
}
