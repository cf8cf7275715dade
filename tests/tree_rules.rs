//! What nodes do, tick by tick.

use crate::support::{Desk, assert_says};
use crate::trees::{assert_traces, pack, xml};
use crate::watching::Watching;

/// `(.a RS)` stands for a Mock called `a`.
fn mocks(text: &str) -> String {
    let mut pieces = text.split("(.");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |done, piece| {
        let ((name, returns), rest) =
            piece.split_once(')').map(|(own, rest)| (own.split_once(' ').unwrap(), rest)).unwrap();
        format!("{done}<Mock name='{name}' returns='{returns}'/>{rest}")
    })
}

#[track_caller]
fn runs_with_plugin(body: &str, expected: &str) {
    assert_traces(&pack(&mocks(&xml(body, "")), ""), "trees/t.xml", expected);
}

#[test]
fn a_shuffle_follows_its_weights_and_the_seed() {
    let desk = Desk::with(&[(
        "t.xml",
        &mocks(&xml("<FallbackShuffle weights='3;1'>(.a S)(.b S)</FallbackShuffle>", "")),
    )]);
    let draw = |seed| {
        desk.storm(&["tree", "run", "t.xml", "--ticks", "2000", "--seed", seed, "--json"]).events("tick")
    };
    let heavy = draw("1").iter().filter(|tick| tick["ticked"][0] == "a").count();
    assert!((1420..1580).contains(&heavy), "{heavy}");
    assert_eq!(draw("1"), draw("1"));
    assert_ne!(draw("1"), draw("2"));
}

#[test]
fn a_plugin_that_loops_at_once_cannot_hang_a_tick() {
    let desk = pack(&mocks(&xml("<Restless>(.a R)</Restless>", "")), "objects.ana.behavior = 'T'");
    let run = desk.play("s.toml", "wait 1 s\n").exits(0);
    assert_says(&run.events("trouble")[0], &["too many calls in one tick", "t.xml"]);
}

#[test]
fn a_plugin_steers_its_children() {
    runs_with_plugin("<InTurn>(.a RS)(.b F)</InTurn>", "R a | S a | F b | R a");
}

#[test]
fn a_replacement_waits_for_what_is_stopping_until_the_deadline() {
    let body = |ticks: u32| {
        format!(
            "<WhileDoElse><ScriptCondition code='time() > 0.1 s'/><Act name='next' speed='1' ticks='1000'/><Sit ticks_to_stand='{ticks}'/></WhileDoElse>"
        )
    };
    let starts = |ticks: u32| {
        let run = pack(&xml(&body(ticks), ""), "")
            .storm(&["tree", "run", "trees/t.xml", "--ticks", "400", "--json"])
            .exits(0);
        let all = run.events("tick");
        (all.iter().position(|tick| tick["ticked"].to_string().contains("next")).unwrap(), run.stderr)
    };
    assert_eq!(starts(20).0 - starts(10).0, 10);
    let (tick, log) = starts(5000);
    assert!((300..310).contains(&tick), "{tick}");
    assert_says(log, &["had not stopped after 10 s"]);
}

#[test]
fn a_node_that_panics_fails_for_that_agent_alone() {
    let body = "<Fallback><Trip when='{self == ben}'/><Sleep name='instead' msec='60000'/></Fallback>";
    let desk = pack(&xml(body, ""), "[objects]\nana.behavior = 'T'\nben.behavior = 'T'\ncy.behavior = 'T'");
    let run = desk.play("s.toml", "wait 1 s\ntrees ana\ntrees ben\n");
    let [fault] = &run.events("fault")[..] else { panic!("{run:?}") };
    assert_says(fault, &["it tripped", "ben"]);
    assert_eq!(
        run.results().iter().map(|trees| &trees[0]["nodes"][0]["status"]).collect::<Vec<_>>(),
        ["SUCCESS", "RUNNING"]
    );
}

const THINGS: &str = "[objects]
ana = { is = 'human', behavior = 'T' }
box = { is = 'thing', at = [3, 0, 0] }
pen = { is = 'thing', at = [-3, 0, 0] }";

#[test]
fn a_halted_action_frees_its_resources_for_its_replacement_in_the_same_tick() {
    let body = "<WhileDoElse><ScriptCondition code='time() &lt; 1 s'/><walk goal='box'/><walk goal='pen'/></WhileDoElse>";
    let run = pack(&xml(body, ""), THINGS).play("s.toml", "wait 2 s\n").exits(0);
    assert_eq!(run.events("refused"), [""; 0]);
    assert_eq!(run.events("began").iter().map(|began| &began["tick"]).collect::<Vec<_>>(), [1, 30]);
}

#[test]
fn a_save_inside_a_subtree_resumes_identically() {
    let more = "<BehaviorTree ID='Fetch'><Sequence><Act speed='1' ticks='20'/><grasp item='{=}'/><Sleep msec='700'/><release item='{=}'/></Sequence></BehaviorTree>";
    let body =
        "<SequenceShuffle><SubTree ID='Fetch' item='box'/><SubTree ID='Fetch' item='pen'/></SequenceShuffle>";
    let desk = pack(&xml(body, more), THINGS);
    let whole = desk.play("s.toml", "wait 20 s\n").exits(0);
    assert_says(&whole.stdout, &["ana picks up box", "ana picks up pen"]);
    for ticks in [7, 45, 100, 222] {
        desk.play("s.toml", &format!("wait {ticks} tick\nsave half\n")).exits(0);
        let rest = format!("load half\nwait 5 s\nrewind 5 s\nwait {} tick\n", 600 - ticks);
        assert_eq!(desk.play("s.toml", &rest).exits(0).end()["hash"], whole.end()["hash"]);
    }
}

#[test]
fn an_edit_leaves_a_running_leaf_running_while_its_place_exists() {
    let desk = pack(&xml("<Sequence><grasp item='box'/><Sleep msec='100'/></Sequence>", ""), THINGS);
    let mut watching = Watching::start(&desk, "s.toml");
    watching.play("wait 1 s");
    let began = watching.count("began");
    watching.edit("trees/t.xml", "<Sleep msec='100'/>", "<grasp item='pen'/><Sleep msec='60000'/>");
    watching.play("wait 3 tick");
    assert_eq!((watching.count("began"), watching.count("ended")), (began, 0));
    watching.play("wait until holds(ana, box) within 3 s\nwait 1 s\nexpect !idle(ana)");
    watching.edit("trees/t.xml", "<grasp item='box'/><grasp item='pen'/>", "");
    watching.play("wait 2 tick\nexpect idle(ana)\nwait 10 s\nexpect !holds(ana, pen)");
    desk.replace("trees/t.xml", "</Sequence>", "");
    assert_says(watching.outcome("reload_failed"), &["t.xml"]);
}

#[test]
fn an_unreachable_goal_fails_the_leaf_with_a_reason() {
    let walls = std::fs::read_to_string(crate::support::file("tests/scenarios/yard.toml")).unwrap();
    let desk =
        pack(&xml("<GoTo actor='ana' goal='prize'/>", ""), &format!("imports = ['workshop']\n{walls}"));
    let run = desk.play("s.toml", "try start T\n").exits(0);
    assert_says(&run.events("refused")[0], &["no_path", "prize", "GoTo"]);
    assert_says(&run.events("finished")[0], &["failure", "prize"]);
}
