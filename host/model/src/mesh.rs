//! Reads meshes as lists of triangles.
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use crate::accessor::{Source, valid};
use crate::error::{Result, item};
use crate::{Bounds, Material, ModelError};

/// Points and lines are drawn as solids. This is half their thickness, as a fraction of the mesh's size.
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

/// Returns all surfaces, and the indices of each mesh's surfaces.
pub(crate) fn read_all(
    source: &Source<'_>,
    materials: &[Arc<Material>],
) -> Result<(Vec<Surface>, Vec<Vec<usize>>)> {
    let plain = Arc::new(Material { color: Vec4::new(0.6, 0.72, 0.9, 1.0), ..Material::default() });
    let mut surfaces = Vec::new();
    let mut meshes: Vec<Vec<usize>> = Vec::new();
    for mesh in &source.root.meshes {
        let first = surfaces.len();
        for primitive in &mesh.primitives {
            let material =
                primitive.material.map_or(Ok(&plain), |index| item(materials, index.value(), "material"))?;
            let surface = read(source, primitive, material.clone())?;
            surfaces.extend(Some(surface).filter(|surface| !surface.triangles.is_empty()));
        }
        meshes.push((first..surfaces.len()).collect());
    }
    Ok((surfaces, meshes))
}

fn column<const WIDTH: usize, Item: From<[f32; WIDTH]>>(
    source: &Source<'_>,
    accessor: Option<Index<Accessor>>,
    count: Option<usize>,
) -> Result<Vec<Item>> {
    let Some(accessor) = accessor else { return Ok(Vec::new()) };
    let items = source.items(accessor)?;
    if count.is_some_and(|count| count != items.len()) {
        return Err(ModelError::corrupt("a mesh's attributes differ in length"));
    }
    Ok(items.into_iter().map(Item::from).collect())
}

fn read(source: &Source<'_>, primitive: &Primitive, material: Arc<Material>) -> Result<Surface> {
    let find = |semantic: Semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let positions = column::<3, _>(source, find(Semantic::Positions), None)?;
    let count = Some(positions.len());
    let indices: Vec<u32> = match primitive.indices {
        Some(indices) => source.numbers(indices)?.0.into_iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    if indices.iter().any(|index| *index as usize >= positions.len()) {
        return Err(ModelError::corrupt("a mesh uses a vertex that it does not have"));
    }
    let mut coordinates = Vec::new();
    if let Some(texture) = &material.texture {
        coordinates = column::<2, _>(source, find(Semantic::TexCoords(texture.coordinates)), count)?;
        coordinates.iter_mut().for_each(|point| *point = texture.transform.transform_point2(*point));
    }
    let targets = primitive.targets.iter().flatten().map(|target| {
        Ok([column::<3, _>(source, target.positions, count)?, column::<3, _>(source, target.normals, count)?])
    });
    let mut surface = Surface {
        normals: column::<3, _>(source, find(Semantic::Normals), count)?,
        colors: column::<4, _>(source, find(Semantic::Colors(0)), count)?,
        joints: column::<4, _>(source, find(Semantic::Joints(0)), count)?,
        weights: column::<4, _>(source, find(Semantic::Weights(0)), count)?,
        targets: targets.collect::<Result<_>>()?,
        triangles: Vec::new(),
        positions,
        coordinates,
        material,
    };
    let strip = || indices.array_windows::<2>().copied();
    let lines = match valid(&primitive.mode, "kind of primitive")? {
        Mode::Points => indices.iter().map(|index| [*index; 2]).collect(),
        Mode::Lines => indices.as_chunks().0.to_vec(),
        Mode::LineStrip => strip().collect(),
        Mode::LineLoop => {
            strip().chain(indices.last().zip(indices.first()).map(|(last, first)| [*last, *first])).collect()
        }
        mode => return Ok(Surface { triangles: triangles(mode, &indices), ..surface }),
    };
    source.charge_budget(lines.len() as u64 * 100)?;
    surface.thicken(&lines);
    Ok(surface)
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let windows = indices.array_windows::<3>().copied();
    let wound = |(step, [a, b, c]): (usize, [u32; 3])| if step % 2 == 0 { [a, b, c] } else { [b, a, c] };
    match mode {
        Mode::TriangleStrip => windows.enumerate().map(wound).collect(),
        Mode::TriangleFan => windows.map(|[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

impl Surface {
    /// Replaces the vertices by a square rod along each line, or a cube about each point.
    fn thicken(&mut self, lines: &[[u32; 2]]) {
        const QUADS: [[u32; 4]; 6] =
            [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        let size =
            Bounds::of(self.positions.iter().copied()).map_or(0.0, |bounds| bounds.size().max_element());
        let half = STROKE * if size > 0.0 { size } else { 1.0 };
        let mut positions = Vec::new();
        let mut origins: Vec<usize> = Vec::new();
        for line in lines {
            let [from, to] = line.map(|index| self.positions[index as usize]);
            let along = (to - from).normalize_or(Vec3::Y);
            let (side, up) = along.any_orthonormal_pair();
            let first = positions.len() as u32;
            for (index, end) in line.iter().zip([from - along * half, to + along * half]) {
                positions
                    .extend([side + up, side - up, -side - up, up - side].map(|corner| end + corner * half));
                origins.extend([*index as usize; 4]);
            }
            let quads = QUADS.into_iter().map(|quad| quad.map(|corner| first + corner));
            self.triangles.extend(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        }
        fn spread<Item: Copy>(items: &mut Vec<Item>, origins: &[usize]) {
            *items = origins.iter().filter_map(|origin| items.get(*origin).copied()).collect();
        }
        spread(&mut self.coordinates, &origins);
        spread(&mut self.colors, &origins);
        spread(&mut self.joints, &origins);
        spread(&mut self.weights, &origins);
        self.targets.iter_mut().flatten().for_each(|moves| spread(moves, &origins));
        (self.positions, self.normals) = (positions, Vec::new());
    }

    pub(crate) fn require_joints(&self, count: usize) -> Result<()> {
        let mut pairs = self.joints.iter().flatten().zip(self.weights.iter().flatten());
        let is_sound = pairs.all(|(joint, weight)| *weight == 0.0 || (*joint as usize) < count);
        is_sound
            .then_some(())
            .ok_or_else(|| ModelError::corrupt("a mesh uses a joint that its skin does not have"))
    }
}
