//! Where the solids stand. It is worked out when a walker asks, and kept until one of them moves.

use glam::{DVec2, Vec3Swizzles};

use super::buckets::{Buckets, cell_count, cells};
use super::geometry::{Footprint, Volume};
use crate::{ObjectId, World};

/// Walkers step over what is lower than this.
pub(super) const STEP_HEIGHT: f64 = 0.15;
/// One that covers more is listed once, as being everywhere.
const CELLS_AT_MOST: f64 = 256.0;

struct Obstacle {
    root: ObjectId,
    footprint: Footprint,
    bottom: f64,
    top: f64,
}

pub(super) struct Obstacles {
    all: Vec<Obstacle>,
    buckets: Buckets<(Footprint, usize)>,
    everywhere: Vec<usize>,
}

impl Obstacles {
    fn of(world: &World) -> Self {
        let obstacle = |object: &ObjectId| {
            let volume: Volume = world.volume(*object)?;
            let root: ObjectId = world.state.space.root(*object);
            Some(Obstacle { root, footprint: volume.footprint(), bottom: volume.bottom(), top: volume.top() })
        };
        let all: Vec<Obstacle> = world.content.solids.iter().filter_map(obstacle).collect();
        let (everywhere, local): (Vec<usize>, Vec<usize>) = (0..all.len())
            .partition(|position| cell_count(all[*position].footprint.radius()) > CELLS_AT_MOST);
        let covered = local.into_iter().flat_map(|position| {
            let footprint: Footprint = all[position].footprint;
            cells(footprint.centre, footprint.radius()).map(move |cell| (cell, (footprint, position)))
        });
        Self { buckets: Buckets::new(covered.collect()), all, everywhere }
    }
}

impl World {
    /// The solids within `radius` of a spot that a walker of this volume must go around. What it stands
    /// inside is left out, so that it can walk out.
    pub(super) fn obstacles(
        &self,
        walker: ObjectId,
        own: Volume,
        centre: DVec2,
        radius: f64,
    ) -> Vec<Footprint> {
        let Obstacles { all, buckets, everywhere } =
            self.state.space.obstacles.get_or_init(|| Obstacles::of(self));
        let reach: f64 = radius + 1e-6;
        let touches = |footprint: Footprint| footprint.is_within(centre, reach);
        let is_near = |position: &usize| touches(all[*position].footprint);
        let mut found: Vec<usize> = Vec::new();
        if cell_count(radius) > all.len() as f64 {
            found.extend((0..all.len()).filter(is_near));
        } else {
            found.extend(everywhere.iter().copied().filter(is_near));
            for cell in cells(centre, reach) {
                buckets.at(cell).filter(|own| touches(own.0)).for_each(|own| found.push(own.1));
            }
            found.sort_unstable();
            found.dedup();
        }
        let is_in_the_way = |obstacle: &&Obstacle| {
            obstacle.root != walker
                && obstacle.top > own.bottom() + STEP_HEIGHT
                && obstacle.bottom < own.top()
                && !obstacle.footprint.contains(own.pose.position.xz())
        };
        found
            .into_iter()
            .map(|position| &all[position])
            .filter(is_in_the_way)
            .map(|one| one.footprint)
            .collect()
    }
}
