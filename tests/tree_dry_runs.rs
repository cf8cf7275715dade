//! Dry runs of trees that were written for other programs, and the pack `nav2`.

use serde_json::json;

use crate::support::{Desk, assert_says};
use crate::trees::{spell, xml};

/// Asserts the trace of a file outside any pack, and that no node had trouble.
#[track_caller]
fn assert_runs(text: &str, options: &[&str], expected: &str) {
    let ticks = expected.split('|').count().to_string();
    let arguments = [&["tree", "run", "t.xml", "--json", "--ticks", &ticks], options].concat();
    let run = Desk::with(&[("t.xml", text)]).storm(&arguments).exits(0);
    assert_eq!(spell(&run.events("tick")), expected, "{text}\n{}", run.stderr);
    assert!(!run.stderr.contains("TROUBLE"), "{}", run.stderr);
}

#[test]
fn a_recovery_runs_only_after_a_failure() {
    let tree = xml("<RecoveryNode number_of_retries='2'><drive/><spin/></RecoveryNode>", "");
    assert_runs(&tree, &[], "S drive");
    assert_runs(
        &tree,
        &["--mock", "drive=F"],
        "F drive spin drive spin drive | F drive spin drive spin drive",
    );
    assert_runs(&tree, &["--mock", "drive=FS", "--mock", "spin=RS"], "R drive spin | S spin drive");
    assert_runs(&tree, &["--mock", "drive=F", "--mock", "spin=K"], "F drive spin");
    let endless = tree.replace("'2'", "'999999'");
    assert_runs(&endless, &["--mock", "drive=F"], &format!("R{0} | R{0}", " drive spin".repeat(9)));
}

#[test]
fn a_round_robin_keeps_its_place() {
    let tree = |ports: &str| xml(&format!("<RoundRobin {ports}><a/><b/><c/></RoundRobin>"), "");
    assert_runs(&tree(""), &[], "S a | S b | F c | S a");
    assert_runs(&tree("wrap_around='true'"), &["--mock", "c=F"], "S a | S b | S c a | S b");
}

#[test]
fn the_sequences_differ_in_what_they_tick_again() {
    let tree = |tag: &str, ports: &str| xml(&format!("<{tag} {ports}><a/><b/></{tag}>"), "");
    let mocks = ["--mock", "a=RSRF", "--mock", "b=R"];
    assert_runs(&tree("PipelineSequence", ""), &mocks, "R a | R a b | R a b | F a -b");
    assert_runs(&tree("NonblockingSequence", ""), &mocks, "R a b | R a b | R a b | F a -b");
    let persistent = tree("PersistentSequence", "current_child_idx='{place}'");
    assert_runs(&persistent, &["--set", "place=1", "--mock", "b=RS"], "R b | S b | R a b");
}

#[test]
fn decorators_hold_a_child_back_until_they_are_reset() {
    let pipeline = |tag: &str, ports: &str| {
        format!("<PipelineSequence><{tag} {ports}><plan/></{tag}><follow/></PipelineSequence>")
    };
    let rate = pipeline("RateController", "hz='10'");
    let expected = "R plan follow | R follow | R follow | R plan follow | S follow | R plan follow";
    assert_runs(&xml(&rate, ""), &["--mock", "follow=RRRRS"], expected);
    let retried = xml(&format!("<RecoveryNode>{rate}<spin/></RecoveryNode>"), "");
    assert_runs(&retried, &["--mock", "follow=RF"], "R plan follow | R follow spin plan follow");
    for (tag, ports, expected) in [
        (
            "SpeedController",
            "max_rate='15' min_rate='10'",
            "R follow | R plan follow | R follow | R follow | R plan follow",
        ),
        ("DistanceController", "distance='1.0' global_frame='map'", "R follow | R follow"),
        ("GoalUpdatedController", "", "R follow | R follow"),
        ("SingleTrigger", "", "F -follow | R plan follow"),
    ] {
        assert_runs(
            &xml(&pipeline(tag, ports), ""),
            &["--mock", "follow=R"],
            &format!("R plan follow | {expected}"),
        );
    }
}

#[test]
fn a_walker_plans_again_after_each_distance() {
    let body = "<Sequence><Script code='plans := 0'/><PipelineSequence>
        <DistanceController distance='2'><Script code='plans += 1'/></DistanceController>
        <GoTo goal='mark'/></PipelineSequence>
        <ScriptCondition code='plans == 4'/><grasp item='mark'/><Sleep msec='1 min'/></Sequence>";
    let scenario = "imports = ['nav2']\ntrees = ['t.xml']\n[objects]
        ana = { is = 'human', behavior = 'T' }\nmark = { is = 'thing', at = [8, 0, 0] }";
    let script = "wait 12 s\nexpect holds(ana, mark)";
    let desk = Desk::with(&[("t.xml", &xml(body, "")), ("s.toml", scenario), ("s.script", script)]);
    desk.storm(&["run", "s.toml"]).exits(0);
}

#[test]
fn entries_and_enums_can_be_given() {
    let switch =
        "<Switch2 variable='{mode}' case_1='IDLE' case_2='DOCKED'><idle/><docked/><other/></Switch2>";
    let scripted = xml(&format!("<Sequence><Script name='set' code='mode:=DOCKED'/>{switch}</Sequence>"), "");
    assert_runs(&scripted, &[], "S set docked");
    assert_runs(&scripted, &["--enum", "IDLE=0,DOCKED=2"], "S set docked");
    assert_runs(&xml(switch, ""), &["--enum", "DOCKED=2", "--set", "mode=2"], "S docked");
    assert_runs(&xml(switch, ""), &["--set", "{mode} = IDLE"], "S idle");
    let inner = "<BehaviorTree ID='Inner'><ScriptCondition name='low' code='level &lt; LOW'/></BehaviorTree>";
    let nested = xml("<SubTree ID='Inner'/>", inner);
    assert_runs(&nested, &["--enum", "LOW=3", "--set", "level=2.5"], "S low");
    assert_runs(&nested, &["--enum", "LOW=3", "--set", "level=LOW"], "F low");
}

#[test]
fn an_unset_entry_is_listed_and_a_value_with_no_place_is_an_error() {
    let desk = Desk::with(&[("t.xml", &xml("<Drive _skipIf='battery == 0'/>", ""))]);
    assert_eq!(desk.storm(&["tree", "run", "t.xml", "--json"]).end()["unset"], json!(["battery"]));
    for (option, value, says) in [
        ("--set", "batery=1", "did you mean `battery`"),
        ("--mock", "Drve=F", "did you mean `Drive`"),
        ("--mock", "Drive=FAILURE", "the letters S, F, R and K"),
        ("--enum", "LOW=0.5", "whole number"),
    ] {
        assert_says(desk.storm(&["tree", "run", "t.xml", option, value]).exits(2).stderr, &[says]);
    }
}

#[test]
fn an_unknown_leaf_s_outputs_get_stand_ins() {
    let body = r#"<Sequence><Count total="{n}" choice="{choice}" limit="{limit}"/>
        <ScriptCondition name="test" code="n + 1 == 1 && choice != 'kick'"/></Sequence>"#;
    assert_runs(&xml(body, ""), &[], "S Count test");
    assert_runs(&xml(body, ""), &["--set", "choice=kick"], "F Count test");
    let model = "<TreeNodesModel><Action ID='Count'><input_port name='limit'/></Action></TreeNodesModel>";
    let run = Desk::with(&[("t.xml", &xml(body, model))]).storm(&["tree", "run", "t.xml", "--json"]).exits(0);
    assert_eq!(run.end()["stand_ins"], json!(["choice", "n"]));
}

#[test]
fn an_unknown_parent_is_a_sequence_only_with_a_warning() {
    let desk = Desk::with(&[("t.xml", &xml("<Utility><a/><b/></Utility>", ""))]);
    let run = desk.storm(&["tree", "run", "t.xml", "--json"]).exits(0);
    assert_eq!(run.end()["sequences"], json!(["Utility"]));
    assert_says(run.stderr, &["t.xml:2", "`Utility`", "`Sequence`"]);
}

#[test]
fn a_version_3_file_may_have_its_own_sleep_and_an_old_model() {
    let text =
        "<root><BehaviorTree ID='T'><Action ID='Sleep' seconds='2'/></BehaviorTree><TreeNodeModel/></root>";
    assert_runs(text, &[], "S Sleep");
    let modern = Desk::with(&[("t.xml", &xml("<Sleep seconds='2'/>", ""))]);
    modern.storm(&["tree", "check", "t.xml"]).exits(2);
}
