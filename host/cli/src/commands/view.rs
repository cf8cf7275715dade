//! `storm view`. The window takes the main thread, as operating systems require, and the run has another
//! thread.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use serde_json::json;
use storm_authoring::{Reloader, ScriptChoice};
use storm_files::{Batch, Location};
use storm_language::Localizer;
use storm_pack::Diagnostic;
use storm_protocol::{Link, Stage};
use storm_recording::Sink;
use storm_session::{ContentVersion, RunSummary, Session, run_in_real_time};
use storm_training::Mode;
use storm_viewer::Settings;
use storm_world::Problem;

use super::run::{add_standing, seed_remark, truncated_recording};
use crate::Failure;
use crate::arguments::{Picture, View};
use crate::files::require_output_path;
use crate::loading::{Playable, load_play};
use crate::output::json::merged;
use crate::output::{Output, clock, position};

/// The channel is bounded, so that a window that has stopped drawing pauses the run instead of filling memory
/// with frames.
pub(super) const UPDATES_AT_MOST: usize = 256;

type Started = Result<(Arc<Stage>, Vec<Diagnostic>), Failure>;

pub(crate) fn view(arguments: &View, output: &Output) -> Result<bool, Failure> {
    if let Some(path) = &arguments.write_script {
        require_output_path(path)?;
        if path.exists() {
            return Err(Problem::new(format!("`{}` is there already", path.display()))
                .or_help("choose another name")
                .into());
        }
        Batch::default().create(path)?;
    }
    let choice =
        arguments.script.clone().map_or(ScriptChoice::Own, |file| ScriptChoice::File(Location::Disk(file)));
    let mut playable = load_play(&arguments.play, &choice)?;
    playable.script.take_if(|_| arguments.script.is_none());
    if arguments.demo {
        playable.require_procedure()?;
        playable.options.mode = Mode::Demonstrate;
    }
    // Choosing a training mode without `--as` means playing the first role.
    if arguments.play.mode.is_some_and(|mode| mode != Mode::Demonstrate)
        && arguments.play.players.is_empty()
        && arguments.script.is_none()
    {
        playable
            .options
            .players
            .extend(playable.scenario.procedure.iter().map(|procedure| procedure.roles[0].name.clone()));
    }
    if arguments.record.file.is_some() {
        storm_viewer::require_display()?;
    }
    let file = playable.create_recording(&arguments.record)?;
    show(playable, file, &arguments.picture, arguments.write_script.as_deref(), output)
}

/// Opens a window on a scenario. The script, if there is one, plays as the window opens.
pub(super) fn show(
    playable: Playable,
    file: Option<Box<dyn Sink>>,
    picture: &Picture,
    transcript: Option<&Path>,
    output: &Output,
) -> Result<bool, Failure> {
    let Playable { scenario, script, options, reload_source: origin } = playable;
    let seed = options.seed;
    let interruption = options.interruption.clone();
    let used_seed = seed.unwrap_or(scenario.seed);
    let remark = seed_remark(&scenario, used_seed);
    let start = move || {
        let version = ContentVersion::new(&scenario, &options)?;
        let reloader = origin.watch(&version, &options);
        let mut session = Session::open(version, options, file, None)?;
        script.into_iter().for_each(|script| session.queue(script));
        Ok((session, Some(reloader)))
    };
    let (RunSummary { tick, hash, script, standing }, localizer, recorded) =
        run_with_window(start, &interruption, picture, output)?;
    let written = transcript.map(|path| write_script(path, &script, seed)).transpose();
    if written.is_err() {
        output.print(&json!({ "event": "script", "script": script }), &script.join("\n"));
    }
    written?;
    recorded.map_err(truncated_recording)?;
    let mut details = merged(position(tick, &hash), json!({ "seed": used_seed, "script": script }));
    let mut text = format!("Closed at {} (tick {tick}, state {hash}{remark})", clock(tick));
    add_standing(standing.as_ref(), &localizer, &mut details, &mut text);
    output.end(true, details, &text);
    Ok(true)
}

/// Runs until the window closes. Returns the run's summary, its localizer, and whether its recording is whole.
pub(super) fn run_with_window(
    start: impl FnOnce() -> Result<(Session<'static>, Option<Reloader>), Failure> + Send,
    interruption: &AtomicBool,
    picture: &Picture,
    output: &Output,
) -> Result<(RunSummary, Localizer, Result<(), String>), Failure> {
    let ((commands, command_receiver), (update_sender, updates), (start_sender, start_receiver)) =
        (mpsc::channel(), mpsc::sync_channel(UPDATES_AT_MOST), mpsc::channel::<Started>());
    let summary = std::thread::scope(|scope| -> Result<_, Failure> {
        let link = Link { commands, updates };
        let run = scope.spawn(move || {
            let (mut session, reloader) = start().map_err(|failure| start_sender.send(Err(failure))).ok()?;
            start_sender
                .send(Ok((session.open_window(0), session.presenter(0).model_errors.clone())))
                .ok()?;
            let localizer = session.localizer(0).clone();
            let announce = |tick, report: &_| output.report(tick, report, &localizer);
            let send = |update| update_sender.send(update);
            let poll_reload = || reloader.as_ref().and_then(Reloader::poll);
            _ = run_in_real_time(&mut session, &command_receiver, send, poll_reload, announce);
            Some((session.summary(), localizer, session.end_recording(true)))
        });
        let (stage, diagnostics) = start_receiver.recv().unwrap_or(Err(Vec::new().into()))?;
        output.errors(&diagnostics);
        let shown = open_window(link, &stage, picture);
        interruption.store(true, Ordering::Relaxed);
        shown.map(|()| run.join().ok().flatten())
    })?;
    Ok(summary.ok_or_else(|| Problem::new("the run stopped by itself"))?)
}

pub(super) fn open_window(link: Link, stage: &Stage, picture: &Picture) -> Result<(), Failure> {
    let closing: Arc<AtomicBool> = Arc::default();
    let settings = Settings {
        size: picture.size,
        angle: picture.angle(stage)?,
        quality: picture.quality(),
        closing: closing.clone(),
    };
    // Without the handler Ctrl-C would end the program before the script is written.
    crate::signals::on_interrupt(move || closing.store(true, Ordering::Relaxed));
    Ok(storm_viewer::open(link, settings)?)
}

fn write_script(path: &Path, lines: &[String], seed: Option<u64>) -> Result<(), Failure> {
    let note = seed.map(|seed| format!("# Run this with --seed {seed}."));
    let text: String = note.iter().chain(lines).map(|line| format!("{line}\n")).collect();
    let mut batch = Batch::default();
    batch.write_new(path, text.as_bytes())?;
    Ok(batch.commit()?)
}
