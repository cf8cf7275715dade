//! Finds the files of a story.

use std::path::Path;

use itertools::Itertools;
use storm_world::Problem;

use super::{STORIES, Target, enclosing_pack};
use crate::Location;

const DEFAULT_WORLD: &str = "western";

/// The files of one story.
#[derive(Clone, Debug)]
pub struct StoryFiles {
    pub script: Location,
    pub map: Option<Location>,
    pub state: Option<Location>,
    /// A domain and a problem.
    pub pddl: Option<[Location; 2]>,
}

impl StoryFiles {
    /// Finds a file by its path, or among a pack's `stories` by a name such as `western/holdup`.
    pub fn find(name: &Path) -> Location {
        let text = name.to_string_lossy().replace('\\', "/");
        let inner = text.replacen('/', &format!("/{STORIES}/"), 1);
        let built_in = [&text, &inner]
            .into_iter()
            .flat_map(|path| [path.clone(), format!("{path}.toml")])
            .map(|path| Location::built_in(&path));
        let on_disk = Location::Disk(name.to_owned());
        let in_pack = on_disk.folder().join(STORIES).join(&format!("{}.toml", on_disk.name()));
        [on_disk.clone(), in_pack].into_iter().chain(built_in).find(Location::is_file).unwrap_or(on_disk)
    }

    /// Like `find`, but if the name is a pack, returns an error that lists the pack's stories.
    pub fn find_story(name: &Path) -> Result<Location, Problem> {
        let file = Self::find(name);
        let Some(Ok(Target::Pack(pack))) = (!file.is_file()).then(|| Target::find(name)) else {
            return Ok(file);
        };
        let stories = pack.join(STORIES).files("toml").into_iter();
        let names = stories.map(|story| format!("`{}`", name.join(story.stem()).display())).join(", ");
        let help = if names.is_empty() {
            format!("it has none under `{STORIES}`")
        } else {
            format!("it has {names}")
        };
        Err(Problem::new(format!("`{}` is a pack, not a story", name.display())).help(help))
    }

    /// The pack that holds the story, or else the default world.
    pub fn default_world(&self) -> Location {
        enclosing_pack(&self.script).unwrap_or_else(|| Location::built_in(DEFAULT_WORLD))
    }

    pub fn files(&self) -> impl Iterator<Item = &Location> {
        [&self.script].into_iter().chain(&self.map).chain(&self.state).chain(self.pddl.iter().flatten())
    }
}
