//! A humanoid is a permanent relation over resources, such as hands. It borrows the capacities of the objects
//! that they hold.

use crate::catalog::{Formation, InterfaceId};
use crate::state::{Dependency, RelationRef};
use crate::{ObjectId, World};

impl World {
    pub fn is_humanoid(&self, object: ObjectId) -> bool {
        self.state.relation_state(object).is_some_and(|relation_state| {
            self.catalog().relation(relation_state.kind).formation == Formation::Humanoid
        })
    }

    pub fn resources(&self, humanoid: ObjectId) -> Vec<ObjectId> {
        let relation_state = self.state.relation_state(humanoid).filter(|_| self.is_humanoid(humanoid));
        relation_state.into_iter().flat_map(|relation_state| relation_state.participants()).collect()
    }

    pub fn is_resource(&self, object: ObjectId) -> bool {
        self.state
            .relation_refs(object)
            .iter()
            .any(|relation_ref| self.catalog().relation(relation_ref.kind).formation == Formation::Humanoid)
    }

    /// What a resource holds, each with the relation that lends it.
    pub fn held_by(&self, resource: ObjectId) -> Vec<(ObjectId, ObjectId)> {
        let space = &self.state.space;
        let lent = |object: &ObjectId| {
            let loan = space.body(*object)?.attachment?;
            self.catalog().relation(self.state.relation_state(loan)?.kind).lends.then_some((*object, loan))
        };
        space.carried(resource).iter().filter_map(lent).collect()
    }

    /// The objects that a humanoid holds and their attached parts, each with the relation that lends it.
    pub(crate) fn lent_to(&self, humanoid: ObjectId) -> Vec<(ObjectId, ObjectId)> {
        let mut lent = Vec::new();
        for (object, loan) in self.resources(humanoid).into_iter().flat_map(|resource| self.held_by(resource))
        {
            let mut parts = self.content.all_parts(object);
            parts.retain(|part| self.state.space.with_carriers(*part).any(|carrier| carrier == object));
            lent.extend(std::iter::once(object).chain(parts).map(|item| (item, loan)));
        }
        lent
    }

    /// The relations with an exclusive claim on an interface of an object. A resource or a relation does one
    /// thing at a time, so a claim on either covers all its interfaces.
    pub(super) fn claimants(&self, object: ObjectId, interface: InterfaceId) -> Vec<ObjectId> {
        let is_whole = self.content.spec(object).is_none() || self.is_resource(object);
        let is_on_interface = |relation_ref: &RelationRef| match relation_ref.dependency {
            Dependency::Role(role) => {
                self.catalog().relation(relation_ref.kind).roles[role].needs == interface
            }
            Dependency::Loan | Dependency::Parent => false,
        };
        let conflicts = |relation_ref: &&RelationRef| {
            relation_ref.is_exclusive && (is_whole || is_on_interface(relation_ref))
        };
        let mut claimants: Vec<ObjectId> = self
            .state
            .relation_refs(object)
            .iter()
            .filter(conflicts)
            .map(|relation_ref| relation_ref.relation)
            .collect();
        claimants.dedup();
        claimants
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
            self.catalog()
                .relation(relation_ref.kind)
                .actor_role()
                .is_some_and(|role| relation_ref.dependency == Dependency::Role(role))
                && self.state.relation_state(relation_ref.relation).is_some_and(|relation_state| {
                    relation_state.verb.is_some() && relation_state.parent.is_none()
                })
        };
        self.state
            .relation_refs(actor)
            .iter()
            .filter(is_requested_by_actor)
            .map(|relation_ref| relation_ref.relation)
            .collect()
    }
}
