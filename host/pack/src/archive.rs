//! All the files that one load has read, including built-in files, so that the load can be repeated on any
//! machine.

mod roots;

use std::collections::BTreeMap;
use std::sync::Arc;

use roots::Roots;
use storm_world::Problem;

use crate::location::Store;
use crate::{Bundle, Location, Sources};

pub(crate) const BUILT_IN: &str = "built-in";

/// The copy of a scenario's files that a recording holds.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Archive {
    /// The path of the scenario, which may be inside a bundle.
    pub main: String,
    /// Each path starts with a folder that shows where the file came from, such as `disk` or `built-in`.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

fn bundle_key(bundle: &Bundle, roots: &Roots) -> String {
    bundle.archived_at.clone().unwrap_or_else(|| roots.key(&bundle.path))
}

fn key(file: &Location, roots: &Roots) -> String {
    match file {
        Location::Disk(path) => roots.key(path),
        Location::Stored(Store::BuiltIn, path) => format!("{BUILT_IN}/{path}"),
        Location::Stored(Store::Generated(_), path) => format!("generated/{path}"),
        Location::Stored(Store::Archive(_), path) => path.clone(),
        Location::Stored(Store::Bundle(bundle), path) => format!("{}/{path}", bundle_key(bundle, roots)),
    }
}

impl Archive {
    /// `sources` are the files that were read for the scenario in `file`.
    pub fn of(file: &Location, sources: &Sources) -> Result<Self, Problem> {
        let roots = Roots::of(file, sources);
        let mut files: BTreeMap<String, Arc<[u8]>> = BTreeMap::new();
        for (file, bytes) in sources.contents() {
            match file {
                Location::Stored(Store::Bundle(bundle), _)
                    if !files.contains_key(&bundle_key(bundle, &roots)) =>
                {
                    files.insert(bundle_key(bundle, &roots), bundle.bytes()?.into());
                }
                Location::Stored(Store::Bundle(_), _) => {}
                _ => drop(files.insert(key(file, &roots), bytes?)),
            }
        }
        Ok(Self { main: key(file, &roots), files })
    }

    /// The archive's path for a file or folder that the content names by an absolute path.
    pub(crate) fn locate(&self, absolute: &str) -> String {
        let is_held = |key: &String| {
            let mut rests = self.files.keys().filter_map(|path| path.strip_prefix(key.as_str()));
            rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        roots::possible_keys(absolute)
            .into_iter()
            .find(is_held)
            .unwrap_or_else(|| format!("missing/{absolute}"))
    }

    /// Returns the scenario, and the folder that holds the archived built-in packs.
    pub(crate) fn open(self: &Arc<Self>) -> Result<(Location, Location), Problem> {
        let at = |path: &str| Location::Stored(Store::Archive(self.clone()), path.to_owned());
        let bundle = self
            .files
            .iter()
            .find_map(|(path, bytes)| Some((path, bytes, self.main.strip_prefix(path)?.strip_prefix('/')?)));
        let main = match bundle {
            Some((path, bytes, inner)) => Bundle::of_bytes(&at(path), bytes)?.folder().join(inner),
            None => at(&self.main),
        };
        Ok((main, at(BUILT_IN)))
    }
}
