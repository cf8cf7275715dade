//! Edits a pack for an author who never sees its files. The files stay the source, and each edit is a small one.
//!
//! `patch` changes keys, `sentences` stands between forms and expressions, `journal` saves and undoes, and `course`
//! loads a scenario that is still being written.

pub mod course;
pub mod instructions;
mod journal;
pub mod patch;
pub mod preview;
mod renaming;
pub mod sentences;
pub mod showing;
pub mod spreadsheet;
pub mod starting;
pub mod translating;

pub use journal::{FileEdits, Journal, STUDIO_FOLDER};
pub use renaming::{follow_errors, rename_object};

/// The scenario of a new pack: a workshop, with a bench and a fitter.
pub const STARTER: &str = include_str!("starter.toml");
/// The built-in packs that a new pack takes its types from.
pub const STARTER_IMPORTS: [&str; 4] = ["electrical", "handling", "mechanical", "workshop"];
