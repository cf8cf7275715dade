//! Ranks the places where a person could put an object down to free a hand.

use super::Aspect;
use crate::catalog::{Relation, Verb};
use crate::{ObjectId, Request, World};

/// The cost of each alternative, in the unit of `Way::detour`.
const OTHER_SURFACE: u32 = 1;
const POOR_SURFACE: u32 = 2;
const DROPPING: u32 = 3;
const PASSING_ON: u32 = 4;

impl World {
    /// What a thing lies on.
    pub fn support_of(&self, thing: ObjectId) -> Option<ObjectId> {
        let body = self.state.space.body(thing)?;
        body.carrier
            .filter(|_| body.attachment.and_then(|id| self.definition(id)).is_some_and(Relation::is_resting))
    }

    /// The detour of a request that takes `thing` out of a hand. Its starting place is best, then another
    /// surface. Dropping it comes next, and fitting it somewhere or handing it over comes last.
    pub(super) fn disposal_detour(&self, thing: ObjectId, verb: &Verb, request: &Request) -> u32 {
        let rests = |aspect: &Aspect| matches!(aspect, Aspect::Relation(kind) if self.catalog().relation(*kind).is_resting());
        let Some(surface) = request.targets.iter().copied().find(|target| *target != thing) else {
            return DROPPING;
        };
        let (Some(carried), Some(base)) = (self.content.spec(thing), self.content.spec(surface)) else {
            return PASSING_ON;
        };
        let [needed, top] = [carried, base].map(|spec| {
            let size = spec.archetype.size;
            (size.x.min(size.z), size.x.max(size.z))
        });
        if !verb.aspects.iter().any(rests) {
            PASSING_ON
        } else if carried.support.is_some_and(|support| support.object == surface) {
            0
        } else if base.owner.is_some() || needed.0 > top.0 || needed.1 > top.1 {
            // A surface that is part of a machine is needed for the job, and a large object would overhang a
            // small surface.
            POOR_SURFACE
        } else {
            OTHER_SURFACE
        }
    }
}
