//! Lengths that follow from an object's own fields, as a spanner's jaw does from its size. Each is worked out
//! once, when the stage is built, so it costs nothing in a frame.

use std::sync::Arc;

use glam::Vec3;
use storm_world::catalog::PackId;
use storm_world::{Dimension, ValueType};

use crate::tree::{Item, Text, Toml};

const LENGTH: ValueType = ValueType::quantity(Dimension::LENGTH);
const LENGTH_KEYS: [&str; 5] = ["at", "size", "step", "about", "height"];
/// A count that comes from a field cannot be checked as the file is read, so it is cut off here.
const MOST_COPIES: f64 = 100.0;

/// A part of a file in which some lengths may be expressions.
pub(super) struct Measured {
    item: Item,
    /// The item is itself a list of lengths, and not a table or a list of tables.
    is_vector: bool,
    pub(super) pack: PackId,
    /// The expressions, each with its expected type.
    pub(super) measures: Vec<(Text, ValueType)>,
}

/// A key such as `grip`, with the scale that later sizes have put on it.
#[derive(Clone)]
pub(super) struct Point {
    pub(super) written: Arc<Measured>,
    pub(super) growth: Vec3,
}

impl Measured {
    /// Also returns the item with a number in place of each expression, so that the rest of it can be checked.
    pub(super) fn read(item: &Item, is_vector: bool, pack: PackId) -> (Self, Item) {
        let mut measures = Vec::new();
        let checked = substituted(item, is_vector.then_some(&LENGTH), &mut |text, expected| {
            measures.push((text, expected.clone()));
            1.0
        });
        (Self { item: item.clone(), is_vector, pack, measures }, checked)
    }

    /// The item, with the value of each expression in its place.
    pub(super) fn resolved(&self, value: impl Fn(&str) -> f64) -> Item {
        substituted(&self.item, self.is_vector.then_some(&LENGTH), &mut |text, expected| {
            let value = value(&text.value);
            if *expected == LENGTH { value } else { value.floor().clamp(0.0, MOST_COPIES) }
        })
    }
}

fn substituted(
    item: &Item,
    expected: Option<&ValueType>,
    value: &mut impl FnMut(Text, &ValueType) -> f64,
) -> Item {
    let substitute = match (&item.value, expected) {
        (Toml::Text(text), Some(expected)) if text.contains("self.") => {
            Toml::Number(value(Text { value: text.clone(), origin: item.origin.clone() }, expected))
        }
        (Toml::List(items), _) => {
            Toml::List(items.iter().map(|item| substituted(item, expected, value)).collect())
        }
        (Toml::Table(entries), _) => {
            let entry = |(key, item): &(Text, Item)| {
                let length = LENGTH_KEYS.contains(&key.value.as_str()).then_some(LENGTH);
                let expected = length.or((key.value == "count").then_some(ValueType::NUMBER));
                (key.clone(), substituted(item, expected.as_ref(), value))
            };
            Toml::Table(entries.iter().map(entry).collect())
        }
        (other, _) => other.clone(),
    };
    Item { value: substitute, origin: item.origin.clone() }
}
