//! Talks to learning systems: xAPI statements to an LRS, cmi5 launches, and outcomes for SCORM and LTI.
//!
//! The `outbox` keeps a `queue` of statements for the LRS, and one for each trainee whom an LMS has launched.
//! Each change to a queue is a line of the `journal`. `session` has the rules of cmi5, and `gradebook` those of
//! SCORM and LTI. `schedule` says what is sent when, and `delivery` sends it.

mod delivery;
mod gradebook;
pub(crate) mod http;
mod journal;
mod launch;
pub(crate) mod lti;
mod migration;
mod outbox;
mod queue;
mod schedule;
mod session;
mod status;

pub(crate) use delivery::{Answer, DeliveryError};
pub(crate) use gradebook::{Receipt, outcome_of};

pub(crate) use crate::gradebook::Gradebook;
pub(crate) use launch::LaunchQuery;
pub(crate) use outbox::{DueStatements, Ending, Outbox};
pub(crate) use session::trainee_id;
pub(crate) use status::DeliveryStatus;
