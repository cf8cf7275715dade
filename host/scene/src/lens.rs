//! The projection between the world and the screen, and rays for picking.
use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_to_quat;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use storm_protocol::{Pose, Viewpoint};

/// How far ahead a tracked eye is taken to look, in metres. It sets the near plane and the reach of shadows.
const GAZE_DISTANCE: f32 = 2.0;

/// A viewpoint, centred on the part of the screen that no panel covers. `low` and `high` are that part's
/// corners, in pixels from the top left.
#[derive(Clone, Debug)]
pub struct Lens {
    pub view: Viewpoint,
    pub screen: Vec2,
    pub low: Vec2,
    pub high: Vec2,
    /// The turn about the line of sight, in radians. Only a headset has any.
    pub roll: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
}

impl Ray {
    /// A ray on which `to` is at distance 1.
    pub(crate) fn between(origin: Vec3, to: Vec3) -> Self {
        Self { origin, direction: to - origin }
    }

    /// The ray in another space. Distances along it stay the same.
    pub(crate) fn transformed(self, matrix: Affine3A) -> Self {
        let direction = matrix.transform_vector3(self.direction);
        Self { origin: matrix.transform_point3(self.origin), direction }
    }

    pub(crate) fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance at which the ray meets a triangle, from either side.
    pub(crate) fn triangle_distance(self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        let normal = (b - a).cross(c - a);
        let swept = (self.origin - a).cross(self.direction);
        let scale = -1.0 / self.direction.dot(normal);
        let u = (c - a).dot(swept) * scale;
        let v = -(b - a).dot(swept) * scale;
        let distance = (self.origin - a).dot(normal) * scale;
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }

    /// The distance at which the ray enters a box that is centred on the origin. It is zero from inside the
    /// box.
    pub(crate) fn entry_distance(self, half: Vec3) -> Option<f32> {
        let one = (-half - self.origin) / self.direction;
        let other = (half - self.origin) / self.direction;
        let enter = one.min(other).max_element().max(0.0);
        (enter <= one.max(other).min_element()).then_some(enter)
    }
}

impl Lens {
    /// The lens of a headset's eye, which looks along its pose's -Z. Such an eye's `projection` is off centre,
    /// so the corners lie partly outside the screen.
    pub fn of_eye(pose: Pose, projection: Mat4, viewport: Vec2) -> Self {
        // A lens has square pixels and a headset need not, so the screen is at least the viewport, in the
        // projection's proportions.
        let slopes = Vec2::new(projection.x_axis.x, projection.y_axis.y).recip();
        let focal = (viewport / 2.0 / slopes).max_element();
        let screen = 2.0 * focal * slopes;
        let centre = (Vec2::new(-projection.z_axis.x, projection.z_axis.y) + 1.0) * screen / 2.0;
        let half = centre.max(screen - centre);
        let target = pose * (Vec3::NEG_Z * GAZE_DISTANCE);
        let view = Viewpoint { eye: pose.position, target, fov: 2.0 * (half.y / focal).atan() };
        let upright = Self { view, screen, low: centre - half, high: centre + half, roll: 0.0 };
        let right = upright.rotation().inverse() * pose.rotation * Vec3::X;
        Self { roll: right.y.atan2(right.x), ..upright }
    }

    /// The same view, on a screen with `factor` times as many pixels each way.
    pub fn scaled(&self, factor: Vec2) -> Self {
        Self { screen: self.screen * factor, low: self.low * factor, high: self.high * factor, ..*self }
    }

    /// The same picture, carried on to the screen's edges, behind the panels.
    pub fn filling_screen(&self) -> Self {
        let centre = self.low.midpoint(self.high);
        let half = centre.max(self.screen - centre);
        let view = Viewpoint { fov: 2.0 * (half.y * self.pixel_angle()).atan(), ..self.view };
        Self { view, low: centre - half, high: centre + half, ..*self }
    }

    pub fn distance(&self) -> f32 {
        self.view.eye.distance(self.view.target)
    }

    pub fn rotation(&self) -> Quat {
        let forward = (self.view.target - self.view.eye).normalize_or(Vec3::NEG_Z);
        let up = if forward.y.abs() > 0.9999 { Vec3::NEG_Z } else { Vec3::Y };
        look_to_quat(forward, up).inverse() * Quat::from_rotation_z(self.roll)
    }

    pub fn projection(&self) -> Mat4 {
        let (size, (near, far)) = ((self.high - self.low).max(Vec2::ONE), self.clip_planes());
        let centre = ((self.low + self.high) / self.screen - 1.0) * Vec2::new(1.0, -1.0);
        Mat4::from_translation(centre.extend(0.0))
            * Mat4::from_scale((size / self.screen).extend(1.0))
            * perspective(self.view.fov, size.x / size.y, near, far)
    }

    pub fn matrix(&self) -> Mat4 {
        let rotation = self.rotation().inverse();
        self.projection() * Mat4::from_rotation_translation(rotation, rotation * -self.view.eye)
    }

    /// The distances to the near and the far plane.
    pub fn clip_planes(&self) -> (f32, f32) {
        let near = (0.03 * self.distance()).max(0.002);
        (near, 1000.0 + 1000.0 * near)
    }

    /// The angle that one pixel spans.
    pub fn pixel_angle(&self) -> f32 {
        2.0 * (self.view.fov / 2.0).tan() / (self.high.y - self.low.y).max(1.0)
    }

    /// Projects a point to the screen. Returns `None` if it is behind the camera.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.matrix() * point.extend(1.0);
        (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * self.screen)
    }

    /// The point at a height that a pixel shows. None if the pixel looks away from that height.
    pub fn point_at_height(&self, pixel: Vec2, height: f32) -> Option<Vec3> {
        let ray = self.ray_through(pixel);
        let distance = (height - ray.origin.y) / ray.direction.y;
        (distance.is_finite() && distance > 0.0).then(|| ray.at(distance))
    }

    /// Whether a point falls in the part of the screen that no panel covers.
    pub fn shows(&self, point: Vec3) -> bool {
        self.pixel_of(point).is_some_and(|pixel| self.low.cmple(pixel).all() && self.high.cmpge(pixel).all())
    }

    pub(crate) fn ray_through(&self, pixel: Vec2) -> Ray {
        let offset = (pixel - self.low.midpoint(self.high)) * self.pixel_angle();
        let direction = self.rotation() * Vec3::new(offset.x, -offset.y, -1.0).normalize();
        Ray { origin: self.view.eye, direction }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_eyes_lens_projects_as_the_headset_does() {
        let pose = Pose::new(Vec3::new(1.0, 1.6, 2.0), Quat::from_euler(glam::EulerRot::YXZ, 0.7, -0.4, 0.3));
        let mut projection = perspective(1.6, 0.9, 0.1, 100.0);
        (projection.z_axis.x, projection.z_axis.y) = (-0.2, 0.1);
        let lens = Lens::of_eye(pose, projection, Vec2::splat(1000.0));
        let ahead = Vec3::new(0.4, -0.3, -2.0);
        let seen = lens.matrix().project_point3(pose * ahead);
        assert!(seen.truncate().distance(projection.project_point3(ahead).truncate()) < 1e-4);
        assert!(lens.low.max_element() <= 0.0 && lens.high.cmpge(lens.screen - 0.01).all());
    }

    #[test]
    fn a_pixels_ray_projects_back_to_it_beside_a_panel() {
        let view = Viewpoint { eye: Vec3::new(2.0, 1.5, 3.0), target: Vec3::Y, fov: Viewpoint::DEFAULT_FOV };
        let screen = Vec2::new(800.0, 600.0);
        let lens = Lens { view, screen, low: Vec2::new(200.0, 40.0), high: screen, roll: 0.0 };
        assert!(lens.pixel_of(view.target).unwrap().distance(Vec2::new(500.0, 320.0)) < 0.1);
        let pixel = Vec2::new(310.0, 450.0);
        let ray = lens.ray_through(pixel);
        assert!(lens.pixel_of(ray.at(4.0)).unwrap().distance(pixel) < 0.1);
        assert_eq!(lens.pixel_of(ray.at(-1.0)), None);
    }
}
