//! Builds JavaScript and Python plugins. Each component holds its interpreter, and imports no WASI.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use storm_files::Scratch;

use crate::tool::Tool;
use crate::{BuildError, Progress};

const JCO: Tool = Tool {
    name: if cfg!(windows) { "jco.cmd" } else { "jco" },
    remedy: "install Node.js 20 or later, then run `npm install --global @bytecodealliance/jco@1.42`",
};
const COMPONENTIZE_PY: Tool =
    Tool { name: "componentize-py", remedy: "run `pip install 'componentize-py==0.25.*'`" };

pub(crate) fn javascript(folder: &Path) -> Result<Vec<u8>, BuildError> {
    let arguments: &str = "componentize sdk/component.js --cwd . --wit wit --world-name plugin \
                           --backend qjs --backend-qjs-disable-async --backend-qjs-stub-wasi --out";
    build(&JCO, &["node_modules/.bin"], arguments, folder)
}

pub(crate) fn python(folder: &Path) -> Result<Vec<u8>, BuildError> {
    let arguments: &str =
        "--wit-path wit --world plugin componentize --stub-wasi --python-path . sdk.storm.component --output";
    build(&COMPONENTIZE_PY, &[".venv/bin", "venv/bin"], arguments, folder)
}

/// A copy of the tool in one of the project's `own` folders goes before that on the path.
fn build(tool: &Tool, own: &[&str], arguments: &str, folder: &Path) -> Result<Vec<u8>, BuildError> {
    let mut copies = own.iter().filter_map(|bin| path::absolute(folder.join(bin).join(tool.name)).ok());
    let program: PathBuf = copies.find(|copy| copy.is_file()).unwrap_or(tool.name.into());
    let scratch = Scratch::new().map_err(|error| BuildError::Io(std::env::temp_dir(), error))?;
    let component: PathBuf = scratch.path().join("plugin.wasm");
    let ran =
        tool.run(Command::new(program).args(arguments.split(' ')).arg(&component), folder, Progress::Silent);
    if let Err(BuildError::Failed { tool, folder, output }) = ran {
        // What follows is the backtrace of the interpreter itself, which would bury the author's.
        let output: String = output.split("\nCaused by:").next().unwrap_or_default().trim_end().to_owned();
        return Err(BuildError::Failed { tool, folder, output });
    }
    ran.and_then(|_| fs::read(&component).map_err(|error| BuildError::Io(component, error)))
}
