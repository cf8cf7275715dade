//! Writes a recording to its sink.
#![expect(clippy::disallowed_methods, reason = "the clock only dates what is recorded")]

mod paths;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;

use crate::{Entry, Header, Recording};

/// Compressed files by hash. A class starts many recordings of the same files, and compressing them is most
/// of the cost.
static COMPRESSED: Mutex<BTreeMap<String, Arc<str>>> = Mutex::new(BTreeMap::new());
const COMPRESSED_BYTES_AT_MOST: usize = 32 << 20;

/// Where a recording is written.
pub trait Sink: Write + Send {
    /// Returns once everything that has been written would survive a crash.
    fn sync(&mut self) -> io::Result<()>;

    /// Drops everything after `length` bytes, and continues writing there.
    fn truncate(&mut self, length: u64) -> io::Result<()>;
}

impl Sink for File {
    fn sync(&mut self) -> io::Result<()> {
        // A pipe or the like cannot be synced, which is not a failure.
        self.sync_data()
            .or_else(|error| if error.kind() == io::ErrorKind::InvalidInput { Ok(()) } else { Err(error) })
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.set_len(length)?;
        self.seek(SeekFrom::End(0)).map(drop)
    }
}

/// Appends whole lines. After a failure it writes nothing more, so the file stays a valid prefix of the
/// recording.
pub struct Writer {
    sink: Box<dyn Sink>,
    pending: Vec<u8>,
    /// The length in bytes of the complete lines in the file.
    length: u64,
    files: BTreeSet<String>,
    error: Option<io::Error>,
}

pub fn now() -> Timestamp {
    Timestamp::try_from(SystemTime::now()).unwrap_or_default()
}

/// A UUID that no other recording has.
pub fn fresh_id() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let salt = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
    crate::xapi::id_from(&format!("{} {salt} {}", now(), COUNT.fetch_add(1, Ordering::Relaxed)))
}

impl Writer {
    pub fn start(sink: Box<dyn Sink>, header: &Header) -> Self {
        let mut pending = serde_json::to_vec(header).unwrap_or_default();
        pending.push(b'\n');
        Self { sink, pending, length: 0, files: BTreeSet::new(), error: None }
    }

    /// Continues the file that `recording` was read from, after removing any truncated last line.
    pub fn resume(mut sink: Box<dyn Sink>, recording: &Recording) -> io::Result<Self> {
        sink.truncate(recording.length)?;
        let files: BTreeSet<String> = recording.files.keys().cloned().collect();
        Ok(Self { sink, pending: Vec::new(), length: recording.length, files, error: None })
    }

    /// Buffers an entry, which is written at the next flush.
    pub fn add(&mut self, entry: &Entry) {
        let entry = match entry {
            Entry::Event(event) => &Entry::Event(paths::without_folders(event.clone())),
            other => other,
        };
        if self.error.is_none() && serde_json::to_writer(&mut self.pending, entry).is_ok() {
            self.pending.push(b'\n');
        }
    }

    /// Embeds a file and returns its hash. Identical files are stored once.
    pub fn add_file(&mut self, bytes: &[u8]) -> String {
        let hash = blake3::hash(bytes).to_hex().to_string();
        if self.files.insert(hash.clone()) {
            let known = COMPRESSED.lock().ok().and_then(|packed| packed.get(&hash).cloned());
            let data = known
                .unwrap_or_else(|| STANDARD.encode(miniz_oxide::deflate::compress_to_vec(bytes, 3)).into());
            if let Ok(mut packed) = COMPRESSED.lock()
                && packed.values().chain([&data]).map(|compressed| compressed.len()).sum::<usize>()
                    < COMPRESSED_BYTES_AT_MOST
            {
                packed.insert(hash.clone(), data.clone());
            }
            self.add(&Entry::File { hash: hash.clone(), data: data.to_string() });
        }
        hash
    }

    pub fn flush(&mut self) {
        if self.pending.is_empty() || self.error.is_some() {
            return;
        }
        match self.sink.write_all(&self.pending) {
            Ok(()) => self.length += self.pending.len() as u64,
            Err(error) => {
                _ = self.sink.truncate(self.length);
                self.error = Some(error);
            }
        }
        self.pending = Vec::new();
    }

    /// Flushes, and returns once the data is on the disk.
    pub fn sync(&mut self) {
        self.flush();
        let failure = self.sink.sync().err();
        self.error = self.error.take().or(failure);
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }
}
