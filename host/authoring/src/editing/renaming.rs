//! Renames an object in its scenario, and wherever the scenario, its scripts and its translations use the name.

use std::ops::Range;

use storm_files::Location;
use storm_language::slug;
use storm_session::toml_file::TomlFile;
use storm_training::showing::quote_path;
use storm_world::{Content, Problem, Scalar, Syntax};
use toml_edit::{Item, Key, TableLike, Value};

use super::course::KeyError;
use super::{FileEdits, Journal, patch};

/// The keys whose texts are words with `{expression}`s in them.
const TEMPLATES: [&str; 5] = ["say", "hint", "warning", "ask", "choices"];
/// The keys of a procedure or a fault whose texts name no object.
const NO_OBJECTS: [&str; 14] = [
    "sequence",
    "any_order",
    "one_of",
    "run",
    "keep",
    "during",
    "role",
    "picture",
    "severity",
    "doc",
    "label",
    "for",
    "time_limit",
    "score",
];

struct Renaming<'a> {
    old: &'a str,
    new: &'a str,
    content: &'a Content,
}

/// `content` is that of the scenario at `path`.
pub fn rename_object(
    journal: &Journal,
    path: &str,
    content: &Content,
    [old, new]: [&str; 2],
) -> Result<FileEdits, Problem> {
    if new.contains('.') || quote_path(new) != new {
        return Err(Problem::new("a name has letters, digits and underscores, and starts with a letter"));
    }
    let mut toml = patch::open(journal, path)?;
    let objects = toml.document.get_mut("objects").and_then(Item::as_table_like_mut);
    let objects = objects.filter(|objects| objects.contains_key(old));
    let objects =
        objects.ok_or_else(|| Problem::new(format!("`{old}` has no entry of its own in `{path}`")))?;
    if content.find(new).is_some() || objects.contains_key(new) {
        return Err(Problem::new(format!("something else is called `{new}`")));
    }
    rename_key(objects, old, new);
    let renaming = Renaming { old, new, content };
    renaming.scenario(&mut toml);
    let mut edits = FileEdits::from([(path.to_owned(), Some(toml.bytes()))]);
    let file = journal.locate(path)?;
    for companion in companions(&journal.pack, &file) {
        let Some(path) = journal.pack.path_to(&companion) else { continue };
        let Some(text) = journal.read(&path)?.and_then(|bytes| String::from_utf8(bytes).ok()) else {
            continue;
        };
        let line = |line: &str| match companion.has_extension("ftl") {
            true => renaming.message(line),
            false => renaming.script_line(line),
        };
        edits.insert(path, Some(text.split_inclusive('\n').map(line).collect::<String>().into()));
    }
    Ok(edits)
}

/// Renames the uses that the loader has reported, in the pack's own files. Only the loader knows which words of a
/// type or a tree mean an object. Returns whether it has changed anything.
pub fn follow_errors(
    journal: &Journal,
    errors: &[KeyError],
    [old, new]: [&str; 2],
    edits: &mut FileEdits,
) -> bool {
    let mut follow = |error: &KeyError| {
        let (path, origin) = error.file.as_ref().zip(error.origin.as_ref())?;
        let text = &origin.file.text;
        let start = text[..origin.span.start].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next()?;
        let is_word_part = |next: char| next.is_alphanumeric() || next == '_';
        let is_use = |at: &usize| {
            origin.span.contains(&(start + at))
                && !line[..*at].ends_with(|next| is_word_part(next) || next == '.')
                && !line[at + old.len()..].starts_with(is_word_part)
        };
        let column = line.match_indices(old).map(|(at, _)| at).find(is_use)?;
        let bytes = edits.get(path).cloned().unwrap_or_else(|| journal.read(path).ok()?)?;
        let mut saved = String::from_utf8(bytes).ok()?;
        // The loader may have been given other line ends, or stand-ins for unfinished steps.
        let lines = saved.match_indices(line).map(|(at, _)| at);
        let at =
            lines.min_by_key(|at| saved[..*at].matches('\n').count().abs_diff(origin.line() - 1))? + column;
        saved.replace_range(at..at + old.len(), new);
        edits.insert(path.clone(), Some(saved.into()));
        Some(())
    };
    errors.iter().filter(|error| error.message.contains(&format!("`{old}`"))).filter_map(&mut follow).count()
        > 0
}

/// The scripts that run on a scenario, and its translations.
fn companions(pack: &Location, file: &Location) -> Vec<Location> {
    let tests = pack.join("tests");
    let is_default = storm_pack::Target::Pack(pack.clone())
        .scenario()
        .is_ok_and(|default| default.canonical() == file.canonical());
    let on_default =
        tests.files("script").into_iter().filter(|script| is_default && !script.sibling("toml").is_file());
    let translations = file
        .folder()
        .files("ftl")
        .into_iter()
        .filter(|ftl| ftl.name().starts_with(&format!("{}.", file.stem())));
    let scripts = [file.sibling("script")].into_iter().chain(tests.join(&file.stem()).files("script"));
    scripts.chain(on_default).chain(translations).collect()
}

/// The entry keeps its place and its comments.
fn rename_key(table: &mut dyn TableLike, old: &str, new: &str) {
    let entries: Vec<(Key, Item)> =
        table.iter().filter_map(|(name, item)| Some((table.key(name)?.clone(), item.clone()))).collect();
    table.clear();
    for (key, item) in entries {
        let key =
            if key.get() == old { Key::new(new).with_leaf_decor(key.leaf_decor().clone()) } else { key };
        table.entry_format(&key).or_insert(item);
    }
}

/// Calls `rewrite` on each text within an item, with the keys that lead to it.
fn rewrite_texts(item: &mut Item, keys: &mut Vec<String>, rewrite: &impl Fn(&[String], &str) -> String) {
    fn in_value(value: &mut Value, keys: &[String], rewrite: &impl Fn(&[String], &str) -> String) {
        if let Some(items) = value.as_array_mut() {
            items.iter_mut().for_each(|item| in_value(item, keys, rewrite));
        } else if let Some(text) =
            value.as_str().map(|text| rewrite(keys, text)).filter(|text| Some(&**text) != value.as_str())
        {
            let decor = value.decor().clone();
            *value = text.into();
            *value.decor_mut() = decor;
        }
    }
    if let Some(table) = item.as_table_like_mut() {
        for (key, inner) in table.iter_mut() {
            keys.push(key.get().to_owned());
            rewrite_texts(inner, keys, rewrite);
            keys.pop();
        }
    } else if let Some(value) = item.as_value_mut() {
        in_value(value, keys, rewrite);
    }
}

impl Renaming<'_> {
    fn replaced(&self, text: &str, spans: impl DoubleEndedIterator<Item = Range<usize>>) -> String {
        spans.rev().fold(text.to_owned(), |mut text, span| {
            text.replace_range(span, self.new);
            text
        })
    }

    fn expression(&self, text: &str) -> String {
        self.replaced(text, Syntax::uses_of(self.old, text).into_iter())
    }

    /// Leaves out the word at this position, which is a verb.
    fn request(&self, text: &str, verb: usize) -> String {
        let start = text.split_whitespace().nth(verb).map(|word| word.as_ptr().addr() - text.as_ptr().addr());
        self.replaced(
            text,
            Syntax::uses_of(self.old, text).into_iter().filter(|span| Some(span.start) != start),
        )
    }

    fn template(&self, text: &str) -> String {
        let piece = |piece: &str| match piece.rsplit_once('{').zip(piece.strip_suffix('}')) {
            Some(((words, _), open)) => format!("{words}{{{}}}", self.expression(&open[words.len() + 1..])),
            None => piece.to_owned(),
        };
        text.split_inclusive('}').map(piece).collect()
    }

    fn is_object_field(&self, name: &str) -> bool {
        let mut fields = self.content.catalog.kinds().flat_map(|(_, kind)| &kind.fields);
        fields.any(|field| field.name == name && field.value_type.scalar == Scalar::Object)
    }

    fn scenario(&self, toml: &mut TomlFile) {
        rewrite_texts(toml.document.as_item_mut(), &mut Vec::new(), &|keys, text| {
            let keys: Vec<_> = keys.iter().map(String::as_str).collect();
            // The entries of `steps` and `rules` have names of the author's own, which are not keys of the format.
            let key = if keys.len() > 3 { keys[3] } else { keys[keys.len() - 1] };
            match keys[..] {
                ["start" | "play_as"] | ["objects", _, "on" | "start"] | ["procedure", "roles", _] => {
                    self.expression(text)
                }
                ["objects", .., "with", _, field] if self.is_object_field(field) => self.expression(text),
                ["procedure", "steps", _, "do"] => self.request(text, 0),
                ["procedure", "steps", _, "repeat", "for"] => text.to_owned(),
                ["procedure", ..] if TEMPLATES.contains(&key) => self.template(text),
                ["procedure" | "faults", ..] if !NO_OBJECTS.contains(&key) => self.expression(text),
                _ => text.to_owned(),
            }
        });
    }

    fn script_line(&self, line: &str) -> String {
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        let actor = code
            .split_whitespace()
            .take(2)
            .position(|word| self.content.find(word).is_some_and(|object| self.content.is_humanoid(object)));
        let is_request = actor.filter(|_| !code.trim_start().starts_with("expect"));
        self.request(code, is_request.map_or(0, |actor| actor + 1)) + comment
    }

    fn message(&self, line: &str) -> String {
        let [old, new] = [self.old, self.new].map(|name| slug(&format!("label-{name}")));
        match line.strip_prefix(&old).filter(|rest| rest.starts_with([' ', '=', '-'])) {
            Some(rest) => new + rest,
            None => line.to_owned(),
        }
    }
}
