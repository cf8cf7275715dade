//! `storm list`: the built-in scenarios.
use serde_json::{Value, json};
use storm_pack::{Loader, built_in_scenarios};

use crate::output::Output;

pub(crate) fn list(output: &Output) -> bool {
    for (name, file, is_default) in built_in_scenarios() {
        let (title, about) = Loader::summary(&file);
        let pack = name.split('/').next().unwrap_or_default();
        let note = if is_default { format!(" (or just `{pack}`)") } else { String::new() };
        let event = json!({
            "event": "scenario", "name": name, "title": title, "about": about.trim(), "default": is_default,
        });
        output.print(&event, &format!("{name:<22}{title}{note}"));
    }
    output.end(true, Value::Null, "")
}
