//! The keys that say where hands, tools and parts meet an object.

use std::sync::Arc;

use glam::Vec3;
use storm_protocol::{Contact, Pose, Thing};
use storm_world::catalog::PackId;

use super::measure::{Measured, Point};
use super::pose;
use crate::tree::{Item, Log};
use crate::{keys, quantity};

const KEYS: [&str; 4] = ["grip", "contact", "tip", "release"];
const MOST_SIDES: u64 = 24;

/// The value of each of `KEYS`, as it is written.
#[derive(Clone, Default)]
pub(super) struct Points([Option<Point>; 4]);

impl Points {
    /// `growth` is the scale from the inherited size to the table's.
    pub(super) fn apply(&mut self, table: &Item, pack: PackId, growth: Vec3, log: &mut Log) {
        for (key, point) in KEYS.into_iter().zip(&mut self.0) {
            // A point that follows from fields describes the look that came with it.
            point.take_if(|point| table.has("look") && !point.written.measures.is_empty());
            point.iter_mut().for_each(|point| point.growth *= growth);
            if let Some(item) = table.get(key) {
                let (written, checked) = Measured::read(item, !matches!(key, "grip" | "contact"), pack);
                set(&mut Thing::default(), key, &checked, Vec3::ONE, log);
                *point = Some(Point { written: Arc::new(written), growth: Vec3::ONE });
            }
        }
    }

    pub(super) fn written(&self) -> impl Iterator<Item = &Measured> {
        self.0.iter().flatten().map(|point| &*point.written)
    }

    /// `value` gives each expression's value for this thing.
    pub(super) fn stage(&self, thing: &mut Thing, value: impl Fn(&str) -> f64) {
        for (key, point) in KEYS.into_iter().zip(&self.0) {
            if let Some(Point { written, growth }) = point {
                set(thing, key, &written.resolved(&value), *growth, &mut Log::default());
            }
        }
    }
}

fn set(thing: &mut Thing, key: &str, item: &Item, growth: Vec3, log: &mut Log) {
    let vector = |log: &mut Log| Some(log.ok_or_record(quantity::position(item))?.as_vec3() * growth);
    let placed = |allowed, log: &mut Log| {
        log.check_keys(item, allowed);
        let pose = pose(item, log);
        Pose { position: pose.position * growth, ..pose }
    };
    let sides = |item: &Item| match item.whole_number()? {
        sides @ ..=MOST_SIDES => Ok(sides as u8),
        _ => Err(item.error(format!("a contact can have {MOST_SIDES} sides at most"))),
    };
    match key {
        "grip" => thing.grip = Some(placed(&keys::GRIP, log)),
        "contact" => {
            let sides = log.read(item, "sides", sides).unwrap_or(Contact::DEFAULT_SIDES);
            thing.contact = Some(Contact { pose: placed(&keys::CONTACT, log), sides });
        }
        "tip" => thing.tip = vector(log).unwrap_or_default(),
        _ => thing.release = vector(log).unwrap_or_default(),
    }
}
