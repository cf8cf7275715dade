//! The shipped content, the scenarios under `scenarios/`, and the examples of the interface contract.

use crate::support::{Desk, assert_says, code_blocks, file, reference, repository};

#[test]
fn the_contract_s_scenario_and_script_run_as_written() {
    let Some(contract) = reference("interface.md") else { return };
    let contract = std::fs::read_to_string(contract).unwrap();
    let [("toml", scenario), ("", script)] = code_blocks(&contract)[..] else {
        panic!("the contract has other blocks")
    };
    let desk = Desk::with(&[("a.toml", scenario), ("b.txt", script)]);
    let run = desk.storm(&["run", "a.toml", "--script", "b.txt", "--json"]).exits(0);
    assert_eq!(run.events("done").len(), script.lines().count());
    assert_eq!(run.events("refused").len(), 2);
    let [why, offers, plug] = &run.results()[..] else { panic!("{run:?}") };
    assert_says(&why["reason"], &["hammer"]);
    assert_says(offers, &["ana nail plank"]);
    assert_eq!(plug["capacities"]["thread"]["torque"]["value"], 40.0);
}

#[test]
fn every_test_scenario_passes() {
    let run = Desk::new().storm(&["test", &file("tests/scenarios")]).exits(0);
    assert_says(run.stdout, &["three_arms.script", "power_driver.script", "0 failed"]);
}

#[test]
fn the_workshop_s_own_scripts_pass_from_any_folder() {
    assert_eq!(Desk::new().storm(&["test", "workshop", "--json"]).exits(0).end()["passed"], 12);
}

#[test]
fn the_default_timeline_tells_the_job_in_order() {
    let timeline = Desk::new().storm(&["run", "workshop"]).exits(0).stdout;
    let mut rest = timeline.as_str();
    for step in [
        "ben steadies pump.outlet",
        "ana switches pump on",
        "oil drips from supply.b",
        "ana locks pump",
        "ben opens unit.bleed",
        "unit.gauge shows 0 bar",
        "ana tightens supply.b to 40 Nm",
        "unit.gauge shows 200 bar",
    ] {
        rest = rest
            .split_once(step)
            .unwrap_or_else(|| panic!("`{step}` is missing or out of order:\n{timeline}"))
            .1;
    }
}

#[test]
fn every_standard_capacity_and_relation_is_a_wasm_component_or_content() {
    let scenario = crate::support::load("workshop".as_ref());
    let plugins: Vec<&str> = scenario.plugins.iter().map(|plugin| plugin.description.name.as_str()).collect();
    assert_eq!(plugins.len(), 11);
    let kinds = scenario.content.catalog.kinds();
    let declared = kinds.filter(|(_, kind)| !plugins.contains(&kind.provider.as_str()));
    // None is the host's: the rest are declared in TOML, as any pack's can be.
    declared.for_each(|(_, kind)| assert!(kind.provider.ends_with(".toml"), "{}", kind.provider));
}

#[test]
fn the_committed_plugins_were_built_from_the_present_sources() {
    for source in storm_kit::repository::Source::all(&repository()).unwrap() {
        assert!(
            source.is_fresh(&repository()).unwrap(),
            "{} is stale: run `cargo run --release --example rebuild`",
            source.name
        );
    }
}

#[test]
fn a_private_activity_runs_and_questions_space_but_cannot_be_read() {
    let objects = "eye.with.lookout = {}\nlow = { is = 'crate', at = [2, 0, 0] }\n\
                   near = { is = 'wall', at = [4, 0, 0], turn = 90 }\nfar = { is = 'wall', at = [6, 0, 0], turn = 90 }\n";
    let scenario =
        format!("plugins = ['{}']\n[objects]\n{objects}", file("tests/scenarios/plugins/faulty.wasm"));
    let run = Desk::with(&[("s.toml", &scenario)]).play("s.toml", "show eye.seen\n").exits(1);
    assert_eq!(run.events("notice")[0]["text"], "eye sees near at 3.925 m");
    assert_says(&run.events("error")[0]["message"], &["`seen` is private"]);
}
