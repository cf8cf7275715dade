//! Smart events, which are trees for several actors: which objects each one holds, and what starts them.

mod requests;
mod triggers;

pub use requests::SmartEventRequest;
pub(crate) use requests::{SmartEvent, SmartEventPhase, SmartEvents};
pub(crate) use triggers::TriggerState;
pub use triggers::{Casting, Cause, Trigger};
