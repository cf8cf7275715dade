//! A session's procedure: the tutor, hints, the virtual teammates, and the reports about them.

mod checklist;
mod crew;
mod drafting;
mod hint;
mod mistakes;
mod moves;
mod news;
mod tutoring;

pub(crate) use checklist::depth;
pub use checklist::{Checklist, Standing};
pub(crate) use crew::Teammates;
pub use hint::{Blockage, Hint};
pub(crate) use mistakes::ForeseenBreach;
pub use moves::ActionDescription;
pub use news::{LessonEvent, StepDescription};
