//! A lens as kiss3d's camera.

use glam::{Mat4, Vec3};
use kiss3d::camera::Camera3d;
use kiss3d::event::WindowEvent;
use kiss3d::glamx::Pose3;
use kiss3d::window::Canvas;
use storm_scene::Lens;

pub(crate) struct Camera(pub(crate) Lens);

impl Camera3d for Camera {
    fn handle_event(&mut self, _: &Canvas, _: &WindowEvent) {}

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        self.0.view.eye
    }

    fn view_transform(&self) -> Pose3 {
        Pose3::from_parts(self.0.view.eye, self.0.rotation()).inverse()
    }

    fn transformation(&self) -> Mat4 {
        self.0.matrix()
    }

    fn inverse_transformation(&self) -> Mat4 {
        self.0.matrix().inverse()
    }

    fn clip_planes(&self) -> (f32, f32) {
        self.0.clip_planes()
    }

    fn view_transform_pair(&self, _: usize) -> (Pose3, Mat4) {
        (self.view_transform(), self.0.projection())
    }
}
