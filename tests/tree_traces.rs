//! Trees against what BehaviorTree.CPP did, and against files that others have published.

use std::fs;

use serde_json::{Value, json};
use storm_behavior::{Trace, Visit, VisitKind};
use storm_sim::Input;
use storm_world::ObjectId;

use crate::support::{Desk, reference, start};
use crate::trees::{pack, spell};

fn cases() -> Option<Vec<Value>> {
    let text = fs::read_to_string(reference("conformance/trees.jsonl")?).unwrap();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 300);
    Some(cases)
}

fn tick_of(visits: &[Visit], agent: usize) -> Value {
    let own = || visits.iter().filter(|visit| visit.agent == Some(ObjectId::authored(agent)));
    let leaves = |kinds: &[VisitKind]| -> Vec<&str> {
        own().filter(|visit| visit.is_leaf && kinds.contains(&visit.kind)).map(|visit| &*visit.name).collect()
    };
    let mut halted = leaves(&[VisitKind::Halted]);
    halted.sort_unstable();
    let VisitKind::Returned(status) = own().rfind(|visit| visit.is_root).unwrap().kind else { panic!() };
    json!({ "status": status.name(), "ticked": leaves(&[VisitKind::Started, VisitKind::Ticked]), "halted": halted })
}

#[test]
fn each_trace_matches_by_itself() {
    let Some(cases) = cases() else { return };
    let desk = Desk::new();
    for case in cases {
        desk.write("t.xml", case["xml"].as_str().unwrap());
        let run = desk.storm(&["tree", "run", "t.xml", "--ticks", "12", "--json"]).exits(0);
        assert_eq!(spell(&run.events("tick")), spell(case["ticks"].as_array().unwrap()), "{}", case["xml"]);
    }
}

/// A run that nobody traces takes a quicker way through the nodes, so that is held to the same state.
#[test]
fn all_traces_match_together_with_mock_as_a_plugin() {
    let Some(cases) = cases() else { return };
    let tree = |(number, case): (usize, &Value)| {
        let inner = case["xml"].as_str().unwrap().split_once("ID=\"T\">").unwrap().1;
        format!("<BehaviorTree ID='T{number}'>{}", inner.trim_end_matches("</root>"))
    };
    let trees: String = cases.iter().enumerate().map(tree).collect();
    let agents: String =
        (0..300).map(|number| format!("objects.a{number:03}.behavior = 'T{number}'\n")).collect();
    let scenario = pack(&format!("<root BTCPP_format='4'>{trees}</root>"), &agents).load("s.toml");
    let (mut traced, mut untraced) = (start(&scenario), start(&scenario));
    for tick in 0..60 {
        let visits = traced.traced_tick(&Input::default(), Trace::All).visits;
        for (agent, case) in cases.iter().enumerate().filter(|_| tick < 12) {
            assert_eq!(tick_of(&visits, agent), case["ticks"][tick], "tick {tick} of {}", case["xml"]);
        }
        untraced.tick(&Input::default());
        assert_eq!(untraced.hash(), traced.hash(), "tick {tick}");
    }
    assert!(
        String::from_utf8(traced.save().unwrap()).unwrap().contains("\"turn\""),
        "the plugin's Mock must be the one used"
    );
}

#[test]
fn every_published_file_passes_the_check() {
    let Some(folder) = reference("corpus/trees") else { return };
    let (manifest, desk) = (fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap(), Desk::new());
    let check = |name: &str| {
        desk.storm(&["tree", "check", folder.join(name).to_str().unwrap(), "--json"]).exits(0).end()
    };
    let names =
        manifest.lines().filter_map(|row| row.split('\t').next()).filter(|name| name.ends_with(".xml"));
    let ends: Vec<_> = names.map(check).collect();
    assert!(ends.len() > 30);
    let unknown = check("nav2/nav2_bt_navigator/behavior_trees/follow_point.xml")["unknown"].to_string();
    assert!(
        unknown.contains("GoalUpdater")
            && !unknown.contains("PipelineSequence")
            && unknown.contains("FollowPath")
            && !unknown.contains("\"Sequence")
    );
}

#[test]
fn the_benchmark_s_own_file_gives_its_counts() {
    let Some(path) = reference("conformance/villager.xml") else { return };
    let scenario = "objects.v = { behavior = 'Villager', count = 100, area = [50, 50] }";
    let mut simulation = start(&pack(&fs::read_to_string(path).unwrap(), scenario).load("s.toml"));
    let mut untraced = simulation.fork();
    let mut visits = Vec::new();
    for tick in 0..100 {
        let senses = |agent: usize| {
            let phase = (tick + 7 * agent) % 100;
            let flags = [
                ("threat", phase < 10),
                ("company", (40..70).contains(&phase)),
                ("health", true),
                ("energy", true),
            ];
            let all = flags.map(|(name, flag)| (name, f64::from(flag))).into_iter().chain([("speed", 1.5)]);
            (
                ObjectId::authored(agent),
                all.map(|(name, value)| (name.to_owned(), storm_world::Value::Number(value))).collect(),
            )
        };
        let input = Input { writes: (0..100).map(senses).collect(), ..Input::default() };
        visits.extend(
            simulation.traced_tick(&input, Trace::All).visits.into_iter().filter(|visit| visit.is_leaf),
        );
        untraced.tick(&input);
        assert_eq!(untraced.hash(), simulation.hash(), "tick {tick}");
    }
    let count = |is_test: bool, what: VisitKind| {
        visits.iter().filter(|visit| (visit.name == "Above") == is_test && visit.kind == what).count()
    };
    let starts = count(false, VisitKind::Started);
    assert_eq!(
        [
            starts,
            starts + count(false, VisitKind::Ticked),
            count(false, VisitKind::Halted),
            count(true, VisitKind::Started)
        ],
        [2129, 11154, 391, 29000]
    );
}
