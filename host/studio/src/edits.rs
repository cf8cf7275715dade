//! The requests that change the pack. Each is answered once it is on the disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Json, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use storm_authoring::editing::course::KeyError;
use storm_authoring::editing::patch::{self, Change, PatchError};
use storm_authoring::editing::translating::Translation;
use storm_authoring::editing::{FileEdits, follow_errors, rename_object, starting};
use storm_files::{Digest, Location};
use storm_pack::Diagnostic;
use storm_session::ContentVersion;
use storm_world::Problem;

use crate::documents::{Documents, scenarios};
use crate::{Shared, lock};

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum Edit {
    Patch {
        label: String,
        changes: Vec<Change>,
    },
    Undo,
    Redo,
    Rename {
        old: String,
        new: String,
    },
    Translate {
        language: String,
        translations: BTreeMap<String, String>,
    },
    /// Copies a built-in scenario, and opens the copy.
    Copy {
        example: String,
    },
    Open {
        scenario: String,
    },
}

pub(crate) struct Refusal(PatchError);

impl<Cause: Into<PatchError>> From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        Self(cause.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        match self.0 {
            PatchError::Clash(position, theirs) => {
                (StatusCode::CONFLICT, Json(json!({ "clash": position, "theirs": theirs })))
            }
            PatchError::Refused(problem) => {
                (StatusCode::BAD_REQUEST, Json(json!({ "message": Diagnostic::from(problem).brief() })))
            }
        }
        .into_response()
    }
}

impl Shared {
    pub(crate) fn version(&self) -> Result<Arc<ContentVersion>, Problem> {
        self.scene
            .borrow()
            .version
            .clone()
            .ok_or_else(|| Problem::new("the scenario does not load: mend its errors first"))
    }

    /// Runs something that changes the files, and has the result shown. Returns the new revision.
    pub(crate) fn change<Error>(
        &self,
        work: impl FnOnce(&mut Documents) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let mut documents = lock(&self.documents);
        work(&mut documents)?;
        documents.revision += 1;
        documents.post(self);
        _ = self.changes.send(());
        Ok(documents.revision)
    }

    pub(crate) fn edit(&self, edit: Edit) -> Result<Value, Refusal> {
        let journal = &self.journal;
        let revision = self.change(|documents| -> Result<(), Refusal> {
            match edit {
                Edit::Patch { label, changes } => {
                    let mut edits = FileEdits::new();
                    for (path, toml) in patch::apply(journal, &changes)? {
                        let bytes = toml.bytes();
                        documents.patched.insert(path.clone(), (Digest::of(&bytes), toml));
                        edits.insert(path, Some(bytes));
                    }
                    journal.save(&label, edits)?;
                }
                Edit::Undo => journal.undo()?,
                Edit::Redo => journal.redo()?,
                Edit::Rename { old, new } => {
                    journal
                        .save(&format!("Rename {old}"), self.renaming(&documents.scenario, [&old, &new])?)?;
                }
                Edit::Translate { language, translations } => {
                    let edits = Translation::open(journal, &self.version()?.scenario, &language)?
                        .with(&translations)?;
                    journal.save("Translate", edits)?;
                }
                Edit::Copy { example } => {
                    let (path, edits) = starting::copy_built_in(journal, &example)?;
                    journal.save("Copy an example", edits)?;
                    documents.scenario = path;
                }
                Edit::Open { scenario } if scenarios(journal).contains(&scenario) => {
                    documents.scenario = scenario
                }
                Edit::Open { scenario } => {
                    return Err(Problem::new(format!("the pack has no scenario `{scenario}`")).into());
                }
            }
            Ok(())
        })?;
        Ok(json!({ "revision": revision }))
    }

    /// It is refused if an imported pack uses the name, or another scenario shares a file that does.
    fn renaming(&self, scenario: &str, names: [&str; 2]) -> Result<FileEdits, Problem> {
        let mut edits = rename_object(&self.journal, scenario, &self.version()?.scenario.content, names)?;
        let mut errors = self.load(scenario, &edits).errors;
        let mut is_shared = false;
        while follow_errors(&self.journal, &errors, names, &mut edits) {
            (errors, is_shared) = (self.load(scenario, &edits).errors, true);
        }
        let is_worse = |scenario: &str, after: &[KeyError]| {
            !after.is_empty() && after.len() > self.load(scenario, &FileEdits::new()).errors.len()
        };
        let mut others = scenarios(&self.journal).into_iter().filter(|other| is_shared && other != scenario);
        let file = match is_worse(scenario, &errors) {
            true => Some(errors[0].file.clone().unwrap_or_else(|| scenario.to_owned())),
            false => others.find(|other| is_worse(other, &self.load(other, &edits).errors)),
        };
        file.map_or(Ok(edits), |file| Err(Problem::new(format!("`{file}` needs the name `{}`", names[0]))))
    }

    /// Adds a step's picture or a partner's bundle to the pack, and returns its path. It replaces no other file.
    pub(crate) fn attach(&self, name: &str, bytes: &[u8]) -> Result<Value, Refusal> {
        let file = Location::in_memory([]).join(name);
        let folder =
            match ["png", "jpg", "jpeg", "storm"].into_iter().find(|extension| file.has_extension(extension))
            {
                Some("storm") => "packs",
                Some(_) => "pictures",
                None => {
                    return Err(Problem::new(format!(
                        "`{name}` is not a PNG or JPEG picture, or a Storm bundle"
                    ))
                    .into());
                }
            };
        let mut path = format!("{folder}/{}", file.name());
        self.change(|_| {
            if self.journal.read(&path)?.is_some_and(|earlier| earlier != bytes) {
                path = format!("{folder}/{}-{}", &blake3::hash(bytes).to_hex()[..6], file.name());
            }
            self.journal.save(
                &format!("Add {}", file.name()),
                FileEdits::from([(path.clone(), Some(bytes.to_vec()))]),
            )
        })?;
        Ok(json!({ "path": path }))
    }
}
