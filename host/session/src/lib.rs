//! One running scenario, for one participant or many: rewinding, reloading, tutoring, reports and frames.
//!
//! Internal to Storm. A [`Session`] takes commands from its seats, and gives each seat a `view`. Its `interpreter`
//! executes script lines on a `run`, which has a `history` and a `recorder`, while a `tutor` judges them.

mod content_version;
mod debugger;
mod drafting;
mod editing;
mod history;
mod interpreter;
mod options;
mod pacing;
mod platform;
mod presenter;
mod recorder;
mod reload;
mod report;
mod run;
mod session;
mod sharing;
pub mod toml_file;
mod tutor;
mod units;
mod view;
mod walkthrough;
mod work;

pub use content_version::ContentVersion;
pub use interpreter::{Divergence, ReplayError, ScriptResult, recorded_scenario};
pub use options::{Backend, Options};
pub use pacing::run_in_real_time;
pub use platform::{Job, Platform};
pub use presenter::{Follower, Presenter};
pub use recorder::translate_recording;
pub use reload::Reload;
pub use report::{
    ActionDescription, Answer, Blockage, Checklist, Hint, LessonEvent, Report, Section, Sheet, Standing,
    StepDescription, StoryEnding, json, narrate, wrap,
};
pub use run::Listener;
pub use session::{FinishedRun, Member, MemberMessage, RunSummary, Session, Spectator};
pub use sharing::Sharing;
