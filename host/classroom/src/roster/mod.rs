//! Merges a roster into the register. Trainees who are already there keep their links and their attempts.

mod table;

use std::path::Path;

use storm_files::Location;
use storm_pack::{Diagnostic, Origin, SourceFile};
use storm_world::Problem;
use table::{Row, Table};

use crate::Settings;
use crate::library::{Library, mode_named};
use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Assignment, Register, check_name};

const BYTES_AT_MOST: u64 = 8 << 20;

struct RosterEntry {
    line: usize,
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
    if let Some(encoding) = guessed {
        SourceFile::warn_of_guess(&file.to_string(), encoding);
    }
    if !ignored.is_empty() {
        tracing::warn!("the roster's columns {ignored:?} are not used");
    }
    // Rows that name a role go first, so that the rest of their team get the roles that are left.
    rows.sort_by_key(|row| row.cell("role").is_none());
    let mut all = Vec::new();
    for row in &rows {
        match read_entry(row, &all, path.parent().unwrap_or(path), settings, library) {
            Ok(entry) => all.push(entry),
            Err(refusal) => errors.push((row.line, refusal.message)),
        }
    }
    all.sort_by_key(|entry| entry.line);
    let refused = |entry: RosterEntry| Some((entry.line, enter(entry, register).err()?.message));
    errors.extend(all.into_iter().filter_map(refused));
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
    earlier: &[RosterEntry],
    folder: &Path,
    settings: &Settings,
    library: &mut Library,
) -> Result<RosterEntry, Refusal> {
    let wrong = |message: &str| Refusal::new(RefusalCode::Request, message);
    let id =
        row.cell("id").or(row.cell("name")).ok_or_else(|| wrong("this row has neither an id nor a name"))?;
    let name = row.cell("name").unwrap_or(id);
    [id, name].into_iter().try_for_each(check_name)?;
    if let Some(namesake) = earlier.iter().find(|entry| entry.id == id) {
        return Err(wrong(&format!("line {} has the id `{id}` too", namesake.line)));
    }
    let team = row.cell("team").map(str::to_owned);
    let assignments = earlier.iter().map(|entry| &entry.assignment);
    let mates: Vec<_> = assignments.filter(|other| team.is_some() && other.team == team).collect();
    let usual = mates.first().map_or(&library.entries[0].name, |mate| &mate.scenario).clone();
    let uses_default_role = row.cell("scenario").is_none() && team.is_none();
    let title = library
        .find_or_load(row.cell("scenario").unwrap_or(&usual), folder)
        .map_err(|diagnostics| wrong(&diagnostics.first().map(Diagnostic::brief).unwrap_or_default()))?;
    let mode = row.cell("mode").or(mates.first().map(|mate| mate.mode.as_str()));
    let mode = mode.map_or(Ok(settings.mode), mode_named)?;
    let read_seed = |text: &str| {
        let whole = text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text);
        whole.parse().map_err(|_| wrong(&format!("the seed `{text}` is not a whole number")))
    };
    let usual_seed = mates.first().map_or(settings.seed, |mate| mate.seed);
    let seed = row.cell("seed").map(read_seed).transpose()?.or(usual_seed);
    if mates.iter().any(|mate| mate.scenario != title.name || mate.mode != mode.name() || mate.seed != seed) {
        return Err(wrong("a team has one scenario, one mode and one seed"));
    }
    let taken: Vec<_> = mates.iter().map(|mate| mate.role.clone()).collect();
    let role = row.cell("role").or(settings.role.as_deref().filter(|_| uses_default_role));
    let language = row.cell("language").map(language_tag).transpose()?;
    language.iter().try_for_each(|tag| title.check_language(tag))?;
    let assignment = Assignment { team, seed, ..title.assignment(mode, role, &taken)? };
    Ok(RosterEntry { line: row.line, id: id.to_owned(), name: name.to_owned(), language, assignment })
}

/// An unchanged row undoes nothing that the trainer has done since.
fn enter(entry: RosterEntry, register: &mut Register) -> Result<(), Refusal> {
    let RosterEntry { id, name, language, assignment, .. } = entry;
    if register.trainee(&id).is_err() {
        let for_all = register.assigned_to_all.as_ref().filter(|all| all.in_place_of == assignment);
        let first = for_all.map_or(&assignment, |all| &all.assignment).clone();
        register.enrol(Some(&id), &name, first)?.listed = Some(assignment.clone());
    }
    let trainee = register.trainee_mut(&id)?;
    if trainee.renamed_from.as_ref() != Some(&name) {
        trainee.name = name;
        trainee.renamed_from = None;
    }
    trainee.language = language.or(trainee.language.take());
    let is_edited = trainee.listed.replace(assignment.clone()).as_ref() != Some(&assignment);
    if is_edited && trainee.assignment != assignment {
        trainee.assignment = assignment;
        if trainee.attempt.take().is_some() {
            tracing::warn!(
                "the roster and the flags give {} something new, so their last attempt stays only in the results",
                trainee.name
            );
        }
    }
    Ok(())
}
