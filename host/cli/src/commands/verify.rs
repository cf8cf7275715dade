//! `storm verify`: has the planner find a way through the procedure, or the step at which it gets stuck.
use std::collections::BTreeSet;

use serde_json::json;
use storm_language::Localizer;
use storm_pack::{Scenario, Target};
use storm_runtime::{ActionDescription, Blockage, Options, Session};
use storm_sim::SimState;
use storm_training::{Doubt, Impasse, Proof, Verdict};
use storm_world::{Defect, seconds_in};

use crate::Failure;
use crate::arguments::Verify;
use crate::files::{OutputKind, PROOF_PREAMBLE};
use crate::loading::{ScriptChoice, load_scenario};
use crate::output::{Output, clock, json::merged};

/// The proof for one seed, and the equipment fault that the seed draws.
struct Case<'a> {
    seed: u64,
    fault: Option<&'a Defect>,
    proof: Proof,
}

pub(crate) fn verify(arguments: &Verify, output: &Output) -> Result<bool, Failure> {
    if let Some(path) = &arguments.output {
        OutputKind::Proof.check(path)?;
    }
    let options = Options { language: arguments.language.tag.clone(), ..Options::default() };
    let playable =
        load_scenario(Target::find(&arguments.scenario)?.scenario()?, &ScriptChoice::None, options)?;
    playable.require_procedure()?;
    let scenario = &playable.scenario;
    let localizer = playable.options.localizer(&playable.scenario)?;
    let mut cases = Vec::new();
    let mut expansions: usize = 0;
    for seed in seeds(scenario, arguments.seed) {
        let session =
            Session::start(scenario, Options { seed: Some(seed), ..Options::default() }, |_, _| {})?;
        let mut planner = session.planner(arguments.budget);
        cases.push(Case { seed, fault: scenario.content.drawn_defect(seed), proof: planner.verify(true) });
        expansions += planner.expansions;
    }
    // Show the script for the first seed, unless some seed cannot be finished.
    let shown =
        cases.iter().find(|case| !matches!(case.proof.verdict, Verdict::Finishable)).unwrap_or(&cases[0]);
    let lines = script(&shown.proof, &localizer);
    let commented = lines
        .iter()
        .flat_map(|(step, step_lines)| step.iter().map(|step| format!("# {step}")).chain(step_lines.clone()));
    let listing: String = commented.map(|line| line + "\n").collect();
    output.text(&listing);
    let warnings = warn(&cases, arguments.seed.is_none(), &localizer, output);
    let lines: Vec<String> = lines.into_iter().flat_map(|(_, step_lines)| step_lines).collect();
    let details = json!({ "seed": shown.seed, "fault": shown.fault.map(|fault| &fault.name), "expansions": expansions, "warnings": warnings });
    let (impasse, is_certain) = match &shown.proof.verdict {
        Verdict::Stuck(impasse) => (impasse, true),
        Verdict::Undecided(impasse) => (impasse, false),
        Verdict::Finishable => {
            let seed = if shown.seed == scenario.seed {
                String::new()
            } else {
                format!(" Run it with --seed {}.", shown.seed)
            };
            let text = format!("{PROOF_PREAMBLE}{seed}\n{listing}expect procedure == \"complete\"\n");
            arguments.output.iter().try_for_each(|path| OutputKind::Proof.write(path, text.as_bytes()))?;
            let tick = shown.proof.end.tick();
            let faults = if cases.len() > 1 {
                format!(", and with each of its {} faults", cases.len())
            } else {
                String::new()
            };
            let written: String =
                arguments.output.iter().map(|path| format!("\n# Wrote {}.", path.display())).collect();
            let text = format!(
                "# Finishable in {} and {} lines{faults}. {expansions} interactions were tried.{written}",
                clock(tick),
                lines.len()
            );
            output.end(
                true,
                merged(
                    json!({ "verdict": "finishable", "script": lines, "time": seconds_in(tick) }),
                    details,
                ),
                &text,
            );
            return Ok(true);
        }
    };
    let Some(blockage) = blockage(impasse, is_certain, &shown.proof.end) else { return Ok(false) };
    let context = shown
        .fault
        .map(|fault| format!(" With the fault `{}`, which --seed {} draws.", fault.name, shown.seed))
        .unwrap_or_default();
    let (verdict, advice) = match is_certain {
        true => ("Stuck", String::new()),
        false => (
            "Undecided",
            format!("\nIts budget ({}) ran out: raise --budget, or split the step.", arguments.budget),
        ),
    };
    let step = &blockage.step;
    let text = format!(
        "{verdict} at the step `{}` ({}:{}): {}{context}{}{advice}",
        step.id,
        step.file,
        step.line,
        step.localize(&localizer),
        refusals(&blockage, &localizer)
    );
    output.end(false, merged(merged(blockage.json(&localizer), json!({ "so_far": lines })), details), &text);
    Ok(false)
}

/// The seeds to verify: `given` alone, or else the scenario's seed and one more for each other fault that can
/// be drawn.
fn seeds(scenario: &Scenario, given: Option<u64>) -> Vec<u64> {
    let drawn = |seed: u64| scenario.content.drawn_defect(seed).map(|fault| &fault.name);
    let count =
        scenario.content.defects.iter().filter(|fault| fault.is_drawn && given.is_none()).count() as u64;
    let first = given.unwrap_or(scenario.seed);
    [first].into_iter().chain((0..count).filter(|seed| drawn(*seed) != drawn(first))).collect()
}

/// Each step's instruction, and the script lines that do the step.
fn script(proof: &Proof, localizer: &Localizer) -> Vec<(Option<String>, Vec<String>)> {
    let piece = |(plan, state): &(storm_training::Plan, SimState)| {
        let say = state.progress.as_ref().and_then(|progress| progress.say(plan.step, &state.world));
        (
            say.map(|phrase| localizer.localize(&phrase).replace(['\n', '\r'], " ")),
            plan.actions.iter().map(|action| ActionDescription::of(action, &state.world).line).collect(),
        )
    };
    proof.plans.iter().map(piece).collect()
}

fn blockage(impasse: &Impasse, is_certain: bool, state: &SimState) -> Option<Blockage> {
    Some(Blockage::of(impasse, is_certain, state.progress.as_ref()?, &state.world))
}

fn refusals(blockage: &Blockage, localizer: &Localizer) -> String {
    let line = |(action, reason): &(Option<ActionDescription>, storm_world::Phrase)| {
        let request = action.as_ref().map(|action| format!("{}: ", action.line)).unwrap_or_default();
        format!("\n  {request}{} [{}]", localizer.localize(reason), reason.code)
    };
    blockage.obstacles.iter().map(line).collect()
}

/// Prints warnings about the procedure, and returns their number. `is_every_fault` means that the cases cover
/// every fault that the scenario can start with.
fn warn(cases: &[Case<'_>], is_every_fault: bool, localizer: &Localizer, output: &Output) -> usize {
    let end = &cases[0].proof.end;
    let Some(progress) = end.progress.as_ref() else { return 0 };
    let procedure = progress.procedure();
    let is_ever_done = |step: usize| cases.iter().any(|case| case.proof.done.contains(&step));
    let mut warnings: Vec<(usize, &str, String)> = Vec::new();
    for doubt in cases.iter().flat_map(|case| &case.proof.doubts) {
        warnings.extend(match doubt {
            Doubt::Blocked(step, ..) | Doubt::Overtaken(step) if cases.len() > 1 && is_ever_done(*step) => {
                None
            }
            Doubt::Blocked(step, impasse, is_certain) => blockage(impasse, *is_certain, end).map(|blocked| {
                let summary = if *is_certain {
                    "can never be taken to the end"
                } else {
                    "may lead nowhere: the budget ran out"
                };
                (
                    *step,
                    "dead_branch",
                    format!("{summary}, at `{}`{}", blocked.step.id, refusals(&blocked, localizer)),
                )
            }),
            Doubt::Overtaken(step) => Some((
                *step,
                "dead_branch",
                "can never be taken: on the way to it, another branch is".to_owned(),
            )),
            Doubt::TrueAtStart(step) => {
                Some((*step, "true_at_start", "is done before anybody has acted".to_owned()))
            }
            Doubt::UnsafeAtStart(step, rule) => Some((
                *step,
                "unsafe_at_start",
                format!("starts with a rule broken: {}", localizer.localize(rule)),
            )),
            Doubt::Late(step, reason) => Some((
                *step,
                "late",
                format!("was late even for the planner: {}", localizer.localize(reason)),
            )),
        });
    }
    let is_complete = cases.iter().all(|case| matches!(case.proof.verdict, Verdict::Finishable));
    let is_skipped = |step: &usize| {
        procedure.steps[*step].when.is_some()
            && !is_ever_done(*step)
            && procedure.steps[*step].parent.is_some_and(is_ever_done)
    };
    let untaken = (0..procedure.steps.len()).filter(|_| is_complete && is_every_fault).filter(is_skipped);
    warnings.extend(
        untaken.map(|step| {
            (step, "dead_branch", "is never taken: its `when` was false in every run".to_owned())
        }),
    );
    let mut reported: BTreeSet<(&str, usize)> = BTreeSet::new();
    for (step, code, message) in warnings {
        let step = &procedure.steps[step];
        if reported.insert((&step.file, step.line)) {
            let message = match step.parent {
                Some(_) => format!("the step `{}` {message}", step.id),
                None => format!("the procedure {message}"),
            };
            let event = json!({ "event": "warning", "code": code, "step": step.id, "message": message, "file": step.file, "line": step.line });
            output.print(
                &event,
                &format!("# Warning, {}:{}: {}", step.file, step.line, message.replace('\n', "\n#")),
            );
        }
    }
    reported.len()
}
