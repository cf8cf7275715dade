//! An index of the solid objects. It is built when a walker first needs it, and kept until a solid moves.

use glam::{DVec2, Vec3Swizzles};

use super::buckets::{Buckets, cell_count, cells};
use super::geometry::{Footprint, Volume};
use crate::{ObjectId, World};

/// Walkers step over what is lower than this.
pub(super) const STEP_HEIGHT: f64 = 0.15;
/// An obstacle that covers more cells than this is listed once, as being everywhere.
const CELLS_AT_MOST: f64 = 256.0;

pub(super) struct Obstacle {
    pub(super) root: ObjectId,
    pub(super) footprint: Footprint,
    pub(super) bottom: f64,
    pub(super) top: f64,
}

pub(super) struct Obstacles {
    all: Vec<Obstacle>,
    buckets: Buckets<(Footprint, usize)>,
    everywhere: Vec<usize>,
}

impl Obstacles {
    fn of(world: &World) -> Self {
        let obstacle = |object: &ObjectId| {
            let volume = world.volume(*object)?;
            let root = world.state.space.root(*object);
            Some(Obstacle { root, footprint: volume.footprint(), bottom: volume.bottom(), top: volume.top() })
        };
        let all: Vec<Obstacle> = world.content.solids.iter().filter_map(obstacle).collect();
        let (everywhere, local): (Vec<usize>, Vec<usize>) = (0..all.len())
            .partition(|position| cell_count(all[*position].footprint.radius()) > CELLS_AT_MOST);
        let covered = local.into_iter().flat_map(|position| {
            let footprint = all[position].footprint;
            cells(footprint.centre, footprint.radius()).map(move |cell| (cell, (footprint, position)))
        });
        Self { buckets: Buckets::new(covered.collect()), all, everywhere }
    }
}

impl World {
    fn obstacle_index(&self) -> &Obstacles {
        self.state.space.obstacles.get_or_init(|| Obstacles::of(self))
    }

    pub(super) fn solids(&self) -> &[Obstacle] {
        &self.obstacle_index().all
    }

    /// The solids within `radius` of a spot that a walker of this volume must go around. A solid that the
    /// walker stands inside is left out, so that the walker can leave it.
    pub(super) fn obstacles(
        &self,
        walker: ObjectId,
        walker_volume: Volume,
        centre: DVec2,
        radius: f64,
    ) -> Vec<Footprint> {
        let Obstacles { all, buckets, everywhere } = self.obstacle_index();
        let reach = radius + 1e-6;
        let touches = |footprint: Footprint| footprint.is_within(centre, reach);
        let is_near = |position: &usize| touches(all[*position].footprint);
        let mut found: Vec<usize> = Vec::new();
        if cell_count(radius) > all.len() as f64 {
            found.extend((0..all.len()).filter(is_near));
        } else {
            found.extend(everywhere.iter().copied().filter(is_near));
            for cell in cells(centre, reach) {
                buckets.at(cell).filter(|entry| touches(entry.0)).for_each(|entry| found.push(entry.1));
            }
            found.sort_unstable();
            found.dedup();
        }
        let is_in_the_way = |obstacle: &&Obstacle| {
            obstacle.root != walker
                && obstacle.top > walker_volume.bottom() + STEP_HEIGHT
                && obstacle.bottom < walker_volume.top()
                && !obstacle.footprint.contains(walker_volume.pose.position.xz())
        };
        let near = found.into_iter().map(|position| &all[position]);
        near.filter(is_in_the_way).map(|obstacle| obstacle.footprint).collect()
    }
}
