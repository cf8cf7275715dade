//! The boxes that hoses rest on, drops land on, and figures keep out of.

use glam::{Mat3, Quat, Vec3};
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
    /// The box that has these corners, in the order of [`storm_model::Bounds::corners`]. None if it is flat.
    pub(crate) fn around(thing: ThingId, corners: [Vec3; 8]) -> Option<Self> {
        let edges = [1, 2, 4].map(|corner| corners[corner] - corners[0]);
        let x = edges[0].try_normalize()?;
        let y = edges[1].reject_from_normalized(x).try_normalize()?;
        let rotation = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
        let half = Vec3::from(edges.map(Vec3::length)) / 2.0;
        Some(Self {
            thing,
            pose: Pose::new(corners[0].midpoint(corners[7]), rotation),
            half,
            is_solid: false,
        })
    }

    /// Whether the block is solid, thin, and taller than a person.
    pub(crate) fn is_wall(&self) -> bool {
        self.is_solid && self.half.y > 0.95 && self.half.min_element() < 0.3
    }

    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.pose.rotation.conjugate() * (point - self.pose.position)
    }

    /// Whether a point is in the block, grown by a margin.
    pub(crate) fn contains(&self, point: Vec3, margin: f32) -> bool {
        self.local(point).abs().cmplt(self.half + margin).all()
    }

    /// The distance along a ray at which it enters the block, grown by a margin.
    pub(crate) fn ray_entry(&self, ray: Ray, margin: f32) -> Option<f32> {
        Ray { origin: self.local(ray.origin), direction: self.pose.rotation.conjugate() * ray.direction }
            .entry_distance(self.half + margin)
    }

    /// Half the size of the block's bounds along the world's axes.
    pub(crate) fn reach(&self) -> Vec3 {
        Mat3::from_quat(self.pose.rotation).abs() * self.half
    }

    /// Moves a point that is within a margin of the block back out by the side that it came in at, which is the side
    /// of `earlier`. If that is inside too, it goes to the nearest side but the bottom. Returns `None` if it is clear.
    pub(crate) fn push_out(&self, point: Vec3, earlier: Vec3, margin: f32) -> Option<Vec3> {
        let (mut local, half) = (self.local(point), self.half + margin);
        if !local.abs().cmplt(half).all() {
            return None;
        }
        let earlier = self.local(earlier);
        let is_open = earlier.abs().cmpge(self.half + margin / 2.0);
        let up = self.pose.rotation.conjugate() * Vec3::Y;
        let nearest = Vec3::select(up.abs().cmpgt(Vec3::splat(0.9)), up, local);
        let sides = if is_open.any() { earlier } else { nearest }.signum();
        let depth = half - local * sides;
        let axis =
            if is_open.any() { Vec3::select(is_open, depth, Vec3::INFINITY) } else { depth }.min_position();
        local[axis] = half[axis] * sides[axis];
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
