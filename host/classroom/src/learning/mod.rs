//! Results for a learning system: xAPI statements to an LRS, and cmi5 courses.
//!
//! `reporting` works out which statements are due and hands them to the `outbox`, which keeps a `queue` for the
//! LRS and one for each cmi5 registration. Each change to a queue is a line of the `journal`. `session` has the
//! rules of cmi5, `schedule` says what is sent when, and the `courier` sends it.

mod courier;
mod course;
mod http;
mod journal;
mod launch;
mod migration;
mod outbox;
mod queue;
mod reporting;
mod schedule;
mod session;
mod tally;

pub(crate) use course::course;
pub(crate) use launch::LaunchQuery;
pub(crate) use outbox::{Ending, Outbox};
