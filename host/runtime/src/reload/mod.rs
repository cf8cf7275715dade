//! Hot reload. A thread of its own watches, builds and loads; the session migrates and swaps between two ticks.

mod reloader;
mod swap;
mod watcher;

use std::sync::Arc;

pub use reloader::Reloader;
use storm_pack::Diagnostic;

use crate::Edition;

/// The result of loading files that have changed.
pub enum Reload {
    Ready { edition: Arc<Edition>, files: Vec<String> },
    Failed(Vec<Diagnostic>),
}
