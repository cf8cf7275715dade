//! The arrows that show which way a part goes or turns. Their size follows the picture's, and not the part's.

use glam::{Quat, Vec3};
use storm_protocol::{Color, Handling, Primitive, Work};

use crate::{Drawing, Lens, Scene};

const COLOR: Color = [0xff, 0x5a, 0x14];
/// These are shares of the picture's height.
const LENGTH: f32 = 0.2;
const SHAFT_WIDTH: f32 = 0.014;
const HEAD_WIDTH: f32 = 0.048;
const HEAD_LENGTH: f32 = 0.055;
const GAP: f32 = 0.04;
/// A turn is drawn only around the near side, since a whole ring would not show which way it goes.
const ARC_RADIANS: f32 = 2.3;
/// The arc ends this far past the near side. Any further, and its head would be seen end on.
const ARC_END_RADIANS: f32 = 0.55;
const ARC_SEGMENTS: u32 = 18;

/// Draws a line through the points, with a head that begins at the last one.
fn arrow(points: &[Vec3], height: f32, drawing: &mut Drawing) {
    let mut pen = drawing.marker();
    for pair in points.windows(2) {
        pen.rod(Primitive::Capsule, [pair[0], pair[1]], SHAFT_WIDTH * height, COLOR);
    }
    if let [.., before, last] = *points {
        let tip = last + (last - before).normalize_or(Vec3::Y) * HEAD_LENGTH * height;
        pen.rod(Primitive::Cone, [last, tip], HEAD_WIDTH * height, COLOR);
    }
}

impl Scene {
    pub(super) fn draw_arrow(&self, work: &Work, lens: &Lens, drawing: &mut Drawing) {
        let Some(axis) = self.work_axis(work) else { return };
        let region = self.work_region(work);
        let to_eye = lens.view.eye - region.centre;
        // From afar, an arrow of the usual size would dwarf its part.
        let height = (2.0 * to_eye.length() * (lens.view.fov / 2.0).tan()).min(12.0 * region.radius);
        let near_side = to_eye.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let sphere = self.work_sphere(work);
        let to_landing = self
            .landing(work)
            .map_or(Quat::IDENTITY, |pose| pose.rotation * self.pose(work.part).rotation.inverse());
        let corners = self.part_corners(work.part);
        let reach = |direction: Vec3| {
            let along = corners.iter().map(|corner| (to_landing * (*corner - sphere.centre)).dot(direction));
            along.fold(0.0, f32::max).min(region.radius)
        };
        let side = axis.cross(near_side);
        let turn = self.turn_of(work);
        if turn != 0.0 {
            let centre = region.centre + axis * (reach(axis) + GAP * height);
            let radius = reach(side).max(0.06 * height) + GAP * height;
            let point = |count: u32| {
                let angle = turn.signum()
                    * (ARC_END_RADIANS - ARC_RADIANS * (1.0 - count as f32 / ARC_SEGMENTS as f32));
                centre + Quat::from_axis_angle(axis, angle) * near_side * radius
            };
            arrow(&(0..=ARC_SEGMENTS).map(point).collect::<Vec<_>>(), height, drawing);
            return;
        }
        let direction = match work.handling {
            Handling::Remove => axis,
            Handling::Insert | Handling::Put => -axis,
            Handling::Look | Handling::Touch => return,
        };
        // The arrow runs beside the part, on the side away from the actor's hand.
        let towards_actor =
            work.actor.map_or(Vec3::ZERO, |actor| self.root_pose(actor).position - region.centre);
        let side = if side.dot(towards_actor) > 0.0 { -side } else { side };
        let middle = region.centre + side * (reach(side) + GAP * height) + axis * LENGTH * height / 3.0;
        let start = middle - direction * LENGTH * height / 2.0;
        arrow(&[start, start + direction * (LENGTH - HEAD_LENGTH) * height], height, drawing);
    }
}
