//! Shell completions, and JSON Schemas.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Desk, assert_says, node, repository};

fn cases(folder: &Path, all: &mut Vec<Value>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.display().to_string().replace('\\', "/");
        let kinds = [
            ("/pack.toml", "pack"),
            ("/types/", "types"),
            (".map.toml", "mapping"),
            (".state.toml", "state"),
            ("/stories/", "story"),
        ];
        let schema = kinds.iter().find(|(mark, _)| name.contains(mark)).map_or("scenario", |kind| kind.1);
        // Nobody but Storm's contributors edits these, so they have no schema.
        if ["staging", "import", ".draft.toml"].iter().any(|own| path.ends_with(own)) {
            continue;
        } else if path.is_dir() {
            cases(&path, all);
        } else if name.ends_with(".toml") {
            let document: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
            all.push(json!({ "name": name, "schema": schema, "document": document, "is_valid": true }));
        }
    }
}

#[test]
fn the_schemas_accept_every_shipped_file_and_catch_misspelt_keys() {
    let (desk, mut all) = (Desk::new(), Vec::new());
    desk.storm(&["schemas", "."]).exits(0);
    ["content", "tests/scenarios", "host/cli/template"]
        .iter()
        .for_each(|own| cases(&repository().join(own), &mut all));
    assert!(all.len() > 60);
    for text in [
        "titel = 'a'",
        "objects.a.sise = [1, 1, 1]",
        "procedure.steps.a = { say = 'a', gaol = 'true' }",
        "verbs.a.roles.b.acess = 'shared'",
    ] {
        all.push(json!({ "name": text, "schema": "scenario", "document": text.parse::<toml::Table>().unwrap(), "is_valid": false }));
    }
    desk.write("cases.json", json!(all).to_string());
    node("ajv", "editors.cjs", &[&desk.path("").display().to_string()]);
    desk.write("pack.json", "{}");
    assert_says(desk.storm(&["schemas", "."]).exits(2).stderr, &["pack.json", "is not a schema"]);
}

#[test]
fn each_shell_is_told_of_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(Desk::new().storm(&["completions", shell]).exits(0).stdout, &["serve", "roster"]);
    }
}
