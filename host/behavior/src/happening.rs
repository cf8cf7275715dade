//! What trees and smart events report about a tick.
use serde::{Deserialize, Serialize};
use storm_world::{Datum, Fault, ObjectId, Phrase, Request};

use crate::Status;

/// How a smart event ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
    Preempted,
}

/// Identifies one run of a smart event in reports.
#[derive(Clone, Debug)]
pub struct Billing {
    /// Smart events are numbered in the order of their requests.
    pub number: u64,
    pub tree: String,
    pub cast: Vec<Datum>,
}

/// Where a node is written, so that an author can find it.
#[derive(Clone, Debug)]
pub struct Source {
    pub tree: String,
    pub node: String,
    pub file: String,
    pub line: usize,
}

/// Something that happened to a tree or a smart event during a tick.
#[derive(Clone, Debug)]
pub enum Happening {
    Started(Billing),
    Finished {
        event: Billing,
        outcome: Outcome,
        reason: Option<String>,
    },
    /// The smart event never started.
    Dropped {
        event: Billing,
        reason: Phrase,
    },
    /// A leaf failed with a reason. If there is no request, the reason came from the leaf's plugin.
    Refused {
        source: Source,
        agent: Option<ObjectId>,
        request: Option<Request>,
        reason: Phrase,
    },
    /// A node or trigger met an error. Each reports only its first.
    Trouble {
        source: Source,
        agent: Option<ObjectId>,
        problem: String,
    },
    Fault(Fault),
}

/// One thing that happened to a node in a traced tick.
#[derive(Clone, Debug)]
pub struct Visit {
    pub agent: Option<ObjectId>,
    pub name: String,
    /// The node's path, as in `Row::path`.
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
