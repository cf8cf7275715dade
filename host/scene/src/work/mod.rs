//! Shows work as technical illustration does. `framing` chooses a close-up, `sight` finds what is in the way,
//! `ghosts` sees through it, `arrows` marks ways and turns, `callouts` names the part, and `assembly` explodes or
//! cuts a whole unit.

mod arrows;
mod assembly;
mod callouts;
mod framing;
mod ghosts;
mod sight;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub(crate) use assembly::Inspection;
pub use callouts::{Callout, CalloutKind};
pub(crate) use ghosts::GhostMemory;
use glam::Vec3;
use storm_model::Bounds;
use storm_protocol::{Handling, Pose, ShownGesture, ThingId, Work};

use crate::{Drawing, Scene, View};

/// No part counts as smaller than this, in metres.
const LEAST_RADIUS: f32 = 0.006;
/// A part with no look, such as a slot, is a place on something else. It counts as this wide, in metres.
const PLACE_WIDTH: f32 = 0.03;
/// On a part with a larger radius than this, in metres, a close-up shows only the place where the hand goes.
const LARGE_RADIUS: f32 = 0.3;
const GRIP_RADIUS: f32 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    fn around(points: &[Vec3]) -> Option<Self> {
        let centre = Bounds::of(points.iter().copied())?.centre();
        let radius = points.iter().map(|point| point.distance(centre)).fold(LEAST_RADIUS, f32::max);
        Some(Self { centre, radius })
    }
}

impl Scene {
    /// A thing and the parts that are built into it. Loose parts, which a relation holds in place, are left out.
    pub fn with_built_in_parts(&self, thing: ThingId) -> BTreeSet<ThingId> {
        let mut whole = BTreeSet::from([thing]);
        let later = (thing.0 + 1..self.stage.things.len() as u32).map(ThingId);
        for part in later.take_while(|part| self.stage.with_owners(*part).any(|owner| owner == thing)) {
            let owner = self.stage.thing(part).owner.filter(|owner| whole.contains(owner));
            if owner.is_some() && self.body(part).is_some_and(|body| body.carrier == owner) {
                whole.insert(part);
            }
        }
        whole
    }

    /// The corners of everything that is drawn for a thing, or else of its box.
    fn part_corners(&self, thing: ThingId) -> Vec<Vec3> {
        let whole = self.with_built_in_parts(thing);
        let drawn: Vec<_> = whole.iter().flat_map(|part| self.piece_corners(*part)).flatten().collect();
        if !drawn.is_empty() {
            return drawn;
        }
        let size = self.stage.thing(thing).size;
        let (centre, half) = (Vec3::Y * size.y / 2.0, size.max(Vec3::splat(PLACE_WIDTH)) / 2.0);
        Bounds { low: centre - half, high: centre + half }
            .corners()
            .map(|corner| self.root_pose(thing) * corner)
            .into()
    }

    pub fn sphere_of(&self, thing: ThingId) -> Sphere {
        let bare = Sphere { centre: self.pose(thing).position, radius: LEAST_RADIUS };
        Sphere::around(&self.part_corners(thing)).unwrap_or(bare)
    }

    /// The bounding sphere of the part, where it is now.
    pub fn work_sphere(&self, work: &Work) -> Sphere {
        self.sphere_of(work.part)
    }

    /// The work of the first actor who has any.
    pub fn current_work(&self) -> Option<&Work> {
        self.stage.actors.iter().find_map(|actor| self.body(*actor)?.work.as_deref())
    }

    /// The actor's gesture for this work, once it has begun.
    fn act_of(&self, work: &Work) -> Option<&ShownGesture> {
        ShownGesture::latest_on(&self.body(work.actor?)?.acts, work.part, work.site)
    }

    /// The pose that a part will have on its site. None if it is there already, or goes to no site.
    fn landing(&self, work: &Work) -> Option<Pose> {
        let site = work.site.filter(|_| matches!(work.handling, Handling::Insert | Handling::Put))?;
        if self.body(work.part)?.carrier == Some(site) {
            return None;
        }
        let thing = self.stage.thing(site);
        let top = Pose::at(Vec3::Y * thing.size.y);
        let usual =
            self.pose(site) * thing.socket.filter(|_| work.handling == Handling::Insert).unwrap_or(top);
        Some(self.act_of(work).and_then(|act| act.landing).unwrap_or(usual))
    }

    /// Where the work happens: around the part, around where it will land, or around a large part's grip.
    pub fn work_region(&self, work: &Work) -> Sphere {
        let sphere = self.work_sphere(work);
        let pose = self.pose(work.part);
        let is_worked_in_place = work.handling == Handling::Touch && sphere.radius > LARGE_RADIUS;
        match (self.landing(work), self.stage.thing(work.part).grip.filter(|_| is_worked_in_place)) {
            (Some(landing), _) => Sphere { centre: landing * (pose.inverse() * sphere.centre), ..sphere },
            (None, Some(grip)) => Sphere { centre: pose * grip.position, radius: GRIP_RADIUS },
            (None, None) => sphere,
        }
    }

    /// Whether the work's region is only a piece of its part.
    fn is_partly_shown(&self, work: &Work) -> bool {
        self.work_region(work).radius < self.work_sphere(work).radius
    }

    /// The moves by which a part that sits on `site`, in the pose `seated`, leaves it. They are in the world's frame.
    fn exit_moves(&self, site: Option<ThingId>, seated: Pose) -> Vec<Vec3> {
        let moves = site.into_iter().flat_map(|site| {
            self.stage.thing(site).exit.iter().map(move |leg| self.pose(site).rotation * *leg)
        });
        let moves: Vec<_> = moves.collect();
        if moves.is_empty() { vec![seated.rotation * Vec3::Y] } else { moves }
    }

    /// The direction in which the part leaves its site, or the axis about which it turns.
    fn work_axis(&self, work: &Work) -> Option<Vec3> {
        let body = self.body(work.part)?;
        let seated = self.landing(work).unwrap_or(self.pose(work.part));
        if let Some(target) = self.act_of(work).filter(|act| act.turn != 0.0).and_then(|act| act.target) {
            return Some(self.contact(target).rotation * Vec3::Y);
        }
        let site = match work.handling {
            Handling::Put => return Some(Vec3::Y),
            Handling::Insert => work.site,
            Handling::Remove if body.is_fastened => body.carrier,
            Handling::Touch if body.is_fastened => None,
            Handling::Remove | Handling::Touch | Handling::Look => return None,
        };
        self.exit_moves(site, seated)[0].try_normalize()
    }

    fn turn_of(&self, work: &Work) -> f32 {
        self.act_of(work).map_or(0.0, |act| act.turn)
    }

    /// Adds the accents, the ghosts and the arrows for the view's work.
    pub(crate) fn illustrate(&self, view: &View<'_>, drawing: &mut Drawing) {
        let works: Vec<&Work> = view.work.iter().filter(|work| self.body(work.part).is_some()).collect();
        let ghosts = self.ghosts_for(&works, view, drawing);
        drawing.ghosts.extend(ghosts);
        for work in works {
            // A tint would hide the wear or the reading that is being looked at.
            if work.handling != Handling::Look && !self.is_partly_shown(work) {
                drawing.accents.extend(self.with_built_in_parts(work.part));
            }
            self.draw_arrow(work, view.lens, drawing);
        }
    }
}
