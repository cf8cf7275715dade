//! `outbox.jsonl`, the append-only log of changes to the outbox.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use storm_recording::xapi::Statement;

use super::Gradebook;
use crate::store::private_file_options;

/// The name of the address and of the queue of the server's own LRS. Any other address is named by a cmi5
/// session's id, or by the id of the trainee whose gradebook it is.
pub(super) const LRS: &str = "lrs";

#[derive(Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(super) enum Line {
    Address {
        to: String,
        endpoint: String,
        authorization: Option<String>,
    },
    Gradebook {
        to: String,
        gradebook: Gradebook,
    },
    /// The LMS has a better result than the gradebook's pending outcome.
    Superseded {
        to: String,
    },
    /// The statement is owed to a registration, and no session has taken it yet.
    Held {
        queue: String,
        statement: Statement,
    },
    Queued {
        to: String,
        statement: Outgoing,
    },
    Delivered {
        to: String,
        id: String,
    },
    Rejected {
        to: String,
        id: String,
        why: String,
    },
}

/// A statement with the exact JSON that is sent, since a store refuses a different statement under the same id.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Outgoing {
    #[serde(flatten)]
    json: Value,
    #[serde(flatten, skip_serializing)]
    pub(super) statement: Statement,
}

impl From<Statement> for Outgoing {
    fn from(statement: Statement) -> Self {
        Self { json: json!(statement), statement }
    }
}

impl Outgoing {
    /// A cmi5 session's `initialized` and `terminated` have their keys in another order.
    pub(super) fn boundary(statement: Statement) -> Self {
        let json = json!(statement);
        let keys = ["id", "timestamp", "verb", "object", "result", "actor", "context"];
        Self {
            json: keys.into_iter().filter_map(|key| Some((key, json.get(key)?.clone()))).collect(),
            statement,
        }
    }
}

pub(super) struct Journal {
    file: File,
    /// Lines that are not in the file yet, for example because the disk was full.
    unwritten: Vec<u8>,
}

impl Journal {
    /// A last line that was cut short is removed.
    pub(super) fn open(path: &Path) -> io::Result<(Self, Vec<Line>)> {
        let mut file = private_file_options().open(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        file.set_len(bytes.len() as u64)?;
        let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok((Self { file, unwritten: Vec::new() }, lines.collect()))
    }

    pub(super) fn add(&mut self, line: &Line) {
        self.unwritten.extend(storm_protocol::wire::encode(line).bytes().chain([b'\n']));
    }

    /// Writes whole lines or nothing. What could not be written is tried again at the next call.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        let length = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&self.unwritten).inspect_err(|_| _ = self.file.set_len(length))?;
        self.unwritten.clear();
        Ok(())
    }

    /// A second handle, so that nobody waits for the outbox's lock while the disk is synchronised.
    pub(super) fn handle(&self) -> io::Result<File> {
        self.file.try_clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_of_release_0_1_are_read_and_would_be_sent_as_they_were_stored() {
        for text in include_str!("../../../../tests/fixtures/outbox-0.1/lapsed.jsonl").lines() {
            let line: Line = serde_json::from_str(text).unwrap();
            assert_eq!(serde_json::to_string(&line).unwrap(), text);
        }
    }
}
