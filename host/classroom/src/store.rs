//! The class's data folder: the register, the recordings and their checkpoints.

use std::fmt::Display;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use storm_recording::{ReadError, Recording};
use storm_world::Problem;

use crate::refusal::{Refusal, RefusalCode};
use crate::register::{AttemptRecord, FORMAT, Register};
use crate::summary::Summary;
use crate::{StartError, lock};

const REGISTER: &str = "class.json";
const RESTORE_REGISTER: &str = "put it back from a backup, or start a new class with another --data. \
    Nothing here has been changed, and `storm report` reads each recording in `attempts`";

pub(crate) struct Store {
    folder: PathBuf,
    /// Keeps a second server out. The system releases the lock however this server ends.
    _lock: File,
    /// Checkpoints are rewritten in place, so a reader waits for the writer.
    checkpoints: Mutex<()>,
}

/// How far an attempt had come when it was last acknowledged. A shorter recording is damaged. Without the
/// checkpoint, it would look like an attempt that was only interrupted.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) bytes: u64,
    /// Parsed separately, so that `bytes` can still be read if another release stored the summary in another
    /// form.
    #[serde(default)]
    summary: serde_json::Value,
}

impl Checkpoint {
    pub(crate) fn of(bytes: u64, summary: &Summary) -> Self {
        Self { bytes, summary: serde_json::to_value(summary).unwrap_or_default() }
    }

    pub(crate) fn into_summary(self) -> Option<Summary> {
        serde_json::from_value(self.summary).ok()
    }
}

/// A file's length and modification time, or `None` if there is no file.
pub(crate) type FileStamp = Option<(u64, Option<SystemTime>)>;

/// Options for a file that holds tokens or results, which only its owner may read.
pub(crate) fn private_file_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// A new file name is durable only once its folder is synced. Not every system supports that, so errors are
/// ignored.
fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// The refusal for an unusable recording. `id` is the message's id.
fn recording_error(attempt: &str, id: &str, cause: &dyn Display) -> Refusal {
    let file = format!("attempts/{attempt}.rec");
    Refusal::localizable(RefusalCode::Unavailable, id, &[("file", &file), ("cause", &cause.to_string())])
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self, StartError> {
        let shown = folder.display();
        let problem = |error| Problem::new(format!("cannot use `{shown}` for the class's data: {error}"));
        let unusable = |error: io::Error| StartError::Machine(problem(error));
        for name in ["attempts", "checkpoints"] {
            fs::create_dir_all(folder.join(name)).map_err(unusable)?;
        }
        let lock = private_file_options().open(folder.join("lock")).map_err(unusable)?;
        // Some network drives have no locks, so any other error is ignored.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let problem = Problem::new(format!("another server is using `{shown}`"));
            return Err(problem.or_help("stop that one, or give this one its own --data").into());
        }
        Ok(Self { folder: folder.to_owned(), _lock: lock, checkpoints: Mutex::default() })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn has_had_a_class(&self) -> bool {
        let has_files = |name: &str| fs::read_dir(self.path(name)).is_ok_and(|mut all| all.next().is_some());
        self.path("outbox.jsonl").exists() || !self.recordings().is_empty() || has_files("checkpoints")
    }

    /// The ids of the attempts that have a file.
    pub(crate) fn recordings(&self) -> Vec<String> {
        let files = fs::read_dir(self.path("attempts")).into_iter().flatten().flatten();
        let ids = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".rec")?.to_owned()));
        // Some systems put a hidden file beside each one that they copy.
        ids.filter(|id| !id.starts_with('.')).collect()
    }

    pub(crate) fn read_register(&self) -> Result<Option<Register>, Problem> {
        let path = self.path(REGISTER);
        let unreadable = |cause: &dyn Display| {
            Problem::new(format!("cannot read `{}`: {cause}", path.display())).or_help(RESTORE_REGISTER)
        };
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.has_had_a_class() => {
                return Err(unreadable(&"it is missing, and the folder has a class's other files"));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| unreadable(&error))?,
        };
        let text = storm_text::without_bom(&bytes);
        let json: serde_json::Value = serde_json::from_slice(text).map_err(|error| unreadable(&error))?;
        if json["storm_class"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(unreadable(&"it is from a newer Storm").help("update Storm".to_owned()));
        }
        serde_json::from_value(json).map(Some).map_err(|error| unreadable(&error))
    }

    /// Replaces the register atomically.
    pub(crate) fn write_register(&self, register: &Register) -> io::Result<()> {
        let draft = self.path("class.json.new");
        let written = private_file_options().truncate(true).open(&draft).and_then(|mut file| {
            file.write_all(&serde_json::to_vec_pretty(register)?)?;
            file.sync_data()
        });
        written
            .and_then(|()| fs::rename(&draft, self.path(REGISTER)))
            .inspect_err(|_| _ = fs::remove_file(&draft))?;
        sync_folder(&self.folder);
        Ok(())
    }

    pub(crate) fn recording_path(&self, attempt: &str) -> PathBuf {
        self.path("attempts").join(format!("{attempt}.rec"))
    }

    pub(crate) fn open_recording(&self, attempt: &str, is_new: bool) -> io::Result<File> {
        let file = private_file_options().truncate(is_new).open(self.recording_path(attempt))?;
        if is_new {
            sync_folder(&self.path("attempts"));
        }
        Ok(file)
    }

    pub(crate) fn recording_stamp(&self, attempt: &str) -> FileStamp {
        fs::metadata(self.recording_path(attempt)).ok().map(|file| (file.len(), file.modified().ok()))
    }

    /// Checks that the recording has not been deleted or truncated, since writes to an open file would still
    /// succeed.
    pub(crate) fn require_length(&self, attempt: &str, bytes: u64) -> Result<(), Refusal> {
        match fs::metadata(self.recording_path(attempt)) {
            Ok(file) if file.len() < bytes => Err(recording_error(attempt, "recording-cut-short", &"")),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(recording_error(attempt, "recording-missing", &error))
            }
            _ => Ok(()),
        }
    }

    /// Reads a recording as far as it was acknowledged. Returns `None` if nothing was acknowledged, and an
    /// error if any acknowledged part is lost.
    pub(crate) fn read_recording(&self, record: &AttemptRecord) -> Result<Option<Recording>, Refusal> {
        let attempt = &record.id;
        let damaged = |cause: &dyn Display| recording_error(attempt, "recording-damaged", cause);
        // The checkpoint is written last, so it is read first.
        let acknowledged = self.read_checkpoint(attempt).map(|checkpoint| checkpoint.bytes);
        let bytes = match fs::read(self.recording_path(attempt)) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(damaged(&error)),
            Err(_) if acknowledged == Some(0) => return Ok(None),
            Err(error) => return Err(recording_error(attempt, "recording-missing", &error)),
        };
        // With no checkpoint, half a line is the only sign of a cut: the server writes whole lines.
        let is_whole = |length: u64| acknowledged.map_or(bytes.ends_with(b"\n"), |bytes| length >= bytes);
        let is_checkpoint_lost = record.has_checkpoint && acknowledged.is_none();
        match Recording::read_committed(&bytes) {
            // The part that may be missing could hold the result.
            Ok(recording) if is_checkpoint_lost && !recording.attempt().is_finished() => {
                Err(damaged(&format!("checkpoints/{attempt}.json is lost, so it may be cut short")))
            }
            Ok(recording) if is_whole(recording.length) => Ok(Some(recording)),
            Err(ReadError::Empty) if bytes.contains(&b'\n') && !Recording::is_recording(&bytes) => {
                Err(damaged(&ReadError::Foreign))
            }
            Err(ReadError::Empty) if acknowledged == Some(0) => Ok(None),
            Ok(_) | Err(ReadError::Empty) => Err(recording_error(attempt, "recording-cut-short", &"")),
            Err(error) => Err(damaged(&error)),
        }
    }

    /// Reads what it can of a recording that has damaged lines. The result is for reports, and cannot be
    /// resumed.
    pub(crate) fn salvage_recording(&self, attempt: &str) -> Option<Recording> {
        let recording = Recording::salvage(&fs::read(self.recording_path(attempt)).ok()?).ok()?;
        Some(recording).filter(|recording| !recording.damaged.is_empty())
    }

    fn checkpoint_path(&self, attempt: &str) -> PathBuf {
        self.path("checkpoints").join(format!("{attempt}.json"))
    }

    pub(crate) fn read_checkpoint(&self, attempt: &str) -> Option<Checkpoint> {
        let _turn = lock(&self.checkpoints);
        let bytes = fs::read(self.checkpoint_path(attempt)).ok()?;
        // After a crash, the tail of a longer checkpoint may follow the JSON.
        serde_json::Deserializer::from_slice(&bytes).into_iter().next()?.ok()
    }

    /// Only an attempt's first checkpoint is synced, since one that lags behind its recording raises no false
    /// alarm.
    pub(crate) fn write_checkpoint(&self, attempt: &str, checkpoint: &Checkpoint) -> io::Result<()> {
        let bytes = serde_json::to_vec(checkpoint)?;
        let _turn = lock(&self.checkpoints);
        let mut file = private_file_options().open(self.checkpoint_path(attempt))?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)?;
        if checkpoint.bytes == 0 { file.sync_all() } else { Ok(()) }
    }

    /// Like `write_checkpoint`, but only logs a failure, since the attempt can continue with its earlier
    /// checkpoint.
    pub(crate) fn write_checkpoint_or_warn(&self, attempt: &str, checkpoint: &Checkpoint) {
        if let Err(error) = self.write_checkpoint(attempt, checkpoint) {
            tracing::warn!("cannot write the checkpoint of attempt {attempt}: {error}");
        }
    }
}
