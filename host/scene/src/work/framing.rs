//! Chooses the camera for a close-up of some work, and for an overview of several things.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use storm_protocol::{Handling, ThingId, Viewpoint, Work};

use super::Sphere;
use super::sight::Sight;
use crate::angle::fit_view;
use crate::{Lens, Scene, View};

/// A longer lens than the usual one, since it keeps a part's edges nearly parallel.
const FOV: f32 = 0.55;
const BEARINGS: u32 = 12;
/// The angles above the horizon that are tried, in radians.
const ELEVATIONS: [f32; 4] = [0.55, 0.2, 0.95, -0.25];
/// The best angle between the line of sight and a part's axis, in radians. It shows both the end and the side.
const ANGLE_TO_AXIS: f32 = 0.95;
/// The camera stays this far above the ground, in metres.
const LOWEST_EYE: f32 = 0.05;
const OVERVIEW_DIRECTION: Vec3 = Vec3::new(0.55, 0.5, 0.85);

/// The share of the picture's height that a sphere should span. A small part gets less, so that there is room
/// to see where it is.
fn span_of(radius: f32) -> f32 {
    (0.27 + 2.2 * radius).min(0.62)
}

fn view_of(region: Sphere, direction: Vec3, aspect: f32) -> Viewpoint {
    // In an upright picture, the width is what limits the part.
    let span = span_of(region.radius).min(0.75 * aspect);
    let distance = region.radius / span / (FOV / 2.0).tan();
    Viewpoint { eye: region.centre + direction * distance, target: region.centre, fov: FOV }
}

impl Scene {
    /// A close-up of the work, from the side that shows it best. Of equally good sides, the one that is nearest to
    /// the `previous` view wins.
    pub fn work_view(&self, work: &Work, aspect: f32, previous: Option<Viewpoint>) -> Viewpoint {
        self.wider_work_view(work, 0.0, aspect, previous)
    }

    /// Like `work_view`, for a region of at least this radius.
    pub(crate) fn wider_work_view(
        &self,
        work: &Work,
        radius: f32,
        aspect: f32,
        previous: Option<Viewpoint>,
    ) -> Viewpoint {
        let region = self.work_region(work);
        let region = Sphere { radius: region.radius.max(radius), ..region };
        self.best_view(work, previous, |direction| view_of(region, direction, aspect))
    }

    /// A view of several things, from the side that shows the smallest of them best.
    pub fn view_of_things(
        &self,
        things: &[ThingId],
        actor: Option<ThingId>,
        radius: f32,
        aspect: f32,
        previous: Option<Viewpoint>,
    ) -> Option<Viewpoint> {
        let radii = things.iter().map(|thing| (self.sphere_of(*thing).radius, *thing));
        let (_, smallest) = radii.min_by(|one, other| one.0.total_cmp(&other.0))?;
        let region = Sphere::around(&self.corners_of(things))?;
        let region = Sphere { radius: region.radius.max(radius), ..region };
        let work = Work { actor, handling: Handling::Touch, ..Work::on(smallest) };
        Some(self.best_view(&work, previous, |direction| view_of(region, direction, aspect)))
    }

    /// The view of the work, of those that `frame` makes for a direction, that shows it best.
    fn best_view(
        &self,
        work: &Work,
        previous: Option<Viewpoint>,
        frame: impl Fn(Vec3) -> Viewpoint,
    ) -> Viewpoint {
        let usual = frame(OVERVIEW_DIRECTION.normalize());
        let lens = Lens {
            view: usual,
            screen: Vec2::splat(720.0),
            low: Vec2::ZERO,
            high: Vec2::splat(720.0),
            roll: 0.0,
        };
        let drawing = self.draw(&View::new(&lens));
        let model_spheres = self.model_spheres(&drawing);
        let earlier = previous.and_then(|view| (view.eye - view.target).try_normalize());
        let around = ELEVATIONS.iter().flat_map(|elevation| {
            let bearing = move |count| Quat::from_rotation_y(TAU * (count as f32 + 0.5) / BEARINGS as f32);
            (0..BEARINGS).map(move |count| bearing(count) * Quat::from_rotation_x(-elevation) * Vec3::Z)
        });
        let views = earlier.into_iter().chain(around).map(frame).filter(|view| view.eye.y > LOWEST_EYE);
        let seen: Vec<_> =
            views.map(|view| (view, self.sight(work, view.eye, &drawing, &model_spheres))).collect();
        let largest = seen.iter().map(|(_, sight)| sight.part_area()).fold(f32::EPSILON, f32::max);
        let cost = |(view, sight): &(Viewpoint, Sight)| {
            let direction = (view.eye - view.target).normalize_or(Vec3::Z);
            let change = earlier.map_or(0.0, |earlier| earlier.angle_between(direction));
            self.obstruction_cost(work, sight)
                + self.direction_cost(work, direction)
                + 0.8 * (1.0 - sight.part_area() / largest)
                + 0.25 * change.min(1.5)
        };
        let costs = seen.iter().map(|candidate| (cost(candidate), candidate.0));
        costs.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(usual, |(_, view)| view)
    }

    /// A ghost is a last resort, so a side that needs none is better. A figure's ghost matters least.
    fn obstruction_cost(&self, work: &Work, sight: &Sight) -> f32 {
        let is_figure = |thing: ThingId| self.is_figure(thing);
        let is_tool = |thing: ThingId| self.with_carriers(thing).any(|carrier| Some(carrier) == work.tool);
        let crowding =
            sight.crowding().map(|(thing, share)| share * if is_figure(thing) { 1.2 } else { 2.5 });
        2.0 * sight.hidden_share(|thing| !is_figure(thing) && !is_tool(thing))
            + sight.hidden_share(|thing| is_figure(thing) || is_tool(thing))
            + crowding.sum::<f32>()
    }

    fn direction_cost(&self, work: &Work, direction: Vec3) -> f32 {
        let centre = self.work_region(work).centre;
        let level = |vector: Vec3| vector.with_y(0.0).normalize_or(Vec3::Z);
        // The trainee will see the job from where the actor stands, so the camera stays on that side.
        let towards_actor = work.actor.map(|actor| level(self.root_pose(actor).position - centre));
        let from_actor = towards_actor
            .map_or(0.0, |towards| 0.3 * (level(direction).angle_between(towards) - 1.2).max(0.0));
        let from_axis = self
            .work_axis(work)
            .map_or(0.0, |axis| 0.7 * (direction.angle_between(axis) - ANGLE_TO_AXIS).abs());
        let front = self.pose(work.part).rotation * Vec3::Z;
        // An instrument in the hand is read from its front.
        let is_read = work.site.is_none() && self.body(work.part).is_some_and(|body| body.is_held);
        let weight = if is_read { 1.0 } else { 0.35 * f32::from(work.handling == Handling::Look) };
        let from_front = weight * direction.angle_between(front);
        // Equipment is modelled to be seen from its front, and has its room behind it.
        let whole = self.assembly_of(work.site.unwrap_or(work.part));
        let from_whole = 0.15 * level(direction).angle_between(level(self.pose(whole).rotation * Vec3::Z));
        let from_face = if self.is_partly_shown(work) {
            0.6 * (direction.angle_between(self.face_at(work.part, centre)) - 0.6).abs()
        } else {
            0.0
        };
        from_actor + from_axis + from_front + from_whole + from_face + 0.4 * (direction.y - 0.45).abs()
    }

    /// The outward normal of the side of a thing's box that a point is furthest out on.
    fn face_at(&self, thing: ThingId, point: Vec3) -> Vec3 {
        let half = self.stage.thing(thing).size / 2.0;
        let local = self.pose(thing).inverse() * point - Vec3::Y * half.y;
        let axis = (local.abs() - half).max_position();
        self.pose(thing).rotation * Vec3::AXES[axis] * local[axis].signum()
    }

    /// The same view, moved just enough to keep the part in the picture.
    pub fn follow_work(&self, view: Viewpoint, work: &Work) -> Viewpoint {
        let region = self.work_region(work);
        let half_height = view.eye.distance(view.target) * (view.fov / 2.0).tan();
        let room = (0.7 * half_height - region.radius).max(0.1 * half_height);
        let offset = region.centre - view.target;
        let shift = offset - offset.clamp_length_max(room);
        Viewpoint { eye: view.eye + shift, target: view.target + shift, ..view }
    }

    /// The corners of some things, with the parts that are built into them.
    pub(crate) fn corners_of(&self, things: &[ThingId]) -> Vec<Vec3> {
        let present = things.iter().filter(|thing| self.body(**thing).is_some());
        present.flat_map(|thing| self.part_corners(*thing)).collect()
    }

    /// An overview of an assembly's members. Its base is held too, unless that would make them small.
    pub fn assembly_view(&self, assembly: ThingId, aspect: f32) -> Viewpoint {
        let members = self.members(assembly);
        let whole = self.overview(&[&[assembly], members.as_slice()].concat(), aspect);
        let Some(region) = Sphere::around(&self.corners_of(&members)) else { return whole };
        let close = view_of(region, (whole.eye - whole.target).normalize_or(Vec3::Z), aspect);
        if region.radius < 0.4 * self.sphere_of(assembly).radius { close } else { whole }
    }

    /// A three-quarter view of the front of the first thing, which just holds all the things.
    pub fn overview(&self, things: &[ThingId], aspect: f32) -> Viewpoint {
        let front = things.first().map_or(Vec3::Z, |thing| self.pose(*thing).rotation * Vec3::Z);
        let turn = Quat::from_rotation_y(front.x.atan2(front.z));
        fit_view(&self.corners_of(things), turn * OVERVIEW_DIRECTION, aspect, 1.12)
    }
}
