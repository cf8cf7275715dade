//! Imports and publishes by running Storm's own commands, each in a process that can be stopped. Their events go to
//! the page unread.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use storm_authoring::draft::Record;
use storm_authoring::editing::{FileEdits, STUDIO_FOLDER, starting};
use storm_files::{Batch, Location};
use storm_pack::{Diagnostic, Target};
use storm_world::Problem;

use crate::{Shared, lock};

/// The options that a page may give each command.
const IMPORT_OPTIONS: [&str; 9] =
    ["up", "unit", "whole", "apart", "fixed", "join", "fastener", "replace", "forget"];
const CLASS_OPTIONS: [&str; 5] = ["mode", "lang", "host", "url", "lms"];
const EVENTS_AT_MOST: usize = 3000;

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum Job {
    /// With no uploaded model, the pack's own is drafted again.
    Import {
        model: Option<String>,
        options: Vec<(String, String)>,
    },
    Manual {
        language: String,
    },
    Film {
        language: String,
        is_narrated: bool,
    },
    Bundle,
    /// With a format, it also writes a package for a learning system.
    Class {
        options: Vec<(String, String)>,
        format: Option<String>,
    },
}

#[derive(Default)]
pub(crate) struct Jobs {
    running: Mutex<BTreeMap<&'static str, Child>>,
    pub(crate) pictures: Mutex<BTreeMap<String, Vec<u8>>>,
    /// The types that were last drawn. It is held while they are.
    drawing: Mutex<Vec<String>>,
}

#[derive(Default, Serialize)]
struct Status {
    /// None while it runs.
    has_succeeded: Option<bool>,
    /// The latest line that the command has logged.
    progress: String,
    events: Vec<Value>,
    /// The name of what it writes, for downloading.
    output: Option<String>,
    /// Why its result could not be taken into the pack.
    problem: Option<String>,
}

pub(crate) fn in_studio(folder: &str, name: &str) -> String {
    format!("{STUDIO_FOLDER}/{folder}/{name}")
}

fn failure(error: impl ToString) -> Problem {
    Problem::new(error.to_string())
}

fn lines(stream: Option<impl Read>) -> impl Iterator<Item = String> {
    stream.into_iter().flat_map(|stream| BufReader::new(stream).lines().map_while(Result::ok))
}

/// The value is joined to its option, so that it cannot be taken for another.
fn add_options(command: &mut Command, options: &[(String, String)], allowed: &[&str]) -> Result<(), Problem> {
    for (name, value) in options {
        if !allowed.contains(&name.as_str()) {
            return Err(Problem::unknown("option", name, allowed));
        }
        command.arg(format!("--{name}={value}"));
    }
    Ok(())
}

impl Jobs {
    pub(crate) fn stop(&self, name: &str) {
        lock(&self.running).get_mut(name).into_iter().for_each(|child| _ = child.kill());
    }

    pub(crate) fn stop_all(&self) {
        lock(&self.running).values_mut().for_each(|child| _ = child.kill());
    }
}

impl Job {
    fn name(&self) -> &'static str {
        match self {
            Self::Import { .. } => "import",
            Self::Manual { .. } => "manual",
            Self::Film { .. } => "film",
            Self::Bundle => "bundle",
            Self::Class { .. } => "class",
        }
    }

    fn extension(&self) -> Option<&'static str> {
        match self {
            Self::Import { .. } | Self::Class { format: None, .. } => None,
            Self::Manual { .. } => Some("html"),
            Self::Film { .. } => Some("mp4"),
            Self::Bundle => Some("storm"),
            Self::Class { .. } => Some("zip"),
        }
    }
}

impl Shared {
    /// Keeps a model, or a file that goes with one, until the next import.
    pub(crate) fn upload(&self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        self.journal.prepare_folder()?;
        storm_files::write(&self.journal.on_disk(&in_studio("upload", name))?, bytes).map_err(failure)
    }

    pub(crate) fn start_job(self: &Arc<Self>, job: &Job) -> Result<(), Problem> {
        let mut running = lock(&self.jobs.running);
        if running.contains_key(job.name()) {
            return Err(Problem::new(format!("the {} is already under way", job.name())));
        }
        self.journal.prepare_folder()?;
        let path = lock(&self.documents).scenario.clone();
        let scenario = self.journal.on_disk(&path)?;
        let stem =
            if path == "main.toml" { self.journal.pack.name() } else { self.journal.pack.join(&path).stem() };
        let output = job.extension().map(|extension| format!("{stem}.{extension}"));
        let file = self.journal.on_disk(&in_studio("out", output.as_deref().unwrap_or("none")))?;
        file.parent().map(fs::create_dir_all).transpose().map_err(failure)?;
        let (mut command, mut given) = (Command::new(&self.settings.program), None);
        match job {
            Job::Import { model, options } => {
                given = Some(self.prepare_import(&mut command, model.as_deref())?);
                add_options(&mut command, options, &IMPORT_OPTIONS)?;
            }
            Job::Manual { language } => {
                command.arg("manual").arg(scenario).arg(format!("--lang={language}")).arg("-o").arg(file);
            }
            Job::Film { language, is_narrated } => {
                command.arg("film").arg(scenario).args([
                    "--mode=demonstrate",
                    &format!("--lang={language}"),
                    "-o",
                ]);
                command.arg(file).args(is_narrated.then_some("--voice"));
            }
            Job::Bundle => _ = command.arg("bundle").args(self.journal.pack.on_disk()).arg("-o").arg(file),
            Job::Class { options, format } => {
                let data = self.journal.on_disk(&in_studio("classes", &stem))?;
                command.arg("serve").arg(scenario).args(["--port=0", "--data"]).arg(data);
                add_options(&mut command, options, &CLASS_OPTIONS)?;
                if let Some(format) = format {
                    command.arg("--course").arg(file).arg(format!("--course-format={format}"));
                }
            }
        }
        command
            .args(["--json", "--exit-with-input"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child =
            command.spawn().map_err(|error| Problem::new(format!("cannot start Storm again: {error}")))?;
        let streams = (child.stdout.take(), child.stderr.take());
        running.insert(job.name(), child);
        let (shared, name) = (self.clone(), job.name());
        let status = Status { output, ..Status::default() };
        self.board.post(&format!("job:{name}"), &status);
        thread::spawn(move || shared.follow(name, streams, status, given));
        Ok(())
    }

    /// The draft is made in a copy, so that it comes into the pack as one edit. Returns the files of that copy.
    fn prepare_import(&self, command: &mut Command, model: Option<&str>) -> Result<FileEdits, Problem> {
        let folder = self.journal.on_disk(&in_studio("import", "draft"))?;
        _ = fs::remove_dir_all(&folder);
        let (given, mut batch) = (starting::drafted_files(&self.journal)?, Batch::default());
        for (path, bytes) in given.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?))) {
            batch.write(&folder.join(path), bytes).map_err(failure)?;
        }
        batch.commit().map_err(failure)?;
        let path = match (model, Record::read(&self.journal.pack)?) {
            (Some(name), _) => in_studio("upload", name),
            (None, Some(record)) => format!("models/{}", record.model),
            (None, None) => return Err(Problem::new("the pack has no model yet")),
        };
        command.arg("new").arg(folder).arg("--from").arg(self.journal.on_disk(&path)?);
        Ok(given)
    }

    fn follow(
        &self,
        name: &str,
        (events, log): (Option<impl Read>, Option<impl Read + Send>),
        status: Status,
        given: Option<FileEdits>,
    ) {
        let (topic, status) = (format!("job:{name}"), Mutex::new(status));
        let update = |change: &dyn Fn(&mut Status)| {
            let mut status = lock(&status);
            change(&mut status);
            self.board.post(&topic, &*status);
        };
        thread::scope(|scope| {
            scope.spawn(|| lines(log).for_each(|line| update(&|status| status.progress.clone_from(&line))));
            for event in lines(events).filter_map(|line| serde_json::from_str::<Value>(&line).ok()) {
                update(&|status| {
                    status.events.extend((status.events.len() < EVENTS_AT_MOST).then(|| event.clone()))
                });
            }
        });
        let child = lock(&self.jobs.running).remove(name);
        let has_succeeded = child.is_some_and(|mut child| child.wait().is_ok_and(|exit| exit.success()));
        let problem = given.and_then(|given| self.finish_import(&given, has_succeeded).err());
        update(&|status| {
            status.problem = problem.clone().map(|problem| Diagnostic::from(problem).brief());
            status.has_succeeded = Some(has_succeeded && problem.is_none());
        });
    }

    fn finish_import(&self, given: &FileEdits, has_succeeded: bool) -> Result<(), Problem> {
        let folder = self.journal.on_disk(&in_studio("import", "draft"))?;
        let adopted = has_succeeded.then(|| {
            self.change(|documents| {
                let edits = starting::adopt_draft(&self.journal, &Location::Disk(folder.clone()), given)?;
                self.journal
                    .save("Import the model", edits)
                    .map(|()| "main.toml".clone_into(&mut documents.scenario))
            })
        });
        for folder in [folder, self.journal.on_disk(&format!("{STUDIO_FOLDER}/upload"))?] {
            _ = fs::remove_dir_all(folder);
        }
        adopted.transpose().map(drop)
    }

    /// Draws the types that have no pictures yet, in the background.
    pub(crate) fn draw_library(self: &Arc<Self>) {
        let shared = self.clone();
        thread::spawn(move || {
            let Ok(mut attempted) = shared.jobs.drawing.try_lock() else { return };
            let Ok(version) = shared.version() else { return };
            let names: Vec<_> = version.scenario.types.iter().map(|(name, _)| name.full.clone()).collect();
            if std::mem::replace(&mut *attempted, names.clone()) == names {
                return;
            }
            (shared.settings.draw_types)(&Target::Pack(shared.journal.pack.clone()), &mut |name, png| {
                let mut pictures = lock(&shared.jobs.pictures);
                pictures.insert(name, png);
                shared.board.post("pictures", &pictures.keys().collect::<Vec<_>>());
            });
        });
    }
}
