//! A folder of numbered pictures: a film's frames, or a storyboard's stills.

use std::fs;
use std::path::{Path, PathBuf};

use storm_files::Batch;
use storm_world::Problem;

use crate::error::FilmError;
use crate::rules::{FileKind, FileRules};

/// How the pictures in a folder are named.
#[derive(Clone, Copy)]
pub(crate) struct Numbering {
    prefix: &'static str,
    digits: usize,
}

pub(crate) const FRAMES: Numbering = Numbering { prefix: "frame_", digits: 5 };
pub(crate) const STILLS: Numbering = Numbering { prefix: "step_", digits: 3 };

impl Numbering {
    pub(crate) fn name(self, number: usize) -> String {
        format!("{}{number:0digits$}.png", self.prefix, digits = self.digits)
    }

    /// Checks that pictures could be written to a folder, so that a command fails before doing its work.
    pub(crate) fn check<Rules: FileRules>(self, folder: &Path, rules: &Rules) -> Result<(), Rules::Error> {
        match (folder.is_dir(), folder.exists()) {
            (true, _) => {}
            (false, true) => {
                let message = format!("cannot write `{}`: it is a file, and not a folder", folder.display());
                return Err(FilmError::Input(Problem::new(message)).into());
            }
            (false, false) => rules.require_output_path(folder)?,
        }
        rules.add(FileKind::Picture, &mut Batch::default(), &folder.join(self.name(1)), &[])
    }

    /// Has the batch remove an earlier run's pictures, once the new ones are in place. Other files stay.
    pub(crate) fn remove_earlier(self, folder: &Path, rules: &impl FileRules, batch: &mut Batch) {
        let is_numbered = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let number =
                name.strip_prefix(self.prefix).and_then(|rest| rest.strip_suffix(".png")?.parse().ok());
            number.is_some_and(|number| self.name(number) == name)
        };
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let earlier = paths.filter(|path| is_numbered(path) && rules.is_at(FileKind::Picture, path));
        earlier.for_each(|path| batch.remove(path));
    }
}
