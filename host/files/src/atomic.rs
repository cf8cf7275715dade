//! Atomic writes. A reader sees the old file or the whole new one, and a failure leaves nothing behind.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::TempPath;

use crate::scratch::{self, Scratch};

#[derive(Debug, thiserror::Error)]
#[error("cannot write `{}`: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Files that move to their destinations together, once all are complete. Dropping a batch without a commit
/// changes nothing on the disk.
#[derive(Default)]
pub struct Batch {
    /// Keyed by destination, with links followed.
    files: BTreeMap<PathBuf, Staged>,
    /// Temporary folders, keyed by their parents. A rename cannot cross file systems, so files are staged
    /// near their destinations.
    scratch: BTreeMap<PathBuf, Scratch>,
    obsolete: Vec<PathBuf>,
}

/// A file that waits in a temporary folder for the commit.
struct Staged {
    /// The destination as the caller wrote it, for messages.
    path: PathBuf,
    temporary: TempPath,
    may_replace: bool,
}

/// Makes or replaces a file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    let mut batch = Batch::default();
    batch.write(path, bytes)?;
    batch.commit()
}

/// Makes or replaces a file that only its owner can read or write.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    let mut batch = Batch::default();
    let (mut file, _) = batch.create(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600)).map_err(failed(path))?;
    file.write_all(bytes).map_err(failed(path))?;
    drop(file);
    batch.commit()
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    |cause| WriteError { path: path.to_owned(), cause }
}

/// The nearest folder that exists above a path, and the path itself with links followed.
fn resolve(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    let split = |folder: &Path| {
        let real = folder.canonicalize().ok()?;
        Some((real.clone(), real.join(path.strip_prefix(folder).ok()?)))
    };
    path.ancestors().skip(1).find_map(split).ok_or_else(|| io::ErrorKind::NotFound.into())
}

impl Batch {
    /// Returns an empty file, and the temporary path that it has until the commit.
    pub fn create(&mut self, path: &Path) -> Result<(File, PathBuf), WriteError> {
        self.stage(path, true).map_err(failed(path))
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        self.stage(path, true).and_then(|(mut file, _)| file.write_all(bytes)).map_err(failed(path))
    }

    /// Adds a file that must be new: the commit fails if anything is at this path by then.
    pub fn write_new(&mut self, path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        self.stage(path, false).and_then(|(mut file, _)| file.write_all(bytes)).map_err(failed(path))
    }

    /// Deletes a file after the batch's files are in place, unless one of them has replaced it.
    pub fn remove(&mut self, path: PathBuf) {
        self.obsolete.push(path);
    }

    fn stage(&mut self, path: &Path, may_replace: bool) -> io::Result<(File, PathBuf)> {
        let (folder, destination) = resolve(path)?;
        let earlier = fs::metadata(&destination).ok();
        let refusal = match &earlier {
            _ if self.files.contains_key(&destination) => Some("two outputs have this name"),
            // A rename would replace a device or a pipe, and would ignore a file's permissions.
            Some(earlier) if !earlier.is_file() => Some("it is not an ordinary file"),
            Some(earlier) if earlier.permissions().readonly() => Some("it is read-only"),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(io::Error::other(refusal));
        }
        let scratch = match self.scratch.entry(folder) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let scratch = Scratch::within(entry.key())?;
                entry.insert(scratch)
            }
        };
        let _uninterrupted = scratch::lock();
        // The file gets the default permissions, since tempfile's would make the result private.
        let created = tempfile::Builder::new().make_in(scratch.path(), |path| File::create_new(path))?;
        let (file, temporary) = created.into_parts();
        if let Some(earlier) = earlier {
            // Some file systems have no permissions to set.
            _ = file.set_permissions(earlier.permissions());
        }
        let temporary_path = temporary.to_path_buf();
        self.files.insert(destination, Staged { path: path.to_owned(), temporary, may_replace });
        Ok((file, temporary_path))
    }

    /// Moves the files into place, and makes any missing folders. Returns once the files are synced to the
    /// disk.
    pub fn commit(mut self) -> Result<(), WriteError> {
        for Staged { path, temporary, .. } in self.files.values() {
            let file = File::options().write(true).open(temporary);
            file.and_then(|file| file.sync_all()).map_err(failed(path))?;
        }
        let uninterrupted = scratch::lock();
        let is_replaced =
            |path: &PathBuf| path.canonicalize().is_ok_and(|real| self.files.contains_key(&real));
        self.obsolete.retain(|path| !is_replaced(path));
        let mut added = Vec::new();
        if let Err(error) = move_into_place(std::mem::take(&mut self.files), &mut added) {
            added.iter().rev().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path)));
            return Err(error);
        }
        self.obsolete.iter().try_for_each(|path| fs::remove_file(path).map_err(failed(path)))?;
        drop(uninterrupted);
        // A new name is durable only once its folder is synced. Some systems cannot sync a folder, so errors
        // are ignored.
        self.scratch.keys().for_each(|folder| _ = File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}

/// Moves staged files to their destinations. New files go first: they can fail on a full disk, and unlike a
/// replacement they can be undone.
fn move_into_place(files: BTreeMap<PathBuf, Staged>, added: &mut Vec<PathBuf>) -> Result<(), WriteError> {
    let (replacing, adding): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(destination, staged)| staged.may_replace && destination.exists());
    for (destination, Staged { path, temporary, may_replace }) in adding {
        let missing: Vec<&Path> =
            destination.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir_all(folder).map_err(failed(&path))?;
            added.push(folder.to_owned());
        }
        let persist = if may_replace { TempPath::persist } else { TempPath::persist_noclobber };
        persist(temporary, destination.clone()).map_err(|error| failed(&path)(error.error))?;
        added.push(destination);
    }
    replacing.into_iter().try_for_each(|(destination, Staged { path, temporary, .. })| {
        temporary.persist(destination).map_err(|error| failed(&path)(error.error))
    })
}
