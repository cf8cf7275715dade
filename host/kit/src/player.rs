//! Builds the browser's player, and tells whether the committed build has the current sources.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::repository::hash_path;
use crate::tool::Tool;
use crate::{BuildError, Progress, rust};

/// The folder of the committed build.
pub const BUILT: &str = "host/classroom/page/player/built";
/// The crates of this repository that the player is made of.
const CRATES: [&str; 6] = ["model", "protocol", "render", "scene", "text", "web"];
const STAMP: &str = "sources";
const WASM_OPT: Tool = Tool { name: "wasm-opt", remedy: "install binaryen, which conda-forge has" };

/// Compiles the player, and returns its wasm file. Link-time optimisation makes it smaller, and takes minutes.
pub fn compile(repository: &Path, is_optimised: bool) -> Result<PathBuf, BuildError> {
    let mut arguments = vec!["rustc", "--package", "storm-web", "--profile", "web"];
    arguments.extend(["--", "-Clto=fat", "-Ccodegen-units=1"].into_iter().filter(|_| is_optimised));
    // With their bitcode kept, the same compiled dependencies serve both kinds of build.
    let built = rust::run_cargo(repository, &arguments, &["-Cembed-bitcode=yes"], Progress::Shown)?;
    built.into_iter().next().map(|(_, file)| file).ok_or_else(|| BuildError::NoModule(repository.to_owned()))
}

/// Makes a wasm file smaller, in place.
pub fn shrink(file: &Path) -> Result<(), BuildError> {
    let mut command = Command::new(WASM_OPT.name);
    command.args(["-Os", "--strip-debug", "--strip-producers", "--output"]).args([file, file]);
    WASM_OPT.run(&mut command, Path::new("."), Progress::Shown).map(drop)
}

/// Records that the committed build has the current sources.
pub fn stamp(repository: &Path) -> io::Result<()> {
    fs::write(repository.join(BUILT).join(STAMP), hash_sources(repository)? + "\n")
}

pub fn is_fresh(repository: &Path) -> io::Result<bool> {
    Ok(fs::read_to_string(repository.join(BUILT).join(STAMP))?.trim() == hash_sources(repository)?)
}

fn hash_sources(repository: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    for folder in CRATES.map(|name| repository.join("host").join(name)) {
        hash_path(&folder.join("Cargo.toml"), &mut hasher)?;
        hash_path(&folder.join("src"), &mut hasher)?;
    }
    Ok(hasher.finalize().to_hex().to_string())
}
