use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use crate::{Entry, FORMAT, Header};

const FILE_BYTES_AT_MOST: usize = 2 << 30;

pub struct Recording {
    pub header: Header,
    /// All but the files.
    pub entries: Vec<Entry>,
    /// By hash, still packed.
    pub(crate) files: BTreeMap<String, String>,
    /// The bytes that its whole lines take.
    pub(crate) length: u64,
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

    /// A last line that was cut short is left out.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Version {
            storm_recording: u32,
        }
        if !Self::is_one(bytes) {
            return Err(ReadError::Foreign);
        }
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let whole: &[u8] = lines.next().filter(|line| line.ends_with(b"\n")).ok_or(ReadError::Empty)?;
        let first: &[u8] = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole);
        let damaged = |line: usize, error: serde_json::Error| ReadError::Damaged(line, error.to_string());
        let format: u32 =
            serde_json::from_slice::<Version>(first).map_err(|own| damaged(1, own))?.storm_recording;
        if format > FORMAT {
            return Err(ReadError::Newer(format));
        }
        let header: Header = serde_json::from_slice(first).map_err(|own| damaged(1, own))?;
        let mut recording: Self =
            Self { header, entries: Vec::new(), files: BTreeMap::new(), length: whole.len() as u64 };
        for (number, line) in (2..).zip(lines) {
            let is_whole: bool = line.ends_with(b"\n");
            match serde_json::from_slice::<Entry>(line) {
                Ok(Entry::File { hash, data }) if is_whole => drop(recording.files.insert(hash, data)),
                Ok(entry) if is_whole || matches!(entry, Entry::End { .. }) => recording.entries.push(entry),
                Err(error) if is_whole && !line.trim_ascii().is_empty() => {
                    return Err(damaged(number, error));
                }
                _ => {}
            }
            recording.length += if is_whole { line.len() as u64 } else { 0 };
        }
        if matches!(recording.entries.first(), Some(Entry::Start(_))) {
            Ok(recording)
        } else {
            Err(ReadError::Empty)
        }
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
