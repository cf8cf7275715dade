//! Each command gives whether what it ran passed.

mod check;
mod completion;
mod doc;
mod list;
mod new;
mod run;
mod shell;

pub(crate) use check::{check, test};
pub(crate) use doc::doc;
pub(crate) use list::list;
pub(crate) use new::new;
pub(crate) use run::run;
pub(crate) use shell::shell;
