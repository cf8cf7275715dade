use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use storm_pack::{Diagnostic, Location, Scenario, SourceFile};
use storm_runtime::{Options, Report, Script, Session, Verdict};
use storm_world::{Audience, Content, Problem};

use crate::Failure;
use crate::arguments::Run;
use crate::loading::{Choice, load_play};
use crate::output::{Output, clock, wrap};

pub(crate) fn run(arguments: &Run, output: &Output) -> Result<bool, Failure> {
    let is_piped: bool = arguments.script.as_deref() == Some(Path::new("-"));
    let choice: Choice = match &arguments.script {
        None => Choice::Own,
        Some(_) if is_piped => Choice::None,
        Some(file) => Choice::File(Location::Disk(file.clone())),
    };
    let (scenario, script, options) = load_play(&arguments.play, &choice)?;
    if script.is_none() && !is_piped && arguments.duration.is_none() {
        tracing::info!(
            "this scenario has no script, so nothing happens: try --script, --for or `storm shell`"
        );
    }
    let options: Options =
        Options { duration: arguments.duration, measures_ticks: arguments.stats, ..options };
    let mut session: Session<'_> = open(&scenario, options, output)?;
    let has_passed: bool = match script {
        Some(script) => play(&mut session, &script) != Verdict::Failed,
        None => !is_piped || answer_standard_input(&mut session, output)?,
    };
    if has_passed || is_piped {
        session.run_out();
    }
    close(&session, has_passed, arguments.stats, output);
    Ok(has_passed)
}

pub(super) fn open<'a>(
    scenario: &Scenario,
    options: Options,
    output: &'a Output,
) -> Result<Session<'a>, Failure> {
    let audience: Audience = options.audience();
    output.text(&scenario.title);
    output.text(&wrap("", scenario.about.split_whitespace(), " ", 0));
    Ok(Session::start(scenario, options, move |tick, report| output.report(tick, &report, audience))?)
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
    let content: Arc<Content> = session.world().content().clone();
    let diagnostics: Vec<Diagnostic> =
        match line.map_err(|diagnostic| vec![diagnostic]).and_then(|file| Script::compile(&file, &content)) {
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
    for (number, bytes) in (1..).zip(io::stdin().lock().split(b'\n')) {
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
