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

pub use edition::Edition;
pub use lesson::{Blockage, Checklist, Hint, Move, News, Standing, StepName};
pub use live::{Live, Outcome};
pub use narration::{narrate, wrap};
pub use options::Options;
pub use party::{Heard, Member, Party};
pub use presenter::Presenter;
pub use record::{Divergence, ReplayError, recorded_scenario};
pub use reload::{Reload, Reloader};
pub use report::{Answer, Catalogues, Ending, Report, StepTitle};
pub use script::{KEYWORDS, Line, Script, duration, spell_name};
pub use session::{Session, Verdict};
pub use sheet::{Section, Sheet};
