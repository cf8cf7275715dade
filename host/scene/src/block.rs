//! The boxes that hoses rest on, drops land on, and figures keep out of.

use glam::Vec3;
use storm_protocol::{Pose, ThingId};

use crate::lens::Ray;

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) thing: ThingId,
    /// The pose of the box's centre.
    pub(crate) pose: Pose,
    pub(crate) half: Vec3,
    pub(crate) is_solid: bool,
}

impl Block {
    /// Whether the block is solid, thin, and taller than a person.
    pub(crate) fn is_wall(&self) -> bool {
        self.is_solid && self.half.y > 0.95 && self.half.min_element() < 0.3
    }

    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.pose.rotation.conjugate() * (point - self.pose.position)
    }

    /// The distance along a ray at which it enters the block, grown by a margin.
    pub(crate) fn ray_entry(&self, ray: Ray, margin: f32) -> Option<f32> {
        Ray { origin: self.local(ray.origin), direction: self.pose.rotation.conjugate() * ray.direction }
            .entry_distance(self.half + margin)
    }

    /// Moves a point that is within a margin of the block to the nearest point outside, but never out
    /// underneath. Returns `None` if it is already clear.
    pub(crate) fn push_out(&self, point: Vec3, margin: f32) -> Option<Vec3> {
        let mut local = self.local(point);
        let mut depth = self.half + margin - local.abs();
        if depth.min_element() <= 0.0 {
            return None;
        }
        depth.y = self.half.y + margin - local.y;
        let axis = depth.min_position();
        local[axis] += depth[axis] * if axis == 1 { 1.0 } else { local[axis].signum() };
        Some(self.pose * local)
    }
}

/// The height of the highest surface below a point, with its block unless that is the ground.
pub(crate) fn floor_under<'a>(
    point: Vec3,
    margin: f32,
    blocks: impl IntoIterator<Item = &'a Block>,
) -> (f32, Option<&'a Block>) {
    let down = Ray { origin: point, direction: Vec3::NEG_Y };
    let tops = blocks.into_iter().filter_map(|block| {
        Some((point.y - block.ray_entry(down, margin).filter(|drop| *drop > 0.0)?, Some(block)))
    });
    tops.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((margin, None))
}
