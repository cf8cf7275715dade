//! `plugin info`: prints a component's description. Nothing is linked, so this works even if the component's
//! dependencies are missing.

use std::path::Path;

use serde_json::{Value, json};
use storm_authoring::plugin::{components, needs, offers};
use storm_world::declarations::Description;

use crate::Failure;
use crate::loading::loader;
use crate::output::{Output, wrap};

pub(super) fn info(path: &Path, output: &Output) -> Result<bool, Failure> {
    let mut loader = loader()?;
    for file in components(path, &mut loader)? {
        let plugin = loader.plugin(&file)?;
        let Description { name, version, doc, .. } = &plugin.description;
        let hash = plugin.hash.to_hex().to_string();
        let mut text =
            format!("{name} {version}: {doc}\n  {file}, {} KiB, BLAKE3 {hash}", plugin.size.div_ceil(1024));
        let mut event = json!({
            "event": "plugin", "name": name, "version": version, "doc": doc, "file": file.to_string(), "bytes": plugin.size, "hash": hash,
        });
        for (side, lists) in [("offers", offers(&plugin.description)), ("needs", needs(&plugin))] {
            text += &format!("\n{side}:");
            for (title, items) in &lists {
                event[side][title] = json!(items);
                let lead = format!("\n  {title:<12}");
                text.extend((!items.is_empty()).then(|| wrap(&lead, items, "; ", lead.len() - 1)));
            }
        }
        output.print(&event, &text);
    }
    Ok(output.end(true, Value::Null, ""))
}
