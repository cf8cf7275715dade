//! One running scenario: the script language, rewinding, reloading, reports of what happens, and frames for a viewer.
//!
//! Internal to Storm. The `interpreter` executes the lines of a `script` on a `run`, which has a `history` and a
//! `recorder`, while a `tutor` judges them. A `view` is one participant's window on a session: `live` has one,
//! and `shared` has one for each member of a team.

mod content_version;
mod drafting;
mod editing;
mod history;
mod interpreter;
mod live;
mod options;
mod platform;
mod presenter;
mod recorder;
mod reload;
mod report;
mod run;
mod script;
mod shared;
mod tutor;
mod view;

pub use content_version::ContentVersion;
pub use interpreter::{Divergence, ReplayError, ScriptResult, Session, recorded_scenario};
pub use live::{LiveSession, RunSummary};
pub use options::{Backend, Options};
pub use platform::{Job, Platform};
pub use presenter::Presenter;
pub use reload::Reload;
pub use report::{
    ActionDescription, Answer, Blockage, Catalogues, Checklist, Hint, LessonEvent, Report, Section, Sheet,
    Standing, StepDescription, StepTitle, StoryEnding, json, narrate, wrap,
};
pub use run::Listener;
pub use script::{KEYWORDS, Line, Script, duration, script_name};
pub use shared::{Member, MemberMessage, SharedSession};
