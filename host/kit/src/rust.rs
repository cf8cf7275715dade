//! Builds Rust crates for wasm.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::tool::Tool;
use crate::{BuildError, Progress};

/// The first of these targets that is installed is used.
const TARGETS: [&str; 2] = ["wasm32-unknown-unknown", "wasm32-wasip2"];
const INSTALL: &str =
    "install Rust from https://rustup.rs, then run `rustup target add wasm32-unknown-unknown`";
const CARGO: Tool = Tool { name: "cargo", remedy: INSTALL };
const RUSTC: Tool = Tool { name: "rustc", remedy: INSTALL };

/// `STORM_WASM_TOOLCHAIN` can name the `bin` folder of a toolchain to use in place of the default.
fn command(tool: &Tool) -> Command {
    let mut command = Command::new(tool.name);
    if let Some(folder) = env::var_os("STORM_WASM_TOOLCHAIN") {
        let usual: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        command.envs(env::join_paths([folder.into()].into_iter().chain(usual)).map(|path| ("PATH", path)));
    }
    command
}

fn target(folder: &Path) -> Result<&'static str, BuildError> {
    let named = env::var_os("STORM_WASM_TOOLCHAIN").filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(named) = named.filter(|bin| !bin.join(format!("rustc{}", env::consts::EXE_SUFFIX)).is_file())
    {
        return Err(BuildError::Missing {
            what: format!("a `rustc` in `{}`", named.display()),
            remedy: "set STORM_WASM_TOOLCHAIN to a toolchain's `bin` folder, or unset it".to_owned(),
        });
    }
    let root = RUSTC.run(command(&RUSTC).args(["--print", "sysroot"]), folder, Progress::Silent)?;
    let is_there = |target: &&str| Path::new(root.trim()).join("lib/rustlib").join(target).is_dir();
    TARGETS.into_iter().find(is_there).ok_or_else(|| BuildError::Missing {
        what: format!("Rust's `{}` target", TARGETS[0]),
        remedy: format!("run `rustup target add {}`", TARGETS[0]),
    })
}

/// Flags that remap source paths. Panic messages contain paths, and a shipped file must not reveal where it
/// was built.
fn remap_flags(folder: &Path) -> Vec<String> {
    let home =
        env::var_os("CARGO_HOME").map_or(env::home_dir().unwrap_or_default().join(".cargo"), PathBuf::from);
    let registries = fs::read_dir(home.join("registry").join("src")).into_iter().flatten().flatten();
    let mut remapped: Vec<(PathBuf, &str)> = registries.map(|registry| (registry.path(), "crates")).collect();
    remapped.push((home, "cargo"));
    // Code that build scripts generate is in the target folder.
    let built = folder.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    remapped.extend(std::path::absolute(built).map(|built| (built, "target")));
    remapped.sort();
    remapped.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())).collect()
}

/// Builds the crate or the workspace in a folder. Returns each crate's folder, with its wasm file.
pub(crate) fn build(folder: &Path, progress: Progress) -> Result<Vec<(PathBuf, PathBuf)>, BuildError> {
    run_cargo(folder, &["build", "--release"], &[], progress)
}

/// Runs a cargo command that builds, and returns what `build` does. `flags` are for every crate's compiler.
pub(crate) fn run_cargo(
    folder: &Path,
    arguments: &[&str],
    flags: &[&str],
    progress: Progress,
) -> Result<Vec<(PathBuf, PathBuf)>, BuildError> {
    let target = target(folder)?;
    let flags: Value = remap_flags(folder).iter().map(String::as_str).chain(flags.iter().copied()).collect();
    let mut cargo = command(&CARGO);
    // An incremental build gives other bytes for the same source.
    cargo.env("CARGO_INCREMENTAL", "0");
    cargo.args(&arguments[..1]).args(["--message-format", "json-render-diagnostics", "--target", target]);
    cargo.arg("--config").arg(format!("target.{target}.rustflags = {flags}"));
    cargo.args((progress == Progress::Silent).then_some("--quiet")).args(&arguments[1..]);
    let module = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
        let file = files.find(|file| file.ends_with(".wasm"))?;
        let folder = Path::new(message["manifest_path"].as_str()?).parent()?;
        Some((folder.canonicalize().ok()?, PathBuf::from(file)))
    };
    Ok(CARGO.run(&mut cargo, folder, progress)?.lines().filter_map(module).collect())
}

/// Makes the component of the crate in a folder. `built` is the result of `build`.
pub(crate) fn component(folder: &Path, built: &[(PathBuf, PathBuf)]) -> Result<Vec<u8>, BuildError> {
    let found = built.iter().find(|(other, _)| folder.canonicalize().is_ok_and(|folder| folder == *other));
    let (_, file) = found.ok_or_else(|| BuildError::NoModule(folder.to_owned()))?;
    let bytes = fs::read(file).map_err(|error| BuildError::Io(file.clone(), error))?;
    // The linker of `wasm32-wasip2` makes a component by itself.
    if !bytes.starts_with(b"\0asm\x01\0\0\0") {
        return Ok(bytes);
    }
    let encoder = wit_component::ComponentEncoder::default().validate(true);
    let encoded = encoder.module(&bytes).and_then(|mut encoder| encoder.encode());
    encoded.map_err(|error| BuildError::Encode(file.clone(), format!("{error:#}")))
}
