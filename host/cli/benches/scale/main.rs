//! How Storm's costs grow, as ratios measured in one run: `cargo bench --bench scale [PART]`.

mod assemblies;
mod commands;
mod crowds;
#[path = "../measure/drafts.rs"]
mod drafts;
mod engine;
mod interfaces;
#[path = "../measure/mod.rs"]
mod measure;
#[path = "../../../../tests/crowds/passage.rs"]
mod passage;

use std::sync::Arc;

use measure::Fallible;
use storm_pack::{Loader, Scenario, SourceFile, Target};
use storm_sandbox::{Compiler, Sandbox};
use storm_session::{Options, ScriptResult, Session};
use storm_sim::Simulation;

type Part = fn(&mut Loader) -> Fallible<()>;

const PARTS: [(&str, Part); 17] = [
    ("crowds", crowds::crowds),
    ("multitude", crowds::multitude),
    ("peaks", commands::peaks),
    ("saves", crowds::saves),
    ("passages", crowds::passages),
    ("batches", engine::batches),
    ("idle", engine::idle),
    ("offers", engine::offers),
    ("forks", engine::forks),
    ("networks", engine::networks),
    ("stories", commands::stories),
    ("films", commands::films),
    ("starting", commands::starting),
    ("orders", assemblies::orders),
    ("bolts", assemblies::bolts),
    ("drafts", interfaces::drafts),
    ("hour", crowds::hour),
];

fn main() -> Fallible<()> {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut parts =
        PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|argument| argument == name));
    let mut loader = Loader::new(Compiler::new(None)?);
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    measure::heading();
    parts.try_for_each(|(_, part)| part(&mut loader))
}

fn built_in(loader: &mut Loader, name: &str) -> Fallible<Arc<Scenario>> {
    let file = Target::find(name.as_ref()).ok().and_then(|own| own.scenario().ok()).ok_or(name)?;
    Ok(loader.load(&Target::Scenario(file)).scenario.ok_or(name)?)
}

/// As `run` has it, with rewind history.
fn start(scenario: &Arc<Scenario>) -> Fallible<Session<'static>> {
    Ok(Session::start(scenario, Options::new(Sandbox::new), |_, _| {})
        .map_err(|faults| faults[0].render(false))?)
}

fn resume(session: &Session<'_>) -> Simulation {
    Simulation::resume(session.state().clone(), Box::new(Sandbox::new(&session.version().scenario.plugins)))
}

fn tick(session: &mut Session<'_>) {
    assert!(session.idle());
}

fn perform(session: &mut Session<'_>, script: &str) -> Fallible<()> {
    let script =
        session.compile(&SourceFile::new("script", script, 1)).map_err(|faults| faults[0].render(false))?;
    Ok(script
        .lines
        .iter()
        .all(|line| session.execute(line) == ScriptResult::Passed)
        .then_some(())
        .ok_or("a line failed")?)
}
