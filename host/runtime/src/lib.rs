//! One running scenario: the script language, rewinding, reloading, reports of what happens, and frames for a viewer.
//!
//! Internal to Storm.

mod edition;
mod history;
mod live;
mod narration;
mod orders;
mod performing;
mod presenter;
mod reload;
mod report;
mod saves;
mod script;
mod session;
mod sheet;
mod starting;
mod statements;

pub use edition::Edition;
pub use live::{Live, Outcome};
pub use narration::wrap;
pub use presenter::Presenter;
pub use reload::{Reload, Reloader};
pub use report::{Answer, Ending, Report, StepTitle};
pub use script::{KEYWORDS, Line, Script, duration, spell_name};
pub use session::{Options, Session, Verdict};
pub use sheet::{Section, Sheet};
