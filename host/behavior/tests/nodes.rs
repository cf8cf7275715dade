//! What the built-in nodes do, tick by tick.

use crate::support::runs;

#[test]
fn a_skipped_child_of_parallel_hangs_nothing() {
    runs("<Parallel>(.a K)(.b RRS)</Parallel>", "", "R a b | R a b | S a b");
    runs("<Parallel success_count='2'>(.a K)(.b RS)</Parallel>", "", "R a b | F a b");
    runs("<ParallelAll>(.a K)(.b K)</ParallelAll>", "", "K a b");
}

#[test]
fn a_halt_fires_on_halted_once_and_post_never() {
    let body = "<Sequence><Script name='s' code='halts := 0; posts := 0'/>
        <ReactiveFallback>(.go FFS)<Sequence _onHalted='halts += 1' _post='posts += 1'>(.done S)(.work R)</Sequence></ReactiveFallback>
        <ScriptCondition name='c' code='halts == 1 && posts == 0'/></Sequence>";
    runs(body, "", "R s go done work | R go work | S go c -work");
}

#[test]
fn a_halted_precondition_tests_again() {
    let body = "<Sequence><Script name='s' code='ok := true'/><Repeat num_cycles='2'><ReactiveFallback>(.go FSF)
        <Precondition if='ok' else='SUCCESS' _onHalted='ok = false'>(.work R)</Precondition></ReactiveFallback></Repeat></Sequence>";
    runs(body, "", "R s go work | S go go -work");
}

#[test]
fn subtrees_keep_their_own_constants_and_take_their_defaults() {
    let more = "<BehaviorTree ID='Add'><Script name='add' code='sum += step'/></BehaviorTree>
        <TreeNodesModel><SubTree ID='Add'><input_port name='step' type='int' default='100'/><inout_port name='sum'/></SubTree></TreeNodesModel>";
    let body = "<Sequence><Script name='s' code='sum := 0'/><Repeat num_cycles='2'><Sequence>
        <SubTree ID='Add' step='1' _autoremap='true'/><SubTree ID='Add' step='10' _autoremap='true'/><SubTree ID='Add' sum='{=}'/>
        </Sequence></Repeat><ScriptCondition name='c' code='sum == 222'/></Sequence>";
    runs(body, more, "R s add add add | S add add add c");
}

#[test]
fn the_library_s_other_nodes_do_as_it_documents() {
    let set = "<SetBlackboard name='set' output_key='k' value='2'/>";
    for (body, expected) in [
        (
            &*format!(
                "<Sequence>{set}<Switch2 variable='{{k}}' case_1='1' case_2='2'>(.a S)(.b F)(.c S)</Switch2></Sequence>"
            ),
            "F set b",
        ),
        ("<TryCatch>(.a S)(.b RF)(.c S)(.catch RS)</TryCatch>", "R a b | R b catch | F catch"),
        ("<Timeout msec='100'>(.a R)</Timeout>", "R a | R a | R a | F -a"),
        ("<Delay delay_msec='66'>(.a S)</Delay>", "R | R | S a"),
        ("<Sleep name='z' msec='66'/>", "R z | R z | S z"),
        ("<Sequence><RunOnce>(.a S)</RunOnce>(.b S)</Sequence>", "S a b | S b"),
        ("<LoopInt queue='3;4' value='{v}'><ScriptCondition name='c' code='v == 3'/></LoopInt>", "R c | F c"),
        (
            "<Sequence><Mock name='a' returns='S' _skipIf='true'/><Mock name='b' returns='S' _failureIf='1 > 0'/></Sequence>",
            "F",
        ),
        (
            &*format!(
                "<Sequence>{set}<Parallel><Mock name='a' returns='R' _while='k == 2'/><Mock name='b' returns='RS' _onSuccess='k = 3'/></Parallel></Sequence>"
            ),
            "R set a b | R a b | S -a",
        ),
        (
            &*format!(
                "<Sequence><RunOnce>{set}</RunOnce><SkipUnlessUpdated entry='{{k}}'>(.a S)</SkipUnlessUpdated>(.b S)</Sequence>"
            ),
            "S set a b | S b",
        ),
        ("<Race>(.a R)(.b RF)(.c R)</Race>", "R a b c | F a b -a -c"),
        ("<SequenceShuffle weights='0;1'>(.a S)(.b S)</SequenceShuffle>", "S b | S b | S b"),
        ("<ForEach items='{[1, 2, 3]}'>(.a RS)</ForEach>", "R a a a | S a a a"),
    ] {
        runs(body, "", expected);
    }
}

#[test]
fn a_tree_that_loops_at_once_cannot_hang_a_tick() {
    runs(
        "<Repeat num_cycles='-1'><RetryUntilSuccessful num_attempts='-1'>(.a FS)</RetryUntilSuccessful></Repeat>",
        "",
        "R a | R a a | R a a",
    );
}
