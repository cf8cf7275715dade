//! Cameras by name, and how each frames its subject.

use glam::{Quat, Vec3};
use storm_model::Bounds;
use storm_protocol::{Stage, ThingId, Viewpoint};

use crate::scene::Scene;

const EYES_FOV: f32 = 1.15;
const WIDE: Vec3 = Vec3::new(0.42, 0.55, 0.9);
const SIDES: [(&str, Vec3); 6] = [
    ("wide", WIDE),
    ("front", Vec3::new(0.0, 0.15, 1.0)),
    ("back", Vec3::new(0.0, 0.15, -1.0)),
    ("left", Vec3::new(-1.0, 0.15, 0.0)),
    ("right", Vec3::new(1.0, 0.15, 0.0)),
    ("top", Vec3::Y),
];

/// Where a camera is, or what it follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Angle {
    /// The scenario's first camera, or else everything from above and in front.
    #[default]
    Opening,
    Fixed(Viewpoint),
    /// Shows one thing, or everything, from this direction.
    Side(Vec3, Option<ThingId>),
    Close(ThingId),
    Follow(ThingId),
    FirstPerson(ThingId),
    /// A close-up of whatever part is being worked on.
    Work,
}

/// An unknown name, with the names that are known.
#[derive(Debug)]
pub struct AngleError {
    pub what: &'static str,
    pub name: String,
    pub known: Vec<String>,
}

impl Angle {
    /// Parses `NAME`, `NAME:THING`, a thing's name, or `X,Y,Z:X,Y,Z` for an eye and a target.
    pub fn parse(text: &str, stage: &Stage) -> Result<Self, AngleError> {
        let things = || stage.things.iter().map(|thing| thing.name.clone());
        let (name, subject) = text.split_once(':').unzip();
        let name = name.unwrap_or(text);
        if let Some((_, view)) = stage.cameras.iter().find(|(camera_name, _)| camera_name == text) {
            return Ok(Self::Fixed(*view));
        }
        let points = point(name).zip(subject.and_then(point));
        if let Some((eye, target)) = points.filter(|(eye, target)| eye != target) {
            return Ok(Self::Fixed(Viewpoint { eye, target, fov: Viewpoint::DEFAULT_FOV }));
        }
        let unknown =
            |name: &str| AngleError { what: "object", name: name.to_owned(), known: things().collect() };
        let subject =
            || subject.map(|subject| stage.find(subject).ok_or_else(|| unknown(subject))).transpose();
        let someone = || subject()?.or(stage.actors.first().copied()).ok_or_else(|| unknown("actor"));
        match (name, SIDES.iter().find(|side| side.0 == name), stage.find(text)) {
            (_, Some((_, direction)), _) => Ok(Self::Side(*direction, subject()?)),
            ("orbit", ..) => Ok(subject()?.map_or(Self::Opening, Self::Close)),
            ("follow", ..) => someone().map(Self::Follow),
            ("first-person" | "first_person", ..) => someone().map(Self::FirstPerson),
            (.., Some(thing)) => Ok(Self::Close(thing)),
            _ if text == "work" => Ok(Self::Work),
            _ => {
                let built_in =
                    SIDES.iter().map(|side| side.0).chain(["orbit", "follow", "first-person", "work"]);
                let cameras = stage.cameras.iter().map(|camera| camera.0.as_str()).chain(built_in);
                let known = cameras.map(str::to_owned).chain(things()).collect();
                Err(AngleError { what: "camera", name: text.to_owned(), known })
            }
        }
    }

    /// The actor through whose eyes the camera looks, if any.
    pub fn first_person_actor(self) -> Option<ThingId> {
        if let Self::FirstPerson(actor) = self { Some(actor) } else { None }
    }

    /// The actor with whom the camera moves, if any.
    pub fn followed(self) -> Option<ThingId> {
        if let Self::Follow(actor) = self { Some(actor) } else { self.first_person_actor() }
    }

    pub fn subject(self) -> Option<ThingId> {
        match self {
            Self::Close(thing) | Self::Follow(thing) | Self::Side(_, Some(thing)) => Some(thing),
            _ => None,
        }
    }

    pub fn viewpoint(self, scene: &Scene, aspect: f32) -> Viewpoint {
        match self {
            Self::Opening => match scene.stage.cameras.first() {
                Some((_, view)) => *view,
                None => Self::Side(WIDE, None).viewpoint(scene, aspect),
            },
            Self::Fixed(view) => view,
            Self::Work => match scene.current_work() {
                Some(work) => scene.work_view(work, aspect, None),
                None => Self::Opening.viewpoint(scene, aspect),
            },
            Self::Side(direction, None) => fit_view(&scene.outline(), direction, aspect, 1.1),
            Self::Side(direction, Some(thing)) => {
                fit_view(&scene.whole_bounds(thing).corners(), direction, aspect, 1.3)
            }
            Self::Close(thing) => close_up(scene, thing, WIDE, aspect),
            Self::Follow(actor) => over_shoulder(scene, actor),
            Self::FirstPerson(actor) => from_eyes(scene, actor),
        }
    }
}

fn point(text: &str) -> Option<Vec3> {
    let parse = |number: &str| number.trim().parse().ok().filter(|number: &f32| number.abs() <= 1e6);
    let numbers: Option<Vec<f32>> = text.split(',').map(parse).collect();
    <[f32; 3]>::try_from(numbers?).ok().map(Vec3::from)
}

/// A close-up from the least obstructed side. Of equal sides, the one nearest to `preferred` wins.
pub(crate) fn close_up(scene: &Scene, thing: ThingId, preferred: Vec3, aspect: f32) -> Viewpoint {
    let bounds = scene.whole_bounds(thing);
    let corners = Bounds { low: bounds.low - 0.12, high: bounds.high + 0.12 }.corners();
    let turns = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0]
        .map(|eighths: f32| Quat::from_rotation_y(eighths * std::f32::consts::FRAC_PI_4));
    let views = turns.map(|turn| fit_view(&corners, turn * preferred, aspect, 1.25));
    views.into_iter().min_by_key(|view| scene.obstructions(view.eye, thing)).unwrap_or(views[0])
}

pub(crate) fn over_shoulder(scene: &Scene, actor: ThingId) -> Viewpoint {
    let pose = scene.root_pose(actor);
    let height = scene.stage.thing(actor).size.y.max(0.3);
    Viewpoint {
        eye: pose * (Vec3::new(-0.8, 1.45, -1.35) * height),
        target: pose * (Vec3::new(0.0, 0.6, 0.25) * height),
        fov: Viewpoint::DEFAULT_FOV,
    }
}

pub(crate) fn from_eyes(scene: &Scene, actor: ThingId) -> Viewpoint {
    let eyes = scene.eyes(actor);
    let forward = eyes.rotation * Vec3::Z;
    // The view tilts down, since a level one would miss the bench and the hands.
    let tilted = forward.with_y(forward.y - 0.35 * (1.0 + forward.y).powi(2).min(1.0)).normalize();
    Viewpoint { eye: eyes.position, target: eyes.position + 1.5 * tilted, fov: EYES_FOV }
}

/// The closest view from a direction that contains all the points, with a margin.
pub(crate) fn fit_view(points: &[Vec3], direction: Vec3, aspect: f32, margin: f32) -> Viewpoint {
    let direction = direction.normalize();
    let fov = Viewpoint::DEFAULT_FOV;
    let right = Vec3::Y.cross(direction).normalize_or(Vec3::X);
    let slope = (fov / 2.0).tan() / margin;
    // For each axis of the screen: where the two planes that touch the points from either side meet.
    let apex = |axis: Vec3, slope: f32| {
        let reach = |sign: f32| {
            let depths = points.iter().map(|point| point.dot(direction) + sign * point.dot(axis) / slope);
            depths.reduce(f32::max).unwrap_or(1.0)
        };
        (axis * slope * (reach(1.0) - reach(-1.0)) / 2.0, reach(1.0).midpoint(reach(-1.0)))
    };
    let ((across, one), (up, other)) = (apex(right, slope * aspect), apex(direction.cross(right), slope));
    let depth = Bounds::of(points.iter().copied()).map_or(0.0, |bounds| bounds.centre().dot(direction));
    let target = across + up + direction * depth;
    Viewpoint { eye: target + direction * (one.max(other) - depth).max(0.05), target, fov }
}

#[cfg(test)]
mod tests {
    use storm_protocol::Thing;

    use super::*;

    #[test]
    fn a_camera_is_named_by_a_side_a_thing_or_two_points() {
        let pump = Thing { name: "pump".to_owned(), ..Thing::default() };
        let stage = Stage { things: vec![pump], ..Stage::default() };
        let parse = |text| Angle::parse(text, &stage).map_err(|error| (error.what, error.name));
        assert_eq!(parse("top:pump"), Ok(Angle::Side(Vec3::Y, Some(ThingId(0)))));
        assert_eq!(parse("pump"), Ok(Angle::Close(ThingId(0))));
        assert!(matches!(parse("1,1,1:0,0,0"), Ok(Angle::Fixed(view)) if view.eye == Vec3::ONE));
        assert_eq!(parse("top:valve"), Err(("object", "valve".to_owned())));
        assert!(parse("1,1,1:1,1,1").is_err());
    }
}
