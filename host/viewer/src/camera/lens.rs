//! The projection between the world and the screen, and rays for picking.
use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_to_quat;
use glam::{Mat4, Quat, Vec2, Vec3};
use kiss3d::camera::Camera3d;
use kiss3d::event::WindowEvent;
use kiss3d::glamx::Pose3;
use kiss3d::window::Canvas;
use storm_protocol::Viewpoint;

/// A viewpoint, centred on the part of the screen that no panel covers. `low` and `high` are that part's
/// corners, in pixels from the top left.
#[derive(Clone, Debug)]
pub(crate) struct Lens {
    pub(crate) view: Viewpoint,
    pub(crate) screen: Vec2,
    pub(crate) low: Vec2,
    pub(crate) high: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
}

impl Ray {
    pub(crate) fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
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
    pub(crate) fn distance(&self) -> f32 {
        self.view.eye.distance(self.view.target)
    }

    pub(crate) fn rotation(&self) -> Quat {
        let forward = (self.view.target - self.view.eye).normalize_or(Vec3::NEG_Z);
        look_to_quat(forward, if forward.y.abs() > 0.9999 { Vec3::NEG_Z } else { Vec3::Y }).inverse()
    }

    pub(crate) fn projection(&self) -> Mat4 {
        let (size, (near, far)) = ((self.high - self.low).max(Vec2::ONE), self.clip_planes());
        let centre = ((self.low + self.high) / self.screen - 1.0) * Vec2::new(1.0, -1.0);
        Mat4::from_translation(centre.extend(0.0))
            * Mat4::from_scale((size / self.screen).extend(1.0))
            * perspective(self.view.fov, size.x / size.y, near, far)
    }

    pub(crate) fn matrix(&self) -> Mat4 {
        self.projection() * self.view_transform().to_mat4()
    }

    /// The angle that one pixel spans.
    pub(crate) fn pixel_angle(&self) -> f32 {
        2.0 * (self.view.fov / 2.0).tan() / (self.high.y - self.low.y).max(1.0)
    }

    /// Projects a point to the screen. Returns `None` if it is behind the camera.
    pub(crate) fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.matrix() * point.extend(1.0);
        (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * self.screen)
    }

    pub(crate) fn ray_through(&self, pixel: Vec2) -> Ray {
        let offset = (pixel - self.low.midpoint(self.high)) * self.pixel_angle();
        Ray {
            origin: self.view.eye,
            direction: self.rotation() * Vec3::new(offset.x, -offset.y, -1.0).normalize(),
        }
    }
}

impl Camera3d for Lens {
    fn handle_event(&mut self, _: &Canvas, _: &WindowEvent) {}

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        self.view.eye
    }

    fn view_transform(&self) -> Pose3 {
        Pose3::from_parts(self.view.eye, self.rotation()).inverse()
    }

    fn transformation(&self) -> Mat4 {
        self.matrix()
    }

    fn inverse_transformation(&self) -> Mat4 {
        self.matrix().inverse()
    }

    fn clip_planes(&self) -> (f32, f32) {
        let near = (0.03 * self.distance()).max(0.002);
        (near, 1000.0 + 1000.0 * near)
    }

    fn view_transform_pair(&self, _: usize) -> (Pose3, Mat4) {
        (self.view_transform(), self.projection())
    }
}
