//! Puts objects in their places after an edit.

use std::collections::BTreeSet;

use glam::DVec3;
use itertools::Itertools;

use super::Engine;
use super::revision::Revision;
use crate::declarations::Placement;
use crate::space::Body;
use crate::state::Successors;
use crate::{ObjectId, Pose};

impl Engine<'_> {
    /// Places new and displaced objects in the live world, and adjusts the poses of the rest.
    pub(super) fn rearrange(&mut self, revision: &Revision<'_>, displaced: &BTreeSet<ObjectId>) {
        let content = self.content;
        let authored = self.world.objects().filter(|object| content.spec(*object).is_some());
        for object in
            authored.sorted_by_cached_key(|object| content.placing_order(&content.objects[object.slot()]))
        {
            let spec = &content.objects[object.slot()];
            match revision.successors.predecessor(object).filter(|earlier| !displaced.contains(earlier)) {
                Some(earlier) => self.refit(object, earlier, &revision.successors),
                None => {
                    self.world.state.space.set(object, Body { carrier: spec.owner, ..Body::free(spec.pose) });
                    if spec.loose || spec.support.is_some_and(|support| self.world.exists(support.object)) {
                        self.world.set_down(object, spec);
                    }
                    self.carrier_changed(object);
                }
            }
        }
    }

    /// Keeps an object on its carrier's top or in its socket after the carrier was edited, and applies an
    /// edited rotation in place.
    fn refit(&mut self, object: ObjectId, earlier: ObjectId, successors: &Successors<'_>) {
        let Some(body) = self.world.state.space.body(object) else { return };
        let lost_joint = successors.old.objects[earlier.slot()].joint.is_some()
            && self.content.objects[object.slot()].joint.is_none();
        let attaching = body.attachment.and_then(|relation| self.world.definition(relation));
        let refitted = || {
            let carrier = body.carrier?;
            let old = &successors.old.spec(successors.predecessor(carrier)?)?.archetype;
            let new = &self.content.spec(carrier)?.archetype;
            match attaching?.attachment?.placement {
                Placement::Top if old.size.y != new.size.y => {
                    let position = body.frame.position + DVec3::Y * (new.size.y - old.size.y);
                    Some(Pose { position, ..body.frame })
                }
                Placement::Socket if (old.size.y, old.socket) != (new.size.y, new.socket) => {
                    Some(self.world.placed(object, carrier, Placement::Socket))
                }
                _ => None,
            }
        };
        let old = successors.old.objects[earlier.slot()].pose;
        let new = self.content.objects[object.slot()].pose;
        // A held or fastened object takes its rotation from its carrier, so an edited rotation does not
        // apply.
        let is_upright = attaching.is_none_or(|relation| relation.is_resting());
        let frame = match refitted() {
            frame if is_upright && old.rotation != new.rotation => {
                Some(Pose { rotation: new.rotation, ..frame.unwrap_or(body.frame) })
            }
            frame => frame,
        };
        if frame.is_some() || lost_joint {
            let shift = if lost_joint { Pose::default() } else { body.shift };
            self.move_body(object, Body { frame: frame.unwrap_or(body.frame), shift, ..body });
        }
    }
}
