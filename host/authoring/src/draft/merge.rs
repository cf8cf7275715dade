//! Merges a new draft of a TOML file into the author's copy of the old draft, key by key.

use itertools::Itertools;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::Change;

struct Merger<'a> {
    file: &'a str,
    changes: &'a mut Vec<Change>,
    /// The author's edits of keys that are gone, as comments.
    retired: String,
}

/// The texts are the old draft, the author's copy and the new draft. The author's comments and layout stay.
pub(super) fn merge(file: &str, texts: [&str; 3], changes: &mut Vec<Change>) -> Result<String, String> {
    let [old, authored, new] =
        texts.map(|text| text.parse::<Table>().map_err(|error| error.message().to_owned()));
    let [mut edited, drafted] =
        [texts[1], texts[2]].map(|text| text.parse::<DocumentMut>().unwrap_or_default());
    let mut merger = Merger { file, changes, retired: String::new() };
    merger.table("", [&old?, &authored?, &new?], edited.as_table_mut(), drafted.as_table());
    Ok(edited.to_string() + &merger.retired)
}

impl Merger<'_> {
    fn table(
        &mut self,
        path: &str,
        [old, authored, new]: [&Table; 3],
        edited: &mut dyn TableLike,
        drafted: &dyn TableLike,
    ) {
        for name in new.keys().chain(old.keys()).unique() {
            let path = [path, name].iter().filter(|step| !step.is_empty()).join(".");
            match (old.get(name), authored.get(name), new.get(name).zip(drafted.get_key_value(name))) {
                (old, _, new) if old == new.map(|(new, _)| new) => {}
                (_, authored, new) if authored == new.map(|(new, _)| new) => {}
                (None, None, Some((_, (key, item)))) => _ = edited.entry_format(key).or_insert(item.clone()),
                (_, None, _) => {}
                (old, Some(authored), None) => {
                    edited.remove(name);
                    if old != Some(authored) {
                        self.retired += &format!(
                            "\n# The model no longer has this:\n# {path} = {}\n",
                            authored.to_string().replace('\n', "\n# ")
                        );
                        self.changes.push(Change::Retired(self.file.to_owned(), path));
                    }
                }
                (old, Some(authored), Some((new, (_, item)))) => {
                    if let Some(edited) = edited.get_mut(name) {
                        self.value(path, (old, authored, new), edited, item);
                    }
                }
            }
        }
    }

    fn value(
        &mut self,
        path: String,
        (old, authored, new): (Option<&Value>, &Value, &Value),
        edited: &mut Item,
        drafted: &Item,
    ) {
        if let (Some(Value::Table(old)), Value::Table(authored), Value::Table(new)) = (old, authored, new)
            && let (Some(edited), Some(drafted)) = (edited.as_table_like_mut(), drafted.as_table_like())
        {
            return self.table(&path, [old, authored, new], edited, drafted);
        }
        let lists = old.and_then(|old| Some([names(old)?, names(authored)?, names(new)?]));
        match (edited.as_value_mut(), drafted.as_value(), lists) {
            (Some(edited), Some(drafted), _) if old == Some(authored) => {
                let decor = edited.decor().clone();
                *edited = drafted.clone();
                *edited.decor_mut() = decor;
            }
            (Some(toml_edit::Value::Array(edited)), _, Some([old, mut authored, new])) => {
                edited.retain(|item| {
                    item.as_str().is_none_or(|name| new.contains(&name) || !old.contains(&name))
                });
                authored.retain(|name| new.contains(name) || !old.contains(name));
                for (place, name) in new.iter().enumerate().filter(|(_, name)| !old.contains(name)) {
                    let after = new[..place]
                        .iter()
                        .rev()
                        .find_map(|before| authored.iter().position(|other| other == before));
                    if !authored.contains(name) {
                        authored.insert(after.map_or(0, |after| after + 1), name);
                        edited.insert(after.map_or(0, |after| after + 1), *name);
                    }
                }
            }
            _ => self.changes.push(Change::Kept(self.file.to_owned(), path)),
        }
    }
}

fn names(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_comments_and_deletions_outlast_a_new_draft() {
        let old = "steps = ['a', 'b', 'c']\n[parts]\nlid = { at = 1, label = 'x' }\npin = 1\ncap = 1\nrod = 1\nnut = 1\n";
        let own = "steps = ['mine', 'a', 'b', 'c']\n[parts]\n# Mind it.\nlid = { at = 1, label = 'Lid' } # here\npin = 5\nrod = 7\nnut = 1\nown = 1\n";
        let new = "steps = ['a', 'd', 'c']\n[parts]\nlid = { at = 2, label = 'x' }\npin = 2\ncap = 2\n# New.\nkey = 1\n";
        let mut changes = Vec::new();
        let merged = merge("f", [old, own, new], &mut changes).unwrap();
        let expected = "steps = ['mine', 'a', \"d\", 'c']\n[parts]\n# Mind it.\nlid = { at = 2, label = 'Lid' } # here\npin = 5\nown = 1\n# New.\nkey = 1\n\n\
                        # The model no longer has this:\n# parts.rod = 7\n";
        assert_eq!(merged, expected);
        assert!(
            matches!(&changes[..], [Change::Kept(_, pin), Change::Retired(_, rod)] if pin == "parts.pin" && rod == "parts.rod")
        );
    }
}
