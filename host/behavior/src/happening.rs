use serde::{Deserialize, Serialize};
use storm_world::{Datum, Fault, ObjectId, Phrase, Request};

use crate::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
    Preempted,
}

/// One performance of an event.
#[derive(Clone, Debug)]
pub struct Billing {
    /// Events are numbered as they are asked for.
    pub number: u64,
    pub tree: String,
    pub cast: Vec<Datum>,
}

/// A node, as an author finds it.
#[derive(Clone, Debug)]
pub struct Source {
    pub tree: String,
    pub node: String,
    pub file: String,
    pub line: usize,
}

/// What trees and events have to tell of a tick.
#[derive(Clone, Debug)]
pub enum Happening {
    Started(Billing),
    Finished {
        event: Billing,
        outcome: Outcome,
        reason: Option<String>,
    },
    /// It never started.
    Dropped {
        event: Billing,
        reason: Phrase,
    },
    /// A leaf failed for a reason. With no request, its plugin gave that.
    Refused {
        source: Source,
        agent: Option<ObjectId>,
        request: Option<Request>,
        reason: Phrase,
    },
    /// A node could not do its work, and failed. Each tells of this once.
    Trouble {
        source: Source,
        agent: Option<ObjectId>,
        problem: String,
    },
    Fault(Fault),
}

/// What befell one node, for those who trace a tick.
#[derive(Clone, Debug)]
pub struct Visit {
    pub agent: Option<ObjectId>,
    pub name: String,
    /// As [`crate::Row::place`].
    pub place: String,
    pub is_leaf: bool,
    pub is_root: bool,
    pub what: Contact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Started,
    Ticked,
    Gave(Status),
    Halted,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Preempted => "preempted",
        }
    }
}
