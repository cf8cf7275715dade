//! Writes and loads save files.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use storm_files::{Location, decode};
use storm_sim::SaveError;

use super::Interpreter;
use crate::Answer;
use crate::history::History;
use storm_script::Command;

const SAVE_BYTES_AT_MOST: u64 = 4 << 30;

/// Refuses to overwrite a file that is not a save, and replaces a save only once the new save is complete.
fn write(path: &Path, bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut start: Vec<u8> = Vec::new();
    if path.is_file() {
        File::open(&path)?.take(64).read_to_end(&mut start)?;
    }
    if path.exists() && !(path.is_file() && (start.is_empty() || storm_sim::is_save(&decode(&start).text))) {
        return Err("something that is not a save is there already".into());
    }
    path.parent().filter(|folder| folder.is_dir()).ok_or("there is no such folder")?;
    Ok(storm_files::write(&path, bytes).map_err(|error| error.cause)?)
}

impl Interpreter<'_> {
    pub(super) fn save(&mut self, file: &Location) -> Result<Answer, String> {
        let ledger = Some(&self.run.history.ledger).filter(|ledger| !ledger.is_empty());
        let bytes = self.run.simulation.save_with(ledger).map_err(Box::from);
        let written = bytes.and_then(|bytes| match file.on_disk() {
            Some(path) => write(path, &bytes),
            None => {
                self.kept_saves.insert(file.clone(), bytes);
                Ok(())
            }
        });
        written.map_err(|error| format!("cannot save to `{file}`: {error}"))?;
        Ok(Answer::Remark(format!("saved to {file}")))
    }

    pub(super) fn load(&mut self, file: &Location) -> Result<Answer, String> {
        let bytes = match self.kept_saves.get(file) {
            Some(kept) => kept.clone(),
            None => {
                file.read(SAVE_BYTES_AT_MOST).map_err(|error| file.unreadable(&error).message)?.into_owned()
            }
        };
        self.load_bytes(&bytes).map_err(|error| format!("cannot load `{file}`: {error}"))?;
        self.run.record(|recorder, simulation, history| recorder.load(&bytes, simulation, history));
        self.run.record_command(Command::Load(file.to_string()));
        Ok(Answer::Remark(format!("loaded {file}")))
    }

    pub(super) fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let (loaded, ledger) = self.run.simulation.load_with(decode(bytes).text.as_bytes())?;
        (self.run.history, self.run.simulation) =
            (History::starting_at(loaded.state(), self.version()), loaded);
        (self.run.history.ledger, self.is_reload_rejected) = (ledger.unwrap_or_default(), false);
        self.tutor.forget_plans();
        Ok(())
    }
}
