//! `storm run`, and the session handling that other commands share with it.
use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::Value;
use storm_authoring::ScriptChoice;
use storm_files::Location;
use storm_language::Localizer;
use storm_pack::{Diagnostic, Scenario, SourceFile};
use storm_recording::Sink;
use storm_session::{ContentVersion, Options, Report, ScriptResult, Session, Standing};
use storm_training::Mode;
use storm_world::{Problem, seconds_in};

use super::feed::Feed;
use crate::Failure;
use crate::arguments::Run;
use crate::loading::{Playable, ReloadSource, draws_faults, load_play};
use crate::output::{Output, clock, json, position, wrap};

pub(crate) fn run(arguments: &Run, output: &Output) -> Result<bool, Failure> {
    let is_piped = arguments.script.as_deref() == Some(Path::new("-"));
    let is_demo = arguments.demo || arguments.play.mode == Some(Mode::Demonstrate);
    let choice = match &arguments.script {
        None if !is_demo => ScriptChoice::Own,
        Some(file) if !is_piped => ScriptChoice::File(Location::Disk(file.clone())),
        _ => ScriptChoice::None,
    };
    let mut playable = load_play(&arguments.play, &choice)?;
    if is_demo {
        playable.require_procedure()?;
    } else if playable.script.is_none() && !is_piped && arguments.duration.is_none() && !arguments.watch {
        let other = if playable.scenario.procedure.is_some() { "--demo" } else { "--for" };
        tracing::info!(
            "this scenario has no script, so nothing happens: try --script, {other} or `storm shell`"
        );
    }
    let file = playable.create_recording(&arguments.record)?;
    let Playable { scenario, script, options, reload_source: origin } = playable;
    let options = Options { duration: arguments.duration, measures_ticks: arguments.stats, ..options };
    let mut session = open_session(&scenario, &options, arguments.watch.then_some(origin), file, output)?;
    let mut has_passed = match script {
        Some(script) => session.play(&script) != ScriptResult::Failed,
        None => !is_piped || execute_standard_input(&mut session, output)?,
    };
    if let Some(Err(message)) = (is_demo && has_passed).then(|| session.run_demonstration()) {
        output.errors(&[Problem::new(message).into()]);
        has_passed = false;
    }
    if has_passed || is_piped {
        session.run_remaining_duration();
    }
    if arguments.watch && !is_piped && arguments.duration.is_none() {
        run_in_real_time(&mut session, &options);
    }
    close_session(&mut session, has_passed, arguments.stats, output)
}

/// Advances the run in real time, until Ctrl-C.
#[expect(clippy::disallowed_methods, reason = "the clock only paces the run")]
fn run_in_real_time(session: &mut Session<'_>, options: &Options) {
    catch_interruptions(options);
    tracing::info!("watching for saved files, until Ctrl-C");
    let mut due = Instant::now();
    while session.idle() {
        due = Instant::now().max(due + Duration::from_secs_f64(seconds_in(1)));
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

/// Makes Ctrl-C interrupt the running line instead of ending the program.
pub(super) fn catch_interruptions(options: &Options) {
    let interruption = options.interruption.clone();
    crate::signals::on_interrupt(move || interruption.store(true, Ordering::Relaxed));
}

/// Prints the scenario's heading and starts a session. With an `origin`, the session reloads files as they
/// are saved.
pub(super) fn open_session<'a>(
    scenario: &Arc<Scenario>,
    options: &Options,
    origin: Option<ReloadSource>,
    file: Option<Box<dyn Sink>>,
    output: &'a Output,
) -> Result<Session<'a>, Failure> {
    let version = ContentVersion::new(scenario, options)?;
    let mut localizer = version.localizer.clone();
    output.text(&version.title(&localizer));
    let about = localizer.language.translation("about").unwrap_or_else(|| scenario.about.clone());
    output.text(&wrap("", about.split_whitespace(), " ", 0));
    let listener = Box::new(move |tick, report: Report| {
        report.update_localizer(&mut localizer);
        output.report(tick, &report, &localizer)
    });
    let mut session = Session::open(version, options.clone(), file, Some(listener))?;
    if let Some(origin) = origin {
        let reloader = origin.watch(session.version(), options);
        session.watch(move || reloader.poll());
    }
    Ok(session)
}

/// Compiles and runs one line from a pipe or a prompt. A line that does not compile fails like any other, and
/// the run continues.
pub(super) fn execute_line(
    session: &mut Session<'_>,
    line: Result<Arc<SourceFile>, Diagnostic>,
    output: &Output,
) -> ScriptResult {
    let diagnostics =
        match line.map_err(|diagnostic| vec![diagnostic]).and_then(|file| session.compile(&file)) {
            Ok(script) => return session.play(&script),
            Err(diagnostics) => diagnostics,
        };
    output.errors(&diagnostics);
    if let Some(Diagnostic { message, origin: Some(origin), .. }) =
        diagnostics.into_iter().next().filter(|_| output.is_json())
    {
        let done = Report::Done {
            line: origin.line(),
            text: origin.file.text.trim().to_owned(),
            outcome: Err(message),
        };
        output.report(session.world().tick(), &done, &session.version().localizer);
    }
    ScriptResult::Failed
}

pub(super) fn execute_standard_input(session: &mut Session<'_>, output: &Output) -> Result<bool, Failure> {
    let mut has_passed = true;
    let lines = Feed::from(|feeder| _ = io::stdin().lock().split(b'\n').all(|line| feeder.send(line)));
    for number in 1.. {
        let Some(bytes) = lines.next(session, |_| {}) else { break };
        let bytes = bytes.map_err(|error| Problem::new(format!("cannot read standard input: {error}")))?;
        match execute_line(session, SourceFile::decode("<stdin>", &bytes, number), output) {
            ScriptResult::Passed => {}
            ScriptResult::Failed => has_passed = false,
            ScriptResult::OutOfTime => break,
        }
    }
    Ok(has_passed)
}

pub(super) fn truncated_recording(error: String) -> Failure {
    Failure::Machine(
        Problem::new(format!("the recording is cut short: {error}"))
            .or_help("what it has up to there can be replayed"),
    )
}

/// Adds the procedure's progress and score to the last line of output.
pub(super) fn add_standing(
    standing: Option<&Standing>,
    localizer: &Localizer,
    details: &mut Value,
    text: &mut String,
) {
    if let Some(standing) = standing {
        *details = json::merged(details.take(), standing.json(localizer));
        *text += &format!("\n{}", standing.localize(localizer));
    }
}

/// Mentions the seed if the scenario draws an equipment fault at random, since repeating the attempt then
/// needs the seed.
pub(super) fn seed_remark(scenario: &Scenario, seed: u64) -> String {
    if draws_faults(scenario) { format!(", seed {seed}") } else { String::new() }
}

/// Ends the recording and prints the last line of output.
pub(super) fn close_session(
    session: &mut Session<'_>,
    has_passed: bool,
    shows_times: bool,
    output: &Output,
) -> Result<bool, Failure> {
    session.end_recording(has_passed).map_err(truncated_recording)?;
    let tick = session.world().tick();
    let hash = session.hash();
    let seed = session.world().seed();
    let mut details = json::merged(position(tick, &hash), serde_json::json!({ "seed": seed }));
    let remark = seed_remark(&session.version().scenario, seed);
    let status = if has_passed { "Done" } else { "Failed" };
    let mut text = format!("\n{status} at {} (tick {tick}, state {hash}{remark})", clock(tick));
    add_standing(session.standing().as_ref(), &session.version().localizer, &mut details, &mut text);
    if shows_times {
        let mut times: Vec<f64> =
            session.tick_times().iter().map(Duration::as_secs_f64).map(|seconds| seconds * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / times.len().max(1) as f64 + 0.0;
        let p99 = times.get((times.len() * 99).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0.0);
        details["tick_ms"] = serde_json::json!({ "mean": mean, "p99": p99 });
        text += &format!("\nA tick took {mean:.3} ms on average, and {p99:.3} ms at the 99th percentile");
    }
    output.end(has_passed, details, &text);
    Ok(has_passed)
}
