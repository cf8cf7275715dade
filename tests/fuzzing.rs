//! Seeded mutation fuzzing, which the parsers' crates include by path. `STORM_CASES` sets the number of cases.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

const COMMON_SCRAPS: [&str; 11] =
    ["", " ", "\n", "\0", "é", "0", "-1", "1e999", "4294967295", "18446744073709551615", "nan"];

pub(crate) fn runner() -> TestRunner {
    let cases = std::env::var("STORM_CASES").map_or(200, |cases| cases.parse().expect("a number of cases"));
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::XorShift))
}

/// Gives `parse` many mangled copies of `seed`, and fails with the copy on which it panics. `scraps` are pieces
/// of the format's syntax.
pub(crate) fn fuzz(seed: impl AsRef<[u8]>, scraps: &[&'static str], parse: impl Fn(&[u8])) {
    let scraps = prop::sample::select([scraps, &COMMON_SCRAPS].concat());
    let edits = prop::collection::vec((0..6_u8, any::<[usize; 2]>(), scraps), 1..4);
    let mangled = |edits: &[Edit]| edits.iter().fold(seed.as_ref().to_vec(), apply);
    let result = runner().run(&edits, |edits| {
        parse(&mangled(&edits));
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, edits)) = &result {
        panic!("{reason}, on:\n{}", String::from_utf8_lossy(&mangled(edits)));
    }
    assert!(result.is_ok(), "{result:?}");
}

/// The kind of edit, two places, and a scrap.
type Edit = (u8, [usize; 2], &'static str);

/// Most edits keep the syntax whole, so that the input gets past the first stage of a parser.
fn apply(mut bytes: Vec<u8>, (kind, places, scrap): &Edit) -> Vec<u8> {
    let [start, other] = places.map(|place| place % (bytes.len() + 1));
    let around = |at: usize, is_part: fn(&u8) -> bool| -> Range<usize> {
        let before = bytes[..at].iter().rev().take_while(|byte| is_part(byte)).count();
        at - before..at + bytes[at..].iter().take_while(|byte| is_part(byte)).count()
    };
    let word = |at| around(at, |byte| byte.is_ascii_alphanumeric() || b"_?".contains(byte));
    let line = |at| around(at, |byte| *byte != b'\n');
    let (range, new) = match kind {
        0 => (line(start), bytes[line(other)].to_vec()),
        1 | 2 => (word(start), bytes[word(other)].to_vec()),
        3 => (word(start), scrap.as_bytes().to_vec()),
        4 => (start..bytes.len().min(start + 1), vec![places[1] as u8]),
        _ => (start..bytes.len().min(start + places[1] % 12), scrap.as_bytes().to_vec()),
    };
    bytes.splice(range, new);
    bytes
}
