//! Poses, attachment, neighbours, support and paths.

mod area;
mod avoidance;
mod buckets;
mod class_filter;
mod crowd;
mod geometry;
mod grid;
mod journeys;
mod levels;
mod obstacles;
mod path;
mod placement;
mod pose;
mod query;
mod right_of_way;
mod stride;

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

pub(crate) use class_filter::ClassFilter;
pub(crate) use crowd::{Crowd, Walk};
use grid::{CellRange, Grid};
use journeys::Journeys;
pub(crate) use levels::Route;
use obstacles::Obstacles;
pub use pose::Pose;
pub(crate) use stride::{Journey, Stride, StrideResult};

use crate::limits::EXTENT;
use crate::state::{Lists, Paged};
use crate::{Archetype, Content, ObjectId, Unshared, unshared_fields};

/// The parts of an assembly with at least this radius, in metres, are tested one by one in a search.
const LARGE: f64 = 4.0;

/// An object's pose, and what carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    /// In its carrier's frame, or in the world if it has none.
    pub(crate) frame: Pose,
    /// How a joint or a relation has moved it within that frame.
    pub(crate) shift: Pose,
    pub(crate) carrier: Option<ObjectId>,
    /// The relation that attaches it. A built-in part has a carrier and no such relation.
    pub(crate) attachment: Option<ObjectId>,
}

/// What the spatial index caches about one object.
#[derive(Clone, Copy, Default)]
struct IndexEntry {
    /// The object and all that it carries lie within this distance of its position. The radius never shrinks.
    radius: f64,
    /// The object is solid, or has carried something solid.
    bears_solid: bool,
    classes: ClassFilter,
    /// The classes of everything that the object has ever carried.
    carried_classes: ClassFilter,
    /// Nothing needs to be notified when the object moves. This is a cache, and false is always safe.
    is_unwatched: bool,
}

impl IndexEntry {
    fn may_contain(&self, wanted: ClassFilter) -> bool {
        self.classes.with(self.carried_classes).may_have(wanted)
    }
}

/// The bodies of all objects, their spatial indexes, and the walks in progress.
#[derive(Clone, Default)]
pub(crate) struct Space {
    bodies: Paged<Option<Body>>,
    pub(crate) carried: Lists<ObjectId>,
    index_entries: Paged<IndexEntry>,
    /// Where each object is listed in the grid. Only objects that nothing carries are listed, so a walker moves
    /// one entry. This is apart from the index entries, which walking leaves shared with earlier copies.
    cells: Paged<Option<CellRange>>,
    grid: Grid,
    obstacles: Arc<OnceLock<Obstacles>>,
    pub(crate) journeys: Journeys,
}

impl Unshared for Body {}
impl Unshared for IndexEntry {}

impl Unshared for Space {
    fn unshared_bytes(&self, other: Option<&Self>) -> usize {
        unshared_fields!(self, other, bodies, carried, index_entries, cells, grid, obstacles, journeys)
    }
}

impl Body {
    pub(crate) fn free(frame: Pose) -> Self {
        Self { frame, ..Self::default() }
    }

    pub(crate) fn normalised(self) -> Self {
        Self { frame: self.frame.normalised(), shift: self.shift.normalised(), ..self }
    }

    fn local(self) -> Pose {
        self.frame.then(self.shift)
    }
}

impl Space {
    /// Only the scenario's objects have a body. Their slots are never reused, so the generation is not
    /// checked.
    #[inline]
    pub(crate) fn body(&self, object: ObjectId) -> Option<Body> {
        *self.bodies.get(object.slot())?
    }

    pub(crate) fn pose(&self, object: ObjectId) -> Option<Pose> {
        let local = |object: ObjectId| self.body(object).map(Body::local);
        self.with_carriers(object).filter_map(local).reduce(|inner, outer| outer.then(inner))
    }

    /// The position of `pose`, without the cost of its rotation.
    pub(crate) fn position(&self, object: ObjectId) -> Option<DVec3> {
        let body = self.body(object)?;
        let carriers = std::iter::successors(Some(body), |body| self.body(body.carrier?)).skip(1);
        Some(carriers.fold(body.frame.apply(body.shift.position), |inner, outer| outer.local().apply(inner)))
    }

    pub(crate) fn with_carriers(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |object| self.body(*object)?.carrier)
    }

    pub(crate) fn root(&self, object: ObjectId) -> ObjectId {
        self.with_carriers(object).last().unwrap_or(object)
    }

    pub(crate) fn carried(&self, object: ObjectId) -> &[ObjectId] {
        self.carried.get(object.slot())
    }

    /// The object and everything that moves with it.
    pub(crate) fn with_carried(&self, object: ObjectId) -> Vec<ObjectId> {
        self.with_carried_matching(vec![object], ClassFilter::NONE)
    }

    /// The objects whose bodies differ in another space, and all that they carry in this one.
    pub(crate) fn moved_since(&self, earlier: &Self) -> Vec<ObjectId> {
        let written = self.bodies.unshared_indices(&earlier.bodies).map(ObjectId::authored);
        let moved = written.filter(|object| self.body(*object) != earlier.body(*object));
        self.with_carried_matching(moved.collect(), ClassFilter::NONE)
    }

    /// Adds what these objects carry, recursively. It skips carriers that cannot hold any of the `wanted`
    /// classes.
    fn with_carried_matching(&self, mut objects: Vec<ObjectId>, wanted: ClassFilter) -> Vec<ObjectId> {
        let mut next: usize = 0;
        while let Some(carrier) = objects.get(next).copied() {
            if wanted == ClassFilter::NONE || self.index_entry(carrier).carried_classes.may_have(wanted) {
                objects.extend(self.carried(carrier));
            }
            next += 1;
        }
        objects
    }

    pub(crate) fn insert(&mut self, object: ObjectId, body: Body, archetype: &Archetype) {
        self.describe(object, archetype);
        self.set(object, body);
    }

    fn describe(&mut self, object: ObjectId, archetype: &Archetype) {
        let entry = self.index_entries.at(object.slot());
        entry.radius = (archetype.size * DVec3::new(0.5, 1.0, 0.5)).length();
        entry.bears_solid = archetype.solid;
        entry.classes = ClassFilter::of(archetype);
    }

    #[inline]
    fn index_entry(&self, object: ObjectId) -> IndexEntry {
        self.index_entries.get(object.slot()).copied().unwrap_or_default()
    }

    pub(crate) fn is_unwatched(&self, object: ObjectId) -> bool {
        self.index_entry(object).is_unwatched
    }

    pub(crate) fn mark_unwatched(&mut self, object: ObjectId) {
        self.index_entries.at(object.slot()).is_unwatched = true;
    }

    /// Clears `is_unwatched` on an object and its carriers, since something may have started to watch the
    /// object.
    pub(crate) fn mark_watched(&mut self, object: ObjectId) {
        let mut next = Some(object);
        while let Some(object) = next {
            if self.is_unwatched(object) {
                self.index_entries.at(object.slot()).is_unwatched = false;
            }
            next = self.body(object).and_then(|body| body.carrier);
        }
    }

    /// The new carrier must not be among what `object` carries.
    pub(crate) fn set(&mut self, object: ObjectId, body: Body) {
        let earlier = self.bodies.at(object.slot()).replace(body.normalised()).and_then(|body| body.carrier);
        if earlier != body.carrier {
            if let Some(carrier) = earlier {
                self.carried.retain(carrier.slot(), |other| *other != object);
            }
            if let Some(carrier) = body.carrier {
                self.carried.insert(carrier.slot(), object);
                self.update_grid(object, None);
                self.mark_watched(carrier);
            }
        }
        self.widen_carriers(object);
    }

    pub(crate) fn remove(&mut self, object: ObjectId) {
        self.set(object, Body::default());
        self.update_grid(object, None);
        *self.bodies.at(object.slot()) = None;
        self.journeys.remove(object);
    }

    /// Ends the walker's journey, unless it belongs to another relation.
    pub(crate) fn end_journey(&mut self, walker: ObjectId, relation: ObjectId) {
        if self.journeys.get(walker).is_some_and(|journey| journey.relation == relation) {
            self.journeys.remove(walker);
        }
    }

    fn widen_carriers(&mut self, mut object: ObjectId) {
        if self.index_entry(object).bears_solid {
            self.obstacles = Arc::default();
        }
        while let Some(body) = self.body(object) {
            let position = body.frame.apply(body.shift.position);
            let child = self.index_entry(object);
            let Some(carrier) = body.carrier else {
                return self.update_grid(object, Some(CellRange::of(position.xz(), child.radius)));
            };
            let carried_classes =
                self.index_entry(carrier).carried_classes.with(child.classes).with(child.carried_classes);
            if carried_classes != self.index_entry(carrier).carried_classes {
                // The grid stores the carrier's classes, so the carrier must be inserted again.
                self.update_grid(carrier, None);
            }
            let entry = self.index_entries.at(carrier.slot());
            entry.radius = entry.radius.max(position.length() + child.radius);
            entry.bears_solid |= child.bears_solid;
            entry.carried_classes = carried_classes;
            object = carrier;
        }
    }

    fn update_grid(&mut self, object: ObjectId, cells: Option<CellRange>) {
        let earlier = self.cells.get(object.slot()).copied().flatten();
        if earlier != cells {
            let IndexEntry { classes, carried_classes: below, .. } = self.index_entry(object);
            *self.cells.at(object.slot()) = cells;
            earlier.into_iter().for_each(|earlier| self.grid.remove(object, earlier));
            cells.into_iter().for_each(|cells| self.grid.insert(object, cells, classes.with(below)));
        }
    }

    /// Everything that may be within `radius` of a spot on the ground. Which farther objects are included
    /// depends on history, so callers must test each one exactly.
    fn candidates(&self, centre: DVec2, radius: f64, wanted: ClassFilter) -> Vec<ObjectId> {
        let mut small = Vec::new();
        let mut large = Vec::new();
        let roots = self.grid.find(CellRange::of(centre, radius), wanted);
        let mut open = vec![(&roots[..], None::<Pose>)];
        while let Some((objects, outer)) = open.pop() {
            for &object in objects {
                let entry = self.index_entries.get(object.slot());
                let Some(entry) = entry.filter(|entry| outer.is_none() || entry.may_contain(wanted)) else {
                    continue;
                };
                let Some(body) = self.body(object) else { continue };
                let is_shifted = body.shift.position != DVec3::ZERO;
                let local =
                    if is_shifted { body.frame.apply(body.shift.position) } else { body.frame.position };
                let position = outer.map_or(local, |outer| outer.apply(local));
                let limit = radius + entry.radius + 1e-6;
                if position.xz().distance_squared(centre) > limit * limit {
                    continue;
                }
                if entry.radius < LARGE {
                    small.push(object);
                    continue;
                }
                large.push(object);
                if entry.carried_classes.may_have(wanted) {
                    let pose = outer.map_or(body.local(), |outer| outer.then(body.local()));
                    open.push((self.carried(object), Some(pose)));
                }
            }
        }
        large.extend(self.with_carried_matching(small, wanted));
        large.retain(|object| {
            wanted == ClassFilter::NONE || self.index_entry(*object).classes.may_have(wanted)
        });
        large
    }

    /// Stores a saved body. `reindex` must be called afterwards.
    pub(crate) fn overwrite(&mut self, object: ObjectId, body: Body) -> Result<(), &'static str> {
        let is_sound =
            |pose: Pose| pose.position.abs().max_element() <= 2.0 * EXTENT && pose.rotation.is_normalized();
        if self.body(object).is_none() || !is_sound(body.frame) || !is_sound(body.shift) {
            return Err("a pose is not valid");
        }
        *self.bodies.at(object.slot()) = Some(body);
        Ok(())
    }

    pub(crate) fn reindex(&mut self, content: &Content) -> Result<(), &'static str> {
        let mut rebuilt = Self { journeys: self.journeys.clone(), ..Self::default() };
        let all = (0..content.objects.len()).map(ObjectId::authored);
        let bodies: Vec<_> = all.filter_map(|object| Some((object, self.body(object)?))).collect();
        // Nothing enters the grid yet. A part's frame is local, so all the parts would crowd into one cell.
        for (object, body) in &bodies {
            rebuilt.describe(*object, &content.objects[object.slot()].archetype);
            *rebuilt.bodies.at(object.slot()) = Some(Body::free(body.frame));
        }
        for (object, body) in bodies {
            let is_unsound = |carrier| {
                rebuilt.body(carrier).is_none() || rebuilt.with_carriers(carrier).any(|other| other == object)
            };
            if body.carrier.is_some_and(is_unsound) {
                return Err("an object is carried by itself or by nothing");
            }
            rebuilt.set(object, body);
        }
        *self = rebuilt;
        Ok(())
    }
}
