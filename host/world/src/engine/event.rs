use crate::catalog::KindId;
use crate::{Deed, ObjectId, Phrase};

/// Something that happened in a tick. What was rolled back leaves no event but its fault.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Began {
        relation: ObjectId,
        kind: KindId,
        /// An actor asked for it, as opposed to a plugin or the host starting it.
        is_requested: bool,
        description: Phrase,
    },
    /// A requested relation has done what was asked, and goes on.
    Established {
        relation: ObjectId,
    },
    Ended {
        relation: ObjectId,
        is_requested: bool,
        description: Phrase,
        /// Why it did not finish.
        failure: Option<Phrase>,
    },
    /// It follows the event in which the request finishes or is established.
    Performed(Deed),
    Notice(Phrase),
    Fault(Fault),
}

/// A step that trapped, passed a limit, or asked for what it may not have.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub plugin: String,
    /// The capacity or relation.
    pub kind: String,
    pub object: String,
    pub cause: String,
}
