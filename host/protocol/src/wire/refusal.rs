//! Why the server will not do something, as a client is told.

use serde::{Deserialize, Serialize};

use super::MESSAGE_BYTES_AT_MOST;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub code: RefusalCode,
    pub message: String,
}

/// The kind of a refusal. `docs/protocol.md` says what a client should do about each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCode {
    Full,
    Lms,
    Malformed,
    Missing,
    Origin,
    Protocol,
    Reassigned,
    Replaced,
    Request,
    Server,
    Slow,
    Storage,
    Token,
    TooLarge,
    Unavailable,
    /// A code from a later version of Storm.
    #[serde(other)]
    Unknown,
}

impl Refusal {
    pub fn new(code: RefusalCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn too_large() -> Self {
        Self::new(RefusalCode::TooLarge, format!("a message has at most {MESSAGE_BYTES_AT_MOST} bytes"))
    }
}
