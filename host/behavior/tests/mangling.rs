//! Mangled trees and scripts may be refused, but cause no panic when they are compiled or run.

use crate::files::TREES;
use crate::fuzzing::fuzz;
use crate::support::{run, xml};

const BODY: &str = "<Parallel success_count='-1'>
<SetBlackboard output_key='k' value='2'/>
<Switch2 variable='{k}' case_1='1' case_2='2'>(.a S)(.b RS)(.c S)</Switch2>
<Timeout msec='100'><Delay delay_msec='33'>(.a R)</Delay></Timeout>
<Repeat num_cycles='{k}'><SubTree ID='Add' step='1' sum='{k}' _autoremap='true'/></Repeat>
<LoopInt queue='3;4' value='{v}'><Sleep msec='{v}' _skipIf='v == 3' _onHalted='k = 0'/></LoopInt>
<SequenceShuffle weights='2;1'>(.a S)(.b K)</SequenceShuffle>
<ForEach items='{[1, 2]}'><TryCatch>(.a RF)(.b S)</TryCatch></ForEach>
</Parallel>";
const MORE: &str = "<BehaviorTree ID='Add'><Script code='sum += step'/></BehaviorTree>
<TreeNodesModel><SubTree ID='Add'><input_port name='step' type='int' default='100'/><inout_port name='sum'/></SubTree></TreeNodesModel>";
const SCRIPT: &str = "a := b := 0x10; s := 'at ' .. a / 3\nq := [1, 2]; d := 2 m; a += b *= ~3 & 1
c := a > 1 && !(s == '1.5') ? (a = -1) : a ^ b | 2; d < 50 cm || time() > 1 s";
const XML_SCRAPS: [&str; 15] =
    ["<", ">", "/>", "</", "'", "=", "&", "&#x0;", "<!--", "<![CDATA[", "{", "}", "{=}", "{@k}", ";"];
const SCRIPT_SCRAPS: [&str; 14] = ["(", ")", "[", "]", "'", ":=", "?", ":", ";", "..", "@", "%", "`", "self"];

fn mangle(seed: &str) {
    fuzz(seed, &XML_SCRAPS, |bytes| try_to_run(&String::from_utf8_lossy(bytes)));
}

/// A refusal must point at a part of the text.
fn try_to_run(text: &str) {
    if let Err(refusal) = run(text, 5, 0) {
        assert!(text.get(refusal.span.clone()).is_some(), "{refusal:?}");
    }
}

#[test]
fn mangled_files_never_panic() {
    let trees = xml(BODY, MORE);
    run(&trees, 5, 0).expect("a valid tree");
    mangle(&trees);
    mangle(TREES);
}

#[test]
fn mangled_scripts_never_panic() {
    let file =
        |node: &str, code: &str| xml("<X/>", "").replace("<X/>", &format!("<{node} code=\"{code}\"/>"));
    run(&file("Script", SCRIPT), 1, 0).expect("a valid script");
    for node in ["Script", "ScriptCondition"] {
        fuzz(SCRIPT, &SCRIPT_SCRAPS, |bytes| try_to_run(&file(node, &String::from_utf8_lossy(bytes))));
    }
}
