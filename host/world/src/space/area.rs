//! Areas: objects such as rooms, yards and floors, which people go into instead of up to.

use glam::{DVec2, Vec3Swizzles};

use super::geometry::{Footprint, Volume};
use super::obstacles::STEP_HEIGHT;
use crate::{ObjectId, World};

/// With a reach below this, an actor must stand in an area to reach it. A longer reach is only a distance.
const ARMS_LENGTH: f64 = 2.0;
/// In square metres. Anything smaller, such as a drip tray, is not meant to be stood on.
const SMALLEST_FLOOR: f64 = 1.0;
/// A tall box that is narrower than this, and has no walls, is more likely a machine than a room.
const NARROWEST_HALL: f64 = 3.0;
/// How far a wall may be from a corner of its room.
const WALL_GAP: f64 = 0.3;
/// Walkers stop this far in, so that they leave the doorway free.
const ENTRY_DEPTH: f64 = 0.8;
/// Places to stand are tried on a grid with this many steps from the middle to each side.
const GRID_STEPS: i32 = 6;

/// Where a walker can stand in an area.
pub(super) struct Area {
    /// The floor, less a margin.
    pub(super) interior: Footprint,
    /// Spots of the interior that are clear of solids. There is at least one.
    pub(super) spots: Vec<DVec2>,
}

impl World {
    /// The target as an area, if the walker must go into it to be within `reach`.
    pub(super) fn area_to_enter(&self, walker: ObjectId, target: ObjectId, reach: f64) -> Option<Area> {
        let size = self.content.spec(target)?.archetype.size;
        let (width, clearance) = (size.xz().min_element(), self.content.spec(walker)?.archetype.radius());
        let is_roomy = width > 2.0 * clearance && size.x * size.z >= SMALLEST_FLOOR;
        if reach >= ARMS_LENGTH || !is_roomy || self.is_solid(target) {
            return None;
        }
        let body = self.volume(walker)?;
        let volume = self.volume(target)?;
        if !is_level_with(volume, body) || self.is_humanoid(self.state.space.root(target)) {
            return None;
        }
        let floor = volume.footprint();
        let solids = self.obstacles(walker, body, floor.centre, floor.radius() + WALL_GAP + clearance);
        let is_flat = volume.top() <= body.bottom() + STEP_HEIGHT;
        let has_wall = |corner: &DVec2| solids.iter().any(|solid| solid.is_within(*corner, WALL_GAP));
        if !(is_flat || width >= NARROWEST_HALL || floor.corners().iter().all(has_wall)) {
            return None;
        }
        let interior = floor.grown(-ENTRY_DEPTH.min(width / 4.0));
        let is_open = |spot: &DVec2| !solids.iter().any(|solid| solid.grown(clearance).contains(*spot));
        let spots: Vec<_> = interior.grid(GRID_STEPS).filter(is_open).collect();
        (!spots.is_empty()).then_some(Area { interior, spots })
    }
}

/// Whether a box reaches the ground that a walker stands on, to within a step.
fn is_level_with(volume: Volume, walker: Volume) -> bool {
    volume.bottom() <= walker.bottom() + STEP_HEIGHT && volume.top() >= walker.bottom() - STEP_HEIGHT
}
