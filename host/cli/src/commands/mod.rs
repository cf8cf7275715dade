//! The commands. Each returns whether the script, test or check that it ran passed.

mod bundle;
mod check;
mod completion;
mod doc;
mod editors;
mod feed;
#[cfg(feature = "viewer")]
mod film;
mod join;
mod list;
mod new;
#[cfg(feature = "viewer")]
mod picture;
mod plugin;
#[cfg(feature = "viewer")]
mod preview;
mod replay;
mod run;
mod serve;
mod shell;
#[cfg(feature = "viewer")]
mod shot;
mod story;
mod tree;
mod verify;
#[cfg(feature = "viewer")]
mod view;

pub(crate) use bundle::bundle;
pub(crate) use check::{check, test};
pub(crate) use doc::doc;
pub(crate) use editors::{completions, schemas};
pub(crate) use join::join;
pub(crate) use list::list;
pub(crate) use new::new;
pub(crate) use plugin::plugin;
pub(crate) use replay::{replay, report};
pub(crate) use run::run;
pub(crate) use serve::serve;
pub(crate) use shell::shell;
pub(crate) use story::story;
pub(crate) use tree::tree;
pub(crate) use verify::verify;
#[cfg(feature = "viewer")]
pub(crate) use {film::film, shot::shot, view::view};
