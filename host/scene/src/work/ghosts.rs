//! Chooses the things that are drawn see-through, so that the work is seen.

use std::cell::RefCell;
use std::collections::BTreeSet;

use glam::Vec3;
use storm_protocol::{Handling, ThingId, Work};

use super::sight::Sight;
use crate::{Drawing, Scene, View};

/// Things are ghosted until no more than this share of the part is hidden.
const HIDDEN_AT_MOST: f32 = 0.3;
/// The same, for a part that is being read or inspected.
const HIDDEN_WHILE_LOOKING: f32 = 0.05;
/// A thing that is not near the part is ghosted if it covers this share of the grid.
const CROWDING: f32 = 0.12;
/// Ghosts are sought for only this many parts of one picture, since each costs a pass over the meshes.
const PARTS_AT_MOST: usize = 24;

/// The ghosts of the work in hand. A thing stays a ghost while that work and the camera last, so that it does
/// not flicker as hands move.
#[derive(Default)]
pub(crate) struct GhostMemory(RefCell<(Vec<ThingId>, Vec3, BTreeSet<ThingId>)>);

impl Sight {
    /// Adds the fewest ghosts that bring the part into view, the largest obstacles first.
    fn add_ghosts(
        &self,
        hidden_at_most: f32,
        may_ghost: impl Fn(ThingId) -> bool,
        ghosts: &mut BTreeSet<ThingId>,
    ) {
        let crowds = self.crowding().filter(|(thing, share)| *share > CROWDING && may_ghost(*thing));
        ghosts.extend(crowds.map(|(thing, _)| thing));
        let candidates = self.things().filter(|thing| may_ghost(*thing));
        let mut obstacles: Vec<_> =
            candidates.map(|thing| (self.hidden_share(|other| other == thing), thing)).collect();
        obstacles.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, thing) in obstacles.into_iter().filter(|(share, _)| *share > 0.0) {
            if self.hidden_share(|other| may_ghost(other) && !ghosts.contains(&other)) <= hidden_at_most {
                break;
            }
            ghosts.insert(thing);
        }
    }
}

impl Scene {
    /// The things to draw see-through, so that the parts are seen.
    pub(super) fn ghosts_for(
        &self,
        works: &[&Work],
        view: &View<'_>,
        drawing: &Drawing,
    ) -> BTreeSet<ThingId> {
        let eye = view.lens.view.eye;
        let parts: Vec<_> = works.iter().map(|work| work.part).collect();
        let (earlier_parts, earlier_eye, ghosts) = &mut *self.ghost_memory.0.borrow_mut();
        if *earlier_parts != parts || earlier_eye.distance(eye) > 0.1 * view.lens.distance() {
            (*earlier_parts, *earlier_eye) = (parts.clone(), eye);
            ghosts.clear();
        }
        if works.is_empty() {
            return BTreeSet::new();
        }
        let model_spheres = self.model_spheres(drawing);
        let shown: BTreeSet<_> = parts.iter().flat_map(|part| self.with_built_in_parts(*part)).collect();
        let is_with_figure =
            |thing: ThingId| self.with_carriers(thing).any(|carrier| self.is_figure(carrier));
        let may_ghost =
            |thing: ThingId| !shown.contains(&thing) && (view.sees_inside || is_with_figure(thing));
        for work in works.iter().take(PARTS_AT_MOST) {
            let limit = if work.handling == Handling::Look { HIDDEN_WHILE_LOOKING } else { HIDDEN_AT_MOST };
            self.sight(work, eye, drawing, &model_spheres).add_ghosts(limit, may_ghost, ghosts);
        }
        ghosts.clone()
    }
}
