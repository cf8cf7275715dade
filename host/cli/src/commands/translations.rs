//! The part of `check` that lists the missing and the unused messages of catalogues.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;
use storm_language::{Catalogue, Language, Localizer, language_tag};
use storm_pack::{Location, Scenario};
use storm_world::{Audience, Problem, suggestion};

use crate::output::Output;

/// An id with one of these prefixes may name any object, verb or value, so it is never reported as unused.
const OPEN_PREFIXES: [&str; 3] = ["label-", "verb-", "word-"];

/// Checks `asked`, and the languages that the pack or scenario at `home` has catalogues for. Returns how many
/// messages are missing.
pub(super) fn report(
    scenarios: &[Arc<Scenario>],
    home: &Location,
    asked: Option<&str>,
    output: &Output,
) -> Result<usize, Problem> {
    let folder = if home.is_file() { home.folder() } else { home.clone() }.join("").to_string();
    let is_local = |catalogue: &&Catalogue| match folder.trim_end_matches('/') {
        "." => !catalogue.file.starts_with("..") && Location::Disk(catalogue.file.as_str().into()).is_file(),
        folder => catalogue.file.starts_with(folder),
    };
    let catalogues: BTreeMap<&str, &Catalogue> = scenarios
        .iter()
        .flat_map(|scenario| &scenario.catalogues)
        .filter(is_local)
        .map(|catalogue| (catalogue.file.as_str(), catalogue))
        .collect();
    let mut tags: BTreeSet<String> = catalogues.values().map(|catalogue| catalogue.tag.clone()).collect();
    tags.extend(asked.map(language_tag).transpose()?);
    let mut missing: usize = 0;
    for tag in tags.iter().filter(|tag| *tag != "en") {
        let mut reported = BTreeSet::new();
        for scenario in scenarios {
            let language = Language::new(tag, &scenario.catalogues).unwrap_or_else(|_| Language::blank(tag));
            let mut untranslated = scenario
                .untranslated(&Localizer { audience: Audience::Author, language: Arc::new(language) });
            untranslated.retain(|message| reported.insert(message.clone()));
            if !untranslated.is_empty() {
                output.text(&format!("# Missing in `{tag}`, for {}", scenario.file));
            }
            for (id, text) in untranslated {
                let event = json!({ "event": "untranslated", "language": tag, "id": id, "text": text, "scenario": scenario.file.to_string() });
                output.print(&event, &format!("{id} = {}", text.replace('\n', " ")));
            }
        }
        missing += reported.len();
    }
    let known: BTreeSet<String> = scenarios.iter().flat_map(|scenario| scenario.message_ids()).collect();
    let host = Language::default();
    let is_used = |id: &str| {
        known.contains(id) || host.is_host_id(id) || OPEN_PREFIXES.iter().any(|prefix| id.starts_with(prefix))
    };
    // When one scenario is checked, its pack's catalogues are skipped, because other scenarios may use their
    // messages.
    for catalogue in catalogues
        .values()
        .filter(|catalogue| !home.is_file() || catalogue.file.contains(&format!("{}.", home.stem())))
    {
        for id in catalogue.ids().filter(|id| !is_used(id)) {
            let help = suggestion(id, &known)
                .filter(|advice| advice.starts_with("did"))
                .map(|advice| format!("; {advice}"))
                .unwrap_or_default();
            let event =
                json!({ "event": "warning", "code": "unused_message", "id": id, "file": catalogue.file });
            output.print(&event, &format!("# Nothing uses `{id}` in {}{help}", catalogue.file));
        }
    }
    Ok(missing)
}
