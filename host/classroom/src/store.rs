//! The data folder.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use storm_recording::{ReadError, Recording};
use storm_world::Problem;

use crate::StartError;
use crate::register::{FORMAT, Register};

const REGISTER: &str = "class.json";

pub(crate) struct Store {
    folder: PathBuf,
    /// The system lets go of it however the server ends.
    _lock: File,
}

/// For a file that holds tokens or results, and so is its owner's alone.
pub(crate) fn private() -> OpenOptions {
    let mut options: OpenOptions = OpenOptions::new();
    options.read(true).write(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// A new name is on the disk only once its folder is. Not every system can be asked for that.
fn settle(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self, StartError> {
        let unusable = |error: io::Error| {
            StartError::Machine(Problem::new(format!(
                "cannot use `{}` for the class's data: {error}",
                folder.display()
            )))
        };
        fs::create_dir_all(folder.join("attempts")).map_err(unusable)?;
        let lock: File = private().open(folder.join("lock")).map_err(unusable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Problem::new(format!("another server is using `{}`", folder.display()))
                    .or_help("stop that one, or give this one its own --data")
                    .into())
            }
            // Some network drives have no locks.
            _ => Ok(Self { folder: folder.to_owned(), _lock: lock }),
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn read_register(&self) -> Result<Option<Register>, Problem> {
        let path: PathBuf = self.path(REGISTER);
        let unreadable = |cause: &dyn std::fmt::Display| {
            Problem::new(format!("cannot read `{}`: {cause}", path.display()))
        };
        let bytes: Vec<u8> = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| unreadable(&error))?,
        };
        let text: &[u8] = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let json: serde_json::Value = serde_json::from_slice(text).map_err(|error| unreadable(&error))?;
        if json["storm_class"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(unreadable(&"it is from a newer Storm"));
        }
        serde_json::from_value(json).map(Some).map_err(|error| unreadable(&error))
    }

    /// The old one stays until the new one is whole.
    pub(crate) fn write_register(&self, register: &Register) -> io::Result<()> {
        let draft: PathBuf = self.path("class.json.new");
        let written: io::Result<()> = private().truncate(true).open(&draft).and_then(|mut file| {
            file.write_all(&serde_json::to_vec_pretty(register)?)?;
            file.sync_data()
        });
        written
            .and_then(|()| fs::rename(&draft, self.path(REGISTER)))
            .inspect_err(|_| _ = fs::remove_file(&draft))?;
        settle(&self.folder);
        Ok(())
    }

    pub(crate) fn recording_path(&self, attempt: &str) -> PathBuf {
        self.path("attempts").join(format!("{attempt}.rec"))
    }

    pub(crate) fn open_recording(&self, attempt: &str, is_new: bool) -> io::Result<File> {
        let file: File = private().truncate(is_new).open(self.recording_path(attempt))?;
        if is_new {
            settle(&self.path("attempts"));
        }
        Ok(file)
    }

    /// As far as it was acknowledged. None if nothing was.
    pub(crate) fn read_recording(&self, attempt: &str) -> Result<Option<Recording>, String> {
        let unreadable =
            |cause: &dyn std::fmt::Display| format!("cannot read the recording {attempt}.rec: {cause}");
        let bytes: Vec<u8> = match fs::read(self.recording_path(attempt)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| unreadable(&error))?,
        };
        match Recording::read_committed(&bytes) {
            Err(ReadError::Empty) if bytes.contains(&b'\n') && !Recording::is_one(&bytes) => {
                Err(unreadable(&ReadError::Foreign))
            }
            Err(ReadError::Empty) => Ok(None),
            other => other.map(Some).map_err(|error| unreadable(&error)),
        }
    }
}
