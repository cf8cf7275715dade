//! The thread that turns saved files into content versions.
//!
//! It loads as soon as a file differs, but holds the result back while the save may be unfinished:
//! half of a TOML file can be valid, and reloading it would take objects out of the scene.

#![expect(clippy::disallowed_methods, reason = "the clock only decides when files are read")]

mod watcher;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use storm_files::{Digest, Location};
use storm_kit::{BuildError, Progress, Project};
use storm_pack::{Diagnostic, Loaded, Loader, Sources, Target};
use storm_session::{ContentVersion, Options, Reload};
use storm_world::Problem;
use watcher::{FileSnapshot, Watcher};

/// Some file systems send no events, so files are also looked at this often.
const POLL: Duration = Duration::from_secs(1);
/// How long files must stay unchanged before a reload. `SUSPECT_QUIET` applies to a file that has lost lines,
/// is gone or does not load, and `TEXT_QUIET` to any other text file.
const TEXT_QUIET: Duration = Duration::from_millis(200);
const SUSPECT_QUIET: Duration = Duration::from_millis(1200);

/// Watches a scenario's files on another thread. Dropping it ends the watch.
pub struct Reloader {
    reloads: Receiver<Reload>,
    _is_wanted: Arc<()>,
}

struct Worker {
    loader: Loader,
    file: Location,
    options: Options,
    watcher: Watcher,
    sources: Sources,
    /// The plugins whose sources lie beside them.
    projects: Vec<Project>,
    /// The files as they were for the last reload that was sent, good or bad.
    sent: FileSnapshot,
    /// The errors that models already had. They must not block the reloading of other edits.
    model_errors: BTreeSet<String>,
}

/// The files that differ between two snapshots. A file that is not listed counts as missing.
fn differences(one: &FileSnapshot, other: &FileSnapshot) -> Vec<PathBuf> {
    let files: BTreeSet<&PathBuf> = one.keys().chain(other.keys()).collect();
    let state = |snapshot: &FileSnapshot, file: &PathBuf| snapshot.get(file).copied().flatten();
    files.into_iter().filter(|file| state(one, file) != state(other, file)).cloned().collect()
}

impl Reloader {
    /// `sources` are the files that `loader` read to make `version` from `file`. The calling thread is
    /// unparked for each reload.
    pub fn start(
        loader: Loader,
        file: Location,
        mut sources: Sources,
        version: &ContentVersion,
        options: Options,
    ) -> Self {
        sources.merge(&version.presenter().sources);
        let model_errors: BTreeSet<String> =
            version.presenter().model_errors.iter().map(Diagnostic::brief).collect();
        let mut worker = Worker {
            loader,
            file,
            options,
            watcher: Watcher::new(),
            sources,
            projects: Vec::new(),
            sent: FileSnapshot::new(),
            model_errors,
        };
        worker.sent = worker.add_plugin_sources(worker.sources.on_disk(), &FileSnapshot::new());
        let ((sender, reloads), is_wanted) = (mpsc::sync_channel(1), Arc::default());
        let owner = thread::current();
        let wanted = Arc::downgrade(&is_wanted);
        thread::spawn(move || worker.run(&sender, &owner, &wanted));
        Self { reloads, _is_wanted: is_wanted }
    }

    pub fn poll(&self) -> Option<Reload> {
        self.reloads.try_recv().ok()
    }
}

impl Worker {
    fn run(mut self, reloads: &SyncSender<Reload>, owner: &Thread, is_wanted: &Weak<()>) {
        let mut seen = self.sent.clone();
        let mut tried = FileSnapshot::new();
        while is_wanted.strong_count() > 0 {
            let now = self.snapshot(&seen);
            if differences(&self.sent, &now).is_empty() {
                seen = self.sent.clone();
                self.watcher.wait(POLL);
                continue;
            }
            let noticed = Instant::now();
            let built = self.build(&now);
            let loading = self.snapshot(&now);
            let mut read = Sources::default();
            let version =
                built.and_then(|()| self.refuse_emptied(&loading)).and_then(|()| self.load(&mut read));
            // A load that fails stops early, and what it did not reach still has to be watched.
            seen = if version.is_ok() { FileSnapshot::new() } else { loading.clone() };
            seen.extend(read.on_disk());
            // A file that cannot be loaded, as when it is too large, would otherwise differ from the snapshot
            // for ever.
            if loading == tried {
                seen.iter_mut()
                    .for_each(|(file, digest)| *digest = loading.get(file).copied().unwrap_or(*digest));
            }
            tried = loading;
            if version.is_ok() {
                self.sources = read
            } else {
                self.sources.merge(&read)
            }
            seen = self.add_plugin_sources(seen, &now);
            let changed = differences(&self.sent, &seen);
            let quiet = if version.is_ok() { self.quiet_needed(&changed, &seen) } else { SUSPECT_QUIET };
            if !self.wait_until_stable(&seen, &changed, noticed + quiet) {
                continue;
            }
            // Files that only came into use, or went out of it, were not saved.
            let is_edited =
                |file: &&PathBuf| self.sent.get(*file) != now.get(*file) && now.contains_key(*file);
            let files: Vec<String> =
                changed.iter().filter(is_edited).map(|file| file.display().to_string()).collect();
            if let Ok(version) = &version {
                self.model_errors = version.presenter().model_errors.iter().map(Diagnostic::brief).collect();
            }
            self.sent = seen.clone();
            _ = reloads.send(version.map_or_else(Reload::Failed, |version| Reload::Ready { version, files }));
            owner.unpark();
        }
    }

    /// Takes a snapshot of the `known` files, and of any that have joined their folders.
    fn snapshot(&mut self, known: &FileSnapshot) -> FileSnapshot {
        let listed: Vec<PathBuf> =
            self.projects.iter().flat_map(Project::sources).chain(self.sources.listed()).collect();
        self.watcher.watch(known.keys().chain(&listed).cloned().chain(self.sources.folders()));
        self.watcher.snapshot(known.keys().cloned().chain(listed))
    }

    /// Adds the plugins' sources to what a load has `seen`, as they were `before` their build.
    fn add_plugin_sources(&mut self, mut seen: FileSnapshot, before: &FileSnapshot) -> FileSnapshot {
        self.projects = self
            .sources
            .plugins
            .iter()
            .filter_map(|plugin| Project::of_component(plugin.on_disk()?))
            .collect();
        let is_known: Vec<bool> =
            self.projects.iter().map(|project| before.keys().any(|file| project.is_source(file))).collect();
        let now = self.snapshot(&seen);
        for (project, is_known) in self.projects.iter().zip(is_known) {
            let state =
                if is_known { before } else { &now }.iter().filter(|(file, _)| project.is_source(file));
            seen.extend(state.map(|(file, digest)| (file.clone(), *digest)));
        }
        seen
    }

    fn build(&self, now: &FileSnapshot) -> Result<(), Vec<Diagnostic>> {
        let changed = differences(&self.sent, now);
        let explain =
            |error: BuildError| Diagnostic::from(Problem::new(error.to_string()).help(error.help()));
        let is_source = |file: &PathBuf| self.projects.iter().any(|project| project.is_source(file));
        for project in
            self.projects.iter().filter(|project| changed.iter().any(|file| project.is_source(file)))
        {
            match project.require_trust().map_err(explain) {
                Ok(()) => {
                    tracing::info!("building {}", project.component().display());
                    project.build(Progress::Silent).map_err(|error| vec![explain(error)])?;
                }
                Err(untrusted) if changed.iter().all(is_source) => return Err(vec![untrusted]),
                // The other files that were saved need no trust, so they are loaded.
                Err(untrusted) => tracing::warn!("{}", untrusted.brief()),
            }
        }
        Ok(())
    }

    /// An empty file is valid TOML, and would take everything out of the scene.
    fn refuse_emptied(&self, now: &FileSnapshot) -> Result<(), Vec<Diagnostic>> {
        let is_emptied = |file: &PathBuf| {
            let had_text = self.sources.on_disk().get(file).copied().flatten().is_some();
            had_text
                && now.get(file) == Some(&Some(Digest::of(&[])))
                && file.extension().is_some_and(|extension| extension == "toml")
        };
        let Some(file) = differences(&self.sent, now).into_iter().find(is_emptied) else { return Ok(()) };
        let problem = Problem::new(format!("`{}` is empty, as a save that fails leaves it", file.display()));
        Err(vec![problem.or_help("if that is meant, put a comment in it").into()])
    }

    fn load(&mut self, read: &mut Sources) -> Result<Arc<ContentVersion>, Vec<Diagnostic>> {
        let file = self.file.reopened().map_err(|problem| vec![problem.into()])?;
        let Loaded { scenario, mut diagnostics, plugin_error_count: unloaded, sources } =
            self.loader.load(&Target::Scenario(file));
        // The other files loaded before, so their errors only follow from the plugins that failed to load.
        diagnostics.truncate(if unloaded > 0 { unloaded } else { usize::MAX });
        *read = sources;
        let version = ContentVersion::new(
            &scenario.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)?,
            &self.options,
        )?;
        read.merge(&version.presenter().sources);
        let is_new = |error: &&Diagnostic| !self.model_errors.contains(&error.brief());
        let errors: Vec<Diagnostic> =
            version.presenter().model_errors.iter().filter(is_new).cloned().collect();
        if errors.is_empty() { Ok(version) } else { Err(errors) }
    }

    /// How long to wait for further writes. A component or a bundle that loads is complete, so it needs no
    /// wait.
    fn quiet_needed(&self, changed: &[PathBuf], seen: &FileSnapshot) -> Duration {
        let needed = |file: &PathBuf| match (
            self.sent.get(file).copied().flatten(),
            seen.get(file).copied().flatten(),
        ) {
            (_, Some(Digest { lines: None, .. })) => Duration::ZERO,
            (Some(before), Some(after)) if after.lines < before.lines => SUSPECT_QUIET,
            (Some(_), None) => SUSPECT_QUIET,
            _ => TEXT_QUIET,
        };
        changed.iter().map(needed).max().unwrap_or_default()
    }

    /// Whether the files stay as they were seen until the deadline, and until their writers have closed them.
    fn wait_until_stable(&mut self, seen: &FileSnapshot, changed: &[PathBuf], deadline: Instant) -> bool {
        while differences(seen, &self.snapshot(seen)).is_empty() {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() && !changed.iter().any(|file| self.watcher.is_being_written(file)) {
                return true;
            }
            self.watcher.wait(if left.is_zero() { POLL } else { left });
        }
        false
    }
}
