//! Finds the edges of a mesh that outlines are drawn along.

use glam::Vec3;

/// Faces that meet at more than 28° make a crease, unless their normals say that the surface is smooth. This is
/// the cosine.
const CREASE: f32 = 0.883;
/// Vertices are taken for one if they are nearer than this share of the mesh's size.
const WELD: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fold {
    Ridge,
    Groove,
    /// An edge on a bulging surface, which is drawn only while it is on the silhouette.
    Smooth,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) ends: [Vec3; 2],
    /// The normals of its faces. At the border of an open mesh, these are the two sides of one face.
    pub(crate) faces: [Vec3; 2],
    pub(crate) fold: Fold,
}

#[derive(Default)]
pub(crate) struct Edges {
    /// The creases come first.
    pub(crate) list: Vec<Edge>,
    /// Whether the faces enclose a volume and all face outwards, so that their backs are never seen from outside.
    pub(crate) is_closed: bool,
}

/// For each vertex, the first one at its place. Exporters repeat a vertex for each face that it has.
fn weld(positions: &[Vec3]) -> Vec<u32> {
    let bounds = storm_model::Bounds::of(positions.iter().copied());
    let (low, size) = bounds.map_or((Vec3::ZERO, 0.0), |bounds| (bounds.low, bounds.size().max_element()));
    let cell = |position: &Vec3| ((*position - low) / (WELD * size)).round().as_ivec3().to_array();
    let mut cells = Vec::from_iter(positions.iter().map(cell).zip(0..));
    cells.sort_unstable();
    let mut firsts = vec![0; positions.len()];
    for group in cells.chunk_by(|one, other| one.0 == other.0) {
        group.iter().for_each(|(_, vertex)| firsts[*vertex as usize] = group[0].1);
    }
    firsts
}

/// `normals` may be empty or zero, for flat faces.
pub(crate) fn find(positions: &[Vec3], normals: &[Vec3], triangles: &[[u32; 3]]) -> Edges {
    let firsts = weld(positions);
    let mut sides = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in triangles {
        let welded = |vertex: u32| firsts[vertex as usize];
        if welded(a) != welded(b) && welded(b) != welded(c) && welded(c) != welded(a) {
            for [from, to, apex] in [[a, b, c], [b, c, a], [c, a, b]] {
                let is_reversed = welded(from) > welded(to);
                let [low, high] = if is_reversed { [to, from] } else { [from, to] };
                sides.push(([welded(low), welded(high)], is_reversed, [low, high, apex]));
            }
        }
    }
    sides.sort_unstable_by_key(|side| (side.0, side.1));
    let point = |vertex: u32| positions[vertex as usize];
    let face = |[low, high, apex]: [u32; 3]| {
        (point(high) - point(low))
            .normalize_or_zero()
            .cross((point(apex) - point(low)).normalize_or_zero())
            .try_normalize()
    };
    let shading =
        |vertex: u32| normals.get(vertex as usize).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero());
    let edge = |sides: &[([u32; 2], bool, [u32; 3])]| {
        let (&(_, is_reversed, one), &(.., other)) = (sides.first()?, sides.last()?);
        let ends = [point(one[0]), point(one[1])];
        // The second face is wound to match the first, whatever the file says.
        let faces = [face(one)?, -face(other)?].map(|normal| if is_reversed { -normal } else { normal });
        let bend = faces[0].dot(faces[1]);
        let is_smooth =
            sides.len() > 1 && (0..2).all(|end| shading(one[end]).dot(shading(other[end])) > CREASE);
        let is_convex = sides.len() == 1 || faces[0].dot(point(other[2]) - ends[0]) < 0.0;
        let fold = match (bend < CREASE && !is_smooth, is_convex) {
            (true, true) => Fold::Ridge,
            (true, false) => Fold::Groove,
            (false, true) if bend < 0.99999 => Fold::Smooth,
            (false, _) => return None,
        };
        Some(Edge { ends, faces, fold })
    };
    let groups = sides.chunk_by(|one, other| one.0 == other.0);
    let mut list = Vec::from_iter(groups.clone().filter_map(edge));
    list.sort_by_key(|edge| edge.fold);
    let is_sealed = groups.into_iter().all(|sides| matches!(sides, [(_, false, _), (_, true, _)]));
    let volume = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| (point(corner) - point(0)).as_dvec3());
        a.dot(b.cross(c))
    };
    Edges { list, is_closed: is_sealed && triangles.iter().map(volume).sum::<f64>() > 0.0 }
}

#[cfg(test)]
mod tests {
    use storm_protocol::Primitive;

    use super::*;
    use crate::primitives;

    /// The numbers of ridges, grooves and smooth edges.
    fn count(edges: &Edges) -> [usize; 3] {
        [Fold::Ridge, Fold::Groove, Fold::Smooth]
            .map(|fold| edges.list.iter().filter(|edge| edge.fold == fold).count())
    }

    #[test]
    fn creases_are_lines_and_the_facets_of_round_surfaces_are_not() {
        let folds = |primitive| {
            let mesh = primitives::mesh(primitive, 1);
            count(&find(&mesh.positions, &mesh.normals, &mesh.triangles))
        };
        assert_eq!(folds(Primitive::Box), [12, 0, 0]);
        assert_eq!(folds(Primitive::Wedge), [9, 0, 0]);
        assert_eq!(folds(Primitive::Cylinder), [24, 0, 12]);
        assert_eq!(folds(Primitive::Capsule)[..2], [0, 0]);
    }

    #[test]
    fn a_mesh_with_a_hole_or_turned_inside_out_is_not_closed() {
        let primitives::Mesh { positions, triangles, .. } = primitives::mesh(Primitive::Cylinder, 1);
        let inside_out = Vec::from_iter(triangles.iter().map(|&[a, b, c]| [a, c, b]));
        let meshes: [&[[u32; 3]]; 3] = [&triangles, &triangles[1..], &inside_out];
        assert_eq!(meshes.map(|triangles| find(&positions, &[], triangles).is_closed), [true, false, false]);
    }

    #[test]
    fn faces_are_joined_whatever_their_vertices_and_their_winding() {
        let [origin, x, y, z] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let folds = |corners: [Vec3; 6]| count(&find(&corners, &[], &[[0, 1, 2], [3, 4, 5], [0, 0, 1]]));
        assert_eq!(folds([origin, z, x, origin, -x, z]), [4, 0, 0]);
        assert_eq!(folds([origin, z, x, origin, z, -x]), [4, 0, 0]);
        assert_eq!(folds([origin, z, x, origin, y, z]), [4, 1, 0]);
        assert_eq!(folds([origin; 6]), [0; 3]);
    }
}
