//! Where a model's nodes and vertices are, at rest or at a time in a clip.

use glam::{Mat4, Vec3};

use crate::{LocalTransform, Model, Surface};

/// A pose of every node.
#[derive(Clone, Debug)]
pub struct ModelPose {
    locals: Vec<LocalTransform>,
    /// Each node's matrix in the model's space. Changing these moves the mesh, but `Model::blend` ignores
    /// them.
    pub matrices: Vec<Mat4>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let bounds = points.into_iter().map(|point| Self { low: point, high: point });
        bounds.reduce(|one, other| Self { low: one.low.min(other.low), high: one.high.max(other.high) })
    }

    pub fn size(self) -> Vec3 {
        self.high - self.low
    }

    pub fn centre(self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    /// The centre of the bottom face.
    pub fn base_centre(self) -> Vec3 {
        self.centre().with_y(self.low.y)
    }

    pub fn corners(self) -> [Vec3; 8] {
        let side = |corner: usize, axis: usize| {
            if corner >> axis & 1 == 0 { self.low[axis] } else { self.high[axis] }
        };
        std::array::from_fn(|corner| Vec3::new(side(corner, 0), side(corner, 1), side(corner, 2)))
    }
}

impl Model {
    pub fn rest(&self) -> ModelPose {
        self.pose_at(None, 0.0)
    }

    pub fn pose_at(&self, clip: Option<usize>, seconds: f32) -> ModelPose {
        let mut locals: Vec<LocalTransform> = self.nodes.iter().map(|node| node.rest.clone()).collect();
        if let Some(clip) = clip.and_then(|clip| self.clips.get(clip)) {
            clip.apply(seconds, &mut locals);
        }
        self.resolve(locals)
    }

    pub fn blend(&self, from: &ModelPose, to: &ModelPose, share: f32) -> ModelPose {
        let blend = |(from, to): (&LocalTransform, &LocalTransform)| LocalTransform {
            translation: from.translation.lerp(to.translation, share),
            rotation: from.rotation.lerp(to.rotation, share),
            scale: from.scale.lerp(to.scale, share),
            weights: to.weights.clone(),
        };
        self.resolve(from.locals.iter().zip(&to.locals).map(blend).collect())
    }

    fn resolve(&self, locals: Vec<LocalTransform>) -> ModelPose {
        let mut matrices = vec![Mat4::IDENTITY; locals.len()];
        for node in self.order.iter().copied() {
            let LocalTransform { translation, rotation, scale, .. } = locals[node];
            let parent = self.nodes[node].parent.map_or(Mat4::IDENTITY, |parent| matrices[parent]);
            matrices[node] = parent * Mat4::from_scale_rotation_translation(scale, rotation, translation);
        }
        ModelPose { locals, matrices }
    }

    /// A surface's positions and normals in the model's space, if a skin or a morph target has moved them. If
    /// this is `None`, the node's matrix places the surface.
    pub fn deformed(&self, pose: &ModelPose, node: usize, surface: &Surface) -> Option<[Vec<Vec3>; 2]> {
        let skin =
            self.nodes[node].skin.filter(|_| !surface.joints.is_empty() && !surface.weights.is_empty());
        let morphs =
            surface.targets.iter().zip(&pose.locals[node].weights).filter(|(_, weight)| **weight != 0.0);
        if skin.is_none() && morphs.clone().next().is_none() {
            return None;
        }
        let mut lists = [surface.positions.clone(), surface.normals.clone()];
        for (target, weight) in morphs {
            for (list, moves) in lists.iter_mut().zip(target) {
                list.iter_mut().zip(moves).for_each(|(vertex, moved)| *vertex += *moved * *weight);
            }
        }
        let joints = skin.into_iter().flat_map(|skin| &self.skins[skin].0);
        let joints: Vec<Mat4> = joints.map(|(joint, bind)| pose.matrices[*joint] * *bind).collect();
        let [positions, normals] = &mut lists;
        for (vertex, position) in positions.iter_mut().enumerate() {
            let mut matrix = pose.matrices[node];
            let total: f32 = skin.map_or(0.0, |_| surface.weights[vertex].iter().sum());
            if total > 0.0 {
                let influences = surface.joints[vertex].iter().zip(surface.weights[vertex]);
                let influences = influences.filter(|(_, weight)| *weight != 0.0);
                matrix = influences.map(|(joint, weight)| joints[*joint as usize] * (weight / total)).sum();
            }
            *position = matrix.transform_point3(*position);
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = matrix.transform_vector3(*normal);
            }
        }
        Some(lists)
    }

    /// The bounds of these nodes' meshes in the model's space, or `None` if they have no mesh.
    pub fn bounds(&self, pose: &ModelPose, nodes: &[usize]) -> Option<Bounds> {
        let mut parts = Vec::new();
        for index in nodes.iter().copied() {
            let node = &self.nodes[index];
            for surface in node.surfaces.iter().map(|surface| &self.surfaces[*surface]) {
                let placed = |copy: &Mat4| {
                    let matrix = pose.matrices[index] * *copy;
                    Bounds::of(surface.positions.iter().map(|point| matrix.transform_point3(*point)))
                };
                match self.deformed(pose, index, surface) {
                    Some([positions, _]) => parts.extend(Bounds::of(positions)),
                    None => parts.extend(node.instances.iter().filter_map(placed)),
                }
            }
        }
        Bounds::of(parts.into_iter().flat_map(|part| [part.low, part.high]))
    }
}
