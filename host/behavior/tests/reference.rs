//! Trees behave as they do in BehaviorTree.CPP.

use crate::support::{run, runs, xml};

/// Runs each script, and requires that its test holds and that the opposite does not.
#[track_caller]
fn assert_scripts(cases: &[(&str, &str)]) {
    for (script, test) in cases {
        let body = format!(
            r#"<Sequence><Script name="s" code="{script}"/><ScriptCondition name="yes" code="{test}"/>
            <ScriptCondition name="no" code="!({test})"/></Sequence>"#
        );
        runs(&body, "", "F s yes no");
    }
}

#[test]
fn a_flag_is_a_number() {
    assert_scripts(&[
        ("n := 0; n += (2 > 1)", "n == 1"),
        ("a := 3; n := (a > 1) * 5", "n == 5"),
        ("a := true; b := true; n := a + b", "n == 2 && true + true == 2 && -a == -1 && ~false == -1"),
        ("x := 2", "x != true && x > true && (x & true) == 0 && (x | true) == 3"),
        ("a := true; b := false", "b < a && false < true && (a ^ b) && !a + 1 == 1 && a - b == 1"),
    ]);
}

#[test]
fn a_text_is_compared_with_a_number_by_its_value() {
    assert_scripts(&[
        ("x := 9", "x < '10' && '10' > x && 9 < '10'"),
        ("x := 1.5", "x == '1.50' && x != 'many'"),
        ("x := '9'", "x > '10' && x < 10"),
        ("x := 1; y := 'false'", "x == 'true' && y == 0 && y == false && y < x"),
        ("x := true", "x == '1' && x != '2' && x == 'true'"),
        ("x := 1 / 3", "x == 0.3333333 && x != 0.333333"),
    ]);
}

#[test]
fn a_choice_keeps_its_branch_s_type_and_a_join_keeps_digits() {
    assert_scripts(&[
        ("x := 5; y := true ? x : 'none'; z := true ? x : false", "y + y == 10 && z == 5"),
        ("y := 1 > 2 ? 1 : 'no'", "y == 'no'"),
        (
            "x := 12345.4; s := 'at ' .. x; s += '!'",
            "s == 'at 12345.4!' && 'n' .. 1234567890123 == 'n1234567890123'",
        ),
    ]);
}

#[test]
fn an_assignment_is_a_value() {
    assert_scripts(&[
        ("a := b := 2", "a == 2 && b == 2"),
        ("b := 1; a := 1; a += b *= 3", "a == 4 && b == 3"),
        ("a := 1; c := a + (a := 10) + -(b := 2)", "c == 9 && a == 10"),
        ("a := 0; b := 0; a == 0 ? (a := 1) : (b := 1)", "a == 1 && b == 0"),
    ]);
}

#[test]
fn statements_need_no_semicolon() {
    assert_scripts(&[
        ("a := 1\n b := 2", "a + b == 3"),
        ("m := 1 s := 2 m += 3 s *= 2", "m == 4 && s == 4"),
        ("a := 1\r\n(b := 2)\r\nd := 2 m", "b == 2 && d == 200 cm"),
    ]);
    runs("<ScriptCondition name='c' code='n := 2; n > 1'/>", "", "S c");
    runs("<ScriptCondition name='c' code='m := 2\n m > 3'/>", "", "F c");
    runs(
        "<Precondition if='n := 2; n > 1'><Mock name='a' returns='S' _skipIf='n += 1; n > 3'/></Precondition>",
        "",
        "S a",
    );
}

#[test]
fn a_switch_compares_whole_numbers_and_whole_texts() {
    for (value, case, chosen) in [
        ("12345.4", "12345", "other"),
        ("0.1 + 0.2", "0.3", "one"),
        ("1 / 3", "0.333333", "one"),
        ("'5.0'", "5", "one"),
        ("'5m'", "5", "other"),
        ("true", "1", "one"),
        ("50 cm", "0.5 m", "one"),
    ] {
        let body = format!(
            r#"<Sequence><Script name="s" code="x := {value}"/>
            <Switch2 variable="{{x}}" case_1="{case}" case_2="7">(.one S)(.two S)(.other S)</Switch2></Sequence>"#
        );
        runs(&body, "", &format!("S s {chosen}"));
    }
}

#[test]
fn a_parallel_tries_a_skipped_child_again() {
    runs("<Parallel>(.a KS)(.b RRS)</Parallel>", "", "R a b | R a b | S b");
    runs("<ParallelAll>(.a KF)(.b RRS)</ParallelAll>", "", "R a b | R a b | F b");
    runs("<Parallel>(.a KRS)(.b RS)</Parallel>", "", "R a b | R a b | S a");
    runs("<Parallel success_count='0'>(.a R)(.b R)</Parallel>", "", "S a -a");
    // The tree would otherwise sleep through the time at which the child may start.
    let body = "<Parallel><Mock name='a' returns='F' _skipIf='time() &lt; 50 ms'/><Sleep name='z' msec='1 min'/></Parallel>";
    let ticks = run(&xml(body, ""), 4, 0).expect("a valid tree");
    assert!(ticks.iter().any(|tick| tick.starts_with('F')), "{ticks:?}");
}

#[test]
fn only_minus_one_repeats_for_ever() {
    runs("<Repeat num_cycles='-2'>(.x S)</Repeat>", "", "S | S");
    runs("<RetryUntilSuccessful num_attempts='-2'>(.x S)</RetryUntilSuccessful>", "", "F | F");
    runs("<Repeat num_cycles='-1'>(.x S)</Repeat>", "", "R x | R x | R x");
}

#[test]
fn a_repeat_reads_its_number_before_its_child_and_a_retry_after() {
    let counted = |start: &str, node: &str| {
        format!("<Sequence><Script name='s' code='n := {start}'/>{node}</Sequence>")
    };
    runs(&counted("1", "<Repeat num_cycles='{n}'><Script name='x' code='n += 1'/></Repeat>"), "", "S s x");
    runs(
        &counted("-1", "<Repeat num_cycles='{n}'><Script name='x' code='n = 1'/></Repeat>"),
        "",
        "R s x | S",
    );
    let retry = "<RetryUntilSuccessful num_attempts='{n}'><AlwaysFailure name='x' _post='n = 2'/></RetryUntilSuccessful>";
    runs(&counted("1", retry), "", "R s x | F x");
}

#[test]
fn a_loop_copies_a_text_and_uses_up_a_list() {
    let twice = |queue: &str, child: &str| {
        format!(
            r#"<Sequence><Script name="s" code="q := {queue}"/>
            <Repeat num_cycles="2"><LoopInt queue="{{q}}" value="{{v}}">{child}</LoopInt></Repeat></Sequence>"#
        )
    };
    runs(&twice("'1;2'", "(.x S)"), "", "R s x | R x | R x | R x | S");
    runs(&twice("'1;2'", r#"<Script name="x" code="q := '7'"/>"#), "", "R s x | R x | R x | S");
    runs(&twice("[1, 2]", "(.x S)"), "", "R s x | R x | S");
}

#[test]
fn a_number_that_is_passed_to_a_subtree_is_a_number() {
    let sum = r#"<BehaviorTree ID="Sum"><ScriptCondition name="c" code="a + b == 11.5 && a > b && c + c == 'xx'"/></BehaviorTree>"#;
    runs("<SubTree ID='Sum' a='10' b='1.5' c='x'/>", sum, "S c");
}

#[test]
fn a_sign_between_entries_is_arithmetic_unless_the_whole_is_an_entry() {
    let set = "<Script name='s' code='n := 4; k := 2'/>";
    for rounds in ["n-2", "n/2", "n-k"] {
        runs(
            &format!("<Sequence>{set}<Repeat num_cycles='{{{rounds}}}'>(.x S)</Repeat></Sequence>"),
            "",
            "R s x | S x",
        );
    }
    let one = "<BehaviorTree ID='One'><ScriptCondition name='c' code='v == 1'/></BehaviorTree>";
    runs(&format!("<Sequence>{set}<SubTree ID='One' v='{{n-3}}'/></Sequence>"), one, "S s c");
    let key = "<SetBlackboard name='key' output_key='n-k' value='1'/>";
    runs(&format!("<Sequence>{set}{key}<SubTree ID='One' v='{{n-k}}'/></Sequence>"), one, "S s key c");
}
