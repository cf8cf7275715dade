//! The ids under which messages are looked up in catalogues.

use storm_world::PhraseNamespace;

/// A name as a piece of an id, which Fluent limits to ASCII letters, digits, `-` and `_`.
pub fn slug(name: &str) -> String {
    let piece = |next: char| match next {
        _ if next.is_ascii_alphanumeric() || next == '_' => next.to_string(),
        _ if next.is_ascii() => "-".to_owned(),
        _ => format!("u{:X}", u32::from(next)),
    };
    name.chars().map(piece).collect()
}

/// The ids to try for a phrase, the most specific first.
pub(crate) fn of_phrase(code: &str, home: &PhraseNamespace) -> Vec<String> {
    let special = home.kind.iter().map(|kind| format!("{kind}-{code}"));
    special.chain([code.to_owned()]).map(|id| slug(&id)).collect()
}

pub(crate) fn of_label(name: &str) -> String {
    format!("label-{}", slug(name))
}
