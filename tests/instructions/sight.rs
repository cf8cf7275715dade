//! The part that a step works on is large and unhidden, in films and in manuals.

use std::collections::BTreeSet;
use std::path::Path;

use storm_film::edit_instruction;
use storm_manual::Contents;
use storm_protocol::{Viewpoint, Work};
use storm_render::{Framing, OffscreenRenderer, Quality};
use storm_sandbox::Sandbox;
use storm_scene::{Angle, FilmEditor, Footage, Reel, Scene};
use storm_session::{Options, Session};

use crate::graphics::can_draw;
use crate::support::{Desk, load, reference};

/// The share of the first part's pixels that nothing hides. A part with no look, such as a hole, has none.
fn unhidden_share(renderer: &mut OffscreenRenderer, view: Viewpoint, work: &[Work]) -> Option<f64> {
    let part = renderer.scene.with_built_in_parts(work[0].part);
    let angle = Angle::Fixed(view);
    let [seen, all] =
        [Framing { work, ..angle.into() }, Framing { only: Some(&part), ..angle.into() }].map(|framing| {
            let coverage = renderer.coverage(framing).unwrap();
            part.iter().filter_map(|thing| coverage.get(thing)).map(|seen| seen.pixels).sum::<u64>()
        });
    let has_look = part.iter().any(|thing| renderer.scene.stage.look(*thing).is_some());
    has_look.then_some(seen as f64 / all.max(1) as f64)
}

/// Prints a job's figures, and returns what falls short. kiss3d can open only one window in a thread.
fn measure(job: &Path) -> Vec<String> {
    std::thread::scope(|scope| scope.spawn(|| measure_here(job)).join().unwrap())
}

fn measure_here(job: &Path) -> Vec<String> {
    let scenario = load(job);
    let mut session = Session::start(&scenario, Options::new(Sandbox::new), |_, _| {}).unwrap();
    session.run_demonstration().unwrap();
    let presenter = session.plain_presenter();
    let stage = &presenter.stage;
    let walkthrough = session.walkthrough(&presenter).unwrap();
    let frames = || -> Reel<'_> { Box::new(presenter.changes(session.recent(u64::MAX))) };
    let editor = FilmEditor {
        stage: stage.clone(),
        frames: &frames,
        ticks: 0..session.world().tick(),
        showings: Vec::new(),
        rate: 24,
        aspect: 16.0 / 9.0,
        angle: None,
    };
    let film = edit_instruction(&editor, &walkthrough, None, &presenter.localizer);
    let mut faults = Vec::new();
    let spans = film.frames.iter().filter_map(|frame| {
        let (sphere, view) = (frame.sphere?, frame.camera.view);
        Some(sphere.radius / sphere.centre.distance(view.eye) / libm::tanf(view.fov / 2.0))
    });
    let large = spans.clone().filter(|span| *span >= 0.2).count() as f64 / spans.count() as f64;
    faults.extend((large < 0.8).then(|| format!("only {large} of the frames show a large part")));

    let mut shares = Vec::new();
    let mut shown = BTreeSet::new();
    let mut renderer = OffscreenRenderer::new(stage.clone(), [320, 180], Some(Quality::Low)).unwrap();
    let mut footage = Footage::new(frames());
    for last in film.frames.chunk_by(|one, other| one.step == other.step).filter_map(|frames| frames.last()) {
        let Some(step) = &last.step else { continue };
        shown.insert(step.step);
        footage.advance(&mut renderer.scene, last.camera.tick);
        let share = unhidden_share(&mut renderer, last.camera.view, &last.work);
        shares.extend(share.map(|share| (share, format!("film, step {} ({})", step.step, step.caption))));
    }
    faults.extend((shown.len() != walkthrough.steps.len()).then(|| format!("only {shown:?} have shots")));

    let contents = Contents::of(&[&walkthrough], &presenter.localizer);
    let mut views: Vec<_> = contents.views().collect();
    views.sort_by_key(|(_, view)| view.tick);
    renderer.resize([240, 180]);
    renderer.scene = Scene::new(stage.clone());
    let mut footage = Footage::new(frames());
    for (step, view) in views {
        footage.advance(&mut renderer.scene, view.tick as f64);
        let viewpoint = view.viewpoint(&renderer.scene);
        let share = unhidden_share(&mut renderer, viewpoint, &view.work);
        shares.extend(
            share.map(|share| {
                (share, format!("manual, step {step} ({})", stage.thing(view.work[0].part).name))
            }),
        );
    }
    let least = shares.iter().map(|(share, _)| *share).fold(1.0, f64::min);
    let (steps, pictures) = (shown.len(), shares.len());
    println!(
        "{}: {steps} steps; {large:.3} large; at least {least:.2} unhidden in {pictures} pictures",
        stage.title
    );
    let hidden = shares.iter().filter(|(share, _)| *share < 0.5);
    faults.extend(hidden.map(|(share, place)| format!("{place}: {share:.2} unhidden")));
    faults.into_iter().map(|fault| format!("{}: {fault}", stage.title)).collect()
}

#[test]
fn the_work_is_large_and_unhidden_in_two_jobs() {
    if can_draw() {
        let faults = ["workshop/filter", "workshop/brakes"].map(|job| measure(job.as_ref())).concat();
        assert!(faults.is_empty(), "{faults:#?}");
    }
}

#[test]
#[ignore = "it takes minutes; docs/performance.md has its figures"]
fn the_work_is_large_and_unhidden_in_every_job_and_two_drafts() {
    let jobs = ["brakes", "contactor", "diagnosis", "filter", "hydraulics", "seal", "wheel"];
    let mut faults = jobs.map(|job| measure(&Path::new("workshop").join(job))).concat();
    faults.extend(measure("gearbox".as_ref()));
    for model in ["as1-oc-214.stp", "filament_winder.step"]
        .into_iter()
        .filter_map(|name| reference(&format!("corpus/cad/{name}")))
    {
        let desk = Desk::new();
        desk.storm(&["new", "draft", "--from", model.to_str().unwrap()]).exits(0);
        faults.extend(measure(&desk.path("draft")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
