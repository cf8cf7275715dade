//! All the files that one load has read, the built-in ones too, so that it can be done again anywhere.

use std::collections::BTreeMap;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use storm_world::Problem;

use crate::location::{Store, without_dots};
use crate::{Bundle, Location, Sources};

pub(crate) const BUILT_IN: &str = "built-in";
pub(crate) const DISK: &str = "disk";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Archive {
    /// The path of the scenario. It may lead on into a bundle.
    pub main: String,
    /// Each path starts with where the file came from.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

fn disk_key(path: &Path) -> String {
    let whole: PathBuf = without_dots(&path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let steps = whole
        .components()
        .filter(|step| *step != Component::RootDir)
        .map(|step| step.as_os_str().to_string_lossy());
    steps.fold(DISK.to_owned(), |key, step| format!("{key}/{step}"))
}

fn key(file: &Location) -> String {
    match file {
        Location::Disk(path) => disk_key(path),
        Location::Stored(Store::BuiltIn, path) => format!("{BUILT_IN}/{path}"),
        Location::Stored(Store::Generated(_), path) => format!("generated/{path}"),
        Location::Stored(Store::Archive(_), path) => path.clone(),
        Location::Stored(Store::Bundle(bundle), path) => format!("{}/{path}", disk_key(&bundle.path)),
    }
}

impl Archive {
    /// `sources` are all that was read for the scenario in `file`.
    pub fn of(file: &Location, sources: &Sources) -> Result<Self, Problem> {
        let mut files: BTreeMap<String, Arc<[u8]>> = BTreeMap::new();
        for (file, bytes) in sources.contents() {
            match file {
                Location::Stored(Store::Bundle(bundle), _)
                    if !files.contains_key(&disk_key(&bundle.path)) =>
                {
                    files.insert(disk_key(&bundle.path), bundle.bytes()?.into());
                }
                Location::Stored(Store::Bundle(_), _) => {}
                _ => drop(files.insert(key(file), bytes?)),
            }
        }
        Ok(Self { main: key(file), files })
    }

    /// Its scenario, and the folder that stands for the built-in packs.
    pub(crate) fn open(self: &Arc<Self>) -> Result<(Location, Location), Problem> {
        let at = |path: &str| Location::Stored(Store::Archive(self.clone()), path.to_owned());
        let bundle = self
            .files
            .iter()
            .find_map(|(own, bytes)| Some((own, bytes, self.main.strip_prefix(own)?.strip_prefix('/')?)));
        let main: Location = match bundle {
            Some((path, bytes, inner)) => Bundle::of_bytes(&at(path), bytes)?.folder().join(inner),
            None => at(&self.main),
        };
        Ok((main, at(BUILT_IN)))
    }
}
