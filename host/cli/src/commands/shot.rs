//! `storm shot`: draws one picture of a scenario.
use std::sync::Arc;

use serde_json::{Value, json};
use storm_authoring::ScriptChoice;
use storm_files::Location;
use storm_film::encode_png;
use storm_pack::Diagnostic;
use storm_protocol::{Frame, Stage};
use storm_render::OffscreenRenderer;
use storm_scene::Angle;
use storm_session::{Options, ScriptResult, Session};
use storm_world::{Problem, TICKS_PER_SECOND};

use crate::Failure;
use crate::arguments::Shot;
use crate::files::{MEDIA_SIGNATURE, OutputKind};
use crate::loading::{Playable, load_play};
use crate::output::json::merged;
use crate::output::{Output, clock, position};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
/// How many ticks are animated before the picture is drawn, so that figures are in position and hoses have
/// settled.
const LEAD_IN_TICKS: u64 = 3 * TICKS_PER_SECOND as u64;

pub(crate) fn shot(arguments: &Shot, output: &Output) -> Result<bool, Failure> {
    let path = &arguments.output;
    if !Location::Disk(path.to_owned()).has_extension("png") {
        let message = format!("the picture is a PNG, so `{}` must end in `.png`", path.display());
        return Err(Problem::new(message).into());
    }
    OutputKind::Picture.check(path)?;
    if storm_model::is_model(&arguments.play.scenario.to_string_lossy()) {
        return super::preview::preview(arguments, output);
    }
    if arguments.clip.is_some() || arguments.frame.unit.is_some() || arguments.frame.up.is_some() {
        return Err(Problem::new("--clip, --unit and --up are for a model, and this is a scenario").into());
    }
    let choice = match (&arguments.script, arguments.at) {
        (Some(file), _) => ScriptChoice::File(Location::Disk(file.clone())),
        (None, Some(_)) if arguments.play.mode != Some(storm_training::Mode::Demonstrate) => {
            ScriptChoice::Own
        }
        (None, _) => ScriptChoice::None,
    };
    let Playable { scenario, script, options, .. } = load_play(&arguments.play, &choice)?;
    let options = Options { duration: arguments.at, ..options };
    let localizer = options.localizer(&scenario)?;
    let mut session = Session::start(&scenario, options, |tick, report| {
        if report.is_unexpected() {
            output.report(tick, &report, &localizer);
        }
    })?;
    let version = session.version().clone();
    let presenter = version.presenter();
    let angle = arguments.picture.angle(&presenter.stage)?;
    let has_passed = script.is_none_or(|script| session.play(&script) != ScriptResult::Failed);
    if has_passed {
        session.run_remaining_duration();
    }
    let frames = session.recent(LEAD_IN_TICKS).map(|world| presenter.frame(&world));
    let taken = write_picture(arguments, &presenter.stage, frames, angle, output);
    if !presenter.model_errors.is_empty() {
        let written = taken.is_ok().then(|| format!("`{}` shows a placeholder for it", path.display()));
        let explained = |diagnostic: &Diagnostic| Diagnostic {
            help: diagnostic.help.clone().or(written.clone()),
            ..diagnostic.clone()
        };
        return Err(presenter.model_errors.iter().map(explained).collect::<Vec<Diagnostic>>().into());
    }
    let tick = session.world().tick();
    let details = merged(taken?, position(tick, &session.hash()));
    output.end(has_passed, details, &format!("Wrote {}, at {}.", path.display(), clock(tick)));
    Ok(has_passed)
}

/// Draws the last of the frames and writes the PNG. Returns extra keys for the `end` event.
pub(super) fn write_picture(
    arguments: &Shot,
    stage: &Arc<Stage>,
    frames: impl Iterator<Item = Frame>,
    angle: Angle,
    output: &Output,
) -> Result<Value, Failure> {
    let size = arguments.picture.size.unwrap_or(DEFAULT_SIZE);
    let path = &arguments.output;
    let mut renderer = OffscreenRenderer::new(stage.clone(), size, arguments.picture.quality())?;
    frames.for_each(|frame| renderer.show(&frame));
    OutputKind::Picture.write(path, &encode_png(&renderer.picture(angle)?, MEDIA_SIGNATURE)?)?;
    if output.is_json() {
        for (thing, seen) in renderer.coverage(angle)? {
            let name = &stage.thing(thing).name;
            output.print(&json!({ "event": "seen", "object": name, "pixels": seen.pixels, "centre": seen.centre, "box": seen.extent }), "");
        }
    }
    Ok(
        json!({ "file": path.to_string_lossy(), "width": size[0], "height": size[1], "nodes": renderer.node_count() }),
    )
}
