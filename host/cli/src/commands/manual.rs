//! `storm manual`: has the procedure demonstrated, and writes it as an illustrated page.

use serde_json::json;
use storm_authoring::ScriptChoice;
use storm_manual::{Demonstration, Manual};
use storm_pack::Target;
use storm_render::Quality;
use storm_sandbox::Sandbox;
use storm_scene::Reel;
use storm_session::{Options, Session};
use storm_training::Mode;
use storm_world::Problem;

use super::picture::quality;
use crate::files::OutputKind;
use crate::film::progress_bar;
use crate::loading::{Playable, load_scenario};
use crate::output::Output;
use crate::{Failure, arguments};

pub(crate) fn manual(arguments: &arguments::Manual, output: &Output) -> Result<bool, Failure> {
    let file = &arguments.output;
    OutputKind::Manual.check(file)?;
    let language = arguments.language.tag.clone();
    let options = Options { mode: Mode::Demonstrate, language, ..Options::new(Sandbox::new) };
    let playable =
        load_scenario(Target::find(&arguments.scenario)?.scenario()?, &ScriptChoice::None, options)?;
    playable.require_procedure()?;
    Quality::of_adapter()?;
    let Some(sessions) = demonstrate(&playable, output)? else { return Ok(output.end(false, json!({}), "")) };
    let presenter = &sessions[0].plain_presenter();
    if !presenter.model_errors.is_empty() {
        return Err(presenter.model_errors.clone().into());
    }
    let demonstrations = sessions.iter().filter_map(|session| {
        let frames = move || -> Reel<'_> { Box::new(presenter.changes(session.recent(u64::MAX))) };
        Some(Demonstration { walkthrough: session.walkthrough(presenter)?, frames: Box::new(frames) })
    });
    let bar = progress_bar("drawing", 1);
    let Manual { page, steps, pictures } = Manual::make(
        &presenter.stage,
        &Vec::from_iter(demonstrations),
        &presenter.localizer,
        quality(arguments.quality.as_deref()),
        |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        },
    )?;
    bar.finish_and_clear();
    OutputKind::Manual.write(file, page.as_bytes())?;
    let details = json!({ "file": file.to_string_lossy(), "steps": steps, "pictures": pictures });
    Ok(output.end(
        true,
        details,
        &format!("Wrote {}, with {steps} steps and {pictures} pictures.", file.display()),
    ))
}

/// Demonstrates the job once for each fault that it can start with, a sound machine first. If one run cannot be
/// finished, this reports why and returns None.
fn demonstrate<'a>(playable: &Playable, output: &'a Output) -> Result<Option<Vec<Session<'a>>>, Failure> {
    let Playable { scenario, options, .. } = playable;
    let content = &scenario.content;
    let drawn = content.faults.iter().filter(|fault| fault.is_drawn).count() as u64;
    let mut seeds: Vec<_> = if drawn > 1 { (0..drawn).collect() } else { vec![scenario.seed] };
    seeds.sort_by_key(|seed| content.drawn_fault(*seed).is_some_and(|fault| !fault.effects.is_empty()));
    let mut sessions = Vec::new();
    for seed in seeds {
        let localizer = options.localizer(scenario)?;
        let options = Options { seed: Some(seed), ..options.clone() };
        let mut session = Session::start(scenario, options, move |tick, report| {
            if report.is_unexpected() {
                output.report(tick, &report, &localizer);
            }
        })?;
        if let Err(message) = session.run_demonstration() {
            let fault = content.drawn_fault(seed).map(|fault| format!(", with the fault `{}`", fault.name));
            let problem = Problem::new(message + &fault.unwrap_or_default());
            output.errors(&[problem.or_help("`storm verify` shows where the procedure sticks").into()]);
            return Ok(None);
        }
        sessions.push(session);
    }
    Ok(Some(sessions))
}
