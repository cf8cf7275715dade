//! Reads each mesh as one surface for each of its materials. CAD programs write a primitive for each face,
//! and drawing those one by one would take hundreds of times as long.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::Vec4;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};

use crate::accessor::{Source, valid};
use crate::error::{Result, item};
use crate::{Material, ModelError, Surface};

/// The color of a surface that has neither a material nor vertex colors.
const UNPAINTED: Vec4 = Vec4::new(0.52, 0.56, 0.62, 1.0);

/// What a node gets from its mesh.
#[derive(Clone, Default)]
pub struct Mesh {
    pub name: String,
    /// Meshes that draw the same triangles have the same number, whatever their colors.
    pub geometry: usize,
    /// If this is false, it has only lines and points.
    pub has_faces: bool,
}

/// The accessors that a primitive's vertices are read from, and its material's address.
type VertexKey = (Vec<(String, usize)>, usize);

struct Reader<'a> {
    source: &'a Source<'a>,
    materials: &'a [Arc<Material>],
    /// For primitives with no material: one for those with no vertex colors, and one for those with them.
    defaults: [Arc<Material>; 2],
    /// Many primitives may take their vertices from one large array, which is then read once.
    vertices: BTreeMap<VertexKey, Surface>,
}

/// Each mesh, with the indices of its surfaces.
pub(crate) type Meshes = Vec<(Mesh, Vec<usize>)>;

pub(crate) fn read_all(source: &Source<'_>, materials: &[Arc<Material>]) -> Result<(Vec<Surface>, Meshes)> {
    let defaults =
        [Material::of_color(UNPAINTED), Material { color: Vec4::ONE, ..Material::default() }].map(Arc::new);
    let mut reader = Reader { source, materials, defaults, vertices: BTreeMap::new() };
    let (mut surfaces, mut meshes) = (Vec::new(), Vec::new());
    let (mut copies, mut geometries) = (BTreeMap::new(), BTreeMap::new());
    for (position, mesh) in source.root.meshes.iter().enumerate() {
        let (drawn, has_faces) = drawn_primitives(mesh)?;
        let shape = |primitive: &&Primitive| {
            let accessors = [attribute(primitive, Semantic::Positions), primitive.indices];
            (
                accessors.map(|index| index.map(|index| index.value())),
                valid(&primitive.mode, "").ok().map(Mode::as_gl_enum),
            )
        };
        let geometry = *geometries.entry(drawn.iter().map(shape).collect::<Vec<_>>()).or_insert(position);
        let keys = drawn.iter().map(|primitive| reader.key(primitive)).collect::<Result<Vec<_>>>()?;
        let own: &Vec<usize> = match copies.entry((geometry, keys)) {
            Entry::Occupied(copy) => copy.into_mut(),
            Entry::Vacant(new) => {
                let first = surfaces.len();
                surfaces.extend(reader.joined(&drawn)?);
                new.insert((first..surfaces.len()).collect())
            }
        };
        meshes.push((Mesh { name: mesh.name.clone().unwrap_or_default(), geometry, has_faces }, own.clone()));
    }
    Ok((surfaces, meshes))
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// In a mesh that has faces, lines and points are a CAD program's edges and datums, and are left out. Also returns
/// whether it has faces.
fn drawn_primitives(mesh: &json::Mesh) -> Result<(Vec<&Primitive>, bool)> {
    let (mut faces, mut strokes) = (Vec::new(), Vec::new());
    for primitive in mesh.primitives.iter().filter(|each| attribute(each, Semantic::Positions).is_some()) {
        match valid(&primitive.mode, "kind of primitive")? {
            Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => faces.push(primitive),
            _ => strokes.push(primitive),
        }
    }
    Ok(if faces.is_empty() { (strokes, false) } else { (faces, true) })
}

impl Reader<'_> {
    fn material(&self, primitive: &Primitive) -> Result<&Arc<Material>> {
        let default = &self.defaults[usize::from(attribute(primitive, Semantic::Colors(0)).is_some())];
        primitive.material.map_or(Ok(default), |index| item(self.materials, index.value(), "material"))
    }

    fn key(&self, primitive: &Primitive) -> Result<VertexKey> {
        let named =
            primitive.attributes.iter().map(|(semantic, index)| (semantic.to_string(), index.value()));
        let moves = primitive.targets.iter().flatten().flat_map(|target| [target.positions, target.normals]);
        let moves = moves.map(|index| (String::new(), index.map_or(usize::MAX, |index| index.value())));
        Ok((named.chain(moves).collect(), Arc::as_ptr(self.material(primitive)?).addr()))
    }

    fn joined(&mut self, primitives: &[&Primitive]) -> Result<Vec<Surface>> {
        let mut surfaces: Vec<Surface> = Vec::new();
        let mut positions = BTreeMap::new();
        for primitive in primitives {
            let surface = self.surface(primitive)?;
            if surface.triangles.is_empty() {
                continue;
            }
            let position = *positions.entry(surface.layout()).or_insert(surfaces.len());
            match surfaces.get_mut(position) {
                Some(earlier) => earlier.join(surface),
                None => surfaces.push(surface),
            }
        }
        Ok(surfaces)
    }

    fn surface(&mut self, primitive: &Primitive) -> Result<Surface> {
        let (source, material) = (self.source, self.material(primitive)?.clone());
        let vertices = match self.vertices.entry(self.key(primitive)?) {
            Entry::Occupied(read) => read.into_mut(),
            Entry::Vacant(new) => new.insert(read_vertices(source, primitive, material)?),
        };
        let count = vertices.positions.len();
        let indices: Vec<u32> = match primitive.indices {
            Some(indices) => source.numbers(indices)?.0.into_iter().map(|index| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if indices.iter().any(|index| *index as usize >= count) {
            return Err(ModelError::corrupt("a mesh uses a vertex that it does not have"));
        }
        // Each use of a shared array makes a copy of the vertices that it takes.
        source.charge_budget(indices.len().min(count) as u64 * (3 + 6 * vertices.targets.len() as u64))?;
        let strip = || indices.array_windows::<2>().copied();
        let lines: Vec<_> = match valid(&primitive.mode, "kind of primitive")? {
            Mode::Points => indices.iter().map(|index| [*index; 2]).collect(),
            Mode::Lines => indices.as_chunks().0.to_vec(),
            Mode::LineStrip => strip().collect(),
            Mode::LineLoop => strip()
                .chain(indices.last().zip(indices.first()).map(|(last, first)| [*last, *first]))
                .collect(),
            mode => return Ok(vertices.faces(&triangles(mode, &indices))),
        };
        source.charge_budget(lines.len() as u64 * 100)?;
        Ok(vertices.rods(&lines))
    }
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

/// A surface that has all of a primitive's vertices, and no triangles.
fn read_vertices(source: &Source<'_>, primitive: &Primitive, material: Arc<Material>) -> Result<Surface> {
    let find = |semantic| attribute(primitive, semantic);
    let positions = column::<3, _>(source, find(Semantic::Positions), None)?;
    let count = Some(positions.len());
    // A shape is whole without these, so a list that does not fit is taken as missing.
    fn or_missing<Item>(list: Result<Vec<Item>>) -> Result<Vec<Item>> {
        if matches!(list, Err(ModelError::Corrupt(_))) { Ok(Vec::new()) } else { list }
    }
    let mut coordinates = Vec::new();
    if let Some(texture) = material.first_texture() {
        coordinates =
            or_missing(column::<2, _>(source, find(Semantic::TexCoords(texture.coordinates)), count))?;
        coordinates.iter_mut().for_each(|point| *point = texture.transform.transform_point2(*point));
    }
    let targets = primitive.targets.iter().flatten().map(|target| {
        Ok([column::<3, _>(source, target.positions, count)?, column::<3, _>(source, target.normals, count)?])
    });
    Ok(Surface {
        normals: or_missing(column::<3, _>(source, find(Semantic::Normals), count))?,
        colors: or_missing(column::<4, _>(source, find(Semantic::Colors(0)), count))?,
        joints: column::<4, _>(source, find(Semantic::Joints(0)), count)?,
        weights: column::<4, _>(source, find(Semantic::Weights(0)), count)?,
        targets: targets.collect::<Result<_>>()?,
        triangles: Vec::new(),
        positions,
        coordinates,
        material,
    })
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
