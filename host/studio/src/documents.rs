//! Posts the pack's own TOML files as JSON, with their expressions as sentences. This needs no load, so an edit is
//! shown before the scenario has been loaded again.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use serde::Serialize;
use serde_json::{Value, json};
use storm_authoring::draft::{RECORD, Record};
use storm_authoring::editing::Journal;
use storm_authoring::editing::patch::{built_in_libraries, guesses, table_to_json};
use storm_authoring::editing::sentences::read_sentences;
use storm_files::{Digest, Location};
use storm_pack::{Target, built_in_scenarios};
use storm_protocol::wire::encode;
use storm_session::ContentVersion;
use storm_session::toml_file::TomlFile;

use crate::Shared;

const MANIFEST: &str = "pack.toml";
/// The keys whose texts a form shows as sentences.
const CONDITIONS: [&str; 8] = ["start", "goal", "when", "until", "never", "always", "answer", "effects"];

pub(crate) struct Documents {
    /// The path of the scenario that is open.
    pub(crate) scenario: String,
    /// Counts the changes to the pack's files, whoever has made them.
    pub(crate) revision: u64,
    /// Each file as it was last posted.
    posted: BTreeMap<String, (Digest, Value)>,
    /// The files that an edit has just written, so that they need not be parsed again.
    pub(crate) patched: BTreeMap<String, (Digest, TomlFile)>,
    /// The record of the last import, as it was last posted.
    record: Option<Digest>,
    /// The scenario's file and the content that the posted sentences were read from.
    sentences: Option<(Digest, Weak<ContentVersion>)>,
}

#[derive(Serialize)]
struct PostedFile<'a> {
    toml: &'a Value,
    guesses: Vec<(Vec<String>, String)>,
}

pub(crate) fn scenarios(journal: &Journal) -> Vec<String> {
    let names = journal.pack.files("toml").into_iter().map(|file| file.name());
    names.filter(|name| name != MANIFEST && journal.locate(name).is_ok()).collect()
}

fn gather_conditions<'a>(value: &'a Value, is_condition: bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_condition => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather_conditions(item, is_condition, found)),
        Value::Object(entries) => {
            entries
                .iter()
                .for_each(|(key, inner)| gather_conditions(inner, CONDITIONS.contains(&key.as_str()), found));
        }
        _ => {}
    }
}

impl Documents {
    pub(crate) fn new(journal: &Journal, chosen: Option<&Location>) -> Self {
        let file = chosen.cloned().or_else(|| Target::Pack(journal.pack.clone()).scenario().ok());
        let scenario = file.and_then(|file| journal.pack.path_to(&file.canonical())).unwrap_or_default();
        Self {
            scenario,
            revision: 0,
            posted: BTreeMap::new(),
            patched: BTreeMap::new(),
            record: None,
            sentences: None,
        }
    }

    pub(crate) fn post(&mut self, shared: &Shared) {
        let (journal, pack) = (&shared.journal, &shared.journal.pack);
        let scenarios = scenarios(journal);
        // An undo may have taken the open scenario away.
        if !journal.locate(&self.scenario).is_ok_and(|file| file.is_file()) {
            self.scenario = scenarios.first().cloned().unwrap_or_default();
        }
        let types = pack.join("types").files("toml").into_iter().map(|file| format!("types/{}", file.name()));
        let files: Vec<_> = [self.scenario.clone(), MANIFEST.to_owned()].into_iter().chain(types).collect();
        // Freeing a large file takes a while, so that waits until the board has its news.
        let (mut topics, mut outdated) = (Vec::new(), Vec::new());
        for path in &files {
            let (Ok(file), Ok(Some(bytes))) = (journal.locate(path), journal.read(path)) else { continue };
            let digest = Digest::of(&bytes);
            let patched = self.patched.remove(path).filter(|(written, _)| *written == digest);
            // A file that is not valid TOML stays on the board as it last was, and the load reports the error.
            if self.posted.get(path).is_none_or(|(posted, _)| *posted != digest)
                && let Ok(TomlFile { document, .. }) =
                    patched.map_or_else(|| TomlFile::read(&file), |(_, toml)| Ok(toml))
            {
                let toml = table_to_json(document.as_table());
                let file = PostedFile { toml: &toml, guesses: guesses(document.as_table()) };
                topics.push((format!("file:{path}"), encode(&file)));
                outdated.push((self.posted.insert(path.clone(), (digest, toml)), document));
            }
        }
        if let Some((_, toml)) = self.posted.get(&self.scenario) {
            shared.scene.send_if_modified(|scene| {
                let is_changed = *scene.objects != toml["objects"];
                scene.objects =
                    if is_changed { Arc::new(toml["objects"].clone()) } else { scene.objects.clone() };
                is_changed
            });
        }
        let record = journal.read(RECORD).ok().flatten().map(|bytes| Digest::of(&bytes));
        if std::mem::replace(&mut self.record, record) != record {
            topics.push(("import".to_owned(), encode(&last_import(pack))));
        }
        let version = shared.scene.borrow().version.clone();
        if let Some((version, (digest, toml))) = version.zip(self.posted.get(&self.scenario))
            && self
                .sentences
                .replace((*digest, Arc::downgrade(&version)))
                .is_none_or(|(file, content)| file != *digest || content.as_ptr() != Arc::as_ptr(&version))
        {
            let mut texts = Vec::new();
            gather_conditions(toml, false, &mut texts);
            let read = |text| (text, read_sentences(text, &version.scenario.content));
            topics.push((
                "sentences".to_owned(),
                encode(&texts.into_iter().map(read).collect::<BTreeMap<_, _>>()),
            ));
        }
        let prefix = format!("{}.", pack.join(&self.scenario).stem());
        let tags = pack
            .files("ftl")
            .into_iter()
            .filter_map(|file| file.stem().strip_prefix(&prefix).map(str::to_owned));
        let [undo, redo] = journal.labels();
        let index = json!({
            "revision": self.revision, "name": pack.name(), "scenario": self.scenario, "scenarios": scenarios,
            "files": files,
            "languages": tags.collect::<Vec<_>>(), "undo": undo, "redo": redo,
        });
        topics.push(("pack".to_owned(), encode(&index)));
        shared.board.post_together(topics);
    }
}

/// The options of the pack's last import and what it decided, if the pack has had one.
fn last_import(pack: &Location) -> Value {
    let record = Record::read(pack).ok().flatten();
    json!(
        record
            .map(|record| json!({ "options": record.settings, "unit": record.unit, "parts": record.parts }))
    )
}

/// What Storm itself has to offer, which never changes.
pub(crate) fn built_in() -> Value {
    let example = |(name, file, _): (String, Location, bool)| {
        let (title, about) = storm_pack::Loader::summary(&file);
        json!({ "name": name, "title": title, "about": about })
    };
    json!({
        "libraries": built_in_libraries(),
        "examples": built_in_scenarios().into_iter().map(example).collect::<Vec<_>>(),
    })
}
