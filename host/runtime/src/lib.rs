//! One running scenario: the script language, rewinding, reloading, reports of what happens, and frames for a viewer.
//!
//! Internal to Storm.

mod editing;
mod edition;
mod history;
pub mod json;
mod lesson;
mod live;
mod narration;
mod options;
mod orders;
mod party;
mod performing;
mod presenter;
mod record;
mod reload;
mod report;
mod saves;
mod script;
mod session;
mod sheet;
mod starting;
mod statements;
mod view;

pub use edition::ContentVersion;
pub use lesson::{ActionDescription, Blockage, Checklist, Hint, LessonEvent, Standing, StepDescription};
pub use live::{LiveSession, RunSummary};
pub use narration::{narrate, wrap};
pub use options::Options;
pub use party::{Member, MemberMessage, SharedSession};
pub use presenter::Presenter;
pub use record::{Divergence, ReplayError, recorded_scenario};
pub use reload::{Reload, Reloader};
pub use report::{Answer, Catalogues, Report, StepTitle, StoryEnding};
pub use script::{KEYWORDS, Line, Script, duration, script_name};
pub use session::{ScriptResult, Session};
pub use sheet::{Section, Sheet};
