//! Rebuilds the committed player: `cargo run --release --package storm-kit --features player --example player`.
//!
//! It needs Rust's wasm target, as `rebuild` does, and binaryen's `wasm-opt`. With `-- --quick` it takes
//! seconds and makes a larger player for trying changes out, which the tests refuse as stale.

use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use flate2::Compression;
use flate2::write::GzEncoder;
use storm_kit::{BuildError, player};
use wasm_bindgen_cli_support::Bindgen;

const GLUE: &str = "storm_web.js";
/// `tsc` checks the page's scripts against these.
const TYPES: &str = "storm_web.d.ts";
const MODULE: &str = "storm_web_bg.wasm";

fn main() -> ExitCode {
    match rebuild(std::env::args().any(|argument| argument == "--quick")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn rebuild(is_quick: bool) -> Result<(), Box<dyn Error>> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let explain = |error: BuildError| format!("{error}\n{}", error.help().unwrap_or_default());
    let compiled = player::compile(&repository, !is_quick).map_err(explain)?;
    let bound = compiled.with_file_name("bound");
    Bindgen::new()
        .input_path(&compiled)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(&bound)?;
    if !is_quick {
        player::shrink(&bound.join(MODULE)).map_err(explain)?;
    }
    let built = repository.join(player::BUILT);
    _ = fs::remove_dir_all(&built);
    fs::create_dir_all(&built)?;
    fs::copy(bound.join(TYPES), built.join(TYPES))?;
    for name in [GLUE, MODULE] {
        let level = if is_quick { Compression::fast() } else { Compression::best() };
        let mut encoder = GzEncoder::new(Vec::new(), level);
        encoder.write_all(&fs::read(bound.join(name))?)?;
        let compressed = encoder.finish()?;
        println!("{name:<20}{:>6} kB in gzip", compressed.len() / 1000);
        fs::write(built.join(format!("{name}.gz")), compressed)?;
    }
    if !is_quick {
        player::stamp(&repository)?;
    }
    Ok(())
}
