//! The plugin kit: creates a plugin project, and builds it into a component.
//!
//! Internal to Storm.

mod error;
mod interpreted;
pub mod player;
mod project;
pub mod repository;
mod rust;
mod scaffold;
mod tool;
mod trust;

pub use error::BuildError;
pub use project::{Language, Project};
pub use scaffold::scaffold;
pub use tool::{Progress, shell_word};
