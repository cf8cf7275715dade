//! What the host tells those who list it in `handles(...)`.

use crate::{Id, Message};

/// This relation has ended, for whatever reason. It can still send commands, this once.
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct Ended {}

/// A relation has begun that has this object in a role. [`crate::Context::sender`] is the relation.
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct RelationStarted {
    /// Such as `standard:holds`.
    pub name: String,
    /// In the order of its roles.
    pub participants: Vec<Id>,
}

/// The counterpart of [`RelationStarted`].
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct RelationEnded {
    pub name: String,
    pub participants: Vec<Id>,
}

/// A sub-relation of this one has ended.
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct ChildEnded {
    /// It finished, as opposed to failing or being broken off.
    pub ok: bool,
}

/// What this relation made travel has got there.
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct Arrived {}

/// What this relation made travel has no way to get there.
#[derive(Message)]
#[storm(host = "storm:events@1")]
pub struct Blocked {}
