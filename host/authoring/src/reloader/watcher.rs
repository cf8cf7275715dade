//! Reads the digests of watched files. The operating system's events only say when to read them.

#![expect(clippy::disallowed_methods, reason = "the clock only decides when files are read")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use notify::event::{AccessKind, ModifyKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use storm_files::Digest;

/// One save makes several events, so the watcher waits this long to gather them.
const BURST: Duration = Duration::from_millis(3);
/// A program that keeps a file open for longer than this after writing to it is taken to be done.
const LONGEST_WRITE: Duration = Duration::from_secs(10);

/// The digest of each file, or None for a file that is missing.
pub(super) type FileSnapshot = BTreeMap<PathBuf, Option<Digest>>;

pub(super) struct Watcher {
    notifier: Option<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
    /// Digests by canonical path. A file is read again only after an event, or if its time or size differs.
    read: BTreeMap<PathBuf, ((Option<SystemTime>, u64), Digest)>,
    /// The files that have been written to and not yet closed, each with the time of its last write.
    open: BTreeMap<PathBuf, Instant>,
}

/// The path's nearest ancestor that is an existing folder.
fn nearest_folder(path: &Path) -> Option<PathBuf> {
    path::absolute(path)
        .ok()?
        .ancestors()
        .filter(|folder| folder.is_dir())
        .find_map(|folder| folder.canonicalize().ok())
}

impl Watcher {
    pub(super) fn new() -> Self {
        let (sender, events) = mpsc::channel();
        // Reading a file must not count, or each reload would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let notifier = RecommendedWatcher::new(sender, config)
            .inspect_err(|error| tracing::info!("files will be looked at once a second: {error}"))
            .ok();
        Self { notifier, events, folders: BTreeSet::new(), read: BTreeMap::new(), open: BTreeMap::new() }
    }

    /// Editors save by renaming, so folders are watched instead of files: each file's folder, and the folder
    /// of its link target.
    pub(super) fn watch(&mut self, paths: impl Iterator<Item = PathBuf>) {
        let linked = paths.flat_map(|path| path.canonicalize().into_iter().chain([path]));
        let wanted: BTreeSet<PathBuf> = linked.filter_map(|path| nearest_folder(&path)).collect();
        if let Some(notifier) = &mut self.notifier {
            self.folders.difference(&wanted).for_each(|folder| _ = notifier.unwatch(folder));
            wanted
                .difference(&self.folders)
                .for_each(|folder| _ = notifier.watch(folder, RecursiveMode::NonRecursive));
        }
        self.folders = wanted;
    }

    /// Returns once something has happened in a watched folder, or after `timeout`.
    pub(super) fn wait(&mut self, timeout: Duration) {
        match self.events.recv_timeout(timeout) {
            Ok(event) => {
                self.handle_event(event);
                thread::sleep(BURST);
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => thread::sleep(timeout),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
    }

    fn handle_event(&mut self, event: notify::Result<Event>) {
        let Ok(Event { kind, paths, .. }) = event else { return };
        for path in paths {
            self.read.remove(&path);
            match kind {
                // Only Linux reports when a file is closed.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    _ = self.open.insert(path, Instant::now())
                }
                EventKind::Access(AccessKind::Close(_)) => _ = self.open.remove(&path),
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.open.remove(&path);
                    // A folder that comes back has to be watched anew.
                    self.folders.remove(&path);
                }
                _ => {}
            }
        }
    }

    pub(super) fn snapshot(&mut self, files: impl Iterator<Item = PathBuf>) -> FileSnapshot {
        while let Ok(event) = self.events.try_recv() {
            self.handle_event(event);
        }
        self.open.retain(|_, written| written.elapsed() < LONGEST_WRITE);
        files.map(|file| (file.clone(), self.digest(&file))).collect()
    }

    fn digest(&mut self, file: &Path) -> Option<Digest> {
        let about = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
        let real = file.canonicalize().ok()?;
        let stamp = (about.modified().ok(), about.len());
        if let Some((_, digest)) = self.read.get(&real).filter(|(known, _)| *known == stamp) {
            return Some(*digest);
        }
        let digest = Digest::of(&fs::read(&real).ok()?);
        self.read.insert(real, (stamp, digest));
        Some(digest)
    }

    pub(super) fn is_being_written(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|real| self.open.contains_key(&real))
    }
}
