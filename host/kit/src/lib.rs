//! Builds Storm's own plugins into the components that are committed beside the content.
//!
//! Internal to Storm.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

const TARGET: &str = "wasm32-unknown-unknown";

/// Each folder of plugin crates, and where their components go.
const GROUPS: [(&str, &str); 3] = [
    ("plugins/standard", "content/standard/plugins"),
    ("plugins/examples", "tests/plugins"),
    ("plugins/testing", "tests/plugins"),
];

/// What every plugin is built from, besides its own folder.
const SHARED_SOURCES: [&str; 4] = ["wit", "plugins/sdk", "plugins/Cargo.toml", "plugins/Cargo.lock"];

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cargo could not build the plugins; if the target is missing, run `rustup target add {TARGET}`")]
    Cargo,
    #[error("{0} could not be made into a component: {1}")]
    Encode(String, String),
}

/// A plugin of this repository.
pub struct Source {
    pub name: String,
    folder: PathBuf,
    pub component: PathBuf,
}

impl Source {
    pub fn all(repository: &Path) -> io::Result<Vec<Self>> {
        let mut sources: Vec<Self> = Vec::new();
        for (group, destination) in GROUPS {
            for folder in sorted_entries(&repository.join(group))? {
                let name: String = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
                sources.push(Self {
                    component: repository.join(destination).join(format!("{name}.wasm")),
                    name,
                    folder,
                });
            }
        }
        Ok(sources)
    }

    /// Whether the committed component was built from the sources, SDK and WIT as they are now.
    pub fn is_fresh(&self, repository: &Path) -> io::Result<bool> {
        Ok(fs::read_to_string(self.stamp())?.trim() == self.hash(repository)?)
    }

    fn stamp(&self) -> PathBuf {
        self.component.with_extension("sources")
    }

    fn hash(&self, repository: &Path) -> io::Result<String> {
        let mut hasher: blake3::Hasher = blake3::Hasher::new();
        for path in SHARED_SOURCES.map(|shared| repository.join(shared)).iter().chain([&self.folder]) {
            hash_path(path, &mut hasher)?;
        }
        Ok(hasher.finalize().to_hex().to_string())
    }
}

/// Rebuilds every plugin, keeping cargo's own output in `target`. `toolchain` goes first on the path.
pub fn rebuild(
    repository: &Path,
    target: &Path,
    toolchain: Option<&Path>,
) -> Result<Vec<Source>, BuildError> {
    let home: PathBuf = std::env::home_dir().unwrap_or_default().join(".cargo");
    let registries: PathBuf =
        std::env::var_os("CARGO_HOME").map_or(home, PathBuf::from).join("registry").join("src");
    // Panic messages carry paths, and a committed file must not say where it was built.
    let mut remapped: Vec<(PathBuf, &str)> = vec![(repository.to_owned(), "storm")];
    remapped.extend(
        sorted_entries(&registries).unwrap_or_default().into_iter().map(|registry| (registry, "crates")),
    );
    let flags: Vec<String> =
        remapped.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())).collect();
    let inherited: OsString = std::env::var_os("PATH").unwrap_or_default();
    let path: Result<OsString, _> = std::env::join_paths(
        toolchain.map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited)),
    );
    let status: ExitStatus = Command::new("cargo")
        .env("PATH", path.map_err(io::Error::other)?)
        .args(["build", "--release", "--target", TARGET, "--target-dir"])
        .arg(target)
        .current_dir(repository.join("plugins"))
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\u{1f}"))
        .status()?;
    if !status.success() {
        return Err(BuildError::Cargo);
    }
    let sources: Vec<Source> = Source::all(repository)?;
    for source in &sources {
        let module: Vec<u8> =
            fs::read(target.join(TARGET).join("release").join(format!("{}.wasm", source.name)))?;
        let component: Result<Vec<u8>, _> = wit_component::ComponentEncoder::default()
            .validate(true)
            .module(&module)
            .and_then(|mut encoder| encoder.encode());
        fs::write(
            &source.component,
            component.map_err(|error| BuildError::Encode(source.name.clone(), format!("{error:#}")))?,
        )?;
        fs::write(source.stamp(), source.hash(repository)? + "\n")?;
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

fn hash_path(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|entry| hash_path(entry, hasher));
    }
    hasher.update(&fs::read(path)?);
    Ok(())
}
