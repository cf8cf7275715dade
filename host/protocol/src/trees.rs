//! The current state of an agent's behavior trees, and the breakpoints in them.

use serde::{Deserialize, Serialize};

use crate::ThingId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trees {
    pub agent: ThingId,
    /// The smart event that the agent is cast in, and then the agent's own tree.
    pub trees: Vec<Tree>,
    pub breakpoints: Vec<Breakpoint>,
    /// The place of the breakpoint that this tick has hit.
    pub hit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tree {
    pub title: String,
    pub is_event: bool,
    /// Why the tree is not running, or is shown only in part.
    pub note: Option<String>,
    /// Each node comes before its descendants.
    pub nodes: Vec<TreeNode>,
    /// The tree's blackboard: names and formatted values.
    pub entries: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TreeNode {
    pub depth: usize,
    pub title: String,
    pub ports: String,
    /// The node's current or latest status, by BehaviorTree.CPP's name for it.
    pub status: String,
    pub is_active: bool,
    pub is_subtree: bool,
    /// Identifies the node uniquely, and stays the same across most edits.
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
    /// The node succeeds, fails or is halted.
    Ends,
    Fails,
}

impl When {
    pub const ALL: [Self; 3] = [Self::Starts, Self::Ends, Self::Fails];

    pub fn name(self) -> &'static str {
        ["starts", "ends", "fails"][self as usize]
    }
}
