//! Temporary folders. A global list tracks them, since a signal ends the program without running destructors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io, mem};

static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A temporary folder that is removed when it is dropped, or by [`remove_all_scratch`].
pub struct Scratch(PathBuf);

/// Locks the list of folders. `remove_all_scratch` waits for this lock, so a signal never interrupts work
/// that holds it.
pub(crate) fn lock() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every temporary folder before the program exits. The lock stays held, so any thread that then
/// writes a file blocks for ever.
pub fn remove_all_scratch() {
    let folders = lock();
    folders.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    mem::forget(folders);
}

impl Scratch {
    /// Makes a folder in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        Self::within(&env::temp_dir())
    }

    pub fn within(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".storm-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut folders = lock();
        // tempfile's message names the random path, which would mean nothing to a user.
        let folder = builder.tempdir_in(parent).map_err(|error| error.kind())?.keep();
        folders.insert(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut folders = lock();
        _ = fs::remove_dir_all(&self.0);
        folders.remove(&self.0);
    }
}
