//! Fits the sun's shadow maps to a view.

use glam::camera::rh::view::look_to_quat;
use glam::{Mat4, Vec3};
use storm_scene::Lens;

use crate::quality::Quality;

pub(crate) const TO_SUN: Vec3 = Vec3::new(0.55, 0.76, 0.35);

/// The square that one shadow map covers.
#[derive(Clone, Copy)]
pub(crate) struct ShadowRegion {
    /// From the world to the map's clip space.
    pub(crate) matrix: Mat4,
    /// In the sun's frame.
    centre: Vec3,
    pub(crate) radius: f32,
}

/// The outer map covers the surroundings, and the inner one what the camera is on. They have one range of depths.
pub(crate) struct Shadows {
    pub(crate) outer: ShadowRegion,
    pub(crate) inner: Option<ShadowRegion>,
}

impl Shadows {
    pub(crate) fn new(lens: &Lens, quality: Quality) -> Self {
        let rotation = look_to_quat(-TO_SUN.normalize(), Vec3::Y);
        // A second map would draw a machine's triangles once more, so at low quality the only one closes in.
        let widest =
            if quality == Quality::High { 400.0 } else { (2.5 * lens.distance()).clamp(0.05, 400.0) };
        let outer_radius = (1.2 * lens.distance() + 3.0).min(widest);
        let depth = 4.0 * outer_radius + 30.0;
        let region = |wanted: f32| {
            // The size changes in steps and the map moves by whole texels, or the shadows' edges would shimmer.
            let radius = ((3.0 * wanted.log2()).round() / 3.0).exp2();
            let texel = 2.0 * radius / quality.shadow_side() as f32;
            let target = rotation * lens.view.target;
            let centre = ((target / texel).round() * texel).with_z(target.z);
            let scale = Mat4::from_scale(Vec3::new(1.0 / radius, 1.0 / radius, -0.5 / depth));
            let matrix = scale * Mat4::from_rotation_translation(rotation, -centre - Vec3::Z * depth);
            ShadowRegion { matrix, centre, radius }
        };
        let inner_radius = (lens.distance() * lens.pixel_angle() * lens.screen.max_element() * 0.7).max(0.02);
        let has_inner = quality == Quality::High && inner_radius < 0.8 * outer_radius;
        Self { outer: region(outer_radius), inner: has_inner.then(|| region(inner_radius)) }
    }

    /// From the world to the outer map's texture coordinates and depth.
    pub(crate) fn to_outer_map(&self) -> Mat4 {
        Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0))
            * self.outer.matrix
    }

    /// The offset and then the scale, from the outer map's coordinates to the inner one's. Without an inner map,
    /// they put every point outside it.
    pub(crate) fn outer_to_inner(&self) -> Vec3 {
        let Some(inner) = self.inner else { return Vec3::new(-1.0, -1.0, 0.0) };
        let scale = self.outer.radius / inner.radius;
        let shift = (self.outer.centre - inner.centre) / inner.radius;
        Vec3::new(0.5 * (1.0 - scale + shift.x), 0.5 * (1.0 - scale - shift.y), scale)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3Swizzles};
    use storm_protocol::Viewpoint;

    use super::*;

    #[test]
    fn a_close_up_has_texels_of_a_fraction_of_a_millimetre() {
        let (target, screen) = (Vec3::new(3.0, 0.9, -2.0), Vec2::new(1280.0, 720.0));
        let view = Viewpoint { eye: target + Vec3::X * 0.1, target, fov: Viewpoint::DEFAULT_FOV };
        let lens = Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 };
        let [low, shadows] = [Quality::Low, Quality::High].map(|quality| Shadows::new(&lens, quality));
        let inner = shadows.inner.unwrap();
        assert!(2.0 * low.outer.radius / (Quality::Low.shadow_side() as f32) < 0.0004);
        assert!(2.0 * inner.radius / (Quality::High.shadow_side() as f32) < 0.0001);
        let point = target + Vec3::new(0.02, 0.01, -0.03);
        let (outer, change) = (shadows.to_outer_map().transform_point3(point), shadows.outer_to_inner());
        let clip = inner.matrix.transform_point3(point);
        assert!(
            (outer.xy() * change.z + change.xy()).distance(0.5 + clip.xy() * Vec2::new(0.5, -0.5)) < 1e-4
        );
        assert!((outer.z - clip.z).abs() < 1e-6 && (0.4..0.6).contains(&clip.z));
    }
}
