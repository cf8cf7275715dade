//! One entry of `imports`: the pack or file that it names, and the versions that it accepts.

use semver::{Version, VersionReq};
use storm_files::bundle::Bundle;
use storm_world::{Problem, Suggestion};

use crate::document::Document;
use crate::layout::MANIFEST;
use crate::sources::Release;
use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, Location, Sources, Target, keys};

pub(crate) struct Import {
    pub(crate) name: Text,
    version: Option<(Text, VersionReq)>,
}

/// Reads a pack's `version`. A missing minor or patch number is zero.
pub(crate) fn version(item: &Item) -> Result<Version, Diagnostic> {
    let text = item.text()?;
    let mut spellings = ["", ".0", ".0.0"].into_iter().map(|zeros| text.value.trim().to_owned() + zeros);
    spellings
        .find_map(|spelling| Version::parse(&spelling).ok())
        .ok_or_else(|| text.error(format!("`{}` is not a version", text.value)).help("write it as `1.4.0`"))
}

impl Import {
    pub(crate) fn read(item: &Item, log: &mut Log) -> Option<Self> {
        if !item.is_table() {
            return Some(Self { name: log.ok_or_record(item.text())?, version: None });
        }
        log.check_keys(item, &keys::IMPORT);
        let requirement = |item: &Item| {
            let text = item.text()?;
            let error = text.error(format!("`{}` is not a version or a range of them", text.value));
            let parsed =
                text.value.parse().map_err(|_| error.help("write `1.2`, `=1.2.3` or `>=1.2, <3`"))?;
            Ok((text, parsed))
        };
        let missing = || Err(item.error("an import needs a `pack`: a path, or a built-in name"));
        Some(Self {
            version: log.read(item, "version", requirement),
            name: log.ok_or_record(item.get("pack").map_or_else(missing, Item::text))?,
        })
    }

    /// Finds the imported pack or file. Outside its own folder, a pack may name only other packs.
    pub(crate) fn find(&self, from: &Document, sources: &mut Sources) -> Result<Target, Diagnostic> {
        let path =
            Bundle::imported(&from.location, &self.name.value).unwrap_or_else(|| from.path(&self.name));
        sources.check_exists(&path.join(MANIFEST));
        sources.check_exists(&path);
        let found = Target::at(&path).map_err(|problem| self.name.report(problem))?;
        if let (Some(Target::Scenario(file)), Some(pack)) = (&found, &from.pack) {
            let help = "move it into this pack, or into one that this imports";
            self.name.locate(pack.require_contains(file)).map_err(|error| error.help(help))?;
        }
        found.or_else(|| Target::at(&sources.built_in(&self.name.value)).ok()?).ok_or_else(|| {
            let nearby = path.folder().entries().into_iter().chain(Location::built_in("").entries());
            let known = nearby.filter(|entry| entry.has_extension("toml") || entry.join(MANIFEST).is_file());
            let problem = Problem::new(format!("there is no pack or file `{}` to import", self.name.value));
            self.name.report(problem.suggest(Suggestion::find(&path.name(), known.map(|entry| entry.name()))))
        })
    }

    /// Checks the imported pack's version. Built-in packs are backward compatible, so any later version of
    /// one is accepted.
    pub(crate) fn check_version(&self, release: &Release, is_built_in: bool) -> Result<(), Diagnostic> {
        let Some((text, required)) = &self.version else { return Ok(()) };
        let is_met = |version: &Version| {
            let is_later = |least: &semver::Comparator| {
                *version >= Version::new(least.major, least.minor.unwrap_or(0), least.patch.unwrap_or(0))
            };
            required.matches(version) || (is_built_in && required.comparators.first().is_some_and(is_later))
        };
        if release.version.as_ref().is_some_and(is_met) {
            return Ok(());
        }
        let Release { name, version } = release;
        let found =
            version.as_ref().map_or("has no version".to_owned(), |version| format!("is version {version}"));
        let problem =
            Problem::new(format!("this needs `{name}` {}, but `{}` {found}", text.value, self.name.value));
        Err(text.report(problem.help(is_built_in.then(|| "use a newer Storm".to_owned()))))
    }
}
