//! `storm shot`: draws one picture of a scenario.
use std::sync::Arc;

use serde_json::{Value, json};
use storm_authoring::ScriptChoice;
use storm_files::Location;
use storm_film::encode_png;
use storm_pack::Diagnostic;
use storm_protocol::{Frame, Stage, ThingId};
use storm_render::{Framing, OffscreenRenderer, Titles};
use storm_scene::{Angle, Scene};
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
    let opened = open_assembly(arguments, &mut renderer.scene)?;
    let angle = match opened.filter(|_| arguments.picture.camera.is_none()) {
        Some(assembly) => {
            Angle::Fixed(renderer.scene.assembly_view(assembly, size[0] as f32 / size[1] as f32))
        }
        None => angle,
    };
    let work = renderer.scene.current_work().filter(|_| angle == Angle::Work).cloned();
    let framing = Framing { work: work.as_slice(), ..angle.into() };
    let picture = match &work {
        Some(work) => renderer.titled_picture(framing, &Titles { work: Some(work), ..Titles::default() })?,
        None => renderer.picture(framing)?,
    };
    OutputKind::Picture.write(path, &encode_png(&picture, MEDIA_SIGNATURE)?)?;
    if output.is_json() {
        for (thing, seen) in renderer.coverage(framing)? {
            let name = &stage.thing(thing).name;
            output.print(&json!({ "event": "seen", "object": name, "pixels": seen.pixels, "centre": seen.centre, "box": seen.extent }), "");
        }
    }
    Ok(
        json!({ "file": path.to_string_lossy(), "width": size[0], "height": size[1], "nodes": renderer.node_count() }),
    )
}

/// Explodes or cuts the assembly that the arguments name, and returns it.
fn open_assembly(arguments: &Shot, scene: &mut Scene) -> Result<Option<ThingId>, Problem> {
    let Some(name) = arguments.explode.as_ref().or(arguments.section.as_ref()) else { return Ok(None) };
    let stage = scene.stage.clone();
    let named = |name: &String| {
        let found = stage.find(name).map(|thing| scene.assembly_of(thing));
        found.ok_or_else(|| Problem::unknown("object", name, stage.things.iter().map(|thing| &thing.name)))
    };
    let sole_thing = (stage.things.len() == 1).then_some(ThingId(0));
    let assembly =
        name.as_ref().map(named).transpose()?.or(scene.assemblies().first().copied()).or(sole_thing);
    match (assembly, arguments.explode.is_some()) {
        (Some(assembly), true) if !scene.members(assembly).is_empty() => scene.explode(Some((assembly, 1.0))),
        (Some(assembly), false) => scene.cut(Some((assembly, arguments.depth))),
        (_, true) => {
            let problem =
                Problem::new("--explode: nothing is fastened here, so there are no parts to draw apart");
            return Err(problem.or_help("`storm new DIR --from MODEL` finds a model's parts"));
        }
        (None, false) => {
            return Err(Problem::new("--section: there is no assembly")
                .or_help("name a thing, as in `--section=pump`"));
        }
    }
    Ok(assembly)
}
