//! Loads the scenario whenever its files change, and verifies it. Each has a thread, so that a long verification
//! delays no picture.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use itertools::Itertools;
use serde_json::{Value, json};
use storm_authoring::editing::FileEdits;
use storm_authoring::editing::course::{Course, state_before, written_name};
use storm_authoring::verification::{Conclusion, Verification, verify_unless_cancelled};
use storm_files::Digest;
use storm_pack::Sources;
use storm_protocol::wire::encode;
use storm_sandbox::Sandbox;
use storm_session::{ContentVersion, Options};
use storm_sim::SimState;
use storm_training::DEFAULT_BUDGET;
use storm_world::seconds_in;

use crate::{Shared, describing, documents, lock};

/// How often the files are looked at for another program's edits.
const POLL: Duration = Duration::from_millis(300);

/// What the views show.
#[derive(Clone, Default)]
pub(crate) struct Scene {
    /// The latest content that has loaded.
    pub(crate) version: Option<Arc<ContentVersion>>,
    pub(crate) proof: Option<Arc<Proof>>,
    /// The scenario's `objects` as they are now written, which may be newer than the content.
    pub(crate) objects: Arc<Value>,
}

/// The states that the planner has passed through, in the content that it was given.
pub(crate) struct Proof {
    pub(crate) version: Arc<ContentVersion>,
    states: Vec<(Option<usize>, SimState)>,
}

impl Proof {
    pub(crate) fn state_before(&self, step: &str) -> Option<&SimState> {
        state_before(step, &self.states, &self.version.scenario.file.to_string())
    }

    pub(crate) fn last_state(&self) -> Option<&SimState> {
        self.states.last().map(|(_, state)| state)
    }
}

/// When each file was last changed, and its length. None for a missing file.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

fn stamps(shared: &Shared, sources: &Sources) -> Stamps {
    let own =
        shared.journal.pack.files("toml").into_iter().filter_map(|file| file.on_disk().map(PathBuf::from));
    let stamp = |file: PathBuf| {
        let stamp = file.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())));
        (file, stamp)
    };
    sources.on_disk().into_keys().chain(sources.listed()).chain(own).map(stamp).collect()
}

impl Shared {
    pub(crate) fn load(&self, scenario: &str, unsaved: &FileEdits) -> Course {
        Course::load(
            &mut lock(&self.loader),
            &self.journal.pack,
            scenario,
            unsaved,
            &Options::new(Sandbox::new),
        )
    }
}

pub(crate) fn start(shared: &Arc<Shared>, changed: Receiver<()>) {
    shared.board.post("built_in", &documents::built_in());
    let (loaded, to_verify) = mpsc::channel();
    let (for_loading, for_verifying) = (Arc::downgrade(shared), Arc::downgrade(shared));
    thread::spawn(move || keep_loading(&for_loading, &changed, &loaded));
    thread::spawn(move || keep_verifying(&for_verifying, &to_verify));
}

/// A revision, its content if that has no errors, and whether a later one has begun to load.
type Revision = (u64, Option<Arc<ContentVersion>>, Arc<AtomicBool>);

fn keep_loading(shared: &Weak<Shared>, changed: &Receiver<()>, loaded: &mpsc::Sender<Revision>) {
    let (mut sources, mut seen, mut is_edited) = (Sources::default(), Stamps::new(), false);
    let mut is_outdated = Arc::<AtomicBool>::default();
    while let Some(shared) = shared.upgrade() {
        let before = stamps(&shared, &sources);
        if is_edited || before != seen {
            std::mem::take(&mut is_outdated).store(true, Ordering::Relaxed);
            let (revision, file) = {
                let mut documents = lock(&shared.documents);
                // An edit that was being saved has been counted already.
                is_edited |= changed.try_iter().count() > 0;
                documents.revision += u64::from(!is_edited);
                documents.post(&shared);
                (documents.revision, documents.scenario.clone())
            };
            let course = shared.load(&file, &FileEdits::new());
            post_course(&shared, &course, revision);
            _ = loaded.send((
                revision,
                course.version.filter(|_| course.errors.is_empty()),
                is_outdated.clone(),
            ));
            sources = course.sources;
            // A file that changed during the load must still count as changed.
            seen = stamps(&shared, &sources);
            seen.iter_mut().for_each(|(file, stamp)| *stamp = before.get(file).copied().unwrap_or(*stamp));
            // A file that this load has read for the first time has no earlier stamp.
            for (file, read) in sources.on_disk().into_iter().filter(|(file, _)| !before.contains_key(file)) {
                if fs::read(&file).ok().map(|bytes| Digest::of(&bytes)) != read {
                    seen.remove(&file);
                }
            }
        }
        drop(shared);
        is_edited = match changed.recv_timeout(POLL) {
            Err(RecvTimeoutError::Disconnected) => return,
            received => received.is_ok(),
        };
        changed.try_iter().for_each(drop);
    }
}

fn post_course(shared: &Shared, course: &Course, revision: u64) {
    let state = json!({ "revision": revision, "errors": course.errors, "unfinished": course.unfinished });
    let mut topics = vec![("course".to_owned(), encode(&state))];
    if let Some(version) = &course.version {
        shared.scene.send_modify(|scene| scene.version = Some(version.clone()));
        lock(&shared.documents).post(shared);
        topics.push(("things".to_owned(), encode(&describing::things(version))));
        topics.push(("vocabulary".to_owned(), encode(&describing::vocabulary(version))));
    }
    shared.board.post_together(topics);
}

fn keep_verifying(shared: &Weak<Shared>, loaded: &Receiver<Revision>) {
    while let Ok(first) = loaded.recv() {
        let (revision, version, is_outdated) = loaded.try_iter().last().unwrap_or(first);
        let version = version.filter(|version| version.scenario.procedure.is_some());
        let verified = version.and_then(|version| {
            let (scenario, localizer) = (&version.scenario, &version.localizer);
            let verification =
                verify_unless_cancelled(scenario, None, DEFAULT_BUDGET, localizer, &is_outdated);
            Some((verification.ok()?, version))
        });
        if is_outdated.load(Ordering::Relaxed) {
            continue;
        }
        let Some(shared) = shared.upgrade() else { return };
        let mut check =
            verified.as_ref().map_or(json!({}), |(verification, version)| describe(verification, version));
        check["revision"] = revision.into();
        let proof =
            verified.map(|(verification, version)| Arc::new(Proof { version, states: verification.states }));
        shared.scene.send_modify(|scene| scene.proof = proof);
        shared.board.post("check", &check);
    }
}

fn describe(verification: &Verification, version: &ContentVersion) -> Value {
    let Some(progress) = &version.first_state.progress else { return json!({}) };
    let (steps, file) = (&progress.procedure().steps, version.scenario.file.to_string());
    let name = |id: &str| written_name(steps.iter().position(|step| step.id == id)?, progress, &file);
    let names = (0..steps.len()).filter_map(|step| written_name(step, progress, &file)).unique();
    let reached = names.filter(|name| state_before(name, &verification.states, &file).is_some());
    let warnings = verification.warnings.iter().map(
        |warning| json!({ "step": name(&warning.step), "code": warning.code, "message": warning.message }),
    );
    let failures = verification.plugin_failures.iter().map(|failure| {
        format!(
            "The plugin {} failed, in {} for {}: {}",
            failure.plugin, failure.kind, failure.object, failure.cause
        )
    });
    let fault = version.scenario.content.drawn_fault(verification.seed).map(|fault| &fault.label);
    let mut check = json!({
        "reached": reached.collect_vec(), "warnings": warnings.collect_vec(),
        "failures": failures.collect_vec(),
        "cases": verification.seed_count,
    });
    match &verification.conclusion {
        Conclusion::Finishable { tick } => check["seconds"] = seconds_in(*tick).into(),
        Conclusion::Blocked { blockage, is_certain, rules } => {
            // A technician's words quote no expression, and the author may never have seen one.
            let localizer = version.localizer.plain(progress.procedure().units.clone());
            let obstacles = blockage.iter().flat_map(|blockage| &blockage.obstacles);
            let reasons = obstacles.map(|(_, reason)| localizer.sentence(reason)).unique().collect_vec();
            let rules = rules.iter().map(|rule| &progress.procedure().rules[*rule].key).collect_vec();
            let step = blockage.as_ref().and_then(|blockage| name(&blockage.step.id));
            check["stuck"] = json!({
                "step": step, "is_certain": is_certain, "reasons": reasons, "rules": rules, "fault": fault,
            });
        }
    }
    check
}
