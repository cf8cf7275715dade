//! What the tests of trees share.

use serde_json::Value;

use crate::support::{Desk, file};

/// A file whose first tree, `T`, is `body`. `more` has other trees and their models.
pub(crate) fn xml(body: &str, more: &str) -> String {
    format!(
        "<root BTCPP_format='4' main_tree_to_execute='T'>\n<BehaviorTree ID='T'>{body}</BehaviorTree>\n{more}</root>"
    )
}

/// A pack with the testing nodes, the file `trees/t.xml`, and the scenario `s.toml`.
pub(crate) fn pack(trees: &str, scenario: &str) -> Desk {
    let desk = Desk::with(&[
        ("pack.toml", "name = 'own'\nplugins = ['plugins/tree_nodes.wasm']"),
        ("trees/t.xml", trees),
        ("s.toml", scenario),
    ]);
    desk.write(
        "plugins/tree_nodes.wasm",
        std::fs::read(file("tests/scenarios/plugins/tree_nodes.wasm")).unwrap(),
    );
    desk
}

/// Each tick as the status's letter, the leaves that were ticked, and those halted, marked `-`.
pub(crate) fn spell(ticks: &[Value]) -> String {
    let tick = |tick: &Value| {
        let names = |key: &str, mark: &'static str| {
            let all = tick[key].as_array().unwrap().clone();
            all.into_iter().map(move |name| format!(" {mark}{}", name.as_str().unwrap()))
        };
        let status = tick["status"].as_str().unwrap().replace("SKIPPED", "K");
        status[..1].to_owned() + &names("ticked", "").chain(names("halted", "-")).collect::<String>()
    };
    ticks.iter().map(tick).collect::<Vec<String>>().join(" | ")
}

#[track_caller]
pub(crate) fn assert_traces(desk: &Desk, name: &str, expected: &str) {
    let ticks = expected.split('|').count().to_string();
    let run = desk.storm(&["tree", "run", name, "--ticks", &ticks, "--json"]).exits(0);
    assert_eq!(spell(&run.events("tick")), expected, "{}", run.stderr);
}
