//! Procedures, and how far a run has come in one.
//!
//! Internal to Storm. No I/O. `Progress` is part of the simulation state: it reads the world after each tick,
//! and never changes it.

mod deadlines;
mod model;
mod progress;
mod question;
mod readings;
mod record;
mod scoring;
mod tracking;

pub use model::{Formula, Keep, Picture, Procedure, Role, Rule, Severity, Step, Task, TextFormula, Variable};
pub use progress::{Progress, StepProgress, StepState};
pub use question::Question;
pub use record::Record;
pub use scoring::{Charge, Scoring};
pub use tracking::Milestone;
