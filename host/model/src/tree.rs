//! Reads the node tree and its skins.

use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, Index};

use crate::accessor::Source;
use crate::error::{Result, item};
use crate::mesh::Meshes;
use crate::{LocalTransform, ModelError, Node, Skin};

/// Returns all nodes, and the indices of the scene's nodes with each after its parent.
pub(crate) fn read_nodes(source: &Source<'_>, meshes: &Meshes) -> Result<(Vec<Node>, Vec<usize>)> {
    let root = &source.root;
    let mut nodes: Vec<Node> =
        root.nodes.iter().map(|node| read_node(source, node, meshes)).collect::<Result<_>>()?;
    for parent in 0..nodes.len() {
        for child in nodes[parent].children.clone() {
            item(&nodes, child, "node")?;
            if nodes[child].parent.replace(parent).is_some() {
                return Err(ModelError::corrupt(format!("node {child} has two parents")));
            }
        }
    }
    let mut tops: Vec<usize> = (0..nodes.len()).filter(|node| nodes[*node].parent.is_none()).collect();
    if descend(&nodes, tops.clone()).len() < nodes.len() {
        return Err(ModelError::corrupt("a node is inside itself"));
    }
    if !root.scenes.is_empty() {
        let scene = item(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene")?;
        let mut listed: Vec<usize> = scene.nodes.iter().map(Index::value).collect();
        listed.sort_unstable();
        tops.retain(|top| listed.binary_search(top).is_ok());
    }
    let order = descend(&nodes, tops);
    let mut is_hidden = vec![false; nodes.len()];
    for node in order.iter().copied() {
        let visibility =
            root.nodes[node].extensions.as_ref().and_then(|all| all.others.get("KHR_node_visibility"));
        is_hidden[node] = visibility.is_some_and(|visibility| visibility["visible"] == false)
            || nodes[node].parent.is_some_and(|parent| is_hidden[parent]);
        if is_hidden[node] {
            nodes[node].surfaces.clear();
        }
    }
    Ok((nodes, order))
}

pub(crate) fn descend(nodes: &[Node], mut order: Vec<usize>) -> Vec<usize> {
    let mut next: usize = 0;
    while let Some(node) = order.get(next).copied() {
        order.extend(&nodes[node].children);
        next += 1;
    }
    order
}

fn read_node(source: &Source<'_>, node: &json::Node, meshes: &Meshes) -> Result<Node> {
    let (scale, rotation, translation) = match &node.matrix {
        Some(matrix) => Mat4::from_cols_array(matrix).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    let (mesh, surfaces) =
        node.mesh.map(|mesh| item(meshes, mesh.value(), "mesh")).transpose()?.cloned().unzip();
    let weights = node.weights.clone().or_else(|| source.root.meshes[node.mesh?.value()].weights.clone());
    node.skin.map(|skin| item(&source.root.skins, skin.value(), "skin")).transpose()?;
    let rotation = unit(rotation.to_array());
    Ok(Node {
        name: node.name.clone().unwrap_or_default(),
        parent: None,
        children: node.children.iter().flatten().map(Index::value).collect(),
        mesh,
        surfaces: surfaces.unwrap_or_default(),
        instances: copies(source, node)?,
        skin: node.skin.map(|skin| skin.value()),
        rest: LocalTransform { translation, rotation, scale, weights: weights.unwrap_or_default() },
    })
}

pub(crate) fn unit(rotation: [f32; 4]) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn copies(source: &Source<'_>, node: &json::Node) -> Result<Vec<Mat4>> {
    let extension =
        node.extensions.as_ref().and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing"));
    let Some(extension) = extension else { return Ok(vec![Mat4::IDENTITY]) };
    let column = |name: &str| {
        let accessor = extension["attributes"][name].as_u64();
        accessor.map_or(Ok(Vec::new()), |index| source.items::<4>(Index::new(index as u32)))
    };
    let (moves, turns, scales) = (column("TRANSLATION")?, column("ROTATION")?, column("SCALE")?);
    let copy = |copy: usize| {
        Mat4::from_scale_rotation_translation(
            scales.get(copy).map_or(Vec3::ONE, |scale| Vec3::from_slice(scale)),
            turns.get(copy).map_or(Quat::IDENTITY, |turn| unit(*turn)),
            moves.get(copy).map_or(Vec3::ZERO, |offset| Vec3::from_slice(offset)),
        )
    };
    Ok((0..moves.len().max(turns.len()).max(scales.len())).map(copy).collect())
}

pub(crate) fn read_skins(source: &Source<'_>) -> Result<Vec<Skin>> {
    let read = |skin: &json::Skin| {
        let binds =
            skin.inverse_bind_matrices.map(|binds| source.items(binds)).transpose()?.unwrap_or_default();
        let joint = |(position, joint): (usize, &Index<json::Node>)| {
            item(&source.root.nodes, joint.value(), "node")?;
            Ok((joint.value(), binds.get(position).map_or(Mat4::IDENTITY, Mat4::from_cols_array)))
        };
        skin.joints.iter().enumerate().map(joint).collect::<Result<_>>().map(Skin)
    };
    source.root.skins.iter().map(read).collect()
}
