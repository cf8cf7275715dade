//! Recordings, and the debriefs that are made from them.
//!
//! Internal to Storm. `docs/recordings.md` has the format. Nothing here simulates: a debrief reads the events.

mod attempt;
mod entry;
mod figures;
mod page;
mod reading;
mod writing;
pub mod xapi;

pub use attempt::{Attempt, Incident, StepRun};
pub use entry::{
    Call, Content, Entry, Grade, Header, Input, Member, Outline, OutlineStep, Plot, Receipt, RecordedEvent,
    Standing, StepCount, Tally,
};
pub use figures::{Figures, StepFigures, StepState};
pub use page::{DEBRIEF_POLICY, debrief, personal_debrief};
pub use reading::{ReadError, Recording};
pub use writing::{Sink, Writer, fresh_id, now};

pub const FORMAT: u32 = 1;
