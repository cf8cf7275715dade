//! A part's surface in the assembly's frame, and the measures that are taken of it.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3, Quat, Vec3};
use parry3d::glamx::MatExt;
use parry3d::query::PointQuery;
use parry3d::shape::TriMesh;
use storm_model::{Bounds, Model, ModelPose};

/// Surfaces nearer than this, or than this share of a part's width, count as touching. Meshes of a shaft and its bore
/// differ by about that share.
const TOLERANCE: f32 = 0.1;
const TOLERANCE_SHARE: f32 = 0.004;
/// Directions whose cosine is above this are taken as one.
pub(crate) const PARALLEL: f32 = 0.9998;

pub struct Body {
    mesh: TriMesh,
    pub bounds: Bounds,
    pub volume: f32,
    pub(crate) area: f32,
    /// The centre of the surface, which is sound even if the mesh is open.
    pub(crate) centre: Vec3,
    /// The principal axes of the surface, and its spread along each.
    pub(crate) principal: Mat3,
    pub(crate) spreads: Vec3,
    /// The normals of its largest flat faces.
    pub(crate) normals: Vec<Vec3>,
    /// How its first node is turned.
    pub(crate) rotation: Quat,
    pub(crate) tolerance: f32,
    /// A gap in it that is narrower than this counts as material.
    hollow: f32,
}

/// Parallel lines, and the frame in which they run along Z.
#[derive(Clone, Copy)]
pub(crate) struct View {
    to_view: Mat3,
    spread: Mat3,
}

/// Where a line enters and leaves the material.
pub(crate) type Span = (f32, f32);

impl View {
    pub(crate) fn along(direction: Vec3) -> Self {
        let (across, up) = direction.any_orthonormal_pair();
        let to_view = Mat3::from_cols(across, up, direction).transpose();
        Self { to_view, spread: to_view.abs() }
    }

    pub(crate) fn of(&self, point: Vec3) -> Vec3 {
        self.to_view * point
    }

    pub(crate) fn bounds(&self, Bounds { low, high }: Bounds) -> Bounds {
        let (centre, half) = (self.to_view * low.midpoint(high), self.spread * (high - low) / 2.0);
        Bounds { low: centre - half, high: centre + half }
    }
}

pub(crate) fn overlap(one: Bounds, other: Bounds) -> bool {
    one.low.cmple(other.high).all() && other.low.cmple(one.high).all()
}

/// Twice the area of a triangle in a view. It is positive if the triangle faces along the view.
pub(crate) fn facing([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).truncate().perp_dot((c - a).truncate())
}

/// The weight of each corner at a point of the view. All are positive inside the triangle.
pub(crate) fn weights([a, b, c]: [Vec3; 3], point: Vec3) -> Vec3 {
    Vec3::new(facing([point, b, c]), facing([point, c, a]), facing([point, a, b])) / facing([a, b, c])
}

impl Body {
    /// None if the nodes have no area.
    pub(crate) fn of(model: &Model, rest: &ModelPose, placement: Affine3A, nodes: &[usize]) -> Option<Self> {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for (node, matrix) in nodes.iter().map(|node| (&model.nodes[*node], placement * rest.matrices[*node]))
        {
            for matrix in node.instances.iter().map(|instance| matrix * *instance) {
                for surface in node.surfaces.iter().map(|surface| &model.surfaces[*surface]) {
                    let (first, is_mirrored) = (points.len() as u32, matrix.determinant() < 0.0);
                    points.extend(surface.positions.iter().map(|point| matrix.transform_point3(*point)));
                    let corners = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
                    triangles.extend(
                        surface
                            .triangles
                            .iter()
                            .map(|triangle| corners(triangle).map(|corner| first + corner)),
                    );
                }
            }
        }
        let bounds = Bounds::of(points.iter().copied())?;
        let (mut area, mut volume, mut first, mut second) = (0.0, 0.0, glam::DVec3::ZERO, glam::DMat3::ZERO);
        let mut flats: BTreeMap<[i32; 3], (f32, Vec3)> = BTreeMap::new();
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|corner| (points[corner as usize] - bounds.centre()).as_dvec3());
            let (normal, sum) = ((b - a).cross(c - a), a + b + c);
            let (triangle_area, outer) = (normal.length() / 2.0, |point: glam::DVec3| {
                glam::DMat3::from_cols(point * point.x, point * point.y, point * point.z)
            });
            (area, volume, first) =
                (area + triangle_area, volume + a.dot(normal) / 6.0, first + sum * triangle_area / 3.0);
            second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (triangle_area / 12.0);
            let unit = normal.normalize_or_zero().as_vec3();
            let unit = unit * unit.dot(Vec3::new(0.31, 0.83, 0.47)).signum();
            let flat = flats.entry((unit * 200.0).round().as_ivec3().to_array()).or_default();
            *flat = (flat.0 + triangle_area as f32, flat.1 + unit * triangle_area as f32);
        }
        if !(area > 0.0 && area.is_finite()) {
            return None;
        }
        if volume < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let mean = first / area;
        let covariance = second / area - glam::DMat3::from_cols(mean * mean.x, mean * mean.y, mean * mean.z);
        let eigen = covariance.as_mat3().symmetric_eigen();
        let mut flats: Vec<_> = flats.into_values().filter(|flat| f64::from(flat.0) > 0.01 * area).collect();
        flats.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut spreads = eigen.eigenvalues.max(Vec3::ZERO).to_array().map(f32::sqrt);
        spreads.sort_by(f32::total_cmp);
        let rotation = (placement * rest.matrices[nodes[0]]).to_scale_rotation_translation().1;
        Some(Self {
            mesh: TriMesh::new(points, triangles).ok()?,
            bounds,
            volume: volume.abs() as f32,
            area: area as f32,
            centre: bounds.centre() + mean.as_vec3(),
            principal: eigen.eigenvectors,
            spreads: spreads.into(),
            normals: flats.iter().take(3).map(|flat| flat.1.normalize_or(Vec3::Y)).collect(),
            rotation: if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY },
            hollow: if nodes.len() > 1 { 0.5 * spreads[0] } else { 0.0 },
            // A cylinder's diameter is about three times its spread.
            tolerance: (TOLERANCE_SHARE * 3.0 * spreads[1]).max(TOLERANCE.min(0.05 * spreads[2])),
        })
    }

    pub fn points(&self) -> &[Vec3] {
        self.mesh.vertices()
    }

    /// The least and the greatest distance of its points along a direction.
    pub(crate) fn range(&self, direction: Vec3) -> Span {
        let along = self.points().iter().map(|point| point.dot(direction));
        along.fold((f32::MAX, f32::MIN), |(low, high), next| (low.min(next), high.max(next)))
    }

    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        self.mesh.project_local_point(point, false).point.distance(point)
    }

    /// The triangles, in the view's frame, that may reach into a box of that frame.
    pub(crate) fn triangles_in<'a>(
        &'a self,
        view: &'a View,
        region: Bounds,
    ) -> impl Iterator<Item = [Vec3; 3]> + 'a {
        let found = self
            .mesh
            .bvh()
            .leaves(move |node| overlap(view.bounds(Bounds { low: node.mins(), high: node.maxs() }), region));
        found.map(|triangle| {
            self.mesh.indices()[triangle as usize].map(|corner| view.of(self.points()[corner as usize]))
        })
    }

    /// The spans on a line, with the narrow gaps closed that lie between the solids of a bought-in unit.
    pub(crate) fn filled_spans(&self, view: &View, point: Vec3) -> Vec<Span> {
        let mut spans = self.spans(view, point);
        spans.dedup_by(|next, kept| {
            let is_near = next.0 - kept.1 < self.hollow;
            kept.1 = if is_near { next.1 } else { kept.1 };
            is_near
        });
        spans
    }

    /// The stretches of material on the view's line through a point of its frame, in rising order.
    pub(crate) fn spans(&self, view: &View, point: Vec3) -> Vec<Span> {
        let line = Bounds { low: point.with_z(f32::MIN), high: point.with_z(f32::MAX) };
        let crossing = |triangle: [Vec3; 3]| {
            let weights = weights(triangle, point);
            let depth = weights.dot(triangle.map(|corner| corner.z).into());
            (weights.cmpge(Vec3::ZERO).all() && depth.is_finite())
                .then(|| (depth, -facing(triangle).signum() as i32))
        };
        let mut crossings: Vec<_> = self.triangles_in(view, line).filter_map(crossing).collect();
        crossings.sort_by(|one, other| one.0.total_cmp(&other.0).then(other.1.cmp(&one.1)));
        // An open surface has no inside, so each crossing is a sheet.
        if crossings.iter().map(|crossing| crossing.1).sum::<i32>() != 0 {
            return crossings.iter().map(|(depth, _)| (*depth, *depth)).collect();
        }
        let (mut spans, mut winding, mut start) = (Vec::new(), 0, 0.0);
        for (depth, turn) in crossings {
            if winding == 0 {
                start = depth;
            }
            winding += turn;
            spans.extend((winding == 0).then_some((start, depth)));
        }
        spans
    }
}
