//! Saves edits to a pack, and keeps what is needed to undo them. It holds nothing in memory, so it outlasts the
//! program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use storm_files::{Batch, Location};
use storm_model::FILE_BYTES;
use storm_world::Problem;

/// The folder in a pack that has the history of edits, and what the studio has made. Git is told to ignore it.
pub const STUDIO_FOLDER: &str = ".studio";
const HISTORY: &str = ".studio/history.json";
const VERSIONS: &str = ".studio/versions";
const ENTRIES_AT_MOST: usize = 500;

/// The new contents of files, by their paths in the pack. None removes a file.
pub type FileEdits = BTreeMap<String, Option<Vec<u8>>>;

pub struct Journal {
    pub pack: Location,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    done: Vec<Entry>,
    undone: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    label: String,
    /// Each file's path, with the hashes of its contents before and after.
    files: Vec<(String, [Option<String>; 2])>,
}

fn failure(error: impl ToString) -> Problem {
    Problem::new(error.to_string())
}

impl Journal {
    /// Refuses a path that leads out of the pack, also through a link.
    pub fn locate(&self, path: &str) -> Result<Location, Problem> {
        let is_plain =
            Path::new(&path.replace('\\', "/")).components().all(|step| matches!(step, Component::Normal(_)));
        if !is_plain || path.is_empty() {
            return Err(Problem::new(format!("`{path}` is not a path within the pack")));
        }
        let file = self.pack.join(path);
        self.pack.require_contains(&file).map(|()| file)
    }

    pub fn on_disk(&self, path: &str) -> Result<PathBuf, Problem> {
        self.locate(path)?
            .on_disk()
            .map(Path::to_owned)
            .ok_or_else(|| Problem::new("this pack is not a folder"))
    }

    /// None if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Problem> {
        let file = self.locate(path)?;
        let bytes = file.is_file().then(|| file.read(FILE_BYTES).map_err(|error| file.unreadable(&error)));
        Ok(bytes.transpose()?.map(Vec::from))
    }

    /// A damaged history counts as an empty one, since it must not stop the author's work.
    fn history(&self) -> History {
        self.read(HISTORY)
            .ok()
            .flatten()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    /// The labels of the edits that `undo` and `redo` would apply.
    pub fn labels(&self) -> [Option<String>; 2] {
        let History { done, undone } = self.history();
        [done, undone].map(|mut entries| entries.pop().map(|entry| entry.label))
    }

    /// Makes the studio's own folder, if it is missing.
    pub fn prepare_folder(&self) -> Result<(), Problem> {
        let ignore = self.on_disk(&format!("{STUDIO_FOLDER}/.gitignore"))?;
        if ignore.exists() { Ok(()) } else { storm_files::write(&ignore, b"*\n").map_err(failure) }
    }

    /// Returns once the edits are on the disk. Edits that change nothing are not recorded.
    pub fn save(&self, label: &str, edits: FileEdits) -> Result<(), Problem> {
        let (mut batch, mut files, mut versions) = (Batch::default(), Vec::new(), BTreeMap::new());
        for (path, after) in edits {
            let before = self.read(&path)?;
            if before != after {
                self.stage(&mut batch, &path, after.as_deref())?;
                let mut keep = |bytes: Vec<u8>| {
                    let hash = blake3::hash(&bytes).to_string();
                    versions.insert(hash.clone(), bytes);
                    hash
                };
                files.push((path, [before, after].map(|bytes| bytes.map(&mut keep))));
            }
        }
        if files.is_empty() {
            return Ok(());
        }
        self.prepare_folder()?;
        for (hash, bytes) in versions {
            let file = self.on_disk(&format!("{VERSIONS}/{hash}"))?;
            if !file.exists() {
                batch.write(&file, &bytes).map_err(failure)?;
            }
        }
        let mut history = self.history();
        history.done.push(Entry { label: label.to_owned(), files });
        let excess = history.done.len().saturating_sub(ENTRIES_AT_MOST);
        let dropped: Vec<_> = history.done.drain(..excess).chain(history.undone.drain(..)).collect();
        let hashes = |entries: &[Entry]| -> BTreeSet<String> {
            entries
                .iter()
                .flat_map(|entry| &entry.files)
                .flat_map(|(_, hashes)| hashes.clone())
                .flatten()
                .collect()
        };
        for hash in hashes(&dropped).difference(&hashes(&history.done)) {
            self.stage(&mut batch, &format!("{VERSIONS}/{hash}"), None)?;
        }
        self.commit(batch, &history)
    }

    pub fn undo(&self) -> Result<(), Problem> {
        let mut history = self.history();
        let entry = history.done.pop().ok_or_else(|| Problem::new("there is nothing to undo"))?;
        let batch = self.replay(&entry, [1, 0])?;
        history.undone.push(entry);
        self.commit(batch, &history)
    }

    pub fn redo(&self) -> Result<(), Problem> {
        let mut history = self.history();
        let entry = history.undone.pop().ok_or_else(|| Problem::new("there is nothing to redo"))?;
        let batch = self.replay(&entry, [0, 1])?;
        history.done.push(entry);
        self.commit(batch, &history)
    }

    /// Takes each file from one side of an entry to the other. What a text editor has changed since then is kept.
    fn replay(&self, entry: &Entry, sides: [usize; 2]) -> Result<Batch, Problem> {
        let mut batch = Batch::default();
        for (path, hashes) in &entry.files {
            let version = |hash: &String| {
                self.read(&format!("{VERSIONS}/{hash}"))?
                    .ok_or_else(|| Problem::new("the history of edits has lost a file"))
            };
            let [from, to] = sides.map(|side| hashes[side].as_ref().map(version).transpose());
            let (from, to, now) = (from?, to?, self.read(path)?);
            let clash = || {
                let message = format!(
                    "“{}” changed lines of `{path}` that have been edited elsewhere since",
                    entry.label
                );
                Problem::new(message).or_help("nothing is changed, so that the later edit is not lost")
            };
            let result = match (&from, &to, &now) {
                _ if now == from || now == to => to,
                (Some(from), Some(to), Some(now)) => {
                    Some(diffy::merge_bytes(from, now, to).map_err(|_| clash())?)
                }
                _ => return Err(clash()),
            };
            self.stage(&mut batch, path, result.as_deref())?;
        }
        Ok(batch)
    }

    fn stage(&self, batch: &mut Batch, path: &str, bytes: Option<&[u8]>) -> Result<(), Problem> {
        let file = self.on_disk(path)?;
        match bytes {
            Some(bytes) => batch.write(&file, bytes).map_err(failure)?,
            None if file.exists() => batch.remove(file),
            None => {}
        }
        Ok(())
    }

    fn commit(&self, mut batch: Batch, history: &History) -> Result<(), Problem> {
        self.stage(&mut batch, HISTORY, Some(&serde_json::to_vec(history).map_err(failure)?))?;
        batch.commit().map_err(failure)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn undoing_keeps_what_a_text_editor_has_changed_or_else_refuses() {
        let folder = tempfile::tempdir().unwrap();
        let (journal, file) =
            (Journal { pack: Location::Disk(folder.path().into()) }, folder.path().join("a.toml"));
        fs::write(&file, "a = 1\n\nb = 1\n").unwrap();
        journal.save("Set a", [("a.toml".to_owned(), Some("a = 2\n\nb = 1\n".into()))].into()).unwrap();
        fs::write(&file, "a = 2\n\nb = 3\n").unwrap();
        journal.undo().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "a = 1\n\nb = 3\n");
        fs::write(&file, "a = 5\n\nb = 3\n").unwrap();
        assert!(journal.redo().unwrap_err().message.contains("edited elsewhere"));
        assert_eq!(fs::read_to_string(&file).unwrap(), "a = 5\n\nb = 3\n");
        assert_eq!(journal.labels(), [None, Some("Set a".to_owned())]);
    }
}
