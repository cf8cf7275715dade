//! Finds the missing and the unused messages of catalogues.

use std::collections::{BTreeMap, BTreeSet};

use storm_files::Location;
use storm_language::{Catalogue, Language, Localizer, language_tag};
use storm_pack::Untranslated;
use storm_world::{Audience, Problem, Suggestion};

use crate::Suite;

/// An id with one of these prefixes may name any object, verb or value, so it is never reported as unused.
const OPEN_PREFIXES: [&str; 4] = ["label-", "needed-", "verb-", "word-"];

/// How far a suite's catalogues and its messages agree.
#[derive(Default)]
pub struct Coverage {
    pub missing: Vec<MissingMessages>,
    /// How many missing messages are left unlisted, by language and then by the import that declares them.
    pub unlisted: BTreeMap<(String, String), usize>,
    pub unused: Vec<UnusedMessage>,
}

/// The messages that a scenario lacks in one language, apart from those listed for an earlier scenario.
pub struct MissingMessages {
    pub language: String,
    pub scenario: String,
    /// Each message's id and its English text.
    pub messages: Vec<(String, String)>,
}

pub struct UnusedMessage {
    pub id: String,
    pub file: String,
    /// Names a similar id that is in use.
    pub advice: Option<String>,
}

impl Coverage {
    /// Checks `asked`, and the languages that the pack or scenario at `home` has catalogues for.
    /// What the host and the imported packs lack is only counted, unless `lists_imports` is set.
    pub fn of(
        suite: &Suite,
        home: &Location,
        asked: Option<&str>,
        lists_imports: bool,
    ) -> Result<Self, Problem> {
        let scenarios = suite.scenarios();
        let folder = if home.is_file() { home.folder() } else { home.clone() }.join("").to_string();
        let is_local = |catalogue: &&Catalogue| match folder.trim_end_matches('/') {
            "." => {
                !catalogue.file.starts_with("..") && Location::Disk(catalogue.file.as_str().into()).is_file()
            }
            folder => catalogue.file.starts_with(folder),
        };
        let local = scenarios.iter().flat_map(|scenario| &scenario.catalogues).filter(is_local);
        let catalogues: BTreeMap<_, _> = local.map(|catalogue| (&catalogue.file, catalogue)).collect();
        let mut tags: BTreeSet<String> = catalogues.values().map(|catalogue| catalogue.tag.clone()).collect();
        tags.extend(asked.map(language_tag).transpose()?);
        let mut coverage = Self::default();
        for tag in tags.iter().filter(|tag| *tag != "en") {
            let mut reported = BTreeSet::new();
            for scenario in &scenarios {
                let language =
                    Language::new(tag, &scenario.catalogues).unwrap_or_else(|_| Language::blank(tag));
                let localizer = Localizer::new(Audience::Author, language);
                let mut messages = Vec::new();
                for Untranslated { id, text, import } in scenario.untranslated(&localizer) {
                    // A library's title would become the title of each scenario that imports it.
                    let is_library_heading =
                        suite.cases.is_empty() && matches!(id.as_str(), "title" | "about");
                    if is_library_heading || !reported.insert((id.clone(), text.clone())) {
                        continue;
                    }
                    match import.filter(|_| !lists_imports) {
                        Some(pack) => *coverage.unlisted.entry((tag.clone(), pack)).or_default() += 1,
                        None => messages.push((id, text)),
                    }
                }
                if !messages.is_empty() {
                    let scenario = scenario.file.to_string();
                    coverage.missing.push(MissingMessages { language: tag.clone(), scenario, messages });
                }
            }
        }
        let known: BTreeSet<String> = scenarios.iter().flat_map(|scenario| scenario.message_ids()).collect();
        let host = Language::default();
        let is_used = |id: &str| {
            known.contains(id)
                || host.is_host_id(id)
                || OPEN_PREFIXES.iter().any(|prefix| id.starts_with(prefix))
        };
        // When one scenario is checked, its pack's catalogues are skipped, because other scenarios may use their
        // messages.
        let is_checked = |file: &str| !home.is_file() || file.contains(&format!("{}.", home.stem()));
        for (file, catalogue) in catalogues.into_iter().filter(|(file, _)| is_checked(file)) {
            for id in catalogue.ids().filter(|id| !is_used(id)) {
                let nearest = Suggestion::find(id, &known).filter(Suggestion::is_nearest);
                let advice = nearest.as_ref().map(Suggestion::to_string);
                coverage.unused.push(UnusedMessage { id: id.to_owned(), file: file.clone(), advice });
            }
        }
        Ok(coverage)
    }
}
