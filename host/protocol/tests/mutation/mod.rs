//! Damages lines of JSON, for the tests of their readers. `PROPTEST_CASES` makes a run longer.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

const EXTREMES: &str = r#"[0, 1, 2, 7, -1, 4294967295, 9223372036854775807, 18446744073709551615, 1e308, -1e308,
    1e-320, null, true, false, "", "é", "assess", "hint", "complete", "9999-12-30T00:00:00Z", [], {}, [null]]"#;

#[derive(Clone, Debug)]
enum Change {
    Replace(Index, Value),
    Remove,
    CopyTo(Index),
    SetByte(Index, u8),
    Cut(Index),
}

/// The JSON pointer of every value inside this one.
fn pointers(value: &Value, path: String) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..).map(|index| index.to_string()).zip(items).collect(),
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.clone(), child)).collect(),
        _ => Vec::new(),
    };
    let inner = children.into_iter().flat_map(|(key, child)| pointers(child, format!("{path}/{key}")));
    inner.chain([path.clone()]).collect()
}

fn apply(lines: &mut Vec<Vec<u8>>, line: usize, change: Change) -> Option<()> {
    let length = lines[line].len().max(1);
    match change {
        Change::Replace(place, value) => {
            let mut json: Value = serde_json::from_slice(&lines[line]).ok()?;
            let places = pointers(&json, String::new());
            *json.pointer_mut(place.get::<String>(&places))? = value;
            lines[line] = json.to_string().into_bytes();
        }
        Change::Remove => lines[line].clear(),
        Change::CopyTo(place) => lines.insert(place.index(lines.len()), lines[line].clone()),
        Change::SetByte(place, byte) => *lines[line].get_mut(place.index(length))? = byte,
        Change::Cut(place) => lines[line].truncate(place.index(length)),
    }
    Some(())
}

/// Calls `read` with damaged copies of the lines, and now and then with random bytes.
pub(crate) fn check(lines: &[&str], read: impl Fn(&[Vec<u8>])) {
    let extremes: Vec<Value> = serde_json::from_str(EXTREMES).expect("the list is JSON");
    let change = prop_oneof![
        12 => (any::<Index>(), select(extremes)).prop_map(|(place, value)| Change::Replace(place, value)),
        1 => Just(Change::Remove),
        4 => any::<Index>().prop_map(Change::CopyTo),
        1 => any::<(Index, u8)>().prop_map(|(place, byte)| Change::SetByte(place, byte)),
        1 => any::<Index>().prop_map(Change::Cut),
    ];
    let damaged = vec((any::<Index>(), change), 0..12).prop_map(|changes| {
        let mut lines: Vec<_> = lines.iter().map(|line| line.as_bytes().to_vec()).collect();
        for (line, change) in changes {
            let line = line.index(lines.len());
            apply(&mut lines, line, change);
        }
        lines
    });
    let inputs = prop_oneof![19 => damaged, 1 => vec(vec(any::<u8>(), 0..60), 0..4)];
    let config = Config { failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::default()));
    let outcome = runner.run(&inputs, |lines| {
        read(&lines);
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, lines)) = &outcome {
        panic!("{reason}\n{}", String::from_utf8_lossy(&lines.join(&b'\n')));
    }
    assert!(outcome.is_ok());
}
