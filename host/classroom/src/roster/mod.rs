//! Merges a roster into the register. Trainees who are already there keep their links and their attempts.

mod table;

use std::path::Path;

use storm_files::Location;
use storm_pack::{Diagnostic, Origin, SourceFile};
use storm_world::Problem;
use table::{Row, Table};

use crate::Settings;
use crate::library::{Library, mode_named};
use crate::refusal::Refusal;
use crate::register::{Assignment, Register, check_name};

const BYTES_AT_MOST: u64 = 8 << 20;

struct RosterEntry {
    id: String,
    name: String,
    language: Option<String>,
    assignment: Assignment,
}

/// Returns every error in the roster. After an error the register is partly changed, and must be discarded.
pub(crate) fn merge(
    path: &Path,
    settings: &Settings,
    library: &mut Library,
    register: &mut Register,
) -> Result<(), Vec<Diagnostic>> {
    let file = Location::Disk(path.to_owned());
    let bytes = file.read(BYTES_AT_MOST).map_err(|error| vec![file.unreadable(&error).into()])?;
    let Table { text, guessed, mut rows, ignored, mut errors } = Table::read(&bytes)
        .map_err(|cause| vec![Problem::new(format!("`{file}` is not a roster: {cause}")).into()])?;
    guessed.into_iter().for_each(|encoding| SourceFile::warn_of_guess(&file.to_string(), encoding));
    if !ignored.is_empty() {
        tracing::warn!("the roster's columns {ignored:?} are not used");
    }
    // Rows that name a role go first, so that the rest of their team get the roles that are left.
    rows.sort_by_key(|row| row.cell("role").is_none());
    let mut all: Vec<(usize, RosterEntry)> = Vec::new();
    for row in &rows {
        match read_entry(row, &all, path.parent().unwrap_or(path), settings, library) {
            Ok(listed) => all.push((row.line, listed)),
            Err(refusal) => errors.push((row.line, refusal.message)),
        }
    }
    all.sort_by_key(|(line, _)| *line);
    errors.extend(
        all.into_iter().filter_map(|(line, listed)| Some((line, enter(listed, register).err()?.message))),
    );
    errors.sort();
    let source = SourceFile::new(&file.to_string(), &text, 1);
    let report = |(line, message): (usize, String)| {
        let start: usize = source.text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let length = source.text[start..].lines().next().map_or(0, str::len);
        Diagnostic::from(Problem::new(message))
            .or_at(&Origin { file: source.clone(), span: start..start + length })
    };
    if errors.is_empty() { Ok(()) } else { Err(errors.into_iter().map(report).collect()) }
}

fn language_tag(cell: &str) -> Result<String, Problem> {
    match cell.to_lowercase().as_str() {
        "english" | "anglais" => Ok("en".to_owned()),
        "french" | "français" | "francais" => Ok("fr".to_owned()),
        _ => storm_language::language_tag(cell),
    }
}

fn read_entry(
    row: &Row,
    earlier: &[(usize, RosterEntry)],
    folder: &Path,
    settings: &Settings,
    library: &mut Library,
) -> Result<RosterEntry, Refusal> {
    let id = row
        .cell("id")
        .or(row.cell("name"))
        .ok_or_else(|| Refusal::bad_request("this row has neither an id nor a name"))?;
    let name = row.cell("name").unwrap_or(id);
    [id, name].into_iter().try_for_each(check_name)?;
    if let Some((line, _)) = earlier.iter().find(|(_, entry)| entry.id == id) {
        return Err(Refusal::bad_request(format!("line {line} has the id `{id}` too")));
    }
    let team = row.cell("team").map(str::to_owned);
    let mates: Vec<&Assignment> = earlier
        .iter()
        .map(|(_, entry)| &entry.assignment)
        .filter(|assignment| team.is_some() && assignment.team == team)
        .collect();
    let usual = mates.first().map_or(&library.entries[0].name, |mate| &mate.scenario).clone();
    let uses_default_role = row.cell("scenario").is_none() && team.is_none();
    let title =
        library.find_or_load(row.cell("scenario").unwrap_or(&usual), folder).map_err(|diagnostics| {
            Refusal::bad_request(diagnostics.first().map(Diagnostic::brief).unwrap_or_default())
        })?;
    let mode = match row.cell("mode") {
        Some(name) => mode_named(name)?,
        None => mates.first().and_then(|mate| mode_named(&mate.mode).ok()).unwrap_or(settings.mode),
    };
    let seed = match row.cell("seed") {
        Some(text) => Some(
            text.split_once('.')
                .filter(|(_, rest)| ["0", "00"].contains(rest))
                .map_or(text, |(whole, _)| whole)
                .parse()
                .map_err(|_| Refusal::bad_request(format!("the seed `{text}` is not a whole number")))?,
        ),
        None => mates.first().map_or(settings.seed, |mate| mate.seed),
    };
    if mates.iter().any(|mate| {
        (mate.scenario.as_str(), mate.mode.as_str(), mate.seed) != (&title.name, mode.name(), seed)
    }) {
        return Err(Refusal::bad_request("a team has one scenario, one mode and one seed"));
    }
    let taken: Vec<String> = mates.iter().map(|mate| mate.role.clone()).collect();
    let role = row.cell("role").or(settings.role.as_deref().filter(|_| uses_default_role));
    let language = row.cell("language").map(language_tag).transpose()?;
    language.iter().try_for_each(|tag| title.check_language(tag))?;
    let assignment = Assignment { team, seed, ..title.assignment(mode, role, &taken)? };
    Ok(RosterEntry { id: id.to_owned(), name: name.to_owned(), language, assignment })
}

fn enter(
    RosterEntry { id, name, language, assignment }: RosterEntry,
    register: &mut Register,
) -> Result<(), Refusal> {
    register.apply_roster_row(&id, name, language, assignment)
}
