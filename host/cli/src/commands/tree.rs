//! `tree check`, `tree run` and `tree palette`.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use storm_authoring::load_without_script;
use storm_behavior::palette::{self, Listing};
use storm_behavior::{Assumptions, BehaviorEvent, Given, Status, Trace, Visit, VisitKind};
use storm_files::Location;
use storm_language::Localizer;
use storm_pack::{StandaloneTrees, Target};
use storm_sandbox::Sandbox;
use storm_session::Report;
use storm_sim::{Input, Simulation, Tick};
use storm_world::{Audience, Problem};

use crate::Failure;
use crate::arguments::{TreeCommand, TreeFile};
use crate::files::OutputKind;
use crate::loading::loader;
use crate::output::{Output, wrap};

pub(crate) fn tree(command: &TreeCommand, output: &Output) -> Result<bool, Failure> {
    match command {
        TreeCommand::Check(file) => check(file, output),
        TreeCommand::Run { file, ticks, tree, seed, given } => {
            run(file, given.into(), *ticks, *seed, tree.as_deref(), output)
        }
        TreeCommand::Palette { pack, output: file } => export(pack, file.as_deref(), output),
    }
}

fn read(TreeFile { file, pack }: &TreeFile, given: Given) -> Result<StandaloneTrees, Failure> {
    let mut loader = loader()?;
    let pack = pack.as_deref().map(Target::find).transpose()?;
    let trees = loader.standalone_trees(&Location::Disk(file.clone()), pack, given)?;
    trees.warnings.iter().for_each(|warning| tracing::warn!("{}", warning.headline()));
    Ok(trees)
}

fn check(file: &TreeFile, output: &Output) -> Result<bool, Failure> {
    let trees = read(file, Given::default())?;
    let names: Vec<&str> =
        trees.defined.iter().map(|tree| trees.tree_set.trees[*tree].name.short.as_str()).collect();
    let mut text = match names.as_slice() {
        [] => format!("No faults in {}, which defines no tree.", file.file.display()),
        _ => wrap(&format!("No faults in {}: ", file.file.display()), &names, ", ", 2) + ".",
    };
    if !trees.unknown.is_empty() {
        text += &format!("\n{}.", wrap("Nothing here provides ", &trees.unknown, ", ", 2));
    }
    Ok(output.end(true, json!({ "trees": names, "unknown": trees.unknown }), &text))
}

fn run(
    file: &TreeFile,
    given: Given,
    ticks: u64,
    seed: u64,
    name: Option<&str>,
    output: &Output,
) -> Result<bool, Failure> {
    let mut trees = read(file, given)?;
    let no_main_tree = || {
        Problem::new(format!("`{}` has no main tree", file.file.display())).or_help("name one with `--tree`")
    };
    let tree = match name {
        Some(name) => trees.tree_set.find(&trees.content, trees.content.pack, name)?,
        None => trees.main.ok_or_else(no_main_tree)?,
    };
    trees.assign_to_agent(tree);
    let (Assumptions { sequences, stand_ins, enums, unset, misfits }, warnings) =
        trees.assumptions.swap_remove(tree);
    if let Some(misfit) = misfits.into_iter().next() {
        return Err(misfit.into());
    }
    warnings.iter().for_each(|warning| tracing::warn!("{}", warning.headline()));
    let leaves = trees.unknown.iter().filter(|name| !sequences.contains_key(*name));
    note("these unknown leaves succeed, unless `--mock` gives their results", leaves);
    note("these entries get stand-ins, unless `--set` gives their values", &stand_ins);
    note("these names are taken for enums, whose numbers `--enum` can give", &enums);
    note("nothing sets these entries, whose values `--set` can give", &unset);
    let plugins = Box::new(Sandbox::new(&trees.plugins));
    let started = Simulation::start((trees.content, Arc::new(trees.tree_set), None), seed, plugins);
    let english = Localizer::english(Audience::Author);
    let (mut simulation, _) = started.map_err(|_| Problem::new("the pack cannot start"))?;
    let mut status = Status::Idle;
    for number in 1..=ticks {
        let Tick { visits, behavior_events, .. } = simulation.traced_tick(&Input::default(), Trace::All);
        for event in behavior_events {
            if let BehaviorEvent::PluginFailure(failure) = event {
                output.report(number, &Report::PluginFailure(failure), &english);
            } else {
                let report = Report::from_tree(event, simulation.world(), false);
                tracing::warn!("{}", report.timeline_text(number, &english).trim());
            }
        }
        let leaves = |kinds: &[VisitKind]| {
            let leaves = visits.iter().filter(|visit| visit.is_leaf && kinds.contains(&visit.kind));
            leaves.map(|visit| visit.name.as_str()).collect::<Vec<&str>>()
        };
        let ticked = leaves(&[VisitKind::Started, VisitKind::Ticked]);
        let mut halted = leaves(&[VisitKind::Halted]);
        halted.sort_unstable();
        let result = |visit: &Visit| match visit.kind {
            VisitKind::Returned(status) if visit.is_root => Some(status),
            _ => None,
        };
        status = visits.iter().rev().find_map(result).unwrap_or(Status::Running);
        let halts =
            if halted.is_empty() { String::new() } else { format!("  (halted: {})", halted.join(", ")) };
        let event = json!({ "event": "tick", "status": status.name(), "ticked": ticked, "halted": halted });
        output.print(
            &event,
            format!("{number:>5}  {:<9}{}{halts}", status.name(), ticked.join(", ")).trim_end(),
        );
    }
    let sequences: Vec<&String> = sequences.keys().collect();
    let end = json!({
        "ticks": ticks, "status": status.name(), "sequences": sequences, "stand_ins": stand_ins, "enums": enums,
        "unset": unset,
    });
    Ok(output.end(true, end, ""))
}

/// Says what a dry run makes up for some names, if there are any.
fn note<'a>(assumption: &str, names: impl IntoIterator<Item = &'a String>) {
    let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
    if !names.is_empty() {
        tracing::info!("{assumption}: {}", names.join(", "));
    }
}

fn export(pack: &Path, file: Option<&Path>, output: &Output) -> Result<bool, Failure> {
    let scenario = load_without_script(&mut loader()?, &Target::find(pack)?)?;
    let trees = scenario.tree_set.trees.iter().map(palette::of_tree);
    let listings: Vec<Listing> =
        palette::additions(&scenario.content.catalog).into_iter().chain(trees).collect();
    let xml = palette::groot(&listings);
    let nodes = listings.len();
    let Some(file) = file else {
        return Ok(output.end(true, json!({ "nodes": nodes, "xml": xml }), xml.trim_end()));
    };
    OutputKind::Palette.write(file, xml.as_bytes())?;
    let text = format!("Wrote {nodes} nodes to {}. In Groot2, import it as models.", file.display());
    Ok(output.end(true, json!({ "nodes": nodes, "file": file.display().to_string() }), &text))
}
