//! The limits of trees and smart events. `docs/limits.md` says what happens past each.

use storm_world::TICKS_PER_SECOND;

/// The depth of XML elements, and of nodes through all their subtrees.
pub const NESTING: usize = 200;
pub const FOR_EACH_NESTING: u8 = 8;
pub const TREES: usize = 10_000;
pub const CHILDREN: usize = 4000;
/// Nodes are counted with every subtree expanded: in one tree, and in all of a scenario's trees.
pub const NODES_PER_TREE: usize = 50_000;
pub const NODES: usize = 1_000_000;
/// An agent may call plugins this often in a tick, and a few more times for each node of its tree.
pub const CALLS_PER_TICK: u32 = 64;
pub const CALLS_PER_NODE: u32 = 8;
/// The participants of all `ForEach` nodes in one tree.
pub const PARTICIPANTS: usize = 100_000;
pub const STOPPING_TICKS: u16 = 10 * TICKS_PER_SECOND as u16;
pub const WAITING_EVENTS: usize = 10_000;
