//! Names archived files without their absolute paths, which could reveal a user's name.
//!
//! A file is named by its path from a *root*: the deepest folder from which the content still loads. The
//! scenario's root is named `disk`. Any other root is reached only by an absolute path in the content, so it
//! is named by a hash of its path, which a replay can compute again.

use std::collections::BTreeSet;
use std::path::{self, Component, Path, PathBuf};
use std::sync::Arc;

use storm_world::Problem;

use super::bundle::Bundle;
use super::{Files, Location, Store, without_dots};

pub(super) const BUILT_IN: &str = "built-in";
const DISK: &str = "disk";

/// Gives each file its path in an archive.
pub struct Roots {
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
    match location.saved() {
        Location::Disk(path) => Some(path),
        Location::Stored(Store::Bundle(bundle), _) if bundle.archived_at.is_none() => Some(&bundle.path),
        _ => None,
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

/// The archive's path for a file or folder that the content names by an absolute path.
pub(super) fn locate(files: &Files, absolute: &str) -> String {
    let is_held = |key: &String| {
        let mut rests = files.keys().filter_map(|path| path.strip_prefix(key.as_str()));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let steps = path_segments(&without_dots(Path::new(absolute)));
    let splits = || (0..steps.len()).map(|depth| steps.split_at(depth));
    // These are the keys that the path may have been given, the likeliest first.
    splits()
        .map(|(root, rest)| foreign_key(root, rest))
        .chain(splits().map(|(_, rest)| scenario_root_key(rest)))
        .find(is_held)
        .unwrap_or_else(|| format!("missing/{absolute}"))
}

/// Returns the file at `main`, which may be inside a bundle, and the folder of the archived built-in packs.
pub fn open(files: Files, main: &str) -> Result<(Location, Location), Problem> {
    let files = Arc::new(files);
    let at = |path: &str| Location::Stored(Store::Archive(files.clone()), path.to_owned());
    let bundle = files
        .iter()
        .find_map(|(path, bytes)| Some((path, bytes, main.strip_prefix(path)?.strip_prefix('/')?)));
    let main = match bundle {
        Some((path, bytes, inner)) => Bundle::of_bytes(&at(path), bytes)?.folder().join(inner),
        None => at(main),
    };
    Ok((main, at(BUILT_IN)))
}

impl Roots {
    /// `pack` encloses the scenario. `files` and `packs` are those that its load has read.
    pub fn new<'a>(
        scenario: &Location,
        pack: Option<Location>,
        files: impl Iterator<Item = &'a Location>,
        packs: impl Iterator<Item = &'a Location>,
    ) -> Self {
        // A `..` in the user's path to the scenario does not matter, but each `..` in the content moves the
        // root up.
        let homes: Vec<Location> = [scenario.folder()].into_iter().chain(pack).collect();
        let homes: Vec<&Path> = homes.iter().filter_map(disk_file).collect();
        let mut needed = BTreeSet::new();
        for file in files.filter_map(disk_file) {
            let is_from_content = |prefix: &&Path| !homes.iter().any(|home| home.starts_with(prefix));
            let climbs = file.ancestors().filter(|prefix| prefix.ends_with("..")).filter(is_from_content);
            let is_scenario = Some(file) == disk_file(scenario);
            needed.extend(climbs.filter(|_| !is_scenario).map(normalized).chain([parent(file)]));
        }
        // A pack with no `name` is named after its folder, so that folder's name is kept.
        needed.extend(packs.filter_map(Location::on_disk).map(parent));
        let is_outermost =
            |folder: &&PathBuf| !folder.ancestors().skip(1).any(|outer| needed.contains(outer));
        Self {
            folders: needed.iter().filter(is_outermost).cloned().collect(),
            scenario: disk_file(scenario).map(normalized),
        }
    }

    /// A file's path in the archive.
    pub fn key(&self, file: &Location) -> String {
        match file {
            Location::Disk(path) => self.disk_key(path),
            Location::Edited(_, saved) => self.key(saved),
            Location::Stored(Store::BuiltIn, path) => format!("{BUILT_IN}/{path}"),
            Location::Stored(Store::Memory(_), path) => format!("generated/{path}"),
            Location::Stored(Store::Archive(_), path) => path.clone(),
            Location::Stored(Store::Bundle(bundle), path) => format!("{}/{path}", self.bundle_key(bundle)),
        }
    }

    /// Archives files with the contents that they were read with. A file in a bundle brings the whole bundle.
    pub fn archive<'a>(
        &self,
        contents: impl Iterator<Item = (&'a Location, Result<Arc<[u8]>, Problem>)>,
    ) -> Result<Files, Problem> {
        let mut files = Files::new();
        for (file, bytes) in contents {
            match file.in_bundle() {
                Some((bundle, _)) if files.contains_key(&self.bundle_key(bundle)) => {}
                Some((bundle, _)) => drop(files.insert(self.bundle_key(bundle), bundle.bytes()?.into())),
                None => drop(files.insert(self.key(file), bytes?)),
            }
        }
        Ok(files)
    }

    fn bundle_key(&self, bundle: &Bundle) -> String {
        bundle.archived_at.clone().unwrap_or_else(|| self.disk_key(&bundle.path))
    }

    fn disk_key(&self, file: &Path) -> String {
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
