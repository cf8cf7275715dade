//! `replay` and `report`: the commands that read a recording.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use storm_files::Location;
use storm_language::{Language, Localizer};
use storm_protocol::Outcome;
use storm_recording::{Attempt, Header, ReadError, Recording, xapi};
use storm_sandbox::Sandbox;
use storm_session::{Divergence, Options, ReplayError, Session, recorded_scenario};
use storm_world::{Audience, Problem};

use super::run::add_standing;
use crate::Failure;
use crate::arguments::{Debrief, Replay, Reporting};
use crate::files::OutputKind;
use crate::loading::loader;
use crate::output::json::merged;
use crate::output::{Output, clock, position};

const RECORDING_BYTES_AT_MOST: u64 = 8 << 30;

fn read(path: &Path, reader: fn(&[u8]) -> Result<Recording, ReadError>) -> Result<Recording, Problem> {
    let file = Location::Disk(path.to_owned());
    let bytes = file.read(RECORDING_BYTES_AT_MOST).map_err(|error| file.unreadable(&error))?;
    let recording = reader(&bytes).map_err(|error| {
        let problem = Problem::new(format!("cannot use `{file}`: {error}"));
        match error {
            ReadError::Damaged(..) => problem.or_help("`storm report` can use the rest"),
            _ => problem,
        }
    })?;
    if !recording.damaged.is_empty() {
        let (lines, verb) = if recording.damaged.len() == 1 { ("line", "is") } else { ("lines", "are") };
        tracing::warn!(
            "`{file}`: {lines} {} {verb} damaged. The rest is used, so steps, mistakes and hints may be missing",
            recording.damaged_lines()
        );
    } else if !recording.has_ended() {
        tracing::warn!(
            "`{file}` has no end: it was cut short, or is still being written. What it has is used"
        );
    }
    Ok(recording)
}

fn divergence_problem(Divergence { tick, agreed }: &Divergence, header: &Header) -> Problem {
    let earlier =
        agreed.map(|agreed_tick| format!(", and was the same at tick {agreed_tick}")).unwrap_or_default();
    let help = match header.storm == env!("CARGO_PKG_VERSION") {
        true => "the file has been changed since it was recorded".to_owned(),
        false => format!(
            "it was recorded by Storm {}, whose results may differ; `storm report` needs no replay",
            header.storm
        ),
    };
    Problem::new(format!("the run differs from its recording at tick {tick} ({}){earlier}", clock(*tick)))
        .help(help)
}

pub(crate) fn replay(arguments: &Replay, output: &Output) -> Result<bool, Failure> {
    let recording = read(&arguments.file, Recording::read)?;
    let mut options = Options::new(Sandbox::new).with_header(&recording.header);
    options.language = arguments.language.tag.clone().or(options.language);
    if arguments.view {
        return watch(&recording, options, arguments, output);
    }
    let localizer = Localizer::english(options.audience());
    output.text(&recording.header.title);
    let mut loader = loader()?;
    let scenarios = |content: &_| recorded_scenario(content, &recording, &mut loader);
    let listener = |tick, report| output.report(tick, &report, &localizer);
    let session = match Session::replay(&recording, scenarios, options, listener) {
        Ok(session) => session,
        Err(ReplayError::Damaged(diagnostics)) => return Err(diagnostics.into()),
        Err(ReplayError::Diverged(divergence)) => {
            output.errors(&[divergence_problem(&divergence, &recording.header).into()]);
            output.end(false, json!({ "differs_at": divergence.tick, "agreed_at": divergence.agreed }), "");
            return Ok(false);
        }
    };
    let tick = session.world().tick();
    let hash = session.hash();
    let is_whole = recording.has_ended();
    let mut details = merged(position(tick, &hash), json!({ "recovered": !is_whole }));
    let status = if is_whole { "Replayed to" } else { "Recovered up to" };
    let mut text = format!("\n{status} {} (tick {tick}, state {hash})", clock(tick));
    let localizer = &session.version().localizer;
    let attempt = recording.attempt();
    if attempt.seats() > 1 {
        details["procedure"] = json!(session.standing().map(|standing| standing.status));
        details["members"] = members(&recording.header, &attempt);
        for (seat, member) in attempt.members.iter().enumerate() {
            let standing = session.standing_of(seat).filter(|_| !attempt.has_left(&member.id));
            text.extend(
                standing.map(|standing| format!("\n{} – {}", member.name, standing.localize(localizer))),
            );
        }
    } else {
        add_standing(session.standing().as_ref(), localizer, &mut details, &mut text);
    }
    output.end(true, details, &text);
    Ok(true)
}

#[cfg(feature = "viewer")]
fn watch(
    recording: &Recording,
    options: Options,
    arguments: &Replay,
    output: &Output,
) -> Result<bool, Failure> {
    let start = || {
        let mut loader = loader()?;
        let scenarios = |content: &_| recorded_scenario(content, recording, &mut loader);
        let mut session =
            Session::replay(recording, scenarios, options, |_, _| {}).map_err(|error| match error {
                ReplayError::Damaged(diagnostics) => Failure::from(diagnostics),
                ReplayError::Diverged(divergence) => {
                    divergence_problem(&divergence, &recording.header).into()
                }
            })?;
        session.play_back(recording);
        Ok((session, None))
    };
    let (outcome, ..) = super::view::run_with_window(start, &Default::default(), &arguments.picture, output)?;
    output.end(true, position(outcome.tick, &outcome.hash), "");
    Ok(true)
}

#[cfg(not(feature = "viewer"))]
fn watch(_: &Recording, _: Options, _: &Replay, _: &Output) -> Result<bool, Failure> {
    Err(Failure::no_viewer())
}

/// One person's results, as the trainer's page shows them.
fn figures(header: &Header, attempt: &Attempt, seat: usize) -> Value {
    let figures = attempt.figures(seat);
    json!({
        "name": attempt.members.get(seat).map(|member| &member.name).or(header.trainee.as_ref()),
        "outcome": figures.outcome,
        "score": figures.score,
        "seconds": figures.seconds(),
        "steps_done": figures.steps_done,
        "steps": figures.steps_total,
        "mistakes": figures.mistakes.len(),
        "hints": figures.hint_count(),
    })
}

fn members(header: &Header, attempt: &Attempt) -> Value {
    (0..attempt.seats()).map(|seat| figures(header, attempt, seat)).collect()
}

pub(crate) fn report(arguments: &Debrief, output: &Output) -> Result<bool, Failure> {
    let file = &arguments.file;
    let recording = read(file, Recording::salvage)?;
    if arguments.xapi && !recording.has_header() {
        let message = format!(
            "cannot make statements of `{}`: line 1 is damaged, and it says whose they are",
            file.display()
        );
        return Err(Problem::new(message).or_help("the debrief can still be written, without --xapi").into());
    }
    let is_page = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html") || extension == "htm")
    };
    let (page, statements_file) = match arguments.output.clone() {
        Some(path) if arguments.xapi && !is_page(&path) => (None, Some(path)),
        None if !arguments.xapi => (Some(file.with_extension("html")), None),
        given => (given, None),
    };
    if let Some(path) = &page {
        let recorded_language = || Ok(Language::new(&recording.header.language, &[]).unwrap_or_default());
        let language =
            arguments.language.tag.as_ref().map_or_else(recorded_language, |tag| Language::new(tag, &[]))?;
        let localizer = Localizer::new(Audience::Author, language);
        OutputKind::Debrief.write(path, storm_recording::debrief(&recording, &localizer).as_bytes())?;
    }
    let attempt = recording.attempt();
    let first = attempt.figures(0);
    let is_certain = first.outcome != Outcome::Unknown;
    if !is_certain {
        tracing::warn!("the result of `{}` is not known: a damaged line may have changed it", file.display());
    }
    let mut details = json!({
        "file": page,
        "procedure": attempt.standing.as_ref().filter(|_| is_certain).map(|standing| &standing.procedure),
        "score": first.score.filter(|_| attempt.seats() == 1),
        "members": members(&recording.header, &attempt),
        "damaged": recording.damaged,
    });
    let mut text = page.map(|path| format!("Wrote {}.", path.display())).unwrap_or_default();
    if arguments.xapi {
        let Reporting { credit, home_page } = &arguments.reporting;
        let statements = json!(xapi::of_recording(&recording, credit, home_page.as_deref()));
        // Printing replaces control characters, so escape those that JSON leaves unescaped.
        let escaped = |character: char| {
            if character.is_control() && character != '\n' {
                format!("\\u{:04x}", u32::from(character))
            } else {
                character.to_string()
            }
        };
        text = format!("{statements:#}").chars().map(escaped).collect();
        details["statements"] = statements;
    }
    if let Some(path) = statements_file {
        OutputKind::Statements.write(&path, format!("{text}\n").as_bytes())?;
        (details["file"], text) = (json!(path), format!("Wrote {}.", path.display()));
    }
    output.end(true, details, &text);
    Ok(true)
}
