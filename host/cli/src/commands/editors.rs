//! `storm completions` and `storm schemas`: support for shells and editors.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use storm_files::Batch;

use crate::Failure;
use crate::arguments::Arguments;
use crate::files::OutputKind;
use crate::output::Output;

pub(crate) fn completions(shell: Shell, output: &Output) -> bool {
    let mut bytes: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "storm", &mut bytes);
    let script = String::from_utf8_lossy(&bytes).replace('\t', "    ");
    output.end(true, json!({ "script": script }), &script)
}

pub(crate) fn schemas(folder: &Path, output: &Output) -> Result<bool, Failure> {
    let mut batch = Batch::default();
    let schemas = storm_pack::schemas();
    for (name, schema) in &schemas {
        OutputKind::Schema.add(&mut batch, &folder.join(name), format!("{schema:#}\n").as_bytes())?;
    }
    batch.commit()?;
    let comment = format!("#:schema {}", folder.join("scenario.json").display());
    let text = format!("Wrote the schemas. Start a scenario with the line `{comment}`.");
    Ok(output.end(true, json!({ "files": schemas.map(|(name, _)| name) }), &text))
}
