//! Reads a STEP file, with the files that it names, into one GLB. OpenCascade does the geometry, as a wasm module.
//!
//! Internal to Storm.

mod document;
mod glb;
mod kernel;
mod statements;

pub use document::Document;
pub use kernel::{Converted, Kernel};

/// The limit on a STEP file, and on all the files of one assembly together.
const FILE_BYTES: u64 = 256 << 20;
/// The limit on the parts of an assembly, with each copy counted.
const PLACED_AT_MOST: u64 = 20_000;
const MEMORY_BYTES: usize = 3 << 30;
