//! The lines of a recording. They refer to everything by name, and unknown keys are ignored.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use storm_protocol::event::Event;
use storm_protocol::{Status, Tone};

/// The names of the modes that a debrief treats differently.
pub(crate) const ASSESS: &str = "assess";
pub(crate) const DEMONSTRATE: &str = "demonstrate";

/// The first line of a recording.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub storm_recording: u32,
    /// The version of Storm, which is the engine's revision.
    pub storm: String,
    pub id: String,
    pub started: Timestamp,
    pub scenario: String,
    pub title: String,
    pub seed: u64,
    pub mode: String,
    pub language: String,
    /// The roles or actors that people played. If this is empty, an author played them all.
    pub players: Vec<String>,
    pub trainee: Option<String>,
}

/// One line of a recording, after the header.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Entry {
    /// Bytes that later entries name by their BLAKE3 hash: deflated, then in base 64.
    File {
        hash: String,
        data: String,
    },
    /// The run begins, or begins again, at tick 0.
    Start(Content),
    Reload(Content),
    Outline(Outline),
    /// Who has each seat of a class.
    Team {
        members: Vec<Member>,
    },
    /// A member has left a team that goes on without them.
    Left {
        tick: u64,
        trainee: String,
    },
    /// The virtual teammates take every role from here on, so the attempt is no result of anybody's.
    Demonstration {
        tick: u64,
    },
    Input(Input),
    Event(RecordedEvent),
    /// A rewind: everything after this tick is undone.
    Back {
        tick: u64,
    },
    /// The run continues from a save. `save` is the hash of a `File` entry.
    Load {
        tick: u64,
        save: String,
    },
    Charge {
        tick: u64,
        charge: String,
        step: Option<String>,
        /// Who is charged. A charge with no actor falls on the whole team.
        actor: Option<String>,
        /// Keys for what caused the charge, so that the same mistake is not charged again.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        causes: Vec<String>,
    },
    Standing(Standing),
    /// One number for each plot, in its own unit.
    Sample {
        tick: u64,
        values: Vec<Option<f64>>,
    },
    Hash {
        tick: u64,
        hash: String,
    },
    Receipt(Receipt),
    /// A commit point, from which a classroom can resume the run.
    Mark {
        tick: u64,
    },
    End {
        tick: u64,
        hash: String,
        ok: bool,
    },
    /// Takes the place of a line that could not be read. It is never written.
    #[serde(skip)]
    Damaged,
    /// An entry from a later version of Storm.
    #[serde(other)]
    Unknown,
}

/// The scenario's files, as they were loaded at a tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Content {
    pub tick: u64,
    pub main: String,
    /// The hash of each file, by its path.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub name: String,
    /// In the run's language, like the roles in the outline's steps.
    pub role: String,
    pub actor: String,
}

/// All the input that the simulation received in one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    pub tick: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<(String, String)>,
}

/// A request, a smart event to start, or blackboard entries to set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub actor: String,
    /// A verb, or a tree.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// Numbers are in SI units.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<(String, Value)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i64>,
}

/// Records that a classroom has accepted a trainee's command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub trainee: String,
    pub number: u64,
    pub has_failed: bool,
    /// What the command's script line is still waiting for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<Value>,
}

/// An event in two forms: as `--json` prints it, and as a line of the timeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedEvent {
    pub tick: u64,
    /// Real time since the recording began.
    pub millis: u64,
    /// Kept as it was stored, so that a replay also shows the keys and events of other versions.
    pub json: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<(Tone, String)>,
}

/// What a debrief needs to know of the procedure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub steps: Vec<OutlineStep>,
    pub plots: Vec<Plot>,
    /// Each picture's media type, and the hash of its file.
    pub pictures: Vec<(String, String)>,
    /// The roles that people play, in the run's language.
    #[serde(default)]
    pub played: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutlineStep {
    pub id: String,
    pub text: String,
    pub depth: usize,
    pub is_group: bool,
    pub is_optional: bool,
    pub role: Option<String>,
    pub picture: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plot {
    pub title: String,
    pub unit: String,
}

/// The attempt's status and score. A new standing is recorded after each change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub tick: u64,
    pub procedure: Status,
    /// `score`, `passed` and `charges` count the charges of the whole team.
    pub score: f64,
    pub passed: bool,
    pub charges: Vec<Tally>,
    pub share_done: f64,
    pub pass: f64,
    pub failure: Option<String>,
    pub steps: Option<StepCount>,
    /// A grade for each seat, if there are several seats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Grade>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub score: f64,
    pub passed: bool,
    /// The procedure has failed, and only partners are to blame.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    pub charges: Vec<Tally>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepCount {
    pub done: usize,
    pub total: usize,
    /// The first letter of each outlined step's state. It is needed because no event reports the steps that a
    /// repeat or a load resets.
    pub states: String,
}

/// How often one kind of charge was made, and what it costs each time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub charge: String,
    pub count: usize,
    pub cost: f64,
}

impl RecordedEvent {
    pub fn event(&self) -> Event {
        Event::read(&self.json)
    }

    /// The event's line in a viewer's log, if it has one.
    pub fn log_entry(&self) -> Option<storm_protocol::Entry> {
        let (tone, text) = self.line.as_ref()?;
        Some(storm_protocol::Entry { tick: self.tick, tone: *tone, text: text.trim_start().to_owned() })
    }
}

impl Standing {
    pub fn is_finished(&self) -> bool {
        self.procedure.is_finished()
    }

    pub(crate) fn grade_of(&self, seat: usize) -> Grade {
        let Self { score, passed, .. } = *self;
        let whole = || Grade { score, passed, interrupted: false, charges: self.charges.clone() };
        self.members.get(seat).cloned().unwrap_or_else(whole)
    }
}

impl OutlineStep {
    /// Whether the step belongs to the role. This is true if either the step or the caller names no role.
    pub fn is_for(&self, role: Option<&str>) -> bool {
        self.role.as_deref().zip(role).is_none_or(|(step_role, role)| step_role == role)
    }
}

impl Entry {
    pub fn tick(&self) -> Option<u64> {
        match self {
            Self::Start(Content { tick, .. })
            | Self::Reload(Content { tick, .. })
            | Self::Input(Input { tick, .. })
            | Self::Event(RecordedEvent { tick, .. })
            | Self::Standing(Standing { tick, .. })
            | Self::Back { tick }
            | Self::Demonstration { tick }
            | Self::Load { tick, .. }
            | Self::Charge { tick, .. }
            | Self::Sample { tick, .. }
            | Self::Hash { tick, .. }
            | Self::Left { tick, .. }
            | Self::Mark { tick }
            | Self::End { tick, .. } => Some(*tick),
            Self::File { .. }
            | Self::Outline(_)
            | Self::Team { .. }
            | Self::Damaged
            | Self::Receipt(_)
            | Self::Unknown => None,
        }
    }
}
