//! The table `cameras`.
use storm_protocol::Viewpoint;

use crate::keys;
use crate::quantity;
use crate::tree::{Item, Log, Text, Toml};

/// Each camera's name, viewpoint and weight.
pub(super) fn cameras(scenario: &Item, log: &mut Log) -> Vec<(String, Viewpoint, f32)> {
    let weight = |item: &Item| match item.value {
        Toml::Number(weight) if (0.0..=1000.0).contains(&weight) => Ok(weight as f32),
        _ => Err(item.expected("a weight from 0 to 1000")),
    };
    let entries = log.entries(scenario, "cameras").iter();
    let read = |(name, table): &(Text, Item)| {
        Some((name.value.clone(), camera(table, log)?, log.read(table, "weight", weight).unwrap_or(1.0)))
    };
    entries.filter_map(read).collect()
}

fn camera(table: &Item, log: &mut Log) -> Option<Viewpoint> {
    log.check_keys(table, &keys::CAMERA);
    let fov = |item: &Item| {
        let radians = quantity::turn(item)?.y as f32;
        let is_valid = (1.0..=150.0).contains(&radians.to_degrees().round());
        is_valid.then_some(radians).ok_or_else(|| item.error("expected 1 to 150 degrees"))
    };
    let fov = log.read(table, "fov", fov).unwrap_or(Viewpoint::DEFAULT_FOV);
    let incomplete = || table.error("a camera needs an `at`, and a `target` somewhere else");
    let (at, target) = log.ok_or_record(table.get("at").zip(table.get("target")).ok_or_else(incomplete))?;
    let [eye, target] = [at, target].map(|item| Some(log.ok_or_record(quantity::position(item))?.as_vec3()));
    let viewpoint = Viewpoint { eye: eye?, target: target?, fov };
    log.ok_or_record((eye != target).then_some(viewpoint).ok_or_else(incomplete))
}
