//! Rebuilds the committed plugins: `cargo run --release --example rebuild`.
//!
//! The `cargo` on the path must have the wasm target. `STORM_WASM_TOOLCHAIN` can name the `bin`
//! folder of another toolchain to use.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> ExitCode {
    match rebuild() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn rebuild() -> Result<(), Box<dyn Error>> {
    let repository: PathBuf = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let target: PathBuf =
        env::var_os("CARGO_TARGET_DIR").map_or(repository.join("target"), PathBuf::from).join("plugins");
    let toolchain: Option<PathBuf> = env::var_os("STORM_WASM_TOOLCHAIN").map(PathBuf::from);
    for source in storm_kit::rebuild(&repository, &target, toolchain.as_deref())? {
        println!("{:<14}{:>5} KiB", source.name, source.component.metadata()?.len() / 1024);
    }
    Ok(())
}
