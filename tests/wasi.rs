//! A component that rustc built for `wasm32-wasip2` loads, and gets nothing from the system.

use crate::support::{Desk, Run, assert_says, file};

fn probe(objects: &str, script: &str) -> Run {
    let text = format!("plugins = ['{}']\n[objects]\n{objects}", file("tests/fixtures/wasi_probe.wasm"));
    Desk::with(&[("s.toml", &text), ("notes.txt", "secret")]).play("s.toml", script).exits(0)
}

#[test]
fn clocks_chance_and_the_environment_are_the_same_in_every_run() {
    let objects = "a.with.probe.how = 'clock'\nb.with.probe.how = 'random'\nc.with.probe.how = 'env'\n";
    let [one, other] = [(); 2].map(|()| probe(objects, "expect a.seen == 0 && b.seen > 0 && c.seen == 0\n"));
    assert!(one.events("fault").is_empty());
    assert_eq!(one.end()["hash"], other.end()["hash"]);
}

#[test]
fn what_it_prints_is_logged_under_its_name() {
    let run = probe("a.with.probe.how = 'print'", "");
    assert_says(
        &run.stderr,
        &["INFO to standard output plugin=\"wasi_probe\"", "WARN to standard error plugin=\"wasi_probe\""],
    );
    assert!(!run.stdout.contains("standard output"));
}

#[test]
fn each_attempt_on_the_system_is_stopped_and_named() {
    let causes = [
        ("file", "use a file"),
        ("socket", "use a socket"),
        ("sleep", "sleep"),
        ("exit", "exit"),
        ("flood", "flooded"),
    ];
    for (how, cause) in causes {
        let run = probe(&format!("a.with.probe.how = '{how}'"), "wait 1 s\n");
        assert_says(&run.events("fault")[0]["message"], &[cause]);
        assert!(run.stderr.lines().count() <= 64);
    }
}
