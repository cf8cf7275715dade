//! Reads a pack's TOML as JSON, and changes single keys of it. Comments, order and layout stay.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Deserialize;
use serde_json::Value as Json;
use storm_files::Location;
use storm_session::toml_file::{TomlFile, set, subtable};
use storm_world::Problem;
use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use super::Journal;
use super::sentences::{Sentence, write_expression};

/// These tables get a heading of their own, and each of their entries gets one line.
const COLLECTIONS: [&[&str]; 6] = [
    &["objects"],
    &["faults"],
    &["cameras"],
    &["procedure"],
    &["procedure", "steps"],
    &["procedure", "rules"],
];
const GUESS: &str = "# guess:";

#[derive(Deserialize)]
pub struct Change {
    pub file: String,
    pub path: Vec<String>,
    /// The value that the author saw, which is null if there was none.
    pub was: Json,
    pub to: NewValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NewValue {
    /// Null removes the key.
    Value(Json),
    /// One expression, which holds if all these do.
    Condition(Vec<Sentence>),
    /// A list with one expression for each.
    Effects(Vec<Sentence>),
    /// The value stays, and is no longer marked as the importer's guess.
    Accepted,
}

pub enum PatchError {
    /// The change at this position is to a key that has been given this other value meanwhile.
    Clash(usize, Json),
    Refused(Problem),
}

impl From<Problem> for PatchError {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

pub fn table_to_json(table: &dyn TableLike) -> Json {
    table.iter().map(|(key, item)| (key.to_owned(), to_json(item))).collect()
}

fn to_json(item: &Item) -> Json {
    match item {
        Item::None => Json::Null,
        Item::Value(value) => value_to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_to_json(table)).collect(),
    }
}

fn value_to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        // A page cannot tell 1.0 from 1, and sends either back as 1.
        Value::Float(number) if *number.value() == *number.value() as i64 as f64 => {
            (*number.value() as i64).into()
        }
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(items) => items.iter().map(value_to_json).collect(),
        Value::InlineTable(table) => table_to_json(table),
    }
}

fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(to_toml).collect::<Array>().into(),
        Json::Object(entries) => entries
            .iter()
            .filter_map(|(key, value)| Some((key, to_toml(value)?)))
            .collect::<InlineTable>()
            .into(),
    })
}

/// The path of each key that the importer has marked as a guess, with the words of its mark.
pub fn guesses(table: &dyn TableLike) -> Vec<(Vec<String>, String)> {
    let mut found = Vec::new();
    for (name, item) in table.iter() {
        let comments =
            table.key(name).and_then(|key| key.leaf_decor().prefix()?.as_str()).unwrap_or_default();
        let marks = comments.lines().filter_map(|line| line.trim().strip_prefix(GUESS));
        found.extend(marks.map(|words| (vec![name.to_owned()], words.trim().to_owned())));
        for (path, words) in item.as_table_like().map(guesses).unwrap_or_default() {
            found.push(([vec![name.to_owned()], path].concat(), words));
        }
    }
    found
}

/// The files as they are after all the changes. Nothing is written.
pub fn apply(journal: &Journal, changes: &[Change]) -> Result<BTreeMap<String, TomlFile>, PatchError> {
    let mut files = BTreeMap::new();
    for (position, change) in changes.iter().enumerate() {
        let file = match files.entry(change.file.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(open(journal, &change.file)?),
        };
        let now = change.path.iter().try_fold(file.document.as_item(), |item, key| item.get(key));
        let now = now.map(to_json).unwrap_or_default();
        if now != change.was && change.new_value().is_some_and(|new| new != now) {
            return Err(PatchError::Clash(position, now));
        }
        if change.path.first().is_some_and(|key| key == "imports") {
            require_own_imports(journal, change, &now)?;
        }
    }
    for change in changes {
        let Some(file) = files.get_mut(&change.file) else { continue };
        change.make(file.document.as_table_mut()).map_err(Problem::new)?;
    }
    Ok(files)
}

pub(super) fn open(journal: &Journal, path: &str) -> Result<TomlFile, Problem> {
    let file = Some(journal.locate(path)?).filter(|file| file.has_extension("toml"));
    TomlFile::read(&file.ok_or_else(|| Problem::new(format!("`{path}` is not a TOML file")))?)
        .map_err(Problem::new)
}

/// An import is the one path that the loader follows out of a pack, so a page may not add such a one.
fn require_own_imports(journal: &Journal, change: &Change, earlier: &Json) -> Result<(), Problem> {
    let is_allowed = |import: &Json| {
        let is_own = |path: &str| journal.locate(path).is_ok() && !change.file.contains(['/', '\\']);
        earlier.as_array().is_some_and(|known| known.contains(import)) || import.as_str().is_some_and(is_own)
    };
    match change.new_value() {
        None | Some(Json::Null) => Ok(()),
        Some(Json::Array(imports)) if change.path.len() == 1 && imports.iter().all(is_allowed) => Ok(()),
        _ => Err(Problem::new("the studio imports only built-in packs, and bundles that are in the pack")),
    }
}

/// The built-in packs that have types to offer.
pub fn built_in_libraries() -> Vec<String> {
    let packs = Location::built_in("").entries().into_iter().filter(|pack| pack.join("types").is_folder());
    packs.map(|pack| pack.name()).filter(|name| name != "standard").collect()
}

impl Change {
    /// None if the value stays as it is.
    fn new_value(&self) -> Option<Json> {
        Some(match &self.to {
            NewValue::Value(value) => value.clone(),
            NewValue::Condition(sentences) if sentences.is_empty() => Json::Null,
            NewValue::Condition(sentences) => write_expression(sentences).into(),
            NewValue::Effects(sentences) => sentences.iter().map(Sentence::to_string).collect(),
            NewValue::Accepted => return None,
        })
    }

    fn make(&self, root: &mut Table) -> Result<(), String> {
        let (key, parents) = self.path.split_last().ok_or("a change needs a key")?;
        let value = self.new_value().as_ref().map(to_toml);
        let mut table: &mut dyn TableLike = root;
        for (depth, parent) in parents.iter().enumerate() {
            if !table.get(parent).is_some_and(Item::is_table_like) {
                let is_collection =
                    |path: &[String]| COLLECTIONS.iter().any(|collection| *collection == path);
                match &value {
                    None | Some(None) => return Ok(()),
                    _ if is_collection(&parents[..=depth]) => {
                        _ = table.insert(parent, Item::Table(Table::new()))
                    }
                    _ if is_collection(&parents[..depth]) && parents[..depth] != ["procedure"] => {
                        set(table, parent, InlineTable::new().into());
                    }
                    _ => {}
                }
            }
            table = subtable(table, parent)?;
        }
        match value {
            None => accept_guess(table, key),
            Some(None) => _ = table.remove(key),
            Some(Some(mut value)) => {
                if let Some((new, old)) = value.as_array_mut().zip(table.get(key).and_then(Item::as_array)) {
                    lay_out_like(new, old);
                }
                if table.get(key).map(to_json) != Some(value_to_json(&value)) {
                    set(table, key, value);
                }
            }
        }
        Ok(())
    }
}

fn accept_guess(table: &mut dyn TableLike, key: &str) {
    let Some(mut key) = table.key_mut(key) else { return };
    let comments = key.leaf_decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
    let kept: String =
        comments.split_inclusive('\n').filter(|line| !line.trim().starts_with(GUESS)).collect();
    key.leaf_decor_mut().set_prefix(kept);
}

/// Gives a list the line breaks of the list that it replaces. A comment goes with the item below it.
fn lay_out_like(new: &mut Array, old: &Array) {
    let prefix = |value: &Value| {
        value.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().to_owned()
    };
    for (position, value) in new.iter_mut().enumerate() {
        let same = old.iter().find(|other| value_to_json(other) == value_to_json(value));
        let commented = same.map(prefix).filter(|prefix| prefix.contains('#'));
        let model = old.get(position).or(old.iter().skip(1).last()).map(prefix);
        let space =
            model.map(|prefix| prefix.rfind('\n').map_or(prefix.clone(), |line| prefix[line..].to_owned()));
        commented.or(space).into_iter().for_each(|prefix| value.decor_mut().set_prefix(prefix));
    }
    new.set_trailing(old.trailing().clone());
    new.set_trailing_comma(old.trailing_comma() && !new.is_empty());
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patched(text: &str, changes: &[(&str, Json, Json)]) -> Result<String, PatchError> {
        let journal = Journal { pack: Location::in_memory([("pack/a.toml", text)]).join("pack") };
        let change = |(path, was, to): &(&str, Json, Json)| Change {
            file: "a.toml".to_owned(),
            path: path.split('.').map(str::to_owned).collect(),
            was: was.clone(),
            to: NewValue::Value(to.clone()),
        };
        let edits = apply(&journal, &Vec::from_iter(changes.iter().map(change)))?;
        Ok(String::from_utf8(edits["a.toml"].bytes()).unwrap())
    }

    #[test]
    fn a_change_keeps_comments_line_ends_and_the_layout_of_a_list() {
        let text = "[procedure]\r\nsequence = [\r\n    \"a\",\r\n    # Last of all.\r\n    \"b\",\r\n] # The order\r\n";
        let changes = [
            ("procedure.sequence", json!(["a", "b"]), json!(["c", "a", "b"])),
            ("procedure.steps.c.say", Json::Null, json!("Do it.")),
            ("procedure.steps.c.with.tool", Json::Null, json!("key")),
        ];
        let expected = "[procedure]\nsequence = [\n    \"c\",\n    \"a\",\n    # Last of all.\n    \"b\",\n] # The order\n\n\
                        [procedure.steps]\nc = { say = \"Do it.\", with.tool = \"key\" }\n";
        assert_eq!(patched(text, &changes).ok(), Some(expected.replace('\n', "\r\n")));
    }

    #[test]
    fn a_key_that_has_changed_meanwhile_is_a_clash_and_an_outside_import_is_refused() {
        let clash = patched("title = 'Theirs'", &[("title", json!("Old"), json!("Mine"))]);
        assert!(matches!(clash, Err(PatchError::Clash(0, now)) if now == "Theirs"));
        for import in
            [json!(["../other"]), json!(["/etc"]), json!([{ "pack": "../other" }]), json!("../other")]
        {
            assert!(matches!(patched("", &[("imports", Json::Null, import)]), Err(PatchError::Refused(_))));
        }
    }
}
