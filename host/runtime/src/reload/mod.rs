//! Hot reload. A thread of its own watches, builds and loads; the session migrates and swaps between two ticks.

mod migration;
mod reloader;
mod watcher;

use std::sync::Arc;

pub(crate) use migration::{Reloaded, migrate};
pub use reloader::Reloader;
use storm_pack::Diagnostic;

use crate::ContentVersion;

/// The result of loading files that have changed.
pub enum Reload {
    Ready { version: Arc<ContentVersion>, files: Vec<String> },
    Failed(Vec<Diagnostic>),
}
