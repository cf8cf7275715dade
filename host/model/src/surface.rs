//! Lists of triangles, and the ways to cut them out and join them.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use crate::error::Result;
use crate::{Bounds, Material, ModelError};

/// Points and lines are drawn as solids. This is half their thickness, as a fraction of their whole size.
const STROKE: f32 = 0.012;

/// Triangles of one material. Each list but `triangles` is empty, or as long as `positions`.
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub coordinates: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
    pub material: Arc<Material>,
    pub(crate) joints: Vec<[f32; 4]>,
    pub(crate) weights: Vec<[f32; 4]>,
    /// For each morph target, how it moves positions and normals.
    pub(crate) targets: Vec<[Vec<Vec3>; 2]>,
}

impl Surface {
    /// Whether a skin or a morph target can move its vertices.
    pub fn can_deform(&self) -> bool {
        !self.joints.is_empty() || !self.targets.is_empty()
    }

    /// A surface of these vertices, with no triangles yet.
    fn select(&self, vertices: &[u32]) -> Self {
        fn pick<Item: Copy>(items: &[Item], vertices: &[u32]) -> Vec<Item> {
            vertices.iter().filter_map(|vertex| items.get(*vertex as usize).copied()).collect()
        }
        Self {
            positions: pick(&self.positions, vertices),
            normals: pick(&self.normals, vertices),
            coordinates: pick(&self.coordinates, vertices),
            colors: pick(&self.colors, vertices),
            triangles: Vec::new(),
            material: self.material.clone(),
            joints: pick(&self.joints, vertices),
            weights: pick(&self.weights, vertices),
            targets: self
                .targets
                .iter()
                .map(|moves| moves.each_ref().map(|moves| pick(moves, vertices)))
                .collect(),
        }
    }

    /// A surface of these triangles, with only the vertices that they use. Several parts may share one array.
    pub(crate) fn faces(&self, triangles: &[[u32; 3]]) -> Self {
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let is_dense = used.len() == self.positions.len();
        let renumber =
            |corner| if is_dense { corner } else { used.partition_point(|other| *other < corner) as u32 };
        Self {
            triangles: triangles.iter().map(|triangle| triangle.map(renumber)).collect(),
            ..self.select(&used)
        }
    }

    /// A square rod along each line, or a cube about each point.
    pub(crate) fn rods(&self, lines: &[[u32; 2]]) -> Self {
        const QUADS: [[u32; 4]; 6] =
            [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        let ends: Vec<_> = lines.as_flattened().iter().flat_map(|end| [*end; 4]).collect();
        let mut rods = Self { normals: Vec::new(), ..self.select(&ends) };
        let size =
            Bounds::of(rods.positions.iter().copied()).map_or(0.0, |bounds| bounds.size().max_element());
        let half = STROKE * if size > 0.0 { size } else { 1.0 };
        for (rod, corners) in rods.positions.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let along = (corners[4] - corners[0]).normalize_or(Vec3::Y);
            let (side, up) = along.any_orthonormal_pair();
            let square = [side + up, side - up, -side - up, up - side];
            let offsets = [-along, along].into_iter().flat_map(|end| square.map(|corner| end + corner));
            corners.iter_mut().zip(offsets).for_each(|(corner, offset)| *corner += offset * half);
            let quads = QUADS.into_iter().map(|quad| quad.map(|corner| 8 * rod as u32 + corner));
            rods.triangles.extend(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        }
        rods
    }

    /// Surfaces can be joined if this is the same for them: their material, and which lists they have.
    pub(crate) fn layout(&self) -> (usize, Vec<bool>) {
        let lengths = [
            self.normals.len(),
            self.coordinates.len(),
            self.colors.len(),
            self.joints.len(),
            self.weights.len(),
        ];
        let lengths = lengths.into_iter().chain(self.targets.iter().flatten().map(Vec::len));
        (Arc::as_ptr(&self.material).addr(), lengths.map(|length| length > 0).collect())
    }

    pub(crate) fn join(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.coordinates.extend(other.coordinates);
        self.colors.extend(other.colors);
        self.joints.extend(other.joints);
        self.weights.extend(other.weights);
        let moves = self.targets.iter_mut().flatten().zip(other.targets.into_iter().flatten());
        moves.for_each(|(own, more)| own.extend(more));
    }

    pub(crate) fn require_joints(&self, count: usize) -> Result<()> {
        let mut pairs = self.joints.iter().flatten().zip(self.weights.iter().flatten());
        let is_sound = pairs.all(|(joint, weight)| *weight == 0.0 || (*joint as usize) < count);
        is_sound
            .then_some(())
            .ok_or_else(|| ModelError::corrupt("a mesh uses a joint that its skin does not have"))
    }
}
