//! Loads a scenario that is still being written. A step with no goal yet stops `storm check`, but the studio goes on
//! as if that step were done at once.

use std::sync::Arc;

use serde::Serialize;
use storm_files::Location;
use storm_pack::{Diagnostic, Loaded, Loader, Origin, Sources, Target};
use storm_procedure::{Progress, StepState};
use storm_session::toml_file::TomlFile;
use storm_session::{ContentVersion, Options};
use storm_sim::SimState;
use storm_world::{Code, Suggestion};
use toml_edit::{Document, DocumentMut, Item, TableLike, value};

use super::FileEdits;

const GROUPS: [&str; 3] = ["sequence", "any_order", "one_of"];

pub struct Course {
    /// If the procedure has errors, this is the scene without it. None if the scene has errors too.
    pub version: Option<Arc<ContentVersion>>,
    pub errors: Vec<KeyError>,
    /// The steps and the rules that lack their goals, each as its path of keys.
    pub unfinished: Vec<[String; 3]>,
    pub sources: Sources,
}

/// An error, with the key that it is in.
#[derive(Serialize)]
pub struct KeyError {
    pub message: String,
    pub help: Option<String>,
    /// The path in the pack, or else the name of an imported file.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub path: Vec<String>,
    /// A misspelled name, and the name that was probably meant.
    pub fix: Option<[String; 2]>,
    /// The name of an object or a part that the scene does not have.
    pub missing: Option<String>,
    #[serde(skip)]
    pub(super) origin: Option<Origin>,
}

fn lacks_task(step: &dyn TableLike) -> bool {
    let has_steps =
        |key: &str| step.get(key).is_some_and(|list| list.as_array().is_none_or(|list| !list.is_empty()));
    match step.contains_key("ask") {
        true => !step.contains_key("answer"),
        false => {
            !GROUPS.into_iter().any(has_steps)
                && !["goal", "do", "run"].iter().any(|key| step.contains_key(key))
        }
    }
}

/// Gives each unfinished step and rule a harmless meaning, and returns their paths.
fn stand_in(document: &mut DocumentMut) -> Vec<[String; 3]> {
    let mut unfinished = Vec::new();
    let Some(procedure) = document.get_mut("procedure").and_then(Item::as_table_like_mut) else {
        return unfinished;
    };
    for collection in ["steps", "rules"] {
        let entries = procedure.get_mut(collection).and_then(Item::as_table_like_mut);
        for (name, entry) in entries.into_iter().flat_map(|entries| entries.iter_mut()) {
            let Some(entry) = entry.as_table_like_mut() else { continue };
            match collection {
                "steps" if lacks_task(entry) => {
                    entry.clear();
                    // With a `when`, the step keeps its place in a flexible sequence.
                    ["goal", "when"].into_iter().for_each(|key| _ = entry.insert(key, value("true")));
                }
                "rules" if !entry.contains_key("never") && !entry.contains_key("always") => {
                    entry.insert("always", value("true"));
                }
                _ => continue,
            }
            unfinished.push(["procedure", collection, name.get()].map(str::to_owned));
        }
    }
    if lacks_task(procedure)
        && procedure.get("steps").and_then(Item::as_table_like).is_none_or(TableLike::is_empty)
    {
        document.remove("procedure");
    }
    unfinished
}

impl Course {
    /// Loads the scenario as it would be if these edits were saved.
    pub fn load(
        loader: &mut Loader,
        pack: &Location,
        scenario: &str,
        unsaved: &FileEdits,
        options: &Options,
    ) -> Self {
        let unsaved =
            unsaved.iter().filter_map(|(path, bytes)| Some((pack.join(path), bytes.clone()?.into())));
        let file = pack.join(scenario).with_edits(unsaved.clone());
        let mut document = TomlFile::read(&file).ok().map(|toml| toml.document);
        let unfinished = document.as_mut().map(stand_in).unwrap_or_default();
        let mut sources = Sources::default();
        let mut start = |document: Option<&DocumentMut>| {
            let edits = document.map(|document| (file.clone(), document.to_string().into_bytes().into()));
            let Loaded { scenario, diagnostics, sources: read, .. } =
                loader.load(&Target::Scenario(file.with_edits(unsaved.clone().chain(edits))));
            sources.merge(&read);
            ContentVersion::new(&scenario.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)?, options)
        };
        let (version, mut diagnostics) = match start(document.as_ref()) {
            Ok(version) => (Some(version), Vec::new()),
            Err(diagnostics) => {
                document
                    .iter_mut()
                    .for_each(|document| document.retain(|key, _| !["procedure", "faults"].contains(&key)));
                (start(document.as_ref()).ok(), diagnostics)
            }
        };
        for presenter in version.iter().map(|version| version.presenter()) {
            sources.merge(&presenter.sources);
            diagnostics.extend(presenter.model_errors.iter().cloned());
        }
        let errors = diagnostics
            .iter()
            .take(Diagnostic::LIMIT)
            .map(|diagnostic| KeyError::of(diagnostic, pack))
            .collect();
        Self { version, errors, unfinished, sources }
    }
}

impl KeyError {
    fn of(diagnostic: &Diagnostic, pack: &Location) -> Self {
        let origin = diagnostic.origin.as_ref();
        let file = |origin: &Origin| {
            let name = &origin.file.name;
            pack.path_to(&Location::Disk(name.into())).unwrap_or_else(|| name.clone())
        };
        let path = |origin: &Origin| {
            let document = Document::parse(origin.file.text.as_str()).ok()?;
            path_at(document.as_table(), origin.span.start)
        };
        let fix = match (diagnostic.suggestion.as_deref(), origin) {
            (Some(Suggestion::Nearest(meant)), Some(origin)) => {
                Some([origin.text().trim_matches(['"', '\'']).to_owned(), meant.clone()])
            }
            _ => None,
        };
        let is_missing = match diagnostic.code.as_deref() {
            Some(Code::UnknownName { what }) => what == "object",
            code => matches!(code, Some(Code::NoMember { .. })),
        };
        let name = origin.and_then(|origin| origin.text().trim_matches(['"', '\'']).rsplit('.').next());
        Self {
            missing: name.filter(|_| is_missing).map(str::to_owned),
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            file: origin.map(file),
            line: origin.map(Origin::line),
            path: origin.and_then(path).unwrap_or_default(),
            fix,
            origin: origin.cloned(),
        }
    }
}

/// The keys that lead to the innermost key or value at a position in the text.
fn path_at(table: &dyn TableLike, position: usize) -> Option<Vec<String>> {
    table.iter().find_map(|(name, item)| {
        let spans = table.key(name).and_then(|key| key.span()).into_iter().chain(item.span());
        let is_here = || spans.clone().any(|span| span.contains(&position)).then(Vec::new);
        let inner = item.as_table_like().and_then(|inner| path_at(inner, position)).or_else(is_here)?;
        Some([vec![name.to_owned()], inner].concat())
    })
}

/// The name in the scenario's file of the step that has this position, or of the step that runs it.
pub fn written_name<'a>(step: usize, progress: &'a Progress, file: &str) -> Option<&'a str> {
    let procedure = progress.procedure();
    let own = procedure.with_ancestors(step).find(|step| *procedure.steps[*step].file == *file)?;
    procedure.steps[own].id.rsplit('.').find(|piece| piece.parse::<u32>().is_err()).filter(|_| own > 0)
}

/// The state in which the work on a step begins, from the states of a verification.
pub fn state_before<'a>(
    name: &str,
    states: &'a [(Option<usize>, SimState)],
    file: &str,
) -> Option<&'a SimState> {
    let progress = states.first()?.1.progress.as_ref()?;
    let procedure = progress.procedure();
    let step = (0..procedure.steps.len()).find(|step| written_name(*step, progress, file) == Some(name))?;
    let planned = states
        .iter()
        .find(|(planned, _)| planned.is_some_and(|planned| procedure.span(step).contains(&planned)));
    let is_reached = |(_, state): &&(Option<usize>, SimState)| {
        state.progress.iter().any(|progress| progress.step_progress(step).stage != StepState::Waiting)
    };
    planned.or_else(|| states.iter().find(is_reached)).map(|(_, state)| state)
}
