//! Reading tree files, and writing a palette.

use crate::support::{Desk, assert_says};
use crate::trees::{assert_traces, pack, xml};

const GREET: &str = "<BehaviorTree ID='Greet'><Sleep msec='{pause}'/></BehaviorTree>
<TreeNodesModel><SubTree ID='Greet'><input_port name='who' type='actor'/><input_port name='pause' type='s' default='1 s'/></SubTree></TreeNodesModel>";

#[test]
fn a_fault_is_a_load_error_with_its_file_and_line() {
    for (body, says) in [
        ("<SubTree ID='T'/>", "itself"),
        ("<Repeat num_cycle='2'><AlwaysSuccess/></Repeat>", "did you mean `num_cycles`"),
        ("<SubTree ID='Greet' who='ana' paws='2 s'/>", "paws"),
        ("<SubTree ID='Greet' who='ana' pause='3 m'/>", "pause"),
        ("<SubTree ID='Greet' who='box'/>", "actor"),
        ("<SubTree ID='Greet' who='{[ana, ana]}'/>", "who"),
        ("<SubTree ID='Greet'/>", "who"),
        ("<Act speed='fast' ticks='1'/>", "fast"),
        ("<Inverter><AlwaysSuccess/><AlwaysSuccess/></Inverter>", "one child"),
        ("<Sequense><AlwaysSuccess/></Sequense>", "did you mean `Sequence`"),
        ("<ScriptCondition code='1 +'/>", ""),
        ("<Sequence name='a' name='b'><AlwaysSuccess/></Sequence>", "given twice"),
    ] {
        let scenario = "[objects]\nana = { is = 'human', behavior = 'T' }\nbox.is = 'thing'";
        let desk = pack(&xml(&format!("\n{body}"), GREET), scenario);
        let errors = desk.storm(&["run", "s.toml", "--for", "1s", "--json"]).exits(2).events("error");
        assert_says(&errors[0]["message"], &[says]);
        assert_says(&errors[0]["file"], &["t.xml"]);
        assert_eq!(errors[0]["line"], 3, "{body}");
    }
}

#[test]
fn version_3_includes_and_raw_ampersands_are_read() {
    let main = "\u{feff}<root main_tree_to_execute='T'>\r\n<include path='parts/sub.xml'/><include path='parts/sub.xml'/>
        <BehaviorTree ID='T'><SequenceStar><SetBlackboard name='set' output_key='outer' value='7'/><SubTree ID='Sub' inner='outer'/></SequenceStar></BehaviorTree></root>";
    let sub = "<root><BehaviorTree ID='Sub'><Parallel success_threshold='1'>
        <BlackboardCheckInt value_A='{inner}' value_B='7'><Action ID='Wave' _skipIf='1 < 2 && 2 < 1'/></BlackboardCheckInt></Parallel></BehaviorTree></root>";
    let desk = Desk::with(&[("t.xml", main), ("parts/sub.xml", sub)]);
    assert_traces(&desk, "t.xml", "R set | S Wave");
    assert_eq!(
        desk.storm(&["tree", "check", "t.xml", "--json"]).exits(0).end()["unknown"],
        serde_json::json!(["Wave"])
    );
}

#[test]
fn a_palette_has_nodes_verbs_and_trees_and_replaces_nothing_else() {
    let desk = pack(&xml("<AlwaysSuccess/>", GREET), "");
    desk.storm(&["tree", "palette", "--pack", ".", "-o", "palette.xml"]).exits(0);
    let palette = std::fs::read_to_string(desk.path("palette.xml")).unwrap();
    assert_says(
        palette,
        &[
            "<Condition ID=\"Above\"",
            "<Control ID=\"Race\"",
            "<Action ID=\"grasp\"",
            "<SubTree ID=\"Greet\"",
            "name=\"pause\"",
        ],
    );
    desk.storm(&["tree", "check", "palette.xml"]).exits(0);
    assert_says(
        desk.storm(&["tree", "palette", "--pack", ".", "-o", "trees/t.xml"]).exits(2).stderr,
        &["is not a palette"],
    );
}

#[test]
fn slips_and_wrong_units_are_still_load_errors() {
    for (body, says) in [
        ("<ScriptCondition code='n := 1; n = 2'/>", "this assigns"),
        ("<AlwaysSuccess _skipIf='(n = 2) || true'/>", "this assigns"),
        ("<ScriptCondition code='n > 1 (n) n'/>", "expected"),
        ("<ScriptCondition code='n > 1,5'/>", "comma"),
        ("<Script code='self.name = 1'/>", "its own entries"),
        ("<Script code='n := 1 m + true'/>", "expected"),
        ("<Script code='n := 1 + 1 s'/>", "unit"),
        (r#"<ScriptCondition code="1 + 1 == 'two'"/>"#, "cannot be used"),
    ] {
        let run = pack(&xml(body, ""), "objects.ana = { is = 'human', behavior = 'T' }")
            .storm(&["run", "s.toml", "--for", "1s", "--json"])
            .exits(2);
        assert_says(&run.events("error")[0]["message"], &[says]);
    }
}
