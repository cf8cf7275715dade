//! Why a plugin cannot be built, and the advice that goes with each error.
use std::io;
use std::path::PathBuf;

use crate::shell_word;
use crate::tool::folder_of;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("`{}` holds no plugin: it has no `Cargo.toml`, `plugin.js` or `plugin.py`", .0.display())]
    NoProject(PathBuf),
    /// This machine lacks a toolchain.
    #[error("building this plugin needs {what}, which is not installed")]
    Missing { what: String, remedy: String },
    /// `output` is empty if it has been shown already.
    #[error("{tool} could not build `{}`{}{output}", folder.display(), if output.is_empty() { "" } else { ":\n" })]
    Failed { tool: &'static str, folder: PathBuf, output: String },
    #[error("`{}` is not trusted, so its plugin is not built: a build runs code from it, outside the sandbox", .0.display())]
    Untrusted(PathBuf),
    #[error("the crate in `{}` made no wasm module", .0.display())]
    NoModule(PathBuf),
    #[error("`{}` cannot be made into a component: {}", .0.display(), .1)]
    Encode(PathBuf, String),
    #[error("`{}` is older than its sources", .0.display())]
    Stale(PathBuf),
    /// The folder has been renamed since its pack was written.
    #[error("the pack lists `{}`, but its sources now build `{}`", .0.display(), .1.display())]
    Unlisted(PathBuf, PathBuf),
    #[error("cannot use `{}`: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl BuildError {
    pub fn help(&self) -> Option<String> {
        match self {
            Self::NoProject(_) => Some("start one with `storm plugin new DIR`".to_owned()),
            Self::Missing { remedy, .. } => Some(remedy.clone()),
            Self::NoModule(_) => {
                Some("its `Cargo.toml` needs `crate-type = [\"cdylib\"]` under `[lib]`".to_owned())
            }
            Self::Stale(file) => Some(format!("run `storm plugin build {}`", shell_word(folder_of(file)))),
            Self::Untrusted(folder) => Some(format!(
                "if you trust its author, run `storm plugin trust {0}` once, or `storm plugin build {0}`",
                shell_word(folder)
            )),
            Self::Unlisted(..) => Some("list that under `plugins` in its place".to_owned()),
            _ => None,
        }
    }
}
