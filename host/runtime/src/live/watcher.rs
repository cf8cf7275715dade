//! Tells when files have been saved.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use storm_pack::Location;

pub(super) struct Watcher {
    files: BTreeSet<PathBuf>,
    events: Receiver<notify::Result<Event>>,
    is_stirred: bool,
    _watcher: RecommendedWatcher,
}

impl Watcher {
    /// Editors save by renaming, so it is the folders that are watched. None if there is nothing to watch.
    pub(super) fn of(files: &[Location]) -> Option<Self> {
        let on_disk = |file: &Location| {
            let Location::Disk(file) = file else { return None };
            let file: PathBuf = path::absolute(file).ok()?;
            Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
        };
        let files: BTreeSet<PathBuf> = Some(files.iter().filter_map(on_disk).collect())
            .filter(|files: &BTreeSet<_>| !files.is_empty())?;
        let (sender, events) = mpsc::channel();
        let watch = || -> notify::Result<RecommendedWatcher> {
            // Reading a file must not count, or each reload would cause the next.
            let mut watcher: RecommendedWatcher =
                RecommendedWatcher::new(sender, Config::default().with_event_kinds(EventKindMask::CORE))?;
            let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
            folders.into_iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
            Ok(watcher)
        };
        let watcher: RecommendedWatcher = watch()
            .inspect_err(|error| tracing::warn!("changes to models will not be noticed: {error}"))
            .ok()?;
        Some(Self { files, events, is_stirred: false, _watcher: watcher })
    }

    /// Whether a file changed, and all have since been left alone from one call to the next.
    pub(super) fn has_settled(&mut self) -> bool {
        let paths = self.events.try_iter().flatten().flat_map(|event| event.paths);
        let is_stirred: bool = paths.filter(|path| self.files.contains(path)).count() > 0;
        std::mem::replace(&mut self.is_stirred, is_stirred) && !is_stirred
    }
}
