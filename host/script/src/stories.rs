//! Reads `story FILE [map=FILE] [state=FILE] [domain=FILE problem=FILE]`.

use std::path::Path;
use std::sync::Arc;

use storm_files::Location;
use storm_pack::{Diagnostic, Origin, Scenario, StoryFiles, StorySource};
use storm_world::Problem;

use super::cursor::Cursor;
use super::{Statement, quote};

const KEYS: [&str; 4] = ["map", "state", "domain", "problem"];

pub(super) fn parse(cursor: &mut Cursor<'_>) -> Result<StoryFiles, Problem> {
    let path = |cursor: &mut Cursor<'_>| cursor.path().map(|path| Location::Disk(path.into()));
    let script = path(cursor)?;
    let mut files: [Option<Location>; 4] = Default::default();
    while let Some(key) = cursor.parameter() {
        let position = KEYS.iter().position(|known| *known == key.text);
        files[position.ok_or_else(|| Problem::unknown("kind of file", &key.text, KEYS).at(key.span))?] =
            Some(path(cursor)?);
    }
    cursor.finish().map_err(|problem| problem.or_help("put a name that has spaces in quotes"))?;
    let [map, state, domain, problem] = files;
    if domain.is_some() != problem.is_some() {
        return Err(Problem::new("`domain` and `problem` go together"));
    }
    Ok(StoryFiles { script, map, state, pddl: domain.zip(problem).map(Into::into) })
}

pub(super) fn format_line(story_files: &StoryFiles) -> String {
    let [domain, problem] = [0, 1].map(|index| story_files.pddl.as_ref().map(|files| &files[index]));
    let files = KEYS.iter().zip([story_files.map.as_ref(), story_files.state.as_ref(), domain, problem]);
    let more: String =
        files.filter_map(|(key, file)| Some(format!(" {key}={}", quote(&file?.to_string())))).collect();
    format!("story {}{more}", quote(&story_files.script.to_string()))
}

/// Reads a story's files. In a pack's own script, paths are relative to the script's folder and must stay
/// inside the pack.
pub(super) fn read(
    mut story_files: StoryFiles,
    origin: &Origin,
    scenario: &Scenario,
) -> Result<Statement, Vec<Diagnostic>> {
    let files = [&mut story_files.script]
        .into_iter()
        .chain(&mut story_files.map)
        .chain(&mut story_files.state)
        .chain(story_files.pddl.iter_mut().flatten());
    for file in files {
        *file = match &origin.file.home {
            Some((folder, _)) => folder.join(&file.to_string()),
            None => StoryFiles::find(Path::new(&file.to_string())),
        };
        origin
            .file
            .home
            .iter()
            .try_for_each(|(_, pack)| pack.require_contains(file))
            .map_err(|problem| vec![origin.report(problem)])?;
    }
    let here = |diagnostics: Vec<Diagnostic>| -> Vec<Diagnostic> {
        diagnostics.into_iter().map(|diagnostic| diagnostic.or_at(origin)).collect()
    };
    let bound =
        StorySource::read(&story_files).and_then(|source| source.bind_to(scenario, None)).map_err(here)?;
    Ok(Statement::Story(story_files, Arc::new(bound)))
}
