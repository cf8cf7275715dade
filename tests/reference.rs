//! Finds the reference material. Crates whose tests read it include this file by path.

use std::path::PathBuf;

/// Says that a test cannot run here, or fails where every test must.
pub(crate) fn skip(reason: &str) {
    assert!(std::env::var_os("STORM_NO_SKIPS").is_none(), "STORM_NO_SKIPS is set, and {reason}");
    // Straight to the terminal, since the harness hides what a passing test prints.
    _ = std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {reason}\n").as_bytes());
}

/// A file of the reference material, if this machine has that.
pub(crate) fn reference(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("STORM_CORPUS").map(PathBuf::from);
    folder.is_none().then(|| skip("STORM_CORPUS is not set"));
    Some(folder?.join(path))
}
