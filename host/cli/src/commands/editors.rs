//! `storm completions` and `storm schemas`: support for shells and editors.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::{Value, json};
use storm_files::Batch;

use crate::Failure;
use crate::arguments::Arguments;
use crate::files::OutputKind;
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
    let script = String::from_utf8_lossy(&bytes).replace('\t', "    ");
    output.end(true, json!({ "script": script }), &script);
    true
}

/// Inlines the shared definitions, because Taplo does not follow references to other files.
fn self_contained(schema: &str) -> String {
    let [schema, definitions]: [Value; 2] = [schema, DEFINITIONS]
        .map(|text| serde_json::from_str(&text.replace("definitions.json#", "#")).unwrap_or_default());
    format!("{:#}\n", merged(schema, json!({ "definitions": definitions["definitions"] })))
}

pub(crate) fn schemas(folder: &Path, output: &Output) -> Result<bool, Failure> {
    let mut batch = Batch::default();
    for (name, text) in SCHEMAS {
        OutputKind::Schema.add(&mut batch, &folder.join(name), self_contained(text).as_bytes())?;
    }
    batch.commit()?;
    let names: Vec<&str> = SCHEMAS.iter().map(|(name, _)| *name).collect();
    let text = format!(
        "Wrote the schemas. Start a scenario with the line `#:schema {}`.",
        folder.join("scenario.json").display()
    );
    output.end(true, json!({ "files": names }), &text);
    Ok(true)
}
