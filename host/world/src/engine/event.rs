//! The events that the engine reports for each tick.
use crate::catalog::KindId;
use crate::{CompletedRequest, ObjectId, Phrase};

/// Something that happened in a tick. A step that was rolled back leaves no event, except its plugin failure.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Began {
        relation: ObjectId,
        kind: KindId,
        /// An actor requested the relation. Otherwise a plugin or the host started it.
        is_requested: bool,
        description: Phrase,
    },
    /// A requested relation has done what was asked, and keeps running.
    Established {
        relation: ObjectId,
    },
    Ended {
        relation: ObjectId,
        is_requested: bool,
        description: Phrase,
        /// Why the relation ended early. `None` if it finished.
        failure: Option<Phrase>,
    },
    /// Follows the `Ended` or `Established` event of a request that succeeded.
    Performed(CompletedRequest),
    Notice(Phrase),
    PluginFailure(PluginFailure),
}

/// A plugin's step that trapped, exceeded a limit, or asked for something forbidden.
#[derive(Clone, Debug, PartialEq)]
pub struct PluginFailure {
    pub plugin: String,
    /// The capacity or relation.
    pub kind: String,
    pub object: String,
    pub cause: String,
}

impl PluginFailure {
    /// Names the code that has failed, whichever object it has failed for.
    pub fn source(&self) -> (String, String) {
        (self.plugin.clone(), self.kind.clone())
    }
}
