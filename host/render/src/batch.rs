//! A primitive or a model's surface on the adapter. All its copies are drawn together.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use storm_model::{Alpha, Bounds, Material, Surface};
use storm_protocol::{Finish, Primitive};
use wgpu::{BindGroup, Buffer, BufferUsages};

use crate::edges::{self, Edge, Edges, Fold};
use crate::materials::Textures;
use crate::quality::Quality;
use crate::shading::{Shading, Variant};
use crate::{gpu, primitives};

/// A mesh with more creases than this is a rough scan, which lines would only blacken.
const CREASES_AT_MOST: usize = 300_000;

/// A position and a normal.
pub(crate) type Vertex = [[f32; 3]; 2];

/// The shader's `Edge`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct EdgeVertex {
    ends: [[f32; 3]; 2],
    faces: [[i8; 4]; 2],
}

pub(crate) struct Batch {
    pub(crate) material: BindGroup,
    pub(crate) variant: Variant,
    pub(crate) is_primitive: bool,
    pub(crate) is_translucent: bool,
    pub(crate) bounds: Bounds,
    /// The levels of detail, from the coarsest.
    pub(crate) levels: Vec<Geometry>,
}

pub(crate) struct Geometry {
    pub(crate) faces: Triangles,
    /// Each vertex's texture coordinates and color.
    pub(crate) paint: Buffer,
    pub(crate) edges: Option<Triangles>,
}

pub(crate) struct Triangles {
    pub(crate) vertices: Buffer,
    pub(crate) indices: Buffer,
    pub(crate) index_count: u32,
}

pub(crate) fn vertices<'a>(positions: &'a [Vec3], normals: &'a [Vec3]) -> impl Iterator<Item = Vertex> + 'a {
    let normals = normals.iter().chain(std::iter::repeat(&Vec3::ZERO));
    positions.iter().zip(normals).map(|(position, normal)| [position.to_array(), normal.to_array()])
}

impl Batch {
    pub(crate) fn of_primitive(primitive: Primitive, shading: &Shading, textures: &mut Textures) -> Self {
        let level = |fineness: &u32| {
            let primitives::Mesh { positions, normals, triangles } = &primitives::mesh(primitive, *fineness);
            Geometry {
                faces: Triangles::new(&Vec::from_iter(vertices(positions, normals)), triangles),
                paint: paint(positions.len(), &[], &[]),
                edges: Triangles::of_edges(&edges::find(positions, normals, triangles).list),
            }
        };
        // Each shape's own color and finish multiply these.
        let finish = Finish { metal: 1.0, roughness: 1.0 };
        let material = Material { color: Vec4::ONE, finish, ..Material::default() };
        Self {
            material: textures.bind(shading, &material, primitives::rounding(primitive)),
            variant: Variant { is_closed: true, ..Variant::default() },
            is_primitive: true,
            is_translucent: false,
            bounds: Bounds { low: Vec3::splat(-0.5), high: Vec3::splat(0.5) },
            levels: primitives::levels(primitive).iter().map(level).collect(),
        }
    }

    pub(crate) fn of_surface(
        surface: &Surface,
        quality: Quality,
        shading: &Shading,
        textures: &mut Textures,
    ) -> Self {
        let Surface { positions, normals, triangles, material, .. } = surface;
        let has_textures = material.first_texture().is_some();
        let edges = outlined_edges(surface, quality);
        Self {
            material: textures.bind(shading, material, 0.0),
            variant: Variant {
                is_closed: edges.is_closed,
                has_textures,
                clips: matches!(material.alpha, Alpha::Mask(_)),
            },
            is_primitive: false,
            is_translucent: material.alpha == Alpha::Blend,
            bounds: Bounds::of(positions.iter().copied())
                .unwrap_or(Bounds { low: Vec3::ZERO, high: Vec3::ZERO }),
            levels: vec![Geometry {
                faces: Triangles::new(&Vec::from_iter(vertices(positions, normals)), triangles),
                paint: paint(positions.len(), &surface.coordinates, &surface.colors),
                edges: Triangles::of_edges(&edges.list),
            }],
        }
    }
}

fn outlined_edges(surface: &Surface, quality: Quality) -> Edges {
    let material = &surface.material;
    // The border of a leaf or a label is in its texture, and not where its triangles end.
    let is_cut_out = material.texture.is_some() && material.alpha != Alpha::Opaque;
    if is_cut_out || material.is_unlit || surface.can_deform() {
        return Edges::default();
    }
    let mut edges = edges::find(&surface.positions, &surface.normals, &surface.triangles);
    let creases = edges.list.partition_point(|edge| edge.fold != Fold::Smooth);
    if creases > CREASES_AT_MOST {
        edges.list.clear();
    } else if edges.list.len() - creases > quality.smooth_edges_at_most() {
        edges.list.truncate(creases);
    }
    edges
}

fn paint(count: usize, coordinates: &[Vec2], colors: &[Vec4]) -> Buffer {
    let vertex = |index: usize| {
        let [u, v] = coordinates.get(index).map_or([0.0; 2], Vec2::to_array);
        let [red, green, blue, alpha] = colors.get(index).map_or([1.0; 4], Vec4::to_array);
        [u, v, red, green, blue, alpha]
    };
    gpu::buffer(&Vec::from_iter((0..count).map(vertex)), BufferUsages::VERTEX)
}

impl Triangles {
    fn new<Item: Pod>(vertices: &[Item], triangles: &[[u32; 3]]) -> Self {
        Self {
            vertices: gpu::buffer(vertices, BufferUsages::VERTEX),
            indices: gpu::buffer(triangles, BufferUsages::INDEX),
            index_count: 3 * triangles.len() as u32,
        }
    }

    /// A quad for each edge. The shader tells its corners apart by their indices.
    fn of_edges(edges: &[Edge]) -> Option<Self> {
        let corners = |edge: &Edge| {
            let fold = match edge.fold {
                Fold::Ridge => 1.0,
                Fold::Groove => -1.0,
                Fold::Smooth => 0.0,
            };
            let faces = edge
                .faces
                .map(|normal| normal.extend(fold).to_array().map(|part| (127.0 * part).round() as i8));
            [EdgeVertex { ends: edge.ends.map(Into::into), faces }; 4]
        };
        let quad =
            |edge: u32| [[0, 1, 2], [2, 1, 3]].map(|triangle| triangle.map(|corner| 4 * edge + corner));
        let triangles = Vec::from_iter((0..edges.len() as u32).flat_map(quad));
        (!edges.is_empty()).then(|| Self::new(&Vec::from_iter(edges.iter().flat_map(corners)), &triangles))
    }
}
