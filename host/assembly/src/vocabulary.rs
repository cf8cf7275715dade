//! The words and sizes by which parts are recognised. A pack supplies them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Drive, Kind};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// The words that name each kind of fastener.
    pub(crate) kinds: BTreeMap<Kind, Vec<String>>,
    pub(crate) drives: BTreeMap<Drive, Vec<String>>,
    /// Words that make a name such as "nut holder" no fastener's.
    others: Vec<String>,
    /// The words that name a sub-assembly which is bought in.
    units: Vec<String>,
    /// Each thread's outer diameter.
    pub threads: BTreeMap<String, f32>,
    /// In grams per cubic centimetre, by a word of the part's name, and otherwise `default`.
    densities: BTreeMap<String, f32>,
}

fn words(name: &str) -> Vec<String> {
    let lower = name.to_lowercase();
    lower
        .split(|next: char| !next.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A word that starts with `-` also matches as the end of a compound, as in "Sechskantschraube".
fn matches(word: &str, known: &[String]) -> bool {
    let is_like = |known: &String| match known.strip_prefix('-') {
        Some(ending) => word.ends_with(ending),
        None => word.strip_prefix(known.as_str()).is_some_and(|rest| ["", "s"].contains(&rest)),
    };
    known.iter().any(is_like)
}

impl Vocabulary {
    /// The kind that a name gives. A "washer head screw" is a screw, and a "bolt nut" is a nut.
    pub(crate) fn kind(&self, name: &str) -> Option<Kind> {
        let words = words(name);
        let kind = |word: &String| Some(*self.kinds.iter().find(|(_, known)| matches(word, known))?.0);
        words.iter().rev().find_map(kind).filter(|_| !words.iter().any(|word| matches(word, &self.others)))
    }

    /// Whether a name says that its part is something other than a fastener.
    pub(crate) fn is_other(&self, name: &str) -> bool {
        words(name).iter().any(|word| matches(word, &self.others))
    }

    pub(crate) fn drive(&self, name: &str) -> Option<Drive> {
        let words = words(name);
        let is_named = |known: &[String]| words.iter().any(|word| matches(word, known));
        Some(*self.drives.iter().rfind(|(_, known)| is_named(known))?.0)
    }

    /// The last telling word decides, so a "motor mount" is not a motor.
    pub(crate) fn is_unit(&self, name: &str) -> bool {
        let words = words(name);
        let telling = words.iter().rfind(|word| matches(word, &self.units) || matches(word, &self.others));
        telling.is_some_and(|word| matches(word, &self.units))
    }

    /// The thread that a name gives, such as `M6` in "M6x20" or "M2_5", or `1/4-20`.
    pub fn named_thread(&self, name: &str) -> Option<(&str, f32)> {
        let name = name.to_uppercase().replace(',', ".");
        let is_in = |size: &str, name: &str| {
            name.match_indices(size).any(|(start, _)| {
                !name[..start].ends_with(char::is_alphanumeric)
                    && !name[start + size.len()..].starts_with(|next: char| next.is_ascii_digit())
            })
        };
        let named = self
            .threads
            .iter()
            .filter(|(size, _)| is_in(size, &name) || is_in(&size.replace('.', "_"), &name));
        named.max_by_key(|(size, _)| size.len()).map(|(size, diameter)| (size.as_str(), *diameter))
    }

    pub fn density(&self, name: &str) -> f32 {
        let named = words(name).iter().find_map(|word| self.densities.get(word));
        named.or(self.densities.get("default")).copied().unwrap_or(1.0)
    }
}
