//! The window takes the main thread, as systems require, and the run has a thread of its own.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use serde_json::json;
use storm_pack::{Diagnostic, Location};
use storm_protocol::{Link, Stage};
use storm_runtime::{Live, Outcome, Reloader};
use storm_viewer::Settings;
use storm_world::Problem;

use crate::Failure;
use crate::arguments::{Picture, View};
use crate::files::require_place;
use crate::loading::{Choice, Playable, load_play};
use crate::output::{Output, clock};

/// A window that has stopped drawing holds the run up, and does not fill the memory with frames.
const UPDATES_AT_MOST: usize = 256;

type Started = Result<(Arc<Stage>, Vec<Diagnostic>), Vec<Diagnostic>>;

pub(crate) fn view(arguments: &View, output: &Output) -> Result<bool, Failure> {
    if let Some(path) = &arguments.write_script {
        require_place(path)?;
        if path.exists() {
            return Err(Problem::new(format!("`{}` is there already", path.display()))
                .or_help("choose another name")
                .into());
        }
    }
    let choice: Choice =
        arguments.script.clone().map_or(Choice::Own, |file| Choice::File(Location::Disk(file)));
    let mut playable: Playable = load_play(&arguments.play, &choice)?;
    playable.script.take_if(|_| arguments.script.is_none());
    show(playable, &arguments.picture, arguments.write_script.as_deref(), output)
}

/// Its script, if it has one, plays as the window opens.
pub(super) fn show(
    playable: Playable,
    picture: &Picture,
    transcript: Option<&Path>,
    output: &Output,
) -> Result<bool, Failure> {
    let Playable { scenario, script, options, origin } = playable;
    let (closing, interruption): (Arc<AtomicBool>, Arc<AtomicBool>) =
        (Arc::default(), options.interruption.clone());
    let ((commands, heard), (sent, updates), (started, start)) =
        (mpsc::channel(), mpsc::sync_channel(UPDATES_AT_MOST), mpsc::channel::<Started>());
    let (scenario, seed) = (&scenario, options.seed);
    let outcome: Option<Outcome> = std::thread::scope(|scope| -> Result<_, Failure> {
        let link: Link = Link { commands, updates };
        let run = scope.spawn(move || {
            let mut live: Live = Live::start(scenario, options.clone(), script)
                .map_err(|faults| started.send(Err(faults)))
                .ok()?;
            let reloader: Reloader = origin.watch(live.edition(), &options);
            started.send(Ok((live.presenter().stage.clone(), live.presenter().faults.clone()))).ok()?;
            live.serve(&heard, &sent, &reloader, |tick, report| {
                output.report(tick, report, options.audience())
            });
            Some(live.outcome())
        });
        let (stage, faults): (Arc<Stage>, Vec<Diagnostic>) = start.recv().unwrap_or(Err(Vec::new()))?;
        output.errors(&faults);
        let settings: Settings = Settings {
            size: picture.size,
            angle: picture.angle(&stage)?,
            quality: picture.quality(),
            closing: closing.clone(),
        };
        // Without the handler Ctrl-C would end the program before the script is written.
        _ = ctrlc::set_handler(move || closing.store(true, Ordering::Relaxed));
        let shown = storm_viewer::open(link, settings);
        interruption.store(true, Ordering::Relaxed);
        shown.map(|()| run.join().ok().flatten()).map_err(Failure::from)
    })?;
    let Outcome { tick, hash, script } = outcome.ok_or_else(|| Problem::new("the run stopped by itself"))?;
    let written = transcript.map(|path| write_script(path, &script, seed)).transpose();
    if written.is_err() {
        output.print(&json!({ "event": "script", "script": script }), &script.join("\n"));
    }
    written?;
    let details =
        json!({ "tick": tick, "time": storm_world::seconds_in(tick), "hash": hash, "script": script });
    output.end(true, details, &format!("Closed at {} (tick {tick}, state {hash})", clock(tick)));
    Ok(true)
}

fn write_script(path: &Path, lines: &[String], seed: Option<u64>) -> Result<(), Problem> {
    let note: Option<String> = seed.map(|seed| format!("# Run this with --seed {seed}."));
    let text: String = note.iter().chain(lines).map(|line| format!("{line}\n")).collect();
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| Problem::new(format!("cannot write `{}`: {error}", path.display())))
}
