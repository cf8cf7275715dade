//! What is being done to which part. Close-ups, arrows and callouts are made from this.

use serde::{Deserialize, Serialize};

use crate::ThingId;

/// A request that is under way, or that a lesson asks for next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub part: ThingId,
    /// Where the part goes, or the other thing that the request names.
    pub site: Option<ThingId>,
    pub actor: Option<ThingId>,
    pub tool: Option<ThingId>,
    /// The request's quantities in the reader's words, such as "40 Nm".
    pub values: Vec<String>,
    pub handling: Handling,
}

/// What a request does with its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Handling {
    /// The part is only looked at.
    Look,
    /// The part is worked where it is, or is picked up.
    Touch,
    /// The part leaves what it is fastened to.
    Remove,
    /// The part goes into the site's socket.
    Insert,
    /// The part is put on top of the site.
    Put,
}

impl Work {
    /// Work that only looks at a part.
    pub fn on(part: ThingId) -> Self {
        Self { part, site: None, actor: None, tool: None, values: Vec::new(), handling: Handling::Look }
    }
}
