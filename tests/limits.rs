//! Small files that would spell out to something vast are refused, and the message has the limit.

use crate::support::{Desk, assert_says};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn absurd_depth_is_refused_and_not_a_crash() {
    let desk = Desk::new();
    for line in [
        "(".repeat(100_000),
        "!".repeat(100_000),
        "1+".repeat(100_000),
        "1<".repeat(100_000),
        format!("ana{}", ".owner".repeat(100_000)),
    ] {
        assert_says(
            desk.play("workshop/plug", &format!("expect {line}1\n")).exits(1).events("error")[0].clone(),
            &["at most"],
        );
    }
    desk.write(
        "chain.toml",
        (0..5000).map(|number| format!("[types.t{number}]\nis = 't{}'\n", number + 1)).collect::<String>(),
    );
    desk.write(
        "bomb.toml",
        (0..40)
            .map(|number| {
                format!("[types.t{}]\nparts.a.is = 't{number}'\nparts.b.is = 't{number}'\n", number + 1)
            })
            .collect::<String>()
            + "[types.t0]\n[objects]\nx.is = 't40'",
    );
    for name in ["chain.toml", "bomb.toml"] {
        assert_says(desk.storm(&["check", name]).exits(2).stderr, &["at most"]);
    }
}

#[test]
fn a_vast_scenario_is_refused() {
    let chain = |key: &str| {
        lines(5000, |own| format!("[types.t{}]\n{key} = 't{own}'\n", own + 1))
            + "[types.t0]\n[objects]\nx.is = 't5000'"
    };
    let many = "is = 'thing', count = 1000000, area = [9000, 9000]";
    for (text, limit) in [
        (chain("is"), "nest 64 deep"),
        (
            lines(1001, |own| format!("objects.x{} = {{ is = 'thing', on = 'x{own}' }}\n", own + 1))
                + "objects.x0.is = 'thing'",
            "pile can have 1000",
        ),
        (chain("parts.a.is"), "nest 64 deep"),
        (lines(20_001, |own| format!("[types.t{own}]\n")), "20000 types"),
        ("[objects]\nx = { is = 'thing', count = 4000000000, area = [9, 9] }".to_owned(), "2000000 objects"),
        (format!("[objects]\n{} = {{ {many} }}", "x".repeat(100_000)), "200 characters"),
        (format!("[objects]\nx = {{ is = 'thing', label = '{}' }}", "x".repeat(201)), "200 characters"),
    ] {
        assert_says(Desk::with(&[("s.toml", &text)]).storm(&["check", "s.toml"]).exits(2).stderr, &[limit]);
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let text = format!(
        "[objects]\n{}",
        lines(5000, |own| format!("box{own} = {{ is = 'thing', on = 'bax{own}' }}\n"))
    );
    let errors =
        Desk::with(&[("s.toml", &text)]).storm(&["check", "s.toml", "--json"]).exits(2).events("error");
    assert_eq!(errors.len(), 201);
    assert_says(&errors[200]["message"], &["first 200"]);
}

#[test]
fn a_vast_effect_is_refused() {
    let domain = "(define (domain d) (:predicates (p ?a ?b ?c ?d))
        (:action go :parameters () :effect (forall (?a ?b ?c ?d) (p ?a ?b ?c ?d))))";
    let problem = format!(
        "(define (problem p) (:domain d) (:objects {}) (:init) (:goal (and)))",
        lines(200, |own| format!("o{own} "))
    );
    let desk = Desk::with(&[("d.pddl", domain), ("p.pddl", &problem), ("plan", "(go)")]);
    let run = desk.storm(&["story", "plan", "--domain", "d.pddl", "--problem", "p.pddl"]).exits(2);
    assert_says(run.stderr, &["1000000 facts"]);
}

#[test]
fn a_tree_that_doubles_at_each_level_is_refused_once() {
    let tree = |own: usize| {
        let twice = format!("<SubTree ID='t{}'/>", own + 1).repeat(2);
        format!("<BehaviorTree ID='t{own}'><Sequence>{twice}</Sequence></BehaviorTree>")
    };
    let text = format!(
        "<root BTCPP_format='4'>{}<BehaviorTree ID='t60'><AlwaysSuccess/></BehaviorTree></root>",
        lines(60, tree)
    );
    let errors =
        Desk::with(&[("t.xml", &text)]).storm(&["tree", "check", "t.xml", "--json"]).exits(2).events("error");
    assert_eq!(errors.len(), 1);
    assert_says(&errors[0]["message"], &["50000 nodes"]);
}

#[test]
fn a_deep_message_is_refused() {
    let deep = format!("title = {}", "{".repeat(1_000_000));
    let desk = Desk::with(&[("s.toml", "[objects]\nx.is = 'thing'"), ("s.fr.ftl", &deep)]);
    assert_says(desk.storm(&["check", "s.toml"]).exits(2).stderr, &["500 brackets"]);
}
