//! Reads one TOML file, and checks its format and its top-level keys.
use std::sync::Arc;

use crate::keys::{self, FORMAT_VERSION};
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, Location, Origin, SourceFile, Sources};

/// What a file is for, which decides the top-level keys that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DocumentKind {
    Manifest,
    Library,
    Scenario,
}

/// One TOML file of a format that this Storm reads.
pub(crate) struct Document {
    pub(crate) location: Location,
    /// The folder that the file's paths must stay in. A file outside any pack has none.
    pub(crate) pack: Option<Location>,
    pub(crate) kind: DocumentKind,
    pub(crate) root: Item,
}

/// Parses TOML, and refuses a format that this Storm does not read.
pub(crate) fn parse(file: &Arc<SourceFile>, log: &mut Log) -> Option<Item> {
    let root = Item::parse(file).map_err(|diagnostics| log.0.extend(diagnostics)).ok()?;
    if let Some((item, format)) = root.get("format").zip(log.read(&root, "format", Item::whole_number))
        && format != FORMAT_VERSION
    {
        let error = item
            .error(format!("this file has format {format}, and this Storm reads format {FORMAT_VERSION}"));
        return log.fail(if format > FORMAT_VERSION { error.help("use a newer Storm") } else { error });
    }
    Some(root)
}

impl Document {
    /// `mention` is where another file names this one. An error in reading is reported there.
    pub(crate) fn read(
        location: &Location,
        purpose: DocumentKind,
        pack: Option<&Location>,
        mention: Option<&Origin>,
        sources: &mut Sources,
        log: &mut Log,
    ) -> Option<Self> {
        let file = sources.read_text(location, pack);
        let file =
            log.ok_or_record(file.map_err(|error| mention.into_iter().fold(error, Diagnostic::or_at)))?;
        let root = parse(&file, log)?;
        let keys = match purpose {
            DocumentKind::Manifest => &keys::MANIFEST,
            DocumentKind::Library => &keys::LIBRARY,
            DocumentKind::Scenario => &keys::SCENARIO,
        };
        log.check_keys(&root, keys);
        Some(Self { location: location.clone(), pack: pack.cloned(), kind: purpose, root })
    }

    /// A path in a file starts from that file's folder.
    pub(crate) fn path(&self, relative: &Text) -> Location {
        self.location.folder().join(&relative.value)
    }
}
