//! Updates joints, lasting conditions and connected groups at the end of a tick, for the objects that
//! changed.

use std::collections::BTreeSet;

use glam::DQuat;

use super::Engine;
use super::binding::{Binder, Given};
use crate::expr::Evaluator;
use crate::limits::EXTENT;
use crate::space::Body;
use crate::state::{Dependency, RelationPhase, RelationRef, RelationState};
use crate::{ObjectId, Phrase, Pose, Value};

/// What is still unsettled after this many passes waits for the next tick.
const PASSES: usize = 8;
/// An actor at work may drift this far past its reach, in metres, before the work is broken off.
const REACH_SLACK: f64 = 0.3;

impl Engine<'_> {
    pub(super) fn settle(&mut self) {
        self.transact(&[]);
        for _ in 0..PASSES {
            let changed = std::mem::take(&mut self.world.state.unsettled);
            if changed.is_empty() && self.world.state.regrouped.is_empty() {
                break;
            }
            let mut relations = BTreeSet::new();
            for object in changed {
                self.move_joints(object);
                let relation_refs = self.world.state.relation_refs(object).iter();
                let reviewed = relation_refs.filter(|relation_ref| self.is_reviewed(relation_ref));
                relations.extend(reviewed.map(|relation_ref| relation_ref.relation));
                relations.extend(self.world.state.relation_state(object).map(|_| object));
            }
            for relation in relations {
                if let Err(reason) = self.review(relation) {
                    self.end(relation, Some(reason));
                }
            }
            self.update_spans();
            self.transact(&[]);
        }
    }

    /// Whether a change to this participant requires a review. Most relations have no lasting condition and
    /// no reach.
    pub(super) fn is_reviewed(&self, relation_ref: &RelationRef) -> bool {
        let relation = self.content.catalog.relation(relation_ref.kind);
        matches!(relation_ref.dependency, Dependency::Role(_))
            && (!relation.lasts_while.is_empty() || relation.has_reach)
    }

    /// A whole counts as related when its part is, so the part's relations can end one that the whole is in.
    pub(super) fn unsettle_owners(&mut self, part: ObjectId) {
        let (state, content) = (&mut self.world.state, self.content);
        let may_lapse =
            |relation_ref: &RelationRef| !content.catalog.relation(relation_ref.kind).lasts_while.is_empty();
        for owner in content.with_owners(part).skip(1) {
            if state.relation_refs(owner).iter().any(may_lapse) {
                state.unsettled.insert(owner);
            }
        }
    }

    fn move_joints(&mut self, object: ObjectId) {
        let content = self.content;
        for part in content.parts(object).iter().chain([&object]) {
            let Some(joint) = content.spec(*part).and_then(|spec| spec.joint.as_ref()) else { continue };
            let Some(body) = self.world.state.space.body(*part) else { continue };
            let amount = Evaluator::new(Some(self.world), Vec::new()).value(&joint.amount);
            let Ok(amount) = amount.map(|amount| amount.as_number()) else { continue };
            let shift = match joint.is_hinge {
                true => Pose { rotation: DQuat::from_axis_angle(joint.axis, amount), ..Pose::default() },
                false => Pose::at(joint.axis * amount.clamp(-EXTENT, EXTENT)),
            };
            if shift != body.shift {
                self.move_body(*part, Body { shift, ..body });
            }
        }
    }

    /// Checks that a running relation can continue, or begins one whose actor has arrived. An error is the
    /// reason to end it.
    fn review(&mut self, relation: ObjectId) -> Result<(), Phrase> {
        let state = &self.world.state;
        let Some(relation_state) = state.relation_state(relation) else { return Ok(()) };
        let is_walking =
            state.relation_refs(relation).iter().any(|child| child.dependency == Dependency::Parent);
        match relation_state.phase {
            _ if self.world.is_structural(relation) => Ok(()),
            RelationPhase::Running => self.test_lasting(relation, relation_state),
            RelationPhase::Approaching if !is_walking => self.arrive(relation, &relation_state.clone()),
            RelationPhase::Approaching | RelationPhase::Ended => Ok(()),
        }
    }

    fn test_lasting(&self, relation: ObjectId, relation_state: &RelationState) -> Result<(), Phrase> {
        for condition in &self.content.catalog.relation(relation_state.kind).lasts_while {
            let mut evaluator = self.world.evaluator(relation, relation_state.kind);
            if !evaluator.explained(&condition.expression)?.is_true() {
                return Err(condition.otherwise.fill(&mut evaluator, 0));
            }
        }
        self.test_reach(relation, relation_state)
    }

    fn test_reach(&self, relation: ObjectId, relation_state: &RelationState) -> Result<(), Phrase> {
        if relation_state.verb.is_none() {
            return Ok(());
        }
        let fields: Vec<Value> = self.world.state.fields(relation, relation_state.kind).cloned().collect();
        let reach = self.world.reach_of(relation_state, &fields).map_err(|refusal| refusal.reason)?;
        let Some((actor, target, reach)) = reach else { return Ok(()) };
        // The work itself may shift a fastened part, as when it draws a long rod out.
        let body = self.world.state.space.body(target).filter(|body| body.attachment.is_some());
        let slack = REACH_SLACK + body.map_or(0.0, |body| body.shift.position.length());
        let is_near = self.world.is_within_reach(actor, target, reach + slack);
        if is_near { Ok(()) } else { Err(self.world.out_of_reach(actor, target)) }
    }

    /// Begins a relation after its actor's walk. The world may have changed meanwhile, so the request is
    /// tested again.
    fn arrive(&mut self, relation: ObjectId, relation_state: &RelationState) -> Result<(), Phrase> {
        let mut binder = Binder::new(self.world, relation_state.kind);
        binder.verb = relation_state.verb.map(|verb| self.content.catalog.verb(verb));
        binder.given = relation_state.roles.iter().cloned().map(Given::Fixed).collect();
        binder.settings = self.world.state.fields(relation, relation_state.kind).cloned().map(Some).collect();
        binder.family = vec![relation];
        let mut binding = binder.bind_one().map_err(|refusal| refusal.reason)?;
        binding.relation_state.verb = relation_state.verb;
        let refusal = self.world.check(&[&binding], self.plugins).pop().flatten();
        refusal.map_or(Ok(()), |refusal| Err(refusal.reason))?;
        self.test_reach(relation, relation_state)?;
        self.begin(relation, None);
        Ok(())
    }
}
