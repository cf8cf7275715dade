//! An agent's trees as they stand, and where a run pauses in them.

use serde::{Deserialize, Serialize};

use crate::ThingId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trees {
    pub agent: ThingId,
    /// The event that it is cast in, and then its own tree.
    pub trees: Vec<Tree>,
    pub breakpoints: Vec<Breakpoint>,
    /// The place of the breakpoint that this tick has met.
    pub hit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tree {
    pub title: String,
    pub is_event: bool,
    /// Why it is not running, or not all here.
    pub note: Option<String>,
    /// Each comes before its descendants.
    pub nodes: Vec<TreeNode>,
    /// Its blackboard: names, and values in words.
    pub entries: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TreeNode {
    pub depth: usize,
    pub title: String,
    pub ports: String,
    /// As BehaviorTree.CPP spells it: what it is doing, or else what it last came to.
    pub status: String,
    pub is_active: bool,
    pub is_subtree: bool,
    /// It tells the node from all others, and outlasts most edits.
    pub place: String,
    /// Its tag, file and line.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakpoint {
    pub place: String,
    pub when: When,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Starts,
    /// It succeeds, fails or is halted.
    Ends,
    Fails,
}

impl When {
    pub const ALL: [Self; 3] = [Self::Starts, Self::Ends, Self::Fails];

    pub fn name(self) -> &'static str {
        match self {
            Self::Starts => "starts",
            Self::Ends => "ends",
            Self::Fails => "fails",
        }
    }
}
