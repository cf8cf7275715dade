//! Any text, read as any kind of quantity, gives a finite value or an error that can be shown.

#[path = "../../../../tests/fuzzing.rs"]
mod fuzzing;

use storm_world::Unit;

use super::*;
use crate::{Origin, SourceFile};

const SEEDS: [&str; 10] = [
    "40 N·m",
    "-1.5e3 mm",
    "90 ft-lb",
    "212 °F",
    "5 L/min",
    "9.81 m/s^2",
    "45°",
    "80 %",
    "2 * (3 ft + 4 in) / 7",
    "max(1 min, 20 s) - sqrt(4 m2) / 1 m/s",
];
const SCRAPS: [&str; 40] = [
    "m", "mm", "km", "in", "ft", "lb", "s", "min", "h", "deg", "°", "°C", "bar", "Nm", "µ", "%", "/", "·",
    "*", "-", "+", "^", "²", "^4", ".", ",", "_", "e", "e308", "e-320", "1", "0", "9", "1/2", "(", ")", "'",
    "\"", " ", "\u{a0}",
];

/// A value that is the whole of its file.
fn item(value: Toml, text: &str) -> Item {
    let file = SourceFile::new("test.toml", text, 1);
    Item { value, origin: Origin { span: 0..file.text.len(), file } }
}

fn in_unit(unit: &str) -> ValueType {
    ValueType { unit: Unit::parse(unit).unwrap(), ..ValueType::NUMBER }
}

fn check(text: &str) {
    let item = item(Toml::Text(text.to_owned()), text);
    let units = ["", "Nm", "°C", "L/min", "m/s2"]
        .map(|unit| quantity(&item, &in_unit(unit)).map(|value| value.as_number()));
    let others = [metres(&item), turn(&item).map(|turn| turn.y), ticks(&item).map(|ticks| ticks as f64)];
    for result in units.into_iter().chain(others) {
        match result {
            Ok(number) => assert!(number.is_finite(), "{text:?} is {number}"),
            Err(error) => {
                let Origin { file, span } = error.origin.as_ref().unwrap();
                assert!(file.text.get(span.clone()).is_some(), "{error:?}");
                assert!(error.render(false).starts_with("error"));
            }
        }
    }
    // A field's or a model's `unit` goes to this parser alone.
    if let Ok(unit) = Unit::parse(text) {
        assert!(unit.to_si(1.0).is_normal(), "{text:?} is {unit:?}");
    }
}

#[test]
fn mangled_quantities_give_a_finite_value_or_an_error() {
    for seed in SEEDS {
        fuzzing::fuzz(seed, &SCRAPS, |bytes| check(&String::from_utf8_lossy(bytes)));
    }
}

#[test]
fn random_text_gives_a_finite_value_or_an_error() {
    fuzzing::fuzz(SEEDS.concat(), &SCRAPS, |bytes| {
        // The hash of each mangled seed serves as random bytes.
        let [length, rest @ ..] = *blake3::hash(bytes).as_bytes();
        let random = &rest[..usize::from(length % 12)];
        let scraps: String = random.iter().map(|byte| SCRAPS[usize::from(*byte) % SCRAPS.len()]).collect();
        check(&String::from_utf8_lossy(random));
        check(&scraps);
        check(&format!("1{scraps}"));
    });
}

#[test]
fn the_advice_for_a_number_with_no_unit_is_valid_toml() {
    let help = |value, text| quantity(&item(value, text), &in_unit("bar")).unwrap_err().help.unwrap();
    assert_eq!(help(Toml::Number(-2.5), "-2.5"), "for example `\"-2.5 bar\"`");
    assert_eq!(help(Toml::Text("2.5".to_owned()), "2.5"), "for example `2.5 bar`");
}

#[test]
fn a_unit_too_small_or_too_large_for_a_number_is_refused() {
    for factor in ["mm^4", "km^4"] {
        let unit = [factor; 40].join("·");
        assert!(Unit::parse(&unit).is_err());
        check(&format!("1 {unit}"));
    }
}
