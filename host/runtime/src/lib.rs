//! One running scenario: the script language, rewinding, and reports of what happens.
//!
//! Internal to Storm.

mod history;
mod orders;
mod report;
mod saves;
mod script;
mod session;
mod sheet;

pub use report::{Answer, Report};
pub use script::{KEYWORDS, Line, Script, duration, spell_name};
pub use session::{Options, Session, Verdict};
pub use sheet::{Section, Sheet};
