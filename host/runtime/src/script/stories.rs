//! Reads `story FILE [map=FILE] [state=FILE] [domain=FILE problem=FILE]`.

use std::path::Path;
use std::sync::Arc;

use storm_pack::{Diagnostic, Location, Manuscript, Origin, Scenario, Telling};
use storm_world::Problem;

use super::cursor::Cursor;
use super::{Statement, quote};

const KEYS: [&str; 4] = ["map", "state", "domain", "problem"];

pub(super) fn parse(cursor: &mut Cursor<'_>) -> Result<Telling, Problem> {
    let path = |cursor: &mut Cursor<'_>| cursor.path().map(|path| Location::Disk(path.into()));
    let (script, mut files): (Location, [Option<Location>; 4]) = (path(cursor)?, Default::default());
    while let Some(key) = cursor.parameter() {
        let position: Option<usize> = KEYS.iter().position(|own| *own == key.text);
        files[position.ok_or_else(|| Problem::unknown("kind of file", &key.text, KEYS).at(key.span))?] =
            Some(path(cursor)?);
    }
    cursor.finish().map_err(|problem| problem.or_help("put a name that has spaces in quotes"))?;
    let [map, state, domain, problem] = files;
    if domain.is_some() != problem.is_some() {
        return Err(Problem::new("`domain` and `problem` go together"));
    }
    Ok(Telling { script, map, state, pddl: domain.zip(problem).map(Into::into) })
}

pub(super) fn spell(telling: &Telling) -> String {
    let [domain, problem] = [0, 1].map(|own| telling.pddl.as_ref().map(|files| &files[own]));
    let files = KEYS.iter().zip([telling.map.as_ref(), telling.state.as_ref(), domain, problem]);
    let more: String =
        files.filter_map(|(key, file)| Some(format!(" {key}={}", quote(&file?.to_string())))).collect();
    format!("story {}{more}", quote(&telling.script.to_string()))
}

/// The files of a pack's own script start from its folder, and stay in the pack.
pub(super) fn read(
    mut telling: Telling,
    origin: &Origin,
    scenario: &Scenario,
) -> Result<Statement, Vec<Diagnostic>> {
    let files = [&mut telling.script]
        .into_iter()
        .chain(&mut telling.map)
        .chain(&mut telling.state)
        .chain(telling.pddl.iter_mut().flatten());
    for file in files {
        *file = match &origin.file.home {
            Some((folder, _)) => folder.join(&file.to_string()),
            None => Telling::find(Path::new(&file.to_string())),
        };
        origin
            .file
            .home
            .iter()
            .try_for_each(|(_, pack)| pack.confine(file))
            .map_err(|problem| vec![origin.report(problem)])?;
    }
    let here = |faults: Vec<Diagnostic>| -> Vec<Diagnostic> {
        faults.into_iter().map(|fault| fault.or_at(origin)).collect()
    };
    let told =
        Manuscript::read(&telling).and_then(|manuscript| manuscript.tell(scenario, None)).map_err(here)?;
    Ok(Statement::Story(telling, Arc::new(told)))
}
