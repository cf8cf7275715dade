//! Reads recordings, including truncated and damaged recordings.
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use storm_text::without_bom;

use crate::{Attempt, Entry, FORMAT, Header, RecordedEvent};

const FILE_BYTES_AT_MOST: usize = 2 << 30;
const LINES_LISTED_AT_MOST: usize = 20;

/// A recording that has been read into memory.
#[derive(Default)]
pub struct Recording {
    pub header: Header,
    /// Every entry except the `File` entries.
    pub entries: Vec<Entry>,
    /// The numbers of the lines that `salvage` could not read. If line 1 is among them, the header is blank.
    pub damaged: Vec<usize>,
    /// The embedded files by hash, still compressed.
    pub(crate) files: BTreeMap<String, String>,
    /// The length in bytes of the recording's complete lines.
    pub length: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is not a Storm recording")]
    Foreign,
    #[error("it has format {0}, and this Storm reads format {FORMAT}: use a newer Storm")]
    Newer(u32),
    #[error("line {0} is damaged: {1}")]
    Damaged(usize, String),
    #[error("it was cut short before the run began")]
    Empty,
    #[error("one of the files in it is missing or damaged")]
    File,
}

impl Recording {
    /// Whether the start of a file is that of a recording, of any format.
    pub fn is_recording(start: &[u8]) -> bool {
        without_bom(start).starts_with(b"{\"storm_recording\"")
    }

    /// A truncated last line is ignored, but a damaged line is an error.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        if !Self::is_recording(bytes) {
            return Err(ReadError::Foreign);
        }
        Self::parse(bytes, |line, error| Err(ReadError::Damaged(line, error.to_string())))
    }

    /// Reads past damaged lines. The result can be reported on, but not replayed or resumed.
    pub fn salvage(bytes: &[u8]) -> Result<Self, ReadError> {
        let is_start =
            |line: &[u8]| matches!(serde_json::from_slice(line), Ok(Entry::File { .. } | Entry::Start(_)));
        if !Self::is_recording(bytes) && !bytes.split(|byte| *byte == b'\n').nth(1).is_some_and(is_start) {
            return Err(ReadError::Foreign);
        }
        Self::parse(bytes, |_, _| Ok(()))
    }

    fn parse(
        bytes: &[u8],
        on_damage: impl Fn(usize, serde_json::Error) -> Result<(), ReadError>,
    ) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Version {
            storm_recording: u32,
        }
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let whole = lines.next().filter(|line| line.ends_with(b"\n")).ok_or(ReadError::Empty)?;
        let first = without_bom(whole);
        if let Ok(Version { storm_recording: format }) = serde_json::from_slice(first)
            && format > FORMAT
        {
            return Err(ReadError::Newer(format));
        }
        let mut recording = Self { length: whole.len() as u64, ..Self::default() };
        match serde_json::from_slice(first) {
            Ok(header) => recording.header = header,
            Err(error) => {
                on_damage(1, error)?;
                recording.damaged.push(1);
            }
        }
        for (number, line) in (2..).zip(lines) {
            let is_whole = line.ends_with(b"\n");
            match serde_json::from_slice::<Entry>(line) {
                Ok(Entry::File { hash, data }) if is_whole => drop(recording.files.insert(hash, data)),
                Ok(entry) if is_whole || matches!(entry, Entry::End { .. }) => recording.entries.push(entry),
                Err(error) if is_whole && !line.trim_ascii().is_empty() => {
                    on_damage(number, error)?;
                    recording.damaged.push(number);
                    recording.entries.push(Entry::Damaged);
                }
                _ => {}
            }
            recording.length += if is_whole { line.len() as u64 } else { 0 };
        }
        match recording.entries.first() {
            Some(Entry::Start(_) | Entry::Damaged) => Ok(recording),
            _ => Err(ReadError::Empty),
        }
    }

    pub fn has_header(&self) -> bool {
        self.damaged.first() != Some(&1)
    }

    /// The first few damaged lines' numbers, for a message.
    pub fn damaged_lines(&self) -> String {
        let listed: Vec<_> = self.damaged.iter().take(LINES_LISTED_AT_MOST).map(usize::to_string).collect();
        listed.join(", ") + if self.damaged.len() > listed.len() { "…" } else { "" }
    }

    pub fn attempt(&self) -> Attempt {
        let mut attempt = Attempt::new(&self.header);
        self.entries.iter().for_each(|entry| attempt.add(entry));
        // With no mode, a demonstration would pass for a trainee's work.
        attempt.is_result_uncertain |= !self.has_header();
        attempt
    }

    /// The timeline's events, except those undone by a rewind. Unlike an assessment's `Attempt::log`, this
    /// follows every rewind.
    pub fn log(&self) -> Vec<RecordedEvent> {
        let mut attempt = Attempt::default();
        self.entries.iter().for_each(|entry| attempt.add(entry));
        attempt.log
    }

    /// Reads up to the last `Mark` or `End` entry. Later lines were never acknowledged, and may be half of a
    /// command.
    pub fn read_committed(bytes: &[u8]) -> Result<Self, ReadError> {
        let is_commit = |line: &&[u8]| {
            line.ends_with(b"\n")
                && [&br#"{"is":"mark""#[..], br#"{"is":"end""#].iter().any(|prefix| line.starts_with(prefix))
        };
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let length: usize = lines.rev().skip_while(|line| !is_commit(line)).map(<[u8]>::len).sum();
        if length == 0 { Err(ReadError::Empty) } else { Self::read(&bytes[..length]) }
    }

    /// Whether the run was closed, as opposed to cut short.
    pub fn has_ended(&self) -> bool {
        matches!(self.entries.last(), Some(Entry::End { .. }))
    }

    pub fn file(&self, hash: &str) -> Result<Vec<u8>, ReadError> {
        let packed = self.files.get(hash).and_then(|data| STANDARD.decode(data).ok());
        let bytes = packed.and_then(|deflated| {
            miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, FILE_BYTES_AT_MOST).ok()
        });
        bytes.filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash).ok_or(ReadError::File)
    }
}
