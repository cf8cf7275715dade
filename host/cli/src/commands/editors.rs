//! What shells and editors need to know of Storm.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::{Value, json};

use crate::Failure;
use crate::arguments::Arguments;
use crate::files::{unwritable, write_whole};
use crate::output::Output;
use crate::output::json::merged;

macro_rules! schemas {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../schemas/", $name)))),*] };
}

const DEFINITIONS: &str = include_str!("../../schemas/definitions.json");
const SCHEMAS: &[(&str, &str)] =
    schemas!["mapping.json", "pack.json", "scenario.json", "state.json", "story.json", "types.json"];

pub(crate) fn completions(shell: Shell, output: &Output) -> bool {
    let mut bytes: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "storm", &mut bytes);
    let script: String = String::from_utf8_lossy(&bytes).replace('\t', "    ");
    output.end(true, json!({ "script": script }), &script);
    true
}

/// Taplo follows no reference to another file.
fn self_contained(schema: &str) -> String {
    let [schema, definitions]: [Value; 2] = [schema, DEFINITIONS]
        .map(|text| serde_json::from_str(&text.replace("definitions.json#", "#")).unwrap_or_default());
    format!("{:#}\n", merged(schema, json!({ "definitions": definitions["definitions"] })))
}

pub(crate) fn schemas(folder: &Path, output: &Output) -> Result<bool, Failure> {
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    let is_foreign = |name: &&str| {
        std::fs::read_to_string(folder.join(name)).is_ok_and(|own| !own.contains("json-schema.org"))
    };
    let names: Vec<&str> = SCHEMAS.iter().map(|(name, _)| *name).collect();
    if let Some(name) = names.iter().copied().find(is_foreign) {
        return Err(unwritable(&folder.join(name), "it is there already, and is not a schema").into());
    }
    SCHEMAS
        .iter()
        .try_for_each(|(name, text)| write_whole(&folder.join(name), self_contained(text).as_bytes()))?;
    let text: String = format!(
        "Wrote the schemas. Start a scenario with the line `#:schema {}`.",
        folder.join("scenario.json").display()
    );
    output.end(true, json!({ "files": names }), &text);
    Ok(true)
}
