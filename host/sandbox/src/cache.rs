//! Caches compiled code between runs. A failure here only makes loading slower.
//!
//! wasmtime's own cache has no checksum, so it could run code that a disk has damaged.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use storm_files::{FolderError, is_private, private_folder};
use wasmtime::component::Component;
use wasmtime::{Engine, Module};

use crate::limits::CACHE_BYTES;

const EXTENSION: &str = "storm-code";

/// Compiled code that can be cached.
#[expect(unsafe_code, reason = "wasmtime cannot verify machine code")]
pub trait Compiled: Sized {
    fn serialize(&self) -> wasmtime::Result<Vec<u8>>;
    /// # Safety
    /// The code must be what `serialize` gave.
    unsafe fn deserialize(engine: &Engine, code: &[u8]) -> wasmtime::Result<Self>;
}

macro_rules! compiled {
    ($($name:ty),*) => {$(
        #[expect(unsafe_code, reason = "wasmtime cannot verify machine code")]
        impl Compiled for $name {
            fn serialize(&self) -> wasmtime::Result<Vec<u8>> {
                self.serialize()
            }

            unsafe fn deserialize(engine: &Engine, code: &[u8]) -> wasmtime::Result<Self> {
                // SAFETY: the caller promises what wasmtime asks for.
                unsafe { Self::deserialize(engine, code) }
            }
        }
    )*};
}
compiled!(Component, Module);

pub struct Cache {
    folder: PathBuf,
    /// A hash of the compiler's version and settings, and of the processor's features.
    engine: u64,
}

impl Cache {
    /// Machine code runs outside the sandbox, so a folder that others can write to is not used at all.
    pub fn open(folder: &Path, engine: &Engine) -> Option<Self> {
        let explain = |error: &FolderError| match error {
            FolderError::Shared(_) => tracing::warn!(
                "plugins are compiled afresh, since {error}: make it yours alone, or set STORM_CACHE to a folder that is"
            ),
            FolderError::Io(_) => tracing::debug!("compiled code is not being cached: {error}"),
        };
        let folder = private_folder(folder).inspect_err(explain).ok()?;
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Some(Self { folder, engine: hasher.finish() })
    }

    fn path(&self, source: &blake3::Hash) -> PathBuf {
        self.folder.join(format!("{}-{:016x}.{EXTENSION}", source.to_hex(), self.engine))
    }

    pub fn get<Code: Compiled>(&self, engine: &Engine, source: &blake3::Hash) -> Option<Code> {
        let path = self.path(source);
        let mut file = File::open(&path).ok()?;
        // Another user may have put the file there before the folder was made private.
        if !file.metadata().is_ok_and(|metadata| is_private(&metadata)) {
            tracing::info!("other users can write to `{}`, so its plugin is compiled again", path.display());
            _ = fs::remove_file(&path);
            return None;
        }
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let verified = entry.split_first_chunk().filter(|(sum, code)| checksum(source, code) == **sum);
        let Some((_, code)) = verified else {
            tracing::info!("`{}` is damaged, so its plugin is compiled again", path.display());
            return None;
        };
        #[expect(
            clippy::disallowed_methods,
            reason = "the time only decides which entries are dropped first"
        )]
        let _ =
            File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        // SAFETY: the checksum shows that this is what `put` wrote, in a file that only this user can write.
        #[expect(unsafe_code, reason = "wasmtime cannot verify machine code")]
        unsafe { Code::deserialize(engine, code) }.ok()
    }

    pub fn put(&self, source: &blake3::Hash, compiled: &impl Compiled) {
        let store = || -> wasmtime::Result<()> {
            let code = compiled.serialize()?;
            let entry = [checksum(source, &code).as_bytes(), code.as_slice()].concat();
            storm_files::write_private(&self.path(source), &entry)?;
            Ok(self.trim()?)
        };
        _ = store().inspect_err(|error| tracing::debug!("compiled code is not being cached: {error:#}"));
    }

    /// Removes the least recently used entries, until the cache is within its limit.
    fn trim(&self) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let about =
                entry.metadata().ok().filter(|_| entry.path().extension() == Some(EXTENSION.as_ref()))?;
            Some((about.modified().ok()?, about.len(), entry.path()))
        };
        let mut entries: Vec<(SystemTime, u64, PathBuf)> =
            fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        entries.sort();
        let mut kept: u64 = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size;
            if kept > CACHE_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// The checksum is keyed by the source's hash, so that one entry cannot be substituted for another.
fn checksum(source: &blake3::Hash, code: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(source.as_bytes(), code)
}
