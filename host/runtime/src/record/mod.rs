//! Writes a session's recording as it goes, and makes a session of one.

mod grades;
mod inputs;
mod recorder;
mod replay;

pub(crate) use recorder::Recorder;
pub use replay::{Divergence, ReplayError, recorded_scenario};
