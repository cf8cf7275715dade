//! The table `faults`: what can go wrong with a scenario's equipment.

use storm_world::{Content, Fault, ImposedEffect, Scope};

use crate::keys;
use crate::tree::{Item, Log, Text};

pub(crate) fn read(scenario: &Item, content: &Content, log: &mut Log) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (name, table) in log.entries(scenario, "faults") {
        log.check_keys(table, &keys::FAULT);
        if !table.has("effects") {
            log.push(name.error("a fault needs `effects`").help("write `effects = []` for a sound machine"));
        }
        let scope = Scope::of_scenario(content);
        let compile = |text: &Text| text.locate(ImposedEffect::compile(&text.value, &scope));
        let effects = log.texts(table, "effects");
        faults.push(Fault {
            name: name.value.clone(),
            label: log.string(table, "label").unwrap_or_else(|| name.value.replace('_', " ")),
            effects: effects.iter().filter_map(|text| log.ok_or_record(compile(text))).collect(),
            is_drawn: log.read(table, "drawn", Item::flag).unwrap_or(false),
        });
    }
    faults.sort_by(|one, other| one.name.cmp(&other.name));
    faults
}
