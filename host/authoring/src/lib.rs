//! The tools of authors: checking, testing, watching, documenting, completing, drafting and verifying content.
//!
//! Internal to Storm. Nothing here prints. Results are returned, or given to a callback as they come.

pub mod completion;
pub mod draft;
pub mod editing;
pub mod graph;
pub mod library;
mod loading;
pub mod plugin;
pub mod reference;
mod reloader;
mod suite;
pub mod translations;
pub mod verification;

pub use loading::{ScriptChoice, load, load_without_script};
pub use reloader::Reloader;
pub use suite::{Case, Suite, TestResult, find_suite, load_suite};

fn toml_string(text: impl ToString) -> String {
    toml::Value::from(text.to_string()).to_string()
}
