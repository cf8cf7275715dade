//! All the files that one load has read, including built-in files, so that the load can be repeated on any
//! machine.

use storm_files::archive::Roots;
use storm_files::{Files, Location};
use storm_world::Problem;

use crate::Sources;
use crate::layout::enclosing_pack;

/// The copy of a scenario's files that a recording holds.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Archive {
    /// The path of the scenario, which may be inside a bundle.
    pub main: String,
    /// Each path starts with a folder that shows where the file came from, such as `disk` or `built-in`.
    pub files: Files,
}

impl Archive {
    /// `sources` are the files that were read for the scenario in `file`.
    pub fn of(file: &Location, sources: &Sources) -> Result<Self, Problem> {
        let roots = Roots::new(file, enclosing_pack(file), sources.files(), sources.packs.keys());
        Ok(Self { main: roots.key(file), files: roots.archive(sources.contents())? })
    }
}
