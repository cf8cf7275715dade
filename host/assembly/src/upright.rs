//! Guesses which way is up in a model whose format does not say.

use glam::Vec3;
use storm_model::Model;

/// The share of a model's height in which it may have its feet.
const FOOT: f32 = 0.1;

/// Whether Z is more likely than Y. A machine stands on a broad face that is near its bottom.
pub fn is_z_up(model: &Model) -> bool {
    let rest = model.rest();
    let Some(bounds) = model.bounds(&rest, &model.order) else { return false };
    let (level, mut feet) = (bounds.low + FOOT * bounds.size(), Vec3::ZERO);
    for node in &model.order {
        for surface in model.nodes[*node].surfaces.iter().map(|surface| &model.surfaces[*surface]) {
            for triangle in &surface.triangles {
                let [a, b, c] = triangle
                    .map(|corner| rest.matrices[*node].transform_point3(surface.positions[corner as usize]));
                let normal = (b - a).cross(c - a);
                let is_foot =
                    a.max(b).max(c).cmple(level) & normal.cmplt(Vec3::splat(-0.99 * normal.length()));
                feet -= Vec3::select(is_foot, normal, Vec3::ZERO);
            }
        }
    }
    feet.z > feet.y
}
