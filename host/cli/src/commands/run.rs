use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use storm_pack::{Diagnostic, Location, Scenario, SourceFile};
use storm_runtime::{Options, Report, Script, Session, Verdict};
use storm_world::{Audience, Problem, seconds_in};

use super::feed::Feed;
use crate::Failure;
use crate::arguments::Run;
use crate::loading::{Choice, Playable, Provenance, load_play};
use crate::output::{Output, clock, wrap};

pub(crate) fn run(arguments: &Run, output: &Output) -> Result<bool, Failure> {
    let is_piped: bool = arguments.script.as_deref() == Some(Path::new("-"));
    let choice: Choice = match &arguments.script {
        None => Choice::Own,
        Some(_) if is_piped => Choice::None,
        Some(file) => Choice::File(Location::Disk(file.clone())),
    };
    let Playable { scenario, script, options, origin } = load_play(&arguments.play, &choice)?;
    if script.is_none() && !is_piped && arguments.duration.is_none() && !arguments.watch {
        tracing::info!(
            "this scenario has no script, so nothing happens: try --script, --for or `storm shell`"
        );
    }
    let options: Options =
        Options { duration: arguments.duration, measures_ticks: arguments.stats, ..options };
    let mut session: Session<'_> = open(&scenario, &options, arguments.watch.then_some(origin), output)?;
    let has_passed: bool = match script {
        Some(script) => play(&mut session, &script) != Verdict::Failed,
        None => !is_piped || answer_standard_input(&mut session, output)?,
    };
    if has_passed || is_piped {
        session.run_out();
    }
    if arguments.watch && !is_piped && arguments.duration.is_none() {
        go_on(&mut session, &options);
    }
    close(&session, has_passed, arguments.stats, output);
    Ok(has_passed)
}

/// Lets time pass as it does on the wall, until Ctrl-C.
#[expect(clippy::disallowed_methods, reason = "the clock only paces the run")]
fn go_on(session: &mut Session<'_>, options: &Options) {
    catch_interruptions(options);
    tracing::info!("watching for saved files, until Ctrl-C");
    let mut due: Instant = Instant::now();
    while session.idle() {
        due = Instant::now().max(due + Duration::from_secs_f64(seconds_in(1)));
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

/// Without the handler Ctrl-C ends the program instead of the line, which is no reason not to start.
pub(super) fn catch_interruptions(options: &Options) {
    let interruption: Arc<AtomicBool> = options.interruption.clone();
    _ = ctrlc::set_handler(move || interruption.store(true, Ordering::Relaxed));
}

/// With an `origin`, it reloads.
pub(super) fn open<'a>(
    scenario: &Arc<Scenario>,
    options: &Options,
    origin: Option<Provenance>,
    output: &'a Output,
) -> Result<Session<'a>, Failure> {
    let audience: Audience = options.audience();
    output.text(&scenario.title);
    output.text(&wrap("", scenario.about.split_whitespace(), " ", 0));
    let mut session: Session<'a> = Session::start(scenario, options.clone(), move |tick, report| {
        output.report(tick, &report, audience)
    })?;
    if let Some(origin) = origin {
        session.watch(origin.watch(session.edition(), options));
    }
    Ok(session)
}

/// Stops at the first line that does not pass.
pub(super) fn play(session: &mut Session<'_>, script: &Script) -> Verdict {
    script
        .lines
        .iter()
        .map(|line| session.execute(line))
        .find(|verdict| *verdict != Verdict::Passed)
        .unwrap_or(Verdict::Passed)
}

/// Answers one line from a pipe or a prompt. A line that is wrong fails like any other, and the run goes on.
pub(super) fn answer(
    session: &mut Session<'_>,
    line: Result<Arc<SourceFile>, Diagnostic>,
    output: &Output,
) -> Verdict {
    let diagnostics: Vec<Diagnostic> =
        match line.map_err(|diagnostic| vec![diagnostic]).and_then(|file| session.compile(&file)) {
            Ok(script) => return play(session, &script),
            Err(diagnostics) => diagnostics,
        };
    output.errors(&diagnostics);
    if let Some(Diagnostic { message, origin: Some(origin), .. }) =
        diagnostics.into_iter().next().filter(|_| output.is_json())
    {
        let done: Report = Report::Done {
            line: origin.line(),
            text: origin.file.text.trim().to_owned(),
            outcome: Err(message),
        };
        output.report(session.world().tick(), &done, Audience::Author);
    }
    Verdict::Failed
}

pub(super) fn answer_standard_input(session: &mut Session<'_>, output: &Output) -> Result<bool, Failure> {
    let mut has_passed: bool = true;
    let lines: Feed<io::Result<Vec<u8>>> =
        Feed::from(|feeder| _ = io::stdin().lock().split(b'\n').all(|line| feeder.send(line)));
    for number in 1.. {
        let Some(bytes) = lines.next(session, |_| {}) else { break };
        let bytes: Vec<u8> =
            bytes.map_err(|error| Problem::new(format!("cannot read standard input: {error}")))?;
        match answer(session, SourceFile::decode("<stdin>", &bytes, number), output) {
            Verdict::Passed => {}
            Verdict::Failed => has_passed = false,
            Verdict::OutOfTime => break,
        }
    }
    Ok(has_passed)
}

pub(super) fn close(session: &Session<'_>, has_passed: bool, shows_times: bool, output: &Output) {
    let (tick, hash): (u64, String) = (session.world().tick(), session.hash());
    let mut details: Value = json!({ "tick": tick, "time": session.world().seconds(), "hash": hash });
    let mut text: String = format!(
        "\n{} at {} (tick {tick}, state {hash})",
        if has_passed { "Done" } else { "Failed" },
        clock(tick)
    );
    if shows_times {
        let mut times: Vec<f64> =
            session.tick_times().iter().map(Duration::as_secs_f64).map(|seconds| seconds * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let mean: f64 = times.iter().sum::<f64>() / times.len().max(1) as f64 + 0.0;
        let p99: f64 = times.get((times.len() * 99).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0.0);
        details["tick_ms"] = json!({ "mean": mean, "p99": p99 });
        text += &format!("\nA tick took {mean:.3} ms on average, and {p99:.3} ms at the 99th percentile");
    }
    output.end(has_passed, details, &text);
}
