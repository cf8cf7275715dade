//! Talks to learning systems: xAPI statements to an LRS, and cmi5 launches.
//!
//! The `outbox` keeps a `queue` of statements for the LRS, and one for each cmi5 registration. Each change to a
//! queue is a line of the `journal`. `session` has the rules of cmi5, `schedule` says what is sent when, and
//! `delivery` sends it.

mod delivery;
mod http;
mod journal;
mod launch;
mod migration;
mod outbox;
mod queue;
mod schedule;
mod session;
mod status;

pub(crate) use launch::LaunchQuery;
pub(crate) use outbox::{DueStatements, Ending, Outbox};
pub(crate) use session::trainee_id;
pub(crate) use status::DeliveryStatus;
