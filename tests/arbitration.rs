use crate::support::{Desk, assert_says};

/// Ana stands beside the wrench and always comes first on the line, so any bias would be hers.
const SCENARIO: &str = r#"
[objects]
ana = { is = "human", at = [0, 0, 0.7] }
ben = { is = "human", at = [4, 0, 4] }
cho = { is = "human", at = [-4, 0, 4] }
bench = { is = "bench" }
wrench = { is = "wrench", on = "bench" }
"#;

fn winners(desk: &Desk, actors: &[&str], contests: usize, seed: usize) -> Vec<String> {
    let requests: Vec<String> = actors.iter().map(|actor| format!("{actor} grasp wrench")).collect();
    let returns: Vec<String> = actors.iter().map(|actor| format!("{actor} put wrench bench")).collect();
    let script = format!("try {}\nshow wrench.holder\ntry {}\n", requests.join(" & "), returns.join(" & "))
        .repeat(contests);
    let run = desk
        .piping(&["run", "s.toml", "--script", "-", "--json", "--seed", &seed.to_string()], &script)
        .exits(0);
    run.results().iter().map(|holder| holder.as_str().unwrap().to_owned()).collect()
}

fn wins(winners: &[String], actor: &str) -> usize {
    winners.iter().filter(|winner| *winner == actor).count()
}

#[test]
fn one_gets_the_wrench_and_the_other_is_told_why_not() {
    let run = Desk::with(&[("s.toml", SCENARIO)])
        .play("s.toml", "ana grasp wrench & ben grasp wrench\nshow wrench.holder\n")
        .exits(1);
    let ([refused], winner) = (&run.events("refused")[..], &run.results()[0]) else { panic!("{run:?}") };
    assert_ne!(&refused["actor"], winner);
    assert_eq!((refused["code"].as_str(), refused["tick"].as_u64()), (Some("taken"), Some(1)));
    assert_says(&refused["reason"], &[winner.as_str().unwrap(), "wrench"]);
}

#[test]
fn repeated_contests_are_shared_evenly() {
    let desk = Desk::with(&[("s.toml", SCENARIO)]);
    let two = winners(&desk, &["ana", "ben"], 100, 0);
    assert_eq!([wins(&two, "ana"), wins(&two, "ben")], [50, 50]);
    let three = winners(&desk, &["ana", "ben", "cho"], 30, 0);
    assert_eq!(["ana", "ben", "cho"].map(|actor| wins(&three, actor)), [10, 10, 10]);
}

#[test]
fn a_first_contest_depends_on_the_seed_and_not_on_the_order_of_the_line() {
    let desk = Desk::with(&[("s.toml", SCENARIO)]);
    let firsts =
        |actors: &[&str]| (0..4).flat_map(|seed| winners(&desk, actors, 1, seed)).collect::<Vec<String>>();
    let forwards = firsts(&["ana", "ben"]);
    assert_eq!(wins(&forwards, "ana"), 2);
    assert_eq!(forwards, firsts(&["ben", "ana"]));
}
