//! The names of types and parts. Types are built from the linked catalog, so expressions in verbs and guards
//! are checked against these names alone.

use std::collections::{BTreeMap, BTreeSet};

use super::{Catalog, KindId, Name, PackId};

/// The names of the types and parts that one file declares.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Each type, with the parts that its own table lists.
    pub types: BTreeMap<String, Vec<String>>,
    /// The parts of its types and objects, at any depth.
    pub parts: BTreeSet<String>,
}

impl Catalog {
    pub(super) fn add_outline(&mut self, pack: PackId, outline: &Outline) {
        for (name, parts) in &outline.types {
            self.types.push((self.name(pack, name), parts.clone()));
        }
        self.parts.extend(outline.parts.iter().map(|part| (pack, part.clone())));
    }

    pub(crate) fn type_names(&self) -> impl Iterator<Item = &Name> {
        self.types.iter().map(|(name, _)| name)
    }

    /// The names of all parts that are declared in the packs that `from` can see.
    pub(crate) fn part_names(&self, from: PackId) -> impl Iterator<Item = &str> {
        self.parts.iter().filter(move |(pack, _)| self.sees(from, *pack)).map(|(_, part)| part.as_str())
    }

    /// Whether a type of the same name declares this capacity, and that type lists `part`.
    pub(crate) fn type_has_part(&self, capacity: KindId, part: &str) -> bool {
        let capacity = &self.kind(capacity).name.full;
        self.types.iter().any(|(name, parts)| name.full == *capacity && parts.iter().any(|name| name == part))
    }
}
