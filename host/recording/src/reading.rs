use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use crate::{Attempt, Entry, FORMAT, Header, Told};

const FILE_BYTES_AT_MOST: usize = 2 << 30;
const LINES_LISTED_AT_MOST: usize = 20;

pub struct Recording {
    pub header: Header,
    /// All but the files.
    pub entries: Vec<Entry>,
    /// The numbers of the lines that [`Recording::salvage`] could not read. Without line 1 the header is blank.
    pub damaged: Vec<usize>,
    /// By hash, still packed.
    pub(crate) files: BTreeMap<String, String>,
    /// The bytes that its whole lines take.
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
    pub fn is_one(start: &[u8]) -> bool {
        start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).starts_with(b"{\"storm_recording\"")
    }

    /// A last line that was cut short is left out, and a damaged one is an error.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        if !Self::is_one(bytes) {
            return Err(ReadError::Foreign);
        }
        Self::parse(bytes, |line, error| Err(ReadError::Damaged(line, error.to_string())))
    }

    /// Reads past damaged lines. What it gives can be reported on, but not replayed or resumed.
    pub fn salvage(bytes: &[u8]) -> Result<Self, ReadError> {
        let is_start =
            |line: &[u8]| matches!(serde_json::from_slice(line), Ok(Entry::File { .. } | Entry::Start(_)));
        if !Self::is_one(bytes) && !bytes.split(|byte| *byte == b'\n').nth(1).is_some_and(is_start) {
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
        let first = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole);
        if let Ok(Version { storm_recording: format }) = serde_json::from_slice(first)
            && format > FORMAT
        {
            return Err(ReadError::Newer(format));
        }
        let mut recording = Self {
            header: Header::default(),
            entries: Vec::new(),
            damaged: Vec::new(),
            files: BTreeMap::new(),
            length: whole.len() as u64,
        };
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
        attempt.is_doubtful |= !self.has_header();
        attempt
    }

    /// What the timeline said, less what was undone. Unlike an assessment's own log, it follows every rewind.
    pub fn log(&self) -> Vec<Told> {
        Attempt::of(&self.entries).log
    }

    /// Up to its last mark or end. What follows was never acknowledged, and may be half of a command.
    pub fn read_committed(bytes: &[u8]) -> Result<Self, ReadError> {
        let is_commit = |line: &&[u8]| {
            line.ends_with(b"\n")
                && [&br#"{"is":"mark""#[..], br#"{"is":"end""#].iter().any(|own| line.starts_with(own))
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
        let packed: Option<Vec<u8>> = self.files.get(hash).and_then(|data| STANDARD.decode(data).ok());
        let bytes = packed.and_then(|own| {
            miniz_oxide::inflate::decompress_to_vec_with_limit(&own, FILE_BYTES_AT_MOST).ok()
        });
        bytes.filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash).ok_or(ReadError::File)
    }
}
