//! The table `faults`: what can go wrong with a scenario's equipment.

use storm_world::{Content, Defect, ImposedEffect, Problem, Scope};

use crate::keys;
use crate::tree::{Item, Log};

pub(crate) fn read(scenario: &Item, content: &Content, log: &mut Log) -> Vec<Defect> {
    let mut faults = Vec::new();
    for (name, table) in log.entries(scenario, "faults") {
        log.check_keys(table, &keys::FAULT);
        if table.get("effects").is_none() {
            log.0.push(name.report(
                Problem::new("a fault needs `effects`").or_help("write `effects = []` for a sound machine"),
            ));
        }
        let compile = |text: &crate::tree::Text| {
            ImposedEffect::compile(&text.value, &Scope::of_scenario(content))
                .map_err(|problem| text.report(problem))
        };
        faults.push(Defect {
            name: name.value.clone(),
            label: log.string(table, "label").unwrap_or_else(|| name.value.replace('_', " ")),
            effects: log
                .texts(table, "effects")
                .iter()
                .filter_map(|text| log.ok_or_record(compile(text)))
                .collect(),
            is_drawn: log.read(table, "drawn", Item::flag).unwrap_or(false),
        });
    }
    faults.sort_by(|one, other| one.name.cmp(&other.name));
    faults
}
