//! The user's cache and settings folders. Their contents decide which code runs, so no other user may be able
//! to change them.

use std::fs::{DirBuilder, Metadata};
use std::path::{Path, PathBuf};
use std::{env, io};

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    /// Other users can write to this path, which is the folder or one of its ancestors.
    #[error("other users can write to `{}`", .0.display())]
    Shared(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Storm's folder among this user's caches.
pub fn cache_folder() -> Option<PathBuf> {
    platform_folder("LOCALAPPDATA", "Library/Caches", ("XDG_CACHE_HOME", ".cache"))
}

/// Storm's folder among this user's settings, or the folder that `STORM_CONFIG` names.
pub fn config_folder() -> Option<PathBuf> {
    path_from_env("STORM_CONFIG")
        .or_else(|| platform_folder("APPDATA", "Library/Application Support", ("XDG_CONFIG_HOME", ".config")))
}

/// The path in an environment variable. A relative path is ignored, since it could lead into an untrusted
/// pack.
fn path_from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn platform_folder(windows: &str, macos: &str, (variable, unix): (&str, &str)) -> Option<PathBuf> {
    let home = || env::home_dir().filter(|path| path.is_absolute());
    let parent = match env::consts::OS {
        "windows" => path_from_env(windows)?,
        "macos" => home()?.join(macos),
        _ => path_from_env(variable).or_else(|| Some(home()?.join(unix)))?,
    };
    Some(parent.join("storm"))
}

/// Makes a folder if it is missing, and checks that no other user can change it. Returns its canonical path.
pub fn private_folder(folder: &Path) -> Result<PathBuf, FolderError> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let real = folder.canonicalize()?;
    for (height, folder) in real.ancestors().enumerate() {
        let metadata = folder.metadata()?;
        let is_safe = if height == 0 { is_private(&metadata) } else { protects_entries(&metadata) };
        if !is_safe {
            return Err(FolderError::Shared(folder.to_owned()));
        }
    }
    Ok(real)
}

/// Whether a file or a folder is this user's, and nobody else can write to it.
#[cfg(unix)]
pub fn is_private(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// Whether other users are unable to replace this user's entries in a folder.
#[cfg(unix)]
fn protects_entries(folder: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    // Many systems give each user a group of their own, with the same number, and let it write to new folders.
    let has_own_group = folder.gid() == user && rustix::process::getegid().as_raw() == user;
    let others = if has_own_group { 0o002 } else { 0o022 };
    let is_sticky = folder.mode() & 0o1000 != 0;
    [0, user].contains(&folder.uid()) && (is_sticky || folder.mode() & others == 0)
}

/// Access lists are not read, so this relies on the system to keep a user's profile private.
#[cfg(not(unix))]
pub fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(not(unix))]
use is_private as protects_entries;
