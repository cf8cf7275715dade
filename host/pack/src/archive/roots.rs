//! Names archived files without their absolute paths, which could reveal a user's name.
//!
//! A file is named by its path from a *root*: the deepest folder from which the content still loads. The
//! scenario's root is named `disk`. Any other root is reached only by an absolute path in the content, so it
//! is named by a hash of its path, which a replay can compute again.

use std::collections::BTreeSet;
use std::path::{self, Component, Path, PathBuf};

use crate::layout::enclosing_pack;
use crate::location::{Store, without_dots};
use crate::{Location, Sources};

const DISK: &str = "disk";

pub(super) struct Roots {
    /// Absolute paths, of which none is within another.
    folders: Vec<PathBuf>,
    scenario: Option<PathBuf>,
}

fn normalized(path: &Path) -> PathBuf {
    without_dots(&path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()))
}

fn parent(path: &Path) -> PathBuf {
    normalized(&path.join(".."))
}

/// The file on disk that holds a location, with its path as it was written: the file itself, or its bundle.
fn disk_file(location: &Location) -> Option<&Path> {
    match location {
        Location::Disk(path) => Some(path),
        Location::Stored(Store::Bundle(bundle), _) if bundle.archived_at.is_none() => Some(&bundle.path),
        Location::Stored(..) => None,
    }
}

fn path_segments(path: &Path) -> Vec<String> {
    let named = path.components().filter(|step| *step != Component::RootDir);
    named.map(|step| step.as_os_str().to_string_lossy().into_owned()).collect()
}

fn foreign_key(root: &[String], rest: &[String]) -> String {
    let hash = blake3::hash(root.join("/").as_bytes()).to_hex();
    [&[format!("elsewhere-{}", &hash[..16])], rest].concat().join("/")
}

fn scenario_root_key(rest: &[String]) -> String {
    [&[DISK.to_owned()], rest].concat().join("/")
}

/// The keys that an absolute path may have been given, the likeliest first.
pub(super) fn possible_keys(absolute: &str) -> Vec<String> {
    let steps = path_segments(&without_dots(Path::new(absolute)));
    let splits = || (0..steps.len()).map(|depth| steps.split_at(depth));
    splits()
        .map(|(root, rest)| foreign_key(root, rest))
        .chain(splits().map(|(_, rest)| scenario_root_key(rest)))
        .collect()
}

impl Roots {
    pub(super) fn of(scenario: &Location, sources: &Sources) -> Self {
        // A `..` in the user's path to the scenario does not matter, but each `..` in the content moves the
        // root up.
        let homes: Vec<Location> = [scenario.folder()].into_iter().chain(enclosing_pack(scenario)).collect();
        let homes: Vec<&Path> = homes.iter().filter_map(disk_file).collect();
        let mut needed = BTreeSet::new();
        for file in sources.files().filter_map(disk_file) {
            let is_from_content = |prefix: &&Path| !homes.iter().any(|home| home.starts_with(prefix));
            let climbs = file.ancestors().filter(|prefix| prefix.ends_with("..")).filter(is_from_content);
            let is_scenario = Some(file) == disk_file(scenario);
            needed.extend(climbs.filter(|_| !is_scenario).map(normalized).chain([parent(file)]));
        }
        // A pack with no `name` is named after its folder, so that folder's name is kept.
        needed.extend(sources.packs.keys().filter_map(Location::on_disk).map(parent));
        let is_outermost =
            |folder: &&PathBuf| !folder.ancestors().skip(1).any(|outer| needed.contains(outer));
        Self {
            folders: needed.iter().filter(is_outermost).cloned().collect(),
            scenario: disk_file(scenario).map(normalized),
        }
    }

    pub(super) fn key(&self, file: &Path) -> String {
        let file = normalized(file);
        let root =
            self.folders.iter().find(|root| file.starts_with(root)).cloned().unwrap_or_else(|| parent(&file));
        let rest = path_segments(file.strip_prefix(&root).unwrap_or(&file));
        match self.scenario.as_ref().is_some_and(|scenario| scenario.starts_with(&root)) {
            true => scenario_root_key(&rest),
            false => foreign_key(&path_segments(&root), &rest),
        }
    }
}
