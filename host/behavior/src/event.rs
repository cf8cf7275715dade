//! What trees and smart events report about a tick.
use serde::{Deserialize, Serialize};
use storm_world::{Datum, ObjectId, Phrase, PluginFailure, Request};

use crate::Status;

/// How a smart event ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EndStatus {
    Success,
    Failure,
    Preempted,
}

/// Identifies one run of a smart event in reports.
#[derive(Clone, Debug)]
pub struct SmartEventInfo {
    /// Smart events are numbered in the order of their requests.
    pub number: u64,
    pub tree: String,
    pub cast: Vec<Datum>,
}

/// Where a node is written, so that an author can find it.
#[derive(Clone, Debug)]
pub struct NodeSource {
    pub tree: String,
    pub node: String,
    pub file: String,
    pub line: usize,
}

/// Something that happened to a tree or a smart event during a tick.
#[derive(Clone, Debug)]
pub enum BehaviorEvent {
    Started(SmartEventInfo),
    Finished {
        event: SmartEventInfo,
        status: EndStatus,
        reason: Option<String>,
    },
    /// The smart event never started.
    Dropped {
        event: SmartEventInfo,
        reason: Phrase,
    },
    /// A leaf failed with a reason. If there is no request, the reason came from the leaf's plugin.
    Refused {
        source: NodeSource,
        agent: Option<ObjectId>,
        request: Option<Request>,
        reason: Phrase,
    },
    /// A node or trigger met an error. Each reports only its first.
    NodeError {
        source: NodeSource,
        agent: Option<ObjectId>,
        problem: String,
    },
    PluginFailure(PluginFailure),
}

/// One thing that happened to a node in a traced tick.
#[derive(Clone, Debug)]
pub struct Visit {
    pub agent: Option<ObjectId>,
    pub name: String,
    /// The node's path, as in `Row::path`.
    pub path: String,
    pub is_leaf: bool,
    pub is_root: bool,
    pub kind: VisitKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VisitKind {
    Started,
    Ticked,
    Returned(Status),
    Halted,
}

impl EndStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Preempted => "preempted",
        }
    }
}
