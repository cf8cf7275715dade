//! Smart events, which are trees for several actors: which objects each one holds, and what starts them.

mod plays;
mod triggers;

pub use plays::SmartEventRequest;
pub(crate) use plays::{SmartEvent, SmartEventPhase, SmartEvents};
pub(crate) use triggers::TriggerState;
pub use triggers::{Casting, Cause, Trigger};
