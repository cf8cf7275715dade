//! Results for a learning system: xAPI statements to an LRS, and cmi5 courses.

mod courier;
mod course;
mod http;
mod launch;
mod outbox;
mod reporting;

pub(crate) use course::course;
pub(crate) use launch::LaunchQuery;
pub(crate) use outbox::Outbox;
