//! Takes this machine's folders out of events, since a recording is passed on and a path can show a user's name.

use std::path::{Path, is_separator};

use serde_json::Value;

use crate::RecordedEvent;

/// No system has longer paths in common use.
const PATH_BYTES_AT_MOST: usize = 4096;

pub(super) fn without_folders(mut event: RecordedEvent) -> RecordedEvent {
    strip_all(&mut event.json);
    event.line.iter_mut().for_each(|(_, text)| strip(text));
    event
}

fn strip_all(value: &mut Value) {
    match value {
        Value::String(text) => strip(text),
        Value::Array(items) => items.iter_mut().for_each(strip_all),
        Value::Object(entries) => entries.values_mut().for_each(strip_all),
        _ => {}
    }
}

/// Removes from each absolute path in a text the leading folders that exist on this machine.
fn strip(text: &mut String) {
    if !text.contains(is_separator) {
        return;
    }
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some(next) = rest.chars().next() {
        let starts_word =
            kept.chars().next_back().is_none_or(|last| last.is_whitespace() || "`'\"([=,".contains(last));
        let folder = if starts_word { folder_length(rest) } else { None };
        kept.extend(folder.is_none().then_some(next));
        rest = &rest[folder.unwrap_or(next.len_utf8())..];
    }
    *text = kept;
}

/// The length of the folder that a text starts with. A path can have spaces, so only the disk can tell its end.
fn folder_length(text: &str) -> Option<usize> {
    // On Windows such a path may name another machine, and a text must not cause a network access.
    let is_remote = cfg!(windows) && text.starts_with(is_separator);
    if is_remote || !Path::new(text).is_absolute() {
        return None;
    }
    let text = &text[..text.floor_char_boundary(PATH_BYTES_AT_MOST)];
    let ends = text.match_indices(is_separator).map(|(position, _)| position + 1).skip(1);
    ends.take_while(|end| Path::new(&text[..*end]).is_dir()).last()
}
