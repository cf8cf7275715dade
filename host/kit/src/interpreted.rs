//! Builds JavaScript and Python plugins. Each component holds its interpreter, and imports no WASI.

use std::fs;
use std::path::{self, Path};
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
    let arguments = "componentize sdk/component.js --cwd . --wit wit --world-name plugin \
                           --backend qjs --backend-qjs-disable-async --backend-qjs-stub-wasi --out";
    build(&JCO, &["node_modules/.bin"], arguments, folder)
}

pub(crate) fn python(folder: &Path) -> Result<Vec<u8>, BuildError> {
    let arguments =
        "--wit-path wit --world plugin componentize --stub-wasi --python-path . sdk.storm.component --output";
    build(&COMPONENTIZE_PY, &[".venv/bin", "venv/bin"], arguments, folder)
}

/// Prefers a copy of the tool in one of the project's `local_folders` to the copy on the PATH.
fn build(tool: &Tool, local_folders: &[&str], arguments: &str, folder: &Path) -> Result<Vec<u8>, BuildError> {
    let mut copies =
        local_folders.iter().filter_map(|bin| path::absolute(folder.join(bin).join(tool.name)).ok());
    let program = copies.find(|copy| copy.is_file()).unwrap_or(tool.name.into());
    let scratch = Scratch::new().map_err(|error| BuildError::Io(std::env::temp_dir(), error))?;
    let component = scratch.path().join("plugin.wasm");
    let ran =
        tool.run(Command::new(program).args(arguments.split(' ')).arg(&component), folder, Progress::Silent);
    if let Err(BuildError::Failed { tool, folder, output }) = ran {
        // The text after "Caused by:" is the interpreter's backtrace, which would bury the error in the
        // author's code.
        let output = output.split("\nCaused by:").next().unwrap_or_default().trim_end().to_owned();
        return Err(BuildError::Failed { tool, folder, output });
    }
    ran.and_then(|_| fs::read(&component).map_err(|error| BuildError::Io(component, error)))
}
