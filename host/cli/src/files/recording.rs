//! The file of `--record`. It is written during the run, so that a crash leaves everything up to that point.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{OutputKind, require_output_path, unwritable};
use crate::Failure;

/// Opens the file to record to. An earlier recording at this path is kept under another name.
pub(crate) fn create(path: &Path) -> Result<File, Failure> {
    require_output_path(path)?;
    OutputKind::Recording.require_replaceable(path)?;
    let failed = |error| unwritable(path, error);
    if OutputKind::Recording.is_at(path) {
        let kept = set_aside(path).map_err(failed)?;
        tracing::warn!("`{}` held an earlier attempt, which is kept as `{}`", path.display(), kept.display());
    }
    // An empty file, a pipe or a device is written to as it is.
    let file = if path.exists() { File::options().write(true).open(path) } else { File::create_new(path) };
    file.map_err(failed)
}

/// Renames `a.rec` to the first of `a.1.rec`, `a.2.rec` and so on that is free.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut number = 0_u64;
    loop {
        number += 1;
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(".{number}"));
        let kept = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
        // A rename would replace an existing file, so the name is first reserved by creating it.
        match File::create_new(&kept).map(drop) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
            taken => taken?,
        }
        fs::rename(path, &kept).inspect_err(|_| _ = fs::remove_file(&kept))?;
        return Ok(kept);
    }
}

/// Removes the empty file that is left when a full disk has no room for a recording's first line.
pub(crate) fn remove_if_empty(path: &Path) {
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0) {
        _ = fs::remove_file(path);
    }
}
