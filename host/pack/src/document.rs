use std::sync::Arc;

use storm_world::Problem;

use crate::layout::enclosing_pack;
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, Location, Origin, SourceFile, Sources};

const FORMAT: u64 = 1;

const LIBRARY_KEYS: [&str; 13] = [
    "format",
    "imports",
    "plugins",
    "trees",
    "types",
    "capacities",
    "relations",
    "verbs",
    "events",
    "triggers",
    "directors",
    "actions",
    "procedures",
];
const MANIFEST_KEYS: [&str; 5] = ["name", "version", "title", "about", "default"];
const SCENARIO_KEYS: [&str; 13] = [
    "name",
    "title",
    "about",
    "script",
    "seed",
    "horizon",
    "quiet",
    "play_as",
    "start",
    "objects",
    "cameras",
    "procedure",
    "faults",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Manifest,
    Library,
    Scenario,
}

/// One TOML file of a format that this Storm reads.
pub(crate) struct Document {
    pub(crate) location: Location,
    /// The folder that its paths must stay in. A lone file has none.
    pub(crate) pack: Option<Location>,
    pub(crate) purpose: Purpose,
    pub(crate) root: Item,
}

/// Refuses a format that this Storm does not read.
pub(crate) fn parse(file: &Arc<SourceFile>, log: &mut Log) -> Option<Item> {
    let root: Item = Item::parse(file).map_err(|diagnostics| log.0.extend(diagnostics)).ok()?;
    if let Some((item, format)) = root.get("format").zip(log.read(&root, "format", Item::whole_number))
        && format != FORMAT
    {
        let problem: Problem =
            Problem::new(format!("this file has format {format}, and this Storm reads format {FORMAT}"));
        log.0.push(
            item.origin.report(problem.help((format > FORMAT).then(|| "use a newer Storm".to_owned()))),
        );
        return None;
    }
    Some(root)
}

impl Document {
    /// `mention` is where the file is asked for, in case it cannot be read.
    pub(crate) fn read(
        location: &Location,
        purpose: Purpose,
        pack: Option<&Location>,
        mention: Option<&Origin>,
        sources: &mut Sources,
        log: &mut Log,
    ) -> Option<Self> {
        let file: Result<Arc<SourceFile>, Diagnostic> = sources
            .read_text(location, pack)
            .map_err(|diagnostic| mention.into_iter().fold(diagnostic, |one, at| one.or_at(at)));
        let file: Arc<SourceFile> = log.keep(file)?;
        let root: Item = parse(&file, log)?;
        let own: &[&str] = match purpose {
            Purpose::Manifest => &MANIFEST_KEYS,
            Purpose::Library => &[],
            Purpose::Scenario => &SCENARIO_KEYS,
        };
        log.allow_only(&root, &[own, &LIBRARY_KEYS].concat());
        Some(Self { location: location.clone(), pack: pack.cloned(), purpose, root })
    }

    /// For a look at one file, which is not part of a load.
    pub(crate) fn peek(location: &Location, purpose: Purpose, log: &mut Log) -> Option<Self> {
        Self::read(location, purpose, enclosing_pack(location).as_ref(), None, &mut Sources::default(), log)
    }

    /// A path in a file starts from that file's folder.
    pub(crate) fn path(&self, relative: &Text) -> Location {
        self.location.folder().join(&relative.value)
    }
}
