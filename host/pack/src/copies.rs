//! Places the copies of an object that has a `count` and an `area`.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::Itertools;
use storm_behavior::random_key;
use storm_world::{ObjectId, ObjectSpec, Pose};

use crate::tree::{Item, Log, Text};
use crate::{Diagnostic, quantity};

/// The gap between scattered objects, in metres.
const GAP: f64 = 0.3;
const CELLS_AT_MOST: f64 = 4e6;
const TRIES: u32 = 200;

/// The copies of one entry of `objects`, and how to lay them out.
pub(crate) struct Copies {
    pub(crate) count: usize,
    /// The width and depth of the area, which is centred on the object's `at`.
    area: DVec2,
    is_grid: bool,
    /// The author gave a `turn`. Otherwise each scattered copy faces a random direction.
    is_turned: bool,
    name: Text,
    pub(crate) objects: Vec<ObjectId>,
}

impl Copies {
    /// Returns None for a single object.
    pub(crate) fn read(name: &Text, table: &Item, log: &mut Log) -> Option<Self> {
        let area = |item: &Item| match item.read_items(quantity::metres)?.as_slice() {
            [width, depth] if *width >= 0.0 && *depth >= 0.0 => Ok(DVec2::new(*width, *depth)),
            _ => Err(item.error("an area is a width and a depth, such as `[30, 20]`")),
        };
        let [count, given, layout, on] = ["count", "area", "layout", "on"].map(|key| table.get(key));
        let first = count.or(given).or(layout)?;
        if count.is_none() || given.is_none() || on.is_some() {
            return log
                .fail(first.error("several objects need a `count` and an `area`, and stand on the ground"));
        }
        Some(Self {
            count: log.read(table, "count", Item::whole_number)? as usize,
            area: log.read(table, "area", area)?,
            is_grid: log
                .choice(table, "layout", "layout", &[("scatter", false), ("grid", true)])
                .unwrap_or(false),
            is_turned: table.has("turn"),
            name: name.clone(),
            objects: Vec::new(),
        })
    }

    /// Grids are placed first, so that scattered objects can keep clear of them.
    pub(crate) fn place_all(all: &[Self], specs: &mut [ObjectSpec], log: &mut Log) {
        let (grids, scattered): (Vec<&Self>, Vec<&Self>) =
            all.iter().filter(|copies| copies.count > 0).partition(|copies| copies.is_grid);
        grids.into_iter().for_each(|copies| copies.place_on_grid(specs));
        let mut unplaced: BTreeSet<ObjectId> =
            scattered.iter().flat_map(|copies| copies.objects.iter().copied()).collect();
        for copies in scattered {
            log.ok_or_record(copies.scatter(specs, &unplaced));
            copies.objects.iter().for_each(|object| _ = unplaced.remove(object));
        }
    }

    fn place_on_grid(&self, specs: &mut [ObjectSpec]) {
        let columns = ((self.count as f64 * self.area.x / self.area.y.max(1e-9)).sqrt().round() as usize)
            .clamp(1, self.count);
        let cell = self.area / DVec2::new(columns as f64, self.count.div_ceil(columns) as f64);
        for (position, object) in self.objects.iter().enumerate() {
            let offset = (DVec2::new((position % columns) as f64, (position / columns) as f64) + 0.5) * cell
                - self.area / 2.0;
            specs[object.slot()].pose.position += DVec3::new(offset.x, 0.0, offset.y);
        }
    }

    /// Each position comes from a hash of the object's name, so that raising the count moves none of the
    /// earlier copies.
    fn scatter(&self, specs: &mut [ObjectSpec], unplaced: &BTreeSet<ObjectId>) -> Result<(), Diagnostic> {
        let Some(first) = self.objects.first().map(|object| &specs[object.slot()]) else { return Ok(()) };
        let room = first.archetype.size.xz().length() + GAP;
        let corner = first.pose.position.xz() - self.area / 2.0;
        let side = room.max((self.area.element_product() / CELLS_AT_MOST).sqrt());
        let cells = (self.area / side).floor().max(DVec2::ONE);
        let centre = |(x, z): (i64, i64)| corner + (DVec2::new(x as f64, z as f64) + 0.5) * self.area / cells;
        let mut taken: BTreeSet<(i64, i64)> = BTreeSet::new();
        for (pose, size) in obstacles(specs, unplaced) {
            let cell = |point: DVec2| {
                ((point - corner) / self.area.max(DVec2::splat(1e-9)) * cells).clamp(DVec2::ZERO, cells - 1.0)
            };
            let [least, most] =
                [-1.0, 1.0].map(|side| cell(pose.position.xz() + side * (size.length() + room) / 2.0));
            let near = (least.x as i64..=most.x as i64).cartesian_product(least.y as i64..=most.y as i64);
            taken.extend(near.filter(|cell| {
                let point = DVec3::new(centre(*cell).x, pose.position.y, centre(*cell).y);
                let local = pose.inverse().then(Pose::at(point)).position;
                local.xz().abs().cmplt((size + room) / 2.0).all()
            }));
        }
        for object in &self.objects {
            let spec = &mut specs[object.slot()];
            let draw = |attempt: u32| {
                let bits = random_key(&[&spec.name, &attempt.to_string()]);
                let cell =
                    (((bits >> 32) % cells.x as u64) as i64, ((bits & 0xffff_ffff) % cells.y as u64) as i64);
                (cell, bits)
            };
            let Some((cell, bits)) = (0..TRIES).map(draw).find(|(cell, _)| taken.insert(*cell)) else {
                return Err(self
                    .name
                    .error(format!("this area has no room for {}", self.count))
                    .help("make it larger"));
            };
            let position = DVec3::new(centre(cell).x, spec.pose.position.y, centre(cell).y);
            let turned = Pose::turned(position, DVec3::Y * TAU * f64::from((bits >> 24) as u8) / 256.0);
            spec.pose = if self.is_turned { Pose { position, ..spec.pose } } else { turned };
        }
        Ok(())
    }
}

/// The pose and the footprint of each thing that stands on the ground and takes up room.
fn obstacles(specs: &[ObjectSpec], unplaced: &BTreeSet<ObjectId>) -> Vec<(Pose, DVec2)> {
    let obstacle = |(position, spec): (usize, &ObjectSpec)| {
        let owners =
            || std::iter::successors(Some(ObjectId::authored(position)), |each| specs[each.slot()].owner);
        let stands =
            spec.archetype.solid || ((spec.owner.is_none() || spec.loose) && spec.archetype.size.y > 1.0);
        let pose = || owners().map(|each| specs[each.slot()].pose).reduce(|inner, outer| outer.then(inner));
        let pose = pose().filter(|_| stands && owners().all(|each| !unplaced.contains(&each)))?;
        Some((pose, spec.archetype.size.xz()))
    };
    specs.iter().enumerate().filter_map(obstacle).collect()
}
