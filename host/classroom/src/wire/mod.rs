//! The messages between a trainee's client and the server: one JSON object in each WebSocket message.

mod changes;
mod refusal;

use std::sync::Arc;

pub(crate) use changes::{FrameBaseline, FrameDelta};
pub use refusal::{Refusal, RefusalCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use storm_protocol::{Command, Stage, Update};

pub(crate) const PROTOCOL: u32 = 1;
pub(crate) const MESSAGE_BYTES_AT_MOST: usize = 16 << 10;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum ToServer {
    Hello(Hello),
    Line {
        number: u64,
        /// The line's number in its script.
        #[serde(default)]
        line: Option<usize>,
        text: String,
    },
    /// A viewer's command. It has a number if it acts on the world.
    Command {
        #[serde(default)]
        number: Option<u64>,
        command: Command,
    },
    Leave,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hello {
    pub(crate) protocol: u32,
    /// The name and the role are used only with the class's link.
    pub name: Option<String>,
    pub role: Option<String>,
    pub language: Option<String>,
    #[serde(default)]
    pub(crate) window: bool,
    /// Asks for a new attempt in place of the current one.
    #[serde(default)]
    pub again: bool,
    /// With the class's link, this distinguishes a returning trainee from a namesake on another machine.
    pub(crate) machine: Option<String>,
}

impl Hello {
    /// The names of the machine and its user are hashed, since the server only compares them.
    pub fn of_this_machine() -> Self {
        let user = ["USER", "USERNAME"].into_iter().find_map(std::env::var_os).unwrap_or_default();
        let names = format!("{} {}", gethostname::gethostname().display(), user.display());
        Self { machine: Some(blake3::hash(names.as_bytes()).to_string()), ..Self::default() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum ToClient {
    Welcome(Welcome),
    /// All commands up to this one are on the disk.
    Ack {
        number: u64,
    },
    Event {
        json: Value,
        text: String,
    },
    Done {
        number: u64,
        ok: bool,
    },
    Stage {
        stage: Arc<Stage>,
    },
    Frame(FrameDelta),
    Update {
        update: Update,
    },
    /// The client has passed the rate limit, so the server reads its messages more slowly.
    Throttled,
    Bye(Goodbye),
    /// The connection ends after this.
    Refused(Refusal),
    /// A message that a newer Storm has added.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub(crate) protocol: u32,
    /// The trainee's personal token, which leads back to this attempt.
    pub(crate) token: String,
    pub trainee: String,
    pub name: String,
    pub attempt: String,
    pub scenario: String,
    pub title: String,
    pub mode: String,
    pub role: String,
    pub language: String,
    pub tick: u64,
    /// The number of the last command. `waiting` says whether its line is still running, and `ok` whether it
    /// passed.
    pub acknowledged: u64,
    pub(crate) waiting: bool,
    pub(crate) ok: bool,
}

/// The server's last message to a client that leaves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goodbye {
    pub tick: u64,
    pub hash: String,
    /// The result keys that `storm run` ends with, if the scenario has a procedure.
    pub standing: Option<Value>,
    pub text: Option<String>,
}

pub(crate) fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).unwrap_or_default()
}
