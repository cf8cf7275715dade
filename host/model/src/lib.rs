//! Reads glTF and GLB files into meshes, a node tree and clips, and poses them. It needs no graphics.
//!
//! Internal to Storm. Every index in a file is checked here, so a `Model` can be used without checks.

mod accessor;
mod clip;
mod compression;
mod container;
mod error;
mod material;
mod mesh;
mod names;
mod posing;
mod surface;
mod tree;

pub use clip::Clip;
pub use container::{FILE_BYTES, LFS_POINTER, is_lfs_pointer, is_model, is_step, resource_paths};
pub use error::ModelError;
use glam::{Mat4, Quat, Vec3};
pub use material::{Alpha, Material, Texture, Wrap};
pub use mesh::Mesh;
pub use names::is_made_up;
pub use posing::{Bounds, ModelPose};
use storm_protocol::ModelFiles;
pub use surface::Surface;

use accessor::Source;

pub struct Model {
    /// In the file's order.
    pub nodes: Vec<Node>,
    /// The indices of the scene's nodes, each after its parent.
    pub order: Vec<usize>,
    pub surfaces: Vec<Surface>,
    pub clips: Vec<Clip>,
    skins: Vec<Skin>,
}

pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub mesh: Option<Mesh>,
    /// Indices into the model's `surfaces`.
    pub surfaces: Vec<usize>,
    /// The transform of each instance of the node's mesh. There is one, unless the file uses instancing.
    pub instances: Vec<Mat4>,
    skin: Option<usize>,
    rest: LocalTransform,
}

/// A node's transform within its parent, and its morph weights.
#[derive(Clone, Debug)]
struct LocalTransform {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
    weights: Vec<f32>,
}

/// Each joint's node, and its inverse bind matrix.
struct Skin(Vec<(usize, Mat4)>);

impl Node {
    pub fn has_faces(&self) -> bool {
        !self.surfaces.is_empty() && self.mesh.as_ref().is_some_and(|mesh| mesh.has_faces)
    }
}

impl Model {
    pub fn read(files: &ModelFiles) -> Result<Self, ModelError> {
        let source = Source::open(files)?;
        let materials = material::read_all(&source)?;
        let (surfaces, meshes) = mesh::read_all(&source, &materials)?;
        let (nodes, order) = tree::read_nodes(&source, &meshes)?;
        let skins = tree::read_skins(&source)?;
        for node in &nodes {
            let joints = node.skin.map_or(usize::MAX, |skin| skins[skin].0.len());
            node.surfaces.iter().try_for_each(|surface| surfaces[*surface].require_joints(joints))?;
        }
        let model = Self { clips: clip::read_all(&source)?, nodes, order, surfaces, skins };
        let bounds = model.bounds(&model.rest(), &model.order).ok_or(ModelError::Empty)?;
        if bounds.size().is_finite() { Ok(model) } else { Err(ModelError::corrupt("its size is not finite")) }
    }

    /// The node, its parent, and so on.
    pub fn with_parents(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The node and its descendants, each after its parent.
    pub fn subtree(&self, node: usize) -> Vec<usize> {
        tree::descend(&self.nodes, vec![node])
    }

    pub fn is_skinned(&self) -> bool {
        !self.skins.is_empty()
    }
}
