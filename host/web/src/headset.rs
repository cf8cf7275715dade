//! What a headset adds: eyes and rays that are tracked, in the scene's own coordinates. A pose is a position
//! and a quaternion, and looks along its -Z.

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use storm_protocol::wire::encode;
use storm_protocol::{Color, Finish, Pose, Primitive, Spot};
use storm_scene::{Lens, Shape, View};
use wasm_bindgen::prelude::*;

use crate::client::Client;

/// A ray is tested as the middle pixel of a picture of this size. That forgives a miss of about one degree.
const RAY_SCREEN: Vec2 = Vec2::splat(800.0);
const RAY_COLOR: Color = [0xff, 0xc2, 0x3d];
const HINT_COLOR: Color = [0x6c, 0xb4, 0xff];
/// The actor's head is left out while the wearer stands nearer to it than this, in metres.
const SHARED_PLACE: f32 = 0.6;

#[wasm_bindgen]
impl Client {
    /// Where the wearer starts: the X and Z of the trainee's actor, and then of what the scene's camera is on.
    #[wasm_bindgen(js_name = standingPlace)]
    pub fn standing_place(&self) -> Option<Vec<f32>> {
        let (player, (lens, _)) = self.player.as_ref().zip(self.shown.as_ref())?;
        let actor = player.watch.actor.filter(|_| !self.is_spectator);
        let place = actor.map_or(lens.view.eye, |actor| player.scene.root_pose(actor).position);
        Some(vec![place.x, place.z, lens.view.target.x, lens.view.target.z])
    }

    /// Lays the scene out for a head, and its eyes then share the drawing.
    #[wasm_bindgen(js_name = layOutForHead)]
    pub fn lay_out_for_head(&mut self, head: &[f32]) -> Result<(), JsError> {
        let Some(player) = &self.player else { return Ok(()) };
        let lens = Lens::of_eye(pose(head)?, Mat4::IDENTITY, RAY_SCREEN);
        let distance = |actor| (player.scene.root_pose(actor).position - lens.view.eye).with_y(0.0).length();
        let first_person_actor = player.watch.actor.filter(|actor| distance(*actor) < SHARED_PLACE);
        let work = player.work().map_or(&[][..], std::slice::from_ref);
        let view = View { first_person_actor, work, sees_inside: false, ..View::new(&lens) };
        let mut drawing = player.scene.draw(&view);
        // The actor walks to the work, and must not hide it or catch the wearer's rays.
        drawing.ghosts.extend(player.watch.actor.filter(|_| !self.is_spectator));
        player.mark_ground(&mut drawing);
        self.shown = Some((lens, drawing));
        if let Some(top) = player.hinted_thing().map(|thing| player.scene.anchor(thing)) {
            let down = Quat::from_rotation_x(std::f32::consts::PI);
            self.add_shape(
                Primitive::Cone,
                Vec3::new(0.05, 0.1, 0.05),
                down,
                top + Vec3::Y * 0.08,
                HINT_COLOR,
            );
        }
        Ok(())
    }

    /// What a ray meets, as JSON: a `position`, the thing that it is `on`, and that thing's `label`.
    #[wasm_bindgen(js_name = castRay)]
    pub fn cast_ray(&self, ray: &[f32]) -> Result<String, JsError> {
        let spot = self.spot_along(pose(ray)?);
        let label = spot.zip(self.player.as_ref()).and_then(|(spot, player)| Some(player.label(spot.on?)));
        Ok(encode(
            &spot.map(|spot| serde_json::json!({ "position": spot.position, "on": spot.on, "label": label })),
        ))
    }

    /// Highlights what a ray meets. With `clicks`, it also does what a click there does.
    #[wasm_bindgen(js_name = pointAlong)]
    pub fn point_along(&mut self, ray: &[f32], clicks: bool) -> Result<(), JsError> {
        let spot = self.spot_along(pose(ray)?);
        self.point_at_spot(spot);
        let acting = self.player.iter_mut().filter(|_| clicks && !self.is_spectator);
        acting.for_each(|player| player.click(spot, [0.0; 2], true));
        Ok(())
    }

    /// Adds a ray to the drawing, with a handle at its start and a dot at its end.
    #[wasm_bindgen(js_name = drawRay)]
    pub fn draw_ray(&mut self, ray: &[f32], length: f32) -> Result<(), JsError> {
        let pose = pose(ray)?;
        let along = pose.rotation * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let at = |distance: f32| pose * (Vec3::NEG_Z * distance);
        self.add_shape(
            Primitive::Capsule,
            Vec3::new(0.025, 0.09, 0.025),
            along,
            at(-0.04),
            [0x40, 0x48, 0x55],
        );
        self.add_shape(
            Primitive::Cylinder,
            Vec3::new(0.003, length, 0.003),
            along,
            at(length / 2.0),
            RAY_COLOR,
        );
        self.add_shape(Primitive::Sphere, Vec3::splat(0.004 + 0.006 * length), along, at(length), RAY_COLOR);
        Ok(())
    }

    /// Adds the joints of a tracked hand to the drawing. Each is a position and a radius.
    #[wasm_bindgen(js_name = drawJoints)]
    pub fn draw_joints(&mut self, joints: &[f32]) {
        for &[x, y, z, radius] in joints.as_chunks().0 {
            let size = Vec3::splat(2.0 * radius);
            self.add_shape(Primitive::Sphere, size, Quat::IDENTITY, Vec3::new(x, y, z), [0xd8, 0xde, 0xe6]);
        }
    }
}

impl Client {
    fn spot_along(&self, ray: Pose) -> Option<Spot> {
        let lens = Lens::of_eye(ray, Mat4::IDENTITY, RAY_SCREEN);
        self.player.as_ref()?.spot_at(RAY_SCREEN / 2.0, &lens, &self.shown.as_ref()?.1)
    }

    fn add_shape(&mut self, primitive: Primitive, size: Vec3, rotation: Quat, centre: Vec3, color: Color) {
        let Some((_, drawing)) = &mut self.shown else { return };
        let matrix = Affine3A::from_scale_rotation_translation(size.max(Vec3::splat(1e-4)), rotation, centre);
        let shape =
            Shape { matrix, color, glows: true, finish: Finish::MATTE, has_outline: false, thing: None };
        drawing.shapes[primitive as usize].push(shape);
    }
}

pub(crate) fn pose(numbers: &[f32]) -> Result<Pose, JsError> {
    let &[x, y, z, i, j, k, w] = numbers else { return Err(JsError::new("a pose has seven numbers")) };
    Ok(Pose::new(Vec3::new(x, y, z), Quat::from_xyzw(i, j, k, w).normalize()))
}
