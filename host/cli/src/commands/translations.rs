//! The part of `check` that lists what catalogues lack, and what they have in vain.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;
use storm_language::{Catalogue, Language, Voice, language_tag};
use storm_pack::{Location, Scenario};
use storm_world::{Audience, Problem, suggestion};

use crate::output::Output;

/// Messages under these may be for any object, verb or value.
const OPEN_PREFIXES: [&str; 3] = ["label-", "verb-", "word-"];

/// It covers the languages that the pack or scenario at `home` has catalogues for, and `asked`. Gives how many are missing.
pub(super) fn report(
    scenarios: &[Arc<Scenario>],
    home: &Location,
    asked: Option<&str>,
    output: &Output,
) -> Result<usize, Problem> {
    let folder: String = if home.is_file() { home.folder() } else { home.clone() }.join("").to_string();
    let is_own = |own: &&Catalogue| match folder.trim_end_matches('/') {
        "." => !own.file.starts_with("..") && Location::Disk(own.file.as_str().into()).is_file(),
        folder => own.file.starts_with(folder),
    };
    let own: BTreeMap<&str, &Catalogue> = scenarios
        .iter()
        .flat_map(|own| &own.catalogues)
        .filter(is_own)
        .map(|own| (own.file.as_str(), own))
        .collect();
    let mut tags: BTreeSet<String> = own.values().map(|catalogue| catalogue.tag.clone()).collect();
    tags.extend(asked.map(language_tag).transpose()?);
    let mut missing: usize = 0;
    for tag in tags.iter().filter(|tag| *tag != "en") {
        let mut told: BTreeSet<(String, String)> = BTreeSet::new();
        for scenario in scenarios {
            let language: Language =
                Language::new(tag, &scenario.catalogues).unwrap_or_else(|_| Language::blank(tag));
            let mut lacking: Vec<(String, String)> =
                scenario.untranslated(&Voice { audience: Audience::Author, language: Arc::new(language) });
            lacking.retain(|own| told.insert(own.clone()));
            if !lacking.is_empty() {
                output.text(&format!("# Missing in `{tag}`, for {}", scenario.file));
            }
            for (id, text) in lacking {
                let event = json!({ "event": "untranslated", "language": tag, "id": id, "text": text, "scenario": scenario.file.to_string() });
                output.print(&event, &format!("{id} = {}", text.replace('\n', " ")));
            }
        }
        missing += told.len();
    }
    let (known, host): (BTreeSet<String>, Language) =
        (scenarios.iter().flat_map(|own| own.message_ids()).collect(), Language::default());
    let is_used = |id: &str| {
        known.contains(id) || host.is_host_id(id) || OPEN_PREFIXES.iter().any(|own| id.starts_with(own))
    };
    // A pack's own catalogue also serves the scenarios that are not being checked.
    for catalogue in
        own.values().filter(|own| !home.is_file() || own.file.contains(&format!("{}.", home.stem())))
    {
        for id in catalogue.ids().filter(|id| !is_used(id)) {
            let help: String = suggestion(id, &known)
                .filter(|own| own.starts_with("did"))
                .map(|own| format!("; {own}"))
                .unwrap_or_default();
            let event =
                json!({ "event": "warning", "code": "unused_message", "id": id, "file": catalogue.file });
            output.print(&event, &format!("# Nothing uses `{id}` in {}{help}", catalogue.file));
        }
    }
    Ok(missing)
}
