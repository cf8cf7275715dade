//! The script line `draft`, which turns the run so far into a scenario with a procedure, and a script that
//! tests it.

use std::collections::BTreeMap;
use std::path::Path;

use storm_files::Batch;
use storm_pack::{Scenario, Target};
use storm_sim::Input;
use storm_training::showing::{DraftedStep, ObservedRequest, draft, quote_path};
use storm_world::{Event, ObjectId, World};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::Answer;
use crate::run::Run;
use crate::toml_file::TomlFile;

const NOTE: &str =
    "\n# A draft, from one way of doing the job. Reword the steps, group them, and add the safety rules.\n";

pub(crate) fn write_draft(run: &Run<'_>, name: &str) -> Result<Answer, String> {
    let scenario = &run.version().scenario;
    let stem = name.strip_suffix(".toml").unwrap_or(name);
    if stem.is_empty() || stem.contains(['/', '\\']) {
        return Err("give a name alone: the draft goes beside its scenario, whose paths it keeps".to_owned());
    }
    if run.history.version_start(run.world().tick()) > 0 {
        return Err(
            "the run has been loaded or edited on the way: rewind to the start, and do the job from there"
                .to_owned(),
        );
    }
    let (observed, ends) = observed_requests(run);
    let steps = draft(&observed);
    if steps.is_empty() {
        return Err("nothing has been done yet that could be a step".to_owned());
    }
    let mut toml = TomlFile::read(&scenario.file)?;
    prepare_copy(&mut toml.document, scenario)?;
    toml.document.insert("procedure", Item::Table(procedure(&steps, run.world())));
    let lines = run.history.readable_transcript(run.world().tick(), &ends).into_iter();
    let script: String =
        lines.chain(["expect procedure == \"complete\"".to_owned()]).map(|line| line + "\n").collect();
    if run.world().seed() != scenario.seed {
        toml.document.insert("seed", value(run.world().seed() as i64));
    }
    let folder = scenario.file.on_disk().and_then(Path::parent).map(Path::to_owned).unwrap_or_default();
    let files = [
        (folder.join(format!("{stem}.toml")), toml.bytes()),
        (folder.join(format!("{stem}.script")), script.into_bytes()),
    ];
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(format!("`{}` is there already: choose another name", path.display()));
    }
    let mut batch = Batch::default();
    let staged = files.iter().try_for_each(|(path, bytes)| batch.write_new(path, bytes));
    staged.and_then(|()| batch.commit()).map_err(|error| error.to_string())?;
    let [scenario, script] = files.map(|(path, _)| path.display().to_string());
    Ok(Answer::Remark(format!("wrote {scenario} and its test {script}")))
}

/// Returns each completed request, and a map from the tick in which each was made to the tick in which it
/// was completed.
pub(crate) fn observed_requests(run: &Run<'_>) -> (Vec<ObservedRequest>, BTreeMap<u64, u64>) {
    let mut past = run.history.simulation_at(0);
    let idle = Input::default();
    let mut observed = Vec::new();
    let mut ends: BTreeMap<u64, u64> = BTreeMap::new();
    let mut asked = BTreeMap::new();
    for number in run.history.first_tick() + 1..=run.world().tick() {
        let input = run.history.input_at(number).unwrap_or(&idle);
        for request in &input.requests {
            asked.insert((request.actor, request.verb.clone()), past.world().clone());
        }
        for event in past.tick(input).events {
            let Event::Performed(completed) = event else { continue };
            if let Some(before) = asked.remove(&(completed.actor, completed.verb.clone())) {
                ends.insert(before.tick() + 1, number);
                observed.push(ObservedRequest { request: completed, before, after: past.world().clone() });
            }
        }
    }
    (observed, ends)
}

/// Prepares the copy of a scenario: removes its procedure and script, and imports its pack if that is built
/// in.
fn prepare_copy(document: &mut DocumentMut, scenario: &Scenario) -> Result<(), String> {
    ["procedure", "script"].into_iter().for_each(|key| drop(document.remove(key)));
    let pack = Target::Scenario(scenario.file.clone()).pack();
    match pack.filter(|_| scenario.file.on_disk().is_none()) {
        Some(pack) if pack.is_built_in() => {
            let mut imports = document.get("imports").and_then(Item::as_array).cloned().unwrap_or_default();
            imports.push(pack.name());
            document.insert("imports", value(imports));
        }
        None if scenario.file.on_disk().is_some() => {}
        _ => {
            return Err(
                "a draft goes beside its scenario, so that must be a file or a built-in one".to_owned()
            );
        }
    }
    Ok(())
}

fn procedure(steps: &[DraftedStep], world: &World) -> Table {
    let label =
        |object: &ObjectId| world.content().spec(*object).map(|spec| spec.label.clone()).unwrap_or_default();
    let is_team = steps.iter().any(|step| step.request.actor != steps[0].request.actor);
    let mut all = Table::default();
    let mut order = Array::default();
    for DraftedStep { request: completed, goal, times } in steps {
        let target =
            completed.targets.first().map(|target| format!("_{}", world.name(*target))).unwrap_or_default();
        let plain = (completed.verb.clone() + &target).replace(|letter: char| !letter.is_alphanumeric(), "_");
        let id = (1..)
            .map(|count| if count == 1 { plain.clone() } else { format!("{plain}_{count}") })
            .find(|id| !all.contains_key(id))
            .unwrap_or_default();
        let verb = storm_language::Localizer::english(storm_world::Audience::Author).verb(&completed.verb);
        let say =
            format!("{verb} {}", completed.targets.iter().map(label).collect::<Vec<String>>().join(", "));
        let mut step = Table::new();
        step.insert("say", value(format!("{}.", say.trim().replace(['{', '}'], ""))));
        match goal {
            Some(goal) => drop(step.insert("goal", value(goal))),
            None => {
                let targets =
                    completed.targets.iter().map(|target| format!(" {}", quote_path(&world.name(*target))));
                step.insert("do", value(completed.verb.clone() + &targets.collect::<String>()));
                step.extend((*times > 1).then(|| ("times", value(i64::from(*times)))));
            }
        }
        step.extend(is_team.then(|| ("role", value(world.name(completed.actor)))));
        order.push_formatted(toml_edit::Value::from(&id).decorated("\n    ", ""));
        all.insert(&id, Item::Table(step));
    }
    order.set_trailing("\n");
    order.set_trailing_comma(true);
    all.set_implicit(true);
    let mut table = Table::from_iter([("sequence", value(order)), ("steps", Item::Table(all))]);
    table.decor_mut().set_prefix(NOTE);
    table
}
