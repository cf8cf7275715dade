//! Detects changes to a file's contents.

/// A summary of a file's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    pub hash: blake3::Hash,
    /// The number of line ends in a text file. None for a binary file.
    pub lines: Option<usize>,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let is_text = !bytes.starts_with(b"\0asm") && !bytes.starts_with(b"PK\x03\x04");
        let lines = is_text.then(|| bytes.iter().filter(|byte| **byte == b'\n').count());
        Self { hash: blake3::hash(bytes), lines }
    }
}
