//! Brings a starting point into a pack: a built-in scenario, or a course that was drafted from a model.

use storm_files::Location;
use storm_model::FILE_BYTES;
use storm_pack::built_in_scenarios;
use storm_session::toml_file::{TomlFile, set};
use storm_world::Problem;
use toml_edit::{Array, Item, Value};

use super::patch::{self, table_to_json};
use super::{FileEdits, Journal, STARTER};
use crate::draft::{IMPORTS, RECORD};

const MANIFEST: &str = "pack.toml";
/// The scenario that a draft writes, and its script.
const MAIN: [&str; 2] = ["main.toml", "main.script"];

fn read(file: &Location) -> Result<Option<Vec<u8>>, Problem> {
    file.read(FILE_BYTES).map(|bytes| Some(bytes.into())).map_err(|error| file.unreadable(&error))
}

fn add_imports<'a>(toml: &mut TomlFile, packs: impl IntoIterator<Item = &'a str>) {
    let mut imports =
        toml.document.get("imports").and_then(Item::as_array).cloned().unwrap_or_else(Array::new);
    for pack in packs {
        if !imports.iter().any(|import| import.as_str() == Some(pack)) {
            imports.push(pack);
        }
    }
    set(toml.document.as_table_mut(), "imports", Value::Array(imports));
}

/// The stem, with a number if a scenario has it already.
fn free_stem(journal: &Journal, stem: &str) -> String {
    let stems = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
    stems.into_iter().find(|stem| !journal.pack.join(&format!("{stem}.toml")).is_file()).unwrap_or_default()
}

fn is_untouched(journal: &Journal) -> bool {
    journal.read(MAIN[0]).is_ok_and(|main| main.is_some_and(|main| main == STARTER.as_bytes()))
}

/// Copies a built-in scenario, with its script, its translations and the files that it names. Returns its new path.
pub fn copy_built_in(journal: &Journal, name: &str) -> Result<(String, FileEdits), Problem> {
    let scenarios = built_in_scenarios();
    let found = scenarios.iter().find(|(known, ..)| known == name);
    let (_, file, _) =
        found.ok_or_else(|| Problem::unknown("scenario", name, scenarios.iter().map(|entry| &entry.0)))?;
    let stem = if is_untouched(journal) { "main".to_owned() } else { free_stem(journal, &file.stem()) };
    let mut toml = TomlFile::read(file).map_err(Problem::new)?;
    let (folder, mut edits) = (file.folder(), FileEdits::new());
    for companion in folder.entries().iter().filter(|entry| entry.is_file()) {
        if let Some(ending) = companion.name().strip_prefix(&format!("{}.", file.stem())) {
            edits.insert(format!("{stem}.{ending}"), read(companion)?);
        }
    }
    let mut values = vec![table_to_json(toml.document.as_table())];
    while let Some(value) = values.pop() {
        match value {
            serde_json::Value::Array(items) => values.extend(items),
            serde_json::Value::Object(entries) => values.extend(entries.into_values()),
            serde_json::Value::String(path)
                if folder.join(&path).is_file() && journal.read(&path)?.is_none() =>
            {
                edits.insert(path.clone(), read(&folder.join(&path))?);
            }
            _ => {}
        }
    }
    add_imports(&mut toml, [folder.name().as_str()]);
    let path = format!("{stem}.toml");
    edits.insert(path.clone(), Some(toml.bytes()));
    Ok((path, edits))
}

fn files_within(folder: &Location) -> Vec<Location> {
    folder
        .entries()
        .into_iter()
        .flat_map(|entry| if entry.is_folder() { files_within(&entry) } else { vec![entry] })
        .collect()
}

/// The files that `storm new` needs in order to revise the pack's draft. There are none if it has no draft.
pub fn drafted_files(journal: &Journal) -> Result<FileEdits, Problem> {
    if journal.read(RECORD)?.is_none() {
        return Ok(FileEdits::new());
    }
    let inner = ["types", "models"].into_iter().flat_map(|folder| files_within(&journal.pack.join(folder)));
    let paths = [RECORD, MANIFEST, MAIN[0], MAIN[1]].map(str::to_owned).into_iter();
    let paths = paths.chain(inner.filter_map(|file| journal.pack.path_to(&file)));
    paths.map(|path| journal.read(&path).map(|bytes| (path, bytes))).collect()
}

/// The edits that bring in what `storm new` has written in `folder`. `given` is what the folder held before. A first
/// draft becomes the scenario `main`, and the author's own scenario of that name is kept under another.
pub fn adopt_draft(journal: &Journal, folder: &Location, given: &FileEdits) -> Result<FileEdits, Problem> {
    let mut edits = FileEdits::new();
    for file in files_within(folder).into_iter().chain([folder.join(RECORD)]) {
        let Some(path) = folder.path_to(&file).filter(|path| path != MANIFEST) else { continue };
        let (drafted, now) = (read(&file)?, journal.read(&path)?);
        match given.get(&path) {
            Some(earlier) if *earlier == drafted => continue,
            Some(earlier) if *earlier != now => {
                return Err(Problem::new(format!("`{path}` was edited during the import"))
                    .or_help("import the model again"));
            }
            None if now.is_some() && !MAIN.contains(&path.as_str()) => {
                return Err(
                    Problem::new(format!("the pack has a file `{path}` already")).or_help("rename the model")
                );
            }
            _ => edits.insert(path, drafted),
        };
    }
    if given.is_empty() {
        let kept = free_stem(journal, "earlier");
        for file in journal.pack.entries().iter().filter(|_| !is_untouched(journal)) {
            if let Some(ending) = file.name().strip_prefix("main.") {
                edits.insert(format!("{kept}.{ending}"), journal.read(&file.name())?);
                edits.entry(file.name()).or_default();
            }
        }
        let mut manifest = patch::open(journal, MANIFEST)?;
        add_imports(&mut manifest, IMPORTS);
        edits.insert(MANIFEST.to_owned(), Some(manifest.bytes()));
    }
    Ok(edits)
}
