//! A humanoid is a permanent relation over resources, such as hands. It borrows the capacities of the objects
//! that they hold.

use itertools::Itertools;

use crate::catalog::{Formation, InterfaceId};
use crate::state::{Dependency, RelationRef, RelationState};
use crate::{ObjectId, World};

impl World {
    pub fn is_humanoid(&self, object: ObjectId) -> bool {
        self.definition(object).is_some_and(|definition| definition.formation == Formation::Humanoid)
    }

    pub fn resources(&self, humanoid: ObjectId) -> Vec<ObjectId> {
        if self.is_humanoid(humanoid) { self.state.participants(humanoid).collect() } else { Vec::new() }
    }

    pub fn is_resource(&self, object: ObjectId) -> bool {
        let mut kinds = self.state.relation_refs(object).iter().map(|relation_ref| relation_ref.kind);
        kinds.any(|kind| self.catalog().relation(kind).formation == Formation::Humanoid)
    }

    /// What a resource holds, each with the relation that lends it.
    pub fn held_by(&self, resource: ObjectId) -> Vec<(ObjectId, ObjectId)> {
        let space = &self.state.space;
        let lent = |object: &ObjectId| {
            let loan = space.body(*object)?.attachment?;
            self.definition(loan)?.lends.then_some((*object, loan))
        };
        space.carried(resource).iter().filter_map(lent).collect()
    }

    /// The objects that a humanoid holds and their attached parts, each with the relation that lends it.
    pub(crate) fn lent_to(&self, humanoid: ObjectId) -> Vec<(ObjectId, ObjectId)> {
        let mut lent = Vec::new();
        for (object, loan) in self.resources(humanoid).into_iter().flat_map(|resource| self.held_by(resource))
        {
            let attached =
                self.content.with_parts(object).filter(|part| self.with_carriers(*part).contains(&object));
            lent.extend(attached.map(|item| (item, loan)));
        }
        lent
    }

    /// The relations with an exclusive claim on an interface of an object. A resource or a relation does one
    /// thing at a time, so a claim on either covers all its interfaces.
    pub(super) fn claimants(&self, object: ObjectId, interface: InterfaceId) -> Vec<ObjectId> {
        let is_whole = self.content.spec(object).is_none() || self.is_resource(object);
        let is_on_interface = |claim: &RelationRef| {
            let roles = &self.catalog().relation(claim.kind).roles;
            matches!(claim.dependency, Dependency::Role(role) if roles[role].needs == interface)
        };
        let claims = self.state.relation_refs(object).iter().filter(|relation_ref| relation_ref.is_exclusive);
        let conflicting = claims.filter(|claim| is_whole || is_on_interface(claim));
        conflicting.map(|claim| claim.relation).dedup().collect()
    }

    /// The `state` field: `free`, `busy`, or `holding` an object that is not itself in use.
    pub fn occupation(&self, object: ObjectId) -> &'static str {
        let is_claimed = |object: ObjectId| {
            self.state.relation_refs(object).iter().any(|relation_ref| relation_ref.is_exclusive)
        };
        let held = self.held_by(object);
        match held.as_slice() {
            [] if !is_claimed(object) => "free",
            [_, ..] if !held.iter().any(|(_, loan)| is_claimed(*loan)) => "holding",
            _ => "busy",
        }
    }

    /// The relations that an actor has requested and that have not ended.
    pub fn active_requests(&self, actor: ObjectId) -> Vec<ObjectId> {
        let is_requested_by_actor = |relation_ref: &&RelationRef| {
            let actor_role = self.catalog().relation(relation_ref.kind).actor_role();
            actor_role.map(Dependency::Role) == Some(relation_ref.dependency)
                && self.state.relation_state(relation_ref.relation).is_some_and(RelationState::is_request)
        };
        let requested = self.state.relation_refs(actor).iter().filter(is_requested_by_actor);
        requested.map(|relation_ref| relation_ref.relation).collect()
    }
}
