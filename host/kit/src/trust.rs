//! The folders in which the user lets Storm build.
//!
//! Trust is recorded among the user's settings, where no pack can write. Each folder has a separate file
//! there, so two commands at once cannot lose each other's entries. Trust does not extend to subfolders.

use std::path::{Path, PathBuf};
use std::{fs, io};

use storm_files::{config_folder, is_private, private_folder};

/// The file that records trust in a folder, and the folder's canonical path, which that file holds.
fn record(folder: &Path) -> io::Result<(PathBuf, Vec<u8>)> {
    let settings = config_folder().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let records = private_folder(&settings.join("trusted")).map_err(io::Error::other)?;
    let real = folder.join(".").canonicalize()?.into_os_string().into_encoded_bytes();
    Ok((records.join(blake3::hash(&real).to_hex().as_str()), real))
}

pub(crate) fn is_granted(folder: &Path) -> bool {
    record(folder).and_then(|(file, _)| file.symlink_metadata()).is_ok_and(|metadata| is_private(&metadata))
}

pub(crate) fn grant(folder: &Path) -> io::Result<()> {
    if is_granted(folder) {
        return Ok(());
    }
    let (file, real) = record(folder)?;
    storm_files::write_private(&file, &[&real, b"\n".as_slice()].concat()).map_err(io::Error::other)
}

pub(crate) fn revoke(folder: &Path) -> io::Result<()> {
    match fs::remove_file(record(folder)?.0) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
