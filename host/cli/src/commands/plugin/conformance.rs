//! `plugin test`: builds a plugin if it is stale, and prints the result of each check.

use std::path::Path;

use serde_json::json;
use storm_authoring::plugin::{ConformanceEvent, ConformanceTester};
use storm_kit::Project;
use storm_world::declarations::Description;

use crate::Failure;
use crate::loading::loader;
use crate::output::Output;

pub(super) fn test(path: &Path, output: &Output) -> Result<bool, Failure> {
    if let Some(project) = Project::at(path).ok().filter(Project::is_stale) {
        super::compile(&project, output)?;
    }
    let failed = ConformanceTester::run(path, loader()?, &mut |event| print(event, output))?;
    let summary = match failed {
        0 => "It conforms.".to_owned(),
        1 => "1 check failed.".to_owned(),
        count => format!("{count} checks failed."),
    };
    Ok(output.end(failed == 0, json!({ "failed": failed }), &summary))
}

fn print(event: ConformanceEvent<'_>, output: &Output) {
    let (event, text) = match event {
        ConformanceEvent::Started { description: Description { name, version, .. }, file } => (
            json!({ "event": "plugin", "name": name, "version": version, "file": file.to_string() }),
            format!("{name} {version}, in {file}"),
        ),
        ConformanceEvent::Checked { check, claim, failures } => {
            let ok = failures.is_empty();
            let details = failures.join("\n").replace('\n', &format!("\n{:20}", ""));
            let text = if ok {
                format!("ok      {check:<12}{claim}")
            } else {
                format!("FAILED  {check:<12}{details}")
            };
            (json!({ "event": "check", "check": check, "ok": ok, "faults": failures }), text)
        }
        ConformanceEvent::Cost { kind, batch, microseconds, fuel } => {
            let cost = format!("{microseconds:.2} µs and {fuel} fuel for each object, in a batch of {batch}");
            let event = json!({ "event": "cost", "kind": kind, "batch": batch, "microseconds": microseconds, "fuel": fuel });
            (event, format!("        cost        {kind}: {cost}"))
        }
        ConformanceEvent::Untested { kind } => (
            json!({ "event": "untested", "kind": kind }),
            format!("        untested    {kind}: no script makes it step"),
        ),
        ConformanceEvent::Finished => return output.text(" "),
    };
    output.print(&event, &text);
}
