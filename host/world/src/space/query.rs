//! Questions about space: neighbours, rays, what lies below, and reach.

use std::cell::OnceCell;

use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::Itertools;

use super::geometry::Volume;
use crate::catalog::InterfaceId;
use crate::space::ClassFilter;
use crate::{ObjectId, ObjectSpec, World};

/// Gaps smaller than this are contact.
pub(super) const TOUCH: f64 = 1e-3;

const FEW: usize = 16;

impl World {
    pub(super) fn volume(&self, object: ObjectId) -> Option<Volume> {
        Some(Volume { pose: self.pose(object)?, size: self.content.spec(object)?.archetype.size })
    }

    pub(super) fn is_solid(&self, object: ObjectId) -> bool {
        self.content.spec(object).is_some_and(|spec| spec.archetype.solid)
    }

    /// The wanted objects that stand within `radius` of a spot on the ground, in order of id.
    pub(super) fn around(
        &self,
        centre: DVec2,
        radius: f64,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Vec<(ObjectId, Volume)> {
        self.among(self.state.space.candidates(centre, radius, ClassFilter::NONE), centre, radius, is_wanted)
    }

    /// Like `around`, for a caller who wants only some of `known`. A few are quicker to test than to search for.
    pub(super) fn around_of(
        &self,
        known: impl ExactSizeIterator<Item = ObjectId>,
        centre: DVec2,
        radius: f64,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Vec<(ObjectId, Volume)> {
        if known.len() <= FEW {
            self.among(known.collect(), centre, radius, is_wanted)
        } else {
            self.around(centre, radius, is_wanted)
        }
    }

    fn among(
        &self,
        mut candidates: Vec<ObjectId>,
        centre: DVec2,
        radius: f64,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Vec<(ObjectId, Volume)> {
        candidates.retain(|object| is_wanted(*object));
        candidates.sort_unstable();
        let volumes = candidates.into_iter().filter_map(|object| Some((object, self.volume(object)?)));
        volumes.filter(|(_, volume)| volume.footprint().distance(centre) <= radius).collect()
    }

    /// The objects with an interface whose positions are within `radius` of a point, nearest first.
    pub(crate) fn nearby(&self, centre: DVec3, radius: f64, interface: InterfaceId) -> Vec<ObjectId> {
        let is_wanted = |object: ObjectId| self.has(object, interface);
        self.nearby_with(centre, radius, ClassFilter::of_interface(interface), is_wanted)
    }

    /// The nearest few objects with an interface, within the scenario's horizon.
    pub(crate) fn nearest(&self, centre: DVec3, interface: InterfaceId, count: usize) -> Vec<ObjectId> {
        let is_common = self
            .content
            .members()
            .of_interface
            .get(&interface)
            .is_some_and(|members| members.len() > 8 * count);
        let radii = [0.25, 1.0, 4.0].into_iter().filter(|radius| is_common && *radius < self.content.horizon);
        let near =
            radii.map(|radius| self.nearby(centre, radius, interface)).find(|found| found.len() >= count);
        let mut found = near.unwrap_or_else(|| self.nearby(centre, self.content.horizon, interface));
        found.truncate(count);
        found
    }

    /// The objects with an interface that are within the scenario's horizon of `origin`, nearest first.
    pub(crate) fn within_horizon(&self, origin: ObjectId, interface: InterfaceId) -> Vec<ObjectId> {
        self.nearby(self.pose(origin).unwrap_or_default().position, self.content.horizon, interface)
    }

    pub fn nearby_where(
        &self,
        centre: DVec3,
        radius: f64,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Vec<ObjectId> {
        self.nearby_with(centre, radius, ClassFilter::NONE, is_wanted)
    }

    /// Every object that `is_wanted` accepts must match `classes`, which only narrows the search.
    pub(crate) fn nearby_with(
        &self,
        centre: DVec3,
        radius: f64,
        classes: ClassFilter,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Vec<ObjectId> {
        let candidates = self.state.space.candidates(centre.xz(), radius, classes);
        let wanted = candidates.into_iter().filter(|object| is_wanted(*object));
        let measured =
            wanted.filter_map(|object| Some((self.state.space.position(object)?.distance(centre), object)));
        let mut found: Vec<(f64, ObjectId)> = measured.filter(|(distance, _)| *distance <= radius).collect();
        found.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        found.into_iter().map(|(_, object)| object).collect()
    }

    /// Whether a point is over or under an object's box.
    pub fn covers(&self, area: ObjectId, point: DVec3) -> bool {
        self.volume(area).is_some_and(|volume| volume.footprint().distance(point.xz()) <= TOUCH)
    }

    /// The spot nearest to `wanted` on the ground where an object would overlap no solid and no person.
    pub(crate) fn free_ground_near(&self, object: ObjectId, wanted: DVec3) -> DVec3 {
        const STEP: f64 = 0.25;
        const RINGS: i32 = 16;
        let radius = self.content.spec(object).map_or(0.0, |spec| spec.archetype.radius());
        let is_other = |other: ObjectId| self.with_carriers(other).all(|carrier| carrier != object);
        let mut others = self.around(wanted.xz(), 2.0 * STEP * f64::from(RINGS), |other| {
            (self.is_solid(other) || self.is_humanoid(other)) && is_other(other)
        });
        others.retain(|(_, volume)| volume.bottom() < 1.5 && wanted.y < 0.1);
        let offsets = (-RINGS..=RINGS).flat_map(|x| (-RINGS..=RINGS).map(move |z| (x * x + z * z, x, z)));
        let spot = |(_, x, z): (i32, i32, i32)| wanted + DVec3::new(f64::from(x), 0.0, f64::from(z)) * STEP;
        let is_free = |offset: &(i32, i32, i32)| {
            others.iter().all(|(_, volume)| volume.footprint().distance(spot(*offset).xz()) > radius + 0.2)
        };
        offsets.filter(is_free).min().map_or(wanted, spot)
    }

    pub(crate) fn cast_ray(&self, start: DVec3, end: DVec3) -> Option<(ObjectId, f64)> {
        let solids = self.around_of(
            self.content.solids.iter().copied(),
            start.midpoint(end).xz(),
            start.distance(end) / 2.0,
            |object| self.is_solid(object),
        );
        let hits =
            solids.into_iter().filter_map(|(object, volume)| Some((object, volume.crossing(start, end)?.0)));
        hits.min_by(|one, other| one.1.total_cmp(&other.1))
            .map(|(object, fraction)| (object, fraction * start.distance(end)))
    }

    /// What the object would land on, or `None` for the ground, and the height of the fall.
    pub(crate) fn below(&self, object: ObjectId, interface: InterfaceId) -> (Option<ObjectId>, f64) {
        let Some(falling) = self.volume(object) else { return (None, 0.0) };
        let spot = falling.centre().xz();
        let bottom = falling.bottom();
        let is_apart = |other: ObjectId| !self.with_carriers(other).contains(&object);
        let given = self.content.spec(object).and_then(|spec| spec.support).map(|support| support.object);
        let is_under = |other: ObjectId, volume: &Volume| {
            let is_surface = self.has(other, interface);
            // An object stays on the support that the author gave it, even if that is no surface.
            let is_touching = (volume.top() - bottom).abs() <= TOUCH && given == Some(other);
            // An object released inside a bench, by a hand lower than the bench's top, comes to rest on the
            // top.
            let is_inside = is_surface && volume.bottom() < bottom - TOUCH;
            // A hammer stays on a plank, but would not on a nail or on somebody.
            let is_broad = volume.size.y > 0.0
                && volume.size.x * volume.size.z > falling.size.x * falling.size.z
                && !self.is_humanoid(self.state.space.root(other));
            let can_bear = is_surface || self.is_solid(other) || is_broad;
            is_touching || is_inside || (can_bear && volume.top() <= bottom + TOUCH)
        };
        // Sizes rule out most of a heap, before any pose is worked out.
        let may_bear = |other: ObjectId| {
            let is_broad = |spec: &ObjectSpec| {
                spec.archetype.solid
                    || spec.archetype.size.x * spec.archetype.size.z > falling.size.x * falling.size.z
            };
            (given == Some(other)
                || self.content.spec(other).is_some_and(is_broad)
                || self.has(other, interface))
                && is_apart(other)
        };
        let tops =
            self.around(spot, TOUCH, may_bear).into_iter().filter(|(other, volume)| is_under(*other, volume));
        let tops = tops.map(|(other, volume)| (Some(other), volume.top()));
        let highest = tops.max_by(|one, other| one.1.total_cmp(&other.1));
        let (support, top) = highest.unwrap_or((None, 0.0));
        (support, bottom - top)
    }

    pub(crate) fn is_within_reach(&self, actor: ObjectId, target: ObjectId, reach: f64) -> bool {
        self.volume(actor)
            .is_none_or(|volume| self.reach_test(actor, volume, target, reach)(volume.pose.position.xz()))
    }

    /// Tests whether an actor who stands on a spot, at the height of `body`, is near enough to a target, with no wall
    /// between them. An area is reached by standing in it. One test serves for all the spots that a path may end at.
    pub(super) fn reach_test(
        &self,
        actor: ObjectId,
        body: Volume,
        target: ObjectId,
        reach: f64,
    ) -> impl Fn(DVec2) -> bool {
        let space = &self.state.space;
        let other = self.volume(target).filter(|_| space.root(target) != actor);
        let (feet, head) = (body.bottom(), body.top());
        let other = other.map(|other| (other, other.footprint(), other.bottom(), other.top()));
        let (is_area, near_walls) = (OnceCell::new(), OnceCell::new());
        move |spot: DVec2| {
            let Some((other, footprint, bottom, top)) = other else { return true };
            let nearest = footprint.nearest(spot);
            let rise = (bottom - head).max(feet - top).max(0.0);
            if DVec2::new(nearest.distance(spot), rise).length() > reach {
                return false;
            }
            if *is_area.get_or_init(|| self.area_to_enter(actor, target, reach).is_some()) {
                return nearest.distance(spot) <= TOUCH;
            }
            let shoulder = DVec3::new(spot.x, feet + 0.8 * body.size.y, spot.y);
            let grip = DVec3::new(nearest.x, shoulder.y.max(bottom).min(top), nearest.y);
            let is_wall = |object: ObjectId| {
                self.is_solid(object) && ![actor, space.root(target)].contains(&space.root(object))
            };
            let passes_through = |volume: &Volume| {
                let crossing = |end| volume.crossing(shoulder, end).filter(|(enter, _)| *enter > 0.0);
                let comes_out = |(_, leave): (f64, f64)| leave < 1.0;
                // An object set into one face of a wall can be reached only from that side.
                crossing(grip).is_some_and(|span| {
                    comes_out(span) || crossing(other.centre().with_y(grip.y)).is_some_and(comes_out)
                })
            };
            let solids = self.content.solids.iter().copied();
            let radius = footprint.radius() + reach + TOUCH;
            let walls = near_walls.get_or_init(|| self.around_of(solids, footprint.centre, radius, is_wall));
            !walls.iter().any(|(_, volume)| passes_through(volume))
        }
    }
}
