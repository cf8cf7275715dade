//! Seeded property tests of the expression and quantity parsers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Syntax, constant};
use crate::{Problem, Unit};

const PIECES: &str = "( ) [ ] , : ? . .. ; := = == != < <= > && || ! + - * / % ^ \" ' ` “ ” \\ # _ 0 1 2.5 1e308 1e-320 1,5 \
    1/2 ½ 9999999999999999999 m mm Nm N·m ft-lb psi bar °C °F deg s min tick L/min m2 m^-99 µm é true false none all any \
    in min( max( abs( round( sqrt( clamp( count( x self \n \u{a0} \0";

fn runner() -> TestRunner {
    let cases = std::env::var("STORM_CASES").map_or(5000, |cases| cases.parse().unwrap());
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn jumbles() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(PIECES.split(' ').chain([" "; 20]).collect::<Vec<_>>());
    prop::collection::vec(pieces, 0..10).prop_map(|pieces| pieces.concat())
}

fn value(text: &str) -> Result<f64, Problem> {
    Ok(constant(&Syntax::parse(text)?, None)?.0.as_number())
}

/// Sums and products of small whole numbers, each with its value.
fn arithmetic() -> impl Strategy<Value = (String, f64)> {
    (0..10_u8).prop_map(|number| (number.to_string(), f64::from(number))).prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..3).prop_map(|((left, one), (right, other), operator)| match operator {
            0 => (format!("{left} + {right}"), one + other),
            1 => (format!("{left} - ({right})"), one - other),
            _ => (format!("({left}) * ({right})"), one * other),
        })
    })
}

#[test]
fn any_text_gives_a_finite_value_or_an_error_that_points_into_it() {
    let test = |text: String| {
        match value(&text) {
            Ok(number) => prop_assert!(number.is_finite()),
            Err(problem) => prop_assert!(text.get(problem.span.clone()).is_some(), "{problem:?}"),
        }
        Ok(())
    };
    runner().run(&jumbles(), test).unwrap();
}

#[test]
fn arithmetic_has_its_usual_value() {
    let test = |(text, expected): (String, f64)| {
        prop_assert_eq!(value(&text).unwrap(), expected);
        Ok(())
    };
    runner().run(&arithmetic(), test).unwrap();
}

#[test]
fn a_unit_that_is_read_is_printed_as_the_same_unit() {
    let test = |text: String| {
        if let Ok(unit) = Unit::parse(&text) {
            let again = Unit::parse(&unit.symbol()).unwrap();
            prop_assert_eq!((again.dimension, again.to_si(3.0)), (unit.dimension, unit.to_si(3.0)));
        }
        Ok(())
    };
    runner().run(&jumbles(), test).unwrap();
}
