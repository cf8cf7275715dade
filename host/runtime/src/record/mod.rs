//! Records a session as it runs, and replays a recording as a session.

mod grades;
mod inputs;
mod recorder;
mod replay;

pub(crate) use recorder::Recorder;
pub use replay::{Divergence, ReplayError, recorded_scenario};
