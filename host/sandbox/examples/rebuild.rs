//! Rebuilds the committed plugins: `cargo run --release --example rebuild`.
//!
//! The `cargo` on the path must have the wasm target. `STORM_WASM_TOOLCHAIN` can name the `bin`
//! folder of another toolchain to use.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use storm_kit::BuildError;
use storm_sandbox::Compiler;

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
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let explain = |error: BuildError| format!("{error}\n{}", error.help().unwrap_or_default());
    let compiler = Compiler::new(None)?;
    let finish = |code: Vec<u8>| compiler.with_description("plugin", &code).unwrap_or(code);
    for source in storm_kit::repository::rebuild(&repository, finish).map_err(explain)? {
        println!("{:<14}{:>5} KiB", source.name, source.component.metadata()?.len() / 1024);
    }
    Ok(())
}
